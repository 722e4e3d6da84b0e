//! The commands that show the library in a browser.

use super::commands::Session;
use anyhow::Result;
use clap::Subcommand;
use std::io::Write;

#[derive(Debug, Subcommand)]
pub enum Command {}

pub fn run(_session: &Session, command: Command, _out: &mut dyn Write) -> Result<()> {
    match command {}
}
