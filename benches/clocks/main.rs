//! Times clock repair on generated weddings, and counts its verdicts on clocks that are shifted at random.
//!
//! Given a library that was narrated with `--vision`, and perhaps a table of its true offsets, it uses that album.

mod album;
#[path = "../../src/clocks/repair/generated.rs"]
mod generated;
mod trials;

use generated::Occasion;
use photolore::{
    clocks::{Evidence, repair},
    model,
};
use std::{
    fmt,
    path::PathBuf,
    time::{Duration, Instant},
};

/// A clock within this many seconds of the truth is right.
const TOLERANCE: i64 = 60;

/// What became of the clocks.
#[derive(Default)]
struct Tally {
    repaired: usize,
    left: usize,
    /// Moved closer to the truth, but not close enough.
    improved: usize,
    right: usize,
    /// Right or wrong before, and further from the truth now.
    harmed: usize,
}

impl Tally {
    const HEADINGS: &str = "Repaired | Improved | Left alone | Right, kept | Harmed";

    /// Counts a clock by its error in seconds before and after.
    fn count(&mut self, before: i64, after: i64, tolerance: i64) {
        *match () {
            () if after.abs() > before.abs() + tolerance => &mut self.harmed,
            () if before.abs() <= tolerance => &mut self.right,
            () if after.abs() <= tolerance => &mut self.repaired,
            () if after == before => &mut self.left,
            () => &mut self.improved,
        } += 1;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { repaired, left, improved, right, harmed } = self;
        write!(f, "{repaired} | {improved} | {left} | {right} | {harmed}")
    }
}

/// Shifts two cameras in three by five minutes to ten years, repairs them and counts the outcomes.
fn trial(occasion: &mut Occasion, seed: u64, with_looks: bool, tally: &mut Tally) -> Duration {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut error = |device: usize| {
        let size = 300.0 * 1e6_f64.powf(rng.f64());
        if device.is_multiple_of(3) { 0 } else { size.copysign(rng.f64() - 0.5) as i64 }
    };
    let errors: Vec<i64> = (0..=occasion.devices[occasion.devices.len() - 1]).map(&mut error).collect();
    errors.iter().enumerate().for_each(|(device, ahead)| occasion.set_ahead(device, *ahead));
    let (shots, looks) = (occasion.shots(), if with_looks { occasion.looks() } else { Vec::new() });
    let start = Instant::now();
    let clocks = repair(&shots, &Evidence { looks: &looks, sun: &|_, _| 45.0, track: None, busy: &[], anchors: &[] });
    let elapsed = start.elapsed();
    for clock in clocks {
        let before = errors[occasion.devices[clock.shots[0]]];
        tally.count(before, before + clock.correction.num_seconds(), TOLERANCE);
    }
    elapsed
}

fn main() -> anyhow::Result<()> {
    let paths: Vec<_> =
        std::env::args_os().skip(1).filter(|argument| argument != "--bench").map(PathBuf::from).collect();
    if let Some(library) = paths.first() {
        println!("| Trial | Embeddings | {} |\n|---|---|---|---|---|---|---|", Tally::HEADINGS);
        return album::run(library, paths.get(1).map(PathBuf::as_path));
    }
    println!("| Occasion | Devices | Photos | Trials | Embeddings | Seconds each | {} |", Tally::HEADINGS);
    println!("|---|---|---|---|---|---|---|---|---|---|---|");
    for (name, days, devices, photos, trials) in [
        ("Wedding", 1, 1, 20_000, 1),
        ("Wedding", 1, 10, 5_000, 1),
        ("Wedding", 1, 20, 10_000, 1),
        ("Wedding", 1, 40, 20_000, 1),
        ("Wedding", 1, 80, 40_000, 1),
        ("Party", 1, 6, 180, 40),
        ("Trip", 7, 4, 240, 40),
    ] {
        for with_looks in [true, false] {
            let mut tally = Tally::default();
            let run = |seed| {
                trial(&mut Occasion::new(seed, days, devices, photos / devices, 768), seed, with_looks, &mut tally)
            };
            let seconds = (0..trials).map(run).sum::<Duration>().as_secs_f64() / trials as f64;
            let looks = if with_looks { "yes" } else { "no" };
            println!("| {name} | {devices} | {photos} | {trials} | {looks} | {seconds:.2} | {tally} |");
        }
    }
    Ok(())
}
