//! A client of the SPARQL 1.1 Graph Store HTTP Protocol.

use super::rdf::{self, Syntax};
use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use itertools::Itertools;
use md5::{Digest, Md5};
use oxigraph::model::{GraphName, Quad};
use regex::Regex;
use std::{
    io::{BufWriter, Read, Seek, Write},
    net::IpAddr,
    time::Duration,
};
use ureq::{
    Agent, Proxy,
    http::Uri,
    tls::{RootCerts, TlsConfig},
};

/// How long a server may take to load a graph that it has received.
const PATIENCE: Duration = Duration::from_secs(3600);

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
    /// For messages, which leave out the rest of the address because it may hold a key.
    host: String,
    login: Login,
}

impl GraphStore {
    /// Checks the address, and opens no connection.
    pub fn new(address: &str, login: Login) -> Result<Self> {
        let uri = address.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let host = uri.as_ref().and_then(Uri::host).context("the address must start with http:// or https://")?;
        let is_local =
            host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let config = Agent::config_builder()
            .user_agent(concat!("photolore/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .proxy(Proxy::try_from_env().filter(|_| !is_local))
            .http_status_as_error(false)
            // A redirect would hand the library to a host that the user did not name.
            .max_redirects(0)
            .timeout_connect(Some(Duration::from_secs(15)))
            .timeout_recv_response(Some(PATIENCE));
        Ok(Self { agent: config.build().new_agent(), address: address.to_owned(), host: host.to_owned(), login })
    }

    /// Replaces a named graph in one request, and counts its statements.
    pub fn put(&self, graph: &str, quads: impl Iterator<Item = Result<Quad>>) -> Result<usize> {
        // Not every server takes a body of unknown length, so it waits in a file that has no name.
        let (mut body, mut count) = (BufWriter::new(tempfile::tempfile()?), 0);
        // Nor does every server take an empty one.
        writeln!(body, "# photolore")?;
        let triples = quads.map_ok(|quad| Quad { graph_name: GraphName::DefaultGraph, ..quad }).inspect(|_| count += 1);
        rdf::write(&mut body, Syntax::NTriples, triples).context("cannot write a temporary file")?;
        let mut body = body.into_inner()?;
        body.rewind()?;

        let address = self.address_of(graph);
        // N-Triples is Turtle, which is the one syntax that the protocol makes every server read.
        let mut request = self.agent.put(&address).content_type("text/turtle").header("Expect", "100-continue");
        if let Some(proof) = self.authorization(&address)? {
            request = request.header("Authorization", proof);
        }
        let mut response = request.send(body).map_err(|error| self.unreachable(&error))?;
        let status = response.status();
        let mut said = Vec::new();
        response.body_mut().as_reader().take(400).read_to_end(&mut said).ok();
        let said = String::from_utf8_lossy(&said).split_whitespace().join(" ");
        let host = &self.host;
        match status.as_u16() {
            200..=299 => Ok(count),
            300..=399 => bail!("{host} answered {status}, and redirects are not followed; give the final address"),
            401 | 403 => bail!("{host} answered {status}; it needs a user who may write, with a password or a token"),
            404 | 405 => bail!("{host} answered {status}; give the address of its graph store, not that for queries"),
            _ => bail!("{host} answered {status}: {said}"),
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

    fn authorization(&self, address: &str) -> Result<Option<String>> {
        let (user, password) = match &self.login {
            Login::None => return Ok(None),
            Login::Token(token) => return Ok(Some(format!("Bearer {token}"))),
            Login::Password(user, password) => (user, password),
        };
        // A graph that is not there costs the server nothing.
        let probe = self.agent.get(self.address_of("urn:photolore:graph:none")).header("Connection", "close");
        let probe = probe.call().map_err(|error| self.unreachable(&error))?;
        let mut offers = probe.headers().get_all("WWW-Authenticate").iter().filter_map(|offer| offer.to_str().ok());
        Ok(Some(match offers.find_map(|offer| offer.strip_prefix("Digest ")) {
            Some(challenge) => digest(challenge, user, password, &address.parse()?)?,
            None => format!("Basic {}", STANDARD.encode(format!("{user}:{password}"))),
        }))
    }
}

/// The answer to a Digest challenge for a PUT (RFC 2617), which is what Virtuoso asks for.
fn digest(challenge: &str, user: &str, password: &str, address: &Uri) -> Result<String> {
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
    let (secret, request) = (hash(format!("{user}:{realm}:{password}")), hash(format!("PUT:{uri}")));
    let response = hash(format!("{secret}:{nonce}:00000001:{own:x}:auth:{request}"));
    let user = user.replace('\\', "\\\\").replace('"', "\\\"");
    let opaque = field("opaque").map(|opaque| format!(", opaque=\"{opaque}\"")).unwrap_or_default();
    Ok(format!(
        "Digest username=\"{user}\", realm=\"{realm}\", nonce=\"{nonce}\", uri=\"{uri}\", algorithm=MD5, qop=auth, \
         nc=00000001, cnonce=\"{own:x}\", response=\"{response}\"{opaque}"
    ))
}
