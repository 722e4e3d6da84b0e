//! The legs of a trip: runs of days that are spent in one area.

use crate::{
    model::{Fix, Metres, Span, lore},
    narrate::{Event, Locality, Occasion},
};
use itertools::Itertools;

/// A day this near to the first of a leg is of that leg.
const AREA: Metres = Metres(50_000.0);

/// One stay.
pub struct Leg {
    /// From its first photo to its last.
    pub span: Span,
    /// Where most of its photos are.
    pub locality: Locality,
    /// How many photos it has.
    pub photos: usize,
}

/// The legs of a trip that has several. A day with no position, or an excursion and back, is of the leg around it.
pub fn legs(occasion: Occasion, root: &Event) -> Vec<Leg> {
    if !occasion.ontology.is_a(&root.class, lore::Trip)
        || root.children.iter().any(|day| day.class != *lore::Day && day.span.is_some())
    {
        return Vec::new();
    }
    let centre = |day: &Event| {
        let fixes = day.all_shots().filter_map(|shot| occasion.shots[shot].whereabouts()).collect_vec();
        fixes.get(fixes.len() / 2).copied()
    };
    let centres = root.children.iter().map(centre).collect_vec();
    let (mut starts, mut base): (Vec<usize>, Option<Fix>) = (vec![0], None);
    for (at, centre) in centres.iter().enumerate() {
        let is_far = |centre: &Option<Fix>| base.zip(*centre).is_some_and(|(base, centre)| base.gap(centre) > AREA);
        if is_far(centre) && centres.get(at + 1).is_none_or(|next| next.is_none() || is_far(next)) {
            starts.push(at);
            base = *centre;
        }
        base = base.or(*centre);
    }
    let leg = |(from, to): (usize, usize)| {
        let days = &root.children[from..to];
        let span = days.iter().filter_map(|day| day.span).reduce(Span::union)?;
        Some(Leg { span, locality: Locality::commonest(days), photos: days.iter().flat_map(Event::all_shots).count() })
    };
    let legs = starts.into_iter().chain([centres.len()]).tuple_windows().filter_map(leg).collect_vec();
    if legs.len() > 1 { legs } else { Vec::new() }
}
