//! Which address gives which page.

use super::{
    App,
    endpoint::{self, RDF_TYPES},
    message::{self, Fields, HTML, Reply, Request, is_not_found, refusal},
};
use crate::{
    graph::{Draft, Record},
    library::{Correction, EventFilter, LibraryError},
    model::{Days, PhotoId},
    search::{LONGEST, Search},
    site::{self, Page, Site},
    workspace::Activity,
};
use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::{Map, Value, json};
use std::{io::Seek, path::Path};

/// The scripts that only the server's pages have. A shared site has none such.
const APP_SCRIPTS: [(&str, &str); 2] =
    [("app.js", include_str!("assets/app.js")), ("editor.js", include_str!("assets/editor.js"))];

impl App {
    pub(super) fn answer(&self, request: Request) -> Reply {
        let reply = self.guard.admit(&request).and_then(|()| match self.guard.sign_in(&request) {
            Some(reply) => Ok(reply),
            None => self.route(&request),
        });
        let reply = reply.unwrap_or_else(|error| failure(&request, &error));
        self.guard.seal(reply)
    }

    fn route(&self, request: &Request) -> Result<Reply> {
        let path = request.path.clone();
        match *path.split('/').filter(|part| !part.is_empty()).collect_vec() {
            ["sparql"] if request.is_get() || request.is_post() => self.sparql(request),
            ["correct"] if request.is_post() => self.correct(request),
            ["undo"] if request.is_post() => self.undo(request),
            ["correct" | "undo"] => Ok(not_allowed("POST")),
            ["sparql"] => Ok(not_allowed("GET, HEAD, POST")),
            _ if !request.is_get() => Ok(not_allowed("GET, HEAD")),
            ["assets", name] => asset(name),
            [".well-known", "void"] => self.dataset(request),
            ["photo", id, "video"] => self.video(request, photo(id)?),
            ["photo", id, file] if file != "moment" => self.picture(file, |site, size| site.picture(photo(id)?, size)),
            ["event", id, "cover", file] => self.picture(file, |site, size| site.cover(id, size)),
            ["event", id, "map"] => Ok(Reply::new("application/json", self.keeper.lease()?.site.map(id)?.to_string())),
            ["event", id, "enrich"] => {
                let (fields, _permit, lease) = (&request.query, self.queries.take(), self.keeper.lease()?);
                let (a, b) = (fields.get("a")?.unwrap_or(0.5), fields.get("b")?.unwrap_or(0.5));
                let page = lease.site.enrichment(id, fields.text("seed"), a, b).map_err(as_refusal)?;
                self.show(request, &lease.site, page)
            }
            ["event", id, "enriched.zip"] => self.download(id, &request.query),
            ["query"] => {
                let (_permit, lease) = (self.queries.take(), self.keeper.lease()?);
                let page = lease.site.query(request.query.text("query"), &self.query_options(&lease));
                self.show(request, &lease.site, page)
            }
            ref parts => self.read(request, &self.keeper.lease()?.site, parts),
        }
    }

    /// An enriched collection as an archive. The library is free again while its files are copied.
    fn download(&self, id: &str, fields: &Fields) -> Result<Reply> {
        let (a, b, _permit) = (fields.get("a")?.unwrap_or(0.5), fields.get("b")?.unwrap_or(0.5), self.queries.take());
        let seed = fields.text("seed").ok_or_else(|| refusal(400, "Name your own folder with ?seed=."))?;
        let enriched = self.keeper.lease()?.site.enriched(id, seed, a, b).map_err(as_refusal)?;
        let mut archive = tempfile::tempfile()?;
        enriched.zip(&mut archive)?;
        archive.rewind()?;
        let reply = Reply::stream("application/zip", archive.metadata()?.len() as usize, archive);
        Ok(reply.header("Content-Disposition", "attachment; filename=\"enriched.zip\""))
    }

    /// A page or, for a resource, its RDF if the client prefers that.
    fn read(&self, request: &Request, site: &Site, parts: &[&str]) -> Result<Reply> {
        let fields = &request.query;
        let iri = match *parts {
            ["event", id] => Some(site.event_iri(id)?.to_owned()),
            ["photo", id] => Some(Record::iri(photo(id)?).into_string()),
            ["resource"] => {
                Some(fields.text("iri").ok_or_else(|| refusal(400, "Name the resource with ?iri=."))?.into())
            }
            _ => None,
        };
        if let Some(iri) = &iri
            && let kind = request.choose(&[&[HTML][..], &RDF_TYPES].concat())?
            && kind != HTML
        {
            return endpoint::rdf(site.describe(iri)?, kind);
        }
        let number = fields.get("page")?.unwrap_or(1);
        let page = match *parts {
            [] => site.years(None),
            ["year", year] => site.years(Some(year)),
            ["month", month] => site.month(month),
            ["unsorted"] => site.unsorted(number),
            ["event", id] => site.timeline(id, number),
            ["event", id, "highlights"] => site.highlights(id),
            ["activity"] => Ok(Page::new("activity.html", json!({}))),
            ["people"] => site.people(),
            ["places"] => site.places(),
            ["yearly"] => site.yearly(),
            ["event", id, "why"] => site.why(id),
            ["event", id, "cameras"] => site.lanes(id),
            ["photo", id] => site.photo(photo(id)?),
            ["photo", id, "moment"] => site.same_moment(photo(id)?, fields.text("within"), fields.get("page")?),
            ["review"] => site.review(number),
            ["corrections"] => site.corrections(number),
            ["homes"] => site.homes(),
            ["cameras"] => site.cameras(number),
            ["search"] => site.search(&search(fields)?, fields.get("events")?.unwrap_or(1), number).map_err(as_refusal),
            ["ontology"] => site.ontologies(fields.text("name")),
            ["resource"] => site.resource(iri.as_deref().unwrap_or_default()),
            _ => Err(LibraryError::NotFound(format!("page at {}", request.path)).into()),
        };
        self.show(request, site, page?)
    }

    /// Renders a page with what it needs to know of its address.
    fn show(&self, request: &Request, site: &Site, mut page: Page) -> Result<Reply> {
        let fields = &request.query;
        if let Some(number) = fields.get::<usize>("noted")?
            && let Some(correction) = Correction::load(&site.workspace().folder)?.get(number.wrapping_sub(1))
        {
            page = page.with("noted", json!({ "token": correction.token(), "summary": correction.summary }));
        }
        let asked: Map<_, _> = fields.0.iter().map(|(name, text)| (name.clone(), text.as_str().into())).collect();
        let address = format!("{}?{}", request.path, fields.without(&["noted", "undone", "token"]));
        let page = page
            .with_credits(site.credits())
            .with("path", request.path.as_str())
            .with("asked", asked)
            .with("activity", activity(&site.workspace().folder))
            .with("here", address.trim_end_matches('?'))
            .with("tiles", self.options.tiles.clone());
        Ok(Reply::new(HTML, page.render()?))
    }
}

/// What the library will not do is the request's fault, unless the thing is missing altogether.
pub fn as_refusal(error: anyhow::Error) -> anyhow::Error {
    if is_not_found(&error) || error.chain().any(|cause| cause.is::<std::io::Error>()) {
        error
    } else {
        refusal(400, error)
    }
}

/// The present run or the last one. One that has not finished and holds no draft is exporting, or was stopped.
fn activity(library: &Path) -> Value {
    let activity = Activity::load(library);
    json!({ "is_running": activity.finished.is_none() && Draft::is_taken(library), "run": activity })
}

fn search(fields: &Fields) -> Result<Search> {
    ensure!(
        fields.0.iter().all(|(_, text)| text.len() <= LONGEST),
        refusal(400, format!("A search is at most {LONGEST} bytes long."))
    );
    let filter = EventFilter {
        from: fields.get::<Days>("from")?.map(|days| days.first),
        to: fields.get::<Days>("to")?.map(|days| days.last),
        class: fields.get("class")?,
        place: fields.get("place")?,
        person: fields.get("person")?,
        ..EventFilter::default()
    };
    Ok(Search { text: fields.get("q")?.unwrap_or_default(), filter })
}

fn photo(id: &str) -> Result<PhotoId> {
    Ok(id.parse().map_err(|_| LibraryError::NotFound(format!("photo {id}")))?)
}

fn asset(name: &str) -> Result<Reply> {
    let found = site::ASSETS.iter().chain(&APP_SCRIPTS).find(|asset| asset.0 == name);
    let (_, text) = found.ok_or_else(|| LibraryError::NotFound(format!("file {name}")))?;
    let kind = match name.rsplit('.').next() {
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        _ => "image/svg+xml",
    };
    Ok(Reply::new(kind, *text))
}

fn not_allowed(methods: &str) -> Reply {
    Reply::new("text/plain", format!("This address takes {methods}.\n")).status(405).header("Allow", methods)
}

/// An error as a page for a person, or as a line for a program.
fn failure(request: &Request, error: &anyhow::Error) -> Reply {
    let (status, text) = (message::status(error), format!("{error:#}"));
    let title = match status {
        404 => "Not found",
        503 => "One moment",
        500 => "Something went wrong",
        _ => "That cannot be done",
    };
    // Those who are not admitted could not load a page's style.
    let is_page = request.is_from_browser() && !matches!(status, 401 | 403);
    let is_waiting = status == 503 && request.is_get() && error.is::<message::Refusal>();
    let page = is_page.then(|| Page::message(title, &text).with("is_waiting", is_waiting).render().ok()).flatten();
    let reply =
        page.map_or_else(|| Reply::new("text/plain", text + "\n"), |page| Reply::new(HTML, page)).status(status);
    match status {
        401 => reply.header("WWW-Authenticate", "Basic realm=\"photolore\""),
        503 => reply.header("Retry-After", "2"),
        _ => reply,
    }
}
