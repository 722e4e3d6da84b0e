//! Which XMP sidecars a folder's photos need, and what goes into each.

mod address;
mod folders;

pub use address::Addresses;
pub use folders::Written;

use crate::file;
use crate::{
    media::{self, Additions, Embedded, Entry},
    model::{CameraTime, LocalTime, MediaKind, Photo, PhotoId, TimeSource, ZoneSource},
};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

/// What the library knows of one file.
pub struct Known<'a> {
    /// What the file said when it was scanned.
    pub photo: &'a Photo,
    /// The capture that it belongs to.
    pub capture: PhotoId,
    /// What was concluded about that. What the file already says is taken out later.
    pub additions: Additions,
}

/// The known files of one folder.
pub type Folder<'a> = FxHashMap<&'a Path, Known<'a>>;

/// What happens to a sidecar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Effect {
    /// It is new.
    Create,
    /// It is there, and changes.
    Update,
    /// It held nothing but what photolore wrote.
    Remove,
}

/// What a new sidecar is called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum SidecarNames {
    /// Short for a RAW file and its JPEG, and otherwise long.
    #[default]
    Auto,
    /// `d.raf.xmp`, which darktable and digiKam read.
    Long,
    /// `d.xmp`, which Lightroom and Capture One read, unless two different photos would share it.
    Short,
}

/// A sidecar, which need not exist yet, and the files that it describes.
pub struct Sidecar {
    /// Where it is.
    pub path: PathBuf,
    entries: Vec<Entry>,
}

/// A change that is ready to be made.
pub struct Edit {
    /// The kind of change.
    pub effect: Effect,
    /// What the sidecar will say beyond what others wrote.
    pub additions: Additions,
    text: Option<String>,
}

/// Removes what a killed export left in a folder.
pub fn tidy(folder: &Path) {
    // If this fails, so will any write that the file is in the way of.
    file::sweep(folder).ok();
}

impl Sidecar {
    /// The sidecars of a folder's known files: those that exist, and a new one for each file that has none.
    pub fn all(folder: &Path, known: &Folder, names: SidecarNames) -> Result<Vec<Self>> {
        let (entries, _) = media::beside(folder)?;
        let stem = |entry: &Entry| entry.path.file_stem().unwrap_or_default().to_ascii_lowercase();
        let has_none = |entry: &&Entry| entry.xmp().next().is_none();
        let mut described: BTreeMap<PathBuf, Vec<Entry>> = BTreeMap::new();
        for namesakes in entries.into_iter().into_group_map_by(stem).into_values() {
            // Lightroom reads only `d.xmp`, and only for RAW files. That name then speaks for the JPEG too.
            let is_short = |entry: &&Entry| match names {
                SidecarNames::Auto => known.get(&*entry.path).is_some_and(|own| own.photo.kind == MediaKind::Raw),
                SidecarNames::Long => false,
                SidecarNames::Short => true,
            };
            let first = namesakes.iter().filter(has_none).find(is_short).filter(|_| is_one_capture(&namesakes, known));
            let short = first.map(|first| first.path.with_extension("xmp"));
            for entry in &namesakes {
                let long = || has_none(&entry).then(|| entry.path.with_added_extension("xmp"));
                for path in entry.xmp().cloned().chain(short.clone().or_else(long)).unique() {
                    described.entry(path).or_default().push(entry.clone());
                }
            }
        }
        described.retain(|_, entries| entries.iter().any(|entry| known.contains_key(&*entry.path)));
        Ok(described.into_iter().map(|(path, entries)| Self { path, entries }).collect())
    }

    /// The sidecars in a folder whose photos are gone or are not in the library.
    pub fn others(folder: &Path, known: &Folder) -> Result<Vec<Self>> {
        let (entries, orphans) = media::beside(folder)?;
        let unknown = entries.iter().filter(|entry| !known.contains_key(&*entry.path));
        let paths = unknown.flat_map(Entry::xmp).cloned().chain(orphans);
        Ok(paths.unique().map(|path| Self { path, entries: Vec::new() }).collect())
    }

    /// The change that brings it up to date, if it needs one.
    pub fn update(&self, known: &Folder) -> Result<Option<Edit>> {
        ensure!(
            is_one_capture(&self.entries, known),
            "it describes {}, which the library does not hold as one photo",
            self.entries.iter().map(|entry| entry.path.file_name().unwrap_or_default().display()).join(" and ")
        );
        let mut additions = known[&*self.entries[0].path].additions.clone();
        let mut is_time_needed = false;
        for entry in &self.entries {
            let (then, now) = (known[&*entry.path].photo, media::read(entry)?.photo);
            let is_redated = now.time_source == TimeSource::Sidecar && now.camera_time != then.camera_time;
            let is_current = (now.id == then.id || is_retagged(then, &now)) && !is_redated;
            ensure!(is_current, "its photo has been edited since; narrate the library first");
            is_time_needed |= additions.time.is_some_and(|time| says_more(time, now.camera_time));
            additions.fix = additions.fix.filter(|_| now.fix.is_none());
        }
        additions.time = additions.time.filter(|_| is_time_needed);
        let old = self.bytes()?.map(utf_8).transpose()?;
        let text = additions.merged(old.as_deref(), &self.embedded(known)?)?;
        Ok(Edit::between(old, text, additions))
    }

    /// What its files say of themselves. A sidecar that a RAW file shares is that file's first.
    fn embedded(&self, known: &Folder) -> Result<Embedded> {
        let mut files = self.entries.iter().map(|entry| &*entry.path).collect_vec();
        files.sort_by_key(|path| (known[path].photo.kind != MediaKind::Raw, *path));
        let mut embedded = Embedded::read(files[0])?;
        for other in &files[1..] {
            embedded.fill_from(Embedded::read(other)?);
        }
        Ok(embedded)
    }

    /// The change that takes out all that photolore wrote, if it wrote anything.
    pub fn undo(&self) -> Result<Option<Edit>> {
        let Some(bytes) = self.bytes()?.filter(|bytes| media::has_additions(bytes)) else { return Ok(None) };
        let old = utf_8(bytes)?;
        let text = media::undone(&old)?;
        Ok(Edit::between(Some(old), text, Additions::default()))
    }

    /// Makes a change, whole or not at all.
    pub fn apply(&self, edit: &Edit) -> Result<()> {
        match &edit.text {
            Some(text) => {
                let photo = self.entries.first().map_or(&self.path, |entry| &entry.path);
                file::save_beside(&self.path, photo, text.as_bytes())
            }
            None => fs::remove_file(&self.path).with_context(|| format!("cannot remove {}", self.path.display())),
        }
    }

    fn bytes(&self) -> Result<Option<Vec<u8>>> {
        let Ok(found) = self.path.symlink_metadata() else { return Ok(None) };
        ensure!(found.is_file() || self.path.is_file(), "it is not a file");
        // A crash can leave a new file empty.
        Ok(Some(media::sidecar_bytes(&self.path)?).filter(|bytes| !bytes.is_empty()))
    }
}

impl Edit {
    fn between(old: Option<String>, text: Option<String>, additions: Additions) -> Option<Self> {
        let effect = match (&old, &text) {
            _ if old == text => return None,
            (None, _) => Effect::Create,
            (_, None) => Effect::Remove,
            _ => Effect::Update,
        };
        Some(Self { effect, additions, text })
    }
}

fn utf_8(bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).ok().context("it is not UTF-8 text")
}

/// Whether a file has changed in nothing that its time and place were concluded from, as when it is given a rating.
fn is_retagged(then: &Photo, now: &Photo) -> bool {
    let position = |photo: &Photo| photo.fix.map(|fix| fix.position);
    now.camera_time.is_some()
        && now.camera_time == then.camera_time
        && now.camera == then.camera
        && position(now) == position(then)
}

fn is_one_capture(entries: &[Entry], known: &Folder) -> bool {
    entries.iter().map(|entry| known.get(&*entry.path).map(|known| known.capture)).all_equal()
}

/// Whether a settled time corrects what a file says, or adds its zone. A disputed one does neither.
fn says_more(settled: LocalTime, own: Option<CameraTime>) -> bool {
    let is_zoned = settled.zone != ZoneSource::Unknown;
    let is_moved = |wall: chrono::NaiveDateTime| (settled.time.naive_local() - wall).num_seconds() != 0;
    match own {
        _ if settled.zone == ZoneSource::Disputed => false,
        None => true,
        Some(CameraTime::Day(_)) => false,
        // Without a zone, an instant has no wall clock to write.
        Some(CameraTime::Utc(_)) => is_zoned,
        Some(CameraTime::Wall(wall) | CameraTime::Container(wall)) => is_zoned || is_moved(wall),
        Some(CameraTime::Zoned(time)) => is_moved(time.naive_local()) || time.offset() != settled.time.offset(),
    }
}
