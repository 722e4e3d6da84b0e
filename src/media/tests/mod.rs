//! Builders of small media files, and the tests that use them.

mod bytes;
mod files;
mod folders;
mod grouping;
mod samples;
mod tables;

use super::*;
use crate::model::{CameraTime, Photo};
use bytes::{ascii, boxed, movie, tiff};
use exif::{Context, Rational, Tag, Value};
use std::fs;
use tempfile::TempDir;

const NOON: &str = "2021:06:05 12:30:10";

fn rationals(parts: &[(u32, u32)]) -> Value {
    Value::Rational(parts.iter().map(|&part| Rational::from(part)).collect())
}

/// The fields of a photo taken at 48.5 N, 2.25 W, followed by `more`.
fn shot(time: &str, more: Vec<(Tag, Value)>) -> Vec<(Tag, Value)> {
    let mut fields = vec![
        (Tag::DateTimeOriginal, ascii(time)),
        (Tag::GPSLatitudeRef, ascii("N")),
        (Tag::GPSLatitude, rationals(&[(48, 1), (30, 1), (0, 0)])),
        (Tag::GPSLongitudeRef, ascii("W")),
        (Tag::GPSLongitude, rationals(&[(2, 1), (15, 1), (0, 1)])),
    ];
    fields.retain(|(tag, _)| more.iter().all(|(other, _)| other != tag));
    fields.extend(more);
    fields
}

fn segments(all: &[(u8, &[u8], &[u8])]) -> Vec<u8> {
    let mut bytes = vec![0xff, 0xd8];
    for (marker, label, body) in all {
        let length = (2 + label.len() + body.len()) as u16;
        bytes.extend([&[0xff, *marker][..], &length.to_be_bytes(), label, body].concat());
    }
    [&bytes[..], b"\xff\xda\0\x02pixels\xff\xd9"].concat()
}

fn jpeg(fields: Vec<(Tag, Value)>) -> Vec<u8> {
    segments(&[(0xe1, b"Exif\0\0", &tiff(fields))])
}

fn xmp(attributes: &str, elements: &str) -> Vec<u8> {
    format!(
        "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><r:Description \
         xmlns:e='http://ns.adobe.com/exif/1.0/' xmlns:dc='http://purl.org/dc/elements/1.1/' \
         xmlns:x='http://ns.adobe.com/xap/1.0/' xmlns:lr='http://ns.adobe.com/lightroom/1.0/' \
         xmlns:m='http://www.metadataworkinggroup.com/schemas/regions/' {attributes}>{elements}</r:Description></r:RDF>"
    )
    .into()
}

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    root
}

/// Reads the first file, with the others beside it.
fn reading(files: &[(&str, &[u8])]) -> anyhow::Result<Reading> {
    let root = folder(files);
    read(&walk(&root.path().join(files[0].0))?.entries[0])
}

fn photo(files: &[(&str, &[u8])]) -> Photo {
    reading(files).unwrap().photo
}

fn time(photo: &Photo) -> String {
    match photo.camera_time {
        Some(CameraTime::Wall(wall)) => wall.to_string(),
        Some(CameraTime::Zoned(time)) => time.to_string(),
        Some(CameraTime::Utc(instant)) => instant.to_string(),
        Some(CameraTime::Container(time)) => format!("{time} container"),
        Some(CameraTime::Day(day)) => day.to_string(),
        None => "undated".into(),
    }
}

fn place(photo: &Photo) -> Option<(f64, f64)> {
    photo.fix.map(|fix| (fix.position.latitude, fix.position.longitude))
}
