//! A graph of imported context, and where its silence means something.

use super::{ContextKind, online::Gap};
use chrono::NaiveDate;
use geo::{Point, Rect};
use oxigraph::model::NamedNode;
use rstar::{
    RTree,
    primitives::{GeomWithData, Rectangle},
};
use std::ops::RangeInclusive;

/// A named graph of imported context.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// The graph.
    pub graph: NamedNode,
    /// What it holds.
    pub kind: ContextKind,
    /// The areas that it knows about, if that is bounded.
    pub(super) bounds: Option<Areas>,
    /// What could not be fetched.
    pub(super) failed: Areas,
}

type Days = Option<RangeInclusive<NaiveDate>>;

/// Boxes on the map, each for some days or for all.
#[derive(Clone, Debug, Default)]
pub(super) struct Areas(RTree<GeomWithData<Rectangle<[f64; 2]>, Days>>);

impl Areas {
    pub fn new(areas: impl IntoIterator<Item = (Rect, Days)>) -> Self {
        let entry = |(area, days): (Rect, Days)| {
            GeomWithData::new(Rectangle::from_corners(area.min().into(), area.max().into()), days)
        };
        Self(RTree::bulk_load(areas.into_iter().map(entry).collect()))
    }

    pub fn of_gaps(gaps: &[Gap]) -> Self {
        Self::new(gaps.iter().map(|gap| (gap.area, gap.days.clone())))
    }

    /// Whether one of them holds the point on the day. Where either is not known, any will do.
    pub fn hold(&self, point: Option<Point>, day: Option<NaiveDate>) -> bool {
        let is_then = |days: &Days| days.as_ref().zip(day).is_none_or(|(days, day)| days.contains(&day));
        match point {
            Some(point) => self.0.locate_all_at_point(point.into()).any(|area| is_then(&area.data)),
            None => self.0.iter().any(|area| is_then(&area.data)),
        }
    }
}
