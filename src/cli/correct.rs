//! The commands that correct the story.

use super::{commands::Session, output};
use crate::{
    library::{Access, Amendment, Correction, Later, Preview},
    media::sheet::Stamp,
    occasions::Home,
};
use anyhow::{Result, bail};
use chrono::{NaiveDate, NaiveDateTime};
use clap::Subcommand;
use std::{io::Write, path::PathBuf};

/// EVENT is an identifier, a label, or a photo of the event.
#[derive(Debug, Subcommand)]
pub enum Command {
    /// Give an event, a day or an occasion another label
    Rename { event: String, label: String },
    /// Give an event another class, such as Dinner; or a day or an occasion, such as Wedding
    Class { event: String, class: String },
    /// Give an event another place; "" says that it has none
    Place { event: String, place: String },
    /// Fix an event's photos, class and place as they are
    Confirm { event: String },
    /// Say that an event's class is wrong, or that an occasion is none
    Reject { event: String },
    /// Make several events, or several occasions and days, one
    Merge {
        #[arg(num_args = 2.., required = true)]
        events: Vec<String>,
    },
    /// Start a new event or occasion at a photo
    Split { event: String, photo: String },
    /// Move photos to an event
    Move {
        #[arg(required = true)]
        photos: Vec<String>,
        /// The event
        #[arg(long, value_name = "EVENT")]
        to: String,
    },
    /// Say where home is or was
    #[command(allow_negative_numbers = true)]
    Home {
        latitude: f64,
        longitude: f64,
        /// The first day, as 2015-06-01
        #[arg(long, value_name = "DAY")]
        from: Option<NaiveDate>,
        /// The last day
        #[arg(long, value_name = "DAY")]
        to: Option<NaiveDate>,
    },
    /// Say what to add to the times that a device wrote, in place of any repair
    Offset {
        /// The device as `clocks` names it, or one of its photos to correct only that clock in that occasion
        #[arg(value_name = "DEVICE|PHOTO")]
        device: String,
        /// Such as +1:30:00, -0:00:45 or "+2d 4:00:00"
        #[arg(allow_hyphen_values = true, value_parser = seconds)]
        offset: i64,
    },
    /// Move the clock behind a photo from where it now is, keeping any repair
    Nudge {
        photo: String,
        /// Such as +0:01 or -0:00:45
        #[arg(allow_hyphen_values = true, value_parser = seconds)]
        offset: i64,
    },
    /// Say that photos from two devices were taken at the same moment
    Simultaneous { photo: String, other: String },
    /// Give the true local time of a photo, as a clock in it shows
    Shows {
        photo: String,
        /// Such as "2021-09-28 15:16:49"
        #[arg(value_parser = wall_clock)]
        time: NaiveDateTime,
    },
    /// Take back the last correction, or the one with this number
    Undo {
        number: Option<usize>,
        /// Also take back the later corrections that build on it
        #[arg(long)]
        with_later: bool,
        /// Keep those, with the photos that they name
        #[arg(long, conflicts_with = "with_later")]
        alone: bool,
    },
    /// List the corrections
    List,
    /// Print the corrections as one JSON file
    Export,
    /// Add the corrections in such a file
    Import { file: PathBuf },
}

pub fn run(session: &Session, command: Command, is_dry_run: bool, out: &mut dyn Write) -> Result<()> {
    let amendment = match command {
        Command::Rename { event, label } => Amendment::Rename { event, label },
        Command::Class { event, class } => Amendment::Class { event, class, place: None },
        Command::Place { event, place } => Amendment::Place { event, place },
        Command::Confirm { event } => Amendment::Confirm { event },
        Command::Reject { event } => Amendment::Reject { event },
        Command::Merge { events } => Amendment::Merge { events },
        Command::Split { event, photo } => Amendment::Split { event, photo },
        Command::Move { photos, to } => Amendment::Move { photos, event: to },
        Command::Home { latitude, longitude, from, to } => Amendment::Home(Home { latitude, longitude, from, to }),
        Command::Offset { device, offset } => Amendment::Offset { device, seconds: offset },
        Command::Nudge { photo, offset } => Amendment::Nudge { photo, seconds: offset },
        Command::Simultaneous { photo, other } => Amendment::Simultaneous { photo, other },
        Command::Shows { photo, time } => Amendment::Shows { photo, time },
        Command::Undo { .. } | Command::Import { .. } if is_dry_run => bail!("--dry-run is for making a correction"),
        Command::Undo { number, with_later, alone } => {
            let later = match (with_later, alone) {
                (true, _) => Later::Undo,
                (_, true) => Later::Keep,
                _ => Later::Refuse,
            };
            for undone in session.done(session.open(Access::Write)?.undo_with(number, later))? {
                writeln!(out, "Undone: {}.", output::printable(&undone.summary))?;
            }
            return Ok(());
        }
        Command::Import { file } => {
            let count = session.done(session.open(Access::Write)?.import_corrections(&file))?;
            return Ok(writeln!(out, "Imported: {count}.")?);
        }
        Command::Export => return output::json(out, &Correction::load(&session.folder)?),
        Command::List => {
            let library = session.open(Access::Read)?;
            let idle = library.idle_corrections()?;
            let row = |(number, correction): (usize, Correction)| {
                let state = if idle.contains(&number) {
                    " (applies to nothing: its photos are not in the library)"
                } else {
                    ""
                };
                let made = correction.made.map(|made| made.format("%Y-%m-%d %H:%M").to_string());
                vec![number.to_string(), correction.summary + state, made.unwrap_or_default()]
            };
            return output::table(out, &["number", "correction", "made"], (1..).zip(library.corrections()?).map(row));
        }
    };
    let mut library = session.open(if is_dry_run { Access::Read } else { Access::Write })?;
    let Preview { correction, impact } = library.preview(&amendment)?;
    let summary = output::printable(&correction.summary).to_string();
    let impact = impact.map(|impact| format!("This {}.", output::printable(&impact)));
    if is_dry_run {
        writeln!(out, "Would note: {summary}.")?;
        return Ok(impact.iter().try_for_each(|impact| writeln!(out, "{impact}"))?);
    }
    impact.iter().for_each(|impact| session.terminal.note(impact));
    session.done(library.make(correction))?;
    Ok(writeln!(out, "Noted: {summary}.")?)
}

fn seconds(text: &str) -> Result<i64, String> {
    let parse = || {
        let (sign, rest) =
            text.trim().strip_prefix('-').map_or((1, text.trim().trim_start_matches('+')), |rest| (-1, rest));
        let (days, clock) = rest.split_once('d').unwrap_or(("0", rest));
        let clock = if clock.trim().is_empty() || clock == "0" { "0:00" } else { clock.trim() };
        let parts: Vec<u16> = clock
            .split(':')
            .map(|part| part.parse().ok())
            .collect::<Option<_>>()
            .filter(|parts: &Vec<u16>| (2..=3).contains(&parts.len()))?;
        Some(
            sign * (i64::from(days.trim().parse::<u32>().ok()?) * 86_400
                + parts.iter().zip([3600, 60, 1]).map(|(part, unit)| i64::from(*part) * unit).sum::<i64>()),
        )
    };
    parse().ok_or_else(|| "write it as +H:MM:SS or -H:MM, with days in front as in \"+2d 4:00\"".to_owned())
}

fn wall_clock(text: &str) -> Result<NaiveDateTime, String> {
    Stamp::parse(text)
        .filter(|_| text.len() > 10)
        .map(Stamp::wall)
        .ok_or_else(|| "write the date and the time, as in \"2021-09-28 15:16:49\"".to_owned())
}
