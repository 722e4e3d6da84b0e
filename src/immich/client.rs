//! Requests to the server, and what its refusals mean.

use super::api::{Found, Id, Outcome, Page, Version};
use crate::{
    error::LibraryError,
    http::{self, Address},
};
use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::{thread, time::Duration};
use ureq::{Agent, http::Request};

const MAJOR_VERSION: u32 = 3;
/// The most that Immich gives in one page.
pub const PAGE: usize = 1_000;
const LONGEST_REPLY: usize = 256 << 20;
const PATIENCE: Duration = Duration::from_secs(120);
/// A server that asks for a pause gets this many, none longer than this.
const PAUSES: u32 = 6;
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

pub struct Client {
    agent: Agent,
    api: String,
    host: Address,
    key: String,
}

/// The server has no such thing, or will not do that with it.
#[derive(Debug, thiserror::Error)]
#[error("Immich refused {0}: {1}")]
pub struct Refused(String, String);

impl Client {
    pub fn connect(address: &str, key: &str, trusts_network: bool) -> Result<Self> {
        let host: Address = address.parse().context("cannot use that server")?;
        ensure!(!address.contains(['@', '?']), "the server's address must hold no login and no key");
        ensure!(trusts_network || !host.is_exposed(), LibraryError::ExposedLogin(host.to_string()));
        let key = key.trim().to_owned();
        ensure!(!key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic()), "the API key is no key");
        let api = format!("{}/api", address.trim_end_matches('/').trim_end_matches("/api"));
        let client = Self { agent: host.agent()?.timeout_global(Some(PATIENCE)).build().new_agent(), api, host, key };
        let Version { major, minor } = client.get("/server/version")?;
        ensure!(major >= MAJOR_VERSION, "the server is Immich {major}.{minor}; this needs {MAJOR_VERSION}.0 or later");
        Ok(client)
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.json("GET", path, &Value::Null)
    }

    pub fn json<T: DeserializeOwned>(&self, method: &str, path: &str, body: &Value) -> Result<T> {
        serde_json::from_slice(&self.send(method, path, body)?)
            .with_context(|| format!("{} did not answer {path} as Immich does; check the address", self.host))
    }

    /// One page of the assets that meet some conditions, counted from 1.
    pub fn page<T: DeserializeOwned>(&self, conditions: &Value, page: usize, size: usize) -> Result<Page<T>> {
        let mut body = conditions.clone();
        (body["page"], body["size"], body["order"]) = (page.into(), size.into(), "asc".into());
        Ok(self.json::<Found<T>>("POST", "/search/metadata", &body)?.assets)
    }

    /// All such assets. `heard` is told the size of each page.
    pub fn search<T: DeserializeOwned>(&self, conditions: &Value, heard: impl Fn(usize)) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for number in 1.. {
            let Page { items, next_page } = self.page(conditions, number, PAGE)?;
            heard(items.len());
            let is_last = next_page.is_none() || items.is_empty();
            all.extend(items);
            if is_last {
                break;
            }
        }
        Ok(all)
    }

    /// Adds assets to an album or a tag, or takes them out.
    pub fn each<'a>(&self, method: &str, path: &str, ids: impl Iterator<Item = &'a Id>) -> Result<Vec<Outcome>> {
        let ids: Vec<_> = ids.collect();
        let pages = ids.chunks(PAGE).map(|ids| self.json::<Vec<Outcome>>(method, path, &json!({ "ids": ids })));
        Ok(pages.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    pub fn send(&self, method: &str, path: &str, body: &Value) -> Result<Vec<u8>> {
        let host = &self.host;
        // As text, so that a broken connection is not taken for a closed standard output.
        let lost = |error: &dyn std::fmt::Display| {
            anyhow!(
                "the connection to {host} failed ({error}); nothing is lost, and the same command goes on from here"
            )
        };
        for pauses in 0..=PAUSES {
            let request = Request::builder().method(method).uri(format!("{}{path}", self.api));
            let request = request.header("x-api-key", &self.key);
            let sent = match body {
                Value::Null => self.agent.run(request.body(())?),
                _ => self.agent.run(request.header("Content-Type", "application/json").body(body.to_string())?),
            };
            let mut response = sent.map_err(|error| lost(&error))?;
            let bytes = http::body(&mut response, LONGEST_REPLY).map_err(|error| lost(&error))?;
            let said = || {
                let message = serde_json::from_slice::<Value>(&bytes).map(|mut reply| reply["message"].take());
                let message = message.ok().filter(|it| !it.is_null()).map(|it| it.to_string().replace(&self.key, "…"));
                message.map_or(response.status().to_string(), |message| message.chars().take(300).collect())
            };
            let pause = http::retry_after(&response).unwrap_or(Duration::from_secs(1 << pauses));
            match response.status().as_u16() {
                200..300 => return Ok(bytes),
                300..400 => bail!("{host} redirects to another address; give that one"),
                401 => bail!("Immich refused the API key; make one under Account Settings, API Keys"),
                403 => bail!("the API key lacks a permission for {method} {path}: {}", said()),
                429 | 503 if pause <= LONGEST_PAUSE && pauses < PAUSES => thread::sleep(pause),
                429 => break,
                400 | 404 => bail!(Refused(format!("{method} {path}"), said())),
                _ => return Err(lost(&said())),
            }
        }
        bail!("{host} limits the rate of requests; nothing is lost, so try again later")
    }
}

/// A refusal as nothing, for a request about something that may be gone.
pub fn unless_refused<T>(outcome: Result<T>) -> Result<Option<T>> {
    outcome.map(Some).or_else(|error| if error.is::<Refused>() { Ok(None) } else { Err(error) })
}
