//! The tags that matter, as text, between the readers of formats and the interpreter.

use super::sheet::parse_number;

/// A tag, named as ExifTool names it so that a table's columns parse straight into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Tag {
    #[strum(serialize = "DateTimeOriginal", serialize = "Date/TimeOriginal")]
    DateTimeOriginal,
    SubSecDateTimeOriginal,
    CreationDate,
    #[strum(serialize = "DateCreated", serialize = "DateTimeCreated")]
    DateCreated,
    #[strum(serialize = "CreateDate", serialize = "DateTimeDigitized", serialize = "CreationTime")]
    CreateDate,
    ContentCreateDate,
    ModifyDate,
    SubSecTimeOriginal,
    OffsetTimeOriginal,
    OffsetTimeDigitized,
    OffsetTime,
    TimeZoneOffset,
    #[strum(serialize = "TimeZone", serialize = "AndroidTimeZone")]
    TimeZone,
    TimeZoneCity,
    DaylightSavings,
    #[strum(serialize = "DateTimeUtc", serialize = "TimeStamp")]
    DateTimeUtc,
    WorldTimeLocation,
    HometownCity,
    DestinationCity,
    HometownDst,
    DestinationDst,
    Duration,
    AndroidVersion,
    GpsDateTime,
    GpsDateStamp,
    GpsTimeStamp,
    GpsLatitude,
    GpsLatitudeRef,
    // DJI has misspelt it.
    #[strum(serialize = "GpsLongitude", serialize = "GpsLongtitude")]
    GpsLongitude,
    GpsLongitudeRef,
    #[strum(serialize = "GpsPosition", serialize = "GpsCoordinates")]
    GpsPosition,
    #[strum(serialize = "GpsHPositioningError", serialize = "LocationAccuracyHorizontal")]
    GpsHPositioningError,
    #[strum(serialize = "Make", serialize = "AndroidMake")]
    Make,
    #[strum(serialize = "Model", serialize = "CameraModelName", serialize = "AndroidModel")]
    Model,
    #[strum(serialize = "SerialNumber", serialize = "BodySerialNumber", serialize = "CameraSerialNumber")]
    SerialNumber,
    ExposureTime,
    FNumber,
    #[strum(serialize = "Iso", serialize = "IsoSpeedRatings", serialize = "PhotographicSensitivity")]
    Iso,
    FocalLength,
    #[strum(serialize = "Flash", serialize = "Fired", serialize = "FlashFired")]
    Flash,
    SubjectDistance,
    SceneCaptureType,
    MeteringMode,
    Orientation,
    #[strum(serialize = "ContentIdentifier", serialize = "MediaGroupUuid")]
    ContentIdentifier,
    UserComment,
    Rating,
    #[strum(serialize = "Description", serialize = "ImageDescription", serialize = "Caption-Abstract")]
    Description,
    #[strum(serialize = "Title", serialize = "ObjectName", serialize = "XpTitle")]
    Title,
    #[strum(serialize = "Keywords", serialize = "Subject")]
    Keywords,
    XpKeywords,
    HierarchicalSubject,
    #[strum(serialize = "TagsList", serialize = "LastKeywordXmp")]
    TagsList,
    #[strum(serialize = "PersonInImage", serialize = "PersonDisplayName", serialize = "RegionPersonDisplayName")]
    PersonInImage,
    RegionName,
    RegionType,
    /// A packet has a list of keywords, which may be empty.
    KeywordList,
    FileType,
    /// The notes that an export leaves of what it added.
    Added,
    /// The same of what it replaced.
    Replaced,
    /// The same of what it copied from the file.
    Copied,
}

impl Tag {
    /// The tags that hold keywords.
    pub const KEYWORDS: [Self; 4] = [Self::Keywords, Self::XpKeywords, Self::HierarchicalSubject, Self::TagsList];
}

/// Tags with the most trusted first. A tag may repeat.
#[derive(Clone, Debug, Default)]
pub struct Tags(Vec<(Tag, String)>);

impl Tags {
    /// Adds a value, unless it is blank.
    pub fn push(&mut self, tag: Tag, value: &str) {
        let value = value.split('\0').next().unwrap_or_default().trim();
        if !value.is_empty() {
            self.0.push((tag, value.to_owned()));
        }
    }

    /// Removes the first value of a tag that passes a test, and tells whether there was one.
    pub fn remove_first(&mut self, tag: Tag, test: impl Fn(&str) -> bool) -> bool {
        let found = self.0.iter().position(|(own, value)| *own == tag && test(value));
        found.map(|at| self.0.remove(at)).is_some()
    }

    /// Removes all keywords.
    pub fn drop_keywords(&mut self) {
        self.0.retain(|(tag, _)| !Tag::KEYWORDS.contains(tag));
    }

    /// Adds less trusted tags.
    pub fn append(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
    }

    /// Every value of a tag.
    pub fn all(&self, tag: Tag) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(own, _)| *own == tag).map(|(_, value)| value.as_str())
    }

    /// The most trusted value of a tag.
    pub fn get(&self, tag: Tag) -> Option<&str> {
        self.all(tag).next()
    }

    /// The first value that is a number above zero and up to `limit`. It may be a fraction, and may have a unit.
    pub fn quantity(&self, tag: Tag, limit: f64) -> Option<f64> {
        let number = |text: &str| {
            let text = text.trim_start_matches("f/").split(' ').next()?.trim_end_matches(['m', 's', ',']);
            match text.split_once('/') {
                Some((above, below)) => Some(parse_number(above)? / parse_number(below)?),
                None => parse_number(text),
            }
        };
        self.all(tag).filter_map(number).find(|&value| value > 0.0 && value <= limit)
    }
}
