//! The library by year.

use super::{
    Page, Site, paged,
    timeline::{PHOTOS_A_PAGE, strip},
    tree::Frame,
};
use crate::{error::LibraryError, story::StoredEvent};
use anyhow::Result;
use chrono::Datelike;
use itertools::Itertools;
use serde_json::json;
use std::cmp::Reverse;

/// Earlier years are added to a page until it has this many cards.
const CARDS: usize = 36;

impl Site {
    /// Occasions, and months of ordinary days, from a year backwards. By default the year is the latest.
    pub fn years(&self, latest: Option<&str>) -> Result<Page> {
        let year_of = |event: &StoredEvent| year(event).map_or("undated".to_owned(), |year| year.to_string());
        let roots = self.tree.events.iter().filter(|event| event.is_occasion() || event.parent.is_none());
        let roots = roots.sorted_by_key(|event| Reverse(event.start())).collect_vec();
        let years = roots.chunk_by(|a, b| year(a) == year(b)).collect_vec();
        let first = match latest {
            None => 0,
            Some(year) => years
                .iter()
                .position(|events| year_of(events[0]) == year)
                .ok_or_else(|| LibraryError::NotFound(format!("photos from {year}")))?,
        };
        let photos = |events: &[&StoredEvent]| {
            events.iter().filter(|event| event.parent.is_none()).map(|event| event.photos).sum::<usize>()
        };
        let (mut shown, mut cards) = (Vec::new(), 0);
        for events in &years[first..] {
            if cards >= CARDS {
                break;
            }
            let (occasions, days): (Vec<&StoredEvent>, Vec<_>) =
                events.iter().partition(|event| event.is_occasion() || event.span.is_none());
            let months = days.chunk_by(|a, b| month_of(a) == month_of(b)).map(|days| {
                let busiest = days.iter().max_by_key(|day| day.photos);
                json!({ "id": month_of(days[0]), "days": days.len(), "photos": photos(days), "busiest": busiest })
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
            "occasions": roots.iter().filter(|event| event.is_occasion()).count(),
        });
        Ok(Page::new("library.html", data))
    }

    /// The ordinary days of a month such as `2021-09`.
    pub fn month(&self, month: &str) -> Result<Page> {
        let is_ordinary = |event: &StoredEvent| event.parent.is_none() && !event.is_occasion();
        let is_in = |event: &StoredEvent| is_ordinary(event) && month_of(event).as_deref() == Some(month);
        let events = &self.tree.events;
        let days = events.iter().positions(is_in).collect_vec();
        if days.is_empty() {
            return Err(LibraryError::NotFound(format!("ordinary days in {month}")).into());
        }
        let branches = self.tree.branches(&self.workspace, &days)?;
        let link = |day: &StoredEvent| {
            let name = day.start()?.format("%B %Y").to_string();
            is_ordinary(day).then(|| json!({ "address": month_of(day).map(|id| format!("/month/{id}")), "name": name }))
        };
        let around = json!({
            "previous": events[..days[0]].iter().rev().find_map(link),
            "next": events[days[days.len() - 1] + 1..].iter().find_map(link),
        });
        Ok(Page::new("story.html", json!({ "month": format!("{month}-01"), "branches": branches, "around": around })))
    }

    /// The photos that are in no event.
    pub fn unsorted(&self, page: usize) -> Result<Page> {
        let (frames, pager) = paged(self.strays()?, page, PHOTOS_A_PAGE);
        Ok(Page::new("story.html", json!({ "own": strip(frames, PHOTOS_A_PAGE), "pager": pager })))
    }

    pub(super) fn strays(&self) -> Result<&Vec<Frame>> {
        self.strays.get(|| self.tree.frames(&self.workspace, self.story().unsorted_photos()?.into_iter()))
    }
}

fn year(event: &StoredEvent) -> Option<i32> {
    event.start().map(|start| start.year())
}

/// The month in which an event starts, as its page's address has it.
fn month_of(event: &StoredEvent) -> Option<String> {
    event.start().map(|start| start.format("%Y-%m").to_string())
}
