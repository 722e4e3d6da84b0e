//! The names under which other programs get the story: nested tags that sort by date, and titles that hold still.

use crate::{
    corrections::{Correction, given_labels},
    file,
    model::{Language, capitalised},
    story::{Role, StoredEvent},
    workspace::Workspace,
};
use anyhow::Result;
use chrono::{NaiveDate, NaiveDateTime};
use oxigraph::model::NamedNode;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

const FILE: &str = "exported-titles.json";

/// An occasion as it was last exported.
#[derive(Clone, Serialize, Deserialize)]
struct Exported {
    title: String,
    /// What the story called it then.
    label: String,
    start: NaiveDateTime,
    end: NaiveDateTime,
    photos: usize,
}

/// The titles of occasions in other programs. Those never forget a tag, so a trip that grows by a day each night keeps
/// the title that it first had there. A title changes only with the same photos, or by a correction.
pub struct Titles {
    exported: Vec<Exported>,
    kept: FxHashMap<NamedNode, String>,
    language: Language,
}

impl Titles {
    pub fn of<'a>(workspace: &Workspace, events: impl IntoIterator<Item = &'a StoredEvent>) -> Result<Self> {
        let mut earlier: Vec<Exported> = file::load_json(&workspace.folder.join(FILE))?;
        let given = given_labels(&Correction::load(&workspace.folder)?);
        let (mut exported, mut kept) = (Vec::new(), FxHashMap::default());
        for event in events.into_iter().filter(|event| event.is_occasion()) {
            let Some((start, end)) = event.start().zip(event.end()) else { continue };
            let inside = earlier.iter().enumerate().filter(|(_, old)| start <= old.start && old.end <= end);
            // A wedding lies inside its trip too, and shares neither end with it.
            let same = inside.filter(|(_, old)| old.start == start || old.end == end).max_by_key(|(_, old)| old.photos);
            let old = same.map(|(at, _)| at).map(|at| earlier.swap_remove(at));
            let holds = |old: &Exported| old.label == event.label || old.photos < event.photos;
            let title = old.filter(holds).filter(|_| !given.contains(&event.label)).map(|old| old.title);
            let title = title.unwrap_or(event.label.clone());
            kept.insert(event.id.clone(), title.clone());
            exported.push(Exported { title, label: event.label.clone(), start, end, photos: event.photos });
        }
        exported.extend(earlier);
        Ok(Self { exported, kept, language: workspace.settings.language.clone() })
    }

    /// Notes that they have been exported.
    pub fn save(&self, workspace: &Workspace) -> Result<()> {
        file::save_json(&workspace.folder.join(FILE), &self.exported)
    }

    /// Lets every occasion have its present label again.
    pub fn clear(workspace: &Workspace) -> Result<()> {
        let path = workspace.folder.join(FILE);
        if path.exists() { Ok(std::fs::remove_file(path)?) } else { Ok(()) }
    }

    pub fn title<'a>(&'a self, event: &'a StoredEvent) -> &'a str {
        self.kept.get(&event.id).unwrap_or(&event.label)
    }

    /// The steps of the tag for a photo in some events, which are given from the outermost inward.
    pub fn tag(&self, events: &[&StoredEvent]) -> Vec<String> {
        let mut steps = Vec::new();
        for (depth, event) in events.iter().enumerate().filter(|(_, event)| !event.is_nameless()) {
            let day = event.start().map(|start| start.date());
            match day.filter(|_| depth < 2 && events[0].ordinary_year().is_some()) {
                Some(day) if event.role == Role::Day && depth == 0 => {
                    steps.extend(month(day, &self.language));
                    steps.extend(is_renamed(event, &self.language).then(|| format!("{day} {}", event.label)));
                }
                Some(day) if !is_renamed(events[0], &self.language) => steps.push(format!("{day} {}", event.label)),
                _ => steps.push(match day.filter(|_| event.role == Role::Day) {
                    Some(day) if is_renamed(event, &self.language) => format!("{day} {}", event.label),
                    Some(day) => format!("{day} {}", capitalised(&self.language.weekday(day))),
                    None => self.title(event).to_owned(),
                }),
            }
        }
        steps
    }
}

/// Where the ordinary days of a month are filed: "2024" and "2024-05 May".
pub fn month(day: NaiveDate, language: &Language) -> [String; 2] {
    [day.format("%Y").to_string(), format!("{} {}", day.format("%Y-%m"), capitalised(&language.month(day)))]
}

/// Whether a day has a label that is more than its date.
pub fn is_renamed(day: &StoredEvent, language: &Language) -> bool {
    // A day lasts past midnight, so its first photo may be of the next.
    let dates = day.start().into_iter().flat_map(|start| [Some(start.date()), start.date().pred_opt()]).flatten();
    dates.into_iter().all(|date| day.label != capitalised(&language.day_with_weekday(date)))
}
