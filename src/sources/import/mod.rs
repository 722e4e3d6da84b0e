//! Reads context into named graphs, keeping only what the photos need, and again only when that changes.

mod statements;
mod tracks;

use super::{
    Context, ContextKind, Dataset, Need, calendar,
    declaration::{Data, Source},
    features,
    online::{Gap, Online},
    osm, weather,
};
use crate::{
    graph::{
        Graph, Quads,
        terms::{self, DATA},
    },
    model::{Metres, Shot, Term, lore},
    ontology::Ontology,
};
use anyhow::{Context as _, Result};
use geo::{BoundingRect, Geometry, Intersects, MultiPolygon};
use itertools::Itertools;
use oxigraph::{
    io::{RdfFormat, RdfParser},
    model::{BlankNode, NamedNode, NamedOrBlankNode, Quad},
};
use statements::Reaches;
use std::{collections::HashMap, fmt::Debug, fs, path::Path};

/// How far around the photos a map is read: as far as the largest site that may be mapped as a point is felt.
const MAP_REACH: Metres = Metres(3_000.0);
/// Public servers are asked for less.
const ONLINE_REACH: Metres = Metres(1_000.0);

/// Brings the named graphs up to date.
pub struct Importer<'a> {
    graph: &'a Graph,
    ontology: &'a Ontology,
    /// The graphs so far.
    pub datasets: Vec<Dataset>,
    /// What the user should know.
    pub warnings: Vec<String>,
}

impl<'a> Importer<'a> {
    /// An importer that has imported nothing yet.
    pub fn new(graph: &'a Graph, ontology: &'a Ontology) -> Self {
        Self { graph, ontology, datasets: Vec::new(), warnings: Vec::new() }
    }

    /// The data and query files of the declared sources, on which a story also depends.
    pub fn files_of(ontology: &Ontology) -> Result<Vec<String>> {
        let describe = |source: Source| match &source.data {
            Data::File(path) => format!("{:?} {:?}", source.question, stamp(path)),
            _ => format!("{:?}", source.question),
        };
        Ok(Source::all(ontology)?.into_iter().map(describe).collect())
    }

    /// Imports a map, calendar or weather file. Tracks and declarations have methods of their own.
    pub fn context(&mut self, context: &Context, need: &Need) -> Result<()> {
        let (name, path, kind) = (context.graph(), context.path.as_path(), context.kind);
        match kind {
            ContextKind::Map => {
                let (want, reaches) = self.want(need, MAP_REACH);
                self.file(&name, kind, path, (&want.near, &want.tags, reaches.widths()), |warnings| {
                    let map = osm::read(path, &want)?;
                    warnings.extend(map.warnings.iter().cloned());
                    Ok(statements::map(&name, &map, &reaches))
                })
            }
            ContextKind::Calendar => self.file(&name, kind, path, need.windows(), |warnings| {
                let calendar = calendar::read(path, &need.windows())?;
                warnings.extend(calendar.warnings);
                Ok(statements::calendar(&name, &calendar.entries))
            }),
            ContextKind::Weather => self.file(&name, kind, path, need.windows(), |warnings| {
                let weather = weather::read(path)?;
                warnings.extend(weather.warnings);
                Ok(statements::weather(&name, &weather.stations, &need.windows()))
            }),
            ContextKind::Track | ContextKind::Source => Ok(()),
        }
    }

    /// Imports a track as the position at each of the shots' times.
    pub fn track(&mut self, context: &Context, shots: &[&Shot]) -> Result<()> {
        let name = context.graph();
        let need = shots
            .iter()
            .map(|shot| (shot.time.map(|time| (time.instant(), time.zone)), shot.fix().is_some()))
            .collect_vec();
        self.file(&name, context.kind, &context.path, need, |warnings| {
            tracks::statements(&name, &context.path, shots, warnings)
        })
    }

    /// Imports the files of the user's own sources, and keeps what their endpoints have answered.
    pub fn declared(&mut self) -> Result<()> {
        for source in Source::all(self.ontology)? {
            let name = source.graph();
            if let Data::Endpoint(_) = source.data {
                self.add(&name, ContextKind::Source, Vec::new())?;
            } else if let Data::File(path) = &source.data {
                let read = |_: &mut Vec<String>| match path
                    .extension()
                    .and_then(|extension| RdfFormat::from_extension(extension.to_str()?))
                {
                    Some(format)
                        if !path.extension().is_some_and(|extension| extension == "json" || extension == "txt") =>
                    {
                        rdf(&name, path, format)
                    }
                    _ => Ok(statements::features(&name, &features::read(path)?)),
                };
                self.file(&name, ContextKind::Source, path, (), read)
                    .with_context(|| format!("in the source {}", source.term))?;
            }
        }
        Ok(())
    }

    /// Asks the online services or, without them, keeps what they gave before.
    pub fn online(&mut self, online: Option<&Online>, need: &Need) -> Result<()> {
        let [map, notable, weather] =
            ["overpass", "wikidata", "open-meteo"].map(|name| NamedNode::new_unchecked(format!("{DATA}graph:{name}")));
        let Some(online) = online else {
            for (name, kind) in [(map, ContextKind::Map), (notable, ContextKind::Map), (weather, ContextKind::Weather)]
            {
                if self.graph.made_from(name.as_ref())?.is_some() {
                    self.add(&name, kind, Vec::new())?;
                }
            }
            return Ok(());
        };
        let (want, reaches) = self.want(need, ONLINE_REACH);
        let fetched = online.map(&want);
        self.warnings.extend(fetched.warnings.into_iter().chain(fetched.value.warnings.iter().cloned()));
        let mut mapped = fetched.value;
        mapped.bounds = None;
        self.fetched(&map, ContextKind::Map, statements::map(&map, &mapped, &reaches), need, fetched.failed)?;
        let fetched = online.notable(&need.places());
        self.warnings.extend(fetched.warnings);
        self.fetched(
            &notable,
            ContextKind::Map,
            statements::notable(&notable, &fetched.value, &mapped),
            need,
            fetched.failed,
        )?;
        let fetched = online.weather(&need.visits());
        self.warnings.extend(fetched.warnings);
        let mut stations = Vec::new();
        for reply in &fetched.value {
            match weather::parse_open_meteo(reply) {
                Ok(found) => stations.extend(found),
                Err(error) => self.warnings.push(format!("Open-Meteo: {error:#}")),
            }
        }
        self.fetched(
            &weather,
            ContextKind::Weather,
            statements::weather(&weather, &stations, &need.windows()),
            need,
            fetched.failed,
        )
    }

    /// Empties the graphs of context that is no longer in use.
    pub fn drop_unused(&self) -> Result<()> {
        for name in self.graph.store().named_graphs().collect::<Result<Vec<_>, _>>()? {
            if let NamedOrBlankNode::NamedNode(name) = name
                && self.graph.made_from(name.as_ref())?.is_some()
                && self.datasets.iter().all(|dataset| dataset.graph != name)
            {
                self.graph.replace_graph(&name, Vec::new(), None)?;
            }
        }
        Ok(())
    }

    fn want(&self, need: &Need, reach: Metres) -> (osm::Want, Reaches) {
        let categories = [self.ontology.descendants(lore!("Place")), self.ontology.instances(lore!("Source"))].concat();
        let radius =
            |category: &Term| Metres(self.ontology.inherited(category, lore!("radiusMetres")).unwrap_or_default());
        let tags = categories.iter().flat_map(|category| {
            self.ontology.values(category, lore!("osmTag")).map(move |tag| (tag.to_owned(), radius(category)))
        });
        let reaches = Reaches::new(tags.collect(), &need.places());
        let split = |(tag, _): (&String, _)| {
            tag.split_once('=').map(|(key, value)| (key.to_owned(), (value != "*").then(|| value.to_owned())))
        };
        let near = need.places().into_iter().map(|centre| (centre, reach)).collect();
        (osm::Want { tags: reaches.widths().iter().filter_map(split).collect(), near }, reaches)
    }

    /// Reads a file unless its graph was made from the same file and need. A file that is gone keeps its graph.
    fn file(
        &mut self,
        name: &NamedNode,
        kind: ContextKind,
        path: &Path,
        need: impl Debug,
        read: impl FnOnce(&mut Vec<String>) -> Result<Quads>,
    ) -> Result<()> {
        let old = self.graph.made_from(name.as_ref())?;
        let digest =
            blake3::hash(format!("{} {:?} {need:?}", env!("CARGO_PKG_VERSION"), stamp(path)).as_bytes()).to_string();
        if old.is_some() && !path.exists() {
            self.warnings.push(format!("{} is gone; what was read from it is kept", path.display()));
        } else if old.as_ref() != Some(&digest) {
            let (mut warnings, file) = (Vec::new(), path.display().to_string());
            let quads = read(&mut warnings)?;
            let named = |warning: String| if warning.contains(&file) { warning } else { format!("{file}: {warning}") };
            self.warnings.extend(warnings.into_iter().map(named));
            self.graph.replace_graph(name, quads.0, Some(&digest))?;
        }
        self.add(name, kind, Vec::new())
    }

    /// Stores what a service gave, and where it answered: a later run must not take the rest for empty.
    fn fetched(
        &mut self,
        name: &NamedNode,
        kind: ContextKind,
        mut quads: Quads,
        need: &Need,
        failed: Vec<Gap>,
    ) -> Result<()> {
        let answered = need.areas().filter(|cell| !failed.iter().any(|gap| gap.area.intersects(&cell.center())));
        quads.within(name.clone(), name).add("covers", terms::geometry(&MultiPolygon::from_iter(answered)));
        self.graph.replace_graph(name, quads.0, Some("online"))?;
        self.add(name, kind, failed)
    }

    fn add(&mut self, name: &NamedNode, kind: ContextKind, failed: Vec<Gap>) -> Result<()> {
        let covered = self.graph.node_in(name, name.as_str())?.text("covers").and_then(terms::parse_geometry);
        let bounds = covered.map(|area| match area {
            Geometry::MultiPolygon(cells) => cells.iter().filter_map(BoundingRect::bounding_rect).collect(),
            whole => whole.bounding_rect().into_iter().collect(),
        });
        self.datasets.retain(|dataset| dataset.graph != *name);
        self.datasets.push(Dataset { graph: name.clone(), kind, bounds, failed });
        Ok(())
    }
}

/// What changes when a file does.
pub fn stamp(path: &Path) -> Option<(u64, std::time::SystemTime)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

fn rdf(name: &NamedNode, path: &Path, format: RdfFormat) -> Result<Quads> {
    let read = || -> Result<Quads> {
        let parser = RdfParser::from_format(format).with_base_iri(format!("{}/", name.as_str()))?;
        // A feature needs an IRI, and the same one in every run.
        let mut numbers = HashMap::new();
        let mut named = |node: &BlankNode| {
            let next = numbers.len();
            terms::part(name, format!("node{}", numbers.entry(node.clone()).or_insert(next)))
        };
        let mut quads = Vec::new();
        let text = fs::read(path)?;
        for quad in parser.for_slice(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text)) {
            let mut quad = Quad { graph_name: name.clone().into(), ..quad? };
            if let NamedOrBlankNode::BlankNode(node) = &quad.subject {
                quad.subject = named(node).into();
            }
            if let oxigraph::model::Term::BlankNode(node) = &quad.object {
                quad.object = named(node).into();
            }
            quads.push(quad);
        }
        Ok(Quads(quads))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
