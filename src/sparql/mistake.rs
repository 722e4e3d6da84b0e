//! A syntax error in its author's terms. The parser lists only what it would have taken at the furthest point that it reached.

use super::parse::tokens;
use itertools::Itertools;

/// Longer texts are not parsed again in search of a repair.
const LONGEST_REPAIRED: usize = 20_000;
/// What is most often left out, with its name.
const SIGNS: [(&str, &str); 3] = [(".", "a dot"), (";", "a semicolon"), (")", "a closing parenthesis")];

/// `parse` gives the parser's message for a text, or none if it is valid.
pub fn explained(message: &str, text: &str, parse: &dyn Fn(&str) -> Option<String>) -> String {
    let at_fault = || {
        let (place, expected) = message.strip_prefix("error at ")?.split_once(": expected ")?;
        let offset = offset(message, text)?;
        let line = |offset: usize| {
            let start = text[..offset].trim_end_matches('\n').rfind('\n').map_or(0, |at| at + 1);
            let start = if text[start..offset].contains('\n') && offset < text.len() { offset } else { start };
            text[start..].lines().next().unwrap_or_default().trim().chars().take(200).collect::<String>()
        };
        if let Some(cause) = misplaced_variable(text).filter(|_| expected.contains("unbound")) {
            return Some(cause);
        }
        if message.contains("Prefix not found") {
            return Some(format!("error at {place}, a prefix is not declared, in `{}`", line(offset)));
        }
        if let Some((at, sign)) = missing_sign(text, offset, parse) {
            let next = text[at..]
                .split_whitespace()
                .next()
                .map_or("at the end".to_owned(), |word| format!("before `{word:.40}`"));
            let number = 1 + text[..at].matches('\n').count();
            let column = 1 + text[..at].chars().rev().take_while(|letter| *letter != '\n').count();
            return Some(format!("error at {number}:{column}, {sign} is missing {next}, in `{}`", line(at)));
        }
        // A list of all that could follow misleads more than it helps.
        let is_one = expected.len() < 120 && !expected.contains("OPTIONAL");
        let expected = if is_one { format!(", expected {expected}") } else { String::new() };
        Some(format!("error at {place}{expected}, in `{}`", line(offset)))
    };
    at_fault().unwrap_or_else(|| message.to_owned())
}

/// The byte at which a message says that parsing failed.
fn offset(message: &str, text: &str) -> Option<usize> {
    let mut numbers = message.strip_prefix("error at ")?.split(':').map(|number| number.parse::<usize>().ok());
    let (line, column) = (numbers.next()??, numbers.next()??);
    let start: usize = text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
    Some(text[start..].char_indices().nth(column.checked_sub(1)?).map_or(text.len(), |(at, _)| start + at))
}

/// Where one more sign, shortly before the failure, makes the text valid or else takes the parser well past it.
fn missing_sign(text: &str, failure: usize, parse: &dyn Fn(&str) -> Option<String>) -> Option<(usize, &'static str)> {
    if text.len() > LONGEST_REPAIRED {
        return None;
    }
    if parse(&format!("{text}\n}}")).is_none() {
        return Some((text.len(), "a closing brace"));
    }
    let starts = tokens(text).map(|token| token.as_ptr() as usize - text.as_ptr() as usize);
    let starts = starts.filter(|&at| at <= failure && text[..at].ends_with(char::is_whitespace)).collect_vec();
    let progress = |&(&at, (sign, _)): &(&usize, (&str, &str))| {
        let repaired = format!("{}{sign} {}", &text[..at], &text[at..]);
        parse(&repaired).map_or(Some(usize::MAX), |message| offset(&message, &repaired))
    };
    // The parser has tried the longest keyword at the failure, so the next line is the first sure sign of progress.
    let next_line = text[failure..].find('\n').map_or(usize::MAX - 1, |at| failure + at + 2);
    let repairs = starts.iter().rev().take(6).cartesian_product(SIGNS);
    let repairs = repairs.filter_map(|repair| Some((progress(&repair).filter(|&at| at > next_line)?, repair)));
    repairs.min_by_key(|(progress, _)| std::cmp::Reverse(*progress)).map(|(_, (&at, (_, name)))| (at, name))
}

/// The first variable that the outermost `SELECT` lists by itself although the query aggregates and does not group by it.
fn misplaced_variable(text: &str) -> Option<String> {
    let all = tokens(text).collect_vec();
    let is = |token: &str, word: &str| token.eq_ignore_ascii_case(word);
    let select = all.iter().position(|token| is(token, "SELECT"))?;
    let grouped = all.iter().rposition(|token| is(token, "GROUP")).map_or(&[][..], |at| &all[at..]);
    let grouped = grouped
        .iter()
        .take_while(|token| !["HAVING", "ORDER", "LIMIT"].iter().any(|word| is(token, word)))
        .collect_vec();
    let mut depth = 0;
    let bare = all[select..].iter().take_while(|token| **token != "{").filter(|token| {
        depth += i32::from(**token == "(") - i32::from(**token == ")");
        depth == 0 && token.starts_with(['?', '$'])
    });
    let variable = bare.into_iter().find(|variable| !grouped.contains(variable))?;
    Some(format!(
        "{variable} is selected beside an aggregate, and is not in GROUP BY; add it there, or select SAMPLE({variable})"
    ))
}
