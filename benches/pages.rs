//! The latency of every page, and a bounded load, against a server of its own on loopback.
//!
//! `cargo bench --bench pages -- LIBRARY [SECONDS]`, on a library that has been narrated.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use photolore::{
    library::{Access, EventFilter, EventView, Library, PhotoView, query::Limits},
    web::{Options, Server},
};
use std::{
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The addresses of each kind of page. None is asked for twice in the first pass, unless the kind has fewer.
const SAMPLES: usize = 100;
const CLIENTS: usize = 20;
const MOST_REQUESTS: usize = 10_000;
/// The server reads ahead when it opens a library, and is left this long to do so.
const SETTLING: Duration = Duration::from_secs(30);

fn main() -> Result<()> {
    let arguments = std::env::args().skip(1).filter(|argument| argument != "--bench").collect_vec();
    let folder = Path::new(
        arguments.first().context("name a library; `photolore sample DIR --photos 150000` gives photos for one")?,
    );
    let load = Duration::from_secs(arguments.get(1).map_or(Ok(60), |seconds| seconds.parse())?);
    let mut kinds = addresses(folder)?;
    let seeds = kinds.extract_if(.., |kind| kind.0 == "seeds").flat_map(|kind| kind.1).collect_vec();
    let options = Options {
        address: ([127, 0, 0, 1], 0).into(),
        token: None,
        names: Vec::new(),
        online: false,
        tiles: None,
        limits: Limits::SERVER,
    };
    let since = Instant::now();
    let server = Server::bind(folder, options)?;
    println!("opened in {:.2} s", since.elapsed().as_secs_f64());
    let origin = server.url().trim_end_matches('/').to_owned();
    thread::spawn(|| server.run());
    thread::sleep(SETTLING);

    println!("{:<14}{:>8}{:>8}{:>8}  (ms)", "page", "median", "95%", "most");
    let agent = client();
    for (kind, paths) in &kinds {
        let times = paths.iter().cycle().take(SAMPLES).map(|path| fetch(&agent, &format!("{origin}{path}")));
        report(kind, times.try_collect()?);
    }

    // Choosing a seed prepares its occasion, and each move of a slider then only chooses photos.
    let (mut firsts, mut moves) = (Vec::new(), Vec::new());
    for address in seeds.iter().map(|seed| format!("{origin}{seed}")) {
        firsts.push(fetch(&agent, &address)?);
        for a in ["0.2", "1", "2"] {
            moves.push(fetch(&agent, &format!("{address}&a={a}"))?);
        }
    }
    report("enrich seed", firsts);
    report("enrich slider", moves);

    let (all, since) = (kinds.iter().map(|(_, paths)| paths).collect_vec(), Instant::now());
    let run = |seed: usize| {
        let (agent, mut random) = (client(), fastrand::Rng::with_seed(seed as u64));
        let mut next =
            || random.choice(&all).and_then(|paths| random.choice(paths.iter())).cloned().unwrap_or_default();
        let turns = (0..MOST_REQUESTS).take_while(|_| since.elapsed() < load);
        turns.map(|_| fetch(&agent, &format!("{origin}{}", next()))).collect_vec()
    };
    let outcomes = thread::scope(|scope| {
        let clients = (0..CLIENTS).map(|seed| scope.spawn(move || run(seed))).collect_vec();
        clients.into_iter().flat_map(|client| client.join().expect("a client does not panic")).collect_vec()
    });
    let (times, errors): (Vec<_>, Vec<_>) = outcomes.into_iter().partition_result();
    println!(
        "\n{CLIENTS} clients, {:.0} s: {} answers, {} errors",
        since.elapsed().as_secs_f64(),
        times.len(),
        errors.len()
    );
    report("under load", times);
    errors.into_iter().next().map_or(Ok(()), Err)
}

/// Addresses of each kind of page, drawn at random from the library.
fn addresses(folder: &Path) -> Result<Vec<(&'static str, Vec<String>)>> {
    let library = Library::open(folder, Access::Read, Arc::new(()))?;
    let (mut events, mut photos) = (library.events(&EventFilter::default())?, library.photos()?);
    println!("{} photos, {} events", photos.len(), events.len());
    let mut random = fastrand::Rng::with_seed(1);
    random.shuffle(&mut events);
    random.shuffle(&mut photos);
    let encoded = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
    let of = |address: &dyn Fn(&EventView) -> Option<String>| {
        events.iter().filter_map(address).unique().take(SAMPLES).collect_vec()
    };
    let occasions = |view: &str| of(&|event| event.is_occasion.then(|| format!("/event/{}{view}", event.short_id())));
    let largest =
        events.iter().filter(|event| event.is_occasion).max_by_key(|event| event.photos).context("no occasion")?;
    println!("the largest occasion has {} photos", largest.photos);
    let start = |event: &EventView, length: usize| Some(event.start.as_ref()?[..length].to_owned());
    let is_ordinary = |event: &EventView| event.parent.is_none() && !event.is_occasion;
    let photos_of =
        |event: &EventView| format!("SELECT * {{ ?photo lore:witnesses <{}> ; lore:path ?path }}", event.id);
    let fixed = |paths: &[&str]| paths.iter().map(ToString::to_string).collect_vec();
    let photo = |id: &str| format!("/photo/{}", id.rsplit(':').next().unwrap_or_default());
    let seed = |photo: &PhotoView| {
        let (root, folder) = (photo.events.last()?, Path::new(&photo.path).parent()?.to_str()?);
        let occasion = events.iter().find(|event| event.id == root.id && event.is_occasion)?;
        Some(format!("/event/{}/enrich?seed={}", occasion.short_id(), encoded(folder)))
    };
    let kinds = vec![
        ("seeds", photos.iter().filter_map(seed).unique().take(SAMPLES / 3).collect()),
        ("library", of(&|event| event.parent.is_none().then(|| start(event, 4))?.map(|year| format!("/year/{year}")))),
        ("month", of(&|event| is_ordinary(event).then(|| start(event, 7))?.map(|month| format!("/month/{month}")))),
        ("occasion", occasions("")),
        ("largest", vec![format!("/event/{}", largest.short_id())]),
        ("map", occasions("/map")),
        ("event", of(&|event| Some(format!("/event/{}", event.short_id())))),
        ("why", of(&|event| Some(format!("/event/{}/why", event.short_id())))),
        ("photo", photos.iter().take(SAMPLES).map(|it| photo(&it.id)).collect()),
        ("review", (1..=SAMPLES).map(|page| format!("/review?page={page}")).collect()),
        ("cameras", occasions("/cameras")),
        ("enrich form", occasions("/enrich")),
        ("search words", of(&|event| Some(format!("/search?q={}", encoded(event.label.split(' ').next_back()?))))),
        (
            "search fields",
            of(&|event| {
                Some(format!(
                    "/search?class={}&place={}&from={}",
                    event.types[0],
                    encoded(event.town.as_ref()?),
                    start(event, 10)?
                ))
            }),
        ),
        ("query page", of(&|event| Some(format!("/query?query={}", encoded(&photos_of(event)))))),
        ("endpoint", of(&|event| Some(format!("/sparql?query={}", encoded(&photos_of(event)))))),
        ("resource", of(&|event| Some(format!("/resource?iri={}", encoded(&event.id))))),
        (
            "lists",
            fixed(&["/", "/cameras", "/corrections", "/search", "/unsorted", "/ontology", "/ontology?name=places"]),
        ),
    ];
    Ok(kinds.into_iter().filter(|(_, paths)| !paths.is_empty()).collect())
}

fn client() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).timeout_global(Some(Duration::from_secs(30))).build().new_agent()
}

/// The time until the last byte.
fn fetch(agent: &ureq::Agent, address: &str) -> Result<Duration> {
    let since = Instant::now();
    let body =
        agent.get(address).call().and_then(|reply| reply.into_body().read_to_string()).context(address.to_owned())?;
    // The query page reports a failure in its text.
    ensure!(!body.contains("class=\"error\""), "{address} shows an error");
    Ok(since.elapsed())
}

fn report(kind: &str, mut times: Vec<Duration>) {
    times.sort();
    let at =
        |percent: usize| times.get((times.len() * percent).div_ceil(100).max(1) - 1).map_or(0.0, Duration::as_secs_f64);
    println!("{kind:<14}{:>8.1}{:>8.1}{:>8.1}", at(50) * 1e3, at(95) * 1e3, at(100) * 1e3);
}
