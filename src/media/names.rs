//! What a file's name says: its kind, a date, a frame number, and the original that it derives from.

use super::clock::is_plausible;
use crate::model::{CameraTime, MediaKind};
use chrono::{DateTime, NaiveDate};
use regex::Regex;
use std::{path::Path, sync::LazyLock};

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

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) (?:^|[^0-9]) ((?:19|20)[0-9]{2}) [-_.]? ([01][0-9]) [-_.]? ([0-3][0-9])
        (?: (?:[-_t\ ]{0,3} | \ [a-zà\ ]{1,5}\ ) ([0-9]{2}|[0-9]\b) [-_.:h\ ]? ([0-9]{2}) [-_.:m\ ]? ([0-9]{2}) (?:[0-9]{3})?
            (?:\s?([ap])m)? )?
        (?:[^0-9]|$)",
    )
});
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

/// The date in the name.
pub fn time(path: &Path) -> Option<CameraTime> {
    let stem = Some(stem(path)).filter(|stem| !is_random(stem))?;
    if let Some(found) = UNIX_TIME.captures(&stem) {
        return Some(CameraTime::Day(DateTime::from_timestamp_millis(found[1].parse().ok()?)?.date_naive()));
    }
    let found = DATE.captures(&stem)?;
    let number = |group| found.get(group)?.as_str().parse::<u32>().ok();
    let date = NaiveDate::from_ymd_opt(number(1)? as i32, number(2)?, number(3)?).filter(|&date| is_plausible(date))?;
    let wall = || {
        let hour = number(4)?;
        let hour = found.get(7).map_or(hour, |half| hour % 12 + if half.as_str() == "p" { 12 } else { 0 });
        date.and_hms_opt(hour, number(5)?, number(6)?)
    };
    Some(match wall().filter(|_| !MESSENGERS.iter().any(|word| stem.contains(word))) {
        Some(utc) if stem.starts_with("pxl_") => CameraTime::Utc(utc.and_utc()),
        Some(wall) => CameraTime::Wall(wall),
        None => CameraTime::Day(date),
    })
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
