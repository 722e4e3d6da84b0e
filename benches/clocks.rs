//! Times clock repair on generated weddings, and counts its verdicts on clocks that are shifted at random.

#[path = "../src/clocks/repair/generated.rs"]
mod generated;

use generated::Occasion;
use photolore::{
    clocks::{Evidence, repair},
    model,
};
use std::time::{Duration, Instant};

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
        let after = before + clock.correction.num_seconds();
        *match () {
            () if after.abs() > before.abs() + TOLERANCE => &mut tally.harmed,
            () if before == 0 => &mut tally.right,
            () if after.abs() <= TOLERANCE => &mut tally.repaired,
            () if after == before => &mut tally.left,
            () => &mut tally.improved,
        } += 1;
    }
    elapsed
}

fn main() {
    println!(
        "| Occasion | Devices | Photos | Trials | Embeddings | Seconds each | Repaired | Improved | Left alone | Right, kept | Harmed |"
    );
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
            let (Tally { repaired, left, improved, right, harmed }, looks) =
                (tally, if with_looks { "yes" } else { "no" });
            println!(
                "| {name} | {devices} | {photos} | {trials} | {looks} | {seconds:.2} | {repaired} | {improved} | {left} | {right} | {harmed} |"
            );
        }
    }
}
