//! Evaluation on a thread of its own, which streams its results and ends when they are dropped.

use super::{
    super::terms,
    functions, memory,
    options::{Cancel, Limits, QueryError, QueryOptions},
    rewrite::rewrite,
    service::Services,
    watch::Watch,
};
use anyhow::{Context, anyhow};
use oxigraph::{
    model::{Term, Triple, Variable},
    sparql::{CancellationToken, QueryEvaluationError, QueryResults, QuerySolutionIter, QueryTripleIter},
    store::Store,
};
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

/// Oxigraph recurses on the query. Only the pages that it touches take memory.
const STACK: usize = 64 << 20;
const BATCH_ROWS: usize = 256;
const BATCH_BYTES: u64 = 1 << 20;
/// How often the deadline and the caller's switch are looked at.
const POLL: Duration = Duration::from_millis(20);
const SERVICE_TIMEOUT: Duration = Duration::from_secs(120);

type Row = Vec<Option<Term>>;
type Sent = Result<Message, QueryError>;

/// What the thread sends: the form of the answer, any rows, and the end. A triple is a row of three.
#[derive(Clone)]
enum Message {
    Boolean(bool),
    Table(Vec<Variable>),
    Graph,
    Rows(Vec<Row>),
    End,
}

/// Runs a query. Whatever goes wrong before the first rows is an error here, and anything later an error among them.
pub fn run_query(store: &Store, text: &str, options: &QueryOptions) -> Result<QueryResults<'static>, QueryError> {
    let mut stream = Stream::start(store, text, options)?;
    let variables = match stream.receive()? {
        Message::Boolean(answer) => return Ok(answer.into()),
        Message::Table(variables) => Some(variables),
        _ => None,
    };
    stream.refill()?;
    Ok(match variables {
        Some(variables) => QuerySolutionIter::from_tuples(variables.into(), stream).into(),
        None => QueryTripleIter::new(stream.filter_map(|row| row.map(triple).transpose())).into(),
    })
}

fn triple(row: Row) -> Option<Triple> {
    let [subject, predicate, object] = row.try_into().ok()?;
    Triple::from_terms(subject?, predicate?, object?).ok()
}

/// The caller's end.
struct Stream {
    rows: std::vec::IntoIter<Row>,
    /// Absent once the thread has ended.
    link: Option<(Receiver<Sent>, JoinHandle<()>)>,
    began: Instant,
    time: Option<Duration>,
    cancel: Cancel,
    abandoned: Cancel,
    token: CancellationToken,
}

impl Stream {
    fn start(store: &Store, text: &str, options: &QueryOptions) -> Result<Self, QueryError> {
        let (sender, receiver) = mpsc::sync_channel(4);
        let (abandoned, token) = (Cancel::default(), CancellationToken::new());
        let watch = Watch { abandoned: abandoned.clone(), memory: options.limits.memory.unwrap_or(u64::MAX) };
        let job = Job { store: store.clone(), options: options.clone(), watch, token: token.clone(), sender };
        let text = text.to_owned();
        let thread = thread::Builder::new().name("query".into()).stack_size(STACK).spawn(move || job.run(&text));
        Ok(Self {
            rows: Vec::new().into_iter(),
            link: Some((receiver, thread.context("cannot start a thread for the query")?)),
            began: Instant::now(),
            time: options.limits.time,
            cancel: options.cancel.clone(),
            abandoned,
            token,
        })
    }

    fn receive(&mut self) -> Result<Message, QueryError> {
        let Some((receiver, _)) = &self.link else { return Ok(Message::End) };
        let (message, is_running) = loop {
            if self.cancel.is_cancelled() {
                break (Err(QueryError::Stopped("it was cancelled".into())), true);
            }
            if let Some(time) = self.time.filter(|time| self.began.elapsed() > *time) {
                break (Err(QueryError::Stopped(format!("it took more than {} s", time.as_secs_f64()))), true);
            }
            match receiver.recv_timeout(POLL) {
                Ok(message) => break (message, false),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    break (Err(anyhow!("the query's thread is gone").into()), false);
                }
            }
        };
        if matches!(message, Err(_) | Ok(Message::End | Message::Boolean(_))) {
            self.close(is_running);
        }
        message
    }

    fn refill(&mut self) -> Result<(), QueryError> {
        if let Message::Rows(rows) = self.receive()? {
            self.rows = rows.into_iter();
        }
        Ok(())
    }

    fn close(&mut self, is_running: bool) {
        let Some((receiver, thread)) = self.link.take() else { return };
        self.abandoned.cancel();
        drop(receiver);
        // A property path has no checkpoint inside. The token ends it, but at the price of the rest of a scan.
        let asked = Instant::now();
        while is_running && !thread.is_finished() && asked.elapsed() < 5 * POLL {
            thread::sleep(Duration::from_micros(200));
        }
        self.token.cancel();
        // The thread catches its own unwinding, so it has nothing to report.
        drop(thread.join());
    }
}

impl Iterator for Stream {
    type Item = Result<Row, QueryEvaluationError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.rows.len() == 0
            && let Err(error) = self.refill()
        {
            return Some(Err(error.into()));
        }
        self.rows.next().map(Ok)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.close(true);
    }
}

/// The thread's end.
struct Job {
    store: Store,
    options: QueryOptions,
    watch: Watch,
    token: CancellationToken,
    sender: SyncSender<Sent>,
}

impl Job {
    fn run(self, text: &str) {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.evaluate(text))).unwrap_or_else(|cause| {
            Err(cause.downcast().map_or_else(|_| anyhow!("the evaluator failed on this query").into(), |stop| *stop))
        });
        // Nobody may be listening any more.
        drop(self.sender.send(outcome));
    }

    /// Sends all but the last message, which it returns.
    fn evaluate(&self, text: &str) -> Result<Message, QueryError> {
        let (query, order) = rewrite(&self.store, text, &self.options, &self.watch)
            .map_err(|error| QueryError::Invalid(format!("{error:#}")))?;
        let mut evaluator = self.watch.install(functions::evaluator_for(&self.store));
        if self.options.online {
            let timeout = self.options.limits.time.unwrap_or(SERVICE_TIMEOUT);
            evaluator = evaluator.with_default_service_handler(Services { timeout });
        }
        match evaluator.with_cancellation_token(self.token.clone()).for_query(query).on_store(&self.store).execute()? {
            QueryResults::Boolean(answer) => return Ok(Message::Boolean(answer)),
            QueryResults::Solutions(mut rows) => {
                if let Some(order) = order {
                    rows = order.apply(rows, &self.watch)?;
                }
                self.send(Message::Table(rows.variables().to_vec()))?;
                self.send_rows(rows.map(|row| Ok(row?.values().to_vec())))?;
            }
            QueryResults::Graph(triples) => {
                let row = |triple: Triple| [triple.subject.into(), triple.predicate.into(), triple.object].map(Some);
                self.send(Message::Graph)?;
                self.send_rows(triples.map(|triple| Ok(row(triple?).into())))?;
            }
        }
        Ok(Message::End)
    }

    fn send_rows(&self, rows: impl Iterator<Item = Result<Row, QueryError>>) -> Result<(), QueryError> {
        let Limits { rows: most_rows, bytes: most_bytes, .. } = self.options.limits;
        let (mut batch, mut bytes, mut sent) = (Vec::new(), 0, 0);
        for (count, row) in (1..).zip(rows) {
            self.watch.check();
            let row = row?;
            bytes += row.iter().flatten().map(|term| terms::text(term).len() as u64).sum::<u64>();
            if let Some(most) = most_rows.filter(|most| count > *most) {
                return Err(QueryError::Stopped(format!("it gives more than {most} rows; add a LIMIT")));
            }
            if let Some(most) = most_bytes.filter(|most| bytes > *most) {
                return Err(QueryError::Stopped(format!("it gives more than {most} bytes; add a LIMIT")));
            }
            batch.push(row);
            if batch.len() == BATCH_ROWS || bytes - sent > BATCH_BYTES {
                self.send(Message::Rows(std::mem::take(&mut batch)))?;
                sent = bytes;
            }
        }
        if batch.is_empty() { Ok(()) } else { self.send(Message::Rows(batch)) }
    }

    fn send(&self, message: Message) -> Result<(), QueryError> {
        self.sender.send(Ok(memory::handed_over(message))).map_err(|_| QueryError::Stopped("it was cancelled".into()))
    }
}
