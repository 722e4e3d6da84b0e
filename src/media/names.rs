//! What a file's name says: its kind, a date, a frame number, and the original that it derives from.

use super::{clock::is_plausible, sheet::Stamp};
use crate::model::{CameraTime, FIRST_DIGITAL_YEAR, MediaKind};
use chrono::{DateTime, Datelike, NaiveDate, Utc};
use itertools::Itertools;
use regex::{Captures, Regex};
use std::{path::Path, str::FromStr, sync::LazyLock};

/// What Google Photos, in its languages, and common editors add to the name of an edited copy.
const EDITS: &str = "edited edit effects smile mix bearbeitet modifié modifie\u{301} editado editada editat modificato \
    bewerkt edytowane redigerad redigeret redigert muokattu upraveno szerkesztett düzenlendi изменено змінено \
    編集済み 수정됨 已修改 已編輯 enhanced-nr enhanced";

const SCREENSHOTS: [&str; 16] = [
    "screenshot",
    "screen shot",
    "screen_shot",
    "screen recording",
    "screen_recording",
    "screenrecord",
    "bildschirmfoto",
    "capture d’écran",
    "capture d'écran",
    "captura de ",
    "schermata 2",
    "schermafbeelding",
    "снимок экрана",
    "スクリーンショット",
    "스크린샷",
    "截屏",
];

/// Messengers name a picture by when it was sent or saved.
const MESSENGERS: [&str; 8] = ["-wa0", "-wa1", "whatsapp", "signal-", "photo_20", "viber", "telegram", "received_"];

/// A time of day after a date.
const TIME: &str = r"(?x) (?: (?:[-_t,\ ]{0,3} | \ [a-zà\ ]{1,5}\ )
        (?<hour>[0-9]{2}|[0-9]\b) (?<colon>[-_.:h\ ]?) (?<minute>[0-9]{2}) (?<colon_again>[-_.:m\ ]?)
        (?<second>[0-9]{2}) (?:[0-9]{3})? (?:\s?(?<half>[ap])m)? )?
    (?:[^0-9]|$)";

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let date =
        r"(?:^|[^0-9])(?<year>(?:19|20)[0-9]{2})(?<mark>[-_.]?)(?<month>[01][0-9])(?<again>[-_.]?)(?<day>[0-3][0-9])";
    pattern(&format!("{date}{TIME}"))
});
/// The year comes last, and the day or the month first.
static LOCAL_DATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"(?:^|[^0-9])(?<date>[0-3][0-9](?:-[0-3][0-9]-|\.[01][0-9]\.)(?:19|20)[0-9]{{2}}){TIME}"))
});
/// Nextcloud's app writes a year of two digits, and the frame number last.
static SHORT_YEAR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[0-9]{2}-[01][0-9]-[0-3][0-9] [0-9]{2}-[0-9]{2}-[0-9]{2} [0-9a-z]{4}$"));
/// A UUID, a digest or the numbers that a photo site gives, in which any date is there by chance.
static RANDOM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) [0-9a-f]{8} (?:[-_][0-9a-f]{4}){3} [-_][0-9a-f]{12}
        | ^ [0-9]+ (?:_[0-9]{9,})+ (?:_[0-9]+)? _[a-z] (?:\W|$) | ^ [0-9]+ _[0-9a-f]{10} _[a-z] $
        | [0-9a-f]* (?: [0-9][a-f]+[0-9]{8} | [0-9]{8}[a-f]+[0-9] ) [0-9a-f]*",
    )
});
/// Scanners name a picture by the day of the scan.
static SCANNED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:(?:epson|hp|cano|cam|vue|adobe\ )?scan(?:ned|ner)?(?: image| document)?[-_ ]*20|img20[0-9]{6}_[0-9]{8}$)",
    )
});
/// How phones, dashboard cameras and drones begin a name that holds their clock.
const RECORDERS: [&str; 8] = ["img_", "vid_", "pxl_", "dji_", "pro_vid_", "lrv_", "mvimg_", "pano_"];
static UNIX_TIME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:fb_img_|mmexport|wx_camera_|img_)?(1[2-9][0-9]{11})$"));
static DERIVED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:~[0-9]+|[ -]+(?:copy|kopie|copie)(?: [0-9]+)?)$"));

/// Whether the name is that of a picture, a clip or an editor's sidecar.
pub fn is_original(path: &Path) -> bool {
    kind(path).is_some() || extension(path) == "xmp"
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a valid constant")
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The extension in lower case, or an empty string.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The kind of media that the extension promises.
pub fn kind(path: &Path) -> Option<MediaKind> {
    match extension(path).as_str() {
        "jpg" | "jpeg" | "jpe" | "jfif" | "mpo" | "heic" | "heif" | "hif" | "avif" | "png" | "webp" | "tif"
        | "tiff" | "gif" | "bmp" | "jxl" | "insp" => Some(MediaKind::Still),
        "dng" | "cr2" | "cr3" | "nef" | "nrw" | "arw" | "sr2" | "raf" | "orf" | "rw2" | "rwl" | "pef" | "srw"
        | "3fr" | "iiq" | "erf" | "gpr" => Some(MediaKind::Raw),
        "mp4" | "mov" | "m4v" | "3gp" | "3g2" | "mp" | "insv" | "avi" | "mkv" | "webm" | "mts" | "m2ts" | "mpg"
        | "mpeg" | "wmv" => Some(MediaKind::Video),
        _ => None,
    }
}

/// Whether the file, or its folder, is named as screenshots are.
pub fn is_screenshot(path: &Path) -> bool {
    let stem = stem(path);
    SCREENSHOTS.iter().any(|word| stem.contains(word))
        || path.parent().and_then(Path::file_name).is_some_and(|folder| folder.eq_ignore_ascii_case("screenshots"))
}

/// Whether the name is a UUID or a digest, whose digits mean nothing.
fn is_random(stem: &str) -> bool {
    let hex = stem.split(|c: char| !c.is_ascii_hexdigit() && c != '-');
    hex.into_iter().any(|run| run.len() >= 24 && run.matches(|c: char| c.is_ascii_alphabetic()).count() >= 3)
}

/// Whether the name is as a recorder gives it, and not as a person or a program that sorts files would.
pub fn is_from_recorder(path: &Path) -> bool {
    let stem = stem(path);
    RECORDERS.iter().any(|start| stem.starts_with(start))
}

/// Whether any date in the name is that of sending or saving the picture.
pub fn is_named_by_messenger(path: &Path) -> bool {
    let stem = stem(path);
    UNIX_TIME.is_match(&stem) || is_sent(&stem)
}

fn is_sent(stem: &str) -> bool {
    MESSENGERS.iter().any(|word| stem.contains(word)) || (stem.starts_with("photo_") && stem.contains('@'))
}

/// The first date in the name that can be that of the capture.
pub fn time(path: &Path) -> Option<CameraTime> {
    let whole = stem(path);
    if SCANNED.is_match(&whole) {
        return None;
    }
    let century = if SHORT_YEAR.is_match(&whole) { "20" } else { "" };
    let stem = format!("{century}{}", RANDOM.replace_all(&whole, " "));
    let is_possible = |day: &NaiveDate| {
        // A recorder that gives an earlier year has lost its clock.
        let is_reset = is_from_recorder(path) && day.year() < FIRST_DIGITAL_YEAR;
        is_plausible(*day) && !is_reset && (*day - Utc::now().date_naive()).num_days() <= 1
    };
    if let Some(day) = unix_day(&stem) {
        return Some(day).filter(is_possible).map(CameraTime::Day);
    }
    // With a mark in one place and not the other, the digits are two numbers.
    let is_even =
        |found: &Captures, marks: [&str; 2]| marks.iter().map(|mark| found.name(mark).map(|it| it.len())).all_equal();
    let next = |found: &Captures| DATE.captures_at(&stem, found.name("day")?.end());
    let iso = std::iter::successors(DATE.captures(&stem), next).filter(|found| is_even(found, ["mark", "again"]));
    let iso = iso.filter_map(|found| Some((iso_date(&found)?, found)));
    let local = LOCAL_DATE.captures_iter(&stem).filter_map(|found| Some((Stamp::parse(&found["date"])?.date, found)));
    let (date, found) = iso.chain(local).find(|(day, _)| is_possible(day))?;
    Some(if is_even(&found, ["colon", "colon_again"]) { on_day(date, &found, &stem) } else { CameraTime::Day(date) })
}

/// The first thing in the name that has the form of a date, whatever it is the date of.
pub fn first_time(path: &Path) -> Option<CameraTime> {
    let stem = Some(stem(path)).filter(|stem| !is_random(stem))?;
    let Some(found) = DATE.captures(&stem) else { return unix_day(&stem).map(CameraTime::Day) };
    Some(on_day(iso_date(&found).filter(|&day| is_plausible(day))?, &found, &stem))
}

fn unix_day(stem: &str) -> Option<NaiveDate> {
    Some(DateTime::from_timestamp_millis(UNIX_TIME.captures(stem)?[1].parse().ok()?)?.date_naive())
}

fn iso_date(found: &Captures) -> Option<NaiveDate> {
    NaiveDate::from_ymd_opt(number(found, "year")?, number(found, "month")?, number(found, "day")?)
}

/// A date with the time of day that follows it in a name, unless that is when the file was sent.
fn on_day(date: NaiveDate, found: &Captures, stem: &str) -> CameraTime {
    let wall = || {
        let hour: u32 = number(found, "hour")?;
        let hour = found.name("half").map_or(hour, |half| hour % 12 + if half.as_str() == "p" { 12 } else { 0 });
        date.and_hms_opt(hour, number(found, "minute")?, number(found, "second")?)
    };
    match wall().filter(|_| !is_sent(stem)) {
        Some(utc) if stem.starts_with("pxl_") => CameraTime::Utc(utc.and_utc()),
        Some(wall) => CameraTime::Wall(wall),
        None => CameraTime::Day(date),
    }
}

fn number<T: FromStr>(found: &Captures, name: &str) -> Option<T> {
    found.name(name)?.as_str().parse().ok()
}

/// The stem without the mark of an edited copy, if it has one. Takeout cuts long names, and the mark with them.
pub fn without_edit(stem: &str) -> Option<&str> {
    let cut = stem.chars().count() >= 46;
    stem.rmatch_indices(['-', '_']).take(2).find_map(|(at, _)| {
        let mark = stem[at + 1..].to_lowercase();
        let fits = |word: &str| word == mark || (cut && word.starts_with(&mark));
        (at > 0 && !mark.starts_with(|c: char| c.is_ascii_digit()) && EDITS.split(' ').any(fits)).then(|| &stem[..at])
    })
}

/// The lower-case stem that the files of one capture share, and whether this one is an edit or a duplicate.
pub fn base(path: &Path) -> (String, bool) {
    let whole = stem(path);
    // Pixel phones put `.MP` or `.RAW-01.COVER` after the stem, and exports mark the moving half with its codec.
    let stem = if whole.starts_with("pxl_") { whole.split('.').next().unwrap_or_default() } else { &whole };
    let stem = stem.trim_end_matches("_hevc");
    let stem = stem.rsplit_once('.').filter(|_| kind(Path::new(stem)).is_some()).map_or(stem, |(inner, _)| inner);
    let original = without_edit(stem).or_else(|| DERIVED.find(stem).map(|mark| &stem[..mark.start()]));
    let base = original.unwrap_or(stem);
    match base.strip_prefix("img_e").filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
        Some(number) => (format!("img_{number}"), true),
        None => (base.to_owned(), original.is_some()),
    }
}

/// The camera's counter in a name such as `DSC_0238.JPG`. Dates and random names hold none.
pub fn frame_number(path: &Path) -> Option<u64> {
    let stem = Some(base(path).0).filter(|stem| !is_random(stem))?;
    let may_hold_date = stem.bytes().filter(u8::is_ascii_digit).count() >= 8;
    let rest = if may_hold_date { DATE.replace(&stem, " ") } else { stem.as_str().into() };
    let shortest = if rest.len() < stem.len() { 4 } else { 1 };
    let digits = rest.split(|c: char| !c.is_ascii_digit()).max_by_key(|run| run.len())?;
    digits.parse().ok().filter(|_| (shortest..=8).contains(&digits.len()))
}
