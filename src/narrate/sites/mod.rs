//! The places near an occasion's photos, with how large, how inviting and how lasting each is.

mod fame;
mod grounds;
mod kinds;

use super::Occasion;
use crate::{
    model::{Fix, Place, Position, Term, lore},
    ontology::Ontology,
    sources::Stop,
};
use geo::ChamberlainDuquetteArea;
use itertools::Itertools;
use kinds::Kinds;
use rstar::{RTree, primitives::GeomWithData};
use rustc_hash::FxHashMap;
use std::{f64::consts::TAU, sync::Arc};

/// Points with one name that lie this close are one site.
const SAME_SITE: f64 = 400.0;
/// How much more a world-famous site draws than another of its kind.
const FAME_DRAWS: f64 = 20.0;
/// A site with an outline of this many square metres draws as its kind does. Draw grows with the outline's width,
/// between that of a house and that of a palace.
const USUAL_AREA: f64 = 1_500.0;
const HOUSE_AREA: f64 = 100.0;
const PALACE_AREA: f64 = 10_000.0;
/// How much likelier a site is when the pictures are surely of its kind of place.
const PICTURED: f64 = 30.0;
/// No fix is taken to be better than this, whatever it claims.
const LEAST_ERROR: f64 = 10.0;
/// So many neighbours tell what a site lies among.
const CROWD: usize = 100;

/// A place as a candidate venue.
#[derive(Debug)]
pub struct Site {
    pub place: Arc<Place>,
    /// Every point that the map gives for it.
    points: Vec<Position>,
    /// In metres.
    radius: f64,
    /// How readily photos are taken there.
    pub draw: f64,
    /// The usual length of a visit, in seconds.
    pub stay: f64,
    /// For each of its kinds, the prompts that describe pictures of it.
    prompts: Vec<Vec<usize>>,
    notability: f64,
    is_landmark: bool,
    encloses: bool,
    /// The site that it lies in and belongs to.
    pub within: Option<usize>,
}

/// The density, for each square metre, of a heavy-tailed scatter: neither crowds nor receivers are Gaussian.
pub fn scatter(distance: f64, scale: f64) -> f64 {
    let spread = 1.0 + (distance / scale).powi(2) / 3.0;
    1.0 / (TAU * scale * scale * spread * spread * spread.sqrt())
}

impl Site {
    fn new(ontology: &Ontology, kinds: &Kinds, place: &Arc<Place>) -> Self {
        let categories = kinds.of(place);
        let number = |category: &Term, property| {
            ontology.inherited::<f64>(category, property).filter(|number| *number > 0.0).unwrap_or(1.0)
        };
        let most = |property| categories.iter().map(|category| number(category, property)).fold(0.0, f64::max);
        let any = |property| categories.iter().any(|category| ontology.is_flagged(category, property));
        Self {
            place: place.clone(),
            points: vec![place.position],
            radius: most(lore::radiusMetres),
            // What nobody has named is seldom what people came for.
            draw: most(lore::draw) * if place.name.is_some() { 1.0 } else { 0.2 },
            stay: most(lore::stayMinutes) * 60.0,
            prompts: categories.iter().filter_map(|category| kinds.prompts(category)).cloned().collect(),
            notability: place.notability,
            is_landmark: any(lore::landmark),
            encloses: any(lore::encloses),
            within: None,
        }
    }

    /// The density of fixes that visitors take here.
    pub fn density(&self, fix: Fix) -> f64 {
        /// A site is photographed from just outside its walls too.
        const FORECOURT: f64 = 40.0;
        let error = fix.accuracy().0.hypot(LEAST_ERROR);
        let scale = self.radius.hypot(error);
        if self.place.outline.is_none() {
            return self.points.iter().map(|point| scatter(point.distance(fix.position).0, scale)).fold(0.0, f64::max);
        }
        // Visitors are anywhere inside the outline, and onlookers stand back from it to get it all in.
        let edge = (self.radius / 3.0).min(FORECOURT).hypot(error);
        let distance = self.place.distance(fix.position).0;
        let visitors = 2.0 * scatter(0.0, scale) * scatter(distance, edge) / scatter(0.0, edge);
        visitors + scatter(distance, scale)
    }

    /// How much likelier some pictures make it, given the probability of each prompt. A kind that can look like many
    /// things gains less from each.
    pub fn pictured(&self, concepts: &[f32]) -> f64 {
        let mean = |prompts: &Vec<usize>| {
            prompts.iter().map(|&prompt| f64::from(concepts[prompt])).sum::<f64>() / prompts.len() as f64
        };
        1.0 + PICTURED * self.prompts.iter().map(mean).fold(0.0, f64::max)
    }

    /// How much more it draws for its size. A site that is mapped as a point is of the usual size.
    fn size_factor(&self) -> f64 {
        let area = self.place.outline.as_ref().map_or(USUAL_AREA, |it| it.chamberlain_duquette_unsigned_area());
        (area.clamp(HOUSE_AREA, PALACE_AREA) / USUAL_AREA).sqrt()
    }
}

/// The sites, and the site of each place.
pub fn sites(occasion: Occasion, stops: &[Stop]) -> (Vec<Site>, FxHashMap<Term, usize>) {
    let ontology = occasion.ontology;
    if stops.iter().all(|stop| stop.nearby.is_empty()) {
        return Default::default();
    }
    let kinds = Kinds::new(occasion);
    let places = stops
        .iter()
        .flat_map(|stop| &stop.nearby)
        .unique_by(|place| Arc::as_ptr(place))
        .sorted_by_key(|place| (place.outline.is_none(), &place.id));
    let (mut sites, mut site_of): (Vec<Site>, _) = (Vec::new(), FxHashMap::default());
    let mut named: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for place in places {
        let site = Site::new(ontology, &kinds, place);
        // Two cafés of one name are branches of a chain.
        let name = place.name.as_deref().filter(|_| site.is_landmark || site.encloses);
        let namesakes = name.map(|name| named.entry(name).or_default());
        let twin = namesakes
            .as_ref()
            .and_then(|all| all.iter().copied().find(|&at| sites[at].place.distance(place.position).0 <= SAME_SITE));
        site_of.insert(place.id.clone(), twin.unwrap_or(sites.len()));
        match twin {
            Some(twin) if sites[twin].draw < site.draw && sites[twin].place.outline.is_none() => {
                sites[twin] = Site { points: [&sites[twin].points[..], &site.points].concat(), ..site };
            }
            Some(twin) => sites[twin].points.push(place.position),
            None => {
                namesakes.into_iter().for_each(|all| all.push(sites.len()));
                sites.push(site);
            }
        }
    }
    for (fame, at) in fame::from_namesakes(&sites, &kinds).into_iter().zip(0..) {
        let site = &mut sites[at];
        site.notability = site.place.notability.max(fame);
        site.draw *= site.size_factor() * (1.0 + FAME_DRAWS * site.notability * site.notability);
        site.stay *= 1.0 + site.notability;
    }
    let around = Around::new(&sites, 0..sites.len());
    grounds::nest_in_outlines(&mut sites, &around);
    grounds::nest_in_precincts(ontology, &mut sites, &around);
    (sites, site_of)
}

/// Finds the sites around one.
struct Around(RTree<GeomWithData<[f64; 3], usize>>);

impl Around {
    /// Among some of the sites.
    fn new(sites: &[Site], some: impl Iterator<Item = usize>) -> Self {
        Self(RTree::bulk_load(some.map(|at| GeomWithData::new(sites[at].place.position.cartesian(), at)).collect()))
    }

    /// At most `CROWD` of those within reach, the nearest first, so that a dense map costs no more for each site.
    fn nearest(&self, site: &Site, metres: f64) -> impl Iterator<Item = usize> + use<'_> {
        let all = self.0.nearest_neighbor_iter_with_distance_2(site.place.position.cartesian());
        all.take_while(move |(_, squared)| *squared <= metres * metres).take(CROWD).map(|(item, _)| item.data)
    }

    fn within(&self, site: &Site, metres: f64) -> impl Iterator<Item = usize> + use<'_> {
        self.0.locate_within_distance(site.place.position.cartesian(), metres * metres).map(|item| item.data)
    }
}
