//! One file and its sidecars to one photo.

use super::{
    Entry,
    formats::{self, Format, Source},
    names,
    tags::Tags,
    values::{self, Sidecar},
};
use crate::model::{CameraTime, Photo, PictureDigest};
use anyhow::{Context, Result, bail, ensure};
use std::{fs::File, io::Read, path::Path};

/// Sidecars with long editing histories reach a few megabytes.
const LARGEST_SIDECAR: u64 = 64 << 20;

/// A photo, and what was wrong with its files.
#[derive(Clone, Debug)]
pub struct Reading {
    /// What the file and its readable sidecars say.
    pub photo: Photo,
    /// The digest of the file's picture data.
    pub picture: Option<PictureDigest>,
    /// One line for each problem that did not stop the reading.
    pub warnings: Vec<String>,
}

/// Reads a file's metadata and its sidecars. It fails only if the file cannot be read or is not a picture or clip.
pub fn read(entry: &Entry) -> Result<Reading> {
    let path = &entry.path;
    let unreadable = || format!("cannot read {}", path.display());
    let source = Source::open(path).with_context(unreadable)?;
    let (mut sidecars, mut warnings) = (Vec::new(), Vec::new());
    sidecars.extend(entry.details.map(|details| Sidecar::ICloud(details.tags())));
    for path in &entry.sidecars {
        match sidecar(path) {
            Ok(sidecar) => sidecars.push(sidecar),
            Err(error) => warnings.push(format!("{}: sidecar ignored: {error:#}", path.display())),
        }
    }
    let photo = match Format::of(&source.head) {
        Some(format) => {
            values::photo(source.id(), path.clone(), format.kind(names::kind(path)), format.tags(&source), sidecars)
        }
        None if source.size > 0 => bail!("{}: not a picture or clip in a known format", path.display()),
        None if sidecars.is_empty() => bail!("{}: the file is empty", path.display()),
        None => {
            warnings.push(format!("{}: the file is empty, so only its sidecar describes it", path.display()));
            let kind = names::kind(path).unwrap_or_default();
            let photo = values::photo(Default::default(), path.clone(), kind, Tags::default(), sidecars);
            let time = photo.camera_time;
            identified(photo, time, path.file_name().unwrap_or_default().as_encoded_bytes())
        }
    };
    let picture = source.picture_digest();
    source.finish().with_context(unreadable)?;
    Ok(Reading { photo, picture, warnings })
}

/// Gives a photo that has no content an identity from its name, time and camera.
pub fn identified(photo: Photo, time: Option<CameraTime>, name: &[u8]) -> Photo {
    let time = time.and_then(|time| time.reading()).map_or(0, |time| time.and_utc().timestamp());
    let model = photo.camera.model.as_deref().unwrap_or_default();
    let id = Source::digest(blake3::Hasher::new().update(&time.to_le_bytes()).update(name).update(model.as_bytes()));
    Photo { id, ..photo }
}

/// A sidecar's content, unless it is too large to be one.
pub fn sidecar_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(16 << 10);
    File::open(path)?.take(LARGEST_SIDECAR + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LARGEST_SIDECAR, "larger than {} MiB", LARGEST_SIDECAR >> 20);
    Ok(bytes)
}

fn sidecar(path: &Path) -> Result<Sidecar> {
    if names::extension(path) == "thm" {
        return Ok(Sidecar::Thumbnail(Format::Jpeg.tags(&Source::open(path)?)));
    }
    let bytes = sidecar_bytes(path)?;
    if names::extension(path) == "json" {
        return formats::takeout(&bytes).map(Sidecar::Takeout);
    }
    let mut tags = Tags::default();
    formats::xmp(&formats::without_additions(&bytes)?, &mut tags)?;
    Ok(Sidecar::Xmp(tags))
}
