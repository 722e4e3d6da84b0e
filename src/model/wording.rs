//! Counts and names in the words that every output shares.

use itertools::Itertools;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// "1,204 photos".
pub fn counted(count: usize, noun: &str) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",");
    format!("{groups} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "4 h 47 min": the two largest units of some seconds, whatever their sign.
pub fn lasting(seconds: i64) -> String {
    let seconds = seconds.unsigned_abs() as usize;
    let days = (seconds >= 86_400).then(|| counted(seconds / 86_400, "day"));
    let units = [(seconds / 3600 % 24, "h"), (seconds / 60 % 60, "min"), (seconds % 60, "s")];
    let units = units.into_iter().filter(|&(count, unit)| count > 0 || (seconds == 0 && unit == "s"));
    days.into_iter().chain(units.map(|(count, unit)| format!("{count} {unit}"))).take(2).join(" ")
}

/// A name as it is compared with what someone typed: in lower case, with no spaces or punctuation.
pub fn folded(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>().to_lowercase()
}

/// A text in lower case, without its accents.
pub fn unaccented(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut plain = String::with_capacity(text.len());
    for letter in text.nfkd().filter(|letter| !is_combining_mark(*letter)).flat_map(char::to_lowercase) {
        // Unicode does not decompose these.
        match letter {
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' | 'ð' => plain.push('d'),
            'ı' => plain.push('i'),
            '’' => plain.push('\''),
            _ => plain.push(letter),
        }
    }
    plain
}

/// The words of a text, [`unaccented`] and with one space between them.
pub fn searchable(text: &str) -> String {
    unaccented(text).split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).join(" ")
}

/// The text with its first letter in upper case.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped() {
        assert_eq!([1, 1_204_000].map(|count| counted(count, "day")), ["1 day", "1,204,000 days"]);
    }
}
