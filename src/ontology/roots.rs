//! Which classes of occasion the documents describe.

use super::{Ontology, knowledge::reachable, owl::Document};
use crate::model::{Term, lore};
use anyhow::{Result, bail};
use itertools::Itertools;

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
            let is_occasion =
                |class: &&Term| self.is_a(class, lore::Occasion) && ![lore::Occasion, lore::Trip].contains(class);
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
        let is_occasion = |class: &&Term| self.is_a(class, lore::Occasion) && *class != lore::Occasion;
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
