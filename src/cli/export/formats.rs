//! The subcommands of `export`.

use super::{Only, syntax, syntax_of};
use crate::{
    cli::{commands::Session, output::printable},
    library::{
        Access, Library,
        exports::{Effect, FolderOptions, SHAPES, SidecarChange, SidecarNames, Syntax, XmpOptions},
    },
    model::counted,
    ontology::owl,
};
use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand, builder::ArgPredicate};
use itertools::Itertools;
use std::{
    io::Write,
    path::{Path, PathBuf},
};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Sidecars with event tags, places and corrected times, for Lightroom, digiKam and Immich
    Xmp {
        /// List the changes, and make none
        #[arg(long, short = 'n')]
        dry_run: bool,
        /// Also write inferred positions, for files that have none
        #[arg(long, conflicts_with = "undo")]
        positions: bool,
        /// Take out all that photolore has written
        #[arg(long)]
        undo: bool,
        /// What a new sidecar is called
        #[arg(long, value_enum, default_value_t, ignore_case = true)]
        names: SidecarNames,
        #[command(flatten)]
        only: Only,
    },
    /// The graph; as N-Quads, TriG or JSON-LD it is a full backup
    Rdf {
        /// turtle, ntriples, rdfxml, nquads, trig or jsonld [default: by the file's extension, or turtle]
        #[arg(long, value_name = "SYNTAX", value_parser = syntax)]
        // A file's extension outranks a default from the settings file.
        #[arg(default_value_if("output", ArgPredicate::IsPresent, None))]
        format: Option<Syntax>,
        /// Write the story as queries see it: with the standard vocabularies, your facts and all that is inferred
        #[arg(long)]
        inferred: bool,
        #[command(flatten)]
        to: To,
    },
    /// The story's size, classes, properties and sources, in VoID
    Void {
        /// The file to write [default: standard output]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// The SHACL shapes that an exported story has
    Shapes,
    /// The augmented ontology: the domains with the validated tags as individuals
    Owl {
        /// A .ttl, .owl, .rdf, .owx or .ofn file, beside which its imports go [default: Turtle on standard output]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// One occasion as a static site to send, without exact positions, home, paths or EXIF
    Html {
        /// The occasion's identifier or label
        occasion: String,
        /// A new or empty folder
        #[arg(long, short, value_name = "DIR")]
        output: PathBuf,
        /// Add the route, with exact positions
        #[arg(long)]
        map: bool,
        /// Only this many photos: its highlights
        #[arg(long, value_name = "N")]
        highlights: Option<usize>,
    },
    /// A folder for each event, with links to its photos in true order
    Folders {
        /// A new or empty folder, or one that this command has filled before
        #[arg(long, short, value_name = "DIR")]
        output: PathBuf,
        /// Copy the files
        #[arg(long)]
        copy: bool,
        /// Only this many photos of the event, or of each occasion and ordinary day: the highlights
        #[arg(long, value_name = "N")]
        highlights: Option<usize>,
        #[command(flatten)]
        only: Only,
    },
    /// The events as points on a map
    Geojson {
        /// Add a point for each photo
        #[arg(long)]
        photos: bool,
        #[command(flatten)]
        to: To,
    },
    /// The events as a calendar
    Ics(To),
    /// A row for each file, with its time, place and events
    Csv(To),
}

#[derive(Debug, Args)]
pub struct To {
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    only: Only,
}

impl To {
    /// Hands the library, the chosen event and the output to an export.
    fn send(
        &self,
        library: Library,
        out: &mut dyn Write,
        export: impl FnOnce(&Library, Option<&str>, &mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        // A name that fits nothing is no failure to write.
        let event = self.only.event.as_ref().map(|event| library.find_event(event)).transpose()?;
        let event = event.as_ref().map(|event| event.id.as_str());
        match &self.output {
            Some(path) => library.save_as(path, |out| export(&library, event, out)),
            None => export(&library, event, out),
        }
    }
}

impl Command {
    /// Whether it writes somewhere that a later run can bring up to date.
    pub fn can_be_kept(&self) -> bool {
        match self {
            Self::Xmp { dry_run, undo, .. } => !(dry_run | undo),
            Self::Folders { .. } => true,
            Self::Rdf { to, .. } | Self::Geojson { to, .. } | Self::Ics(to) | Self::Csv(to) => to.output.is_some(),
            Self::Void { output } | Self::Owl { output } => output.is_some(),
            Self::Shapes | Self::Html { .. } => false,
        }
    }
}

pub fn run(session: &Session, command: Command, out: &mut dyn Write) -> Result<()> {
    match command {
        Command::Xmp { dry_run, positions, undo, names, only } => {
            xmp(session, &XmpOptions { event: only.event, positions, undo, dry_run, names }, out)?
        }
        Command::Void { output } => {
            To { output, only: Only { event: None } }
                .send(session.open_to_share()?, out, |library, _, out| library.export_void(out))?
        }
        Command::Shapes => out.write_all(SHAPES.as_bytes())?,
        Command::Rdf { format, inferred, to } => {
            let syntax = to.output.as_ref().map_or(Ok(format.unwrap_or_default()), |file| syntax_of(file, format))?;
            if inferred {
                return to.send(session.open_to_share()?, out, |library, event, out| {
                    library.export_inferred(syntax, event, out)
                });
            }
            let is_backup = syntax.has_graphs() && to.only.event.is_none();
            let library = if is_backup { session.open(Access::Read)? } else { session.open_to_share()? };
            to.send(library, out, |library, event, out| library.export_rdf(syntax, event, out))?;
            if to.output.is_some() && to.only.event.is_none() {
                session.terminal.note(match syntax.has_graphs() {
                    true => {
                        "This is a backup, with your calendars and tracks in it. To share the story, write a .ttl file."
                    }
                    false => "This is the story alone. For a backup, write a .nq, .trig or .jsonld file.",
                });
            }
        }
        Command::Owl { output } => {
            let syntax = |path: &Path| {
                owl::Format::from_path(path)
                    .with_context(|| format!("{} has no OWL extension, such as .ttl or .owl", path.display()))
            };
            match output {
                Some(path) => syntax(&path).and_then(|format| session.open_to_share()?.save_owl(format, &path))?,
                None => session.open_to_share()?.export_owl(owl::Format::Turtle, out)?,
            }
        }
        Command::Html { occasion, output, map, highlights } => {
            let library = session.open_to_share()?;
            let count = session.done(match highlights {
                Some(count) => library.export_highlights(&occasion, &output, map, count),
                None => library.export_html(&occasion, &output, map),
            })?;
            session.terminal.note(&format!(
                "{} shows {}.",
                output.join("index.html").display(),
                counted(count, "picture")
            ));
        }
        Command::Folders { output, copy, highlights, only } => {
            let options = FolderOptions { event: only.event, copy, highlights };
            let count = session.done(session.open_to_share()?.export_folders_with(&output, &options))?;
            session.terminal.note(&format!(
                "{} holds {}.",
                output.display(),
                counted(count, if copy { "file" } else { "link" })
            ));
        }
        Command::Geojson { photos, to } => {
            to.send(session.open_to_share()?, out, |library, event, out| library.export_geojson(event, photos, out))?
        }
        Command::Ics(to) => {
            to.send(session.open_to_share()?, out, |library, event, out| library.export_ics(event, out))?
        }
        Command::Csv(to) => {
            to.send(session.open_to_share()?, out, |library, event, out| library.export_csv(event, out))?
        }
    }
    Ok(())
}

fn xmp(session: &Session, options: &XmpOptions, out: &mut dyn Write) -> Result<()> {
    let report = session.done(session.open_to_share()?.export_xmp(options))?;
    for SidecarChange { path, effect, tag, time, position } in report.changes.iter().filter(|_| options.dry_run) {
        let position = position.map(|position| format!("{:.5},{:.5}", position.latitude, position.longitude));
        let details = [Some(tag.join(" > ")), time.clone(), position].into_iter().flatten().join("  ");
        writeln!(out, "{}", printable(&format!("{effect} {}  {details}", path.display())).trim_end())?;
    }
    out.flush()?;
    let count = |effect| report.changes.iter().filter(|change| change.effect == effect).count();
    let counts = [
        (count(Effect::Create), "created"),
        (count(Effect::Update), "updated"),
        (count(Effect::Remove), "removed"),
        (report.unchanged, "unchanged"),
        (report.skipped, "skipped"),
    ];
    let counts =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).join(", ");
    let lead = if options.dry_run { "Nothing was written. Sidecars would be" } else { "Sidecars" };
    session.terminal.note(&format!("{lead}: {}.", if counts.is_empty() { "none" } else { &counts }));
    ensure!(report.failed == 0, "{} could not be written", counted(report.failed, "sidecar"));
    Ok(())
}
