//! A truth table: each photo's sub-event, the classes that count as right, and its venue.

use crate::{media::sheet::Sheet, ontology::Domain};
use anyhow::{Context, Result};
use fancy_regex::{Regex, RegexBuilder};
use std::{
    collections::HashMap,
    path::{Component, Path, PathBuf},
};

const FILE: [&str; 3] = ["file", "path", "sourcefile"];

/// What is true of one photo. Any part may be unstated.
#[derive(Clone, Debug)]
pub struct Label {
    /// Its true sub-event.
    pub segment: Option<String>,
    /// The local names of the classes that count as right, in lower case, the best first.
    pub accept: Vec<String>,
    /// A pattern for the venue's name.
    pub venue: Option<Regex>,
}

impl Label {
    /// The kinds of a domain that hold an accepted class.
    pub fn kinds(&self, domain: &Domain) -> Vec<usize> {
        let is_accepted = |&class: &usize| self.accept.contains(&domain.classes[class].term.name().to_lowercase());
        (0..domain.kinds.len()).filter(|&kind| domain.kinds[kind].members.iter().any(is_accepted)).collect()
    }
}

/// Labels by the end of the file's path.
#[derive(Clone, Debug)]
pub struct Truth(HashMap<PathBuf, Label>);

impl Truth {
    /// Reads a CSV file with the columns `file` and any of `segment`, `accept` and `venue`.
    pub fn read(path: &Path) -> Result<Self> {
        let sheet = Sheet::read(path, |cells| cells.iter().any(|cell| FILE.contains(&cell.as_str())))?;
        let file = sheet.column(&FILE).with_context(|| format!("{} has no `file` column", path.display()))?;
        let [segment, accept, venue] = ["segment", "accept", "venue"].map(|name| sheet.column(&[name]));
        anyhow::ensure!(
            segment.or(accept).or(venue).is_some(),
            "{} has none of the columns `segment`, `accept` and `venue`",
            path.display()
        );
        let mut labels = HashMap::new();
        for row in &sheet.rows {
            let Some(name) = row.cell(file) else { continue };
            let cell = |column: Option<usize>| row.cell(column?);
            let pattern = |text| {
                RegexBuilder::new(text)
                    .case_insensitive(true)
                    .build()
                    .with_context(|| sheet.locate(row, venue.unwrap_or_default()))
            };
            let accept = cell(accept)
                .into_iter()
                .flat_map(|names| names.split('|'))
                .map(|name| name.trim().to_lowercase())
                .filter(|name| !name.is_empty())
                .collect();
            labels.insert(
                Path::new(&name.replace('\\', "/")).components().filter(|part| *part != Component::CurDir).collect(),
                Label {
                    segment: cell(segment).map(str::to_lowercase),
                    accept,
                    venue: cell(venue).map(pattern).transpose()?,
                },
            );
        }
        Ok(Self(labels))
    }

    /// The label whose file is the longest end of this path.
    pub fn of(&self, path: &Path) -> Option<&Label> {
        ends(path).find_map(|end| self.0.get(&end))
    }

    /// The labels of all photos but these.
    pub fn without<'p>(&self, paths: impl Iterator<Item = &'p Path>) -> Self {
        let mut rest = self.0.clone();
        for file in paths.filter_map(|path| ends(path).find(|end| self.0.contains_key(end))) {
            rest.remove(&file);
        }
        Self(rest)
    }

    /// How many photos it labels.
    pub fn rows(&self) -> usize {
        self.0.len()
    }
}

/// The ends of a path, the longest first.
fn ends(path: &Path) -> impl Iterator<Item = PathBuf> {
    (0..path.components().count()).map(|skip| path.components().skip(skip).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_may_be_named_as_exiftool_or_windows_names_it() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "SourceFile,accept\n./a/1.jpg,|Lunch\n.\\b\\1.jpg,Dinner\n").unwrap();
        let truth = Truth::read(file.path()).unwrap();
        let accepted = |path: &str| truth.of(Path::new(path)).map(|label| label.accept.join(" or "));
        let found = ["/photos/a/1.jpg", "/photos/b/1.jpg", "/photos/c/1.jpg"].map(accepted);
        assert_eq!(found, [Some("lunch".into()), Some("dinner".into()), None]);
    }
}
