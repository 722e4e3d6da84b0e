//! Finds the metadata in JPEG, PNG, WebP and RAF files without reading their pixels.

use super::{Found, Source, big, exif, legacy_text, little, tiff::Data};
use crate::media::tags::Tag;
use flate2::bufread::ZlibDecoder;
use std::io::Read;

/// How much of a PNG's compressed text is read.
const LONGEST_UNPACKED: u64 = 1 << 20;

/// Reads the segments of the JPEG that starts at `start`.
pub fn jpeg(source: &Source, start: u64, found: &mut Found) -> Option<()> {
    let mut at = start + 2;
    loop {
        let header = source.bytes(at, 20);
        let (&[0xff, marker], length) = (header.first_chunk()?, big(&header, 2, 2)?) else {
            // Some writers leave stray bytes between segments.
            at += 1;
            continue;
        };
        let body = Data::of(source, at + 4, length.saturating_sub(2));
        match (marker, &header[4..]) {
            (0xda | 0xd9, _) => return Some(()),
            (0xff | 0x00 | 0xd8, _) => {
                at += 1;
                continue;
            }
            (0xe1, label) if label.starts_with(b"Exif") => drop(exif::block(body, found)),
            (0xe1, label) if label.starts_with(b"http://ns.adobe.") => {
                let body = body.read();
                if let Some(packet) = body.strip_prefix(b"http://ns.adobe.com/xap/1.0/\0") {
                    found.add_xmp(packet);
                } else if let Some(blocks) = &mut found.blocks {
                    blocks.add_extension(&body);
                }
            }
            (0xed, _) => drop(photoshop(&body.read(), found)),
            _ => {}
        }
        at += 2 + length;
    }
}

/// Reads the preview, which holds a RAF file's EXIF.
pub fn raf(source: &Source, found: &mut Found) -> Option<()> {
    jpeg(source, big(&source.head, 84, 4)?, found)
}

/// Reads the IPTC among Photoshop's resources.
fn photoshop(bytes: &[u8], found: &mut Found) -> Option<()> {
    let resource = &bytes[bytes.windows(6).position(|label| label == b"8BIM\x04\x04")? + 6..];
    let name_and_size = (usize::from(*resource.first()?) + 1).next_multiple_of(2) + 4;
    iptc(resource.get(name_and_size..)?, found);
    Some(())
}

/// Reads IPTC's records.
pub fn iptc(mut bytes: &[u8], found: &mut Found) {
    let tags = &mut found.iptc;
    let (mut date, mut time) = (None, None);
    while let [0x1c, record, dataset, high, low, rest @ ..] = bytes
        && let Some((value, rest)) = rest.split_at_checked(u16::from_be_bytes([*high, *low]).into())
    {
        let text = legacy_text(value);
        if let (2, Some(blocks)) = (record, &mut found.blocks) {
            blocks.iptc.push((*dataset, text.to_string()));
        }
        match (record, dataset) {
            (2, 5) => tags.push(Tag::Title, &text),
            (2, 25) => tags.push(Tag::Keywords, &text),
            (2, 55) => date = Some(text),
            (2, 60) => time = Some(text),
            (2, 120) => tags.push(Tag::Description, &text),
            _ => {}
        }
        bytes = rest;
    }
    if let Some(date) = date {
        tags.push(Tag::DateCreated, &format!("{date} {}", time.unwrap_or_default()));
    }
}

/// Reads a PNG's chunks, going past the pixels only if no time came before them.
pub fn png(source: &Source, found: &mut Found) -> Option<()> {
    let mut at = 8;
    loop {
        let header = source.bytes(at, 8);
        let length = big(&header, 0, 4)?;
        match header.get(4..8)? {
            b"IEND" => return Some(()),
            b"IDAT" if found.blocks.is_none() && found.tags.get(Tag::DateTimeOriginal).is_some() => return Some(()),
            b"eXIf" => drop(exif::block(Data::of(source, at + 8, length), found)),
            kind @ (b"tEXt" | b"zTXt" | b"iTXt") => drop(png_text(kind, &source.bytes(at + 8, length), found)),
            _ => {}
        }
        at += 12 + length;
    }
}

fn png_text(kind: &[u8], chunk: &[u8], found: &mut Found) -> Option<()> {
    let (key, rest) = chunk.split_at(chunk.iter().position(|&byte| byte == 0)?);
    let text = || {
        let (compressed, text) = match kind {
            b"tEXt" => (false, rest.get(1..)?),
            b"zTXt" => (true, rest.get(2..)?),
            _ => (*rest.get(1)? == 1, rest.get(3..)?.splitn(3, |&byte| byte == 0).nth(2)?),
        };
        if compressed {
            let mut unpacked = Vec::new();
            ZlibDecoder::new(text).take(LONGEST_UNPACKED).read_to_end(&mut unpacked).ok().map(|_| unpacked)
        } else {
            Some(text.to_vec())
        }
    };
    // ImageMagick and exiv2 write a name, a length, and then the block in hexadecimal.
    let profile = || {
        let text = text()?;
        let digits = text.splitn(4, |&byte| byte == b'\n').nth(3)?.iter().filter_map(|&c| char::from(c).to_digit(16));
        Some(digits.collect::<Vec<_>>().chunks_exact(2).map(|pair| (pair[0] * 16 + pair[1]) as u8).collect::<Vec<_>>())
    };
    match key {
        b"XML:com.adobe.xmp" => found.add_xmp(&text()?),
        b"Raw profile type xmp" => found.add_xmp(&profile()?),
        b"Raw profile type exif" | b"Raw profile type APP1" => exif::block(Data::Memory(&profile()?), found)?,
        b"Raw profile type iptc" | b"Raw profile type 8bim" => {
            let block = profile()?;
            photoshop(&block, found).unwrap_or_else(|| iptc(&block, found));
        }
        b"Creation Time" => found.iptc.push(Tag::CreateDate, &legacy_text(&text()?)),
        _ => {}
    }
    Some(())
}

/// Reads a WebP's chunks.
pub fn webp(source: &Source, found: &mut Found) -> Option<()> {
    let mut at = 12;
    loop {
        let header = source.bytes(at, 8);
        let length = little(&header, 4, 4)?;
        match &header[..4] {
            b"EXIF" => drop(exif::block(Data::of(source, at + 8, length), found)),
            b"XMP " => found.add_xmp(&source.bytes(at + 8, length)),
            _ => {}
        }
        at += 8 + length.next_multiple_of(2);
    }
}
