//! The server, as a browser and a SPARQL client meet it.

mod browser;
mod changes;
mod endpoint;
mod pages;
mod safety;
mod share;
mod watch;

use crate::support::{Scratch, at};
use photolore::sample::Jpeg;
use regex::Regex;
use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
};
use ureq::http;

/// Would end an attribute and run a script, if it were not kept as text.
const HOSTILE: &str = r#""><img src=x onerror=alert(1)>"#;

/// `photolore serve` on a free port.
struct Served {
    child: Child,
    /// What it printed.
    url: String,
    origin: String,
}

struct Answer {
    status: u16,
    headers: http::HeaderMap,
    bytes: Vec<u8>,
    text: String,
}

impl Answer {
    fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

impl Served {
    fn start(scratch: &Scratch, options: &[&str]) -> Self {
        let mut command = scratch.command(&[&["serve", "--port", "0"], options].concat());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().expect("it did not start").unwrap();
        let port = url.split([':', '/']).nth(4).unwrap();
        Self { child, origin: format!("http://127.0.0.1:{port}"), url }
    }

    #[track_caller]
    fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Answer {
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let request = http::Request::builder().method(method).uri(format!("{}{path}", self.origin));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let agent = config.build().new_agent();
        let reply = match method {
            "POST" => agent.run(request.body(body).unwrap()),
            _ => agent.run(request.body(()).unwrap()),
        };
        let (head, mut body) = reply.unwrap().into_parts();
        let bytes = body.read_to_vec().unwrap();
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Answer { status: head.status.as_u16(), headers: head.headers, text, bytes }
    }

    #[track_caller]
    fn get(&self, path: &str, headers: &[(&str, &str)]) -> Answer {
        self.send("GET", path, headers, "")
    }

    /// A page that must be there, with its slashes unescaped.
    #[track_caller]
    fn page(&self, path: &str) -> String {
        let answer = self.get(path, &[("Accept", "text/html")]);
        assert_eq!(answer.status, 200, "{path}: {}", answer.text);
        answer.text.replace("&#x2f;", "/")
    }

    /// Sends a form as one of the server's own pages would.
    #[track_caller]
    fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Answer {
        let headers = [("Origin", self.origin.as_str()), ("Content-Type", "application/x-www-form-urlencoded")];
        self.send("POST", path, &headers, &encoded(fields))
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

fn encoded(fields: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

/// The first group of every match.
fn found(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

impl Scratch {
    /// The sample, with a second camera in a folder of its own and a photo that has no date.
    fn with_two_cameras() -> Self {
        let scratch = Self::with_sample();
        let walls = ["18T10:20", "18T10:41", "18T11:05", "18T14:40", "18T15:30", "19T11:30", "19T12:10", "19T14:00"];
        for (number, wall) in walls.iter().enumerate() {
            let jpeg = Jpeg { model: Some("Compact"), caption: Some("Gulls"), ..at(&format!("2024-05-{wall}:00")) };
            scratch.photo(&format!("trip/photos/friend/DSC_{number}.jpg"), jpeg);
        }
        scratch.photo("loose/undated.jpg", Jpeg::default());
        scratch.photo("loose/ordinary.jpg", at("2023-02-11T12:00:00"));
        scratch.run(&["narrate", "loose"]);
        scratch
    }

    /// The identifier of the event whose label has these words.
    #[track_caller]
    fn event_id(&self, words: &str) -> String {
        self.explained(words)["event"]["id"].as_str().unwrap().rsplit(':').next().unwrap().to_owned()
    }

    #[track_caller]
    fn photo_id(&self, name: &str) -> String {
        self.listed(name)["id"].as_str().unwrap().rsplit(':').next().unwrap().to_owned()
    }
}
