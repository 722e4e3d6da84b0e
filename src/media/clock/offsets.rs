//! The offset from UTC, as EXIF and the makers' notes give it.

use super::stamps::stamps;
use crate::media::{
    sheet::parse_offset,
    tags::{Tag, Tags},
};
use chrono::{FixedOffset, NaiveDateTime, TimeZone};
use chrono_tz::{OffsetComponents, Tz};

/// The cities of a Pentax's menu in the order of their codes, each with its zone.
const PENTAX_CITIES: &str = "Pago Pago=Pacific/Pago_Pago,Honolulu=Pacific/Honolulu,Anchorage=America/Anchorage,\
    Vancouver=America/Vancouver,San Francisco=America/Los_Angeles,Los Angeles=America/Los_Angeles,\
    Calgary=America/Edmonton,Denver=America/Denver,Mexico City=America/Mexico_City,Chicago=America/Chicago,\
    Miami=America/New_York,Toronto=America/Toronto,New York=America/New_York,Santiago=America/Santiago,\
    Caracus=America/Caracas,Halifax=America/Halifax,Buenos Aires=America/Argentina/Buenos_Aires,\
    Sao Paulo=America/Sao_Paulo,Rio de Janeiro=America/Sao_Paulo,Madrid=Europe/Madrid,London=Europe/London,\
    Paris=Europe/Paris,Milan=Europe/Rome,Rome=Europe/Rome,Berlin=Europe/Berlin,Johannesburg=Africa/Johannesburg,\
    Istanbul=Europe/Istanbul,Cairo=Africa/Cairo,Jerusalem=Asia/Jerusalem,Moscow=Europe/Moscow,Jeddah=Asia/Riyadh,\
    Tehran=Asia/Tehran,Dubai=Asia/Dubai,Karachi=Asia/Karachi,Kabul=Asia/Kabul,Male=Indian/Maldives,\
    Delhi=Asia/Kolkata,Colombo=Asia/Colombo,Kathmandu=Asia/Kathmandu,Dacca=Asia/Dhaka,Yangon=Asia/Yangon,\
    Bangkok=Asia/Bangkok,Kuala Lumpur=Asia/Kuala_Lumpur,Vientiane=Asia/Vientiane,Singapore=Asia/Singapore,\
    Phnom Penh=Asia/Phnom_Penh,Ho Chi Minh=Asia/Ho_Chi_Minh,Jakarta=Asia/Jakarta,Hong Kong=Asia/Hong_Kong,\
    Perth=Australia/Perth,Beijing=Asia/Shanghai,Shanghai=Asia/Shanghai,Manila=Asia/Manila,Taipei=Asia/Taipei,\
    Seoul=Asia/Seoul,Adelaide=Australia/Adelaide,Tokyo=Asia/Tokyo,Guam=Pacific/Guam,Sydney=Australia/Sydney,\
    Noumea=Pacific/Noumea,Wellington=Pacific/Auckland,Auckland=Pacific/Auckland,Lima=America/Lima,\
    Dakar=Africa/Dakar,Algiers=Africa/Algiers,Helsinki=Europe/Helsinki,Athens=Europe/Athens,Nairobi=Africa/Nairobi,\
    Amsterdam=Europe/Amsterdam,Stockholm=Europe/Stockholm,Lisbon=Europe/Lisbon,Copenhagen=Europe/Copenhagen,\
    Warsaw=Europe/Warsaw,Prague=Europe/Prague,Budapest=Europe/Budapest";

/// The offset, in quarters of an hour, under which a wall clock and a UTC time are within `slack` seconds.
pub fn offset_between(wall: NaiveDateTime, utc: NaiveDateTime, slack: i64) -> Option<FixedOffset> {
    let seconds = (wall - utc).num_seconds();
    let offset = (seconds + 450).div_euclid(900) * 900;
    let agrees = (seconds - offset).abs() <= slack && (-12 * 3600..=14 * 3600).contains(&offset);
    agrees.then(|| FixedOffset::east_opt(offset as i32)).flatten()
}

/// The offset in EXIF's own tags.
pub fn standard(tags: &Tags) -> Option<FixedOffset> {
    let first = |tag| tags.all(tag).find_map(|text| parse_offset(text.split(' ').next()?));
    // `OffsetTime` belongs to the time of the last change, so an editor may have set it to its own zone.
    let unedited = || {
        let original = stamps(tags, Tag::DateTimeOriginal).next();
        stamps(tags, Tag::ModifyDate).next().zip(original).is_none_or(|(a, b)| (a.wall() - b.wall()).num_minutes() == 0)
    };
    [Tag::OffsetTimeOriginal, Tag::OffsetTimeDigitized, Tag::TimeZoneOffset]
        .into_iter()
        .find_map(first)
        .or_else(|| first(Tag::OffsetTime).filter(|_| unedited()))
}

/// The offset of a wall clock by the maker's note.
pub fn of_maker(wall: NaiveDateTime, tags: &Tags) -> Option<FixedOffset> {
    let make = tags.get(Tag::Make)?.to_uppercase();
    if make.starts_with("NIKON") {
        return with_saving(zone(tags)?.local_minus_utc(), is_on(tags, Tag::DaylightSavings));
    }
    // Canon's zone includes daylight saving. A compact has no cities, and says zero until its zone is chosen.
    let is_chosen = |zone: &FixedOffset| match tags.get(Tag::TimeZoneCity) {
        Some("32766" | "(not set)") => false,
        Some("0" | "n/a") => zone.local_minus_utc() != 0,
        _ => true,
    };
    // Olympus and Panasonic note the time in UTC, which is the wall clock until a zone is chosen.
    let by_utc = || {
        let utc = stamps(tags, Tag::DateTimeUtc).next()?.wall();
        offset_between(wall, utc, 180).filter(|offset| offset.local_minus_utc() != 0)
    };
    zone(tags).filter(is_chosen).or_else(by_utc).or_else(|| of_pentax(wall, tags))
}

fn of_pentax(wall: NaiveDateTime, tags: &Tags) -> Option<FixedOffset> {
    let (city, saving) = match tags.get(Tag::WorldTimeLocation)? {
        "1" | "Destination" => (Tag::DestinationCity, Tag::DestinationDst),
        _ => (Tag::HometownCity, Tag::HometownDst),
    };
    let city = tags.get(city)?;
    let mut cities = PENTAX_CITIES.split(',').filter_map(|entry| entry.split_once('='));
    let (_, zone) = match city.parse() {
        Ok(code) => cities.nth(code)?,
        Err(_) => cities.find(|(name, _)| *name == city)?,
    };
    let winter = zone.parse::<Tz>().ok()?.offset_from_utc_datetime(&wall).base_utc_offset();
    with_saving(winter.num_seconds().try_into().ok()?, is_on(tags, saving))
}

fn is_on(tags: &Tags, tag: Tag) -> bool {
    tags.get(tag).is_some_and(|text| text == "1" || text.eq_ignore_ascii_case("yes"))
}

fn with_saving(seconds: i32, is_saving: bool) -> Option<FixedOffset> {
    FixedOffset::east_opt(seconds + 3600 * i32::from(is_saving))
}

/// A maker's zone tag: minutes, or an offset.
pub fn zone(tags: &Tags) -> Option<FixedOffset> {
    let text = tags.get(Tag::TimeZone)?;
    match text.parse::<i32>() {
        Ok(minutes) if text.len() < 5 => FixedOffset::east_opt(minutes * 60).filter(|_| minutes.abs() <= 14 * 60),
        _ => parse_offset(text),
    }
}
