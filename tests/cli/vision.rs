//! `--vision` and `search`, on drawn pictures and a domain that is about them.

use crate::support::{
    Scratch, assert_mentions,
    files::{event_class, ontology},
};
use image::{Rgb, RgbImage};
use std::fs;

/// Six red discs and then six blue stripes, a minute apart, dated by their names.
fn drawn() -> Scratch {
    let scratch = Scratch::new();
    let class =
        |name, prompt| event_class(name, ":Drawing", &format!("lore:expects \"looks like '{prompt}' weight 4\""));
    let classes = class(":Discs", "a red circle on a white background") + &class(":Stripes", "blue and white stripes");
    scratch.write(
        "drawing.ttl",
        ontology("drawing", &format!(":Drawing a owl:Class ; rdfs:subClassOf lore:Occasion .\n{classes}")),
    );
    fs::create_dir(scratch.path("photos")).unwrap();
    for minute in 0..12u32 {
        let pixel = |x: u32, y: u32| match minute {
            ..6 if x.abs_diff(112).pow(2) + y.abs_diff(112).pow(2) < (50 + 10 * minute).pow(2) => Rgb([220, 0, 0]),
            6.. if (x / (2 * minute)).is_multiple_of(2) => Rgb([0, 0, 220]),
            _ => Rgb([255u8; 3]),
        };
        let path = scratch.path(&format!("photos/IMG_20240517_10{minute:02}00.jpg"));
        RgbImage::from_fn(224, 224, pixel).save(path).unwrap();
    }
    scratch
}

#[test]
fn without_the_model_visual_constraints_are_unknown() {
    let scratch = drawn();
    assert_mentions(&scratch.narrate("drawing.ttl", &[]), &["12 photos have no certain event"]);
    assert_eq!(scratch.tags(), ["Miscellaneous"]);
    assert_mentions(&scratch.messages(1, &["search", "stripes"]), &["narrate --vision"]);
}

#[test]
fn a_folder_that_holds_no_model_is_refused_and_not_remembered() {
    let scratch = drawn();
    scratch.narrate("drawing.ttl", &[]);
    assert_mentions(&scratch.messages(1, &["narrate", "--model", "photos"]), &["image model", "tokenizer.json"]);
    scratch.run(&["narrate"]);
}

#[test]
#[ignore = "needs the image model"]
fn pictures_are_seen_once_and_can_be_searched() {
    let scratch = drawn();
    scratch.run(&["narrate", "photos", "--domain", "drawing.ttl", "--vision"]);
    assert_eq!(scratch.tags(), ["Discs", "Stripes"]);
    let concepts = scratch.rows("SELECT DISTINCT ?v { ?d lore:descriptorType lore:concept ; lore:value ?v }");
    assert!(concepts.contains(&"blue and white stripes".to_owned()), "{concepts:?}");
    let found = scratch.json(&["search", "a red circle", "--limit", "1"]);
    assert_eq!((&found[0]["kind"], &found[0]["name"]), (&"event".into(), &"Discs".into()), "{found}");

    let cached = || fs::read(scratch.path("library/cache/looks/embeddings-1.keys")).unwrap();
    let before = cached();
    let renamed = fs::read_to_string(scratch.path("drawing.ttl")).unwrap().replace("Stripes", "Bars");
    scratch.write("drawing.ttl", renamed.replace("blue and white stripes", "vertical blue bars"));
    scratch.run(&["narrate"]);
    assert_eq!((scratch.tags(), cached()), (vec!["Discs".to_owned(), "Bars".to_owned()], before));
}
