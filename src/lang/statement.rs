//! The two things an ontology says in the language: constraints on events and rules between descriptors.

use super::{
    Dimension, Formula, Mistake, Vocabulary,
    cursor::Parsed,
    parser::{KEYWORDS, Parser},
};
use crate::model::Term;

/// A formula about an event, and how much it counts.
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    /// The source text.
    pub text: String,
    /// What should hold.
    pub formula: Formula,
    /// How much it counts when true.
    pub weight: f64,
    /// How much it counts when false.
    pub against: f64,
}

impl Constraint {
    /// Parses `FORMULA [weight N] [against N]`.
    pub fn parse(text: &str, vocabulary: &Vocabulary) -> Result<Self, Mistake> {
        let mut parser = Parser::new(text, vocabulary)?;
        let formula = Formula(parser.formula()?);
        let weight = parser.option("weight", 1.0)?;
        let against = parser.option("against", weight)?;
        if parser.at.sees("->") {
            return Err(parser.at.expected("the end", []).suggest("`->` is for rules; a constraint says `implies`"));
        }
        parser.finish().map(|()| Self { text: text.into(), formula, weight, against })
    }
}

/// What follows from a rule's premise. The terms are a descriptor type and its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Conclusion {
    /// The descriptor holds.
    Derive(Term, Term),
    /// The descriptor does not hold.
    Deny(Term, Term),
    /// The descriptor is to be dropped.
    Remove(Term, Term),
    /// The premise's tests cannot hold together.
    False,
}

/// An entailment between descriptors.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// The source text.
    pub text: String,
    /// When the rule applies.
    pub premise: Formula,
    /// What follows.
    pub conclusion: Conclusion,
    /// The share of the premise's confidence that the conclusion gets, above 0 and up to 1.
    pub strength: f64,
}

impl Rule {
    /// Parses `FORMULA -> CONCLUSION [strength N]`.
    pub fn parse(text: &str, vocabulary: &Vocabulary) -> Result<Self, Mistake> {
        let mut parser = Parser::new(text, vocabulary)?;
        let premise = Formula(parser.formula()?);
        let premise_span = parser.at.since(0);
        parser.at.expect("->").map_err(|mistake| mistake.suggest("a rule is `PREMISE -> CONCLUSION`"))?;
        let conclusion = parser.conclusion()?;
        if conclusion == Conclusion::False && premise.tests().is_empty() {
            return Err(Mistake::new(premise_span, "the contradiction names no descriptor that could give way")
                .suggest("include a test such as `TYPE is VALUE`"));
        }
        let start = parser.at.offset();
        let strength = parser.option("strength", 1.0)?;
        if strength == 0.0 || strength > 1.0 {
            return Err(Mistake::new(parser.at.since(start), "the strength is out of range")
                .suggest("use a number above 0 and up to 1"));
        }
        parser.finish().map(|()| Self { text: text.into(), premise, conclusion, strength })
    }
}

impl Parser<'_> {
    fn conclusion(&mut self) -> Parsed<Conclusion> {
        if self.at.eat("false") {
            return Ok(Conclusion::False);
        }
        let remove = self.at.eat("remove");
        let denied = !remove && self.at.eat("not");
        let name = self.at.name("a conclusion")?;
        self.descriptor(&name)?;
        self.at.expect("is")?;
        let denied = denied || (!remove && self.at.eat("not"));
        let (kind, value) = self.value(&name)?;
        Ok(match (remove, denied) {
            (true, _) => Conclusion::Remove(kind, value),
            (_, true) => Conclusion::Deny(kind, value),
            _ => Conclusion::Derive(kind, value),
        })
    }

    fn option(&mut self, keyword: &str, default: f64) -> Parsed<f64> {
        if self.at.eat(keyword) { self.size(Dimension::Plain) } else { Ok(default) }
    }

    fn finish(&self) -> Parsed<()> {
        if self.at.rest().is_empty() {
            return Ok(());
        }
        let misspelt = KEYWORDS.iter().copied().filter(|keyword| !self.at.sees(keyword));
        Err(self
            .at
            .expected("the end", misspelt)
            .suggest("join tests with `and` or `or`, and put numeric options last"))
    }
}
