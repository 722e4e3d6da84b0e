//! Which venue made-up stops are given, on made-up maps.
//!
//! Each test states what any method should conclude, so none depends on a particular probability.

use crate::{
    cluster::Method,
    model::{
        About, Appointment, CORE, DeviceId, Fact, Fix, Interval, LocalTime, Located, Metres, Photo, Place, Position,
        PositionSource, Shot, Term, Value, lore,
    },
    narrate::{Occasion, Pins, Pixels, venues::propose},
    ontology::{Domain, Ontology},
    sample::offset,
    sources::Stop,
};
use chrono::{NaiveDate, TimeDelta};
use geo::Rect;
use itertools::Itertools;
use std::{path::Path, sync::Arc};

const VACATION: &str = "https://w3id.org/photolore/vacation#Vacation";
const CENTRE: Position = Position { latitude: 45.0, longitude: 10.0 };

fn east(metres: f64) -> Position {
    offset(CENTRE, 0.0, metres)
}

/// A place that is mapped as a point some metres east of the centre.
fn place(name: &str, category: &str, metres: f64) -> Place {
    Place {
        id: Term::new(&format!("urn:place:{}:{metres}", name.replace(' ', "-"))),
        name: Some(name.into()),
        translation: None,
        wikidata: None,
        categories: vec![Term::new(&format!("{CORE}{category}"))],
        position: east(metres),
        outline: None,
        notability: 0.0,
    }
}

/// A place whose outline is a square around its point.
fn grounds(place: Place, side: f64) -> Place {
    let [low, high] = [-side / 2.0, side / 2.0].map(|half| offset(place.position, half, half).point());
    Place { outline: Some(Rect::new(low, high).to_polygon().into()), ..place }
}

/// One stop: a photo at its first minute after noon, and one at its last.
#[derive(Clone, Default)]
struct Visit {
    minutes: Option<[i64; 2]>,
    fix: Option<Fix>,
    party: usize,
    /// The location of a calendar entry at that time.
    booked_at: Option<&'static str>,
    /// The prompt that its pictures match.
    showing: Option<&'static str>,
}

/// A stop some metres east of the centre, whose fix claims an error.
fn visit(minutes: [i64; 2], metres: f64, error: f64) -> Visit {
    Visit { fix: Some(Fix { position: east(metres), error: Some(Metres(error)) }), ..unlocated(minutes) }
}

fn unlocated(minutes: [i64; 2]) -> Visit {
    Visit { minutes: Some(minutes), ..Visit::default() }
}

fn booking(location: &str, interval: Interval) -> Fact {
    let entry = Appointment {
        id: Term::new("urn:entry"),
        title: "Lunch".into(),
        interval,
        location: Some(location.into()),
        position: None,
        is_call: false,
        public: Some(Default::default()),
    };
    let fact = Fact::new(lore::entry, Value::Text("Lunch".into()), 1.0, lore::Calendar);
    Fact { about: About::Entry(Arc::new(entry)), ..fact }
}

/// The names that each stop is offered, with their probabilities.
fn proposals(map: &[Place], visits: &[Visit]) -> Vec<Vec<(String, f64)>> {
    let ontology = Ontology::load(&[] as &[&Path]).unwrap();
    let domain = Domain::compile(&ontology, Some(&Term::new(VACATION))).unwrap();
    let photo = Photo::default();
    let noon = NaiveDate::from_ymd_opt(2024, 6, 1).unwrap().and_hms_opt(12, 0, 0).unwrap();
    let shot = |(visit, end): (&Visit, usize)| Shot {
        time: visit.minutes.map(|minutes| LocalTime::floating(noon + TimeDelta::minutes(minutes[end]))),
        located: visit.fix.map(|fix| Located { fix, source: PositionSource::File }),
        party: visit.party,
        ..Shot::new(&photo, DeviceId(format!("phone {}", visit.party).into()), None)
    };
    let shots = visits.iter().cartesian_product(0..2).map(shot).collect_vec();
    let map = map.iter().cloned().map(Arc::new).collect_vec();
    let stop = |(at, visit): (usize, &Visit)| {
        let mut stop = Stop::new(&shots, vec![2 * at, 2 * at + 1]);
        if visit.fix.is_some() {
            stop.nearby = map.clone();
        }
        stop.facts.extend(visit.booked_at.map(|location| booking(location, stop.span.unwrap().interval())));
        stop
    };
    let mut stops = visits.iter().enumerate().map(stop).collect_vec();
    let concepts = |visit: &Visit| {
        let shown = visit.showing?;
        Some(domain.prompts.iter().map(|prompt| f32::from(prompt == shown)).collect())
    };
    let concepts = visits.iter().flat_map(|visit| [concepts(visit), concepts(visit)]).collect();
    let pixels = Pixels { concepts, ..Pixels::default() };
    let pins = Pins::default();
    let method = Method::default();
    propose(
        Occasion { ontology: &ontology, domain: &domain, shots: &shots, pixels: Some(&pixels), pins: &pins, method },
        &mut stops,
    );
    let proposal = |fact: &Fact| Some((fact.venue()?.name.clone()?, fact.confidence()));
    stops.iter().map(|stop| stop.facts.iter().filter_map(proposal).collect()).collect()
}

/// Each stop's venue if one is likelier than not, and otherwise `?`.
fn venues(map: &[Place], visits: &[Visit]) -> Vec<String> {
    let likely = |offered: Vec<(String, f64)>| offered.into_iter().find(|(_, probability)| *probability > 0.5);
    proposals(map, visits).into_iter().map(|offered| likely(offered).map_or("?".into(), |(name, _)| name)).collect()
}

/// The probability that the last stop is at a venue.
fn chance(name: &str, map: &[Place], visits: &[Visit]) -> f64 {
    let offered = proposals(map, visits).pop().unwrap();
    offered.into_iter().filter(|(other, _)| other == name).map(|(_, probability)| probability).sum()
}

#[test]
fn each_good_fix_names_the_place_that_it_is_at() {
    let map = [place("Museo", "Museum", 0.0), place("Da Enzo", "Restaurant", 900.0), place("Rocca", "Castle", 2_000.0)];
    let visits = [visit([0, 60], 10.0, 8.0), visit([90, 140], 903.0, 8.0), visit([180, 220], 1_990.0, 8.0)];
    assert_eq!(venues(&map, &visits), ["Museo", "Da Enzo", "Rocca"]);
}

#[test]
fn the_nearest_place_is_no_venue_when_it_is_far() {
    let visits = [visit([0, 30], 400.0, 8.0)];
    assert_eq!(venues(&[place("Da Enzo", "Restaurant", 0.0)], &visits), ["?"]);
    assert_eq!(venues(&[], &visits), ["?"]);
}

#[test]
fn between_two_alike_places_neither_is_claimed() {
    let map = [place("Da Enzo", "Restaurant", -10.0), place("Da Rosa", "Restaurant", 10.0)];
    let visits = [visit([0, 40], 0.0, 15.0)];
    let [enzo, rosa] = ["Da Enzo", "Da Rosa"].map(|name| chance(name, &map, &visits));
    assert!(enzo > 0.2 && (enzo - rosa).abs() < 0.05 && enzo + rosa <= 1.0, "{enzo} and {rosa}");
}

#[test]
fn the_calendar_decides_between_alike_places_but_moves_nobody_across_town() {
    let map = [
        place("Da Enzo", "Restaurant", -10.0),
        place("Da Rosa", "Restaurant", 10.0),
        place("Da Lontano", "Restaurant", 3_000.0),
    ];
    let booked = |location| [Visit { booked_at: Some(location), ..visit([0, 40], 0.0, 15.0) }];
    assert_eq!(venues(&map, &booked("Da Enzo, Via Roma 3")), ["Da Enzo"]);
    assert_eq!(venues(&map, &booked("Da Rosa")), ["Da Rosa"]);
    assert!(chance("Da Lontano", &map, &booked("Da Lontano")) < 0.1);
}

#[test]
fn a_famous_sight_wins_against_an_unknown_one_as_near() {
    let map = [
        Place { notability: 0.9, ..place("Duomo", "PlaceOfWorship", -40.0) },
        place("Cappella", "PlaceOfWorship", 40.0),
    ];
    assert_eq!(venues(&map, &[visit([0, 20], 0.0, 20.0)]), ["Duomo"]);
}

#[test]
fn a_name_tells_a_cathedral_from_a_chapel_but_makes_none_of_a_cafe() {
    let chapel = place("San Rocco", "PlaceOfWorship", 30.0);
    let visits = [visit([0, 20], 0.0, 10.0)];
    let beside = |other: Place| [chapel.clone(), other];
    assert_eq!(venues(&beside(place("Duomo", "PlaceOfWorship", -40.0)), &visits), ["Duomo"]);
    assert_eq!(venues(&beside(place("Duomo", "Cafe", -40.0)), &visits), ["San Rocco"]);
}

#[test]
fn a_large_building_wins_against_a_small_one_as_near() {
    let map =
        [grounds(place("Grande", "Attraction", -60.0), 100.0), grounds(place("Piccolo", "Attraction", 16.0), 12.0)];
    assert_eq!(venues(&map, &[visit([0, 10], 0.0, 10.0)]), ["Grande"]);
}

#[test]
fn a_building_is_photographed_from_across_the_square() {
    let map = [grounds(place("Porta", "Attraction", 0.0), 40.0)];
    assert_eq!(venues(&map, &[visit([0, 5], 120.0, 5.0)]), ["Porta"]);
}

#[test]
fn only_a_telling_word_makes_namesakes() {
    let visits = [visit([0, 10], 0.0, 10.0)];
    let among = |word: &str| {
        let sight = format!("Old {word}");
        let cafes = (0..4).map(|at| place(&format!("{} {word}", ["Tea", "Pie", "Ale", "Fig"][at]), "Cafe", 400.0));
        let sights = [place(&sight, "Attraction", -20.0), place("Mint", "Attraction", 20.0)];
        chance(&sight, &cafes.chain(sights).collect_vec(), &visits)
    };
    assert!(among("House") < 0.5 && among("Belfry") > 0.7);
}

#[test]
fn every_prompt_of_a_kind_of_place_is_one_that_trips_are_scored_on() {
    let ontology = Ontology::load(&[] as &[&Path]).unwrap();
    let domain = Domain::compile(&ontology, Some(&Term::new(VACATION))).unwrap();
    let kinds = ontology.descendants(lore::Place);
    let prompts = kinds.iter().flat_map(|kind| ontology.values(kind, lore::picturedAs)).collect_vec();
    assert!(!prompts.is_empty());
    assert_eq!(prompts.into_iter().find(|prompt| domain.prompt(prompt).is_none()), None);
}

#[test]
fn pictures_decide_between_a_cathedral_and_the_palace_beside_it() {
    let map = [place("Duomo", "PlaceOfWorship", -40.0), place("Reggia", "Castle", 40.0)];
    for (showing, venue) in [("the inside of a cathedral", "Duomo"), ("an ornate room in a palace", "Reggia")] {
        assert_eq!(venues(&map, &[Visit { showing: Some(showing), ..visit([0, 20], 0.0, 20.0) }]), [venue]);
    }
}

#[test]
fn hours_at_one_spot_are_spent_in_the_museum_and_not_at_the_nearer_statue() {
    let map = [place("Museo", "Museum", 50.0), place("Statua", "Artwork", 0.0)];
    let [moment, hours] = [[0, 1], [0, 150]].map(|minutes| [visit(minutes, 5.0, 10.0)]);
    assert_eq!(venues(&map, &hours), ["Museo"]);
    assert!(chance("Statua", &map, &moment) > chance("Statua", &map, &hours));
}

#[test]
fn a_good_fix_explains_the_poor_ones_before_and_after_it() {
    let map = [place("Museo Civico", "Museum", 0.0), place("Pinacoteca", "Museum", 600.0)];
    let poor = |minute| visit([minute, minute + 2], 330.0, 400.0);
    assert_ne!(venues(&map, &[poor(0)]), ["Museo Civico"]);
    assert_eq!(venues(&map, &[poor(0), visit([10, 20], 0.0, 8.0), poor(30)]), ["Museo Civico"; 3]);
}

#[test]
fn a_stop_with_no_fix_takes_the_venue_of_its_own_party_and_only_for_a_while() {
    let map = [place("Museo", "Museum", 0.0)];
    let visits = [
        visit([0, 10], 0.0, 8.0),
        unlocated([15, 20]),
        visit([25, 35], 0.0, 8.0),
        unlocated([600, 610]),
        Visit { party: 1, ..unlocated([15, 20]) },
    ];
    assert_eq!(venues(&map, &visits), ["Museo", "Museo", "Museo", "?", "?"]);
}

#[test]
fn stops_with_no_time_are_judged_by_their_positions_alone() {
    let map = [place("Museo", "Museum", 0.0), place("Rocca", "Castle", 2_000.0)];
    let undated = |metres| Visit { minutes: None, ..visit([0, 0], metres, 8.0) };
    assert_eq!(venues(&map, &[undated(0.0), undated(2_000.0), Visit::default()]), ["Museo", "Rocca", "?"]);
}

#[test]
fn a_photo_in_a_zoo_is_of_the_zoo_however_near_a_statue_in_it_is() {
    let map = [grounds(place("Zoo", "Zoo", 0.0), 1_000.0), place("Leone", "Artwork", 400.0)];
    assert_eq!(venues(&map, &[visit([0, 2], 400.0, 5.0)]), ["Zoo"]);
}

#[test]
fn a_site_that_is_mapped_twice_does_not_compete_with_itself() {
    let map = [place("Rocca", "Castle", -30.0), place("Rocca", "Castle", 30.0)];
    assert_eq!(venues(&map, &[visit([0, 30], 0.0, 10.0)]), ["Rocca"]);
}

#[test]
fn the_order_of_the_map_and_of_the_stops_changes_nothing() {
    let mut map = [place("Museo", "Museum", 0.0), place("Bar Sport", "Cafe", 70.0), place("Rocca", "Castle", 160.0)];
    let mut visits = [visit([0, 30], 20.0, 30.0), visit([40, 50], 75.0, 10.0), visit([70, 90], 130.0, 60.0)];
    let expected = proposals(&map, &visits);
    assert!(expected.iter().all(|offered| offered.len() > 1), "{expected:?}");
    map.reverse();
    visits.reverse();
    assert_eq!(proposals(&map, &visits).into_iter().rev().collect_vec(), expected);
}
