//! Parsing. The parser and Oxigraph's optimiser cannot be interrupted, so what would keep them busy is refused first.

use super::{mistake::explained, tree};
use crate::graph::terms::PREFIXES;
use anyhow::{Context, Result, bail, ensure};
use spargebra::{Query, SparqlParser, Update};
use sparopt::algebra::GraphPattern;

/// The most bytes in a query.
pub const LONGEST_QUERY: usize = 1 << 20;
const DEEPEST: usize = 32;
/// Words and signs outside `VALUES` blocks.
const MOST_TOKENS: u64 = 10_000;
/// Tokens, each counted as often as the parser or the optimiser goes over it.
const MOST_READINGS: u64 = 400_000;
/// Triple patterns and the operators that join them.
const MOST_PATTERNS: usize = 1000;
/// The parser tries two rules on what follows each of these, or the optimiser two plans. Nested, they multiply.
const READ_TWICE: [&str; 7] = ["!", "FILTER", "GROUP_CONCAT", "OPTIONAL", "REGEX", "REPLACE", "SUBSTR"];

/// Parses SPARQL with the standard prefixes declared.
pub fn parse_query(text: &str) -> Result<Query> {
    parse_at(text, None)
}

pub(super) fn parse_at(text: &str, base: Option<&str>) -> Result<Query> {
    let (parser, text) = parser_for(text, base)?;
    let fault = |text: &str| parser.clone().parse_query(text).err().map(|error| error.to_string());
    parser.clone().parse_query(text).or_else(|error| {
        let is_update = parser.clone().parse_update(text).is_ok() && tokens(text).next().is_some();
        ensure!(!is_update, "a query cannot change a library; send this as an update");
        bail!("the query is not valid SPARQL: {}", explained(&error.to_string(), text, &fault))
    })
}

/// Parses SPARQL Update with the standard prefixes declared.
pub fn parse_update(text: &str, base: Option<&str>) -> Result<Update> {
    let (parser, text) = parser_for(text, base)?;
    let fault = |text: &str| parser.clone().parse_update(text).err().map(|error| error.to_string());
    parser.clone().parse_update(text).or_else(|error| {
        ensure!(parser.clone().parse_query(text).is_err(), "this is a query, and no update");
        bail!("the update is not valid SPARQL: {}", explained(&error.to_string(), text, &fault))
    })
}

/// Refuses a text that would take too long, and gives it without its byte order mark.
fn parser_for<'t>(text: &'t str, base: Option<&str>) -> Result<(SparqlParser, &'t str)> {
    ensure!(text.len() <= LONGEST_QUERY, "the query is longer than {LONGEST_QUERY} bytes");
    let text = text.trim_start_matches('\u{feff}');
    check_effort(text)?;
    check_lists(text)?;
    // Declaring them all would take a small query longer than parsing it.
    let mut used = PREFIXES.iter().filter(|(name, _)| text.contains(name));
    let mut parser = used.try_fold(SparqlParser::new(), |parser, (name, iri)| parser.with_prefix(*name, *iri))?;
    if let Some(base) = base {
        parser = parser.with_base_iri(base).with_context(|| format!("the base `{base}` is no IRI"))?;
    }
    Ok((parser, text))
}

fn check_effort(text: &str) -> Result<()> {
    // How often the inside of each open bracket is read.
    let mut open = vec![1_u64];
    let (mut count, mut readings, mut next, mut is_data) = (0, 0, 1_u64, false);
    for token in tokens(text) {
        let (depth, is) = (open.len() - 1, |word: &str| token.eq_ignore_ascii_case(word));
        let times = open[depth];
        match token {
            "(" | "{" | "[" => open.push(times.saturating_mul(std::mem::replace(&mut next, 1))),
            ")" | "}" | "]" => open.truncate(depth.max(1)),
            _ if is("SELECT") => open[depth] = times.saturating_mul(2),
            _ if READ_TWICE.into_iter().any(is) => next = next.saturating_mul(2),
            _ if token.starts_with(['?', '$', '=']) => next = 1,
            _ => {}
        }
        is_data = is("VALUES") || is("DATA") || is_data && token != "}";
        count += u64::from(!is_data);
        readings = if is_data { times / 16 } else { times }.saturating_add(readings);
        ensure!(open.len() <= DEEPEST + 1, "the query nests more than {DEEPEST} brackets");
        ensure!(count <= MOST_TOKENS, "the query has more than {MOST_TOKENS} words and signs; long lists go in VALUES");
        ensure!(
            readings <= MOST_READINGS,
            "the query nests subqueries, OPTIONAL, negation or string functions too deeply"
        );
    }
    Ok(())
}

/// `IN` copies its left side for each item of its list, so one within the left side of another multiplies.
fn check_lists(text: &str) -> Result<()> {
    /// An open bracket: its tokens once copied, those of its current operand, and what each comma copies.
    #[derive(Clone, Copy, Default)]
    struct Size {
        whole: u64,
        operand: u64,
        copied: u64,
    }
    let (mut outer, mut size, mut left_side) = (Vec::new(), Size::default(), 0);
    for token in tokens(text) {
        let added = match token {
            "(" | "{" => {
                outer.push(std::mem::replace(&mut size, Size { copied: left_side, ..Size::default() }));
                1
            }
            ")" | "}" => std::mem::replace(&mut size, outer.pop().unwrap_or_default()).whole,
            "," => size.copied,
            _ => 1,
        };
        size.whole += added;
        size.operand = if ["&", "|", ","].contains(&token) { 0 } else { size.operand + added };
        left_side = if token.eq_ignore_ascii_case("IN") { size.operand } else { 0 };
        ensure!(size.whole <= LONGEST_QUERY as u64, "the query nests IN too deeply");
    }
    Ok(())
}

/// Words, strings, IRIs and single signs, without comments.
pub(super) fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            text = text.trim_start();
            let (token, rest) = text.split_at(token_length(text)?);
            text = rest;
            if !token.starts_with('#') {
                return Some(token);
            }
        }
    })
}

fn token_length(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    // The length up to the first letter at which `ends` holds, other than an escaped one.
    let until = |from: usize, ends: &dyn Fn(&str) -> bool| {
        let mut letters = text[from..].char_indices();
        while let Some((at, letter)) = letters.next() {
            if letter == '\\' {
                letters.next();
            } else if ends(&text[from + at..]) {
                return from + at;
            }
        }
        text.len()
    };
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_:%".contains(letter);
    Some(match first {
        '#' => text.find(['\n', '\r']).unwrap_or(text.len()),
        '"' | '\'' => {
            let quote = &text[..if text.bytes().take(3).eq([first as u8; 3]) { 3 } else { 1 }];
            (until(quote.len(), &|rest| rest.starts_with(quote)) + quote.len()).min(text.len())
        }
        '<' => {
            let end = text[1..].find(|letter: char| letter <= ' ' || "<>\"{}|^`".contains(letter)).map(|at| at + 1);
            // `?a<((1))&&?b>0` has the shape of an IRI, and its brackets must count.
            let is_iri = |end: &usize| text[*end..].starts_with('>') && text[..*end].matches('(').count() <= 1;
            end.filter(is_iri).map_or(1, |end| end + 1)
        }
        _ if is_in_word(first) || "?$".contains(first) => {
            until(first.len_utf8(), &|rest| !rest.starts_with(is_in_word))
        }
        _ => first.len_utf8(),
    })
}

/// Refuses a pattern that the optimiser, whose time grows with the cube of its size, would take long over.
pub(super) fn check_size(pattern: &mut GraphPattern) -> Result<()> {
    let mut count = 0;
    tree::each_pattern(pattern, &mut |_| count += 1);
    ensure!(count <= MOST_PATTERNS, "the query has more than {MOST_PATTERNS} patterns and operators");
    Ok(())
}
