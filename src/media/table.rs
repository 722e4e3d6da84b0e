//! ExifTool's JSON and CSV output, in place of the files that it describes.

use super::{
    Text,
    clock::{CAPTURE_TAGS, period, stated_time},
    formats, names,
    read::identified,
    sheet::{Sheet, Stamp, may_group},
    sidecars, stores,
    tags::{Tag, Tags},
    values::{self, Sidecar},
};
use crate::model::{MediaKind, Photo};
use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Component, Path, PathBuf},
};

/// The photos of a table, and what was wrong with it.
#[derive(Clone, Debug)]
pub struct Table {
    /// One photo for each row of a media file, sorted by path.
    pub photos: Vec<Photo>,
    /// One line for each kind of problem that did not stop the reading.
    pub warnings: Vec<String>,
}

/// Whether the path is a file that [`read_table`] should be given.
pub fn is_table(path: &Path) -> bool {
    matches!(names::extension(path).as_str(), "json" | "csv" | "tsv" | "txt")
        && !super::icloud::is_list(path)
        && path.is_file()
}

/// Reads the output of `exiftool -j` or `-csv`, with or without `-n` and `-G`. Rows of XMP files act as sidecars.
pub fn read_table(path: &Path) -> Result<Table> {
    let (text, mut warnings) = (Text::read(path)?, Vec::new());
    warnings.extend(text.warning.clone());
    let read = if names::extension(path) == "json" { json_rows } else { csv_rows };
    let tidy = |source: String| -> PathBuf {
        Path::new(&source.replace('\\', "/")).components().filter(|part| *part != Component::CurDir).collect()
    };
    let rows: Vec<_> = read(&text, &mut warnings)?.into_iter().map(|(source, tags)| (tidy(source), tags)).collect();
    drop(text);
    // As in a scan, the folder that was listed may itself be hidden, or lie in one that is.
    let root = shared_depth(rows.iter().map(|(source, _)| source.as_path()).filter(|path| names::is_original(path)));
    let (mut media, mut xmp, mut others) = (BTreeMap::new(), BTreeMap::new(), 0);
    let folders: BTreeSet<_> = rows.iter().filter_map(|(source, _)| source.parent()).collect();
    let left_out: BTreeSet<_> =
        folders.into_iter().filter(|it| stores::is_left_out(it, root)).map(Path::to_owned).collect();
    for (source, mut tags) in rows {
        formats::drop_additions(&mut tags);
        let files = if names::extension(&source) == "xmp" { &mut xmp } else { &mut media };
        let is_system = source.iter().skip(root).any(super::walk::is_system)
            || source.parent().is_some_and(|it| left_out.contains(it));
        if names::is_original(&source) && !is_system && !files.contains_key(&source) {
            files.insert(source, tags);
        } else {
            others += 1;
        }
    }
    ensure!(!media.is_empty(), "{}: no row has a picture or clip as its SourceFile", path.display());
    if others > 0 {
        warnings.push(format!("{}: skipped {others} rows that repeat a file or name no media file", path.display()));
    }
    let [media_paths, xmp_paths] = [&media, &xmp].map(|files| files.keys().map(PathBuf::as_path).collect::<Vec<_>>());
    let assigned = sidecars::assign(&media_paths, &xmp_paths);
    let photos = media.iter().zip(assigned).map(|((source, tags), own)| {
        let sidecars = || own.iter().map(|&i| &xmp[xmp_paths[i]]);
        let file = path.with_file_name("").join(source);
        let kind = names::kind(source).unwrap_or_default();
        let stated = stated_time(tags, kind, &file, sidecars());
        let sidecars = sidecars().cloned().map(Sidecar::Xmp).collect();
        let photo = values::photo(Default::default(), file, kind, tags.clone(), sidecars);
        let stated = stated.filter(|_| photo.kind != MediaKind::Screenshot);
        identified(photo, stated, source.as_os_str().as_encoded_bytes())
    });
    Ok(Table { photos: photos.collect(), warnings })
}

/// How many leading folders all the files share.
fn shared_depth<'a>(files: impl Iterator<Item = &'a Path>) -> usize {
    let shared = |a: &'a Path, b: &'a Path| a.ancestors().find(|up| b.starts_with(up)).unwrap_or(Path::new(""));
    files.filter_map(Path::parent).reduce(shared).map_or(0, |folder| folder.iter().count())
}

/// A column's name without its group, spaces and case.
fn bare(column: &str) -> String {
    column.rsplit(':').next().unwrap_or_default().replace([' ', '_'], "").to_lowercase()
}

/// A column's tag, and the rank of its group: the camera's own tags come first, as they do in a file.
fn ranked_tag(column: &str) -> Option<(u8, Tag)> {
    let group = column.rsplit_once(':').map_or(String::new(), |(group, _)| group.to_lowercase());
    let in_group = |names: &[&str]| names.iter().any(|name| group.contains(name));
    let rank = match () {
        // These describe a colour profile and a thumbnail.
        () if in_group(&["icc", "ifd1"]) => return None,
        () if in_group(&["xmp"]) => 2,
        () if in_group(&["iptc"]) => 3,
        () => u8::from(!in_group(&["exif", "ifd", "gps"])),
    };
    Some((rank, bare(column).parse().ok()?))
}

fn json_rows(Text { path, content, .. }: &Text, warnings: &mut Vec<String>) -> Result<Vec<(String, Tags)>> {
    let mut rows = Vec::new();
    // Appending one run's output to another's gives several lists in one file.
    for list in serde_json::Deserializer::from_str(content).into_iter::<Vec<Map<String, Value>>>() {
        let list = list.with_context(|| format!("{}: not the list that `exiftool -j` writes", path.display()))?;
        for object in list {
            let source = object.iter().find(|(key, _)| bare(key) == "sourcefile").and_then(|(_, name)| name.as_str());
            let mut cells: Vec<_> = object.iter().filter_map(|(key, value)| Some((ranked_tag(key)?, value))).collect();
            cells.sort_by_key(|((rank, _), _)| *rank);
            let mut tags = Tags::default();
            for ((_, tag), value) in cells {
                for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                    match item {
                        Value::String(text) => tags.push(tag, text),
                        Value::Number(_) | Value::Bool(_) => tags.push(tag, &item.to_string()),
                        _ => {}
                    }
                }
            }
            rows.push((source.unwrap_or_default().to_owned(), tags));
        }
    }
    let unread = rows.iter().find_map(|(source, tags)| {
        let mut angles = tags.all(Tag::GpsLatitude).chain(tags.all(Tag::GpsLongitude));
        Some((source, angles.find(|text| values::degrees(text, false).is_none())?))
    });
    if let Some((source, text)) = unread {
        warnings.push(format!(
            "{}: the coordinate `{text}` of {source} is not understood, so it and any like it are ignored",
            path.display()
        ));
    }
    Ok(rows)
}

fn csv_rows(text: &Text, warnings: &mut Vec<String>) -> Result<Vec<(String, Tags)>> {
    let is_header = |cells: &[String]| cells.iter().any(|cell| matches!(&*bare(cell), "sourcefile" | "filename"));
    let sheet =
        Sheet::parse(text, is_header).context("a table needs a SourceFile column, as `exiftool -csv` writes")?;
    let [source, directory, name] = ["sourcefile", "directory", "filename"]
        .map(|name| sheet.headers.iter().position(|header| bare(header) == name));
    let mut rows: Vec<_> = (sheet.rows.iter())
        .map(|row| {
            let cell = |column: Option<usize>| row.cell(column?);
            let joined = || Some(format!("{}/{}", cell(directory).unwrap_or("."), cell(name)?));
            (cell(source).map(str::to_owned).or_else(joined).unwrap_or_default(), Tags::default())
        })
        .collect();
    let mut columns: Vec<_> =
        sheet.headers.iter().enumerate().filter_map(|(i, name)| Some((ranked_tag(name)?, i))).collect();
    columns.sort_by_key(|((rank, _), _)| *rank);
    for ((_, tag), column) in columns {
        let is_date = CAPTURE_TAGS.contains(&tag)
            || matches!(
                tag,
                Tag::ModifyDate | Tag::GpsDateTime | Tag::GpsDateStamp | Tag::ContentCreateDate | Tag::DateTimeUtc
            );
        let dates = if is_date { sheet.dates(column)? } else { Vec::new() };
        let mut unread = None;
        for (index, (row, (_, tags))) in sheet.rows.iter().zip(&mut rows).enumerate() {
            let Some(text) = row.cell(column).filter(|text| *text != "-") else { continue };
            match (tag, dates.get(index)) {
                (_, Some(Some(stamp))) if Stamp::parse(text).is_none() => tags.push(tag, &stamp.to_string()),
                (_, Some(None)) if period(text).is_some() => tags.push(tag, text),
                (_, Some(None)) if text.contains(|c| matches!(c, '1'..='9')) && !text.contains(" 24:") => {
                    unread.get_or_insert(row);
                }
                (Tag::GpsLatitude | Tag::GpsLongitude, _) if values::degrees(text, false).is_none() => {
                    unread.get_or_insert(row);
                }
                // A sensitivity is a whole number.
                (Tag::Iso, _) if may_group(text, ',') || may_group(text, '.') => {
                    tags.push(tag, &text.replace([',', '.'], ""));
                }
                // ExifTool joins the items of a list with commas.
                (Tag::Keywords | Tag::HierarchicalSubject | Tag::TagsList | Tag::Added | Tag::Replaced, _)
                | (Tag::PersonInImage | Tag::RegionName | Tag::RegionType, _) => {
                    text.split(", ").for_each(|item| tags.push(tag, item));
                }
                _ => tags.push(tag, text),
            }
        }
        if let Some(row) = unread {
            warnings.push(format!("{}: not understood, so it and any like it are ignored", sheet.locate(row, column)));
        }
    }
    Ok(rows)
}
