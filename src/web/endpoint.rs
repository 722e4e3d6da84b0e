//! The SPARQL 1.1 protocol for queries, and the service description.

use super::{
    App,
    keeper::Lease,
    message::{FORM, Fields, Reply, Request, refusal},
};
use crate::{
    export,
    library::query::{QueryOptions, media_types, write_results},
    sparql::{function_names, named_or_literal, run_query},
};
use anyhow::{Result, ensure};
use oxigraph::model::{BlankNode, GraphName, NamedNode, Term, Triple, vocab::rdf};

pub const RDF_TYPES: [&str; 4] = ["text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json"];
const QUERY: &str = "application/sparql-query";
const READ_ONLY: &str = "This endpoint is read-only.";
const DESCRIPTION: &str = "http://www.w3.org/ns/sparql-service-description#";
const FORMATS: [&str; 8] = [
    "SPARQL_Results_JSON",
    "SPARQL_Results_XML",
    "SPARQL_Results_CSV",
    "SPARQL_Results_TSV",
    "Turtle",
    "N-Triples",
    "RDF_XML",
    "JSON-LD",
];

impl App {
    pub(super) fn sparql(&self, request: &mut Request) -> Result<Reply> {
        let mut fields = Fields(request.query.0.clone());
        if request.is_post() {
            match request.content_type().as_str() {
                FORM => fields.0.extend(Fields::parse(&request.body()?).0),
                QUERY => fields.0.push(("query".to_owned(), request.body()?)),
                "application/sparql-update" => return Err(refusal(400, READ_ONLY)),
                _ => return Err(refusal(415, format!("A query is sent as {QUERY} or {FORM}."))),
            }
        }
        ensure!(fields.all("update").is_empty(), refusal(400, READ_ONLY));
        let address = format!("http://{}/sparql", request.header("Host").unwrap_or_default());
        let query = match fields.all("query").as_slice() {
            [query] => query.clone(),
            [] if request.is_get() && request.is_from_browser() => return Ok(Reply::redirect("/query")),
            [] if request.is_get() => return rdf(description(&address)?, request.choose(&RDF_TYPES)?),
            _ => return Err(refusal(400, "A request holds exactly one `query`.")),
        };
        let (_permit, lease) = (self.queries.take(), self.keeper.lease()?);
        let options = QueryOptions {
            default_graphs: fields.all("default-graph-uri").into_iter().filter(|iri| !iri.is_empty()).collect(),
            named_graphs: fields.all("named-graph-uri").into_iter().filter(|iri| !iri.is_empty()).collect(),
            base: Some(address),
            ..self.query_options(&lease)
        };
        let results = run_query(&lease.site.workspace().graph, named_or_literal(&query)?, &options)?;
        // A link cannot set a header, so it names the type in its address.
        let named = media_types(&results).iter().copied().find(|kind| fields.text("accept") == Some(kind));
        let kind = named.map_or_else(|| request.choose(media_types(&results)), Ok)?;
        // Gathered first, so that a limit met half way still gives its status and no partial answer.
        let mut body = Vec::new();
        write_results(&mut body, results, kind)?;
        Ok(Reply::new(kind, body))
    }

    pub(super) fn query_options(&self, lease: &Lease) -> QueryOptions {
        QueryOptions {
            limits: self.options.limits,
            cancel: lease.cancel.clone(),
            online: self.options.online,
            ..QueryOptions::default()
        }
    }
}

/// Triples, grouped by subject, in one of [`RDF_TYPES`].
pub fn rdf(triples: Vec<Triple>, media_type: &str) -> Result<Reply> {
    let (quads, mut body) =
        (triples.into_iter().map(|triple| Ok(triple.in_graph(GraphName::DefaultGraph))), Vec::new());
    export::rdf::write(&mut body, media_type.parse()?, quads)?;
    Ok(Reply::new(media_type, body))
}

fn description(address: &str) -> Result<Vec<Triple>> {
    let term = |name: &str| NamedNode::new_unchecked([DESCRIPTION, name].concat());
    let format = |name: &str| NamedNode::new_unchecked(format!("http://www.w3.org/ns/formats/{name}"));
    let facts = [
        (rdf::TYPE.into_owned(), term("Service")),
        (term("endpoint"), NamedNode::new(address)?),
        (term("supportedLanguage"), term("SPARQL11Query")),
    ];
    let facts = facts
        .into_iter()
        .chain(FORMATS.map(|name| (term("resultFormat"), format(name))))
        .chain(function_names().into_iter().map(|function| (term("extensionFunction"), function)));
    let service = BlankNode::new_unchecked("service");
    Ok(facts.map(|(predicate, object)| Triple::new(service.clone(), predicate, Term::from(object))).collect())
}
