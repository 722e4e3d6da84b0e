//! Builders of TIFF and MP4 files, which the tests of the binary use too.

use exif::{Field, In, Tag, Value, experimental::Writer};
use std::io::Cursor;

pub fn ascii(text: &str) -> Value {
    Value::Ascii(vec![text.into()])
}

pub fn tiff(fields: Vec<(Tag, Value)>) -> Vec<u8> {
    let fields: Vec<_> = fields.into_iter().map(|(tag, value)| Field { tag, ifd_num: In::PRIMARY, value }).collect();
    let (mut writer, mut bytes) = (Writer::new(), Cursor::new(Vec::new()));
    fields.iter().for_each(|field| writer.push_field(field));
    writer.write(&mut bytes, false).unwrap();
    bytes.into_inner()
}

pub fn boxed(name: &[u8], parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    [&(content.len() as u32 + 8).to_be_bytes()[..], name, &content].concat()
}

/// A 40-second clip whose container holds this Unix time, with QuickTime keys.
pub fn movie(unix: i64, keys: &[(&str, &str)]) -> Vec<u8> {
    movie_with(unix, keys, &[])
}

/// The same with more boxes beside its header.
pub fn movie_with(unix: i64, keys: &[(&str, &str)], more: &[u8]) -> Vec<u8> {
    let time = ((unix + 2_082_844_800) as u32).to_be_bytes();
    let header = boxed(b"mvhd", &[&[0; 4], &time, &time, &10u32.to_be_bytes(), &400u32.to_be_bytes()]);
    let names: Vec<u8> = keys.iter().flat_map(|(key, _)| boxed(b"mdta", &[key.as_bytes()])).collect();
    let item = |(index, (_, value)): (u32, &(&str, &str))| {
        boxed(&index.to_be_bytes(), &[&boxed(b"data", &[&[0; 8], value.as_bytes()])])
    };
    let items: Vec<u8> = (1..).zip(keys).flat_map(item).collect();
    let meta = boxed(b"meta", &[&boxed(b"keys", &[&[0; 8], &names]), &boxed(b"ilst", &[&items])]);
    [boxed(b"ftyp", &[b"qt  "]), boxed(b"mdat", &[&[7; 99]]), boxed(b"moov", &[&header, &meta, more])].concat()
}
