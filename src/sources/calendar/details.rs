//! What an entry says besides its times.

use super::{Entry, When};
use crate::{model::Position, sources::privacy};
use calcard::icalendar::{
    ICalendarComponent, ICalendarEntry, ICalendarParameterName as Parameter, ICalendarProperty as Property,
};
use std::collections::BTreeSet;

/// One occurrence of the component.
pub(super) fn entry(component: &ICalendarComponent, uid: String, when: When, is_private: bool) -> Entry {
    Entry {
        uid,
        title: title(component),
        description: text(component.property(&Property::Description)),
        when,
        location: text(component.property(&Property::Location)),
        position: position(component),
        participants: participants(component),
        is_private,
        is_joinable: is_joinable(component),
    }
}

/// RFC 5545 has a class that is not understood treated as private. Apple's server has a property of its own.
pub(super) fn is_private(component: &ICalendarComponent) -> bool {
    let standard = component.properties(&Property::Class).filter_map(|class| text(Some(class)));
    let mut classes = standard.chain(extension(component, "X-CALENDARSERVER-ACCESS"));
    classes.any(|class| !class.eq_ignore_ascii_case("PUBLIC"))
}

fn is_joinable(component: &ICalendarComponent) -> bool {
    let vendors = ["X-GOOGLE-CONFERENCE", "X-MICROSOFT-SKYPETEAMSMEETINGURL", "X-MICROSOFT-ONLINEMEETINGCONFLINK"];
    let mut notes =
        [Property::Description, Property::Url].into_iter().filter_map(|name| text(component.property(&name)));
    component.property(&Property::Conference).is_some()
        || vendors.iter().any(|name| extension(component, name).is_some())
        || notes.any(|note| privacy::mentions_call(&note))
}

pub(super) fn title(component: &ICalendarComponent) -> String {
    text(component.property(&Property::Summary)).unwrap_or_default()
}

/// A property's text, unless it is blank.
pub(super) fn text(property: Option<&ICalendarEntry>) -> Option<String> {
    let parts: Vec<_> = property?.values.iter().filter_map(|value| value.as_text()).collect();
    Some(parts.join(",").trim().to_owned()).filter(|text| !text.is_empty())
}

/// The text of a vendor's `X-` property.
pub(super) fn extension(component: &ICalendarComponent, name: &str) -> Option<String> {
    let named = |entry: &&ICalendarEntry| matches!(&entry.name, Property::Other(n) if n.eq_ignore_ascii_case(name));
    text(component.entries.iter().find(named))
}

pub(super) fn parameter<'a>(property: &'a ICalendarEntry, name: &Parameter) -> Option<&'a str> {
    property.parameter(name)?.as_text().map(str::trim).filter(|text| !text.is_empty())
}

fn position(component: &ICalendarComponent) -> Option<Position> {
    let standard = || match &component.property(&Property::Geo)?.values[..] {
        [latitude, longitude] => Position::new(latitude.as_float()?, longitude.as_float()?),
        _ => None,
    };
    let apple = || {
        let uri = extension(component, "X-APPLE-STRUCTURED-LOCATION")?;
        let mut numbers = uri.strip_prefix("geo:")?.split([',', ';']).map(|number| number.trim().parse().ok());
        Position::new(numbers.next()??, numbers.next()??)
    };
    standard().or_else(apple)
}

fn participants(component: &ICalendarComponent) -> Vec<String> {
    let address = |person: &ICalendarEntry| person.calendar_address().unwrap_or_default().to_lowercase();
    let attendees: Vec<_> = component.properties(&Property::Attendee).collect();
    // An organiser with no guests is a publisher, and one among the guests has a reply there.
    let organiser = component.property(&Property::Organizer).filter(|organiser| {
        !attendees.is_empty() && attendees.iter().all(|attendee| address(attendee) != address(organiser))
    });
    let present = |person: &&ICalendarEntry| {
        !matches!(parameter(person, &Parameter::Partstat), Some("DECLINED" | "DELEGATED"))
            && !matches!(parameter(person, &Parameter::Cutype), Some("ROOM" | "RESOURCE"))
            && parameter(person, &Parameter::Role) != Some("NON-PARTICIPANT")
            && !address(person).ends_with(".calendar.google.com")
    };
    let name = |person| {
        let address = address(person);
        // Some programs make up a missing name from the first half of the address.
        let given = parameter(person, &Parameter::Cn).filter(|name| !address.starts_with(&format!("{name}@")));
        given.map_or(address, str::to_owned)
    };
    let names: BTreeSet<_> = attendees.into_iter().chain(organiser).filter(present).map(name).collect();
    names.into_iter().filter(|name| !name.is_empty()).collect()
}
