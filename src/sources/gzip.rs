//! Context files that are compressed with gzip.

use flate2::read::MultiGzDecoder;
use std::{borrow::Cow, io::Read};

/// Whether a file that starts with `head` is compressed.
pub fn is_packed(head: &[u8]) -> bool {
    head.starts_with(&[0x1f, 0x8b])
}

/// How the content begins of a file that starts with `head`, whether or not it is compressed.
pub fn content_head(head: &[u8]) -> Cow<'_, [u8]> {
    if !is_packed(head) {
        return head.into();
    }
    let mut unpacked = Vec::new();
    // The head ends in mid-stream, and what comes before that error is all that is needed.
    MultiGzDecoder::new(head).take(4096).read_to_end(&mut unpacked).ok();
    unpacked.into()
}
