//! The query of a source that says only where its data has each descriptor type.

use super::ask::FEATURE;
use crate::{
    graph::terms::{COLUMN, text},
    lang::Range,
    model::{Metres, Term, lore},
    ontology::Ontology,
};
use anyhow::{Context, Result, bail, ensure};
use heck::ToSnakeCase;
use itertools::Itertools;
use oxigraph::model::{NamedNode, NamedOrBlankNodeRef, TermRef, Triple};

/// An endpoint is given positions that are rounded by up to this much.
const ROUNDING: Metres = Metres(800.0);

/// The property that holds each descriptor type in one source's data.
pub struct Mapping {
    properties: Vec<(Term, NamedNode)>,
    /// In a table, a type that is not mapped has the column of its own name.
    is_table: bool,
}

impl Mapping {
    pub fn of(ontology: &Ontology, source: &Term, is_table: bool) -> Result<Self> {
        let triples = ontology.documents.iter().flat_map(|document| &document.triples).collect_vec();
        let values = |subject: TermRef, property: &Term| {
            let is_it = |triple: &&&Triple| {
                triple.predicate.as_str() == property.iri()
                    && TermRef::from(NamedOrBlankNodeRef::from(&triple.subject)) == subject
            };
            triples.iter().filter(is_it).map(|triple| &triple.object).collect_vec()
        };
        let read = |node: &oxigraph::model::Term| {
            let value = |property| values(node.as_ref(), property).pop().map(text);
            let kind =
                Term::new(value(lore::maps).context("a lore:mapping has no lore:maps to name its descriptor type")?);
            let property = match (value(lore::column), value(lore::property)) {
                (Some(heading), None) => column(heading),
                (None, Some(property)) => property.to_owned(),
                _ => bail!("the lore:mapping of {kind} needs either a lore:column or a lore:property"),
            };
            Ok((
                kind.clone(),
                NamedNode::new(property).with_context(|| format!("the lore:mapping of {kind} names no property"))?,
            ))
        };
        let nodes = values(NamedNode::new_unchecked(source.iri()).as_ref().into(), lore::mapping);
        Ok(Self { properties: nodes.into_iter().map(read).try_collect()?, is_table })
    }

    /// Whether there is anything to make a query from.
    pub fn is_usable(&self) -> bool {
        self.is_table || !self.properties.is_empty()
    }

    fn stated(&self, kind: &Term) -> Option<NamedNode> {
        self.properties.iter().find(|(own, _)| own == kind).map(|(_, property)| property.clone())
    }

    fn property(&self, kind: &Term) -> Result<NamedNode> {
        let own = || self.is_table.then(|| NamedNode::new(column(kind.name())).ok())?;
        self.stated(kind).or_else(own).with_context(|| format!("it has no lore:mapping for {kind}, and no lore:query"))
    }

    /// The properties that the query needs of the data.
    pub fn needed<'t>(&self, kinds: impl Iterator<Item = &'t Term>) -> Vec<NamedNode> {
        kinds
            .filter(|kind| ![lore::position, lore::moment].contains(kind))
            .filter_map(|kind| self.property(kind).ok())
            .collect()
    }

    /// A query for the outputs of the rows that have the inputs. A file's rows are found by its indexes where they can be.
    pub fn query(
        &self,
        ontology: &Ontology,
        inputs: &[Term],
        outputs: &[Term],
        reach: Option<Metres>,
    ) -> Result<String> {
        let is_indexed = |kind: &&Term| reach.is_none() && [lore::position, lore::moment].contains(kind);
        let row = if inputs.iter().any(|input| is_indexed(&input)) { FEATURE } else { "row" };
        let mut lines = Vec::new();
        for input in inputs.iter().filter(|input| !is_indexed(input)) {
            let (property, name) = (self.property(input)?, input.name());
            let filter = match (reach, ontology.range(input)) {
                (Some(reach), _) if input == lore::position => format!(
                    "geof:distance(?{name}_value, ?{name}, <http://www.opengis.net/def/uom/OGC/1.0/metre>) <= {}",
                    reach.0 + ROUNDING.0
                ),
                _ if input == lore::moment => {
                    format!("SUBSTR(STR(?{name}_value), 1, 10) = SUBSTR(STR(?{name}), 1, 10)")
                }
                (None, Range::Number(_)) => format!("?{name}_value = ?{name}"),
                // A table has a class by its name, in any case.
                (None, Range::Terms(_)) if self.is_table => format!(
                    "LCASE(REPLACE(STR(?{name}_value), \"^.*[#/]| \", \"\")) = LCASE(REPLACE(STR(?{name}), \"^.*[#/]\", \"\"))"
                ),
                (None, Range::Text) => format!("LCASE(STR(?{name}_value)) = LCASE(?{name})"),
                // An endpoint can look up only an exact value.
                _ => {
                    lines.push(format!("?{row} {property} ?{name} ."));
                    continue;
                }
            };
            lines.push(format!("?{row} {property} ?{name}_value FILTER ({filter})"));
        }
        let mut selected: Vec<_> =
            outputs.iter().map(|kind| anyhow::Ok((kind.name(), self.property(kind)?))).try_collect()?;
        if outputs.contains(lore::place) {
            let own = self.is_table.then(|| NamedNode::new_unchecked(column("name")));
            selected.extend(self.stated(lore::placeName).or(own).map(|property| ("name", property)));
        }
        ensure!(!selected.is_empty(), "it needs at least one lore:output");
        lines.push(selected.iter().map(|(name, property)| format!("{{ ?{row} {property} ?{name} }}")).join(" UNION "));
        let variables = selected.iter().map(|(name, _)| format!("?{name}")).join(" ");
        Ok(format!("SELECT {variables} WHERE {{\n  {}\n}}", lines.join("\n  ")))
    }
}

fn column(heading: &str) -> String {
    format!("{COLUMN}{}", heading.to_snake_case())
}
