//! Which sidecar belongs to which file, from names alone.

use super::names;
use crate::model::MediaKind;
use std::{
    collections::{HashMap, HashSet},
    ffi::OsStr,
    path::Path,
};

/// Takeout cuts a sidecar's name to this many characters before its counter and `.json`.
const CUT: usize = 46;

/// For each media file, the indexes of its sidecars, the least trusted first: THM, JSON, `d.xmp`, `d.raf.xmp`.
pub fn assign(media: &[&Path], sidecars: &[&Path]) -> Vec<Vec<usize>> {
    let of_kind =
        |extension: &'static str| (0..sidecars.len()).filter(move |&i| names::extension(sidecars[i]) == extension);
    let json = of_kind("json").collect();
    let mut assigned: Vec<Vec<usize>> = takeout(media, sidecars, json).into_iter().map(Vec::from_iter).collect();
    let [thumbnails, xmp] = ["thm", "xmp"].map(|extension| {
        let mut index = Index::default();
        of_kind(extension)
            .for_each(|i| index.insert(folder(sidecars[i]), sidecars[i].file_stem().unwrap_or_default(), i));
        index
    });
    if thumbnails.exact.is_empty() && xmp.exact.is_empty() {
        return assigned;
    }
    for (path, own) in media.iter().zip(&mut assigned) {
        let clip = path.file_stem().filter(|_| names::kind(path) == Some(MediaKind::Video));
        own.splice(..0, clip.and_then(|stem| thumbnails.get(folder(path), stem)));
        own.extend([path.file_stem(), path.file_name()].into_iter().filter_map(|name| xmp.get(folder(path), name?)));
        own.dedup();
    }
    assigned
}

/// Whether a file that no photo claimed is a sidecar, unlike an album's JSON.
pub fn is_sidecar(path: &Path) -> bool {
    let (name, _) = described(path);
    names::extension(path) == "xmp" || names::kind(Path::new(&name)).is_some() || name.chars().count() == CUT
}

fn folder(path: &Path) -> &OsStr {
    path.parent().map(Path::as_os_str).unwrap_or_default()
}

/// The last two folders, such as `Google Photos/Photos from 2023`, which recur in each part of a split export.
fn album(path: &Path) -> &OsStr {
    let folder = Path::new(folder(path));
    folder.ancestors().nth(2).and_then(|part| folder.strip_prefix(part).ok()).unwrap_or(folder).as_os_str()
}

/// Sidecars by place and name. A name in another case matches only where none matches exactly.
#[derive(Default)]
struct Index<'a> {
    exact: HashMap<(&'a OsStr, Vec<u8>), Option<usize>>,
    folded: HashMap<(&'a OsStr, Vec<u8>), Option<usize>>,
}

impl<'a> Index<'a> {
    fn insert(&mut self, place: &'a OsStr, name: impl AsRef<OsStr>, sidecar: usize) {
        let name = name.as_ref().as_encoded_bytes();
        self.exact.entry((place, name.to_vec())).or_insert(Some(sidecar));
        // Two spellings make a third one ambiguous.
        let folded = self.folded.entry((place, name.to_ascii_lowercase()));
        folded.and_modify(|other| *other = None).or_insert(Some(sidecar));
    }

    fn get(&self, place: &'a OsStr, name: impl AsRef<OsStr>) -> Option<usize> {
        let name = name.as_ref().as_encoded_bytes();
        *self.exact.get(&(place, name.to_vec())).or_else(|| self.folded.get(&(place, name.to_ascii_lowercase())))?
    }
}

/// Splits `a(1)` into `a` and `(1)`.
fn split_counter(text: &str) -> (&str, &str) {
    let is_counter = |at: &usize| text[at + 1..].strip_suffix(')').is_some_and(|n| n.parse::<u16>().is_ok());
    text.split_at(text.rfind('(').filter(is_counter).unwrap_or(text.len()))
}

/// The possibly cut name of the file that a JSON sidecar describes, and its counter.
fn described(json: &Path) -> (String, String) {
    let stem = json.file_stem().unwrap_or_default().to_string_lossy();
    let (name, counter) = split_counter(&stem);
    let suffix = name.rsplit_once('.').filter(|(_, suffix)| "supplemental-metadata".starts_with(suffix));
    (suffix.map_or(name, |(name, _)| name).to_owned(), counter.to_owned())
}

/// The keys under which a file of this stem and extension may find its sidecar.
fn keys(stem: &str, extension: &str) -> Vec<String> {
    let (bare, counter) = split_counter(stem);
    let name = format!("{bare}{extension}");
    let by_characters = name.char_indices().nth(CUT).map_or(name.len(), |(at, _)| at);
    let cuts = [&name, &name[..by_characters], &name[..name.floor_char_boundary(CUT)]];
    // The counter may be the owner's and not Takeout's.
    let mut keys = vec![format!("{stem}{extension}/")];
    keys.extend(cuts.map(|cut| format!("{}/{counter}", cut.trim_end_matches('.'))));
    // The oldest exports leave out the extension.
    keys.push(format!("{bare}/{counter}"));
    keys.dedup();
    keys
}

fn stem_and_extension(path: &Path) -> (String, String) {
    let extension = path.extension().map(|extension| format!(".{}", extension.to_string_lossy()));
    (path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), extension.unwrap_or_default())
}

/// The keys of the original's sidecar, for an edited copy or the moving half of a photo, which get none of their own.
fn borrowed_keys(path: &Path) -> Vec<String> {
    let (stem, extension) = stem_and_extension(path);
    let (bare, counter) = split_counter(&stem);
    let original = match names::without_edit(bare) {
        Some(original) => format!("{original}{counter}"),
        None if names::kind(path) == Some(MediaKind::Video) => stem,
        None => return Vec::new(),
    };
    let extensions = [&extension, ".HEIC", ".jpg", ".jpeg", ".png", ".MP.jpg"];
    extensions.into_iter().flat_map(|extension| keys(&original, extension)).collect()
}

fn takeout(media: &[&Path], sidecars: &[&Path], json: Vec<usize>) -> Vec<Option<usize>> {
    let mut matched = vec![None; media.len()];
    let index = |members: &[usize], place: fn(&Path) -> &OsStr| {
        let mut index = Index::default();
        for &i in members {
            let (name, counter) = described(sidecars[i]);
            index.insert(place(sidecars[i]), format!("{name}/{counter}"), i);
        }
        (index, members.iter().map(|&i| place(sidecars[i])).collect::<HashSet<_>>(), place)
    };
    let own_keys = |path: &Path| {
        let (stem, extension) = stem_and_extension(path);
        keys(&stem, &extension)
    };
    type Scope<'a> = (Index<'a>, HashSet<&'a OsStr>, fn(&Path) -> &OsStr);
    let search = |matched: &mut [Option<usize>], (index, places, place): &Scope, keys: fn(&Path) -> Vec<String>| {
        for (path, slot) in media.iter().zip(matched).filter(|(_, slot)| slot.is_none() && !places.is_empty()) {
            if let Some(place) = places.get(place(path)) {
                *slot = keys(path).iter().find_map(|key| index.get(place, key));
            }
        }
    };
    let beside = index(&json, folder);
    search(&mut matched, &beside, own_keys);
    let claimed: HashSet<usize> = matched.iter().flatten().copied().collect();
    let elsewhere = index(&json.into_iter().filter(|i| !claimed.contains(i)).collect::<Vec<_>>(), album);
    search(&mut matched, &elsewhere, own_keys);
    search(&mut matched, &beside, borrowed_keys);
    search(&mut matched, &elsewhere, borrowed_keys);
    matched
}
