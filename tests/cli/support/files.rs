//! The text of small context files and ontologies.

use photolore::model::Position;

/// An OpenStreetMap extract of central Rome. Each node's tags are written `key=value|key=value`.
pub fn map(nodes: &[(Position, &str)]) -> String {
    let mut text =
        String::from(r#"<osm version="0.6"><bounds minlat="41.8" minlon="12.4" maxlat="42" maxlon="12.6"/>"#);
    for (id, (Position { latitude, longitude }, tags)) in (1..).zip(nodes) {
        text += &format!(r#"<node id="{id}" lat="{latitude:.7}" lon="{longitude:.7}">"#);
        for (key, value) in tags.split('|').map(|tag| tag.split_once('=').unwrap()) {
            text += &format!(r#"<tag k="{key}" v="{value}"/>"#);
        }
        text += "</node>\n";
    }
    text + "</osm>\n"
}

/// A calendar. Each entry's lines are separated by `|`.
pub fn calendar(entries: &[&str]) -> String {
    let entry = |(id, lines): (usize, &&str)| {
        let uid = if lines.contains("UID:") { String::new() } else { format!("UID:{id}|") };
        format!("BEGIN:VEVENT|{uid}{lines}|END:VEVENT|")
    };
    let entries: String = entries.iter().enumerate().map(entry).collect();
    format!("BEGIN:VCALENDAR|VERSION:2.0|{entries}END:VCALENDAR|").replace('|', "\r\n")
}

/// A GPX track through positions at times in UTC.
pub fn track(points: &[(&str, Position)]) -> String {
    let point = |(time, at): &(&str, Position)| {
        format!(r#"<trkpt lat="{}" lon="{}"><time>{time}Z</time></trkpt>"#, at.latitude, at.longitude)
    };
    format!(r#"<gpx version="1.1"><trk><trkseg>{}</trkseg></trk></gpx>"#, points.iter().map(point).collect::<String>())
}

/// Open-Meteo's reply for Rome on days that each keep one WMO code and one wind speed in km/h.
pub fn weather(days: &[(&str, u8, f64)]) -> String {
    let hours = || days.iter().flat_map(|day| (0..24).map(move |hour| (day, hour)));
    serde_json::json!({
        "latitude": 41.9, "longitude": 12.5, "utc_offset_seconds": 0,
        "hourly_units": { "wind_speed_10m": "km/h" },
        "hourly": {
            "time": hours().map(|(day, hour)| format!("{}T{hour:02}:00", day.0)).collect::<Vec<_>>(),
            "weather_code": hours().map(|(day, _)| day.1).collect::<Vec<_>>(),
            "wind_speed_10m": hours().map(|(day, _)| day.2).collect::<Vec<_>>(),
        },
    })
    .to_string()
}

/// An ontology in Turtle that imports the core. Its body starts on line 7.
pub fn ontology(name: &str, body: &str) -> String {
    format!(
        "@prefix : <https://example.org/{name}#> .
@prefix lore: <https://w3id.org/photolore/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
<https://example.org/{name}> a owl:Ontology ; owl:imports <https://w3id.org/photolore/core> .
{body}
"
    )
}

/// The Turtle for a class of the sub-events of `whole`, with further statements about it.
pub fn event_class(name: &str, whole: &str, statements: &str) -> String {
    format!("{name} a owl:Class ; rdfs:subClassOf lore:Event, {} ; {statements} .\n", some("lore:subeventOf", whole))
}

pub fn some(property: &str, class: &str) -> String {
    format!("[ a owl:Restriction ; owl:onProperty {property} ; owl:someValuesFrom {class} ]")
}

/// An XMP sidecar with a rating, and the people who are tagged.
pub fn sidecar(rating: i8, people: &[&str]) -> String {
    let people: String = people.iter().map(|name| format!("<rdf:li>{name}</rdf:li>")).collect();
    format!(
        r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description xmlns:e="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
        xmp:Rating="{rating}"><e:PersonInImage><rdf:Bag>{people}</rdf:Bag></e:PersonInImage></rdf:Description></rdf:RDF></x:xmpmeta>"#
    )
}
