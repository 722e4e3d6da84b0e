//! Requests and replies.

use crate::library::{LibraryError, query::QueryError};
use anyhow::{Result, ensure};
use mediatype::{MediaType, MediaTypeList, ReadParams, names::Q};
use std::{
    fmt::Display,
    io::{Cursor, Read},
    net::SocketAddr,
    str::FromStr,
};
use tiny_http::{Header, Method, Response, ResponseBox};

/// The longest query, with every byte of it percent-encoded, and some parameters.
const LONGEST_BODY: usize = 4 << 20;
pub const HTML: &str = "text/html";
pub const FORM: &str = "application/x-www-form-urlencoded";

/// A request that is not carried out, with its status.
#[derive(Debug, thiserror::Error)]
#[error("{1}")]
pub struct Refusal(pub u16, pub String);

pub fn refusal(status: u16, reason: impl Display) -> anyhow::Error {
    Refusal(status, format!("{reason:#}")).into()
}

pub fn is_not_found(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(LibraryError::NotFound(_)))
}

/// The status that reports an error.
pub fn status(error: &anyhow::Error) -> u16 {
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(Refusal(status, _)), _) => *status,
        (_, Some(QueryError::Invalid(_))) => 400,
        (_, Some(QueryError::Stopped(_))) => 503,
        _ if is_not_found(error) => 404,
        _ => 500,
    }
}

/// The parameters of a query string or a form.
#[derive(Default)]
pub struct Fields(pub Vec<(String, String)>);

impl Fields {
    pub fn parse(text: &str) -> Self {
        Self(form_urlencoded::parse(text.as_bytes()).into_owned().collect())
    }

    pub fn all(&self, name: &str) -> Vec<String> {
        self.0.iter().filter(|field| field.0 == name).map(|field| field.1.clone()).collect()
    }

    /// The first value that is not blank.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|field| field.0 == name && !field.1.trim().is_empty()).map(|field| field.1.as_str())
    }

    pub fn get<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let parse =
            |text: &str| text.trim().parse().map_err(|_| refusal(400, format!("`{text}` is no value for `{name}`.")));
        self.text(name).map(parse).transpose()
    }

    /// As a query string, without some fields.
    pub fn without(&self, names: &[&str]) -> String {
        let kept = self.0.iter().filter(|field| !names.contains(&field.0.as_str()));
        form_urlencoded::Serializer::new(String::new()).extend_pairs(kept).finish()
    }
}

pub struct Request {
    inner: tiny_http::Request,
    pub path: String,
    pub query: Fields,
}

impl Request {
    pub fn new(inner: tiny_http::Request) -> Self {
        let (path, query) = inner.url().split_once('?').unwrap_or((inner.url(), ""));
        Self { path: path.to_owned(), query: Fields::parse(query), inner }
    }

    pub fn client(&self) -> Option<SocketAddr> {
        self.inner.remote_addr().copied()
    }

    pub fn is_get(&self) -> bool {
        matches!(self.inner.method(), Method::Get | Method::Head)
    }

    pub fn is_post(&self) -> bool {
        *self.inner.method() == Method::Post
    }

    pub fn header(&self, name: &'static str) -> Option<&str> {
        self.inner.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
    }

    /// The body's media type in lower case, without parameters.
    pub fn content_type(&self) -> String {
        let kind = self.header("Content-Type").and_then(|text| MediaType::parse(text).ok());
        kind.map(|kind| kind.essence().to_string().to_lowercase()).unwrap_or_default()
    }

    pub fn body(&mut self) -> Result<String> {
        let too_long = || refusal(413, format!("The request is longer than {LONGEST_BODY} bytes."));
        ensure!(self.inner.body_length().is_none_or(|length| length <= LONGEST_BODY), too_long());
        let mut bytes = Vec::new();
        self.inner.as_reader().take(LONGEST_BODY as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= LONGEST_BODY, too_long());
        String::from_utf8(bytes).map_err(|_| refusal(400, "The request's body is not UTF-8."))
    }

    /// The type that the client likes best among those offered, which are in the server's order of preference.
    pub fn choose<'a>(&self, offered: &[&'a str]) -> Result<&'a str> {
        preferred(self.header("Accept").filter(|accept| !accept.is_empty()).unwrap_or("*/*"), offered)
            .ok_or_else(|| refusal(406, format!("This can be had as {}.", offered.join(", "))))
    }

    /// Whether a person is looking: programs do not ask for HTML by name.
    pub fn is_from_browser(&self) -> bool {
        self.choose(&["text/plain", HTML]).is_ok_and(|kind| kind == HTML)
    }

    pub fn respond(self, reply: Reply) {
        // A client that has gone cannot be told anything.
        drop(self.inner.respond(reply.0.with_chunked_threshold(usize::MAX)));
    }
}

fn preferred<'a>(accept: &str, offered: &[&'a str]) -> Option<&'a str> {
    let ranges: Vec<_> = MediaTypeList::new(accept).flatten().collect();
    let quality = |offer: &str| {
        let offer = MediaType::parse(offer).ok()?;
        let closeness = |range: &MediaType| match (range.ty.as_str(), range.subty.as_str()) {
            _ if range.essence() == offer.essence() => Some(3),
            // Clients ask for application/json, and mean any type that ends in +json.
            ("application", suffix) if offer.suffix.is_some_and(|own| own == suffix) => Some(2),
            (_, "*") if range.ty == offer.ty => Some(1),
            ("*", "*") => Some(0),
            _ => None,
        };
        let (closeness, range) =
            ranges.iter().filter_map(|range| Some((closeness(range)?, range))).max_by_key(|found| found.0)?;
        let weight: f32 = range.get_param(Q).map_or(Some(1.0), |weight| weight.as_str().parse().ok())?;
        (weight > 0.0).then_some(((weight * 1000.0) as u32, closeness))
    };
    offered
        .iter()
        .rev()
        .filter_map(|offer| Some((quality(offer)?, *offer)))
        .max_by_key(|found| found.0)
        .map(|found| found.1)
}

pub struct Reply(ResponseBox);

impl Reply {
    pub fn new(media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        Self::stream(media_type, body.len(), Cursor::new(body))
    }

    pub fn stream(media_type: &str, length: usize, body: impl Read + Send + 'static) -> Self {
        let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
        Self(Response::new(200.into(), Vec::new(), body, Some(length), None).boxed())
            .header("Content-Type", &format!("{media_type}{charset}"))
    }

    pub fn redirect(location: &str) -> Self {
        Self::new("text/plain", "").status(303).header("Location", location)
    }

    pub fn status(self, status: u16) -> Self {
        Self(self.0.with_status_code(status))
    }

    /// Sets a header, unless it is set already or the value could not be sent as one line.
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        let is_new = !self.0.headers().iter().any(|header| header.field.equiv(name));
        if let Ok(header) = Header::from_bytes(name, value)
            && is_new
            && !value.contains(char::is_control)
        {
            self.0.add_header(header);
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::preferred;

    #[test]
    fn the_closest_range_gives_a_type_its_weight() {
        let offered = ["application/sparql-results+json", "application/sparql-results+xml", "text/csv"];
        let index = |accept| preferred(accept, &offered).and_then(|kind| offered.iter().position(|it| *it == kind));
        assert_eq!(index("*/*"), Some(0));
        assert_eq!(index("text/*, */*;q=0.1"), Some(2));
        assert_eq!(index("TEXT/CSV, */*"), Some(2));
        assert_eq!(index("application/xml"), Some(1));
        assert_eq!(index("application/sparql-results+json;q=0, */*"), Some(1));
        assert_eq!(index("image/png, nonsense"), None);
    }
}
