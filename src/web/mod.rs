//! The HTTP server: pages, pictures and the SPARQL protocol. It decides who may ask and when the store is open;
//! `site` decides what a page shows.

mod changes;
mod endpoint;
mod guard;
mod keeper;
mod media;
mod message;
mod peer;
mod routes;
mod transport;

use crate::{graph::mark_served, library::query::Limits};
use anyhow::{Context, Result};
use guard::Guard;
use keeper::{Keeper, Permits};
use std::{
    fs::File,
    net::{SocketAddr, TcpListener},
    path::Path,
    sync::Arc,
};

/// OpenStreetMap's street tiles.
pub const STREET_TILES: &str = "https://tile.openstreetmap.org/{z}/{x}/{y}.png";
/// Further queries wait for their turn.
const QUERIES_AT_ONCE: usize = 8;

/// How to serve.
#[derive(Clone, Debug)]
pub struct Options {
    /// Where to listen. Port 0 takes any that is free.
    pub address: SocketAddr,
    /// What every request must show. Without one the server answers only its own user, or makes one up where it cannot tell who asks.
    pub token: Option<String>,
    /// Host names, besides `localhost`, by which the server may be addressed.
    pub names: Vec<String>,
    /// Whether `SERVICE` may reach other endpoints.
    pub online: bool,
    /// The address from which browsers fetch street tiles, with `{z}`, `{x}` and `{y}` in it.
    pub tiles: Option<String>,
    /// The limits of one query.
    pub limits: Limits,
}

/// What the requests share.
struct App {
    options: Options,
    guard: Guard,
    keeper: Arc<Keeper>,
    queries: Permits,
    decoders: Permits,
}

/// A server that listens, and has yet to answer.
pub struct Server {
    listener: TcpListener,
    app: App,
    address: SocketAddr,
    /// While it is open, a `narrate` leaves the library to its readers.
    _mark: Option<File>,
}

impl Server {
    /// Opens the library in a folder and starts to listen.
    pub fn bind(folder: &Path, options: Options) -> Result<Self> {
        let listener = TcpListener::bind(options.address)
            .with_context(|| format!("cannot listen on {}; choose another with --port", options.address))?;
        let address = listener.local_addr()?;
        let guard = Guard::new(&options, address)?;
        let (queries, decoders) = (Permits::new(QUERIES_AT_ONCE), Permits::new(rayon::current_num_threads()));
        Ok(Self {
            app: App { keeper: Keeper::start(folder)?, guard, options, queries, decoders },
            address,
            listener,
            _mark: mark_served(folder),
        })
    }

    /// The address to open in a browser, with the token if there is one.
    pub fn url(&self) -> String {
        let token = self.app.guard.token().map(|token| format!("?token={token}"));
        format!("http://{}/{}", self.address, token.unwrap_or_default())
    }

    /// Answers requests, each on a thread of its own, until the process ends.
    pub fn run(self) -> Result<()> {
        let app = self.app;
        transport::serve(self.listener, move |request| app.answer(request))
    }
}
