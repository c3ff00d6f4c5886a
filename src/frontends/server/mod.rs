//! The team server: protocol 1, `/api/v1` and the log that machines sync through.
//!
//! A request passes `connections`, `front` and `access`, and then a handler in `routes`. Handlers run on
//! threads that may block: they read and write the `store`, and leave every rule to `analysis::protocol`.
//! What the store commits goes through the `hub` to each `follower`.

mod access;
mod call;
mod connections;
mod follower;
mod front;
mod hub;
mod identity;
mod journal;
mod known;
mod limits;
mod metrics;
pub mod operator;
mod owners;
mod refusal;
mod reply;
mod routes;
mod store;
mod turns;
mod uses;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use tokio::runtime::Builder;
use tokio::sync::watch;

pub use store::Database;

use crate::base::clock;

const PRUNE_EVERY: Duration = Duration::from_secs(600);
/// Each request in progress has a thread, and most of them only wait for a commit.
const MAX_THREADS: usize = 256;

pub struct Config {
    /// Only this machine can reach the server.
    pub private: bool,
    pub admin_token: Option<String>,
    pub public_url: Option<String>,
    pub behind_proxy: bool,
    pub retention_days: i64,
    pub window_minutes: i64,
    pub activity_minutes: i64,
    pub scope: String,
    pub max_connections: u32,
    pub rate_scale: u32,
    pub log_requests: bool,
}

/// What all requests share. Nothing in it outlives the process but the store.
struct App {
    config: Config,
    store: store::Store,
    hub: Arc<hub::Hub>,
    known: Arc<known::Known>,
    owners: owners::Owners,
    uses: uses::Uses,
    limits: limits::Limits,
    turns: Arc<turns::Turns>,
    metrics: metrics::Metrics,
    stopping: watch::Sender<bool>,
}

impl App {
    async fn stopped(&self) {
        let _ = self.stopping.subscribe().wait_for(|stopping| *stopping).await;
    }

    async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Arc<Self>) -> T + Send + 'static,
    ) -> Result<T> {
        let app = self.clone();
        Ok(tokio::task::spawn_blocking(move || work(&app)).await?)
    }
}

/// Ignores poisoning, because no lock here guards data that a panic could leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Server(Arc<App>);

impl Server {
    pub fn new(config: Config, database: &Database) -> Result<Self> {
        crate::base::platform::keep_little_free_memory();
        let (hub, known) = (Arc::new(hub::Hub::default()), Arc::new(known::Known::default()));
        let listener = {
            let (hub, known) = (hub.clone(), known.clone());
            move |signal| {
                // A follower that hears of a change looks its credential up again, so the cache must be
                // cleared before followers are told.
                known.hear(&signal);
                hub.publish(signal);
            }
        };
        let store = store::Store::open(database, Arc::new(listener))?;
        let (limits, metrics) = (limits::Limits::new(&config), metrics::Metrics::default());
        let stopping = watch::Sender::new(false);
        Ok(Self(Arc::new(App {
            turns: Arc::default(),
            owners: owners::Owners::default(),
            uses: uses::Uses::default(),
            config,
            store,
            hub,
            known,
            limits,
            metrics,
            stopping,
        })))
    }

    /// Serves until SIGTERM or SIGINT, and then finishes the requests in progress.
    pub fn run(self, listener: TcpListener, ready: impl FnOnce(SocketAddr) -> io::Result<()>) -> Result<()> {
        let (app, router) = (&self.0, front::router(&self.0)?);
        let runtime = Builder::new_multi_thread().max_blocking_threads(MAX_THREADS).enable_all().build()?;
        let served = runtime.block_on(async {
            let stop = crate::base::platform::asked_to_stop()?;
            connections::raise_file_limit(app.config.max_connections);
            let address = listener.local_addr()?;
            listener.set_nonblocking(true)?;
            let listener = tokio::net::TcpListener::from_std(listener)?;
            journal::info("listening", json!({"address": address, "version": env!("CARGO_PKG_VERSION")}));
            if !app.config.private && app.config.admin_token.is_none() {
                journal::warn("nobody can create a room until AGENTMASH_ADMIN_TOKEN is set", json!({}));
            }
            ready(address)?;
            tokio::select! {
                () = connections::accept(app, router, listener) => {}
                () = prune(app) => {}
                () = uses::keep_saving(app) => {}
                () = stop => {}
            }
            app.stopping.send_replace(true);
            let finished = connections::drain(app).await;
            journal::info("stopped", json!({"all_finished": finished}));
            Ok(())
        });
        runtime.shutdown_timeout(Duration::from_secs(1));
        served
    }
}

async fn prune(app: &Arc<App>) {
    let mut reckoning = None;
    loop {
        let round = move |app: &Arc<App>| -> Result<_> {
            let now = app.store.reckon(reckoning, clock::reading())?;
            Ok((now, app.store.prune(app.config.retention_days, now.trusted())?))
        };
        let done = app.blocking(round).await.flatten();
        match done.map(|(now, records)| (reckoning.replace(now), records)) {
            Ok((_, 0)) => {}
            Ok((_, records)) => journal::info("pruned", json!({"records": records})),
            Err(error) => journal::error("cannot prune", &error),
        }
        tokio::time::sleep(PRUNE_EVERY).await;
    }
}
