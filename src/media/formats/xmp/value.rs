//! XMP's data model, free of the many ways in which a packet may spell it.

use super::outline::{Part, RDF};
use itertools::Itertools;
use quick_xml::escape::{escape, partial_escape};
use std::{cmp::Ordering, collections::BTreeMap, fmt::Write};

pub const OWN_SCHEMA: &str = "https://w3id.org/photolore/xmp/1.0/";
const XML: &str = "http://www.w3.org/XML/1998/namespace";

/// The usual prefixes of the schemas that an export names.
const SCHEMAS: [(&str, &str); 16] = [
    ("crs", "http://ns.adobe.com/camera-raw-settings/1.0/"),
    ("darktable", "http://darktable.sf.net/"),
    ("dc", "http://purl.org/dc/elements/1.1/"),
    ("digiKam", "http://www.digikam.org/ns/1.0/"),
    ("exif", "http://ns.adobe.com/exif/1.0/"),
    ("Iptc4xmpCore", "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/"),
    ("Iptc4xmpExt", "http://iptc.org/std/Iptc4xmpExt/2008-02-29/"),
    ("lr", "http://ns.adobe.com/lightroom/1.0/"),
    ("mediapro", "http://ns.iview-multimedia.com/mediapro/1.0/"),
    ("MicrosoftPhoto", "http://ns.microsoft.com/photo/1.0/"),
    ("photolore", OWN_SCHEMA),
    ("photoshop", "http://ns.adobe.com/photoshop/1.0/"),
    ("rdf", RDF),
    ("tiff", "http://ns.adobe.com/tiff/1.0/"),
    ("xmp", "http://ns.adobe.com/xap/1.0/"),
    ("xmpNote", "http://ns.adobe.com/xmp/note/"),
];

/// The name of a property or a field. Its prefix, and a slash at the end of its namespace, make no difference.
#[derive(Clone, Debug)]
pub struct Name {
    namespace: String,
    prefix: String,
    pub local: String,
}

impl Name {
    /// A name such as `dc:title`, whose prefix is one of the usual ones.
    pub fn known(name: &str) -> Self {
        let (prefix, local) = name.split_once(':').unwrap_or_default();
        Self { namespace: schema(prefix).into(), prefix: prefix.into(), local: local.into() }
    }

    pub fn of(part: &Part) -> Self {
        let written = part.written.split_once(':').map_or("ns", |(prefix, _)| prefix);
        let usual = SCHEMAS.iter().find(|(_, schema)| is_same_schema(schema, &part.namespace));
        let (prefix, namespace) = usual.copied().unwrap_or((written, &part.namespace));
        Self { namespace: namespace.into(), prefix: prefix.into(), local: part.name.clone() }
    }

    /// Whether it belongs to the schema with this usual prefix.
    pub fn is_in(&self, prefix: &str) -> bool {
        self.namespace == schema(prefix)
    }

    /// How the notes in a sidecar refer to it: as `dc:title`, or else by its namespace.
    pub fn label(&self) -> String {
        if self.is_in(&self.prefix) {
            format!("{}:{}", self.prefix, self.local)
        } else {
            format!("{}/{}", self.key().0.replace('=', "%3D"), self.local)
        }
    }

    fn key(&self) -> (&str, &str) {
        (self.namespace.trim_end_matches('/'), &self.local)
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Name {}

fn schema(prefix: &str) -> &'static str {
    SCHEMAS.iter().find(|(known, _)| *known == prefix).map_or("", |(_, schema)| schema)
}

fn is_same_schema(a: &str, b: &str) -> bool {
    a.trim_end_matches('/') == b.trim_end_matches('/')
}

/// Whether a part has a name such as `dc:title`.
pub fn is_named(part: &Part, name: &str) -> bool {
    name.split_once(':')
        .is_some_and(|(prefix, local)| part.name == local && is_same_schema(&part.namespace, schema(prefix)))
}

/// The value of a property, a field or an item.
#[derive(Clone, Debug)]
pub enum Value {
    Text {
        text: String,
        language: Option<String>,
    },
    /// The container is `Bag`, `Seq` or `Alt`.
    List {
        container: &'static str,
        items: Vec<Value>,
    },
    Structure(Properties),
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text { text: text.into(), language: None }
    }

    /// A text in the default language.
    pub fn translated(text: &str) -> Self {
        let item = Self::Text { text: text.into(), language: Some("x-default".into()) };
        Self::List { container: "Alt", items: vec![item] }
    }

    pub fn list(container: &'static str, items: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::List { container, items: items.into_iter().map(|item| Self::text(item.as_ref())).collect() }
    }

    pub fn of(part: &Part, text: &str) -> Self {
        for container in ["Bag", "Seq", "Alt"] {
            if let Some(list) = part.all(RDF, container).next() {
                return Self::List { container, items: list.all(RDF, "li").map(|item| Self::of(item, text)).collect() };
            }
        }
        let fields = Properties::of(part.all(RDF, "Description").next().unwrap_or(part).properties(), text);
        if !fields.0.is_empty() {
            return Self::Structure(fields);
        }
        let language = part.all(XML, "lang").next().map(|language| language.value(text));
        Self::Text { text: part.all(RDF, "resource").next().unwrap_or(part).value(text), language }
    }

    /// Its text, unless it is a list or a structure.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text { text, .. } = self { Some(text) } else { None }
    }

    /// The texts that it holds, at any depth.
    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::Text { text, .. } => Vec::from_iter((!text.is_empty()).then_some(text.as_str())),
            Self::List { items, .. } => items.iter().flat_map(Self::texts).collect(),
            Self::Structure(fields) => fields.0.values().flat_map(Self::texts).collect(),
        }
    }

    /// A line that stays the same when another program writes the value out in its own way.
    pub fn fingerprint(&self) -> String {
        const LONGEST: usize = 40;
        let canonical = self.canonical();
        if self.as_text().is_some() && canonical.len() <= LONGEST {
            canonical
        } else {
            format!("#{}", &blake3::hash(canonical.as_bytes()).to_hex()[..16])
        }
    }

    fn canonical(&self) -> String {
        match self {
            Self::Text { text, language } => {
                let language = language.iter().map(|language| format!("@{}", language.to_lowercase()));
                legal(text).split_whitespace().map(String::from).chain(language).join(" ")
            }
            Self::List { container: "Seq", items } => format!("{:?}", items.iter().map(Self::canonical).collect_vec()),
            Self::List { items, .. } => format!("{:?}", items.iter().map(Self::canonical).sorted().collect_vec()),
            Self::Structure(fields) => {
                format!("{:?}", fields.0.iter().map(|(name, value)| (name.key(), value.canonical())).collect_vec())
            }
        }
    }
}

/// The properties of a packet, or the fields of a structure.
#[derive(Clone, Debug, Default)]
pub struct Properties(pub BTreeMap<Name, Value>);

impl Properties {
    pub fn of<'a>(parts: impl Iterator<Item = &'a Part>, text: &str) -> Self {
        let is_syntax = |part: &Part| match part.namespace.as_str() {
            RDF => !["value", "type"].contains(&part.name.as_str()),
            other => other == XML || other.is_empty(),
        };
        let mut properties = Self::default();
        for part in parts.filter(|part| !is_syntax(part)) {
            properties.fill(Name::of(part), Value::of(part, text));
        }
        properties
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(&Name::known(name))
    }

    /// Sets a property, unless it says something already.
    pub fn fill(&mut self, name: Name, value: Value) {
        if self.0.get(&name).is_none_or(|own| own.texts().is_empty()) {
            self.0.insert(name, value);
        }
    }

    pub fn fill_from(&mut self, other: Self) {
        other.0.into_iter().for_each(|(name, value)| self.fill(name, value));
    }

    /// An `rdf:Description` that declares its own prefixes, so that it can stand beside any others.
    pub fn description(&self, about: &str) -> String {
        let mut writer = Writer { prefixes: BTreeMap::from([(RDF, "rdf".to_owned())]), text: String::new() };
        writer.fields(self, 3);
        let declare = |(schema, prefix): (&&str, &String)| format!("\n    xmlns:{prefix}=\"{}\"", escape(*schema));
        let prefixes = writer.prefixes.iter().map(declare).join("");
        format!("\n  <rdf:Description rdf:about=\"{}\"{prefixes}>{}\n  </rdf:Description>", escape(about), writer.text)
    }
}

struct Writer<'a> {
    /// The prefix of each namespace so far.
    prefixes: BTreeMap<&'a str, String>,
    text: String,
}

impl<'a> Writer<'a> {
    fn fields(&mut self, fields: &'a Properties, depth: usize) {
        for (name, value) in &fields.0 {
            let tag = format!("{}:{}", self.prefix(name), name.local);
            self.element(&tag, value, depth);
        }
    }

    fn prefix(&mut self, name: &'a Name) -> &str {
        if !self.prefixes.contains_key(&*name.namespace) {
            // Two packets may give one prefix to different schemas.
            let is_taken = !name.is_in(&name.prefix)
                && (!schema(&name.prefix).is_empty() || self.prefixes.values().contains(&name.prefix));
            let prefix =
                if is_taken { format!("{}_{}", name.prefix, self.prefixes.len()) } else { name.prefix.clone() };
            self.prefixes.insert(&name.namespace, prefix);
        }
        &self.prefixes[&*name.namespace]
    }

    fn element(&mut self, tag: &str, value: &'a Value, depth: usize) {
        let line = format!("\n{:depth$}", "");
        match value {
            Value::Text { text, language } => {
                let language = language.iter().map(|it| format!(" xml:lang=\"{}\"", escape(legal(it)))).join("");
                let text = text
                    .lines()
                    .map(|line| line.replace(|letter| letter != '\t' && is_illegal(letter), " "))
                    .join("\n");
                write!(self.text, "{line}<{tag}{language}>{}</{tag}>", partial_escape(text)).ok();
            }
            Value::List { container, items } => {
                write!(self.text, "{line}<{tag}>{line} <rdf:{container}>").ok();
                items.iter().for_each(|item| self.element("rdf:li", item, depth + 2));
                write!(self.text, "{line} </rdf:{container}>{line}</{tag}>").ok();
            }
            Value::Structure(fields) => {
                write!(self.text, "{line}<{tag} rdf:parseType=\"Resource\">").ok();
                self.fields(fields, depth + 1);
                write!(self.text, "{line}</{tag}>").ok();
            }
        }
    }
}

/// Text that XML can hold, on one line.
pub fn legal(text: &str) -> String {
    text.replace(is_illegal, " ").trim().to_owned()
}

fn is_illegal(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}')
}
