//! ExifTool's tables, and sheets in general.

use super::*;
use crate::media::sheet::{Sheet, Stamp, parse_number};

fn table(name: &str, bytes: impl AsRef<[u8]>) -> anyhow::Result<Table> {
    let root = folder(&[(name, bytes.as_ref())]);
    assert!(is_table(&root.path().join(name)));
    let mut table = read_table(&root.path().join(name))?;
    table.photos.iter_mut().for_each(|photo| photo.path = photo.path.strip_prefix(&root).unwrap_or(&photo.path).into());
    Ok(table)
}

const NUMERIC: &str = "SourceFile,DateTimeOriginal,GPSLatitude,GPSLongitude,ExposureTime,Flash,FocalLength,Subject\n\
                       ./x/a.jpg,2021:06:25 14:30:10,48.5,-2.25,0.008,25,4.2,\"sea, sun\"\n";

#[test]
fn every_spelling_of_a_table_gives_the_same_photo() {
    let expected = table("t.csv", NUMERIC).unwrap().photos;
    let first = &expected[0];
    assert_eq!((&*time(first), place(first)), ("2021-06-25 14:30:10", Some((48.5, -2.25))));
    assert_eq!((first.optics.exposure_time, first.optics.flash, first.keywords.len()), (Some(0.008), Some(true), 2));
    let grouped = r#"[{"SourceFile": "x/a.jpg", "XMP:DateTimeOriginal": "2001:01:01 01:01:01",
        "EXIF:DateTimeOriginal": "2021:06:25 14:30:10", "EXIF:GPSLatitude": "48 deg 30' 0.00\"",
        "EXIF:GPSLongitude": "2 deg 15' 0.00\"", "EXIF:GPSLongitudeRef": "West", "EXIF:ExposureTime": "1/125",
        "EXIF:Flash": "Auto, Fired", "EXIF:FocalLength": "4.2 mm", "XMP:Subject": ["sun", "sea"]}]"#;
    let german = "\u{feff}Meine Fotos;;\r\n\r\nSOURCEFILE;Date Time Original;gpslatitude;gpslongitude;exposuretime;flash;\
                  focallength;subject\r\n;;;\r\nx\\a.jpg;25.06.2021 14:30:10;48,5;-2,25;0,008;25;4,2;sea, sun\r\n";
    let american = NUMERIC.replace("2021:06:25 14:30:10", "6/25/21 2:30:10 PM");
    let wide: Vec<u8> = format!("\u{feff}{NUMERIC}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in
        [("t.json", grouped.as_bytes()), ("t.csv", german.as_bytes()), ("t.csv", american.as_bytes()), ("t.csv", &wide)]
    {
        assert_eq!(table(name, bytes).unwrap().photos, expected, "{}", String::from_utf8_lossy(bytes));
    }
}

#[test]
fn ambiguous_dates_are_refused_unless_the_column_settles_them() {
    let ambiguous = "SourceFile,CreateDate\r\n\r\na.jpg,01/02/2024 10:00\r\n";
    let message = table("t.csv", ambiguous).unwrap_err().to_string();
    assert!(message.contains("line 3") && message.contains("2024-02-01 or 2024-01-02"), "{message}");
    let settled = table("t.csv", format!("{ambiguous}b.mp4,13/02/2024 10:00\nc.jpg,soon 1\nd.txt,\n")).unwrap();
    let times: Vec<_> = settled.photos.iter().map(time).collect();
    assert_eq!(times, ["2024-02-01 10:00:00", "2024-02-13 10:00:00 container", "undated"]);
    assert_eq!(settled.warnings.len(), 2);
    assert!(format!("{:#}", table("t.csv", "a,b\n1,2\n").unwrap_err()).contains("SourceFile"));
    let broken = table("t.csv", NUMERIC.replace("48.5", "#DIV/0!")).unwrap();
    assert!(broken.photos[0].fix.is_none() && broken.warnings[0].contains("line 2, gpslatitude"));
    assert!(table("t.json", "{}").unwrap_err().to_string().contains("exiftool -j"));
}

#[test]
fn a_sheet_keeps_its_preamble_and_refuses_doubtful_numbers() {
    let root = folder(&[("s.csv", b"Station,7\n\nDay,Rain\n5 Jun 2021,\"0,5\"\n\"June 6, 2021\",\"1,234\"\n")]);
    let sheet = Sheet::read(&root.path().join("s.csv"), |cells| cells.contains(&"rain".into())).unwrap();
    assert_eq!((sheet.preamble[0].cell(1), sheet.column(&["snow", "rain"])), (Some("7"), Some(1)));
    assert_eq!(sheet.dates(0).unwrap(), ["2021-06-05", "20210606"].map(Stamp::parse));
    assert_eq!(sheet.number(&sheet.rows[0], 1).unwrap(), Some(0.5));
    assert!(sheet.number(&sheet.rows[1], 1).unwrap_err().to_string().contains("line 5"));
}

#[test]
fn damaged_tables_never_panic() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut read = 0;
    for _ in 0..300 {
        let mut text: Vec<char> = NUMERIC.chars().collect();
        for _ in 0..4 {
            text.insert(
                random.usize(..text.len()),
                random.choice("é\",;\n9-+:./ eT−".chars().collect::<Vec<_>>()).unwrap(),
            );
        }
        read += usize::from(table("t.csv", String::from_iter(text)).is_ok());
    }
    assert!((60..300).contains(&read), "{read}");
}

#[test]
fn a_coordinate_that_is_not_understood_is_dropped_with_a_warning() {
    for text in ["9.1424-", "(9.14)"] {
        let row = format!(r#"[{{"SourceFile": "a.jpg", "GPSLatitude": 38.7, "GPSLongitude": "{text}"}}]"#);
        let read = table("t.json", row).unwrap();
        assert!(read.photos[0].fix.is_none() && read.warnings[0].contains(text));
    }
}

#[test]
fn the_time_of_the_last_change_does_not_date_a_photo_whose_clock_was_unset() {
    let rows = "SourceFile,DateTimeOriginal,ModifyDate,ExposureTime\n\
                a.jpg,0000:00:00 00:00:00,2021:06:25 14:30:10,0.01\nb.jpg,,2021:06:25 14:30:10,0.01\n";
    let times: Vec<_> = table("t.csv", rows).unwrap().photos.iter().map(time).collect();
    assert_eq!(times, ["undated", "2021-06-25 14:30:10"]);
}

#[test]
fn thousands_are_not_read_as_decimals_nor_lists_as_numbers() {
    let number = |text: &str| {
        let sheet = Sheet::parse(&Text::decode("s.csv".as_ref(), text.as_bytes()), |_| true).unwrap();
        sheet.number(&sheet.rows[0], 0).ok().flatten()
    };
    assert_eq!(["a;b\n1.200;12,5", "a;b\n1,200;12.5"].map(number), [None; 2]);
    assert_eq!(["a;b\n1,200;12,5", "a;b\n1.200;12.5", "a;b\n1.200;7"].map(number), [Some(1.2); 3]);
    assert_eq!(["1.234,5", "1,234.5", "1 234,5", "1'234.5"].map(parse_number), [Some(1234.5); 4]);
    assert_eq!(["1,2,3", "10 12", "1,5,7.5"].map(parse_number), [None; 3]);
    for text in ["SourceFile,ISO\na.jpg,\"1,600\"", "SourceFile;ISO\na.jpg;1.600"] {
        assert_eq!(table("t.csv", text).unwrap().photos[0].optics.iso, Some(1600.0));
    }
}

#[test]
fn a_table_of_a_hidden_folder_is_read_without_the_hidden_folders_in_it() {
    let read =
        table("t.csv", "SourceFile,ISO\n/u/.photos/a.jpg,\n/u/.photos/x/b.jpg,\n/u/.photos/.thumbs/a.jpg,\n").unwrap();
    assert_eq!((read.photos.len(), read.warnings.len()), (2, 1));
}
