//! What a file says of itself, as XMP. Programs read a sidecar in place of all this, so a new one has to repeat it.

use super::{
    Format, Found, Source, big, legacy_text,
    tiff::{Field, Kind},
    xmp::{Name, Properties, Value},
};
use crate::media::{
    tags::{Tag, Tags},
    values,
};
use anyhow::{Context, Result};
use itertools::Itertools;
use std::{collections::BTreeMap, path::Path};

/// How XMP holds a property.
#[derive(Clone, Copy)]
enum Form {
    Text,
    /// A text in the default language.
    Translated,
    Bag,
    Sequence,
}

/// The datasets of IPTC's second record that XMP has a property for. Keywords come through the tags.
const IPTC: &[(u8, &str, Form)] = &[
    (4, "Iptc4xmpCore:IntellectualGenre", Form::Text),
    (5, "dc:title", Form::Translated),
    (10, "photoshop:Urgency", Form::Text),
    (12, "Iptc4xmpCore:SubjectCode", Form::Bag),
    (15, "photoshop:Category", Form::Text),
    (20, "photoshop:SupplementalCategories", Form::Bag),
    (40, "photoshop:Instructions", Form::Text),
    (80, "dc:creator", Form::Sequence),
    (85, "photoshop:AuthorsPosition", Form::Text),
    (90, "photoshop:City", Form::Text),
    (92, "Iptc4xmpCore:Location", Form::Text),
    (95, "photoshop:State", Form::Text),
    (100, "Iptc4xmpCore:CountryCode", Form::Text),
    (101, "photoshop:Country", Form::Text),
    (103, "photoshop:TransmissionReference", Form::Text),
    (105, "photoshop:Headline", Form::Text),
    (110, "photoshop:Credit", Form::Text),
    (115, "photoshop:Source", Form::Text),
    (116, "dc:rights", Form::Translated),
    (120, "dc:description", Form::Translated),
    (122, "photoshop:CaptionWriter", Form::Text),
];

const RATING: &str = "xmp:Rating";
const RATING_PERCENT: &str = "MicrosoftPhoto:Rating";
const USER_COMMENT: u16 = 0x9286;
/// The fields that Windows writes, in UTF-16.
const WINDOWS: std::ops::RangeInclusive<u16> = 0x9c9b..=0x9c9f;

/// The EXIF fields that people fill in, the most trusted first. Programs go on reading the camera's from the file.
const EXIF: &[(u16, &str, Form)] = &[
    (0x010e, "dc:description", Form::Translated),
    (0x013b, "dc:creator", Form::Sequence),
    (0x4746, RATING, Form::Text),
    (0x4749, RATING_PERCENT, Form::Text),
    (0x8298, "dc:rights", Form::Translated),
    (USER_COMMENT, "exif:UserComment", Form::Translated),
    (USER_COMMENT, "dc:description", Form::Translated),
    (0x9c9b, "dc:title", Form::Translated),
    (0x9c9c, "exif:UserComment", Form::Translated),
    (0x9c9c, "dc:description", Form::Translated),
    (0x9c9d, "dc:creator", Form::Sequence),
    (0x9c9f, "dc:description", Form::Translated),
];

/// A file's metadata, block by block.
#[derive(Default)]
pub(super) struct Blocks {
    pub packets: Vec<Vec<u8>>,
    /// The pieces of the packet that a JPEG's XMP overflows into, by their offsets.
    extension: BTreeMap<u64, Vec<u8>>,
    /// The datasets of the second record.
    pub iptc: Vec<(u8, String)>,
    exif: Vec<(u16, String)>,
}

impl Blocks {
    /// Takes a JPEG segment of extended XMP: a label, a digest, the whole length, an offset and a piece.
    pub fn add_extension(&mut self, segment: &[u8]) -> Option<()> {
        let rest = segment.strip_prefix(b"http://ns.adobe.com/xmp/extension/\0")?;
        self.extension.insert(big(rest, 36, 4)?, rest.get(40..)?.to_vec());
        Some(())
    }

    pub fn add_exif<'a>(&mut self, find: impl Fn(u16) -> Option<Field<'a>>, little_endian: bool) {
        for &(number, ..) in EXIF.iter().unique_by(|(number, ..)| number) {
            self.exif.extend(find(number).and_then(|field| text(number, &field, little_endian)).map(|it| (number, it)));
        }
    }

    /// XMP's properties, then those that only IPTC has, then those that only EXIF has.
    fn properties(mut self) -> Properties {
        self.packets.push(self.extension.into_values().concat());
        let mut properties = Properties::default();
        for packet in &self.packets {
            properties.fill_from(Properties::embedded(packet));
        }
        for &(dataset, name, form) in IPTC {
            let texts = self.iptc.iter().filter(|(own, _)| *own == dataset).map(|(_, text)| text.as_str());
            fill(&mut properties, name, form, texts);
        }
        for &(number, name, form) in EXIF {
            let text = self.exif.iter().find(|(own, _)| *own == number).map_or("", |(_, text)| text);
            match form {
                Form::Sequence => fill(&mut properties, name, form, text.split(';')),
                _ => fill(&mut properties, name, form, [text]),
            }
        }
        // Windows writes 1, 25, 50, 75 and 99 for one to five stars.
        let percent = properties.get(RATING_PERCENT).and_then(|value| value.as_text()?.parse::<u8>().ok());
        let stars = percent.filter(|percent| (1..=100).contains(percent)).map(|percent| (percent + 12) / 25 + 1);
        fill(&mut properties, RATING, Form::Text, stars.map(|stars| stars.to_string()).as_deref());
        properties
    }
}

/// What a person wrote in an EXIF field. Cameras leave raw memory in unused ones.
fn text(number: u16, field: &Field, little_endian: bool) -> Option<String> {
    let Some(bytes) = field.bytes() else { return Some(field.numbers().first()?.to_string()) };
    let text = match bytes.split_at_checked(8) {
        // The first eight bytes name the character set.
        Some((b"UNICODE\0", rest)) if number == USER_COMMENT => {
            if little_endian { encoding_rs::UTF_16LE } else { encoding_rs::UTF_16BE }.decode(rest).0
        }
        Some((b"ASCII\0\0\0" | [0, 0, 0, 0, 0, 0, 0, 0], rest)) if number == USER_COMMENT => legacy_text(rest),
        _ if WINDOWS.contains(&number) && field.kind != Kind::Ascii => encoding_rs::UTF_16LE.decode(&bytes).0,
        _ => legacy_text(&bytes),
    };
    let text = text.split('\0').next()?;
    (!text.contains(|letter: char| letter.is_control() && !letter.is_ascii_whitespace())).then(|| text.to_owned())
}

fn fill<'a>(properties: &mut Properties, name: &str, form: Form, texts: impl IntoIterator<Item = &'a str>) {
    let texts = texts.into_iter().map(|text| text.trim_matches('\0').trim()).filter(|text| !text.is_empty());
    let texts = texts.unique().collect_vec();
    let Some(first) = texts.first() else { return };
    let value = match form {
        Form::Text => Value::text(first),
        Form::Translated => Value::translated(first),
        Form::Bag => Value::list("Bag", texts),
        Form::Sequence => Value::list("Seq", texts),
    };
    properties.fill(Name::known(name), value);
}

/// What the files of one capture say in XMP, IPTC and EXIF.
#[derive(Clone, Debug, Default)]
pub struct Embedded {
    pub(super) properties: Properties,
    /// Each keyword as the steps of its path.
    pub(super) keywords: Vec<Vec<String>>,
}

impl Embedded {
    /// Reads a file. One in no known format says nothing.
    pub fn read(path: &Path) -> Result<Self> {
        let unreadable = || format!("cannot read {}", path.display());
        let source = Source::open(path).with_context(unreadable)?;
        let Some(format) = Format::of(&source.head) else { return Ok(Self::default()) };
        let mut found = format.search(&source, Found { blocks: Some(Blocks::default()), ..Found::default() });
        source.finish().with_context(unreadable)?;
        let mut properties = found.blocks.take().unwrap_or_default().properties();
        let mut tags = found.ranked();
        // The lists may lie in a JPEG's extended XMP, which a scan passes over.
        tags.append(properties.take_keywords());
        if matches!(format, Format::Boxes(_)) {
            fill_from_keys(&mut properties, &tags);
        }
        Ok(Self { properties, keywords: values::keyword_paths(&tags) })
    }

    /// Adds what only another file of the capture says, such as the JPEG beside a RAW file.
    pub fn fill_from(&mut self, other: Self) {
        // Cameras write a rating of nought.
        if other.properties.get(RATING).is_some() && self.properties.get(RATING).and_then(Value::as_text) == Some("0") {
            self.properties.0.remove(&Name::known(RATING));
        }
        self.properties.fill_from(other.properties.without_rendering());
        self.keywords = self.keywords.drain(..).chain(other.keywords).unique().collect();
    }
}

/// A clip has its title and caption under keys of its container.
fn fill_from_keys(properties: &mut Properties, tags: &Tags) {
    fill(properties, "dc:title", Form::Translated, tags.get(Tag::Title));
    fill(properties, "dc:description", Form::Translated, tags.get(Tag::Description));
}
