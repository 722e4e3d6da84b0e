//! HTML templates, with their style and scripts. The server and `export html` both use them.

use super::filters;
use crate::sources::Credits;
use anyhow::Result;
use minijinja::{Environment, Value, syntax::SyntaxConfig};
use serde_json::Value as Json;
use std::sync::LazyLock;

macro_rules! embedded {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!($folder, $name)))),*]
    };
}

/// The files that every page loads from `assets/`, each with its text.
pub const ASSETS: &[(&str, &str)] = embedded!("assets/": "icon.svg", "map.js", "style.css", "viewer.js");

/// Every name ends in `.html`, so every value is escaped.
const TEMPLATES: &[(&str, &str)] = embedded!("templates/":
    "activity.html", "base.html", "cameras.html", "clocks.html", "corrections.html", "enrich.html", "highlights.html", "homes.html", "library.html",
    "message.html", "moment.html", "ontology.html", "parts.html", "people.html", "photo.html",
    "places.html", "query.html", "question.html",
    "resource.html", "review.html", "search.html", "story.html", "undo.html", "why.html", "yearly.html",
);

static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(|| {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
    environment.set_syntax(syntax.expect("the delimiters are the default ones"));
    filters::add_to(&mut environment);
    for (name, text) in TEMPLATES {
        environment.add_template(name, text).expect("the built-in templates are valid");
    }
    environment
});

/// A template, with what it shows.
#[derive(Clone, Debug)]
pub struct Page {
    template: &'static str,
    data: Json,
}

impl Page {
    /// `data` is a JSON object, whose fields are the template's variables.
    pub(crate) fn new(template: &'static str, data: Json) -> Self {
        Self { template, data }
    }

    /// A page that only says something.
    pub fn message(title: &str, text: &str) -> Self {
        Self::new("message.html", serde_json::json!({ "title": title, "text": text }))
    }

    /// Sets a further variable.
    pub fn with(mut self, name: &str, value: impl Into<Json>) -> Self {
        self.data[name] = value.into();
        self
    }

    /// Adds the links to the sources of its data.
    pub fn with_credits(self, credits: &Credits) -> Self {
        let links =
            credits.all().map(|it| serde_json::json!({ "text": it.text, "link": it.link, "licence": it.licence }));
        self.with("credits", Json::from_iter(links))
    }

    /// The HTML.
    pub fn render(self) -> Result<String> {
        Ok(ENVIRONMENT.get_template(self.template)?.render(value(self.data))?)
    }
}

/// Null becomes undefined, which prints as nothing.
fn value(json: Json) -> Value {
    match json {
        Json::Null => Value::UNDEFINED,
        Json::Bool(truth) => truth.into(),
        Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Value::from),
        Json::String(text) => text.into(),
        Json::Array(items) => items.into_iter().map(value).collect(),
        Json::Object(fields) => {
            let fields = fields.into_iter().map(|(name, field)| (name, value(field)));
            fields.collect::<std::collections::BTreeMap<_, _>>().into()
        }
    }
}
