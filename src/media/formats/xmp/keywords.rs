//! The owner's keywords in the three lists that programs read.
//!
//! Most programs read only the first list that is present. So a list that an export starts must hold the owner's
//! keywords, and one that the owner keeps gets none of them.

use super::{
    packet::{ADDED, LISTS, Packet, REMOVED, REPEATED},
    value::{Name, Properties, legal},
};
use crate::media::{
    tags::{Tag, Tags},
    values::{OWN_ROOT, is_own, keyword_paths},
};
use itertools::Itertools;
use std::collections::BTreeSet;

/// A keyword, as the steps of its path.
type Keyword = Vec<String>;

/// How a list spells a keyword. No program lets a separator be escaped, so one inside a step becomes a letter that
/// looks like it.
fn spelled(list: &str, steps: &[String]) -> String {
    let path = |separator, stand_in| steps.iter().map(|step| legal(step).replace(separator, stand_in)).join(separator);
    match list {
        "digiKam:TagsList" => path("/", "∕"),
        "lr:hierarchicalSubject" => path("|", "¦"),
        _ => steps.last().map(|leaf| legal(leaf)).unwrap_or_default(),
    }
}

/// darktable and Lightroom take a comma for the end of a keyword.
pub fn without_commas(label: &str) -> String {
    label.replace(',', "‚")
}

/// The items that stand in a list for a photo's events, whose labels go from the outermost inward.
pub fn event_items(list: &str, labels: &[String]) -> Vec<String> {
    let step = |label: &String| legal(label).replace('/', "∕").replace('|', "¦");
    let steps = labels.iter().map(step);
    let path = || [OWN_ROOT.to_owned()].into_iter().chain(steps.clone()).collect_vec();
    match list {
        _ if labels.is_empty() => Vec::new(),
        "digiKam:TagsList" => vec![spelled(list, &path())],
        "lr:hierarchicalSubject" => vec![without_commas(&spelled(list, &path()))],
        _ => steps.map(|step| without_commas(&step)).collect(),
    }
}

/// The owner's keywords that the last export wrote to a list.
pub fn repeated(packet: &Packet, list: &str) -> BTreeSet<String> {
    // Version 0.1.0 noted them among the events.
    let paths = packet.noted(ADDED, LISTS[1]);
    let steps: BTreeSet<_> = paths.iter().filter(|path| is_own(path)).flat_map(|path| path.split('|')).collect();
    let is_event = |item: &String| is_own(item) || (list == LISTS[2] && steps.contains(item.as_str()));
    packet.noted(ADDED, list).into_iter().filter(|item| !is_event(item)).chain(packet.noted(REPEATED, list)).collect()
}

/// The owner's keywords that an export is to write.
#[derive(Default)]
pub struct Repeats {
    /// The items for each of the lists.
    pub items: [Vec<String>; 3],
    /// The keywords that the owner has taken out of a list, and that must not come back.
    pub removed: Vec<String>,
}

impl Repeats {
    /// `old` is a sidecar as it was found, and `bare` the same without all that photolore wrote.
    pub fn of(in_file: &[Keyword], is_created: bool, old: &Packet, bare: &Packet) -> Self {
        let in_sidecar = keyword_paths(&bare.properties().take_keywords());
        let repeated = LISTS.map(|list| repeated(old, list));
        let follows_file = is_created || !replaces_keywords(bare) || was_started_from(in_file, &in_sidecar, &repeated);
        let in_file = if follows_file { in_file } else { &[] };

        let present = LISTS.map(|list| BTreeSet::from_iter(old.values(list)));
        let removed_earlier = BTreeSet::from_iter(old.values(REMOVED));
        let is_removed = |keyword: &&Keyword| {
            let is_missing = |((list, repeated), present): ((&str, &BTreeSet<_>), &BTreeSet<_>)| {
                let item = spelled(list, keyword);
                repeated.contains(&item) && !present.contains(&item)
            };
            removed_earlier.contains(&spelled(LISTS[1], keyword))
                || LISTS.into_iter().zip(&repeated).zip(&present).any(is_missing)
        };
        let (removed, kept): (Vec<_>, Vec<_>) =
            in_file.iter().chain(&in_sidecar).sorted().dedup().partition(is_removed);

        let items = std::array::from_fn(|at| {
            let is_owners = bare.has(LISTS[at]) && repeated[at].is_empty() && !is_created;
            let wanted = kept.iter().filter(|_| !is_owners);
            wanted.map(|keyword| spelled(LISTS[at], keyword)).collect()
        });
        Self { items, removed: removed.into_iter().map(|keyword| spelled(LISTS[1], keyword)).collect() }
    }
}

/// Whether a sidecar's keywords stand in place of the file's, even if it has none.
fn replaces_keywords(sidecar: &Packet) -> bool {
    // Editors built on Adobe's toolkit or on Exiv2 write all that they know. Immich and ExifTool write only a change.
    let is_editors = |name: Name| name.is_in("darktable") || name.is_in("digiKam");
    LISTS.iter().any(|list| sidecar.has(list))
        || sidecar.toolkit().contains("XMP Core")
        || sidecar.parts().map(Name::of).any(is_editors)
}

/// Whether the file's keywords came into a sidecar through an export, so that its other keywords were added to them.
fn was_started_from(in_file: &[Keyword], in_sidecar: &[Keyword], repeated: &[BTreeSet<String>; 3]) -> bool {
    let owners: BTreeSet<_> = in_sidecar.iter().filter_map(|keyword| keyword.last()).collect();
    let mut leaves = in_file.iter().filter_map(|keyword| keyword.last());
    leaves.clone().any(|leaf| repeated[2].contains(leaf)) && !leaves.any(|leaf| owners.contains(leaf))
}

impl Properties {
    /// Takes out the three lists, which are written keyword by keyword.
    pub fn take_keywords(&mut self) -> Tags {
        let mut tags = Tags::default();
        for (list, tag) in LISTS.into_iter().zip([Tag::TagsList, Tag::HierarchicalSubject, Tag::Keywords]) {
            if let Some(value) = self.0.remove(&Name::known(list)) {
                value.texts().into_iter().for_each(|item| tags.push(tag, item));
            }
        }
        tags
    }
}
