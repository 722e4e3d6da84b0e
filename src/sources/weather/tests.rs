use super::*;
use std::io::Write;

fn from_bytes(name: &str, bytes: &[u8]) -> Result<Weather> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    assert!(recognises(&path, bytes));
    read(&path)
}

/// Each station's readings as start, hours, temperature, precipitation, wind, cloud and code.
fn summary(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Vec<String>> {
    let line = |r: &Reading| {
        let values = [r.temperature, r.precipitation, r.wind, r.cloud_cover];
        let values = values.map(|value| value.map_or("-".into(), |value| format!("{value:.1}"))).join(" ");
        format!("{} {}h {values} {:?}", r.interval.start.format("%d %R"), r.interval.duration().num_hours(), r.code)
    };
    let weather = from_bytes(name, bytes.as_ref()).unwrap();
    weather.stations.iter().map(|station| station.readings.iter().map(line).collect()).collect()
}

#[test]
fn json_uses_one_offset_the_preceding_hour_and_metric_units() {
    let json = r#"[{"latitude": 1, "longitude": 2, "utc_offset_seconds": 7200, "timezone": "Europe/Rome",
        "hourly_units": {"temperature_2m": "°F", "precipitation": "inch", "wind_speed_10m": "mp/h"},
        "hourly": {"time": ["2022-01-05T12:00", "2022-01-05T13:00"], "temperature_2m": [50, null],
            "precipitation": [0.5, null], "wind_speed_10m": [10, null], "cloud_cover": [80, null],
            "weather_code": [63, null]}},
        {"utc_offset_seconds": 7200, "daily": {"time": [1641333600], "precipitation_sum": [48],
            "temperature_2m_min": [2], "temperature_2m_max": [8]}}]"#;
    let expected = [["05 09:00 1h 10.0 12.7 4.5 0.8 Some(Wmo(63))"], ["04 22:00 24h 5.0 2.0 - - None"]];
    assert_eq!(summary("reply.json", json), expected);
}

#[test]
fn csv_may_hold_several_places_and_series() {
    let csv = "location_id,latitude,longitude,utc_offset_seconds\n0,45.5,9.5,3600\n1,46.5,9.5,0\n\n\
        location_id,time,temperature_2m (°C)\n0,2022-01-05T12:00,1.5\n0,2022-01-05T13:00,NaN\n1,1641384000,-3\n\n\
        location_id,time,wind_speed_10m_max (km/h)\n0,2022-01-05,18\n0,2022-01-06,36\n";
    let expected =
        vec![vec!["05 10:00 1h 1.5 - - - None", "05 23:00 24h - - 10.0 - None"], vec!["05 11:00 1h -3.0 - - - None"]];
    assert_eq!(summary("saved.csv", csv), expected);
    assert_eq!(summary("saved.csv", csv.replace(',', ";").replace('.', ",").replace('\n', "\r\n")), expected);
    assert_eq!(from_bytes("saved.csv", csv.as_bytes()).unwrap().stations[1].position, Position::new(46.5, 9.5));
}

#[test]
fn meteostat_is_the_same_in_every_layout() {
    let bulk = "2022-01-05,12,4.5,1,80,0.6,,200,18,30,1010,,8\n";
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bulk.as_bytes()).unwrap();
    let expected = [["05 11:00 1h 4.5 0.6 5.0 - Some(Meteostat(8))"]];
    assert_eq!(summary("10000.csv.gz", packer.finish().unwrap()), expected);
    for text in [
        bulk,
        "time,temp,prcp,wspd,coco\n2022-01-05 12:00:00,4.5,0.6,18,8.0\n",
        "year,month,day,hour,temp,temp_source,prcp,wspd,coco\n2022,1,5,12,4.5,metar,0.6,18,8\n",
    ] {
        assert_eq!(summary("10000.csv", text), expected);
    }
}

#[test]
fn faults_are_named() {
    let cause = |text: &str| format!("{:#}", from_bytes("w.csv", text.as_bytes()).unwrap_err());
    assert!(cause("time,temperature_2m (K)\n2022-01-05T12:00,280\n").contains("unit \"k\""));
    assert!(cause("time,temperature_2m\n2022-01-05T12:00,warm\n").contains("line 2"));
    assert!(cause("time,temperature_2m\n2022-01-05T12:00,NaN\n").contains("no temperature"));
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(b"time,temperature_2m\n2022-01-05T12:00,1\n2022-01-05T13:00,2\nTotal,3\n").unwrap();
    assert!(from_bytes("w.csv.gz", &packer.finish().unwrap()).unwrap().warnings[0].contains("w.csv.gz, line 4"));
    let refusal = parse_open_meteo(r#"{"error": true, "reason": "too early"}"#).unwrap_err();
    assert!(refusal.to_string().contains("too early"));
}
