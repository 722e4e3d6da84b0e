//! The time and memory of every command that reads, exports or imports, on generated libraries of JPEGs.
//!
//! `cargo bench --bench commands -- [PHOTOS]... [--only WORDS]...`

#[expect(dead_code, reason = "the rest serves the scale benchmark")]
#[path = "scale/run.rs"]
mod run;

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use itertools::Itertools;
use photolore::{
    oxigraph::{io::RdfFormat, model::GraphNameRef, store::Store},
    sample::Form,
};
use run::{Album, Cost};
use serde_json::Value;
use std::{io, path::Path, thread, time::Instant};

/// Each is run once, in this order. A word in capitals stands for something in the library's largest occasion.
const COMMANDS: [&str; 39] = [
    "photos",
    "photos --format csv",
    "photos --format json",
    "events",
    "events --occasions",
    "events --class meal",
    "events --place TOWN",
    "events --person ana",
    "events --text party",
    "events --from DAY --to DAY",
    "clocks",
    "homes",
    "search dinners",
    "highlights OCCASION",
    "explain PHOTO",
    "story OCCASION",
    "query meals",
    "enrich --seed FOLDER",
    "export csv --event OCCASION",
    "export rdf --event OCCASION",
    "export html OCCASION --output site",
    "export ics",
    "export geojson",
    "export geojson --photos",
    "export csv",
    "export owl",
    "export folders --output links",
    "export xmp --dry-run",
    "export xmp",
    "export xmp --undo",
    "export rdf --format turtle",
    "export rdf --format turtle, by Oxigraph",
    "export rdf --format jsonld",
    "export rdf --output backup.nq",
    "export rdf --format nquads, by Oxigraph",
    "import backup.nq",
    "publish SERVER",
    "correct rename PHOTO Picnic",
    "narrate",
];

/// Times each command on generated libraries.
#[derive(Parser)]
struct Options {
    /// The libraries' numbers of photos
    #[arg(default_values_t = [1_000, 150_000])]
    sizes: Vec<usize>,
    /// Only the commands that start with these words
    #[arg(long)]
    only: Vec<String>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let Options { sizes, only, .. } = Options::parse();
    let is_wanted = |command: &&str| only.is_empty() || only.iter().any(|words| command.starts_with(words));
    let (commands, server) = (COMMANDS.into_iter().filter(is_wanted).collect_vec(), graph_store()?);
    let columns: Vec<_> = sizes.iter().map(|&photos| costs(photos, &commands, &server)).try_collect()?;
    println!("| Command | {} |", sizes.iter().map(|photos| format!("{photos} photos: s | MB")).join(" | "));
    println!("|---|{}", "---|---|".repeat(sizes.len()));
    for (row, command) in commands.iter().enumerate() {
        let cells = columns.iter().map(|costs| format!("{:.2} | {:.0}", costs[row].wall, costs[row].memory / 1e6));
        println!("| `{command}` | {} |", cells.format(" | "));
    }
    Ok(())
}

fn costs(photos: usize, commands: &[&'static str], server: &str) -> Result<Vec<Cost>> {
    let album = Album::new(photos, 100, &None, Form::Jpegs)?;
    album.ingest("library", "narrate", &["map.osm", "calendar.ics", "track.gpx"])?;
    let json = |arguments: &[&str]| {
        let printed = album.output("library", &[arguments, &["--format", "json"]].concat())?;
        anyhow::Ok(serde_json::from_slice::<Value>(&printed)?)
    };
    let occasions = json(&["events", "--occasions"])?;
    let largest = occasions.as_array().into_iter().flatten().max_by_key(|event| event["photos"].as_u64());
    let largest = largest.context("the library has no occasion")?;
    let text = |name: &str| largest[name].as_str().unwrap_or_default();
    eprintln!("{photos} photos; the largest occasion has {}", largest["photos"]);
    let paths = format!(
        "SELECT (MIN(?path) AS ?one) {{ [] lore:path ?path ; lore:witnesses/lore:subeventOf? <{}> }}",
        text("id")
    );
    let paths = json(&["query", &paths])?;
    let photo = paths["results"]["bindings"][0]["one"]["value"].as_str().context("the occasion has no photo")?;
    let word = |word| match word {
        "OCCASION" => text("id"),
        "TOWN" => text("town"),
        "DAY" => &text("start")[..10],
        "PHOTO" => photo,
        "FOLDER" => Path::new(photo).parent().and_then(Path::to_str).unwrap_or_default(),
        "SERVER" => server,
        word => word,
    };
    let library = |command: &str| if command.starts_with("import") { "restored" } else { "library" };
    let run = |command: &&'static str| match command.strip_suffix(", by Oxigraph") {
        Some(ours) => dump(&album.path("library/graph"), ours.ends_with("turtle")),
        None => album.run(library(command), &command.split(' ').map(word).collect_vec()),
    };
    commands.iter().map(run).collect()
}

/// The store's own dump, unsorted and kept nowhere: the story as Turtle, or else all as N-Quads.
fn dump(folder: &Path, is_story: bool) -> Result<Cost> {
    let (start, out) = (Instant::now(), io::BufWriter::new(io::sink()));
    let store = Store::open_read_only(folder)?;
    if is_story {
        store.dump_graph_to_writer(GraphNameRef::DefaultGraph, RdfFormat::Turtle, out)?;
    } else {
        store.dump_to_writer(RdfFormat::NQuads, out)?;
    }
    Ok(Cost { wall: start.elapsed().as_secs_f64(), ..Cost::default() })
}

/// The address of a server on loopback that takes any graph and keeps none, so that only the sending is timed.
fn graph_store() -> Result<String> {
    let server = tiny_http::Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?;
    let address = format!("http://{}/", server.server_addr());
    thread::spawn(move || {
        for mut request in server.incoming_requests() {
            io::copy(request.as_reader(), &mut io::sink()).ok();
            request.respond(tiny_http::Response::empty(204)).ok();
        }
    });
    Ok(address)
}
