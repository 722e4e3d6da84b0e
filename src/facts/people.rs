//! Makes a person whom the user declares the same as the one of that name in the face tags and the calendar.

use crate::{
    graph::{
        Graph,
        terms::{DATA, iri, text},
    },
    model::{lore, unaccented},
    reason::{Closure, named},
    story::Story,
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::{NamedNode, Term, vocab::rdf};

const FOAF: &str = "http://xmlns.com/foaf/0.1/";

/// The same spelling for a name in any case, with or without accents.
fn key(name: &str) -> String {
    unaccented(name).split_whitespace().join(" ")
}

/// Adds the `owl:sameAs` statements, and returns a warning for each name that several people have.
pub fn identify(closure: &mut Closure, graph: &Graph) -> Result<Vec<String>> {
    let other = |iri: String| Term::from(NamedNode::new_unchecked(iri));
    let classes = ["schema:Person", "prov:Person"].map(named).into_iter();
    let classes = classes.chain([other("http://schema.org/Person".into()), other(format!("{FOAF}Person"))]);
    let names = ["rdfs:label", "schema:name", "schema:alternateName"].map(named).into_iter();
    let names = names.chain([other("http://schema.org/name".into()), other(format!("{FOAF}name"))]).collect_vec();
    let (is_a, same_as) = (Term::from(rdf::TYPE), named("owl:sameAs"));
    let declared = classes.flat_map(|class| closure.matching([None, Some(&is_a), Some(&class)])).map(|[it, ..]| it);
    let declared = declared.filter(|person| !text(person).starts_with(DATA)).unique().collect_vec();
    let spellings = declared.iter().cartesian_product(&names);
    let spellings = spellings.flat_map(|(person, property)| closure.matching([Some(person), Some(property), None]));
    let by_name = spellings.map(|[person, _, name]| (key(text(&name)), person)).unique().into_group_map();
    let (mut warnings, mut same) = (Vec::new(), Vec::new());
    let told = if by_name.is_empty() { Vec::new() } else { graph.subjects(rdf::TYPE, &iri(lore::Person))? };
    for person in told.into_iter().filter(|person| person.as_str().starts_with(DATA)) {
        let name = Story::of(graph).label(person.as_str())?;
        let Some((first, others)) = by_name.get(&key(&name)).and_then(|bearers| bearers.split_first()) else {
            continue;
        };
        let is_same = |a: &Term, b: &Term| !closure.matching([Some(a), Some(&same_as), Some(b)]).is_empty();
        let person = Term::from(person);
        if others.iter().all(|other| is_same(first, other)) {
            same.push([first.clone(), same_as.clone(), person]);
        } else if !others.iter().chain([first]).any(|bearer| is_same(bearer, &person)) {
            warnings.push(format!("several of your people are called {name}; say which is {person} with owl:sameAs"));
        }
    }
    closure.give("by their names", same);
    Ok(warnings)
}
