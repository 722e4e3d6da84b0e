//! What a query is run with, and how it can fail.

use oxigraph::sparql::QueryEvaluationError;
use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

/// Everything about a query but its text.
#[derive(Clone, Debug, Default)]
pub struct QueryOptions {
    /// Variables, each with the text to which it is fixed.
    pub values: Vec<(String, String)>,
    /// The graphs that make the default graph. If this or `named_graphs` is given, the two replace `FROM`.
    pub default_graphs: Vec<String>,
    /// The graphs that `GRAPH` sees.
    pub named_graphs: Vec<String>,
    /// What relative IRIs resolve against.
    pub base: Option<String>,
    /// When to give up.
    pub limits: Limits,
    /// Stops the query from another thread.
    pub cancel: Cancel,
    /// Whether `SERVICE` may reach other endpoints.
    pub online: bool,
}

/// What a query may spend. Past any of these it fails; results are never cut short in silence.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// From the start to the last row.
    pub time: Option<Duration>,
    /// Rows or triples in the result.
    pub rows: Option<u64>,
    /// Bytes of IRIs and literals in the result.
    pub bytes: Option<u64>,
    /// Bytes held at once. They are counted only where the global allocator is [`super::Metered`].
    pub memory: Option<u64>,
}

impl Limits {
    /// For a server, which has other clients to answer.
    pub const SERVER: Self = Self {
        time: Some(Duration::from_secs(30)),
        rows: Some(1_000_000),
        bytes: Some(128 << 20),
        memory: Some(1 << 30),
    };
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: None, rows: None, bytes: None, memory: Some(2 << 30) }
    }
}

/// A switch that all its clones share.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Stops every query that was given it.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Why a query has no answer.
#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    /// The query is at fault.
    #[error("{0}")]
    Invalid(String),
    /// It met a limit, or was cancelled.
    #[error("the query was stopped: {0}")]
    Stopped(String),
    /// The store, a service or the output is at fault.
    #[error(transparent)]
    Failed(#[from] anyhow::Error),
}

impl From<QueryEvaluationError> for QueryError {
    fn from(error: QueryEvaluationError) -> Self {
        use QueryEvaluationError as Error;
        match error {
            // Ours travel through Oxigraph's iterators in this form.
            Error::Dataset(inner) => match inner.downcast() {
                Ok(own) => *own,
                Err(other) => Self::Failed(anyhow::Error::from_boxed(other).context("cannot read the library")),
            },
            Error::UnsupportedService(name) => Self::Invalid(format!("SERVICE {name} is reached only with --online")),
            Error::UnsupportedCustomFunction(name) => Self::Invalid(format!("there is no function {name}")),
            Error::UnsupportedCustomFunctionArity { .. } | Error::UnboundService | Error::InvalidServiceName(_) => {
                Self::Invalid(error.to_string())
            }
            other => Self::Failed(anyhow::anyhow!("{other}")),
        }
    }
}

impl From<QueryError> for QueryEvaluationError {
    fn from(error: QueryError) -> Self {
        Self::Dataset(Box::new(error))
    }
}
