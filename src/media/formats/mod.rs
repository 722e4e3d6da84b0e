//! File formats, recognised by their first bytes and read into tags.

mod atoms;
mod avi;
mod boxes;
mod embedded;
mod exif;
mod headers;
mod images;
mod mts;
mod notes;
mod source;
mod takeout;
mod tiff;
mod xmp;

pub use embedded::Embedded;
pub use source::Source;
pub use takeout::takeout;
pub use xmp::{Additions, drop_additions, has_additions, undone, without_additions, xmp};

use super::tags::Tags;
use crate::model::MediaKind;

/// The layouts that media files have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Jpeg,
    Png,
    WebP,
    /// TIFF, and the RAW formats built on it.
    Tiff,
    Raf,
    /// ISO base media boxes: HEIC, AVIF, CR3, MP4 and MOV.
    Boxes(MediaKind),
    Avi,
    /// A transport stream, with so many bytes of time code before each packet.
    Mts(usize),
    Matroska,
    Asf,
    /// Media whose own metadata is not read.
    Opaque(MediaKind),
}

impl Format {
    /// The format that starts with these bytes.
    pub fn of(head: &[u8]) -> Option<Self> {
        let at = |offset: usize, magics: &[&[u8]]| {
            head.get(offset..).is_some_and(|rest| magics.iter().any(|magic| rest.starts_with(magic)))
        };
        let riff = |form: &[u8]| at(0, &[b"RIFF"]) && at(8, &[form]);
        let transport_stream = |first: usize, size: usize| (0..3).all(|packet| at(first + packet * size, &[b"G"]));
        Some(match () {
            () if at(0, &[b"\xff\xd8\xff"]) => Self::Jpeg,
            () if at(0, &[b"\x89PNG"]) => Self::Png,
            () if riff(b"WEBP") => Self::WebP,
            () if at(0, &[b"II*\0", b"MM\0*", b"IIRO", b"IIRS", b"MMOR", b"IIU\0"]) => Self::Tiff,
            () if at(0, &[b"FUJIFILMCCD-RAW"]) => Self::Raf,
            () if at(4, &[b"ftypcrx"]) => Self::Boxes(MediaKind::Raw),
            () if at(4, &[b"ftyphe", b"ftypmif", b"ftypmsf", b"ftypavi"]) => Self::Boxes(MediaKind::Still),
            () if at(4, &[b"ftypM4A", b"ftypM4B"]) => return None,
            () if at(4, &[b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot"]) => {
                Self::Boxes(MediaKind::Video)
            }
            () if at(0, &[b"GIF8", b"\xff\x0a", b"\0\0\0\x0cJXL ", b"II+\0", b"MM\0+"])
                || (at(0, &[b"BM"]) && at(6, &[&[0; 4]])) =>
            {
                Self::Opaque(MediaKind::Still)
            }
            () if riff(b"AVI ") => Self::Avi,
            () if at(0, &[b"\x1a\x45\xdf\xa3"]) => Self::Matroska,
            () if at(0, &[b"\x30\x26\xb2\x75"]) => Self::Asf,
            () if at(0, &[b"\0\0\x01\xba"]) => Self::Opaque(MediaKind::Video),
            () if transport_stream(4, 192) => Self::Mts(4),
            () if transport_stream(0, 188) => Self::Mts(0),
            () => return None,
        })
    }

    /// What a file in this format holds. Only the extension tells a TIFF picture from sensor data.
    pub fn kind(self, by_name: Option<MediaKind>) -> MediaKind {
        match self {
            Self::Boxes(kind) | Self::Opaque(kind) => kind,
            Self::Avi | Self::Mts(_) | Self::Matroska | Self::Asf => MediaKind::Video,
            Self::Raf => MediaKind::Raw,
            Self::Tiff if by_name == Some(MediaKind::Raw) => MediaKind::Raw,
            _ => MediaKind::Still,
        }
    }

    /// The file's tags. Damage ends the reading, and what came before it is kept.
    pub fn tags(self, source: &Source) -> Tags {
        self.search(source, Found::default()).ranked()
    }

    fn search(self, source: &Source, mut found: Found) -> Found {
        match self {
            Self::Jpeg => images::jpeg(source, 0, &mut found),
            Self::Png => images::png(source, &mut found),
            Self::WebP => images::webp(source, &mut found),
            Self::Tiff => exif::tiff(source, &mut found),
            Self::Raf => images::raf(source, &mut found),
            Self::Boxes(kind) => boxes::read(source, kind, &mut found),
            Self::Avi => avi::read(source, &mut found),
            Self::Mts(lead) => mts::read(source, lead, &mut found.tags),
            Self::Matroska => headers::matroska(source, &mut found.tags),
            Self::Asf => headers::asf(source, &mut found.tags),
            Self::Opaque(_) => None,
        };
        found
    }
}

/// Tags by origin, so that their rank does not depend on their order in the file.
#[derive(Default)]
struct Found {
    tags: Tags,
    xmp: Tags,
    iptc: Tags,
    /// The blocks themselves, which only an export asks for.
    blocks: Option<embedded::Blocks>,
}

impl Found {
    fn ranked(mut self) -> Tags {
        self.tags.append(self.xmp);
        self.tags.append(self.iptc);
        self.tags
    }

    fn add_xmp(&mut self, packet: &[u8]) {
        if let Some(blocks) = &mut self.blocks {
            blocks.packets.push(packet.to_vec());
        }
        // Packets are often padded with rubbish or cut short, after the properties that matter.
        // An editor that exports a picture puts its sidecar's properties inside it, ours included.
        xmp(&xmp::embedded_without_additions(packet), &mut self.xmp).ok();
    }
}

/// The big-endian number in `size` bytes at `offset`.
fn big(bytes: &[u8], offset: usize, size: usize) -> Option<u64> {
    Some(bytes.get(offset..offset.checked_add(size)?)?.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte)))
}

/// The same for a little-endian number.
fn little(bytes: &[u8], offset: usize, size: usize) -> Option<u64> {
    big(bytes, offset, size).map(|value| value.swap_bytes() >> (64 - 8 * size))
}

/// EXIF and IPTC text, which is UTF-8 where it is valid as such and Latin-1 otherwise.
fn legacy_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| encoding_rs::mem::decode_latin1(bytes), Into::into)
}
