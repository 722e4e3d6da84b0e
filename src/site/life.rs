//! The pages that look across a whole library: its people, its places and its yearly occasions. Each shows the rows of
//! the named queries that it links to.

use super::{Page, Site};
use crate::{
    graph::{Record, terms},
    sparql::{QueryOptions, named_or_literal, run_query},
};
use anyhow::{Result, bail};
use itertools::Itertools;
use oxigraph::sparql::QueryResults;
use serde_json::{Map, Value, json};

/// The page of places lists this many venues.
const VENUES: usize = 60;

impl Site {
    /// Everyone with a face tag or in an event.
    pub fn people(&self) -> Result<Page> {
        let mut people = self.rows("companions")?;
        for person in &mut people {
            let is_tagged = |names: &[String]| names.iter().any(|name| person["person"] == **name);
            let photos = self.photos()?.iter().filter(|photo| is_tagged(&photo.people));
            let portrait = photos.max_by_key(|it| (it.people.len() == 1, it.rating, it.days.map(|days| days.first)));
            person["portrait"] = json!(portrait.map(|photo| Record::iri(photo.id).into_string()));
        }
        Ok(Page::new("people.html", json!({ "people": people })))
    }

    /// The countries, the days away in each year, and the venues.
    pub fn places(&self) -> Result<Page> {
        let venues = self.rows("places")?.into_iter().take(VENUES).collect_vec();
        let data = json!({ "countries": self.rows("countries")?, "years": self.rows("days-away")?, "venues": venues });
        Ok(Page::new("places.html", data))
    }

    /// Each series of occasions, with the latest first.
    pub fn yearly(&self) -> Result<Page> {
        let rows = self.rows("series")?;
        let series = rows.chunk_by(|a, b| a["series"] == b["series"]).map(|rows| {
            let events = rows.iter().rev().filter_map(|row| self.tree.at(row["event"].as_str()?));
            json!({ "name": rows[0]["series"], "occasions": events.map(|at| &self.tree.events[at]).collect_vec() })
        });
        Ok(Page::new("yearly.html", json!({ "series": series.collect_vec() })))
    }

    /// A named query's rows, as objects of texts and whole numbers.
    fn rows(&self, name: &str) -> Result<Vec<Value>> {
        let query = named_or_literal(name)?;
        let QueryResults::Solutions(rows) = run_query(&self.workspace.graph, query, &QueryOptions::default())? else {
            bail!("the query `{name}` gives no rows");
        };
        let cell = |term: &oxigraph::model::Term| match term {
            oxigraph::model::Term::Literal(literal) if literal.datatype() == oxigraph::model::vocab::xsd::INTEGER => {
                json!(literal.value().parse::<i64>().ok())
            }
            _ => terms::text(term).into(),
        };
        let object = |row: oxigraph::sparql::QuerySolution| {
            Value::from(row.iter().map(|(name, term)| (name.as_str().to_owned(), cell(term))).collect::<Map<_, _>>())
        };
        Ok(rows.map_ok(object).try_collect()?)
    }
}
