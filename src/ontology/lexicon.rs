//! The words of other languages that a `mentions` test also looks for, and the dates of feasts.

use super::Ontology;
use crate::model::{Recurrence, Term, lore, unaccented};
use itertools::Itertools;
use rustc_hash::FxHashMap;

impl Ontology {
    /// For the label of each `lore:Word`, its phrases. Everything is [`unaccented`].
    pub fn synonyms(&self) -> FxHashMap<String, Vec<String>> {
        let mut synonyms: FxHashMap<String, Vec<String>> = FxHashMap::default();
        for word in self.instances(lore::Word) {
            let lists = self.values(&word, lore::phrases).flat_map(|list| list.split(','));
            let phrases = lists.map(|phrase| unaccented(phrase.trim())).filter(|phrase| !phrase.is_empty());
            synonyms.entry(unaccented(self.label(&word))).or_default().extend(phrases.sorted().dedup());
        }
        synonyms
    }

    /// Each class that has `lore:falls`, with each of its dates.
    pub(super) fn read_feasts(&self) -> Vec<(Term, Recurrence)> {
        let all = self.documents.iter().flat_map(|document| &document.annotations);
        let dated = all.filter(|annotation| annotation.property == *lore::falls);
        dated.filter_map(|annotation| Some((annotation.subject.clone(), annotation.value.parse().ok()?))).collect()
    }
}
