//! Dates, counts and names as the pages and the command line word them.

use crate::model::{Term, capitalised, counted, lasting};
use chrono::{Datelike, NaiveDate};
use heck::ToSnakeCase;
use itertools::Itertools;
use minijinja::Environment;

pub fn add_to(environment: &mut Environment) {
    environment.add_filter("short", |iri: &str| Term::new(iri).name().to_owned());
    environment.add_filter("words", |name: &str| words(name));
    environment.add_filter("counted", |count: usize, noun: &str| counted(count, noun));
    environment.add_filter("lasting", lasting);
    environment.add_filter("sentence", |clause: &str| capitalised(clause) + ".");
    environment.add_filter("as_seen", |event: minijinja::Value| {
        let field = |name| event.get_attr(name).unwrap_or_default();
        let text = |value: minijinja::Value| value.as_str().map(String::from);
        let shown = serde_json::json!({
            "label": text(field("label")),
            "types": [text(field("types").get_item_by_index(0).unwrap_or_default())],
            "place": text(field("place")),
            "photos": field("photos").as_usize(),
            "start": text(field("start")),
        });
        format!("{}#{}", field("id"), super::forms::seen(&shown))
    });
    environment.add_filter("with_field", with_field);
    environment.add_filter("percent", |share: f64| format!("{:.0}%", share * 100.0));
    environment.add_filter("date", |time: Option<&str>, format: &str| {
        time.and_then(day).map(|day| day.format(format).to_string()).unwrap_or_default()
    });
    environment.add_function("dates", |start: Option<&str>, end: Option<&str>| dates(start, end).unwrap_or_default());
    environment.add_function("hours", |start: Option<&str>, end: Option<&str>| {
        [start, end].into_iter().filter_map(|time| time?.get(11..16)).dedup().join("–")
    });
}

/// `MuseumVisit` as "Museum visit".
pub fn words(name: &str) -> String {
    capitalised(&name.to_snake_case().replace('_', " "))
}

/// An address with one parameter set, and back on its first page.
fn with_field(address: &str, name: &str, value: minijinja::Value) -> String {
    let (path, query) = address.split_once('?').unwrap_or((address, ""));
    let kept = form_urlencoded::parse(query.as_bytes()).filter(|(own, _)| ![name, "page", "events"].contains(&&**own));
    let query = form_urlencoded::Serializer::new(String::new())
        .extend_pairs(kept)
        .append_pair(name, &value.to_string())
        .finish();
    format!("{path}?{query}")
}

fn day(time: &str) -> Option<NaiveDate> {
    time.get(..10)?.parse().ok()
}

/// "17–19 May 2024", which repeats neither month nor year.
fn dates(start: Option<&str>, end: Option<&str>) -> Option<String> {
    let (first, last) = (day(start?)?, day(end?)?);
    let opening = match (first.year() == last.year(), first.month() == last.month()) {
        _ if first == last => "",
        (true, true) => "%-d–",
        (true, false) => "%-d %B – ",
        (false, _) => "%-d %B %Y – ",
    };
    Some(format!("{}{}", first.format(opening), last.format("%-d %B %Y")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_of_days_repeats_nothing() {
        let until = |end| dates(Some("2023-11-28T23:00:00+01:00"), Some(end)).unwrap();
        assert_eq!(until("2023-11-28"), "28 November 2023");
        assert_eq!(until("2023-11-30"), "28–30 November 2023");
        assert_eq!(until("2023-12-02"), "28 November – 2 December 2023");
        assert_eq!(until("2024-11-02"), "28 November 2023 – 2 November 2024");
    }
}
