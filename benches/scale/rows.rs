//! The measurements. Each prints rows of a Markdown table.

use crate::{
    questions,
    run::{Album, Cost, best, files, timed},
};
use anyhow::{Context, Result, ensure};
use chrono::{NaiveDate, TimeDelta};
use itertools::Itertools;
use photolore::{
    clocks::settle_zones,
    cluster::{Method, Scale, stops, trust_positions},
    graph::{Access, Graph},
    media,
    model::{Shot, by_device},
    sample::{Form, Life, Timing},
    sources::gazetteer,
};
use regex::bytes::{Captures, Regex};
use serde::Deserialize;
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

/// A time of about a second is the best of this many.
const RUNS: usize = 5;
const CONTEXTS: [&str; 3] = ["map.osm", "calendar.ics", "track.gpx"];

pub struct Bench {
    pub scale: f64,
    pub seed: u64,
    pub timing: Option<Timing>,
    pub cameras: Vec<PathBuf>,
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "yes" } else { "no" }
}

/// Our time may be at most `limit` times the other.
fn compare(work: &str, ours: Cost, against: &str, theirs: Cost, limit: f64) {
    let time = |cost: Cost| {
        let cpu = if cost.cpu > 0.0 { format!(" ({:.2} s CPU)", cost.cpu) } else { String::new() };
        format!("{:.*} s{cpu}", if cost.wall < 1.0 { 3 } else { 2 }, cost.wall)
    };
    let ratio = ours.wall / theirs.wall;
    let (digits, is_met) = (if ratio < 0.1 { 4 } else { 2 }, verdict(ratio <= limit));
    println!("| {work} | {} | {against}: {} | {ratio:.digits$} | ≤ {limit} | {is_met} |", time(ours), time(theirs));
}

/// Scans a folder into several libraries named after it.
fn scan_beside_exiv2(album: &Album, folder: &str, what: &str) -> Result<Cost> {
    let (all, cores) = (files(&album.path(folder))?, std::thread::available_parallelism()?.get());
    let exiv2 = |some: &[PathBuf]| {
        let tags = ["Exif.Photo.DateTimeOriginal", "Exif.GPSInfo.GPSLatitude", "Exif.GPSInfo.GPSLongitude"];
        let mut command = Command::new("exiv2");
        command.args(tags.iter().flat_map(|tag| ["-K", tag])).args(some);
        command
    };
    // Its status also says whether every file had the tags.
    let peer = best(RUNS, |_| timed(&mut all.chunks(all.len().div_ceil(cores)).map(exiv2).collect_vec(), false))?;
    let scan = best(RUNS, |run| album.run(&format!("{folder}-{run}"), &["scan", folder]))?;
    compare(&format!("`scan` of {} {what}", all.len()), scan, "exiv2, three tags, all cores", peer, 0.5);
    Ok(scan)
}

/// Copies the dated JPEGs below a folder round and round. Each round is a month earlier, so none is a duplicate.
/// Returns how many originals there are.
fn copy_with_new_dates(from: &Path, to: &Path, count: usize) -> Result<usize> {
    let date = Regex::new(r"[12]\d{3}:[01]\d:[0-3]\d")?;
    let paths =
        files(from)?.into_iter().filter(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("jpg")));
    let originals: Vec<Vec<u8>> = paths.map(fs::read).filter_ok(|bytes| date.is_match(bytes)).try_collect()?;
    ensure!(!originals.is_empty(), "{} holds no JPEG with a date", from.display());
    for (at, original) in originals.iter().cycle().take(count).enumerate() {
        let round = at / originals.len();
        let earlier = |found: &Captures| {
            let day = NaiveDate::parse_from_str(&String::from_utf8_lossy(&found[0]), "%Y:%m:%d").unwrap_or_default();
            (day - TimeDelta::days(31 * round as i64)).format("%Y:%m:%d").to_string()
        };
        let folder = to.join(round.to_string());
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("IMG_{at:05}.jpg")), date.replace_all(original, earlier))?;
    }
    Ok(originals.len())
}

impl Bench {
    fn album(&self, photos: usize, form: Form) -> Result<(usize, Album)> {
        let photos = (photos as f64 * self.scale) as usize;
        Ok((photos, Album::new(photos, self.seed, &self.timing, form)?))
    }

    pub fn scan(&self) -> Result<()> {
        let (count, album) = self.album(20_000, Form::Jpegs)?;
        for (at, cameras) in self.cameras.iter().enumerate() {
            let folder = format!("real{at}");
            let originals = copy_with_new_dates(cameras, &album.path(&folder), count)?;
            scan_beside_exiv2(&album, &folder, &format!("copies of the {originals} JPEGs in `{}`", cameras.display()))?;
            fs::remove_dir_all(album.path(&folder))?;
        }
        let scan = scan_beside_exiv2(&album, "photos", "generated JPEGs")?;
        let rest = best(RUNS, |run| album.ingest(&format!("photos-{run}"), "narrate", &CONTEXTS[..2]))?;
        compare("Everything after it, with a map and a calendar", rest, "the scan", scan, 3.0);
        Ok(())
    }

    pub fn rerun(&self) -> Result<()> {
        let (count, album) = self.album(100_000, Form::Jpegs)?;
        // The latest photos of one phone are held back.
        let held = files(&album.path("photos/2024/phone-a"))?.into_iter().rev().take(100).collect_vec();
        let aside = |at: usize| album.path(&format!("held-{at}"));
        held.iter().enumerate().try_for_each(|(at, path)| fs::rename(path, aside(at)))?;
        let first = album.ingest("library", "narrate", &CONTEXTS[..2])?;
        let same = best(3, |_| album.run("library", &["narrate"]))?;
        compare(&format!("`narrate` of {count} JPEGs, nothing changed"), same, "the first run", first, 0.1);
        held.iter().enumerate().try_for_each(|(at, path)| fs::rename(aside(at), path))?;
        let more = best(3, |run| {
            let copy = format!("library-{run}");
            ensure!(
                Command::new("cp").arg("-R").args(["library", &copy].map(|name| album.path(name))).status()?.success()
            );
            album.run(&copy, &["narrate"])
        })?;
        album.run("library", &["narrate"])?;
        compare(&format!("The same with {} new photos", held.len()), more, "the first run", first, 0.1);
        let photo = held[0].to_str().context("the scratch folder's name is not UTF-8")?;
        let corrected = best(3, |run| album.run("library", &["correct", "rename", photo, &format!("Name {run}")]))?;
        compare("A correction", corrected, "the first run", first, 0.1);
        Ok(())
    }

    pub fn cluster(&self) -> Result<()> {
        let (count, album) = self.album(20_000, Form::Tables)?;
        let tables: Vec<_> = album.photos()?.iter().map(|table| media::read_table(table)).try_collect()?;
        let photos = tables.into_iter().flat_map(|table| table.photos).collect_vec();
        let devices = media::devices(&photos);
        let mut shots = photos.iter().zip(devices).map(|(photo, device)| Shot::new(photo, device, None)).collect_vec();
        trust_positions(&mut shots);
        settle_zones(&mut shots, gazetteer::zone_at);
        let scale = Scale::default();
        let ours = best(3, |_| {
            let start = Instant::now();
            let found: usize =
                by_device(&shots).iter().map(|roll| stops(&shots, roll, &[], scale, Method::default()).len()).sum();
            ensure!((1..count).contains(&found), "nothing was clustered");
            Ok(Cost { wall: start.elapsed().as_secs_f64(), ..Cost::default() })
        })?;
        let point = |shot: &Shot| {
            let [x, y, z] =
                shot.fix().map(|fix| fix.position.cartesian()).unwrap_or_default().map(|x| x / scale.space.0);
            format!(
                "{},{x},{y},{z}",
                shot.instant().unwrap_or_default().timestamp() as f64 / scale.time.as_seconds_f64()
            )
        };
        fs::write(album.path("points.csv"), shots.iter().map(point).join("\n"))?;
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/scale/linkage.py");
        let peer = Command::new("python3").arg(script).arg(album.path("points.csv")).output()?;
        ensure!(peer.status.success(), "the peer needs SciPy: {}", String::from_utf8_lossy(&peer.stderr));
        let peer = Cost { wall: String::from_utf8(peer.stdout)?.trim().parse()?, ..Cost::default() };
        compare(&format!("Clustering {count} photos"), ours, "SciPy's single linkage", peer, 0.1);
        Ok(())
    }

    pub fn context(&self) -> Result<()> {
        let (count, album) = self.album(10_000, Form::Tables)?;
        let usual = album.ingest("library", "narrate", &CONTEXTS)?;
        for (name, text) in CONTEXTS.into_iter().zip([Life::map(10), album.life.calendar(10), album.life.track(10)]) {
            let larger = format!("larger-{name}");
            fs::write(album.path(&larger), text)?;
            let contexts = CONTEXTS.map(|other| if other == name { &larger } else { other });
            let cost = album.ingest(&format!("library-{name}"), "narrate", &contexts)?;
            compare(&format!("`narrate` of {count} rows, ten times the {name}"), cost, "the smaller run", usual, 12.0);
        }
        Ok(())
    }

    pub fn trips(&self) -> Result<()> {
        #[derive(Deserialize)]
        struct Row {
            trip: String,
            path: String,
        }
        const QUERY: &str = "SELECT ?trip ?path { ?trip a lore:Trip . ?event lore:subeventOf ?trip . \
            ?photo lore:witnesses ?event ; lore:path ?path }";
        let (count, album) = self.album(150_000, Form::Tables)?;
        album.ingest("library", "narrate", &CONTEXTS)?;
        let table = album.output("library", &["query", QUERY, "--format", "csv"])?;
        let rows: Vec<Row> = csv::Reader::from_reader(&table[..]).deserialize().try_collect()?;
        let life = &album.life;
        let ours = life.score(rows.iter().map(|row| (Path::new(&row.path), row.trip.as_str())));
        println!(
            "| Trip F1, {count} rows, {:.0}% without GPS | {:.3} ({} of {} found, {} wrong) | 36-hour gaps: {:.3}; \
            50 km from one home: {:.3} | | ≥ 0.95 | {} |",
            life.share_without_gps() * 100.0,
            ours.f1(),
            ours.right,
            ours.trips,
            ours.wrong,
            life.score_by_gaps().f1(),
            life.score_by_distance().f1(),
            verdict(ours.f1() >= 0.95)
        );
        Ok(())
    }

    pub fn growth(&self) -> Result<()> {
        let smallest = Album::new(1_000, self.seed, &self.timing, Form::Tables)?;
        smallest.ingest("library", "narrate", &CONTEXTS)?;
        let mut last = None;
        for size in [10_000, 100_000, 1_000_000] {
            let (count, album) = self.album(size, Form::Tables)?;
            let cost = album.ingest("library", "narrate", &CONTEXTS)?;
            if let Some((fewer, _, before)) = last.replace((count, album, cost)) {
                compare(&format!("`narrate` of {count} rows"), cost, &format!("{fewer} rows"), before, 12.0);
            }
        }
        let (count, album, cost) = last.context("no sizes")?;
        let memory = cost.memory / 1e9;
        println!("| Memory for {count} rows | {memory:.2} GB | | | ≤ 2.5 GB | {} |", verdict(memory <= 2.5));
        let sizes = files(&album.path("library/graph"))?.into_iter().map(|file| fs::metadata(file).map(|it| it.len()));
        let each = sizes.sum::<Result<u64, _>>()? as f64 / 1e3 / count as f64;
        println!("| Store for each of them | {each:.2} kB | | | ≤ 4 kB | {} |", verdict(each <= 4.0));
        for ((work, large), (_, small)) in small_questions(&album)?.into_iter().zip(small_questions(&smallest)?) {
            compare(&format!("{work} at {count} rows"), large, "1000 rows", small, 2.0);
        }
        queries(&album.path("library"))
    }
}

/// Two rows of the table, and then a table of the questions.
pub fn queries(library: &Path) -> Result<()> {
    let all = questions::ask(&Graph::open(library, Access::Read, || {})?)?;
    let ratios = all.iter().map(|timed| timed.ours / timed.stock).collect_vec();
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let worst = ratios.iter().copied().fold(0.0, f64::max);
    for (work, ratio, limit) in [("the geometric mean", mean, 0.5), ("the worst", worst, 1.2)] {
        println!(
            "| {} queries, {work} | | stock Oxigraph | {ratio:.2} | ≤ {limit} | {} |",
            all.len(),
            verdict(ratio <= limit)
        );
    }
    println!("\n| Question | Rows | Oxigraph (ms) | photolore (ms) | Ratio |\n|---|---|---|---|---|");
    for (questions::Timed { name, rows, stock, ours }, ratio) in all.iter().zip(ratios) {
        println!("| {name} | {rows} | {stock:.2} | {ours:.2} | {ratio:.2} |");
    }
    Ok(())
}

/// The events of one day that has some, and the case for one of them.
fn small_questions(album: &Album) -> Result<[(&'static str, Cost); 2]> {
    const QUERY: &str = "SELECT ?event ?start { ?event a lore:Miscellaneous ; lore:localStart ?start } LIMIT 1";
    let table = String::from_utf8(album.output("library", &["query", QUERY, "--format", "csv"])?)?;
    let (event, start) = table.lines().nth(1).and_then(|row| row.split_once(',')).context("there are no events")?;
    let day = &start[..10];
    Ok([
        ("`events` of one day", best(3 * RUNS, |_| album.run("library", &["events", "--from", day, "--to", day]))?),
        ("`explain`", best(3 * RUNS, |_| album.run("library", &["explain", event]))?),
    ])
}
