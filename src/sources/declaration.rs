//! A source as its RDF declaration describes it.

use super::{
    ContextKind,
    ask::{FEATURE, Question},
    import::rdf_format,
    mapping::Mapping,
};
use crate::{
    graph::terms::{minted, read_geometry},
    lang::Range,
    model::{Metres, Term, lore},
    ontology::{Ontology, owl},
    sparql::source_query,
};
use anyhow::{Context, Result, anyhow, bail, ensure};
use chrono::NaiveDate;
use oxigraph::model::NamedNode;
use std::{
    fs,
    ops::RangeInclusive,
    path::{Path, PathBuf},
    str::FromStr,
};

/// Where a source's data is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Data {
    /// Its query computes the answer.
    None,
    /// In the context files of one kind.
    Contexts(ContextKind),
    /// In a file of its own.
    File(PathBuf),
    /// Behind a SPARQL endpoint.
    Endpoint(String),
}

/// One entry of the bucket.
#[derive(Debug)]
pub struct Source {
    pub term: Term,
    pub inputs: Vec<Term>,
    pub outputs: Vec<(Term, Range)>,
    pub data: Data,
    pub question: Question,
    /// The properties that its data must have, if its query was made from a mapping.
    pub needed: Vec<NamedNode>,
    pub reliability: f64,
    pub cost: f64,
    /// How far from a stop a feature still counts.
    pub reach: Metres,
    pub area: Option<geo::Geometry>,
    pub days: RangeInclusive<NaiveDate>,
}

impl Source {
    /// Every declared source that has a query, cheapest first.
    pub fn all(ontology: &Ontology) -> Result<Vec<Self>> {
        let mut sources = Vec::new();
        for term in ontology.instances(lore::Source) {
            let place = || format!("{}: in the source {term}", file_of(ontology, &term).display());
            sources.extend(Self::read(ontology, &term).with_context(place)?);
        }
        sources.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        Ok(sources)
    }

    fn read(ontology: &Ontology, term: &Term) -> Result<Option<Self>> {
        let text = |property: &'static Term| ontology.values(term, property).next();
        let written = written_query(ontology, term)?;
        if written.is_none() && is_built_in(term) {
            return Ok(None);
        }
        let known = ontology.instances(lore::DescriptorType);
        let types = |property: &'static Term| {
            let check = |kind: Term| {
                if known.contains(&kind) {
                    Ok(kind)
                } else {
                    Err(anyhow!("its {property} <{}> is not declared as a lore:DescriptorType", kind.iri()))
                }
            };
            ontology.values(term, property).map(Term::new).map(check).collect::<Result<Vec<_>>>()
        };
        let (inputs, outputs) = (types(lore::input)?, types(lore::output)?);
        ensure!(!inputs.is_empty() && !outputs.is_empty(), "it needs at least one lore:input and one lore:output");
        let data = match (text(lore::data), text(lore::endpoint)) {
            (Some(_), Some(_)) => bail!("it has both lore:data and lore:endpoint"),
            (Some(name), None) => Data::File(beside(ontology, term, name)),
            (None, Some(address)) => Data::Endpoint(address.to_owned()),
            (None, None) => parsed(text(lore::reads), "reads")?.map_or(Data::None, Data::Contexts),
        };
        if let Some(input) = inputs.iter().find(|input| [lore::distanceFromHome, lore::people].contains(input)) {
            bail!("its lore:input {input} is known only of a whole occasion, and sources are asked about stops");
        }
        let number = |property: &'static Term| parsed::<f64>(text(property), property.name());
        let reach = Metres(number(lore::reachMetres)?.unwrap_or(100.0));
        let (query, needed) = match written {
            Some(query) => (query, Vec::new()),
            None => {
                let mapping =
                    Mapping::of(ontology, term, matches!(&data, Data::File(path) if rdf_format(path).is_none()))?;
                ensure!(mapping.is_usable(), "it has no lore:query, lore:queryFile or lore:mapping");
                let remote_reach = matches!(data, Data::Endpoint(_)).then_some(reach);
                (
                    mapping.query(ontology, &inputs, &outputs, remote_reach)?,
                    mapping.needed(inputs.iter().chain(&outputs)),
                )
            }
        };
        let question = Question::new(&query, &inputs).context("in its query")?;
        if let Some(missing) = outputs.iter().find(|output| !question.selects(output.name())) {
            bail!("its query does not select ?{missing}, which is one of its outputs");
        }
        let has_features = question.binds(FEATURE);
        ensure!(
            !has_features || matches!(data, Data::File(_) | Data::Contexts(_)),
            "its query uses ?{FEATURE}, and it has no lore:data in which to find one"
        );
        ensure!(
            !has_features || [lore::position, lore::moment].iter().any(|index| inputs.contains(index)),
            "its query uses ?{FEATURE}, which is found by lore:position or lore:moment; add one as a lore:input"
        );
        for located in [lore::place, lore::entry].into_iter().filter(|kind| outputs.contains(kind)) {
            ensure!(has_features, "to give a {located}, its query must use ?{FEATURE}, which says where or when it is");
        }
        let day = |property: &'static Term| parsed::<NaiveDate>(text(property), property.name());
        let reliability = number(lore::reliability)?.unwrap_or(0.9);
        ensure!(
            (0.0..=1.0).contains(&reliability),
            "its lore:reliability is {reliability}, and must lie between 0 and 1"
        );
        Ok(Some(Self {
            term: term.clone(),
            inputs,
            outputs: outputs.iter().map(|kind| (kind.clone(), ontology.range(kind))).collect(),
            data,
            question,
            needed,
            reliability,
            cost: number(lore::cost)?.unwrap_or(10.0),
            reach,
            area: text(lore::covers).map(|wkt| read_geometry(wkt).context("its lore:covers is not WKT")).transpose()?,
            days: day(lore::coversFrom)?.unwrap_or(NaiveDate::MIN)..=day(lore::coversUntil)?.unwrap_or(NaiveDate::MAX),
        }))
    }

    /// The named graph of a source's own file, or of what its endpoint has answered.
    pub fn graph(&self) -> NamedNode {
        minted("graph:source", self.term.iri())
    }

    /// Whether the user has declared it.
    pub fn is_own(&self) -> bool {
        !is_built_in(&self.term)
    }

    pub fn needs(&self, kind: &Term) -> bool {
        self.inputs.contains(kind)
    }

    pub fn gives(&self, kind: &Term) -> bool {
        self.outputs.iter().any(|(output, _)| output == kind)
    }
}

/// Whether the user has declared any source.
pub fn has_own_sources(ontology: &Ontology) -> bool {
    !ontology.instances(lore::Source).iter().all(is_built_in)
}

/// The text of a declared source's query, whether it was written or made from a mapping.
pub fn query_of(ontology: &Ontology, source: &Term) -> Result<Option<String>> {
    Ok(Source::read(ontology, source)?.map(|source| source.question.text))
}

fn written_query(ontology: &Ontology, source: &Term) -> Result<Option<String>> {
    let text = |property: &'static Term| ontology.values(source, property).next();
    let Some(name) = text(lore::queryFile).filter(|_| text(lore::query).is_none()) else {
        return Ok(text(lore::query).map(String::from));
    };
    if let Some(query) = source_query(name).filter(|_| is_built_in(source)) {
        return Ok(Some(query.to_owned()));
    }
    let file = beside(ontology, source, name);
    fs::read_to_string(&file).map(Some).with_context(|| format!("cannot read {}", file.display()))
}

fn is_built_in(source: &Term) -> bool {
    source.iri().starts_with(crate::model::CORE)
}

fn file_of<'a>(ontology: &'a Ontology, source: &Term) -> &'a Path {
    let mut documents = ontology.documents.iter();
    let declared = documents.find(|document| document.types.iter().any(|(individual, _)| individual == source));
    Path::new(declared.map_or("", |document| &document.name))
}

/// A file that a declaration names.
fn beside(ontology: &Ontology, source: &Term, name: &str) -> PathBuf {
    file_of(ontology, source).with_file_name(owl::file_path(name).unwrap_or_else(|| name.into()))
}

fn parsed<T: FromStr>(text: Option<&str>, property: &str) -> Result<Option<T>> {
    text.map(|text| text.parse().map_err(|_| anyhow!("`{text}` is no value for lore:{property}"))).transpose()
}
