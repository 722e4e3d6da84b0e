//! The commands that query the graph, change the user's facts, and show what contradicts them.

use super::{
    commands::Session,
    output::{self, Format, printable},
    results::{self, ResultFormat},
};
use crate::{
    library::{
        Access,
        query::{LONGEST_QUERY, Limits, Proof, QueryOptions, Update},
    },
    model::counted,
    sparql::named_queries,
};
use anyhow::{Context, Result};
use clap::Subcommand;
use itertools::Itertools;
use std::{
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

/// The extensions of files that hold statements, and no update.
const RDF: [&str; 12] = ["ttl", "nt", "n3", "nq", "trig", "rdf", "xml", "jsonld", "owl", "owx", "ofn", "omn"];

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Run SPARQL 1.1 or a named query; with neither, list the named queries
    Query {
        /// The query, or its name
        #[arg(value_name = "SPARQL|NAME")]
        query: Option<String>,
        /// Read the query from a file
        #[arg(long, conflicts_with = "query")]
        file: Option<PathBuf>,
        /// Fix a selected variable to a text
        #[arg(long, value_name = "NAME=TEXT", value_parser = assignment)]
        set: Vec<(String, String)>,
        /// Let SERVICE ask the endpoints that the query names
        #[arg(long)]
        online: bool,
        /// Give up after this many seconds
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<u32>,
        /// How to print
        #[arg(long, value_enum, default_value_t, ignore_case = true)]
        format: ResultFormat,
    },
    /// Change your own facts by SPARQL 1.1 Update, or add those of an RDF file; `correct undo` takes it back
    Update {
        /// The update
        #[arg(value_name = "SPARQL", required_unless_present = "file")]
        update: Option<String>,
        /// Read the update from a file; or add the statements of a .ttl, .nt, .rdf, .owl, .trig or .jsonld file
        #[arg(long, conflicts_with = "update")]
        file: Option<PathBuf>,
        /// Let SERVICE ask the endpoints that the update names
        #[arg(long)]
        online: bool,
    },
    /// List the statements that contradict each other under OWL 2 RL, with what each rests on
    Violations(super::arguments::Output),
}

pub fn run(session: &Session, command: Command, out: &mut dyn Write) -> Result<()> {
    let within = |file: &Option<PathBuf>, error: anyhow::Error| {
        file.iter().fold(error, |error, file| error.context(file.display().to_string()))
    };
    match command {
        Command::Query { query, file, set, online, timeout, format } => {
            let Some(text) = file.as_deref().map(read).transpose()?.or(query) else {
                let rows = named_queries().map(|(name, question)| vec![name.to_owned(), question.to_owned()]);
                return output::table(out, &["name", "question"], rows);
            };
            let library = session.open(Access::Read)?;
            let limits =
                Limits { time: timeout.map(|seconds| Duration::from_secs(seconds.into())), ..Limits::default() };
            let options = QueryOptions { values: set, online, limits, ..QueryOptions::default() };
            let answers = library.query_with(&text, &options).map_err(|error| within(&file, error.into()))?;
            library
                .unknown_terms(&text)?
                .iter()
                .for_each(|warning| session.terminal.note(&format!("warning: {warning}")));
            results::print(out, answers, format)
        }
        Command::Update { update, file, online } => {
            let is_rdf = |file: &&Path| RDF.contains(&&*crate::media::extension(file));
            let statements = file.as_deref().filter(is_rdf);
            let text =
                file.as_deref().filter(|_| statements.is_none()).map(read).transpose()?.or(update).unwrap_or_default();
            let (update, options) =
                (statements.map_or(Update::Sparql(&text), Update::File), QueryOptions { online, ..Default::default() });
            let edit = session.done(session.open(Access::Write)?.update(update, &options));
            let edit = edit.map_err(|error| if statements.is_some() { error } else { within(&file, error) })?;
            edit.warnings.iter().for_each(|warning| session.terminal.note(&format!("warning: {warning}")));
            if edit.untouched > 0 {
                let count = counted(edit.untouched, "statement");
                session.terminal.note(&format!(
                    "Not deleted, being of the story or inferred: {count}. `photolore correct` changes the story."
                ));
            }
            let summary = edit.correction.map(|correction| format!("Noted: {}.", printable(&correction.summary)));
            Ok(writeln!(out, "{}", summary.as_deref().unwrap_or("Your facts are as they were."))?)
        }
        Command::Violations(how) => {
            let violations = session.open(Access::Read)?.violations()?;
            match how.format {
                Format::Json => output::json(out, &violations),
                Format::Csv => output::csv(
                    out,
                    &["problem", "rule", "statements"],
                    violations.iter().map(|it| {
                        let statements = it.statements.iter().map(|proof| proof.statement.join(" ")).join("; ");
                        Ok(vec![it.problem.to_owned(), it.rule.to_owned(), statements])
                    }),
                ),
                Format::Table => {
                    for violation in &violations {
                        writeln!(out, "{} ({}):", crate::model::capitalised(violation.problem), violation.rule)?;
                        proofs(out, &violation.statements, 1)?;
                        writeln!(out)?;
                    }
                    Ok(writeln!(out, "{}.", counted(violations.len(), "violation"))?)
                }
            }
        }
    }
}

/// Each statement on a line, above those that it rests on.
pub fn proofs(out: &mut dyn Write, all: &[Proof], depth: usize) -> Result<()> {
    for Proof { statement, basis, premises } in all {
        writeln!(out, "{}{}", "  ".repeat(depth), printable(&format!("{}, {basis}", statement.join(" "))))?;
        proofs(out, premises, depth + 1)?;
    }
    Ok(())
}

/// A little more than the limit is enough to be refused.
fn read(file: &Path) -> Result<String> {
    let text = fs::File::open(file).and_then(|file| io::read_to_string(file.take(LONGEST_QUERY as u64 + 4)));
    text.with_context(|| format!("cannot read {}", file.display()))
}

fn assignment(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .ok_or_else(|| "write it as NAME=TEXT".to_owned())
}
