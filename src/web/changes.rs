//! Corrections and their undoing. The server opens the library for these as any other command would.

use super::{
    App,
    guard::{is_same_origin, local},
    message::{FORM, Fields, Reply, Request, refusal},
    routes::as_refusal,
};
use crate::library::{Access, Library};
use anyhow::{Result, ensure};
use std::sync::Arc;

impl App {
    pub(super) fn correct(&self, request: &mut Request) -> Result<Reply> {
        let form = form(request)?;
        let amendment = self.keeper.lease()?.site.amendment(&form.0).map_err(as_refusal)?;
        let mut library = self.open_to_write()?;
        library.correct(&amendment).map_err(as_refusal)?;
        Ok(back(&form, &format!("noted={}", library.corrections()?.len())))
    }

    pub(super) fn undo(&self, request: &mut Request) -> Result<Reply> {
        let form = form(request)?;
        let number: usize = form.get("number")?.unwrap_or_default();
        let mut library = self.open_to_write()?;
        // Numbers shift, so a second click or an old page would otherwise undo some other correction.
        let meant = library.corrections()?.into_iter().nth(number.wrapping_sub(1));
        ensure!(
            meant.is_some_and(|correction| Some(correction.summary.as_str()) == form.text("summary")),
            refusal(409, "The corrections have changed since that page was shown, so nothing was undone.")
        );
        library.undo(Some(number))?;
        Ok(back(&form, "undone=1"))
    }

    fn open_to_write(&self) -> Result<Library> {
        Library::open(&self.keeper.folder, Access::Write, Arc::new(()))
    }
}

fn form(request: &mut Request) -> Result<Fields> {
    ensure!(is_same_origin(request), refusal(403, "A change must come from one of this server's own pages."));
    ensure!(request.content_type() == FORM, refusal(415, format!("A change is sent as {FORM}.")));
    Ok(Fields::parse(&request.body()?))
}

/// Returns to the page that the form was on, with a note of what was done.
fn back(form: &Fields, note: &str) -> Reply {
    let address = local(form.text("back").unwrap_or_default());
    Reply::redirect(&format!("{address}{}{note}", if address.contains('?') { '&' } else { '?' }))
}
