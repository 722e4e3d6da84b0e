//! The commands that take results out of the library.

use super::commands::Session;
use crate::{library::Access, ontology::owl};
use anyhow::{Context, Result};
use clap::Subcommand;
use std::{
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Write the library in another format
    #[command(subcommand)]
    Export(ExportCommand),
}

#[derive(Debug, Subcommand)]
pub enum ExportCommand {
    /// The augmented ontology: the domains with the validated tags as individuals
    Owl {
        /// A .ttl, .owl, .rdf, .owx or .ofn file [default: Turtle on standard output]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

pub fn run(session: &Session, command: Command, out: &mut dyn Write) -> Result<()> {
    match command {
        Command::Export(ExportCommand::Owl { output }) => {
            let syntax = |path: &Path| {
                owl::Format::from_path(path)
                    .with_context(|| format!("{} has no OWL extension, such as .ttl or .owl", path.display()))
            };
            let (format, library) =
                (output.as_deref().map_or(Ok(owl::Format::Turtle), syntax)?, session.open(Access::Read)?);
            to_file(output.as_deref(), out, |out| library.export_owl(format, out))?;
        }
    }
    Ok(())
}

/// Writes to standard output, or replaces a file whole or not at all.
fn to_file(path: Option<&Path>, out: &mut dyn Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let Some(path) = path else { return write(out) };
    let save = || {
        let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
        let permissions = std::os::unix::fs::PermissionsExt::from_mode(0o666);
        let mut file = BufWriter::new(tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?);
        write(&mut file)?;
        file.into_inner()?.persist(path)?;
        anyhow::Ok(())
    };
    save().with_context(|| format!("cannot write {}", path.display()))
}
