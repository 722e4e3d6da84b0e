//! Lists the media under a folder, each with its sidecars and a stamp that shows whether any of them changed.

use super::{
    formats::{Format, Source},
    icloud::{self, Details},
    names, sidecars, stores,
};
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    ffi::OsStr,
    fs, io,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

/// Counts the changes to what is read from files and sidecars, so that a library reads its photos again after each.
const READING: u64 = 2;

/// Why something was left out, worded to follow a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
pub enum Skip {
    /// Hidden, or made by a NAS or an operating system. A folder counts once.
    #[strum(to_string = "hidden or system files and folders")]
    System,
    /// The part of another program's store, or of a library, that holds no originals.
    #[strum(to_string = "files and folders of other programs")]
    Store,
    /// It holds a file such as `.nomedia`.
    #[strum(to_string = "files and folders marked to be left out")]
    Marked,
    /// In the trash of an export or a program. A folder counts once.
    #[strum(to_string = "deleted files and folders")]
    Deleted,
    /// Neither a picture, a clip nor a sidecar.
    #[strum(to_string = "files that are not media")]
    NotMedia,
    /// A sidecar whose photo is not there.
    #[strum(to_string = "sidecars without a photo")]
    UnmatchedSidecar,
    /// A folder that cannot be listed, a file that cannot be examined or a broken link.
    #[strum(to_string = "unreadable files and folders")]
    Unreadable,
    /// A link to a folder that is listed anyway, or that holds the root.
    #[strum(to_string = "links back into the scanned folders")]
    Loop,
}

/// A media file that is yet to be opened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The file, under the root as it was given.
    pub path: PathBuf,
    /// Its sidecars, the least trusted first.
    pub sidecars: Vec<PathBuf>,
    /// What iCloud's list in its folder says about it.
    pub details: Option<Details>,
    /// A digest of the names, sizes and modification times of the file and its sidecars, but not of their folder.
    pub stamp: u64,
}

impl Entry {
    fn is_deleted(&self) -> bool {
        self.details.is_some_and(|details| details.is_deleted)
    }

    /// Those of its sidecars that are XMP.
    pub fn xmp(&self) -> impl Iterator<Item = &PathBuf> {
        self.sidecars.iter().filter(|path| names::extension(path) == "xmp")
    }

    /// Those of its sidecars that are Takeout's.
    pub fn json(&self) -> impl Iterator<Item = &PathBuf> {
        self.sidecars.iter().filter(|path| names::extension(path) == "json")
    }
}

/// What a walk found.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// The media, sorted by the bytes of their paths.
    pub entries: Vec<Entry>,
    /// How much was left out, and why.
    pub skipped: BTreeMap<Skip, usize>,
    /// The folders and media that are there, but are not the owner's photos.
    pub excluded: Vec<PathBuf>,
    /// One line for each unreadable file or folder.
    pub warnings: Vec<String>,
}

/// A file, and the digest of its name, size and modification time.
type Stamped = (PathBuf, u64);

enum Item {
    Media(Stamped),
    Sidecar(Stamped),
    /// One of iCloud's lists.
    List(PathBuf),
    Folder(PathBuf),
    LinkedFolder(PathBuf),
    Skipped(Skip),
    Excluded(PathBuf, Skip),
    Unreadable(String),
}

/// Lists a folder and all below it, or one file. Only files without an extension are opened, to see what they are.
///
/// The root is listed whatever its name or its marks, since the user has asked for it.
pub fn walk(root: &Path) -> Result<Listing> {
    let unreadable = || format!("cannot read {}", root.display());
    let metadata = fs::metadata(root).with_context(unreadable)?;
    if !metadata.is_dir() {
        ensure!(metadata.is_file(), "{} is neither a file nor a folder", root.display());
        return Ok(of_file(stamped(root.to_owned(), &metadata)));
    }

    let mut listing = Listing::default();
    let mut count = |skip| *listing.skipped.entry(skip).or_default() += 1;
    let real_root = root.canonicalize().with_context(unreadable)?;
    let mut entered = HashSet::from([real_root.clone()]);
    let (mut media, mut sidecars, mut links) = (Vec::new(), Vec::new(), BTreeSet::new());
    let mut lists = Vec::new();
    let mut items = list_root(root).with_context(unreadable)?;
    while !items.is_empty() || !links.is_empty() {
        let mut folders = Vec::new();
        for item in items {
            match item {
                Item::Media(file) => media.push(file),
                Item::Sidecar(file) => sidecars.push(file),
                Item::List(path) => lists.push(path),
                Item::Folder(path) => folders.push(path),
                Item::LinkedFolder(path) => drop(links.insert(path)),
                Item::Skipped(skip) => count(skip),
                Item::Excluded(path, skip) => {
                    count(skip);
                    listing.excluded.push(path);
                }
                Item::Unreadable(warning) => {
                    count(Skip::Unreadable);
                    listing.warnings.push(warning);
                }
            }
        }
        // Links wait for the real folders and go in order, so the name that a folder is listed under never varies.
        if folders.is_empty()
            && let Some(link) = links.pop_first()
        {
            match link.canonicalize() {
                Ok(target) if !real_root.starts_with(&target) && !target.ancestors().any(|up| entered.contains(up)) => {
                    entered.insert(target);
                    folders.push(link);
                }
                _ => count(Skip::Loop),
            }
        }
        items =
            folders.par_iter().flat_map(|path| list_inner(path).unwrap_or_else(|e| vec![failed(path, &e)])).collect();
    }
    let (mut entries, unmatched) = pair(media, sidecars);
    icloud::attach(&lists, &mut entries, &mut listing.warnings);
    for deleted in entries.extract_if(.., |entry| entry.is_deleted()) {
        count(Skip::Deleted);
        listing.excluded.push(deleted.path);
    }
    for path in unmatched {
        count(if sidecars::is_sidecar(&path) { Skip::UnmatchedSidecar } else { Skip::NotMedia });
    }
    listing.warnings.sort();
    Ok(Listing { entries, ..listing })
}

/// Whether a file or folder of this name is hidden or belongs to a system.
pub fn is_system(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    (name.starts_with('.') && name != "..") || stores::is_system(&name)
}

/// The folders at or below a root that hold an XMP file, also where a scan does not look. Links are not followed.
pub fn folders_with_xmp(root: &Path) -> Vec<PathBuf> {
    let children = children(root).unwrap_or_default();
    let is_folder = |child: &&fs::DirEntry| child.file_type().is_ok_and(|kind| kind.is_dir());
    // A snapshot or a recycle bin is a record of the past, and is often read-only.
    let inner = children.par_iter().filter(is_folder).filter(|child| !is_system(&child.file_name()));
    let mut folders: Vec<_> = inner.flat_map(|child| folders_with_xmp(&root.join(child.file_name()))).collect();
    if children.iter().any(|child| names::extension(child.file_name().as_ref()) == "xmp") {
        folders.push(root.to_owned());
    }
    folders
}

/// The media in one folder, and its XMP sidecars that describe none of them.
pub fn beside(folder: &Path) -> Result<(Vec<Entry>, Vec<PathBuf>)> {
    let (media, sidecars, lists) = files(list(folder).with_context(|| format!("cannot read {}", folder.display()))?);
    let (mut entries, mut orphans) = pair(media, sidecars);
    icloud::attach(&lists, &mut entries, &mut Vec::new());
    orphans.retain(|path| names::extension(path) == "xmp");
    Ok((entries, orphans))
}

/// Lists one file with what lies beside it. One of iCloud's lists stands for the files that it names.
fn of_file(file: Stamped) -> Listing {
    let (media, sidecars, lists) = files(list(file.0.parent().unwrap_or(&file.0)).unwrap_or_default());
    let mut listing = Listing::default();
    if icloud::is_list(&file.0) {
        (listing.entries, _) = pair(media, sidecars);
        icloud::attach(&[file.0], &mut listing.entries, &mut listing.warnings);
        listing.entries.retain(|entry| entry.details.is_some() && !entry.is_deleted());
    } else {
        (listing.entries, _) = pair(vec![file], sidecars);
        icloud::attach(&lists, &mut listing.entries, &mut listing.warnings);
    }
    listing
}

/// The media, the sidecars and iCloud's lists among some items.
fn files(items: Vec<Item>) -> (Vec<Stamped>, Vec<Stamped>, Vec<PathBuf>) {
    let (mut media, mut sidecars, mut lists) = (Vec::new(), Vec::new(), Vec::new());
    for item in items {
        match item {
            Item::Media(file) => media.push(file),
            Item::Sidecar(file) => sidecars.push(file),
            Item::List(path) => lists.push(path),
            _ => {}
        }
    }
    (media, sidecars, lists)
}

fn failed(path: &Path, error: &io::Error) -> Item {
    Item::Unreadable(format!("cannot read {}: {error}", path.display()))
}

fn children(folder: &Path) -> io::Result<Vec<fs::DirEntry>> {
    fs::read_dir(folder.join("."))?.collect()
}

/// Everything in a folder.
fn list(folder: &Path) -> io::Result<Vec<Item>> {
    Ok(examine_all(folder, &children(folder)?))
}

/// The same, with what is not the owner's excluded.
fn list_root(folder: &Path) -> io::Result<Vec<Item>> {
    let children = children(folder)?;
    Ok(sorted_out(&outline(folder, &children), examine_all(folder, &children)))
}

/// The same for a folder that the user has not named, which a mark excludes whole.
fn list_inner(folder: &Path) -> io::Result<Vec<Item>> {
    let children = children(folder)?;
    let outline = outline(folder, &children);
    if outline.is_marked() {
        return Ok(vec![Item::Excluded(folder.to_owned(), Skip::Marked)]);
    }
    Ok(sorted_out(&outline, examine_all(folder, &children)))
}

fn outline<'a>(folder: &'a Path, children: &[fs::DirEntry]) -> stores::Outline<'a> {
    stores::Outline::new(folder, children.iter().map(fs::DirEntry::file_name))
}

fn sorted_out(outline: &stores::Outline, items: Vec<Item>) -> Vec<Item> {
    let holds_no_originals = outline.holds_no_originals();
    let sort = |item| match item {
        Item::Media((path, _)) if holds_no_originals => Item::Excluded(path, Skip::Store),
        Item::Folder(ref path) | Item::LinkedFolder(ref path) => match outline.excludes(path) {
            Some(skip) => Item::Excluded(path.clone(), skip),
            None => item,
        },
        other => other,
    };
    items.into_iter().map(sort).collect()
}

fn examine_all(folder: &Path, children: &[fs::DirEntry]) -> Vec<Item> {
    let examined = children.par_iter().map(|child| {
        let path = || folder.join(child.file_name());
        examine(child, path()).unwrap_or_else(|error| failed(&path(), &error))
    });
    examined.collect()
}

fn examine(child: &fs::DirEntry, path: PathBuf) -> io::Result<Item> {
    if is_system(&child.file_name()) {
        return Ok(Item::Excluded(path, Skip::System));
    }
    let kind = child.file_type()?;
    if kind.is_dir() {
        return Ok(Item::Folder(path));
    }
    let metadata = if kind.is_symlink() { fs::metadata(&path) } else { child.metadata() }?;
    Ok(match names::extension(&path).as_str() {
        _ if metadata.is_dir() => Item::LinkedFolder(path),
        _ if !metadata.is_file() => Item::Skipped(Skip::NotMedia),
        "xmp" | "json" | "thm" => Item::Sidecar(stamped(path, &metadata)),
        "csv" if icloud::is_list(&path) => Item::List(path),
        "" if Format::of(&Source::open(&path)?.head).is_some() => Item::Media(stamped(path, &metadata)),
        _ if names::kind(&path).is_some() => Item::Media(stamped(path, &metadata)),
        _ => Item::Skipped(Skip::NotMedia),
    })
}

fn stamped(path: PathBuf, metadata: &fs::Metadata) -> Stamped {
    let modified =
        metadata.modified().unwrap_or(UNIX_EPOCH).duration_since(UNIX_EPOCH).unwrap_or_else(|e| e.duration());
    let mut hasher = blake3::Hasher::new();
    hasher.update(&metadata.len().to_le_bytes()).update(&modified.as_nanos().to_le_bytes());
    let stamp = Source::digest(hasher.update(path.file_name().unwrap_or_default().as_encoded_bytes())).0 as u64;
    (path, stamp.wrapping_add(READING))
}

/// The media with their sidecars, and the sidecars that are left over.
fn pair(mut media: Vec<Stamped>, mut sidecars: Vec<Stamped>) -> (Vec<Entry>, Vec<PathBuf>) {
    for files in [&mut media, &mut sidecars] {
        files.par_sort_unstable_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    }
    let [media_paths, sidecar_paths] =
        [&media, &sidecars].map(|files| files.iter().map(|(path, _)| path.as_path()).collect::<Vec<_>>());
    let assigned = sidecars::assign(&media_paths, &sidecar_paths);
    let claimed: HashSet<usize> = assigned.iter().flatten().copied().collect();
    let entries = media.into_iter().zip(assigned).map(|((path, stamp), own)| Entry {
        path,
        details: None,
        sidecars: own.iter().map(|&i| sidecars[i].0.clone()).collect(),
        stamp: own.iter().fold(stamp, |stamp, &i| stamp.wrapping_add(sidecars[i].1)),
    });
    let entries = entries.collect();
    (entries, sidecars.into_iter().enumerate().filter(|(i, _)| !claimed.contains(i)).map(|(_, file)| file.0).collect())
}
