//! Nested tags for the events.

use super::{
    Change,
    api::{Id, Reference, Tag},
    client::{Client, PAGE, unless_refused},
    mirror::Mirror,
    plan::Plan,
};
use crate::{model::counted, workspace::Progress};
use anyhow::{Context, Result};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// A tag that the story has used, or that holds one.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OurTag {
    id: Option<Id>,
    /// Whether the server had it before, as from a sidecar. `None` until it has been asked.
    was_there: Option<bool>,
    /// The assets that were given it.
    tagged: BTreeSet<Id>,
    /// Those that had it already, or that the server would not tag.
    passed: BTreeSet<Id>,
    /// Those that are to get it, and to lose it.
    adding: BTreeSet<Id>,
    removing: BTreeSet<Id>,
    /// Whether a request for those may have arrived.
    was_sent: bool,
}

type Tags = BTreeMap<String, OurTag>;

pub fn intend(tags: &mut Tags, plan: &Plan, mirror: &Mirror) -> Vec<Change> {
    for name in plan.tags.keys() {
        let levels = name.match_indices('/').map(|(at, _)| &name[..at]).chain([name.as_str()]);
        for level in levels {
            tags.entry(level.to_owned()).or_default();
        }
    }
    let mut changes = Vec::new();
    for (name, tag) in tags {
        let wanted = plan.tags.get(name).cloned().unwrap_or_default();
        tag.was_sent = !tag.adding.is_empty();
        let given = &tag.tagged | &tag.adding;
        tag.removing = given.difference(&wanted).filter(|id| mirror.assets.contains_key(*id)).cloned().collect();
        tag.adding = &(&wanted - &tag.tagged) - &tag.passed;
        for (verb, assets) in [("tag", &tag.adding), ("untag", &tag.removing)] {
            changes.extend((!assets.is_empty()).then(|| format!("{verb} {}: {name}", counted(assets.len(), "asset"))));
        }
    }
    changes
}

/// Notes which of the new tags the server has already, since those are not ours to remove.
pub fn note_present(tags: &mut Tags, client: &Client) -> Result<()> {
    if tags.values().any(|tag| tag.was_there.is_none()) {
        let present: BTreeSet<_> = client.get::<Vec<Tag>>("/tags")?.into_iter().map(|tag| tag.value).collect();
        for (name, tag) in tags {
            tag.was_there.get_or_insert(present.contains(name));
        }
    }
    Ok(())
}

pub fn apply(tags: &mut Tags, client: &Client, progress: &dyn Progress) -> Result<()> {
    // This makes those that are missing, and tells the identifiers of all.
    let names = tags.iter().filter(|(_, tag)| !tag.adding.is_empty()).map(|(name, _)| name.clone()).collect_vec();
    for names in names.chunks(PAGE) {
        for Tag { id, value } in client.json::<Vec<Tag>>("PUT", "/tags", &json!({ "tags": names }))? {
            tags.entry(value).or_default().id = Some(id);
        }
    }
    let pending = tags.iter_mut().filter(|(_, tag)| !(tag.adding.is_empty() && tag.removing.is_empty())).collect_vec();
    progress.begin("Writing tags", Some(pending.len() as u64));
    for (name, tag) in pending {
        let path = format!("/tags/{}/assets", tag.id.as_ref().with_context(|| format!("Immich has no tag {name}"))?);
        for outcome in client.each("PUT", &path, tag.adding.iter())? {
            let is_ours = outcome.success || (tag.was_sent && outcome.error.as_deref() == Some("duplicate"));
            if is_ours { &mut tag.tagged } else { &mut tag.passed }.insert(outcome.id);
        }
        tag.adding.clear();
        unless_refused(client.each("DELETE", &path, tag.removing.iter()))?;
        tag.tagged = &tag.tagged - &std::mem::take(&mut tag.removing);
        progress.advance(1);
    }
    Ok(())
}

/// Takes the tags off, and removes those that were made here and that nothing else has come to use.
pub fn undo(tags: &mut Tags, client: &Client) -> Result<Vec<Change>> {
    let listed = if tags.is_empty() { Vec::new() } else { client.get::<Vec<Tag>>("/tags")? };
    let mut present: BTreeMap<_, _> = listed.into_iter().map(|tag| (tag.value, tag.id)).collect();
    let mut changes = Vec::new();
    // A tag sorts before those that it holds.
    while let Some((name, tag)) = tags.last_key_value() {
        if let Some(id) = present.get(name).cloned() {
            client.each("DELETE", &format!("/tags/{id}/assets"), tag.tagged.union(&tag.adding))?;
            let inner = format!("{name}/");
            let holds_tags = present.range(inner.clone()..).next().is_some_and(|(next, _)| next.starts_with(&inner));
            let mut is_used = holds_tags || tag.was_there != Some(false);
            for visibility in ["timeline", "archive"] {
                let conditions = json!({ "tagIds": [id], "visibility": visibility });
                is_used = is_used || !client.page::<Reference>(&conditions, 1, 1)?.items.is_empty();
            }
            if !is_used {
                client.send("DELETE", &format!("/tags/{id}"), &Value::Null)?;
                present.remove(name);
            }
            changes.push(format!("{} tag {name}", if is_used { "take off" } else { "remove" }));
        }
        tags.pop_last();
    }
    Ok(changes)
}
