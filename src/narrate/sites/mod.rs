//! The places near an occasion's photos, with how large, how inviting and how lasting each is.

mod fame;
mod grounds;

use crate::{
    model::{Fix, Place, Position, Term, lore},
    ontology::Ontology,
    sources::Stop,
};
use itertools::Itertools;
use rstar::{RTree, primitives::GeomWithData};
use rustc_hash::FxHashMap;
use std::{f64::consts::TAU, sync::Arc};

/// Points with one name that lie this close are one site.
const SAME_SITE: f64 = 400.0;
/// How much more a world-famous site draws, and how much wider it is, than another of its kind.
const FAME_DRAWS: f64 = 20.0;
const FAME_WIDENS: f64 = 0.7;
/// No fix is taken to be better than this, whatever it claims.
const LEAST_ERROR: f64 = 10.0;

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
    fn new(ontology: &Ontology, place: &Arc<Place>) -> Self {
        let number = |category: &Term, property| {
            ontology.inherited::<f64>(category, property).filter(|number| *number > 0.0).unwrap_or(1.0)
        };
        let most = |property| place.categories.iter().map(|category| number(category, property)).fold(0.0, f64::max);
        let any = |property| place.categories.iter().any(|category| ontology.is_flagged(category, property));
        Self {
            place: place.clone(),
            points: vec![place.position],
            radius: most(lore::radiusMetres),
            // What nobody has named is seldom what people came for.
            draw: most(lore::draw) * if place.name.is_some() { 1.0 } else { 0.2 },
            stay: most(lore::stayMinutes) * 60.0,
            notability: place.notability,
            is_landmark: any(lore::landmark),
            encloses: any(lore::encloses) && place.outline.is_some(),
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
        // Anywhere inside the outline is as good as the centre of a site that is mapped as a point, and a little better.
        let edge = (self.radius / 3.0).min(FORECOURT).hypot(error);
        2.0 * scatter(0.0, scale) * scatter(self.place.distance(fix.position).0, edge) / scatter(0.0, edge)
    }
}

/// The sites, and the site of each place.
pub fn sites(ontology: &Ontology, stops: &[Stop]) -> (Vec<Site>, FxHashMap<Term, usize>) {
    let places = stops
        .iter()
        .flat_map(|stop| &stop.nearby)
        .unique_by(|place| Arc::as_ptr(place))
        .sorted_by_key(|place| (place.outline.is_none(), &place.id));
    let (mut sites, mut site_of): (Vec<Site>, _) = (Vec::new(), FxHashMap::default());
    let mut named: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for place in places {
        let site = Site::new(ontology, place);
        let namesakes = place.name.as_deref().filter(|_| site.is_landmark).map(|name| named.entry(name).or_default());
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
    let around = Around::new(&sites);
    for (fame, at) in fame::from_namesakes(&sites, &around).into_iter().zip(0..) {
        let site = &mut sites[at];
        site.notability = site.place.notability.max(fame);
        site.draw *= 1.0 + FAME_DRAWS * site.notability * site.notability;
        site.radius *= 1.0 + FAME_WIDENS * site.notability;
        site.stay *= 1.0 + site.notability;
    }
    grounds::nest_in_outlines(&mut sites, &around);
    grounds::nest_in_precincts(ontology, &mut sites, &around);
    (sites, site_of)
}

/// Finds the sites around one.
struct Around(RTree<GeomWithData<[f64; 3], usize>>);

impl Around {
    fn new(sites: &[Site]) -> Self {
        Self(RTree::bulk_load(
            sites.iter().enumerate().map(|(at, site)| GeomWithData::new(site.place.position.cartesian(), at)).collect(),
        ))
    }

    fn within(&self, site: &Site, metres: f64) -> impl Iterator<Item = usize> + use<'_> {
        self.0.locate_within_distance(site.place.position.cartesian(), metres * metres).map(|item| item.data)
    }
}
