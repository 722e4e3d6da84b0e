//! Polite HTTP behind a cache.

use super::allowance::{Allowance, Usage};
use crate::{
    file,
    http::{self, Address, CutShort},
};
use anyhow::{Context, Error, Result, anyhow, bail};
use std::collections::{HashMap, hash_map::Entry};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use ureq::{Agent, Body, http::Response};

const ATTEMPTS: u32 = 3;
/// A service is given up on after this many questions in a row have failed.
const FAILURES: u32 = 3;
const FIRST_RETRY: Duration = Duration::from_secs(5);
/// After a 429 that names no time. Overpass asks for 30 s, and Open-Meteo counts by the minute.
const COOL_DOWN: Duration = Duration::from_secs(60);
const LONGEST_WAIT: Duration = Duration::from_secs(120);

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
    /// The most that it is asked.
    pub allowance: Allowance,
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
struct Standing {
    agent: Agent,
    usage: Usage,
    /// Where the usage is kept between runs, if the allowance is for a day.
    usage_file: Option<PathBuf>,
    is_asked: bool,
    failures: u32,
    /// The wait that it last asked for.
    owed: Duration,
    stopped: Option<String>,
}

impl Standing {
    fn count(&mut self, requests: u32, bytes: usize) -> Result<()> {
        self.usage.requests += requests;
        self.usage.bytes += bytes as u64;
        self.usage_file.iter().try_for_each(|path| self.usage.save(path))
    }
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
        Self {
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
            file::save(&file, &bytes)?;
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
        let standing = match standings.entry(service.address.into()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.standing(service)?),
        };
        let mut attempt = 0;
        let (cause, give_up) = loop {
            if let Some(reason) = &standing.stopped {
                bail!("{reason}");
            }
            service.allowance.check(&standing.usage)?;
            if std::mem::replace(&mut standing.is_asked, true) {
                (self.wait)(std::mem::take(&mut standing.owed).max(service.pause));
            }
            attempt += 1;
            standing.count(1, 0)?;
            let reply = self.send(&standing.agent, service, question);
            standing.count(0, reply.as_ref().map_or(0, Vec::len))?;
            let reply = reply.and_then(|bytes| {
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
                // The service works, and may answer a smaller question.
                Err(Fault::Refused(cause)) if cause.is::<CutShort>() => return Err(cause),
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

    fn standing(&self, service: &Service) -> Result<Standing> {
        let agent = service.address.parse::<Address>()?.agent()?;
        let agent = agent.user_agent(http::user_agent_with_contact()).timeout_global(Some(self.timeout));
        let name = format!("usage-{}", &blake3::hash(service.address.as_bytes()).to_hex()[..16]);
        let usage_file = service.allowance.is_daily.then(|| self.cache.join(name));
        Ok(Standing {
            agent: agent.build().new_agent(),
            usage: usage_file.as_deref().map(Usage::of_today).unwrap_or_default(),
            usage_file,
            is_asked: false,
            failures: 0,
            owed: Duration::ZERO,
            stopped: None,
        })
    }

    fn send(&self, agent: &Agent, service: &Service, question: &Question) -> Result<Vec<u8>, Fault> {
        let address = service.address;
        let response = match *question {
            Question::Get(query) => {
                let joint = if address.contains('?') { '&' } else { '?' };
                agent.get(format!("{address}{joint}{query}")).header("Accept", service.accept).call()
            }
            Question::Post(field, value) => {
                agent.post(address).header("Accept", service.accept).send_form([(field, value)])
            }
        };
        let mut response = response.map_err(transport_fault)?;
        let body = http::body(&mut response, self.max_reply_bytes);
        CutShort::check(&response).map_err(|cause| Fault::Refused(cause.into()))?;
        if response.status() != 200 {
            return Err(status_fault(&response, &body.unwrap_or_default()));
        }
        let bytes = body.map_err(|cause| Fault::Passing(Error::new(cause).context("the reply broke off"), None))?;
        if bytes.len() > self.max_reply_bytes {
            return Err(Fault::Refused(anyhow!("the reply is larger than {} MB", self.max_reply_bytes >> 20)));
        }
        Ok(bytes)
    }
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
    let header = |name| http::header(response, name);
    let json = serde_json::from_slice::<serde_json::Value>(body).unwrap_or_default();
    let plain = header("Content-Type").is_some_and(|kind| kind.starts_with("text/plain"));
    let first_line = str::from_utf8(body).ok().filter(|_| plain).and_then(|text| text.lines().next());
    let cause = match json["reason"].as_str().or(header("Location")).or(first_line) {
        Some(detail) => anyhow!("HTTP {}: {:.200}", response.status(), detail.replace(char::is_control, " ")),
        None => anyhow!("HTTP {}", response.status()),
    };
    let wait = http::retry_after(response);
    match response.status().as_u16() {
        429 => Fault::Passing(cause, wait.or(Some(COOL_DOWN))),
        408 | 500.. => Fault::Passing(cause, wait),
        300..=399 | 401..=407 => Fault::Closed(cause),
        _ => Fault::Refused(cause),
    }
}
