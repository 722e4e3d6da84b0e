use super::{generated::Occasion, *};
use crate::model::{CameraTime, LocalTime, Located, PositionSource, ZoneSource};
use chrono::{FixedOffset, NaiveDateTime};

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
const BLIND: Evidence = Evidence { looks: &[], sun: &|_, _| 45.0, track: None, busy: &[], anchors: &[] };

fn party(devices: usize) -> Occasion {
    Occasion::new(7, 1, devices, 60, 64)
}

fn seen(occasion: &Occasion) -> Vec<Clock> {
    repair(&occasion.shots(), &Evidence { looks: &occasion.looks(), ..BLIND })
}

fn statuses(clocks: &[Clock]) -> Vec<Status> {
    clocks.iter().map(|clock| clock.status).collect()
}

#[track_caller]
fn assert_corrections(clocks: &[Clock], expected: &[i64], tolerance: i64) {
    let found: Vec<_> = clocks.iter().map(|clock| clock.correction.num_seconds()).collect();
    let is_close =
        |(found, expected): (&i64, &i64)| (found - expected).abs() <= if *expected == 0 { 0 } else { tolerance };
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_close), "{found:?} is not {expected:?}");
}

fn make_all(occasion: &mut Occasion, make: &str) {
    occasion.photos.iter_mut().for_each(|photo| photo.camera.make = Some(make.into()));
}

fn expose_for_sunshine(occasion: &mut Occasion) {
    for optics in occasion.photos.iter_mut().map(|photo| &mut photo.optics) {
        (optics.f_number, optics.exposure_time, optics.iso) = (Some(8.0), Some(0.002), Some(100.0));
    }
}

/// Where a walker heading north at a metre a second is.
fn walk(instant: Instant) -> Fix {
    let latitude = 45.0 + instant.timestamp().rem_euclid(10 * DAY) as f64 / 111_000.0;
    Fix { position: Position { latitude, longitude: 9.0 }, error: None }
}

/// The shots in a zone two hours east, with the fixes that their photos have.
fn placed(occasion: &Occasion) -> Vec<Shot<'_>> {
    let mut shots = occasion.shots();
    for shot in &mut shots {
        let time =
            shot.time.unwrap().time.naive_local().and_local_timezone(FixedOffset::east_opt(7200).unwrap()).unwrap();
        shot.time = Some(LocalTime { time, zone: ZoneSource::Place });
        shot.located = shot.photo.fix.map(|fix| Located { fix, source: PositionSource::File });
    }
    shots
}

fn give_fixes(occasion: &mut Occasion, with_time: bool) {
    for (index, (photo, truth)) in occasion.photos.iter_mut().zip(&occasion.truth).enumerate() {
        let instant = truth.and_utc() - TimeDelta::hours(2);
        photo.fix = Some(walk(instant));
        let age = if index % 9 == 0 { 2000 } else { index as i64 % 2 };
        photo.gps_time = with_time.then(|| instant - TimeDelta::seconds(age));
    }
}

#[test]
fn repairs_errors_from_seconds_to_years_and_shows_the_pairs() {
    let mut occasion = party(6);
    let errors = [0, 0, 40, -6 * HOUR, 2 * DAY + 700, -12 * 365 * DAY];
    errors.iter().enumerate().for_each(|(device, ahead)| occasion.set_ahead(device, *ahead));
    let clocks = seen(&occasion);
    assert_corrections(&clocks, &errors.map(|ahead| -ahead), 12);
    assert_eq!(statuses(&clocks)[..3], [Status::Reference, Status::Agrees, Status::Repaired]);
    assert_eq!((clocks[3].basis[0], clocks[3].pairs.len()), (Basis::SharedMoments, 5));
    for &(own, other) in &clocks[3].pairs {
        assert!(occasion.devices[own] == 3 && occasion.devices[other] != 3);
        assert!((occasion.truth[own] - occasion.truth[other]).abs() <= TimeDelta::seconds(20));
    }
}

#[test]
fn many_small_galleries_repair_one_another_to_the_minute() {
    for seed in 0..4 {
        let mut occasion = Occasion::new(seed, 1, 11, 18, 256);
        make_all(&mut occasion, "Canon");
        let errors = [0, 7 * 60, 0, 0, -53 * 60, 0, 0, 9 * HOUR + 300, 0, 0, 0];
        errors.iter().enumerate().for_each(|(device, ahead)| occasion.set_ahead(device, *ahead));
        assert_corrections(&seen(&occasion), &errors.map(|ahead| -ahead), 60);
    }
}

#[test]
fn a_clock_that_is_overruled_moves_only_if_it_gains_whichever_other_is_right() {
    for (second, moves) in [(HOUR, true), (-20 * DAY, false)] {
        let mut occasion = party(3);
        make_all(&mut occasion, "Canon");
        expose_for_sunshine(&mut occasion);
        occasion.set_ahead(1, second);
        occasion.set_ahead(2, -10 * DAY - 9 * HOUR);
        let moved = seen(&occasion).iter().map(|clock| !clock.correction.is_zero()).collect::<Vec<_>>();
        assert_eq!(moved, [false, false, moves]);
    }
}

#[test]
fn of_two_equal_cameras_neither_moves_until_something_tells_which() {
    let mut occasion = party(2);
    make_all(&mut occasion, "Canon");
    occasion.set_ahead(0, 3 * DAY + HOUR);
    assert_eq!(statuses(&seen(&occasion)), [Status::CannotTell; 2]);

    let start = occasion.truth[0].and_utc();
    let busy = [Interval { start, end: start + TimeDelta::hours(10) }];
    let clocks = repair(&occasion.shots(), &Evidence { looks: &occasion.looks(), busy: &busy, ..BLIND });
    assert_corrections(&clocks, &[-3 * DAY - HOUR, 0], 12);
    assert!(clocks[0].basis.contains(&Basis::Calendar));
}

#[test]
fn sunshine_at_midnight_marks_the_wrong_clock() {
    let mut occasion = party(2);
    make_all(&mut occasion, "Canon");
    occasion.set_ahead(0, 7 * HOUR);
    expose_for_sunshine(&mut occasion);
    let clocks = seen(&occasion);
    assert_corrections(&clocks, &[-7 * HOUR, 0], 12);
    assert!(clocks[0].basis.contains(&Basis::Daylight));
}

#[test]
fn cameras_that_agree_overrule_one_that_does_not() {
    let mut occasion = party(4);
    make_all(&mut occasion, "Nikon");
    occasion.set_ahead(0, 2 * HOUR);
    assert_corrections(&seen(&occasion), &[-2 * HOUR, 0, 0, 0], 12);
}

#[test]
fn a_visit_to_the_same_sights_on_another_day_moves_nothing() {
    for seed in 0..10 {
        let (mut occasion, mut rng) = (party(2), fastrand::Rng::with_seed(seed));
        // Both see the same thirty subjects in the same order, each at their own pace.
        let mut time = occasion.truth[0];
        for index in 0..120 {
            time += TimeDelta::seconds(if index == 60 { 2 * DAY + HOUR } else { rng.i64(5..150) });
            occasion.photos[index].camera_time = Some(CameraTime::Wall(time));
            occasion.looks[index] = occasion.looks[index % 60 / 2 * 2].clone();
        }
        assert_eq!(statuses(&seen(&occasion)), [Status::Reference, Status::CannotTell], "seed {seed}");
    }
}

#[test]
fn a_reset_gives_a_clock_for_each_side() {
    for (early, late) in [(-24 * 365 * DAY, 0), (5 * HOUR, 0), (0, 3 * HOUR)] {
        let mut occasion = Occasion::new(3, 2, 3, 100, 64);
        let second_day = occasion.truth[0] + TimeDelta::hours(15);
        for index in 200..300 {
            let ahead = if occasion.truth[index] < second_day { early } else { late };
            occasion.photos[index].camera_time =
                Some(CameraTime::Wall(occasion.truth[index] + TimeDelta::seconds(ahead)));
        }
        let clocks = seen(&occasion);
        assert_corrections(&clocks, &[0, 0, -early, -late], 12);
        assert_eq!(clocks[2].shots, (200..300).filter(|&index| occasion.truth[index] < second_day).collect::<Vec<_>>());
    }
}

#[test]
fn frame_numbers_show_a_clock_that_was_put_back() {
    let mut occasion = party(3);
    for index in 120..150 {
        occasion.photos[index].camera_time = Some(CameraTime::Wall(occasion.truth[index] + TimeDelta::hours(4)));
    }
    assert_corrections(&seen(&occasion), &[0, 0, -4 * HOUR, 0], 12);
}

#[test]
fn gps_time_settles_a_clock_despite_stale_fixes() {
    let mut occasion = party(3);
    give_fixes(&mut occasion, true);
    occasion.set_ahead(1, -6 * HOUR);
    occasion.set_ahead(2, 400 * DAY + 95);
    let clocks = repair(&placed(&occasion), &BLIND);
    assert_corrections(&clocks, &[0, 6 * HOUR, -400 * DAY - 95], 1);
    assert_eq!((clocks[0].status, &clocks[1].basis[..]), (Status::Reference, &[Basis::GpsTime][..]));
}

#[test]
fn a_track_moves_a_camera_and_never_a_phone() {
    let mut occasion = party(1);
    give_fixes(&mut occasion, false);
    occasion.set_ahead(0, 2 * HOUR + 50);
    let evidence = Evidence { track: Some(&|instant| Some(walk(instant))), ..BLIND };
    assert_corrections(&repair(&placed(&occasion), &evidence), &[0], 0);
    make_all(&mut occasion, "Canon");
    let clocks = repair(&placed(&occasion), &evidence);
    assert_corrections(&clocks, &[-2 * HOUR - 50], 20);
    assert_eq!(clocks[0].basis, [Basis::Track]);
}

#[test]
fn a_track_that_may_be_a_companion_s_moves_only_a_clock_with_sunshine_at_night() {
    let mut occasion = party(1);
    give_fixes(&mut occasion, false);
    make_all(&mut occasion, "Canon");
    occasion.set_ahead(0, 5000);
    let dusk = occasion.truth[59].and_utc() - TimeDelta::hours(2) + TimeDelta::minutes(1);
    let sun = |_, instant| if instant > dusk { -20.0 } else { 20.0 };
    let evidence = Evidence { track: Some(&|instant| Some(walk(instant))), sun: &sun, ..BLIND };
    assert_corrections(&repair(&placed(&occasion), &evidence), &[0], 0);
    expose_for_sunshine(&mut occasion);
    assert_corrections(&repair(&placed(&occasion), &evidence), &[-5000], 20);
}

#[test]
fn positions_align_devices_without_pictures() {
    let mut occasion = party(2);
    give_fixes(&mut occasion, false);
    occasion.set_ahead(1, -9000);
    let clocks = repair(&placed(&occasion), &BLIND);
    assert_corrections(&clocks, &[0, 9000], 20);
    assert_eq!(clocks[1].basis[0], Basis::Positions);
}

#[test]
fn a_right_instant_tagged_with_the_home_zone_stays() {
    let mut occasion = party(2);
    for index in 0..120 {
        let offset = FixedOffset::east_opt(if index < 60 { 2 * 3600 } else { -5 * 3600 }).unwrap();
        let instant = occasion.truth[index].and_utc() - TimeDelta::hours(2);
        occasion.photos[index].camera_time = Some(CameraTime::Zoned(instant.with_timezone(&offset)));
    }
    let mut shots = occasion.shots();
    for shot in &mut shots {
        let Some(CameraTime::Zoned(time)) = shot.photo.camera_time else { unreachable!() };
        shot.time = Some(LocalTime { time, zone: ZoneSource::Tag });
    }
    assert_eq!(
        statuses(&repair(&shots, &Evidence { looks: &occasion.looks(), ..BLIND })),
        [Status::Reference, Status::Agrees]
    );
}

#[test]
fn the_user_outranks_everything_and_others_follow() {
    let mut occasion = party(3);
    occasion.set_ahead(2, 3 * HOUR);
    let (shots, looks) = (occasion.shots(), occasion.looks());
    let told = |anchors: &[Anchor], looks| repair(&shots, &Evidence { looks, anchors, ..BLIND });

    let clocks = told(&[Anchor::Offset { device: shots[5].device.clone(), by: TimeDelta::hours(2) }], &looks);
    assert_corrections(&clocks, &[2 * HOUR, 2 * HOUR, -HOUR], 12);
    assert_eq!(statuses(&clocks), [Status::Set, Status::Repaired, Status::Repaired]);

    let offset = Anchor::Offset { device: shots[130].device.clone(), by: TimeDelta::hours(-3) };
    assert_corrections(&told(&[offset], &looks), &[0, 0, -3 * HOUR], 0);

    let apart = (occasion.truth[10] - occasion.truth[130]).num_seconds();
    for (a, b) in [(10, 130), (130, 10)] {
        let clocks = told(&[Anchor::Simultaneous { a, b }, Anchor::Simultaneous { a, b: 9999 }], &[]);
        assert_eq!((clocks[0].correction.num_seconds(), clocks[2].correction.num_seconds()), (0, apart - 3 * HOUR));
        assert_eq!((clocks[2].status, &clocks[2].pairs[..]), (Status::Set, &[(130, 10)][..]));
    }
}

#[test]
fn clocks_that_are_absent_or_never_ran_are_no_clocks() {
    assert_eq!(repair(&[], &BLIND), []);
    let mut occasion = party(3);
    let start: NaiveDateTime = "1980-01-01T00:00:00".parse().unwrap();
    for index in 60..120 {
        occasion.photos[index].camera_time = None;
        occasion.photos[index + 60].camera_time =
            Some(CameraTime::Wall(start + TimeDelta::seconds(index as i64 * 7 % 90)));
    }
    let mut shots = occasion.shots();
    crate::clocks::settle_zones(&mut shots, |_| None);
    let clocks = repair(&shots, &Evidence { looks: &occasion.looks(), ..BLIND });
    assert_eq!(statuses(&clocks), [Status::Reference, Status::NoClock, Status::NoClock]);
    assert_eq!(clocks.iter().flat_map(|clock| clock.shots.clone()).collect::<Vec<_>>(), (0..180).collect::<Vec<_>>());
}

#[test]
fn the_order_of_the_shots_and_broken_embeddings_change_nothing() {
    let mut occasion = party(3);
    occasion.set_ahead(1, 5 * HOUR);
    occasion.looks[3].fill(f32::NAN);
    occasion.looks[70].clear();
    let (mut shots, mut looks) = (occasion.shots(), occasion.looks());
    shots.reverse();
    looks.reverse();
    let corrections = |clocks: Vec<Clock>| clocks.iter().map(|clock| clock.correction).collect::<Vec<_>>();
    assert_corrections(&seen(&occasion), &[0, -5 * HOUR, 0], 12);
    assert_eq!(corrections(repair(&shots, &Evidence { looks: &looks, ..BLIND })), corrections(seen(&occasion)));
}
