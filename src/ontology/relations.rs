//! Which event classes an occasion has, and how they stand to each other.

use super::{Ontology, knowledge::reachable, owl::Bound};
use crate::model::{Term, lore};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// How one of some classes stands to the others, which are given by their indices in ascending order.
#[derive(Clone, Default)]
pub(super) struct Relations {
    /// Its direct subclasses.
    pub finer: Vec<usize>,
    /// The classes of its direct sub-events.
    pub parts: Vec<usize>,
    /// The classes of which it is one or the other.
    pub parents: Vec<usize>,
    /// How many events of the class one parent may have.
    pub limit: Option<usize>,
    /// The classes that are stated to come after it, in any order.
    pub later: Vec<usize>,
    /// Whether it belongs to this occasion, and not to every trip.
    pub is_own: bool,
}

/// The relations of each class. The root, which is not among them, may set limits.
pub(super) fn relate(ontology: &Ontology, root: Option<&Term>, terms: &[Term]) -> Vec<Relations> {
    let index: FxHashMap<&Term, usize> = terms.iter().zip(0..).collect();
    let stated = |at: usize, property| {
        let found = fillers(ontology, &terms[at], property).filter_map(|filler| index.get(filler).copied());
        found.filter(|&other| other != at).unique().collect_vec()
    };
    let above = |term: &Term| {
        let proper = ontology.ancestors(term).iter().filter(|ancestor| !ontology.is_a(ancestor, term));
        proper.filter_map(|ancestor| index.get(ancestor).copied()).collect_vec()
    };
    let coarser = terms.iter().map(above).collect_vec();
    let wholes = (0..terms.len()).map(|at| stated(at, lore::subeventOf)).collect_vec();
    let mut all = vec![Relations::default(); terms.len()];
    for at in 0..terms.len() {
        // What a class has only through one of its superclasses is not direct.
        let direct = |links: &[Vec<usize>]| {
            let is_direct = |other: &usize| !coarser[at].iter().any(|&between| links[between].contains(other));
            links[at].iter().copied().filter(is_direct).collect_vec()
        };
        let (superclasses, wholes) = (direct(&coarser), direct(&wholes));
        superclasses.iter().for_each(|&parent| all[parent].finer.push(at));
        wholes.iter().for_each(|&parent| all[parent].parts.push(at));
        all[at].parents = superclasses.into_iter().chain(wholes).sorted().collect();
        all[at].is_own = root.is_some_and(|root| is_own(ontology, root, &terms[at]));
        all[at].later.extend(stated(at, lore::before));
        stated(at, lore::after).into_iter().for_each(|earlier| all[earlier].later.push(at));
    }
    for restriction in terms.iter().chain(root).flat_map(|whole| ontology.restrictions(whole)) {
        if let (Bound::AtMost(limit), Some(&at)) = (restriction.bound, index.get(&restriction.filler))
            && restriction.property == *lore::hasSubevent
        {
            all[at].limit = all[at].limit.into_iter().chain([limit as usize]).min();
        }
    }
    all
}

fn is_own(ontology: &Ontology, root: &Term, class: &Term) -> bool {
    let is_of_any_trip = fillers(ontology, class, lore::subeventOf).any(|whole| whole == lore::Trip);
    !is_of_any_trip && !is_included(ontology, root, class) && class != lore::Miscellaneous
}

/// Whether an occasion or one of its superclasses names the class, or one above it, with `lore:mayInclude`.
fn is_included(ontology: &Ontology, root: &Term, class: &Term) -> bool {
    let mut named = ontology.ancestors(root).iter().flat_map(|whole| ontology.values(whole, lore::mayInclude));
    named.any(|iri| ontology.is_a(class, &Term::new(iri)))
}

/// The classes that the traversal reaches from the root: sub-events, and the neighbours that relations propose.
pub(super) fn candidates(ontology: &Ontology, root: &Term) -> Vec<Term> {
    let events = ontology.descendants(lore::Event);
    // The classes that follow from being a given class, and those that follow from being related to it.
    let (mut by_class, mut by_relation) = (Vec::new(), Vec::new());
    for class in events.iter().filter(|class| !ontology.is_a(class, lore::Occasion)) {
        let mut wholes = fillers(ontology, class, lore::subeventOf).peekable();
        if wholes.peek().is_some() {
            by_class.extend(wholes.map(|whole| (whole, class)));
        } else {
            by_class.extend(neighbours(ontology, class).map(|other| (other, class)));
            by_relation.extend(ontology.ancestors(class).iter().map(|ancestor| (ancestor, class)));
        }
    }
    by_class.extend(events.iter().filter(|class| is_included(ontology, root, class)).map(|class| (root, class)));
    let [by_class, by_relation] = [by_class, by_relation].map(|pairs| pairs.into_iter().into_group_map());
    let visited = reachable(&root, |&visited| {
        let own = ontology.ancestors(visited).iter().filter_map(|ancestor| by_class.get(ancestor));
        own.chain(neighbours(ontology, visited).filter_map(|other| by_relation.get(other)))
            .flatten()
            .copied()
            .collect_vec()
    });
    visited.into_iter().skip(1).filter(|class| *class != lore::Miscellaneous).cloned().sorted().collect()
}

/// The classes in a class's restrictions, but for the one that every event has.
fn neighbours<'a>(ontology: &'a Ontology, class: &'a Term) -> impl Iterator<Item = &'a Term> {
    ontology.restrictions(class).map(|restriction| &restriction.filler).filter(|filler| *filler != lore::Event)
}

fn fillers<'a>(ontology: &'a Ontology, class: &'a Term, property: &'a Term) -> impl Iterator<Item = &'a Term> {
    let some = ontology.restrictions(class).filter(|restriction| matches!(restriction.bound, Bound::Some));
    some.filter(move |restriction| restriction.property == *property).map(|restriction| &restriction.filler)
}
