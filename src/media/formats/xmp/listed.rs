//! A sidecar's additions as ExifTool lists them, where there is no text to take them out of.

use super::packet::{LISTS, POSITION, TIME, is_same};
use crate::media::tags::{Tag, Tags};

/// Makes the tags of a table's row what they would be if photolore had never written to the file.
pub fn drop_additions(tags: &mut Tags) {
    for (name, tag, written) in noted(tags, Tag::Added) {
        if LISTS.contains(&name.as_str()) {
            tags.remove_first(tag, |found| found == written);
        } else if TIME.contains(&name.as_str()) || POSITION.contains(&name.as_str()) {
            let is_ours = tags.remove_first(tag, |found| is_same(&name, &written, found));
            // ExifTool states the two coordinates once more, together.
            if is_ours && tag == Tag::GpsLatitude {
                tags.remove_first(Tag::GpsPosition, |_| true);
            }
        }
    }
    for (name, tag, old) in noted(tags, Tag::Replaced) {
        if !LISTS.contains(&name.as_str()) {
            tags.push(tag, &old);
        }
    }
    // A copy of a time in the file would pass for an edit of the time in its EXIF.
    if tags.get(Tag::FileType) == Some("XMP") {
        for (name, tag, copied) in noted(tags, Tag::Copied).into_iter().filter(|(name, ..)| name.contains("Date")) {
            tags.remove_first(tag, |found| is_same(&name, &copied, found));
        }
    }
}

/// The property, tag and value of each note. CSV cuts a value at its commas, and the later pieces name no property.
fn noted(tags: &Tags, notes: Tag) -> Vec<(String, Tag, String)> {
    let mut name = "";
    let read = |line| {
        let line: &str = line;
        let whole = line.split_once('=').filter(|(name, _)| name.contains(':') && !name.contains(' '));
        let value;
        (name, value) = whole.unwrap_or((name, line));
        Some((name.to_owned(), name.rsplit(':').next()?.parse().ok()?, value.to_owned()))
    };
    tags.all(notes).filter_map(read).collect()
}
