//! The agglomerative cluster tree over a sequence.
//!
//! The paper uses plain single linkage. Merging only neighbours in time keeps clusters from interleaving, and takes
//! O(n log n).

use std::ops::Range;

/// A cluster: a run of the sequence.
#[derive(Clone, Debug)]
pub struct Node<S> {
    /// The items that it holds.
    pub range: Range<usize>,
    /// The widest gap inside it.
    pub height: f64,
    /// What the caller keeps about it.
    pub summary: S,
    children: Option<[usize; 2]>,
}

/// What to do with a node on the way down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    /// Leave it, and all below it.
    Prune,
    /// Take it whole.
    Match,
    /// Look at its children. A leaf has none, and is left.
    Traverse,
}

/// The tree, stored with children before parents.
#[derive(Clone, Debug)]
pub struct Dendrogram<S> {
    nodes: Vec<Node<S>>,
}

impl<S> Dendrogram<S> {
    /// Builds the tree over the leaves, where `gaps[i]` lies between leaves `i` and `i + 1`.
    pub fn new(leaves: impl IntoIterator<Item = S>, gaps: &[f64], join: impl Fn(&S, &S) -> S) -> Self {
        let leaf = |(index, summary)| Node { range: index..index + 1, height: 0.0, summary, children: None };
        let mut nodes: Vec<_> = leaves.into_iter().enumerate().map(leaf).collect();
        debug_assert_eq!(gaps.len(), nodes.len().saturating_sub(1));
        let mut order: Vec<usize> = (0..gaps.len()).collect();
        // Equal gaps, as in a time lapse, merge pairwise and not one leaf at a time.
        order.sort_unstable_by(|&a, &b| {
            gaps[a].total_cmp(&gaps[b]).then_with(|| (a.trailing_ones(), a).cmp(&(b.trailing_ones(), b)))
        });
        // The cluster that starts or ends at each leaf. Entries inside a cluster go stale and are never read.
        let mut cluster_at: Vec<usize> = (0..nodes.len()).collect();
        for gap in order {
            let (left, right) = (cluster_at[gap], cluster_at[gap + 1]);
            let range = nodes[left].range.start..nodes[right].range.end;
            cluster_at[range.start] = nodes.len();
            cluster_at[range.end - 1] = nodes.len();
            let summary = join(&nodes[left].summary, &nodes[right].summary);
            nodes.push(Node { range, height: gaps[gap], summary, children: Some([left, right]) });
        }
        Self { nodes }
    }

    /// Each node, after its children, with the indexes of those in this list. The leaves come first and in order.
    pub fn nodes(&self) -> impl Iterator<Item = (&Node<S>, Option<[usize; 2]>)> {
        self.nodes.iter().map(|node| (node, node.children))
    }

    /// The matched nodes of a depth-first search, in sequence order. It is iterative: the depth can reach n.
    pub fn search(&self, mut visit: impl FnMut(&Node<S>) -> Visit) -> Vec<&Node<S>> {
        let mut pending: Vec<_> = self.nodes.last().into_iter().collect();
        let mut matched = Vec::new();
        while let Some(node) = pending.pop() {
            match (visit(node), node.children) {
                (Visit::Match, _) => matched.push(node),
                (Visit::Traverse, Some([left, right])) => pending.extend([&self.nodes[right], &self.nodes[left]]),
                _ => {}
            }
        }
        matched
    }

    /// The partition into the highest nodes that pass the test. A leaf always does.
    pub fn highest(&self, accept: impl Fn(&Node<S>) -> bool) -> Vec<Range<usize>> {
        let visit =
            |node: &Node<S>| if node.children.is_none() || accept(node) { Visit::Match } else { Visit::Traverse };
        self.search(visit).into_iter().map(|node| node.range.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_splits_at_exactly_the_wider_gaps() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let gaps: Vec<f64> = (0..random.usize(0..40)).map(|_| f64::from(random.u8(0..6))).collect();
            let tree = Dendrogram::new(vec![1; gaps.len() + 1], &gaps, |a, b| a + b);
            let starts: Vec<_> = tree.highest(|node| node.height <= 3.0).iter().map(|range| range.start).collect();
            let expected: Vec<_> = (0..=gaps.len()).filter(|&i| i == 0 || gaps[i - 1] > 3.0).collect();
            assert_eq!(starts, expected);
            assert!(tree.nodes.iter().all(|node| node.summary == node.range.len()));
        }
    }

    #[test]
    fn a_tree_as_deep_as_it_is_long_is_searched_without_recursion() {
        let gaps: Vec<f64> = (0..200_000).map(f64::from).collect();
        let tree = Dendrogram::new(vec![(); 200_001], &gaps, |(), ()| ());
        assert_eq!(tree.highest(|_| false).len(), 200_001);
    }

    #[test]
    fn equal_gaps_split_evenly() {
        let tree = Dendrogram::new(vec![(); 16], &[1.0; 15], |(), ()| ());
        assert_eq!(tree.highest(|node| node.range.len() <= 4), [0..4, 4..8, 8..12, 12..16]);
    }
}
