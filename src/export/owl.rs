//! The augmented ontology: it imports the domains, and adds the validated tags as individuals.

use super::{catalog::write_imports, ensure_screened, save_as};
use crate::{
    graph::terms::{self, DATA, iri},
    model::{CORE, Term, lore},
    ontology::{
        Ontology,
        owl::{self, Format},
    },
    workspace::Workspace,
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::{
    GraphNameRef, NamedNode, Triple,
    vocab::{rdf, rdfs},
};
use std::{collections::BTreeSet, io::Write, path::Path};

/// The properties that lead to further individuals, and those that give a literal or a term of an ontology.
const LINKS: &[&Term] = &[
    lore::parent,
    lore::occursDuring,
    lore::occursAt,
    lore::participant,
    lore::before,
    lore::after,
    lore::temporalOverlap,
    lore::coOccurringWith,
    lore::spatiallyNear,
    lore::coLocatedWith,
    lore::ambientConstraint,
];
const VALUES: &[&Term] = &[
    lore::start,
    lore::end,
    lore::size,
    lore::townName,
    lore::countryName,
    lore::plausibility,
    lore::confidence,
    lore::latitude,
    lore::longitude,
    lore::descriptorType,
    lore::value,
];

/// Writes the augmented ontology: it imports the domains, and adds the validated tags as individuals.
pub fn export_owl(workspace: &Workspace, format: Format, out: impl Write) -> Result<()> {
    write(workspace, &workspace.ontology()?, format, out).map(drop)
}

/// The same in a file, with its imports and a catalog beside it.
pub fn save_owl(workspace: &Workspace, format: Format, path: &Path) -> Result<()> {
    let (ontology, mut imports) = (workspace.ontology()?, Vec::new());
    save_as(workspace, path, |out| write(workspace, &ontology, format, out).map(|found| imports = found))?;
    // A pipe or a device has nothing beside it.
    if path.is_file() { write_imports(workspace, &ontology, imports, path) } else { Ok(()) }
}

/// Returns the IRIs that it imports.
fn write(workspace: &Workspace, ontology: &Ontology, format: Format, out: impl Write) -> Result<Vec<Term>> {
    ensure_screened(workspace)?;
    let triples = individuals(workspace, ontology)?;
    let types = triples.iter().filter(|triple| triple.predicate == rdf::TYPE);
    let classes: BTreeSet<_> = types.map(|triple| Term::new(terms::text(&triple.object))).collect();
    let documents = ontology.documents.iter().collect_vec();
    let used =
        documents.iter().filter(|document| !document.classes.is_disjoint(&classes) && document.name != "alignment");
    let imports = used.filter_map(|document| document.iri.clone()).collect_vec();
    owl::write_augmented(&Term::new(&format!("{DATA}augmented")), &imports, &triples, &documents, format, out)?;
    Ok(imports)
}

/// The statements about each event that has a class, and about its times, places, people and conditions.
fn individuals(workspace: &Workspace, ontology: &Ontology) -> Result<Vec<Triple>> {
    let [links, values] = [LINKS, VALUES].map(|terms| terms.iter().copied().map(iri).collect_vec());
    let events: BTreeSet<_> = workspace.graph.subjects(rdf::TYPE, &iri(lore::Event))?.into_iter().collect();
    let mut pending = Vec::new();
    for event in &events {
        if workspace
            .graph
            .node(event.as_str())?
            .text(lore::class)
            .is_some_and(|class| class != lore::Miscellaneous.iri())
        {
            pending.push(event.clone());
        }
    }
    let is_known = |class: &NamedNode| {
        ontology.ancestors(&Term::new(class.as_str())).iter().any(|known| known.iri().starts_with(CORE))
    };
    let (mut seen, mut triples): (BTreeSet<_>, _) = (pending.iter().cloned().collect(), Vec::new());
    while let Some(subject) = pending.pop() {
        let graph = Some(GraphNameRef::DefaultGraph);
        for quad in workspace.graph.store().quads_for_pattern(Some(subject.as_ref().into()), None, None, graph) {
            let triple = Triple::from(quad?);
            let is_kept = match NamedNode::try_from(triple.object.clone()) {
                Ok(class) if triple.predicate == rdf::TYPE => is_known(&class),
                Ok(other) if links.contains(&triple.predicate) => {
                    if !events.contains(&other) && seen.insert(other.clone()) {
                        pending.push(other.clone());
                    }
                    seen.contains(&other)
                }
                _ => triple.predicate == rdfs::LABEL || values.contains(&triple.predicate),
            };
            triples.extend(is_kept.then_some(triple));
        }
    }
    Ok(triples)
}
