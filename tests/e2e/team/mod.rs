use crate::support::Server;
use crate::support::machines::Fleet;

fn team() -> (Fleet, Server) {
    Fleet::on("server.db")
}
