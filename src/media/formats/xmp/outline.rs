//! Where each top-level property lies in a packet's text, so that it can be edited and nothing else moves.

use super::DEEPEST;
use anyhow::{Context, Result, ensure};
use quick_xml::{
    NsReader,
    escape::unescape,
    events::Event,
    name::{LocalName, ResolveResult},
};
use std::ops::Range;

pub const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";

/// An element or an attribute.
#[derive(Debug, Default)]
pub struct Part {
    pub namespace: String,
    pub name: String,
    /// Its name with the prefix that the file uses.
    pub written: String,
    /// All of it.
    pub whole: Range<usize>,
    /// What lies between its tags or quotes. An empty-element tag has no such place.
    pub inside: Option<Range<usize>>,
    /// Its attributes, then its elements.
    parts: Vec<Part>,
}

impl Part {
    /// The `rdf:RDF` element of a packet.
    pub fn rdf(text: &str) -> Result<Self> {
        Self::parse(text, true)
    }

    /// The same, whatever follows it.
    pub fn first_rdf(text: &str) -> Result<Self> {
        Self::parse(text, false)
    }

    fn parse(text: &str, is_rest_checked: bool) -> Result<Self> {
        let body = text.trim_start_matches('\u{feff}');
        let mut reader = NsReader::from_str(body);
        let position = |reader: &NsReader<&[u8]>| text.len() - body.len() + reader.buffer_position() as usize;
        // The parser hands out slices of the text, so their addresses say where they lie.
        let offset = |slice: &str| slice.as_ptr().addr() - text.as_ptr().addr();
        let (mut open, mut found) = (Vec::<Self>::new(), None);
        loop {
            let start = position(&reader);
            let event = reader.read_event().context("not well-formed XML")?;
            let end = position(&reader);
            let closed = match &event {
                Event::Start(tag) | Event::Empty(tag) => {
                    let mut part = Self::named(reader.resolver().resolve_element(tag.name()), tag.name().0, start..end);
                    for attribute in tag.attributes() {
                        let attribute = attribute.context("not well-formed XML")?;
                        let value = offset(&attribute.value)..offset(&attribute.value) + attribute.value.len();
                        let (key, whole) = (attribute.key, offset(attribute.key.0)..value.end + 1);
                        if key.as_namespace_binding().is_none() {
                            let named = Self::named(reader.resolver().resolve_attribute(key), key.0, whole);
                            part.parts.push(Self { inside: Some(value), ..named });
                        }
                    }
                    if matches!(event, Event::Start(_)) {
                        open.push(part);
                        ensure!(open.len() <= DEEPEST, "elements nest more than {DEEPEST} deep");
                        continue;
                    }
                    part
                }
                Event::End(_) => {
                    let part = open.pop().context("not well-formed XML")?;
                    Self { inside: Some(part.whole.end..start), whole: part.whole.start..end, ..part }
                }
                Event::Eof => break,
                _ => continue,
            };
            if closed.is(RDF, "RDF") {
                if !is_rest_checked {
                    return Ok(closed);
                }
                found = Some(closed);
            } else if let Some(outer) = open.last_mut() {
                outer.parts.push(closed);
            }
        }
        ensure!(open.is_empty(), "the XML is cut short");
        found.context("no XMP in it")
    }

    fn named((namespace, name): (ResolveResult, LocalName), written: &str, whole: Range<usize>) -> Self {
        let namespace = if let ResolveResult::Bound(namespace) = namespace { namespace.0 } else { "" };
        let (namespace, name, written) = (namespace.into(), name.into_inner().into(), written.into());
        Self { namespace, name, written, whole, ..Self::default() }
    }

    pub fn is(&self, namespace: &str, name: &str) -> bool {
        self.namespace == namespace && self.name == name
    }

    /// Its attributes and elements of one name.
    pub fn all<'a>(&'a self, namespace: &'a str, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.parts.iter().filter(move |part| part.is(namespace, name))
    }

    /// The properties of an `rdf:Description`.
    pub fn properties(&self) -> impl Iterator<Item = &Self> {
        self.parts.iter().filter(|part| !part.is(RDF, "about"))
    }

    /// The `rdf:Bag` or `rdf:Seq` of a property that is a list.
    pub fn container(&self) -> Option<&Self> {
        self.all(RDF, "Bag").chain(self.all(RDF, "Seq")).next()
    }

    /// The items of a property that is a list.
    pub fn items(&self) -> Vec<&Self> {
        self.parts.iter().flat_map(|container| container.all(RDF, "li")).collect()
    }

    /// Its text, which is empty if it holds elements.
    pub fn value(&self, text: &str) -> String {
        let raw = self.inside.clone().map_or("", |inside| text[inside].trim());
        match raw.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
            Some(data) => data.to_owned(),
            None if raw.contains('<') => String::new(),
            None => unescape(raw).map_or_else(|_| raw.to_owned(), String::from),
        }
    }

    /// The text of its items, or else its own.
    pub fn values(&self, text: &str) -> Vec<String> {
        let all = self.items().into_iter().chain([self]).map(|part| part.value(text));
        all.filter(|value| !value.is_empty()).collect()
    }
}

/// Changes to a text, each at a place in the unchanged text.
pub struct Splices<'a> {
    text: &'a str,
    changes: Vec<(Range<usize>, String)>,
}

impl<'a> Splices<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, changes: Vec::new() }
    }

    pub fn replace(&mut self, range: Range<usize>, with: impl Into<String>) {
        self.changes.push((range, with.into()));
    }

    /// Removes a part with the white space before it, which is what adding one brings.
    pub fn remove(&mut self, part: &Part) {
        self.replace(self.text[..part.whole.start].trim_ascii_end().len()..part.whole.end, "");
    }

    /// The new text. A change inside a range that is itself replaced is dropped.
    pub fn finish(mut self) -> String {
        self.changes.sort_by_key(|(range, _)| range.start);
        let (mut result, mut at) = (String::new(), 0);
        for (range, with) in self.changes {
            if range.start >= at {
                result.extend([&self.text[at..range.start], &with]);
                at = range.end;
            }
        }
        result + &self.text[at..]
    }
}
