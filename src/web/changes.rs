//! Corrections and their undoing. The server opens the library for these as any other command would.

use super::{
    App,
    guard::{is_same_origin, local},
    message::{FORM, Fields, HTML, Reply, Request, refusal},
    routes::as_refusal,
};
use crate::{
    library::{Access, Later, Library, LibraryError},
    site::Page,
    story::Story,
};
use anyhow::{Result, ensure};
use serde_json::json;
use std::sync::Arc;

impl App {
    pub(super) fn correct(&self, request: &Request) -> Result<Reply> {
        let form = form(request)?;
        let stale =
            || refusal(409, "The story has changed since that page was shown, so nothing was corrected. Reload it.");
        let lease = self.keeper.lease()?;
        let asked = lease.site.asked(&form.0).map_err(as_refusal)?;
        if form.text("ask").is_some() {
            ensure!(!asked.is_stale(Story::of(&lease.site.workspace().graph))?, stale());
            if let Some(question) = lease.site.question(&asked, &form.0).map_err(as_refusal)? {
                return Ok(Reply::new(HTML, question.render()?));
            }
        }
        drop(lease);
        let mut library = self.open_to_write()?;
        ensure!(!asked.is_stale(library.stored_story())?, stale());
        library.correct(&asked.amendment).map_err(as_refusal)?;
        Ok(back(&form, &format!("noted={}", library.corrections()?.len())))
    }

    pub(super) fn undo(&self, request: &Request) -> Result<Reply> {
        let form = form(request)?;
        let mut library = self.open_to_write()?;
        let all = library.corrections()?;
        let at = all.iter().position(|correction| Some(correction.token().as_str()) == form.text("correction"));
        let at = at.ok_or_else(|| refusal(409, "That correction is no longer there, so nothing was undone."))?;
        let later = match form.text("later") {
            Some("undo") => Later::Undo,
            Some("keep") => Later::Keep,
            _ => Later::Refuse,
        };
        let Err(error) = library.undo_with(Some(at + 1), later) else { return Ok(back(&form, "undone=1")) };
        let Some(LibraryError::BuiltOn(later)) = error.downcast_ref() else { return Err(error) };
        let data = json!({ "summary": all[at].summary, "later": later, "fields": form.0 });
        Ok(Reply::new(HTML, Page::new("undo.html", data).render()?))
    }

    pub(super) fn open_to_write(&self) -> Result<Library> {
        Library::open(&self.keeper.folder, Access::Write, Arc::new(()))
    }
}

fn form(request: &Request) -> Result<Fields> {
    ensure!(is_same_origin(request), refusal(403, "A change must come from one of this server's own pages."));
    ensure!(request.content_type() == FORM, refusal(415, format!("A change is sent as {FORM}.")));
    Ok(Fields::parse(&request.body()?))
}

/// Returns to the page that the form was on, with a note of what was done.
fn back(form: &Fields, note: &str) -> Reply {
    let address = local(form.text("back").unwrap_or_default());
    Reply::redirect(&format!("{address}{}{note}", if address.contains('?') { '&' } else { '?' }))
}
