//! The commands that take results out of the library, and the one that brings a backup in.

mod formats;

use super::{commands::Session, kept};
use crate::{
    library::{
        Access,
        exports::{GraphStore, Login, Syntax},
    },
    model::counted,
};
use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use std::{
    env, fs,
    io::{BufReader, Write},
    path::{Path, PathBuf},
};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Tell an event as a short account in Markdown
    Story {
        /// An event's identifier or label, or a photo's path or file name
        event: String,
    },
    /// Write the library in another format
    Export {
        /// Repeat this export after each `narrate` and each run of `serve --watch`
        #[arg(long, global = true)]
        keep: bool,
        #[command(subcommand)]
        command: formats::Command,
    },
    /// List the exports that are kept current
    Kept {
        /// Stop keeping the one with this number; what it has written stays
        #[arg(long, value_name = "NUMBER")]
        remove: Option<usize>,
    },
    /// Fill an empty library from a backup that `export rdf` wrote
    Import {
        /// A .nq, .trig or .jsonld file
        file: PathBuf,
        /// nquads, trig or jsonld [default: by the file's extension]
        #[arg(long, value_name = "SYNTAX", value_parser = syntax)]
        format: Option<Syntax>,
    },
    /// Send the graph to a SPARQL server by the Graph Store Protocol
    Publish {
        /// The server's graph store, such as http://localhost:8890/sparql-graph-crud-auth
        #[arg(value_name = "URL")]
        address: String,
        /// The named graph to replace with the story [default: urn:photolore:graph:story]
        #[arg(long, value_name = "IRI")]
        graph: Option<String>,
        /// Log in as this user, with the password in PHOTOLORE_PASSWORD; a bearer token goes in PHOTOLORE_TOKEN
        #[arg(long, value_name = "NAME")]
        user: Option<String>,
        /// Send the password or token to another machine even over plain HTTP
        #[arg(long)]
        trust_network: bool,
        #[command(flatten)]
        only: Only,
    },
}

#[derive(Debug, Args)]
pub struct Only {
    /// Only this occasion or event, by its identifier or label
    #[arg(long, visible_alias = "occasion")]
    event: Option<String>,
}

fn syntax(name: &str) -> Result<Syntax, &'static str> {
    name.parse().map_err(|_| "the syntaxes are turtle, ntriples, rdfxml, nquads, trig and jsonld")
}

/// The syntax that was named, or else the file's.
fn syntax_of(file: &Path, named: Option<Syntax>) -> Result<Syntax> {
    named.or(Syntax::of(file)).with_context(|| {
        format!("{} does not end in .ttl, .nt, .rdf, .nq, .trig or .jsonld; give --format", file.display())
    })
}

pub fn run(session: &Session, command: Command, out: &mut dyn Write) -> Result<()> {
    match command {
        Command::Story { event } => write!(out, "{}", session.open_to_share()?.story(&event)?)?,
        Command::Export { keep, command } => {
            ensure!(!keep || command.can_be_kept(), "--keep is for sidecars, folders, and files named with --output");
            let is_undo = matches!(command, formats::Command::Xmp { undo: true, dry_run: false, .. });
            formats::run(session, command, out)?;
            kept::note(session, Some("xmp").filter(|_| is_undo), keep)?;
        }
        Command::Kept { remove } => kept::list(session, remove, out)?,
        Command::Import { file, format } => {
            let syntax = syntax_of(&file, format)?;
            let input = fs::File::open(&file).with_context(|| format!("cannot read {}", file.display()))?;
            let count = session.done(session.open(Access::Rebuild)?.import(syntax, BufReader::new(input)));
            let count = count.with_context(|| format!("cannot import {}", file.display()))?;
            session.terminal.note(&format!("Imported {}.", counted(count, "statement")));
        }
        Command::Publish { address, graph, user, trust_network, only } => {
            let login = match user {
                Some(user) => {
                    let password = env::var("PHOTOLORE_PASSWORD").ok().context("--user needs PHOTOLORE_PASSWORD")?;
                    Login::Password(user, password)
                }
                None => env::var("PHOTOLORE_TOKEN").map(Login::Token).unwrap_or_default(),
            };
            let store = GraphStore::new(&address, login)?;
            let store = if trust_network { store.trusting_the_network() } else { store };
            let library = session.open_to_share()?;
            for (graph, count) in session.done(library.publish(&store, graph.as_deref(), only.event.as_deref()))? {
                session.terminal.note(&format!("Sent {} to <{graph}>.", counted(count, "statement")));
            }
        }
    }
    Ok(())
}
