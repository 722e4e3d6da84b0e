use super::*;

fn window(start: &str, end: &str) -> Interval {
    let midnight = |day: &str| format!("{day}T00:00:00Z").parse().unwrap();
    Interval { start: midnight(start), end: midnight(end) }
}

/// A calendar of events whose lines are separated by `|`.
fn file(prelude: &str, events: &[&str]) -> String {
    let events = events.iter().map(|event| format!("BEGIN:VEVENT|{event}|END:VEVENT|")).collect::<String>();
    format!("BEGIN:VCALENDAR|{prelude}{events}END:VCALENDAR|").replace('|', "\r\n")
}

fn calendar(prelude: &str, events: &[&str]) -> Calendar {
    parse(&file(prelude, events), &[window("2020-01-01", "2025-01-01")]).unwrap()
}

fn times(calendar: &Calendar) -> Vec<String> {
    let time = |entry: &Entry| match entry.when {
        When::Zoned { start, end } => format!("{} {}", start.format("%m-%d %R%:::z"), end.format("%R%:::z")),
        When::Floating { start, end } => format!("{} {}", start.format("%m-%d %R"), end.format("%R")),
        When::AllDay { first, last } => format!("{} {}", first.format("%m-%d"), last.format("%m-%d")),
    };
    calendar.entries.iter().map(time).collect()
}

#[test]
fn a_series_in_a_windows_zone_keeps_its_wall_time_and_its_exceptions() {
    let found = calendar(
        "",
        &[
            "UID:a|SUMMARY:Choir|DTSTART;TZID=W. Europe Standard Time:20210316T190000|DURATION:PT2H\
             |RRULE:FREQ=WEEKLY;UNTIL=20210420T170000Z|EXDATE;VALUE=DATE:20210323",
            "UID:a|RECURRENCE-ID:20210406T170000Z|DTSTART;TZID=Europe/Berlin:20210407T100000|DURATION:PT1H",
            "UID:a|RECURRENCE-ID;TZID=Europe/Berlin:20210413T190000|STATUS:CANCELLED",
        ],
    );
    let expected =
        ["03-16 19:00+01 21:00+01", "03-30 19:00+02 21:00+02", "04-07 10:00+02 11:00+02", "04-20 19:00+02 21:00+02"];
    assert_eq!(times(&found), expected);
    assert_eq!(found.entries[2].uid, "a/20210406T170000");
}

#[test]
fn our_own_exported_events_are_no_entries() {
    let found = calendar("", &["UID:urn:photolore:event:1|DTSTART:20210316T190000", "UID:a|DTSTART:20210317T190000"]);
    assert_eq!(times(&found), ["03-17 19:00 19:00"]);
}

#[test]
fn an_override_with_a_range_moves_the_rest_of_the_series() {
    let events = [
        "UID:a|DTSTART:20210301T090000|RRULE:FREQ=DAILY;COUNT=3",
        "UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE:20210302T090000|DTSTART:20210302T110000|DURATION:PT1H",
    ];
    assert_eq!(times(&calendar("", &events)), ["03-01 09:00 09:00", "03-02 11:00 12:00", "03-03 11:00 12:00"]);
}

#[test]
fn whole_days_exclude_their_end_and_a_limit_in_utc_means_a_local_midnight() {
    let series = |until| {
        let event = format!("DTSTART;VALUE=DATE:20210510|DTEND;VALUE=DATE:20210511|RRULE:FREQ=DAILY;UNTIL={until}");
        times(&calendar("", &[&event]))
    };
    for until in ["20210511", "20210510T220000Z", "20210511T235959Z", "20210512T035959Z"] {
        assert_eq!(series(until), ["05-10 05-10", "05-11 05-11"], "{until}");
    }
}

#[test]
fn a_custom_zone_follows_its_definition() {
    let zone = "BEGIN:VTIMEZONE|TZID:Ship|BEGIN:STANDARD|DTSTART:16010101T030000|TZOFFSETFROM:+0500|TZOFFSETTO:+0400\
        |RRULE:FREQ=YEARLY;BYMONTH=9;BYDAY=1SU|END:STANDARD|BEGIN:DAYLIGHT|DTSTART:16010101T020000|TZOFFSETFROM:+0400\
        |TZOFFSETTO:+0500|RRULE:FREQ=YEARLY;BYMONTH=5;BYDAY=1SU|END:DAYLIGHT|END:VTIMEZONE|";
    let found = calendar(zone, &["DTSTART;TZID=Ship:20210501T120000|RRULE:FREQ=DAILY;COUNT=2"]);
    assert_eq!(times(&found), ["05-01 12:00+04 12:00+04", "05-02 12:00+05 12:00+05"]);
}

#[test]
fn clock_changes_and_flights_get_the_right_offsets() {
    let events = [
        "UID:skipped|DTSTART;TZID=Europe/Paris:20210328T023000",
        "UID:flight|DTSTART;TZID=Europe/Paris:20210601T100000|DTEND;TZID=America/New_York:20210601T120000",
        "UID:repeated|DTSTART;TZID=Europe/Paris:20211031T023000",
    ];
    let expected = ["03-28 03:30+02 03:30+02", "06-01 10:00+02 12:00-04", "10-31 02:30+02 02:30+02"];
    assert_eq!(times(&calendar("", &events)), expected);
}

#[test]
fn people_and_places_are_read() {
    let found = calendar(
        "",
        &[
            "UID:a|DTSTART:20210301T090000Z|LOCATION:Quay 4\\, Oslo|GEO:59.9;10.7|ORGANIZER;CN=Host:mailto:h@example.org\
             |ATTENDEE;CN=Absent;PARTSTAT=DECLINED:mailto:a@example.org|ATTENDEE:mailto:guest@example.org\
             |ATTENDEE;CUTYPE=ROOM;CN=Attic:mailto:r@example.org",
            "UID:b|DTSTART:20210302T090000Z|X-APPLE-STRUCTURED-LOCATION;VALUE=URI;X-TITLE=Pier:geo:-33.5,151.25",
        ],
    );
    assert_eq!(found.entries[0].participants, ["Host", "guest@example.org"]);
    assert_eq!(found.entries[0].location.as_deref(), Some("Quay 4, Oslo"));
    assert_eq!(found.entries[0].position, Position::new(59.9, 10.7));
    assert_eq!(found.entries[1].position, Position::new(-33.5, 151.25));
}

#[test]
fn whatever_is_not_marked_public_is_private_and_so_are_the_moved_occurrences_of_its_series() {
    let marks = [
        "",
        "|CLASS:public",
        "|CLASS:Private",
        "|CLASS:CONFIDENTIAL",
        "|CLASS:X-TEAM",
        "|X-CALENDARSERVER-ACCESS:RESTRICTED",
    ];
    let private = |prelude, events: &[&str]| -> Vec<bool> {
        calendar(prelude, events).entries.iter().map(|entry| entry.is_private).collect()
    };
    let found = marks.map(|mark| private("", &[&format!("DTSTART:20210301T090000Z{mark}")])[0]);
    assert_eq!(found, [false, false, true, true, true, true]);
    assert_eq!(private("X-CALENDARSERVER-ACCESS:PRIVATE|", &["DTSTART:20210301T090000Z"]), [true]);
    let series = [
        "UID:a|CLASS:PRIVATE|DTSTART:20210301T090000|RRULE:FREQ=DAILY;COUNT=2",
        "UID:a|RECURRENCE-ID:20210302T090000|DTSTART:20210302T110000",
    ];
    assert_eq!(private("", &series), [true, true]);
}

#[test]
fn a_line_may_be_folded_inside_a_character() {
    let title = "Café 東京 👩‍⚕️";
    let text = file("", &[&format!("DTSTART:20210301T090000Z|SUMMARY:{title}")]);
    let (head, tail) = text.split_once(title).unwrap();
    let folded = title.bytes().flat_map(|byte| [b'\r', b'\n', b' ', byte]);
    let folded: Vec<u8> = head.bytes().chain(folded).chain(tail.bytes()).collect();
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [folded, wide] {
        let saved = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&saved, bytes).unwrap();
        let found = read(saved.path(), &[window("2021-03-01", "2021-03-02")]).unwrap();
        assert_eq!((found.entries[0].title.as_str(), found.warnings.len()), (title, 0));
    }
}

#[test]
fn bad_entries_only_warn() {
    let found = calendar(
        "",
        &[
            "SUMMARY:No start",
            "SUMMARY:No such day|DTSTART:20210230T090000Z",
            "SUMMARY:Backwards|DTSTART:20210302T090000Z|DTEND:20210301T090000Z",
            "SUMMARY:Endless|DTSTART:20210302T090000Z|DURATION:P999999999W",
            "SUMMARY:Ticking|DTSTART:19990101T090000Z|RRULE:FREQ=SECONDLY",
            "SUMMARY:Hourly|DTSTART:19000101T090000Z|RRULE:FREQ=HOURLY",
            "SUMMARY:Never|DTSTART:19990101T090000Z|RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30",
            "SUMMARY:Odd hours|DTSTART:19990101T080000Z|RRULE:FREQ=HOURLY;INTERVAL=2;BYHOUR=9",
            "SUMMARY:Fine|DTSTART;TZID=Atlantis:20210301T090000",
        ],
    );
    assert_eq!(times(&found), ["03-01 09:00 09:00"]);
    assert_eq!(found.warnings.len(), 7, "{:?}", found.warnings);
    assert!(parse("Subject,Start Date", &[]).unwrap_err().to_string().contains("not an iCalendar file"));
}

#[test]
fn only_occurrences_in_the_windows_are_returned() {
    let text = file("", &["DTSTART:20000101T120000Z|DURATION:PT1H|RRULE:FREQ=DAILY"]);
    let windows =
        [window("2010-03-01", "2010-03-04"), window("2010-03-02", "2010-03-03"), window("2024-07-09", "2024-07-10")];
    let days: Vec<_> = times(&parse(&text, &windows).unwrap()).iter().map(|time| time[..5].to_owned()).collect();
    assert_eq!(days, ["03-01", "03-02", "03-03", "07-09"]);
}

#[test]
fn untidy_files_lose_nothing() {
    let text = file("", &["UID:a|SUMMARY:Part | one|DTSTART:20210301", "UID:a|SUMMARY:Part two|DTSTART:20210301"]);
    let text = text.replace("VEVENT", "VEVENT ").replace("\r\n", "\r").repeat(2);
    let found = parse(&text, &[window("2021-03-01", "2021-03-02")]).unwrap();
    assert_eq!(found.entries.iter().map(|entry| &entry.title).collect::<Vec<_>>(), ["Part one", "Part two"]);
}
