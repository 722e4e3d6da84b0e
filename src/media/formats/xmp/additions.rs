//! What photolore writes to a sidecar.
//!
//! The sidecar itself lists each value that was added, copied or replaced. So an export can be undone wherever the file
//! has gone, and a scan can read the sidecar as it would be without it.

use super::{
    copies::Copies,
    keywords::{Repeats, event_items, without_commas},
    outline::{Part, Splices},
    packet::{ADDED, BLANK, CREATED, LISTS, PLACE, POSITION, Packet, REMOVED, REPEATED, REPLACED, TIME},
    undo::{Repeated, bare, has_additions, undone, without_conclusions},
    value::{Name, Properties, Value, legal},
};
use crate::{
    media::formats::Embedded,
    model::{Fix, LocalTime, ZoneSource},
};
use anyhow::Result;
use chrono::SubsecRound;
use itertools::Itertools;
use quick_xml::escape::{escape, partial_escape};
use std::collections::BTreeSet;

/// What was concluded about a photo, for its sidecar. The default is nothing.
#[derive(Clone, Debug, Default)]
pub struct Additions {
    /// The labels of the photo's events, from the outermost inward.
    pub events: Vec<String>,
    /// The venue, town, region and country. They are left out if the file or the sidecar names a place already.
    pub place: [Option<String>; 4],
    /// The corrected time, which replaces the sidecar's.
    pub time: Option<LocalTime>,
    /// The inferred position. It is left out if the sidecar has one already.
    pub fix: Option<Fix>,
}

impl Additions {
    /// The text of a file's sidecar with these additions in place of any earlier ones. `None` stands for no sidecar.
    pub fn merged(&self, old: Option<&str>, file: &Embedded) -> Result<Option<String>> {
        let before = Packet::parse(old.unwrap_or(BLANK))?;
        let owners = bare(&before, Repeated::All)?;
        let owners = Packet::parse(&owners)?;
        let is_created = before.has(CREATED)
            || owners.descriptions().next().is_none()
            || (before.has(ADDED) && before.toolkit() == "photolore");
        let text = if is_created {
            let edited = without_conclusions(&before);
            Copies::noted_in(&before).renewed(&file.properties, &Packet::parse(&edited)?, &owners)?
        } else {
            owners.text.to_owned()
        };

        let packet = Packet::parse(&text)?;
        let scalars = self.scalars(&packet, file);
        if self.events.is_empty() && scalars.is_empty() {
            return match old {
                Some(old) if has_additions(old.as_bytes()) => undone(old),
                _ => Ok(old.map(String::from)),
            };
        }
        let mut draft = Draft::new(&packet);
        let repeats = Repeats::of(&file.keywords, is_created, &before, &owners);
        for (list, keywords) in LISTS.into_iter().zip(repeats.items) {
            draft.extend_list(list, keywords, event_items(list, &self.events));
        }
        for (name, value) in scalars {
            draft.set(name, &value);
        }
        let after = draft.finish(&repeats.removed)?;
        // Another program may have laid the same values out in its own way.
        Ok(if Packet::parse(&after)?.summary() == before.summary() { old.map(String::from) } else { Some(after) })
    }

    fn scalars(&self, packet: &Packet, file: &Embedded) -> Vec<(&'static str, String)> {
        let has_position = POSITION[..2].iter().any(|name| !packet.values(name).is_empty());
        let has_place = file.properties.has_place() || packet.properties().has_place();
        let time = self.time.map(|LocalTime { time, zone }| {
            let offset = if zone == ZoneSource::Unknown { "" } else { "%:z" };
            time.trunc_subsecs(3).format(&format!("%Y-%m-%dT%H:%M:%S%.f{offset}")).to_string()
        });
        let position = self.fix.filter(|_| !has_position).into_iter().flat_map(|fix| {
            let error = format!("{:.0}/1", fix.accuracy().0);
            [coordinate(fix.position.latitude, 'N', 'S'), coordinate(fix.position.longitude, 'E', 'W'), error]
        });
        let place = PLACE.into_iter().zip(self.place.clone()).filter(|_| !has_place);
        (place.chain(TIME.map(|name| (name, time.clone()))).filter_map(|(name, value)| Some((name, legal(&value?)))))
            .chain(POSITION.into_iter().zip(position))
            .collect()
    }
}

/// The changes to a packet so far, and the notes that will account for them.
struct Draft<'a> {
    packet: &'a Packet<'a>,
    splices: Splices<'a>,
    /// The properties that the packet has no place for yet.
    fresh: Properties,
    added: Vec<String>,
    replaced: Vec<String>,
    repeated: Vec<String>,
}

impl<'a> Draft<'a> {
    fn new(packet: &'a Packet<'a>) -> Self {
        let splices = Splices::new(packet.text);
        Self { packet, splices, fresh: Properties::default(), added: vec![], replaced: vec![], repeated: vec![] }
    }

    fn extend_list(&mut self, list: &str, mut keywords: Vec<String>, mut events: Vec<String>) {
        let packet = self.packet;
        let present = packet.values(list);
        let mut seen: BTreeSet<_> = present.iter().map(|item| without_commas(item)).collect();
        keywords.retain(|item| seen.insert(without_commas(item)));
        events.retain(|item| seen.insert(without_commas(item)));
        self.repeated.extend(keywords.iter().map(|item| format!("{list}={item}")));
        self.added.extend(events.iter().map(|item| format!("{list}={item}")));
        let missing = [keywords, events].concat();
        if missing.is_empty() {
            return;
        }
        if let Some(last) = packet.find(list).flat_map(Part::items).last() {
            self.splices.replace(last.whole.end..last.whole.end, items(&last.written, &missing));
        } else if let Some(empty) = packet.find(list).find_map(Part::container) {
            let tag = &empty.written;
            let item = format!("{}li", tag.strip_suffix(&empty.name).unwrap_or_default());
            self.splices.replace(empty.whole.clone(), format!("<{tag}>{}\n    </{tag}>", items(&item, &missing)));
            self.replaced.push(format!("{list}={}", &packet.text[empty.whole.clone()]));
        } else {
            packet.find(list).for_each(|part| self.splices.remove(part));
            let container = if list == LISTS[0] { "Seq" } else { "Bag" };
            self.fresh.fill(Name::known(list), Value::list(container, [present, missing].concat()));
        }
    }

    fn set(&mut self, name: &str, value: &str) {
        let packet = self.packet;
        let old = packet.find(name).map(|part| (part, part.value(packet.text))).find(|(_, old)| !old.is_empty());
        if let Some((Part { inside: Some(inside), .. }, old)) = old {
            self.splices.replace(inside.clone(), escape(value));
            self.replaced.push(format!("{name}={old}"));
        } else {
            packet.find(name).for_each(|part| self.splices.remove(part));
            self.fresh.fill(Name::known(name), Value::text(value));
        }
        self.added.push(format!("{name}={value}"));
    }

    fn finish(mut self, removed: &[String]) -> Result<String> {
        self.fresh.note(ADDED, &self.added);
        self.fresh.note(REPLACED, &self.replaced);
        self.fresh.note(REPEATED, &self.repeated);
        self.fresh.note(REMOVED, removed);
        self.packet.add(&self.fresh, &mut self.splices)?;
        Ok(self.splices.finish())
    }
}

/// XMP's degrees and decimal minutes.
fn coordinate(angle: f64, positive: char, negative: char) -> String {
    let minutes = (angle.abs() * 60e6).round() / 1e6;
    format!("{},{:.6}{}", (minutes / 60.0).trunc(), minutes % 60.0, if angle < 0.0 { negative } else { positive })
}

fn items(tag: &str, values: &[String]) -> String {
    values.iter().map(|value| format!("\n     <{tag}>{}</{tag}>", partial_escape(value))).join("")
}
