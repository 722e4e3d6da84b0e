//! The graph as RDF, in a file or on a server.

use super::{
    GraphStore, backup, ensure_screened, inferred,
    rdf::{self, Audience, Scope, Syntax},
};
use crate::{
    graph::terms::{ALIASES, DATA, HYPOTHESES},
    story::Story,
    workspace::Workspace,
};
use anyhow::{Context, Result};
use itertools::Itertools;
use oxigraph::model::{GraphName, NamedNode};
use std::io::Write;

/// Writes the graph, or the part of it that describes one event. The whole, with its named graphs, is a backup.
pub fn export_rdf(workspace: &Workspace, syntax: Syntax, event: Option<&str>, out: &mut dyn Write) -> Result<()> {
    if syntax.has_graphs() && event.is_none() {
        return backup::back_up(workspace, syntax, out);
    }
    let scope = scope(workspace, event)?;
    let names = [GraphName::DefaultGraph].into_iter().chain(syntax.has_graphs().then(|| HYPOTHESES.into()));
    let quads =
        names.map(|name| scope.quads(&workspace.graph, name, Audience::Others)).flatten_ok().map(Result::flatten);
    rdf::write(out, syntax, quads)
}

/// Writes the story with the standard vocabularies, the user's facts and all that follows. It is never a backup.
pub fn export_inferred(workspace: &Workspace, syntax: Syntax, event: Option<&str>, out: &mut dyn Write) -> Result<()> {
    rdf::write(out, syntax, inferred::quads(&workspace.graph, &scope(workspace, event)?)?)
}

/// Replaces the story, the hypotheses and the aliases on a server, and returns each graph's name and size there.
pub fn publish(
    workspace: &Workspace,
    store: &GraphStore,
    graph: Option<&str>,
    event: Option<&str>,
) -> Result<Vec<(String, usize)>> {
    graph.map(NamedNode::new).transpose().context("the graph's name must be an absolute IRI")?;
    let scope = scope(workspace, event)?;
    let mut sent = Vec::new();
    for (part, name) in
        [("story", GraphName::DefaultGraph), ("hypotheses", HYPOTHESES.into()), ("aliases", ALIASES.into())]
    {
        let target = match graph {
            None => format!("{DATA}graph:{part}"),
            Some(graph) if name.is_default_graph() => graph.to_owned(),
            Some(graph) => format!("{}/{part}", graph.trim_end_matches('/')),
        };
        workspace.progress.begin(&format!("Sending the {part}"), None);
        let count = store.replace(&target, scope.quads(&workspace.graph, name, Audience::Others)?);
        let count = count.with_context(|| format!("cannot publish <{target}>"))?;
        sent.push((target, count));
    }
    Ok(sent)
}

fn scope(workspace: &Workspace, event: Option<&str>) -> Result<Scope> {
    ensure_screened(workspace)?;
    event.map_or(Ok(Scope::Everything), |event| {
        Scope::of_event(&workspace.graph, Story::of(&workspace.graph).find_event(event)?.id.as_str())
    })
}
