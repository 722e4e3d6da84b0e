//! A small world for the language's tests, the conformance cases and the fuzzer.

mod twin;

use super::*;
use crate::model::{Confidence, Fix, LocalTime, Metres, Position, Span, Term, ZoneSource};
use chrono::{FixedOffset, TimeDelta, TimeZone};

const MANIFEST: &str = include_str!("../../../grammar/manifest.tsv");

fn vocabulary() -> Vocabulary {
    let terms = |names: &[&str]| names.iter().map(|name| Term::core(name)).collect::<Vec<_>>();
    let descriptors = [
        ("scene", Range::Terms(terms(&["Indoor", "Outdoor"]))),
        ("place", Range::Terms(terms(&["Bar", "Museum"]))),
        ("weather", Range::Terms(terms(&["Storm"]))),
        ("wind", Range::Number(Dimension::Speed)),
        ("speed", Range::Number(Dimension::Speed)),
        ("temperature", Range::Number(Dimension::Temperature)),
        ("exposure", Range::Number(Dimension::Plain)),
        ("title", Range::Text),
    ];
    Vocabulary {
        events: terms(&["Ceremony", "Headliner", "Flight", "Break"]),
        descriptors: descriptors.map(|(name, range)| DescriptorType { term: Term::core(name), range }).into(),
        ..Vocabulary::default()
    }
}

#[derive(Clone, Debug, Default)]
struct Event {
    class: &'static str,
    /// Minutes from a local midnight.
    minutes: Option<(i64, i64)>,
    fixes: Vec<Fix>,
    photos: usize,
    values: Vec<(&'static str, &'static str, f64)>,
    numbers: Vec<(&'static str, f64, f64)>,
    title: &'static str,
    picture: &'static str,
}

impl Subject for Event {
    fn span(&self) -> Option<Span> {
        let midnight = FixedOffset::east_opt(7200)?.with_ymd_and_hms(2024, 6, 1, 0, 0, 0).single()?;
        let time = |minutes| LocalTime { time: midnight + TimeDelta::minutes(minutes), zone: ZoneSource::Tag };
        self.minutes.map(|(start, end)| Span { start: time(start), end: time(end) })
    }

    fn fixes(&self) -> &[Fix] {
        &self.fixes
    }

    fn photos(&self) -> usize {
        self.photos
    }

    fn is(&self, kind: &Term, value: &Term) -> Verdict {
        let known = self.values.iter().find(|known| known.0 == kind.name());
        Verdict(known.map_or(0.0, |known| if known.1 == value.name() { known.2 } else { -known.2 }))
    }

    fn number(&self, kind: &Term) -> Option<(f64, Confidence)> {
        self.numbers.iter().find(|known| known.0 == kind.name()).map(|known| (known.1, Confidence::new(known.2)))
    }

    fn mentions(&self, _: &Term, phrases: &[String]) -> Verdict {
        phrases.iter().any(|phrase| self.title.contains(phrase)).into()
    }

    fn looks_like(&self, prompts: &[String]) -> Verdict {
        prompts.iter().any(|prompt| prompt == self.picture).into()
    }
}

#[derive(Debug)]
struct Day {
    this: Event,
    occasion: Option<Event>,
    others: Vec<Event>,
    complete: bool,
}

impl World for Day {
    fn this(&self) -> &dyn Subject {
        &self.this
    }

    fn occasion(&self) -> Option<&dyn Subject> {
        self.occasion.as_ref().map(|event| event as _)
    }

    fn siblings(&self, class: &Term) -> Vec<&dyn Subject> {
        self.others.iter().filter(|event| event.class == class.name()).map(|event| event as _).collect()
    }

    fn is_complete(&self) -> bool {
        self.complete
    }
}

/// A fix so many metres from a point on the date line.
fn fix(east: f64, north: f64) -> Fix {
    let longitude = (360.0 + east / 111_195.0 / 45f64.to_radians().cos()).rem_euclid(360.0) - 180.0;
    Fix { position: Position { latitude: 45.0 + north / 111_195.0, longitude }, error: Some(Metres(10.0)) }
}

/// The world that the manifest describes.
fn festival(complete: bool) -> Day {
    let event = |class, start, end, north: &[f64]| Event {
        class,
        minutes: Some((start, end)),
        fixes: north.iter().map(|north| fix(0.0, *north)).collect(),
        photos: if start == end { 1 } else { 12 },
        values: vec![("scene", "Outdoor", 0.9)],
        ..Event::default()
    };
    let this = Event {
        values: vec![("scene", "Indoor", 0.8), ("place", "Bar", 0.6)],
        numbers: vec![("wind", 9.0, 0.5), ("temperature", 26.0, 1.0), ("exposure", 5.0, 1.0)],
        title: "late talk",
        picture: "people dancing",
        ..event("", 1350, 1470, &[1100.0, 1300.0])
    };
    let others = vec![
        event("Ceremony", 840, 900, &[0.0]),
        event("Headliner", 1200, 1320, &[1000.0, 1400.0]),
        event("Break", 1480, 1500, &[]),
        event("Break", 1510, 1510, &[]),
    ];
    Day { this, occasion: Some(event("", 540, 1620, &[])), others, complete }
}

fn cases() -> impl Iterator<Item = Vec<&'static str>> {
    MANIFEST.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| line.split('\t').collect())
}

fn outcome(kind: &str, text: &str) -> Result<&'static str, Mistake> {
    if kind == "rule" {
        return Rule::parse(text, &vocabulary()).map(|rule| match rule.conclusion {
            Conclusion::Derive(..) => "derive",
            Conclusion::Deny(..) => "deny",
            Conclusion::Remove(..) => "remove",
            Conclusion::False => "false",
        });
    }
    let verdict = Constraint::parse(text, &vocabulary())?.formula.evaluate(&festival(kind == "closed"));
    assert!(verdict.support().abs() <= 1.0, "{text}");
    Ok(verdict.truth().map_or("unknown", |truth| if truth { "true" } else { "false" }))
}

fn parse(text: &str) -> Constraint {
    Constraint::parse(text, &vocabulary()).unwrap_or_else(|mistake| panic!("{}", mistake.render("test", None, text)))
}

#[test]
fn conforms_to_the_manifest() {
    let failures: Vec<_> = cases()
        .filter_map(|case| {
            let found = outcome(case[0], case[2]);
            let right = match (&found, &case[1..]) {
                (Ok(found), [expected, _]) => found == expected,
                (Err(mistake), ["mistake", text, marked, words]) => {
                    &text[mistake.span.clone()] == *marked && mistake.to_string().contains(words)
                }
                _ => false,
            };
            (!right).then(|| format!("{case:?} gave {found:?}"))
        })
        .collect();
    assert!(cases().count() > 90 && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn reads_weights_and_strengths() {
    for (suffix, expected) in [("", (1.0, 1.0)), ("weight 3", (3.0, 3.0)), ("weight 0 against 2", (0.0, 2.0))] {
        let constraint = parse(&format!("some Break b: photos > 2 {suffix}"));
        assert_eq!((constraint.weight, constraint.against), expected);
    }
    let rule = Rule::parse("photos > 2 -> not weather is Storm strength 0.7", &vocabulary()).unwrap();
    assert_eq!((rule.conclusion, rule.strength), (Conclusion::Deny(Term::core("weather"), Term::core("Storm")), 0.7));
}

#[test]
fn lists_what_a_formula_uses() {
    let formula =
        parse(r"scene is Indoor and not place is Bar and wind > 1 m/s or looks like 'it\'s', 'b', 'b'").formula;
    assert_eq!(formula.prompts(), ["it's", "b"]);
    assert_eq!(formula.descriptor_types(), ["scene", "place", "wind"].map(Term::core));
    assert_eq!(formula.tests(), [(Term::core("scene"), Term::core("Indoor"))]);
    assert!(!formula.is_relative());
    assert!(parse("no Flight").formula.is_relative() && parse("start > occasion.start").formula.is_relative());
}

#[test]
fn the_earliest_name_wins_unless_the_iri_is_given() {
    let mut vocabulary = vocabulary();
    let other = Term::new("https://example.org/other#wind");
    vocabulary.descriptors.push(DescriptorType { term: other.clone(), range: Range::Number(Dimension::Plain) });
    let constraint = Constraint::parse("wind > 1 m/s and 3 < <https://example.org/other#wind>", &vocabulary).unwrap();
    assert_eq!(constraint.formula.descriptor_types(), [Term::core("wind"), other]);
}

#[test]
fn renders_a_caret_under_the_line_at_fault() {
    let text = "photos > 1 and\r\nlooks like 'café' or scen is Indoor\r\nweight 2";
    let rendered = Constraint::parse(text, &vocabulary()).unwrap_err().render("a.ttl", Some(7), text);
    let expected = "a.ttl:7: unknown descriptor type `scen`
    looks like 'café' or scen is Indoor
                         ^^^^ did you mean `scene`?";
    assert_eq!(rendered, expected);
}

#[test]
fn refuses_text_past_the_limits() {
    for prefix in ["(", "not ", "photos > 1 implies "] {
        let mistake = outcome("constraint", &format!("{}photos > 1", prefix.repeat(400))).unwrap_err();
        assert!(mistake.message.contains("limit of 32"), "{mistake}");
    }
    let chain = |count| vec!["photos > 1"; count].join(" and ");
    assert_eq!(outcome("constraint", &chain(600)), Ok("true"));
    assert!(outcome("constraint", &chain(700)).unwrap_err().message.contains("limit of 10000"));
}

/// Splices the manifest's cases into one another. `FUZZ_RUNS` sets the length of the run.
#[test]
fn mutated_text_never_panics() {
    let seeds: Vec<_> = cases().map(|case| (case[0], case[2].chars().collect::<Vec<_>>())).collect();
    let runs = std::env::var("FUZZ_RUNS").map_or(5000, |runs| runs.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..runs {
        let (kind, mut text) = seeds[random.usize(..seeds.len())].clone();
        for _ in 0..random.usize(1..4) {
            let donor = &seeds[random.usize(..seeds.len())].1;
            let (from, at) = (random.usize(..donor.len()), random.usize(..=text.len()));
            let patch = match random.u8(..4) {
                0 => Vec::new(),
                1 => vec![random.char(..)],
                2 => vec![random.char('\0'..='\x7f')],
                _ => donor[from..random.usize(from..=donor.len())].to_vec(),
            };
            text.splice(at..(at + random.usize(..4)).min(text.len()), patch);
        }
        let text = String::from_iter(text);
        match outcome(kind, &text) {
            Ok(_) => accepted += 1,
            Err(mistake) => {
                assert!(text.get(mistake.span.clone()).is_some(), "{text:?}: {mistake:?}");
                assert!(mistake.render("fuzz", None, &text).contains('^'));
            }
        }
    }
    assert!(accepted > runs / 100, "only {accepted} mutants reached the evaluator");
}
