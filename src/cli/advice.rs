//! What to do about an error, in terms of commands and options. The library names only the cause.

use crate::library::{Damaged, LibraryError};

/// An error as one message, with the command or option that mends it if there is one.
pub fn message(error: &anyhow::Error) -> String {
    if Damaged::is_cause_of(error) {
        return format!("{Damaged}; `photolore narrate` rebuilds it, and keeps your corrections and settings");
    }
    match error.downcast_ref().and_then(advice) {
        Some(advice) => format!("{error:#}; {advice}"),
        None => format!("{error:#}"),
    }
}

fn advice(error: &LibraryError) -> Option<&'static str> {
    Some(match error {
        LibraryError::NoDataFolder => "give one with --library",
        LibraryError::NoCacheFolder => "give the model's folder with --model",
        LibraryError::NoLibrary => "`photolore narrate FOLDER` makes it",
        LibraryError::NotEmpty(_) => "name a new one with --library",
        LibraryError::NotFound(_) => return None,
        LibraryError::UnknownName(_) => "`photolore events` lists the events",
        LibraryError::UnknownClass(..) => "`photolore query classes` lists those of the library",
        LibraryError::NotNarrated(_) => "run `photolore narrate`",
        LibraryError::NoVision => "run `photolore narrate --vision` first",
        LibraryError::UnknownContext(_) => "see `photolore context list`",
        LibraryError::UnknownOntology(_) => "see `photolore ontology list`",
        LibraryError::OntologyGone(_) => {
            "put it back, or drop it with `photolore ontology remove` or `photolore context remove`"
        }
        LibraryError::NoSource(_) => "a domain goes with --domain",
        LibraryError::UndefinedOccasion(_) => "name its file with --domain",
        LibraryError::BuiltOn(_) => "add --with-later to undo them too, or --alone to keep them",
        LibraryError::NotInOccasion(_) => "narrate them with the others and --domain",
        LibraryError::NoHome(_) => "`photolore correct home LATITUDE LONGITUDE` states one",
        LibraryError::OutdatedSidecars(_) => "run `photolore export xmp`, then this again",
        LibraryError::ExposedLogin(_) => "on a network that is yours alone, --trust-network sends it",
    })
}
