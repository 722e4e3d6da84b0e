//! The commands that list, search and choose photos and events.

use super::{
    arguments::Output,
    commands::Session,
    output::{self, Format},
};
use crate::{
    library::{Access, EventFilter, Search},
    model::{Days, counted},
};
use anyhow::Result;
use clap::{Args, Subcommand};
use std::{io::Write, num::NonZeroUsize};

const PHOTO_COLUMNS: [(&str, &str); 11] = [
    ("time", "/time"),
    ("latitude", "/latitude"),
    ("longitude", "/longitude"),
    ("event", "/events/0/label"),
    ("path", "/path"),
    ("camera_time", "/camera_time"),
    ("zone_source", "/zone_source"),
    ("position_source", "/position_source"),
    ("device", "/device"),
    ("class", "/events/0/types/0"),
    ("place", "/events/0/place"),
];
const EVENT_COLUMNS: [(&str, &str); 12] = [
    ("id", "/id"),
    ("start", "/start"),
    ("photos", "/photos"),
    ("class", "/types/0"),
    ("label", "/label"),
    ("end", "/end"),
    ("place", "/place"),
    ("town", "/town"),
    ("participants", "/participants"),
    ("plausibility", "/plausibility"),
    ("confidence", "/confidence"),
    ("parent", "/parent"),
];
const FOUND_COLUMNS: [(&str, &str); 4] = [("kind", "/kind"), ("score", "/score"), ("time", "/time"), ("name", "/name")];
/// A table for reading shows only this many of a listing's columns.
const NARROW: usize = 5;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List every media file with its time, position and events
    Photos {
        #[command(flatten)]
        filters: Filters,
        /// With this text in the caption, keywords or people, or in an event's label or place
        #[arg(long)]
        text: Option<String>,
        #[command(flatten)]
        output: Output,
    },
    /// List the events
    Events {
        #[command(flatten)]
        filters: Filters,
        /// With this text in the label, place or people
        #[arg(long)]
        text: Option<String>,
        /// Only the occasions
        #[arg(long)]
        occasions: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Find events and photos by people, places, classes, dates and what the pictures show
    Search {
        /// Such as "dinners in Rome" or "Ana at the beach in 2017"
        #[arg(value_name = "TEXT", required_unless_present_any = ["from", "to", "class", "place", "person"])]
        words: Vec<String>,
        #[command(flatten)]
        filters: Filters,
        /// At most this many events, and this many photos
        #[arg(long, default_value_t = 10)]
        limit: usize,
        /// Show the next so many, and so on
        #[arg(long, default_value = "1")]
        page: NonZeroUsize,
        #[command(flatten)]
        output: Output,
    },
    /// Pick the photos that tell an occasion or an event
    Highlights {
        /// An event's identifier or label, or a photo's path or file name
        event: String,
        /// How many
        #[arg(long, default_value_t = crate::highlights::USUAL_COUNT)]
        count: usize,
        #[command(flatten)]
        output: Output,
    },
}

#[derive(Debug, Args)]
pub struct Filters {
    /// From this year, month or day, as 2021, 2021-09 or 2021-09-28
    #[arg(long, value_name = "DATE")]
    from: Option<Days>,
    /// Up to the end of this one
    #[arg(long, value_name = "DATE")]
    to: Option<Days>,
    /// Of this class or a finer one, such as Meal
    #[arg(long)]
    class: Option<String>,
    /// At this venue, town, region or country, by any of its names
    #[arg(long)]
    place: Option<String>,
    /// With this person
    #[arg(long)]
    person: Option<String>,
}

impl Filters {
    fn with(self, text: Option<String>, occasions: bool) -> EventFilter {
        let Self { from, to, class, place, person } = self;
        EventFilter { from: from.map(|it| it.first), to: to.map(|it| it.last), class, place, person, text, occasions }
    }
}

fn columns<'c>(all: &'c [(&'c str, &'c str)], format: Format) -> &'c [(&'c str, &'c str)] {
    if format == Format::Table { &all[..NARROW] } else { all }
}

pub fn run(session: &Session, command: Command, out: &mut dyn Write) -> Result<()> {
    let library = session.open(Access::Read)?;
    match command {
        Command::Photos { filters, text, output: Output { format } } => {
            let photos = library.filtered_photos(&filters.with(text, false))?;
            output::list(out, format, &photos, columns(&PHOTO_COLUMNS, format))
        }
        Command::Events { filters, text, occasions, output: Output { format } } => {
            let mut events = library.events(&filters.with(text, occasions))?;
            for event in events.iter_mut().filter(|_| format == Format::Table) {
                event.id = event.short_id().to_owned();
                event.start =
                    event.start.as_ref().and_then(|start| start.get(..16)).map(|start| start.replace('T', " "));
                event.label.insert_str(0, &"  ".repeat(event.depth));
            }
            output::list(out, format, &events, columns(&EVENT_COLUMNS, format))
        }
        Command::Search { words, filters, limit, page, output: Output { format } } => {
            let search = Search { text: words.join(" "), filter: filters.with(None, false) };
            let ranks = limit.saturating_mul(page.get() - 1)..limit.saturating_mul(page.get());
            let searched = session.done(library.search_with(&search, ranks))?;
            let reading = Some(&searched.reading).filter(|it| !it.is_empty()).map(|it| format!("Read as {it}. "));
            let [events, photos] =
                [(searched.events, "event"), (searched.photos, "photo")].map(|it| counted(it.0, it.1));
            session.terminal.note(&format!("{}Found {events} and {photos}.", reading.unwrap_or_default()));
            output::list(out, format, &searched.found, &FOUND_COLUMNS)
        }
        Command::Highlights { event, count, output: Output { format } } => {
            let photos = session.done(library.highlights(&event, count))?;
            output::list(out, format, &photos, columns(&PHOTO_COLUMNS, format))
        }
    }
}
