//! A frame that stands for a clip: the preview that its camera wrote, or else one that ffmpeg decodes.

use super::{jpeg, raw};
use anyhow::Result;
use image::RgbImage;
use std::{
    ffi::OsString,
    fs::{self, File},
    io::Read,
    path::Path,
    process::{Command, Stdio},
};

/// A preview inside a clip lies within this many bytes of its start.
const HEAD: u64 = 1 << 20;
/// Only these are opened, because other formats can name further files and addresses.
const CONTAINERS: &str = "mov,avi,matroska,mpegts,mpeg,asf";
const CPU_SECONDS: &str = "20";

/// `None` if it has no preview, and ffmpeg is absent or cannot decode it.
pub fn frame(path: &Path, min_side: u32) -> Result<Option<RgbImage>> {
    let mut head = Vec::new();
    File::open(path)?.take(HEAD).read_to_end(&mut head)?;
    let beside = ["THM", "thm"].iter().find_map(|extension| fs::read(path.with_extension(extension)).ok());
    let preview = beside.iter().chain([&head]).find_map(|bytes| raw::preview(bytes, min_side).ok());
    if preview.as_ref().is_some_and(|preview| preview.width().min(preview.height()) >= min_side) {
        return Ok(preview);
    }
    // The first second is often black or shaky, but a clip may be shorter.
    Ok(["1", "0"].iter().find_map(|second| decoded(path, second, min_side)).or(preview))
}

fn decoded(path: &Path, second: &str, min_side: u32) -> Option<RgbImage> {
    let mut input = OsString::from("file:");
    input.push(path);
    let output = Command::new("ffmpeg")
        .args(["-v", "quiet", "-timelimit", CPU_SECONDS, "-threads", "1", "-protocol_whitelist", "file"])
        .args(["-format_whitelist", CONTAINERS, "-ss", second, "-i"])
        .arg(input)
        .args(["-frames:v", "1", "-q:v", "3", "-f", "mjpeg", "-"])
        .stdin(Stdio::null())
        .output();
    jpeg::decode(&output.ok()?.stdout, min_side).ok()
}
