//! The homes of a library, with their dates and evidence.

use super::Story;
use crate::{
    graph::Record,
    model::{Position, counted},
    occasions::{FoundHome, Home, Homes},
    sources::gazetteer,
    workspace::Settings,
};
use anyhow::Result;
use chrono::{Datelike, NaiveDate};
use itertools::Itertools;
use serde::Serialize;

/// One home.
#[derive(Clone, Debug, Serialize)]
pub struct HomeView {
    /// The town that it is in or near.
    pub town: Option<String>,
    /// Its country.
    pub country: Option<String>,
    /// Degrees north. A found home is known to about a kilometre.
    pub latitude: f64,
    /// Degrees east.
    pub longitude: f64,
    /// The first day with photos there, or the one that the user stated.
    pub from: Option<NaiveDate>,
    /// The same for the last day.
    pub to: Option<NaiveDate>,
    /// `main`, `second` or `stated`.
    pub kind: &'static str,
    /// The days with photos in its town, for a home that was found.
    pub days: Option<usize>,
    /// Why it counts as a home, in words.
    pub evidence: String,
}

impl HomeView {
    fn stated(home: &Home) -> Self {
        let evidence = "stated by you".to_owned();
        Self { from: home.from, to: home.to, kind: "stated", evidence, ..Self::at(home.position()) }
    }

    /// `None` if the user has stated homes for all of its days.
    fn found(home: &FoundHome, stated: &[Home]) -> Option<Self> {
        let days = home.days.iter().filter(|&&day| !stated.iter().any(|other| other.holds(day))).collect_vec();
        let months = days.iter().map(|day| (day.year(), day.month())).dedup().count();
        let share = if home.is_second { "a quarter of the time or more" } else { "more of the time than elsewhere" };
        Some(Self {
            from: Some(**days.first()?),
            to: Some(**days.last()?),
            kind: if home.is_second { "second" } else { "main" },
            days: Some(days.len()),
            evidence: format!("photos on {} in {}, and {share}", counted(days.len(), "day"), counted(months, "month")),
            ..Self::at(home.position)
        })
    }

    fn at(position: Position) -> Self {
        let (town, country) = gazetteer::locality(position).map(|it| (it.town, it.country)).unwrap_or_default();
        let Position { latitude, longitude } = position;
        Self { town, country, latitude, longitude, from: None, to: None, kind: "", days: None, evidence: String::new() }
    }
}

impl Story<'_> {
    /// The homes from which trips are told, by their first day. Declared occasions have no part in finding them.
    pub fn homes(&self, stated: &[Home], settings: &Settings) -> Result<Vec<HomeView>> {
        let records = self.graph.records()?;
        let undeclared = records.iter().filter(|record| settings.occasion_of(record).is_none());
        let homes = Homes::find(&undeclared.map(Record::shot).collect_vec(), stated);
        let found = homes.found.iter().filter_map(|home| HomeView::found(home, stated));
        let translate = |home: HomeView| {
            let [town, _, country] = gazetteer::translated([home.town, None, home.country], &settings.language);
            HomeView { town, country, ..home }
        };
        Ok(stated.iter().map(HomeView::stated).chain(found).map(translate).sorted_by_key(|home| home.from).collect())
    }
}
