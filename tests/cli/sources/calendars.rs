//! Recurrence, with PyPI's recurring-ical-events as the referee.

use crate::support::{Scratch, files, shared};
use chrono::{DateTime, NaiveDate};
use std::{fs, path::Path, process::Command};

/// The starts of a calendar's occurrences in its first year: ours, and the referee's.
fn expansions(calendar: &Path) -> [Vec<String>; 2] {
    let referee = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/sources/expand.py");
    let output = Command::new("python").arg(referee).arg(calendar).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut theirs: Vec<_> = String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect();
    let year = theirs.remove(0);
    // Only the entries near photos are kept, so there is a photo on every third day.
    let days = NaiveDate::from_ymd_opt(year.parse().unwrap(), 1, 1).unwrap().iter_days().step_by(3).take(123);
    let rows: Vec<_> = days.map(|day| format!("{day}.jpg,{day} 12:00:00\n")).collect();
    let scratch = Scratch::new();
    scratch.write("photos.csv", format!("SourceFile,DateTimeOriginal\n{}", rows.concat()));
    scratch.run(&["narrate", "photos.csv", "--context", calendar.to_str().unwrap()]);
    let starts = "SELECT (COALESCE(?start, ?wall) AS ?time) { GRAPH ?g { ?entry lore:localStart ?wall
        OPTIONAL { ?entry lore:start ?start } } FILTER CONTAINS(STR(?g), ':calendar:') }";
    let in_utc =
        |time: String| DateTime::parse_from_rfc3339(&time).map_or(time, |time| format!("{:?}", time.naive_utc()));
    let mut ours: Vec<_> =
        scratch.rows(starts).into_iter().map(in_utc).filter(|time| time.starts_with(&year)).collect();
    ours.sort();
    [ours, theirs]
}

#[test]
#[ignore = "needs Python with recurring-ical-events"]
fn rules_expand_as_the_referee_says() {
    let rules = [
        "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,TH;UNTIL=20241105T000000Z|EXDATE;TZID=Europe/Rome:20240312T190000",
        "FREQ=MONTHLY;BYDAY=TU,WE;BYSETPOS=1,-1",
        "FREQ=MONTHLY;BYMONTHDAY=2,31|RDATE;TZID=Europe/Rome:20240615T080000",
        "FREQ=DAILY;INTERVAL=9;COUNT=20",
    ];
    let entries =
        rules.map(|rule| format!("SUMMARY:Choir|DTSTART;TZID=Europe/Rome:20240102T190000|DURATION:PT1H|RRULE:{rule}"));
    let scratch = Scratch::new();
    let [ours, theirs] =
        expansions(&scratch.write("rules.ics", files::calendar(&entries.each_ref().map(String::as_str))));
    assert!(theirs.len() > 100);
    assert_eq!(ours, theirs);
}

#[test]
#[ignore = "needs Python with recurring-ical-events"]
fn real_calendars_expand_as_the_referee_says() {
    let Some(folder) = shared("formats/ics") else { return };
    // docs/figures.md gives the reason for each.
    let deliberate = [
        "exchange-Office-2012-owa.ics",
        "exchange-issue_28_rrule_with_UTC_endinginZ.ics",
        "exchange_whole_day_moved_recurrence.ics",
        "floating-tv-show-episode.ics",
        "google-biweekly-exdate-until.ics",
    ];
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let [ours, theirs] = expansions(&path);
        let differs = deliberate.iter().any(|name| path.ends_with(name));
        assert_eq!(ours != theirs, differs, "{}: {ours:?} {theirs:?}", path.display());
    }
}
