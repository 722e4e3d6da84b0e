//! Finding phrases and names in what people have typed.

use crate::model::Appointment;

/// Whether the text has any of the phrases as whole words, in any case and perhaps in the plural.
pub fn mentions(text: &str, phrases: &[impl AsRef<str>]) -> bool {
    let text = text.to_lowercase();
    let has = |phrase: &str| {
        text.match_indices(phrase).any(|(at, _)| {
            let rest = &text[at + phrase.len()..];
            let ends = |rest: &str| !rest.starts_with(char::is_alphanumeric);
            !text[..at].ends_with(char::is_alphanumeric)
                && (ends(rest) || ["s", "es"].iter().any(|plural| rest.strip_prefix(plural).is_some_and(ends)))
        })
    };
    // Few phrases are there at all, which `contains` tells far sooner than a search for every match.
    phrases.iter().map(|phrase| phrase.as_ref().to_lowercase()).any(|phrase| text.contains(&phrase) && has(&phrase))
}

/// Whether an entry's location or title has a place's name. A private entry names none.
pub fn names(entry: &Appointment, name: &str) -> bool {
    entry.public.is_some() && entry.location.iter().chain([&entry.title]).any(|text| mentions(text, &[name]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_matches_whole_words_and_their_plurals() {
        assert!(mentions("Posters and demos", &["talk", "Poster"]) && mentions("Tapas BAR, later", &["bar"]));
        assert!(!mentions("Barcelona", &["bar"]) && !mentions("Sidebar", &["bar"]));
    }
}
