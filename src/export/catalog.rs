//! The ontologies that an exported one imports, and the catalog by which a tool finds them with no network.

use super::{
    rdf::{self, Syntax},
    save_as, shareable,
};
use crate::{
    model::Term,
    ontology::{Ontology, owl::Document, shipped_text},
    workspace::Workspace,
};
use anyhow::{Context, Result};
use itertools::Itertools;
use oxigraph::model::GraphName;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use quick_xml::escape::escape;
use std::{fs, path::Path};

/// The name under which Protégé and the OWL API look for it.
const CATALOG: &str = "catalog-v001.xml";
const EMPTY: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
    <catalog prefer=\"public\" xmlns=\"urn:oasis:names:tc:entity:xmlns:xml:catalog\">\n</catalog>\n";
const FOLDER: &str = "photolore-imports";

/// Writes the imports, direct or not, in a folder beside a file. A catalog that is there keeps its entries.
pub fn write_imports(workspace: &Workspace, ontology: &Ontology, imports: Vec<Term>, beside: &Path) -> Result<()> {
    let (mut pending, mut found) = (imports, Vec::<(Term, &Document)>::new());
    while let Some(import) = pending.pop() {
        let document = ontology.documents.iter().find(|document| document.answers_to(&import));
        if let Some(document) = document.filter(|_| found.iter().all(|(known, _)| *known != import)) {
            pending.extend(document.imports.iter().cloned());
            found.push((import, document));
        }
    }
    let (folder, catalog) = (beside.with_file_name(FOLDER), beside.with_file_name(CATALOG));
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut text = if catalog.exists() { fs::read_to_string(&catalog)? } else { EMPTY.to_owned() };
    for (import, document) in found.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
        let name = match shipped_text(&document.name) {
            Some(_) => document.name.clone(),
            None => format!("{}-{}", document.short_name(), &blake3::hash(import.iri().as_bytes()).to_hex()[..6]),
        };
        save_as(workspace, &folder.join(format!("{name}.ttl")), |out| match shipped_text(&document.name) {
            Some(turtle) => Ok(out.write_all(turtle.as_bytes())?),
            None => {
                let quads = document.triples.iter().map(|triple| triple.clone().in_graph(GraphName::DefaultGraph));
                rdf::write(out, Syntax::Turtle, shareable::statements(quads.collect()).into_iter().map(Ok))
            }
        })?;
        let key = format!("name=\"{}\"", escape(import.iri()));
        if !text.contains(&key) {
            let end =
                text.rfind("</catalog>").with_context(|| format!("{} is no catalog to add to", catalog.display()))?;
            let file = utf8_percent_encode(&name, NON_ALPHANUMERIC).to_string().replace("%2D", "-");
            text.insert_str(end, &format!("    <uri {key} uri=\"{FOLDER}/{file}.ttl\"/>\n"));
        }
    }
    save_as(workspace, &catalog, |out| Ok(out.write_all(text.as_bytes())?))
}
