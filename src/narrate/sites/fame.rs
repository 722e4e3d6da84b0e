//! Notability where the map states none: cafés and hotels name themselves after the sight that people come for.

use super::{Around, Kinds, Site};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Namesakes are looked for this many metres around.
const NEIGHBOURHOOD: f64 = 800.0;
/// A café this many metres away is the site's own, and says nothing of its fame.
const ON_SITE: f64 = 50.0;
/// This many namesakes make a site half as notable as namesakes can.
const HALF_FAMOUS: f64 = 2.0;
const MOST: f64 = 0.8;
/// A shorter word is too likely to be shared by chance.
const SHORTEST: usize = 5;

/// For each site, from 0 to a little under 1.
pub fn from_namesakes(sites: &[Site], kinds: &Kinds) -> Vec<f64> {
    let words = |site: &Site| {
        let name = site.place.name.as_deref().unwrap_or_default().to_lowercase();
        name.split(|letter: char| !letter.is_alphabetic())
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect_vec()
    };
    let names = sites.iter().map(words).collect_vec();
    // The last word is most often the one that tells a sight from others of its kind.
    let key = |at: usize| names[at].last().filter(|word| sites[at].is_landmark && word.chars().count() >= SHORTEST);
    let index =
        names.iter().zip(0..).flat_map(|(words, at)| words.iter().map(move |word| (word, at))).sorted().collect_vec();
    let namesakes = |key: &String| {
        let from = &index[index.partition_point(|(word, _)| *word < key)..];
        Around::new(sites, from.iter().take_while(|(word, _)| word.starts_with(key)).map(|&(_, at)| at).unique())
    };
    let keys = (0..sites.len()).filter_map(key).unique().collect_vec();
    let namesakes: FxHashMap<_, _> = keys.into_par_iter().map(|key| (key, namesakes(key))).collect();
    let fame = |(at, site): (usize, &Site)| {
        let Some(key) = key(at) else { return 0.0 };
        // A "Coffee House" is named after no other house.
        let is_telling = !kinds.is_common_word(key);
        let (mut whole, mut partial, mut rivals) = (2.0 * (site.points.len() - 1) as f64, Vec::new(), site.draw);
        for other in namesakes[key].nearest(site, NEIGHBOURHOOD).filter(|&other| other != at) {
            if names[at].len() > 1 && names[other].windows(names[at].len()).any(|words| words == names[at]) {
                whole += 1.0;
            } else if sites[other].is_landmark {
                rivals += if names[other].contains(key) { sites[other].draw } else { 0.0 };
            } else if is_telling && sites[other].place.position.distance(site.place.position).0 > ON_SITE {
                partial.push(&names[other]);
            }
        }
        // A word that is in many sights' names, such as the town's, is shared out among them.
        let echoes = whole + partial.into_iter().unique().count() as f64 * site.draw / rivals;
        MOST * echoes / (echoes + HALF_FAMOUS)
    };
    sites.par_iter().enumerate().map(fame).collect()
}
