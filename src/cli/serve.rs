//! The command that shows the library in a browser.

use super::commands::Session;
use crate::{
    graph::Graph,
    library::{Access, Progress, Request, query::Limits},
    web::{Options, STREET_TILES, Server},
    workspace::resolve,
};
use anyhow::Result;
use clap::Subcommand;
use std::{io::Write, net::IpAddr, path::PathBuf, sync::Arc, thread, time::Duration};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Browse and correct the library in a browser, with a SPARQL endpoint at /sparql
    Serve {
        /// With --watch, folders to add to the library
        #[arg(requires = "watch")]
        paths: Vec<PathBuf>,
        /// Keep the story, and the kept exports, up to date as photos and context files change
        #[arg(long)]
        watch: bool,
        /// 0 takes any port that is free
        #[arg(long, default_value_t = 7467, value_name = "N")]
        port: u16,
        /// The address to listen on; any but loopback demands a token
        #[arg(long, default_value = "127.0.0.1", value_name = "ADDRESS")]
        host: IpAddr,
        /// What every request must show [default: none for your own programs on Linux, and otherwise a random one]
        #[arg(long, env = "PHOTOLORE_TOKEN", hide_env_values = true)]
        token: Option<String>,
        /// A host name by which the server is reached, such as a proxy's; it too demands a token
        #[arg(long, value_name = "HOST")]
        name: Vec<String>,
        /// Show street tiles on maps, and let SERVICE ask other endpoints
        #[arg(long)]
        online: bool,
        /// Where the tiles come from
        #[arg(long, requires = "online", default_value = STREET_TILES, value_name = "URL")]
        tiles: String,
        /// Stop a query after this long
        #[arg(long, default_value_t = 30, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
        timeout: u32,
    },
}

pub fn run(session: &Session, command: Command, out: &mut dyn Write) -> Result<()> {
    let Command::Serve { paths, watch, port, host, token, name, online, tiles, timeout } = command;
    let options = Options {
        address: (host, port).into(),
        token,
        names: name,
        online,
        tiles: online.then_some(tiles),
        limits: Limits { time: Some(Duration::from_secs(timeout.into())), ..Limits::SERVER },
    };
    // Opened here first, so that the user hears of it if another command has to finish.
    let paths = paths.iter().map(|path| resolve(path)).collect::<Result<_>>()?;
    drop(session.open(if Graph::exists(&session.folder) { Access::Read } else { Access::Write })?);
    let server = Server::bind(&session.folder, options)?;
    writeln!(out, "{}", server.url())?;
    out.flush()?;
    session.terminal.note("Open that address in a browser. SPARQL is at /sparql. Ctrl-C stops the server.");
    if watch {
        let (library, progress): (_, Arc<dyn Progress>) = (session.folder.clone(), session.terminal.clone());
        thread::spawn(move || super::watch::watch(&library, Request { paths, ..Request::default() }, &progress));
    }
    server.run()
}
