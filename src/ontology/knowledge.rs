//! All the loaded ontologies as one index of classes and annotations.

use super::{
    owl::{self, Annotation, Document, Restriction},
    shipped::shipped,
};
use crate::{
    lang::{Constraint, DescriptorType, Dimension, Mistake, Range, Rule, Vocabulary},
    model::{CORE, Language, Recurrence, Term, lore},
};
use anyhow::{Result, anyhow, bail};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{hash::Hash, path::Path, str::FromStr};

pub(super) const LABEL: &str = "http://www.w3.org/2000/01/rdf-schema#label";
const COMMENT: &str = "http://www.w3.org/2000/01/rdf-schema#comment";

/// The built-in ontologies and the user's.
#[derive(Debug)]
pub struct Ontology {
    /// The built-in documents, then the user's.
    pub documents: Vec<Document>,
    /// Imports that were not at hand.
    pub warnings: Vec<String>,
    /// The language of titles.
    pub language: Language,
    /// The classes that fall on certain days of the year.
    pub feasts: Vec<(Term, Recurrence)>,
    /// The user's facts with their consequences, for the user's own sources to query.
    pub facts: Vec<oxrdf::Triple>,
    ancestors: FxHashMap<Term, Vec<Term>>,
    /// The restrictions that each class states.
    restrictions: FxHashMap<Term, Vec<Restriction>>,
    /// Each subject's annotations, as (document, index in it).
    annotations: FxHashMap<Term, Vec<(usize, usize)>>,
}

impl Ontology {
    /// Loads the user's files beside the built-in ones. A file with a built-in ontology's IRI replaces it.
    pub fn load(files: &[impl AsRef<Path>]) -> Result<Self> {
        let (mut documents, mut warnings) = (shipped()?, Vec::new());
        for file in files {
            let loaded = owl::load(file.as_ref(), &documents.iter().collect_vec())?;
            warnings.extend(loaded.warnings);
            for document in loaded.documents {
                documents.retain(|old| old.name != document.name && (old.iri.is_none() || old.iri != document.iri));
                documents.push(document);
            }
        }
        let mut annotations: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (at, document) in documents.iter().enumerate() {
            for (index, annotation) in document.annotations.iter().enumerate() {
                annotations.entry(annotation.subject.clone()).or_default().push((at, index));
            }
        }
        let parents = documents
            .iter()
            .flat_map(|document| &document.subclasses)
            .map(|(child, parent)| (child, parent))
            .into_group_map();
        let classes = documents.iter().flat_map(|document| &document.classes).chain(parents.keys().copied());
        let ancestors = classes
            .map(|class| {
                (
                    class.clone(),
                    reachable(class, |term| parents.get(term).into_iter().flatten().map(|term| (*term).clone())),
                )
            })
            .collect();
        let mut restrictions: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for restriction in documents.iter().flat_map(|document| &document.restrictions) {
            restrictions.entry(restriction.class.clone()).or_default().push(restriction.clone());
        }
        let (language, feasts, facts) = Default::default();
        let ontology = Self { documents, warnings, language, feasts, facts, ancestors, restrictions, annotations };
        Ok(Self { feasts: ontology.read_feasts(), ..ontology })
    }

    /// The same knowledge, worded for a reader of some language.
    pub fn for_reader(self, language: Language) -> Self {
        Self { language, ..self }
    }

    /// The class and its superclasses, nearest first.
    pub fn ancestors<'a>(&'a self, class: &'a Term) -> &'a [Term] {
        self.ancestors.get(class).map_or(std::slice::from_ref(class), Vec::as_slice)
    }

    /// Whether the first class is the second or a subclass of it.
    pub fn is_a(&self, class: &Term, superclass: &Term) -> bool {
        self.ancestors(class).contains(superclass)
    }

    /// The class and its subclasses, sorted.
    pub fn descendants(&self, class: &Term) -> Vec<Term> {
        self.ancestors
            .iter()
            .filter(|(_, ancestors)| ancestors.contains(class))
            .map(|(term, _)| term.clone())
            .sorted()
            .collect()
    }

    /// The individuals of a class, sorted.
    pub fn instances(&self, class: &Term) -> Vec<Term> {
        let types = self.documents.iter().flat_map(|document| &document.types);
        types
            .filter(|(_, of)| self.is_a(of, class))
            .map(|(individual, _)| individual.clone())
            .sorted()
            .dedup()
            .collect()
    }

    /// The restrictions that a class states or inherits.
    pub fn restrictions<'a>(&'a self, class: &'a Term) -> impl Iterator<Item = &'a Restriction> {
        self.ancestors(class).iter().filter_map(|ancestor| self.restrictions.get(ancestor)).flatten()
    }

    /// A subject's annotations with one property, each with its document.
    pub fn annotations<'a>(
        &'a self,
        subject: &Term,
        property: &'a str,
    ) -> impl Iterator<Item = (&'a Document, &'a Annotation)> + use<'a> {
        let all = self.annotations.get(subject).into_iter().flatten();
        all.map(|&(at, index)| (&self.documents[at], &self.documents[at].annotations[index]))
            .filter(move |(_, annotation)| annotation.property.iri() == property)
    }

    /// The values of a subject's annotations with one property.
    pub fn values<'a>(&'a self, subject: &Term, property: &'a Term) -> impl Iterator<Item = &'a str> + use<'a> {
        self.annotations(subject, property.iri()).map(|(_, annotation)| annotation.value.as_str())
    }

    /// The value that the class or its nearest superclass gives.
    pub fn inherited<T: FromStr>(&self, class: &Term, property: &Term) -> Option<T> {
        self.ancestors(class).iter().find_map(|term| self.values(term, property).last()?.parse().ok())
    }

    /// Whether the class or a superclass says `true`.
    pub fn is_flagged(&self, class: &Term, property: &Term) -> bool {
        self.inherited(class, property).unwrap_or(false)
    }

    fn english(&self, subject: &Term, property: &'static str) -> Option<&str> {
        let foreign =
            |annotation: &&Annotation| annotation.language.as_ref().is_some_and(|language| !language.starts_with("en"));
        Some(&self.annotations(subject, property).map(|(_, annotation)| annotation).min_by_key(foreign)?.value)
    }

    /// The English label, or else the local name.
    pub fn label<'a>(&'a self, term: &'a Term) -> &'a str {
        self.english(term, LABEL).unwrap_or(term.name())
    }

    /// The English definition.
    pub fn definition(&self, term: &Term) -> Option<&str> {
        self.english(term, COMMENT)
    }

    /// The values that a descriptor type takes.
    pub fn range(&self, kind: &Term) -> Range {
        if let Some(class) = self.values(kind, lore::valueClass).next().map(Term::new) {
            return Range::Terms([self.descendants(&class), self.instances(&class)].concat());
        }
        self.inherited(kind, lore::dimension).map_or(Range::Text, Range::Number)
    }

    /// The names that constraints may use. Where two classes share a name, those that pass `prefer` win.
    pub fn vocabulary(&self, prefer: impl Fn(&Term) -> bool) -> Vocabulary {
        let mut events = self.descendants(lore::Event);
        events.sort_by_key(|class| !prefer(class));
        let descriptors = self
            .instances(lore::DescriptorType)
            .into_iter()
            .map(|term| DescriptorType { range: self.range(&term), term });
        Vocabulary { events, descriptors: descriptors.collect(), synonyms: self.synonyms() }
    }

    /// Parses a subject's annotations with one property, and reports a mistake with its file and line.
    pub(super) fn parse<T>(
        &self,
        subject: &Term,
        property: &Term,
        parse: impl Fn(&str) -> Result<T, Mistake>,
    ) -> Result<Vec<T>> {
        let one = |(document, annotation): (&Document, &Annotation)| {
            parse(&annotation.value)
                .map_err(|mistake| anyhow!(mistake.render(&document.name, annotation.line, &annotation.value)))
        };
        self.annotations(subject, property.iri()).map(one).collect()
    }

    /// Every entailment rule, with the individual that holds it.
    pub fn rules(&self, vocabulary: &Vocabulary) -> Result<Vec<(Term, Rule)>> {
        let mut rules = Vec::new();
        for holder in self.annotations.keys().sorted() {
            let parsed = self.parse(holder, lore::rule, |text| Rule::parse(text, vocabulary))?;
            rules.extend(parsed.into_iter().map(|rule| (holder.clone(), rule)));
        }
        Ok(rules)
    }

    /// Parses every constraint and rule, whether or not a domain uses it, and counts them.
    pub fn check(&self) -> Result<usize> {
        self.check_settings()?;
        let vocabulary = self.vocabulary(|_| true);
        let mut count = self.rules(&vocabulary)?.len();
        for subject in self.annotations.keys().sorted() {
            for property in [lore::requires, lore::expects] {
                count += self.parse(subject, property, |text| Constraint::parse(text, &vocabulary))?.len();
            }
        }
        Ok(count)
    }

    /// A setting that cannot be read would otherwise fall back on its superclass's without a word.
    fn check_settings(&self) -> Result<()> {
        let fault = |name: &str, value: &str| match name {
            "dimension" => {
                value.parse::<Dimension>().is_err().then_some("plain, duration, length, speed or temperature")
            }
            "falls" => {
                value.parse::<Recurrence>().is_err().then_some("a yearly date, such as `12-24 0..2` or `easter`")
            }
            _ if name.ends_with("Minutes") || name.ends_with("Metres") || ["draw", "cost"].contains(&name) => {
                let is_number = value.parse().is_ok_and(|number: f64| (0.0..f64::INFINITY).contains(&number));
                (!is_number).then_some("a plain number, 0 or more")
            }
            _ => None,
        };
        for document in &self.documents {
            for Annotation { subject, property, value, line, .. } in &document.annotations {
                if let Some(wanted) = property.iri().strip_prefix(CORE).and_then(|name| fault(name, value)) {
                    let (file, line) = (&document.name, line.iter().map(|line| format!(":{line}")).join(""));
                    bail!("{file}{line}: the lore:{property} of {subject} is `{value}`, and must be {wanted}");
                }
            }
        }
        Ok(())
    }
}

/// The start and all that it leads to, breadth first. Cycles are harmless.
pub(super) fn reachable<T: Clone + Eq + Hash, I: IntoIterator<Item = T>>(start: &T, next: impl Fn(&T) -> I) -> Vec<T> {
    let (mut found, mut seen) = (vec![start.clone()], FxHashSet::from_iter([start.clone()]));
    let mut at = 0;
    while let Some(item) = found.get(at) {
        let others = next(item);
        found.extend(others.into_iter().filter(|other| seen.insert(other.clone())));
        at += 1;
    }
    found
}
