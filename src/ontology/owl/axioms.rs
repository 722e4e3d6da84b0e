//! The axioms that the engine interprets.

use super::{Bound, Document, Restriction, Uninterpreted, XSD};
use crate::model::Term;
use horned_owl::{
    io::ofn::writer::AsFunctional,
    model::{ClassExpression, Component, Individual, ObjectPropertyExpression, RcStr},
};

pub(super) type Axiom = Component<RcStr>;
type Expression = ClassExpression<RcStr>;

fn named(expression: &Expression) -> Option<Term> {
    if let Expression::Class(class) = expression { Some(Term::new(&class.0)) } else { None }
}

impl Document {
    pub(super) fn add_axiom(&mut self, axiom: &Axiom) {
        if !self.capture(axiom) {
            let text = axiom.as_functional().to_string();
            self.uninterpreted.push(Uninterpreted { kind: text.split('(').next().unwrap_or_default().into(), text });
        }
    }

    /// Records what it can of the axiom, and tells whether that was all of its logic.
    fn capture(&mut self, axiom: &Axiom) -> bool {
        let is_named = |individual: &Individual<RcStr>| matches!(individual, Individual::Named(_));
        match axiom {
            Axiom::Import(import) => self.imports.push(Term::new(&import.0)),
            Axiom::DeclareClass(class) => self.classes.extend([Term::new(&class.0.0)]),
            Axiom::SubClassOf(axiom) => {
                self.classes.extend(named(&axiom.sub));
                return self.subclass(&axiom.sub, &axiom.sup);
            }
            Axiom::EquivalentClasses(classes) => {
                let pairs = classes.0.iter().flat_map(|a| classes.0.iter().map(move |b| (a, b)));
                return pairs.filter(|(a, b)| a != b && !self.subclass(a, b)).count() == 0;
            }
            Axiom::ClassAssertion(axiom) => match (&axiom.i, named(&axiom.ce)) {
                (Individual::Named(individual), Some(class)) => self.types.push((Term::new(&individual.0), class)),
                _ => return false,
            },
            // These two are among the annotations.
            Axiom::DataPropertyAssertion(axiom) => return is_named(&axiom.from),
            Axiom::ObjectPropertyAssertion(axiom) => return is_named(&axiom.from) && is_named(&axiom.to),
            Axiom::OntologyID(_)
            | Axiom::DocIRI(_)
            | Axiom::OntologyAnnotation(_)
            | Axiom::DeclareObjectProperty(_)
            | Axiom::DeclareDataProperty(_)
            | Axiom::DeclareAnnotationProperty(_)
            | Axiom::DeclareNamedIndividual(_)
            | Axiom::DeclareDatatype(_)
            | Axiom::AnnotationAssertion(_)
            | Axiom::SubAnnotationPropertyOf(_)
            | Axiom::AnnotationPropertyDomain(_)
            | Axiom::AnnotationPropertyRange(_) => {}
            _ => return false,
        }
        true
    }

    fn subclass(&mut self, sub: &Expression, sup: &Expression) -> bool {
        let Some(class) = named(sub) else { return false };
        let (property, filler, least, most) = match sup {
            Expression::Class(parent) => {
                self.subclasses.push((class, Term::new(&parent.0)));
                return true;
            }
            Expression::ObjectIntersectionOf(parts) => {
                return parts.iter().filter(|part| !self.subclass(sub, part)).count() == 0;
            }
            Expression::ObjectSomeValuesFrom { ope, bce } => (ope, bce, 1, None),
            Expression::ObjectMinCardinality { n, ope, bce } => (ope, bce, *n, None),
            Expression::ObjectMaxCardinality { n, ope, bce } => (ope, bce, 0, Some(*n)),
            Expression::ObjectExactCardinality { n, ope, bce } => (ope, bce, *n, Some(*n)),
            _ => return false,
        };
        // A data property that only an import declares is read as an object property; its filler gives it away.
        let filler = named(filler).filter(|filler| !filler.iri().starts_with(XSD));
        let (ObjectPropertyExpression::ObjectProperty(property), Some(filler)) = (property, filler) else {
            return false;
        };
        for bound in (least > 0).then_some(Bound::Some).into_iter().chain(most.map(Bound::AtMost)) {
            let (class, property, filler) = (class.clone(), Term::new(&property.0), filler.clone());
            self.restrictions.push(Restriction { class, property, filler, bound });
        }
        least <= 1
    }
}
