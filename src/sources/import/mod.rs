//! Reads context into named graphs, keeping only what the photos need, and again only when that changes.

mod own;
mod services;
mod statements;
mod tracks;

pub use own::rdf_format;
pub use tracks::OccasionShots;

use super::{
    Context, ContextKind, Dataset, Need, calendar,
    dataset::Areas,
    declaration::{Data, Source},
    osm, weather,
};
use crate::{
    graph::{Graph, Quads, terms},
    model::{Metres, Term, lore},
    ontology::Ontology,
};
use anyhow::{Context as _, Result};
use geo::{BoundingRect, Geometry};
use itertools::Itertools;
use oxigraph::model::{NamedNode, NamedOrBlankNode};
use statements::Reaches;
use std::{fmt::Debug, fs, path::Path};

/// How far around the photos a map is read: as far as the largest site that may be mapped as a point is felt.
const MAP_REACH: Metres = Metres(3_000.0);
/// Raised when more is stated about calendars or the weather, so that files which have not changed are read again.
const STATEMENTS_VERSION: u32 = 2;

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
            Data::File(path) => format!("{} {:?}", source.question.text, stamp(path)),
            _ => source.question.text,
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
            ContextKind::Calendar => self.file(&name, kind, path, (need.windows(), STATEMENTS_VERSION), |warnings| {
                let calendar = calendar::read(path, &need.windows())?;
                warnings.extend(calendar.warnings);
                Ok(statements::calendar(&name, &calendar.entries))
            }),
            ContextKind::Weather => self.file(&name, kind, path, (need.windows(), STATEMENTS_VERSION), |warnings| {
                let weather = weather::read(path)?;
                warnings.extend(weather.warnings);
                let mut quads = statements::weather(&name, &weather.stations, &need.windows());
                quads.within(name.clone(), &name).values(lore::provider, [weather.provider.to_string()]);
                Ok(quads)
            }),
            ContextKind::Track | ContextKind::Source => Ok(()),
        }
    }

    /// Imports the files of the user's own sources, and keeps what their endpoints have answered.
    pub fn declared(&mut self) -> Result<()> {
        for source in Source::all(self.ontology)? {
            let name = source.graph();
            if let Data::Endpoint(_) = source.data {
                self.add(&name, ContextKind::Source, Areas::default())?;
            } else if let Data::File(path) = &source.data {
                self.file(&name, ContextKind::Source, path, (), |warnings| own::statements(&name, path, warnings))
                    .with_context(|| format!("in the source {}", source.term))?;
                let store = self.graph.store();
                let is_absent = |it: &&NamedNode| {
                    store.quads_for_pattern(None, Some(it.as_ref()), None, Some((&name).into())).next().is_none()
                };
                self.warnings.extend(source.needed.iter().filter(is_absent).map(|property| {
                    let property = terms::prefixed(property.as_str());
                    format!("{} has no value of {property}, which the source {} needs", path.display(), source.term)
                }));
            }
        }
        Ok(())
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
        let categories = [self.ontology.descendants(lore::Place), self.ontology.instances(lore::Source)].concat();
        let radius =
            |category: &Term| Metres(self.ontology.inherited(category, lore::radiusMetres).unwrap_or_default());
        let tags = categories.iter().flat_map(|category| {
            self.ontology.values(category, lore::osmTag).map(move |tag| (tag.to_owned(), radius(category)))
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
        self.add(name, kind, Areas::default())
    }

    fn add(&mut self, name: &NamedNode, kind: ContextKind, failed: Areas) -> Result<()> {
        let covered = self.graph.node_in(name, name.as_str())?.text(lore::covers).and_then(terms::parse_geometry);
        let boxes = |area| match area {
            Geometry::MultiPolygon(cells) => cells.iter().filter_map(BoundingRect::bounding_rect).collect_vec(),
            whole => whole.bounding_rect().into_iter().collect(),
        };
        let bounds = covered.map(|area| Areas::new(boxes(area).into_iter().map(|area| (area, None))));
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
