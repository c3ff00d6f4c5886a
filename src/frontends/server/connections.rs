//! Accepting connections, and making sure that none is held for nothing.

use std::io;
use std::net::IpAddr;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::Router;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use serde_json::json;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Sleep, sleep, timeout};

use super::{App, journal};

/// For a request's head to arrive, which is also how long an idle connection is kept.
const HEAD_WITHIN: Duration = Duration::from_secs(30);
/// A client that takes nothing for this long is dropped.
const STALLED_AFTER: Duration = Duration::from_secs(30);
const DRAIN_WITHIN: Duration = Duration::from_secs(10);
const MAX_HEAD_BYTES: usize = 64 * 1024;
/// How many connections over the limit are being told so at once. Any more are just closed.
const MAX_TURNED_AWAY: usize = 128;

pub fn raise_file_limit(connections: u32) {
    let needed = u64::from(connections) + 256;
    if !crate::base::platform::allow_open_files(needed) {
        journal::warn("the limit on open files is too low for --max-connections", json!({"needed": needed}));
    }
}

pub async fn accept(app: &Arc<App>, router: Router, listener: TcpListener) {
    let turning_away = Arc::new(Semaphore::new(MAX_TURNED_AWAY));
    loop {
        let (stream, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                journal::error("cannot accept a connection", &error.into());
                sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let _ = stream.set_nodelay(true);
        if let Ok(permit) = app.limits.connections.clone().try_acquire_owned() {
            let socket = Socket { stream, stalled: None, _permit: permit };
            tokio::spawn(serve(app.clone(), router.clone(), socket, peer.ip()));
            continue;
        }
        app.metrics.turned_away();
        if let Ok(permit) = turning_away.clone().try_acquire_owned() {
            tokio::spawn(timeout(Duration::from_secs(1), turn_away(stream, permit)));
        }
    }
}

/// Whether every connection ended in time.
pub async fn drain(app: &App) -> bool {
    timeout(DRAIN_WITHIN, app.limits.connections.acquire_many(app.config.max_connections)).await.is_ok()
}

/// `axum::serve` would do, but it cannot limit the time or the size of a request's head.
async fn serve(app: Arc<App>, router: Router, socket: Socket, peer: IpAddr) {
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request| {
        request.extensions_mut().insert(peer);
        router.call(request)
    });
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_WITHIN).max_buf_size(MAX_HEAD_BYTES);
    let mut connection = pin!(http.serve_connection(TokioIo::new(socket), service).with_upgrades());
    tokio::select! {
        _ = connection.as_mut() => return,
        () = app.stopped() => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}

async fn turn_away(mut stream: TcpStream, _permit: OwnedSemaphorePermit) -> io::Result<()> {
    let body =
        r#"{"error":"the server has all the connections it can take; try again","code":"connection_limit"}"#;
    let answer = format!(
        "HTTP/1.1 503 Service Unavailable\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\
         retry-after: 1\r\nconnection: close\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(answer.as_bytes()).await?;
    // Closing with the request unread would reset the connection, and the answer might be lost.
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await.map(drop)
}

/// A connection that counts against the limit for as long as it lives, as a WebSocket too.
struct Socket {
    stream: TcpStream,
    stalled: Option<Pin<Box<Sleep>>>,
    _permit: OwnedSemaphorePermit,
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        if let Poll::Ready(written) = Pin::new(&mut self.stream).poll_write(cx, bytes) {
            self.stalled = None;
            return Poll::Ready(written);
        }
        ready!(self.stalled.get_or_insert_with(|| Box::pin(sleep(STALLED_AFTER))).as_mut().poll(cx));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
