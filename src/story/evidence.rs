//! The descriptors that a check or a cancelled tag links to, in words.

use super::Story;
use crate::{
    graph::Node,
    model::{Place, Term, lore},
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::vocab::{rdf, rdfs};

/// From this confidence on, a descriptor is worded without one.
const CERTAIN: f64 = 0.995;

impl Story<'_> {
    /// What a check rests on: `Café Maré (Cafe) 87%, "Lunch with Ana" 85%`.
    pub(super) fn evidence(&self, check: &Node) -> Result<Option<String>> {
        // A story of version 0.1.0 has the words themselves, and no links.
        Ok(self.observations(check)?.or_else(|| check.get(lore::evidence)))
    }

    /// Why an alternative was cancelled, if it was, followed by what that rests on.
    pub(super) fn cancellation(&self, alternative: &Node) -> Result<Option<String>> {
        let Some(reason) = alternative.text(lore::reason) else { return Ok(None) };
        let seen = self.observations(alternative)?.map(|seen| format!(" ({seen})"));
        Ok(Some(format!("{reason}{}", seen.unwrap_or_default())))
    }

    /// What a check rests on, as one sentence about its most confident descriptor.
    pub(super) fn sentence(&self, check: &Node) -> Result<Option<String>> {
        let descriptors: Vec<_> =
            check.all(lore::observation).into_iter().map(|iri| self.graph.node(iri)).try_collect()?;
        let Some(best) = descriptors.iter().max_by(|a, b| confidence(a).total_cmp(&confidence(b))) else {
            return Ok(None);
        };
        let kind = Term::new(best.text(lore::descriptorType).unwrap_or_default());
        let value = best.text(lore::value).unwrap_or_default();
        let words = match value {
            _ if kind == *lore::place => self.venue(value)?,
            _ if kind == *lore::concept || best.is_words(lore::value) => value.to_owned(),
            _ if value.parse::<f64>().is_ok() => self.number(&kind, value)?,
            _ => self.label(value)?,
        };
        let general = || anyhow::Ok(format!("Its {} is {{value}}.", self.label(kind.iri())?));
        let pattern = self.value::<String>(kind.iri(), lore::sentence)?.map_or_else(general, Ok)?;
        Ok(Some(pattern.replace("{value}", &words)))
    }

    /// A descriptor's number with its unit.
    pub(super) fn number(&self, kind: &Term, value: &str) -> Result<String> {
        let unit = match self.graph.node(kind.iri())?.text(lore::dimension) {
            Some("temperature") => " °C",
            Some("speed") => " m/s",
            _ => "",
        };
        Ok(format!("{value}{unit}"))
    }

    /// The descriptors type by type, the most confident first.
    fn observations(&self, subject: &Node) -> Result<Option<String>> {
        let mut descriptors: Vec<_> =
            subject.all(lore::observation).into_iter().map(|iri| self.graph.node(iri)).try_collect()?;
        descriptors.sort_by(|a, b| {
            a.text(lore::descriptorType)
                .cmp(&b.text(lore::descriptorType))
                .then(confidence(b).total_cmp(&confidence(a)))
        });
        let phrases: Vec<_> = descriptors.iter().map(|descriptor| self.phrase(descriptor)).try_collect()?;
        Ok((!phrases.is_empty()).then(|| phrases.join(", ")))
    }

    fn phrase(&self, descriptor: &Node) -> Result<String> {
        let kind = Term::new(descriptor.text(lore::descriptorType).unwrap_or_default());
        let value = descriptor.text(lore::value).unwrap_or_default();
        let words = if kind == *lore::place {
            self.venue(value)?
        } else if kind == *lore::concept {
            format!("'{value}'")
        } else if descriptor.is_words(lore::value) {
            format!("\"{value}\"")
        } else {
            // The local name of a number is the number.
            format!("{kind} {}", Term::new(value))
        };
        let confidence = confidence(descriptor);
        Ok(if confidence < CERTAIN { format!("{words} {:.0}%", confidence * 100.0) } else { words })
    }

    /// A place's name with its categories. The store also has every class above those.
    fn venue(&self, iri: &str) -> Result<String> {
        let place = self.graph.node(iri)?;
        let classes = place.all(rdf::TYPE);
        let definitions: Vec<_> = classes.iter().map(|class| self.graph.node(class)).try_collect()?;
        let above = definitions.iter().flat_map(|class| class.all(rdfs::SUB_CLASS_OF)).collect_vec();
        let categories = classes.into_iter().filter(|class| !above.contains(class)).map(Term::new).join(", ");
        let name = Place::name_to_show(place.label(), place.text(lore::translation)).unwrap_or("unnamed");
        Ok(format!("{name} ({categories})"))
    }
}

fn confidence(descriptor: &Node) -> f64 {
    descriptor.get(lore::confidence).unwrap_or_default()
}
