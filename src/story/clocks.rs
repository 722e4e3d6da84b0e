//! The verdicts on the clocks, as the graph holds them.

use super::{Member, Story};
use crate::{
    clocks::{Clock, Status},
    graph::{
        Node, Quads, Record,
        terms::{iri, part},
    },
    model::{PhotoId, Shot, Term, lore},
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::{Literal, NamedNode, NamedNodeRef, vocab::rdf};
use serde::Serialize;

/// One device's clock during one occasion, or one ordinary day on which it was repaired.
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
    /// One of its photos, if its device has several clocks.
    #[serde(skip)]
    pub(crate) member: Option<PhotoId>,
}

/// The clocks of an occasion's devices as RDF.
pub fn write_clocks(clocks: &[Clock], shots: &[Shot], occasion: &NamedNode) -> Quads {
    let mut quads = Quads::default();
    let photo = |shot: usize| Record::iri(shots[shot].photo.id);
    // A device's only clock has all its photos, so they are not listed.
    let counts = clocks.iter().map(|clock| &clock.device).counts();
    for (at, clock) in clocks.iter().enumerate() {
        let node = part(occasion, format!("clock{at:03}"));
        let pairs = (0..clock.pairs.len()).map(|rank| part(&node, rank)).collect_vec();
        quads
            .about(&node)
            .a(lore::Clock)
            .add(lore::occasion, occasion.clone())
            .add(lore::clockOf, Record::device_iri(&clock.device))
            .values(lore::size, [clock.shots.len() as i64])
            .values(lore::status, [clock.status.to_string()])
            .values(lore::offsetSeconds, [clock.correction.num_seconds()])
            .values(lore::uncertaintySeconds, clock.uncertainty.map(|uncertainty| uncertainty.num_seconds()))
            .values(lore::basis, clock.basis.iter().map(ToString::to_string))
            .each(lore::pair, pairs.iter().cloned())
            .each(lore::member, clock.shots.iter().filter(|_| counts[&clock.device] > 1).map(|&shot| photo(shot)));
        for (pair, &(own, other)) in pairs.iter().zip(&clock.pairs) {
            quads.about(pair).add(lore::ownPhoto, photo(own)).add(lore::otherPhoto, photo(other));
        }
    }
    quads
}

impl Story<'_> {
    /// Each device's clock in each occasion.
    pub fn clocks(&self) -> Result<Vec<ClockView>> {
        self.clocks_in_order(&self.graph.subjects(rdf::TYPE, &iri(lore::Clock))?)
    }

    /// The clocks that were found to be wrong, and corrected.
    pub fn repaired_clocks(&self) -> Result<Vec<ClockView>> {
        self.clocks_in_order(&self.graph.subjects(lore::status, &Literal::from(Status::Repaired.to_string()))?)
    }

    fn clocks_in_order(&self, clocks: &[NamedNode]) -> Result<Vec<ClockView>> {
        let view = |iri: &NamedNode| {
            let clock = self.clock(&self.graph.node(iri.as_str())?)?;
            anyhow::Ok((self.value::<String>(&clock.occasion_id, lore::localStart)?, clock))
        };
        let mut views: Vec<_> = clocks.iter().map(view).try_collect()?;
        views.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(views.into_iter().map(|(_, view)| view).collect())
    }

    /// The clocks of the occasion with this IRI.
    pub fn clocks_of(&self, occasion: &str) -> Result<Vec<ClockView>> {
        let parts = self.graph.subjects(lore::occasion, NamedNodeRef::new_unchecked(occasion))?;
        let nodes = parts.iter().map(|part| self.graph.node(part.as_str()));
        nodes.filter_ok(|node| node.is_a(lore::Clock)).map(|node| self.clock(&node?)).collect()
    }

    /// The clock that timed a photo of an occasion or an ordinary day, with its photos if the device has several.
    pub fn clock_of(&self, photo: &Member, whole: &NamedNode) -> Result<Option<(ClockView, Vec<PhotoId>)>> {
        for part in self.graph.subjects(lore::occasion, whole)? {
            let node = self.graph.node(part.as_str())?;
            if node.is_a(lore::Clock) && node.text(lore::clockOf) == photo.device.as_deref() {
                let members = node.all(lore::member).into_iter().filter_map(Record::id_of).collect_vec();
                if members.is_empty() || members.contains(&photo.id) {
                    return Ok(Some((self.clock(&node)?, members)));
                }
            }
        }
        Ok(None)
    }

    fn clock(&self, node: &Node) -> Result<ClockView> {
        let path = |pair: &str, side: &Term| {
            let photo: String = self.value(pair, side)?.unwrap_or_default();
            anyhow::Ok(self.graph.node(&photo)?.get(lore::path).unwrap_or_default())
        };
        let pair = |pair: &str| anyhow::Ok([path(pair, lore::ownPhoto)?, path(pair, lore::otherPhoto)?]);
        let (occasion, offset_s) =
            (node.text(lore::occasion).unwrap_or_default(), node.get(lore::offsetSeconds).unwrap_or_default());
        Ok(ClockView {
            occasion: self.label(occasion)?,
            occasion_id: occasion.to_owned(),
            device: self.label(node.text(lore::clockOf).unwrap_or_default())?,
            photos: node.get(lore::size).unwrap_or_default(),
            status: node.get(lore::status).unwrap_or_default(),
            offset_s,
            offset: offset(offset_s),
            uncertainty_s: node.get(lore::uncertaintySeconds),
            basis: node.all(lore::basis).into_iter().map(String::from).collect(),
            member: node.all(lore::member).into_iter().find_map(Record::id_of),
            pairs: node.all(lore::pair).into_iter().map(pair).try_collect()?,
        })
    }
}

/// "-2d 4:00:05".
fn offset(seconds: i64) -> String {
    let (sign, days, rest) = (if seconds < 0 { '-' } else { '+' }, seconds.abs() / 86_400, seconds.abs() % 86_400);
    let days = if days > 0 { format!("{days}d ") } else { String::new() };
    format!("{sign}{days}{}:{:02}:{:02}", rest / 3600, rest / 60 % 60, rest % 60)
}
