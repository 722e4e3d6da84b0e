//! Text files, in UTF-8 or, with a byte order mark, UTF-16.

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

/// A file's text.
#[derive(Clone, Debug)]
pub struct Text {
    /// The file, for messages.
    pub path: PathBuf,
    /// What it says.
    pub content: String,
    /// Says so if some bytes were not text.
    pub warning: Option<String>,
}

impl Text {
    /// Reads a whole file.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::decode(path, &std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?))
    }

    /// The text in some bytes of a file.
    pub fn decode(path: &Path, bytes: &[u8]) -> Self {
        let (content, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
        let warning = || format!("{}: some text is not UTF-8 and was replaced; save it as UTF-8", path.display());
        Self { path: path.into(), content: content.into_owned(), warning: is_damaged.then(warning) }
    }
}
