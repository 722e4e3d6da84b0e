//! One occasion as a static site, to send to people who have no photolore.

use super::{
    Size,
    index::{Frame, Index},
    map::Atlas,
    story::{Telling, strip},
};
use crate::{
    export,
    graph::terms::DATA,
    library::{Action, Library},
    model::{DeviceId, MediaKind, Metres, PhotoId, Position, Shot},
    narrate::occasions::{Home, Homes},
    pages::{self, Page},
};
use anyhow::{Result, ensure};
use chrono::NaiveDate;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// A home that was found is known to about a kilometre, and everything this near to it counts as home.
const HOME: Metres = Metres(2_000.0);
const SIZES: [Size; 2] = [Size::Large, Size::Small];

/// Tells a story without the names that would give away where someone lives.
struct Discreet<'a> {
    index: &'a Index,
    /// Places and towns at home, and addresses that come from a calendar.
    secrets: Vec<String>,
    pictures: FxHashSet<PhotoId>,
}

impl Discreet<'_> {
    fn is_secret(&self, text: &str) -> bool {
        self.secrets.iter().any(|secret| text.contains(secret.as_str()))
    }

    fn label(&self, at: usize) -> String {
        let event = &self.index.events[at];
        let class = || event.types.first().map(|class| pages::words(class)).unwrap_or_default();
        if self.is_secret(&event.label) { class() } else { event.label.clone() }
    }
}

impl Telling for Discreet<'_> {
    fn event(&self, at: usize) -> Value {
        let event = &self.index.events[at];
        let told = |text: &Option<String>| text.clone().filter(|text| !self.is_secret(text));
        json!({
            "id": event.id, "label": self.label(at), "types": event.types, "start": event.start, "end": event.end,
            "place": told(&event.place), "town": told(&event.town), "participants": event.participants,
        })
    }

    fn strip(&self, frames: &[Frame]) -> Value {
        strip(&frames.iter().filter(|frame| self.pictures.contains(&frame.id)).copied().collect_vec(), frames.len())
    }
}

impl Library {
    /// Writes an occasion, named as for [`Library::find_event`], as a site in a new or empty folder, and counts its
    /// pictures. The site has no metadata, paths, screenshots or home, and no position unless it is `with_map`.
    pub fn export_html(&self, occasion: &str, folder: &Path, with_map: bool) -> Result<usize> {
        let (index, at) = (Index::of(self, self.events_within(Some(occasion))?)?, 0);
        ensure!(index.events[at].photos > 0, "\"{}\" has no photos", index.events[at].label);
        self.ensure_unscanned(folder)?;
        let frames = index.all_frames(self, at)?;
        // The page comes last, so a folder that has one is refused, and a run that was interrupted is finished.
        let assets = pages::ASSETS.iter().map(|(name, text)| (Path::new("assets").join(name), text)).collect_vec();
        let names = frames.iter().flat_map(|frame| SIZES.map(|size| picture_name(frame.id, size))).collect_vec();
        export::resume(folder, names.iter().chain(assets.iter().map(|asset| &asset.0)).map(PathBuf::as_path), |_| {
            true
        })?;
        let pictures = self.write_pictures(&frames, folder)?;
        let count = pictures.len();
        let cover = index.cover(self, at)?.filter(|cover| pictures.contains(cover));

        // A home may be known for only some of the days, and is then hidden on all of them.
        let days = index.events.iter().filter_map(|event| event.start.as_ref()?.get(..10)?.parse().ok());
        let days = days.unique().pad_using(1, |_| NaiveDate::default()).collect_vec();
        let (records, stated) = (self.graph.records()?, self.stated_homes()?);
        let shots = records.iter().map(|record| Shot {
            time: record.settled.time,
            located: record.settled.located,
            ..Shot::new(&record.photo, DeviceId("".into()), None)
        });
        let homes = Homes::find(&shots.collect_vec(), &stated);
        let is_away =
            |position: Position| days.iter().filter_map(|&day| homes.distance(position, day)).all(|far| far > HOME);
        let mut secrets = Vec::new();
        for (inner, detail) in index.within(at).zip(index.details(self, index.within(at))?) {
            let (event, is_home) = (&index.events[inner], detail.position.is_some_and(|position| !is_away(position)));
            let place = self.value::<String>(&event.id, "occursAt")?;
            if let Some(place) = place.filter(|place| is_home || place.starts_with(DATA)) {
                secrets.extend(event.place.clone().into_iter().chain(self.value(&place, "translation")?));
            }
            secrets.extend(event.town.clone().filter(|_| is_home));
        }
        let telling = Discreet { index: &index, secrets, pictures };

        let map = with_map.then(|| index.map(self, &Atlas::read(self)?, at, &|at| telling.label(at), &is_away));
        let map = map.transpose()?.filter(|map| map["route"].as_array().is_some_and(|route| !route.is_empty()));
        let mut whole = index.branch(self, at, &telling)?;
        whole["event"]["photos"] = count.into();
        let data = json!({
            "is_shared": true,
            "event": whole["event"],
            "own": whole["strip"],
            "branches": whole["children"],
            "people": index.people(at),
            "cover": cover.map(|cover| cover.to_string()),
            "has_map": map.is_some(),
            "map": map.map(|map| map.to_string()),
        });
        assets.iter().try_for_each(|(name, text)| export::save(&folder.join(name), text.as_bytes()))?;
        export::save(&folder.join("index.html"), Page::new("story.html", data).render()?.as_bytes())?;
        Ok(count)
    }

    /// Writes each still in both sizes, and returns those that could be decoded.
    fn write_pictures(&self, frames: &[Frame], folder: &Path) -> Result<FxHashSet<PhotoId>> {
        let stills = frames.iter().filter(|frame| frame.kind == MediaKind::Still).map(|frame| frame.id).collect_vec();
        self.progress.begin("Writing pictures", Some(stills.len() as u64));
        let one = |&id: &PhotoId| {
            self.progress.advance(1);
            for size in SIZES {
                let Some(jpeg) = self.picture(id, size)? else { return Ok(None) };
                export::save(&folder.join(picture_name(id, size)), &jpeg)?;
            }
            Ok(Some(id))
        };
        let written: Vec<_> = stills.par_iter().map(one).collect::<Result<_>>()?;
        let written: FxHashSet<_> = written.into_iter().flatten().collect();
        if written.len() < frames.len() {
            let left = frames.len() - written.len();
            self.progress.warn(&format!("{left} videos, screenshots or unreadable pictures are left out"));
        }
        Ok(written)
    }

    fn stated_homes(&self) -> Result<Vec<Home>> {
        let home = |action| if let Action::Home(home) = action { Some(home) } else { None };
        Ok(self.corrections()?.into_iter().filter_map(|correction| home(correction.action)).collect())
    }
}

fn picture_name(photo: PhotoId, size: Size) -> PathBuf {
    format!("photo/{photo}/{size}.jpg").into()
}
