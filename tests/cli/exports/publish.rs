//! The Graph Store Protocol, against servers on loopback.

use super::backup::corrected_sample;
use crate::support::{Scratch, assert_mentions, server::Server};
use serde_json::{Value, json};
use std::{
    fs,
    net::TcpListener,
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

/// The status and messages of `publish`.
fn publish(scratch: &Scratch, arguments: &[&str], secret: (&str, &str)) -> (Option<i32>, String) {
    let output = scratch.command(&["publish"]).args(arguments).env(secret.0, secret.1).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn the_story_is_sent_and_the_sources_and_settings_are_not() {
    let (scratch, server) = (Scratch::with_sample(), Server::start(|_, _| (201, String::new())));
    scratch.run(&["publish", &format!("{}/store", server.address), "--graph", "https://example.org/ours"]);
    let asked = server.asked().join("\n");
    assert_mentions(&asked, &["/store graph=https://example.org/ours# ", "ours/hypotheses# ", "Lighthouse exhibition"]);
    assert!(!asked.contains("Pay rent") && !asked.contains("settings.json") && !asked.contains("core#madeFrom"));
}

/// The sample with enough photos beside it to need two requests.
fn large() -> Scratch {
    let scratch = corrected_sample();
    let row = |at: u32| json!({"SourceFile": format!("{at}.jpg"), "Keywords": (0..100).map(|word| format!("k{word}")).collect::<Vec<_>>()});
    scratch.write("table.json", Value::from_iter((0..200).map(row)).to_string());
    scratch.run(&["narrate", "table.json"]);
    scratch
}

#[test]
fn a_refusal_is_a_failure_that_names_its_cause() {
    let scratch = Scratch::with_sample();
    let server = Server::start(|path, _| (path[1..].parse().unwrap(), "the disk is full".into()));
    for (status, cause) in
        [(307, "redirects"), (401, "a user"), (403, "a user"), (405, "graph store"), (507, "is full")]
    {
        let messages = scratch.messages(1, &["publish", &format!("{}/{status}?key=secret", server.address)]);
        assert!(messages.contains(cause) && !messages.contains("secret"), "{messages}");
    }
    assert_mentions(&scratch.messages(1, &["publish", "store"]), &["http://"]);
    assert_mentions(&scratch.messages(1, &["publish", &server.address, "--graph", "my graph"]), &["absolute IRI"]);
    assert_mentions(&scratch.messages(1, &["publish", &server.address, "--user", "ana"]), &["PHOTOLORE_PASSWORD"]);
}

#[test]
fn basic_and_bearer_logins_are_sent() {
    let (scratch, server) = (Scratch::with_sample(), tiny_http::Server::http("127.0.0.1:0").unwrap());
    let address = format!("http://{}/", server.server_addr());
    thread::spawn(move || {
        for mut request in server.incoming_requests() {
            std::io::copy(request.as_reader(), &mut std::io::sink()).unwrap();
            let is_valid = |header: &tiny_http::Header| {
                header.field.equiv("Authorization") && ["Basic YW5hOnB3", "Bearer t0"].contains(&header.value.as_str())
            };
            let status = if request.headers().iter().any(is_valid) { 204 } else { 401 };
            request.respond(tiny_http::Response::empty(status)).unwrap();
        }
    });
    assert_eq!(publish(&scratch, &[&address, "--user", "ana"], ("PHOTOLORE_PASSWORD", "pw")).0, Some(0));
    assert_eq!(publish(&scratch, &[&address, "--user", "ana"], ("PHOTOLORE_PASSWORD", "no")).0, Some(1));
    assert_eq!(publish(&scratch, &[&address], ("PHOTOLORE_TOKEN", "t0")).0, Some(0));
}

/// A new Virtuoso database, which stops when this is dropped.
struct Virtuoso {
    process: Child,
    address: String,
}

impl Virtuoso {
    fn start(scratch: &Scratch) -> Self {
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [sql, http] = listeners.map(|listener| listener.local_addr().unwrap());
        let settings = format!(
            "[Parameters]\nServerPort={sql}\nDisableUnixSocket=1\n[HTTPServer]\nServerPort={http}\nServerThreads=4\n"
        );
        let folder = scratch.write("virtuoso/virtuoso.ini", settings).with_file_name("");
        let log = fs::File::create(folder.join("output")).unwrap();
        let mut command = Command::new("virtuoso-t");
        let process =
            command.arg("+foreground").current_dir(&folder).stdout(Stdio::null()).stderr(log).spawn().unwrap();
        let server = Self { process, address: format!("http://{http}") };
        let said = || fs::read_to_string(folder.join("output")).unwrap();
        let is_online = |_| {
            thread::sleep(Duration::from_millis(200));
            said().contains("Server online")
        };
        assert!((0..900).any(is_online), "{}", said());
        server
    }

    /// The first value of each row.
    fn column(&self, query: &str) -> Vec<String> {
        let request = ureq::get(format!("{}/sparql", self.address)).query("query", query);
        let request = request.header("Accept", "application/sparql-results+json").config().proxy(None).build();
        let answer: Value =
            serde_json::from_str(&request.call().unwrap().body_mut().read_to_string().unwrap()).unwrap();
        let first = answer["head"]["vars"][0].as_str().unwrap();
        let rows = answer["results"]["bindings"].as_array().unwrap();
        rows.iter().map(|row| row[first]["value"].as_str().unwrap().to_owned()).collect()
    }
}

impl Drop for Virtuoso {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

#[test]
#[ignore = "needs Virtuoso"]
fn virtuoso_holds_what_was_published_last() {
    let scratch = large();
    let server = Virtuoso::start(&scratch);
    let store = format!("{}/sparql-graph-crud-auth", server.address);
    // A new database has this user and password.
    let send =
        |address: &str, password| publish(&scratch, &[address, "--user", "dba"], ("PHOTOLORE_PASSWORD", password));
    assert_mentions(&send(&store, "wrong").1, &["401"]);
    assert_mentions(&send(&format!("{}/sparql", server.address), "dba").1, &["graph store"]);

    let labels = "SELECT ?label { ?e <https://w3id.org/photolore/core#size> ?n ; <http://www.w3.org/2000/01/rdf-schema#label> ?label }";
    assert!(scratch.run(&["export", "rdf", "--format", "nt"]).lines().count() > 22_000);
    for label in ["Supper", "Late supper"] {
        let (status, messages) = send(&store, "dba");
        assert_eq!(status, Some(0), "{messages}");
        let events = scratch.json(&["events"]);
        let mut own: Vec<_> = events.as_array().unwrap().iter().map(|event| event["label"].as_str().unwrap()).collect();
        let mut found = server.column(labels);
        own.sort();
        found.sort();
        assert_eq!(found, own);
        for (graph, local) in [("story", ""), ("hypotheses", "GRAPH <urn:photolore:graph:hypotheses>")] {
            let count = |graph: &str, what: &str| format!("SELECT (COUNT({what}) AS ?n) {{ {graph} {{ ?s ?p ?o }} }}");
            let name = format!("<urn:photolore:graph:{graph}>");
            let size = &server.column(&count(&format!("GRAPH {name}"), "*"))[0];
            assert_mentions(&messages.replace(',', ""), &[&format!("Sent {size} statements to {name}")]);
            let subjects = server.column(&count(&format!("GRAPH {name}"), "DISTINCT ?s"));
            assert_eq!(subjects, scratch.rows(&count(local, "DISTINCT ?s")));
        }
        scratch.run(&["correct", "rename", "IMG_0005.jpg", label]);
    }
}
