//! The failures that a caller may want to tell apart. They name a cause; what to type next is the front end's to say.

use std::path::PathBuf;

/// A cause in an `anyhow::Error` from a [`Library`](crate::Library), found with `downcast_ref`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LibraryError {
    /// The platform has no folder for a user's data.
    #[error("this system has no data folder")]
    NoDataFolder,
    /// The platform has no folder for downloads such as the image model.
    #[error("this system has no cache folder")]
    NoCacheFolder,
    /// The folder holds no library.
    #[error("there is none yet")]
    NoLibrary,
    /// A backup can be imported only into an empty library.
    #[error("the library at {} is not empty", .0.display())]
    NotEmpty(PathBuf),
    /// An identifier leads to nothing. The text is a noun phrase, such as "photo 4f75".
    #[error("The library has no {0}.")]
    NotFound(String),
    /// What the user typed names no event and no photo.
    #[error("the library has no event or photo `{0}`")]
    UnknownName(String),
    /// No ontology has an event class of the first name. The second is the nearest that one has.
    #[error("no class of event is called `{0}`; the nearest is {1}")]
    UnknownClass(String, String),
    /// The photo was scanned, and the story has not been told since.
    #[error("{0} is in no event yet")]
    NotNarrated(String),
    /// The library does not use the image model.
    #[error("the library's photos have not been looked at")]
    NoVision,
    /// The file is not a context file of the library.
    #[error("{} is not among the library's context files", .0.display())]
    UnknownContext(PathBuf),
    /// The file is not an ontology of the library.
    #[error("{} is not among the library's ontologies", .0.display())]
    UnknownOntology(PathBuf),
    /// An ontology or a source's declaration that the library uses is no longer there.
    #[error("{} is gone", .0.display())]
    OntologyGone(PathBuf),
    /// An ontology was given as context, and declares no source.
    #[error("{} declares no lore:Source", .0.display())]
    NoSource(PathBuf),
    /// Photos were declared an occasion of a class that no ontology has.
    #[error("no ontology defines the occasion {0}")]
    UndefinedOccasion(String),
    /// Later corrections build on the one that is to be undone. These are their numbers and summaries.
    #[error("nothing was undone, as later corrections build on it: {}", .0.iter().map(|(number, summary)| format!("{number}, {summary}")).collect::<Vec<_>>().join("; "))]
    BuiltOn(Vec<(usize, String)>),
    /// There is nothing to enrich a folder from.
    #[error("the photos under {} are in no occasion", .0.display())]
    NotInOccasion(PathBuf),
    /// An exported site has had to hide more than it would with a home. The text says what.
    #[error("no home is known for these days, so {0}")]
    NoHome(&'static str),
    /// So many sidecars tell an earlier story, and were not copied.
    #[error("left out, as out of date: {}", crate::model::counted(*.0, "sidecar"))]
    OutdatedSidecars(usize),
    /// A login would cross the network unencrypted, to this host.
    #[error("the password or token would go to {0} unencrypted, so nothing was sent; use an https:// address")]
    ExposedLogin(String),
}
