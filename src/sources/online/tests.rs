use super::*;
use crate::model::{Metres, Position};
use crate::sources::dataset::Areas;
use crate::sources::osm::Want;
use serde_json::json;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::Duration;

const HOME: Position = Position { latitude: 48.131234, longitude: 11.571234 };
const NOTHING: &str = r#"{"elements":[]}"#;
const NO_ROWS: &str = r#"{"head":{"vars":[]},"results":{"bindings":[]}}"#;

fn reply(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n", body.as_ref().len());
    [head.as_bytes(), headers.as_bytes(), b"\r\n", body.as_ref()].concat()
}

fn ok(body: impl ToString) -> Vec<u8> {
    reply(200, "", body.to_string())
}

/// A loopback server that gives its replies in turn, repeating the last. An empty reply is silence.
struct Stage {
    address: String,
    cache: tempfile::TempDir,
    requests: Arc<Mutex<Vec<String>>>,
    waits: Arc<Mutex<Vec<u64>>>,
}

impl Stage {
    fn new(replies: Vec<Vec<u8>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}/", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = requests.clone();
        std::thread::spawn(move || {
            let mut silent = Vec::new();
            for (turn, stream) in listener.incoming().enumerate() {
                let (mut stream, mut request) = (BufReader::new(stream.unwrap()), String::new());
                while stream.read_line(&mut request).unwrap_or(0) > 2 {}
                let length =
                    request.lines().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
                _ = stream.by_ref().take(length.unwrap_or(0)).read_to_string(&mut request);
                let decoded = (32..127u8).fold(request.replace('+', " "), |text, byte| {
                    text.replace(&format!("%{byte:02X}"), &char::from(byte).to_string())
                });
                seen.lock().unwrap().push(decoded);
                match &replies[turn.min(replies.len() - 1)][..] {
                    [] => silent.push(stream),
                    bytes => _ = stream.get_mut().write_all(bytes),
                }
            }
        });
        Self { address, cache: tempfile::tempdir().unwrap(), requests, waits: Arc::default() }
    }

    fn run(&self) -> Online {
        let (address, waits) = (|path| format!("{}{path}", self.address), self.waits.clone());
        let addresses = Addresses {
            overpass: address("o"),
            overpass_allowance: Allowance::OVERPASS,
            open_meteo: address("m?apikey=k"),
            wikidata: address("w"),
        };
        let mut online = Online::new(self.cache.path(), addresses);
        online.client.wait = Box::new(move |wait| waits.lock().unwrap().push(wait.as_secs()));
        online
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }

    fn cached(&self) -> usize {
        self.files("json").len()
    }

    /// The cache's files that have this extension.
    fn files(&self, extension: &str) -> Vec<std::path::PathBuf> {
        let files = self.cache.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        files.filter(|file| file.extension().unwrap_or_default() == extension).collect()
    }
}

impl<T> Fetched<T> {
    fn failed_at(&self, position: Position, day: Option<NaiveDate>) -> bool {
        Areas::of_gaps(&self.failed).hold(Some(position.point()), day)
    }
}

/// Circles in as many cells, from `HOME` southwards.
fn want(cells: u32) -> Want {
    let circle = |step| (Position { latitude: HOME.latitude - 0.02 * f64::from(step), ..HOME }, Metres(100.0));
    let tags = vec![("leisure".into(), None), ("railway".into(), Some("a.b".into()))];
    Want { tags, near: (0..cells).map(circle).collect() }
}

fn day(text: &str) -> NaiveDate {
    text.parse().unwrap()
}

#[test]
fn asks_for_a_cell_and_reuses_it_for_other_positions() {
    let ring = [(48.0, 11.0), (48.0, 12.0), (49.0, 12.0), (49.0, 11.0), (48.0, 11.0)];
    let stage = Stage::new(vec![ok(json!({"elements": [
        {"type": "node", "id": 1, "lat": 48.125, "lon": 11.565, "tags": {"leisure": "sauna"}},
        {"type": "way", "id": 2, "tags": {"leisure": "park"}, "geometry": ring.map(|(y, x)| json!({"lat": y, "lon": x}))},
    ]}))]);
    let ids = |want: &Want| stage.run().map(want).value.features.into_iter().map(|f| f.id).collect::<Vec<_>>();
    assert_eq!(ids(&want(1)), ["way/2"]);
    let near = vec![(Position { latitude: 48.125, longitude: 11.565 }, Metres(50.0))];
    assert_eq!(ids(&Want { near, ..want(1) }), ["node/1", "way/2"]);
    let [request] = &stage.requests()[..] else { panic!("{:?}", stage.requests()) };
    assert!(request.contains(r#"nw["leisure"](48.12,11.56,48.14,11.58)"#), "{request}");
    assert!(request.contains(r#"["railway"~"(^|;) *(a\\.b) *(;|$)"]"#), "{request}");
    assert!(request.to_lowercase().contains("user-agent: photolore/") && !request.contains("48.131"));
}

#[test]
fn faults_are_retried_reported_and_never_cached() {
    let faults = [
        (ok(r#"{"elements":[],"remark":"runtime error: out of time"}"#), "out of time", 3),
        (ok(r#"{"elements":[{"ty"#), "not a complete", 3),
        (ok("{}"), "not a complete", 3),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{}".to_vec(), "broke off", 3),
        (reply(504, "", "<html>"), "504", 3),
        (reply(400, "", "<html>"), "400", 1),
    ];
    for (fault, cause, tries) in faults {
        let stage = Stage::new([vec![fault; tries], vec![ok(NOTHING)]].concat());
        let fetched = stage.run().map(&want(1));
        assert!(fetched.failed_at(HOME, None) && fetched.warnings[0].contains(cause), "{fetched:?}");
        assert_eq!((stage.requests().len(), stage.cached()), (tries, 0));
        assert_eq!((stage.run().map(&want(1)).failed, stage.cached()), (vec![], 1));
    }
}

#[test]
fn tells_a_failed_cell_from_an_empty_one() {
    let (stage, want) = (Stage::new(vec![reply(400, "", ""), ok(NOTHING)]), want(2));
    let fetched = stage.run().map(&want);
    assert!(fetched.failed_at(want.near[1].0, None) && !fetched.failed_at(HOME, None));
}

#[test]
fn waits_as_long_as_it_is_told() {
    let stage = Stage::new(vec![reply(429, "Retry-After: 17\r\n", ""), reply(429, "", ""), ok(NOTHING)]);
    assert_eq!(stage.run().map(&want(2)).failed, []);
    assert_eq!(*stage.waits.lock().unwrap(), [17, 60, 2]);
}

#[test]
fn gives_up_on_a_service() {
    let faults = [
        (reply(503, "", ""), 9),
        (reply(429, "", ""), 3),
        (reply(403, "", ""), 1),
        (reply(302, "Location: /elsewhere\r\n", ""), 1),
        (reply(429, "Retry-After: Fri, 01 Jan 2100 00:00:00 GMT\r\n", ""), 1),
        (b"not HTTP at all\r\n\r\n".to_vec(), 1),
    ];
    for (fault, requests) in faults {
        let stage = Stage::new(vec![fault]);
        let fetched = stage.run().map(&want(10));
        assert_eq!((stage.requests().len(), fetched.failed.len()), (requests, 10));
        assert!(fetched.warnings.len() <= 2 && fetched.warnings.last().unwrap().contains("not asked again"));
    }
}

#[test]
fn overpass_is_asked_a_hundred_times_a_day_over_all_runs() {
    let stage = Stage::new(vec![ok(NOTHING)]);
    assert_eq!(stage.run().map(&want(60)).failed.len(), 0);
    let second = stage.run().map(&want(105));
    assert_eq!((second.failed.len(), stage.requests().len()), (5, 100));
    assert!(second.warnings[0].contains("tomorrow"));
    std::fs::write(&stage.files("")[0], r#"{"day": "2020-01-01", "requests": 100, "bytes": 0}"#).unwrap();
    assert_eq!((stage.run().map(&want(105)).failed.len(), stage.requests().len()), (0, 105));
}

#[test]
fn overpass_is_left_alone_after_ten_megabytes_in_a_day() {
    let stage = Stage::new(vec![ok(" ".repeat(5_000_000) + NOTHING)]);
    assert_eq!(stage.run().map(&want(1)).failed.len(), 0);
    assert_eq!((stage.run().map(&want(4)).failed.len(), stage.requests().len()), (2, 2));
}

#[test]
fn results_that_the_server_cut_short_are_not_kept() {
    for header in ["X-SPARQL-MaxRows: 10000\r\n", "X-SQL-State: S1TAT\r\n"] {
        let stage = Stage::new(vec![reply(200, header, NO_ROWS)]);
        let error = stage.run().select(&stage.address, "SELECT * {}").unwrap_err();
        assert!(format!("{error:#}").contains("cut the results short"));
        assert_eq!((stage.cached(), stage.requests().len()), (0, 1));
    }
}

#[test]
fn limits_time_and_unpacked_size() {
    let stage = Stage::new(vec![Vec::new()]);
    let mut online = stage.run();
    online.client.timeout = Duration::from_millis(50);
    assert!(online.map(&want(1)).warnings[0].contains("timeout"));

    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all((" ".repeat(2 << 20) + NOTHING).as_bytes()).unwrap();
    let stage = Stage::new(vec![reply(200, "Content-Encoding: gzip\r\n", gzip.finish().unwrap())]);
    let mut online = stage.run();
    online.client.max_reply_bytes = 1 << 20;
    assert!(online.map(&want(1)).warnings[0].contains("larger than 1 MB"));
    assert_eq!(stage.run().map(&want(1)).failed, []);
}

#[test]
fn fetches_again_what_is_damaged_in_the_cache() {
    let stage = Stage::new(vec![ok(NOTHING)]);
    stage.run().map(&want(1));
    std::fs::write(&stage.files("json")[0], "{").unwrap();
    assert_eq!((stage.run().map(&want(1)).failed, stage.requests().len()), (vec![], 2));
}

#[test]
fn asks_for_runs_of_days_and_caches_only_complete_ones() {
    let hourly = |value| ok(json!({"hourly": {"time": ["2020-05-01T00:00"], "precipitation": [value]}}));
    let refusal = reply(400, "", r#"{"error":true,"reason":"too late"}"#);
    let stage = Stage::new(vec![hourly(Some(0.5)), hourly(None), refusal]);
    let days = ["2099-01-01", "2020-05-02", "2020-05-01", "2020-05-02", "2020-05-09", "1904-01-01"];
    let fetched = stage.run().weather(&days.map(|text| (HOME, day(text))));
    assert_eq!((fetched.value.len(), stage.cached(), stage.requests().len()), (2, 1, 3));
    let first = "GET /m?apikey=k&latitude=48.15&longitude=11.55&start_date=2020-05-01&end_date=2020-05-02&hourly=";
    assert!(stage.requests()[0].starts_with(first));
    assert_eq!(days.map(|text| fetched.failed_at(HOME, Some(day(text)))), [true, false, false, false, false, true]);
    assert!(fetched.warnings[1].ends_with("too late") && !fetched.warnings[1].contains("apikey"));
}

#[test]
fn reads_notable_items_after_a_cut_reply() {
    let row = |id: &str, label| {
        json!({"item": {"value": format!("urn:x/{id}")}, "label": {"value": label}, "sitelinks": {"value": "12"},
            "position": {"value": "Point(11.57 48.13)"}, "classes": {"value": "urn:x/Q9 urn:x/Q10"}})
    };
    let whole = json!({"results": {"bindings": [row("Q1", "Tower"), row("Q2", "Q2"), row("Q1", "Tower")]}}).to_string();
    let stage = Stage::new(vec![ok(format!("{}SPARQL-QUERY: TimeoutException", &whole[..90])), ok(whole)]);
    let (position, classes) = (Position { latitude: 48.13, longitude: 11.57 }, vec!["Q10".into(), "Q9".into()]);
    let tower = Notable { id: "Q1".into(), label: "Tower".into(), position, sitelinks: 12, classes };
    assert_eq!(stage.run().notable(&[HOME]).value, [tower]);
    assert!(stage.requests()[1].contains("Point(11.55 48.10)"));
}

#[test]
fn selects_from_an_endpoint_once() {
    let stage = Stage::new(vec![ok(NO_ROWS), ok("<html>")]);
    for _ in 0..2 {
        assert_eq!(stage.run().select(&stage.address, "SELECT * {}").unwrap(), NO_ROWS.as_bytes());
    }
    assert!(stage.requests()[0].starts_with("POST") && stage.requests()[0].ends_with("query=SELECT * {}"));
    let error = |endpoint| format!("{:#}", stage.run().select(endpoint, "SELECT ?a {}").unwrap_err());
    assert!(error(&stage.address).contains("not complete SPARQL JSON"));
    assert!(error("no address").contains("not an http"));
}

#[test]
fn cells_wrap_at_the_date_line_and_are_limited() {
    let areas = |latitude, radius| {
        grid::Grid(50).areas([(Position { latitude, longitude: 179.9999 }, Metres(radius))].into_iter())
    };
    assert_eq!(areas(-16.81, 100.0).unwrap().iter().map(|area| area.min().x).collect::<Vec<_>>(), [-180.0, 179.98]);
    assert_eq!(areas(-90.0, 100.0).unwrap().len(), 2);
    assert!(areas(10.0, 1e6).is_err());
}
