//! The library by year.

use super::{
    NotFound, Site,
    index::Frame,
    paged,
    story::{PHOTOS_A_PAGE, strip},
};
use crate::{
    graph::{Record, terms::core},
    library::EventView,
    pages::Page,
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::vocab::rdf;
use rustc_hash::FxHashSet;
use serde_json::json;
use std::cmp::Reverse;

/// Earlier years are added to a page until it has this many cards.
const CARDS: usize = 36;

impl Site {
    /// Occasions, and months of ordinary days, from a year backwards. By default the year is the latest.
    pub fn years(&self, latest: Option<&str>) -> Result<Page> {
        let year_of = |event: &EventView| start_of(event, 4).unwrap_or("undated").to_owned();
        let roots = self.index.events.iter().filter(|event| event.is_occasion || event.parent.is_none());
        let roots = roots.sorted_by_key(|event| Reverse(&event.start)).collect_vec();
        let years = roots.chunk_by(|a, b| start_of(a, 4) == start_of(b, 4)).collect_vec();
        let first = match latest {
            None => 0,
            Some(year) => years
                .iter()
                .position(|events| year_of(events[0]) == year)
                .ok_or_else(|| NotFound(format!("photos from {year}")))?,
        };
        let photos = |events: &[&EventView]| {
            events.iter().filter(|event| event.parent.is_none()).map(|event| event.photos).sum::<usize>()
        };
        let (mut shown, mut cards) = (Vec::new(), 0);
        for events in &years[first..] {
            if cards >= CARDS {
                break;
            }
            let (occasions, days): (Vec<&EventView>, Vec<_>) =
                events.iter().partition(|event| event.is_occasion || event.start.is_none());
            let months = days.chunk_by(|a, b| start_of(a, 7) == start_of(b, 7)).map(|days| {
                let busiest = days.iter().max_by_key(|day| day.photos);
                json!({ "id": start_of(days[0], 7), "days": days.len(), "photos": photos(days), "busiest": busiest })
            });
            let months = months.collect_vec();
            cards += occasions.len() + months.len();
            shown.push(
                json!({ "name": year_of(events[0]), "photos": photos(events), "occasions": occasions, "months": months }),
            );
        }
        let data = json!({
            "all_years": years.iter().map(|events| year_of(events[0])).collect_vec(),
            "earlier": years.get(first + shown.len()).map(|events| year_of(events[0])),
            "years": shown,
            "photos": photos(&roots),
            "occasions": roots.iter().filter(|event| event.is_occasion).count(),
        });
        Ok(Page::new("library.html", data))
    }

    /// The ordinary days of a month such as `2021-09`.
    pub fn month(&self, month: &str) -> Result<Page> {
        let is_in =
            |event: &EventView| event.parent.is_none() && !event.is_occasion && start_of(event, 7) == Some(month);
        let days = self.index.events.iter().positions(is_in).collect_vec();
        if days.is_empty() {
            return Err(NotFound(format!("ordinary days in {month}")).into());
        }
        let branches = self.index.branches(&self.library, &days)?;
        Ok(Page::new("story.html", json!({ "month": format!("{month}-01"), "branches": branches })))
    }

    /// The photos that are in no event.
    pub fn unsorted(&self, page: usize) -> Result<Page> {
        let (frames, pager) = paged(self.strays()?, page, PHOTOS_A_PAGE);
        Ok(Page::new("story.html", json!({ "own": strip(frames, PHOTOS_A_PAGE), "pager": pager })))
    }

    pub(super) fn strays(&self) -> Result<&Vec<Frame>> {
        self.strays.get(|| {
            let placed: FxHashSet<_> = self.library.matching("witnesses", |_| true)?.into_iter().collect();
            let photos = self.library.graph.subjects(rdf::TYPE, &core("Photo"))?;
            let strays = photos.iter().filter(|photo| !placed.contains(*photo));
            self.index.frames(&self.library, strays.filter_map(|photo| Record::id_of(photo.as_str())))
        })
    }
}

/// The first characters of an event's start: four for its year, seven for its month.
fn start_of(event: &EventView, length: usize) -> Option<&str> {
    event.start.as_ref()?.get(..length)
}
