//! What the online services give, as named graphs.

use super::{Importer, statements};
use crate::{
    graph::{
        Quads,
        terms::{self, DATA},
    },
    model::{Metres, lore},
    sources::{
        ContextKind, Need,
        dataset::Areas,
        online::{Gap, Online},
        weather,
    },
};
use anyhow::Result;
use geo::MultiPolygon;
use oxigraph::model::NamedNode;

/// How far around the photos a public server is asked, which is less than a file is read.
const ONLINE_REACH: Metres = Metres(1_000.0);

impl Importer<'_> {
    /// Asks the online services or, without them, keeps what they gave before.
    pub fn online(&mut self, online: Option<&Online>, need: &Need) -> Result<()> {
        let [map, notable, weather] =
            ["overpass", "wikidata", "open-meteo"].map(|name| NamedNode::new_unchecked(format!("{DATA}graph:{name}")));
        let Some(online) = online else {
            for (name, kind) in [(map, ContextKind::Map), (notable, ContextKind::Map), (weather, ContextKind::Weather)]
            {
                if self.graph.made_from(name.as_ref())?.is_some() {
                    self.add(&name, kind, Areas::default())?;
                }
            }
            return Ok(());
        };
        let (want, reaches) = self.want(need, ONLINE_REACH);
        let fetched = online.map(&want);
        self.warnings.extend(fetched.warnings.into_iter().chain(fetched.value.warnings.iter().cloned()));
        let mapped = fetched.value;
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

    /// Stores what a service gave, and where it answered: a later run must not take the rest for empty.
    fn fetched(
        &mut self,
        name: &NamedNode,
        kind: ContextKind,
        mut quads: Quads,
        need: &Need,
        failed: Vec<Gap>,
    ) -> Result<()> {
        let failed = Areas::of_gaps(&failed);
        let answered = need.areas().filter(|cell| !failed.hold(Some(cell.center().into()), None));
        quads.within(name.clone(), name).add(lore::covers, terms::geometry(&MultiPolygon::from_iter(answered)));
        self.graph.replace_graph(name, quads.0, Some("online"))?;
        self.add(name, kind, failed)
    }
}
