//! Following imports among built-in ontologies and local files. Nothing is fetched.

use super::{Document, Format, document::read_text};
use crate::model::Term;
use anyhow::{Context, Result};
use horned_catalog::Catalog;
use percent_encoding::percent_decode_str;
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

/// Protégé's map from IRIs to files.
const CATALOG: &str = "catalog-v001.xml";

/// An ontology file with what it imports from other files.
#[derive(Clone, Debug, PartialEq)]
pub struct Loaded {
    /// The file first, then its direct and indirect local imports.
    pub documents: Vec<Document>,
    /// One for each import that is not at hand.
    pub warnings: Vec<String>,
}

/// Reads a file and its imports. An import is a built-in ontology with that IRI, or else a file: the one that the
/// folder's catalog gives, the one that a relative or `file:` IRI names, or one beside the importer with that IRI.
pub fn load(path: &Path, built_in: &[&Document]) -> Result<Loaded> {
    let mut loaded = Loaded { documents: vec![Document::read(path)?], warnings: Vec::new() };
    let mut paths = vec![path.canonicalize()?];
    let mut next = 0;
    while let Some(importer) = loaded.documents.get(next) {
        let (name, imports) = (importer.name.clone(), importer.imports.clone());
        let folder = paths[next].parent().map(Path::to_owned).unwrap_or_default();
        for import in imports {
            if built_in.iter().copied().chain(&loaded.documents).any(|document| document.answers_to(&import)) {
                continue;
            }
            let mut doubts = String::new();
            let found = match named_file(&folder, &import)? {
                Some(file) => Some((Document::read(&file).with_context(|| format!("imported by {name}"))?, file)),
                None => sibling(&folder, &import, &paths, &mut doubts),
            };
            match found {
                Some((_, file)) if paths.contains(&file) => {}
                Some((document, file)) => {
                    loaded.documents.push(document);
                    paths.push(file);
                }
                None => loaded.warnings.push(format!(
                    "{name}: the import <{}> is left out, as it is neither built in nor in a file beside this one{doubts}",
                    import.iri()
                )),
            }
        }
        next += 1;
    }
    Ok(loaded)
}

/// The path that a `file:` IRI names. A relative IRI in a file has become one.
pub fn file_path(iri: &str) -> Option<PathBuf> {
    iri.strip_prefix("file:").map(|path| decoded(path.strip_prefix("//").unwrap_or(path)))
}

fn decoded(path: &str) -> PathBuf {
    percent_decode_str(path).decode_utf8_lossy().into_owned().into()
}

fn named_file(folder: &Path, import: &Term) -> Result<Option<PathBuf>> {
    let mut candidates = Vec::new();
    let catalog = folder.join(CATALOG);
    if catalog.is_file() {
        let catalog = Catalog::from_path(&catalog).with_context(|| format!("cannot read {}", catalog.display()))?;
        candidates.extend(catalog.resolve(import.iri()));
    }
    let relative = || Some(import.iri()).filter(|iri| !iri.contains(':')).map(decoded);
    if let Some(path) = file_path(import.iri()).or_else(relative) {
        candidates.push(folder.join(&path));
        // Editors write absolute paths, which are wrong once the folder has moved.
        candidates.extend(path.file_name().map(|name| folder.join(name)));
    }
    Ok(candidates.iter().filter(|path| path.is_file()).find_map(|path| path.canonicalize().ok()))
}

/// The first file in the folder, by name, whose ontology has the IRI. Notes in `doubts` those that might but are broken.
fn sibling(folder: &Path, import: &Term, known: &[PathBuf], doubts: &mut String) -> Option<(Document, PathBuf)> {
    let files = fs::read_dir(folder).ok()?.filter_map(|entry| entry.ok()?.path().canonicalize().ok());
    let files: BTreeSet<_> = files.filter(|file| Format::from_path(file).is_some() && file.is_file()).collect();
    // However a file abbreviates its IRI, the last segment stands in it.
    let segment = import.iri().trim_end_matches(['#', '/']).rsplit(['/', ':']).next()?;
    let likely = |file: &PathBuf| !known.contains(file) && read_text(file).is_ok_and(|text| text.contains(segment));
    files.into_iter().filter(likely).find_map(|file| {
        let document = Document::read(&file).map_err(|error| *doubts += &format!("; could not read {error:#}")).ok()?;
        document.answers_to(import).then_some((document, file))
    })
}
