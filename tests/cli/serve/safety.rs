//! Who is refused, and what stays text.

use super::{HOSTILE, Served, encoded, found};
use crate::support::{Scratch, assert_mentions, at, files, north};
use photolore::sample::Jpeg;

const TOKEN: &str = "a-token-for-this-test";

#[test]
fn other_hosts_and_origins_are_refused() {
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &[]);
    assert_eq!(served.url, format!("{}/", served.origin));
    for path in ["/", "/sparql?query=ASK%7B%7D", "/assets/style.css"] {
        for (status, header) in [
            (200, ("Host", "LOCALHOST:1234")),
            (200, ("Host", "[::1]")),
            (200, ("Origin", served.origin.as_str())),
            (403, ("Host", "example.org")),
            (403, ("Host", "localhost.example.org:80")),
            (403, ("Host", "127.0.0.1.example.org")),
            (403, ("Host", "192.0.2.1")),
            (403, ("Origin", "https://example.org")),
            (403, ("Origin", "http://127.0.0.1:1")),
            (403, ("Origin", "null")),
            (403, ("Sec-Fetch-Site", "cross-site")),
        ] {
            let answer = served.get(path, &[header]);
            assert_eq!(answer.status, status, "{path} {header:?}");
            assert_eq!(answer.header("Access-Control-Allow-Origin"), "");
        }
    }
    let link = served.get("/", &[("Sec-Fetch-Site", "cross-site"), ("Sec-Fetch-Dest", "document")]);
    assert_eq!(link.status, 200);
    assert_mentions(link.header("Content-Security-Policy"), &["default-src 'self'", "img-src 'self' ;"]);
}

#[test]
fn a_change_needs_a_post_from_the_same_origin() {
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &[]);
    let fields = [("action", "rename"), ("event", "Castelo"), ("label", "Forged"), ("back", "//example.org/")];
    let form = ("Content-Type", "application/x-www-form-urlencoded");
    assert_eq!(served.send("POST", "/correct", &[form], &encoded(&fields)).status, 403);
    assert_eq!(
        served.send("POST", "/correct", &[form, ("Origin", "http://example.org")], &encoded(&fields)).status,
        403
    );
    assert_eq!(served.send("POST", "/undo", &[form], "number=1").status, 403);
    assert_eq!(served.get(&format!("/correct?{}", encoded(&fields)), &[]).status, 405);
    assert!(!scratch.run(&["events"]).contains("Forged"));
    assert_eq!(served.submit("/correct", &fields).header("Location"), "/?noted=1");
}

#[test]
fn beyond_loopback_every_request_needs_the_token() {
    let scratch = Scratch::with_sample();
    for options in [["--host", "0.0.0.0"], ["--name", "photos.example.org"], ["--token", TOKEN]] {
        let served = Served::start(&scratch, &options);
        let token = served.url.split_once("?token=").unwrap().1;
        let picture = format!("/photo/{}/small.jpg", scratch.photo_id("IMG_0001.jpg"));
        for path in ["/", "/sparql", &picture, "/?token=", "/?token=wrong"] {
            assert_eq!(served.get(path, &[("Cookie", "photolore-token=wrong")]).status, 401, "{options:?} {path}");
        }
        let bearer = format!("Bearer {token}");
        assert_eq!(served.get(&picture, &[("Authorization", &bearer)]).status, 200);
        let named = served.get("/", &[("Authorization", &bearer), ("Host", "photos.example.org")]);
        assert_eq!(named.status, if options[0] == "--name" { 200 } else { 403 });
        let entry = served.get(&format!("/search?q=a&token={token}"), &[("Accept", "text/html")]);
        assert_eq!(entry.header("Location"), "/search?q=a");
        assert_eq!(served.get("/", &[("Cookie", entry.header("Set-Cookie").split(';').next().unwrap())]).status, 200);
    }
    assert_mentions(&scratch.messages(1, &["serve", "--port", "0", "--token", "short"]), &["at least 16"]);
}

#[test]
fn only_indexed_photos_can_be_fetched() {
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &[]);
    let (id, path) = (scratch.photo_id("IMG_0001.jpg"), scratch.path("trip/photos/IMG_0001.jpg"));
    let picture = format!("/photo/{id}/small.jpg");
    assert_eq!(served.get(&picture, &[]).status, 200);
    for address in [
        format!("/photo/{}/small.jpg", path.to_str().unwrap().replace('/', "%2F")),
        format!("/photo/{id}/video"),
        format!("/photo/{id}/..%2F..%2Fsettings.json"),
        "/photo/00000000000000000000000000000001/large.jpg".into(),
        "/assets/../settings.json".into(),
        "/event/..%2F..%2Fsettings.json/cover/small.jpg".into(),
    ] {
        assert_eq!(served.get(&address, &[]).status, 404, "{address}");
    }
    // Its thumbnail is still in the cache.
    scratch.run(&["forget", "trip/photos/IMG_0001.jpg"]);
    assert_eq!(served.get(&picture, &[]).status, 404);
}

#[test]
fn text_from_captions_calendars_maps_and_addresses_stays_text() {
    let scratch = Scratch::new();
    scratch.visit("2021-09-28T13:00:00", 4, north(0.0), Some(6.0));
    scratch.visit("2021-09-28T20:00:00", 4, north(3000.0), Some(5.0));
    let name = format!("photos/{HOSTILE}/{HOSTILE}.jpg");
    scratch.photo(&name, Jpeg { caption: Some(HOSTILE), model: Some(HOSTILE), ..at("2021-09-28T13:15:00") });
    let venue = format!("tourism=museum|name={}", HOSTILE.replace('"', "&quot;").replace('<', "&lt;"));
    scratch.write("map.osm", files::map(&[(north(0.0), &venue)]));
    let entry = format!("DTSTART:20210928T180000Z|DTEND:20210928T190000Z|SUMMARY:Dinner {HOSTILE}|LOCATION:{HOSTILE}");
    scratch.write("calendar.ics", files::calendar(&[&entry]));
    scratch.narrate("vacation", &["map.osm", "calendar.ics"]);
    let events = scratch.json(&["events"]);
    let id = |at: usize| events[at]["id"].as_str().unwrap().rsplit(':').next().unwrap().to_owned();
    scratch.run(&["correct", "rename", &id(0), HOSTILE]);
    let (served, photo) = (Served::start(&scratch, &[]), scratch.photo_id(&name));
    let query = format!("SELECT * {{ ?x rdfs:label ?label FILTER CONTAINS(?label, 'onerror') }} #</textarea>{HOSTILE}");
    let mut paths = vec![
        "/?noted=1".to_owned(),
        "/corrections".into(),
        "/cameras".into(),
        format!("/photo/{photo}"),
        format!("/search?{}", encoded(&["q", "place", "person"].map(|name| (name, HOSTILE)))),
        "/search?q=onerror".into(),
        format!("/query?{}", encoded(&[("query", &query)])),
        format!("/resource?iri=urn:photolore:photo:{photo}"),
        format!("/event/{}/why", id(2)),
    ];
    paths.extend(["", "/cameras", "/enrich"].map(|view| format!("/event/{}{view}", id(0))));
    let mut pages: Vec<_> = paths.iter().map(|path| served.page(path)).collect();
    pages.push(served.get(&format!("/resource?{}", encoded(&[("iri", HOSTILE)])), &[("Accept", "text/html")]).text);
    pages.push(served.get(&format!("/search?{}", encoded(&[("class", HOSTILE)])), &[("Accept", "text/html")]).text);
    scratch.run(&["export", "html", &id(0), "--output", "site", "--map"]);
    pages.push(std::fs::read_to_string(scratch.path("site/index.html")).unwrap());
    for page in pages {
        assert!(page.contains("&lt;img src=x") && !page.contains("<img src=x"), "{page}");
    }
    let link = served.page(&format!("/query?{}", encoded(&[("query", "SELECT (<javascript:alert(1)> AS ?x) {}")])));
    let (body, _credits) = link.split_once("<footer").unwrap();
    assert!(found(r#"href="([^"]*)""#, body).iter().all(|address| address.starts_with('/')));
}

#[test]
#[ignore = "needs curl, and root's right to become another user"]
fn another_user_of_the_machine_is_refused() {
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65_534;
    let scratch = Scratch::with_sample();
    for host in ["127.0.0.1", "127.0.0.2"] {
        let served = Served::start(&scratch, &["--host", host]);
        let status = |user: Option<u32>| {
            let mut curl = std::process::Command::new("curl");
            user.into_iter().for_each(|user| _ = curl.uid(user));
            curl.args(["-q", "--noproxy", "*", "--silent", "--output", "/dev/null", "--write-out", "%{http_code}"]);
            String::from_utf8(curl.arg(format!("{}sparql?query=ASK%7B%7D", served.url)).output().unwrap().stdout)
                .unwrap()
        };
        assert_eq!([status(None), status(Some(NOBODY))], ["200", "403"]);
    }
}

#[test]
fn other_servers_and_programs_cookies_do_no_harm() {
    use std::io::{Read, Write};
    let scratch = Scratch::with_sample();
    let tokens = ["the-first-servers-token", "the-second-servers-token"];
    let servers = tokens.map(|token| Served::start(&scratch, &["--token", token]));
    let cookie = |at: usize| {
        let entry = servers[at].get(&format!("/?token={}", tokens[at]), &[("Accept", "text/html")]);
        entry.header("Set-Cookie").split(';').next().unwrap().to_owned()
    };
    let cookies = [cookie(0), cookie(1)];
    assert_ne!(cookies[0].split('=').next(), cookies[1].split('=').next());
    for served in &servers {
        let mut stream = std::net::TcpStream::connect(served.origin.trim_start_matches("http://")).unwrap();
        let cookies = cookies.join("; ");
        write!(
            stream,
            "GET / HTTP/1.1\r\nHost: localhost\r\nCookie: town=Köln; {cookies}\r\nConnection: close\r\n\r\n"
        )
        .unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");
    }
}
