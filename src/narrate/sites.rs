//! The places near an occasion's photos, with how large, how inviting and how lasting each is.

use crate::{
    model::{Fix, Place, Position, Term, lore},
    ontology::Ontology,
    sources::Stop,
};
use geo::Contains;
use itertools::Itertools;
use rstar::{RTree, primitives::GeomWithData};
use rustc_hash::FxHashMap;
use std::{f64::consts::TAU, sync::Arc};

/// Points with one name that lie this close are one site; namesakes are looked for this far around it.
const SAME_SITE: f64 = 400.0;
const NEIGHBOURHOOD: f64 = 1_000.0;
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
            radius: most(lore!("radiusMetres")),
            // What nobody has named is seldom what people came for.
            draw: most(lore!("draw")) * if place.name.is_some() { 1.0 } else { 0.2 },
            stay: most(lore!("stayMinutes")) * 60.0,
            is_landmark: any(lore!("landmark")),
            encloses: any(lore!("encloses")) && place.outline.is_some(),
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
    let tree = RTree::bulk_load(
        sites.iter().enumerate().map(|(at, site)| GeomWithData::new(site.place.position.cartesian(), at)).collect(),
    );
    let fame = fame_from_namesakes(&sites);
    for (site, fame) in sites.iter_mut().zip(fame) {
        let notability = site.place.notability.max(fame);
        site.draw *= 1.0 + 30.0 * notability * notability;
        site.radius *= 1.0 + notability;
        site.stay *= 1.0 + notability;
    }
    for outer in 0..sites.len() {
        let Some(outline) = sites[outer].place.outline.clone().filter(|_| sites[outer].encloses) else { continue };
        let centre = sites[outer].place.position;
        let corners = geo::CoordsIter::exterior_coords_iter(&outline)
            .map(|corner| centre.distance(Position { latitude: corner.y, longitude: corner.x }).0);
        for inner in
            tree.locate_within_distance(centre.cartesian(), corners.fold(0.0, f64::max).powi(2)).map(|item| item.data)
        {
            let area = |site: &Site| site.place.outline.as_ref().map_or(0.0, geo::Area::unsigned_area);
            let is_larger = |than: usize| area(&sites[outer]) > area(&sites[than]);
            // A famous sight keeps its own name inside a lesser site.
            let outshines = sites[inner].place.notability > sites[outer].place.notability + 0.2;
            if is_larger(inner)
                && sites[inner].within.is_none_or(is_larger)
                && !outshines
                && outline.contains(&sites[inner].place.position.point())
            {
                sites[inner].within = Some(outer);
            }
        }
    }
    (sites, site_of)
}

/// Notability where the map states none: cafés and hotels name themselves after the sight that people come for.
fn fame_from_namesakes(sites: &[Site]) -> Vec<f64> {
    let words = |site: &Site| {
        let name = site.place.name.as_deref().unwrap_or_default().to_lowercase();
        name.split(|letter: char| !letter.is_alphabetic())
            .filter(|word| word.chars().count() >= 4)
            .map(String::from)
            .collect_vec()
    };
    let names = sites.iter().map(words).collect_vec();
    let users = names
        .iter()
        .enumerate()
        .flat_map(|(at, words)| words.iter().unique().map(move |word| (word, at)))
        .into_group_map();
    let fame = |(at, site): (usize, &Site)| {
        let Some(word) = names[at].last().filter(|_| site.is_landmark) else { return 0.0 };
        let near = users[word]
            .iter()
            .filter(|&&other| sites[other].place.position.distance(site.place.position).0 <= NEIGHBOURHOOD);
        let (rivals, businesses): (Vec<usize>, Vec<usize>) = near.partition(|&&other| sites[other].is_landmark);
        // A word that ends many sights' names, such as "Museum", is shared out among them.
        let rivals = rivals.iter().filter(|&&other| names[other].last() == Some(word)).count();
        let echoes = businesses.len() as f64 / rivals as f64 + 2.0 * (site.points.len() - 1) as f64;
        0.8 * echoes / (echoes + 2.0)
    };
    sites.iter().enumerate().map(fame).collect()
}
