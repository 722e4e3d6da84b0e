//! What a place's name says of its kind, and what pictures of each kind show.

use crate::{
    model::{Place, Term, lore, unaccented},
    narrate::{Occasion, words::mentions},
    ontology::Ontology,
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// A kind that maps often mark only as a vaguer one: a cathedral as any church, a palace as any attraction.
struct Refinement<'a> {
    kind: Term,
    vaguer: Vec<&'a str>,
    words: Vec<String>,
}

/// What the ontology says of the kinds of place, read once for all the sites.
pub struct Kinds<'a> {
    ontology: &'a Ontology,
    refinements: Vec<Refinement<'a>>,
    /// The words for kinds of place.
    common_words: FxHashSet<String>,
    /// The domain's prompts that describe pictures of each kind.
    prompts: FxHashMap<Term, Vec<usize>>,
}

impl<'a> Kinds<'a> {
    pub fn new(occasion: Occasion<'a>) -> Self {
        let ontology = occasion.ontology;
        let mut refinements = Vec::new();
        let mut common_words = FxHashSet::default();
        let mut prompts = FxHashMap::default();
        for kind in ontology.descendants(lore::Place) {
            let texts = ontology.values(&kind, lore::picturedAs);
            let own = texts.filter_map(|text| occasion.domain.prompt(text)).collect_vec();
            if !own.is_empty() {
                prompts.insert(kind.clone(), own);
            }
            let words = ontology.values(&kind, lore::nameWord).map(unaccented).collect_vec();
            common_words.extend(words.iter().cloned().chain([unaccented(ontology.label(&kind))]));
            let vaguer = ontology.values(&kind, lore::refines).collect_vec();
            if !vaguer.is_empty() {
                refinements.push(Refinement { kind, vaguer, words });
            }
        }
        Self { ontology, refinements, common_words, prompts }
    }

    /// The kinds that the map gives a place, and those that its name adds.
    pub fn of<'p>(&'p self, place: &'p Place) -> Vec<&'p Term> {
        let is_named = |refinement: &&Refinement| {
            place.categories.iter().any(|category| refinement.vaguer.contains(&category.iri()))
                && place.name.as_deref().is_some_and(|name| mentions(name, &refinement.words))
        };
        let named = self.refinements.iter().filter(is_named).map(|refinement| &refinement.kind);
        place.categories.iter().chain(named).collect()
    }

    /// Whether a word only says what kind of place something is.
    pub fn is_common_word(&self, word: &str) -> bool {
        self.common_words.contains(&unaccented(word))
    }

    /// The prompts of a kind, or else of its nearest superclass that has any.
    pub fn prompts(&self, kind: &Term) -> Option<&Vec<usize>> {
        self.ontology.ancestors(kind).iter().find_map(|ancestor| self.prompts.get(ancestor))
    }
}
