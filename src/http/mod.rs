//! The one HTTP client, for online sources, `SERVICE`, `publish` and the image model's download.

mod proxy;

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};
use std::{fmt, io::Read, net::IpAddr, str::FromStr, sync::OnceLock, time::Duration};
use ureq::{
    Agent, Body,
    config::ConfigBuilder,
    http::{Response, Uri},
    tls::{RootCerts, TlsConfig},
    typestate::AgentScope,
};

const CONNECTING: Duration = Duration::from_secs(15);

static CONTACT: OnceLock<Contact> = OnceLock::new();

/// An `http` or `https` URL. It is displayed as its host alone, because the rest may hold a key.
#[derive(Clone, Debug)]
pub struct Address(Uri);

impl FromStr for Address {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_web = |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some();
        text.parse().ok().filter(is_web).map(Self).context("its address is not an http:// or https:// URL")
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.host())
    }
}

impl Address {
    fn host(&self) -> &str {
        self.0.host().unwrap_or_default()
    }

    fn is_loopback(&self) -> bool {
        let host = self.host();
        host.eq_ignore_ascii_case("localhost")
            || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    fn is_https(&self) -> bool {
        self.0.scheme_str() == Some("https")
    }

    /// Whether others on the network can read what is sent there.
    pub fn is_exposed(&self) -> bool {
        !self.is_https() && !self.is_loopback()
    }

    /// The settings of an agent for this address. Statuses are left to the caller, and so are redirects, which would
    /// hand a request to a host that the user did not name.
    pub fn agent(&self) -> Result<ConfigBuilder<AgentScope>> {
        let has_login = self.0.authority().is_some_and(|authority| authority.as_str().contains('@'));
        ensure!(!(has_login && self.is_exposed()), "its address holds a login, which only https:// would protect");
        Ok(Agent::config_builder()
            .user_agent(concat!("photolore/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .proxy(proxy::for_address(self, |name| std::env::var_os(name))?)
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(CONNECTING)))
    }
}

/// How the operator of a public service can reach the user: an e-mail address or a URL.
#[derive(Clone, Debug)]
pub struct Contact(String);

impl FromStr for Contact {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let fits_header = text.bytes().all(|byte| (b' '..=b'~').contains(&byte) && !b"()\\".contains(&byte));
        let is_valid = fits_header && (1..=200).contains(&text.len());
        is_valid.then(|| Self(text.to_owned())).ok_or("give an e-mail address or a URL, in ASCII and without brackets")
    }
}

impl Contact {
    /// Names this contact in every later request of the process to an online source. Only the first call counts.
    pub fn announce(self) {
        CONTACT.get_or_init(|| self);
    }
}

/// The `User-Agent` for online sources, in the form that Wikimedia's policy asks for.
pub fn user_agent_with_contact() -> String {
    let contact = CONTACT.get().map_or("a personal photo organiser", |contact| &contact.0);
    format!("photolore/{} ({contact}) ureq/3", env!("CARGO_PKG_VERSION"))
}

/// A header's value, if it is text.
pub fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// The wait that `Retry-After` asks for, in seconds or until a date.
pub fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let value = header(response, "Retry-After")?.trim();
    let until = || Some((DateTime::parse_from_rfc2822(value).ok()?.to_utc() - Utc::now()).to_std().unwrap_or_default());
    value.parse().ok().map(Duration::from_secs).or_else(until)
}

/// The unpacked body, with one byte more than `limit` if it is longer.
pub fn body(response: &mut Response<Body>, limit: usize) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    response.body_mut().as_reader().take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A SPARQL server has sent only a part of the results.
#[derive(Debug, thiserror::Error)]
#[error("the server cut the results short ({0}); raise its limit, or narrow the query")]
pub struct CutShort(String);

impl CutShort {
    /// Virtuoso answers 200 at its limit on rows or on time, and says so only in a header.
    pub fn check(response: &Response<Body>) -> Result<(), Self> {
        let is_out_of_time = header(response, "X-SQL-State") == Some("S1TAT") || response.status() == 206;
        match header(response, "X-SPARQL-MaxRows") {
            Some(rows) => Err(Self(format!("at {rows:.20} rows"))),
            None if is_out_of_time => Err(Self("at its time limit".to_owned())),
            None => Ok(()),
        }
    }
}
