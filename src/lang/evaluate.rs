//! The truth of a formula, given what is known about an event and its neighbours.

use super::{
    Formula, Verdict,
    formula::{MAX_VARIABLES, Node, Variable},
    linear::{Comparison, EPSILON, Quantity},
    space,
    temporal::seconds,
};
use crate::model::{Confidence, Fix, Span, Term};
use std::cmp::Ordering;

/// What is known about one event or cluster.
pub trait Subject {
    /// From its first photo to its last.
    fn span(&self) -> Option<Span>;
    /// The known positions of its photos.
    fn fixes(&self) -> &[Fix];
    /// How many photos it has.
    fn photos(&self) -> usize;
    /// Whether a descriptor type has this value, or a subclass of it.
    fn is(&self, kind: &Term, value: &Term) -> Verdict;
    /// The value of a numeric descriptor type, in its base unit.
    fn number(&self, kind: &Term) -> Option<(f64, Confidence)>;
    /// Whether a text descriptor type holds any of the phrases, which are in lower case and without accents.
    fn mentions(&self, kind: &Term, phrases: &[String]) -> Verdict;
    /// Whether the pictures show any of the prompts.
    fn looks_like(&self, prompts: &[String]) -> Verdict;
}

/// An event among its neighbours.
pub trait World {
    /// The event under test.
    fn this(&self) -> &dyn Subject;
    /// The occasion that encloses it.
    fn occasion(&self) -> Option<&dyn Subject>;
    /// The occasion's other events of this class or a subclass. An event is not its own sibling.
    fn siblings(&self, class: &Term) -> Vec<&dyn Subject>;
    /// Whether the siblings are all that happened. If not, a missing event is unknown and not false.
    fn is_complete(&self) -> bool;
}

impl Formula {
    /// The verdict for the world's own event. Only quantifiers allocate, through [`World::siblings`].
    pub fn evaluate(&self, world: &dyn World) -> Verdict {
        Scope { world, bound: [None; MAX_VARIABLES] }.verdict(&self.0)
    }
}

#[derive(Clone, Copy)]
struct Scope<'a> {
    world: &'a dyn World,
    bound: [Option<&'a dyn Subject>; MAX_VARIABLES],
}

/// The disjunction, which stops at a certain truth.
fn any(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    let mut best = Verdict::FALSE;
    for verdict in verdicts {
        best = best.or(verdict);
        if best == Verdict::TRUE {
            break;
        }
    }
    best
}

impl<'a> Scope<'a> {
    fn verdict(&self, node: &Node) -> Verdict {
        self.decide(node).unwrap_or(Verdict::UNKNOWN)
    }

    /// `None` where something that the test needs is missing.
    fn decide(&self, node: &Node) -> Option<Verdict> {
        Some(match node {
            Node::Not(inner) => !self.verdict(inner),
            Node::All(parts) => !any(parts.iter().map(|part| !self.verdict(part))),
            Node::Any(parts) => any(parts.iter().map(|part| self.verdict(part))),
            Node::Exists { class, depth, body } => {
                let mut inner = *self;
                let seen = any(self.world.siblings(class).into_iter().map(|sibling| {
                    inner.bound[*depth] = Some(sibling);
                    inner.verdict(body)
                }));
                if self.world.is_complete() { seen } else { seen.or(Verdict::UNKNOWN) }
            }
            Node::Is { of, kind, value } => self.subject(*of)?.is(kind, value),
            Node::Mentions { of, kind, phrases } => self.subject(*of)?.mentions(kind, phrases),
            Node::LooksLike { of, prompts } => self.subject(*of)?.looks_like(prompts),
            Node::LocalTime { of, window } => window.holds_most_of(self.span(*of)?).into(),
            Node::Allen { left, relation, right, tolerance } => {
                relation.holds(self.span(*left)?, self.span(*right)?, *tolerance).into()
            }
            Node::Inside(inner, outer) => space::inside(self.fixes(*inner)?, self.fixes(*outer)?)?.into(),
            Node::Distinct(a, b) => (!std::ptr::addr_eq(self.subject(*a)?, self.subject(*b)?)).into(),
            Node::Compare(comparison) => self.compare(comparison)?,
        })
    }

    fn compare(&self, Comparison { difference, accepted }: &Comparison) -> Option<Verdict> {
        let (mut total, mut confidence) = (difference.constant, Verdict::TRUE);
        let (mut could_rise, mut could_fall) = (false, false);
        for (weight, quantity) in &difference.terms {
            let (value, certainty) = self.measure(quantity)?;
            total += weight * value;
            confidence = confidence.and(Verdict::yes(certainty));
            // Photos only sample an event, so it may have lasted longer than they show.
            if matches!(quantity, Quantity::Duration(_)) {
                could_rise |= *weight > 0.0;
                could_fall |= *weight < 0.0;
            }
        }
        let order = if total.abs() < EPSILON { Ordering::Equal } else { total.partial_cmp(&0.0)? };
        if accepted.contains(&order) {
            return Some(confidence);
        }
        let reachable = accepted.iter().any(|wanted| if *wanted > order { could_rise } else { could_fall });
        (!reachable).then_some(!confidence)
    }

    fn measure(&self, quantity: &Quantity) -> Option<(f64, Confidence)> {
        let value = match *quantity {
            Quantity::Descriptor(of, ref kind) => return self.subject(of)?.number(kind),
            Quantity::Start(of) => seconds(self.span(of)?.start),
            Quantity::End(of) => seconds(self.span(of)?.end),
            Quantity::Duration(of) => self.span(of).map(|span| seconds(span.end) - seconds(span.start))?,
            Quantity::Photos(of) => self.subject(of)?.photos() as f64,
            Quantity::Extent(of) => space::extent(self.fixes(of)?)?.0,
            Quantity::Distance(a, b) => space::distance(self.fixes(a)?, self.fixes(b)?)?.0,
        };
        Some((value, Confidence::CERTAIN))
    }

    fn subject(&self, variable: Variable) -> Option<&'a dyn Subject> {
        match variable {
            Variable::This => Some(self.world.this()),
            Variable::Occasion => self.world.occasion(),
            Variable::Bound(depth) => self.bound[depth],
        }
    }

    fn span(&self, variable: Variable) -> Option<Span> {
        self.subject(variable)?.span()
    }

    fn fixes(&self, variable: Variable) -> Option<&'a [Fix]> {
        self.subject(variable).map(Subject::fixes)
    }
}
