//! Looks up the ways and nodes of wanted elements, a batch at a time.

use super::element::{Course, Cursor, Element, Shape, Source, Spot};
use super::shape::{Pieces, position};
use super::{Feature, Filter, Map};
use anyhow::Result;
use rayon::prelude::*;

/// The size of a batch in node references, each of which takes about 30 bytes.
pub const BATCH: usize = 12_000_000;
/// What an element's tags, or a member way of unknown length, count for in a batch.
const USUAL_SIZE: usize = 30;

/// What became of an element.
enum Outcome {
    Whole(Feature),
    Clipped(Feature),
    Far,
    Nowhere,
}

/// Reads the wanted features of a source.
pub fn map(source: &impl Source, filter: &Filter, batch: usize) -> Result<Map> {
    let (mut outcomes, mut pending, mut size) = (Vec::new(), Vec::new(), 0);
    let bounds = source.elements(filter, &mut |element| {
        size += USUAL_SIZE
            + match &element.shape {
                Shape::Point(_) => 0,
                Shape::Way(course) => course.nodes.len(),
                Shape::Relation(members) => USUAL_SIZE * members.len(),
            };
        pending.push(element);
        if size >= batch {
            size = 0;
            outcomes.extend(resolve(source, filter, std::mem::take(&mut pending))?);
        }
        Ok(())
    })?;
    outcomes.extend(resolve(source, filter, pending)?);

    let (mut features, mut clipped, mut nowhere) = (Vec::new(), 0, 0);
    for outcome in outcomes {
        clipped += usize::from(matches!(outcome, Outcome::Clipped(_)));
        match outcome {
            Outcome::Whole(feature) | Outcome::Clipped(feature) => features.push(feature),
            Outcome::Nowhere => nowhere += 1,
            Outcome::Far => {}
        }
    }
    features.sort_by(|a, b| a.id.cmp(&b.id));
    features.dedup_by(|a, b| a.id == b.id);
    let counts = [
        (clipped, "features cut by the edge of the map, whose outlines are approximate or missing"),
        (nowhere, "ways and relations left out because the map has none of their nodes"),
    ];
    let warnings = counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{what}: {count}"));
    Ok(Map { features, bounds, warnings: warnings.collect() })
}

/// Makes one look-up for all the ids, and none for no ids.
fn look_up<T>(ids: impl Iterator<Item = i64>, get: impl Fn(&[i64]) -> Result<Vec<T>>) -> Result<(Vec<i64>, Vec<T>)> {
    let mut ids: Vec<_> = ids.collect();
    ids.par_sort_unstable();
    ids.dedup();
    let found = if ids.is_empty() { Vec::new() } else { get(&ids)? };
    Ok((ids, found))
}

fn resolve(source: &impl Source, filter: &Filter, elements: Vec<Element>) -> Result<Vec<Outcome>> {
    let members = elements.iter().flat_map(|element| match &element.shape {
        Shape::Relation(members) => members.as_slice(),
        _ => &[],
    });
    let (way_ids, ways) = look_up(members.filter(|m| m.spots.is_empty()).map(|m| m.way), |ids| source.ways(ids))?;
    let own = elements.iter().filter_map(|element| match &element.shape {
        Shape::Way(course) => Some(course),
        _ => None,
    });
    let references = own.chain(&ways).filter(|course| course.spots.is_empty()).flat_map(|course| &course.nodes);
    let (node_ids, nodes) = look_up(references.copied(), |ids| source.nodes(ids))?;

    let spots = |course: &Course| -> Vec<Option<Spot>> {
        if !course.spots.is_empty() {
            return course.spots.clone();
        }
        let mut cursor = Cursor::new(&node_ids);
        course.nodes.iter().map(|&id| nodes[cursor.find(id)?]).collect()
    };
    let place = |Element { feature, shape, mut area }| {
        let mut pieces = Pieces::default();
        match shape {
            Shape::Point(spot) => return Outcome::Whole(Feature { position: position(spot.coord()), ..feature }),
            Shape::Way(course) => {
                area &= course.nodes.first() == course.nodes.last();
                pieces.add(&spots(&course), false);
            }
            Shape::Relation(members) => {
                for member in members {
                    match way_ids.binary_search(&member.way) {
                        Ok(index) if member.spots.is_empty() => pieces.add(&spots(&ways[index]), member.inner),
                        _ => pieces.add(&member.spots, member.inner),
                    }
                }
            }
        }
        let (clipped, empty) = (pieces.clipped, pieces.is_empty());
        match pieces.place(feature, area, &filter.circles) {
            Some(feature) if clipped => Outcome::Clipped(feature),
            Some(feature) => Outcome::Whole(feature),
            None if empty => Outcome::Nowhere,
            None => Outcome::Far,
        }
    };
    Ok(elements.into_par_iter().map(place).filter(|outcome| !matches!(outcome, Outcome::Far)).collect())
}
