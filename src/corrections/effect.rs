//! Whether the story shows what a correction that was just made says.

use super::{Action, Correction};
use crate::{
    captures::PhotoRef,
    graph::Record,
    story::{StoredEvent, Story},
};
use anyhow::{Result, ensure};
use itertools::Itertools;
use rustc_hash::FxHashSet;

/// Fails with what the story shows instead.
pub fn check_effect(correction: &Correction, story: Story) -> Result<()> {
    let Correction { action, groups, of_occasions, .. } = correction;
    if action.is_of_clock() || matches!(action, Action::Home(_)) {
        return Ok(());
    }
    let innermost = |group: &[PhotoRef]| story.find_event(Record::iri(group[group.len() / 2].id.parse()?).as_str());
    if let Action::Name { label, .. } = action {
        let around = story.outward(innermost(&groups[0])?.id.as_str())?;
        ensure!(around.iter().any(|event| event.label == *label), "no event took the label");
        return Ok(());
    }
    let event_of = |group: &Vec<PhotoRef>| -> Result<StoredEvent> {
        let own = innermost(group)?;
        match of_occasions {
            true => Ok(story.whole_of(&own.id)?.unwrap_or(own)),
            false => story.tag_of(group[group.len() / 2].id.parse()?),
        }
    };
    let events: Vec<_> = groups.iter().filter(|group| !group.is_empty()).map(event_of).try_collect()?;
    let (event, label) = (&events[0], &events[0].label);
    if let Action::Reject { class } = action {
        ensure!(event.class().iri() != class, "the photos are still \"{label}\"");
        return Ok(());
    }
    ensure!(events.iter().map(|event| &event.id).all_unique(), "the photos stay together in \"{label}\"");
    let held: FxHashSet<_> = story.members(event)?.iter().map(|member| member.id.to_string()).collect();
    let elsewhere = groups[0].iter().filter(|photo| !held.contains(&photo.id)).count();
    // A corrected event stays whole, so one at the edge of an occasion may take a few photos along.
    let allowed = if *of_occasions { groups[0].len() / 2 } else { 0 };
    ensure!(elsewhere <= allowed, "{elsewhere} of the photos stay outside \"{label}\"");
    match action {
        Action::Class { class, .. } => ensure!(event.class().iri() == class, "the photos are still \"{label}\""),
        Action::Rename { label: given } => ensure!(label == given, "the event is still \"{label}\""),
        _ => {}
    }
    Ok(())
}
