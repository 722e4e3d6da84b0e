//! Each kind of context as RDF, in the terms that the source queries use.

use crate::{
    graph::{
        Quads, Statements,
        terms::{self, AS_WKT, COLUMN, SAME_AS, minted},
    },
    model::{Interval, Metres, Position, lore},
    sources::{
        Need,
        calendar::Entry,
        features::{Feature, Property},
        online::Notable,
        osm,
        weather::{Code, Station},
        when::{When, Windows},
    },
};
use oxigraph::model::{Literal, NamedNode, NamedNodeRef};
use rstar::RTree;
use std::collections::{BTreeMap, BTreeSet};

const ADDRESS: NamedNodeRef = NamedNodeRef::new_unchecked("https://schema.org/address");
const DESCRIPTION: NamedNodeRef = NamedNodeRef::new_unchecked("https://schema.org/description");
const OPENING_HOURS: NamedNodeRef = NamedNodeRef::new_unchecked("https://schema.org/openingHours");
/// A large place is kept at this many times its radius.
const RADII: f64 = 3.0;

/// Decides which features of a map are near enough to matter.
pub struct Reaches {
    radii: BTreeMap<String, Metres>,
    cells: RTree<[f64; 3]>,
}

impl Reaches {
    pub fn new(radii: BTreeMap<String, Metres>, cells: &[Position]) -> Self {
        Self { radii, cells: RTree::bulk_load(cells.iter().map(|cell| cell.cartesian()).collect()) }
    }

    /// Each wanted tag with the radius of its category.
    pub fn widths(&self) -> &BTreeMap<String, Metres> {
        &self.radii
    }

    /// The tag as the ontology writes it.
    fn wanted(&self, (key, value): &(String, String)) -> Option<(&String, &Metres)> {
        self.radii.get_key_value(&format!("{key}={value}")).or_else(|| self.radii.get_key_value(&format!("{key}=*")))
    }

    fn is_near(&self, position: Position, reach: Metres) -> bool {
        self.cells
            .locate_within_distance(position.cartesian(), (reach.0 + Need::CELL_RADIUS.0).powi(2))
            .next()
            .is_some()
    }
}

pub fn map(graph: &NamedNode, map: &osm::Map, reaches: &Reaches) -> Quads {
    let mut quads = Quads::default();
    quads.within(graph.clone(), graph).each(lore::covers, map.bounds.map(|bounds| terms::geometry(&bounds)));
    for feature in &map.features {
        let tags: Vec<_> = feature.tags.iter().filter_map(|tag| reaches.wanted(tag)).collect();
        let felt = tags.iter().map(|(_, radius)| radius.0 * RADII).fold(Need::NEAR.0, f64::max);
        let is_large = feature
            .outline
            .as_ref()
            .is_some_and(|outline| geo::ChamberlainDuquetteArea::chamberlain_duquette_unsigned_area(outline) > 5_000.0);
        if tags.is_empty() || !(is_large || reaches.is_near(feature.position, Metres(felt))) {
            continue;
        }
        let english = feature
            .translations
            .iter()
            .find(|(language, name)| language == "en" && Some(name) != feature.name.as_ref());
        quads
            .within(graph.clone(), &NamedNode::new_unchecked(format!("https://www.openstreetmap.org/{}", feature.id)))
            .add(
                AS_WKT,
                feature.outline.as_ref().map_or_else(|| terms::geometry(&feature.position.point()), terms::geometry),
            )
            .values(lore::code, tags.iter().map(|(tag, _)| tag.as_str()))
            .label(feature.name.as_deref())
            .values(lore::translation, english.map(|(_, name)| name.as_str()))
            .each(lore::notability, (feature.notability > 0.0).then(|| terms::score(feature.notability)))
            .values(lore::reachMetres, (felt > Need::NEAR.0 && feature.outline.is_none()).then_some(felt))
            .each(SAME_AS, feature.wikidata.as_deref().and_then(item))
            .values(OPENING_HOURS, feature.opening_hours.as_deref());
    }
    quads
}

/// The IRI of an item of Wikidata, such as Q243.
fn item(id: &str) -> Option<NamedNode> {
    id.strip_prefix('Q')?
        .parse::<u64>()
        .ok()
        .map(|number| NamedNode::new_unchecked(format!("http://www.wikidata.org/entity/Q{number}")))
}

/// Wikidata's notable places that the map lacks.
pub fn notable(graph: &NamedNode, notable: &[Notable], map: &osm::Map) -> Quads {
    /// The articles about a world-famous site.
    const FAMOUS: f64 = 80.0;
    let mapped: BTreeSet<_> = map.features.iter().filter_map(|feature| feature.wikidata.as_ref()).collect();
    let mut quads = Quads::default();
    for item in notable.iter().filter(|item| !mapped.contains(&item.id)) {
        let Some(iri) = self::item(&item.id) else { continue };
        quads
            .within(graph.clone(), &iri)
            .add(AS_WKT, terms::geometry(&item.position.point()))
            .label(item.label.as_str())
            .values(lore::code, item.classes.iter().map(String::as_str))
            .add(lore::notability, terms::score((f64::from(item.sitelinks).ln_1p() / FAMOUS.ln_1p()).min(1.0)));
    }
    quads
}

fn timed(about: &mut Statements, when: When) {
    if let When::Zoned { start, end } = when {
        about.add(lore::start, terms::zoned(start)).add(lore::end, terms::zoned(end));
    }
    let [start, end] = when.walls();
    about.add(lore::localStart, terms::wall(start)).add(lore::localEnd, terms::wall(end));
}

pub fn calendar(graph: &NamedNode, entries: &[Entry]) -> Quads {
    let mut quads = Quads::default();
    for entry in entries {
        let mut about = quads.within(graph.clone(), &minted("entry", format!("{}\n{}", entry.uid, entry.title)));
        timed(&mut about, entry.when);
        about
            .label(entry.title.as_str())
            .values(lore::access, [if entry.is_private { "private" } else { "public" }])
            .values(lore::joinable, entry.is_joinable.then_some(true))
            .values(ADDRESS, entry.location.as_deref())
            .values(DESCRIPTION, entry.description.as_deref())
            .each(AS_WKT, entry.position.map(|position| terms::geometry(&position.point())))
            .values(lore::taggedPerson, entry.participants.iter().map(String::as_str));
    }
    quads
}

pub fn weather(graph: &NamedNode, stations: &[Station], windows: &[Interval]) -> Quads {
    let (mut quads, windows) = (Quads::default(), Windows::new(windows));
    for station in stations {
        for reading in station.readings.iter().filter(|reading| windows.overlap(reading.interval)) {
            let Interval { start, end } = reading.interval;
            let code = reading.code.map(|code| match code {
                Code::Wmo(code) => format!("wmo:{code}"),
                Code::Meteostat(code) => format!("meteostat:{code}"),
            });
            quads
                .within(
                    graph.clone(),
                    &minted("reading", format!("{:?} {start} {end} {:?}", station.position, reading.temperature)),
                )
                .add(lore::start, terms::zoned(start.fixed_offset()))
                .add(lore::end, terms::zoned(end.fixed_offset()))
                .each(AS_WKT, station.position.map(|position| terms::geometry(&position.point())))
                .values(lore::code, code)
                .values(lore::temperature, reading.temperature)
                .values(lore::wind, reading.wind)
                .values(lore::precipitation, reading.precipitation)
                .values(lore::clouds, reading.cloud_cover);
        }
    }
    quads
}

/// The rows of a user's table, each column as a property.
pub fn features(graph: &NamedNode, features: &[Feature]) -> Quads {
    let mut quads = Quads::default();
    for (row, feature) in features.iter().enumerate() {
        let mut about = quads.within(graph.clone(), &terms::part(graph, row + 1));
        about.each(AS_WKT, feature.geometry.as_ref().map(terms::geometry));
        if let Some(when) = feature.when {
            timed(&mut about, when);
        }
        for (name, value) in &feature.properties {
            let Ok(column) = NamedNode::new(format!("{COLUMN}{name}")) else { continue };
            about.add(
                column.as_ref(),
                match value {
                    Property::Number(number) => Literal::from(*number),
                    Property::Text(text) => Literal::from(text.as_str()),
                },
            );
        }
    }
    quads
}
