//! Stopping a query.
//!
//! Oxigraph looks at its cancellation token only when it reads the store, and even then its operators gather the
//! errors and go on. So the query is given checkpoints, which unwind it. That frees all that it holds.

use super::{
    memory,
    options::{Cancel, Limits, QueryError, QueryOptions},
    tree::{self, call, internal},
};
use anyhow::Context;
use oxigraph::{
    model::{Literal, Term},
    sparql::{CancellationToken, SparqlEvaluator},
};
use sparopt::algebra::{Expression, Function, GraphPattern};
use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
        mpsc::{self, RecvTimeoutError, Sender},
    },
    time::{Duration, Instant},
};

/// How often a warden looks, and how long it then leaves the checkpoints to end the query.
const POLL: Duration = Duration::from_millis(20);
const GRACE: Duration = Duration::from_millis(100);

/// What a checkpoint looks at.
#[derive(Clone)]
pub struct Watch {
    cancel: Cancel,
    began: Instant,
    time: Option<Duration>,
    /// The most bytes that the query may hold.
    pub memory: u64,
}

impl Watch {
    pub fn new(options: &QueryOptions) -> Self {
        let Limits { time, memory, .. } = options.limits;
        Self { cancel: options.cancel.clone(), began: Instant::now(), time, memory: memory.unwrap_or(u64::MAX) }
    }

    /// Unwinds with a [`QueryError`] if the query must stop.
    pub fn check(&self) {
        self.check_room(0);
    }

    fn check_room(&self, bytes: u64) {
        let is_full = memory::held().saturating_add(bytes) > self.memory;
        let lack = || is_full.then(|| format!("it needs more than {} MB of memory", self.memory >> 20));
        if let Some(reason) = self.why_over().or_else(lack) {
            // Unlike a panic, this prints nothing.
            std::panic::resume_unwind(Box::new(QueryError::Stopped(reason)));
        }
    }

    fn why_over(&self) -> Option<String> {
        let exceeded = || self.time.filter(|time| self.began.elapsed() > *time);
        (self.cancel.is_cancelled().then(|| "it was cancelled".to_owned()))
            .or_else(|| exceeded().map(|time| format!("it took more than {} s", time.as_secs_f64())))
    }

    /// Defines the functions that [`add_checkpoints`] calls.
    pub fn install(&self, evaluator: SparqlEvaluator) -> SparqlEvaluator {
        let watch = self.clone();
        let evaluator = evaluator.with_custom_function(internal("check"), move |_| {
            watch.check();
            None
        });
        // One REPLACE can give its replacement for each letter of its text.
        let longest = Arc::new([AtomicU64::new(0), AtomicU64::new(0)]);
        ["text", "replacement"].into_iter().enumerate().fold(evaluator, |evaluator, (at, name)| {
            let (watch, longest) = (self.clone(), longest.clone());
            evaluator.with_custom_function(internal(name), move |arguments: &[Term]| {
                let length = crate::graph::terms::text(arguments.first()?).len() as u64;
                longest[at].fetch_max(length, Ordering::Relaxed);
                watch.check_room(length.saturating_mul(longest[1 - at].load(Ordering::Relaxed)));
                arguments.first().cloned()
            })
        })
    }
}

/// A thread that ends a property path, which has no checkpoint inside. It ends when this is dropped.
pub struct Warden {
    /// It stops every read of the store, but at the price of the rest of a scan.
    pub token: CancellationToken,
    _is_wanted: Sender<()>,
}

impl Warden {
    pub fn start(watch: Watch) -> anyhow::Result<Self> {
        let ((sender, receiver), token) = (mpsc::channel(), CancellationToken::new());
        let warden = Self { token: token.clone(), _is_wanted: sender };
        let lasts = move |time| receiver.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
        let keep_watch = move || {
            while lasts(POLL) {
                if watch.why_over().is_some() && lasts(GRACE) {
                    return token.cancel();
                }
            }
        };
        std::thread::Builder::new().spawn(keep_watch).context("cannot start a thread for the query")?;
        Ok(warden)
    }
}

/// Puts a checkpoint wherever rows are multiplied, kept or dropped, and wherever strings grow. Between two of them
/// lies at most one pass over an index or a table.
pub fn add_checkpoints(pattern: &mut GraphPattern) {
    tree::each_expression(pattern, &mut |expression| match expression {
        Expression::FunctionCall(Function::Concat, arguments) => arguments.iter_mut().for_each(check_before),
        Expression::FunctionCall(Function::Replace, arguments) if arguments.len() > 2 => {
            arguments[0] = call("text", vec![tree::take(&mut arguments[0])]);
            arguments[2] = call("replacement", vec![tree::take(&mut arguments[2])]);
        }
        _ => {}
    });
    tree::each_pattern(pattern, &mut |pattern| match pattern {
        GraphPattern::Filter { expression, .. } => {
            // The optimiser moves each conjunct on its own.
            let mut all = tree::conjuncts(tree::take(expression));
            all.iter_mut().for_each(check_before);
            *expression = Expression::And(all);
        }
        GraphPattern::Extend { expression: expression @ Expression::FunctionCall(..), .. } => check_before(expression),
        GraphPattern::Lateral { left, .. } => check_rows(left),
        GraphPattern::Extend { .. } | GraphPattern::Union { .. } | GraphPattern::Project { .. } => {}
        GraphPattern::Slice { start: 0, .. } => {}
        _ => tree::parts(pattern).0.into_iter().for_each(check_rows),
    });
}

/// The check has no value, so `COALESCE` passes on to the expression.
fn check_before(expression: &mut Expression) {
    *expression = Expression::Coalesce(vec![call("check", Vec::new()), tree::take(expression)]);
}

fn check_rows(pattern: &mut GraphPattern) {
    if !pattern.is_empty_singleton() {
        let mut expression = Literal::from(true).into();
        check_before(&mut expression);
        // The optimiser would sink a plain filter to the first pattern. This one it leaves in place.
        let check = GraphPattern::Filter { expression, inner: Box::new(GraphPattern::empty_singleton()) };
        tree::wrap(pattern, |rows| tree::lateral(rows, check));
    }
}
