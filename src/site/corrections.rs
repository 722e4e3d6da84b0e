//! "Why?", the homes, the review queue and the list of corrections.

use super::{
    Page, Site, paged,
    timeline::{NEARBY_EVENT, strip},
};
use crate::{
    corrections::{self, Action, Correction, stated_homes},
    graph::Record,
    model::{Term, lore},
    story::{AlternativeView, Explanation, Role, StoredEvent},
};
use anyhow::Result;
use chrono::TimeDelta;
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// An occasion or a day is offered for merging with those this near to it.
const NEARBY_OCCASION: TimeDelta = TimeDelta::days(31);
const REVIEWED_AT_ONCE: usize = 10;
const LISTED_AT_ONCE: usize = 100;

impl Site {
    /// The homes, and the form that states one.
    pub fn homes(&self) -> Result<Page> {
        let read = || {
            let stated = stated_homes(&Correction::load(&self.workspace.folder)?);
            self.story().homes(&stated, &self.workspace.settings)
        };
        Ok(Page::new("homes.html", json!({ "homes": self.homes.get(read)? })))
    }

    /// The case for an event, and the forms that correct it.
    pub fn why(&self, id: &str) -> Result<Page> {
        let Self { tree, workspace, .. } = self;
        let at = tree.find(workspace, id)?;
        let is_whole = |at: usize| tree.events[at].role.is_occasion_or_day();
        let is_peer = |other: usize| {
            let is_same_sort = match is_whole(at) {
                true => tree.events[other].parent.is_none(),
                false => tree.events[other].role == Role::Tag,
            };
            is_same_sort && tree.outward(at).all(|outer| outer != other)
        };
        let reach = if is_whole(at) { NEARBY_OCCASION } else { NEARBY_EVENT };
        let position = tree.detail(workspace, at)?.position;
        let data = json!({
            "case": self.explain(at)?,
            "sort": tree.events[at].role,
            "trail": tree.trail(at),
            "strip": strip(&tree.all_frames(workspace, at)?, 3),
            "classes": self.classes(is_whole(at))?,
            "neighbours": tree.around(at, 2, reach, is_peer),
            "position": position.map(|position| [position.latitude, position.longitude]),
        });
        Ok(Page::new("why.html", data))
    }

    /// The tags that nobody has corrected or confirmed, the least certain first.
    pub fn review(&self, page: usize) -> Result<Page> {
        let Self { tree, workspace, .. } = self;
        let doubt = |at: usize| {
            let event = &tree.events[at];
            let is_open = !event.is_corrected && !event.is_miscellaneous();
            event.confidence.filter(|_| is_open && tree.events[at].role == Role::Tag).map(|confidence| (at, confidence))
        };
        let queue = (0..tree.events.len()).filter_map(doubt).sorted_by(|a, b| a.1.total_cmp(&b.1)).collect_vec();
        let (shown, pager) = paged(&queue, page, REVIEWED_AT_ONCE);
        let item = |&(at, _): &(usize, f64)| {
            let Explanation { event, alternatives, .. } = self.explain(at)?;
            let is_open = |other: &AlternativeView| other.cancelled.is_none();
            Ok(json!({
                "event": event,
                "trail": tree.trail(at),
                "strip": strip(&tree.all_frames(workspace, at)?, 3),
                "alternatives": alternatives.into_iter().filter(is_open).take(3).collect_vec(),
            }))
        };
        let items: Vec<Value> = shown.par_iter().map(item).collect::<Result<_>>()?;
        Ok(Page::new("review.html", json!({ "queue": items, "pager": pager })))
    }

    fn explain(&self, at: usize) -> Result<Explanation> {
        self.story().explain(self.tree.events[at].clone(), &self.workspace.settings)
    }

    /// The corrections, the latest first.
    pub fn corrections(&self, page: usize) -> Result<Page> {
        let all = Correction::load(&self.workspace.folder)?;
        let idle = self.idle_corrections.get(|| Ok(corrections::idle(&all, &self.workspace.graph.records()?)))?;
        let numbered = (1..all.len() + 1).zip(&all).rev().collect_vec();
        let (shown, pager) = paged(&numbered, page, LISTED_AT_ONCE);
        let row = |&(number, correction): &(usize, &Correction)| {
            let photo = correction.photo().filter(|_| !idle.contains(&number));
            Ok(json!({
                "summary": correction.summary,
                "token": correction.token(),
                "made": correction.made,
                "is_idle": idle.contains(&number),
                "photo": photo.map(|photo| &photo.id),
                "link": photo.map_or(Ok(None), |photo| self.link(correction, &photo.id))?,
            }))
        };
        let rows: Vec<_> = shown.iter().map(row).collect::<Result<_>>()?;
        Ok(Page::new("corrections.html", json!({ "corrections": rows, "pager": pager })))
    }

    /// The page that shows what a correction has done to one of its photos.
    fn link(&self, correction: &Correction, photo: &str) -> Result<Option<String>> {
        let (tree, is_of_clock) = (&self.tree, correction.action.is_of_clock());
        let Ok(photo) = photo.parse() else { return Ok(None) };
        let innermost = self.story().value::<String>(Record::iri(photo).as_str(), lore::witnesses)?;
        let around = innermost.and_then(|iri| tree.at(&iri)).into_iter().flat_map(|at| tree.outward(at));
        let event = around.find_or_last(|&at| match (&correction.action, &tree.events[at]) {
            (Action::Name { label, .. }, event) => event.label == *label,
            (_, event) if correction.of_occasions || is_of_clock => event.is_occasion(),
            (_, event) => event.role == Role::Tag,
        });
        let view = |event: &StoredEvent| if is_of_clock && event.is_occasion() { "/cameras" } else { "" };
        Ok(event.map(|at| &tree.events[at]).map(|event| format!("/event/{}{}", event.short_id(), view(event))))
    }

    /// The classes that an occasion, or else an event within one, can be given, under the name of their ontology.
    fn classes(&self, of_occasions: bool) -> Result<BTreeMap<String, Vec<Value>>> {
        let ontology = self.ontology()?;
        let is_offered = |class: &Term| {
            ![lore::Event, lore::Day, lore::Occasion].contains(&class)
                && ontology.is_a(class, lore::Occasion) == of_occasions
        };
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for class in ontology.descendants(lore::Event).into_iter().filter(is_offered) {
            let document = ontology.documents.iter().find(|document| document.classes.contains(&class));
            let group = groups.entry(document.map(|document| document.short_name().to_owned()).unwrap_or_default());
            group.or_default().push(json!({ "iri": class.iri(), "label": ontology.label(&class) }));
        }
        Ok(groups)
    }
}
