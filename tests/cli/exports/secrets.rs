//! What is made to be shared holds nothing private.

use super::{contents, read};
use crate::support::{ROME, Scratch, assert_mentions, files, north, server::Server};
use fastrand::Rng;
use serde_json::json;
use std::{iter::repeat_with, path::Path, process::Command};

/// In the inputs below, each of these becomes a random word of its own.
const SECRET: &str = "SECRET";

/// Entries that may give nothing to the dinner that they cover.
const PRIVATE_ENTRIES: [&str; 4] = [
    "CLASS:PRIVATE|SUMMARY:Dinner with SECRET|LOCATION:SECRET|ATTENDEE;CN=SECRET:mailto:SECRET@example.org",
    "CLASS:CONFIDENTIAL|SUMMARY:SECRET|GEO:41.8933;12.4829|ORGANIZER;CN=SECRET:mailto:o@example.org|ATTENDEE:mailto:SECRET@example.org",
    "CLASS:X-FRIENDS|SUMMARY:SECRET restaurant|LOCATION:Da Enzo with SECRET",
    "SUMMARY:SECRET|ATTENDEE;CN=SECRET:mailto:a@example.org",
];
/// The lines of an entry that names its dinner "Dinner with Ana".
const TITLES: [&str; 6] = [
    "SUMMARY:Dinner with Ana https://tickets.example/SECRET",
    "SUMMARY:Dinner with Ana and SECRET@example.org",
    "SUMMARY:Dinner with Ana\\, password SECRET",
    "SUMMARY:Dinner with Ana at 12 SECRET Street",
    "SUMMARY:Dinner with Ana (SECRETgasse 3)",
    "SUMMARY:Dinner with Ana - door code: SECRET",
];
const LOCATIONS: [&str; 5] = [
    "LOCATION:https://call.example/j/1?pwd=SECRET",
    "LOCATION:meet.example/SECRET",
    "LOCATION:Sala Verde\\, Via SECRET 29\\, Roma",
    "LOCATION:Sala Verde (PIN: SECRET)",
    "LOCATION:SECRET@example.org",
];
const PEOPLE: [&str; 4] = [
    "ATTENDEE:mailto:SECRET@example.org",
    "ATTENDEE;CN=SECRET@example.org:mailto:a@example.org",
    "ATTENDEE;CN=Ana (SECRET@example.org):mailto:SECRET@example.org",
    "ATTENDEE;CN=SECRET;PARTSTAT=DECLINED:mailto:a@example.org",
];
const NEVER_SHARED: &str = "UID:SECRET|DESCRIPTION:SECRET|COMMENT:SECRET|CATEGORIES:SECRET|CONTACT:SECRET\
    |URL:https://example.org/SECRET|ATTACH:https://example.org/SECRET|CONFERENCE;VALUE=URI:https://example.org/SECRET";

/// A class that is cancelled by whatever words there are.
const CLASS: &str = r#"
:Revel a owl:Class ; rdfs:label "revel" ;
    rdfs:subClassOf lore:Event, [ a owl:Restriction ; owl:onProperty lore:subeventOf ;
        owl:someValuesFrom <https://w3id.org/photolore/vacation#Vacation> ] ;
    lore:requires "words mentions 'feast'" ; lore:expects "duration >= 5 min weight 30" .
"#;
/// Sources with private rows and addresses.
const SOURCES: &str = r#"
:apiKey a owl:AnnotationProperty .
:Diary a lore:Source ; rdfs:label "diary" ; lore:data "diary.csv" ; lore:input lore:moment ; lore:output lore:note ;
    lore:query "SELECT ?note { ?feature column:note ?note FILTER (?note != 'SECRET') }" .
:Agenda a lore:Source ; rdfs:label "agenda" ; lore:data "diary.csv" ; lore:input lore:moment ; lore:output lore:entry ;
    lore:query "SELECT ?entry ?access { ?feature column:entry ?entry ; column:access ?access }" .
:Service a lore:Source ; rdfs:label "service" ; lore:endpoint "http://127.0.0.1:9/?key=SECRET" ; :apiKey "SECRET" ;
    lore:input lore:town ; lore:output lore:note ; lore:query "SELECT ?note { ?town rdfs:comment ?note }" .
"#;

/// Writes inputs with secrets in them, and remembers those.
struct Planter<'a> {
    scratch: &'a Scratch,
    random: Rng,
    secrets: Vec<String>,
}

impl Planter<'_> {
    fn write(&mut self, name: &str, template: &str) {
        let mut text = template.to_owned();
        while text.contains(SECRET) {
            let secret: String = ['Q'].into_iter().chain(repeat_with(|| self.random.lowercase()).take(9)).collect();
            text = text.replacen(SECRET, &secret, 1);
            self.secrets.push(secret.to_lowercase());
        }
        self.scratch.write(name, text);
    }

    fn any(&mut self, lines: &[&'static str]) -> &'static str {
        lines[self.random.usize(..lines.len())]
    }
}

/// Every output that is made to be shared, by name, in lower case.
fn shared_outputs(scratch: &Scratch, occasion: &str) -> Vec<(String, String)> {
    let mut commands = vec![vec!["story", occasion], vec!["export", "geojson", "--photos"]];
    commands.extend(["ics", "csv", "owl"].map(|format| vec!["export", format]));
    commands.extend(["ttl", "nt", "rdf"].map(|syntax| vec!["export", "rdf", "--format", syntax]));
    commands
        .extend(["nq", "trig", "jsonld"].map(|syntax| vec!["export", "rdf", "--format", syntax, "--event", occasion]));
    // iCalendar folds its lines anywhere.
    let printed = |command: Vec<&str>| (command.join(" "), scratch.run(&command).replace("\r\n ", ""));
    let mut outputs: Vec<_> = commands.into_iter().map(printed).collect();

    let server = Server::start(|_, _| (201, String::new()));
    scratch.run(&["publish", &server.address]);
    outputs.push(("publish".into(), server.asked().concat()));

    scratch.run(&["export", "xmp"]);
    scratch.run(&["export", "html", occasion, "--map", "--output", "site"]);
    scratch.run(&["export", "folders", "--copy", "--output", "folders"]);
    for folder in ["photos", "site", "folders"] {
        let files = contents(&scratch.path(folder)).into_iter();
        let text = files.map(|(name, bytes)| format!("{} {}", name.display(), String::from_utf8_lossy(&bytes)));
        outputs.push((folder.into(), text.collect()));
    }
    outputs.into_iter().map(|(name, text)| (name, text.to_lowercase())).collect()
}

fn occasion(scratch: &Scratch) -> String {
    scratch.json(&["events"])[0]["id"].as_str().unwrap().to_owned()
}

/// An entry from 19:45 to 21:00 in Rome, on a day of June 2024.
fn evening(day: usize, lines: &str) -> String {
    format!("DTSTART:202406{day:02}T174500Z|DTEND:202406{day:02}T190000Z|{lines}")
}

#[test]
fn no_shared_output_holds_a_secret_that_was_planted_in_an_input() {
    for seed in 0..3 {
        let scratch = Scratch::new();
        let mut planter = Planter { scratch: &scratch, random: Rng::with_seed(seed), secrets: Vec::new() };
        let mut entries = PRIVATE_ENTRIES.map(String::from).to_vec();
        for title in TITLES {
            entries.push([title, planter.any(&LOCATIONS), planter.any(&PEOPLE)].join("|"));
        }
        planter.random.shuffle(&mut entries);
        for (day, entry) in (1..).zip(&mut entries) {
            scratch.visit(&format!("2024-06-{day:02}T20:00:00"), 3, ROME, Some(6.0));
            *entry = evening(day, &format!("{entry}|{NEVER_SHARED}"));
        }
        scratch.visit("2024-06-11T20:00:00", 3, ROME, Some(6.0));
        scratch.visit("2024-06-05T11:00:00", 4, north(900.0), Some(14.0));
        entries.push(
            "DTSTART:20240605T090000Z|DTEND:20240605T100000Z|SUMMARY:Tour of SECRET|LOCATION:https://call.example/SECRET\
            |ATTENDEE;CN=SECRET:mailto:a@example.org"
                .into(),
        );
        planter.write("calendar.ics", &files::calendar(&entries.iter().map(String::as_str).collect::<Vec<_>>()));
        planter.write("own.ttl", &files::ontology("own", SOURCES));
        planter.write("class.ttl", &files::ontology("class", CLASS));
        scratch.run(&["ontology", "add", "class.ttl"]);
        planter.write(
            "diary.csv",
            "date,start,end,note,entry,access\n2024-06-11,19:45,21:00,SECRET,Dinner SECRET,private\n",
        );
        let track = files::track(&[("2024-06-01T18:00:00", ROME), ("2024-06-01T18:20:00", ROME)]);
        planter.write("walk.gpx", &track.replace("<trk>", "<trk><name>SECRET</name><desc>SECRET</desc>"));
        // Without a map a calendar's location is the venue.
        let tags = if seed == 0 { "amenity=restaurant|name=Da Enzo|note=SECRET" } else { "note=SECRET" };
        planter.write("map.osm", &files::map(&[(ROME, tags)]));
        let listed = json!([{
            "SourceFile": "listed.jpg", "DateTimeOriginal": "2024:06:02 20:05:00", "Model": "Reflex",
            "SerialNumber": SECRET, "PersonInImage": ["SECRET@example.org"],
        }]);
        planter.write("table.json", &listed.to_string());
        scratch.run(&["context", "add", "calendar.ics", "own.ttl", "walk.gpx", "map.osm"]);
        scratch.run(&["narrate", "photos", "table.json", "--domain", "vacation"]);

        let found = |text: &str| planter.secrets.iter().filter(|secret| text.contains(*secret)).collect::<Vec<_>>();
        for (name, text) in shared_outputs(&scratch, &occasion(&scratch)) {
            assert_eq!(found(&text), [""; 0], "seed {seed}, {name}");
            assert!(text.contains("dinner with ana"), "seed {seed}, {name}: {text}");
        }
        // The secrets did reach the library, and its owner loses none of them.
        let backup = scratch.run(&["export", "rdf", "--format", "nq"]).to_lowercase();
        assert!(found(&backup).len() > 40, "seed {seed}: {}", found(&backup).len());
        assert!(!scratch.rows("cancelled").is_empty());
    }
}

#[test]
fn a_private_entry_informs_the_class_of_an_event_or_an_occasion_and_names_neither() {
    for (class, is_named) in [("PUBLIC", true), ("PRIVATE", false)] {
        let scratch = Scratch::new();
        scratch.visit("2024-06-01T20:00:00", 3, ROME, Some(6.0));
        scratch.write("calendar.ics", files::calendar(&[&evening(1, &format!("CLASS:{class}|SUMMARY:Gig of Quorn"))]));
        scratch.narrate("vacation", &["calendar.ics"]);
        assert_eq!(scratch.tags(), ["Concert"]);
        assert_eq!(scratch.run(&["events"]).contains("Quorn"), is_named);

        let scratch = Scratch::new();
        scratch.visit("2024-06-01T12:00:00", 40, ROME, Some(6.0));
        let entry = format!("DTSTART:20240601T100000Z|DTEND:20240601T170000Z|CLASS:{class}|SUMMARY:Wedding of Quorn");
        scratch.write("calendar.ics", files::calendar(&[&entry]));
        scratch.narrate("auto", &["calendar.ics"]);
        let events = scratch.json(&["events"]);
        assert_eq!(events[0]["types"][0], "Wedding");
        assert_eq!(events.to_string().contains("Quorn"), is_named);
    }
}

#[test]
fn a_call_says_nothing_of_photos_that_are_taken_outdoors() {
    let calls = [
        "LOCATION:https://call.example/1",
        "LOCATION:Room 4\\; Microsoft Teams Meeting",
        "X-GOOGLE-CONFERENCE:https://meet.example/a",
        "DESCRIPTION:Join at https://acme.zoom.example/j/1",
    ];
    let scratch = Scratch::new();
    let mut entries = Vec::new();
    for (day, call) in (1..).zip(calls) {
        for (hour, exposure) in [(10, 14.0), (15, 6.0)] {
            scratch.visit(&format!("2024-06-0{day}T{}:10:00", hour + 2), 3, ROME, Some(exposure));
            entries.push(format!("DTSTART:2024060{day}T{hour}0000Z|DURATION:PT1H|SUMMARY:Meeting at {hour}h|{call}"));
        }
    }
    scratch.write("calendar.ics", files::calendar(&entries.iter().map(String::as_str).collect::<Vec<_>>()));
    scratch.narrate("professional-trip", &["calendar.ics"]);
    let meetings = scratch.rows("SELECT ?label { ?e a professional-trip:WorkSession ; rdfs:label ?label }");
    assert_eq!(meetings, ["Meeting at 15h"; 4]);
    let events = scratch.json(&["events"]).to_string();
    assert!(!["10h", "example", "Teams"].iter().any(|word| events.contains(word)), "{events}");
}

#[test]
fn a_story_that_was_not_screened_is_told_again_before_it_is_shared() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T20:00:00", 3, ROME, Some(6.0));
    let entry = evening(1, "CLASS:PRIVATE|SUMMARY:Dinner with Quorn|LOCATION:Quorn Hall");
    scratch.write("calendar.ics", files::calendar(&[&entry]));
    scratch.narrate("vacation", &["calendar.ics"]);
    // Version 0.1.0 put the title in the label, and confirming the event copied the location into a correction.
    scratch.run(&["correct", "place", "01-2000.jpg", "Quorn Hall"]);
    scratch.run(&["correct", "confirm", "01-2000.jpg"]);
    let label = scratch.listed("01-2000.jpg")["events"][0]["label"].to_string();
    let backup = scratch.run(&["export", "rdf", "--format", "nq"]);
    // Without the ledger's notes nothing says that the story is screened, or that it is stored as it was told.
    let backup = backup.replace("photolore:screened>", "photolore:a>").replace("section:story:>", "b>");
    scratch.write("old.nq", backup.replace(&label, "\"Dinner with Quorn\""));
    std::fs::remove_dir_all(scratch.path("library")).unwrap();
    scratch.run(&["import", "old.nq"]);
    assert_mentions(&scratch.run(&["events"]), &["Dinner with Quorn"]);
    assert!(
        scratch.run(&["export", "rdf", "--format", "nq"]).lines().count() == read(&scratch, "old.nq").lines().count()
    );

    let library = photolore::Library::open(&scratch.path("library"), photolore::Access::Read, std::sync::Arc::new(()));
    assert!(library.unwrap().export_csv(None, &mut Vec::new()).unwrap_err().to_string().contains("narrate"));
    for (name, text) in shared_outputs(&scratch, &occasion(&scratch)) {
        assert!(text.contains("dinner") && !text.contains("quorn"), "{name}: {text}");
    }
}

#[test]
fn a_sidecar_that_tells_an_earlier_story_is_not_copied() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T20:00:00", 3, ROME, Some(6.0));
    let narrate = |class: &str| {
        scratch.write("calendar.ics", files::calendar(&[&evening(1, &format!("CLASS:{class}|SUMMARY:Gig of Quorn"))]));
        scratch.narrate("vacation", &["calendar.ics"]);
    };
    let copy = ["export", "folders", "--copy", "--output", "copies"];
    narrate("PUBLIC");
    scratch.run(&["export", "xmp"]);
    narrate("PRIVATE");
    assert_mentions(&scratch.messages(0, &copy), &["3 sidecars", "out of date", "3 files"]);
    scratch.run(&["export", "xmp", "--positions"]);
    assert_mentions(&scratch.messages(0, &copy), &["6 files"]);
    assert!(contents(&scratch.path("copies")).values().all(|bytes| !String::from_utf8_lossy(bytes).contains("Quorn")));
}

#[test]
fn the_entries_of_an_old_library_are_private_once_their_file_is_gone() {
    let scratch = Scratch::new();
    let archive = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1.tar.gz");
    assert!(Command::new("tar").arg("-xzf").arg(archive).current_dir(scratch.path("")).status().unwrap().success());
    assert_mentions(&scratch.run(&["events"]), &["Lighthouse exhibition"]);
    let events = scratch.run(&["export", "ics"]);
    assert!(events.contains("Up the towers") && !events.contains("Lighthouse"), "{events}");
}
