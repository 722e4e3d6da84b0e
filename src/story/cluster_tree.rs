//! Each device's cluster tree as RDF: the spatiotemporal tree over its stops, with each stop's sound clusters below it.

use crate::{
    cluster::Dendrogram,
    graph::{
        Quads,
        terms::{part, score},
    },
    model::lore,
    narrate::{Cluster, Occasion},
};
use itertools::Itertools;
use oxigraph::model::NamedNode;

/// Links a root event to the trees over its clusters, which come with their IRIs in the order of their stops.
pub fn write_cluster_trees(
    occasion: Occasion,
    root: &NamedNode,
    clusters: &[(&Cluster, NamedNode)],
    quads: &mut Quads,
) {
    let first = |cluster: &Cluster| &occasion.shots[cluster.shots[0]];
    let last = |cluster: &Cluster| &occasion.shots[cluster.shots[cluster.shots.len() - 1]];
    for roll in clusters.chunk_by(|a, b| first(a.0).device == first(b.0).device) {
        let stops = roll.chunk_by(|a, b| a.0.stop == b.0.stop).collect_vec();
        let gap = |(a, b): (&&[(&Cluster, _)], &&[(&Cluster, _)])| {
            occasion.domain.scale.spatiotemporal(last(a[a.len() - 1].0), first(b[0].0))
        };
        let tree =
            Dendrogram::new(vec![(); stops.len()], &stops.iter().tuple_windows().map(gap).collect_vec(), |(), ()| ());
        let (nodes, mut names) = (tree.nodes().collect_vec(), Vec::<NamedNode>::new());
        for &(node, children) in &nodes {
            let name = match (children, stops[node.range.start]) {
                (None, [(_, only)]) => only.clone(),
                (None, several) => {
                    let name = part(&several[0].1, "stop");
                    quads.about(&name).each(lore::branch, several.iter().map(|(_, cluster)| cluster.clone()));
                    name
                }
                (Some([left, right]), _) => {
                    // One merge, and no other, has this stop first on its right.
                    let name = part(&stops[nodes[right].0.range.start][0].1, "merge");
                    let height = node.height.is_finite().then(|| score(node.height));
                    quads
                        .about(&name)
                        .each(lore::branch, [left, right].map(|at| names[at].clone()))
                        .each(lore::height, height);
                    name
                }
            };
            names.push(name);
        }
        quads.about(root).each(lore::clusterTree, names.pop());
    }
}
