//! Dates that owners, names and iCloud's lists give.

use super::*;
use crate::support::assert_mentions;

#[test]
fn photos_that_share_a_time_for_a_good_reason_keep_it() {
    let scratch = Scratch::new();
    for frame in 1..=45 {
        scratch.photo(&format!("photos/roll/{frame}.jpg"), Jpeg { model: None, ..at("2003-08-20T12:00:00") });
    }
    for frame in 1..=6 {
        let write = |folder: &str, make: &str, wall: &str, mut more: Vec<(Tag, Value)>| {
            more.push((Tag::ImageUniqueID, ascii(&frame.to_string())));
            scratch.write(
                &format!("photos/{folder}/{frame}.tif"),
                tiff([exposed(make, later(wall, 0), None), more].concat()),
            );
        };
        write("lab", "NORITSU", "2004-05-06T15:30:00", vec![]);
        write("copied", "Sony", "1985-01-01T00:00:00", vec![]);
        write("redated", "Sony", "2022-05-06T12:00:00", vec![(Tag::DateTimeDigitized, ascii("2000:01:01 00:00:00"))]);
        write("burst", "Nikon", "2021-06-05T12:30:10", vec![]);
        write("stuck", "Kodak", "2007-06-05T12:30:10", vec![]);
    }
    scratch.write("photos/walk.tif", tiff(exposed("Nikon", later("2021-06-05T12:10:00", 0), None)));
    let expected = [
        ("roll/45.jpg", Some("2003-08-20T12:00:00")),
        ("lab/1.tif", Some("2004-05-06T15:30:00")),
        ("copied/1.tif", Some("1985-01-01T00:00:00")),
        ("redated/1.tif", Some("2022-05-06T12:00:00")),
        ("burst/1.tif", Some("2021-06-05T12:30:10")),
        ("stuck/1.tif", None),
    ];
    assert_field(&scratch, "time", &expected);
}

#[test]
fn a_year_or_a_month_is_a_date_and_the_scan_s_is_not() {
    let scratch = Scratch::new();
    let scan = |name: &str, minute: i64, tag: Tag, more: Vec<(Tag, Value)>| {
        let scanned = (tag, exif_time(later("2021-02-14T16:00:00", minute)));
        scratch.write(&format!("photos/{name}.tif"), tiff([vec![scanned], more].concat()));
    };
    let iptc = (Tag(Context::Tiff, 0x83bb), Value::Undefined(b"\x1c\x02\x37\0\x0819790300".into(), 0));
    scan("month", 1, Tag::DateTimeOriginal, vec![embedded("p:DateCreated='1987-07'")]);
    scan("zeros", 2, Tag::DateTimeDigitized, vec![(Tag::DateTimeOriginal, ascii("1993:00:00 00:00:00"))]);
    scan("blanks", 3, Tag::DateTimeDigitized, vec![(Tag::DateTimeOriginal, ascii("1993:05:     :  :  "))]);
    scan("iptc", 4, Tag::DateTimeDigitized, vec![iptc]);
    scan("day", 5, Tag::DateTimeOriginal, vec![embedded("p:DateCreated='1987-07-04'")]);
    scan("sidecar", 6, Tag::DateTimeOriginal, vec![]);
    scratch.write("photos/sidecar.xmp", xmp("p:DateCreated='1968'"));
    scan("finer", 7, Tag::DateTimeOriginal, vec![]);
    scratch.write("photos/finer.xmp", xmp("p:DateCreated='2021-02'"));
    scratch.write("prints.csv", "SourceFile,DateTimeOriginal,CreateDate\nphotos/row.jpg,1974,2021:02:14 16:08:00\n");
    scratch.run(&["scan", "prints.csv"]);
    let expected = [
        ("month.tif", "1987-07"),
        ("zeros.tif", "1993"),
        ("blanks.tif", "1993-05"),
        ("iptc.tif", "1979-03"),
        ("day.tif", "1987-07-04"),
        ("sidecar.tif", "1968"),
        ("finer.tif", "2021-02-14T16:07:00"),
        ("row.jpg", "1974"),
    ];
    assert_field(&scratch, "camera_time", &expected.map(|(name, date)| (name, Some(date))));
    let month = scratch.listed("month.tif");
    assert_eq!(json!([month["time"], month["events"][0]["label"]]), json!([null, "July 1987"]));
    // The graph has it too, and not only the copy of the records.
    std::fs::remove_dir_all(scratch.path("library/cache")).unwrap();
    assert_eq!(scratch.listed("month.tif"), month);
}

#[test]
fn a_name_s_date_counts_only_if_it_can_be_the_capture_s() {
    let scratch = Scratch::new();
    let expected = [
        ("VID_20870611_043015_118.jpg", None),
        ("IMG_19700102_031500.jpg", None),
        ("FB_IMG_1999999999999.jpg", None),
        ("Scan 2021-02-14 0007.jpg", None),
        ("20120314_10151234567890123_123456789_n.jpg", None),
        ("c3e20190304f1.jpg", None),
        ("sprite_2000_1125.jpg", None),
        ("2021-09-17_3f9be1c2-77ad-4e0b-a1f4-5c2d8e6b90aa.jpg", Some("2021-09-17")),
        ("20210918_101500_0cc175b9c0f1b6a831c399e269772661.jpg", Some("2021-09-18T10:15:00")),
        ("order 20991231 taken 2019-03-04.jpg", Some("2019-03-04")),
        ("2019-07-01 to 2019-07-14.jpg", Some("2019-07-01")),
        ("19650312 wedding.jpg", Some("1965-03-12")),
        ("23-11-05 14-32-08 0417.jpg", Some("2023-11-05T14:32:08")),
        ("Foto 14.03.2021, 10 11 12.jpg", Some("2021-03-14T10:11:12")),
        ("party 03-04-2021.jpg", None),
    ];
    for (name, _) in expected {
        scratch.photo(&format!("photos/{name}"), Jpeg::default());
    }
    assert_field(&scratch, "camera_time", &expected);
}

#[test]
fn a_drone_s_own_xmp_gives_the_position() {
    let scratch = Scratch::new();
    let zero = Value::Rational(vec![Rational::from((0, 1)); 3]);
    let empty = vec![(Tag::GPSLatitudeRef, ascii("S")), (Tag::GPSLatitude, zero.clone()), (Tag::GPSLongitude, zero)];
    for (name, attributes) in [
        ("dji", "xmlns:d='http://www.dji.com/drone-dji/1.0/' d:GpsLatitude='+45.5' d:GpsLongtitude='-6.25'"),
        ("skydio", "xmlns:d='https://www.skydio.com/drone-skydio/1.0/' d:Latitude='+45.5' d:Longitude='-6.25'"),
    ] {
        scratch.write(&format!("photos/{name}.tif"), tiff([empty.clone(), vec![embedded(attributes)]].concat()));
        scratch.run(&["scan", "photos"]);
        let photo = scratch.listed(&format!("{name}.tif"));
        assert_eq!([&photo["latitude"], &photo["longitude"]], [45.5, -6.25], "{name}");
    }
}

#[test]
fn icloud_s_lists_date_files_and_leave_out_the_deleted() {
    let scratch = Scratch::new();
    scratch.photo("photos/cafe\u{301}.jpg", Jpeg { position: Some(KYOTO), ..Jpeg::default() });
    scratch.photo("photos/deleted.jpg", at("2022-06-05T12:00:00"));
    scratch.write("photos/camera.tif", tiff(exposed("Fuji", later("2022-08-04T14:11:42", 0), None)));
    scratch.write("photos/namesake.tif", tiff(exposed("Fuji", later("2022-10-04T14:11:42", 0), None)));
    scratch.run(&["narrate", "photos"]);
    let list = |rows: &[(&str, &str, &str)]| {
        let row = |(name, deleted, date): &(&str, &str, &str)| format!("{name},x,no,no,{deleted},\"{date} GMT\",1\n");
        "imgName,fileChecksum,favorite,hidden,deleted,originalCreationDate,viewCount\n".to_owned()
            + &rows.iter().map(row).collect::<String>()
    };
    let first =
        [("café.jpg", "no", "Saturday June 4,2022 12:11 AM"), ("deleted.jpg", "yes", "Sunday June 5,2022 10:00 AM")];
    let second =
        [("camera.tif", "no", "Thursday August 4,2022 12:11 PM"), ("namesake.tif", "no", "Friday May 1,2015 3:03 PM")];
    scratch.write("photos/Photo Details.csv", list(&first));
    scratch.write("photos/Photo Details-1.csv", list(&second));
    assert_mentions(&scratch.messages(0, &["narrate"]), &["1 deleted"]);
    let expected = [
        ("cafe\u{301}.jpg", Some("2022-06-04T09:11:00+09:00")),
        ("camera.tif", Some("2022-08-04T14:11:42+02:00")),
        ("namesake.tif", Some("2022-10-04T14:11:42")),
    ];
    assert_field(&scratch, "time", &expected);
    assert_eq!(scratch.json(&["photos"]).as_array().unwrap().len(), 3);
    // Naming a list scans the files in it.
    scratch.run(&["scan", "photos/Photo Details.csv", "--library", "listed"]);
    assert_eq!(scratch.json(&["photos", "--library", "listed"]).as_array().unwrap().len(), 1);
}
