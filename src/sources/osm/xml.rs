//! OpenStreetMap XML as the API, editors, converters and Overpass write it.

use super::element::{Extent, Spot};
use super::text::{Degrees, Kind, Record, Records, check_remark};
use anyhow::{Context, Result, ensure};
use geo::Rect;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::borrow::Cow;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use std::str::FromStr;

/// The longest tag or text, which keeps memory bounded on a file that is not a map.
const MAX_TOKEN: u64 = 16 << 20;

/// How the file is compressed.
#[derive(Clone, Copy)]
pub enum Packing {
    /// Not at all.
    Plain,
    /// `.gz`
    Gzip,
    /// `.bz2`
    Bzip2,
}

/// An XML file.
pub struct Xml<'a> {
    /// Where it is.
    pub path: &'a Path,
    /// How it is compressed.
    pub packing: Packing,
}

impl Records for Xml<'_> {
    fn each(&self, only: Option<Kind>, visit: &mut dyn FnMut(&Record) -> Result<()>) -> Result<Option<Rect>> {
        let file = File::open(self.path)?;
        let bytes: Box<dyn Read> = match self.packing {
            Packing::Plain => Box::new(file),
            Packing::Gzip => Box::new(flate2::read::MultiGzDecoder::new(file)),
            Packing::Bzip2 => Box::new(bzip2::read::MultiBzDecoder::new(file)),
        };
        let mut reader = Reader::from_reader(BufReader::with_capacity(64 << 10, bytes).take(MAX_TOKEN));
        let (mut parser, mut buffer) = (Parser { only, ..Parser::default() }, Vec::new());
        while !parser.finished {
            buffer.clear();
            reader.get_mut().set_limit(MAX_TOKEN);
            let record = reader.read_event_into(&mut buffer).map_err(Into::into).and_then(|event| parser.feed(event));
            ensure!(reader.get_ref().limit() > 0, "a tag or text is longer than {} MiB", MAX_TOKEN >> 20);
            if let Some(record) = record.with_context(|| format!("at byte {} of the XML", reader.buffer_position()))? {
                visit(&record)?;
            }
        }
        Ok(parser.bounds.rect())
    }
}

#[derive(Default)]
struct Parser {
    only: Option<Kind>,
    depth: usize,
    finished: bool,
    bounds: Extent,
    record: Option<Record>,
}

impl Parser {
    /// Returns the element that the event completes.
    fn feed(&mut self, event: Event) -> Result<Option<Record>> {
        match event {
            Event::Start(tag) => {
                self.open(&tag)?;
                self.depth += 1;
                return Ok(None);
            }
            Event::Empty(tag) => self.open(&tag)?,
            Event::End(_) => self.depth = self.depth.saturating_sub(1),
            Event::Text(text) if self.depth == 2 && self.record.is_none() => return check_remark(&text).map(|()| None),
            other => {
                ensure!(!matches!(other, Event::Eof), "the file is cut short");
                return Ok(None);
            }
        }
        self.finished = self.depth == 0;
        Ok(self.record.take_if(|_| self.depth == 1))
    }

    fn open(&mut self, tag: &BytesStart) -> Result<()> {
        let name = tag.name().0;
        match (self.depth, name, &mut self.record) {
            (0, ..) => ensure!(name == "osm", "the document is <{name}>, not <osm>"),
            (1, "bounds", _) => {
                let [south, west, north, east] = attributes(tag, ["minlat", "minlon", "maxlat", "maxlon"])?;
                for corner in [degrees(south, west)?, degrees(north, east)?].into_iter().flatten() {
                    self.bounds.extend([Spot::new(corner.lat, corner.lon)?]);
                }
            }
            (1, "node" | "way" | "relation", _) if self.only.is_none_or(|only| only == kind(name)) => {
                let [id, lat, lon, action, visible] = attributes(tag, ["id", "lat", "lon", "action", "visible"])?;
                // Editors keep what was deleted until it is uploaded.
                if action.as_deref() != Some("delete") && visible.as_deref() != Some("false") {
                    let (id, center) = (number(id, "id")?, degrees(lat, lon)?);
                    self.record = Some(Record { kind: kind(name), id, center, ..Record::default() });
                }
            }
            (2, "tag", Some(record)) if self.only.is_none() => {
                if let [Some(key), Some(value)] = attributes(tag, ["k", "v"])? {
                    record.tags.insert(key.into(), value.into());
                }
            }
            (2, "nd", Some(record)) => {
                let [node, lat, lon] = attributes(tag, ["ref", "lat", "lon"])?;
                record.nodes.push(number(node, "ref")?);
                let at = degrees(lat, lon)?;
                if at.is_some() || !record.geometry.is_empty() {
                    record.geometry.resize(record.nodes.len() - 1, None);
                    record.geometry.push(at);
                }
            }
            (2, "center", Some(record)) => {
                let [lat, lon] = attributes(tag, ["lat", "lon"])?;
                record.center = degrees(lat, lon)?;
            }
            (2, "member", Some(record)) => {
                let [name, id, role] = attributes(tag, ["type", "ref", "role"])?.map(Option::unwrap_or_default);
                let id = number(Some(id), "ref")?;
                record.members.push(Record { kind: kind(&name), id, role: role.into(), ..Record::default() });
            }
            (3, "nd", Some(Record { members, .. })) => {
                let [lat, lon] = attributes(tag, ["lat", "lon"])?;
                members.last_mut().context("<nd> is outside a member")?.geometry.push(degrees(lat, lon)?);
            }
            _ => {}
        }
        Ok(())
    }
}

fn kind(name: &str) -> Kind {
    match name {
        "node" => Kind::Node,
        "way" => Kind::Way,
        "relation" => Kind::Relation,
        _ => Kind::Other,
    }
}

type Value<'a> = Option<Cow<'a, str>>;

fn attributes<'a, const N: usize>(tag: &'a BytesStart, names: [&str; N]) -> Result<[Value<'a>; N]> {
    let mut values = [const { None }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        if let Some(index) = names.iter().position(|name| *name == attribute.key.0) {
            values[index] = Some(attribute.normalized_value(XmlVersion::Implicit1_0)?);
        }
    }
    Ok(values)
}

fn number<T: FromStr>(value: Value, name: &str) -> Result<T> {
    let value = value.with_context(|| format!("an element has no {name}"))?;
    value.trim().parse().ok().with_context(|| format!("{name}={value:?} is not a number"))
}

fn degrees(lat: Value, lon: Value) -> Result<Option<Degrees>> {
    let given = lat.is_some() || lon.is_some();
    given.then(|| Ok(Degrees { lat: number(lat, "lat")?, lon: number(lon, "lon")? })).transpose()
}
