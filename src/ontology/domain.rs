//! One kind of occasion, compiled for the ranker.

use super::{
    Ontology,
    knowledge::reachable,
    relations::{Relations, candidates, relate},
};
use crate::{
    cluster::Scale,
    lang::{Constraint, Rule, Vocabulary},
    model::{Metres, Term, lore},
};
use anyhow::Result;
use chrono::TimeDelta;
use itertools::Itertools;
use rustc_hash::FxHashSet;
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
    /// Whether it asks about the venue, or about words in a calendar or a caption.
    pub reads_names: bool,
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
    /// Whether the occasion has kinds of its own, and this one only as any trip does or by `lore:mayInclude`.
    pub is_incidental: bool,
}

/// The event classes of one kind of occasion.
#[derive(Debug)]
pub struct Domain {
    /// The occasion's class. Ordinary days have none.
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

    /// Compiles the domain of an occasion class, or without one that of ordinary days.
    pub fn compile(ontology: &Ontology, root: Option<&Term>) -> Result<Self> {
        let mut terms = vec![lore::Miscellaneous.clone()];
        terms.extend(candidates(ontology, root.unwrap_or(lore::Day)));
        Self::of_classes(ontology, root, &terms)
    }

    /// The classes of occasion, among which a found occasion's domain is chosen.
    pub fn of_occasions(ontology: &Ontology) -> Result<Self> {
        let roots = ontology.descendants(lore::Occasion).into_iter().filter(|root| root != lore::Occasion);
        Self::of_classes(ontology, None, &[lore::Miscellaneous.clone()].into_iter().chain(roots).collect_vec())
    }

    fn of_classes(ontology: &Ontology, root: Option<&Term>, terms: &[Term]) -> Result<Self> {
        let own: FxHashSet<_> = terms.iter().collect();
        let vocabulary = ontology.vocabulary(|class| own.contains(class));
        let relations = relate(ontology, root, terms);
        let compile = |(term, relations)| EventClass::compile(ontology, &vocabulary, term, relations);
        let mut classes: Vec<_> = terms.iter().zip(&relations).map(compile).try_collect()?;
        if root.is_none() {
            let day = EventClass::compile(ontology, &vocabulary, lore::Day, &Relations::default())?;
            classes[Self::MISCELLANEOUS].criteria.extend(day.criteria);
        }
        let kinds = kinds(&mut classes, &relations);
        let prompts = classes
            .iter()
            .flat_map(|class| &class.criteria)
            .flat_map(|criterion| criterion.constraint.formula.prompts());
        let prompts = prompts.map(String::from).sorted().dedup().collect();
        let usual = Scale::default();
        let number =
            |property| root.and_then(|root| ontology.inherited::<f64>(root, property)).filter(|number| *number > 0.0);
        let scale = Scale {
            time: number(lore::clusterMinutes).map_or(usual.time, minutes),
            space: number(lore::clusterMetres).map_or(usual.space, Metres),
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

    /// The kind that holds a class.
    pub fn kind_of(&self, class: &Term) -> Option<usize> {
        self.kinds.iter().position(|kind| kind.members.iter().any(|&member| self.classes[member].term == *class))
    }

    /// The class at the head of a kind.
    pub fn head(&self, kind: usize) -> &EventClass {
        &self.classes[self.kinds[kind].class]
    }
}

impl EventClass {
    fn compile(ontology: &Ontology, vocabulary: &Vocabulary, term: &Term, relations: &Relations) -> Result<Self> {
        let mut criteria = Vec::new();
        for owner in ontology.ancestors(term) {
            for (property, required) in [(lore::requires, true), (lore::expects, false)] {
                for constraint in ontology.parse(owner, property, |text| Constraint::parse(text, vocabulary))? {
                    let is_relative = constraint.formula.is_relative();
                    let is_visual = !constraint.formula.prompts().is_empty();
                    let is_name = |kind: &Term| [lore::place, lore::words, lore::entry].contains(&kind);
                    let reads_names = constraint.formula.descriptor_types().iter().any(is_name);
                    criteria.push(Arc::new(Criterion {
                        constraint,
                        required,
                        is_relative,
                        is_visual,
                        reads_names,
                        owner: owner.clone(),
                    }));
                }
            }
        }
        let tests = criteria.iter().flat_map(|criterion| criterion.constraint.formula.tests());
        let places = tests.filter(|(kind, _)| kind == lore::place).map(|(_, category)| category).unique().collect();
        Ok(Self {
            term: term.clone(),
            criteria,
            level: 2,
            finer: relations.finer.clone(),
            parts: relations.parts.clone(),
            places,
            pause: minutes(ontology.inherited(term, lore::pauseMinutes).unwrap_or(60.0)),
            reach: Metres(ontology.inherited(term, lore::reachMetres).unwrap_or(500.0)),
            limit: relations.limit,
        })
    }
}

/// Groups the classes into kinds, and gives each class its level.
fn kinds(classes: &mut [EventClass], relations: &[Relations]) -> Vec<Kind> {
    // A class that only groups its subclasses has nothing to be ranked by, so they compete in its place.
    let is_abstract = |at: &usize| classes[*at].criteria.is_empty() && classes[*at].parts.is_empty();
    let is_head = |at: &usize| !is_abstract(at) && relations[*at].parents.iter().all(is_abstract);
    let heads = (0..classes.len()).filter(|at| *at == Domain::MISCELLANEOUS || is_head(at)).collect_vec();
    let has_own = heads.iter().any(|&head| relations[head].is_own);
    let kind = |&class: &usize| {
        let members = reachable(&class, |&at| [&relations[at].finer[..], &relations[at].parts].concat());
        let is_member: FxHashSet<_> = members.iter().collect();
        for &member in &members {
            let parents = relations[member].parents.iter().filter(|parent| is_member.contains(parent));
            classes[member].level = parents.map(|&parent| classes[parent].level + 1).max().unwrap_or(2);
        }
        let later = reachable(&class, |&at| relations[at].later.clone());
        let before = later[1..].iter().filter_map(|other| heads.binary_search(other).ok()).sorted().collect();
        let is_incidental = has_own && class != Domain::MISCELLANEOUS && !relations[class].is_own;
        Kind { class, members, before, is_incidental }
    };
    heads.iter().map(kind).collect()
}

fn minutes(number: f64) -> TimeDelta {
    // A year bounds what a typing slip can do to date arithmetic.
    TimeDelta::seconds((number.clamp(0.0, 525_600.0) * 60.0) as i64)
}
