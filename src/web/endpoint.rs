//! The SPARQL 1.1 protocol, and the descriptions of the service and its dataset.

use super::{
    App,
    keeper::Lease,
    message::{FORM, Fields, Reply, Request, refusal},
};
use crate::{
    export,
    library::query::{QueryOptions, Update, media_types, write_results},
    sparql::{function_names, named_or_literal, run_query, unknown_terms, with_stack},
};
use anyhow::{Result, ensure};
use oxigraph::{
    model::{BlankNode, GraphName, NamedNode, Term, Triple, vocab::rdf},
    sparql::QueryResults,
};
use percent_encoding::{CONTROLS, utf8_percent_encode};

pub const RDF_TYPES: [&str; 4] = ["text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json"];
const QUERY: &str = "application/sparql-query";
const UPDATE: &str = "application/sparql-update";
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
    pub(super) fn sparql(&self, request: &Request) -> Result<Reply> {
        let mut fields = Fields(request.query.0.clone());
        if request.is_post() {
            match request.content_type().as_str() {
                FORM => fields.0.extend(Fields::parse(&request.body()?).0),
                QUERY => fields.0.push(("query".to_owned(), request.body()?)),
                UPDATE => fields.0.push(("update".to_owned(), request.body()?)),
                _ => return Err(refusal(415, format!("A query is sent as {QUERY} or {FORM}."))),
            }
        }
        let address = address(request);
        if !fields.all("update").is_empty() {
            return self.update(request, &fields, address);
        }
        let query = match fields.all("query").as_slice() {
            [query] => query.clone(),
            [] if request.is_get() && request.is_from_browser() => return Ok(Reply::redirect("/query")),
            [] if request.is_get() => {
                return rdf(description(&address, self.guard.token().is_some())?, request.choose(&RDF_TYPES)?);
            }
            _ => return Err(refusal(400, "A request holds exactly one `query`.")),
        };
        let (_permit, lease) = (self.queries.take(), self.keeper.lease()?);
        let options = QueryOptions {
            default_graphs: fields.all("default-graph-uri").into_iter().filter(|iri| !iri.is_empty()).collect(),
            named_graphs: fields.all("named-graph-uri").into_iter().filter(|iri| !iri.is_empty()).collect(),
            base: Some(address),
            ..self.query_options(&lease)
        };
        let text = named_or_literal(&query)?;
        let results = run_query(&lease.site.workspace().graph, text, &options)?;
        // A link cannot set a header, so it names the type in its address.
        let named = media_types(&results).iter().copied().find(|kind| fields.text("accept") == Some(kind));
        // Gathered first, so that a limit met half way still gives its status and no partial answer.
        let mut body = Vec::new();
        let kind = match results {
            // The standard's CSV would let a caption run as a formula.
            QueryResults::Solutions(rows) if fields.text("accept") == Some("spreadsheet") => {
                export::write_spreadsheet(&mut body, rows).map(|()| "text/csv")?
            }
            results => {
                let kind = named.map_or_else(|| request.choose(media_types(&results)), Ok)?;
                write_results(&mut body, results, kind).map(|()| kind)?
            }
        };
        let warnings = with_stack(|| unknown_terms(&lease.site.workspace().graph, text))?;
        Ok(warned(Reply::new(kind, body), &warnings))
    }

    /// A server that has a token admits no request without it.
    fn update(&self, request: &Request, fields: &Fields, address: String) -> Result<Reply> {
        let closed = "This endpoint is read-only. It takes updates only from a client that shows the token of --token.";
        ensure!(self.guard.token().is_some(), refusal(400, closed));
        let (texts, one) = (fields.all("update"), "An update is one `update` in a POST, with no `query`.");
        ensure!(request.is_post() && texts.len() == 1 && fields.all("query").is_empty(), refusal(400, one));
        let options = QueryOptions {
            default_graphs: fields.all("using-graph-uri"),
            named_graphs: fields.all("using-named-graph-uri"),
            base: Some(address),
            limits: self.options.limits,
            online: self.options.online,
            ..QueryOptions::default()
        };
        let edit = self.open_to_write()?.update(Update::Remote(&texts[0]), &options)?;
        Ok(warned(Reply::new("text/plain", "").status(204), &edit.warnings))
    }

    pub(super) fn dataset(&self, request: &Request) -> Result<Reply> {
        let (_permit, lease) = (self.queries.take(), self.keeper.lease()?);
        let triples = export::describe_dataset(lease.site.workspace(), NamedNode::new(address(request)).ok())?;
        rdf(triples, request.choose(&RDF_TYPES)?)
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

fn address(request: &Request) -> String {
    format!("http://{}/sparql", request.header("Host").unwrap_or_default())
}

/// Results have no place for a warning, so it goes in a header, in ASCII.
fn warned(reply: Reply, warnings: &[String]) -> Reply {
    let text = utf8_percent_encode(&warnings.join(" | "), CONTROLS).to_string();
    if text.is_empty() { reply } else { reply.header("Photolore-Warning", &format!("{text:.2000}")) }
}

/// Triples, grouped by subject, in one of [`RDF_TYPES`].
pub fn rdf(triples: Vec<Triple>, media_type: &str) -> Result<Reply> {
    let (quads, mut body) =
        (triples.into_iter().map(|triple| Ok(triple.in_graph(GraphName::DefaultGraph))), Vec::new());
    export::rdf::write(&mut body, media_type.parse()?, quads)?;
    Ok(Reply::new(media_type, body))
}

fn description(address: &str, takes_updates: bool) -> Result<Vec<Triple>> {
    let term = |name: &str| NamedNode::new_unchecked([DESCRIPTION, name].concat());
    let format = |name: &str| NamedNode::new_unchecked(format!("http://www.w3.org/ns/formats/{name}"));
    let facts = [
        (rdf::TYPE.into_owned(), term("Service")),
        (term("endpoint"), NamedNode::new(address)?),
        (term("supportedLanguage"), term("SPARQL11Query")),
    ];
    let facts = facts
        .into_iter()
        .chain(takes_updates.then(|| (term("supportedLanguage"), term("SPARQL11Update"))))
        .chain(FORMATS.map(|name| (term("resultFormat"), format(name))))
        .chain(function_names().into_iter().map(|function| (term("extensionFunction"), function)));
    let service = BlankNode::new_unchecked("service");
    Ok(facts.map(|(predicate, object)| Triple::new(service.clone(), predicate, Term::from(object))).collect())
}
