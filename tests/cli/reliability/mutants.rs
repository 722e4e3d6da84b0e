//! Damaged copies of the project's own samples. Each is read or refused; none crashes or hangs the program.

use super::*;
use crate::support::files as texts;
use fastrand::Rng;
use photolore::model::Position;

/// Text that tends to find the edges of a parser.
const ODDITIES: [&str; 16] = [
    "",
    "-",
    "0",
    "-1",
    "NaN",
    "1e999",
    "99999999999999999999",
    "4294967296",
    "9999",
    "é",
    "\u{0}",
    "\"",
    "<",
    "(",
    "\\",
    "\n",
];

/// Seeded copies with one to three faults each. `PHOTOLORE_MUTANTS` multiplies their number.
fn mutants(sample: &[u8], count: u64) -> impl Iterator<Item = (u64, Vec<u8>)> {
    let times: u64 = std::env::var("PHOTOLORE_MUTANTS").map_or(1, |times| times.parse().unwrap());
    (0..count * times).map(move |seed| {
        let (mut random, mut bytes) = (Rng::with_seed(seed), sample.to_vec());
        for _ in 0..random.usize(1..=3) {
            let at = random.usize(..=bytes.len());
            let end = (at + random.usize(1..24)).min(bytes.len());
            let oddity = ODDITIES[random.usize(..ODDITIES.len())].bytes();
            match random.u8(..10) {
                0 => bytes.truncate(at),
                1 => drop(bytes.splice(at..at, bytes[at..end].repeat(random.usize(1..100)))),
                2 => drop(bytes.splice(at..end, oddity)),
                3 | 4 => bytes[at..end]
                    .iter_mut()
                    .take(4)
                    .for_each(|byte| *byte = [0, 0xff, random.u8(..)][random.usize(..3)]),
                // Another number leaves the syntax whole, and so gets past the parser.
                _ => {
                    let first = (at..bytes.len()).find(|&at| bytes[at].is_ascii_digit()).unwrap_or(at);
                    let last = (first..bytes.len()).find(|&at| !bytes[at].is_ascii_digit()).unwrap_or(first);
                    let digits = (first..last).map(|_| random.u8(b'0'..=b'9')).collect_vec();
                    bytes.splice(first..last, if random.bool() { digits } else { oddity.collect() });
                }
            }
        }
        (seed, bytes)
    })
}

/// Tries a command on each mutant of a file, and returns the names of those that it took.
fn accepted(scratch: &Scratch, name: &str, sample: &[u8], count: u64, command: &[&str]) -> Vec<String> {
    let attempt = |(seed, bytes)| {
        let name = format!("mutants/{seed}-{name}");
        scratch.write(&name, bytes);
        run_capped(scratch, &[command, &[&name]].concat(), &name).0.then_some(name)
    };
    mutants(sample, count).filter_map(attempt).collect()
}

#[test]
fn damaged_photos_and_sidecars_are_told_or_skipped() {
    let scratch = untold();
    let photo = fs::read(scratch.path("trip/photos/IMG_0010.jpg")).unwrap();
    // The metadata comes first.
    let (head, picture) = photo.split_at(700);
    for (seed, bytes) in mutants(head, 600) {
        scratch.write(&format!("trip/photos/damaged/{seed}.jpg"), [&bytes, picture].concat());
    }
    let xmp = sidecar(
        "<exif:DateTimeOriginal>2024-05-18T10:30:00+01:00</exif:DateTimeOriginal><exif:GPSLatitude>38,43.1N</exif:GPSLatitude>\
        <exif:GPSLongitude>9,7.9W</exif:GPSLongitude><dc:subject><rdf:Bag><rdf:li>a &amp; b</rdf:li></rdf:Bag></dc:subject>",
    );
    let takeout = r#"{"photoTakenTime":{"timestamp":"1716024600"},"geoData":{"latitude":38.718,"longitude":-9.131}}"#;
    for (extension, sample) in [("xmp", xmp.as_str()), ("json", takeout)] {
        for (seed, bytes) in mutants(sample.as_bytes(), 150) {
            let name = format!("trip/photos/{extension}/{seed}.jpg");
            scratch.write(&name, [&photo, name.as_bytes()].concat());
            scratch.write(&format!("{name}.{extension}"), bytes);
        }
    }
    let (succeeded, messages) = run_capped(&scratch, NARRATE, "narrating");
    assert!(succeeded, "{messages}");
    assert!(scratch.json(&["photos"]).as_array().unwrap().len() > 400);
    fs::create_dir(scratch.path("out")).unwrap();
    for arguments in EXPORTS.into_iter().chain([&["narrate", "trip/photos", "--domain", "auto"][..], &["clocks"]]) {
        run_capped(&scratch, arguments, &arguments.join(" "));
    }
}

#[test]
fn damaged_context_is_used_or_refused() {
    let scratch = untold();
    scratch.run(NARRATE);
    let lisbon = Position { latitude: 38.7139, longitude: -9.1394 };
    let weekly =
        "SUMMARY:Class|DTSTART;TZID=Europe/Lisbon:20240504T100000|DURATION:PT2H|RRULE:FREQ=WEEKLY;INTERVAL=1;COUNT=10";
    let samples = [
        ("map.osm", fs::read_to_string(scratch.path("trip/map.osm")).unwrap()),
        ("calendar.ics", fs::read_to_string(scratch.path("trip/calendar.ics")).unwrap()),
        ("weekly.ics", texts::calendar(&[weekly])),
        ("track.gpx", texts::track(&[("2024-05-18T09:00:00", lisbon), ("2024-05-18T09:20:00", lisbon)])),
        ("weather.json", texts::weather(&[("2024-05-18", 61, 12.0)]).replace("41.9", "38.7").replace("12.5", "-9.1")),
    ];
    let start = files(&scratch.path(""));
    for (name, sample) in samples {
        let taken = accepted(&scratch, name, sample.as_bytes(), 20, &["context", "add"]);
        assert!(!taken.is_empty(), "no mutant of {name} got past the parser");
        run_capped(&scratch, &["narrate"], name);
        restore(&scratch, &start);
    }
}

#[test]
fn damaged_ontologies_queries_tables_and_corrections_are_used_or_refused() {
    let scratch = corrected();
    let table = "SourceFile,Model,DateTimeOriginal,GPSLatitude,GPSLongitude,ISO\n\
        a.jpg,Phone,2024:05:18 10:30:00,38.718,-9.131,100\nb.jpg,Phone,2024:05:18 10:40:00,38.718,-9.131,200\n";
    let samples: [(&str, String, u64, &[&str]); 4] = [
        ("wedding.ttl", include_str!("../../../ontologies/wedding.ttl").into(), 30, &["ontology", "check"]),
        ("uncertain.rq", include_str!("../../../queries/uncertain.rq").into(), 40, &["query", "--file"]),
        ("corrections.json", scratch.run(&["correct", "export"]), 12, &["correct", "import"]),
        ("table.csv", table.into(), 12, &["scan"]),
    ];
    for (name, sample, count, command) in samples {
        let taken = accepted(&scratch, name, sample.as_bytes(), count, command);
        assert!(!taken.is_empty(), "no mutant of {name} got past the parser");
    }
    run_capped(&scratch, &["narrate"], "all that was taken");
}
