//! Rules over numbered terms, and the table of OWL 2 RL's.

use super::{
    known::{Ids, Known, TermId},
    lists::Construct,
};
use oxigraph::model::Literal;
use std::rc::Rc;

/// One place of an atom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Term(TermId),
    /// The index of a variable among its rule's.
    Variable(usize),
}

/// A statement that may have variables.
pub type Atom = [Slot; 3];

/// The value of each of a rule's variables, where it has one.
pub type Bindings = [Option<TermId>];

/// What follows wherever a rule's premises hold.
#[derive(Clone, Debug)]
pub enum Conclusion {
    Statements(Vec<Atom>),
    /// The statements contradict each other, as these words say.
    Violation(&'static str),
    /// A rule with these further premises, in which the variables so far have their values.
    Rule(Vec<Atom>, Rc<Conclusion>),
    /// The rules of a construct whose owner is the first variable, and whose list is the second.
    List(Construct),
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: &'static str,
    pub premises: Vec<Atom>,
    pub conclusion: Conclusion,
    pub variables: usize,
    /// The statements from which it was made.
    pub axioms: Vec<Ids>,
}

/// An atom with the values that its variables have.
pub fn bound(atom: Atom, bindings: &Bindings) -> Atom {
    atom.map(|slot| match slot {
        Slot::Variable(at) => bindings[at].map_or(slot, Slot::Term),
        term => term,
    })
}

/// The terms of an atom.
pub fn constants(atom: Atom) -> [Option<TermId>; 3] {
    atom.map(|slot| if let Slot::Term(id) = slot { Some(id) } else { None })
}

/// The statement that an atom is once all its variables have values.
pub fn ground(atom: Atom, bindings: &Bindings) -> Ids {
    constants(bound(atom, bindings)).map(|id| id.expect("every variable has a value"))
}

/// Gives an atom's variables the values that a statement has. False if it does not match.
pub fn unify(atom: Atom, statement: Ids, bindings: &mut Bindings) -> bool {
    atom.into_iter().zip(statement).all(|(slot, id)| match slot {
        Slot::Term(own) => own == id,
        Slot::Variable(at) => *bindings[at].get_or_insert(id) == id,
    })
}

impl Conclusion {
    /// The same with the values that some variables have.
    pub fn bound(&self, bindings: &Bindings) -> Self {
        match self {
            Self::Statements(atoms) => Self::Statements(atoms.iter().map(|&atom| bound(atom, bindings)).collect()),
            other => other.clone(),
        }
    }
}

impl Rule {
    /// The rules of OWL 2 RL.
    pub fn standard(known: &mut Known) -> Vec<Self> {
        let lines = include_str!("rules.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let mut rules: Vec<_> = lines.map(|line| Self::parse(line, known).expect("the rules are valid")).collect();
        rules.extend(Construct::rules(known));
        rules
    }

    fn parse(line: &'static str, known: &mut Known) -> Option<Self> {
        let (name, rest) = line.split_once(": ")?;
        let (premises, conclusion) = rest.split_once(" => ")?;
        let (first, second) = premises.split_once(" | ").map_or((premises, None), |(a, b)| (a, Some(b)));
        let mut variables = Vec::new();
        let mut atoms = |text: &'static str| {
            let mut slot = |word: &'static str| match word {
                "a" => Slot::Term(known.named("rdf:type")),
                "0" | "1" => Slot::Term(known.id(Literal::from(i64::from(word == "1")).into())),
                _ if word.starts_with('?') => {
                    variables.extend((!variables.contains(&word)).then_some(word));
                    Slot::Variable(variables.iter().position(|other| *other == word).unwrap_or_default())
                }
                _ => Slot::Term(known.named(word)),
            };
            let atom = |text: &'static str| text.split(' ').map(&mut slot).collect::<Vec<_>>().try_into().ok();
            text.split(" . ").map(atom).collect::<Option<Vec<Atom>>>()
        };
        let premises = atoms(first)?;
        let mut conclusion = match conclusion.strip_prefix("false ") {
            Some(words) => Conclusion::Violation(words),
            None => Conclusion::Statements(atoms(conclusion)?),
        };
        if let Some(second) = second {
            conclusion = Conclusion::Rule(atoms(second)?, Rc::new(conclusion));
        }
        Some(Self { name, premises, conclusion, variables: variables.len(), axioms: Vec::new() })
    }
}
