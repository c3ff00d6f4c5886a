//! A loopback relay in front of a server. It records all that clients send, and can
//! add delay or misbehave.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Forward,
    /// Connections are closed at once.
    Down,
    /// Connections are accepted and never answered.
    Hung,
    Garbage,
    /// Every request meets a proxy's error page.
    ErrorPage,
    /// Every request is redirected to this address.
    Redirect(SocketAddr),
    /// As a server that speaks only protocol 1: the routes of the log are not found.
    Protocol1,
}

struct Shared {
    upstream: SocketAddr,
    mode: Mode,
    round_trip: Duration,
    sent: Vec<u8>,
    connections: usize,
    open: Vec<TcpStream>,
    closed: bool,
}

pub struct Relay {
    pub address: SocketAddr,
    shared: Arc<Mutex<Shared>>,
}

impl Relay {
    pub fn to(server: &super::Server) -> Self {
        Self::to_url(&server.url)
    }

    pub fn to_url(url: &str) -> Self {
        let upstream = url.trim_start_matches("http://").parse().unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (sent, connections, open, closed, round_trip) = Default::default();
        let shared = Arc::new(Mutex::new(Shared {
            upstream,
            mode: Mode::Forward,
            round_trip,
            sent,
            connections,
            open,
            closed,
        }));
        let relay = Self { address: listener.local_addr().unwrap(), shared: shared.clone() };
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut state = shared.lock().unwrap();
                if state.closed {
                    return;
                }
                state.connections += 1;
                state.open.extend(client.try_clone());
                let (shared, mode, upstream) = (shared.clone(), state.mode, state.upstream);
                std::thread::spawn(move || serve(client, mode, upstream, &shared));
            }
        });
        relay
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Changes how the relay behaves, and breaks the connections that are open.
    pub fn set(&self, mode: Mode) {
        let mut state = self.shared.lock().unwrap();
        state.mode = mode;
        state.open.drain(..).for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
    }

    pub fn set_round_trip(&self, round_trip: Duration) {
        self.shared.lock().unwrap().round_trip = round_trip;
    }

    /// Everything that clients have sent.
    pub fn traffic(&self) -> String {
        String::from_utf8_lossy(&self.shared.lock().unwrap().sent).into_owned()
    }

    pub fn connections(&self) -> usize {
        self.shared.lock().unwrap().connections
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.shared.lock().unwrap().closed = true;
        self.set(Mode::Down);
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(
    mut client: TcpStream,
    mode: Mode,
    upstream: SocketAddr,
    shared: &Mutex<Shared>,
) -> std::io::Result<()> {
    let answer = |client: &mut TcpStream, head: &str, body: &str| {
        let _ = client.read(&mut [0; 65536]);
        write!(
            client,
            "HTTP/1.1 {head}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n{body}",
            body.len()
        )?;
        client.shutdown(Shutdown::Write)
    };
    match mode {
        Mode::Down => client.shutdown(Shutdown::Both),
        Mode::Hung => std::io::copy(&mut client, &mut std::io::sink()).map(drop),
        Mode::Garbage => {
            answer(&mut client, "200 OK", "<html>\u{1b}[31m Welcome to the hotel's network</html>")
        }
        Mode::ErrorPage => answer(&mut client, "400 Bad Request", "<html>Bad request</html>"),
        Mode::Redirect(to) => {
            answer(&mut client, &format!("307 Temporary Redirect\r\nlocation: http://{to}/rooms/self"), "")
        }
        Mode::Forward | Mode::Protocol1 => {
            let Ok(server) = TcpStream::connect(upstream) else { return client.shutdown(Shutdown::Both) };
            [&client, &server].iter().try_for_each(|stream| stream.set_nodelay(true))?;
            // Used as a proxy, the relay tunnels to its one server, whatever host it is asked for.
            let mut start = [0; 7];
            if client.peek(&mut start)? == 7 && &start == b"CONNECT" {
                let (mut head, mut byte) = (Vec::new(), [0]);
                while !head.ends_with(b"\r\n\r\n") {
                    client.read_exact(&mut byte)?;
                    head.extend(byte);
                }
                client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            }
            let note = |bytes: &mut Vec<u8>| {
                shared.lock().unwrap().sent.extend(&*bytes);
                let log = bytes
                    .windows(11)
                    .position(|route| route == b"/api/v1/log")
                    .filter(|_| mode == Mode::Protocol1);
                log.into_iter().for_each(|at| bytes[at + 8] = b'x');
            };
            std::thread::scope(|scope| {
                scope.spawn(|| pump(&server, &client, shared, |_| ()));
                pump(&client, &server, shared, note);
            });
            Ok(())
        }
    }
}

/// Copies one way. Each piece arrives half a round trip late, without holding up the next.
fn pump(mut from: &TcpStream, mut to: &TcpStream, shared: &Mutex<Shared>, note: impl Fn(&mut Vec<u8>)) {
    let (send, receive) = mpsc::channel::<(Instant, Vec<u8>)>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            for (due, bytes) in receive {
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
                if to.write_all(&bytes).is_err() {
                    break;
                }
            }
            let _ = to.shutdown(Shutdown::Both);
        });
        let mut buffer = vec![0; 65536];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            let mut bytes = buffer[..length].to_vec();
            note(&mut bytes);
            let _ = send.send((Instant::now() + shared.lock().unwrap().round_trip / 2, bytes));
        }
        drop(send);
    });
}
