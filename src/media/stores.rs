//! Folders that programs keep for themselves, and which parts of them hold the owner's originals.

use super::{Skip, names, trash};
use rustc_hash::FxHashSet;
use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

/// What a NAS, a server or an operating system fills with thumbnails, snapshots and deleted files, in lower case.
const SYSTEM: &[&str] = &[
    "#recycle",
    "#snapshot",
    "$recycle.bin",
    "@__thumb",
    "@eadir",
    "@recently-snapshot",
    "@recycle",
    "@sharebin",
    "@sharesnap",
    "@synologydrive",
    "@tmp",
    "@transcode",
    "__macosx",
    "files_trashbin",
    "files_versions",
    "ipod photo cache",
    "lost+found",
    "network trash folder",
    "recycler",
    "system volume information",
    "thmbnl",
];

/// How the names of Synology's thumbnails start. They are copied out of `@eaDir` at times.
const THUMBNAILS: [&str; 3] = ["synofile_thumb_", "synophoto_thumb_", "synophoto_film_"];

/// Files that ask programs to pass a folder over: Android's, Nextcloud's, PhotoPrism's and the cache directory tag.
const MARKS: [&str; 5] = [".nomedia", ".noimage", ".nomemories", ".ppstorage", "CACHEDIR.TAG"];

/// How a program's folder is known.
enum Sign {
    /// It has one of these extensions.
    Extension(&'static [&'static str]),
    /// The folder above it has one of these extensions.
    InBundle(&'static [&'static str]),
    /// It holds all of these.
    Holds(&'static [&'static str]),
    /// It has this name, and lies beside all of these.
    Beside(&'static str, &'static [&'static str]),
}

/// Which of a store's folders lead to originals.
enum Originals {
    /// Those with these names, in lower case.
    In(&'static [&'static str]),
    Any,
}

const APPLE: Originals = Originals::In(&["originals", "masters"]);
const NONE: Originals = Originals::In(&[]);
/// Lightroom has a folder for each account, and iMovie and Final Cut have one for each event.
const NESTED: &[&str] = &["lrlibrary", "imovielibrary", "fcpbundle"];

const STORES: &[(Sign, Originals)] = &[
    // Photos, iPhoto and Aperture. A link to one, or a copy on another system, may have any name.
    (Sign::Extension(&["photoslibrary", "photolibrary", "migratedphotolibrary"]), APPLE),
    (Sign::Extension(&["aplibrary", "migratedaplibrary", "apvault"]), APPLE),
    (Sign::Holds(&["database", "resources", "originals"]), APPLE),
    (Sign::Holds(&["AlbumData.xml", "Originals"]), APPLE),
    (Sign::Holds(&["AlbumData.xml", "Masters"]), APPLE),
    // Photo Booth.
    (Sign::Holds(&["Recents.plist", "Pictures"]), Originals::In(&["pictures"])),
    // Capture One's catalogue.
    (Sign::Extension(&["cocatalog"]), Originals::In(&["originals"])),
    (Sign::Extension(NESTED), Originals::Any),
    (Sign::InBundle(NESTED), Originals::In(&["originals", "original media"])),
    // Lightroom Classic's previews and masks, and bundles that hold nobody's photos.
    (Sign::Extension(&["lrdata", "lrcat-data", "noindex", "app", "bundle", "musiclibrary", "tvlibrary"]), NONE),
    // Immich's originals. Its folders may lie among the owner's own.
    (Sign::Holds(&[".immich"]), Originals::Any),
    (Sign::Beside("library", &["thumbs", "upload"]), Originals::Any),
    (Sign::Beside("library", &["thumbs", "encoded-video"]), Originals::Any),
    (Sign::Beside("upload", &["thumbs", "library"]), Originals::Any),
    (Sign::Beside("upload", &["thumbs", "encoded-video"]), Originals::Any),
    // Nextcloud's `appdata_…`.
    (Sign::Holds(&["preview", "avatar", "identityproof"]), NONE),
];

const IMMICH_CACHES: &[&str] = &["thumbs", "encoded-video", "profile"];

/// Folders of previews among the owner's own: what the folder around them holds, and their names in lower case.
const CACHES: &[(&[&str], &[&str])] = &[
    // A library of photolore's, whichever is in use.
    (&["format", "graph"], &["cache", "graph"]),
    (&["format", "settings.json"], &["cache", "graph"]),
    (&["thumbs", "encoded-video"], IMMICH_CACHES),
    (&["thumbs", "upload", "library"], IMMICH_CACHES),
    // PhotoPrism's storage.
    (&["cache", "sidecar", "config"], &["cache", "sidecar", "users"]),
    // Luminar.
    (&["PreviewCache"], &["previewcache", "cachedocuments"]),
];

/// A folder, and the names in it that may tell whose it is.
pub struct Outline<'a> {
    path: &'a Path,
    names: FxHashSet<OsString>,
}

impl<'a> Outline<'a> {
    pub fn new(path: &'a Path, names: impl Iterator<Item = OsString>) -> Self {
        Self { path, names: names.collect() }
    }

    /// Whether it holds a file that asks to have it passed over.
    pub fn is_marked(&self) -> bool {
        MARKS.iter().any(|mark| self.holds(mark))
    }

    /// Whether it is a store that keeps its originals further in, so that no picture in the folder itself is one.
    pub fn holds_no_originals(&self) -> bool {
        matches!(self.originals(), Some(Originals::In(_)))
    }

    /// Why one of its folders is left out, if it is.
    pub fn excludes(&self, inner: &Path) -> Option<Skip> {
        let name = inner.file_name()?.to_string_lossy().to_lowercase();
        let is_cache = |(signs, names): &(&[&str], &[&str])| names.contains(&&*name) && self.holds_all(signs);
        let is_derived = matches!(self.originals(), Some(Originals::In(names)) if !names.contains(&&*name));
        let is_capture_ones = name == "captureone" && inner.join("Cache").is_dir();
        let is_immichs = IMMICH_CACHES.contains(&&*name) && inner.join(".immich").exists();
        if is_derived || is_capture_ones || is_immichs || CACHES.iter().any(is_cache) {
            return Some(Skip::Store);
        }
        let is_session_trash = name == "trash" && self.holds_extension("cosessiondb");
        (is_session_trash || trash::is_trash(inner)).then_some(Skip::Deleted)
    }

    fn originals(&self) -> Option<&'static Originals> {
        originals(self.path, |name| self.holds(name))
    }

    fn holds(&self, name: &str) -> bool {
        self.names.contains(std::ffi::OsStr::new(name))
    }

    fn holds_all(&self, names: &[&str]) -> bool {
        names.iter().all(|name| self.holds(name))
    }

    fn holds_extension(&self, extension: &str) -> bool {
        self.names.iter().any(|name| names::extension(name.as_ref()) == extension)
    }
}

/// Where a folder keeps originals, if it is a store.
fn originals(folder: &Path, holds: impl Fn(&str) -> bool) -> Option<&'static Originals> {
    let is_among = |path: &Path, extensions: &[&str]| extensions.contains(&&*names::extension(path));
    let is_shown = |sign: &Sign| match sign {
        Sign::Extension(extensions) => is_among(folder, extensions),
        Sign::InBundle(extensions) => folder.parent().is_some_and(|outer| is_among(outer, extensions)),
        Sign::Holds(names) => names.iter().all(|name| holds(name)),
        Sign::Beside(own, names) => {
            folder.ends_with(own) && names.iter().all(|name| folder.with_file_name(name).exists())
        }
    };
    STORES.iter().find(|(sign, _)| is_shown(sign)).map(|(_, originals)| originals)
}

/// Whether a name, in lower case, is one that a system gives.
pub fn is_system(name: &str) -> bool {
    SYSTEM.contains(&name) || name.ends_with(".lrdata") || THUMBNAILS.iter().any(|start| name.starts_with(start))
}

/// Whether the names in a path alone show that a scan would leave a folder out, if it started `depth` names deep.
pub fn is_left_out(folder: &Path, depth: usize) -> bool {
    let mut inner = folder.ancestors().take(folder.iter().count().saturating_sub(depth));
    inner.any(|inner| {
        inner.parent().is_some_and(|outer| Outline::new(outer, std::iter::empty()).excludes(inner).is_some())
    })
}

/// The store of another program that a folder lies in, whatever link leads to it.
pub fn store_around(folder: &Path) -> Option<PathBuf> {
    let real = fs::canonicalize(folder).ok()?;
    let is_store = |outer: &&Path| originals(outer, |name| outer.join(name).exists()).is_some();
    real.ancestors().filter(is_store).last().map(Path::to_owned)
}
