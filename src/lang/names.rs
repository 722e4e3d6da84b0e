//! What the names in a formula stand for: descriptor types, their values, and variables.

use super::{
    DescriptorType, Mistake, Range,
    cursor::{self, Name, Parsed},
    formula::Variable,
    parser::{OPENERS, Parser},
};
use crate::model::Term;

impl<'a> Parser<'a> {
    /// The descriptor type called `kind`, and the value of it that comes next.
    pub fn value(&mut self, kind: &Name) -> Parsed<(Term, Term)> {
        let descriptor = self.descriptor(kind)?;
        let Range::Terms(values) = &descriptor.range else { return Err(Self::misused(kind, descriptor)) };
        let value = self.at.name("a value")?.resolve(&format!("{} value", descriptor.term), values, |term| term)?;
        Ok((descriptor.term.clone(), value.clone()))
    }

    pub fn descriptor(&self, name: &Name) -> Parsed<&'a DescriptorType> {
        let descriptors = &self.vocabulary.descriptors;
        name.resolve("descriptor type", descriptors, |descriptor| &descriptor.term).map_err(|mistake| {
            let plain = Mistake::new(mistake.span, mistake.message);
            let is_value =
                |d: &&DescriptorType| matches!(&d.range, Range::Terms(v) if v.iter().any(|v| v.name() == name.text));
            let names = descriptors.iter().map(|descriptor| descriptor.term.name()).chain(OPENERS.iter().copied());
            match descriptors.iter().find(is_value) {
                Some(owner) => plain.suggest(format!("write `{} is {}`", owner.term, name.text)),
                None if OPENERS.contains(&name.text) => {
                    plain.suggest("this word is part of the language, and does not fit here")
                }
                None => plain.respell(name.text, names).suggest(mistake.suggestion.unwrap_or_default()),
            }
        })
    }

    /// The mistake of testing a descriptor type in a way that does not suit its range.
    pub fn misused(name: &Name, descriptor: &DescriptorType) -> Mistake {
        let (holds, test) = match &descriptor.range {
            Range::Terms(_) => ("named values".into(), "is …"),
            Range::Number(dimension) => (dimension.noun(), ">= …"),
            Range::Text => ("text".into(), "mentions '…'"),
        };
        Mistake::new(name.span.clone(), format!("`{}` holds {holds}", name.text))
            .suggest(format!("write `{} {test}`", name.text))
    }

    /// The variable before a dot, or `this` where there is none.
    pub fn owner(&mut self) -> Parsed<Variable> {
        let mut ahead = self.at;
        if ahead.take(cursor::word).is_none() || !ahead.eat(".") {
            return Ok(Variable::This);
        }
        let variable = self.variable()?;
        self.at = ahead;
        Ok(variable)
    }

    pub fn variable(&mut self) -> Parsed<Variable> {
        let name = self.at.name("a variable")?;
        self.lookup(name.text).ok_or_else(|| {
            let mistake = Mistake::new(name.span, format!("unbound variable `{}`", name.text));
            if self.vocabulary.events.iter().any(|class| class.name() == name.text) {
                return mistake.suggest(format!("name one event of the class first: `some {} e: …`", name.text));
            }
            mistake
                .respell(name.text, self.bound.iter().copied().chain(["this", "occasion"]))
                .suggest(format!("bind it first: `some CLASS {}: …`", name.text))
        })
    }

    pub fn lookup(&self, name: &str) -> Option<Variable> {
        match name {
            "this" => Some(Variable::This),
            "occasion" => Some(Variable::Occasion),
            _ => self.bound.iter().position(|bound| *bound == name).map(Variable::Bound),
        }
    }
}
