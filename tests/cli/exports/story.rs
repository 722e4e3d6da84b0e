//! The account of an event.

use super::{AWKWARD, dinner};
use crate::support::{Scratch, assert_mentions, at, files, north};

#[test]
fn each_tag_is_hedged_as_its_confidence_asks_until_it_is_confirmed() {
    let scratch = Scratch::with_sample();
    let events = scratch.json(&["events"]);
    let occasion = events[0]["id"].as_str().unwrap();
    let story = scratch.run(&["story", occasion]);
    assert_mentions(
        &story,
        &["32 photos, taken from Friday 17 May 2024 to Sunday 19 May 2024", "\n## Saturday 18 May"],
    );
    assert_mentions(&story, &["**Lighthouse exhibition** at Museu dos Faróis (6 photos)"]);
    let tags = events.as_array().unwrap().iter().filter(|event| event["depth"] == 2);
    let lines: Vec<_> = story.lines().filter(|line| line.starts_with("- ")).collect();
    assert_eq!(lines.len(), tags.clone().count());
    for (tag, line) in tags.zip(lines) {
        let hedge = match tag["confidence"].as_f64().unwrap() {
            0.8.. => "",
            0.5.. => "probably ",
            _ => "possibly ",
        };
        assert_mentions(
            line,
            &[&tag["start"].as_str().unwrap()[11..16], &format!(": {hedge}**{}**", tag["label"].as_str().unwrap())],
        );
    }
    // Nothing says who was there or what the weather was.
    assert!(!story.contains("with ") && !story.contains("weather") && !story.contains("Pay rent"), "{story}");

    let ranked = events.as_array().unwrap().iter().filter_map(|event| Some((event["confidence"].as_f64()?, event)));
    let weakest = ranked.filter(|(_, event)| event["depth"] == 2).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1;
    let id = weakest["id"].as_str().unwrap();
    scratch.run(&["correct", "confirm", id]);
    assert_mentions(&scratch.run(&["story", id]), &[&format!(": **{}**", weakest["label"].as_str().unwrap())]);
}

#[test]
fn people_weather_and_clocks_are_told_and_labels_stay_text() {
    let scratch = dinner();
    let entry = "DTSTART:20240517T180000Z|DTEND:20240517T190000Z|SUMMARY:Dinner|LOCATION:Da Enzo|ATTENDEE;CN=Ana:mailto:a@example.org";
    scratch.write("calendar.ics", files::calendar(&[entry]));
    scratch.write("weather.json", files::weather(&[("2024-05-17", 63, 5.0)]));
    scratch.narrate("vacation", &["calendar.ics", "weather.json"]);
    scratch.run(&["correct", "rename", "p0.jpg", AWKWARD]);
    let story = scratch.run(&["story", scratch.json(&["events"])[0]["id"].as_str().unwrap()]);
    let label = r#": **=A/B\|C: \<b\>\*é\*\</b\> \& "d"; e\\f, g?** at Da Enzo, with Ana"#;
    assert_mentions(
        &story,
        &[label, "weather: ", "rain", "2 cameras", "The clock of Reflex is corrected by +1:00:00."],
    );
}

#[test]
fn a_long_account_keeps_the_largest_events_and_counts_the_rest() {
    let scratch = Scratch::new();
    for day in 10..22 {
        for (stop, hour) in (8..22).step_by(2).enumerate() {
            scratch.visit(&format!("2024-05-{day}T{hour:02}:00:00"), 1, north(30_000.0 * (stop % 2) as f64), None);
        }
    }
    scratch.narrate("vacation", &[]);
    let story = scratch.run(&["story", scratch.json(&["events"])[0]["id"].as_str().unwrap()]);
    let counts = regex::Regex::new(r"(?m)^- .*?(\d+) photo").unwrap();
    let told: Vec<usize> = counts.captures_iter(&story).map(|found| found[1].parse().unwrap()).collect();
    assert!(told.len() <= 72 && told.iter().sum::<usize>() == 84, "{story}");
}

#[test]
fn what_is_not_known_is_not_told() {
    let scratch = Scratch::new();
    scratch.photo("photos/a.jpg", at("2024-05-17T15:10:00"));
    scratch.run(&["narrate", "photos"]);
    let story = scratch.run(&["story", "a.jpg"]);
    assert_mentions(&story, &["1 photo, taken on Friday 17 May 2024.", "The time zone is not known."]);
    assert_mentions(&scratch.messages(1, &["story", "zzz"]), &["no event or photo `zzz`"]);
}
