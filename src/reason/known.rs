//! The statements that the reasoner knows: those that it has been given or has derived, and those of the story.

use super::{Aligned, Statement, datatypes, named, normalised};
use crate::graph::terms::text;
use anyhow::Result;
use oxigraph::model::Term;
use rustc_hash::FxHashMap;
use std::{collections::BTreeSet, rc::Rc};

/// A pattern's size is counted no further than this.
const MOST_COUNTED: usize = 1_000;

/// The number of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TermId(u32);

/// A statement by the numbers of its terms.
pub type Ids = [TermId; 3];

/// The terms that some statements must have, by their numbers.
pub type Wanted = [Option<TermId>; 3];

#[derive(Default)]
pub struct Known {
    terms: Vec<Rc<Term>>,
    ids: FxHashMap<Rc<Term>, TermId>,
    /// The added statements, sorted from their subject, predicate and object on, so that any pattern is a range.
    orders: [BTreeSet<Ids>; 3],
    story: Option<Aligned>,
    /// What the story has answered, and the sizes of its patterns.
    answers: FxHashMap<Wanted, Rc<[Ids]>>,
    sizes: FxHashMap<Wanted, usize>,
}

/// The three in their cyclic order, starting at `first`.
fn turned<T: Copy>(three: [T; 3], first: usize) -> [T; 3] {
    std::array::from_fn(|at| three[(first + at) % 3])
}

impl Known {
    /// From now on the story's statements are known too.
    pub fn include(&mut self, story: Aligned) {
        self.story = Some(story);
    }

    pub fn id(&mut self, term: Term) -> TermId {
        let term = normalised(term);
        self.ids.get(&term).copied().unwrap_or_else(|| {
            let (term, id) = (Rc::new(term), TermId(self.terms.len() as u32));
            self.terms.push(term.clone());
            self.ids.insert(term, id);
            id
        })
    }

    pub fn named(&mut self, name: &str) -> TermId {
        self.id(named(name))
    }

    /// The number of a term that has been met.
    pub fn find(&self, term: &Term) -> Option<TermId> {
        self.ids.get(term).copied()
    }

    pub fn term(&self, id: TermId) -> &Term {
        &self.terms[id.0 as usize]
    }

    pub fn statement(&self, ids: Ids) -> Statement {
        ids.map(|id| self.term(id).clone())
    }

    /// Adds a statement. False if it had been added before.
    pub fn add(&mut self, statement: Ids) -> bool {
        (0..3).all(|first| self.orders[first].insert(turned(statement, first)))
    }

    /// The added statements that match.
    pub fn added(&self, wanted: Wanted) -> impl Iterator<Item = Ids> {
        let first = (0..3).find(|&at| wanted[at].is_some() && wanted[(at + 2) % 3].is_none()).unwrap_or(0);
        let bound = |open: u32| turned(wanted, first).map(|id| id.unwrap_or(TermId(open)));
        self.orders[first].range(bound(0)..=bound(u32::MAX)).map(move |&ids| turned(ids, 3 - first))
    }

    /// All that match. One that is both added and in the story comes twice.
    pub fn matching(&mut self, wanted: Wanted) -> Result<Vec<Ids>> {
        if let [Some(subject), Some(predicate), Some(object)] = wanted {
            let statement = [subject, predicate, object];
            return Ok(Vec::from_iter(self.holds(statement)?.then_some(statement)));
        }
        let told = self.told(wanted)?;
        Ok(self.added(wanted).chain(told.iter().copied()).collect())
    }

    pub fn holds(&mut self, statement: Ids) -> Result<bool> {
        Ok(self.orders[0].contains(&statement)
            || self.fits_datatype(statement) == Some(true)
            || self.is_told(statement)?)
    }

    /// For a statement that gives a literal a built-in datatype: whether that is right.
    pub fn fits_datatype(&self, [subject, predicate, object]: Ids) -> Option<bool> {
        let Term::Literal(literal) = self.term(subject) else { return None };
        let is_type = text(self.term(predicate)) == oxigraph::model::vocab::rdf::TYPE.as_str();
        datatypes::has_value(text(self.term(object)), literal).filter(|_| is_type)
    }

    /// Whether the story has a statement.
    pub fn is_told(&mut self, statement: Ids) -> Result<bool> {
        let wanted = statement.map(Some);
        if self.is_absent(wanted)? {
            return Ok(false);
        }
        Ok(self.story_matching(wanted).next().transpose()?.is_some())
    }

    /// How many statements match, up to a bound.
    pub fn size(&mut self, wanted: Wanted) -> Result<usize> {
        Ok(self.added(wanted).take(MOST_COUNTED).count() + self.size_in_story(wanted)?)
    }

    fn size_in_story(&mut self, wanted: Wanted) -> Result<usize> {
        if !self.sizes.contains_key(&wanted) && self.story.is_some() {
            let size = self.story_matching(wanted).take(MOST_COUNTED).try_fold(0, |size, it| it.map(|_| size + 1))?;
            self.sizes.insert(wanted, size);
        }
        Ok(self.sizes.get(&wanted).copied().unwrap_or(0))
    }

    /// Whether the story has nothing at all with the pattern's property or class, as with most of the user's.
    fn is_absent(&mut self, [_, predicate, object]: Wanted) -> Result<bool> {
        let Some(predicate) = predicate else { return Ok(self.story.is_none()) };
        let is_type = text(self.term(predicate)) == oxigraph::model::vocab::rdf::TYPE.as_str();
        Ok(self.size_in_story([None, Some(predicate), object.filter(|_| is_type)])? == 0)
    }

    fn told(&mut self, wanted: Wanted) -> Result<Rc<[Ids]>> {
        if self.is_absent(wanted)? {
            return Ok(Rc::default());
        }
        if !self.answers.contains_key(&wanted) {
            let found = self.story_matching(wanted).map(|statement| Ok(statement?.map(|term| self.id(term))));
            let found = found.collect::<Result<_>>()?;
            self.answers.insert(wanted, found);
        }
        Ok(self.answers[&wanted].clone())
    }

    fn story_matching(&self, wanted: Wanted) -> super::aligned::Found<Statement> {
        let pattern = wanted.map(|id| id.map(|id| self.term(id)));
        self.story.as_ref().map_or_else(super::aligned::none, |story| story.matching(pattern))
    }
}
