//! Evaluation within limits, on the caller's thread. Rows are worked out as they are read.

use super::{
    functions, memory,
    options::{Limits, QueryError, QueryOptions},
    parse::parse_at,
    rewrite::{Rewritten, rewrite},
    service::Services,
    watch::{Warden, Watch},
};
use crate::graph::{Graph, terms};
use anyhow::anyhow;
use oxigraph::{
    model::{Term, Triple},
    sparql::{QueryEvaluationError, QueryResults, QuerySolution, QuerySolutionIter, QueryTripleIter},
};
use spargebra::Query;
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    time::Duration,
};

/// Oxigraph recurses on the query, so the stack grows with its text. Only the pages that it touches take memory.
const LEAST_STACK: usize = 512 << 10;
const STACK_FOR_A_BYTE: usize = 8 << 10;
const MOST_STACK: usize = 64 << 20;
const BATCH_ROWS: usize = 256;
const BATCH_BYTES: u64 = 1 << 20;
const SERVICE_TIMEOUT: Duration = Duration::from_secs(120);

/// Runs a query. Whatever goes wrong before the first rows is an error here, and anything later an error among them.
pub fn run_query(graph: &Graph, text: &str, options: &QueryOptions) -> Result<QueryResults<'static>, QueryError> {
    let stack = (LEAST_STACK + text.len().saturating_mul(STACK_FOR_A_BYTE)).min(MOST_STACK);
    run(graph, || parse_at(text, options.base.as_deref()), stack, options)
}

/// As [`run_query`], for a query that has been parsed within the same limits.
pub fn run_parsed(graph: &Graph, query: Query, options: &QueryOptions) -> Result<QueryResults<'static>, QueryError> {
    run(graph, || Ok(query), MOST_STACK, options)
}

/// Does some work with room for the deepest query, which parsing, copying and dropping one all need.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(MOST_STACK, work)
}

fn run(
    graph: &Graph,
    parse: impl FnOnce() -> anyhow::Result<Query>,
    stack: usize,
    options: &QueryOptions,
) -> Result<QueryResults<'static>, QueryError> {
    let mut run = Run { watch: Watch::new(options), stack, held: 0, warden: None };
    let (results, warden) = run.turn(|watch| start(graph, parse(), options, watch))?;
    run.warden = warden;
    Ok(match results {
        QueryResults::Boolean(answer) => answer.into(),
        QueryResults::Solutions(rows) => {
            let variables = rows.variables().into();
            QuerySolutionIter::from_tuples(variables, Stream::start(run, rows, options.limits)?).into()
        }
        QueryResults::Graph(triples) => QueryTripleIter::new(Stream::start(run, triples, options.limits)?).into(),
    })
}

fn start(
    graph: &Graph,
    query: anyhow::Result<Query>,
    options: &QueryOptions,
    watch: &Watch,
) -> Result<(QueryResults<'static>, Option<Warden>), QueryError> {
    let Rewritten { query, order, has_path, reach, called } = query
        .and_then(|query| rewrite(graph, query, options, watch))
        .map_err(|error| QueryError::Invalid(format!("{error:#}")))?;
    let mut evaluator = watch.install(functions::evaluator_for(graph.store(), &called));
    if options.online {
        let timeout = options.limits.time.unwrap_or(SERVICE_TIMEOUT);
        evaluator = evaluator.with_default_service_handler(Services { timeout });
    }
    let warden = has_path.then(|| Warden::start(watch.clone())).transpose()?;
    if let Some(warden) = &warden {
        evaluator = evaluator.with_cancellation_token(warden.token.clone());
    }
    let results = match (reach.execute(evaluator.for_query(query), graph.store())?, order) {
        (QueryResults::Solutions(rows), Some(order)) => order.apply(rows, watch)?.into(),
        (results, _) => results,
    };
    Ok((results, warden))
}

/// What one query has for its work.
struct Run {
    watch: Watch,
    stack: usize,
    /// The bytes that it holds between its turns.
    held: isize,
    warden: Option<Warden>,
}

impl Run {
    /// Does some of the work, until it is done or a checkpoint unwinds.
    fn turn<T>(&mut self, work: impl FnOnce(&Watch) -> Result<T, QueryError>) -> Result<T, QueryError> {
        let checked = || {
            let result = work(&self.watch);
            // What a query gives once its warden has stopped it is no answer.
            self.watch.check();
            result
        };
        let caught = || stacker::maybe_grow(self.stack, MOST_STACK, || catch_unwind(AssertUnwindSafe(checked)));
        memory::charging(&mut self.held, caught).unwrap_or_else(|cause| {
            Err(cause.downcast().map_or_else(|_| anyhow!("the evaluator failed on this query").into(), |stop| *stop))
        })
    }
}

/// A solution or a triple.
trait Row {
    type Copied;

    fn copied(&self) -> Self::Copied;
    fn bytes(&self) -> usize;
}

impl Row for QuerySolution {
    type Copied = Vec<Option<Term>>;

    fn copied(&self) -> Self::Copied {
        self.values().to_vec()
    }

    fn bytes(&self) -> usize {
        self.values().iter().flatten().map(|term| terms::text(term).len()).sum()
    }
}

impl Row for Triple {
    type Copied = Self;

    fn copied(&self) -> Self {
        self.clone()
    }

    fn bytes(&self) -> usize {
        terms::name(self.subject.as_ref()).len() + self.predicate.as_str().len() + terms::text(&self.object).len()
    }
}

/// The rows of a result, a batch at a time.
struct Stream<R: Row> {
    run: Run,
    /// Absent after the last row, or an error.
    rest: Option<Box<dyn Iterator<Item = Result<R, QueryEvaluationError>>>>,
    batch: std::vec::IntoIter<R::Copied>,
    limits: Limits,
    rows: u64,
    bytes: u64,
}

impl<R: Row> Stream<R> {
    fn start(
        run: Run,
        rows: impl Iterator<Item = Result<R, QueryEvaluationError>> + 'static,
        limits: Limits,
    ) -> Result<Self, QueryError> {
        let mut stream = Self { run, rest: Some(Box::new(rows)), batch: Default::default(), limits, rows: 0, bytes: 0 };
        stream.refill()?;
        Ok(stream)
    }

    fn refill(&mut self) -> Result<(), QueryError> {
        let Some(mut rest) = self.rest.take() else { return Ok(()) };
        let (mut batch, before) = (Vec::new(), self.bytes);
        self.rest = self.run.turn(|watch| {
            while batch.len() < BATCH_ROWS && self.bytes - before <= BATCH_BYTES {
                watch.check();
                let Some(row) = rest.next().transpose()? else { return Ok(None) };
                (self.rows, self.bytes) = (self.rows + 1, self.bytes + row.bytes() as u64);
                for (count, most, unit) in
                    [(self.rows, self.limits.rows, "rows"), (self.bytes, self.limits.bytes, "bytes")]
                {
                    if let Some(most) = most.filter(|most| count > *most) {
                        return Err(QueryError::Stopped(format!("it gives more than {most} {unit}; add a LIMIT")));
                    }
                }
                // The caller will free this copy, so the query is not charged for it.
                memory::charging(&mut 0, || batch.push(row.copied()));
            }
            Ok(Some(rest))
        })?;
        self.batch = batch.into_iter();
        Ok(())
    }
}

impl<R: Row> Iterator for Stream<R> {
    type Item = Result<R::Copied, QueryEvaluationError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.batch.len() == 0
            && let Err(error) = self.refill()
        {
            return Some(Err(error.into()));
        }
        self.batch.next().map(Ok)
    }
}

impl<R: Row> Drop for Stream<R> {
    /// Freeing Oxigraph's operators recurses as deep as running them.
    fn drop(&mut self) {
        if let Some(rest) = self.rest.take() {
            stacker::maybe_grow(self.run.stack, MOST_STACK, || drop(rest));
        }
    }
}
