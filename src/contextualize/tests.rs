use super::{testing::Album, *};
use crate::model::Metres;
use strum::IntoEnumIterator;

/// Three galleries. The first has scenes 0 and 1, and misses 2, which two others have, and 3.
fn outing() -> Album {
    let mut album = Album::default();
    let visits = [(0, 0, 0), (0, 1, 300), (1, 0, 2), (1, 2, 600), (1, 3, 900), (2, 1, 303), (2, 2, 604)];
    for (gallery, scene, minute) in visits {
        album.take(gallery, scene, minute, 6);
    }
    album
}

/// The album with embeddings, with colours alone, and with no picture.
fn by_features(album: Album) -> [Album; 3] {
    let mut colours = Album { concepts: vec![], ..album.clone() };
    colours.looks.iter_mut().flatten().for_each(|look| look.embedding = None);
    let blind = Album { looks: vec![], ..colours.clone() };
    [album, colours, blind]
}

fn cut(album: &Album) -> Vec<Vec<usize>> {
    album.with(sub_events).into_iter().map(|sub_event| sub_event.shots).collect()
}

/// The matches between the true sub-events.
fn pairs(album: &Album, matcher: Matcher) -> Vec<(usize, usize)> {
    let found = album.with(|collection| matches(collection, &SubEvent::labelled(collection, &album.scenes), matcher));
    let sub_events = album.with(|collection| SubEvent::labelled(collection, &album.scenes));
    let pairs = found.iter().flat_map(|found| found.members.iter().copied().array_combinations());
    pairs.filter(|&[a, b]| sub_events[a].gallery != sub_events[b].gallery).map(|[a, b]| (a, b)).sorted().collect()
}

fn enriched(album: &Album, a: f64, b: f64) -> Enrichment {
    album.with(|collection| {
        let (sub_events, matches) = matched(collection, None);
        enrich(collection, &sub_events, &matches, 0, a, b)
    })
}

fn picks(album: &Album, a: f64, b: f64) -> Vec<usize> {
    enriched(album, a, b).added.iter().map(|added| added.shot).collect()
}

#[test]
fn galleries_are_cut_at_pauses_whatever_is_known() {
    for album in by_features(outing()) {
        assert_eq!(cut(&album), (0..42).collect_vec().chunks(6).collect_vec());
    }
}

#[test]
fn a_change_of_scene_or_place_cuts_without_a_pause() {
    let mut album = Album::default();
    for (scene, minute) in [(0, 0), (1, 5), (0, 10)] {
        album.take(0, scene, minute, 5);
    }
    assert_eq!(cut(&album), [(0..5).chain(10..15).collect_vec(), (5..10).collect()]);
    album.place(0..5, 0.0);
    album.place(10..15, 5000.0);
    assert_eq!(cut(&album).len(), 3);
}

#[test]
fn every_method_finds_plain_matches_with_a_threshold_from_another_event() {
    let mut other = Album::default();
    for (gallery, scene, minute) in [(0, 5, 0), (0, 6, 50), (1, 5, 12), (1, 6, 60), (1, 7, 100)] {
        other.take(gallery, scene, minute, 6);
    }
    for distance in Distance::iter() {
        let fitted = other.with(|all| fit(all, &SubEvent::labelled(all, &other.scenes), &other.scenes, distance));
        assert_eq!(pairs(&outing(), fitted.unwrap()), [(0, 2), (1, 5), (3, 6)], "{distance}");
        assert_eq!(distance.to_string().parse(), Ok(distance));
    }
}

#[test]
fn a_fitted_threshold_lies_between_the_true_and_the_false_gaps() {
    let mut album = Album::default();
    for (gallery, scene, minute) in [(0, 0, 0), (1, 0, 15), (2, 1, 60)] {
        album.take(gallery, scene, minute, 1);
    }
    let fit = |distance| album.with(|all| fit(all, &SubEvent::labelled(all, &album.scenes), &album.scenes, distance));
    assert_eq!(fit(Distance::Time), Some(Matcher { distance: Distance::Time, threshold: 1.0 }));
}

#[test]
fn the_gate_parts_galleries_in_different_places_and_passes_those_with_none() {
    let mut album = outing();
    album.place(0..12, 0.0);
    album.place(12..18, 30_000.0);
    for distance in [Distance::Time, Distance::Joint] {
        assert_eq!(pairs(&album, Matcher::new(distance)), [(1, 5), (3, 6)]);
    }
}

#[test]
fn the_gate_lies_between_venues_and_ignores_a_photo_from_abroad() {
    let mut album = outing();
    assert_eq!(album.with(gate), Metres(500.0));
    (0..42).for_each(|shot| album.place(shot..shot + 1, (shot / 14 * 3000 + shot % 14 * 8) as f64));
    let radius = album.with(gate).0;
    album.place(0..1, 5e6);
    assert!([radius, album.with(gate).0].iter().all(|radius| (200.0..800.0).contains(radius)), "{radius}");
}

#[test]
fn photos_with_no_time_are_matched_by_their_look() {
    let mut album = outing();
    let undated = album.take(3, 1, 0, 4);
    album.minutes[undated].fill(None);
    assert_eq!(pairs(&album, Matcher::new(Distance::Joint)), [(0, 2), (1, 5), (1, 7), (3, 6), (5, 7)]);
    assert_eq!(pairs(&album, Matcher::new(Distance::Time)), [(0, 2), (1, 5), (3, 6)]);
}

#[test]
fn an_occasion_of_one_scene_is_one_moment() {
    for count in [1, 40] {
        let mut album = Album::default();
        album.take(0, 0, 0, count);
        album.take(1, 0, 0, count);
        assert_eq!(pairs(&album, Matcher::new(Distance::Joint)), [(0, 1)]);
    }
}

#[test]
fn narrative_events_settle_a_close_call() {
    let mut album = Album::default();
    album.take(0, 0, 0, 1);
    album.take(1, 0, 32, 1);
    album.looks.clear();
    for (event, expected) in [(0, 1), (1, 0)] {
        album.events = vec![Some(0), Some(event)];
        assert_eq!(pairs(&album, Matcher::new(Distance::Joint)).len(), expected);
    }
}

#[test]
fn blank_frames_match_nothing() {
    let mut album = Album::default();
    album.take(0, 0, 0, 1);
    album.take(1, 0, 0, 1);
    assert_eq!(pairs(&album, Matcher::new(Distance::Hsv)).len(), 1);
    album.looks.iter_mut().flatten().for_each(|look| look.appearance.is_blank = true);
    assert_eq!(pairs(&album, Matcher::new(Distance::Hsv)), []);
}

#[test]
fn matches_chain_into_moments() {
    let found = [(0, 3), (3, 4)].map(|(a, b)| Match::new([a, b], 0.0));
    assert_eq!(moments(5, &found), [vec![0, 3, 4], vec![1], vec![2]]);
}

#[test]
fn picks_go_round_the_sub_events_whatever_is_known() {
    for album in by_features(outing()) {
        let found = enriched(&album, 0.5, 0.6);
        let scenes = found.added.iter().map(|added| (added.kind, album.scenes[added.shot].unwrap())).collect_vec();
        let (similar, different) = (Kind::Similar, Kind::Different);
        assert_eq!(scenes, [(similar, 0), (similar, 0), (similar, 1), (similar, 1), (different, 2), (different, 3)]);
        assert!(found.added[4].reason.starts_with("from a sub-event that 2 galleries have"));
    }
}

#[test]
fn the_photo_least_like_the_seed_is_preferred() {
    let mut album = outing();
    album.looks[30..36].iter_mut().flatten().for_each(|look| look.appearance.sharpness = 0.0);
    for shot in (12..18).filter(|&shot| shot != 15) {
        album.looks[shot].as_mut().unwrap().embedding = album.looks[0].clone().unwrap().embedding;
    }
    assert_eq!(picks(&album, 0.1, 1.0), [15]);
}

#[test]
fn the_busiest_instant_is_picked_and_then_a_distant_one() {
    let mut album = Album::default();
    album.take(0, 0, 0, 2);
    for minute in [300, 310, 310, 310, 320, 320] {
        album.take(1, 1, minute, 1);
    }
    assert_eq!(picks(&album, 1.0, 0.0).iter().map(|&shot| album.minutes[shot].unwrap()).collect_vec(), [310, 320]);
}

#[test]
fn unusable_photos_are_skipped_and_the_shortfall_is_reported() {
    let mut album = outing();
    album.looks[12].as_mut().unwrap().appearance.sharpness = 0.1;
    album.looks[13].as_mut().unwrap().appearance.is_blank = true;
    album.photos[14].kind = MediaKind::Screenshot;
    album.looks[15] = album.looks[3].clone();
    album.looks[35] = album.looks[30].clone();
    let found = enriched(&album, 1.0, 1.0);
    assert_eq!((found.wanted_similar, found.shortfall(Kind::Similar)), (12, 5));
    let shots = picks(&album, 1.0, 1.0);
    assert!(shots.starts_with(&[16, 17]) && !(shots.contains(&30) && shots.contains(&35)));
}

#[test]
fn a_gallery_whose_clock_nothing_confirms_comes_last() {
    let mut album = outing();
    let adrift = album.take(3, 0, 2000, 20);
    assert!(picks(&album, 1.5, 0.0).iter().all(|shot| !adrift.contains(shot)));
    let last = enriched(&album, 2.0, 0.0).added.pop().unwrap();
    assert!(adrift.contains(&last.shot) && last.reason.starts_with("probably"));
}

#[test]
fn the_order_of_files_does_not_matter() {
    let album = outing();
    let mut reversed = album.clone();
    reversed.photos.reverse();
    reversed.galleries.reverse();
    reversed.minutes.reverse();
    reversed.looks.reverse();
    reversed.concepts.reverse();
    assert_eq!(picks(&reversed, 1.0, 0.5).iter().map(|shot| 41 - shot).collect_vec(), picks(&album, 1.0, 0.5));
}

#[test]
fn odd_requests_add_what_there_is() {
    assert!(picks(&Album::default(), 1.0, 0.5).is_empty());
    assert!(picks(&outing(), f64::NAN, -1.0).is_empty());
    assert_eq!(picks(&outing(), f64::INFINITY, 0.5).len(), 30);
    let bare = Album { looks: vec![], minutes: vec![None; 42], ..outing() };
    let found = enriched(&bare, 0.5, 0.5);
    assert_eq!([Kind::Similar, Kind::Different].map(|kind| found.shortfall(kind)), [3, 0]);
}

#[test]
fn a_roll_without_pauses_is_cut_at_each_long_scene() {
    let mut album = Album::default();
    for scene in 0..6 {
        album.take(0, scene, scene as i64 * 30, 30);
    }
    assert_eq!(cut(&album), (0..180).collect_vec().chunks(30).collect_vec());
}

#[test]
fn a_day_without_pauses_in_many_galleries_keeps_its_moments() {
    let mut album = Album::default();
    for (gallery, scene) in (0..20).cartesian_product(0..6) {
        album.take(gallery, scene, scene as i64 * 6 + gallery as i64 % 3, 5);
    }
    let found = pairs(&album, Matcher::new(Distance::Joint));
    assert_eq!(found.len(), 6 * 20 * 19 / 2);
    assert!(found.iter().all(|(a, b)| a % 6 == b % 6));
}
