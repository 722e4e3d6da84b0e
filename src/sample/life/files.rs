//! A generated library on disk.

use super::{Life, shooting::Frame};
use crate::sample::Jpeg;
use anyhow::{Context, Result, ensure};
use chrono::Datelike;
use itertools::Itertools;
use rayon::prelude::*;
use std::{fs, path::Path};

const COLUMNS: &str = "SourceFile,Model,DateTimeOriginal,OffsetTimeOriginal,GPSLatitude,GPSLongitude,\
    GPSHPositioningError,ExposureTime,FNumber,ISO,FocalLength,Flash,MeteringMode,SceneCaptureType,Orientation";
const FOCAL_LENGTH: f64 = 4.2;

/// How the photos are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `photos/YEAR.csv`, as `exiftool -csv -n` would write them.
    Tables,
    /// Small pictures with real EXIF, below `photos/YEAR/`.
    Jpegs,
}

impl Life {
    /// Writes `photos/`, `map.osm`, `calendar.ics`, `track.gpx` and `truth.csv` in a new or empty folder.
    pub fn write(&self, folder: &Path, form: Form) -> Result<()> {
        let write = || {
            fs::create_dir_all(folder)?;
            ensure!(folder.read_dir()?.next().is_none(), "it is not empty");
            let photos = folder.join("photos");
            fs::create_dir(&photos)?;
            match form {
                Form::Jpegs => self.frames.par_iter().try_for_each(|frame| {
                    let path = photos.join(frame.path());
                    path.parent().map(fs::create_dir_all).transpose()?;
                    anyhow::Ok(fs::write(path, jpeg(frame)?)?)
                })?,
                Form::Tables => {
                    for (year, frames) in self.frames.iter().into_group_map_by(|frame| frame.time.year()) {
                        let rows = frames.into_iter().map(row).join("\n");
                        fs::write(photos.join(format!("{year}.csv")), format!("{COLUMNS}\n{rows}\n"))?;
                    }
                }
            }
            let files = [("map.osm", Self::map(1)), ("calendar.ics", self.calendar(1)), ("track.gpx", self.track(1))];
            // A short life may have no day out, and so no track.
            let mut files = files.into_iter().filter(|(name, text)| *name != "track.gpx" || text.contains("<trkpt"));
            files.try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
            anyhow::Ok(fs::write(folder.join("truth.csv"), self.truth())?)
        };
        write().with_context(|| format!("cannot write the sample in {}", folder.display()))
    }

    fn truth(&self) -> String {
        let row = |frame: &Frame| match self.outings[frame.outing].episode {
            Some(at) => format!("{},{at},{},{}", frame.path(), self.episodes[at].sort, self.episodes[at].title),
            None => format!("{},,ordinary,", frame.path()),
        };
        format!("file,occasion,kind,title\n{}\n", self.frames.iter().map(row).join("\n"))
    }
}

fn row(frame: &Frame) -> String {
    let fix = format!("{:.6},{:.6},{}", frame.position.latitude, frame.position.longitude, frame.error);
    format!(
        "{},{},{},{},{},{:.5},2,100,{FOCAL_LENGTH},16,5,0,1",
        frame.path(),
        frame.model(),
        frame.time.format(if frame.has_time { "%Y:%m:%d %H:%M:%S" } else { "%Y:%m:%d" }),
        frame.offset().filter(|_| frame.has_time).unwrap_or_default(),
        if frame.has_fix { &fix } else { ",," },
        4.0 / frame.exposure.exp2()
    )
}

fn jpeg(frame: &Frame) -> Result<Vec<u8>> {
    Jpeg {
        wall: Some(frame.time.naive_local()),
        offset: frame.offset().as_deref(),
        position: frame.has_fix.then_some(frame.position),
        error: frame.has_fix.then_some(frame.error),
        exposure: Some(frame.exposure),
        focal_length: Some(FOCAL_LENGTH),
        model: Some(&frame.model()),
        seed: (frame.number * 3 + frame.device) as u32,
        ..Jpeg::default()
    }
    .encode()
}
