//! Several machines sharing a room through a real server.

mod admin;
mod https;
mod joining;
mod outages;
mod privacy;
mod sharing;

use crate::support::Server;
use crate::support::machines::Fleet;

fn team() -> (Fleet, Server) {
    Fleet::on("server.db")
}
