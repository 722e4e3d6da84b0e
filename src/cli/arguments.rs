//! The commands and their options.

use super::output::Format;
use crate::Contact;
use clap::{Args, Parser, Subcommand};
use std::path::PathBuf;

/// Turns folders of photos into a knowledge graph of what happened.
#[derive(Debug, Parser)]
#[command(name = "photolore", version)]
pub struct Arguments {
    /// The folder that holds the graph [default: the platform's data folder]
    #[arg(long, global = true, env = "PHOTOLORE_LIBRARY", value_name = "DIR")]
    pub library: Option<PathBuf>,
    /// Your e-mail address or web page, which --online gives to the services; Wikidata asks for one
    #[arg(long, global = true, env = "PHOTOLORE_CONTACT", value_name = "ADDRESS")]
    pub contact: Option<Contact>,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Args)]
pub struct Output {
    /// How to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Scan photos, import context, infer events and print the story
    Narrate {
        /// Folders, files or exiftool tables [default: those that the library remembers]
        paths: Vec<PathBuf>,
        /// The paths are one occasion of this domain: vacation, professional-trip, wedding or an OWL file; or auto
        #[arg(long, value_name = "NAME|FILE")]
        domain: Option<String>,
        /// A map, calendar, track, weather file or source declaration
        #[arg(long, value_name = "FILE")]
        context: Vec<PathBuf>,
        /// Use the image model, downloading it the first time (813 MB)
        #[arg(long)]
        vision: bool,
        /// Stop using the image model
        #[arg(long, conflicts_with_all = ["vision", "model"])]
        no_vision: bool,
        /// Use the image model in this folder, and download nothing
        #[arg(long, value_name = "DIR")]
        model: Option<PathBuf>,
        /// The language of titles, dates and place names, such as de or pt-BR [default: the last one given, or en]
        #[arg(long, value_name = "TAG")]
        language: Option<crate::model::Language>,
        /// Ask Overpass, Open-Meteo and Wikidata about coarse areas and days, in this run only
        #[arg(long)]
        online: bool,
    },
    /// Only read files into the graph
    Scan {
        /// Folders, files or exiftool tables
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
    /// Remove photos from the library; the files are not touched
    Forget {
        /// Folders, files or tables
        #[arg(required_unless_present = "missing")]
        paths: Vec<PathBuf>,
        /// Only those whose files are gone
        #[arg(long)]
        missing: bool,
    },
    #[command(flatten)]
    Find(super::find::Command),
    /// Show why an event has its class, and why what is inferred about a thing holds
    Explain {
        /// An event's identifier or label, a photo's path or file name, or any IRI
        #[arg(value_name = "EVENT|PHOTO")]
        wanted: String,
        /// Only the inferred statements with this predicate or object, by its IRI, name or label
        #[arg(value_name = "TERM", num_args = 0..=2)]
        terms: Vec<String>,
        /// Leave out each source's SPARQL
        #[arg(long)]
        brief: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List the homes from which trips are told, with their dates and evidence
    Homes(Output),
    /// List each device's clock offset, its uncertainty and the photo pairs behind it
    Clocks(Output),
    /// Add photos from the other galleries of an occasion to one person's
    Enrich {
        /// The folder of the collection to enrich
        #[arg(long, value_name = "DIR")]
        seed: PathBuf,
        /// The occasion; without it, the one that has most of the seed's photos
        #[arg(long, value_name = "EVENT")]
        occasion: Option<String>,
        /// How many photos to add, as a multiple of the seed's
        #[arg(short, default_value_t = 0.5)]
        a: f64,
        /// The share of them to take from sub-events that the seed has
        #[arg(short, default_value_t = 0.5)]
        b: f64,
        /// How to match sub-events, such as time+hsv, or time+hsv=0.5 with a threshold that `eval --matching` fitted
        #[arg(long, value_name = "METHOD[=THRESHOLD]")]
        matcher: Option<crate::contextualize::Matcher>,
        /// Copy the enriched collection into this folder, in true order
        #[arg(long, value_name = "DIR")]
        copy: Option<PathBuf>,
        /// The same with symbolic links
        #[arg(long, value_name = "DIR", conflicts_with = "copy")]
        link: Option<PathBuf>,
        #[command(flatten)]
        output: Output,
    },
    /// Correct an event, a home or a clock; corrections outrank inference and last
    Correct {
        /// Say what would change, and change nothing
        #[arg(long, global = true)]
        dry_run: bool,
        #[command(subcommand)]
        command: super::correct::Command,
    },
    #[command(flatten)]
    Graph(super::graph::Command),
    /// Manage maps, calendars, tracks, weather and your own sources
    #[command(subcommand)]
    Context(ContextCommand),
    /// Manage domains and other OWL files
    #[command(subcommand)]
    Ontology(OntologyCommand),
    #[command(flatten)]
    Outward(super::export::Command),
    /// Read an Immich server's photos, and give it albums and tags; the key comes from IMMICH_API_KEY
    Immich(super::immich::Options),
    #[command(flatten)]
    Shell(super::shell::Command),
    #[command(flatten)]
    Browser(super::serve::Command),
    /// Measure the story against a truth table
    Eval {
        /// A CSV file with the columns file, segment, accept and venue
        truth: PathBuf,
        /// Also run the other clustering methods, and the method without each kind of evidence and each weight
        #[arg(long)]
        ablations: bool,
        /// Fit the weights on the libraries that TRUTH lists, with the columns library, truth and owner, and write them
        /// to this file. Each library is measured with its owner left out
        #[arg(long, value_name = "WEIGHTS", conflicts_with = "matching")]
        fit: Option<PathBuf>,
        /// Measure sub-event matching and enrichment instead
        #[arg(long, conflicts_with = "ablations")]
        matching: bool,
        /// Measure a method at a threshold that was fitted on another occasion, such as time+hsv=0.5
        #[arg(long, requires = "matching", value_name = "METHOD=THRESHOLD")]
        matcher: Vec<crate::contextualize::Matcher>,
        #[command(flatten)]
        output: Output,
    },
    /// Write a small made-up trip, or with --photos a family's library, with a map and a calendar
    Sample {
        /// The folder to write it in
        folder: PathBuf,
        /// Generate a family's library of this many photos, as metadata tables, with its truth
        #[arg(long, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
        photos: Option<u32>,
        /// The years that it covers
        #[arg(long, requires = "photos", default_value_t = 15, value_parser = clap::value_parser!(u16).range(1..=50))]
        years: u16,
        /// The same seed gives the same library
        #[arg(long, requires = "photos", default_value_t = 1)]
        seed: u64,
        /// Draw the gaps between photos from a CSV file with the columns photographer and unix_time
        #[arg(long, requires = "photos", value_name = "FILE")]
        timing: Option<PathBuf>,
        /// Give it sparse years, pauses within trips, a long stay abroad and dates without times
        #[arg(long, requires = "photos")]
        uneven: bool,
        /// Write small JPEGs in place of the tables
        #[arg(long, requires = "photos")]
        jpegs: bool,
    },
}

#[derive(Debug, Subcommand)]
pub enum ContextCommand {
    /// Add files; the next `narrate` uses them
    Add {
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// List the files
    List(Output),
    /// Remove a file; the next `narrate` drops what came from it
    Remove { file: PathBuf },
}

#[derive(Debug, Subcommand)]
pub enum OntologyCommand {
    /// List the built-in ontologies and yours
    List,
    /// Load a file, parse its constraints, and list what is not interpreted
    Check { file: PathBuf },
    /// Add a file to the library
    Add { file: PathBuf },
    /// Remove a file from the library
    Remove { file: PathBuf },
    /// Show an ontology's event classes and their constraints
    Show {
        /// Its name or file
        name: String,
        /// Print the Turtle of a built-in ontology, to copy or to give to a reasoner
        #[arg(long)]
        source: bool,
    },
}
