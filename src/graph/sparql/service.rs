//! `SERVICE`, for queries that may go online.

use super::options::QueryError;
use anyhow::{Context, Result, bail};
use oxigraph::{
    model::NamedNode,
    sparql::{
        DefaultServiceHandler, QueryResults, QuerySolutionIter,
        results::{QueryResultsFormat, QueryResultsParser},
    },
};
use oxiri::Iri;
use spargebra::{Query, algebra::GraphPattern};
use std::{io::Read, time::Duration};
use ureq::tls::{RootCerts, TlsConfig};

const LARGEST_REPLY: u64 = 128 << 20;

/// Asks other endpoints by the SPARQL protocol.
pub struct Services {
    /// The longest that one request may take.
    pub timeout: Duration,
}

impl Services {
    fn ask(&self, address: &str, query: &Query) -> Result<QuerySolutionIter<'static>> {
        let config = ureq::Agent::config_builder()
            .user_agent(concat!("photolore/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            // A redirect would hand the question to a host that the user did not name.
            .max_redirects(0)
            .timeout_global(Some(self.timeout));
        let request = config.build().new_agent().post(address);
        let request = request.header("Accept", "application/sparql-results+json, application/sparql-results+xml");
        let mut reply = request.send_form([("query", query.to_string())])?;
        let format = reply.body().mime_type().and_then(QueryResultsFormat::from_media_type);
        let format = format.with_context(|| format!("it answered {} with no SPARQL results", reply.status()))?;
        let mut bytes = Vec::new();
        reply.body_mut().as_reader().take(LARGEST_REPLY + 1).read_to_end(&mut bytes)?;
        anyhow::ensure!(bytes.len() as u64 <= LARGEST_REPLY, "its reply is larger than {} MB", LARGEST_REPLY >> 20);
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
