//! Who may ask, and what a browser may do with the answer.

use super::{
    Options,
    message::{Reply, Request, refusal},
    peer,
};
use anyhow::{Context, Result, anyhow, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use oxiri::Iri;
use std::net::{IpAddr, SocketAddr};

const SHORTEST_TOKEN: usize = 16;

pub struct Guard {
    /// Without one, only the processes of the user who runs the server are admitted.
    token: Option<String>,
    address: SocketAddr,
    names: Vec<String>,
    policy: String,
}

impl Guard {
    /// `address` is where the server listens, with the port that it was given.
    pub fn new(options: &Options, address: SocketAddr) -> Result<Self> {
        // A name of its own means that something, such as a proxy, brings other machines to the server.
        let token = match &options.token {
            None if address.ip().is_loopback() && options.names.is_empty() && peer::can_tell(address) => None,
            None => Some(random_token()?),
            Some(token) => {
                let is_plain = token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte));
                ensure!(
                    is_plain && token.len() >= SHORTEST_TOKEN,
                    "a token is at least {SHORTEST_TOKEN} letters, digits or characters among -._~"
                );
                Some(token.clone())
            }
        };
        let tiles = options.tiles.as_deref().map(origin).transpose()?.unwrap_or_default();
        let policy = format!(
            "default-src 'self'; img-src 'self' {tiles}; object-src 'none'; base-uri 'none'; form-action 'self'; \
             frame-ancestors 'none'"
        );
        Ok(Self { token, address, names: options.names.clone(), policy })
    }

    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    /// Refuses a request that another site has caused, another user has sent, or that lacks the token.
    pub fn admit(&self, request: &Request) -> Result<()> {
        let host = request.header("Host").unwrap_or_default();
        ensure!(self.is_own(host), refusal(403, "This server does not go by that host name. See --name."));
        ensure!(
            request.header("Origin").is_none() || is_same_origin(request),
            refusal(403, "Requests from other sites are refused.")
        );
        // Another site may link here, but not embed a picture or time an answer.
        let is_foreign = matches!(request.header("Sec-Fetch-Site"), Some("cross-site" | "same-site"));
        ensure!(
            !is_foreign || (request.is_get() && request.header("Sec-Fetch-Dest") == Some("document")),
            refusal(403, "Requests from other sites are refused.")
        );
        let Some(token) = self.token() else {
            ensure!(
                peer::is_own_user(request.client, self.address),
                refusal(403, "This server answers only the user who started it. With --token it admits others.")
            );
            return Ok(());
        };
        // Digests are compared in constant time.
        let digest = |token: &str| blake3::hash(token.as_bytes());
        ensure!(
            tokens(request, &cookie(token)).iter().any(|shown| digest(shown) == digest(token)),
            refusal(401, "This server needs its token. Open the address that `photolore serve` printed.")
        );
        Ok(())
    }

    /// For a browser that was admitted with the token in its address: moves the token to a cookie.
    pub fn sign_in(&self, request: &Request) -> Option<Reply> {
        let token = self.token().filter(|_| request.query.text("token").is_some())?;
        (request.is_get() && request.is_from_browser()).then(|| {
            let address = format!("{}?{}", request.path, request.query.without(&["token"]));
            Reply::redirect(local(address.trim_end_matches('?')))
                .header("Set-Cookie", &format!("{}={token}; Path=/; HttpOnly; SameSite=Lax", cookie(token)))
        })
    }

    /// Adds the headers that every reply carries.
    pub fn seal(&self, reply: Reply) -> Reply {
        reply
            .header("Content-Security-Policy", &self.policy)
            .header("X-Content-Type-Options", "nosniff")
            .header("Cross-Origin-Resource-Policy", "same-origin")
            .header("Cross-Origin-Opener-Policy", "same-origin")
            // Tile servers ask for a referrer. They get the origin and no more.
            .header("Referrer-Policy", "strict-origin")
            .header("Cache-Control", "private, no-cache")
            .header("Vary", "Accept")
    }

    /// A site can point its own name at this machine, and so pass as the same origin. It cannot do so with a number.
    fn is_own(&self, host: &str) -> bool {
        let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
        match name.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.address.ip().is_loopback(),
            Err(_) => {
                self.names.iter().map(String::as_str).chain(["localhost"]).any(|own| own.eq_ignore_ascii_case(name))
            }
        }
    }
}

/// Whether the request says that it comes from one of this server's pages.
pub fn is_same_origin(request: &Request) -> bool {
    let origin = request.header("Origin").and_then(|origin| origin.split_once("://"));
    origin.zip(request.header("Host")).is_some_and(|((_, origin), host)| origin.eq_ignore_ascii_case(host))
}

/// The address if it stays on this server, and otherwise the first page.
pub fn local(address: &str) -> &str {
    let is_plain = address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && address.starts_with('/') && !address.starts_with("//") { address } else { "/" }
}

/// Browsers send one host's cookies to all its ports, so each token has a cookie of its own.
fn cookie(token: &str) -> String {
    format!("photolore-{}", &blake3::hash(token.as_bytes()).to_hex()[..6])
}

/// What a request shows: in its address, as a cookie, as a bearer token, or as the password of any user.
fn tokens(request: &Request, name: &str) -> Vec<String> {
    let authorised = request.header("Authorization").and_then(|header| match header.split_once(' ')? {
        (scheme, pair) if scheme.eq_ignore_ascii_case("basic") => {
            Some(String::from_utf8(STANDARD.decode(pair).ok()?).ok()?.split_once(':')?.1.to_owned())
        }
        (_, token) => Some(token.to_owned()),
    });
    request.cookies(name).chain(request.query.text("token")).map(String::from).chain(authorised).collect()
}

fn random_token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot make a token: {error}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// The scheme and host of a tile server's address.
fn origin(tiles: &str) -> Result<String> {
    let parse = || {
        let has_all = ["{z}", "{x}", "{y}"].iter().all(|part| tiles.contains(part));
        let address = Iri::parse(tiles.split('{').next()?).ok().filter(|_| has_all)?;
        let host = address.authority().filter(|host| !host.contains([';', ',']))?;
        matches!(address.scheme(), "http" | "https").then(|| format!("{}://{host}", address.scheme()))
    };
    parse().with_context(|| format!("`{tiles}` is not an address of tiles, such as {}", super::STREET_TILES))
}
