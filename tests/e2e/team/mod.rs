//! Several machines sharing a room through a real server.

mod admin;
mod guests;
mod guide;
mod https;
mod joining;
mod members;
mod outages;
mod privacy;
mod sharing;
mod withholding;

use crate::support::Server;
use crate::support::machines::Fleet;

fn team() -> (Fleet, Server) {
    Fleet::on("server.db")
}
