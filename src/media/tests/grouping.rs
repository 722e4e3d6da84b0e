//! Captures, devices and clocks that stood still.

use super::*;
use crate::model::{Camera, PhotoId};
use chrono::{DateTime, TimeDelta};
use std::{collections::BTreeSet, path::Path};

/// Photos from paths, models and seconds after some afternoon.
fn library(rows: impl IntoIterator<Item = (impl AsRef<str>, &'static str, f64)>) -> Vec<Photo> {
    let start = DateTime::from_timestamp(1_622_896_210, 0).unwrap().naive_utc();
    let photos = (0..).zip(rows).map(|(id, (path, model, seconds))| Photo {
        id: PhotoId(id),
        path: path.as_ref().into(),
        kind: names::kind(Path::new(path.as_ref())).unwrap(),
        camera_time: Some(CameraTime::Wall(start + TimeDelta::milliseconds((seconds * 1e3) as i64))),
        camera: Camera { model: Some(model.to_owned()).filter(|model| !model.is_empty()), ..Camera::default() },
        ..Photo::default()
    });
    photos.collect()
}

#[test]
fn one_capture_is_counted_once() {
    let rows = [
        ("a/DSC_1.JPG", "Z6", 0.0, 0),
        ("a/DSC_1.NEF", "Z6", 0.0, 0),
        ("a/DSC_1-Edit.tif", "Z6", 0.0, 0),
        ("web/DSC_1.jpg", "Z6", 0.0, 0),
        ("b/DSC_1.JPG", "Z6", 900.0, 4),
        ("a/DSC_2.JPG", "Z6", 0.0, 5),
        ("a/DSC_2.MOV", "Z6", 70.0, 6),
        ("p/IMG_7.HEIC", "Phone", 50.25, 7),
        ("p/IMG_7.MOV", "Phone", 49.0, 7),
        ("p/IMG_E7.JPG", "Phone", 50.25, 7),
        ("web/beach.jpg", "Phone", 50.25, 7),
        ("p/IMG_8.HEIC", "Phone", 50.25, 11),
        ("q/other.MOV", "Phone", 3000.0, 11),
        ("c/DSC_1.JPG", "D70", 0.0, 13),
    ];
    let mut photos = library(rows.map(|(path, model, seconds, _)| (path, model, seconds)));
    photos[11].capture_id = Some("live".into());
    photos[12].capture_id = Some("live".into());
    assert_eq!(captures(&photos), rows.map(|row| row.3));
    photos.reverse();
    assert!(captures(&photos).into_iter().rev().map(|index| rows.len() - 1 - index).eq(rows.map(|row| row.3)));
}

/// Ten photos, ten minutes apart, with frame numbers two apart.
fn roll(folder: &str, frame: u32, start: f64) -> Vec<(String, &'static str, f64)> {
    (0..10).map(|i| (format!("{folder}/IMG_{}.jpg", frame + 2 * i), "Phone", start + 600.0 * f64::from(i))).collect()
}

fn device_of_each_roll(rolls: &[(&str, u32, f64)]) -> Vec<String> {
    let mut photos = library(rolls.iter().flat_map(|&(folder, frame, start)| roll(folder, frame, start)));
    let ids = devices(&photos);
    photos.reverse();
    assert!(devices(&photos).iter().rev().eq(&ids));
    ids.chunks(10).map(|roll| roll[0].0.to_string()).collect()
}

#[test]
fn one_phone_in_many_folders_is_one_device() {
    let rolls = [
        ("DCIM/100APPLE", 9980, 0.0),
        ("DCIM/101APPLE", 1, 6000.0),
        ("2022/06", 500, 3e7),
        ("food", 501, 3e7 + 300.0),
        ("backup", 9980, 0.0),
    ];
    assert_eq!(device_of_each_roll(&rolls), ["Phone"; 5]);
}

#[test]
fn overlapping_albums_of_one_roll_are_one_device() {
    let album = |name: &'static str, minutes: [u32; 4]| {
        minutes.map(|minute| (format!("{name}/PXL_20210605_13{minute}00000.jpg"), "Phone", f64::from(minute) * 60.0))
    };
    let photos = library([album("trip", [10, 11, 12, 14]), album("year", [10, 11, 13, 15])].concat());
    assert!(devices(&photos).iter().all(|id| &*id.0 == "Phone"));
}

#[test]
fn two_guests_with_one_model_are_two_devices() {
    let rolls = [("ana/2", 100, 0.0), ("ana/3", 120, 1e5), ("ben/1", 4000, -1e5), ("ben/2", 4020, 90.0)];
    assert_eq!(device_of_each_roll(&rolls), ["Phone in ana", "Phone in ana", "Phone in ben", "Phone in ben"]);
    assert_eq!(device_of_each_roll(&[("ana", 1, 0.0), ("ben", 1, 90.0)]), ["Phone in ana", "Phone in ben"]);
}

#[test]
fn serial_numbers_decide_and_untagged_photos_go_by_folder() {
    let paths = ["a/1.jpg", "a/2.jpg", "b/3.jpg", "b/4.jpg", "x/chat/5.jpg", "y/chat/6.jpg"];
    let mut photos =
        library(paths.into_iter().zip(["R6", "R6", "R6", "R6", "", ""]).map(|(path, model)| (path, model, 0.0)));
    for (photo, serial) in photos.iter_mut().zip(["11", "22", "22"]) {
        photo.camera.serial = Some(serial.into());
    }
    let ids: Vec<_> = devices(&photos).iter().map(|id| id.0.to_string()).collect();
    assert_eq!(ids[..4], ["R6 #11", "R6 #22", "R6 #22", "R6 #22"]);
    assert_eq!(ids[4..], ["Unknown camera in chat", "Unknown camera in chat [2]"]);
}

#[test]
fn a_constant_date_is_no_date_but_a_burst_is() {
    let frames = |folder: &'static str| (0..8).map(move |i| (format!("{folder}/{i}.jpg"), "Z6", 0.0));
    let mut photos = library(frames("stuck").chain(frames("burst")).chain([("burst/9.jpg".into(), "Z6", 60.0)]));
    distrust_constant_dates(&mut photos);
    let undated: BTreeSet<_> = (0..photos.len()).filter(|&i| photos[i].camera_time.is_none()).collect();
    assert_eq!(undated, (0..8).collect());
}

#[test]
fn frame_numbers_are_counters_and_not_dates() {
    let number = |name| frame_number(Path::new(name));
    assert_eq!(["DSC_0238_1.JPG", "5D3_0238 (2).CR2", "IMG_E0238.jpg", "238.jpg"].map(number), [Some(238); 4]);
    assert_eq!(["PXL_20231006_063108407.jpg", "20240128_105420(1).mp4", "beach.jpg"].map(number), [None; 3]);
}
