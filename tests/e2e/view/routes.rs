//! Who `agentmash view` answers.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use super::Running;
use crate::support::World;
use crate::support::machines::eventually;

#[test]
fn the_view_opens_a_browser_and_answers_only_its_token_on_this_machine() {
    let mut world = World::new();
    let shop = world.shop();
    world.sh(&world.bin, "printf '#!/bin/sh\\necho \"$1\" >~/opened\\n' >opener && chmod +x opener");
    world.set("BROWSER", "opener");
    let view = Running::start(&world, &shop, &["view"]);
    let (address, path) = view.link();
    assert!(address.ip().is_loopback());
    let opened = || fs::read_to_string(world.home.join("opened")).unwrap_or_default();
    eventually("the browser's start", || opened() == format!("http://{address}{path}\n"));

    let check = |request: &str, host: &str, status: &str| {
        let mut stream = TcpStream::connect(address).unwrap();
        write!(stream, "{request} HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n\r\n").unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with(&format!("HTTP/1.1 {status}")), "{request}, {host}: {answer}");
        answer
    };
    let (page, host) = (format!("GET {path}"), address.to_string());
    let answer = check(&page, &host, "200");
    assert!(answer.contains("content-security-policy: default-src 'none'") && !answer.contains("unsafe-"));
    assert!(!check(&format!("{page}?part=snapshot"), "localhost:1", "200").contains("access-control"));
    check(&format!("{page}?part=history&minutes=99999999999999999"), &host, "200");
    check(&format!("{page}?part=snapshot"), "127.0.0.1.example.com", "403");
    check(&format!("{page}x?part=snapshot"), &host, "404");
    check("GET /?part=events", &host, "404");
    check("GET /assets/../mod.rs", &host, "404");
    check(&format!("POST {path}"), &host, "405");

    let taken = world.agentmash(&shop, &["view", "--no-open", "--port", &address.port().to_string()]);
    assert!(taken.code == Some(1) && taken.stderr.contains("Choose another with --port"), "{taken:?}");
}
