//! `agentmash serve`

use std::io::Write;
use std::net::{TcpListener, ToSocketAddrs};

use analysis::protocol::policy::MAX_MINUTES;
use analysis::text::{listed, quote};
use anyhow::Result;
use clap::value_parser;

use crate::base::failure::failure;
use crate::base::home::{Home, env};
use crate::frontends::server::operator::{self, Named};
use crate::frontends::server::{Config, Database, Server};

const MIN_ADMIN_TOKEN_LENGTH: usize = 16;

/// Run a team's server
///
/// Creating a room takes the token in AGENTMASH_ADMIN_TOKEN, unless that is unset and the server can only be
/// reached from this machine.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Where to listen. Port 0 takes any free one
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:8787")]
    listen: String,
    /// A SQLite file or a postgres:// URL [default: AGENTMASH_DATABASE, else ~/.agentmash/server/server.db]
    #[arg(long, global = true, value_name = "FILE|URL")]
    database: Option<String>,
    /// The address that clients use, for join links [default: the one in each request]
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,
    /// Take each client's address and scheme from the proxy's X-Forwarded-For and X-Forwarded-Proto
    #[arg(long)]
    behind_proxy: bool,
    /// How long to keep records, in rooms that do not say
    #[arg(long, value_name = "DAYS", default_value_t = 7, value_parser = value_parser!(i64).range(1..=365))]
    retention_days: i64,
    /// The most connections at once, streams included
    #[arg(long, value_name = "N", default_value_t = 4096, value_parser = value_parser!(u32).range(1..=1_000_000))]
    max_connections: u32,
    /// Multiply every rate limit by this
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=10_000))]
    rate_scale: u32,
    /// Log every request, and not only the refused ones
    #[arg(long)]
    log_requests: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make someone an admin of a room, in the database itself. The server may be running
    Admin {
        /// Their name in the room, which is usually git's user.email
        name: String,
        /// The room's public name, `room_ref` in its repository's config.json [default: the only room]
        #[arg(long, value_name = "REF")]
        room: Option<String>,
    },
}

fn database(args: &Args) -> Result<Database> {
    match args.database.clone().or_else(|| env("AGENTMASH_DATABASE")) {
        Some(text) => Database::parse(&text),
        None => Ok(Database::Sqlite(Home::find()?.folder("server")?.join("server.db"))),
    }
}

fn name_admin(database: &Database, room: Option<&str>, name: &str, out: &mut dyn Write) -> Result<()> {
    let Named { room, machines, invitation } = operator::name_admin(database, room, name)?;
    writeln!(out, "{} is now an admin of {room}.", quote(name, 200))?;
    if !machines.is_empty() {
        writeln!(out, "That holds at once on {}.", listed(&machines, 20, 80))?;
    }
    let how = "On a machine that is not in the room under that name, they run this in their clone. It works once, within a day";
    Ok(writeln!(out, "{how}:\n  agentmash join {invitation}")?)
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    if let Some(Action::Admin { name, room }) = &args.action {
        return name_admin(&database(args)?, room.as_deref(), name, out);
    }
    let cannot_listen = |error, fix| failure(format!("cannot listen on {}: {error}", args.listen), fix);
    let addresses = args.listen.to_socket_addrs();
    let addresses: Vec<_> =
        addresses.map_err(|error| cannot_listen(error, "Give --listen as in 127.0.0.1:8787."))?.collect();
    let config = config(args, addresses.iter().all(|address| address.ip().is_loopback()))?;
    let database = database(args)?;
    let listener = TcpListener::bind(&addresses[..])
        .map_err(|error| cannot_listen(error, "Choose another address with --listen."))?;
    let server = Server::new(config, &database).map_err(|error| {
        let fix =
            "Check --database: a file in a folder that you can write, or the URL of a running PostgreSQL.";
        failure(format!("cannot open {database}: {error:#}"), fix)
    })?;
    server.run(listener, |address| {
        writeln!(out, "listening on http://{address}")?;
        out.flush()
    })
}

fn config(args: &Args, on_loopback: bool) -> Result<Config> {
    let admin_token = env("AGENTMASH_ADMIN_TOKEN");
    if admin_token.as_ref().is_some_and(|token| token.len() < MIN_ADMIN_TOKEN_LENGTH) {
        let cause = format!("AGENTMASH_ADMIN_TOKEN is shorter than {MIN_ADMIN_TOKEN_LENGTH} characters");
        return Err(failure(cause, "Make one with `openssl rand -hex 32`."));
    }
    let public_url = args.public_url.as_deref().map(|url| url.trim_end_matches('/').to_owned());
    if public_url.as_ref().is_some_and(|url| !url.starts_with("https://") && !url.starts_with("http://")) {
        return Err(failure("--public-url is not a URL", "Give it as in https://mash.example.com."));
    }
    let minutes = |name: &str, default: i64| match env(name).map(|text| text.parse()) {
        None => Ok(default),
        Some(Ok(minutes @ 1..=MAX_MINUTES)) => Ok(minutes),
        Some(_) => Err(failure(
            format!("{name} is not a number of minutes"),
            format!("Set it to 1 to {MAX_MINUTES}."),
        )),
    };
    let scope = env("AGENTMASH_SCOPE").unwrap_or_else(|| "file".to_owned());
    if scope != "file" && scope != "dir" {
        return Err(failure("AGENTMASH_SCOPE is not a scope", "Set it to file or dir."));
    }
    Ok(Config {
        private: on_loopback && !args.behind_proxy && public_url.is_none(),
        admin_token,
        public_url,
        behind_proxy: args.behind_proxy,
        retention_days: args.retention_days,
        window_minutes: minutes("AGENTMASH_WINDOW_MIN", 30)?,
        activity_minutes: minutes("AGENTMASH_ACTIVITY_MIN", 60)?,
        scope,
        max_connections: args.max_connections,
        rate_scale: args.rate_scale,
        log_requests: args.log_requests,
    })
}
