//! Reads the forms that make corrections, and tells whether their pages were out of date.
//!
//! A form names an event or a photo as `NAME#SEEN`, where the second part stands for what its page showed of it.

use super::{Page, Site};
use crate::{
    corrections::{Amendment, Preview},
    graph::{Record, terms::DATA},
    model::{PhotoId, fingerprint, lore},
    story::Story,
};
use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

/// What a form asks for.
pub struct Asked {
    pub amendment: Amendment,
    events: Vec<(String, String)>,
    /// With the local time that was shown.
    photos: Vec<(PhotoId, String)>,
}

/// What a page shows of an event, given as JSON, in a few characters.
pub fn seen(event: &Value) -> String {
    let shown = [&event["label"], &event["types"][0], &event["place"], &event["photos"], &event["start"]];
    fingerprint(&shown.map(Value::to_string)).to_hex()[..12].to_owned()
}

impl Asked {
    /// Whether the story has changed in what the form's page showed.
    pub fn is_stale(&self, story: Story) -> Result<bool> {
        let has_changed =
            |(id, shown): &(String, String)| story.find_event(id).ok().is_none_or(|it| seen(&json!(it)) != *shown);
        for (photo, shown) in &self.photos {
            if story.value::<String>(Record::iri(*photo).as_str(), lore::localTime)?.as_ref() != Some(shown) {
                return Ok(true);
            }
        }
        Ok(self.events.iter().any(has_changed))
    }
}

impl Site {
    /// What the fields of a page's form ask for.
    pub fn asked(&self, fields: &[(String, String)]) -> Result<Asked> {
        let (mut events, mut photos) = (Vec::new(), Vec::new());
        let mut event = |text: &str| match text.strip_prefix(DATA).and(text.rsplit_once('#')) {
            Some((id, shown)) => {
                events.push((id.to_owned(), shown.to_owned()));
                Value::from(id)
            }
            None => text.into(),
        };
        // Pages know a photo by its identifier, and people by its path.
        let mut photo = |text: &str| {
            let (name, shown) = text.split_once('#').map_or((text, None), |(name, shown)| (name, Some(shown)));
            match name.parse::<PhotoId>() {
                Ok(id) if id.to_string() == name => {
                    photos.extend(shown.map(|shown| (id, shown.to_owned())));
                    self.story().path_of(id).map(Value::from)
                }
                _ => Ok(text.trim().into()),
            }
        };
        let (mut all_events, mut all_photos, mut seconds) = (Vec::new(), Vec::new(), 0_i64);
        let mut form = Map::new();
        for (name, text) in fields {
            let unit = [("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1)];
            let number = || format!("`{text}` is no number of {name}");
            match name.as_str() {
                "events" => all_events.push(event(text)),
                "event" => drop(form.insert(name.clone(), event(text))),
                "photos" => all_photos.push(photo(text)?),
                "photo" | "other" | "device" => drop(form.insert(name.clone(), photo(text)?)),
                "latitude" | "longitude" => {
                    let degrees: f64 = text.trim().parse().with_context(|| format!("`{text}` is no {name}"))?;
                    form.insert(name.clone(), degrees.into());
                }
                // A browser leaves out the seconds when they are zero.
                "time" if text.len() == 16 => drop(form.insert(name.clone(), format!("{text}:00").into())),
                "from" | "to" | "days" | "hours" | "minutes" | "seconds" if text.trim().is_empty() => {}
                _ => match unit.iter().find(|(unit, _)| unit == name) {
                    Some((_, length)) => {
                        seconds += i64::from(text.trim().parse::<u16>().with_context(number)?) * length;
                        let is_fast = fields.iter().any(|(name, text)| name == "clock" && text == "fast");
                        form.insert("seconds".into(), if is_fast { -seconds } else { seconds }.into());
                    }
                    None => drop(form.insert(name.clone(), text.as_str().into())),
                },
            }
        }
        let is_offset = form.get("action").is_some_and(|action| action == "offset" || action == "nudge");
        anyhow::ensure!(!is_offset || form.contains_key("seconds"), "say how far the clock was behind or ahead");
        form.insert("events".into(), all_events.into());
        form.insert("photos".into(), all_photos.into());
        let amendment = serde_json::from_value(form.into()).context("the form cannot be read")?;
        Ok(Asked { amendment, events, photos })
    }

    /// The page that asks before a large change, and posts the same fields again. A small change has none.
    pub fn question(&self, asked: &Asked, fields: &[(String, String)]) -> Result<Option<Page>> {
        let Preview { correction, impact } = asked.amendment.interpret(&self.workspace)?;
        let is_pair = correction.action.is_of_clock() && correction.groups.len() == 2;
        let pair = correction.groups.iter().flatten().filter(|_| is_pair).map(|photo| &photo.id);
        let fields: Vec<_> = fields.iter().filter(|(name, _)| name != "ask").collect();
        let (summary, pair) = (&correction.summary, Vec::from_iter(pair));
        let data = |impact| json!({ "summary": summary, "impact": impact, "pair": pair, "fields": fields });
        Ok(impact.map(|impact| Page::new("question.html", data(impact))))
    }
}
