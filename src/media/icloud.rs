//! The lists named `Photo Details.csv` in a copy of iCloud Photos, which date the files beside them.

use super::{
    Entry,
    formats::Source,
    sheet::Sheet,
    tags::{Tag, Tags},
};
use crate::model::{Instant, Stars};
use anyhow::{Context, Result};
use itertools::Itertools;
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};
use unicode_normalization::UnicodeNormalization;

/// What a list says about one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Details {
    /// When it was taken, to the minute.
    pub taken: Option<Instant>,
    /// When it came into iCloud.
    pub imported: Option<Instant>,
    /// Whether the owner has deleted it.
    pub is_deleted: bool,
    /// Whether it is among the owner's favourites.
    pub is_favourite: bool,
}

impl Details {
    /// What it says, under the tags that Takeout's have.
    pub(super) fn tags(self) -> Tags {
        let mut tags = Tags::default();
        for (time, tag) in [(self.taken, Tag::GpsDateTime), (self.imported, Tag::ModifyDate)] {
            time.into_iter().for_each(|time| tags.push(tag, &time.naive_utc().to_string()));
        }
        if self.is_favourite {
            tags.push(Tag::Rating, &Stars::FAVOURITE.0.to_string());
        }
        tags
    }
}

/// Whether the name is that of a list. A long one goes on in `Photo Details-1.csv`.
pub fn is_list(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    name.starts_with("photo details") && name.ends_with(".csv")
}

/// Gives the entries that some lists name their details. A list that cannot be read adds a warning.
pub fn attach(lists: &[PathBuf], entries: &mut [Entry], warnings: &mut Vec<String>) {
    let all = read(lists, warnings);
    if all.is_empty() {
        return;
    }
    for entry in entries {
        entry.details = all.get(&composed(&entry.path)).copied();
        // A change to one row should have only that file read again.
        if let Some(details) = entry.details {
            let digest = Source::digest(blake3::Hasher::new().update(format!("{details:?}").as_bytes()));
            entry.stamp = entry.stamp.wrapping_add(digest.0 as u64);
        }
    }
}

/// A path with its accents in one form. Apple's disks keep them apart from their letters.
fn composed(path: &Path) -> String {
    path.to_string_lossy().nfc().collect()
}

fn read(lists: &[PathBuf], warnings: &mut Vec<String>) -> HashMap<String, Details> {
    let mut all = Vec::new();
    for list in lists {
        match rows(list, warnings) {
            Ok(rows) => all.extend(rows),
            Err(error) => warnings.push(format!("list ignored: {error:#}")),
        }
    }
    // Frame numbers come round again, so a name may have several rows. Only what they agree on counts.
    let agreed = |rows: Vec<Details>| {
        let mut kept = rows.iter().filter(|row| !row.is_deleted).copied().peekable();
        let is_deleted = kept.peek().is_none();
        Details { is_deleted, ..kept.all_equal_value().unwrap_or_default() }
    };
    all.into_iter().into_group_map().into_iter().map(|(path, rows)| (path, agreed(rows))).collect()
}

fn rows(list: &Path, warnings: &mut Vec<String>) -> Result<Vec<(String, Details)>> {
    let find =
        |headers: &[String], name: &str| headers.iter().position(|header| header.replace([' ', '_'], "") == name);
    let sheet = Sheet::read(list, |headers| find(headers, "imgname").is_some())?;
    let name = find(&sheet.headers, "imgname").context("no column is named imgName")?;
    let marks = ["deleted", "favorite"].map(|header| find(&sheet.headers, header));
    let mut times = |header: &str| -> Result<Vec<Option<Instant>>> {
        let Some(column) = find(&sheet.headers, header) else { return Ok(vec![None; sheet.rows.len()]) };
        let dates = sheet.dates(column)?;
        let unread = sheet.rows.iter().zip(&dates).find(|(row, date)| date.is_none() && row.cell(column).is_some());
        if let Some((row, _)) = unread {
            warnings.push(format!("{}: not understood, so it and any like it are ignored", sheet.locate(row, column)));
        }
        Ok(dates.into_iter().map(|date| date.map(|stamp| stamp.utc())).collect())
    };
    let taken = times("originalcreationdate")?;
    let imported = times("importdate")?;
    let details = itertools::izip!(&sheet.rows, taken, imported).filter_map(|(row, taken, imported)| {
        let [is_deleted, is_favourite] = marks.map(|column| {
            let mark = column.and_then(|column| row.cell(column)).unwrap_or_default().to_lowercase();
            matches!(&*mark, "yes" | "true" | "1")
        });
        Some((composed(&list.with_file_name(row.cell(name)?)), Details { taken, imported, is_deleted, is_favourite }))
    });
    Ok(details.collect())
}
