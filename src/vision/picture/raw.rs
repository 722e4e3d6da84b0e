//! The previews that cameras embed in RAW files.
//!
//! Each maker points to its previews in its own way, some from inside maker notes, but all store plain JPEG streams.
//! They are found by their first bytes.

use super::{decode_whole, jpeg, preference};
use anyhow::{Context, Result};
use image::{ImageFormat, RgbImage};
use std::path::Path;

const EXTENSIONS: &[&str] = &[
    "3fr", "arw", "cr2", "cr3", "crw", "dng", "erf", "iiq", "mrw", "nef", "nrw", "orf", "pef", "raf", "raw", "rw2",
    "rwl", "sr2", "srw", "x3f",
];
const JPEG_START: &[u8] = &[0xFF, 0xD8, 0xFF];
const MAX_STREAMS: usize = 1024;
const MAX_HEADER_BYTES: usize = 1 << 18;

/// Whether the name is that of a RAW file. Most have the same signature as TIFF.
pub fn is_raw(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|raw| extension.eq_ignore_ascii_case(raw)))
}

/// Decodes the smallest preview that suffices.
pub fn preview(bytes: &[u8], min_side: u32) -> Result<RgbImage> {
    let streams: Vec<_> = memchr::memmem::find_iter(bytes, JPEG_START)
        .take(MAX_STREAMS)
        .map(|start| &bytes[start..])
        .filter_map(|stream| Some((stream, jpeg::header(&stream[..stream.len().min(MAX_HEADER_BYTES)]).ok()?)))
        .collect();
    // A DNG may also hold sensor data as many JPEG tiles of one size, and masks as grey JPEGs.
    let is_tile = |size| streams.iter().filter(|(_, header)| header.size == size).count() > 3;
    let mut previews: Vec<_> = streams.iter().filter(|(_, header)| !is_tile(header.size)).collect();
    previews.sort_by_key(|(_, header)| (!header.has_colour, preference(header.size, min_side)));
    previews
        .iter()
        .find_map(|(stream, _)| jpeg::decode(stream, min_side).ok())
        // The first image of a DNG is often an uncompressed thumbnail.
        .or_else(|| decode_whole(bytes, ImageFormat::Tiff).ok())
        .context("the RAW file holds no readable preview")
}
