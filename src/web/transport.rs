//! Connections, by hyper. Each request is answered on a thread that may block.

use super::message::{Reply, Request};
use anyhow::Result;
use http_body_util::{BodyExt, Limited};
use hyper::{
    body::{Body, Bytes, Frame, Incoming},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use std::{
    convert::Infallible,
    io::{self, Read},
    net::{SocketAddr, TcpListener},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};
use tokio::{
    runtime::{Builder, Handle},
    sync::{mpsc, oneshot},
    time,
};

/// The longest query, with every byte of it percent-encoded, and some parameters.
pub const LONGEST_BODY: usize = 4 << 20;
/// A client that sends or reads nothing for this long is given up.
const STALLED: Duration = Duration::from_secs(60);
const CHUNK: u64 = 256 << 10;

/// A reply's body, as the thread that reads it hands it over.
struct Chunks(mpsc::Receiver<Bytes>);

impl Body for Chunks {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(mut self: Pin<&mut Self>, task: &mut Context) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        self.0.poll_recv(task).map(|chunk| chunk.map(|bytes| Ok(Frame::data(bytes))))
    }
}

/// Answers requests until the process ends.
pub fn serve(listener: TcpListener, answer: impl Fn(Request) -> Reply + Send + Sync + 'static) -> Result<()> {
    listener.set_nonblocking(true)?;
    let answer = Arc::new(answer);
    Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        loop {
            // Too many open files, or a client that has already gone, must not stop the server.
            let Ok((stream, client)) = listener.accept().await else {
                time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            // With Nagle's algorithm on, a reply in two writes takes 40 ms longer.
            drop(stream.set_nodelay(true));
            let answer = answer.clone();
            let service = service_fn(move |request| respond(request, client, answer.clone()));
            let mut builder = http1::Builder::new();
            builder.timer(TokioTimer::new()).header_read_timeout(STALLED).title_case_headers(true).half_close(true);
            tokio::spawn(builder.serve_connection(TokioIo::new(stream), service));
        }
    })
}

async fn respond(
    request: hyper::Request<Incoming>,
    client: SocketAddr,
    answer: Arc<impl Fn(Request) -> Reply + Send + Sync + 'static>,
) -> Result<hyper::Response<Chunks>> {
    let (head, mut body) = request.into_parts();
    let bytes = time::timeout(STALLED, Limited::new(&mut body, LONGEST_BODY).collect()).await?.ok();
    // A client that is still sending would not read the refusal.
    drop(time::timeout(STALLED, async { while let Some(Ok(_)) = body.frame().await {} }).await);
    let request = Request::new(head, client, bytes.map(|bytes| bytes.to_bytes()));
    let ((head_sender, head), (sender, chunks)) = (oneshot::channel(), mpsc::channel(2));
    tokio::task::spawn_blocking(move || {
        let (head, mut body) = answer(request).0.into_parts();
        drop(head_sender.send(head));
        loop {
            let mut chunk = Vec::new();
            let is_over = body.by_ref().take(CHUNK).read_to_end(&mut chunk)? == 0;
            if is_over || Handle::current().block_on(sender.send_timeout(chunk.into(), STALLED)).is_err() {
                return io::Result::Ok(());
            }
        }
    });
    Ok(hyper::Response::from_parts(head.await?, Chunks(chunks)))
}
