//! What every file format is reduced to before geometry is built.

use super::{Feature, Filter};
use anyhow::{Result, ensure};
use geo::{Coord, Rect};

/// A position in units of 10⁻⁷ degrees, OpenStreetMap's own precision, so that every format gives the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    x: i32,
    y: i32,
}

impl Spot {
    /// Fails for a position that is not on the Earth.
    pub fn new(latitude: f64, longitude: f64) -> Result<Self> {
        ensure!(
            latitude.abs() <= 90.0 && longitude.abs() <= 180.0,
            "latitude {latitude}, longitude {longitude} is out of range"
        );
        // `round` is a library call on baseline x86-64, and this runs for every node.
        let units = |degrees: f64| (degrees * 1e7 + 0.5f64.copysign(degrees)) as i32;
        Ok(Self { x: units(longitude), y: units(latitude) })
    }

    /// In degrees, with x as longitude.
    pub fn coord(self) -> Coord {
        Coord { x: f64::from(self.x) / 1e7, y: f64::from(self.y) / 1e7 }
    }
}

/// The corners of the box around some spots.
#[derive(Clone, Copy, Default)]
pub struct Extent(Option<[Spot; 2]>);

impl Extend<Spot> for Extent {
    fn extend<I: IntoIterator<Item = Spot>>(&mut self, spots: I) {
        for Spot { x, y } in spots {
            let [low, high] = self.0.unwrap_or([Spot { x, y }; 2]);
            self.0 = Some([Spot { x: low.x.min(x), y: low.y.min(y) }, Spot { x: high.x.max(x), y: high.y.max(y) }]);
        }
    }
}

impl Extent {
    /// Two opposite corners, or none.
    pub fn corners(self) -> impl Iterator<Item = Spot> {
        self.0.into_iter().flatten()
    }

    /// The box in degrees.
    pub fn rect(self) -> Option<Rect> {
        self.0.map(|[low, high]| Rect::new(low.coord(), high.coord()))
    }
}

/// The course of a way.
#[derive(Clone, Debug, Default)]
pub struct Course {
    /// Its nodes' ids.
    pub nodes: Vec<i64>,
    /// Their positions, in the files that put them on the way; otherwise empty.
    pub spots: Vec<Option<Spot>>,
}

/// A way in a multipolygon or boundary.
#[derive(Debug)]
pub struct Member {
    /// The way's id.
    pub way: i64,
    /// Whether it borders a hole.
    pub inner: bool,
    /// Its positions, in the files that put them on the member; otherwise empty.
    pub spots: Vec<Option<Spot>>,
}

impl Member {
    /// `None` for a role that is no part of an outline.
    pub fn new(way: i64, role: &str, spots: Vec<Option<Spot>>) -> Option<Self> {
        let inner = matches!(role, "inner" | "enclave");
        (inner || matches!(role, "outer" | "exclave" | "")).then_some(Self { way, inner, spots })
    }
}

/// Where an element's geometry comes from.
#[derive(Debug)]
pub enum Shape {
    /// A node, or the centre that Overpass gave in place of an outline.
    Point(Spot),
    /// An open or closed way.
    Way(Course),
    /// A multipolygon or boundary.
    Relation(Vec<Member>),
}

/// An element with a wanted tag.
#[derive(Debug)]
pub struct Element {
    /// What its tags say. The position and outline are still to be set.
    pub feature: Feature,
    /// Its geometry, possibly still as references.
    pub shape: Shape,
    /// False where the tags say that a closed way is only a line.
    pub area: bool,
}

/// A file that can be read several times.
pub trait Source {
    /// Passes on the wanted elements in file order, and returns what the file covers.
    fn elements(&self, filter: &Filter, sink: &mut dyn FnMut(Element) -> Result<()>) -> Result<Option<Rect>>;

    /// The courses of the ways with these sorted ids, empty for those that the file lacks.
    fn ways(&self, ids: &[i64]) -> Result<Vec<Course>>;

    /// The positions of the nodes with these sorted ids.
    fn nodes(&self, ids: &[i64]) -> Result<Vec<Option<Spot>>>;
}

/// Searches sorted ids for ones that mostly follow each other, as in files and along ways.
pub struct Cursor<'a> {
    ids: &'a [i64],
    next: usize,
}

impl<'a> Cursor<'a> {
    /// Starts before the first id.
    pub fn new(ids: &'a [i64]) -> Self {
        Self { ids, next: 0 }
    }

    /// The index of an id.
    pub fn find(&mut self, id: i64) -> Option<usize> {
        let passed = self.next > 0 && self.ids[self.next - 1] >= id;
        if passed || self.ids.get(self.next).is_some_and(|&next| next < id) {
            self.next = self.ids.partition_point(|&other| other < id);
        }
        (self.ids.get(self.next) == Some(&id)).then(|| {
            self.next += 1;
            self.next - 1
        })
    }
}
