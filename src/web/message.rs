//! Requests and replies.

use super::transport::LONGEST_BODY;
use crate::library::{LibraryError, query::QueryError};
use anyhow::Result;
use hyper::{
    Method, Response, StatusCode,
    body::Bytes,
    header::{HeaderName, HeaderValue},
    http::request::Parts,
};
use mediatype::{MediaType, MediaTypeList, ReadParams, names::Q};
use std::{
    fmt::Display,
    io::{Cursor, Read},
    net::SocketAddr,
    str::FromStr,
};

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
    head: Parts,
    pub client: SocketAddr,
    /// `None` if it was too long, or was cut off.
    body: Option<Bytes>,
    pub path: String,
    pub query: Fields,
}

impl Request {
    pub fn new(head: Parts, client: SocketAddr, body: Option<Bytes>) -> Self {
        let (path, query) = (head.uri.path().to_owned(), Fields::parse(head.uri.query().unwrap_or_default()));
        Self { head, client, body, path, query }
    }

    pub fn is_get(&self) -> bool {
        matches!(self.head.method, Method::GET | Method::HEAD)
    }

    pub fn is_post(&self) -> bool {
        self.head.method == Method::POST
    }

    /// A header that is not text reads as empty, so that it matches nothing.
    pub fn header(&self, name: &'static str) -> Option<&str> {
        self.head.headers.get(name).map(|value| value.to_str().unwrap_or_default())
    }

    /// The values of a cookie. Those of other programs on this host come along, and may hold any bytes.
    pub fn cookies(&self, name: &str) -> impl Iterator<Item = &str> {
        let all =
            self.head.headers.get_all("Cookie").into_iter().flat_map(|line| line.as_bytes().split(|&it| it == b';'));
        all.filter_map(move |cookie| str::from_utf8(cookie).ok()?.trim().strip_prefix(name)?.strip_prefix('='))
    }

    /// The body's media type in lower case, without parameters.
    pub fn content_type(&self) -> String {
        let kind = self.header("Content-Type").and_then(|text| MediaType::parse(text).ok());
        kind.map(|kind| kind.essence().to_string().to_lowercase()).unwrap_or_default()
    }

    pub fn body(&self) -> Result<String> {
        let too_long = || refusal(413, format!("The request is longer than {LONGEST_BODY} bytes."));
        let bytes = self.body.as_ref().ok_or_else(too_long)?;
        String::from_utf8(bytes.to_vec()).map_err(|_| refusal(400, "The request's body is not UTF-8."))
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

pub struct Reply(pub Response<Box<dyn Read + Send>>);

impl Reply {
    pub fn new(media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        Self::stream(media_type, body.len(), Cursor::new(body))
    }

    pub fn stream(media_type: &str, length: usize, body: impl Read + Send + 'static) -> Self {
        let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
        Self(Response::new(Box::new(body)))
            .header("Content-Length", &length.to_string())
            .header("Content-Type", &format!("{media_type}{charset}"))
    }

    pub fn redirect(location: &str) -> Self {
        Self::new("text/plain", "").status(303).header("Location", location)
    }

    pub fn status(mut self, status: u16) -> Self {
        *self.0.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        self
    }

    /// Sets a header, unless it is set already or the value could not be sent as one line.
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        if let (Ok(name), Ok(value)) = (name.parse::<HeaderName>(), HeaderValue::from_str(value)) {
            self.0.headers_mut().entry(name).or_insert(value);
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
