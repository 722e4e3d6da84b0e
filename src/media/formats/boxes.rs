//! ISO base media files: HEIC and AVIF items, CR3's EXIF boxes, and the metadata of MP4 and MOV.

use super::{Found, Source, atoms, big, exif, images, legacy_text, tiff::Data};
use crate::{
    media::{tags::Tag, values::sexagesimal},
    model::MediaKind,
};
use chrono::DateTime;
use std::{borrow::Cow, collections::HashMap, ops::Range};

/// The seconds from 1904, where containers count from, to 1970.
const UNIX_EPOCH: u64 = 2_082_844_800;

/// Reads the boxes that hold metadata, and steps over the rest.
pub fn read(source: &Source, kind: MediaKind, found: &mut Found) -> Option<()> {
    Reader { source, kind, found }.container(0..source.size, 0);
    Some(())
}

/// The type and the content's place of each box in a range.
fn children(source: &Source, mut range: Range<u64>) -> impl Iterator<Item = ([u8; 4], Range<u64>)> {
    std::iter::from_fn(move || {
        let room = range.end.checked_sub(range.start)?;
        let header = source.bytes(range.start, room.min(16));
        let name = header.get(4..8)?.try_into().ok()?;
        let (skip, size) = match big(&header, 0, 4)? {
            0 => (8, room),
            1 => (16, big(&header, 8, 8)?.min(room)),
            size => (8, size.min(room)),
        };
        let content = range.start + skip..range.start + size;
        range.start = content.end;
        (size >= skip).then_some((name, content))
    })
}

struct Reader<'a> {
    source: &'a Source,
    kind: MediaKind,
    found: &'a mut Found,
}

impl<'a> Reader<'a> {
    fn bytes(&self, range: &Range<u64>) -> Cow<'a, [u8]> {
        self.source.bytes(range.start, range.end.saturating_sub(range.start))
    }

    fn container(&mut self, range: Range<u64>, depth: u8) {
        for (name, content) in children(self.source, range).take_while(|_| depth < 5) {
            // Each fragment of a streamed clip repeats this box, and none holds metadata.
            if &name == b"moof" {
                break;
            }
            self.child(&name, content, depth);
        }
    }

    fn child(&mut self, name: &[u8; 4], content: Range<u64>, depth: u8) -> Option<()> {
        match name {
            b"moov" | b"udta" | b"CNTH" | b"NCDT" => self.container(content, depth + 1),
            b"uuid" => {
                let rest = content.start + 16..content.end;
                match self.source.bytes(content.start, 4).as_ref() {
                    // Canon's and Sony's boxes, and XMP.
                    b"\x85\xc0\xb6\x87" | b"USMT" => self.container(rest, depth + 1),
                    b"\xbe\x7a\xcf\xcb" => self.found.add_xmp(&self.bytes(&rest)),
                    _ => {}
                }
            }
            b"meta" => self.meta(content)?,
            b"mvhd" if self.kind == MediaKind::Video => self.movie_header(&self.bytes(&content))?,
            b"CMT1" | b"CMT2" => exif::block(Data::Memory(&self.bytes(&content)), self.found)?,
            b"CMT4" => exif::gps_block(Data::Memory(&self.bytes(&content)), self.found)?,
            b"CNDA" => images::jpeg(self.source, content.start, self.found)?,
            b"XMP_" => self.found.add_xmp(&self.bytes(&content)),
            b"trak" if self.kind == MediaKind::Video => {
                let inner = |range, wanted: &[u8; 4]| children(self.source, range).find(|(name, _)| name == wanted);
                let (_, handler) = inner(inner(content, b"mdia")?.1, b"hdlr")?;
                // A handler names the maker less surely than any box does.
                atoms::handler(&self.bytes(&handler), &mut self.found.iptc);
            }
            b"loci" => {
                let bytes = self.bytes(&content);
                let at = 8 + bytes.get(6..)?.iter().position(|&byte| byte == 0)?;
                let degrees = |at| Some(f64::from(big(&bytes, at, 4)? as i32) / 65536.0);
                self.found.tags.push(Tag::GpsPosition, &format!("{} {}", degrees(at + 4)?, degrees(at)?));
            }
            // Ricoh writes `@` for `©`.
            [0xa9 | b'@', rest @ ..] if !matches!(rest, b"mdl" | b"dji") => {
                let bytes = self.bytes(&content);
                let text = bytes.get(4..)?;
                self.keyed(&[&[0xa9], &rest[..]].concat(), text.get(..big(&bytes, 0, 2)? as usize).unwrap_or(text))?;
            }
            _ => self.makers(name, &content)?,
        }
        Some(())
    }

    fn makers(&mut self, name: &[u8; 4], content: &Range<u64>) -> Option<()> {
        let data = Data::of(self.source, content.start, content.end.saturating_sub(content.start));
        if self.kind == MediaKind::Video { atoms::read(name, data, self.found) } else { None }
    }

    fn movie_header(&mut self, bytes: &[u8]) -> Option<()> {
        let width = if *bytes.first()? == 1 { 8 } else { 4 };
        let seconds = big(bytes, 4, width)?;
        // Some recorders count from 1970 instead.
        let time = DateTime::from_timestamp(seconds.checked_sub(UNIX_EPOCH).unwrap_or(seconds).try_into().ok()?, 0)?;
        self.found.tags.push(Tag::CreateDate, &time.naive_utc().to_string());
        let (scale, length) = (big(bytes, 4 + 2 * width, 4)?, big(bytes, 8 + 2 * width, width)?);
        self.found.tags.push(Tag::Duration, &(length as f64 / scale as f64).to_string());
        Some(())
    }

    fn meta(&mut self, content: Range<u64>) -> Option<()> {
        // MP4 has a version here, and QuickTime has none.
        let version = if big(&self.source.bytes(content.start, 4), 0, 4)? == 0 { 4 } else { 0 };
        let boxes: HashMap<_, _> = children(self.source, content.start + version..content.end).collect();
        if let (Some(list), Some(places)) = (boxes.get(b"iinf"), boxes.get(b"iloc")) {
            return self.items(list, places, boxes.get(b"idat").map_or(0, |data| data.start));
        }
        if let Some(xml) = boxes.get(b"xml ") {
            self.makers(b"xml ", xml);
        }
        let keys = boxes.get(b"keys").into_iter().flat_map(|keys| children(self.source, keys.start + 8..keys.end));
        let keys: Vec<_> = keys.map(|(_, key)| self.bytes(&key)).collect();
        for (name, item) in children(self.source, boxes.get(b"ilst")?.clone()) {
            let key = keys.get((u32::from_be_bytes(name) as usize).wrapping_sub(1)).map_or(&name[..], |key| key);
            if let Some((_, data)) = children(self.source, item).find(|(name, _)| name == b"data") {
                self.keyed(key, &self.bytes(&(data.start + 8..data.end.min(data.start + 4096))));
            }
        }
        Some(())
    }

    fn keyed(&mut self, key: &[u8], value: &[u8]) -> Option<()> {
        let text = legacy_text(value);
        let tag = match key.strip_prefix(b"com.apple.quicktime.").unwrap_or(key) {
            b"location.ISO6709" | b"location" | b"\xa9xyz" => {
                self.found.tags.push(Tag::GpsPosition, &iso_6709(&text)?);
                return Some(());
            }
            b"location.accuracy.horizontal" => Tag::GpsHPositioningError,
            b"creationdate" => Tag::CreationDate,
            b"\xa9day" | b"date" | b"creation_time" => Tag::ContentCreateDate,
            b"make" | b"\xa9mak" | b"com.android.manufacturer" => Tag::Make,
            b"model" | b"\xa9mod" | b"com.android.model" => Tag::Model,
            b"com.android.version" | b"com.android.capture.fps" => Tag::AndroidVersion,
            b"com.samsung.android.utc_offset" => Tag::TimeZone,
            b"content.identifier" => Tag::ContentIdentifier,
            b"description" | b"\xa9des" | b"desc" => Tag::Description,
            b"title" | b"\xa9nam" => Tag::Title,
            b"keywords" => {
                text.split(',').for_each(|word| self.found.tags.push(Tag::Keywords, word));
                return Some(());
            }
            _ => return None,
        };
        self.found.tags.push(tag, &text);
        Some(())
    }

    /// Reads the EXIF and XMP items of a HEIC or AVIF file.
    fn items(&mut self, list: &Range<u64>, places: &Range<u64>, inline_start: u64) -> Option<()> {
        let skip = if *self.source.bytes(list.start, 1).first()? == 0 { 6 } else { 8 };
        let is_exif: HashMap<u64, bool> = children(self.source, list.start + skip..list.end)
            .filter_map(|(_, entry)| {
                let entry = self.bytes(&entry);
                let width = if *entry.first()? == 2 { 2 } else { 4 };
                let kind = entry.get(6 + width..10 + width).filter(|kind| *kind == b"Exif" || *kind == b"mime")?;
                Some((big(&entry, 4, width)?, kind == b"Exif"))
            })
            .collect();

        let (bytes, mut at) = (self.bytes(places), 0);
        let mut take = |size: u64| {
            at += size as usize;
            big(&bytes, at - size as usize, size as usize)
        };
        let (version, sizes) = (take(4)? >> 24, take(2)?);
        let [offset_size, length_size, base_size, index_size] = [12, 8, 4, 0].map(|shift| sizes >> shift & 15);
        let width = if version < 2 { 2 } else { 4 };
        for _ in 0..take(width)? {
            let (id, method, _) = (take(width)?, take(if version > 0 { 2 } else { 0 })?, take(2)?);
            let base = take(base_size)?.saturating_add(if method & 15 == 1 { inline_start } else { 0 });
            let mut item = Vec::new();
            for _ in 0..take(2).filter(|_| length_size > 0)? {
                take(if version > 0 { index_size } else { 0 })?;
                let (offset, length) = (take(offset_size)?, take(length_size)?);
                if is_exif.contains_key(&id) {
                    item.extend_from_slice(&self.source.bytes(base.saturating_add(offset), length));
                }
            }
            match is_exif.get(&id) {
                Some(true) => drop(exif::block(Data::Memory(&item), self.found)),
                Some(false) => self.found.add_xmp(&item),
                None => {}
            }
        }
        Some(())
    }
}

/// Turns `+48.8577+002.2950/`, or the same with minutes and seconds, into two decimal numbers.
fn iso_6709(text: &str) -> Option<String> {
    let mut parts = text.match_indices(['+', '-']).zip(text.split(['+', '-', '/']).skip(1));
    let mut degrees = |width: usize| {
        let ((_, sign), digits) = parts.next()?;
        let number: f64 = digits.parse().ok()?;
        let value = match digits.split('.').next()?.len().saturating_sub(width) {
            2 => sexagesimal([(number / 100.0).floor(), number % 100.0]),
            4 => sexagesimal([(number / 1e4).floor(), (number / 100.0).floor() % 100.0, number % 100.0]),
            _ => number,
        };
        Some(format!("{sign}{value}"))
    };
    Some(format!("{} {}", degrees(2)?, degrees(3)?))
}
