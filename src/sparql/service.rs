//! `SERVICE`, for queries that may go online.

use super::options::QueryError;
use crate::http::{self, Address, CutShort};
use anyhow::{Context, Result, bail, ensure};
use oxigraph::{
    model::NamedNode,
    sparql::{
        DefaultServiceHandler, QueryResults, QuerySolutionIter,
        results::{QueryResultsFormat, QueryResultsParser},
    },
};
use oxiri::Iri;
use spargebra::{Query, algebra::GraphPattern};
use std::time::Duration;

const LARGEST_REPLY: usize = 128 << 20;

/// Asks other endpoints by the SPARQL protocol.
pub struct Services {
    /// The longest that one request may take.
    pub timeout: Duration,
}

impl Services {
    fn ask(&self, address: &str, query: &Query) -> Result<QuerySolutionIter<'static>> {
        let agent = address.parse::<Address>()?.agent()?.user_agent(http::user_agent_with_contact());
        let request = agent.timeout_global(Some(self.timeout)).build().new_agent().post(address);
        let request = request.header("Accept", "application/sparql-results+json, application/sparql-results+xml");
        let mut reply = request.send_form([("query", query.to_string())])?;
        CutShort::check(&reply)?;
        ensure!(reply.status().is_success(), "it answered {}", reply.status());
        let format = reply.body().mime_type().and_then(QueryResultsFormat::from_media_type);
        let format = format.with_context(|| format!("it answered {} with no SPARQL results", reply.status()))?;
        let bytes = http::body(&mut reply, LARGEST_REPLY)?;
        ensure!(bytes.len() <= LARGEST_REPLY, "its reply is larger than {} MB", LARGEST_REPLY >> 20);
        match QueryResultsParser::from_format(format).for_reader(std::io::Cursor::new(bytes))?.into() {
            QueryResults::Solutions(solutions) => Ok(solutions),
            _ => bail!("it answered with no rows"),
        }
    }
}

impl DefaultServiceHandler for Services {
    type Error = QueryError;

    fn handle(
        &self,
        name: &NamedNode,
        pattern: &GraphPattern,
        base: Option<&Iri<String>>,
    ) -> Result<QuerySolutionIter<'static>, QueryError> {
        let query = Query::Select { dataset: None, pattern: pattern.clone(), base_iri: base.cloned() };
        Ok(self.ask(name.as_str(), &query).map_err(|error| anyhow::anyhow!("SERVICE {name} failed: {error:#}"))?)
    }
}
