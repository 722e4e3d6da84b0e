//! A description of the story as a dataset, in VoID.

use super::{
    ensure_screened,
    rdf::{Audience, Scope},
};
use crate::{
    graph::terms::{self, DATA, GENERATED_BY, story, text},
    model::CORE,
    reason::named,
    sources::Credits,
    workspace::Workspace,
};
use anyhow::Result;
use oxigraph::model::{GraphName, Literal, NamedNode, NamedOrBlankNode, Term, Triple, vocab::rdf};
use std::collections::{BTreeMap, BTreeSet};

const VOID: &str = "http://rdfs.org/ns/void#";
const TERMS: &str = "http://purl.org/dc/terms/";

/// The size, classes, properties, sources and runs of what `export rdf` writes as Turtle.
pub fn describe_dataset(workspace: &Workspace, endpoint: Option<NamedNode>) -> Result<Vec<Triple>> {
    ensure_screened(workspace)?;
    let (mut classes, mut properties) = (BTreeMap::<String, i64>::new(), BTreeMap::<String, i64>::new());
    let (mut subjects, mut last, mut runs) = (0_i64, None::<NamedOrBlankNode>, BTreeSet::new());
    let activity = named("prov:Activity");
    for quad in Scope::Everything.quads(&workspace.graph, GraphName::DefaultGraph, Audience::Others)? {
        let quad = quad?;
        if quad.predicate == rdf::TYPE && quad.object.is_named_node() {
            *classes.entry(text(&quad.object).to_owned()).or_default() += 1;
            runs.extend((quad.object == activity).then(|| terms::name(quad.subject.as_ref()).to_owned()));
        }
        *properties.entry(quad.predicate.into_string()).or_default() += 1;
        subjects += i64::from(last.replace(quad.subject.clone()) != Some(quad.subject));
    }
    let term = |namespace: &str, name: &str| NamedNode::new_unchecked([namespace, name].concat());
    let count = |count: i64| Term::from(Literal::from(count));
    let mut own: Vec<(NamedNode, Term)> = vec![
        (rdf::TYPE.into(), term(VOID, "Dataset").into()),
        (term(TERMS, "title"), Literal::from("The story of a photolore library").into()),
        (term(VOID, "uriSpace"), Literal::from(DATA).into()),
        (term(VOID, "vocabulary"), term(CORE, "").into()),
        (term(VOID, "triples"), count(properties.values().sum())),
        (term(VOID, "distinctSubjects"), count(subjects)),
        (term(VOID, "classes"), count(classes.len() as i64)),
        (term(VOID, "properties"), count(properties.len() as i64)),
    ];
    own.extend(endpoint.map(|endpoint| (term(VOID, "sparqlEndpoint"), endpoint.into())));
    own.extend(runs.iter().map(|run| (GENERATED_BY.into(), term(run, "").into())));
    own.extend(
        Credits::of(&workspace.graph)?.all().map(|credit| (term(TERMS, "source"), term(credit.link, "").into())),
    );
    let mut partitions = Vec::new();
    for (kind, size, counts) in [("class", "entities", classes), ("property", "triples", properties)] {
        for (at, (iri, number)) in counts.into_iter().enumerate() {
            let partition = terms::part(&story(), format!("{kind}{at}"));
            own.push((term(VOID, &format!("{kind}Partition")), partition.clone().into()));
            partitions.push(Triple::new(partition.clone(), term(VOID, kind), term(&iri, "")));
            partitions.push(Triple::new(partition, term(VOID, size), count(number)));
        }
    }
    Ok(own.into_iter().map(|(predicate, object)| Triple::new(story(), predicate, object)).chain(partitions).collect())
}
