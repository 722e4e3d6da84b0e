//! The joint ranking on made-up rolls, whose embeddings are built to match chosen prompts.

mod venues;

use super::*;
use crate::{
    model::{DeviceId, LocalTime, Photo, PhotoId, Term},
    vision::Embedding,
};
use chrono::{NaiveDate, TimeDelta};
use std::path::Path;

const DRESSING: &str = "a bride being helped into her dress";
const ALTAR: &str = "a bride and groom at the altar with an officiant";
const POSING: &str = "a posed portrait of a bride and groom";
const DANCING: &str = "guests dancing at a wedding party";
const CHATTING: &str = "wedding guests standing and chatting";
const SELFIE: &str = "a selfie";

/// A device, the minute after noon of its first photo, how many it takes a minute apart, and what they show.
type Run = (&'static str, Option<i64>, usize, &'static str);

/// The class and size of each outermost ranked event.
fn told(root: &str, runs: &[Run], has_pictures: bool) -> Vec<String> {
    corrected(root, runs, has_pictures, &Pins::default())
}

fn corrected(root: &str, runs: &[Run], has_pictures: bool, pins: &Pins) -> Vec<String> {
    let ontology = Ontology::load(&[] as &[&Path]).unwrap();
    let domain = Domain::compile(&ontology, Some(&Term::new(&format!("https://w3id.org/photolore/{root}")))).unwrap();
    let frames = runs.iter().flat_map(|&(device, start, count, prompt)| {
        (0..count as i64).map(move |step| (device, start.map(|start| start + step), prompt))
    });
    let frames = frames.collect_vec();
    let photo = |at: usize| Photo { id: PhotoId(at as u128), path: format!("{at:04}.jpg").into(), ..Photo::default() };
    let photos = (0..frames.len()).map(photo).collect_vec();
    let noon = NaiveDate::from_ymd_opt(2024, 6, 1).unwrap().and_hms_opt(12, 0, 0).unwrap();
    let shots = photos.iter().zip(&frames).zip(0..).map(|((photo, (device, minute, _)), frame)| Shot {
        time: minute.map(|minute| LocalTime::floating(noon + TimeDelta::minutes(minute))),
        ..Shot::new(photo, DeviceId((*device).into()), Some(frame))
    });
    let count = domain.prompts.len();
    let vector = |parts: &[(usize, f32)]| {
        let mut values = vec![0.0; 2 * count + 1];
        parts.iter().for_each(|&(axis, value)| values[axis] = value);
        Embedding::new(&values)
    };
    // As with the real model, a picture is near its prompt, nearer to any picture, and nearest to one of its scene.
    let picture = |prompt: &str| {
        let at = domain.prompt(prompt).unwrap();
        vector(&[(at, 0.11), (count + at, 0.7), (2 * count, 0.7)])
    };
    let pixels = has_pictures.then(|| {
        let prompts = (0..count).filter_map(|at| vector(&[(at, 1.0)])).collect_vec();
        Prompts::new(&domain, prompts).score(frames.iter().map(|frame| picture(frame.2)).collect())
    });
    let shots = shots.collect_vec();
    let (pixels, method) = (pixels.as_ref(), Method::default());
    let story = narrate(Occasion { ontology: &ontology, domain: &domain, shots: &shots, pixels, pins, method }, None);
    let describe = |event: &Event| format!("{} {}", event.class.name(), event.all_shots().count());
    let children = story.roots[0].children.iter();
    let events =
        children.flat_map(|child| if child.tag.is_some() { std::slice::from_ref(child) } else { &child.children });
    events.map(describe).collect()
}

fn wedding(runs: &[Run]) -> Vec<String> {
    told("wedding#Wedding", runs, true)
}

#[test]
fn pictures_give_a_boundary_where_time_shows_none() {
    assert_eq!(wedding(&[("a", Some(0), 10, ALTAR), ("a", Some(10), 8, POSING)]), ["Ceremony 10", "Portraits 8"]);
}

#[test]
fn a_portrait_during_the_party_belongs_to_the_party() {
    let runs = [("a", Some(480), 6, DANCING), ("a", Some(486), 1, POSING), ("a", Some(487), 6, DANCING)];
    assert_eq!(wedding(&runs), ["WeddingReception 13"]);
}

#[test]
fn the_order_of_events_tells_alike_pictures_apart() {
    let runs = [("a", Some(0), 6, CHATTING), ("a", Some(20), 10, ALTAR), ("a", Some(60), 6, CHATTING)];
    assert_eq!(wedding(&runs), ["GuestArrival 6", "Ceremony 10", "WeddingReception 6"]);
}

#[test]
fn a_selfie_takes_the_event_that_another_camera_sees() {
    assert_eq!(wedding(&[("a", Some(0), 10, ALTAR), ("b", Some(4), 1, SELFIE)]), ["Ceremony 11"]);
    assert_eq!(wedding(&[("b", Some(4), 1, SELFIE)]), ["Miscellaneous 1"]);
}

#[test]
fn photos_with_no_clock_join_the_events_that_they_look_like() {
    let runs =
        [("a", Some(0), 5, DRESSING), ("a", Some(120), 5, ALTAR), ("b", None, 2, DRESSING), ("b", None, 3, ALTAR)];
    assert_eq!(wedding(&runs), ["GettingReady 7", "Ceremony 8"]);
}

#[test]
fn with_no_evidence_a_long_roll_gets_no_class() {
    let runs = (0..12).map(|stop| ("a", Some(stop * 35), 3, SELFIE)).collect_vec();
    let events = told("vacation#Vacation", &runs, false);
    assert!(!events.is_empty() && events.iter().all(|event| event.starts_with("Miscellaneous")), "{events:?}");
}

#[test]
fn a_short_event_neither_is_swallowed_by_a_long_one_nor_takes_its_photos() {
    let runs = [("a", Some(480), 30, DANCING), ("a", Some(512), 5, POSING), ("a", Some(519), 30, DANCING)];
    assert_eq!(wedding(&runs), ["WeddingReception 60", "Portraits 5"]);
}

#[test]
fn a_wedding_may_have_an_eve_a_hotel_and_two_ceremonies() {
    let runs = [
        ("a", Some(180), 4, "a hotel room with a bed"),
        ("a", Some(480), 6, "wedding guests with drinks at a party"),
        ("a", Some(1_380), 6, "a civil wedding in a registry office"),
        ("a", Some(1_620), 8, ALTAR),
        ("a", Some(1_920), 9, DANCING),
    ];
    assert_eq!(wedding(&runs), ["Lodging 4", "WeddingEve 6", "Ceremony 6", "Ceremony 8", "WeddingReception 9"]);
}

#[test]
fn sports_and_working_events_are_called_by_their_names() {
    for (root, minute, prompt, class) in [
        ("vacation#Vacation", 0, "a chairlift or a ski gondola", "Skiing"),
        ("vacation#Vacation", 0, "a loaded touring bicycle", "BikeRide"),
        ("professional-trip#ProfessionalTrip", 660, "programmers gathered around a laptop", "Hackathon"),
        ("professional-trip#ProfessionalTrip", 0, "visitors talking to an exhibitor at a stand", "TradeFair"),
        ("professional-trip#ProfessionalTrip", 300, "winners holding an oversized cheque", "AwardCeremony"),
        ("professional-trip#ProfessionalTrip", 420, "guests talking around standing tables", "Reception"),
    ] {
        assert_eq!(told(root, &[("a", Some(minute), 5, prompt)], true), [format!("{class} 5")]);
    }
}

#[test]
fn a_correction_teaches_what_a_kind_looks_like() {
    let runs = [("a", Some(0), 2, "a child"), ("a", Some(1_440), 3, SELFIE), ("a", Some(2_880), 4, "a child")];
    let class = Some(Term::new("https://w3id.org/photolore/vacation#Lodging"));
    let pins = Pins { of_shot: vec![Some(0); 2], pins: vec![Pin { class, ..Pin::default() }], ..Pins::default() };
    assert_eq!(told("vacation#Vacation", &runs, true), ["Miscellaneous 2", "Miscellaneous 3", "Miscellaneous 4"]);
    assert_eq!(corrected("vacation#Vacation", &runs, true, &pins), ["Lodging 2", "Miscellaneous 3", "Lodging 4"]);
}
