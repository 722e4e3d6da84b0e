//! A sidecar as it would be if photolore had never written to it. A value that someone has changed since is theirs.

use super::{
    copies::Copies,
    keywords::{repeated, without_commas},
    outline::{Part, Splices},
    packet::{ADDED, CREATED, Fate, LISTS, NOTES, PLACE, POSITION, Packet, REMOVED, REPEATED, REPLACED, TIME, is_same},
    value::{OWN_SCHEMA, is_named},
};
use crate::media::values::{OWN_ROOT, is_own};
use anyhow::Result;
use quick_xml::escape::escape;
use std::{borrow::Cow, collections::BTreeSet};

/// The lists to which digiKam copies every tag, ours included.
const OTHER_LISTS: [&str; 2] = ["MicrosoftPhoto:LastKeywordXMP", "mediapro:CatalogSets"];

/// Which of the keywords that an export has repeated are taken out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeated {
    All,
    /// Those in the lists that nobody has edited. What is left of an edited list would pass for the whole of it.
    Unedited,
    None,
}

/// Whether photolore has written to a sidecar.
pub fn has_additions(bytes: &[u8]) -> bool {
    // An editor may have kept the tags and dropped the schema that it does not know.
    [OWN_SCHEMA, ">photolore|", ">photolore/"].iter().any(|mark| memchr::memmem::find(bytes, mark.as_bytes()).is_some())
}

/// A sidecar as a scan should read it: with only what others have written.
pub fn without_additions(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    if !has_additions(bytes) {
        return Ok(bytes.into());
    }
    Ok(bare(&Packet::parse(&String::from_utf8_lossy(bytes))?, Repeated::Unedited)?.into_bytes().into())
}

/// The same for a packet inside a picture. There, what was once copied from an original is the picture's own.
pub fn embedded_without_additions(bytes: &[u8]) -> Cow<'_, [u8]> {
    let edit = || Some(without_conclusions(&Packet::parse_start(&String::from_utf8_lossy(bytes)).ok()?));
    has_additions(bytes).then(edit).flatten().map_or(bytes.into(), |text| text.into_bytes().into())
}

/// The text of a sidecar after an undo. `None` stands for no file.
pub fn undone(text: &str) -> Result<Option<String>> {
    let packet = Packet::parse(text)?;
    // Version 0.1.0 also put keywords into the owner's lists, and noted them elsewhere.
    let keywords = if packet.has(REPEATED) || packet.has(REMOVED) { Repeated::Unedited } else { Repeated::All };
    let bare = bare(&packet, keywords)?;
    let is_blank = Packet::parse(&bare)?.descriptions().next().is_none();
    if !packet.has(CREATED) {
        return Ok((!is_blank).then(|| unsigned(&bare)));
    }
    // A sidecar that stays for the owner's edits would hide whatever it no longer repeated.
    let whole = without_conclusions(&packet);
    let lacks_keyword = |list: &&str| !repeated(&packet, list).is_subset(&BTreeSet::from_iter(packet.values(list)));
    let is_edited = Copies::noted_in(&packet).is_edited(&Packet::parse(&whole)?) || LISTS.iter().any(lacks_keyword);
    Ok((is_edited || !is_blank).then(|| unsigned(&whole)))
}

/// A text that is the owner's from now on: without our name as its writer, or the prefix that the notes had.
fn unsigned(text: &str) -> String {
    let text = text.replacen(" x:xmptk=\"photolore\"", "", 1);
    if text.contains("photolore:") {
        return text;
    }
    let declaration = format!("xmlns:photolore=\"{OWN_SCHEMA}\"");
    let mut pieces: Vec<_> = text.split(&declaration).collect();
    let last = pieces.pop().unwrap_or_default();
    pieces.into_iter().map(str::trim_ascii_end).chain([last]).collect()
}

/// The text without conclusions, notes, and the copies of the file's properties.
pub fn bare(packet: &Packet, keywords: Repeated) -> Result<String> {
    let text = Removal::new(packet, keywords).apply();
    let copies = Copies::noted_in(packet);
    Ok(if copies.is_empty() { text } else { copies.removed_from(&Packet::parse(&text)?) })
}

/// The text without events, place, time, position and notes, but with all that it repeats of the owner's.
pub fn without_conclusions(packet: &Packet) -> String {
    Removal::new(packet, Repeated::None).apply()
}

struct Removal<'a> {
    packet: &'a Packet<'a>,
    keywords: Repeated,
    /// The flat keywords that editors have made of our tags.
    stale_steps: BTreeSet<String>,
}

impl<'a> Removal<'a> {
    fn new(packet: &'a Packet<'a>, keywords: Repeated) -> Self {
        Self { packet, keywords, stale_steps: stale_steps(packet) }
    }

    fn apply(&self) -> String {
        self.packet.without(|part, splices| {
            let among = |names: &[&'static str]| names.iter().copied().find(|name| is_named(part, name));
            if let Some(list) = among(&LISTS).or(among(&OTHER_LISTS)) {
                self.list(list, part, splices)
            } else if let Some(name) = among(&TIME).or(among(&PLACE)).or(among(&POSITION)) {
                self.scalar(name, part, splices)
            } else {
                Fate::goes_if(among(&NOTES).is_some())
            }
        })
    }

    fn list(&self, list: &str, part: &Part, splices: &mut Splices) -> Fate {
        let text = self.packet.text;
        let repeated = repeated(self.packet, list);
        let events = &self.packet.noted(ADDED, list) - &repeated;
        let pieces: BTreeSet<_> = events.iter().flat_map(|path| cut_by_darktable(path)).collect();
        let is_event = |item: &&Part| {
            let value = item.value(text);
            match list {
                "dc:subject" if repeated.contains(&value) => false,
                "dc:subject" => [without_commas(&value), value]
                    .iter()
                    .any(|value| events.contains(value) || self.stale_steps.contains(value)),
                _ => is_own(&value) || pieces.contains(value.as_str()),
            }
        };
        let (mut ours, others): (Vec<_>, Vec<_>) = part.items().into_iter().partition(is_event);
        let is_edited =
            self.packet.has(REMOVED) || BTreeSet::from_iter(others.iter().map(|it| it.value(text))) != repeated;
        let is_kept = match self.keywords {
            Repeated::All => false,
            Repeated::Unedited => is_edited,
            Repeated::None => true,
        };
        ours.extend(others.into_iter().filter(|item| !is_kept && repeated.contains(&item.value(text))));

        let is_emptied = !ours.is_empty() && ours.len() == part.items().len();
        let was_empty = self.packet.noted(REPLACED, list).pop_first();
        match was_empty.as_ref().zip(part.container()) {
            // Another program may have changed the prefixes since.
            Some((old, container)) if is_emptied && old.starts_with(&format!("<{}", container.written)) => {
                splices.replace(container.whole.clone(), old);
            }
            _ => ours.into_iter().for_each(|item| splices.remove(item)),
        }
        // An empty list says that the owner wants no keywords.
        Fate::goes_if(is_emptied && was_empty.is_none() && !(is_kept && is_edited))
    }

    fn scalar(&self, name: &str, part: &Part, splices: &mut Splices) -> Fate {
        let packet = self.packet;
        let is_added = |name: &str, found: &str| packet.noted(ADDED, name).iter().any(|it| is_same(name, it, found));
        let is_moved = || POSITION[..2].iter().any(|name| packet.values(name).iter().any(|it| !is_added(name, it)));
        if !is_added(name, &part.value(packet.text)) || (POSITION[..2].contains(&name) && is_moved()) {
            return Fate::Stays;
        }
        let Some((old, inside)) = packet.noted(REPLACED, name).pop_first().zip(part.inside.clone()) else {
            return Fate::Goes;
        };
        splices.replace(inside, escape(old));
        Fate::Stays
    }
}

/// The tags that darktable makes of one with commas, which version 0.1.0 wrote.
fn cut_by_darktable(path: &str) -> impl Iterator<Item = &str> {
    path.split(',').skip(1).map(str::trim)
}

/// The flat keywords that an editor has made of tags which the last export did not write: the root, and the steps of
/// earlier tags that it wrote back from its catalogue.
fn stale_steps(packet: &Packet) -> BTreeSet<String> {
    let (mut stale, mut current) = (BTreeSet::new(), BTreeSet::new());
    for (list, separator) in [(LISTS[0], '/'), (LISTS[1], '|')] {
        let written = packet.noted(ADDED, list);
        let pieces: BTreeSet<_> = written.iter().filter(|it| is_own(it)).flat_map(|it| cut_by_darktable(it)).collect();
        for path in packet.values(list) {
            let is_stale = (is_own(&path) && !written.contains(&path)) || pieces.contains(path.as_str());
            stale.extend(is_own(&path).then(|| OWN_ROOT.to_owned()));
            let steps = path.split(separator).filter(|step| *step != OWN_ROOT).map(without_commas);
            if is_stale { &mut stale } else { &mut current }.extend(steps);
        }
    }
    &stale - &current
}
