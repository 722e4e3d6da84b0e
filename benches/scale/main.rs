//! Times the program on generated libraries, and prints each figure beside its peer from the same run.

mod engines;
mod questions;
mod rows;
mod run;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use photolore::{sample::Timing, sparql::Metered};
use std::path::PathBuf;

#[global_allocator]
static ALLOCATOR: Metered<mimalloc::MiMalloc> = Metered(mimalloc::MiMalloc);

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Row {
    /// `scan` against exiv2, and everything after the scan against the scan
    Scan,
    /// `narrate` with nothing changed, with new photos and after a correction, against the first run
    Rerun,
    /// Clustering against SciPy
    Cluster,
    /// Ten times the map, the calendar and the track
    Context,
    /// Trip F1 against two baselines
    Trips,
    /// Ten times the photos; memory, store size, small questions and twenty queries at the largest size
    Growth,
}

/// Times the program on generated libraries.
#[derive(Parser)]
struct Options {
    /// The rows to measure [default: all]
    rows: Vec<Row>,
    /// Multiplies every size, as in 0.1 for a quick look
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Real gaps between photos, as for `photolore sample`
    #[arg(long)]
    timing: Option<PathBuf>,
    /// A folder of JPEGs from real cameras, to time `scan` on copies of them too; may be repeated
    #[arg(long)]
    cameras: Vec<PathBuf>,
    /// Time only the twenty queries, on this narrated library
    #[arg(long, conflicts_with = "rows")]
    library: Option<PathBuf>,
    /// Decides the libraries
    #[arg(long, default_value_t = 100)]
    seed: u64,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let timing = options.timing.as_deref().map(Timing::read).transpose()?;
    let bench = rows::Bench { scale: options.scale, seed: options.seed, timing, cameras: options.cameras };
    println!("| Work | Ours | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|");
    if let Some(library) = options.library {
        return rows::queries(&library);
    }
    for row in if options.rows.is_empty() { Row::value_variants() } else { &options.rows } {
        match row {
            Row::Scan => bench.scan(),
            Row::Rerun => bench.rerun(),
            Row::Cluster => bench.cluster(),
            Row::Context => bench.context(),
            Row::Trips => bench.trips(),
            Row::Growth => bench.growth(),
        }?;
    }
    Ok(())
}
