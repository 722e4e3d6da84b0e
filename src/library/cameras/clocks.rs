//! The verdicts on the clocks, as the graph holds them.

use crate::{graph::terms::core, library::Library};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::{NamedNode, vocab::rdf};
use serde::Serialize;

/// One device's clock during one occasion.
#[derive(Clone, Debug, Serialize)]
pub struct ClockView {
    /// The occasion's label.
    pub occasion: String,
    /// The occasion's IRI.
    pub occasion_id: String,
    /// The device.
    pub device: String,
    /// How many photos the clock timed.
    pub photos: usize,
    /// `reference`, `agrees`, `repaired`, `set`, `cannot-tell` or `no-clock`.
    pub status: String,
    /// The seconds that are added to it.
    pub offset_s: i64,
    /// The same as days, hours, minutes and seconds.
    pub offset: String,
    /// About one standard deviation of the measured offset, in seconds.
    pub uncertainty_s: Option<i64>,
    /// The kinds of evidence.
    pub basis: Vec<String>,
    /// Paths of one of its photos and of another device's from the same moment.
    pub pairs: Vec<[String; 2]>,
}

impl Library {
    /// Each device's clock in each occasion.
    pub fn clocks(&self) -> Result<Vec<ClockView>> {
        let view = |iri: &NamedNode| {
            let node = self.graph.node(iri.as_str())?;
            let path = |pair: &str, side: &str| {
                anyhow::Ok(
                    self.graph
                        .node(self.graph.node(pair)?.text(side).unwrap_or_default())?
                        .get("path")
                        .unwrap_or_default(),
                )
            };
            let (occasion, offset_s) =
                (node.text("occasion").unwrap_or_default(), node.get::<i64>("offsetSeconds").unwrap_or_default());
            let (days, rest) = (offset_s.abs() / 86_400, offset_s.abs() % 86_400);
            let days = if days > 0 { format!("{days}d ") } else { String::new() };
            let view = ClockView {
                occasion: self.label(occasion)?,
                occasion_id: occasion.to_owned(),
                device: self.label(node.text("clockOf").unwrap_or_default())?,
                photos: node.get("size").unwrap_or_default(),
                status: node.get("status").unwrap_or_default(),
                offset_s,
                offset: format!(
                    "{}{days}{}:{:02}:{:02}",
                    if offset_s < 0 { '-' } else { '+' },
                    rest / 3600,
                    rest / 60 % 60,
                    rest % 60
                ),
                uncertainty_s: node.get("uncertaintySeconds"),
                basis: node.all("basis").into_iter().map(String::from).collect(),
                pairs: node
                    .all("pair")
                    .into_iter()
                    .map(|pair| anyhow::Ok([path(pair, "ownPhoto")?, path(pair, "otherPhoto")?]))
                    .try_collect()?,
            };
            anyhow::Ok((self.graph.node(occasion)?.get::<String>("localStart"), view))
        };
        let mut views: Vec<_> = self.graph.subjects(rdf::TYPE, &core("Clock"))?.iter().map(view).try_collect()?;
        views.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(views.into_iter().map(|(_, view)| view).collect())
    }
}
