//! Whose data a library holds, for the credits that their licences ask for.

use super::{
    online::{Attribution, OPEN_METEO, OPENSTREETMAP, WIKIDATA},
    weather::Provider,
};
use crate::graph::{Graph, terms::DATA};
use crate::model::lore;
use anyhow::Result;
use oxigraph::model::NamedOrBlankNode;

const METEOSTAT: Attribution = Attribution {
    text: "Weather data by Meteostat and its providers",
    link: "https://meteostat.net/",
    licence: "CC BY 4.0",
};
const GEONAMES: Attribution =
    Attribution { text: "Towns from GeoNames", link: "https://www.geonames.org/", licence: "CC BY 4.0" };

/// The credits for each kind of data.
#[derive(Clone, Debug, Default)]
pub struct Credits {
    /// To show beside the weather.
    pub weather: Vec<Attribution>,
    /// To show beside venues.
    pub venues: Vec<Attribution>,
    /// To show beside towns.
    pub towns: Vec<Attribution>,
}

impl Credits {
    /// The credits for the context that has been imported, and for the built-in gazetteer.
    pub fn of(graph: &Graph) -> Result<Self> {
        let mut used = Vec::new();
        for name in graph.store().named_graphs() {
            let NamedOrBlankNode::NamedNode(name) = name? else { continue };
            // The store keeps the name of a graph that has been emptied.
            if graph.made_from(name.as_ref())?.is_none() {
                continue;
            }
            let kind = name.as_str().strip_prefix(DATA).and_then(|rest| rest.split(':').nth(1));
            used.push(match kind {
                Some("map" | "overpass") => OPENSTREETMAP,
                Some("wikidata") => WIKIDATA,
                Some("weather" | "open-meteo") => match graph.node_in(&name, name.as_str())?.get(lore::provider) {
                    Some(Provider::Meteostat) => METEOSTAT,
                    Some(Provider::OpenMeteo) | None => OPEN_METEO,
                },
                _ => continue,
            });
        }
        let those_used = |all: [Attribution; 2]| all.into_iter().filter(|credit| used.contains(credit)).collect();
        Ok(Self {
            weather: those_used([OPEN_METEO, METEOSTAT]),
            venues: those_used([OPENSTREETMAP, WIKIDATA]),
            towns: vec![GEONAMES],
        })
    }

    /// All of them.
    pub fn all(&self) -> impl Iterator<Item = &Attribution> {
        self.weather.iter().chain(&self.venues).chain(&self.towns)
    }
}
