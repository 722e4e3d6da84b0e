//! Any resource's statements, and a query's results, as tables or as RDF.

use super::{Page, Site};
use crate::{
    error::LibraryError,
    graph::{
        Record,
        terms::{self, ENTAILED, FACTS, LEDGER, prefixed},
    },
    reason::phrase,
    sparql::{
        QueryError, QueryOptions, named_or_literal, named_queries, named_query, run_query, unknown_terms, vocabulary,
        with_stack,
    },
    workspace::extend_distinct,
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::{
    model::{GraphName, NamedNode, NamedOrBlankNode, Quad, Term, Triple, vocab::rdfs},
    sparql::QueryResults,
};
use serde_json::{Value, json};

/// A table shows this many rows, and a cell this many characters.
const ROWS: usize = 300;
const WIDEST: usize = 2_000;

impl Site {
    /// What every graph but the ledger states about an IRI, and about the blank nodes that hang from it.
    pub fn describe(&self, iri: &str) -> Result<Vec<Triple>> {
        let quads = self.statements(&resource(iri)?)?;
        if quads.is_empty() {
            return Err(LibraryError::NotFound(format!("statement about {iri}")).into());
        }
        Ok(quads.into_iter().map(Triple::from).unique().collect())
    }

    /// The statements about an IRI, and those that point to it.
    pub fn resource(&self, iri: &str) -> Result<Page> {
        let node = resource(iri)?;
        let pointing = self.workspace.graph.store().quads_for_pattern(None, None, Some(node.as_ref().into()), None);
        let pointing: Vec<Quad> = pointing.filter_ok(|quad| self.is_shown(quad)).take(ROWS + 1).try_collect()?;
        let stated = self.statements(&node)?;
        let mut uses = self.workspace.graph.store().quads_for_pattern(None, Some(node.as_ref()), None, None);
        if stated.is_empty() && pointing.is_empty() && uses.next().is_none() {
            return Err(LibraryError::NotFound(format!("statement about {iri}")).into());
        }
        let row = |quad: &Quad, other: Term| {
            let graph = match &quad.graph_name {
                GraphName::NamedNode(name) if *name == FACTS => Some("among your facts".to_owned()),
                GraphName::NamedNode(name) if *name == ENTAILED => Some("inferred".to_owned()),
                GraphName::NamedNode(name) => Some(format!("in {}", name.as_str())),
                _ => None,
            };
            anyhow::Ok(json!({
                "of": quad.subject.is_blank_node().then(|| quad.subject.to_string()),
                "predicate": { "iri": quad.predicate.as_str(), "text": prefixed(quad.predicate.as_str()) },
                "other": self.cell(&other)?,
                "graph": graph,
            }))
        };
        // An anonymous class is shown as its phrase, and needs no rows of its own.
        let is_spelt = |quad: &&Quad| {
            quad.subject.is_blank_node()
                && phrase(&self.workspace.graph, &quad.subject.clone().into()).is_ok_and(|it| it != "[]")
        };
        let objects: Vec<_> =
            stated.iter().filter(|quad| !is_spelt(quad)).map(|quad| row(quad, quad.object.clone())).try_collect()?;
        let subjects: Vec<_> =
            pointing.iter().take(ROWS).map(|quad| row(quad, quad.subject.clone().into())).try_collect()?;
        let label = stated.iter().find(|quad| quad.predicate == rdfs::LABEL).map(|quad| terms::text(&quad.object));
        let query = format!(
            "SELECT ?subject ?property ?value WHERE {{\n  {{ {node} ?property ?value }}\n  UNION {{ ?subject ?property {node} }}\n  \
             UNION {{ ?subject {node} ?value }}\n}}\nLIMIT {ROWS}"
        );
        let data = json!({
            "it": self.cell(&node.into())?, "label": label, "query": query,
            "stated": objects, "pointing": subjects, "is_cut": pointing.len() > ROWS,
        });
        Ok(Page::new("resource.html", data))
    }

    /// The editor, with the first rows that a query or a named query gives, or with why it gave none.
    pub fn query(&self, query: Option<&str>, options: &QueryOptions) -> Page {
        let examples = named_queries().map(|(name, question)| json!({ "name": name, "question": question }));
        let text = query.map(|query| named_query(query).unwrap_or(query));
        let graph = &self.workspace.graph;
        let terms = vocabulary(graph).unwrap_or_default().into_iter().map(|term| match prefixed(term.as_str()) {
            short if short != term.as_str() => short,
            _ => term.to_string(),
        });
        let warnings = text.and_then(|text| with_stack(|| unknown_terms(graph, text)).ok());
        let data = json!({ "examples": examples.collect_vec(), "text": text, "terms": terms.format(" ").to_string(), "warnings": warnings });
        let page = Page::new("query.html", data);
        match text.map(|text| self.table(run_query(graph, named_or_literal(text)?, options)?)) {
            None => page,
            Some(Ok(table)) => page.with("table", table),
            Some(Err(error)) => page.with("error", format!("{error:#}")),
        }
    }

    fn table(&self, results: QueryResults) -> Result<Value> {
        let is_graph = matches!(results, QueryResults::Graph(_));
        let (header, mut rows): (Vec<String>, Vec<Vec<Option<Term>>>) = match results {
            QueryResults::Boolean(answer) => return Ok(json!({ "answer": if answer { "Yes" } else { "No" } })),
            QueryResults::Solutions(solutions) => (
                solutions.variables().iter().map(|variable| variable.as_str().to_owned()).collect(),
                solutions.take(ROWS + 1).map_ok(|row| row.values().to_vec()).try_collect().map_err(QueryError::from)?,
            ),
            QueryResults::Graph(triples) => {
                let row = |it: Triple| vec![Some(it.subject.into()), Some(it.predicate.into()), Some(it.object)];
                let header = ["subject", "predicate", "object"].map(String::from).into();
                (header, triples.take(ROWS + 1).map_ok(row).try_collect().map_err(QueryError::from)?)
            }
        };
        let is_cut = rows.len() > ROWS;
        rows.truncate(ROWS);
        let cells = |row: &Vec<Option<Term>>| {
            let cell = |at: usize| row.get(at).and_then(Option::as_ref).map_or(Ok(json!({})), |term| self.cell(term));
            (0..header.len()).map(cell).collect::<Result<Vec<_>>>()
        };
        let rows: Vec<_> = rows.iter().map(cells).try_collect()?;
        Ok(json!({ "header": header, "rows": rows, "is_cut": is_cut, "is_graph": is_graph }))
    }

    /// A term with its label, and with the photo or event that it names.
    fn cell(&self, term: &Term) -> Result<Value> {
        let story = self.story();
        let text = terms::text(term);
        Ok(match term {
            Term::NamedNode(_) => json!({
                "iri": text,
                "text": prefixed(text),
                "label": story.value::<String>(text, rdfs::LABEL)?.filter(|_| prefixed(text) == text),
                "photo": Record::id_of(text).filter(|&id| story.path_of(id).is_ok()).map(|id| id.to_string()),
                "event": self.tree.at(text).map(|at| self.tree.events[at].short_id()),
            }),
            Term::BlankNode(node) => {
                let words = phrase(&self.workspace.graph, term)?;
                json!({ "text": if words == "[]" { node.to_string() } else { words } })
            }
            Term::Literal(_) => {
                let photo = if text.starts_with('/') { story.photo_with_path(text)? } else { None };
                let shown =
                    text.char_indices().nth(WIDEST).map_or(text.to_owned(), |(end, _)| format!("{}…", &text[..end]));
                json!({ "text": shown, "photo": photo.map(|id| id.to_string()) })
            }
        })
    }

    fn statements(&self, node: &NamedNode) -> Result<Vec<Quad>> {
        let (mut subjects, mut all) = (vec![NamedOrBlankNode::from(node.clone())], Vec::new());
        let mut at = 0;
        while let Some(subject) = subjects.get(at) {
            let quads = self.workspace.graph.store().quads_for_pattern(Some(subject.as_ref()), None, None, None);
            let mut quads: Vec<Quad> = quads.filter_ok(|quad| self.is_shown(quad)).try_collect()?;
            quads.sort_by_cached_key(|quad| (quad.predicate.clone(), quad.object.to_string()));
            let blank =
                |quad: &Quad| if let Term::BlankNode(node) = &quad.object { Some(node.clone().into()) } else { None };
            extend_distinct(&mut subjects, quads.iter().filter_map(blank));
            all.extend(quads);
            at += 1;
        }
        Ok(all)
    }

    /// A fact is also among what is entailed, and is shown once.
    fn is_shown(&self, quad: &Quad) -> bool {
        let is_fact = || {
            self.workspace.graph.store().contains(&Quad { graph_name: FACTS.into(), ..quad.clone() }).unwrap_or(false)
        };
        quad.graph_name.as_ref() != LEDGER.into() && !(quad.graph_name.as_ref() == ENTAILED.into() && is_fact())
    }
}

fn resource(iri: &str) -> Result<NamedNode> {
    Ok(NamedNode::new(iri).map_err(|_| LibraryError::NotFound(format!("resource `{iri}`, which is no IRI")))?)
}
