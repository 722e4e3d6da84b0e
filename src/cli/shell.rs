//! The commands that fit the program into a shell.

use super::arguments::Arguments;
use anyhow::{Context, Result};
use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;
use std::{fs, io::Write, path::PathBuf};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Print a shell's completion script
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    /// Print the manual page
    Man {
        /// Write a page for every command into this folder
        #[arg(long, short, value_name = "DIR")]
        output: Option<PathBuf>,
    },
}

pub fn run(command: Command, out: &mut dyn Write) -> Result<()> {
    match command {
        Command::Completions { shell } => {
            // The generator panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "photolore", &mut script);
            out.write_all(&script)?;
        }
        Command::Man { output: None } => clap_mangen::Man::new(Arguments::command()).render(out)?,
        Command::Man { output: Some(folder) } => fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), &folder))
            .with_context(|| format!("cannot write in {}", folder.display()))?,
    }
    Ok(())
}
