//! The text of a packet, with what it says and the notes that an export has left in it.

use super::{
    outline::{Part, RDF, Splices},
    value::{Name, Properties, Value, is_named},
};
use crate::media::{sheet::Stamp, values::degrees};
use anyhow::{Context, Result};
use chrono::Timelike;
use std::collections::BTreeSet;

/// The events, place, time and position that were written, each as `name=value`.
pub const ADDED: &str = "photolore:Added";
/// The values that those took the place of.
pub const REPLACED: &str = "photolore:Replaced";
/// The properties that the file had at the last export, each with a fingerprint of its value.
pub const COPIED: &str = "photolore:Copied";
/// The owner's keywords that were written to each list.
pub const REPEATED: &str = "photolore:Repeated";
/// The keywords that the owner has taken out since.
pub const REMOVED: &str = "photolore:Removed";
/// Present in a sidecar that photolore made, and that stands in for the file's own metadata.
pub const CREATED: &str = "photolore:Created";
pub const NOTES: [&str; 6] = [ADDED, REPLACED, COPIED, REPEATED, REMOVED, CREATED];

pub const LISTS: [&str; 3] = ["digiKam:TagsList", "lr:hierarchicalSubject", "dc:subject"];
pub const TIME: [&str; 2] = ["exif:DateTimeOriginal", "photoshop:DateCreated"];
pub const PLACE: [&str; 4] = ["Iptc4xmpCore:Location", "photoshop:City", "photoshop:State", "photoshop:Country"];
pub const POSITION: [&str; 3] = ["exif:GPSLatitude", "exif:GPSLongitude", "exif:GPSHPositioningError"];

/// A sidecar that says nothing.
pub const BLANK: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
    <x:xmpmeta xmlns:x=\"adobe:ns:meta/\" x:xmptk=\"photolore\">\n \
    <rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">\n </rdf:RDF>\n</x:xmpmeta>\n";

pub struct Packet<'a> {
    pub text: &'a str,
    rdf: Part,
}

impl<'a> Packet<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        Ok(Self { text, rdf: Part::rdf(text)? })
    }

    /// Inside a picture, a packet is often followed by rubbish or cut short after its properties.
    pub fn parse_start(text: &'a str) -> Result<Self> {
        Ok(Self { text, rdf: Part::first_rdf(text)? })
    }

    pub fn descriptions(&self) -> impl Iterator<Item = &Part> {
        self.rdf.all(RDF, "Description")
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.descriptions().flat_map(Part::properties)
    }

    pub fn properties(&self) -> Properties {
        Properties::of(self.parts(), self.text)
    }

    pub fn find<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s Part> {
        self.parts().filter(move |part| is_named(part, name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).next().is_some()
    }

    pub fn values(&self, name: &str) -> Vec<String> {
        self.find(name).flat_map(|part| part.values(self.text)).collect()
    }

    /// The values that a note gives for a property.
    pub fn noted(&self, note: &str, name: &str) -> BTreeSet<String> {
        let value = |line: String| Some(line.strip_prefix(name)?.strip_prefix('=')?.to_owned());
        self.values(note).into_iter().filter_map(value).collect()
    }

    /// The name that the last program to write it gives itself.
    pub fn toolkit(&self) -> &str {
        let after = self.text[..self.rdf.whole.start].split_once("xmptk=").map_or("", |(_, after)| after);
        after.split(['"', '\'']).nth(1).unwrap_or_default()
    }

    /// Every value of the properties that an export touches. Those that it copies show in its notes.
    pub fn summary(&self) -> BTreeSet<(&'static str, String)> {
        let names = [&LISTS[..], &TIME, &PLACE, &POSITION, &NOTES].concat();
        names.into_iter().flat_map(|name| self.values(name).into_iter().map(move |value| (name, value))).collect()
    }

    /// Adds properties that it does not have, in a description of their own.
    pub fn add(&self, properties: &Properties, splices: &mut Splices) -> Result<()> {
        let inside = self.rdf.inside.clone().context("its rdf:RDF element is empty")?;
        let at = self.text[..inside.end].trim_ascii_end().len();
        // Every description in a packet must be about the same thing.
        let about = self.descriptions().flat_map(|part| part.all(RDF, "about")).map(|part| part.value(self.text)).max();
        splices.replace(at..at, properties.description(&about.unwrap_or_default()));
        Ok(())
    }

    /// The text without the properties that `edit` gives up, and without the descriptions that this empties.
    pub fn without(&self, mut edit: impl FnMut(&Part, &mut Splices) -> Fate) -> String {
        let mut splices = Splices::new(self.text);
        for description in self.descriptions() {
            let gone: Vec<_> = description.properties().filter(|part| edit(part, &mut splices) == Fate::Goes).collect();
            if !gone.is_empty() && gone.len() == description.properties().count() {
                splices.remove(description);
            } else {
                gone.into_iter().for_each(|part| splices.remove(part));
            }
        }
        splices.finish()
    }
}

/// What becomes of a property.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Stays,
    Goes,
}

impl Fate {
    pub fn goes_if(condition: bool) -> Self {
        if condition { Self::Goes } else { Self::Stays }
    }
}

impl Properties {
    /// Adds a note, unless it has no lines.
    pub fn note(&mut self, note: &str, lines: &[String]) {
        if !lines.is_empty() {
            self.fill(Name::known(note), Value::list("Bag", lines));
        }
    }

    /// Whether a venue, a town, a region or a country is named.
    pub fn has_place(&self) -> bool {
        let others = ["Iptc4xmpCore:CountryCode", "Iptc4xmpExt:LocationCreated", "Iptc4xmpExt:LocationShown"];
        PLACE.into_iter().chain(others).filter_map(|name| self.get(name)).any(|value| !value.texts().is_empty())
    }
}

/// Whether a value is still the one that was written, allowing for an editor that rounds or respells it.
pub fn is_same(name: &str, written: &str, found: &str) -> bool {
    let same_time = || {
        let (written, found) = (Stamp::parse(written)?, Stamp::parse(found)?);
        let same_zone = written.offset.zip(found.offset).is_none_or(|(written, found)| written == found);
        Some(same_zone && written.wall().with_nanosecond(0) == found.wall().with_nanosecond(0))
    };
    let same_angle = || Some((degrees(written, false)? - degrees(found, false)?).abs() < 1e-4);
    written == found
        || (name.contains("Date") && same_time() == Some(true))
        || (POSITION[..2].contains(&name) && same_angle() == Some(true))
}
