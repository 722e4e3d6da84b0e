//! The command that reads an Immich server and gives it albums.

use super::{commands::Session, kept, output::printable};
use crate::{
    library::{ImmichOptions, Library},
    model::counted,
};
use anyhow::{Context, Result};
use clap::Args;
use std::{env, io::Write};

#[derive(Debug, Args)]
pub struct Options {
    /// The server, such as https://photos.example.org [default: the one that the library remembers]
    #[arg(value_name = "URL")]
    address: Option<String>,
    /// Make the albums and tags; without it they are only listed
    #[arg(long)]
    write: bool,
    /// Also write the times of cameras whose clocks were repaired
    #[arg(long)]
    times: bool,
    /// Take back the albums, tags and times that are still as they were written
    #[arg(long, conflicts_with_all = ["write", "times", "keep", "vision"])]
    undo: bool,
    /// Use the image model on the previews, downloading it the first time (813 MB)
    #[arg(long)]
    vision: bool,
    /// Read every asset again, and not only those that have changed
    #[arg(long)]
    all: bool,
    /// Send the key to another machine even over plain HTTP
    #[arg(long)]
    trust_network: bool,
    /// Repeat this after each `narrate`, and every quarter of an hour under `serve --watch`
    #[arg(long)]
    keep: bool,
}

pub fn run(session: &Session, options: Options, out: &mut dyn Write) -> Result<()> {
    let Options { address, write, times, undo, vision, all: reads_all, trust_network: trusts_network, keep } = options;
    let key = env::var("IMMICH_API_KEY").ok().context("set IMMICH_API_KEY to a key from Immich's Account Settings")?;
    let options = ImmichOptions { address, trusts_network, reads_all, vision, write, times, undo };
    let report = session.done(Library::sync_immich(&session.folder, &key, &options, session.terminal.clone()))?;
    report.changes.iter().try_for_each(|change| writeln!(out, "{}", printable(change)))?;
    out.flush()?;
    report.corrections.iter().for_each(|summary| session.terminal.note(&format!("Noted from Immich: {summary}.")));
    let changes = counted(report.changes.len(), "change");
    let outcome = match report.changes.is_empty() {
        true => "It needs no change.".to_owned(),
        false if write || undo => format!("Made {changes}."),
        false => format!("Nothing was written; --write makes the {changes} above."),
    };
    session.terminal.note(&format!("Immich has {}. {outcome}", counted(report.assets, "asset")));
    kept::note(session, undo.then_some("immich"), keep)
}
