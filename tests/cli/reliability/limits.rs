//! Input past each stated limit, under a cap on memory and processor time.

use super::*;
use crate::support::{assert_mentions, at, files as texts};
use flate2::{Compression, write::GzEncoder};
use std::io::Write;

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), inside.to_owned(), close.repeat(depth)].concat()
}

/// A file that starts with some text and takes no room on the disk.
fn huge(scratch: &Scratch, name: &str, start: impl AsRef<[u8]>) {
    fs::File::options().write(true).open(scratch.write(name, start)).unwrap().set_len(4 << 30).unwrap();
}

#[track_caller]
fn assert_says(scratch: &Scratch, arguments: &[&str], expected: (bool, &str)) {
    let (succeeded, messages) = run_capped(scratch, arguments, expected.1);
    assert_mentions(&messages, &[expected.1]);
    assert_eq!(succeeded, expected.0, "{messages}");
}

#[test]
fn queries_past_the_limits_are_refused() {
    let scratch = untold();
    scratch.run(SCAN);
    let filter = |condition: String| format!("ASK {{ ?s ?p ?o FILTER ({condition}) }}");
    let long = "x".repeat(100_000);
    let cases = [
        (format!("ASK {{}} #{}", "-".repeat(1 << 20)), "longer than"),
        (format!("ASK {}", nested("{", "", "}", 100_000)), "nests more than 32"),
        (filter(nested("(')' = ", "1", ")", 50_000)), "nests more than 32"),
        (filter(format!("?o<{}>0", nested("(", "1", ")", 100_000))), "nests more than 32"),
        (filter("1+".repeat(400_000) + "1"), "words and signs"),
        (filter(nested("SUBSTR(", "?o", ", 1)", 29)), "too deeply"),
        (filter(nested("!(", "?o", ")", 29)), "too deeply"),
        (filter(nested("(", "?o", &format!(" IN ({}))", (0..20).join(",")), 20)), "too deeply"),
        (format!("ASK {}", nested("{ ?s ?p ?o OPTIONAL ", "{}", "}", 29)), "too deeply"),
        (format!("ASK {}", nested("{ SELECT (COUNT(*) AS ?n) ", "{}", "}", 29)), "too deeply"),
        (format!("ASK {{ ?s ?p ({}) }}", "1 ".repeat(3000)), "patterns and operators"),
        (format!("SELECT (REPLACE('{long}', '.', '{long}') AS ?x) {{}}"), "memory"),
    ];
    for (query, refusal) in cases {
        scratch.write("query.rq", query);
        assert_says(&scratch, &["query", "--file", "query.rq"], (false, refusal));
    }
    huge(&scratch, "huge.rq", "ASK {}");
    assert_says(&scratch, &["query", "--file", "huge.rq"], (false, "longer than"));
}

#[test]
fn queries_just_within_the_limits_are_answered() {
    let scratch = untold();
    scratch.run(SCAN);
    let within = [
        format!("ASK {}", nested("{", "", "}", 32)),
        format!("ASK {{ ?s lore:iso ?o FILTER (?o IN ({})) }}", (0..4000).join(",")),
        format!("ASK {{ FILTER ({}1 > 0) }}", "1+".repeat(400)),
        format!("ASK {{ VALUES ?o {{ {} }} ?s lore:iso ?o }}", (0..100_000).join(" ")),
        format!("ASK {{ {} }}", (0..100).map(|at| format!("?s lore:iso ?o{at} .")).join(" ")),
        format!("ASK {{ FILTER ('{}' != '') }} # {}", "(".repeat(100), "{".repeat(100)),
    ];
    for (at, query) in within.iter().enumerate() {
        scratch.write("query.rq", query);
        assert_eq!(run_capped(&scratch, &["query", "--file", "query.rq"], &at.to_string()), (true, String::new()));
    }
}

#[test]
fn ontologies_and_constraints_past_the_limits_are_refused() {
    let scratch = Scratch::new();
    let requiring = |formula: String| {
        texts::ontology("deep", &texts::event_class(":Deep", "lore:Occasion", &format!("lore:requires '{formula}'")))
    };
    let rdf = |prolog: &str, body: &str| {
        format!(
            r#"<?xml version="1.0"?>{prolog}<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">{body}</rdf:RDF>"#
        )
    };
    let entities = (1..12).map(|at| format!("<!ENTITY e{at} \"{}\">", format!("&e{};", at - 1).repeat(10))).join("");
    let laughs = format!("<!DOCTYPE rdf:RDF [<!ENTITY e0 \"ha\">{entities}]>");
    let complements = nested("[ owl:complementOf ", "lore:Event", "]", 100_000);
    let cases = [
        ("a.ttl", requiring(nested("(", "duration > 1 h", ")", 1000)), "limit of 32"),
        ("b.ttl", requiring("duration > 1 h or ".repeat(1000) + "duration > 2 h"), "limit of 10000 bytes"),
        ("c.ttl", texts::ontology("deep", &format!(":A rdfs:subClassOf {complements} .")), "limit of 2000"),
        (
            "d.owl",
            rdf("", &nested("<rdf:Description><rdf:value>", "", "</rdf:value></rdf:Description>", 100_000)),
            "limit of 2000",
        ),
        ("e.owl", rdf(&laughs, "<rdf:Description rdf:about='&e11;'/>"), "entities"),
    ];
    for (name, text, refusal) in cases {
        scratch.write(name, text);
        assert_says(&scratch, &["ontology", "check", name], (false, refusal));
    }
    huge(&scratch, "huge.ttl", "# ");
    assert_says(&scratch, &["ontology", "check", "huge.ttl"], (false, "32 MiB"));
}

#[test]
fn huge_and_deep_sidecars_cost_one_warning_and_no_photo() {
    let scratch = Scratch::new();
    for name in ["huge", "deep", "deeper"] {
        scratch.photo(&format!("photos/{name}.jpg"), at("2024-06-01T10:00:00"));
    }
    huge(&scratch, "photos/huge.jpg.xmp", sidecar(""));
    scratch.write("photos/deep.jpg.xmp", sidecar(&nested("<dc:a>", "", "</dc:a>", 1_000_000)));
    scratch.write("photos/deeper.jpg.json", nested("{\"a\":", "1", "}", 1_000_000));
    huge(&scratch, "photos/padded.jpg", at("2024-06-01T11:00:00").encode().unwrap());
    assert_says(&scratch, &["scan", "photos"], (true, "larger than 64 MiB"));
    let photos = scratch.json(&["photos"]);
    assert_eq!(photos.as_array().unwrap().iter().filter(|photo| photo["camera_time"].is_string()).count(), 4);
    run_capped(&scratch, &["export", "xmp"], "rewriting them");
}

#[test]
fn a_picture_that_claims_too_many_pixels_is_not_decoded() {
    let scratch = Scratch::new();
    let mut bytes = at("2024-06-01T10:00:00").encode().unwrap();
    let frame = memchr::memmem::find(&bytes, &[0xff, 0xc0, 0, 17]).unwrap();
    bytes[frame + 5..frame + 9].fill(0xea);
    let refusal = photolore::vision::Picture::open(&scratch.write("vast.jpg", bytes), None, 224).err().unwrap();
    assert_mentions(&format!("{refusal:#}"), &["300 megapixels"]);
}

#[test]
fn context_past_the_limits_is_refused_or_passed_over() {
    let scratch = untold();
    scratch.run(NARRATE);
    let start = files(&scratch.path(""));
    let repeating =
        |rule| texts::calendar(&[&format!("SUMMARY:Tick|DTSTART:19000101T000000Z|DURATION:PT1M|RRULE:{rule}")]);
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all("2024-05-18,00,15.0,10.0,70,0.0,,200,10.0,,1015.0,,3\n".repeat(20_000).as_bytes()).unwrap();
    let cases = [
        ("seconds.ics", repeating("FREQ=SECONDLY").into_bytes(), "Tick"),
        ("hours.ics", repeating("FREQ=HOURLY").into_bytes(), "repeats more than 200000"),
        ("long.osm", format!("<osm version=\"0.6\"><node id=\"{}", "1".repeat(20 << 20)).into_bytes(), "long.osm"),
        ("packed.csv.gz", packed.finish().unwrap().repeat(2000), "256 MB"),
        (
            "deep.geojson",
            nested("{\"type\":\"FeatureCollection\",\"features\":[", "", "]}", 100_000).into_bytes(),
            "deep.geojson",
        ),
        (
            "deep.gpx",
            format!("<gpx version=\"1.1\">{}</gpx>", nested("<trk>", "", "</trk>", 1_000_000)).into_bytes(),
            "deep.gpx",
        ),
    ];
    for (name, bytes, message) in cases {
        scratch.write(name, bytes);
        assert_mentions(&run_capped(&scratch, &["narrate", "--context", name], name).1, &[message]);
        assert_mentions(&scratch.run(&["events"]), &["Castelo das Gaivotas"]);
        restore(&scratch, &start);
    }
}
