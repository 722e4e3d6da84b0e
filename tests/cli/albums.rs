//! The real albums beside the project, held to the figures that they reach.

use crate::support::{Scratch, assert_mentions, shared};
use serde_json::Value;
use std::fs;

/// The measures of `eval` that are guarded, in the order of each album's figures.
const MEASURES: [&str; 6] = ["precision", "f1", "class_recall", "correctness", "segment_f1", "time_overlap"];
/// How far a measure may lie below its figure. A change that raises a measure raises the figure too.
const TOLERANCE: f64 = 0.02;

/// An album's story and its measures, or `None` where the albums are absent.
fn measured(name: &str, options: &[&str]) -> Option<(String, Value)> {
    let album = shared(&format!("albums/{name}"))?;
    let about: Value = serde_json::from_slice(&fs::read(album.join("album.json")).unwrap()).unwrap();
    let path = |relative: &str| album.join(relative).to_str().unwrap().to_owned();
    let contexts = about["context"].as_array().into_iter().flatten();
    let contexts =
        contexts.map(|file| format!("--context={}", path(&format!("../context/{}", file.as_str().unwrap()))));
    let (scratch, photos, contexts) = (Scratch::new(), path("photos"), contexts.collect::<Vec<_>>());
    let mut arguments = vec!["narrate", &photos, "--domain", about["domain"].as_str().unwrap()];
    arguments.extend(contexts.iter().map(String::as_str).chain(options.iter().copied()));
    let story = scratch.run(&arguments);
    Some((story, scratch.json(&["eval", &path("truth.csv")])[0].take()))
}

/// Fails with every measure that has fallen, so that one run shows all that a change costs.
fn assert_figures_hold(options: &[&str], albums: &[(&str, [f64; MEASURES.len()])]) {
    let mut fallen = Vec::new();
    for (album, figures) in albums {
        let Some((_, measures)) = measured(album, options) else { return };
        for (name, figure) in MEASURES.iter().zip(figures) {
            let found = measures[name].as_f64().unwrap();
            if found < figure - TOLERANCE {
                fallen.push(format!("{album}: {name} fell from {figure:.2} to {found:.3}"));
            }
        }
    }
    assert!(fallen.is_empty(), "{}", fallen.join("\n"));
}

#[test]
fn a_map_alone_names_the_italian_venues() {
    let Some((story, measures)) = measured("italy-2021", &[]) else { return };
    assert_mentions(&story, &["Tuesday 28 September 2021", "Visit to Musei Vaticani, 13:44–16:35, 6 photos"]);
    assert!(measures["venues_right"].as_u64().unwrap() >= 34 && measures["venues_wrong"] == 0, "{measures}");
}

#[test]
fn without_pictures_no_album_falls_below_its_figures() {
    assert_figures_hold(
        &[],
        &[
            ("italy-2021", [0.92, 0.92, 0.84, 0.88, 0.91, 0.77]),
            ("uk-ireland-2017", [0.64, 0.63, 0.34, 0.80, 0.89, 0.60]),
            ("japan-2024", [0.79, 0.49, 0.10, 0.81, 0.88, 0.52]),
            ("mthood-hike-2014", [1.00, 0.99, 0.99, 1.00, 0.88, 0.61]),
            ("icme-2011", [0.33, 0.21, 0.18, 0.74, 0.57, 0.20]),
        ],
    );
}

#[test]
#[ignore = "needs the image model"]
fn with_pictures_no_album_falls_below_its_figures() {
    assert_figures_hold(
        &["--vision"],
        &[
            ("italy-2021", [0.98, 0.98, 0.97, 0.96, 0.91, 0.77]),
            ("uk-ireland-2017", [0.97, 0.97, 0.97, 0.97, 0.90, 0.71]),
            ("japan-2024", [0.89, 0.89, 0.64, 0.91, 0.89, 0.57]),
            ("mthood-hike-2014", [1.00, 1.00, 1.00, 1.00, 1.00, 1.00]),
            ("icme-2011", [0.75, 0.75, 0.57, 0.66, 0.84, 0.83]),
        ],
    );
}
