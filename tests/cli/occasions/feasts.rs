//! Life at home: feasts, birthdays in any language, and their series.

use super::Diary;
use crate::support::{LONDON, Scratch, assert_mentions};

fn classes(scratch: &Scratch) -> Vec<String> {
    let occasions = scratch.json(&["events", "--occasions"]);
    occasions.as_array().unwrap().iter().map(|event| event["types"][0].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_busy_christmas_is_one_occasion_and_each_year_s_joins_a_series() {
    let scratch = Scratch::new();
    let days = ["2022-12-24", "2022-12-25", "2023-12-24", "2023-12-25"];
    Diary::at_home(&["One"], LONDON).on(&days, 14, LONDON).narrated(&[], &scratch);
    assert_eq!(classes(&scratch), ["Christmas", "Christmas"]);
    let series = scratch.run(&["query", "series", "--format", "csv"]);
    assert_eq!(series.lines().filter(|row| row.starts_with("Christmas,")).count(), 2, "{series}");
}

#[test]
fn a_folder_s_words_give_the_class_in_any_language_and_stay_the_title() {
    for (folder, class) in [
        ("Omas Geburtstag", "Birthday"),
        ("Anniversaire de Léa", "Birthday"),
        ("Cumpleaños de Ana", "Birthday"),
        ("Laurea di Marco", "Graduation"),
        ("Casamento da Rita", "Wedding"),
        ("Verjaardag Sem", "Birthday"),
    ] {
        let scratch = Scratch::new();
        Diary::at_home(&["One"], LONDON).filed(folder, &["2023-03-18"], 12, Some(LONDON)).narrated(&[], &scratch);
        assert_eq!(classes(&scratch), [class], "{folder}");
        assert_mentions(&scratch.run(&["events", "--occasions"]), &[folder]);
    }
}

#[test]
fn the_date_alone_makes_no_feast_that_few_keep() {
    let scratch = Scratch::new();
    Diary::at_home(&["One"], LONDON).on(&["2023-04-09"], 12, LONDON).narrated(&[], &scratch);
    assert!(!classes(&scratch).contains(&"Easter".to_owned()));
}
