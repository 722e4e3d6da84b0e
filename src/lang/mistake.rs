//! What is wrong with a formula, and where.

use std::{fmt, ops::Range};

/// Why a text is not a constraint or rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// The bytes at fault; empty where something is missing.
    pub span: Range<usize>,
    /// What is wrong.
    pub message: String,
    /// How to put it right, where that can be told.
    pub suggestion: Option<String>,
}

impl Mistake {
    pub(super) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), suggestion: None }
    }

    /// Adds the suggestion unless there is one already.
    pub(super) fn suggest(mut self, suggestion: impl Into<String>) -> Self {
        self.suggestion.get_or_insert_with(|| suggestion.into());
        self
    }

    /// Suggests the candidate that `word` most likely misspells, if any is close.
    pub(super) fn respell<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let word = word.to_lowercase();
        let edits = candidates.into_iter().map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
        match edits.min_by_key(|(edits, _)| *edits) {
            Some((edits, name)) if edits * 3 <= word.len().max(name.len()) => {
                self.suggest(format!("did you mean `{name}`?"))
            }
            _ => self,
        }
    }

    /// The message under its file and line, with the line of `text` at fault and a caret.
    pub fn render(&self, file: &str, line: Option<usize>, text: &str) -> String {
        let (before, after) = text.split_at_checked(self.span.start).unwrap_or((text, ""));
        let before = before.rsplit('\n').next().unwrap_or_default();
        let after = after.lines().next().unwrap_or_default();
        let width = after.get(..self.span.len()).unwrap_or(after).chars().count().max(1);
        let indent: String = before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let advice = self.suggestion.as_ref().map(|suggestion| format!(" {suggestion}")).unwrap_or_default();
        format!("{file}{line}: {}\n    {before}{after}\n    {indent}{}{advice}", self.message, "^".repeat(width))
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.suggestion.iter().try_for_each(|suggestion| write!(f, "; {suggestion}"))
    }
}

impl std::error::Error for Mistake {}
