//! The command line: arguments in, text out, and no logic of its own.

mod advice;
mod arguments;
mod cameras;
mod commands;
mod correct;
mod explanation;
mod export;
mod find;
mod graph;
mod immich;
mod kept;
mod narrate;
mod output;
mod progress;
mod prose;
mod results;
mod serve;
mod settings;
mod shell;
mod watch;

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
    sync::Arc,
};

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    let arguments = settings::arguments();
    let terminal = Arc::new(progress::Terminal::default());
    let mut out = BufWriter::new(io::stdout().lock());
    let result = commands::run(arguments, &terminal, &mut out).and_then(|()| Ok(out.flush()?));
    terminal.clear();
    let is_closed_pipe = |cause: &(dyn std::error::Error + 'static)| {
        cause.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    };
    match result {
        Err(error) if !error.chain().any(is_closed_pipe) => {
            let _ = out.flush();
            terminal.note(&format!("error: {}", advice::message(&error)));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
