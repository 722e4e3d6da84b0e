//! Calls the library for each command, and prints what comes back.

use super::{
    arguments::{Arguments, Command, ContextCommand, OntologyCommand},
    cameras, explanation,
    output::{self, Format},
    progress::Terminal,
    prose,
};
use crate::{
    Contact,
    library::{Access, Damaged, Library, OntologyReport, Progress, Request, Settings},
    model::counted,
    ontology::shipped_text,
    sample,
};
use anyhow::{Context, Result};
use std::{
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

const HOME_COLUMNS: [(&str, &str); 7] = [
    ("town", "/town"),
    ("from", "/from"),
    ("to", "/to"),
    ("latitude", "/latitude"),
    ("longitude", "/longitude"),
    ("kind", "/kind"),
    ("evidence", "/evidence"),
];
const EVAL_COLUMNS: [(&str, &str); 12] = [
    ("variant", "/variant"),
    ("precision", "/precision"),
    ("recall", "/recall"),
    ("f1", "/f1"),
    ("class_recall", "/class_recall"),
    ("correctness", "/correctness"),
    ("context", "/context"),
    ("segment_f1", "/segment_f1"),
    ("time_overlap", "/time_overlap"),
    ("venues_right", "/venues_right"),
    ("wrong", "/venues_wrong"),
    ("unnamed", "/venues_unnamed"),
];

/// Where a command finds its library and speaks.
pub struct Session<'a> {
    pub folder: PathBuf,
    pub terminal: &'a Arc<Terminal>,
}

impl Session<'_> {
    pub fn open(&self, access: Access) -> Result<Library> {
        let library = Library::open(&self.folder, access, self.terminal.clone());
        self.terminal.clear();
        library
    }

    /// Opens the library for an output that is made to be shared.
    pub fn open_to_share(&self) -> Result<Library> {
        self.done(Library::open_to_share(&self.folder, self.terminal.clone()))
    }

    /// Takes the progress bar away before results are printed.
    pub fn done<T>(&self, result: Result<T>) -> Result<T> {
        self.terminal.clear();
        result
    }
}

pub fn run(arguments: Arguments, terminal: &Arc<Terminal>, out: &mut dyn Write) -> Result<()> {
    let session = Session { folder: arguments.library.map_or_else(Library::default_folder, Ok)?, terminal };
    arguments.contact.into_iter().for_each(Contact::announce);
    dispatch(&session, arguments.command, out).inspect_err(|error| {
        if Damaged::is_cause_of(error) {
            Damaged::note(&session.folder);
        }
    })
}

fn dispatch(session: &Session, command: Command, out: &mut dyn Write) -> Result<()> {
    let terminal = session.terminal;
    match command {
        Command::Narrate { paths, domain, context, vision, no_vision, model, language, online } => {
            let request = Request {
                paths,
                domain,
                contexts: context,
                vision: (vision || no_vision).then_some(vision),
                model,
                language,
                online,
            };
            super::narrate::run(session, &request, out)?;
        }
        Command::Scan { paths } => {
            terminal.note(&prose::scan(&session.done(session.open(Access::Write)?.scan(&paths))?))
        }
        Command::Forget { paths, missing } => {
            let count = session.done(session.open(Access::Write)?.forget(&paths, missing))?;
            terminal.note(&format!("Forgot {}.", counted(count, "file")));
        }
        Command::Find(command) => super::find::run(session, command, out)?,
        Command::Explain { wanted, terms, brief, json } => {
            explanation::run(&session.open(Access::Read)?, &wanted, &terms, brief, json, out)?
        }
        Command::Graph(command) => super::graph::run(session, command, out)?,
        Command::Context(ContextCommand::Add { files }) => session.open(Access::Write)?.add_contexts(&files)?,
        Command::Context(ContextCommand::Remove { file }) => session.open(Access::Write)?.remove_context(&file)?,
        Command::Context(ContextCommand::List(how)) => output::list(
            out,
            how.format,
            &Settings::load(&session.folder)?.contexts,
            &[("kind", "/kind"), ("path", "/path")],
        )?,
        Command::Ontology(command) => ontology(session, command, out)?,
        Command::Outward(command) => super::export::run(session, command, out)?,
        Command::Shell(command) => super::shell::run(command, out)?,
        Command::Immich(options) => super::immich::run(session, options, out)?,
        Command::Browser(command) => super::serve::run(session, command, out)?,
        Command::Homes(how) => {
            let homes = session.open(Access::Read)?.homes()?;
            if homes.is_empty() && how.format == Format::Table {
                writeln!(out, "The photos show no home. `photolore correct home LATITUDE LONGITUDE` states one.")?;
            } else {
                output::list(out, how.format, &homes, &HOME_COLUMNS)?;
            }
        }
        Command::Clocks(how) => cameras::clocks(out, how.format, &session.open(Access::Read)?.clocks()?)?,
        Command::Enrich { seed, occasion, a, b, matcher, copy, link, output: how } => {
            let enriched =
                session.done(session.open(Access::Read)?.enrich_in(occasion.as_deref(), &seed, a, b, matcher))?;
            copy.iter().chain(&link).try_for_each(|folder| enriched.gather(folder, link.is_some()))?;
            cameras::enriched(out, how.format, &enriched, terminal)?;
        }
        Command::Correct { dry_run, command } => super::correct::run(session, command, dry_run, out)?,
        Command::Eval { truth, matching: true, matcher, output: how, .. } => cameras::evaluation(
            out,
            how.format,
            &session.done(session.open(Access::Write)?.evaluate_matching(&truth, &matcher))?,
        )?,
        Command::Eval { truth, ablations, fit: Some(weights), output: how, .. } => {
            let fit = session.done(crate::library::fit_weights(&truth, ablations, terminal.clone()))?;
            crate::file::save(&weights, fit.weights.as_bytes())?;
            output::list(out, how.format, &fit.left_out, &[&[("library", "/library")], &EVAL_COLUMNS[..]].concat())?;
        }
        Command::Eval { truth, ablations, output: how, .. } => {
            output::list(
                out,
                how.format,
                &session.done(session.open(Access::Write)?.evaluate(&truth, ablations))?,
                &EVAL_COLUMNS,
            )?;
        }
        Command::Sample { folder, photos: None, .. } => sample::write_trip(&folder)?,
        Command::Sample { folder, photos: Some(photos), years, seed, timing, uneven, jpegs } => {
            let timing = timing.as_deref().map(sample::Timing::read).transpose()?;
            let recipe = sample::Recipe { photos: photos as usize, years, seed, timing };
            let life = if uneven { sample::Life::generate_uneven(&recipe) } else { sample::Life::generate(&recipe) };
            life.write(&folder, if jpegs { sample::Form::Jpegs } else { sample::Form::Tables })?
        }
    }
    Ok(())
}

fn ontology(session: &Session, command: OntologyCommand, out: &mut dyn Write) -> Result<()> {
    let mut show = |report: OntologyReport, constraints| {
        report.warnings.iter().for_each(|warning| session.terminal.warn(warning));
        prose::ontology(out, &report, constraints)
    };
    let known = || Settings::load(&session.folder)?.ontology_reports();
    let check_ontology = |file: &Path| Settings::load(&session.folder)?.check_ontology(file);
    match command {
        OntologyCommand::Check { file } => show(check_ontology(&file)?, false),
        OntologyCommand::Add { file } => show(session.open(Access::Write)?.add_ontology(&file)?, false),
        OntologyCommand::Remove { file } => session.open(Access::Write)?.remove_ontology(&file),
        OntologyCommand::Show { name, source: true } => Ok(out
            .write_all(shipped_text(&name).with_context(|| format!("`{name}` is no built-in ontology"))?.as_bytes())?),
        OntologyCommand::Show { name, .. } if Path::new(&name).is_file() => {
            show(check_ontology(Path::new(&name))?, true)
        }
        OntologyCommand::Show { name, .. } => {
            let report = known()?.into_iter().find(|report| report.name.eq_ignore_ascii_case(&name));
            show(report.with_context(|| format!("there is no ontology `{name}`; see `photolore ontology list`"))?, true)
        }
        OntologyCommand::List => {
            let row = |report: OntologyReport| {
                let origin = report.file.unwrap_or_else(|| "built in".to_owned());
                vec![
                    report.name,
                    report.occasion.unwrap_or_default(),
                    report.classes.to_string(),
                    report.constraints.to_string(),
                    origin,
                ]
            };
            output::table(out, &["name", "occasion", "classes", "constraints", "file"], known()?.into_iter().map(row))
        }
    }
}
