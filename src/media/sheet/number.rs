//! Numbers as each country writes them.

/// What may stand between thousands, besides a point or a comma.
const SPACERS: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\''];

/// Reads a finite number with a decimal point or comma. Where it has both, the first one groups thousands.
pub fn parse_number(text: &str) -> Option<f64> {
    let finite = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    finite(text).or_else(|| {
        let text = text.trim().replace('−', "-");
        let comma_is_decimal = text.rfind(',') > text.rfind('.') && text.matches(',').count() == 1;
        let (decimal, grouping) = if comma_is_decimal { (',', '.') } else { ('.', ',') };
        let (whole, fraction) = text.split_once(decimal).unwrap_or((&text, ""));
        let is_mark = |letter: char| letter == grouping || SPACERS.contains(&letter);
        // Otherwise it is a list, such as `1,2,3`.
        let is_grouped = whole.rsplit_once(is_mark).is_none_or(|(_, last)| last.len() == 3);
        let point = if fraction.is_empty() { "" } else { "." };
        finite(&[&whole.replace(is_mark, ""), point, fraction].concat()).filter(|_| is_grouped)
    })
}

/// Whether the one mark in a number such as `1,200` could be either a decimal mark or one between thousands.
pub fn may_group(text: &str, mark: char) -> bool {
    text.split_once(mark).is_some_and(|(whole, rest)| {
        matches!(whole.trim_start_matches('-').parse(), Ok(1..1000)) && rest.len() == 3 && rest.parse::<u16>().is_ok()
    })
}

/// Whether the text is a number in which the mark can only be the decimal one.
pub(super) fn is_decimal(text: &str, mark: char) -> bool {
    text.split_once(mark).is_some_and(|(_, fraction)| fraction.parse::<u64>().is_ok())
        && !may_group(text, mark)
        && parse_number(text).is_some()
}
