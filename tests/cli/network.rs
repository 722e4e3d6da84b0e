//! Every client goes through the user's proxy, and no login crosses a network unencrypted.
//!
//! The servers have names under `.invalid`, which nothing but the test's own proxy on loopback can answer for.

use crate::support::{Scratch, assert_mentions};
use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::Command,
    sync::{Arc, Mutex},
    thread,
};

/// A SOCKS5 proxy that answers every request itself, with 401, and remembers each host and request head.
struct Socks {
    address: String,
    seen: Arc<Mutex<String>>,
}

impl Socks {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self { address: format!("socks5://{}", listener.local_addr().unwrap()), seen: Arc::default() };
        let seen = proxy.seen.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|client| drop(Self::answer(client, &seen))));
        proxy
    }

    fn answer(mut client: TcpStream, seen: &Mutex<String>) -> std::io::Result<()> {
        let mut reader = BufReader::new(client.try_clone()?);
        let mut read = |count: u8| {
            let mut bytes = vec![0; count.into()];
            reader.read_exact(&mut bytes).map(|()| bytes)
        };
        let methods = read(2)?[1];
        read(methods)?;
        client.write_all(&[5, 0])?;
        let length = read(5)?[4];
        let mut text = String::from_utf8_lossy(&read(length)?).into_owned() + "\n";
        read(2)?;
        client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
        while reader.read_line(&mut text)? > 2 {}
        *seen.lock().unwrap() += &text;
        client.write_all(b"HTTP/1.1 401 X\r\nConnection: close\r\nContent-Length: 0\r\n\r\n")?;
        std::io::copy(&mut reader, &mut std::io::sink()).map(drop)
    }

    fn seen(&self) -> String {
        std::mem::take(&mut self.seen.lock().unwrap())
    }
}

/// The messages of a command that has this proxy and no other.
fn through(proxy: &str, mut command: Command) -> String {
    for name in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"] {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
    String::from_utf8(command.env("ALL_PROXY", proxy).output().unwrap().stderr).unwrap()
}

/// A command for each of the four clients, with the host that it asks.
fn clients(scratch: &Scratch) -> [(Command, &'static str); 4] {
    let mut sources = scratch.command(&["narrate", "--online", "--contact", "owner@example.org"]);
    for service in ["OVERPASS", "OPEN_METEO", "WIKIDATA"] {
        sources.env(format!("PHOTOLORE_{service}_URL"), "http://sources.invalid/");
    }
    let mut download = scratch.command(&["narrate", "--vision"]);
    download
        .env("HF_ENDPOINT", "http://hub.invalid")
        .env("XDG_CACHE_HOME", scratch.path("cache"))
        .env("HOME", scratch.path("home"));
    let service =
        scratch.command(&["query", "--online", "SELECT * { SERVICE <http://service.invalid/> { ?s ?p ?o } }"]);
    let publish = scratch.command(&["publish", "http://store.invalid/"]);
    [(sources, "sources.invalid"), (download, "hub.invalid"), (service, "service.invalid"), (publish, "store.invalid")]
}

#[test]
fn every_client_uses_a_socks_proxy_and_refuses_one_that_it_cannot_use() {
    let (scratch, proxy) = (Scratch::with_sample(), Socks::start());
    for (command, host) in clients(&scratch) {
        assert_mentions(&through(&proxy.address, command), &["401"]);
        let seen = proxy.seen();
        assert!(seen.starts_with(host), "{seen}");
        assert_eq!(seen.contains("(owner@example.org)"), host == "sources.invalid", "{seen}");
    }
    for (command, _) in clients(&scratch) {
        assert_mentions(&through("gopher://127.0.0.1:9", command), &["ALL_PROXY is not the address of"]);
    }
}

#[test]
fn a_login_goes_over_plain_http_to_another_machine_only_on_request() {
    let (scratch, proxy) = (Scratch::with_sample(), Socks::start());
    let logins = [
        (&["http://store.invalid/", "--user", "owner"][..], "PHOTOLORE_PASSWORD"),
        (&["http://store.invalid/"], "PHOTOLORE_TOKEN"),
    ];
    for (arguments, variable) in logins {
        for is_trusted in [false, true] {
            let mut command = scratch.command(&["publish"]);
            command.args(arguments).args(is_trusted.then_some("--trust-network")).env(variable, "secret");
            assert_eq!(through(&proxy.address, command).contains("unencrypted"), !is_trusted);
            assert_eq!(proxy.seen().to_lowercase().contains("authorization"), is_trusted);
        }
    }
    let in_address = scratch.command(&["publish", "http://owner:secret@store.invalid/"]);
    assert_mentions(&through(&proxy.address, in_address), &["only https://"]);
    assert_eq!(proxy.seen(), "");
}
