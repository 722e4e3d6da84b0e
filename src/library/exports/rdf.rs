//! The graph as RDF, in a file or on a server.

use super::{GraphStore, Library, Syntax};
use crate::{
    export::rdf::{self, Audience, Scope},
    graph::terms::{ALIASES, DATA, HYPOTHESES},
};
use anyhow::{Context, Result};
use itertools::Itertools;
use oxigraph::model::{GraphName, NamedNode};
use std::io::Write;

impl Library {
    /// Writes the graph, or the part of it that describes one event, in the same order every time.
    ///
    /// A syntax without named graphs gets the default graph, which is the story. In one that has them, the whole
    /// library is a backup for [`Library::import`], and an event comes with its alternatives. Only a backup
    /// quotes the calendar entries that lent no event its label.
    pub fn export_rdf(&self, syntax: Syntax, event: Option<&str>, out: &mut dyn Write) -> Result<()> {
        if syntax.has_graphs() && event.is_none() {
            return self.back_up(syntax, out);
        }
        let scope = self.scope(event)?;
        let names = [GraphName::DefaultGraph].into_iter().chain(syntax.has_graphs().then(|| HYPOTHESES.into()));
        let quads =
            names.map(|name| scope.quads(&self.graph, name, Audience::Others)).flatten_ok().map(Result::flatten);
        rdf::write(out, syntax, quads)
    }

    /// Replaces the story, the hypotheses and the aliases on a server, and returns each graph's name and size there.
    ///
    /// The story goes to `graph`, and the others below it. By default they have the names that the named queries use.
    pub fn publish(
        &self,
        store: &GraphStore,
        graph: Option<&str>,
        event: Option<&str>,
    ) -> Result<Vec<(String, usize)>> {
        graph.map(NamedNode::new).transpose().context("the graph's name must be an absolute IRI")?;
        let scope = self.scope(event)?;
        let mut sent = Vec::new();
        for (part, name) in
            [("story", GraphName::DefaultGraph), ("hypotheses", HYPOTHESES.into()), ("aliases", ALIASES.into())]
        {
            let target = match graph {
                None => format!("{DATA}graph:{part}"),
                Some(graph) if name.is_default_graph() => graph.to_owned(),
                Some(graph) => format!("{}/{part}", graph.trim_end_matches('/')),
            };
            self.progress.begin(&format!("Sending the {part}"), None);
            let count = store.replace(&target, scope.quads(&self.graph, name, Audience::Others)?);
            let count = count.with_context(|| format!("cannot publish <{target}>"))?;
            sent.push((target, count));
        }
        Ok(sent)
    }

    fn scope(&self, event: Option<&str>) -> Result<Scope> {
        self.ensure_screened()?;
        event.map_or(Ok(Scope::Everything), |event| Scope::of_event(&self.graph, &self.find_event(event)?.id))
    }
}
