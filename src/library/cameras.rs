//! Several cameras at one occasion: their clocks, the sub-events that they share, and enrichment.

use super::{Library, pipeline::Group, resolve_gone};
use crate::{
    contextualize::{self, Collection, Kind, Match, Matcher, SubEvent},
    graph::{
        Quads, Record,
        terms::{self, core, part, score},
    },
    model::{LocalTime, Span},
    narrate::{Event, Story, narrate},
    vision::Look,
};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use oxigraph::model::{NamedNode, vocab::rdf};
use serde::Serialize;
use std::{fs, path::Path};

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

/// A photo that enrichment adds.
#[derive(Clone, Debug, Serialize)]
pub struct AddedView {
    /// The file.
    pub path: String,
    /// `similar` if the seed has its sub-event, and otherwise `different`.
    pub kind: &'static str,
    /// Its corrected local time.
    pub time: Option<String>,
    /// Why it was chosen.
    pub reason: String,
}

/// A sub-event of the seed and one of another gallery that match.
#[derive(Clone, Debug, Serialize)]
pub struct MatchView {
    /// The seed's photos.
    pub seed: Vec<String>,
    /// The other gallery's.
    pub archive: Vec<String>,
    /// Their distance.
    pub distance: f64,
}

/// What enrichment proposes.
#[derive(Clone, Debug, Serialize)]
pub struct Enriched {
    /// The added photos, in true order.
    pub added: Vec<AddedView>,
    /// The seed's matches.
    pub matches: Vec<MatchView>,
    /// How many similar photos were asked for and could not be found.
    pub missing_similar: usize,
    /// The same for different ones.
    pub missing_different: usize,
    /// The seed's photos and the added ones together, in true order.
    pub collection: Vec<String>,
}

/// A group as the second paper sees it.
pub(super) struct Galleries<'a> {
    group: &'a Group<'a>,
    numbers: Vec<usize>,
    events: Vec<Option<usize>>,
    looks: &'a [Option<Look>],
}

impl<'a> Galleries<'a> {
    /// Each device is a gallery, except that the seed's photos are gallery 0 whatever took them.
    pub fn new(
        group: &'a Group<'a>,
        story: &Story,
        looks: &'a [Option<Look>],
        is_seed: impl Fn(usize) -> bool,
    ) -> Self {
        let devices =
            group.shots.iter().sorted_by_key(|shot| &shot.photo.path).map(|shot| &shot.device).unique().collect_vec();
        let numbers = group.shots.iter().enumerate().map(|(at, shot)| {
            if is_seed(at) {
                0
            } else {
                1 + devices.iter().position(|device| **device == shot.device).unwrap_or_default()
            }
        });
        let mut events = vec![None; group.shots.len()];
        for (number, event) in story.roots.iter().flat_map(Event::walk).filter(|event| event.tag.is_some()).enumerate()
        {
            event.all_shots().for_each(|shot| events[shot] = events[shot].or(Some(number)));
        }
        Self { group, numbers: numbers.collect(), events, looks }
    }

    pub fn collection(&self) -> Collection<'_> {
        let concepts = self.group.pixels.as_ref().map_or(&[][..], |pixels| pixels.concepts());
        Collection {
            shots: &self.group.shots,
            galleries: &self.numbers,
            looks: self.looks,
            concepts,
            events: &self.events,
        }
    }

    fn matched(&self) -> (Vec<SubEvent>, Vec<Match>) {
        let collection = self.collection();
        let sub_events = contextualize::sub_events(&collection);
        let matches = contextualize::matches(&collection, &sub_events, Matcher::default_for(&collection));
        (sub_events, matches)
    }
}

/// An occasion's clocks and matches as RDF.
pub(super) fn record_cameras(group: &Group, story: &Story, occasion: &NamedNode) -> Quads {
    let mut quads = Quads::default();
    let photo = |shot: usize| Record::iri(group.shots[shot].photo.id);
    for (at, clock) in group.clocks.iter().enumerate() {
        let node = part(occasion, format!("clock{at:03}"));
        let pairs = (0..clock.pairs.len()).map(|rank| part(&node, rank)).collect_vec();
        quads
            .about(&node)
            .a("Clock")
            .add("occasion", occasion.clone())
            .add("clockOf", Record::device_iri(&clock.device))
            .values("size", [clock.shots.len() as i64])
            .values("status", [clock.status.to_string()])
            .values("offsetSeconds", [clock.correction.num_seconds()])
            .values("uncertaintySeconds", clock.uncertainty.map(|uncertainty| uncertainty.num_seconds()))
            .values("basis", clock.basis.iter().map(ToString::to_string))
            .each("pair", pairs.iter().cloned());
        for (pair, &(own, other)) in pairs.iter().zip(&clock.pairs) {
            quads.about(pair).add("ownPhoto", photo(own)).add("otherPhoto", photo(other));
        }
    }
    if group.shots.iter().map(|shot| &shot.device).all_equal() {
        return quads;
    }
    let (sub_events, matches) = Galleries::new(group, story, &group.looks, |_| false).matched();
    let node = |at: usize| part(occasion, format!("subevent-{}", group.shots[sub_events[at].shots[0]].photo.id));
    for at in matches.iter().flat_map(|found| [found.a, found.b]).sorted_by_key(|&at| node(at)).dedup() {
        let shots = &sub_events[at].shots;
        let span = Span::of(shots.iter().filter_map(|&shot| group.shots[shot].time));
        quads
            .about(&node(at))
            .a("SubEvent")
            .add("occasion", occasion.clone())
            .add("gallery", Record::device_iri(&group.shots[shots[0]].device))
            .each("start", span.map(|span| terms::zoned(span.start.time)))
            .each("end", span.map(|span| terms::zoned(span.end.time)))
            .each("member", shots.iter().map(|&shot| photo(shot)));
    }
    for (at, found) in matches.iter().enumerate() {
        quads
            .about(&part(occasion, format!("match{at}")))
            .a("Match")
            .each("matches", [node(found.a), node(found.b)])
            .add("distance", score(found.distance));
    }
    quads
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

    /// Adds `a` times as many photos as the seed folder has, from the other galleries of its occasion: the share `b` from
    /// sub-events that the seed has, and the rest from those that it missed.
    pub fn enrich(&self, seed: &Path, a: f64, b: f64) -> Result<Enriched> {
        ensure!(a > 0.0 && a <= 1_000.0, "a is {a}, and must lie above 0 and at most at 1000");
        ensure!((0.0..=1.0).contains(&b), "b is {b}, and must lie between 0 and 1");
        let (seed, ontology, records) = (resolve_gone(seed)?, self.settings.ontology()?, self.graph.records()?);
        self.with_groups(&ontology, &records, false, |captures, groups, bucket| {
            let is_seed = |group: &Group, shot: usize| {
                records[captures.records[group.members[shot]]].files.iter().any(|file| file.path.starts_with(&seed))
            };
            let seeded = |group: &&Group| (0..group.shots.len()).filter(|&shot| is_seed(group, shot)).count();
            ensure!(
                groups.iter().any(|group| seeded(&group) > 0),
                "the library has no photos under {}",
                seed.display()
            );
            let group =
                groups.iter().filter(|group| group.domain.root.is_some() && seeded(group) > 0).max_by_key(seeded);
            let group = group.with_context(|| {
                format!(
                    "the photos under {} are in no occasion; narrate them with the others and --domain",
                    seed.display()
                )
            })?;
            let story = narrate(group.occasion(&ontology), Some(bucket));
            let looks = self.looks_of(group)?;
            let galleries = Galleries::new(group, &story, &looks, |shot| is_seed(group, shot));
            let (sub_events, matches) = galleries.matched();
            let found = contextualize::enrich(&galleries.collection(), &sub_events, &matches, 0, a, b);
            let path = |shot: usize| group.shots[shot].photo.path.to_string_lossy().into_owned();
            let order = |shot: &usize| {
                (
                    group.shots[*shot].time.is_none(),
                    group.shots[*shot].time.map(LocalTime::instant),
                    &group.shots[*shot].photo.path,
                )
            };
            let paths = |at: usize| sub_events[at].shots.iter().map(|&shot| path(shot)).collect();
            let sides = matches
                .iter()
                .flat_map(|found| [(found.a, found.b, found.distance), (found.b, found.a, found.distance)]);
            let all = (0..group.shots.len())
                .filter(|&shot| is_seed(group, shot))
                .chain(found.added.iter().map(|added| added.shot));
            let view = |added: &contextualize::Added| AddedView {
                path: path(added.shot),
                kind: if added.kind == Kind::Similar { "similar" } else { "different" },
                time: group.shots[added.shot].time.map(super::photos::written),
                reason: added.reason.clone(),
            };
            Ok(Enriched {
                added: found.added.iter().sorted_by_key(|added| order(&added.shot)).map(view).collect(),
                matches: sides
                    .filter(|side| sub_events[side.0].gallery == 0)
                    .map(|(own, other, distance)| MatchView { seed: paths(own), archive: paths(other), distance })
                    .collect(),
                missing_similar: found.shortfall(Kind::Similar),
                missing_different: found.shortfall(Kind::Different),
                collection: all.sorted_by_key(order).map(path).collect(),
            })
        })
    }

    /// A group's looks, decoding the pictures if the image model has not.
    pub(super) fn looks_of(&self, group: &Group) -> Result<Vec<Option<Look>>> {
        if group.looks.is_empty() {
            self.look(&group.shots.iter().map(|shot| shot.photo).collect_vec(), None)
        } else {
            Ok(group.looks.clone())
        }
    }
}

impl Enriched {
    /// Copies or links the collection into a new or empty folder, numbered in true order.
    pub fn gather(&self, folder: &Path, as_links: bool) -> Result<()> {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        ensure!(folder.read_dir()?.next().is_none(), "{} is not empty", folder.display());
        let width = self.collection.len().to_string().len();
        for (number, path) in (1..).zip(self.collection.iter().map(Path::new)) {
            let target = folder.join(format!("{number:0width$}-{}", path.file_name().unwrap_or_default().display()));
            let done =
                if as_links { std::os::unix::fs::symlink(path, &target) } else { fs::copy(path, &target).map(drop) };
            done.with_context(|| format!("cannot put {} in {}", path.display(), folder.display()))?;
        }
        Ok(())
    }
}
