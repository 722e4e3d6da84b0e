//! Counts and names in the words that every output shares.

use itertools::Itertools;

/// "1,204 photos".
pub fn counted(count: usize, noun: &str) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",");
    format!("{groups} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A name as it is compared with what someone typed: in lower case, with no spaces or punctuation.
pub fn folded(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped() {
        assert_eq!([1, 1_204_000].map(|count| counted(count, "day")), ["1 day", "1,204,000 days"]);
    }
}
