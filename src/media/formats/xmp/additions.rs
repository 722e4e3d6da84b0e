//! What photolore adds to a sidecar, and how it is taken out again.
//!
//! The sidecar itself lists each value that was added or replaced. So an export can be undone wherever the file has
//! gone, and a scan can read the sidecar as it would be without it.

use super::outline::{Part, RDF, Splices};
use crate::{
    media::{
        sheet::Stamp,
        values::{OWN_ROOT, degrees, is_own},
    },
    model::{Fix, LocalTime, ZoneSource},
};
use anyhow::{Context, Result};
use chrono::{SubsecRound, Timelike};
use itertools::Itertools;
use quick_xml::escape::{escape, partial_escape};
use std::{borrow::Cow, collections::BTreeSet};

const OWN_SCHEMA: &str = "https://w3id.org/photolore/xmp/1.0/";
const SCHEMAS: [(&str, &str); 8] = [
    ("dc", "http://purl.org/dc/elements/1.1/"),
    ("digiKam", "http://www.digikam.org/ns/1.0/"),
    ("exif", "http://ns.adobe.com/exif/1.0/"),
    ("Iptc4xmpCore", "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/"),
    ("lr", "http://ns.adobe.com/lightroom/1.0/"),
    ("photolore", OWN_SCHEMA),
    ("photoshop", "http://ns.adobe.com/photoshop/1.0/"),
    ("rdf", RDF),
];
const ADDED: &str = "photolore:Added";
const REPLACED: &str = "photolore:Replaced";
pub(super) const LISTS: [&str; 3] = ["digiKam:TagsList", "lr:hierarchicalSubject", "dc:subject"];
pub(super) const TIME: [&str; 2] = ["exif:DateTimeOriginal", "photoshop:DateCreated"];
const PLACE: [&str; 4] = ["Iptc4xmpCore:Location", "photoshop:City", "photoshop:State", "photoshop:Country"];
pub(super) const POSITION: [&str; 3] = ["exif:GPSLatitude", "exif:GPSLongitude", "exif:GPSHPositioningError"];

/// A sidecar that says nothing.
const BLANK: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
    <x:xmpmeta xmlns:x=\"adobe:ns:meta/\" x:xmptk=\"photolore\">\n \
    <rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">\n </rdf:RDF>\n</x:xmpmeta>\n";

/// What a sidecar should say beyond what others have put in it. The default is nothing.
#[derive(Clone, Debug, Default)]
pub struct Additions {
    /// The labels of the photo's events, from the outermost inward.
    pub events: Vec<String>,
    /// The photo's own keywords, each as the steps of its path. They are repeated beside the events, because some
    /// programs read only one of the three lists.
    pub keywords: Vec<Vec<String>>,
    /// The venue, town, region and country. They are left out if the sidecar names a place already.
    pub place: [Option<String>; 4],
    /// The corrected time, which replaces the sidecar's.
    pub time: Option<LocalTime>,
    /// The inferred position. It is left out if the sidecar has one already.
    pub fix: Option<Fix>,
}

impl Additions {
    /// The text of a sidecar with these additions in place of any earlier ones. `None` stands for no file.
    pub fn merged(&self, old: Option<&str>) -> Result<Option<String>> {
        let before = old.unwrap_or(BLANK);
        let after = self.added_to(&Packet::parse(&Packet::parse(before)?.undone())?)?;
        // Another program may have laid the same values out in its own way.
        if Packet::parse(&after)?.summary() == Packet::parse(before)?.summary() {
            return Ok(old.map(String::from));
        }
        Ok((after != BLANK).then_some(after))
    }

    fn lists(&self) -> [Vec<String>; 3] {
        if self.events.is_empty() {
            return Default::default();
        }
        // No program lets a separator be escaped, so one inside a name becomes a letter that looks like it.
        let events = self.events.iter().map(|label| legal(label).replace('/', "∕").replace('|', "¦")).collect_vec();
        let own = [vec![OWN_ROOT.to_owned()], events.clone()].concat();
        let joined = |separator: &str, stand_in: &str| {
            let path = |steps: &Vec<String>| steps.iter().map(|step| step.replace(separator, stand_in)).join(separator);
            self.keywords.iter().chain([&own]).map(path).collect()
        };
        let leaves = self.keywords.iter().filter_map(|steps| steps.last().cloned());
        [joined("/", "∕"), joined("|", "¦"), leaves.chain(events).collect()]
    }

    fn scalars(&self, packet: &Packet) -> Vec<(&'static str, String)> {
        let is_free = |names: &[&str]| names.iter().all(|name| packet.values(name).is_empty());
        let time = self.time.map(|LocalTime { time, zone }| {
            let (time, offset) = (time.trunc_subsecs(3), if zone == ZoneSource::Unknown { "" } else { "%:z" });
            time.format(&format!("%Y-%m-%dT%H:%M:%S%.f{offset}")).to_string()
        });
        let position = self.fix.filter(|_| is_free(&POSITION[..2])).into_iter().flat_map(|fix| {
            let error = format!("{:.0}/1", fix.accuracy().0);
            [coordinate(fix.position.latitude, 'N', 'S'), coordinate(fix.position.longitude, 'E', 'W'), error]
        });
        let place = PLACE.into_iter().zip(self.place.clone()).filter(|_| is_free(&PLACE));
        (place.chain(TIME.map(|name| (name, time.clone()))).filter_map(|(name, value)| Some((name, legal(&value?)))))
            .chain(POSITION.into_iter().zip(position))
            .collect()
    }

    fn added_to(&self, packet: &Packet) -> Result<String> {
        let (text, mut splices) = (packet.text, Splices::new(packet.text));
        let (mut added, mut replaced, mut fresh) = (Vec::new(), Vec::new(), Vec::new());
        for (name, wanted) in LISTS.into_iter().zip(self.lists()) {
            let present = packet.values(name);
            let missing = wanted.iter().map(|item| legal(item)).unique().filter(|item| !present.contains(item));
            let missing = missing.collect_vec();
            added.extend(missing.iter().map(|item| format!("{name}={item}")));
            match packet.find(name).flat_map(Part::items).last() {
                Some(last) => splices.replace(last.whole.end..last.whole.end, items(&last.written, &missing)),
                None if missing.is_empty() => {}
                None => {
                    packet.find(name).for_each(|part| splices.remove(part));
                    fresh.push((name, list(name, &[present, missing].concat())));
                }
            }
        }
        for (name, value) in self.scalars(packet) {
            let old = packet.find(name).map(|part| (part, part.value(text))).find(|(_, old)| !old.is_empty());
            if let Some((Part { inside: Some(inside), .. }, old)) = old {
                splices.replace(inside.clone(), escape(&value));
                replaced.push(format!("{name}={old}"));
            } else {
                packet.find(name).for_each(|part| splices.remove(part));
                fresh.push((name, partial_escape(&value).into_owned()));
            }
            added.push(format!("{name}={value}"));
        }
        if added.is_empty() {
            return Ok(text.to_owned());
        }
        let notes = [(ADDED, added), (REPLACED, replaced)].into_iter().filter(|(_, lines)| !lines.is_empty());
        fresh.extend(notes.map(|(name, lines)| (name, list(name, &lines))));
        let inside = packet.rdf.inside.clone().context("its rdf:RDF element is empty")?;
        let at = text[..inside.end].trim_ascii_end().len();
        // Every description in a packet must be about the same thing.
        let about = packet.descriptions().flat_map(|part| part.all(RDF, "about")).map(|part| part.value(text)).max();
        splices.replace(at..at, description(&about.unwrap_or_default(), &fresh));
        Ok(splices.finish())
    }
}

/// Whether photolore has written to a sidecar.
pub fn has_additions(bytes: &[u8]) -> bool {
    // An editor may have kept the tags and dropped the schema that it does not know.
    [OWN_SCHEMA, ">photolore|", ">photolore/"].iter().any(|mark| memchr::memmem::find(bytes, mark.as_bytes()).is_some())
}

/// A sidecar as it would be if photolore had never written to it.
pub fn without_additions(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    if !has_additions(bytes) {
        return Ok(bytes.into());
    }
    Ok(Packet::parse(&String::from_utf8_lossy(bytes))?.undone().into_bytes().into())
}

struct Packet<'a> {
    text: &'a str,
    rdf: Part,
}

impl<'a> Packet<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        Ok(Self { text, rdf: Part::rdf(text)? })
    }

    fn descriptions(&self) -> impl Iterator<Item = &Part> {
        self.rdf.all(RDF, "Description")
    }

    fn find<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s Part> {
        self.descriptions().flat_map(Part::properties).filter(move |part| is_named(part, name))
    }

    fn values(&self, name: &str) -> Vec<String> {
        self.find(name).flat_map(|part| part.values(self.text)).collect()
    }

    /// Every value of the properties that an export touches.
    fn summary(&self) -> BTreeSet<(&'static str, String)> {
        let names = [&LISTS[..], &TIME, &PLACE, &POSITION, &[ADDED, REPLACED]].concat();
        names.into_iter().flat_map(|name| self.values(name).into_iter().map(move |value| (name, value))).collect()
    }

    /// The flat keywords that an editor has made of tags which the last export did not write: the root, and the steps of
    /// earlier tags that it wrote back from its catalogue.
    fn stale_steps(&self, added: &[String]) -> BTreeSet<String> {
        let (mut stale, mut current) = (BTreeSet::new(), BTreeSet::new());
        for (name, separator) in [(LISTS[0], '/'), (LISTS[1], '|')] {
            for path in self.values(name) {
                let is_stale = is_own(&path) && noted(added, name).all(|written| written != path);
                stale.extend(is_own(&path).then(|| OWN_ROOT.to_owned()));
                let steps = path.split(separator).filter(|step| *step != OWN_ROOT).map(String::from);
                if is_stale { &mut stale } else { &mut current }.extend(steps);
            }
        }
        &stale - &current
    }

    /// The text without the additions. A value that someone has changed since is theirs, and stays.
    fn undone(&self) -> String {
        let (text, mut splices) = (self.text, Splices::new(self.text));
        let (added, replaced) = (self.values(ADDED), self.values(REPLACED));
        let is_added = |name: &str, value: &str| noted(&added, name).any(|written| is_same(name, written, value));
        let is_moved = POSITION[..2].iter().any(|name| self.values(name).iter().any(|value| !is_added(name, value)));
        let stale = self.stale_steps(&added);
        for description in self.descriptions() {
            let mut gone = Vec::new();
            for part in description.properties() {
                let among = |names: &[&'static str]| names.iter().copied().find(|name| is_named(part, name));
                if let Some(name) = among(&LISTS) {
                    let is_ours = |item: &&Part| {
                        let value = item.value(text);
                        is_added(name, &value)
                            || if name == "dc:subject" { stale.contains(&value) } else { is_own(&value) }
                    };
                    let (ours, theirs): (Vec<_>, Vec<_>) = part.items().into_iter().partition(is_ours);
                    gone.extend((theirs.is_empty() && !ours.is_empty()).then_some(part));
                    ours.into_iter().for_each(|item| splices.remove(item));
                } else if let Some(name) = among(&TIME).or(among(&PLACE)).or(among(&POSITION)) {
                    if !is_added(name, &part.value(text)) || (is_moved && POSITION[..2].contains(&name)) {
                        continue;
                    }
                    match noted(&replaced, name).next().zip(part.inside.clone()) {
                        Some((old, inside)) => splices.replace(inside, escape(old)),
                        None => gone.push(part),
                    }
                } else if among(&[ADDED, REPLACED]).is_some() {
                    gone.push(part);
                }
            }
            if !gone.is_empty() && gone.len() == description.properties().count() {
                gone = vec![description];
            }
            gone.into_iter().for_each(|part| splices.remove(part));
        }
        splices.finish()
    }
}

fn is_named(part: &Part, name: &str) -> bool {
    let (prefix, local) = name.split_once(':').unwrap_or_default();
    SCHEMAS.iter().any(|(known, schema)| *known == prefix && part.is(schema, local))
}

/// The values that lines of the form `name=value` give for a name.
fn noted<'a>(lines: &'a [String], name: &'a str) -> impl Iterator<Item = &'a str> {
    lines.iter().filter_map(move |line| line.strip_prefix(name)?.strip_prefix('='))
}

/// Whether a value is still the one that was written, allowing for an editor that rounds or respells it.
pub(super) fn is_same(name: &str, written: &str, found: &str) -> bool {
    let same_time = || {
        let (written, found) = (Stamp::parse(written)?, Stamp::parse(found)?);
        let same_zone = written.offset.zip(found.offset).is_none_or(|(written, found)| written == found);
        Some(same_zone && written.wall().with_nanosecond(0) == found.wall().with_nanosecond(0))
    };
    let same_angle = || Some((degrees(written, false)? - degrees(found, false)?).abs() < 1e-4);
    written == found
        || (TIME.contains(&name) && same_time() == Some(true))
        || (POSITION[..2].contains(&name) && same_angle() == Some(true))
}

/// Text that XML can hold, on one line.
fn legal(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ").trim().to_owned()
}

/// XMP's degrees and decimal minutes.
fn coordinate(angle: f64, positive: char, negative: char) -> String {
    let minutes = (angle.abs() * 60e6).round() / 1e6;
    format!("{},{:.6}{}", (minutes / 60.0).trunc(), minutes % 60.0, if angle < 0.0 { negative } else { positive })
}

fn items(tag: &str, values: &[String]) -> String {
    values.iter().map(|value| format!("\n     <{tag}>{}</{tag}>", partial_escape(value))).join("")
}

fn list(name: &str, values: &[String]) -> String {
    let container = if name == "digiKam:TagsList" { "rdf:Seq" } else { "rdf:Bag" };
    format!("\n    <{container}>{}\n    </{container}>\n   ", items("rdf:li", values))
}

/// A description that declares its own prefixes, so that it can stand beside any others.
fn description(about: &str, properties: &[(&str, String)]) -> String {
    let is_used = |prefix: &str| prefix == "rdf" || properties.iter().any(|(name, _)| name.starts_with(prefix));
    let prefixes = SCHEMAS.iter().filter(|(prefix, _)| is_used(prefix));
    format!(
        "\n  <rdf:Description rdf:about=\"{}\"{}>{}\n  </rdf:Description>",
        escape(about),
        prefixes.map(|(prefix, schema)| format!("\n    xmlns:{prefix}=\"{schema}\"")).join(""),
        properties.iter().map(|(name, content)| format!("\n   <{name}>{content}</{name}>")).join(""),
    )
}
