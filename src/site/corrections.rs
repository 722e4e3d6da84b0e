//! "Why?", the homes, the review queue and the list of corrections.

use super::{Page, Site, paged, timeline::strip};
use crate::{
    corrections::{self, Amendment, Correction, stated_homes},
    model::{PhotoId, Term, lore},
    story::{AlternativeView, Explanation, Role},
};
use anyhow::{Context, Result};
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeMap;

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
            if is_whole(at) {
                other != at && tree.events[other].parent.is_none()
            } else {
                tree.events[other].role == Role::Tag
            }
        };
        let is_outside = |other: usize| tree.outward(at).all(|outer| outer != other);
        let position = tree.detail(workspace, at)?.position;
        let data = json!({
            "case": self.explain(at)?,
            "sort": tree.events[at].role,
            "trail": tree.trail(at),
            "strip": strip(&tree.all_frames(workspace, at)?, 3),
            "classes": self.classes(is_whole(at))?,
            "neighbours": tree.around(at, 1, |other| is_peer(other) && is_outside(other)).concat(),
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
        let row = |(number, made): (usize, &Correction)| json!({ "number": number, "summary": made.summary, "is_idle": idle.contains(&number) });
        let all = (1..all.len() + 1).zip(&all).rev().map(row).collect_vec();
        let (shown, pager) = paged(&all, page, LISTED_AT_ONCE);
        Ok(Page::new("corrections.html", json!({ "corrections": shown, "pager": pager })))
    }

    /// The correction that the fields of a page's form ask for.
    pub fn amendment(&self, fields: &[(String, String)]) -> Result<Amendment> {
        // Pages know a photo by its identifier, and people by its path.
        let photo = |name: &str| match name.parse::<PhotoId>() {
            Ok(id) if id.to_string() == name => self.story().path_of(id),
            _ => Ok(name.trim().to_owned()),
        };
        let (mut events, mut photos, mut seconds) = (Vec::new(), Vec::new(), 0_i64);
        let mut form = serde_json::Map::new();
        for (name, text) in fields {
            let unit = [("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1)];
            let number = || format!("`{text}` is no number of {name}");
            match name.as_str() {
                "events" => events.push(text.clone()),
                "photos" => photos.push(photo(text)?),
                "photo" | "other" | "device" => drop(form.insert(name.clone(), photo(text)?.into())),
                "latitude" | "longitude" => {
                    let degrees: f64 = text.trim().parse().with_context(|| format!("`{text}` is no {name}"))?;
                    form.insert(name.clone(), degrees.into());
                }
                // A browser leaves out the seconds when they are zero.
                "time" if text.len() == 16 => drop(form.insert(name.clone(), format!("{text}:00").into())),
                "from" | "to" | "days" | "hours" | "minutes" | "seconds" if text.is_empty() => {}
                _ => match unit.iter().find(|(unit, _)| unit == name) {
                    Some((_, length)) => {
                        seconds += i64::from(text.trim().parse::<u16>().with_context(number)?) * length
                    }
                    None => drop(form.insert(name.clone(), text.as_str().into())),
                },
            }
        }
        let sign = if form.get("clock").is_some_and(|clock| clock == "fast") { -1 } else { 1 };
        form.insert("events".into(), events.into());
        form.insert("photos".into(), photos.into());
        form.insert("seconds".into(), (sign * seconds).into());
        serde_json::from_value(form.into()).context("the form cannot be read")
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
