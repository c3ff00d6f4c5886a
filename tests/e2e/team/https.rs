//! A server behind a proxy that speaks TLS, with a certificate from an authority that the test makes.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::team;
use crate::support::machines::{eventually, link_in};
use crate::support::{Server, World};

/// Writes `ours.pem` and `other.pem`, two authorities, and gives the port of a proxy that the first vouches for.
pub fn proxy(world: &World, server: &Server) -> u16 {
    let request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    world.sh(
        &world.root,
        &format!(
            "for name in ours other; do {request} -subj /CN=$name -keyout $name.key -out $name.pem; done
             {request} -subj /CN=proxy -CA ours.pem -CAkey ours.key -addext subjectAltName=IP:127.0.0.1 \
                 -addext basicConstraints=CA:FALSE -keyout proxy.key -out proxy.pem"
        ),
    );
    let certificate = CertificateDer::from_pem_file(world.root.join("proxy.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(world.root.join("proxy.key")).unwrap();
    #[allow(deprecated, reason = "it takes the one provider that is built in")]
    let config = ServerConfig::builder().with_no_client_auth().with_single_cert(vec![certificate], key);
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let (port, behind) = (listener.local_addr().unwrap().port(), server.url.replace("http://", ""));
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let (session, behind) = (ServerConnection::new(config.clone()).unwrap(), behind.clone());
            std::thread::spawn(move || relay(StreamOwned::new(session, client), TcpStream::connect(behind)?));
        }
    });
    port
}

/// A TLS stream cannot be shared by two threads, so one takes each direction in turn.
fn relay(mut client: StreamOwned<ServerConnection, TcpStream>, mut server: TcpStream) -> io::Result<()> {
    for socket in [&client.sock, &server] {
        socket.set_read_timeout(Some(Duration::from_millis(10)))?;
    }
    while pass_on(&mut client, &mut server)? && pass_on(&mut server, &mut client)? {}
    Ok(())
}

/// False once `from` has closed.
fn pass_on(from: &mut impl Read, to: &mut impl Write) -> io::Result<bool> {
    let mut bytes = [0; 16 << 10];
    match from.read(&mut bytes) {
        Ok(0) => Ok(false),
        Ok(length) => to.write_all(&bytes[..length]).and_then(|()| to.flush()).map(|()| true),
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => Ok(true),
        Err(error) => Err(error),
    }
}

#[test]
#[ignore = "needs OpenSSL, which tests/run installs"]
fn a_room_is_shared_only_through_a_certificate_that_the_machine_trusts() {
    let (team, server) = team();
    let url = format!("https://127.0.0.1:{}", proxy(&team.hub, &server));
    let trusting = |name: &str, authority: &str| {
        let mut machine = team.machine(name);
        machine.world.set("SSL_CERT_FILE", team.hub.root.join(authority));
        machine
    };

    let stranger = trusting("carol", "other.pem");
    let refused = stranger.run(&["init", "--server", &url]);
    assert!(refused.code == Some(1) && refused.stderr.contains("invalid peer certificate"), "{refused:?}");
    assert!(refused.stderr.contains("SSL_CERT_FILE"), "{refused:?}");
    assert!(!server.anonymous().get("/metrics").text.contains("requests_total{"));

    let (alice, bob) = (trusting("alice", "ours.pem"), trusting("bob", "ours.pem"));
    let link = link_in(&alice.run(&["init", "--server", &url]).ok().stdout);
    assert!(link.starts_with(&url), "{link}");
    bob.run(&["join", &link]).ok();
    let (following, writing) = (bob.session(), alice.session());
    following.prompt("Wait for news");
    writing.write("secure.txt", "x\n");
    eventually("alice's edit reaching bob", || bob.count("path = 'secure.txt'") > 0);
    assert_eq!(stranger.run(&["join", &link]).code, Some(1));
}
