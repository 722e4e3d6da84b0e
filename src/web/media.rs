//! Pictures and videos. They are named by their digests, so no address holds a path.

use super::{
    App,
    message::{Reply, Request},
};
use crate::{
    library::LibraryError,
    model::PhotoId,
    pictures::Size,
    site::{Lack, Site},
};
use anyhow::Result;
use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    ops::Range,
};

/// Stands for a picture whose file is away, or cannot be decoded.
const PLACEHOLDER: &str = include_str!("assets/placeholder.svg");

impl App {
    /// `file` is a size followed by `.jpg`.
    pub(super) fn picture(
        &self,
        file: &str,
        get: impl Fn(&Site, Size) -> Result<Result<Vec<u8>, Lack>>,
    ) -> Result<Reply> {
        let size = file.strip_suffix(".jpg").and_then(|size| size.parse().ok());
        let size = size.ok_or_else(|| LibraryError::NotFound(format!("picture {file}")))?;
        let _permit = self.decoders.take();
        Ok(match get(&self.keeper.lease()?.site, size)? {
            Ok(jpeg) => Reply::new("image/jpeg", jpeg).header("Cache-Control", "private, max-age=86400"),
            Err(lack) => Reply::new("image/svg+xml", PLACEHOLDER.replace("REASON", &lack.to_string())),
        })
    }

    pub(super) fn video(&self, request: &Request, photo: PhotoId) -> Result<Reply> {
        let mut file = File::open(self.keeper.lease()?.site.video(photo)?)?;
        let length = file.metadata()?.len();
        let asked = request.header("Range").and_then(|header| range(header, length));
        let Range { start, end } = asked.clone().unwrap_or(0..length);
        if asked.is_some() && start >= end {
            return Ok(Reply::new("text/plain", "").status(416).header("Content-Range", &format!("bytes */{length}")));
        }
        file.seek(SeekFrom::Start(start))?;
        // Browsers tell the containers apart by their content.
        let reply = Reply::stream("video/mp4", (end - start).try_into()?, file.take(end - start));
        Ok(match asked {
            Some(_) => reply.status(206).header("Content-Range", &format!("bytes {start}-{}/{length}", end - 1)),
            None => reply.header("Accept-Ranges", "bytes"),
        })
    }
}

/// The bytes that a `Range` header asks for, if it asks for one stretch.
fn range(header: &str, length: u64) -> Option<Range<u64>> {
    Some(match header.strip_prefix("bytes=")?.split_once('-')? {
        ("", last) => length.saturating_sub(last.parse().ok()?)..length,
        (first, "") => first.parse().ok()?..length,
        (first, last) => first.parse().ok()?..last.parse::<u64>().ok()?.saturating_add(1).min(length),
    })
}
