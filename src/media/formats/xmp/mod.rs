//! XMP packets, whose properties may be attributes or elements, under any prefix.

mod additions;
mod copies;
mod keywords;
mod listed;
mod outline;
mod packet;
#[cfg(test)]
mod tests;
mod undo;
mod value;

pub use additions::Additions;
pub use listed::drop_additions;
pub use undo::{embedded_without_additions, has_additions, undone, without_additions};
pub use value::{Name, Properties, Value};

use crate::media::tags::{Tag, Tags};
use anyhow::{Context, Result, ensure};
use quick_xml::{
    NsReader, XmlVersion,
    escape::resolve_predefined_entity,
    events::Event,
    name::{LocalName, ResolveResult},
};

/// How deeply elements may nest.
const DEEPEST: usize = 100;

/// The schemas, without scheme and version, whose properties have ExifTool's names.
const SCHEMAS: [&str; 12] = [
    "ns.adobe.com/exif/1.0/aux",
    "ns.adobe.com/exif",
    "ns.adobe.com/tiff",
    "ns.adobe.com/xap",
    "ns.adobe.com/photoshop",
    "ns.adobe.com/lightroom",
    "purl.org/dc/elements",
    "cipa.jp/exif",
    "www.digikam.org/ns",
    "iptc.org/std/Iptc4xmpExt/2008-02-29",
    "ns.microsoft.com/photo",
    "ns.microsoft.com/photo/1.2/t/Region",
];

/// What the text inside an element is.
#[derive(Clone, Copy)]
enum Scope {
    Value(Tag),
    Other,
    /// Descriptions of other documents, such as the ingredients of a montage.
    Foreign,
}

fn scope(outer: Scope, (namespace, name): (ResolveResult, LocalName)) -> Scope {
    let (ResolveResult::Bound(namespace), false) = (namespace, matches!(outer, Scope::Foreign)) else { return outer };
    let schema = namespace.0.trim_start_matches("http://").trim_end_matches(['/', '#']);
    match (schema.trim_end_matches("/1.0").trim_end_matches("/1.1"), name.into_inner()) {
        ("www.w3.org/1999/02/22-rdf-syntax-ns", _) => outer,
        ("ns.adobe.com/xap/1.0/mm", _) | (_, "LocationShown" | "ArtworkOrObject") => Scope::Foreign,
        ("www.metadataworkinggroup.com/schemas/regions", "Name") => Scope::Value(Tag::RegionName),
        ("www.metadataworkinggroup.com/schemas/regions", "Type") => Scope::Value(Tag::RegionType),
        // Each maker of drones has a schema of its own, with the same few names for the position.
        (schema, name) if schema.contains("drone") || schema.contains("autel") => match &*name.to_lowercase() {
            "gpslatitude" | "latitude" | "dronelatitude" => Scope::Value(Tag::GpsLatitude),
            "gpslongitude" | "gpslongtitude" | "longitude" | "dronelongitude" => Scope::Value(Tag::GpsLongitude),
            _ => Scope::Other,
        },
        (schema, name) if SCHEMAS.contains(&schema) => name.parse().map_or(Scope::Other, Scope::Value),
        _ => Scope::Other,
    }
}

/// Adds a packet's properties to `tags`, up to the first error.
pub fn xmp(packet: &[u8], tags: &mut Tags) -> Result<()> {
    let (packet, ..) = encoding_rs::UTF_8.decode(packet);
    let mut reader = NsReader::from_str(&packet);
    let (mut open, mut text, mut is_rdf) = (Vec::new(), String::new(), false);
    loop {
        let outer = open.last().copied().unwrap_or(Scope::Other);
        let event = reader.read_event().context("not well-formed XML")?;
        match &event {
            Event::Start(element) | Event::Empty(element) => {
                is_rdf |= element.local_name().into_inner() == "RDF";
                let inner = scope(outer, reader.resolver().resolve_element(element.name()));
                if matches!(inner, Scope::Value(tag) if Tag::KEYWORDS.contains(&tag)) && matches!(outer, Scope::Other) {
                    tags.push(Tag::KeywordList, "present");
                }
                // Attributes of RDF and XML themselves are syntax, and do not inherit the element's tag.
                let around = if matches!(inner, Scope::Foreign) { inner } else { Scope::Other };
                for attribute in element.attributes().with_checks(false).map_while(Result::ok) {
                    if let Scope::Value(tag) = scope(around, reader.resolver().resolve_attribute(attribute.key)) {
                        tags.push(tag, &attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or_default());
                    }
                }
                if matches!(event, Event::Start(_)) {
                    open.push(inner);
                    ensure!(open.len() <= DEEPEST, "elements nest more than {DEEPEST} deep");
                }
                text.clear();
            }
            Event::Text(part) if matches!(outer, Scope::Value(_)) => text.push_str(part),
            Event::CData(part) => text.push_str(part),
            Event::GeneralRef(name) => match name.resolve_char_ref() {
                Ok(Some(character)) => text.push(character),
                _ => text.push_str(resolve_predefined_entity(name).unwrap_or_default()),
            },
            Event::End(_) => {
                if let Some(Scope::Value(tag)) = open.pop() {
                    tags.push(tag, &text);
                }
                text.clear();
            }
            Event::Eof => break,
            _ => {}
        }
    }
    ensure!(open.is_empty(), "the XML is cut short");
    ensure!(is_rdf, "no XMP in it");
    Ok(())
}
