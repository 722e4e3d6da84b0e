//! Agreement with ExifTool on public sample files, which are not part of the repository.

use super::*;
use crate::{media::sheet::Stamp, testing::shared};
use serde_json::Value as Json;

/// Where the time differs from ExifTool's on purpose. `docs/figures.md` gives the reasons.
const DIFFERENT_TIMES: [(&str, &str); 8] = [
    ("heic/HMD_Nokia_8.3_5G_hdr.heif", "2022-01-12 07:30:14 UTC"),
    ("jpeg/thompson-springs.jpg", "2022-01-10 15:15:44.310"),
    ("png/IMG_20180725_163423-1.png", "2018-07-25 16:34:23"),
    ("png/IMG_20180725_163423-2.png", "2018-07-25 16:34:22.173129472"),
    ("png/Screenshot 2019-05-21 at 10.45.52.png", "2019-05-21"),
    ("tiff/ExifTool.tif", "2004-02-20"),
    ("video/20240128_105420.mp4", "2024-01-28 10:54:20 +01:00"),
    ("video/sony-a7-xavc.MP4", "2026-04-26 10:25:15 +01:00"),
];

#[test]
fn samples_agree_with_exiftool() {
    let Some(root) = shared("formats/media") else { return };
    let expected = fs::read(root.join("expected.json")).unwrap();
    let mut wrong = Vec::new();
    let rows: Vec<Json> = serde_json::from_slice(&expected).unwrap();
    for row in rows.iter().filter(|row| !row["SourceFile"].as_str().unwrap().ends_with(".xmp")) {
        let name = row["SourceFile"].as_str().unwrap();
        let photo =
            read(&Entry { path: root.join(name), sidecars: Vec::new(), details: None, stamp: 0 }).unwrap().photo;
        let mut check =
            |what: &str, agrees: bool| wrong.extend((!agrees).then(|| format!("{name}: {what}: {photo:?}")));
        let stamp = |key: &str| row[key].as_str().and_then(Stamp::parse);
        if let Some((_, ours)) = DIFFERENT_TIMES.iter().find(|(other, _)| *other == name) {
            check("time", time(&photo) == *ours);
        } else {
            let theirs = ["DateTimeOriginal", "CreationDate", "CreateDate"].into_iter().find_map(stamp);
            let seconds = |time: chrono::NaiveDateTime| time.and_utc().timestamp();
            check(
                "time",
                photo.camera_time.and_then(CameraTime::reading).map(seconds) == theirs.map(|t| seconds(t.wall())),
            );
            let offset = row["OffsetTimeOriginal"]
                .as_str()
                .map(String::from)
                .or(theirs.and_then(|t| Some(t.offset?.to_string())));
            let ours = if let Some(CameraTime::Zoned(time)) = photo.camera_time {
                Some(time.offset().to_string())
            } else {
                None
            };
            check("offset", ours == offset);
        }
        check("GPS time", photo.gps_time.map(|time| time.naive_utc()) == stamp("GPSDateTime").map(Stamp::wall));
        let position = row["GPSLatitude"].as_f64().zip(row["GPSLongitude"].as_f64()).filter(|&pair| pair != (0.0, 0.0));
        let close = |a: Option<f64>, b: Option<f64>| a.zip(b).map_or(a == b, |(a, b)| (a - b).abs() < 1e-6);
        check("position", close(place(&photo).map(|p| p.0), position.map(|p| p.0)));
        check("position", close(place(&photo).map(|p| p.1), position.map(|p| p.1)));
        check("model", photo.camera.model.as_deref() == row["Model"].as_str());
        check("f-number", close(photo.optics.f_number, row["FNumber"].as_f64().filter(|&number| number > 0.0)));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));

    let photos: Vec<_> =
        walk(&root.join("live-photo")).unwrap().entries.iter().map(|e| read(e).unwrap().photo).collect();
    assert!(photos[0].capture_id.is_some() && photos[0].capture_id == photos[1].capture_id);
    let sidecars: Vec<Json> = serde_json::from_slice(&fs::read(root.join("expected-xmp-gps.json")).unwrap()).unwrap();
    for row in sidecars {
        let packet = fs::read(root.join(row["SourceFile"].as_str().unwrap())).unwrap();
        let ours = place(&photo(&[("a.jpg", &segments(&[])), ("a.xmp", &packet)]));
        let rounded = |(north, east): (f64, f64)| format!("{north:.6} {east:.6}");
        assert_eq!(ours.map(rounded), row["GPSLatitude"].as_f64().zip(row["GPSLongitude"].as_f64()).map(rounded));
    }
}
