//! Polite HTTP behind a cache.

use anyhow::{Context, Error, Result, anyhow, bail};
use chrono::{DateTime, Utc};
use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use ureq::http::{Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

const ATTEMPTS: u32 = 3;
/// A service is given up on after this many questions in a row have failed.
const FAILURES: u32 = 3;
const FIRST_RETRY: Duration = Duration::from_secs(5);
/// After a 429 that names no time. Overpass asks for 30 s, and Open-Meteo counts by the minute.
const COOL_DOWN: Duration = Duration::from_secs(60);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const MAX_RUN_BYTES: usize = 1 << 30;

/// How a service wants to be treated.
pub struct Service<'a> {
    /// For messages, which leave the address out because it may hold a key.
    pub name: &'a str,
    /// Where it is.
    pub address: &'a str,
    /// The media type to ask for.
    pub accept: &'a str,
    /// The rest between requests.
    pub pause: Duration,
    /// The most requests in a run.
    pub requests: u32,
}

/// What to send.
pub enum Question<'a> {
    /// A GET with this query string.
    Get(&'a str),
    /// A POST of one form field and its value.
    Post(&'a str, &'a str),
}

/// A reply that was understood.
pub struct Answer<T> {
    /// What it says.
    pub value: T,
    /// False if asking later may give more.
    pub lasting: bool,
}

/// A service's record in this run.
#[derive(Default)]
struct Standing {
    requests: u32,
    bytes: usize,
    failures: u32,
    /// The wait that it last asked for.
    owed: Duration,
    stopped: Option<String>,
}

enum Fault {
    /// Worth another try, after the wait that the service asked for, if any.
    Passing(Error, Option<Duration>),
    /// This question will not be answered.
    Refused(Error),
    /// No question will be.
    Closed(Error),
}

/// The connection and the cache.
pub struct Client {
    agent: Agent,
    cache: PathBuf,
    /// Locked for the whole of a question, which keeps requests one at a time.
    standings: Mutex<HashMap<String, Standing>>,
    /// Passes time.
    pub wait: Box<dyn Fn(Duration) + Send + Sync>,
    /// The longest that a request may take.
    pub timeout: Duration,
    /// The largest reply, once unpacked.
    pub max_reply_bytes: usize,
}

impl Client {
    /// Opens no connection.
    pub fn new(cache: &Path) -> Self {
        let contact = Some(env!("CARGO_PKG_REPOSITORY")).filter(|address| !address.is_empty());
        let about = contact.unwrap_or("a personal photo organiser");
        let config = Agent::config_builder()
            .user_agent(format!("photolore/{} ({about}) ureq/3", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .http_status_as_error(false)
            // A redirect would hand the question to a host that the user did not name.
            .max_redirects(0)
            .timeout_connect(Some(Duration::from_secs(15)));
        Self {
            agent: config.build().new_agent(),
            cache: cache.into(),
            standings: Mutex::default(),
            wait: Box::new(std::thread::sleep),
            timeout: Duration::from_secs(120),
            max_reply_bytes: 128 << 20,
        }
    }

    /// Answers from the cache or the service. A reply counts only if `parse` accepts it.
    pub fn ask<T>(
        &self,
        service: &Service,
        question: &Question,
        parse: impl Fn(&[u8]) -> Result<Answer<T>>,
    ) -> Result<T> {
        let (Question::Get(text) | Question::Post(_, text)) = question;
        let key = blake3::hash(format!("{}\n{text}", service.address).as_bytes());
        let file = self.cache.join(format!("{}.json", &key.to_hex()[..32]));
        if let Some(answer) = std::fs::read(&file).ok().and_then(|bytes| parse(&bytes).ok()) {
            return Ok(answer.value);
        }
        let unwritable = || format!("cannot write to the cache {}", self.cache.display());
        std::fs::create_dir_all(&self.cache).with_context(unwritable)?;
        // Nothing is asked that could not be kept. This file has no name, so Ctrl-C during the wait leaves none.
        tempfile::tempfile_in(&self.cache).with_context(unwritable)?;
        let (bytes, answer) =
            self.fetch(service, question, parse).with_context(|| format!("{} did not answer", service.name))?;
        if answer.lasting {
            let mut draft = tempfile::NamedTempFile::new_in(&self.cache).with_context(unwritable)?;
            draft.write_all(&bytes).with_context(unwritable)?;
            draft.persist(file).with_context(unwritable)?;
        }
        Ok(answer.value)
    }

    fn fetch<T>(
        &self,
        service: &Service,
        question: &Question,
        parse: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<(Vec<u8>, T)> {
        let mut standings = self.standings.lock().unwrap_or_else(PoisonError::into_inner);
        let standing = standings.entry(service.address.into()).or_default();
        let mut attempt = 0;
        let (cause, give_up) = loop {
            if let Some(reason) = &standing.stopped {
                bail!("{reason}");
            }
            if standing.requests >= service.requests || standing.bytes >= MAX_RUN_BYTES {
                bail!("one run is limited to {} requests and 1 GB; run again to fetch the rest", service.requests);
            }
            if standing.requests > 0 {
                (self.wait)(std::mem::take(&mut standing.owed).max(service.pause));
            }
            standing.requests += 1;
            attempt += 1;
            let reply = self.send(service, question).and_then(|bytes| {
                standing.bytes += bytes.len();
                let answer = parse(&bytes).map_err(|cause| Fault::Passing(cause, None))?;
                Ok((bytes, answer))
            });
            match reply {
                Ok(reply) => {
                    standing.failures = 0;
                    return Ok(reply);
                }
                Err(Fault::Passing(cause, Some(wait))) if wait > LONGEST_WAIT => {
                    break (anyhow!("{cause:#}, with a wait of {} s", wait.as_secs()), true);
                }
                Err(Fault::Passing(_, wait)) if attempt < ATTEMPTS => {
                    standing.owed = wait.unwrap_or(FIRST_RETRY * attempt)
                }
                Err(Fault::Passing(cause, wait)) => break (cause, wait.is_some()),
                Err(Fault::Refused(cause)) => break (cause, false),
                Err(Fault::Closed(cause)) => break (cause, true),
            }
        };
        standing.failures += 1;
        if give_up || standing.failures >= FAILURES {
            bail!("{}", standing.stopped.insert(format!("{cause:#}; it is not asked again in this run")));
        }
        Err(cause)
    }

    fn send(&self, service: &Service, question: &Question) -> Result<Vec<u8>, Fault> {
        let address = service.address;
        let host = host(address).map_err(Fault::Closed)?;
        let local =
            host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let proxy = self.agent.config().proxy().filter(|_| !local).cloned();
        let response = match *question {
            Question::Get(query) => {
                let joint = if address.contains('?') { '&' } else { '?' };
                let request = self.agent.get(format!("{address}{joint}{query}")).header("Accept", service.accept);
                request.config().proxy(proxy).timeout_global(Some(self.timeout)).build().call()
            }
            Question::Post(field, value) => {
                let request = self.agent.post(address).header("Accept", service.accept);
                request.config().proxy(proxy).timeout_global(Some(self.timeout)).build().send_form([(field, value)])
            }
        };
        let mut response = response.map_err(transport_fault)?;
        let mut bytes = Vec::new();
        let read = response.body_mut().as_reader().take(self.max_reply_bytes as u64 + 1).read_to_end(&mut bytes);
        if response.status() != 200 {
            return Err(status_fault(&response, &bytes));
        }
        read.map_err(|cause| Fault::Passing(Error::new(cause).context("the reply broke off"), None))?;
        if bytes.len() > self.max_reply_bytes {
            return Err(Fault::Refused(anyhow!("the reply is larger than {} MB", self.max_reply_bytes >> 20)));
        }
        Ok(bytes)
    }
}

/// The host of an HTTP address.
pub fn host(address: &str) -> Result<String> {
    let uri = address.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
    uri.as_ref().and_then(Uri::host).map(Into::into).context("its address is not an http or https URL")
}

fn transport_fault(cause: ureq::Error) -> Fault {
    use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    let reached = match &cause {
        ureq::Error::Timeout(stage) => !matches!(stage, ureq::Timeout::Resolve | ureq::Timeout::Connect),
        ureq::Error::Io(io) => matches!(io.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof),
        _ => false,
    };
    if reached { Fault::Passing(cause.into(), None) } else { Fault::Closed(anyhow!("it cannot be reached ({cause})")) }
}

fn status_fault(response: &Response<Body>, body: &[u8]) -> Fault {
    let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
    let json = serde_json::from_slice::<serde_json::Value>(body).unwrap_or_default();
    let plain = header("Content-Type").is_some_and(|kind| kind.starts_with("text/plain"));
    let first_line = str::from_utf8(body).ok().filter(|_| plain).and_then(|text| text.lines().next());
    let cause = match json["reason"].as_str().or(header("Location")).or(first_line) {
        Some(detail) => anyhow!("HTTP {}: {:.200}", response.status(), detail.replace(char::is_control, " ")),
        None => anyhow!("HTTP {}", response.status()),
    };
    let wait = header("Retry-After").and_then(|value| {
        let until =
            || Some((DateTime::parse_from_rfc2822(value).ok()?.to_utc() - Utc::now()).to_std().unwrap_or_default());
        value.trim().parse().ok().map(Duration::from_secs).or_else(until)
    });
    match response.status().as_u16() {
        429 => Fault::Passing(cause, wait.or(Some(COOL_DOWN))),
        408 | 500.. => Fault::Passing(cause, wait),
        300..=399 | 401..=407 => Fault::Closed(cause),
        _ => Fault::Refused(cause),
    }
}
