//! A spanning forest over clusters, and exact inference on it.

/// Joins two nodes.
#[derive(Clone, Debug)]
pub struct Edge<T> {
    /// In a forest, the end that is nearer to the root.
    pub parent: usize,
    /// The other end.
    pub child: usize,
    /// What the caller keeps about it.
    pub value: T,
}

/// Edges that form no cycle.
#[derive(Clone, Debug)]
pub struct Forest<T> {
    /// Each node is a child at most once, and is so before it is a parent.
    pub edges: Vec<Edge<T>>,
    nodes: usize,
}

/// Which nodes are connected so far.
struct Components(Vec<usize>);

impl Components {
    fn root(&mut self, mut node: usize) -> usize {
        while self.0[node] != node {
            self.0[node] = self.0[self.0[node]];
            node = self.0[node];
        }
        node
    }

    /// False if the two were connected already.
    fn connect(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
        a != b
    }
}

impl<T> Forest<T> {
    /// Kruskal's algorithm: takes each edge in turn unless it closes a cycle, first those `among` the settled nodes and
    /// then the `rest`. The rest never connect two settled nodes.
    pub fn spanning(is_settled: &[bool], among: Vec<Edge<T>>, rest: Vec<Edge<T>>) -> Self {
        let nodes = is_settled.len();
        let mut components = Components((0..nodes).collect());
        let mut taken: Vec<_> = among.into_iter().filter(|edge| components.connect(edge.parent, edge.child)).collect();
        let settled: Vec<usize> = (0..nodes).filter(|&node| is_settled[node]).collect();
        for pair in settled.windows(2) {
            components.connect(pair[0], pair[1]);
        }
        taken.extend(rest.into_iter().filter(|edge| components.connect(edge.parent, edge.child)));
        Self { edges: rooted(nodes, taken, settled.into_iter().chain(0..nodes)), nodes }
    }

    /// The same forest with other values.
    pub fn map<U>(self, change: impl Fn(T) -> U) -> Forest<U> {
        let changed = |Edge { parent, child, value }| Edge { parent, child, value: change(value) };
        Forest { edges: self.edges.into_iter().map(changed).collect(), nodes: self.nodes }
    }

    /// For each node, the highest node that it reaches by edges that hold.
    pub fn tops(&self, holds: impl Fn(&T) -> bool) -> Vec<usize> {
        let mut tops: Vec<usize> = (0..self.nodes).collect();
        for edge in self.edges.iter().filter(|edge| holds(&edge.value)) {
            tops[edge.child] = tops[edge.parent];
        }
        tops
    }

    /// The probability of each node's states, by the sum-product algorithm, given their `odds` at each node alone.
    /// `carries` is the probability that a state carries on along an edge.
    pub fn marginals(&self, mut odds: Vec<Vec<f64>>, carries: impl Fn(&T, usize) -> f64) -> Vec<Vec<f64>> {
        odds.iter_mut().for_each(|odds| normalise(odds));
        let mut upward = Vec::with_capacity(self.edges.len());
        for edge in self.edges.iter().rev() {
            let ends: Vec<f64> = (0..odds[edge.child].len())
                .map(|state| (1.0 - carries(&edge.value, state)).max(f64::EPSILON))
                .collect();
            let message = passed(&odds[edge.child], &ends);
            multiply(&mut odds[edge.parent], &message);
            upward.push((message, ends));
        }
        for (edge, (message, ends)) in self.edges.iter().zip(upward.into_iter().rev()) {
            let without_child: Vec<f64> = odds[edge.parent].iter().zip(message).map(|(all, own)| all / own).collect();
            multiply(&mut odds[edge.child], &passed(&without_child, &ends));
        }
        odds
    }
}

/// Turns the edges of a forest away from its roots, which are the first of `starts` in each tree.
fn rooted<T>(nodes: usize, edges: Vec<Edge<T>>, starts: impl Iterator<Item = usize>) -> Vec<Edge<T>> {
    let mut touching = vec![Vec::new(); nodes];
    for (at, edge) in edges.iter().enumerate() {
        touching[edge.parent].push(at);
        touching[edge.child].push(at);
    }
    let mut unturned: Vec<_> = edges.into_iter().map(Some).collect();
    let mut turned = Vec::with_capacity(unturned.len());
    let mut pending = Vec::new();
    for start in starts {
        pending.push(start);
        while let Some(parent) = pending.pop() {
            for edge in touching[parent].iter().filter_map(|&at| unturned[at].take()) {
                let child = if edge.parent == parent { edge.child } else { edge.parent };
                turned.push(Edge { parent, child, value: edge.value });
                pending.push(child);
            }
        }
    }
    turned
}

/// What one end of an edge tells the other, given the probability that each state ends there. A state begins as readily
/// as it ends, or one that seldom ends would gather belief from no evidence at all.
fn passed(odds: &[f64], ends: &[f64]) -> Vec<f64> {
    let ended = odds.iter().zip(ends).map(|(odds, ends)| odds * ends).sum::<f64>() / ends.iter().sum::<f64>();
    odds.iter().zip(ends).map(|(odds, ends)| (1.0 - ends) * odds + ends * ended).collect()
}

fn multiply(odds: &mut [f64], factors: &[f64]) {
    odds.iter_mut().zip(factors).for_each(|(odds, factor)| *odds *= factor);
    normalise(odds);
}

fn normalise(odds: &mut [f64]) {
    let total: f64 = odds.iter().sum();
    odds.iter_mut().for_each(|odds| *odds /= total);
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    #[test]
    fn the_marginals_are_those_of_every_assignment_counted_out() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let odds = (0..5).map(|_| (0..3).map(|_| random.f64() + 0.01).collect_vec()).collect_vec();
            let edge =
                |_| Edge { parent: random.usize(..5), child: random.usize(..5), value: [(); 3].map(|()| random.f64()) };
            let forest = Forest::spanning(&[true; 5], (0..6).map(edge).collect(), Vec::new());
            let mut expected = vec![vec![0.0; 3]; 5];
            for states in (0..5).map(|_| 0..3).multi_cartesian_product() {
                let step = |edge: &Edge<[f64; 3]>| {
                    let (from, to, ends) = (states[edge.parent], states[edge.child], edge.value.map(|it| 1.0 - it));
                    f64::from(from == to) * edge.value[from] + ends[from] * ends[to] / ends.iter().sum::<f64>()
                };
                let own: f64 = (0..5).map(|node| odds[node][states[node]]).product();
                let joint = own * forest.edges.iter().map(step).product::<f64>();
                (0..5).for_each(|node| expected[node][states[node]] += joint);
            }
            expected.iter_mut().for_each(|odds| normalise(odds));
            let found = forest.marginals(odds, |carries, state| carries[state]);
            assert!(found.concat().iter().zip(expected.concat()).all(|(a, b)| (a - b).abs() < 1e-9));
        }
    }

    #[test]
    fn an_unsettled_node_is_no_bridge_between_settled_ones() {
        let edges = [(0, 2), (0, 1), (3, 0)].map(|(parent, child)| Edge { parent, child, value: () });
        let forest = Forest::spanning(&[false, true, true, false], Vec::new(), edges.into());
        assert_eq!(forest.tops(|()| true), [2, 1, 2, 2]);
    }
}
