//! Forward chaining under OWL 2 RL, from the user's statements alone.
//!
//! The story already holds all that the built-in ontologies entail about it, so only a new statement can lead to
//! another. Each is tried once against the rules. An axiom makes a rule, and only then is the story read, as far as
//! that rule needs. The work is therefore in proportion to what the user's axioms touch.

use super::{
    Aligned, PastLimit, Pattern, Statement, datatypes,
    known::{Ids, Known, TermId, Wanted},
    rule::{Atom, Bindings, Conclusion, Rule, Slot, bound, constants, ground, unify},
};
use crate::graph::terms::text;
use anyhow::{Result, ensure};
use itertools::Itertools;
use oxigraph::model::Term;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{collections::VecDeque, rc::Rc};

/// The most statements that may be derived, and the most matches that may be tried for them.
const MOST_STATEMENTS: usize = 3_000_000;
const MOST_STEPS: usize = 30_000_000;
const MOST_VIOLATIONS: usize = 1_000;

/// One use of a rule.
#[derive(Clone)]
pub(super) struct Step {
    pub rule: Rc<Rule>,
    bindings: Box<Bindings>,
}

impl Step {
    /// The statements that it rests on.
    pub fn premises(&self) -> impl Iterator<Item = Ids> {
        let matched = self.rule.premises.iter().map(|&atom| ground(atom, &self.bindings));
        matched.chain(self.rule.axioms.iter().copied()).unique()
    }
}

/// Why a statement is known.
pub(super) enum Basis {
    /// It was given, by what these words name.
    Given(Rc<str>),
    Derived(Step),
}

/// Some statements with all that follows from them.
pub struct Closure {
    pub(super) known: Known,
    pub(super) bases: FxHashMap<Ids, Basis>,
    pub(super) violations: Vec<(&'static str, Step)>,
    /// The sorted premises of those, so that one is not reported from both of its sides.
    reported: FxHashSet<Vec<Ids>>,
    /// Each rule under the terms of each of its premises, with the index of that premise.
    rules: FxHashMap<Wanted, Vec<(Rc<Rule>, usize)>>,
    untried: VecDeque<Ids>,
    new_rules: VecDeque<Rule>,
    steps: usize,
    is_a: TermId,
    thing: TermId,
    same_as: TermId,
}

impl Default for Closure {
    fn default() -> Self {
        let mut known = Known::default();
        let [is_a, thing, same_as] = ["rdf:type", "owl:Thing", "owl:sameAs"].map(|name| known.named(name));
        let new_rules = Rule::standard(&mut known).into();
        let (bases, violations, reported, rules, untried) = Default::default();
        Self { known, bases, violations, reported, rules, untried, new_rules, steps: 0, is_a, thing, same_as }
    }
}

impl Closure {
    /// Adds statements. `origin` names where they are from, for a proof.
    pub fn give(&mut self, origin: &str, statements: impl IntoIterator<Item = Statement>) {
        let origin: Rc<str> = origin.into();
        for statement in statements {
            let ids = statement.map(|term| self.known.id(term));
            if self.known.add(ids) {
                self.bases.insert(ids, Basis::Given(origin.clone()));
                self.untried.push_back(ids);
            }
        }
    }

    /// Adds a story, which must hold all that follows from it and the statements so far.
    pub fn include(&mut self, story: Aligned) -> Result<()> {
        self.complete()?;
        self.known.include(story);
        Ok(())
    }

    /// Derives all that follows.
    pub fn complete(&mut self) -> Result<()> {
        loop {
            if let Some(rule) = self.new_rules.pop_front() {
                self.adopt(rule)?;
            } else if let Some(statement) = self.untried.pop_front() {
                self.try_rules(statement)?;
            } else {
                return Ok(());
            }
        }
    }

    /// The given and derived statements that match a pattern. Those that only the story has are not among them.
    pub fn matching(&self, pattern: Pattern) -> Vec<Statement> {
        let wanted = pattern.map(|term| term.map(|term| self.known.find(term)));
        if wanted.contains(&Some(None)) {
            return Vec::new();
        }
        self.known.added(wanted.map(Option::flatten)).map(|ids| self.known.statement(ids)).collect()
    }

    /// The given and derived statements that the story lacks, without those that tell nobody anything.
    pub fn additions(&mut self) -> Result<impl Iterator<Item = Statement>> {
        let schema = ["rdfs:subClassOf", "rdfs:subPropertyOf", "rdfs:domain", "rdfs:range", "owl:equivalentClass"];
        let schema =
            schema.into_iter().chain(["owl:equivalentProperty"]).map(|name| self.known.named(name)).collect_vec();
        let mut kept = Vec::new();
        for ids @ [subject, predicate, object] in self.known.added([None; 3]).collect_vec() {
            let is_blank = |id| self.known.term(id).is_blank_node();
            let is_trivial = match schema.contains(&predicate) {
                true => subject == object || object == self.thing || is_blank(subject) || is_blank(object),
                false => predicate == self.is_a && is_blank(object),
            };
            let is_rdf = !self.known.term(subject).is_literal() && self.known.term(predicate).is_named_node();
            if is_rdf && (!is_trivial || matches!(self.bases[&ids], Basis::Given(_))) && !self.known.is_told(ids)? {
                kept.push(ids);
            }
        }
        Ok(kept.into_iter().map(|ids| self.known.statement(ids)))
    }

    /// Applies a new rule to all that is known, and keeps it for the statements to come.
    fn adopt(&mut self, mut rule: Rule) -> Result<()> {
        let is_of_anything = |atom: &Atom| atom[1..] == [Slot::Term(self.is_a), Slot::Term(self.thing)];
        let others = rule.premises.iter().filter(|atom| !is_of_anything(atom)).flatten().copied().collect_vec();
        rule.premises.retain(|atom| !(is_of_anything(atom) && others.contains(&atom[0])));
        if let Conclusion::Statements(atoms) = &mut rule.conclusion {
            atoms.retain(|atom| !is_of_anything(atom) && !rule.premises.contains(atom));
            if atoms.is_empty() {
                return Ok(());
            }
        }
        let rule = Rc::new(rule);
        for (at, &premise) in rule.premises.iter().enumerate() {
            self.rules.entry(constants(premise)).or_default().push((rule.clone(), at));
        }
        // With the smallest first, one premise that nothing matches spares reading the others.
        let sizes: Vec<_> = rule.premises.iter().map(|&atom| self.size(atom)).try_collect()?;
        let open = rule.premises.iter().copied().zip(sizes).sorted_by_key(|(_, size)| *size);
        self.join(&rule, &open.map(|(atom, _)| atom).collect_vec(), vec![None; rule.variables].into())
    }

    fn size(&mut self, atom: Atom) -> Result<usize> {
        if self.tests_datatype(atom) { Ok(usize::MAX) } else { self.known.size(constants(atom)) }
    }

    /// Whether an atom asks for a literal's datatype, which can be tested but not listed.
    fn tests_datatype(&self, atom: Atom) -> bool {
        matches!(constants(atom), [None, Some(predicate), Some(class)]
            if predicate == self.is_a && datatypes::is_datatype(text(self.known.term(class))))
    }

    fn try_rules(&mut self, statement: Ids) -> Result<()> {
        for mask in 1..8 {
            let wanted = std::array::from_fn(|at| (mask >> at & 1 == 1).then_some(statement[at]));
            for (rule, at) in self.rules.get(&wanted).cloned().unwrap_or_default() {
                let mut bindings: Box<Bindings> = vec![None; rule.variables].into();
                if unify(rule.premises[at], statement, &mut bindings) {
                    self.join(&rule, &[&rule.premises[..at], &rule.premises[at + 1..]].concat(), bindings)?;
                }
            }
        }
        Ok(())
    }

    /// Concludes from every way in which the open premises hold.
    fn join(&mut self, rule: &Rc<Rule>, open: &[Atom], bindings: Box<Bindings>) -> Result<()> {
        self.steps += 1;
        ensure!(
            self.steps <= MOST_STEPS,
            PastLimit(format!("the axioms need more than the limit of {MOST_STEPS} steps of reasoning"))
        );
        let is_first = bindings.iter().all(Option::is_none);
        let cost = |&atom: &Atom| {
            let now = bound(atom, &bindings);
            (self.tests_datatype(now), now == atom, constants(now).iter().filter(|id| id.is_none()).count())
        };
        let next = if is_first { (!open.is_empty()).then_some(0) } else { open.iter().map(cost).position_min() };
        let Some(next) = next else { return self.conclude(Step { rule: rule.clone(), bindings }) };
        let rest = [&open[..next], &open[next + 1..]].concat();
        for statement in self.known.matching(constants(bound(open[next], &bindings)))? {
            let mut more = bindings.clone();
            if unify(open[next], statement, &mut more) {
                stacker::maybe_grow(64 << 10, 1 << 20, || self.join(rule, &rest, more))?;
            }
        }
        Ok(())
    }

    fn conclude(&mut self, step: Step) -> Result<()> {
        let Step { rule, bindings } = &step;
        match &rule.conclusion {
            Conclusion::Statements(atoms) => {
                atoms.iter().try_for_each(|&atom| self.derive(ground(atom, bindings), &step))?;
            }
            Conclusion::Violation(words) => self.report(words, &step),
            Conclusion::Rule(premises, conclusion) => self.new_rules.push_back(Rule {
                premises: premises.iter().map(|&atom| bound(atom, bindings)).collect(),
                conclusion: conclusion.bound(bindings),
                axioms: step.premises().collect(),
                ..**rule
            }),
            Conclusion::List(construct) => {
                let [owner, _, list] = ground(rule.premises[0], bindings);
                self.new_rules.extend(construct.expand(
                    owner,
                    list,
                    &step.premises().collect_vec(),
                    &mut self.known,
                )?);
            }
        }
        Ok(())
    }

    fn derive(&mut self, statement: Ids, step: &Step) -> Result<()> {
        let [subject, predicate, object] = statement;
        match (self.known.term(subject), self.known.term(object)) {
            (Term::Literal(a), Term::Literal(b)) if predicate == self.same_as => {
                if !datatypes::are_same(a, b) {
                    self.report("a property that may have one value has two", step);
                }
            }
            (a, b) if predicate == self.same_as && (subject == object || a.is_literal() || b.is_literal()) => {}
            _ if self.known.fits_datatype(statement) == Some(false) => {
                self.report("a value is not of the datatype that it must have", step);
            }
            _ => {
                if self.known.holds(statement)? {
                    return Ok(());
                }
                let name = step.rule.name;
                let limit = || {
                    format!("the axioms give more than the limit of {MOST_STATEMENTS} statements, the last by {name}")
                };
                ensure!(self.bases.len() < MOST_STATEMENTS, PastLimit(limit()));
                self.known.add(statement);
                self.bases.insert(statement, Basis::Derived(step.clone()));
                self.untried.push_back(statement);
            }
        }
        Ok(())
    }

    fn report(&mut self, words: &'static str, step: &Step) {
        let matched = step.rule.premises.iter().map(|&atom| ground(atom, &step.bindings));
        if self.violations.len() < MOST_VIOLATIONS && self.reported.insert(matched.sorted().collect()) {
            self.violations.push((words, step.clone()));
        }
    }
}
