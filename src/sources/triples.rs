//! Statements in memory, for the many small questions that a source is asked.
//!
//! oxrdf's `Dataset` looks a pattern up by one term only, so asking which kind of place has a tag would read every
//! feature with that tag, once for each of them.

use oxigraph::model::{Term, TripleRef};
use rustc_hash::FxHashMap;
use spareval::{InternalQuad, QueryableDataset};
use std::{convert::Infallible, sync::Arc};

/// A set of triples, as a default graph.
#[derive(Debug, Default)]
pub struct Triples {
    terms: Vec<Arc<Term>>,
    numbers: FxHashMap<Arc<Term>, u32>,
    /// The triples sorted from their subject, predicate and object on, so that any pattern is a range of one list.
    orders: [Vec<[u32; 3]>; 3],
}

/// A term during a query.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Id {
    Known(u32),
    /// One that no triple has.
    Other(Arc<Term>),
}

impl<'a> FromIterator<TripleRef<'a>> for Triples {
    fn from_iter<I: IntoIterator<Item = TripleRef<'a>>>(triples: I) -> Self {
        let (mut terms, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut number = |term: Term| {
            numbers.get(&term).copied().unwrap_or_else(|| {
                let (term, next) = (Arc::new(term), terms.len() as u32);
                terms.push(term.clone());
                numbers.insert(term, next);
                next
            })
        };
        let spelt = |triple: TripleRef| [triple.subject.into(), triple.predicate.into(), triple.object.into()];
        let all: Vec<_> = triples.into_iter().map(|triple| spelt(triple).map(&mut number)).collect();
        let orders = std::array::from_fn(|first| {
            let mut order: Vec<_> = all.iter().map(|&triple| turned(triple, first)).collect();
            order.sort_unstable();
            order.dedup();
            order
        });
        Self { terms, numbers, orders }
    }
}

/// The three in their cyclic order, starting at `first`.
fn turned<T: Copy>(triple: [T; 3], first: usize) -> [T; 3] {
    std::array::from_fn(|at| triple[(first + at) % 3])
}

impl Triples {
    /// Which order has the pattern's terms in front, and the part of it that matches.
    fn matching(&self, pattern: [Option<&Id>; 3]) -> (usize, &[[u32; 3]]) {
        let first = (0..3).find(|&at| pattern[at].is_some() && pattern[(at + 2) % 3].is_none()).unwrap_or(0);
        let mut range = &self.orders[first][..];
        for (at, id) in turned(pattern, first).into_iter().flatten().enumerate() {
            let Id::Known(number) = id else { return (first, &[]) };
            range = &range[range.partition_point(|triple| triple[at] < *number)..];
            range = &range[..range.partition_point(|triple| triple[at] == *number)];
        }
        (first, range)
    }
}

impl<'a> QueryableDataset<'a> for &'a Triples {
    type InternalTerm = Id;
    type Error = Infallible;

    fn internal_quads_for_pattern(
        &self,
        subject: Option<&Id>,
        predicate: Option<&Id>,
        object: Option<&Id>,
        graph_name: Option<Option<&Id>>,
    ) -> impl Iterator<Item = Result<InternalQuad<Id>, Infallible>> + use<'a> {
        let (first, range) = Triples::matching(self, [subject, predicate, object]);
        let range = if graph_name == Some(None) { range } else { &[] };
        range.iter().map(move |&triple| {
            let [subject, predicate, object] = turned(triple, 3 - first).map(Id::Known);
            Ok(InternalQuad { subject, predicate, object, graph_name: None })
        })
    }

    fn internalize_term(&self, term: Term) -> Result<Id, Infallible> {
        Ok(self.numbers.get(&term).copied().map_or_else(|| Id::Other(term.into()), Id::Known))
    }

    fn externalize_term(&self, id: Id) -> Result<Term, Infallible> {
        Ok(match id {
            Id::Known(number) => Term::clone(&self.terms[number as usize]),
            Id::Other(term) => Arc::unwrap_or_clone(term),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::{Itertools, iproduct};
    use oxigraph::model::{NamedNode, Triple};

    #[test]
    fn every_pattern_finds_what_a_scan_would() {
        let (mut random, node) = (fastrand::Rng::with_seed(1), |n: u8| NamedNode::new_unchecked(format!("urn:{n}")));
        let all = (0..40).map(|_| [(); 3].map(|()| random.u8(..4))).collect_vec();
        let owned = all.iter().map(|&[s, p, o]| Triple::new(node(s), node(p), node(o))).collect_vec();
        let triples = &owned.iter().map(Triple::as_ref).collect::<Triples>();
        let id = |n| triples.internalize_term(node(n).into()).unwrap();
        let choices = || (0..5).map(Some).chain([None]);
        for pattern in iproduct!(choices(), choices(), choices()).map(<[_; 3]>::from) {
            let [s, p, o] = pattern.map(|n| n.map(id));
            let found = triples.internal_quads_for_pattern(s.as_ref(), p.as_ref(), o.as_ref(), Some(None));
            let found = found.flatten().map(|quad| [quad.subject, quad.predicate, quad.object]).counts();
            let fits = |triple: &&[u8; 3]| (0..3).all(|at| pattern[at].is_none_or(|n| n == triple[at]));
            assert!(found == all.iter().filter(fits).unique().map(|triple| triple.map(id)).counts(), "{pattern:?}");
        }
    }
}
