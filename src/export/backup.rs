//! A whole library as one RDF dataset, and back.

use super::rdf::{self, Audience, Scope, Syntax};
use crate::{
    corrections::{self, Correction},
    error::LibraryError,
    file,
    graph::{Change, FORMAT_VERSION, Node, Quads, terms},
    workspace::{Settings, Workspace},
};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use oxigraph::{
    io::RdfParser,
    model::{GraphName, NamedNode, NamedNodeRef},
};
use std::{
    cell::Cell,
    fs,
    io::{BufRead, Write},
    iter,
};

/// What a library keeps outside its store and cannot make again.
pub(super) const FILES: [&str; 2] = ["settings.json", corrections::FILE];

/// The name of the backup, and of the graph that describes it. That comes last, so a file that has it is whole.
const BACKUP: NamedNodeRef = NamedNodeRef::new_unchecked("urn:photolore:backup");
const VERSION: NamedNodeRef = NamedNodeRef::new_unchecked("https://schema.org/schemaVersion");
const STATEMENTS: NamedNodeRef = NamedNodeRef::new_unchecked("http://rdfs.org/ns/void#triples");

/// The predicate whose object is the text of one of the [`FILES`].
fn text_of(file: &str) -> NamedNode {
    terms::part(&BACKUP.into_owned(), file)
}

pub(super) fn back_up(workspace: &Workspace, syntax: Syntax, out: &mut dyn Write) -> Result<()> {
    // A backup replaces the last one, so it must be one that can be imported.
    Correction::load(&workspace.folder).context("no backup is written, because it could not be imported")?;
    let mut manifest = Quads::default();
    let mut about = manifest.within(BACKUP, &BACKUP.into_owned());
    about.values(VERSION, [i64::from(FORMAT_VERSION)]);
    for (file, text) in FILES.into_iter().zip(kept_texts(workspace)?) {
        about.values(text_of(file).as_ref(), text);
    }
    let mut names: Vec<GraphName> = workspace.graph.store().named_graphs().map_ok(Into::into).try_collect()?;
    names.sort_by_cached_key(ToString::to_string);
    let count = Cell::new(0_i64);
    let graphs = iter::once(GraphName::DefaultGraph).chain(names);
    let quads = graphs
        .map(|name| Scope::Everything.quads(&workspace.graph, name, Audience::Owner))
        .flatten_ok()
        .map(Result::flatten);
    let last = iter::once_with(|| {
        manifest.within(BACKUP, &BACKUP.into_owned()).values(STATEMENTS, [count.get()]);
        manifest.0
    });
    rdf::write(out, syntax, quads.inspect(|_| count.set(count.get() + 1)).chain(last.flatten().map(Ok)))
}

/// Fills an empty library from a full backup, and counts the statements. A file that is damaged or
/// cut short leaves the library empty, and an import that was killed is completed by the next.
pub fn import(workspace: &mut Workspace, syntax: Syntax, mut input: impl BufRead) -> Result<usize> {
    ensure!(syntax.has_graphs(), "this syntax holds only the story; a backup is N-Quads, TriG or JSON-LD");
    let occupied = || LibraryError::NotEmpty(workspace.folder.clone());
    let (store, mut writer) = (workspace.graph.store(), workspace.graph.writer());
    // The statements are stored all at once. A library that has any must have just these, from a run that was killed.
    let is_stored = !store.is_empty()?;
    workspace.progress.begin("Reading the backup", None);
    if input.fill_buf()?.starts_with("\u{feff}".as_bytes()) {
        input.consume('\u{feff}'.len_utf8());
    }
    let (mut manifest, mut count) = (Node::default(), 0);
    for quad in RdfParser::from_format(syntax.format()).for_reader(input) {
        let quad = quad?;
        if quad.graph_name.as_ref() == BACKUP.into() {
            manifest.0.push((quad.predicate, quad.object));
            continue;
        }
        count += 1;
        if is_stored {
            ensure!(store.contains(&quad)?, occupied());
        } else {
            writer.push(Change { insert: vec![quad], ..Change::default() })?;
        }
    }
    ensure!(!is_stored || store.len()? == count, occupied());

    let (version, stated): (u32, usize) = (manifest.get(VERSION).zip(manifest.get(STATEMENTS)))
        .context("it is cut short, or is not the export of a whole library")?;
    ensure!(version <= FORMAT_VERSION, "it has format version {version}; upgrade photolore");
    ensure!(count == stated, "it should hold {stated} statements, and holds {count}");
    let texts = FILES.map(|file| manifest.text(text_of(file).as_ref()));
    let settings: Settings = serde_json::from_str(texts[0].unwrap_or("{}")).context("its settings are damaged")?;
    let corrections: Vec<Correction> =
        serde_json::from_str(texts[1].unwrap_or("[]")).context("its corrections are damaged")?;
    // The files go first and the store last, so an import that is killed in between can be run again.
    let own = Correction::load(&workspace.folder)?;
    ensure!(workspace.settings == Settings::default() || workspace.settings == settings, occupied());
    ensure!(own.is_empty() || own == corrections, occupied());
    for (name, text) in FILES.into_iter().zip(texts).filter_map(|(name, text)| Some((name, text?))) {
        file::save_private(&workspace.folder.join(name), text.as_bytes())?;
    }
    workspace.progress.begin("Storing the statements", None);
    writer.finish()?;
    if is_stored {
        // The run that was killed may not have merged the store's files.
        workspace.graph.merge_files()?;
    }
    for gone in settings.ontologies.iter().filter(|file| !file.exists()) {
        workspace.progress.warn(&format!("the ontology {} is not there; `narrate` needs it", gone.display()));
    }
    workspace.settings = settings;
    Ok(count)
}

fn kept_texts(workspace: &Workspace) -> Result<Vec<Option<String>>> {
    let read = |file: &str| {
        let path = workspace.folder.join(file);
        let text = path.exists().then(|| fs::read_to_string(&path)).transpose();
        text.with_context(|| format!("cannot read {}", path.display()))
    };
    FILES.into_iter().map(read).collect()
}
