//! The data of a user's own source: RDF, or else a table or GeoJSON.

use super::statements;
use crate::{
    graph::{Quads, terms},
    media::{Text, extension},
    sources::features,
};
use anyhow::{Context, Result};
use oxigraph::{
    io::{RdfFormat, RdfParser},
    model::{BlankNode, NamedNode, NamedOrBlankNode, Quad, Term},
};
use std::{collections::HashMap, path::Path};

/// The syntax that a file's extension stands for, unless it is a table or GeoJSON.
pub fn rdf_format(path: &Path) -> Option<RdfFormat> {
    let extension = extension(path);
    // These two are far more often GeoJSON and a table than JSON-LD and N-Triples.
    RdfFormat::from_extension(&extension).filter(|_| extension != "json" && extension != "txt")
}

/// Reads the file as its extension says.
pub fn statements(graph: &NamedNode, path: &Path, warnings: &mut Vec<String>) -> Result<Quads> {
    let text = Text::read(path)?;
    warnings.extend(text.warning.clone());
    match rdf_format(path) {
        Some(format) => rdf(graph, &text.content, format).with_context(|| format!("cannot read {}", path.display())),
        None => Ok(statements::features(graph, &features::read(&text)?)),
    }
}

fn rdf(graph: &NamedNode, text: &str, format: RdfFormat) -> Result<Quads> {
    let parser = RdfParser::from_format(format).with_base_iri(format!("{}/", graph.as_str()))?;
    // A feature needs an IRI, and the same one in every run.
    let mut numbers = HashMap::new();
    let mut named = |node: &BlankNode| {
        let next = numbers.len();
        terms::part(graph, format!("node{}", numbers.entry(node.clone()).or_insert(next)))
    };
    let mut quads = Vec::new();
    for quad in parser.for_slice(text) {
        let mut quad = Quad { graph_name: graph.clone().into(), ..quad? };
        if let NamedOrBlankNode::BlankNode(node) = &quad.subject {
            quad.subject = named(node).into();
        }
        if let Term::BlankNode(node) = &quad.object {
            quad.object = named(node).into();
        }
        quads.push(quad);
    }
    Ok(Quads(quads))
}
