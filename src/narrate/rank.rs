//! The plausibility of each event class for some evidence.

use super::{
    Cluster, Occasion,
    checks::Reason,
    clusters::span_of,
    observed::{Evidence, Observed, Venue},
    tags::Tag,
};
use crate::{
    lang::{Constraint, Subject, Verdict, World},
    model::{Place, Span, Term},
    ontology::{Criterion, Domain, EventClass},
};
use itertools::Itertools;
use rayon::prelude::*;
use std::sync::Arc;

/// A verdict this confident can veto a class, or pick a finer one.
pub const CONFIDENT: f64 = 0.6;
/// A class needs more evidence than this to beat Miscellaneous.
const THRESHOLD: f64 = 0.5;

/// A tag that validation rejected.
#[derive(Clone, Debug)]
pub struct Cancellation {
    pub kind: usize,
    /// The venue that was at fault. Without one, the kind is rejected at any venue.
    pub venue: Option<Arc<Place>>,
    pub reason: Reason,
}

/// The weighted verdicts on a class, summed by what they rest on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Support {
    pub pictures: f64,
    /// The venue, the calendar and the captions.
    pub names: f64,
    /// All else.
    pub circumstances: f64,
}

/// How one class fares.
#[derive(Clone, Copy)]
pub struct Score<'a> {
    /// The weighted sum of the verdicts. Classes are ranked by it, so that more evidence wins.
    pub evidence: f64,
    /// The same sum, by what it rests on.
    support: Support,
    /// Equation 3: their weighted mean.
    pub plausibility: f64,
    /// The required constraint that fails.
    pub veto: Option<&'a Criterion>,
}

/// The tags of the last round, against which relative constraints are read.
pub struct Siblings<'a> {
    pub occasion: Occasion<'a>,
    pub clusters: &'a [Cluster],
    pub tags: &'a [Tag],
    /// Each tag's most specific class.
    classes: Vec<usize>,
    tag_of: Vec<Option<usize>>,
    whole: Evidence,
    is_complete: bool,
}

/// One subject among its siblings.
pub struct Scene<'a> {
    pub this: Observed<'a>,
    others: &'a [(&'a Term, Observed<'a>)],
    whole: Observed<'a>,
    is_complete: bool,
}

impl World for Scene<'_> {
    fn this(&self) -> &dyn Subject {
        &self.this
    }

    fn occasion(&self) -> Option<&dyn Subject> {
        Some(&self.whole)
    }

    fn siblings(&self, class: &Term) -> Vec<&dyn Subject> {
        let ontology = self.this.occasion.ontology;
        self.others
            .iter()
            .filter(|(term, _)| ontology.is_a(term, class))
            .map(|(_, other)| other as &dyn Subject)
            .collect()
    }

    fn is_complete(&self) -> bool {
        self.is_complete
    }
}

impl<'a> Siblings<'a> {
    pub fn new(
        occasion: Occasion<'a>,
        clusters: &'a [Cluster],
        tags: &'a [Tag],
        span: Option<Span>,
        is_complete: bool,
    ) -> Self {
        let mut tag_of = vec![None; clusters.len()];
        for (at, tag) in tags.iter().enumerate() {
            tag.clusters.iter().for_each(|&cluster| tag_of[cluster] = Some(at));
        }
        let fixes = clusters.iter().filter_map(|cluster| cluster.fix).dedup().collect();
        let whole = Evidence { span, fixes, photos: occasion.shots.len(), ..Evidence::default() };
        let mut siblings = Self { occasion, clusters, tags, classes: Vec::new(), tag_of, whole, is_complete: false };
        if occasion.domain.is_relative() {
            let finest = |tag: &Tag| {
                siblings.view(&tag.evidence, &[], |scene| scene.descend(occasion.domain.kinds[tag.kind].class))
            };
            siblings.classes = tags.iter().map(finest).collect();
        }
        Self { is_complete, ..siblings }
    }

    /// Looks at the evidence of some clusters. An event cannot witness itself, so their own tag is seen without them.
    pub fn view<T>(&self, evidence: &Evidence, own: &[usize], look: impl FnOnce(&Scene) -> T) -> T {
        let mut others = Vec::new();
        for (at, (tag, &class)) in self.tags.iter().zip(&self.classes).enumerate() {
            let (term, observed) =
                (&self.occasion.domain.classes[class].term, Observed::new(self.occasion, &tag.evidence));
            if own.first().is_none_or(|&cluster| self.tag_of[cluster] != Some(at)) {
                others.push((term, observed));
                continue;
            }
            let first = tag.clusters.iter().position(|cluster| own.contains(cluster)).unwrap_or_default();
            let last = tag.clusters.iter().rposition(|cluster| own.contains(cluster)).unwrap_or_default();
            for rest in [&tag.clusters[..first], &tag.clusters[last + 1..]] {
                let span = span_of(self.clusters, rest.first().into_iter().chain(rest.last()));
                others.extend(span.map(|_| (term, Observed { span, ..observed })));
            }
        }
        let whole = Observed::new(self.occasion, &self.whole);
        look(&Scene {
            this: Observed::new(self.occasion, evidence),
            others: &others,
            whole,
            is_complete: self.is_complete,
        })
    }
}

impl<'a> Scene<'a> {
    /// The same scene under another assumption about the venue.
    pub fn at<'b>(&'b self, venue: Venue<'b>) -> Scene<'b> {
        Scene { this: Observed { venue, ..self.this }, ..*self }
    }

    /// A missing event leaves an expectation unknown, but a class that requires one is not accepted without it.
    /// Nothing is vetoed by what would follow from a venue that is not yet chosen.
    pub fn verdict(&self, criterion: &Criterion) -> Verdict {
        let venue = match self.this.venue {
            Venue::AnyBut(_) if criterion.required => Venue::Open,
            venue => venue,
        };
        criterion
            .constraint
            .formula
            .evaluate(&Scene { is_complete: self.is_complete && criterion.required, ..self.at(venue) })
    }

    pub fn score<'c>(&self, class: &'c EventClass) -> Score<'c> {
        let mut sums = Support::default();
        let mut total = 0.0;
        let mut veto = None;
        for criterion in &class.criteria {
            let (support, constraint) = (self.verdict(criterion).support(), &criterion.constraint);
            let sum = match **criterion {
                Criterion { is_visual: true, .. } if self.this.evidence.concepts.is_some() => &mut sums.pictures,
                Criterion { reads_names: true, .. } => &mut sums.names,
                _ => &mut sums.circumstances,
            };
            *sum += weighed(constraint, support);
            total += if support < 0.0 { constraint.weight.max(constraint.against) } else { constraint.weight };
            veto = veto.or((criterion.required && support <= -CONFIDENT).then_some(&**criterion));
        }
        let evidence = sums.pictures + sums.names + sums.circumstances;
        Score { evidence, support: sums, plausibility: evidence / f64::max(total, 1.0), veto }
    }

    /// The score of a class that is not vetoed, and for which the constraints that it states itself speak confidently.
    fn distinct<'c>(&self, class: &'c EventClass) -> Option<Score<'c>> {
        let (mut own, mut is_confident) = (0.0, false);
        for criterion in class.criteria.iter().filter(|criterion| criterion.owner == class.term) {
            let (support, constraint) = (self.verdict(criterion).support(), &criterion.constraint);
            own += weighed(constraint, support).max(-constraint.weight);
            is_confident |= support >= CONFIDENT && constraint.weight > 0.0;
        }
        (is_confident && own > 0.0).then(|| self.score(class)).filter(|score| score.veto.is_none())
    }

    /// The best of some subclasses or parts that equation 4 prefers to their parent and that has evidence of its own.
    pub fn preferred(&self, parent: usize, children: &[usize]) -> Option<usize> {
        let classes = &self.this.occasion.domain.classes;
        let scores = children.iter().filter_map(|&child| Some((child, self.distinct(&classes[child])?)));
        let (child, _) = scores.rev().max_by(|a, b| a.1.evidence.total_cmp(&b.1.evidence))?;
        self.granularity(parent, child).is_none_or(|[coarse, fine]| fine > coarse).then_some(child)
    }

    /// Equation 4 for a class and for one below it. It divides by the larger plausibility, so it says nothing unless
    /// that of the class above is positive.
    pub fn granularity(&self, parent: usize, child: usize) -> Option<[f64; 2]> {
        let classes = [parent, child].map(|at| &self.this.occasion.domain.classes[at]);
        let plausibility = classes.map(|class| self.score(class).plausibility);
        let measure = |at: usize| {
            plausibility[at] / plausibility[0].max(plausibility[1]) + classes[at].level as f64 / classes[1].level as f64
        };
        (plausibility[0] > 0.0).then(|| [0, 1].map(measure))
    }

    /// The most specific subclass that the evidence supports.
    pub fn descend(&self, class: usize) -> usize {
        let classes = &self.this.occasion.domain.classes;
        std::iter::successors(Some(class), |&class| self.preferred(class, &classes[class].finer))
            .last()
            .unwrap_or(class)
    }

    /// A kind's support: that of its head, or of a finer class or part that does better. `None` if it is vetoed.
    fn kind_support(&self, kind: usize) -> Option<Support> {
        let domain = self.this.occasion.domain;
        let head = Some(self.score(domain.head(kind))).filter(|score| score.veto.is_none())?;
        let members =
            domain.kinds[kind].members[1..].iter().filter_map(|&member| self.distinct(&domain.classes[member]));
        let mut support = members.chain([head]).max_by(|a, b| a.evidence.total_cmp(&b.evidence))?.support;
        if kind == Domain::MISCELLANEOUS {
            support.circumstances += THRESHOLD;
        }
        Some(support)
    }
}

fn weighed(constraint: &Constraint, support: f64) -> f64 {
    support * if support > 0.0 { constraint.weight } else { constraint.against }
}

/// For each cluster, the support of each kind that is neither vetoed nor cancelled.
pub fn supports(siblings: &Siblings, cancelled: &[Vec<Cancellation>]) -> Vec<Vec<Option<Support>>> {
    let of_cluster = |(at, cluster): (usize, &Cluster)| {
        siblings.view(&cluster.evidence, &[at], |scene| {
            let of_kind = |kind: usize| {
                let failures = cancelled[at].iter().filter(|cancellation| cancellation.kind == kind);
                let excluded: Option<Vec<&Term>> =
                    failures.map(|cancellation| cancellation.venue.as_ref().map(|venue| &venue.id)).collect();
                scene.at(Venue::AnyBut(&excluded?)).kind_support(kind)
            };
            (0..siblings.occasion.domain.kinds.len()).map(of_kind).collect()
        })
    };
    siblings.clusters.par_iter().enumerate().map(of_cluster).collect()
}
