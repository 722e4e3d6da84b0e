use super::*;
use crate::testing::shared;
use geo::{Area, Contains, CoordsIter, Point};
use serde_json::json;
use std::io::Write;

fn want(latitude: f64, longitude: f64, radius: f64) -> Want {
    let tags = [("amenity", None), ("leisure", None), ("boundary", None), ("railway", Some("station"))];
    Want {
        tags: tags.map(|(key, value)| (key.into(), value.map(Into::into))).into(),
        near: vec![(Position { latitude, longitude }, Metres(radius))],
    }
}

fn read_bytes(bytes: impl AsRef<[u8]>, want: &Want) -> Result<Map> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(bytes.as_ref())?;
    let map = read(file.path(), want)?;
    assert_eq!(read_in_batches(file.path(), want, 1)?, map);
    Ok(map)
}

fn features(body: &str, want: &Want) -> Vec<Feature> {
    read_bytes(format!("<osm>{body}</osm>"), want).unwrap().features
}

fn tags(list: &str) -> String {
    list.split(',').filter_map(|tag| tag.split_once('=')).map(|(k, v)| format!("<tag k='{k}' v='{v}'/>")).collect()
}

fn node(id: i64, latitude: f64, longitude: f64, list: &str) -> String {
    format!("<node id='{id}' lat='{latitude}' lon='{longitude}'>{}</node>", tags(list))
}

fn way(id: i64, nodes: &[i64], list: &str) -> String {
    let nodes: String = nodes.iter().map(|node| format!("<nd ref='{node}'/>")).collect();
    format!("<way id='{id}'>{nodes}{}</way>", tags(list))
}

fn relation(members: &[(i64, &str)], list: &str) -> String {
    let members: String =
        members.iter().map(|(id, role)| format!("<member type='way' ref='{id}' role='{role}'/>")).collect();
    format!("<relation id='1'>{members}{}</relation>", tags(list))
}

/// Four corners around 10° north, 10° east.
fn square(first: i64, half: f64) -> String {
    let corners = [(-half, -half), (-half, half), (half, half), (half, -half)];
    (first..).zip(corners).map(|(id, (y, x))| node(id, 10.0 + y, 10.0 + x, "")).collect()
}

#[test]
fn keeps_wanted_nodes_in_the_circle() {
    let described = "amenity=cafe; bar,name=A &amp; B,name:zh-Hant=甲,name:etymology=x,opening_hours=24/7,wikidata=Q1";
    let body = [
        node(1, 60.0, 10.0017, described),
        node(2, 60.001, 10.0, "amenity=cafe"),
        node(3, 60.0, 10.0, "railway=halt,leisure=no"),
        node(4, 60.0, 10.0, "railway=station,brand:wikidata=Q2,name:de=a,name:fr=b"),
        node(5, 60.0, 10.0, "amenity=pub").replace("<node", "<node action='delete'"),
    ];
    let [cafe, station] = &features(&body.concat(), &want(60.0, 10.0, 100.0))[..] else { panic!() };
    assert_eq!(cafe.tags, [("amenity".into(), "bar".into()), ("amenity".into(), "cafe".into())]);
    assert_eq!((cafe.name.as_deref(), cafe.opening_hours.as_deref()), (Some("A & B"), Some("24/7")));
    assert_eq!(cafe.translations, [("zh-Hant".into(), "甲".into())]);
    assert_eq!((cafe.notability, station.notability, &*station.id), (0.2, 0.0, "node/4"));
    assert_eq!(features(&node(1, 5.0, -179.9999, "amenity=pub"), &want(5.0, 179.9999, 50.0)).len(), 1);
}

#[test]
fn joins_split_rings_and_respects_holes() {
    let ways = [way(1, &[1, 2], ""), way(2, &[1, 4, 3], ""), way(3, &[2, 3], ""), way(4, &[5, 6, 7, 8, 5], "")];
    let members = [(4, "inner"), (3, "outer"), (1, ""), (2, "outer")];
    let body =
        relation(&members, "type=multipolygon,leisure=park") + &ways.concat() + &square(1, 1.0) + &square(5, 0.5);
    let [park] = &features(&body, &want(10.75, 10.0, 50.0))[..] else { panic!() };
    let outline = park.outline.as_ref().unwrap();
    assert_eq!(outline.unsigned_area(), 3.0);
    assert!(outline.contains(&park.position.point()));
    assert_eq!(features(&body, &want(10.0, 10.0, 50.0)), []);
    assert_eq!(features(&body, &want(11.0003, 10.0, 50.0)).len(), 1);

    let mut many = want(10.75, 10.0, 50.0);
    many.near.extend((0..500).flat_map(|step| want(9.6 + f64::from(step) / 1000.0, 10.0, 50.0).near));
    assert_eq!(features(&body, &many).len(), 1);
}

#[test]
fn an_open_way_becomes_its_nearest_point() {
    let body = square(1, 1.0) + &way(1, &[1, 2, 3], "leisure=track") + &way(2, &[1, 2, 3, 1], "leisure=track,area=no");
    let found: Vec<_> =
        features(&body, &want(9.0002, 10.25, 50.0)).into_iter().map(|f| (f.position, f.outline)).collect();
    assert_eq!(found, vec![(Position { latitude: 9.0, longitude: 10.25 }, None); 2]);
}

#[test]
fn clipped_sites_are_closed_but_clipped_borders_are_not() {
    let body = square(1, 1.0)
        + &way(1, &[3, 4, 98, 99, 1, 2, 3], "leisure=park")
        + &way(2, &[98, 99], "leisure=park")
        + &way(3, &[1, 2, 3, 4], "")
        + &relation(&[(3, "outer"), (97, "outer")], "type=boundary,boundary=administrative,admin_level=2");
    let map = read_bytes(format!("<osm>{body}</osm>"), &want(10.0, 10.0, 50.0)).unwrap();
    let [park] = &map.features[..] else { panic!("{map:?}") };
    assert_eq!((park.outline.as_ref().unwrap().unsigned_area(), map.warnings.len()), (4.0, 2));
    assert_eq!(map.bounds, Some(Rect::new((9.0, 9.0), (11.0, 11.0))));
}

#[test]
fn simplifies_detailed_outlines_within_metres() {
    let corner = |id: i64| (id as f64 * std::f64::consts::TAU / 1900.0).sin_cos();
    let nodes: String = (0..1900).map(|id| node(id, 0.01 * corner(id).0, 0.01 * corner(id).1, "")).collect();
    let ring: Vec<_> = (0..1900).chain([0]).collect();
    let outline = features(&(nodes + &way(1, &ring, "leisure=park")), &want(0.0, 0.0, 1.0)).remove(0).outline.unwrap();
    assert!(outline.coords_count() < 100);
    assert!((0..1900).all(|id| outline.contains(&(Point::from(corner(id)) * (0.01 - 2.5 / 111_195.0)))));
}

fn varint(number: u64) -> Vec<u8> {
    if number < 128 { vec![number as u8] } else { [vec![number as u8 | 128], varint(number >> 7)].concat() }
}

fn int(field: u64, number: usize) -> Vec<u8> {
    [varint(field << 3), varint(number as u64)].concat()
}

fn bytes(field: u64, value: &[u8]) -> Vec<u8> {
    [&varint(field << 3 | 2), &varint(value.len() as u64), value].concat()
}

fn deltas(field: u64, values: &[i64]) -> Vec<u8> {
    let steps = values.iter().scan(0, |last, &value| Some(value - std::mem::replace(last, value)));
    bytes(field, &steps.flat_map(|step| varint(((step << 1) ^ (step >> 63)) as u64)).collect::<Vec<_>>())
}

/// The map of `formats_agree`, with blobs packed as the given field of `Blob` says.
fn pbf(packing: u64, feature: &str) -> Vec<u8> {
    let blob = |kind: &str, data: Vec<u8>| {
        let mut packed = Vec::new();
        match packing {
            3 => _ = flate2::read::ZlibEncoder::new(&data[..], Default::default()).read_to_end(&mut packed),
            6 => packed = lz4_flex::block::compress(&data),
            _ => packed.clone_from(&data),
        }
        let blob = [int(2, data.len()), bytes(packing, &packed)].concat();
        let header = [bytes(1, kind.as_bytes()), int(3, blob.len())].concat();
        [&(header.len() as u32).to_be_bytes()[..], &header, &blob].concat()
    };
    let strings =
        ["", "leisure", "park", "type", "multipolygon", "outer"].map(|text| bytes(1, text.as_bytes())).concat();
    let block = |kind, parts: &[Vec<u8>]| {
        blob("OSMData", [bytes(1, &strings), bytes(2, &bytes(kind, &parts.concat())), int(17, 1_000_000_000)].concat())
    };
    let nodes = [
        deltas(1, &[1, 2, 3, 4]),
        deltas(8, &[9, 9, 11, 11]),
        deltas(9, &[9, 11, 11, 9]),
        bytes(10, &[0, 1, 2, 0, 0, 0]),
    ];
    [
        blob("OSMHeader", bytes(4, feature.as_bytes())),
        block(2, &nodes),
        block(3, &[int(1, 7), bytes(2, &[1]), bytes(3, &[2]), deltas(8, &[1, 2, 3, 4, 1])]),
        block(4, &[int(1, 1), bytes(2, &[1, 3]), bytes(3, &[2, 4]), bytes(8, &[5]), deltas(9, &[7]), bytes(10, &[1])]),
    ]
    .concat()
}

#[test]
fn formats_agree() {
    let want = want(9.0, 11.0, 100.0);
    let nodes = [(1, 9.0, 9.0, ""), (2, 9.0, 11.0, "leisure=park"), (3, 11.0, 11.0, ""), (4, 11.0, 9.0, "")];
    let xml = format!(
        "\u{feff}<?xml version='1.0'?>\r\n<osm>{}{}{}</osm>",
        nodes.map(|(id, y, x, list)| node(id, y, x, list)).concat(),
        way(7, &[1, 2, 3, 4, 1], "leisure=park"),
        relation(&[(7, "outer")], "leisure=park,type=multipolygon")
    );
    let expected = read_bytes(&xml, &want).unwrap();
    assert_eq!(expected.features.iter().map(|f| &*f.id).collect::<Vec<_>>(), ["node/2", "relation/1", "way/7"]);

    let ring = [0, 1, 2, 3, 0].map(|index| json!({"lat": nodes[index].1, "lon": nodes[index].2}));
    let json = json!({"osm3s": {}, "elements": [
        {"type": "node", "id": 2, "lat": 9, "lon": 11, "tags": {"leisure": "park"}},
        {"type": "area", "id": 2, "tags": {"leisure": "park"}},
        {"type": "way", "id": 7, "geometry": ring, "tags": {"leisure": "park"}},
        {"type": "relation", "id": 1, "tags": {"leisure": "park", "type": "multipolygon"},
            "members": [{"type": "way", "ref": 7, "role": "outer", "geometry": ring}]},
    ]});
    let (mut gzip, mut bzip2) = (Vec::new(), Vec::new());
    flate2::read::GzEncoder::new(xml.as_bytes(), Default::default()).read_to_end(&mut gzip).unwrap();
    bzip2::read::BzEncoder::new(xml.as_bytes(), Default::default()).read_to_end(&mut bzip2).unwrap();
    let [raw, zlib, lz4] = [1, 3, 6].map(|packing| pbf(packing, "DenseNodes"));
    let files = [
        ("a", xml.into()),
        ("a.json", json.to_string().into()),
        ("a.OSM.gz", gzip),
        ("a.osm.bz2", bzip2),
        ("a", raw),
        ("a", zlib),
        ("a", lz4),
    ];
    for (name, file) in files {
        assert!(recognises(Path::new(name), &file));
        assert_eq!(read_bytes(file, &want).unwrap(), expected);
    }
    assert!(!recognises(Path::new("a.gpx"), b"<gpx><osmand:speed/>") && !recognises(Path::new("a.json"), b"{}"));
}

#[test]
fn bad_files_get_a_reason() {
    let whole = pbf(3, "DenseNodes");
    let long = format!("<osm a='{}'/>", "1".repeat(17 << 20));
    let files: [(&[u8], &str); 11] = [
        (long.as_bytes(), "longer than 16 MiB"),
        (b"", "empty"),
        (b"<gpx/>", "<gpx>, not <osm>"),
        (b"<osm><node id='1' lat='1' lon='1'/>", "cut short"),
        (b"<osm><node id='1' lat='1,5' lon='1'/></osm>", "lat=\"1,5\" is not a number"),
        (b"<osm><node id='1' lat='91' lon='1'/></osm>", "out of range"),
        (b"<osm><remark> runtime error: late </remark></osm>", "did not finish"),
        (br#"{"elements":[],"remark":"runtime error: late"}"#, "did not finish"),
        (&whole[..whole.len() - 3], "cut short"),
        (&pbf(7, "DenseNodes"), "only zlib and lz4"),
        (&pbf(1, "HistoricalInformation"), "history"),
    ];
    for (file, reason) in files {
        let error = format!("{:#}", read_bytes(file, &want(1.0, 1.0, 1.0)).unwrap_err());
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn damaged_pbf_never_panics() {
    let (mut random, whole) = (fastrand::Rng::with_seed(1), pbf(1, "DenseNodes"));
    let refused = (0..2000).filter(|_| {
        let mut file = whole.clone();
        file[random.usize(..whole.len())] = random.u8(..);
        read_bytes(file, &want(9.0, 11.0, 100.0)).is_err()
    });
    assert!((500..2000).contains(&refused.count()));
}

#[test]
fn a_real_extract_gives_the_town_around_a_point() {
    let Some(path) = shared("formats/osm/liechtenstein.osm.pbf") else { return };
    let map = read(&path, &want(47.1395, 9.5245, 20.0)).unwrap();
    let named =
        |level| map.features.iter().filter(move |f| f.admin_level == Some(level)).filter_map(|f| f.name.as_deref());
    assert_eq!(named(2).chain(named(8)).collect::<Vec<_>>(), ["Liechtenstein", "Vaduz"]);
}
