//! The restatements that OWL cannot define, because they make a node or a literal.

use super::{
    Aligned,
    aligned::{Found, listed, none, then},
    named, normalised,
};
use crate::{
    graph::terms::{self, DATA, iri, minted, text},
    model::{self, Position, lore},
};
use geo::MultiPoint;
use itertools::Itertools;
use oxigraph::{
    model::{
        Literal, NamedNode, Term,
        vocab::{rdf, rdfs, xsd},
    },
    store::StorageError,
};
use oxsdatatypes::DateTime;

/// A property or class whose statements are worked out from those of an owner: an interval, an event or a photo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Computed {
    Beginning,
    End,
    Instant,
    Stamp,
    Duration,
    HasGeometry,
    Geometry,
    Outline,
    Depicts,
}

/// The parts that are made for an owner. The IRI of each is its owner's with this after a slash.
const ENDS: [&str; 2] = ["start", "end"];
const GEOMETRY: &str = "geometry";

impl Computed {
    /// Its predicate and, for `rdf:type`, its class.
    pub fn term(self) -> (Term, Option<Term>) {
        let (predicate, class) = match self {
            Self::Beginning => ("time:hasBeginning", None),
            Self::End => ("time:hasEnd", None),
            Self::Instant => ("rdf:type", Some("time:Instant")),
            Self::Stamp => ("time:inXSDDateTimeStamp", None),
            Self::Duration => ("time:hasXSDDuration", None),
            Self::HasGeometry => ("geo:hasGeometry", None),
            Self::Geometry => ("rdf:type", Some("geo:Geometry")),
            Self::Outline => ("geo:asWKT", None),
            Self::Depicts => ("lore:depicts", None),
        };
        (named(predicate), class.map(named))
    }

    fn owners(self) -> &'static [&'static model::Term] {
        match self {
            Self::HasGeometry | Self::Geometry | Self::Outline => &[lore::Event, lore::Photo],
            Self::Depicts => &[lore::Photo],
            _ => &[lore::Interval],
        }
    }

    /// Its subjects and objects. Either may be given.
    pub fn pairs(self, view: &Aligned, subject: Option<&Term>, object: Option<&Term>) -> Found<[Term; 2]> {
        let has_part_as_subject = matches!(self, Self::Instant | Self::Stamp | Self::Geometry | Self::Outline);
        let has_part_as_object = matches!(self, Self::Beginning | Self::End | Self::HasGeometry);
        let members = |only: Option<Term>| -> Found<Term> {
            let of =
                |class: &&model::Term| view.stored([only.as_ref(), Some(&rdf::TYPE.into()), Some(&iri(class).into())]);
            Box::new(self.owners().iter().map(of).collect_vec().into_iter().flatten().map_ok(|[owner, ..]| owner))
        };
        let of_part = |part: &Term| whole(part).map_or_else(none, |owner| members(Some(owner)));
        let owners = match (subject, object) {
            (Some(part), _) if has_part_as_subject => of_part(part),
            (Some(owner), _) => members(Some(owner.clone())),
            (None, Some(part)) if has_part_as_object => of_part(part),
            (None, Some(person)) if self == Self::Depicts => {
                let view = view.clone();
                let tagged = then(view.stored([Some(person), Some(&rdfs::LABEL.into()), None]), move |[.., name]| {
                    view.stored([None, Some(&iri(lore::taggedPerson).into()), Some(&name)])
                });
                Box::new(tagged.map_ok(|[photo, ..]| photo).filter_ok(|photo| text(photo).starts_with(DATA)))
            }
            (None, _) => members(None),
        };
        let (view, subject, object) = (view.clone(), subject.cloned(), object.cloned().map(normalised));
        let fits = move |[own, value]: &[Term; 2]| {
            subject.as_ref().is_none_or(|subject| subject == own)
                && object.as_ref().is_none_or(|object| *object == normalised(value.clone()))
        };
        Box::new(then(owners, move |owner| listed(self.of_owner(&view, &owner))).filter_ok(fits))
    }

    fn of_owner(self, view: &Aligned, owner: &Term) -> Result<Vec<[Term; 2]>, StorageError> {
        let Term::NamedNode(name) = owner else { return Ok(Vec::new()) };
        let part = |suffix: &str| Term::from(terms::part(name, suffix));
        let ends = || Ok::<_, StorageError>(value(view, owner, lore::start)?.zip(value(view, owner, lore::end)?));
        let class = || self.term().1.expect("it is a class");
        Ok(match self {
            Self::Beginning => vec![[owner.clone(), part(ENDS[0])]],
            Self::End => vec![[owner.clone(), part(ENDS[1])]],
            Self::Instant => ENDS.map(|end| [part(end), class()]).into(),
            Self::Stamp => {
                let stamp = |time: Term| Literal::new_typed_literal(text(&time), xsd::DATE_TIME_STAMP).into();
                let times = ends()?.into_iter().flat_map(<[Term; 2]>::from);
                ENDS.into_iter().zip(times).map(|(end, time)| [part(end), stamp(time)]).collect()
            }
            Self::Duration => {
                let length = |(start, end): (Term, Term)| {
                    let length =
                        text(&end).parse::<DateTime>().ok()?.checked_sub(text(&start).parse::<DateTime>().ok()?)?;
                    Some([owner.clone(), Literal::new_typed_literal(length.to_string(), xsd::DURATION).into()])
                };
                Vec::from_iter(ends()?.and_then(length))
            }
            Self::HasGeometry => Vec::from_iter(outline(view, owner)?.map(|_| [owner.clone(), part(GEOMETRY)])),
            Self::Geometry => Vec::from_iter(outline(view, owner)?.map(|_| [part(GEOMETRY), class()])),
            Self::Outline => Vec::from_iter(outline(view, owner)?.map(|shape| [part(GEOMETRY), shape.into()])),
            Self::Depicts => {
                let names = view.stored([Some(owner), Some(&iri(lore::taggedPerson).into()), None]);
                let people = names.map_ok(|[.., name]| Term::from(minted("person", text(&name))));
                let is_known = |person: &Term| view.stored([Some(person), None, None]).next().is_some();
                people.filter_ok(is_known).map_ok(|person| [owner.clone(), person]).try_collect()?
            }
        })
    }
}

/// The owner of a part.
pub(super) fn whole(part: &Term) -> Option<Term> {
    let Term::NamedNode(part) = part else { return None };
    Some(NamedNode::new_unchecked(part.as_str().rsplit_once('/')?.0).into())
}

pub(super) fn value(view: &Aligned, owner: &Term, property: &model::Term) -> Result<Option<Term>, StorageError> {
    view.stored([Some(owner), Some(&iri(property).into()), None]).map_ok(|[.., value]| value).next().transpose()
}

fn position(view: &Aligned, owner: &Term) -> Result<Option<Position>, StorageError> {
    let Some(latitude) = value(view, owner, lore::latitude)? else { return Ok(None) };
    let read = |longitude: Term| Position::new(text(&latitude).parse().ok()?, text(&longitude).parse().ok()?);
    Ok(value(view, owner, lore::longitude)?.and_then(read))
}

/// A thing's own point or, for an occasion or a day, those of its events.
fn outline(view: &Aligned, owner: &Term) -> Result<Option<Literal>, StorageError> {
    if let Some(own) = position(view, owner)? {
        return Ok(Some(terms::geometry(&own.point())));
    }
    let mut points = Vec::new();
    for found in view.stored([None, Some(&iri(lore::subeventOf).into()), Some(owner)]) {
        points.extend(position(view, &found?[0])?.map(|position| position.point()));
    }
    points.sort_by(|a, b| a.x().total_cmp(&b.x()).then(a.y().total_cmp(&b.y())));
    points.dedup();
    Ok((!points.is_empty()).then(|| terms::geometry(&MultiPoint(points))))
}
