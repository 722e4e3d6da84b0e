//! SPARQL 1.1 Update on the user's facts. Its patterns see all that a query does, and its changes reach only the facts.

use super::{
    entail::{entail, mark_whole, store},
    replay::{Facts, replay, things},
};
use crate::{
    corrections::{Action, Correction},
    graph::terms::{FACTS, text},
    media::extension,
    model::counted,
    ontology::{
        Ontology,
        owl::{Document, Format, file_path},
    },
    reason::{PastLimit, normalised},
    sparql::{QueryError, QueryOptions, parse_update, run_parsed, with_stack},
    workspace::Workspace,
};
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use oxigraph::{
    io::{RdfFormat, RdfParser},
    model::{BlankNode, NamedOrBlankNode, Term, Triple},
    sparql::QueryResults,
};
use rustc_hash::FxHashMap;
use spargebra::{
    GraphUpdateOperation as Operation, Query,
    algebra::{GraphPattern, GraphTarget, QueryDataset},
    term::{GraphName, GraphNamePattern, TriplePattern},
};
use std::{fs, io::Read, path::Path};

/// The most facts in a library, and the most bytes in a file of them.
const MOST_FACTS: usize = 200_000;
const LARGEST_FILE: u64 = 64 << 20;

/// A change to the user's facts.
#[derive(Clone, Copy, Debug)]
pub enum Update<'a> {
    /// SPARQL 1.1 Update, whose `LOAD` may read local files.
    Sparql(&'a str),
    /// The same from another program, which may read none.
    Remote(&'a str),
    /// An RDF or OWL file, whose statements are added.
    File(&'a Path),
}

/// What an update comes to.
#[derive(Clone, Debug)]
pub struct Edit {
    /// The correction that keeps it, unless it changes nothing.
    pub correction: Option<Correction>,
    /// How many statements it would have deleted that are the story's or inferred, and so stay.
    pub untouched: usize,
    /// Contradictions, and names that several people have.
    pub warnings: Vec<String>,
}

/// Carries out an update on the graph, whole or not at all. `keep` saves its correction.
pub fn edit(
    workspace: &Workspace,
    ontology: &Ontology,
    update: Update,
    options: &QueryOptions,
    keep: impl FnOnce(&Correction) -> Result<()>,
) -> Result<Edit> {
    let before = replay(&workspace.graph, &Correction::load(&workspace.folder)?)?;
    let mut editor =
        Editor { workspace, ontology, options, facts: before.clone(), stored: before.clone(), untouched: 0 };
    let outcome = with_stack(|| editor.apply(update)).and_then(|()| {
        let warnings = if editor.facts == editor.stored { Vec::new() } else { editor.store()? };
        let correction = correction(workspace, update, &before, &editor.facts)?;
        correction.as_ref().map(keep).transpose()?;
        Ok(Edit { correction, untouched: editor.untouched, warnings })
    });
    match outcome {
        Err(error) if editor.stored != before => entail(workspace, ontology).and(Err(error)),
        Ok(edit) if editor.stored != before => mark_whole(&workspace.graph).map(|()| edit),
        outcome => outcome,
    }
}

fn correction(workspace: &Workspace, update: Update, before: &Facts, after: &Facts) -> Result<Option<Correction>> {
    let [removed, added] = [before.difference(after), after.difference(before)].map(Vec::from_iter);
    let things = things(&workspace.graph, removed.iter().chain(&added).copied())?;
    let (things, photos): (Vec<_>, Vec<_>) = things.into_iter().map(|(thing, photo)| (thing, vec![photo])).unzip();
    let counts = [("added", added.len()), ("removed", removed.len())].into_iter().filter(|(_, count)| *count > 0);
    let mut summary = counts.map(|(verb, count)| format!("{verb} {}", counted(count, "fact"))).join(" and ");
    match (update, &removed[..], &added[..]) {
        (_, [], []) => return Ok(None),
        (Update::File(path), ..) => summary += &format!(" from {}", path.file_name().unwrap_or_default().display()),
        (_, [], [only]) | (_, [only], []) => summary += &format!(": {:.200}", only.to_string()),
        _ => {}
    }
    let [removed, added] = [removed, added].map(|all| all.iter().map(|fact| format!("{fact} .")).sorted().collect());
    Ok(Some(Correction::new(Action::Facts { removed, added, things }, &photos, summary)))
}

struct Editor<'a> {
    workspace: &'a Workspace,
    ontology: &'a Ontology,
    options: &'a QueryOptions,
    facts: Facts,
    /// Those that the graph has been given.
    stored: Facts,
    untouched: usize,
}

impl Editor<'_> {
    fn apply(&mut self, update: Update) -> Result<()> {
        let text = match update {
            Update::Sparql(text) | Update::Remote(text) => text,
            Update::File(path) => {
                return self.insert(read(path).with_context(|| format!("cannot read {}", path.display()))?);
            }
        };
        let invalid = |error: anyhow::Error| QueryError::Invalid(format!("{error:#}"));
        let operations = parse_update(text, self.options.base.as_deref()).map_err(invalid)?.operations;
        ensure!(!operations.is_empty(), QueryError::Invalid("the update is empty".into()));
        operations.iter().try_for_each(|operation| check(operation, update)).map_err(invalid)?;
        operations.into_iter().try_for_each(|operation| self.operate(operation))
    }

    fn operate(&mut self, operation: Operation) -> Result<()> {
        match operation {
            Operation::InsertData { data } => {
                self.insert(with_new_nodes(
                    data.into_iter().map(|it| Triple::new(it.subject, it.predicate, it.object)),
                ))?;
            }
            Operation::DeleteData { data } => {
                self.delete(
                    data.into_iter().map(|it| Triple::new(it.subject, it.predicate, Term::from(it.object))).collect(),
                )?;
            }
            Operation::DeleteInsert { delete, insert, using, pattern } => {
                if self.facts != self.stored {
                    self.store()?;
                }
                let delete = delete.into_iter().map(|it| TriplePattern {
                    subject: it.subject.into(),
                    predicate: it.predicate,
                    object: it.object.into(),
                });
                let insert = insert.into_iter().map(|it| TriplePattern {
                    subject: it.subject,
                    predicate: it.predicate,
                    object: it.object,
                });
                let deleted = self.construct(delete.collect(), &using, &pattern)?;
                let inserted = self.construct(insert.collect(), &using, &pattern)?;
                self.delete(deleted)?;
                self.insert(inserted)?;
            }
            Operation::Load { silent, source, .. } => {
                let path = file_path(source.as_str()).unwrap_or_default();
                match read(&path).with_context(|| format!("cannot read {}", path.display())) {
                    Err(_) if silent => {}
                    triples => self.insert(triples?)?,
                }
            }
            Operation::Clear { graph, .. } | Operation::Drop { graph, .. } if graph != GraphTarget::NamedGraphs => {
                self.facts.clear();
            }
            Operation::Clear { .. } | Operation::Drop { .. } | Operation::Create { .. } => {}
        }
        Ok(())
    }

    fn construct(
        &self,
        template: Vec<TriplePattern>,
        using: &Option<QueryDataset>,
        pattern: &GraphPattern,
    ) -> Result<Vec<Triple>> {
        if template.is_empty() {
            return Ok(Vec::new());
        }
        let query = Query::Construct { template, dataset: using.clone(), pattern: pattern.clone(), base_iri: None };
        let QueryResults::Graph(triples) = run_parsed(&self.workspace.graph, query, self.options)? else {
            bail!("the update's pattern gave no statements")
        };
        let triples: Vec<_> = triples.take(25 * MOST_FACTS + 1).try_collect().map_err(QueryError::from)?;
        let too_many =
            || QueryError::Invalid(format!("the update's pattern gives more than {} statements", 25 * MOST_FACTS));
        ensure!(triples.len() <= 25 * MOST_FACTS, too_many());
        Ok(triples)
    }

    fn insert(&mut self, triples: Vec<Triple>) -> Result<()> {
        self.facts.extend(triples.into_iter().map(|triple| Triple { object: normalised(triple.object), ..triple }));
        let too_many = || QueryError::Invalid(format!("a library may have at most {MOST_FACTS} facts"));
        ensure!(self.facts.len() <= MOST_FACTS, too_many());
        Ok(())
    }

    fn delete(&mut self, triples: Vec<Triple>) -> Result<()> {
        for triple in triples.into_iter().map(|triple| Triple { object: normalised(triple.object), ..triple }).unique()
        {
            if !self.facts.remove(&triple) {
                let Triple { subject, predicate, object } = &triple;
                let store = self.workspace.graph.store();
                let mut same =
                    store.quads_for_pattern(Some(subject.into()), Some(predicate.into()), Some(object.into()), None);
                self.untouched += usize::from(same.next().transpose()?.is_some() && !self.stored.contains(&triple));
            }
        }
        Ok(())
    }

    fn store(&mut self) -> Result<Vec<String>> {
        self.stored.clone_from(&self.facts);
        store(self.workspace, self.ontology, &self.facts).map_err(|error| match error.is::<PastLimit>() {
            true => QueryError::Invalid(format!("nothing was changed, as {error}")).into(),
            false => error,
        })
    }
}

/// Refuses an operation on any graph but the user's, which is also the default one, and a `LOAD` that may not be done.
fn check(operation: &Operation, update: Update) -> Result<()> {
    let named = |name: &GraphName| if let GraphName::NamedNode(name) = name { Some(name.to_string()) } else { None };
    let of_pattern = |name: &GraphNamePattern| (*name != GraphNamePattern::DefaultGraph).then(|| name.to_string());
    let graphs = match operation {
        Operation::InsertData { data } => data.iter().filter_map(|quad| named(&quad.graph_name)).collect_vec(),
        Operation::DeleteData { data } => data.iter().filter_map(|quad| named(&quad.graph_name)).collect(),
        Operation::DeleteInsert { delete, insert, .. } => {
            let names = delete.iter().map(|quad| &quad.graph_name).chain(insert.iter().map(|quad| &quad.graph_name));
            names.filter_map(of_pattern).collect()
        }
        Operation::Load { source, destination, .. } => {
            ensure!(
                matches!(update, Update::Sparql(_)),
                "LOAD is for the command line; send the statements with INSERT DATA"
            );
            ensure!(
                file_path(source.as_str()).is_some(),
                "LOAD reads only file: IRIs, and fetches nothing; download {source} first"
            );
            Vec::from_iter(named(destination))
        }
        Operation::Clear { graph: GraphTarget::NamedNode(name), .. }
        | Operation::Drop { graph: GraphTarget::NamedNode(name), .. }
        | Operation::Create { graph: name, .. } => vec![name.to_string()],
        Operation::Clear { .. } | Operation::Drop { .. } => Vec::new(),
    };
    match graphs.iter().find(|name| **name != FACTS.to_string()) {
        Some(other) => {
            bail!("an update can change only your facts, which are the default graph and {FACTS}, and not {other}")
        }
        None => Ok(()),
    }
}

/// The statements of a file, whatever graphs it puts them in.
fn read(path: &Path) -> Result<Vec<Triple>> {
    let extension = extension(path);
    if extension == "owl" || Format::from_path(path).is_some_and(|it| ![Format::Turtle, Format::RdfXml].contains(&it)) {
        return Ok(with_new_nodes(Document::read(path)?.triples.into_iter()));
    }
    let format = RdfFormat::from_extension(&extension)
        .context("its extension is none of .ttl, .nt, .rdf, .owl, .owx, .ofn, .omn, .nq, .trig and .jsonld")?;
    if format == RdfFormat::RdfXml {
        return Ok(with_new_nodes(Document::triples_of(path)?.into_iter()));
    }
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LARGEST_FILE, "a file of facts may have at most {} MiB", LARGEST_FILE >> 20);
    let (content, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_damaged, "some text is not UTF-8; save it as UTF-8");
    let quads = RdfParser::from_format(format).for_slice(content.as_ref());
    Ok(with_new_nodes(quads.map_ok(Triple::from).try_collect::<_, Vec<_>, _>()?.into_iter()))
}

/// A blank node's name holds only within its own update or file.
fn with_new_nodes(triples: impl Iterator<Item = Triple>) -> Vec<Triple> {
    let mut nodes: FxHashMap<String, BlankNode> = FxHashMap::default();
    let mut renamed = |name: &str| nodes.entry(name.to_owned()).or_default().clone();
    let rename = |mut triple: Triple| {
        if let NamedOrBlankNode::BlankNode(node) = &triple.subject {
            triple.subject = renamed(node.as_str()).into();
        }
        if triple.object.is_blank_node() {
            triple.object = renamed(text(&triple.object)).into();
        }
        triple
    };
    triples.map(rename).collect()
}
