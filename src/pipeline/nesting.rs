//! How each occasion stands to the one around it, to those inside it, and to those of other years.

use super::{Groups, Run, partition::OccasionId};
use crate::{
    graph::terms::minted,
    model::{Shot, Span, capitalised},
    occasions::series::{self, Instance},
    story::{Nesting, occasion_iri},
};
use itertools::Itertools;
use std::collections::BTreeMap;

/// An occasion that stands alone is left out.
pub fn nestings(run: &Run, groups: &Groups) -> BTreeMap<OccasionId, Nesting> {
    let mut nestings: BTreeMap<_, Nesting> = BTreeMap::new();
    for (&id, (outline, inner)) in &groups.occasions {
        let Some((&outer_id, (_, outer))) = outline.within.and_then(|outer| groups.occasions.get_key_value(&outer))
        else {
            continue;
        };
        nestings.entry(id).or_default().within = occasion_iri(outer.occasion(run.ontology));
        let around = nestings.entry(outer_id).or_default();
        around.inner_photos += inner.shots.len();
        let span = Span::of(inner.shots.iter().filter_map(|shot| shot.time));
        around.span = around.span.into_iter().chain(span).reduce(Span::union);
    }

    let dated = groups.occasions.iter().filter_map(|(&id, (outline, group))| {
        let named = || Some(outline.album.as_ref()?.date?.days()?.0);
        let day = group.shots.iter().filter_map(Shot::day).min().or_else(named)?;
        let words = outline.album.as_ref().and_then(|album| album.words.as_deref()).or(outline.entry.as_deref());
        Some((id, Instance::new(&outline.class, day, words)))
    });
    let (ids, instances): (Vec<_>, Vec<_>) = dated.unzip();
    for members in series::find(&instances, run.ontology) {
        let first = &instances[members[0]];
        let shared_name = members.iter().filter_map(|&at| instances[at].name.clone()).all_equal_value().ok();
        let name = shared_name.unwrap_or_else(|| capitalised(run.ontology.name(first.class)));
        let iri = minted("series", format!("{} {} {name}", first.class.iri(), first.day));
        for at in members {
            nestings.entry(ids[at]).or_default().series = Some((iri.clone(), name.clone()));
        }
    }
    nestings
}
