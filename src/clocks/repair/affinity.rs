//! How much two photos suggest one moment, by what they show, in what light and where they were taken.

use super::roll::Mark;
use crate::cluster::dot;
use rayon::prelude::*;

/// A resemblance starts to count this many standard deviations above the usual, and grows e-fold in this many.
const ALIKE: f32 = 1.3;
const SOFTNESS: f32 = 0.22;
/// The most that its neighbours add to a look, and the time within which photos are neighbours.
const CONTEXT: f32 = 0.25;
const CONTEXT_TIME: f64 = 300.0;
/// Two meters read one light this many stops apart, and this share of the photos of one moment are in one light.
const STOPS: f32 = 1.5;
const ONE_LIGHT: f32 = 0.8;

/// How much likelier each pair's pictures and positions are if it is from one moment. One where nothing tells.
pub fn affinities(probes: &[Mark], pool: &[Mark]) -> Vec<Vec<f32>> {
    let mut rows = resemblances(probes, pool);
    for (probe, row) in probes.iter().zip(&mut rows) {
        let near = |mark: &Mark| {
            let stops = probe.light.zip(mark.light).map_or(f32::NAN, |(a, b)| (a - b) / STOPS);
            (1.0 + stops * stops).recip()
        };
        let usual = mean(pool.iter().map(near));
        for (mark, value) in pool.iter().zip(row) {
            // The picture shows the light too, so the exposure only stands in for it.
            let by_light = || Some(near(mark) / usual).filter(|ratio| ratio.is_finite());
            let by_look = match value.is_finite() {
                true => ((*value - ALIKE) / SOFTNESS).min(30.0).exp(),
                false => by_light().map_or(1.0, |ratio| 1.0 - ONE_LIGHT + ONE_LIGHT * ratio),
            };
            let by_place = probe.fix.zip(mark.fix).map_or(1.0, |(a, b)| {
                // Most pairs are far apart, which latitude alone shows.
                let is_far = (a.position.latitude - b.position.latitude).abs() > 0.03;
                0.001 + if is_far { 0.0 } else { 10.0 * (-a.gap(b).0 / 150.0).exp() }
            });
            *value = by_look * by_place as f32;
        }
    }
    rows
}

/// Cosines about the mean picture, less each photo's own mean, in standard deviations. NaN where a look is missing.
fn resemblances(probes: &[Mark], pool: &[Mark]) -> Vec<Vec<f32>> {
    let is_sound = |look: &&[f32]| dot(look, look).is_normal();
    let looks: Vec<_> = probes.iter().chain(pool).filter_map(|mark| mark.look).filter(is_sound).collect();
    if looks.is_empty() {
        return vec![vec![f32::NAN; pool.len()]; probes.len()];
    }
    let mut centre = vec![0.0; looks.first().map_or(0, |look| look.len())];
    for look in &looks {
        centre.iter_mut().zip(*look).for_each(|(sum, value)| *sum += value / looks.len() as f32);
    }
    let centred = |mark: &Mark| {
        Some(unit(mark.look.filter(is_sound)?.iter().zip(&centre).map(|(value, mean)| value - mean).collect()))
    };
    let [probes, pool] = [probes, pool].map(|marks| in_context(marks, marks.iter().map(centred).collect()));
    // A few probes at a time stay in the cache while the pool streams past.
    let block = |probes: &[Option<Vec<f32>>]| {
        let mut rows = vec![Vec::with_capacity(pool.len()); probes.len()];
        for other in &pool {
            for (row, look) in rows.iter_mut().zip(probes) {
                row.push(look.as_ref().zip(other.as_ref()).map_or(f32::NAN, |(a, b)| dot(a, b)));
            }
        }
        rows
    };
    let mut rows: Vec<Vec<f32>> = probes.par_chunks(8).flat_map_iter(block).collect();
    let columns: Vec<_> = (0..pool.len()).map(|column| mean(rows.iter().map(|row| row[column]))).collect();
    for row in &mut rows {
        row.iter_mut().zip(&columns).for_each(|(value, usual)| *value -= usual);
        let usual = mean(row.iter().copied());
        row.iter_mut().for_each(|value| *value -= usual);
    }
    let deviation = mean(rows.iter().flatten().map(|value| value * value)).sqrt().max(0.01);
    rows.iter_mut().flatten().for_each(|value| *value /= deviation);
    rows
}

/// Mixes a little of the photos just before and after into each look, which steadies it against the model's noise.
fn in_context(marks: &[Mark], looks: Vec<Option<Vec<f32>>>) -> Vec<Option<Vec<f32>>> {
    let mixed = |at: usize| {
        let mut look = looks[at].clone()?;
        let around = (at.saturating_sub(3)..marks.len().min(at + 4)).filter(|&other| other != at);
        let weigh = |other: usize| {
            let near = (-(marks[other].wall - marks[at].wall).abs() / CONTEXT_TIME).exp() as f32;
            Some((near, looks[other].as_ref()?))
        };
        let around: Vec<_> = around.filter_map(weigh).collect();
        let share = CONTEXT / (1.0 + around.iter().map(|(near, _)| near).sum::<f32>());
        for (near, other) in around {
            look.iter_mut().zip(other).for_each(|(value, other)| *value += share * near * other);
        }
        Some(unit(look))
    };
    (0..marks.len()).map(mixed).collect()
}

fn unit(mut look: Vec<f32>) -> Vec<f32> {
    let length = dot(&look, &look).sqrt();
    look.iter_mut().for_each(|value| *value /= length);
    look
}

/// Of the finite values.
fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) =
        values.filter(|value| value.is_finite()).fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
