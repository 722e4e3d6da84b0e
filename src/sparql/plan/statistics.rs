//! How many statements match a triple pattern. The indexes are sampled, so nothing on disk can go stale.

use super::{
    super::{reach::Reach, tree::hidden},
    scope,
};
use crate::graph::{Graph, terms};
use oxigraph::{
    model::{Term, Variable, vocab::rdf},
    sparql::{QueryResults, QuerySolution, SparqlEvaluator},
    store::Store,
};
use rustc_hash::FxHashMap;
use spargebra::{
    Query,
    algebra::{AggregateFunction, QueryDataset},
};
use sparopt::algebra::{AggregateExpression, Expression, GraphPattern, GroundTermPattern, NamedNodePattern};
use std::{
    cell::{OnceCell, RefCell},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

/// The statements that the census reads. Subjects lie in the order of their hashes, so the first are a fair sample.
const CENSUS: usize = 8192;
/// How many sampled subjects make a predicate common enough to scale the census by.
const COMMON: f64 = 10.0;
/// What a first glance assumes of every pattern that it could not count.
const MANY: f64 = 1e6;

/// How hard to look.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Tells small patterns from large ones, which is all that a small query needs.
    Glance,
    /// Counts further in the patterns that have a constant, one of which is likely to come first.
    Look,
    /// Also tells large ones apart.
    Survey,
}

/// The size of a pattern.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub rows: f64,
    pub subjects: f64,
    pub objects: f64,
}

/// The statements and subjects in the sample for each predicate, and for each class.
struct Census {
    seen: FxHashMap<Term, (f64, f64)>,
    /// How many statements in the store each one in the sample stands for.
    scale: f64,
}

/// The counts of patterns' first statements, by how many were asked for.
type Heads = FxHashMap<(GraphPattern, usize), Counts>;

/// What has been learnt about the default graph's predicates and classes, for the queries that follow.
#[derive(Default)]
struct SharedCounts(Mutex<(Heads, Option<Arc<Census>>)>);

impl SharedCounts {
    fn lock(&self) -> MutexGuard<'_, (Heads, Option<Arc<Census>>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Statistics<'a> {
    store: &'a Store,
    dataset: Option<&'a QueryDataset>,
    reach: Reach,
    kept: Option<Arc<SharedCounts>>,
    pub effort: Effort,
    heads: RefCell<Heads>,
    census: OnceCell<Option<Arc<Census>>>,
}

impl<'a> Statistics<'a> {
    pub fn new(graph: &'a Graph, dataset: Option<&'a QueryDataset>, reach: Reach) -> Self {
        let (store, kept) = (graph.store(), dataset.is_none().then(|| graph.derived()));
        Self { store, dataset, reach, kept, effort: Effort::Glance, heads: RefCell::default(), census: OnceCell::new() }
    }

    /// Whether the query has no `FROM`, whose graphs may repeat a statement.
    pub fn is_of_default_graph(&self) -> bool {
        self.dataset.is_none()
    }

    pub fn counts(
        &self,
        subject: &GroundTermPattern,
        predicate: &NamedNodePattern,
        object: &GroundTermPattern,
        graph: Option<&NamedNodePattern>,
    ) -> Counts {
        let end = |term: &GroundTermPattern, name| match term {
            GroundTermPattern::Variable(_) => hidden(name).into(),
            constant => constant.clone(),
        };
        let pattern = GraphPattern::QuadPattern {
            subject: end(subject, "s"),
            predicate: predicate.clone(),
            object: end(object, "o"),
            graph_name: graph.cloned(),
        };
        let is_variable = |end: &GroundTermPattern| matches!(end, GroundTermPattern::Variable(_));
        let most = match self.effort {
            Effort::Glance => 128,
            Effort::Look if is_variable(subject) && is_variable(object) => 128,
            Effort::Look | Effort::Survey => 2048,
        };
        let is_general = is_variable(subject)
            && graph.is_none()
            && matches!(predicate, NamedNodePattern::NamedNode(name) if is_variable(object) || *name == rdf::TYPE);
        let head = self.head(pattern, most, is_general);
        if head.rows < most as f64 {
            return head;
        }
        let (rows, subjects) = self.extrapolate(is_variable(subject) && graph.is_none(), predicate, object);
        let rows = rows.max(2.0 * head.rows);
        // The index is in the order of objects, so its head shows how many statements share one.
        Counts { rows, subjects: subjects.max(head.subjects), objects: rows * head.objects / head.rows }
    }

    /// Counts a pattern's first statements. Those of a predicate or class that the store has are kept, and so are few.
    fn head(&self, pattern: GraphPattern, most: usize, is_general: bool) -> Counts {
        let (key, kept) = ((pattern, most), self.kept.as_deref().filter(|_| is_general));
        let known = kept.and_then(|kept| kept.lock().0.get(&key).copied());
        known.or_else(|| self.heads.borrow().get(&key).copied()).unwrap_or_else(|| {
            let head = self.count(&key.0, Some(most));
            match kept.filter(|_| head.rows > 0.0) {
                Some(kept) => kept.lock().0.insert(key, head),
                None => self.heads.borrow_mut().insert(key, head),
            };
            head
        })
    }

    fn census(&self) -> Option<&Census> {
        let take = || {
            let known = self.kept.as_ref().and_then(|kept| kept.lock().1.clone());
            let census = known.or_else(|| self.take_census().map(Arc::new));
            self.kept.iter().for_each(|kept| kept.lock().1.clone_from(&census));
            census
        };
        self.census.get_or_init(take).as_deref()
    }

    /// The statements and subjects of a pattern that is too large to count.
    fn extrapolate(&self, is_in_census: bool, predicate: &NamedNodePattern, object: &GroundTermPattern) -> (f64, f64) {
        let NamedNodePattern::NamedNode(predicate) = predicate else { return (20.0 * MANY, MANY) };
        let (key, share) = match object {
            GroundTermPattern::NamedNode(class) if *predicate == rdf::TYPE => (class, 1.0),
            GroundTermPattern::Variable(_) => (predicate, 1.0),
            _ => (predicate, 0.25),
        };
        let is_worth_it = is_in_census && self.effort == Effort::Survey;
        let Some(census) = is_worth_it.then(|| self.census()).flatten() else {
            return (MANY * share, MANY * share);
        };
        // The census is of the story, so what it lacks may be common among the other statements.
        let unseen = if self.reach == Reach::Story { 0.5 } else { CENSUS as f64 / 100.0 };
        let (rows, subjects) = census.seen.get(&key.clone().into()).copied().unwrap_or((unseen, unseen));
        (rows * census.scale * share, subjects * census.scale * share)
    }

    fn take_census(&self) -> Option<Census> {
        let quad = |predicate: NamedNodePattern, object: GroundTermPattern| GraphPattern::QuadPattern {
            subject: hidden("s").into(),
            predicate,
            object,
            graph_name: None,
        };
        let sample = GraphPattern::slice(quad(hidden("p").into(), hidden("o").into()), 0, Some(CENSUS));
        let is_type = Expression::same_term(hidden("p").into(), rdf::TYPE.into_owned().into());
        let key = Expression::if_cond(is_type, hidden("o").into(), hidden("p").into());
        let mut seen = FxHashMap::default();
        let (mut types, mut rarest) = (0.0, None);
        for row in self.tally(
            Reach::Story,
            GraphPattern::extend(sample, hidden("key"), key),
            &["s"],
            vec![hidden("p"), hidden("key")],
        ) {
            let (Some(Term::NamedNode(predicate)), Some(Term::NamedNode(key))) = (row.get(2), row.get(3)) else {
                continue;
            };
            let [rows, subjects] = [0, 1].map(|at| number(&row, at).unwrap_or(MANY));
            let is_class = predicate != key;
            types += if is_class { rows } else { 0.0 };
            if subjects >= COMMON && rarest.as_ref().is_none_or(|(least, _)| rows < *least) {
                let object = if is_class { key.clone().into() } else { hidden("o").into() };
                rarest = Some((rows, quad(predicate.clone().into(), object)));
            }
            seen.insert(key.clone().into(), (rows, subjects));
        }
        seen.insert(rdf::TYPE.into_owned().into(), (types, types));
        // Counting the rarest of the common patterns is the cheapest way to learn what share the sample is.
        let (sampled, pattern) = rarest?;
        Some(Census { seen, scale: self.count(&pattern, None).rows / sampled })
    }

    /// Counts the first statements of a triple pattern, or all. Their ends are told apart only if both are free.
    fn count(&self, pattern: &GraphPattern, most: Option<usize>) -> Counts {
        let variables = scope::used(pattern);
        let [has_subjects, has_objects] = ["s", "o"].map(|end| variables.contains(&hidden(end)));
        let ends: &[_] = if has_subjects && has_objects && most.is_some() { &["s", "o"] } else { &[] };
        let found = self.tally(
            if most.is_some() { self.reach } else { Reach::Story },
            GraphPattern::slice(pattern.clone(), 0, most),
            ends,
            Vec::new(),
        );
        let number = |at: usize| number(found.first()?, at);
        let rows = number(0).unwrap_or(MANY);
        let distinct = |at, is_free| number(at).unwrap_or(if is_free { rows } else { 0.0 });
        Counts { rows, subjects: distinct(1, has_subjects), objects: distinct(2, has_objects) }
    }

    /// For each group, its rows, the distinct values of some variables, and then its keys. A store that cannot be read
    /// gives none, and the query itself will say why.
    fn tally(&self, reach: Reach, pattern: GraphPattern, ends: &[&str], keys: Vec<Variable>) -> Vec<QuerySolution> {
        let distinct = |end: &&str| {
            let (name, expr) = (AggregateFunction::Count, hidden(end).into());
            (hidden(&format!("{end}s")), AggregateExpression::FunctionCall { name, expr, distinct: true })
        };
        let rows = (hidden("rows"), AggregateExpression::CountSolutions { distinct: false });
        let aggregates: Vec<_> = [rows].into_iter().chain(ends.iter().map(distinct)).collect();
        let columns = aggregates.iter().map(|(name, _)| name).chain(&keys).cloned().collect();
        let pattern = GraphPattern::project(GraphPattern::group(pattern, keys, aggregates), columns);
        let query = Query::Select { dataset: self.dataset.cloned(), pattern: (&pattern).into(), base_iri: None };
        match reach.execute(SparqlEvaluator::new().without_optimizations().for_query(query), self.store) {
            Ok(QueryResults::Solutions(rows)) => rows.flatten().collect(),
            _ => Vec::new(),
        }
    }
}

fn number(row: &QuerySolution, at: usize) -> Option<f64> {
    terms::text(row.get(at)?).parse().ok()
}
