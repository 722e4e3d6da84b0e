//! The owner's folders as evidence of occasions.

use super::{Diary, every, extents, occasions};
use crate::support::{LONDON, ROME, Scratch, assert_mentions};
use photolore::sample::Jpeg;

/// Narrates folders of six undated pictures each.
fn undated(folders: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    for (folder, number) in folders.iter().flat_map(|folder| (1..=6).map(move |number| (folder, number))) {
        scratch.photo(&format!("Pictures/{folder}/print {number}.jpg"), Jpeg::default());
    }
    scratch.run(&["narrate", "Pictures"]);
    scratch
}

fn sorted(mut lines: Vec<String>) -> Vec<String> {
    lines.sort();
    lines
}

#[test]
fn a_folder_of_undated_pictures_is_an_occasion_with_the_date_in_its_name() {
    let folders = [
        "Scans/1987-07 Elba",
        "Scans/Taufe Jonas 3.5.1992",
        "Scans/Noël décembre 1979",
        "Scans/1975/Our wedding/originals",
        "Scans/1975/Our wedding/edited",
        "Scans/Ma\u{308}rz 1968",
        "Grandma's box",
    ];
    let scratch = undated(&folders);
    let expected = [
        "Elba, July 1987: 6",
        "Grandma's box: 6",
        "Noël, December 1979: 6",
        "Occasion, March 1968: 6",
        "Our wedding, 1975: 12",
        "Taufe Jonas, 3 May 1992: 6",
    ];
    assert_eq!(sorted(occasions(&scratch)), expected);
    assert!(extents(&scratch).contains(&"Wedding 1975-01-01 1975-12-31 12".to_owned()), "{:?}", extents(&scratch));
    assert_mentions(&scratch.run(&["explain", "Elba"]), &["in the folder “1987-07 Elba”"]);
}

#[test]
fn undated_pictures_on_a_card_are_no_occasion() {
    let scratch = Scratch::new();
    for number in 1..=6 {
        scratch.photo(&format!("DCIM/100CANON/print {number}.jpg"), Jpeg::default());
    }
    scratch.run(&["narrate", "DCIM"]);
    assert_eq!(occasions(&scratch), [""; 0]);
}

#[test]
fn a_few_photos_at_home_are_an_occasion_only_in_a_folder_that_is_named_for_one() {
    let folders = [
        "2023-03 Einschulung Mia",
        "2023-03-20",
        "April 2023",
        "Anna's iPhone",
        "101_PANA",
        "Neuer Ordner (2)",
        "Handy",
    ];
    let mut diary = Diary::at_home(&["One"], LONDON);
    for (folder, day) in folders.iter().zip(every(8, folders.len(), "2023-03-11")) {
        diary = diary.filed(folder, &[day], 6, None);
    }
    let scratch = Scratch::new();
    diary.narrated(&[], &scratch);
    assert_eq!(occasions(&scratch), ["Einschulung Mia, 11 March 2023: 6"]);
}

#[test]
fn a_folder_of_a_subject_or_of_a_season_is_no_occasion() {
    let scratch = Scratch::new();
    let diary = Diary::at_home(&["One"], LONDON).filed("Cats", &every(30, 10, "2023-01-04"), 2, None);
    diary.filed("Spring", &every(2, 15, "2023-04-02"), 1, Some(LONDON)).narrated(&[], &scratch);
    assert_eq!(occasions(&scratch), [""; 0]);
}

#[test]
fn folders_divide_days_without_positions_but_not_a_trip() {
    let two_folders = |position| {
        let scratch = Scratch::new();
        let diary = Diary::default().on(&every(30, 12, "2020-01-01"), 1, LONDON);
        let diary = diary.filed("Castle", &["2023-05-06"], 8, position).filed("Lake", &["2023-05-07"], 8, position);
        diary.narrated(&[], &scratch);
        occasions(&scratch)
    };
    assert_eq!(two_folders(None), ["Castle, 6 May 2023: 8", "Lake, 7 May 2023: 8"]);
    assert_eq!(two_folders(Some(ROME)).len(), 1);
}

#[test]
fn a_trips_folder_holds_it_together_across_a_pause_and_its_towns_folders() {
    let scratch = Scratch::new();
    let diary = Diary::default().filed("Japan 2023/Tokyo", &every(1, 3, "2023-05-01"), 5, None);
    diary.filed("Japan 2023/Kyoto", &every(1, 3, "2023-05-12"), 5, None).narrated(&[], &scratch);
    assert_eq!(occasions(&scratch), ["Japan, May 2023: 30"]);
    assert_eq!(extents(&scratch), ["Trip 2023-05-01 2023-05-14 30"]);
}
