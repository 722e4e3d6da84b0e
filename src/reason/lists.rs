//! The rules of OWL 2 RL that range over the members of a list.

use super::{
    PastLimit,
    known::{Ids, Known, TermId},
    rule::{Atom, Conclusion, Rule, Slot},
};
use anyhow::{Result, ensure};
use itertools::Itertools;
use strum::VariantArray;

/// The most members of a list in an axiom. A circular list has more.
const LONGEST: usize = 2_000;

/// An axiom that has a list.
#[derive(Clone, Copy, Debug, strum::VariantArray)]
pub enum Construct {
    Intersection,
    Union,
    DisjointUnion,
    OneOf,
    Chain,
    Key,
    DisjointClasses,
    DisjointProperties,
    Different,
    Distinct,
}

impl Construct {
    /// The name of its rule, the property that leads to the list, and the class that its owner must have.
    fn spelling(self) -> (&'static str, &'static str, Option<&'static str>) {
        match self {
            Self::Intersection => ("cls-int1", "owl:intersectionOf", None),
            Self::Union => ("scm-uni", "owl:unionOf", None),
            Self::DisjointUnion => ("scm-uni", "owl:disjointUnionOf", None),
            Self::OneOf => ("cls-oo", "owl:oneOf", None),
            Self::Chain => ("prp-spo2", "owl:propertyChainAxiom", None),
            Self::Key => ("prp-key", "owl:hasKey", None),
            Self::DisjointClasses => ("cax-adc", "owl:members", Some("owl:AllDisjointClasses")),
            Self::DisjointProperties => ("prp-adp", "owl:members", Some("owl:AllDisjointProperties")),
            Self::Different => ("eq-diff2", "owl:members", Some("owl:AllDifferent")),
            Self::Distinct => ("eq-diff3", "owl:distinctMembers", Some("owl:AllDifferent")),
        }
    }

    /// The rules that find each construct.
    pub fn rules(known: &mut Known) -> Vec<Rule> {
        let (owner, list) = (Slot::Variable(0), Slot::Variable(1));
        let rule = |&construct: &Self| {
            let (name, property, class) = construct.spelling();
            let mut term = |name| Slot::Term(known.named(name));
            let mut premises = vec![[owner, term(property), list]];
            premises.extend(class.map(|class| [owner, term("rdf:type"), term(class)]));
            Rule { name, premises, conclusion: Conclusion::List(construct), variables: 2, axioms: Vec::new() }
        };
        Self::VARIANTS.iter().map(rule).collect()
    }

    /// The rules that one such axiom makes.
    pub fn expand(self, owner: TermId, list: TermId, axioms: &[Ids], known: &mut Known) -> Result<Vec<Rule>> {
        let (owner, members) = (Slot::Term(owner), members(list, known)?.into_iter().map(Slot::Term).collect_vec());
        let mut term = |name| Slot::Term(known.named(name));
        let (a, below, same) = (term("rdf:type"), term("rdfs:subClassOf"), term("owl:sameAs"));
        let (count, variable) = (members.len(), Slot::Variable);
        let rule = |name, premises: Vec<Atom>, atoms: Vec<Atom>| Rule {
            name,
            variables: if premises.is_empty() { 0 } else { count + 2 },
            premises,
            conclusion: Conclusion::Statements(atoms),
            axioms: axioms.to_vec(),
        };
        let name = self.spelling().0;
        let each =
            |name, atom: &dyn Fn(Slot) -> Atom| rule(name, Vec::new(), members.iter().map(|&it| atom(it)).collect());
        let apart = |property: Slot| {
            let pairs = members.iter().array_combinations().map(|[&a, &b]| [a, property, b]);
            rule(name, Vec::new(), pairs.collect())
        };
        let (x, y) = (variable(count), variable(count + 1));
        Ok(match self {
            _ if members.is_empty() => Vec::new(),
            Self::Intersection => vec![
                each("scm-int", &|class| [owner, below, class]),
                rule(name, members.iter().map(|&class| [x, a, class]).collect(), vec![[x, a, owner]]),
            ],
            Self::Union => vec![each(name, &|class| [class, below, owner])],
            Self::DisjointUnion => vec![each(name, &|class| [class, below, owner]), apart(term("owl:disjointWith"))],
            Self::OneOf => vec![each(name, &|member| [member, a, owner])],
            Self::Chain => {
                let steps = (0..count).map(|at| [variable(at), members[at], variable(at + 1)]);
                vec![rule(name, steps.collect(), vec![[variable(0), owner, variable(count)]])]
            }
            Self::Key => {
                let keyed = |thing| {
                    (0..count).map(|at| [thing, members[at], variable(at)]).chain([[thing, a, owner]]).collect_vec()
                };
                vec![rule(name, [keyed(x), keyed(y)].concat(), vec![[x, same, y]])]
            }
            Self::DisjointClasses => vec![apart(term("owl:disjointWith"))],
            Self::DisjointProperties => vec![apart(term("owl:propertyDisjointWith"))],
            Self::Different | Self::Distinct => vec![apart(term("owl:differentFrom"))],
        })
    }
}

fn members(mut list: TermId, known: &mut Known) -> Result<Vec<TermId>> {
    let (first, rest, mut members) = (known.named("rdf:first"), known.named("rdf:rest"), Vec::new());
    loop {
        let mut value =
            |property| anyhow::Ok(known.matching([Some(list), Some(property), None])?.first().map(|it| it[2]));
        let Some((member, next)) = value(first)?.zip(value(rest)?) else { return Ok(members) };
        members.push(member);
        ensure!(
            members.len() <= LONGEST,
            PastLimit(format!("a list in an axiom is circular, or longer than the limit of {LONGEST}"))
        );
        list = next;
    }
}
