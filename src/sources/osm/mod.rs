//! OpenStreetMap files, reduced to the features with wanted tags near wanted places.
//!
//! A file is read once for its tagged elements. Their ways and nodes are then looked up in batches of a fixed size,
//! each of which reads the file again, so memory depends on the batch and on what is kept, not on the file.

mod assemble;
mod block;
mod circles;
mod element;
mod filter;
mod json;
mod pbf;
mod shape;
#[cfg(test)]
mod tests;
mod text;
mod wire;
mod xml;

pub(super) use {circles::degrees_around, filter::Filter, json::Reply};

use crate::model::{Metres, Position};
use anyhow::{Context, Result, bail};
use geo::{MultiPolygon, Rect};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use xml::Packing;

/// The part of a map to keep.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Want {
    /// Keys, each with one value or with any value but `no`. A feature needs one of them.
    pub tags: Vec<(String, Option<String>)>,
    /// Centres and radii. A feature must reach into one of these circles.
    pub near: Vec<(Position, Metres)>,
}

/// What a map holds of a [`Want`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map {
    /// Sorted by id, as text.
    pub features: Vec<Feature>,
    /// What the file covers, from its header or else its nodes, with x as longitude.
    pub bounds: Option<Rect>,
    /// What could be read only in part.
    pub warnings: Vec<String>,
}

/// A node, way or relation.
#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    /// `node/1`, `way/2` or `relation/3`.
    pub id: String,
    /// The wanted tags that matched, sorted. A list such as `cafe;bar` gives one pair for each value.
    pub tags: Vec<(String, String)>,
    /// The local name.
    pub name: Option<String>,
    /// Language codes and names, sorted.
    pub translations: Vec<(String, String)>,
    /// The `opening_hours` tag as written.
    pub opening_hours: Option<String>,
    /// The Wikidata item of the feature itself.
    pub wikidata: Option<String>,
    /// From 0, where nothing suggests that it is known, to 1 for a world-famous site.
    pub notability: f64,
    /// The node, a point inside the outline, or the point of the line that is nearest to a wanted circle's centre.
    pub position: Position,
    /// The outline, with x as longitude.
    pub outline: Option<MultiPolygon>,
    /// A boundary's rank: 2 for a country, about 8 for a town.
    pub admin_level: Option<u8>,
}

/// Whether a file with this name and these first bytes is meant for [`read`].
pub fn recognises(path: &Path, head: &[u8]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let text = String::from_utf8_lossy(head);
    [".osm", ".pbf", ".osm.gz", ".osm.bz2"].iter().any(|ending| name.ends_with(ending))
        || match Format::of(head) {
            Some(Format::Pbf) => true,
            Some(Format::Xml(Packing::Plain)) => text.split("<osm").skip(1).any(|rest| rest.starts_with(is_tag_end)),
            Some(Format::Json) => text.contains("\"osm3s\""),
            _ => false,
        }
}

fn is_tag_end(next: char) -> bool {
    next == '>' || next.is_whitespace()
}

/// Reads PBF, XML (plain, gzip or bzip2) or a saved Overpass JSON reply, whatever the file is called.
pub fn read(path: &Path, want: &Want) -> Result<Map> {
    read_in_batches(path, want, assemble::BATCH).with_context(|| format!("cannot read the map {}", path.display()))
}

fn read_in_batches(path: &Path, want: &Want, batch: usize) -> Result<Map> {
    let filter = Filter::new(want)?;
    let mut head = Vec::new();
    File::open(path)?.take(4096).read_to_end(&mut head)?;
    match Format::of(&head) {
        Some(Format::Pbf) => assemble::map(&pbf::Pbf::open(path)?, &filter, batch),
        Some(Format::Xml(packing)) => assemble::map(&xml::Xml { path, packing }, &filter, batch),
        Some(Format::Json) => assemble::map(&Reply::open(path)?, &filter, batch),
        None if head.is_empty() => bail!("the file is empty"),
        None => bail!("it is not OpenStreetMap PBF, nor OpenStreetMap XML or Overpass JSON in UTF-8"),
    }
}

enum Format {
    Pbf,
    Xml(Packing),
    Json,
}

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

impl Format {
    fn of(head: &[u8]) -> Option<Self> {
        if head.get(6..15) == Some(b"OSMHeader") {
            return Some(Self::Pbf);
        }
        match head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head).trim_ascii_start() {
            [0x1f, 0x8b, ..] => Some(Self::Xml(Packing::Gzip)),
            [b'B', b'Z', b'h', ..] => Some(Self::Xml(Packing::Bzip2)),
            [b'<', ..] => Some(Self::Xml(Packing::Plain)),
            [b'{', ..] => Some(Self::Json),
            _ => None,
        }
    }
}
