//! An album for each occasion. One that the user edits is theirs from then on.

use super::{
    Change,
    api::{Album, Id},
    client::{Client, unless_refused},
    mirror::Mirror,
    plan::Plan,
};
use crate::{corrections::Amendment, graph::Record, model::counted, workspace::Progress};
use anyhow::Result;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeSet;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub name: String,
    pub description: String,
    pub cover: Option<Id>,
    pub assets: BTreeSet<Id>,
}

/// An album that was made for an occasion, or is about to be.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OurAlbum {
    pub id: Option<Id>,
    /// What the server is known to have.
    pub made: Content,
    /// What it is being given. After a lost connection it may have any part of that.
    intended: Option<Content>,
    /// The assets that the server would not add, such as other people's.
    refused: BTreeSet<Id>,
    is_theirs: bool,
}

impl Content {
    pub fn shares_most_with(&self, other: &Self) -> bool {
        2 * self.assets.intersection(&other.assets).count() > self.assets.len()
    }

    /// From 0 to 1.
    fn likeness(&self, other: &Self) -> f64 {
        self.assets.intersection(&other.assets).count() as f64 / self.assets.union(&other.assets).count().max(1) as f64
    }

    fn of((album, assets): &(Album, BTreeSet<Id>)) -> Self {
        let (name, cover) = (album.album_name.clone(), album.album_thumbnail_asset_id.clone());
        Self { name, description: album.description.clone().unwrap_or_default(), cover, assets: assets.clone() }
    }
}

impl OurAlbum {
    /// Whether what the server has is nothing that was made or intended. Assets that are out of sight do not count.
    fn differs_from(&self, found: &Content, mirror: &Mirror) -> bool {
        let states = [&self.made, self.intended.as_ref().unwrap_or(&self.made)];
        let is_visible = |id: &&Id| mirror.assets.contains_key(*id) && !self.refused.contains(*id);
        // Immich picks a cover itself while an album has none.
        let has_cover = states.iter().all(|state| state.cover.iter().any(|id| is_visible(&id)));
        states.iter().all(|state| state.name != found.name)
            || states.iter().all(|state| state.description != found.description)
            || (has_cover && states.iter().all(|state| state.cover != found.cover))
            || found.assets.iter().filter(is_visible).any(|id| states.iter().all(|state| !state.assets.contains(id)))
            || states[0].assets.intersection(&states[1].assets).filter(is_visible).any(|id| !found.assets.contains(id))
    }

    fn likest<'a>(&self, plan: &'a Plan) -> Option<&'a super::plan::Occasion> {
        let sharing = plan.occasions.iter().filter(|occasion| self.made.shares_most_with(&occasion.content));
        sharing.max_by(|a, b| self.made.likeness(&a.content).total_cmp(&self.made.likeness(&b.content)))
    }
}

/// Marks the albums that were edited, shared or deleted on the server, and returns what that says of their occasions.
pub fn give_up_edited(albums: &mut Vec<OurAlbum>, mirror: &Mirror, plan: &Plan) -> Vec<Amendment> {
    // One whose making was cut off may be there all the same.
    for album in albums.iter_mut().filter(|album| album.id.is_none()) {
        let is_it = |found: &&(Album, _)| {
            let found = Content::of(found);
            album.intended.as_ref().is_some_and(|it| (&it.name, &it.description) == (&found.name, &found.description))
        };
        album.id = mirror.albums.values().find(is_it).map(|(found, _)| found.id.clone());
    }
    albums.retain(|album| album.id.is_some());
    let mut amendments = Vec::new();
    for album in albums {
        let Some(listed) = album.id.as_ref().and_then(|id| mirror.albums.get(id)) else {
            album.is_theirs = true;
            continue;
        };
        let found = Content::of(listed);
        album.is_theirs |= listed.0.shared || album.differs_from(&found, mirror);
        if !album.is_theirs {
            continue;
        }
        if let Some(occasion) = album.likest(plan) {
            let known = |state: &Content| state.name == found.name;
            if !(known(&album.made) || album.intended.iter().any(known)) {
                amendments.push(Amendment::Rename { event: occasion.iri.clone(), label: found.name.clone() });
            }
            let added = found.assets.difference(&album.made.assets).filter(|id| !occasion.content.assets.contains(*id));
            // A photo that was added goes to the event of the one that is nearest to it in time.
            let iri = |id: &Id| Some(Record::iri(*plan.captures.get(id)?).into_string());
            let taken = |id: &Id| mirror.assets.get(id).map_or(0, |asset| asset.file_created_at.timestamp());
            let nearest = |id: &Id| occasion.content.assets.iter().min_by_key(|other| taken(other).abs_diff(taken(id)));
            let moves = added.filter_map(|id| Some((iri(nearest(id)?)?, iri(id)?))).into_group_map();
            amendments.extend(moves.into_iter().sorted().map(|(event, photos)| Amendment::Move { photos, event }));
        }
        (album.made, album.intended) = (found, None);
    }
    amendments
}

/// Pairs albums and occasions, and notes what each album is to be given.
pub fn intend(albums: &mut Vec<OurAlbum>, plan: &Plan, progress: &dyn Progress) -> Vec<Change> {
    let mut pairs = Vec::new();
    for (at, album) in albums.iter().enumerate() {
        let known = album.intended.as_ref().filter(|_| album.made.assets.is_empty()).unwrap_or(&album.made);
        let likenesses = plan.occasions.iter().map(|occasion| known.likeness(&occasion.content));
        pairs.extend(likenesses.enumerate().filter(|(_, it)| *it > 0.0).map(|(occasion, it)| (it, at, occasion)));
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut album_of, mut is_paired) = (vec![None; plan.occasions.len()], vec![false; albums.len()]);
    for (_, at, occasion) in pairs {
        if album_of[occasion].is_none() && !std::mem::replace(&mut is_paired[at], true) {
            album_of[occasion] = Some(at);
        }
    }
    for (album, _) in albums.iter().zip(is_paired).filter(|(album, is_paired)| !is_paired && !album.is_theirs) {
        progress
            .warn(&format!("the album \"{}\" stands for no occasion any more, and is left as it is", album.made.name));
    }
    let mut changes = Vec::new();
    for (occasion, at) in plan.occasions.iter().zip(album_of) {
        let at = at.unwrap_or_else(|| {
            albums.push(OurAlbum::default());
            albums.len() - 1
        });
        let (album, wanted) = (&mut albums[at], &occasion.content);
        if !album.is_theirs && (album.made != *wanted || album.intended.is_some()) {
            let verb = if album.id.is_some() { "update" } else { "create" };
            changes.push(format!("{verb} album \"{}\", {}", wanted.name, counted(wanted.assets.len(), "asset")));
            album.intended = Some(wanted.clone());
        }
    }
    changes
}

pub fn apply(albums: &mut [OurAlbum], mirror: &Mirror, client: &Client, progress: &dyn Progress) -> Result<()> {
    progress.begin("Writing albums", Some(albums.iter().filter(|album| album.intended.is_some()).count() as u64));
    for album in albums.iter_mut() {
        let Some(wanted) = album.intended.clone() else { continue };
        let mut details = json!({ "albumName": wanted.name, "description": wanted.description });
        let id = match &album.id {
            Some(id) => id.clone(),
            None => album.id.insert(client.json::<Album>("POST", "/albums", &details)?.id).clone(),
        };
        let there = mirror.albums.get(&id).map(|(_, assets)| assets.clone()).unwrap_or_default();
        let path = format!("/albums/{id}/assets");
        let outcomes = client.each("PUT", &path, wanted.assets.difference(&there))?.into_iter();
        let refused = outcomes.filter(|it| !it.success && it.error.as_deref() != Some("duplicate"));
        album.refused = refused.map(|outcome| outcome.id).collect();
        client.each("DELETE", &path, there.difference(&wanted.assets))?;
        if let Some(cover) = wanted.cover.as_ref().filter(|cover| !album.refused.contains(*cover)) {
            details["albumThumbnailAssetId"] = cover.as_str().into();
        }
        client.send("PATCH", &format!("/albums/{id}"), &details)?;
        (album.made, album.intended) = (wanted, None);
        progress.advance(1);
    }
    Ok(())
}

/// Deleting an album deletes none of its assets.
pub fn undo(albums: &mut Vec<OurAlbum>, client: &Client) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    while let Some(at) = albums.iter().rposition(|album| !album.is_theirs) {
        if let Some(id) = &albums[at].id {
            unless_refused(client.send("DELETE", &format!("/albums/{id}"), &Value::Null))?;
        }
        changes.push(format!("remove album \"{}\"", albums.remove(at).made.name));
    }
    Ok(changes)
}
