//! Endpoints. Their answers are kept in the source's named graph, so that a run without the network still has them.

use crate::{
    graph::{
        Graph, Quads,
        terms::{COLUMN, minted},
    },
    http::CutShort,
    model::lore,
    sources::{
        ask::{Answer, Row},
        declaration::Source,
        online::Online,
    },
};
use anyhow::{Result, anyhow};
use oxigraph::model::{NamedNode, Variable};

const BATCH: usize = 100;

/// Batches of the rows, each with its answers or the reason that there are none.
pub fn ask(
    graph: &Graph,
    online: Option<&Online>,
    source: &Source,
    address: &str,
    rows: Vec<Row>,
) -> Vec<(Vec<Row>, Result<Vec<Answer>>)> {
    let node = |row: &Row| minted("answer", format!("{address} {}", source.question.key(row)));
    let (mut replies, mut new) = (Vec::new(), Vec::new());
    for row in rows {
        match recall(graph, source, &node(&row)).transpose() {
            Some(answer) => replies.push((vec![row], answer.map(|answer| vec![answer]))),
            None => new.push(row),
        }
    }
    let fetch = |batch: &[Row]| {
        let online = online.ok_or_else(|| anyhow!("it is an endpoint, which is asked only with --online"))?;
        source.question.ask_endpoint(batch, online, address)
    };
    // A LIMIT holds for each asking, and in standard SPARQL would hold for the whole batch.
    let size = if source.question.is_limited() { 1 } else { BATCH };
    let mut pending: Vec<&[Row]> = new.chunks(size).rev().collect();
    let mut fetched = Vec::new();
    while let Some(batch) = pending.pop() {
        match fetch(batch) {
            Err(error) if error.is::<CutShort>() && batch.len() > 1 => {
                let (first, second) = batch.split_at(batch.len() / 2);
                pending.extend([second, first]);
            }
            answers => fetched.push((batch.to_vec(), answers)),
        }
    }
    let answered =
        fetched.iter().filter_map(|(batch, answers)| Some(batch.iter().map(node).zip(answers.as_ref().ok()?)));
    if let Err(error) = keep(graph, source, answered.flatten().collect()) {
        fetched = vec![(new, Err(error))];
    }
    replies.extend(fetched);
    replies
}

fn recall(graph: &Graph, source: &Source, node: &NamedNode) -> Result<Option<Answer>> {
    let kept = graph.node_in(&source.graph(), node.as_str())?;
    let is_known = !kept.is_empty();
    let values = kept
        .0
        .into_iter()
        .filter_map(|(property, value)| Some((Variable::new(property.as_str().strip_prefix(COLUMN)?).ok()?, value)));
    Ok(is_known.then(|| Answer(values.collect())))
}

fn keep(graph: &Graph, source: &Source, answers: Vec<(NamedNode, &Answer)>) -> Result<()> {
    if answers.is_empty() {
        return Ok(());
    }
    let name = source.graph();
    let old = graph.store().quads_for_pattern(None, None, None, Some((&name).into()));
    let mut quads = Quads(old.collect::<Result<_, _>>()?);
    for (node, answer) in answers {
        let mut about = quads.within(name.clone(), &node);
        about.a(lore::Inquiry);
        for (variable, value) in &answer.0 {
            about.add(NamedNode::new(format!("{COLUMN}{}", variable.as_str()))?.as_ref(), value.clone());
        }
    }
    graph.replace_graph(&name, quads.0, Some("online"))
}
