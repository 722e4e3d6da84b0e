//! The part of a typed title, place or name that others may see.
//!
//! A text is cut where the first link, e-mail address, telephone number, password or street address begins. All that
//! follows goes too, because nothing tells where a password or an address ends.

use itertools::Itertools;
use regex::{Regex, RegexBuilder};
use std::sync::LazyLock;

const LINK: &str = r"
    \S* (?: :// | \bwww\. | \.[a-z]{2,}/ | \.(?:com|org|net|edu|gov|info|io)\b | \b(?:mailto|tel|sips?|callto|geo):\S )
    | (?:^|\s) (?-i: [a-z0-9.-]{3,}\.[a-z]{2,} ) \b";
const E_MAIL: &str = r"\S+@\S";
/// A telephone, meeting or booking number. A date has fewer digits.
const LONG_NUMBER: &str = r"\S*? (?: (?:[0-9][\x20().-]{0,2}){9} | [0-9]{6} | \b[0-9]{3}-[0-9]{4}\b )";
/// The whole clause, since the password may stand before the word. Words with other meanings need a value after them.
const PASSWORD: &str = r"
    [^,;|(\[–—\n]* (?:
        pass(?:word|wort|code|phrase|wd) | kenn(?:wort|code) | wachtwoord | contraseña | lösenord | mot\sde\spasse
        | \b(?:pwd?|senha|wi-?fi|wlan)\b
        | \bpass\s*[:=] | \b(?-i:PIN)\b | \b(?:door|gate|access|entry|key|lock|alarm|safe|pin|tür|zugangs)[\s-]?code\b
        | (?: code | \b(?:pin|key|id|ref|pnr|token|login|lockbox|keybox|codice|código|booking|confirmation|reservation) )
            (?: \s*[:=\#] | \s+is\b | \.?\s*(?:(?:no|nr|number)\.?\s*)?[a-z]*[0-9] )
    )";
const STREET_ADDRESS: &str = r"
    \b[0-9]{1,5}[a-z]?,?\s+ (?:
        (?:[^\s,;]+\s+){1,3} (?: street|st|road|rd|avenue|ave|lane|ln|drive|dr|way|close|court|ct|place|pl|terrace
            |crescent|boulevard|blvd|gardens|grove|square|row|mews|highway|hwy|circle|parkway )
        | (?:(?:bis|ter)\s+)? (?: rue|avenue|av|boulevard|bd|place|chemin|impasse|allée|quai|route )
    ) \b
    | (?:
        \b(?: via|viale|vicolo|piazza|corso|largo|rua|travessa|praça|avenida|av|calle|carrer|plaza|paseo|rue|ul|ulica )
            \.?\s [^;0-9]+ \s[0-9]{1,4}
        | \S+\x20* (?: stra(?:ß|ss)e|str\.?|gasse|weg|platz|allee|damm|ufer|straat|laan|gracht|plein|gatan|vägen|vej|gade
            |veien|gata|katu|utca|street|road|lane|avenue ) \s*[0-9]{1,3}
    ) [a-z]? (?: $ | [\s,;)/-] | \.(?:$|\s) )";
/// Capitalised words with a number at either end. Where a place is expected, that is an address in any language.
const NUMBERED: &str = r"\s* (?:
    (?:[^\s,;0-9]+\x20+){0,3} (?<word> (?-i:\p{Lu})[^\s,;0-9]* ) \x20+ [0-9]{1,3}[a-z]? \s* (?: $ | [,;)/\n] )
    | [0-9]{1,5}(?:-[0-9]+)*[a-z]? \s+ (?-i:\p{Lu})
)";
/// What comes before a place in a title.
const BEFORE_PLACE: &str = r"[,;(@\n] | \s[-–]\s | \b(?:at|bei|chez|am|im|(?:an|auf|in)\sder)\s";
/// Things that are numbered and are no street.
const COUNTED: &str = "auditorium aula building day floor gate hall halle haus level part pier platform raum room \
    saal sala salle screen session stage studio table terminal track week";
/// Words that only lead up to a link, an address or a number.
const LEAD_IN: &str =
    r"\b(?:at|in|on|with|to|from|via|by|and|or|join|link|call|dial|tel|phone|e-?mail|see|rsvp|bei|mit|chez|avec)\b\.?";
const CALL_SERVICE: &str = r"
    \S*? \b(?: zoom|webex|skype|jitsi|facetime|bluejeans|gotomeeting|discord|webinar|google\s(?:meet|hangouts?)
        | (?:microsoft|ms)[\s-]teams | teams[\s-](?:meeting|call) | (?:meet|teams|whereby)\.[a-z]+
        | video\s?(?:call|chat|conference) | (?:conference|phone)\scall )\b
    | ^(?: teams|meet|online|virtual|remote|phone|call )(?:\smeeting)?$";

fn compiled(alternatives: &[&str]) -> Regex {
    let mut builder = RegexBuilder::new(&alternatives.join("|"));
    builder.case_insensitive(true).ignore_whitespace(true).build().expect("the built-in patterns are valid")
}

static SECRETS: LazyLock<Regex> = LazyLock::new(|| compiled(&[LINK, E_MAIL, LONG_NUMBER, PASSWORD]));
static STREET_ADDRESSES: LazyLock<Regex> = LazyLock::new(|| compiled(&[STREET_ADDRESS]));
static NUMBERED_PLACES: LazyLock<Regex> = LazyLock::new(|| compiled(&[&format!("(?:{BEFORE_PLACE}){NUMBERED}")]));
/// What would dangle at the end of a text that was cut.
static LOOSE_ENDS: LazyLock<Regex> = LazyLock::new(|| {
    let opening = r#"[\s:<@/=+"']"#;
    let empty_clause = format!(r"(?:[,;(\[|–—]|\s-) (?:{opening}|{LEAD_IN})* $");
    compiled(&[&empty_clause, &format!(r"(?:(?:^|\s){LEAD_IN})? {opening}* $")])
});
static CALL_SERVICES: LazyLock<Regex> = LazyLock::new(|| compiled(&[CALL_SERVICE]));
static LINKS: LazyLock<Regex> = LazyLock::new(|| compiled(&[LINK]));

/// A title, up to its first secret or street address.
pub fn title(text: &str) -> Option<String> {
    cut(text, [start(&SECRETS, text), address_start(text)])
}

/// A location, up to its first secret, street address or service for calls.
pub fn place(text: &str) -> Option<String> {
    // A place is expected from the start, as it is after a comma.
    let address = address_start(&format!(",{text}")).map(|at| at.saturating_sub(1));
    cut(text, [start(&SECRETS, text), address, start(&CALL_SERVICES, text)])
}

/// A person's name, up to its first secret. An e-mail address or a telephone number is no name.
pub fn name(text: &str) -> Option<String> {
    cut(text, [start(&SECRETS, text)])
}

/// Whether the text names a service for video or telephone calls.
pub fn mentions_call(text: &str) -> bool {
    CALL_SERVICES.is_match(text)
}

/// Whether the text has a link that may lead to a call. One to a map does not.
pub fn has_joining_link(text: &str) -> bool {
    LINKS.is_match(text) && !text.contains("map") && !text.contains("geo:")
}

fn start(pattern: &Regex, text: &str) -> Option<usize> {
    Some(pattern.find(text)?.start())
}

fn address_start(text: &str) -> Option<usize> {
    let is_counted = |word: &str| COUNTED.split_whitespace().any(|counted| counted.eq_ignore_ascii_case(word));
    let mut from = 0;
    let numbered = loop {
        let Some(found) = NUMBERED_PLACES.captures_at(text, from) else { break None };
        match found.name("word").filter(|word| is_counted(word.as_str())) {
            // The comma that ends "Room 4," may begin an address.
            Some(word) => from = word.end(),
            None => break Some(found.get_match().start()),
        }
    };
    numbered.into_iter().chain(start(&STREET_ADDRESSES, text)).min()
}

/// The text before the first of some offsets, on one line, unless nothing is left.
fn cut(text: &str, offsets: impl IntoIterator<Item = Option<usize>>) -> Option<String> {
    let mut kept = text;
    if let Some(end) = offsets.into_iter().flatten().min() {
        kept = &text[..end];
        let open_bracket = kept.rfind('(').filter(|&at| !kept[at..].contains(')'));
        kept = &kept[..open_bracket.unwrap_or(end)];
        kept = &kept[..start(&LOOSE_ENDS, kept).unwrap_or(kept.len())];
    }
    Some(kept.split_whitespace().join(" ")).filter(|kept| !kept.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In each case `»` marks where the text is cut.
    #[track_caller]
    fn assert_cuts(screen: fn(&str) -> Option<String>, cases: &[&str]) {
        let wrong = cases.iter().filter_map(|case| {
            let kept = screen(&case.replace('»', "")).unwrap_or_default();
            (case.split('»').next() != Some(&kept)).then_some((case, kept))
        });
        assert_eq!(wrong.collect_vec(), []);
    }

    #[test]
    fn a_title_ends_before_its_first_secret() {
        let cases = [
            "Jazz concert» https://tickets.example/a?k=1",
            "Team lunch», join at meet.example/abc-defg",
            "Lunch» with j.doe@example.org and others",
            "Dinner» (call +44 20 7946 0958)",
            "Dinner» (table booked by 555-0142)",
            "Dinner», wifi password hunter2",
            "»hunter2 is the password",
            "Check in»; door code 4711",
            "Hotel» (booking no. X7K9QP)",
            "Feier», Türcode: 12",
            "»Lunch pin 4711",
            "Lunch», gate code swordfish",
        ];
        assert_cuts(title, &cases);
    }

    #[test]
    fn a_title_ends_before_a_street_address() {
        let cases = [
            "Party» at 12 Elm Street",
            "Party» 221b Baker St, London",
            "Birthday» at Mozartgasse 12/4",
            "Grillen» Berliner Straße 7a",
            "Fest» Am Kanal 47",
            "Dîner» 8 rue des Lilas",
            "Cena» in Via dei Mille, 29",
            "Jantar» - Rua das Flores 15, Porto",
            "Housewarming», Koivutie 3",
            "Dinner, Room 4», Lipová 16",
        ];
        assert_cuts(title, &cases);
    }

    #[test]
    fn ordinary_titles_stay_whole() {
        let cases = [
            "Ana's 40th birthday",
            "Dinner at Luigi with 4 friends",
            "Flight LH 1166 to Lisbon",
            "Posters, Session 2",
            "Oral: H.264 and error-correcting codes",
            "Keynote at ICME 2011",
            "Tour of St. Peter's, 10:00-12:00",
            "Hike 2024-05-18",
            "Stelvio Pass 2024",
            "Piazza Navona walk 10:00",
            "Drinks @ Bar Vela",
            "東京タワー",
        ];
        assert_cuts(title, &cases);
    }

    #[test]
    fn a_place_is_a_name_and_no_address_link_or_service() {
        let cases = [
            "Hall C (Plenary)",
            "La Salle, Barcelona",
            "Terminal 2",
            "Da Enzo», Via dei Vascellari 29, Roma",
            "Stadtbibliothek»\nAm Kanal 47\n14467 Potsdam",
            "Haus 5», Lipová 16",
            "Room 4»; Microsoft Teams Meeting",
            "»Lipová 16, Brno",
            "»1-2-3 Shibuya",
            "»https://call.example/j/1?pwd=x",
            "»acme.example",
            "»Zoom",
            "»Online",
        ];
        assert_cuts(place, &cases);
    }

    #[test]
    fn an_address_or_a_number_is_no_name() {
        let cases = ["Ana", "Doe, J.R.", "J. Doe» (j.doe@example.org)", "»'j.doe@example.org'", "»+1 202 555 0142"];
        assert_cuts(name, &cases);
    }
}
