//! What must happen to a text before horned-owl reads it. No step moves anything to another line.

use super::{Format, STANDARD_PREFIXES, syntax::Source};
use anyhow::{Result, bail};
use oxiri::Iri;
use quick_xml::events::Event;
use std::collections::HashMap;

/// How deeply expressions may nest. In RDF each member of a list is a level.
pub(super) const MAX_DEPTH: usize = 2000;
const MAX_GROWTH: usize = 16;

/// Resolves the relative IRIs that stand between `open` and `close`. horned-owl refuses them or misreads them.
fn resolve(text: String, open: &str, close: char, base: &str) -> String {
    let Ok(base) = Iri::parse(base) else { return text };
    let mut pieces = text.split(open);
    let mut resolved = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (iri, rest) = piece.split_at(piece.find(close).unwrap_or(0));
        let absolute = if iri.is_empty() || iri.contains(':') { None } else { base.resolve(iri).ok() };
        resolved.extend([open, absolute.as_ref().map_or(iri, Iri::as_str), rest]);
    }
    resolved
}

impl<'a> Source<'a> {
    /// OWL/XML with the prefixes that OWL predeclares, its entities expanded and its IRIs absolute.
    pub fn prepare_xml(self) -> Result<String> {
        let mut text = self.expand_entities(self.check_xml()?);
        if let Some(root) = text.find("<Ontology").and_then(|start| Some(start + text[start..].find('>')? + 1)) {
            let prefixes = STANDARD_PREFIXES.map(|(name, iri)| format!(r#"<Prefix name="{name}" IRI="{iri}"/>"#));
            text.insert_str(root, &prefixes.concat());
        }
        let attribute = |name| Some(text.split_once(name)?.1.split(['"', '\'']).nth(1)?.to_owned());
        let base = attribute("xml:base=").or_else(|| attribute("ontologyIRI=")).unwrap_or_else(|| self.base());
        let text = resolve(resolve(text, " IRI=\"", '"', &base), "<IRI>", '<', &base);
        Ok(resolve(text, "<Import>", '<', &self.base()))
    }

    /// Functional or Manchester syntax with the prefixes that OWL predeclares, and with absolute IRIs in its header.
    pub fn prepare_plain(self, format: Format) -> Result<String> {
        self.check_parentheses()?;
        let prefixes = STANDARD_PREFIXES.map(|(name, iri)| match format {
            Format::Functional => format!("Prefix({name}:=<{iri}>) "),
            _ => format!("Prefix: {name}: <{iri}> "),
        });
        let openers = [":=<", "Import(<", "Import: <"];
        Ok(openers.iter().fold(prefixes.concat() + self.text, |text, open| resolve(text, open, '>', &self.base())))
    }

    fn too_deep(self, byte: usize) -> anyhow::Error {
        self.error_at(byte, format!("expressions nest deeper than the limit of {MAX_DEPTH}"))
    }

    fn check_parentheses(self) -> Result<()> {
        let mut depth = 0usize;
        for (at, bracket) in self.text.match_indices(['(', ')']) {
            depth = if bracket == "(" { depth + 1 } else { depth.saturating_sub(1) };
            if depth > MAX_DEPTH {
                return Err(self.too_deep(at));
            }
        }
        Ok(())
    }

    /// Checks that the XML is whole and not too deep, and returns what stands before its root element.
    pub fn check_xml(self) -> Result<&'a str> {
        let mut reader = quick_xml::Reader::from_str(self.text);
        let (mut depth, mut prolog) = (0, 0);
        loop {
            let event = reader.read_event().map_err(|error| self.error_at(reader.error_position() as usize, error))?;
            let at = reader.buffer_position() as usize;
            match event {
                Event::DocType(_) => prolog = at,
                Event::Start(_) if depth == MAX_DEPTH => return Err(self.too_deep(at)),
                Event::Start(_) => depth += 1,
                Event::End(_) => depth -= 1,
                Event::Eof if depth > 0 => return Err(self.error_at(at, "the file ends inside an element")),
                Event::Eof => {
                    let prolog = self.text.get(..prolog).unwrap_or_default();
                    return self.check_growth(prolog).map(|()| prolog);
                }
                _ => {}
            }
        }
    }

    /// Entities that are defined through entities grow without bound, so their size is worked out in advance.
    fn check_growth(self, prolog: &str) -> Result<()> {
        let mut sizes = HashMap::new();
        let size = |text: &str, sizes: &HashMap<&str, usize>| {
            let used = text.split('&').skip(1).filter_map(|piece| sizes.get(piece.split_once(';')?.0));
            used.fold(text.len(), |sum, size| sum.saturating_add(*size))
        };
        let mut total = 0usize;
        for (name, text) in entities(prolog) {
            let own = size(text, &sizes);
            total = total.saturating_add(own);
            sizes.insert(name, own);
        }
        if total.max(size(self.text, &sizes)) > MAX_GROWTH * self.text.len() {
            bail!("{}: entities grow the text past the limit of {MAX_GROWTH} times its size", self.name);
        }
        Ok(())
    }

    /// OWL/XML files abbreviate namespaces with entities, which horned-owl does not expand.
    fn expand_entities(self, prolog: &str) -> String {
        let entities: HashMap<_, _> = entities(prolog).collect();
        let mut pieces = self.text.split('&');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once(';').and_then(|(name, rest)| Some([*entities.get(name)?, rest])) {
                Some(expanded) => text.extend(expanded),
                None => text.extend(["&", piece]),
            }
        }
        text
    }
}

/// Each entity's name and text, in the order defined.
fn entities(prolog: &str) -> impl Iterator<Item = (&str, &str)> {
    prolog.split("<!ENTITY").skip(1).filter_map(|definition| {
        let mut parts = definition.split(['"', '\'']);
        Some((parts.next()?.trim().trim_start_matches('%').trim(), parts.next()?))
    })
}
