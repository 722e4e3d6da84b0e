//! One file at a time: formats, times, positions, words and sidecars.

use super::*;
use crate::model::{MediaKind, TimeSource};
use std::io::Write;

/// `NOON` as Unix time, if it were UTC.
const NOON_UNIX: i64 = 1_622_896_210;

fn with(more: Vec<(Tag, Value)>) -> Photo {
    photo(&[("a.jpg", &jpeg(shot(NOON, more)))])
}

fn every_format() -> Vec<(&'static str, MediaKind, Vec<u8>)> {
    let block = tiff(shot(NOON, vec![]));
    let size = block.len() as u32;
    let chunk = |name: &[u8], body: &[u8]| [&(body.len() as u32).to_be_bytes()[..], name, body, &[0; 4]].concat();
    let png = |last: Vec<u8>| [b"\x89PNG\r\n\x1a\n".to_vec(), chunk(b"IDAT", &[1; 50]), last].concat();
    let hex: String = block.iter().map(|byte| format!("{byte:02x}")).collect();
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    write!(packer, "\nexif\n{size}\n{hex}").unwrap();
    let profile = packer.finish().unwrap();
    let items = boxed(b"iinf", &[&[0, 0, 0, 0, 0, 1], &boxed(b"infe", &[b"\x02\0\0\0\0\x07\0\0Exif"])]);
    let places = boxed(b"iloc", &[b"\0\0\0\0\x44\0\0\x01\0\x07\0\0\0\x01\0\0\0\x14", &(size + 4).to_be_bytes()]);
    let heif = |brand| {
        let meta = boxed(b"meta", &[&[0; 4], &items, &places]);
        [boxed(b"ftyp", &[brand]), boxed(b"mdat", &[&[0; 4], &block]), meta].concat()
    };
    let directory = |gps: bool| {
        let fields = shot(NOON, vec![]).into_iter().filter(|(tag, _)| (tag.context() == Context::Gps) == gps);
        tiff(fields.map(|(tag, value)| (Tag(Context::Tiff, tag.number()), value)).collect())
    };
    let (main, gps) = (boxed(b"CMT2", &[&directory(false)]), boxed(b"CMT4", &[&directory(true)]));
    let canon = boxed(b"uuid", &[b"\x85\xc0\xb6\x87", &[0; 12], &main, &gps]);
    let packet = xmp("e:DateTimeOriginal='2021-06-05T12:30:10' e:GPSLatitude='48,30.0N' e:GPSLongitude='2,15,0W'", "");
    let (still, raw) = (MediaKind::Still, MediaKind::Raw);
    vec![
        ("a.jpg", still, jpeg(shot(NOON, vec![]))),
        ("misnamed.mov", still, jpeg(shot(NOON, vec![]))),
        ("xmp.jpg", still, segments(&[(0xe1, b"http://ns.adobe.com/xap/1.0/\0", &packet)])),
        ("a.png", still, png(chunk(b"eXIf", &block))),
        ("b.png", still, png(chunk(b"zTXt", &[b"Raw profile type exif\0\0", &profile[..]].concat()))),
        ("a.webp", still, [b"RIFF\0\0\0\0WEBPVP8 \x01\0\0\0..EXIF", &size.to_le_bytes()[..], &block].concat()),
        ("a.heic", still, heif(b"heic")),
        ("a.avif", still, heif(b"avif")),
        ("a.tif", still, block.clone()),
        ("a.pef", raw, block.clone()),
        ("a.orf", raw, [b"MMOR", &block[4..]].concat()),
        ("a.raf", raw, [b"FUJIFILMCCD-RAW", &[0; 72][..], &[88], &jpeg(shot(NOON, vec![]))].concat()),
        ("a.cr3", raw, [boxed(b"ftyp", &[b"crx "]), boxed(b"moov", &[&canon])].concat()),
    ]
}

#[test]
fn every_format_gives_its_time_and_position() {
    for (name, kind, bytes) in every_format() {
        let photo = photo(&[(name, &bytes)]);
        assert_eq!((&*time(&photo), place(&photo)), ("2021-06-05 12:30:10", Some((48.5, -2.25))), "{name}");
        assert_eq!(photo.kind, kind, "{name}");
    }
}

#[test]
fn a_tiff_directory_after_the_pixels_is_found() {
    let (at, text) = (9_000_000u32, b"2021:06:05 12:30:10\0");
    let mut bytes = [*b"MM\0*", at.to_be_bytes()].concat();
    bytes.resize(at as usize, 9);
    bytes.extend([b"\0\x01\x90\x03\0\x02\0\0\0\x14", &(at + 18).to_be_bytes()[..], &[0; 4], text].concat());
    assert_eq!(time(&photo(&[("a.dng", &bytes)])), "2021-06-05 12:30:10");
    // The same directory as the EXIF of a main one that is far from it.
    let main = 2 * at;
    bytes[4..8].copy_from_slice(&main.to_be_bytes());
    bytes.resize(main as usize, 9);
    bytes.extend([b"\0\x01\x87\x69\0\x04\0\0\0\x01", &at.to_be_bytes()[..], &[0; 4]].concat());
    assert_eq!(time(&photo(&[("a.tif", &bytes)])), "2021-06-05 12:30:10");
}

#[test]
fn offsets_are_kept_and_never_assumed() {
    let phone = vec![(Tag::OffsetTimeOriginal, ascii("+02:00")), (Tag::SubSecTimeOriginal, ascii("05"))];
    assert_eq!(time(&with(phone)), "2021-06-05 12:30:10.050 +02:00");
    for absurd in ["   :  ", "+25:00", ""] {
        assert_eq!(time(&with(vec![(Tag::OffsetTimeOriginal, ascii(absurd))])), "2021-06-05 12:30:10");
    }
    let edited_elsewhere = vec![(Tag::OffsetTime, ascii("-08:00")), (Tag::DateTime, ascii("2022:01:01 09:00:00"))];
    assert_eq!(time(&with(edited_elsewhere)), "2021-06-05 12:30:10");
}

fn nikon(zone: [u8; 4]) -> Vec<(Tag, Value)> {
    let note = tiff(vec![(Tag(Context::Tiff, 0x24), Value::Undefined(zone.into(), 0))]);
    let note = Value::Undefined([b"Nikon\0\x02\x10\0\0", &note[..]].concat(), 0);
    vec![(Tag::Make, ascii("NIKON CORPORATION")), (Tag::MakerNote, note)]
}

#[test]
fn nikon_daylight_saving_is_added_once() {
    assert_eq!(time(&with(nikon([0, 0, 1, 0]))), "2021-06-05 12:30:10 +01:00");
    assert_eq!(time(&with(nikon([0xd4, 0xfe, 0, 0]))), "2021-06-05 12:30:10 -05:00");
    let both = [nikon([0, 0, 1, 0]), vec![(Tag::OffsetTimeOriginal, ascii("+01:00"))]].concat();
    assert_eq!(time(&with(both)), "2021-06-05 12:30:10 +01:00");
}

#[test]
fn absurd_dates_are_dropped_and_odd_spellings_read() {
    let read = |text| time(&photo(&[("a.jpg", &jpeg(shot(text, vec![])))]));
    for text in ["0000:00:00 00:00:00", "    :  :     :  :  ", "1970:01:01 01:00:00", "4501:01:01 00:00:00"] {
        assert_eq!(read(text), "undated", "{text}");
    }
    for text in ["2021:06:05 24:30:10", "2021-06-05T00:30:10", "2021/06/05 00:30:10"] {
        assert_eq!(read(text), "2021-06-05 00:30:10", "{text}");
    }
    assert_eq!(read("1962:08:04 15:00:00"), "1962-08-04 15:00:00");
}

#[test]
fn clips_keep_what_is_known_of_their_zone() {
    let read = |name, unix, keys| time(&photo(&[(name, &movie(unix, keys))]));
    assert_eq!(read("a.mp4", NOON_UNIX, &[]), "2021-06-05 12:30:10 container");
    assert_eq!(read("a.mp4", NOON_UNIX, &[("com.android.version", "14")]), "2021-06-05 12:30:10 UTC");
    assert_eq!(read("VID_20210605_142930.mp4", NOON_UNIX, &[]), "2021-06-05 14:29:30 +02:00");
    assert_eq!(read("a.mp4", NOON_UNIX - 2_082_844_800, &[]), "2021-06-05 12:30:10 container");
    for zero in [-2_082_844_800, 0, 400_000] {
        assert_eq!(read("a.mp4", zero, &[]), "undated");
    }
    let apple = [
        ("com.apple.quicktime.creationdate", "2019-02-12T15:27:12+0800"),
        ("com.apple.quicktime.location.ISO6709", "-3330.0+15115.0+012.0/"),
        ("com.apple.quicktime.content.identifier", "0a1b2c3d-0000-1111-2222-333344445555"),
    ];
    let clip = photo(&[("a.mov", &movie(NOON_UNIX, &apple))]);
    assert_eq!((&*time(&clip), place(&clip)), ("2019-02-12 15:27:12 +08:00", Some((-33.5, 151.25))));

    let note =
        b"Apple iOS\0\0\x01MM\0\x01\0\x11\0\x02\0\0\0\x25\0\0\0\x20\0\0\0\x000A1B2C3D-0000-1111-2222-333344445555\0";
    let still = with(vec![(Tag::MakerNote, Value::Undefined(note.into(), 0))]);
    assert!(still.capture_id.is_some() && still.capture_id == clip.capture_id);
}

#[test]
fn empty_positions_and_absurd_optics_are_dropped() {
    for zero in [(0, 1), (0, 0)] {
        let blank = [Tag::GPSLatitudeRef, Tag::GPSLongitudeRef].map(|tag| (tag, ascii("")));
        let zeros = [Tag::GPSLatitude, Tag::GPSLongitude].map(|tag| (tag, rationals(&[zero; 3])));
        assert_eq!(place(&with([blank, zeros].concat())), None);
    }
    assert_eq!(place(&with(vec![(Tag::GPSLongitude, rationals(&[(0, 1); 3]))])), Some((48.5, 0.0)));
    assert_eq!(place(&with(vec![(Tag::GPSLatitude, rationals(&[(255, 1); 3]))])), None);
    let optics = [(Tag::FNumber, (0, 1)), (Tag::ExposureTime, (1, 0)), (Tag::SubjectDistance, (u32::MAX, 1))];
    assert_eq!(with(optics.map(|(tag, x)| (tag, rationals(&[x]))).into()).optics, Default::default());
}

#[test]
fn names_date_a_file_that_has_no_metadata() {
    for (name, expected) in [
        ("IMG-20210314-WA0003.jpg", "2021-03-14"),
        ("WhatsApp Image 2021-03-14 at 10.11.12.jpeg", "2021-03-14"),
        ("Screenshot 2019-05-21 at 9.45.52 PM.png", "2019-05-21"),
        ("FB_IMG_1622896210123.jpg", "2021-06-05"),
        ("IMG_20180725_163423-1.jpg", "2018-07-25 16:34:23"),
        ("2018-07-25 16.34.23.jpg", "2018-07-25 16:34:23"),
        ("PXL_20231006_063108407.jpg", "2023-10-06 06:31:08 UTC"),
        ("20190304567_ef7d55f39d_o.jpg", "undated"),
        ("20190304-ab12-4cde-8f00-aabbccddeeff.jpg", "undated"),
        ("IMG_20181345_000000.jpg", "undated"),
    ] {
        let photo = photo(&[(name, &segments(&[]))]);
        assert_eq!(time(&photo), expected, "{name}");
        assert_eq!(photo.time_source == TimeSource::FileName, expected != "undated");
    }
    let marked = with(vec![(Tag::UserComment, Value::Undefined(b"ASCII\0\0\0Screenshot".into(), 0))]);
    assert_eq!((marked.kind, &*time(&marked), marked.fix), (MediaKind::Screenshot, "2021-06-05", None));
}

#[test]
fn words_are_gathered_but_not_our_own() {
    let iptc = b"8BIM\x04\x04\0\0\0\0\0\x09\x1c\x02\x19\0\x04caf\xe9";
    let block = tiff(vec![(Tag::ImageDescription, ascii("OLYMPUS DIGITAL CAMERA"))]);
    let file = segments(&[(0xe1, b"Exif\0\0", &block), (0xed, b"Photoshop 3.0\0", iptc)]);
    let sidecar = xmp(
        "",
        "<dc:subject><r:Bag><r:li>R&amp;B</r:li><r:li>Wedding</r:li><r:li>Toast</r:li></r:Bag></dc:subject>
         <lr:hierarchicalSubject><r:Bag><r:li>photolore|Wedding|Toast</r:li><r:li>Wedding</r:li>
           <r:li>People|Ana</r:li></r:Bag></lr:hierarchicalSubject>
         <dc:title><r:Alt><r:li xml:lang='x-default'>First dance</r:li></r:Alt></dc:title>
         <m:Regions><r:Bag><r:li m:Name='Ben' m:Type='Face'/><r:li m:Name='Rex' m:Type='Pet'/></r:Bag></m:Regions>",
    );
    let photo = photo(&[("a.jpg", &file), ("a.xmp", &sidecar)]);
    assert_eq!(photo.keywords, ["R&B", "Wedding", "café"]);
    assert_eq!(photo.people, ["Ana", "Ben"]);
    assert_eq!(photo.caption.as_deref(), Some("First dance"));
}

#[test]
fn an_edited_sidecar_outranks_the_file_and_a_copy_does_not() {
    let file = jpeg(shot(NOON, vec![(Tag::OffsetTimeOriginal, ascii("+02:00"))]));
    let beside = |attributes| photo(&[("d.raf", &file), ("d.raf.xmp", &xmp(attributes, ""))]);
    for copy in ["e:DateTimeOriginal='2021-06-05T12:30:10'", "x:CreateDate='2024-01-01T08:00:00'"] {
        assert_eq!(time(&beside(copy)), "2021-06-05 12:30:10 +02:00");
    }
    let short = xmp("e:DateTimeOriginal='2020-01-02T03:04:05-05:00'", "");
    let long = xmp("e:DateTimeOriginal='2021-06-05T12:30:10' e:GPSLatitude='10,30S' e:GPSLongitude='20,0E'", "");
    let both = photo(&[("d.raf", &file), ("d.XMP", &short), ("d.raf.xmp", &long)]);
    assert_eq!((&*time(&both), both.time_source), ("2020-01-02 03:04:05 -05:00", TimeSource::Sidecar));
    assert_eq!(place(&both), Some((-10.5, 20.0)));

    let bad = reading(&[("d.raf", &file), ("d.xmp", &short[..short.len() - 9]), ("d.raf.json", b"{")]).unwrap();
    assert_eq!((&*time(&bad.photo), bad.warnings.len()), ("2021-06-05 12:30:10 +02:00", 2));
}

fn takeout(unix: i64, latitude: f64) -> Vec<u8> {
    let json = serde_json::json!({
        "photoTakenTime": { "timestamp": unix.to_string() }, "creationTime": { "timestamp": "1700000000" },
        "geoData": { "latitude": latitude, "longitude": latitude }, "people": [{ "name": "Ana" }],
    });
    json.to_string().into()
}

#[test]
fn takeout_gives_utc_beside_a_wall_clock_and_replaces_an_edited_one() {
    let beside = |file: &[u8], unix, latitude| photo(&[("a.jpg", file), ("a.jpg.json", &takeout(unix, latitude))]);
    let file = jpeg(shot(NOON, vec![]));
    let kept = beside(&file, NOON_UNIX - 7200, 0.0);
    assert_eq!((&*time(&kept), place(&kept)), ("2021-06-05 12:30:10", Some((48.5, -2.25))));
    assert_eq!((kept.gps_time.unwrap().timestamp(), kept.people), (NOON_UNIX - 7200, vec!["Ana".to_owned()]));
    let edited = beside(&file, NOON_UNIX - 3 * 86_400, 7.0);
    assert_eq!((&*time(&edited), place(&edited)), ("2021-06-02 12:30:10 UTC", Some((7.0, 7.0))));
    assert_eq!(time(&beside(&file, 1_700_000_000, 0.0)), "2021-06-05 12:30:10");
    assert_eq!(time(&beside(b"", NOON_UNIX, 0.0)), "2021-06-05 12:30:10 UTC");
    assert_eq!(time(&beside(&segments(&[]), 0, 0.0)), "undated");
}

#[test]
fn identity_follows_content() {
    let frame = |fill| [jpeg(shot(NOON, vec![])), vec![1; 50_000], vec![fill; 100_000], vec![1; 50_000]].concat();
    let id = |name, fill| photo(&[(name, &frame(fill))]).id;
    assert_eq!(id("a.jpg", 2), id("moved/b.jpg", 2));
    assert_ne!(id("a.jpg", 2), id("a.jpg", 3));
    assert!(reading(&[("a.jpg", b"")]).unwrap_err().to_string().contains("empty"));
    assert!(reading(&[("a.jpg", b"<html>")]).unwrap_err().to_string().contains("not a picture"));
}

#[test]
fn damaged_files_never_panic() {
    let mut seeds: Vec<_> = every_format().into_iter().map(|(_, _, bytes)| bytes).collect();
    seeds.push(jpeg(shot(NOON, nikon([0, 60, 1, 0]))));
    seeds.push(movie(NOON_UNIX, &[("location", "+48.5-002.25/"), ("creationdate", "2019-02-12T15:27:12+0800")]));
    let sidecars = [takeout(NOON_UNIX, 7.0), xmp("e:DateTimeOriginal='2020-01-02T03:04:05-05:00'", "")];
    let root = folder(&[("a.jpg", b""), ("a.jpg.json", b""), ("a.xmp", b"")]);
    let entry = walk(root.path()).unwrap().entries.remove(0);
    let (mut random, mut dated) = (fastrand::Rng::with_seed(4), 0);
    for seed in seeds.iter().cycle().take(1500) {
        for (path, bytes) in [(&entry.path, seed)].into_iter().chain(entry.sidecars.iter().zip(&sidecars)) {
            let mut bytes = bytes.clone();
            for _ in 0..random.usize(1..6) {
                let at = random.usize(..bytes.len());
                bytes[at] = [0, 1, 0xff, b'9', random.u8(..)][random.usize(..5)];
            }
            bytes.truncate(random.usize(..bytes.len() * 5));
            fs::write(path, bytes).unwrap();
        }
        dated += usize::from(read(&entry).is_ok_and(|reading| reading.photo.camera_time.is_some()));
    }
    assert!((250..1500).contains(&dated), "{dated}");
}
