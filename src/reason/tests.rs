//! The closure against a naive twin, which is given the whole story and not a view of it.

use super::{Aligned, Closure, Statement, aligned::statement, named};
use itertools::Itertools;
use oxigraph::{
    io::{RdfFormat, RdfParser},
    model::{Quad, Term},
    store::Store,
};
use rustc_hash::FxHashSet;

fn quads(turtle: &str) -> Vec<Quad> {
    let prefixes = crate::graph::terms::PREFIXES.iter().map(|(name, iri)| format!("@prefix {name}: <{iri}> ."));
    let text = format!("{} @prefix : <urn:x:> . {turtle}", prefixes.format(" "));
    RdfParser::from_format(RdfFormat::Turtle).for_slice(&text).map(Result::unwrap).collect()
}

fn closure(turtle: &str) -> Closure {
    let mut closure = Closure::default();
    closure.give("here", quads(turtle).into_iter().map(statement));
    closure.complete().unwrap();
    closure
}

fn random_axiom(random: &mut fastrand::Rng) -> String {
    let [c, d, e] = [(); 3].map(|()| format!(":C{}", random.u8(..5)));
    let [p, q, r] = [(); 3].map(|()| format!(":p{}", random.u8(..4)));
    let [x, y] = [(); 2].map(|()| format!(":i{}", random.u8(..8)));
    match random.u8(..12) {
        0 => format!("{c} rdfs:subClassOf {d} ."),
        1 => format!("{c} owl:equivalentClass [ owl:intersectionOf ({d} {e}) ] ."),
        2 => format!("{c} owl:equivalentClass [ owl:onProperty {p} ; owl:someValuesFrom {d} ] ."),
        3 => format!("{c} rdfs:subClassOf [ owl:onProperty {p} ; owl:allValuesFrom {d} ] ."),
        4 => format!("{c} owl:equivalentClass [ owl:onProperty {p} ; owl:hasValue {x} ] ."),
        5 => format!("{p} owl:propertyChainAxiom ({q} [ owl:inverseOf {r} ]) ."),
        6 => format!("{p} a owl:TransitiveProperty ."),
        7 => format!("{p} rdfs:subPropertyOf {q} ."),
        8 => format!("{p} rdfs:domain {c} ."),
        9 => format!("{x} owl:sameAs {y} ."),
        10 => format!("{p} a owl:FunctionalProperty ."),
        _ => format!("{x} {p} {y} ."),
    }
}

#[test]
fn reading_the_story_on_demand_derives_what_reading_all_of_it_does() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut derived = 0;
    for _ in 0..150 {
        let mut fact = || match random.bool() {
            true => format!(":i{} a :C{} .", random.u8(..8), random.u8(..5)),
            false => format!(":i{} :p{} :i{} .", random.u8(..8), random.u8(..4), random.u8(..8)),
        };
        let story = quads(&(0..12).map(|_| fact()).join(" "));
        let axioms = quads(&(0..5).map(|_| random_axiom(&mut random)).join(" "));
        let store = Store::new().unwrap();
        store.extend(story.clone()).unwrap();
        let (mut lazy, mut naive) = (Closure::default(), Closure::default());
        lazy.include(Aligned::of(&store)).unwrap();
        naive.give("story", story.iter().cloned().map(statement));
        let [lazy, naive] = [lazy, naive].map(|mut closure| {
            closure.give("axioms", axioms.iter().cloned().map(statement));
            closure.complete().unwrap();
            closure.additions().unwrap().chain(story.iter().cloned().map(statement)).collect::<FxHashSet<Statement>>()
        });
        assert_eq!(lazy, naive, "{}", axioms.iter().join("\n"));
        derived += lazy.len().saturating_sub(story.len() + axioms.len());
    }
    assert!(derived > 1_000, "{derived}");
}

#[test]
fn each_kind_of_contradiction_is_found_once() {
    for (turtle, rule) in [
        (":C owl:disjointWith :D . :x a :C, :D .", "cax-dw"),
        ("[] a owl:AllDisjointClasses ; owl:members (:C :D :E) . :x a :C, :E .", "cax-dw"),
        (":C owl:complementOf :D . :x a :C, :D .", "cls-com"),
        (":p a owl:AsymmetricProperty . :x :p :y . :y :p :x .", "prp-asyp"),
        (":p a owl:FunctionalProperty . :x :p 1, 2 .", "prp-fp"),
        (":p rdfs:range xsd:nonNegativeInteger . :x :p -1 .", "prp-rng"),
        (":x a [ owl:onProperty :p ; owl:maxCardinality '0'^^xsd:nonNegativeInteger ] ; :p :y .", "cls-maxc1"),
    ] {
        assert_eq!(closure(turtle).violations.iter().map(|(_, step)| step.rule.name).collect_vec(), [rule], "{turtle}");
    }
    assert_eq!(
        closure(":p a owl:FunctionalProperty ; rdfs:range xsd:decimal . :x :p 1, 1.0, '01'^^xsd:int .")
            .violation_count(),
        0
    );
}

#[test]
fn a_restriction_may_name_a_datatype_or_any_thing() {
    let closure = closure(
        ":Counted owl:equivalentClass [ owl:onProperty :p ; owl:someValuesFrom xsd:integer ] .
         :Any owl:equivalentClass [ owl:onProperty :p ; owl:someValuesFrom owl:Thing ] . :x :p 1 . :y :p :z .",
    );
    let members = |class: &str| {
        let class = Term::from(oxigraph::model::NamedNode::new_unchecked(format!("urn:x:{class}")));
        closure
            .matching([None, Some(&named("rdf:type")), Some(&class)])
            .iter()
            .map(|it| it[0].to_string())
            .sorted()
            .join(" ")
    };
    assert_eq!([members("Counted"), members("Any")], ["<urn:x:x>", "<urn:x:x> <urn:x:y>"]);
}

#[test]
fn a_circular_list_is_refused() {
    let mut closure = Closure::default();
    closure.give("here", quads(":C owl:unionOf _:l . _:l rdf:first :D ; rdf:rest _:l .").into_iter().map(statement));
    assert!(closure.complete().unwrap_err().to_string().contains("circular"));
}
