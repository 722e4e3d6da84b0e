use super::{Additions, undone, without_additions, xmp};
use crate::{
    media::{
        Embedded,
        tags::{Tag, Tags},
    },
    model::{Fix, LocalTime, Position, ZoneSource},
};

/// Attributes, unusual prefixes, a byte order mark, CRLF, and a structure that reuses a property's name.
const FOREIGN: &str = "\u{feff}<?xpacket begin='' id='W5M0MpCehiHzreSzNTczkc9d'?>\r\n\
    <x:xmpmeta xmlns:x='adobe:ns:meta/'><r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>\r\n\
    <r:Description r:about='uuid:7' xmlns:e='http://ns.adobe.com/exif/1.0/' xmlns:k='urn:editor'\r\n\
    xmlns:d='http://purl.org/dc/elements/1.1/' e:DateTimeOriginal='2024-05-18T09:00:00' k:Exposure='+0.35'>\r\n\
    <d:subject><r:Bag><r:li>Lisbon</r:li><r:li>fish &amp; chips</r:li></r:Bag></d:subject><!-- kept -->\r\n\
    <k:History r:parseType='Resource'><d:subject>old</d:subject></k:History>\r\n\
    </r:Description></r:RDF></x:xmpmeta><?xpacket end='w'?>";

fn additions(event: &str) -> Additions {
    Additions {
        events: vec!["Lisbon".into(), event.into()],
        place: [Some("A <b> & c".into()), Some("Lisbon".into()), None, None],
        time: Some(LocalTime { time: "2024-05-18T10:15:00+01:00".parse().unwrap(), zone: ZoneSource::Place }),
        fix: Some(Fix { position: Position { latitude: 38.5, longitude: -9.25 }, error: None }),
    }
}

fn merged(additions: &Additions, old: &str) -> String {
    additions.merged(Some(old), &Embedded::default()).unwrap().unwrap()
}

fn read(text: &str, tag: Tag) -> Vec<String> {
    let mut tags = Tags::default();
    xmp(text.as_bytes(), &mut tags).unwrap();
    tags.all(tag).map(String::from).collect()
}

#[test]
fn additions_merge_repeat_replace_and_come_out_to_the_byte() {
    let first = merged(&additions("Bar A/B|C"), FOREIGN);
    assert_eq!(read(&first, Tag::TagsList), ["Lisbon", "fish & chips", "photolore/Lisbon/Bar A∕B¦C"]);
    assert_eq!(read(&first, Tag::HierarchicalSubject), ["Lisbon", "fish & chips", "photolore|Lisbon|Bar A∕B¦C"]);
    assert_eq!(read(&first, Tag::Keywords), ["Lisbon", "fish & chips", "Bar A∕B¦C", "old"]);
    assert_eq!(read(&first, Tag::DateTimeOriginal), ["2024-05-18T10:15:00+01:00"]);
    assert_eq!(read(&first, Tag::GpsLongitude), ["9,15.000000W"]);
    assert_eq!(merged(&additions("Bar A/B|C"), &first), first);
    assert_eq!(merged(&additions("Dinner"), &first), merged(&additions("Dinner"), FOREIGN));
    assert_eq!(undone(&first).unwrap().unwrap(), FOREIGN);
    assert_eq!(without_additions(first.as_bytes()).unwrap(), FOREIGN.as_bytes());
}

#[test]
fn a_sidecar_that_held_nothing_else_is_removed() {
    let text = additions("Dinner").merged(None, &Embedded::default()).unwrap();
    assert!(text.is_some());
    assert_eq!(undone(&text.unwrap()).unwrap(), None);
    assert_eq!(Additions::default().merged(None, &Embedded::default()).unwrap(), None);
}

#[test]
fn a_later_edit_stays_and_a_respelling_does_not() {
    let text = additions("Dinner").merged(None, &Embedded::default()).unwrap().unwrap();
    let edited =
        text.replace(">38,30.000000N<", ">38,45N<").replace(">2024-05-18T10:15:00+", ">2024-05-18T10:15:00.00+");
    let left = undone(&edited).unwrap().unwrap();
    assert_eq!([read(&left, Tag::GpsLatitude), read(&left, Tag::GpsLongitude)], [["38,45N"], ["9,15.000000W"]]);
    assert!(read(&left, Tag::DateTimeOriginal).is_empty() && !left.contains("Dinner"));
    assert_eq!(read(&merged(&additions("Dinner"), &edited), Tag::GpsLatitude), ["38,45N"]);
}

#[test]
fn an_empty_or_bare_list_is_not_stated_twice() {
    let list = "<r:Bag><r:li>Lisbon</r:li><r:li>fish &amp; chips</r:li></r:Bag>";
    for (other, keywords) in
        [("<r:Bag/>", vec!["Lisbon", "Dinner", "old"]), ("boats", vec!["old", "boats", "Lisbon", "Dinner"])]
    {
        let text = merged(&additions("Dinner"), &FOREIGN.replace(list, other));
        assert_eq!(text.matches(":subject>").count(), 4);
        assert_eq!(read(&text, Tag::Keywords), keywords);
    }
}

#[test]
fn damage_is_refused_or_survived() {
    let (whole, mut random) = (merged(&additions("Dinner"), FOREIGN), fastrand::Rng::with_seed(5));
    assert!(additions("Dinner").merged(Some(&whole[..whole.find("</r:RDF>").unwrap()]), &Embedded::default()).is_err());
    for _ in 0..500 {
        let start = random.usize(..whole.len());
        let end = whole.floor_char_boundary(start + random.usize(..30));
        let damaged = [&whole[..whole.floor_char_boundary(start)], &whole[end..]].concat();
        if let Ok(Some(text)) = additions("Lunch").merged(Some(&damaged), &Embedded::default()) {
            assert!(text.contains("photolore|Lisbon|Lunch"), "{damaged}");
        }
    }
}
