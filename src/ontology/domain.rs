//! One kind of occasion, compiled for the ranker.

use super::{
    Ontology,
    knowledge::reachable,
    owl::{Bound, Document},
};
use crate::{
    cluster::Scale,
    lang::{Constraint, Rule, Vocabulary},
    model::{Metres, Term, lore},
};
use anyhow::{Result, bail};
use chrono::TimeDelta;
use itertools::Itertools;
use std::sync::Arc;

/// A constraint as it applies to a class.
#[derive(Debug)]
pub struct Criterion {
    /// The constraint.
    pub constraint: Constraint,
    /// Whether it can veto the class.
    pub required: bool,
    /// Whether it mentions other events.
    pub is_relative: bool,
    /// Whether it asks what the pictures look like.
    pub is_visual: bool,
    /// The class that states it.
    pub owner: Term,
}

/// A class that a cluster may be tagged with. Other classes are given as indices into [`Domain::classes`].
#[derive(Debug)]
pub struct EventClass {
    /// The class.
    pub term: Term,
    /// Its own constraints and those of its superclasses.
    pub criteria: Vec<Arc<Criterion>>,
    /// The granularity score: its depth below the occasion, which has 1.
    pub level: usize,
    /// Its direct subclasses.
    pub finer: Vec<usize>,
    /// The classes of its direct sub-events.
    pub parts: Vec<usize>,
    /// The categories of venue that it expects.
    pub places: Vec<Term>,
    /// The longest time without a photo inside one event.
    pub pause: TimeDelta,
    /// The longest step between photos inside one event.
    pub reach: Metres,
    /// How many events of the class one parent may have.
    pub limit: Option<usize>,
}

/// A class directly below the occasion. Kinds compete with each other; finer classes and parts only within their kind.
#[derive(Debug)]
pub struct Kind {
    /// The class.
    pub class: usize,
    /// The class, its subclasses and its parts.
    pub members: Vec<usize>,
    /// The kinds that come after it.
    pub before: Vec<usize>,
}

/// The event classes of one kind of occasion.
#[derive(Debug)]
pub struct Domain {
    /// The occasion's class. Without one, everything is Miscellaneous.
    pub root: Option<Term>,
    /// The scale of the cluster tree.
    pub scale: Scale,
    /// The classes, Miscellaneous first.
    pub classes: Vec<EventClass>,
    /// The kinds, Miscellaneous first.
    pub kinds: Vec<Kind>,
    /// The entailment rules, each with the individual that holds it.
    pub rules: Vec<(Term, Rule)>,
    /// Everything that some class looks like, sorted.
    pub prompts: Vec<String>,
}

impl Domain {
    /// The index of Miscellaneous among both the classes and the kinds.
    pub const MISCELLANEOUS: usize = 0;

    /// Compiles the domain of an occasion class.
    pub fn compile(ontology: &Ontology, root: Option<&Term>) -> Result<Self> {
        let mut terms = vec![lore!("Miscellaneous").clone()];
        terms.extend(root.map(|root| candidates(ontology, root)).unwrap_or_default());
        Self::of_classes(ontology, root, &terms)
    }

    /// The classes of occasion, among which a found occasion's domain is chosen.
    pub fn of_occasions(ontology: &Ontology) -> Result<Self> {
        let roots = ontology.descendants(lore!("Occasion")).into_iter().filter(|root| root != lore!("Occasion"));
        Self::of_classes(ontology, None, &[lore!("Miscellaneous").clone()].into_iter().chain(roots).collect_vec())
    }

    fn of_classes(ontology: &Ontology, root: Option<&Term>, terms: &[Term]) -> Result<Self> {
        let vocabulary = ontology.vocabulary(|class| terms.contains(class));
        let mut classes: Vec<_> =
            terms.iter().map(|term| EventClass::compile(ontology, &vocabulary, term, root, terms)).try_collect()?;
        // A class that only groups its subclasses has nothing to be ranked by, so they compete in its place.
        let is_abstract = |class: &EventClass| class.criteria.is_empty() && class.parts.is_empty();
        let is_below = |at: usize| {
            classes.iter().any(|class| !is_abstract(class) && (class.finer.contains(&at) || class.parts.contains(&at)))
        };
        let heads = (0..classes.len())
            .filter(|&at| at == Self::MISCELLANEOUS || !(is_abstract(&classes[at]) || is_below(at)))
            .collect_vec();
        let mut kinds = Vec::new();
        for &class in &heads {
            let members = reachable(&class, |&at| [&classes[at].finer[..], &classes[at].parts].concat());
            for &member in &members {
                let parents = members
                    .iter()
                    .map(|&at| &classes[at])
                    .filter(|other| other.finer.contains(&member) || other.parts.contains(&member));
                classes[member].level = parents.map(|parent| parent.level + 1).max().unwrap_or(2);
            }
            let later = reachable(&terms[class], |term| {
                terms.iter().filter(|other| precedes(ontology, term, other)).cloned().collect_vec()
            });
            let before = heads.iter().positions(|&other| later[1..].contains(&terms[other])).collect();
            kinds.push(Kind { class, members, before });
        }
        let prompts = classes
            .iter()
            .flat_map(|class| &class.criteria)
            .flat_map(|criterion| criterion.constraint.formula.prompts());
        let prompts = prompts.map(String::from).sorted().dedup().collect();
        let usual = Scale::default();
        let number =
            |property| root.and_then(|root| ontology.inherited::<f64>(root, property)).filter(|number| *number > 0.0);
        let scale = Scale {
            time: number(lore!("clusterMinutes")).map_or(usual.time, minutes),
            space: number(lore!("clusterMetres")).map_or(usual.space, Metres),
        };
        Ok(Self { root: root.cloned(), scale, rules: ontology.rules(&vocabulary)?, classes, kinds, prompts })
    }

    /// Whether any constraint mentions other events.
    pub fn is_relative(&self) -> bool {
        self.classes.iter().flat_map(|class| &class.criteria).any(|criterion| criterion.is_relative)
    }

    /// Where a prompt is among [`Domain::prompts`].
    pub fn prompt(&self, text: &str) -> Option<usize> {
        self.prompts.binary_search_by(|other| other.as_str().cmp(text)).ok()
    }

    /// The class at the head of a kind.
    pub fn head(&self, kind: usize) -> &EventClass {
        &self.classes[self.kinds[kind].class]
    }
}

impl EventClass {
    fn compile(
        ontology: &Ontology,
        vocabulary: &Vocabulary,
        term: &Term,
        root: Option<&Term>,
        all: &[Term],
    ) -> Result<Self> {
        let mut criteria = Vec::new();
        for owner in ontology.ancestors(term) {
            for (property, required) in [(lore!("requires"), true), (lore!("expects"), false)] {
                for constraint in ontology.parse(owner, property, |text| Constraint::parse(text, vocabulary))? {
                    let is_relative = constraint.formula.is_relative();
                    let is_visual = !constraint.formula.prompts().is_empty();
                    criteria.push(Arc::new(Criterion {
                        constraint,
                        required,
                        is_relative,
                        is_visual,
                        owner: owner.clone(),
                    }));
                }
            }
        }
        let tests = criteria.iter().flat_map(|criterion| criterion.constraint.formula.tests());
        let places = tests.filter(|(kind, _)| kind == lore!("place")).map(|(_, category)| category).unique().collect();
        let is_finer = |class: &Term, than: &Term| ontology.is_a(class, than) && !ontology.is_a(than, class);
        let finer = all.iter().positions(|other| {
            is_finer(other, term) && !all.iter().any(|between| is_finer(other, between) && is_finer(between, term))
        });
        let is_part = |other: &Term| other != term && fillers(ontology, other, lore!("subeventOf")).contains(&term);
        let parts = all.iter().positions(|other| {
            is_part(other) && !all.iter().any(|coarser| is_finer(other, coarser) && is_part(coarser))
        });
        let limit = all.iter().chain(root).flat_map(|whole| ontology.restrictions(whole)).filter_map(|restriction| {
            match restriction.bound {
                Bound::AtMost(limit)
                    if restriction.property == *lore!("hasSubevent") && restriction.filler == *term =>
                {
                    Some(limit as usize)
                }
                _ => None,
            }
        });
        Ok(Self {
            term: term.clone(),
            criteria,
            level: 2,
            finer: finer.collect(),
            parts: parts.collect(),
            places,
            pause: minutes(ontology.inherited(term, lore!("pauseMinutes")).unwrap_or(60.0)),
            reach: Metres(ontology.inherited(term, lore!("reachMetres")).unwrap_or(500.0)),
            limit: limit.min(),
        })
    }
}

fn minutes(number: f64) -> TimeDelta {
    // A year bounds what a typing slip can do to date arithmetic.
    TimeDelta::seconds((number.clamp(0.0, 525_600.0) * 60.0) as i64)
}

fn fillers<'a>(ontology: &'a Ontology, class: &'a Term, property: &'a Term) -> impl Iterator<Item = &'a Term> {
    let some = ontology.restrictions(class).filter(|restriction| matches!(restriction.bound, Bound::Some));
    some.filter(move |restriction| restriction.property == *property).map(|restriction| &restriction.filler)
}

fn precedes(ontology: &Ontology, earlier: &Term, later: &Term) -> bool {
    fillers(ontology, earlier, lore!("before")).contains(later)
        || fillers(ontology, later, lore!("after")).contains(earlier)
}

/// The classes that the traversal reaches from the root: sub-events, and the neighbours that relations propose.
fn candidates(ontology: &Ontology, root: &Term) -> Vec<Term> {
    let events = ontology.descendants(lore!("Event"));
    let events = events.iter().filter(|class| !ontology.is_a(class, lore!("Occasion")));
    let wholes = events.map(|class| (class, fillers(ontology, class, lore!("subeventOf")).collect_vec())).collect_vec();
    let relates = |from: &Term, to: &Term| {
        ontology
            .restrictions(from)
            .any(|restriction| ontology.is_a(to, &restriction.filler) && restriction.filler != *lore!("Event"))
    };
    let visited = reachable(root, |visited| {
        let leads_to = |(class, wholes): &&(&Term, Vec<&Term>)| match wholes.as_slice() {
            [] => relates(visited, class) || relates(class, visited),
            wholes => wholes.iter().any(|whole| ontology.is_a(visited, whole)),
        };
        wholes.iter().filter(leads_to).map(|(class, _)| (*class).clone()).collect_vec()
    });
    visited.into_iter().skip(1).filter(|class| class != lore!("Miscellaneous")).sorted().collect()
}

impl Ontology {
    /// The occasion class that a document describes: its own most specific one, or else that of an import.
    pub fn root_of(&self, document: &Document) -> Result<Term> {
        let imported = |at: &usize| {
            self.documents
                .iter()
                .positions(|other| other.iri.as_ref().is_some_and(|iri| self.documents[*at].imports.contains(iri)))
                .collect_vec()
        };
        let start = self.documents.iter().position(|other| other.name == document.name);
        for at in start.map(|start| reachable(&start, imported)).unwrap_or_default() {
            let is_occasion = |class: &&Term| {
                self.is_a(class, lore!("Occasion")) && ![lore!("Occasion"), lore!("Trip")].contains(class)
            };
            let stated =
                self.documents[at].subclasses.iter().map(|(class, _)| class).filter(is_occasion).unique().collect_vec();
            let leaves = stated
                .iter()
                .filter(|class| !stated.iter().any(|other| self.is_a(other, class) && !self.is_a(class, other)))
                .collect_vec();
            match leaves.as_slice() {
                [] => {}
                [root] => return Ok((**root).clone()),
                several => bail!(
                    "{} describes several occasions ({}); give each a file",
                    self.documents[at].name,
                    several.iter().join(", ")
                ),
            }
        }
        bail!("{} describes no occasion: one class must be a subclass of lore:Occasion", document.name)
    }

    /// Every class of occasion with the document that states it, the most specific first.
    pub fn domains(&self) -> Vec<(&Document, Term)> {
        let is_occasion = |class: &&Term| self.is_a(class, lore!("Occasion")) && *class != lore!("Occasion");
        let stated = self.documents.iter().flat_map(|document| {
            document
                .subclasses
                .iter()
                .map(|(class, _)| class)
                .filter(is_occasion)
                .dedup()
                .map(move |class| (document, class.clone()))
        });
        stated.sorted_by_key(|(_, class)| std::cmp::Reverse(self.ancestors(class).len())).collect()
    }
}
