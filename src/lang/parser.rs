//! Formulas from text. Names are resolved on the way, so that a mistake points at its own bytes.

use super::{
    Dimension, Mistake, Range, Vocabulary,
    cursor::{self, Cursor, Parsed},
    formula::{MAX_VARIABLES, Node, Variable},
    linear::{AT_LEAST, AT_MOST, Quantity, Sum},
    temporal::{Allen, Window},
};
use crate::model::{Metres, unaccented};
use itertools::Itertools;
use nom::combinator::verify;
use strum::VariantArray;

/// In bytes.
const MAX_LENGTH: usize = 10_000;
const MAX_DEPTH: usize = 32;
/// What `near` means without `within`: a few minutes on foot.
const NEAR: Metres = Metres(250.0);

/// Words that can follow a number or an event class, and so are never a unit or a variable.
pub(super) const KEYWORDS: &[&str] = &["and", "or", "implies", "between", "weight", "against", "strength"];
/// Words that begin a test, other than descriptor types.
pub(super) const OPENERS: &[&str] = &[
    "this",
    "occasion",
    "not",
    "some",
    "every",
    "no",
    "always",
    "eventually",
    "local",
    "looks",
    "start",
    "end",
    "duration",
    "photos",
    "extent",
    "distance",
];

pub(super) struct Parser<'a> {
    pub at: Cursor<'a>,
    pub vocabulary: &'a Vocabulary,
    /// The quantified variables, the outermost first.
    pub bound: Vec<&'a str>,
    /// The event from whose end `always` and `eventually` count.
    now: Variable,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, vocabulary: &'a Vocabulary) -> Parsed<Self> {
        if text.len() > MAX_LENGTH {
            return Err(Mistake::new(0..0, format!("the text is longer than the limit of {MAX_LENGTH} bytes"))
                .suggest("split it into several constraints"));
        }
        Ok(Self { at: Cursor::new(text), vocabulary, bound: Vec::new(), now: Variable::This, depth: 0 })
    }

    pub fn formula(&mut self) -> Parsed<Node> {
        let premise = self.list("or", Node::Any, |parser| parser.list("and", Node::All, Self::unary))?;
        if !self.at.eat("implies") {
            return Ok(premise);
        }
        Ok(Node::Any(vec![premise.negated(), self.nested(Self::formula)?]))
    }

    fn list(
        &mut self,
        separator: &str,
        join: fn(Vec<Node>) -> Node,
        item: impl Fn(&mut Self) -> Parsed<Node>,
    ) -> Parsed<Node> {
        let mut items = self.separated(separator, item)?;
        Ok(if items.len() == 1 { items.remove(0) } else { join(items) })
    }

    fn separated<T>(&mut self, separator: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.at.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn nested(&mut self, inner: fn(&mut Self) -> Parsed<Node>) -> Parsed<Node> {
        if self.depth == MAX_DEPTH {
            let message = format!("the formula nests deeper than the limit of {MAX_DEPTH}");
            return Err(
                Mistake::new(self.at.since(self.at.offset()), message).suggest("split it into several constraints")
            );
        }
        self.depth += 1;
        let node = inner(self);
        self.depth -= 1;
        node
    }

    fn unary(&mut self) -> Parsed<Node> {
        if self.at.eat("not") {
            return Ok(self.nested(Self::unary)?.negated());
        }
        if self.at.eat("(") {
            let inner = self.nested(Self::formula)?;
            return self.at.expect(")").map(|()| inner);
        }
        match ["some", "every", "no", "eventually", "always"].into_iter().find(|word| self.at.eat(word)) {
            Some(quantifier) => self.quantified(quantifier),
            None => self.test(),
        }
    }

    /// Every quantifier reduces to "there exists", with negations and, for the temporal two, a window on the start.
    fn quantified(&mut self, quantifier: &str) -> Parsed<Node> {
        let (outer_now, depth) = (self.now, self.bound.len());
        let mut conditions = Vec::new();
        if matches!(quantifier, "eventually" | "always") {
            let (low, high) = self.bounds()?;
            self.now = Variable::Bound(depth);
            let delay = Sum::of(Quantity::Start(self.now)).plus(-1.0, &Sum::of(Quantity::End(outer_now)));
            conditions.push(delay.clone().compared(AT_LEAST, &Sum::constant(low)));
            conditions.push(delay.compared(AT_MOST, &Sum::constant(high)));
            conditions.extend((outer_now != Variable::This).then_some(Node::Distinct(outer_now, self.now)));
        }
        let name = self.at.name("an event class")?;
        let class = name.resolve("event class", &self.vocabulary.events, |term| term)?.clone();
        if depth == MAX_VARIABLES {
            return Err(Mistake::new(name.span, format!("quantifiers nest deeper than the limit of {MAX_VARIABLES}"))
                .suggest("put parentheses around those that are meant to stand side by side"));
        }
        let universal = matches!(quantifier, "every" | "always");
        let start = self.at.offset();
        if let Some(variable) = self.at.take(verify(cursor::word, |word: &str| !KEYWORDS.contains(&word))) {
            if OPENERS.contains(&variable) || self.bound.contains(&variable) {
                return Err(Mistake::new(self.at.since(start), format!("the name `{variable}` is already in use"))
                    .suggest("give the variable another name"));
            }
            self.at.expect(":")?;
            self.bound.push(variable);
            let body = self.nested(Self::formula)?;
            self.bound.pop();
            conditions.push(if universal { body.negated() } else { body });
        } else if universal || self.at.sees(":") {
            return Err(self.at.expected("a variable", []).suggest(format!("write `{} e: …`", name.text)));
        }
        self.now = outer_now;
        let exists = Node::Exists { class, depth, body: Box::new(Node::All(conditions)) };
        Ok(if universal || quantifier == "no" { exists.negated() } else { exists })
    }

    fn bounds(&mut self) -> Parsed<(f64, f64)> {
        if self.at.eat("within") {
            return Ok((0.0, self.size(Dimension::Duration)?));
        }
        if !self.at.eat("between") {
            let mistake = self.at.expected("time bounds", ["within", "between"]);
            return Err(mistake.suggest("write `within 30 min` or `between 1 h and 2 h`"));
        }
        let start = self.at.offset();
        let low = self.amount(Dimension::Duration)?;
        self.at.expect("and")?;
        let high = self.amount(Dimension::Duration)?;
        self.in_order(low, high, start).map(|()| (low, high))
    }

    fn test(&mut self) -> Parsed<Node> {
        if let Some(relation) = self.relation()? {
            return Ok(relation);
        }
        let start = self.at;
        let of = self.owner()?;
        if self.at.eat("local") {
            return Ok(Node::LocalTime { of, window: self.window()? });
        }
        if self.at.eat("looks") {
            self.at.expect("like")?;
            return Ok(Node::LooksLike { of, prompts: self.separated(",", Self::string)? });
        }
        if let Ok(name) = self.at.name("a descriptor type") {
            if self.at.eat("is") {
                let negated = self.at.eat("not");
                let any = self.list(",", Node::Any, |parser| {
                    parser.value(&name).map(|(kind, value)| Node::Is { of, kind, value })
                })?;
                return Ok(if negated { any.negated() } else { any });
            }
            if self.at.eat("mentions") {
                let descriptor = self.descriptor(&name)?;
                if descriptor.range != Range::Text {
                    return Err(Self::misused(&name, descriptor));
                }
                let given = self.separated(",", Self::string)?.iter().map(|phrase| unaccented(phrase)).collect_vec();
                let synonyms = given.iter().filter_map(|phrase| self.vocabulary.synonyms.get(phrase)).flatten();
                let phrases = given.iter().chain(synonyms).unique().cloned().collect();
                return Ok(Node::Mentions { of, kind: descriptor.term.clone(), phrases });
            }
        }
        self.at = start;
        self.comparison()
    }

    /// A relation between two events; `None`, with nothing consumed, where the next words are not one.
    fn relation(&mut self) -> Parsed<Option<Node>> {
        let mut ahead = self.at;
        let Some(first) = ahead.take(cursor::word) else { return Ok(None) };
        let allen = Allen::VARIANTS.iter().copied().find(|relation| {
            let name: &str = relation.into();
            ahead.eat_all(name.split('-'))
                || name.split_once('-').is_some_and(|(verb, by)| ahead.eat_all([verb, "-", by]))
        });
        let near = allen.is_none() && ahead.eat("near");
        if allen.is_none() && !near && !ahead.eat("inside") {
            if self.lookup(first).is_none() || ahead.sees(".") {
                return Ok(None);
            }
            let names = Allen::VARIANTS.iter().map(Into::into).chain(["near", "inside"]);
            let advice = format!("write, for example, `{first} before …` or `{first}.duration`");
            return Err(ahead.expected("a relation", names).suggest(advice));
        }
        let left = self.variable()?;
        self.at = ahead;
        let right = self.variable()?;
        let mut within = |dimension, default| if self.at.eat("within") { self.size(dimension) } else { Ok(default) };
        Ok(Some(match allen {
            Some(relation) => Node::Allen { left, relation, right, tolerance: within(Dimension::Duration, 0.0)? },
            None if near => Sum::of(Quantity::Distance(left, right))
                .compared(AT_MOST, &Sum::constant(within(Dimension::Length, NEAR.0)?)),
            None => Node::Inside(left, right),
        }))
    }

    fn window(&mut self) -> Parsed<Window> {
        self.at.expect("time")?;
        self.at.expect("between")?;
        let start = self.at.offset();
        let opens = self.clock()?;
        self.at.expect("and")?;
        Window::new(opens, self.clock()?).ok_or_else(|| {
            Mistake::new(self.at.since(start), "the window is empty").suggest("the whole day is `00:00 and 24:00`")
        })
    }

    fn clock(&mut self) -> Parsed<f64> {
        let start = self.at.offset();
        match self.at.take(cursor::clock) {
            Some((hour @ 0..24, minute @ 0..60) | (hour @ 24, minute @ 0)) => Ok((hour * 3600 + minute * 60) as f64),
            Some(_) => Err(Mistake::new(self.at.since(start), "no such time of day")),
            None => Err(self.at.expected("a time of day", [])),
        }
        .map_err(|mistake| mistake.suggest("write HH:MM, from 00:00 to 24:00"))
    }

    fn string(&mut self) -> Parsed<String> {
        let start = self.at.offset();
        match self.at.take(cursor::string) {
            Some(text) if text.trim().is_empty() => Err(Mistake::new(self.at.since(start), "the string is empty")),
            Some(text) => Ok(text),
            None if self.at.sees("'") || self.at.sees("\"") => {
                Err(Mistake::new(start..start + 1, "the string is not closed, or has an unknown escape")
                    .suggest(r#"end it with the same quote; the escapes are \', \" and \\"#))
            }
            None => Err(self.at.expected("a string", []).suggest("put it in straight quotes, 'like this'")),
        }
    }
}
