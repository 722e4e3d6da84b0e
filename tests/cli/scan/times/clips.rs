//! Clips of cameras, phones and converters.

use super::{
    bytes::{boxed, movie_with},
    *,
};

fn with_boxes(container: &str, user_data: &[&[u8]]) -> Vec<u8> {
    movie_with(later(container, 0).and_utc().timestamp(), &[], &boxed(b"udta", user_data))
}

fn text_box(name: &[u8], text: &str) -> Vec<u8> {
    boxed(name, &[&(text.len() as u16).to_be_bytes(), &[0; 2], text.as_bytes()])
}

fn in_kyoto() -> Vec<u8> {
    text_box(b"\xa9xyz", "+34.9950+135.7851/")
}

#[test]
fn a_camera_s_container_holds_its_wall_clock_and_a_phone_s_utc() {
    let scratch = Scratch::new();
    let handler = boxed(b"trak", &[&boxed(b"mdia", &[&boxed(b"hdlr", &[&[0; 24], b"\x09GoPro AVC"])])]);
    let converted = [handler, boxed(b"udta", &[&in_kyoto()])].concat();
    let unix = later("2024-04-02T11:00:00", 0).and_utc().timestamp();
    let compact = boxed(b"TAGS", &[b"OLYMPUS DIGITAL CAMERA\0"]);
    for (name, bytes) in [
        ("a/surf.mp4", with_boxes("2024-04-01T11:00:00", &[&boxed(b"FIRM", &[b"HD9"]), &in_kyoto()])),
        ("b/converted.mp4", movie_with(unix, &[], &converted)),
        ("c/compact.mov", with_boxes("2024-04-03T11:00:00", &[&compact, &in_kyoto()])),
        ("d/MOVI0012.MP4", with_boxes("2024-04-04T11:00:00", &[&in_kyoto()])),
        ("e/VID_20240405_110000_00_012.mp4", with_boxes("2024-04-05T11:00:00", &[&in_kyoto()])),
        ("f/IMG_0012.MP4", with_boxes("2024-04-06T11:00:00", &[&in_kyoto()])),
    ] {
        scratch.write(&format!("photos/{name}"), bytes);
    }
    let expected = [
        ("surf.mp4", "2024-04-01T11:00:00+09:00", "place"),
        ("converted.mp4", "2024-04-02T11:00:00+09:00", "place"),
        ("compact.mov", "2024-04-03T11:00:00+09:00", "place"),
        ("MOVI0012.MP4", "2024-04-04T11:00:00+09:00", "place"),
        ("VID_20240405_110000_00_012.mp4", "2024-04-05T11:00:00+09:00", "place"),
        ("IMG_0012.MP4", "2024-04-06T20:00:00+09:00", "place"),
    ];
    assert_times(&scratch, &expected);
}

#[test]
fn companions_outweigh_the_kind_of_recorder() {
    let scratch = Scratch::new();
    phone_in_kyoto(&scratch, "2024-04-06T11:00:00");
    scratch.write("photos/unknown/ride.mp4", clip(Some("2024-04-06T11:10:00")));
    scratch.write("photos/drone/DJI_0001.MP4", with_boxes("2024-04-06T02:20:00", &[&boxed(b"\xa9mdl", &[b"FC7303"])]));
    let expected = [("ride.mp4", "2024-04-06T11:10:00+09:00"), ("DJI_0001.MP4", "2024-04-06T11:20:00+09:00")];
    assert_field(&scratch, "time", &expected.map(|(name, time)| (name, Some(time))));
}

#[test]
fn a_clip_lies_between_the_stills_with_the_next_frame_numbers() {
    let scratch = Scratch::new();
    // Read as a wall clock, the clip would be nearer to the first still than it is to any as UTC.
    for (frame, wall) in [(1, "10:29"), (2, "11:10"), (4, "11:50")] {
        let jpeg = Jpeg { offset: Some("+01:00"), ..at(&format!("2024-01-06T{wall}:00")) };
        scratch.photo(&format!("photos/IMG_000{frame}.jpg"), jpeg);
    }
    scratch.write("photos/IMG_0003.mp4", clip(Some("2024-01-06T10:30:00")));
    assert_field(&scratch, "time", &[("IMG_0003.mp4", Some("2024-01-06T11:30:00+01:00"))]);
}

#[test]
fn makers_and_converters_boxes_outrank_the_container() {
    let scratch = Scratch::new();
    let (utc, converted) = ("2024-04-06T02:00:00", "2025-01-20T09:13:27");
    let entry = |number: u32, kind: u16, value: &[u8]| {
        [&number.to_be_bytes()[..], &kind.to_be_bytes(), &(value.len() as u16).to_be_bytes(), value].concat()
    };
    let nikon = [entry(1, 2, b"NIKON\0"), entry(0x12, 2, b"2024:04:06 11:00:00\0")].concat();
    let exif = tiff(exposed("Panasonic", later("2024-04-06T11:00:00", 0), None));
    let sony = br#"<NonRealTimeMeta><CreationDate value="2024-04-06T11:00:00+09:00"/></NonRealTimeMeta>"#;
    let gopro = b"DEVC\0\x01\0\x1cMINFc\x01\0\x06HERO12\0\0TZONs\x02\0\x01\x02\x1c\0\0";
    let clips = [
        ("nikon.mov", with_boxes(utc, &[&boxed(b"NCDT", &[&boxed(b"NCTG", &[&nikon])])])),
        ("lumix.mp4", with_boxes(utc, &[&boxed(b"PANA", &[&[0; 0x4068], b"\xff\xd8\xff\xe1..Exif\0\0", &exif])])),
        ("sony.mp4", with_boxes(utc, &[&boxed(b"meta", &[&[0; 4], &boxed(b"xml ", &[&[0; 4], sony])])])),
        ("hero.mp4", with_boxes(utc, &[&boxed(b"GPMF", &[gopro])])),
        ("shared.mp4", with_boxes(converted, &[&boxed(b"date", &[b"2024-04-06T11:00:00+0900"])])),
        ("theta.mp4", with_boxes(utc, &[&text_box(b"@day", "2024-04-06T11:00:00")])),
        ("remuxed.mp4", with_boxes(converted, &[&text_box(b"\xa9day", "2024-04-06T02:00:00Z"), &in_kyoto()])),
        ("VID_20240406_110000.mp4", with_boxes(converted, &[&in_kyoto()])),
    ];
    for (name, bytes) in clips {
        // Each in a library of its own, so that none learns its zone from another.
        scratch.write(&format!("{name}.d/{name}"), bytes);
        scratch.run(&["scan", &format!("{name}.d"), "--library", &format!("{name}.library")]);
        let photos = scratch.json(&["photos", "--library", &format!("{name}.library")]);
        assert_eq!(photos[0]["time"], "2024-04-06T11:00:00+09:00", "{name}");
    }
}

fn avi(chunks: &[(&[u8], &[u8])]) -> Vec<u8> {
    let chunk =
        |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat();
    let header: Vec<u8> = chunks.iter().flat_map(|(name, body)| chunk(name, body)).collect();
    chunk(b"RIFF", &[b"AVI ", &chunk(b"LIST", &[b"hdrl", &header[..]].concat())[..], &chunk(b"LIST", b"movi")].concat())
}

/// A transport stream whose camcorder's data runs over two packets.
fn mts(entries: &[[u8; 5]]) -> Vec<u8> {
    let label = b"\x17\xee\x8c\x60\xf8\x4d\x11\xd9\x8c\xd6\x08\0\x20\x0c\x9a\x66MDPM";
    let mut video = [&[9; 160][..], label, &[entries.len() as u8], entries.as_flattened()].concat();
    video.resize(3 * 184, 9);
    video.chunks(184).flat_map(|payload| [b"\0\0\0\0G\x10\x11\x10", payload].concat()).collect()
}

#[test]
fn older_formats_and_thumbnails_give_their_times() {
    let scratch = Scratch::new();
    // A directory of one field, with no header before it.
    let exif = b"AVIF\0\0\0\0\x01\0\x03\x90\x02\0\x14\0\0\0\x12\0\0\0\0\0\0\x002008:07:04 15:16:20\0";
    let nanoseconds = (later("2008-07-07T15:16:20", 0) - later("2001-01-01T00:00:00", 0)).num_nanoseconds().unwrap();
    let mkv =
        [&b"\x1a\x45\xdf\xa3\x80\x18\x53\x80\x67\xff\x15\x49\xa9\x66\x8b\x44\x61\x88"[..], &nanoseconds.to_be_bytes()];
    for (name, bytes) in [
        ("canon.avi", avi(&[(b"strn", b"odd"), (b"IDIT", b"TUE JUL 01 15:16:20 2008\n\0")])),
        ("casio.avi", avi(&[(b"IDIT", b"2008/ 7/ 2  3:16PM\0")])),
        ("exilim.avi", avi(&[(b"IDIT", b"2008/07/03/ 15:16\0")])),
        ("fuji.avi", avi(&[(b"strd", exif)])),
        ("MVI_0005.AVI", avi(&[])),
        ("MVI_0005.THM", camera("2008-07-05T15:16:20").encode().unwrap()),
        ("00006.MTS", mts(&[[0x18, 0x6e, 0x20, 0x08, 0x07], [0x19, 0x06, 0x15, 0x16, 0x20], [0xe0, 1, 3, 1, 1]])),
        ("film.mkv", mkv.concat()),
    ] {
        scratch.write(&format!("photos/{name}"), bytes);
    }
    let expected = [
        ("canon.avi", "2008-07-01T15:16:20"),
        ("casio.avi", "2008-07-02T15:16:00"),
        ("exilim.avi", "2008-07-03T15:16:00"),
        ("fuji.avi", "2008-07-04T15:16:20"),
        ("MVI_0005.AVI", "2008-07-05T15:16:20"),
        ("film.mkv", "2008-07-07T15:16:20"),
    ];
    assert_field(&scratch, "camera_time", &expected.map(|(name, time)| (name, Some(time))));
    let camcorder = scratch.listed("00006.MTS");
    assert_eq!([&camcorder["time"], &camcorder["device"]], ["2008-07-06T15:16:20-07:00", "Panasonic"]);
    assert_eq!(scratch.json(&["photos"]).as_array().unwrap().len(), 7);
}
