//! A client of the SPARQL 1.1 Graph Store HTTP Protocol.

use crate::{
    error::LibraryError,
    http::{self, Address},
};
use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use itertools::Itertools;
use md5::{Digest, Md5};
use oxigraph::model::{Quad, Triple};
use regex::Regex;
use std::time::Duration;
use ureq::{
    Agent, Body, RequestBuilder,
    http::{Response, Uri},
};

/// Statements in one request. Servers limit a request's size, and Virtuoso stalls in a transaction of 650,000.
const PART: usize = 20_000;
/// How long a server may take to answer.
const PATIENCE: Duration = Duration::from_secs(60);
/// The same when it has a part to load, and perhaps a large graph to drop first.
const LOADING: Duration = Duration::from_secs(900);
const WRONG_ADDRESS: &str = "give the address of its graph store, not that for queries";

/// How to prove who is publishing.
#[derive(Clone, Default)]
pub enum Login {
    /// The server asks for nothing.
    #[default]
    None,
    /// A user and a password, sent by Digest if the server offers it, and otherwise by Basic authentication.
    Password(String, String),
    /// A bearer token.
    Token(String),
}

/// The graph store of a SPARQL server.
pub struct GraphStore {
    agent: Agent,
    address: String,
    host: Address,
    login: Login,
    may_expose_login: bool,
}

impl GraphStore {
    /// Checks the address, and opens no connection.
    pub fn new(address: &str, login: Login) -> Result<Self> {
        let host: Address = address.parse().context("cannot publish to that server")?;
        let config = host
            .agent()?
            .timeout_global(Some(PATIENCE))
            // A server may close a connection after a refusal without saying so.
            .max_idle_connections(0);
        Ok(Self {
            agent: config.build().new_agent(),
            address: address.to_owned(),
            host,
            login,
            may_expose_login: false,
        })
    }

    /// Lets a Basic password or a token go to another machine over plain HTTP.
    pub fn trusting_the_network(self) -> Self {
        Self { may_expose_login: true, ..self }
    }

    /// Replaces a named graph, and counts its statements. A large one goes in parts: a PUT, and then POSTs.
    pub fn replace(&self, graph: &str, quads: impl Iterator<Item = Result<Quad>>) -> Result<usize> {
        let (mut part, mut blank, mut sent) = (Vec::new(), Vec::new(), 0);
        for quad in quads {
            let triple = Triple::from(quad?);
            // A blank node's name holds only within one request, so they all go in the last.
            if triple.subject.is_blank_node() || triple.object.is_blank_node() { &mut blank } else { &mut part }
                .push(triple);
            if part.len() == PART {
                self.send(graph, sent == 0, &part)?;
                sent += part.drain(..).len();
            }
        }
        part.append(&mut blank);
        self.send(graph, sent == 0, &part)?;
        Ok(sent + part.len())
    }

    fn send(&self, graph: &str, is_first: bool, triples: &[Triple]) -> Result<()> {
        // N-Triples is Turtle, which every server reads. Not every one takes an empty body.
        let body =
            format!("# photolore\n{}", triples.iter().format_with("", |triple, f| f(&format_args!("{triple} .\n"))));
        let address = self.address_of(graph);
        let (method, request) =
            if is_first { ("PUT", self.agent.put(&address)) } else { ("POST", self.agent.post(&address)) };
        let request = self.signed(request.content_type("text/turtle"), method, &address, self.check()?.as_deref())?;
        let response = request.config().timeout_global(Some(LOADING)).build().send(body);
        let mut response = response.map_err(|error| self.unreachable(&error))?;
        self.refusal(&response)?;
        let (host, status) = (&self.host, response.status());
        let said = http::body(&mut response, 400).unwrap_or_default();
        match status.as_u16() {
            200..=299 => Ok(()),
            404 | 405 | 501 => bail!("{host} answered {status}; {WRONG_ADDRESS}"),
            _ => bail!("{host} answered {status}: {}", String::from_utf8_lossy(&said).split_whitespace().join(" ")),
        }
    }

    /// Tries the address and the login on a graph that is not there, since a server that turns a large request down
    /// just hangs up. Returns the Digest challenge, if there is one.
    fn check(&self) -> Result<Option<String>> {
        let address = self.address_of("urn:photolore:graph:none");
        let request = || self.agent.get(&address).header("Accept", "text/turtle, text/html;q=0.1");
        let mut response = request().call().map_err(|error| self.unreachable(&error))?;
        let mut offers = response.headers().get_all("WWW-Authenticate").iter().filter_map(|offer| offer.to_str().ok());
        let challenge = offers.find_map(|offer| offer.strip_prefix("Digest ")).map(String::from);
        if response.status() == 401 {
            let again = self.signed(request(), "GET", &address, challenge.as_deref())?;
            response = again.call().map_err(|error| self.unreachable(&error))?;
        }
        // Someone who may write need not be allowed to read.
        if response.status() != 403 {
            self.refusal(&response)?;
        }
        let is_page = response.status().is_success() && response.body().mime_type() == Some("text/html");
        // A query endpoint misses the query.
        ensure!(
            !is_page && response.status() != 400,
            "{} does not answer as a graph store does; {WRONG_ADDRESS}",
            self.host
        );
        Ok(challenge)
    }

    fn refusal(&self, response: &Response<Body>) -> Result<()> {
        let (host, status) = (&self.host, response.status());
        match status.as_u16() {
            300..=399 => bail!("{host} answered {status}, and redirects are not followed; give the final address"),
            401 | 403 => bail!("{host} answered {status}; it needs a user who may write, with a password or a token"),
            _ => Ok(()),
        }
    }

    fn address_of(&self, graph: &str) -> String {
        let graph: String = form_urlencoded::byte_serialize(graph.as_bytes()).collect();
        format!("{}{}graph={graph}", self.address, if self.address.contains('?') { '&' } else { '?' })
    }

    /// As text, so that a broken connection is not taken for a closed standard output.
    fn unreachable(&self, error: &ureq::Error) -> anyhow::Error {
        anyhow!("cannot send to {}: {error}", self.host)
    }

    fn signed<B>(
        &self,
        request: RequestBuilder<B>,
        method: &str,
        address: &str,
        challenge: Option<&str>,
    ) -> Result<RequestBuilder<B>> {
        let proof = match (&self.login, challenge) {
            (Login::None, _) => return Ok(request),
            (Login::Token(_), _) | (Login::Password(..), None) if self.host.is_exposed() && !self.may_expose_login => {
                bail!(LibraryError::ExposedLogin(self.host.to_string()))
            }
            (Login::Token(token), _) => format!("Bearer {token}"),
            (Login::Password(user, password), None) => {
                format!("Basic {}", STANDARD.encode(format!("{user}:{password}")))
            }
            (Login::Password(user, password), Some(challenge)) => {
                digest(challenge, user, password, method, &address.parse()?)?
            }
        };
        Ok(request.header("Authorization", proof))
    }
}

/// The answer to a Digest challenge (RFC 2617), which is what Virtuoso asks for.
fn digest(challenge: &str, user: &str, password: &str, method: &str, address: &Uri) -> Result<String> {
    let fields = Regex::new(r#"(\w+)=("[^"]*"|[^\s,]+)"#)?;
    let field = |name: &str| {
        let found = fields.captures_iter(challenge).find(|found| found[1].eq_ignore_ascii_case(name))?;
        Some(found[2].trim_matches('"').to_owned())
    };
    let algorithm = field("algorithm").unwrap_or_else(|| "MD5".to_owned());
    ensure!(
        algorithm.eq_ignore_ascii_case("MD5"),
        "the server asks for Digest with {algorithm}; only MD5 is supported"
    );
    let hash = |text: String| Md5::digest(text).iter().map(|byte| format!("{byte:02x}")).join("");
    let (realm, nonce) = (field("realm").unwrap_or_default(), field("nonce").unwrap_or_default());
    let (uri, own) = (address.path_and_query().map_or("/", |path| path.as_str()), fastrand::u128(..));
    // A challenge is answered twice, and a server may refuse a count that it has seen.
    let count = 1 + u8::from(method != "GET");
    let (secret, request) = (hash(format!("{user}:{realm}:{password}")), hash(format!("{method}:{uri}")));
    let response = hash(format!("{secret}:{nonce}:{count:08x}:{own:x}:auth:{request}"));
    let user = user.replace('\\', "\\\\").replace('"', "\\\"");
    let opaque = field("opaque").map(|opaque| format!(", opaque=\"{opaque}\"")).unwrap_or_default();
    Ok(format!(
        "Digest username=\"{user}\", realm=\"{realm}\", nonce=\"{nonce}\", uri=\"{uri}\", algorithm=MD5, qop=auth, \
         nc={count:08x}, cnonce=\"{own:x}\", response=\"{response}\"{opaque}"
    ))
}
