//! The file's own properties, repeated in a sidecar that photolore made.
//!
//! A note holds the fingerprint of each as the file had it. A property that still matches is a copy, and follows the
//! file. One that differs, or is gone, shows an edit in the sidecar, which stays.

use super::{
    outline::Splices,
    packet::{COPIED, CREATED, Fate, POSITION, Packet, is_same},
    undo::without_conclusions,
    value::{Name, Properties, Value, is_named},
};
use anyhow::Result;
use std::collections::BTreeMap;

/// What the file had at the last export: a fingerprint for each property's label.
pub struct Copies(BTreeMap<String, String>);

impl Copies {
    pub fn noted_in(packet: &Packet) -> Self {
        let pair = |line: &String| line.split_once('=').map(|(label, print)| (label.to_owned(), print.to_owned()));
        Self(packet.values(COPIED).iter().filter_map(pair).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn includes(&self, name: &Name, value: &Value) -> bool {
        let label = name.label();
        self.0.get(&label).is_some_and(|noted| is_same(&label, noted, &value.fingerprint()))
    }

    /// Whether the owner has changed or removed any of them.
    pub fn is_edited(&self, packet: &Packet) -> bool {
        packet.properties().0.iter().filter(|(name, value)| self.includes(name, value)).count() < self.0.len()
    }

    /// The text without the copies that nobody has edited.
    pub fn removed_from(&self, packet: &Packet) -> String {
        let is_copy = |part: &_| self.includes(&Name::of(part), &Value::of(part, packet.text));
        // Half of a position means nothing.
        let is_moved = POSITION[..2].iter().flat_map(|name| packet.find(name)).any(|part| !is_copy(part));
        let is_coordinate = |part: &_| POSITION[..2].iter().any(|name| is_named(part, name));
        packet.without(|part, _| Fate::goes_if(is_copy(part) && !(is_moved && is_coordinate(part))))
    }

    /// The text of a packet that holds no copies, with those of the file as it is now. `edited` is the packet before
    /// they were taken out.
    pub fn renewed(&self, file: &Properties, edited: &Packet, packet: &Packet) -> Result<String> {
        let present = packet.properties();
        let before = edited.properties();
        let is_removed = |name: &Name, value: &Value| !before.0.contains_key(name) && self.includes(name, value);
        let mut fresh = file.clone();
        fresh.0.retain(|name, value| !present.0.contains_key(name) && !is_removed(name, value));
        let lines = file.0.iter().map(|(name, value)| format!("{}={}", name.label(), value.fingerprint()));
        fresh.note(COPIED, &lines.collect::<Vec<_>>());
        fresh.fill(Name::known(CREATED), Value::text("True"));
        let mut splices = Splices::new(packet.text);
        packet.add(&fresh, &mut splices)?;
        Ok(splices.finish())
    }
}

impl Properties {
    /// What a sidecar should repeat of a packet inside a file. Nothing, if the packet is damaged.
    pub fn embedded(bytes: &[u8]) -> Self {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let Ok(packet) = Packet::parse_start(&text) else { return Self::default() };
        let text = without_conclusions(&packet);
        let mut properties = Packet::parse_start(&text).map(|packet| packet.properties()).unwrap_or_default();
        properties.0.retain(|name, _| is_worth_repeating(name));
        properties
    }

    /// Without what tells how one file is to be shown, which would be wrong for another of the same capture.
    pub fn without_rendering(mut self) -> Self {
        self.0.retain(|name, _| !name.is_in("crs") && !name.is_in("tiff"));
        self
    }
}

fn is_worth_repeating(name: &Name) -> bool {
    // darktable would apply a history in a sidecar once more, to the picture that it has developed.
    let is_history = name.is_in("darktable") && name.local != "colorlabels";
    // Phones keep second pictures, depth maps and sound under these names.
    let is_binary = ["Data", "Confidence", "Thumbnails", "HdrPlusMakernote", "hdrp_makernote"].contains(&&*name.local);
    !(is_history || is_binary || name.is_in("xmpNote"))
}
