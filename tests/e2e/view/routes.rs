//! Who `agentmash view` answers.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;

use super::Running;
use crate::support::machines::eventually;
use crate::support::{Team, World};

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
    eventually("the browser's start", || opened().ends_with('\n'));

    let check = |request: &str, host: &str, status: &str| {
        let mut stream = TcpStream::connect(address).unwrap();
        write!(stream, "{request} HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n\r\n").unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with(&format!("HTTP/1.1 {status}")), "{request}, {host}: {answer}");
        answer
    };
    let (page, host) = (format!("GET {path}"), address.to_string());
    // Other users can read the browser's arguments, so those lead to the page only once.
    let ticket = opened().trim().replace(&format!("http://{address}"), "GET ");
    assert!(!ticket.contains(&path[3..]));
    check(&format!("{ticket}x"), &host, "404");
    assert!(check(&ticket, &host, "303").contains(&format!("location: {path}\r\n")));
    check(&ticket, &host, "404");
    let answer = check(&page, &host, "200");
    assert!(answer.contains("content-security-policy: default-src 'none'") && !answer.contains("unsafe-"));
    assert!(!check(&format!("{page}?part=snapshot"), "localhost:1", "200").contains("access-control"));
    check(&format!("{page}?part=history&minutes=99999999999999999"), &host, "200");
    check(&format!("{page}?part=snapshot"), "127.0.0.1.example.com", "403");
    check(&format!("{page}x?part=snapshot"), &host, "404");
    check("GET /?part=events", &host, "404");
    check("GET /assets/../mod.rs", &host, "404");
    check(&format!("POST {path}"), &host, "405");
}

#[test]
fn a_checkout_keeps_its_address_until_the_port_is_taken() {
    let team = Team::new();
    let (world, shop) = (&team.world, &team.shop);
    let start =
        |dir: &Path, more: &[&str]| Running::start(world, dir, &[&["view", "--no-open"], more].concat());
    let view = start(shop, &[]);
    let (address, path) = view.link();
    let port = address.port().to_string();
    for more in [&[][..], &["--port", &port]] {
        let mut again = start(shop, more);
        assert_eq!(again.link(), (address, path.clone()));
        again.printed("running there already");
        assert!(again.child.wait().unwrap().success());
    }
    let other = start(&team.in_worktree("other", ""), &[]).link();
    assert!(other.0 != address && other.1 != path);
    drop(view);
    assert_eq!(start(shop, &[]).link(), (address, path.clone()));
    assert_eq!(start(shop, &["--port", &port]).link(), (address, path.clone()));
    let readable = "find .agentmash/run -name '*-view.json' -perm -004 -o -name '*-view.json' -perm -040";
    assert_eq!(world.sh(&world.home, readable), "");

    let holder = TcpListener::bind(address).unwrap();
    let moved = start(shop, &[]);
    moved.printed(&format!("Port {port} is taken, so this link is new"));
    assert!(moved.link().0 != address && moved.link().1 != path);
    let taken = world.agentmash(shop, &["view", "--no-open", "--port", &port]);
    assert!(taken.code == Some(1) && taken.stderr.contains("Choose another with --port"), "{taken:?}");
    drop(holder);
    let back = start(shop, &["--port", &port]).link();
    assert!(back.0 == address && back.1 != path);
}
