//! The tokens of the language, and a position among them.

use super::Mistake;
use crate::model::Term;
use nom::{
    IResult, Parser,
    branch::alt,
    bytes::complete::{tag, take_till1, take_while, take_while_m_n},
    character::complete::{char, digit1, none_of, one_of, satisfy},
    combinator::{opt, recognize, verify},
    error::Error,
    multi::many0,
    sequence::{delimited, preceded, separated_pair},
};
use std::ops::Range;

pub(super) type Parsed<T> = Result<T, Mistake>;

pub(super) fn word(input: &str) -> IResult<&str, &str> {
    recognize((satisfy(|c| c.is_alphabetic() || c == '_'), take_while(|c: char| c.is_alphanumeric() || c == '_')))
        .parse(input)
}

pub(super) fn number(input: &str) -> IResult<&str, f64> {
    recognize((digit1, opt((char('.'), digit1)))).map_res(str::parse).parse(input)
}

pub(super) fn unit(input: &str) -> IResult<&str, &str> {
    recognize((opt(char('°')), word, opt((char('/'), word)))).parse(input)
}

/// Hours and minutes, not yet checked for range.
pub(super) fn clock(input: &str) -> IResult<&str, (i64, i64)> {
    let digits = |least| take_while_m_n(least, 2, |c: char| c.is_ascii_digit()).map_res(str::parse);
    separated_pair(digits(1), char(':'), digits(2)).parse(input)
}

pub(super) fn string(input: &str) -> IResult<&str, String> {
    let quoted = |quote, stops| {
        let character = alt((preceded(char('\\'), one_of("\\'\"")), none_of(stops)));
        delimited(char(quote), many0(character), char(quote))
    };
    alt((quoted('\'', "\\'"), quoted('"', "\\\""))).map(String::from_iter).parse(input)
}

fn name(input: &str) -> IResult<&str, &str> {
    let iri = (char('<'), take_till1(|c: char| c == '>' || c.is_whitespace()), char('>'));
    alt((word, recognize(iri))).parse(input)
}

/// A local name, or a full IRI in angle brackets.
pub(super) struct Name<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
}

impl Name<'_> {
    /// The first of the items that bears this name. `what` says in a mistake what was sought.
    pub fn resolve<'v, T>(&self, what: &str, items: &'v [T], term: impl Fn(&T) -> &Term) -> Parsed<&'v T> {
        let iri = self.text.strip_prefix('<').and_then(|text| text.strip_suffix('>'));
        let spelling = |item: &'v T| if iri.is_some() { term(item).iri() } else { term(item).name() };
        let text = iri.unwrap_or(self.text);
        items.iter().find(|item| spelling(item) == text).ok_or_else(|| {
            const LISTED: usize = 12;
            let mistake = Mistake::new(self.span.clone(), format!("unknown {what} `{}`", self.text));
            let mut known: Vec<_> = items.iter().take(LISTED).map(|item| term(item).name()).collect();
            known.extend((items.len() > LISTED).then_some("…"));
            let listing =
                if known.is_empty() { "none is declared".into() } else { format!("known: {}", known.join(", ")) };
            mistake.respell(text, items.iter().map(spelling)).suggest(listing)
        })
    }
}

/// A place in the text, always at the start of a token. A copy of it looks ahead.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    rest: &'a str,
    last_end: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text.trim_start(), last_end: 0 }
    }

    pub fn offset(self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// The bytes from `start` to the end of the last token taken.
    pub fn since(self, start: usize) -> Range<usize> {
        start..self.last_end.max(start)
    }

    pub fn rest(self) -> &'a str {
        self.rest
    }

    /// Moves past the token if it is next.
    pub fn take<O>(&mut self, mut token: impl Parser<&'a str, Output = O, Error = Error<&'a str>>) -> Option<O> {
        let (rest, output) = token.parse(self.rest).ok()?;
        self.last_end = self.text.len() - rest.len();
        self.rest = rest.trim_start();
        Some(output)
    }

    /// Moves past a whole word or a symbol if it is next.
    pub fn eat(&mut self, token: &str) -> bool {
        if token.starts_with(char::is_alphabetic) {
            self.take(verify(word, |found: &str| found == token)).is_some()
        } else {
            self.take(tag(token)).is_some()
        }
    }

    /// Moves past all of the tokens, or none.
    pub fn eat_all<'t>(&mut self, tokens: impl IntoIterator<Item = &'t str>) -> bool {
        let mut ahead = *self;
        let found = tokens.into_iter().all(|token| ahead.eat(token));
        if found {
            *self = ahead;
        }
        found
    }

    pub fn sees(mut self, token: &str) -> bool {
        self.eat(token)
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"), [token])) }
    }

    pub fn name(&mut self, what: &str) -> Parsed<Name<'a>> {
        let start = self.offset();
        let text = self.take(name).ok_or_else(|| self.expected(what, []))?;
        Ok(Name { text, span: self.since(start) })
    }

    /// The mistake of finding the next token in place of `what`, which the `words` would have begun.
    pub fn expected<'w>(mut self, what: &str, words: impl IntoIterator<Item = &'w str>) -> Mistake {
        let start = self.offset();
        match self.take(alt((name, recognize(number), recognize(nom::character::complete::anychar)))) {
            Some(found) => {
                Mistake::new(self.since(start), format!("expected {what}, found `{found}`")).respell(found, words)
            }
            None => Mistake::new(self.since(self.last_end), format!("expected {what}, but the text ends")),
        }
    }
}
