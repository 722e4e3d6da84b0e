//! Progress bars and warnings on standard error.

use super::output::printable;
use crate::library::Progress;
use indicatif::{ProgressBar, ProgressStyle};
use std::{io::Write, time::Duration};

/// One bar, reused for each step. It shows only on a terminal.
pub struct Terminal(ProgressBar);

impl Default for Terminal {
    fn default() -> Self {
        Self(ProgressBar::no_length())
    }
}

impl Terminal {
    /// Takes the bar off the screen.
    pub fn clear(&self) {
        self.0.finish_and_clear();
    }

    /// Prints a message that is no result.
    pub fn note(&self, message: &str) {
        // Nobody can be told that standard error is closed.
        self.0.suspend(|| message.lines().for_each(|line| drop(writeln!(std::io::stderr(), "{}", printable(line)))));
    }
}

impl Progress for Terminal {
    fn begin(&self, step: &str, total: Option<u64>) {
        let template =
            if total.is_some() { "{msg} {wide_bar} {human_pos}/{human_len}, {eta} left" } else { "{spinner} {msg}" };
        self.0.reset();
        self.0.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
        self.0.set_length(total.unwrap_or_default());
        self.0.set_message(step.to_owned());
        if !self.0.is_hidden() {
            self.0.enable_steady_tick(Duration::from_millis(120));
        }
    }

    fn advance(&self, items: u64) {
        self.0.inc(items);
    }

    fn warn_of(&self, problem: &anyhow::Error) {
        self.warn(&super::advice::message(problem));
    }

    fn warn(&self, message: &str) {
        self.note(&format!("warning: {message}"));
    }
}
