//! Finding phrases and names in what people have typed.

use crate::model::{Appointment, unaccented};

/// Whether the text has any of the [`unaccented`] phrases as whole words, perhaps in the plural. A `*` at either end of
/// a phrase lets it be part of a compound, as `*geburtstag*` is of "Kindergeburtstagsfeier".
pub fn mentions(text: &str, phrases: &[impl AsRef<str>]) -> bool {
    let text = unaccented(text);
    let has = |phrase: &str, stem: &str| {
        text.match_indices(stem).any(|(at, _)| {
            let rest = &text[at + stem.len()..];
            let ends = |rest: &str| !rest.starts_with(char::is_alphabetic);
            let is_plural = ["s", "es"].iter().any(|plural| rest.strip_prefix(plural).is_some_and(ends));
            (phrase.starts_with('*') || !text[..at].ends_with(char::is_alphabetic))
                && (phrase.ends_with('*') || ends(rest) || is_plural)
        })
    };
    // Few phrases are there at all, which `contains` tells far sooner than a search for every match.
    let mut stems = phrases.iter().map(|phrase| (phrase.as_ref(), phrase.as_ref().trim_matches('*')));
    stems.any(|(phrase, stem)| !stem.is_empty() && text.contains(stem) && has(phrase, stem))
}

/// Whether an entry's location or title has a place's name. A private entry names none.
pub fn names(entry: &Appointment, name: &str) -> bool {
    entry.public.is_some()
        && entry.location.iter().chain([&entry.title]).any(|text| mentions(text, &[unaccented(name)]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_matches_whole_words_and_their_plurals() {
        assert!(mentions("Posters and demos", &["talk", "poster"]) && mentions("Tapas BAR, later", &["bar"]));
        assert!(!mentions("Barcelona", &["bar"]) && !mentions("Sidebar", &["bar"]));
        assert!(mentions("Lenas Kindergeburtstagsfeier", &["*geburtstag*"]) && mentions("NOËL2019", &["noel"]));
    }
}
