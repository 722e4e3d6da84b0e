//! What tags mean: positions, cameras, optics and words, with absurd values dropped.

use super::{
    clock, names,
    sheet::parse_number,
    tags::{Tag, Tags},
};
use crate::model::{Camera, CameraTime, Fix, MediaKind, Metres, Optics, Photo, PhotoId, Position, Stars};
use std::{collections::BTreeSet, path::PathBuf};

/// The root of the keywords that photolore writes. They are conclusions, and must not return as evidence.
pub const OWN_ROOT: &str = "photolore";

/// A sidecar's position this near to the file's is a rounded copy of it, not an edit.
const ROUNDING: Metres = Metres(15.0);

/// What a sidecar holds.
pub enum Sidecar {
    /// An editor's XMP.
    Xmp(Tags),
    /// Google Takeout's JSON, with the time of capture as `GpsDateTime` and that of upload as `ModifyDate`.
    Takeout(Tags),
    /// A row of iCloud's list, with its times under the same tags.
    ICloud(Tags),
    /// The EXIF of the small picture that a camera puts beside a clip, which is as good as the clip's own.
    Thumbnail(Tags),
}

impl Sidecar {
    fn into_tags(self) -> Tags {
        let (Self::Xmp(tags) | Self::Takeout(tags) | Self::ICloud(tags) | Self::Thumbnail(tags)) = self;
        tags
    }
}

/// The photo that a file's tags describe, amended by its sidecars. A later sidecar outranks an earlier one.
pub fn photo(id: PhotoId, path: PathBuf, kind: MediaKind, mut tags: Tags, mut sidecars: Vec<Sidecar>) -> Photo {
    for thumbnail in sidecars.extract_if(.., |sidecar| matches!(sidecar, Sidecar::Thumbnail(_))) {
        tags.append(thumbnail.into_tags());
    }
    let says_screenshot = || names::is_screenshot(&path) || tags.get(Tag::UserComment) == Some("Screenshot");
    let screenshot = tags.get(Tag::ExposureTime).is_none() && says_screenshot();
    let own_time = clock::of_file(&tags, kind, &path);
    let own_fix = fix(&tags);
    let (mut time, mut fix, mut gps_time) = (own_time, own_fix, clock::gps_time(&tags));
    for sidecar in &sidecars {
        let (edited, said) = match sidecar {
            Sidecar::Xmp(said) => (clock::edited_in_xmp(own_time, &tags, said, time.is_dated()), said),
            Sidecar::ICloud(said) => (clock::edited_in_icloud(own_time, &tags, said), said),
            Sidecar::Thumbnail(_) => continue,
            Sidecar::Takeout(said) => (clock::edited_in_takeout(own_time, &tags, said, &mut gps_time), said),
        };
        time = edited.unwrap_or(time);
        let moved = |new: &Fix| own_fix.is_none_or(|own| own.position.distance(new.position) > ROUNDING);
        fix = self::fix(said).filter(moved).or(fix);
    }
    let (own_camera, own_optics) = (camera(&tags), optics(&tags));
    if sidecars.iter().any(|sidecar| matches!(sidecar, Sidecar::Xmp(said) if revises_keywords(said, &tags))) {
        tags.drop_keywords();
    }
    for sidecar in sidecars {
        let earlier = std::mem::replace(&mut tags, sidecar.into_tags());
        tags.append(earlier);
    }
    let (keywords, people) = words(&tags);
    // What a screen shows happened at some earlier time.
    let camera_time = time.time.map(|time| if screenshot { CameraTime::Day(time.day()) } else { time });
    Photo {
        id,
        path,
        kind: if screenshot { MediaKind::Screenshot } else { kind },
        camera_time,
        period: time.period,
        time_source: time.source,
        offset_source: time.offset_source,
        rival_time: time.rival.filter(|_| !screenshot),
        gps_time: gps_time.filter(|_| !screenshot),
        fix: fix.filter(|_| !screenshot),
        camera: if own_camera.model.is_some() { own_camera } else { camera(&tags) },
        optics: if own_optics.exposure_time.is_some() { own_optics } else { optics(&tags) },
        capture_id: tags.get(Tag::ContentIdentifier).filter(|id| id.len() >= 16 && is_name(id)).map(str::to_uppercase),
        caption: tags.all(Tag::Description).chain(tags.all(Tag::Title)).find(|text| is_caption(text)).map(Into::into),
        keywords,
        people,
        rating: rating(&tags),
    }
}

/// Nought stars are no rating. Windows writes a percentage under the same name.
fn rating(tags: &Tags) -> Option<Stars> {
    match tags.all(Tag::Rating).find_map(|text| text.parse::<f64>().ok())?.round() {
        ..0.0 => Some(Stars::REJECTED),
        stars @ 1.0..=5.0 => Some(Stars(stars as i8)),
        percent @ 6.0..=100.0 => Some(Stars((percent / 25.0).round() as i8 + 1)),
        _ => None,
    }
}

/// The position that some tags give.
pub fn fix(tags: &Tags) -> Option<Fix> {
    let negative = |tag| tags.get(tag).is_some_and(|text| text.starts_with(['S', 's', 'W', 'w']));
    let (south, west) = (negative(Tag::GpsLatitudeRef), negative(Tag::GpsLongitudeRef));
    let joined = tags.all(Tag::GpsPosition).filter_map(|text| {
        let mut parts = text.split(if text.contains(", ") { ", " } else { " " });
        parts.next().zip(parts.next())
    });
    let pairs = tags.all(Tag::GpsLatitude).zip(tags.all(Tag::GpsLongitude)).chain(joined);
    let position = pairs
        .filter_map(|(latitude, longitude)| Position::new(degrees(latitude, south)?, degrees(longitude, west)?))
        // A pole is what some receivers write before their first fix.
        .find(|position| position.latitude.abs() < 90.0)?;
    Some(Fix { position, error: tags.quantity(Tag::GpsHPositioningError, 2e7).map(Metres) })
}

/// Reads `-43.5`, `43 deg 30' 0.00" S` or XMP's `43,30.0S`. Its own sign or letter outranks `negative`.
pub fn degrees(text: &str, negative: bool) -> Option<f64> {
    let letter = text.chars().find(|c| matches!(c, 'N' | 'S' | 'E' | 'W'));
    if let Some(number) = parse_number(text).filter(|_| !text.contains(' ')) {
        return Some(if negative && !text.starts_with('+') { -number.abs() } else { number });
    }
    let commas_separate = letter.is_some() && !text.contains([' ', '°']);
    let is_digit = |c: char| c.is_ascii_digit() || c == '.' || (c == ',' && !commas_separate);
    let parts: Vec<f64> =
        text.split(|c| !is_digit(c)).filter(|part| !part.is_empty()).map(parse_number).collect::<Option<_>>()?;
    let spelled = text.chars().all(|c| c.is_ascii_digit() || " .,:+-'\"°′″’”degNSEW".contains(c));
    // A spreadsheet's trailing minus must not pass for a dash between degrees and minutes.
    let valid = spelled
        && !text.ends_with('-')
        && (1..=3).contains(&parts.len())
        && parts[1..].iter().all(|&part| part <= 60.0);
    let negative = text.starts_with('-') || letter.map_or(negative, |letter| matches!(letter, 'S' | 'W'));
    valid.then(|| sexagesimal(parts) * if negative { -1.0 } else { 1.0 })
}

/// Degrees or hours, from them and their minutes and seconds.
pub fn sexagesimal(parts: impl IntoIterator<Item = f64>) -> f64 {
    parts.into_iter().zip([1.0, 60.0, 3600.0]).map(|(part, divisor)| part / divisor).sum()
}

/// Whether the text names something, unlike the filler and raw memory that firmware leaves in unused tags.
fn is_name(text: &str) -> bool {
    text.len() <= 200
        && !text.contains(char::is_control)
        && text.contains(|c: char| c.is_alphanumeric() && c != '0')
        && !["unknown", "none", "n/a"].iter().any(|filler| text.eq_ignore_ascii_case(filler))
}

fn camera(tags: &Tags) -> Camera {
    let name = |tag| tags.all(tag).find(|text| is_name(text)).map(str::to_owned);
    let serial = tags.all(Tag::SerialNumber).find(|text| text.is_ascii() && is_name(text));
    // Tags, editors and spreadsheets disagree about leading zeros.
    let serial = serial.map(|text| text.trim_start_matches('0').to_owned());
    Camera { make: name(Tag::Make), model: name(Tag::Model), serial }
}

fn optics(tags: &Tags) -> Optics {
    // Each list holds ExifTool's words for the codes from `first` on.
    let code = |tag, first: u16, words: &[&str]| {
        let text = tags.get(tag)?;
        let named = || (first..).zip(words).find(|(_, word)| word.eq_ignore_ascii_case(text)).map(|(code, _)| code);
        text.parse().ok().or_else(named).filter(|code| (first..first + words.len() as u16).contains(code))
    };
    let metering = ["Average", "Center-weighted average", "Spot", "Multi-spot", "Multi-segment", "Partial"];
    let orientations = [
        "Horizontal (normal)",
        "Mirror horizontal",
        "Rotate 180",
        "Mirror vertical",
        "Mirror horizontal and rotate 270 CW",
        "Rotate 90 CW",
        "Mirror horizontal and rotate 90 CW",
        "Rotate 270 CW",
    ];
    Optics {
        exposure_time: tags.quantity(Tag::ExposureTime, 86_400.0),
        f_number: tags.quantity(Tag::FNumber, 256.0).filter(|&number| number >= 0.5),
        iso: tags.quantity(Tag::Iso, 4e6),
        focal_length: tags.quantity(Tag::FocalLength, 10_000.0),
        flash: tags.get(Tag::Flash).and_then(flash),
        // Cameras write 65,535 of some unit, or more, for infinity.
        subject_distance: tags.quantity(Tag::SubjectDistance, 650.0).map(Metres),
        scene_capture_type: code(Tag::SceneCaptureType, 0, &["Standard", "Landscape", "Portrait", "Night"]),
        metering_mode: code(Tag::MeteringMode, 1, &metering),
        orientation: code(Tag::Orientation, 1, &orientations),
    }
}

fn flash(text: &str) -> Option<bool> {
    if let Some(code) = parse_number(text) {
        return (0.0..128.0).contains(&code).then_some(code % 2.0 == 1.0);
    }
    let text = text.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    if has(&["not fire", "no flash", "off", "false"]) {
        Some(false)
    } else {
        (has(&["fired", "true"]) || text.starts_with("on")).then_some(true)
    }
}

/// Whether a person wrote it, and not the camera.
fn is_caption(text: &str) -> bool {
    const WHOLE: [&str; 11] = [
        "sony dsc",
        "samsung",
        "default",
        "dav",
        "cof",
        "sdr",
        "mde",
        "hdrpl",
        "oznor",
        "exif_jpeg_picture",
        "screenshot",
    ];
    const PART: [&str; 7] =
        ["created with ", "digital camera", "dcim\\", "dcim/", "<samsung", "<digimax", "exif_jpeg_4"];
    let text = text.to_lowercase();
    text.contains(char::is_alphabetic) && !WHOLE.contains(&&*text) && !PART.iter().any(|part| text.contains(part))
}

/// Whether a keyword's path starts at [`OWN_ROOT`].
pub fn is_own(path: &str) -> bool {
    path.split(['|', '/']).next().is_some_and(|root| root.eq_ignore_ascii_case(OWN_ROOT))
}

fn flat_keywords(tags: &Tags) -> impl Iterator<Item = &str> {
    tags.all(Tag::Keywords).chain(tags.all(Tag::XpKeywords).flat_map(|text| text.split(';'))).map(str::trim)
}

/// The keywords that are paths, each as written and as its steps.
fn nested_keywords(tags: &Tags) -> impl Iterator<Item = (&str, Vec<&str>)> {
    let split = |(tag, separator): (Tag, char)| {
        tags.all(tag).map(move |path| (path, path.split(separator).map(str::trim).collect()))
    };
    [(Tag::HierarchicalSubject, '|'), (Tag::TagsList, '/')].into_iter().flat_map(split)
}

/// The owner's keywords as paths. A flat keyword that is a step of some path is not repeated.
pub fn keyword_paths(tags: &Tags) -> Vec<Vec<String>> {
    let mut paths: BTreeSet<_> = nested_keywords(tags).map(|(_, steps)| steps).collect();
    let steps: BTreeSet<_> = paths.iter().flatten().copied().collect();
    paths.extend(flat_keywords(tags).filter(|word| is_name(word) && !steps.contains(word)).map(|word| vec![word]));
    paths.into_iter().filter(|path| !is_own(path[0])).map(|path| path.into_iter().map(String::from).collect()).collect()
}

/// Whether a sidecar's keywords are the file's as the owner has edited them: some of those remain, or none at all.
fn revises_keywords(sidecar: &Tags, file: &Tags) -> bool {
    let leaves = |tags| keyword_paths(tags).into_iter().filter_map(|mut steps| steps.pop()).collect::<BTreeSet<_>>();
    let kept = leaves(sidecar);
    if kept.is_empty() { sidecar.get(Tag::KeywordList).is_some() } else { !kept.is_disjoint(&leaves(file)) }
}

/// The keywords and the people.
fn words(tags: &Tags) -> (Vec<String>, Vec<String>) {
    let mut people: BTreeSet<&str> = tags.all(Tag::PersonInImage).collect();
    // Regions also mark pets and points of focus. Types pair with names only if every region has both.
    let typed = tags.all(Tag::RegionType).count() == tags.all(Tag::RegionName).count();
    let faces = tags.all(Tag::RegionType).map(|kind| !typed || kind == "Face").chain(std::iter::repeat(true));
    people.extend(tags.all(Tag::RegionName).zip(faces).filter_map(|(name, face)| face.then_some(name)));

    let (mut keywords, mut own) = (BTreeSet::new(), BTreeSet::new());
    for (path, steps) in nested_keywords(tags) {
        match steps[..] {
            _ if is_own(path) => own.extend(steps),
            [root, .., leaf] if root.eq_ignore_ascii_case("people") => drop(people.insert(leaf)),
            [.., leaf] => drop(keywords.insert(leaf)),
            [] => {}
        }
    }
    keywords.extend(flat_keywords(tags).filter(|word| !is_own(word) && !own.contains(word)));
    let keywords = keywords.difference(&people).filter(|word| is_name(word)).map(|&word| word.to_owned()).collect();
    (keywords, people.into_iter().filter(|name| is_name(name)).map(str::to_owned).collect())
}
