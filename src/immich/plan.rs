//! The story in the server's terms: the albums, tags and times that its assets should have.

use super::{
    albums::{Content, OurAlbum},
    api::Id,
    mirror::Mirror,
    times::Reading,
};
use crate::{
    export::{Selection, Titles, markdown},
    highlights,
    model::{PhotoId, ZoneSource},
    story::{EventFilter, Listed, Story, Tree},
    workspace::Workspace,
};
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// All our tags lie under this one.
const ROOT_TAG: &str = "photolore";

#[derive(Default)]
pub struct Plan {
    pub occasions: Vec<Occasion>,
    /// The assets of each innermost tag.
    pub tags: BTreeMap<String, BTreeSet<Id>>,
    /// The times that have been repaired.
    pub times: BTreeMap<Id, Reading>,
    /// The capture that each asset shows.
    pub captures: FxHashMap<Id, PhotoId>,
}

pub struct Occasion {
    pub iri: String,
    pub content: Content,
}

impl Plan {
    /// The albums have no description and no cover yet. `is_for_real` notes their titles as exported.
    pub fn of(workspace: &Workspace, mirror: &Mirror, is_for_real: bool) -> Result<Self> {
        let selection = Selection::of(workspace, None)?;
        let titles = Titles::of(workspace, &selection.events)?;
        let mut at_path = FxHashMap::<_, Vec<&Id>>::default();
        mirror.paths.iter().for_each(|(id, path)| at_path.entry(path).or_default().push(id));
        let (mut plan, mut members) = (Self::default(), FxHashMap::<_, BTreeSet<Id>>::default());
        for photo in selection.photos() {
            let steps = titles.tag(&photo.events).into_iter().map(|step| step.replace('/', "∕"));
            let tag = steps.fold(ROOT_TAG.to_owned(), |above, step| format!("{above}/{step}"));
            for &id in photo.record.files.iter().filter_map(|file| at_path.get(&file.path)).flatten() {
                plan.captures.insert(id.clone(), photo.primary.photo.id);
                for occasion in photo.events.iter().filter(|event| event.is_occasion()) {
                    members.entry(&occasion.id).or_default().insert(id.clone());
                }
                if tag != ROOT_TAG {
                    plan.tags.entry(tag.clone()).or_default().insert(id.clone());
                }
                let time = photo.primary.settled.time.filter(|time| time.zone != ZoneSource::Disputed);
                let reading = |time: crate::model::LocalTime| Reading::new(time.time, time.zone != ZoneSource::Unknown);
                plan.times.extend(time.map(|time| (id.clone(), reading(time))));
            }
        }
        for event in &selection.events {
            let Some(assets) = members.remove(&event.id) else { continue };
            let content = Content { name: titles.title(event).to_owned(), assets, ..Content::default() };
            plan.occasions.push(Occasion { iri: event.id.as_str().to_owned(), content });
        }
        if is_for_real {
            titles.save(workspace)?;
        }
        Ok(plan)
    }

    /// Gives each album its story and, if it is for real, a cover. A cover that is still in its album stays.
    pub fn describe(&mut self, workspace: &Workspace, albums: &[OurAlbum], is_for_real: bool) -> Result<()> {
        let story = Story::of(&workspace.graph);
        let tree = Tree::new(story.events(&EventFilter::default())?);
        let photos = story.listed(&tree)?;
        for Occasion { iri, content } in &mut self.occasions {
            let told = markdown(workspace, iri)?;
            // Immich shows plain text, under the album's name.
            let lines =
                told.lines().skip(1).map(|line| line.trim_start_matches("## ").replace("**", "").replace('\\', ""));
            content.description = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
            let covers = albums.iter().filter(|album| album.made.shares_most_with(content));
            content.cover = covers.filter_map(|album| album.made.cover.clone()).find(|id| content.assets.contains(id));
            if let Some(at) = tree.at(iri).filter(|_| is_for_real && content.cover.is_none()) {
                let best = highlights::choose(workspace, &tree, Listed::within(&photos, &tree, at), 3)?;
                let asset_of = |photo: &&Listed| content.assets.iter().find(|id| self.captures[*id] == photo.id);
                content.cover = best.iter().find_map(asset_of).cloned();
            }
        }
        Ok(())
    }
}
