//! The real albums beside the project, held to their baselines and targets.

use crate::support::{Scratch, assert_mentions, shared};
use serde_json::Value;
use std::fs;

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

#[test]
fn a_map_alone_names_the_italian_venues() {
    let Some((story, measures)) = measured("italy-2021", &[]) else { return };
    assert_mentions(&story, &["Tuesday 28 September 2021", "Visit to Musei Vaticani, 13:44–16:35, 6 photos"]);
    let [f1, right, wrong, unnamed] =
        ["f1", "venues_right", "venues_wrong", "venues_unnamed"].map(|name| measures[name].as_f64().unwrap());
    assert!(f1 >= 0.8 && right / (right + wrong + unnamed) >= 0.75 && right / (right + wrong) >= 0.85, "{measures}");
}

#[test]
#[ignore = "needs the image model"]
fn no_album_falls_below_its_baselines() {
    let baselines = [
        ("italy-2021", [0.81, 0.76, 0.79]),
        ("uk-ireland-2017", [0.84, 0.72, 0.80]),
        ("japan-2024", [0.76, 0.54, 0.87]),
        ("mthood-hike-2014", [0.71, 0.70, 0.88]),
        ("icme-2011", [0.65, 0.50, 0.56]),
    ];
    for (album, baselines) in baselines {
        let Some((_, measures)) = measured(album, &["--vision"]) else { return };
        for (name, baseline) in ["f1", "class_recall", "segment_f1"].into_iter().zip(baselines) {
            assert!(measures[name].as_f64().unwrap() >= baseline - 0.02, "{album}: {name} is {}", measures[name]);
        }
    }
}
