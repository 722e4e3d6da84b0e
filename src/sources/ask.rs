//! Turns a source's query for one set of inputs into a query for a whole batch, and runs it.

use super::{online::Online, triples::Triples};
use crate::{graph::terms, model, sparql::parse_query};
use anyhow::{Result, bail};
use oxigraph::{
    model::{Literal, Term, Variable},
    sparql::{
        QueryResults, QuerySolution, SparqlEvaluator,
        results::{QueryResultsFormat, QueryResultsParser, SliceQueryResultsParserOutput},
    },
};
use spargebra::{
    Query,
    algebra::{GraphPattern, QueryDataset},
    term::GroundTerm,
};

/// The variable that holds a feature found by the planner's indexes.
pub const FEATURE: &str = "feature";
/// Numbers the rows of a batch.
const ROW: &str = "photoloreRow";
/// More solutions than this for each row of a batch are a runaway query.
const MOST_SOLUTIONS: usize = 1_000;

/// The values of a source's variables for one asking.
pub type Row = Vec<GroundTerm>;

/// The solutions for one row, as each variable with each of its values.
#[derive(Debug, Default)]
pub struct Answer(pub Vec<(Variable, Term)>);

impl Answer {
    /// The distinct values of a variable, sorted.
    pub fn values(&self, variable: &str) -> Vec<&Term> {
        let mut values: Vec<_> = self.of(variable).collect();
        values.sort_by_key(|term| terms::text(term));
        values.dedup();
        values
    }

    /// The first value of a variable, as text.
    pub fn text(&self, variable: &str) -> Option<&str> {
        self.of(variable).map(terms::text).min()
    }

    fn of<'a>(&'a self, variable: &str) -> impl Iterator<Item = &'a Term> {
        self.0.iter().filter(move |(name, _)| name.as_str() == variable).map(|(_, term)| term)
    }
}

/// A source's SELECT query.
#[derive(Debug)]
pub struct Question {
    /// As written. The parser gives aggregates, paths and blank nodes other names in each run.
    pub text: String,
    /// Its `FROM` clauses, which only an endpoint heeds.
    dataset: Option<QueryDataset>,
    pattern: GraphPattern,
    selected: Vec<Variable>,
    /// The variables that the planner binds, in the order of a [`Row`].
    pub bound: Vec<Variable>,
}

impl Question {
    /// Only the inputs that the query mentions are bound, so that stops which differ in the others share an answer.
    pub fn new(text: &str, inputs: &[model::Term]) -> Result<Self> {
        let Query::Select { dataset, pattern, .. } = parse_query(text)? else { bail!("it is not a SELECT query") };
        let mut selected = Vec::new();
        pattern.on_in_scope_variable(|variable| selected.push(variable.clone()));
        let written = pattern.to_string();
        let mentioned: Vec<&str> = written
            .split('?')
            .skip(1)
            .filter_map(|rest| rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next())
            .collect();
        let mut names = vec![FEATURE];
        for input in inputs {
            names.push(input.name());
            if input.name() == "position" {
                names.extend(["latitude", "longitude"]);
            }
        }
        let bound =
            names.into_iter().filter(|name| mentioned.contains(name)).map(Variable::new).collect::<Result<_, _>>()?;
        Ok(Self { text: text.into(), dataset, pattern, selected, bound })
    }

    pub fn selects(&self, name: &str) -> bool {
        self.selected.iter().any(|variable| variable.as_str() == name)
    }

    /// What tells one asking from every other, of this query or any.
    pub fn key(&self, row: &Row) -> String {
        row.iter().fold(self.text.clone(), |key, value| format!("{key} {value}"))
    }

    /// Whether it has a `LIMIT` or an `OFFSET`.
    pub fn is_limited(&self) -> bool {
        matches!(self.pattern, GraphPattern::Slice { .. })
    }

    pub fn binds(&self, name: &str) -> bool {
        self.bound.iter().any(|variable| variable.as_str() == name)
    }

    /// Answers the rows from data in memory.
    ///
    /// A plain join with `VALUES` slows down hundreds of times beyond a thousand rows; `LATERAL` does not.
    pub fn ask_data(&self, rows: &[Row], data: &Triples, evaluator: SparqlEvaluator) -> Result<Vec<Answer>> {
        let right = rewritten(self.pattern.clone(), &self.bound, &|inner| inner);
        let pattern = GraphPattern::Lateral { left: Box::new(self.values(rows)), right: Box::new(right) };
        let query = evaluator.for_query(self.select(pattern));
        let QueryResults::Solutions(solutions) = query.on_queryable_dataset(data).execute()? else {
            bail!("the query gave no table")
        };
        sorted_out(solutions.map(|solution| Ok(solution?)), rows.len())
    }

    /// Answers the rows from an endpoint, in standard SPARQL.
    pub fn ask_endpoint(&self, rows: &[Row], online: &Online, address: &str) -> Result<Vec<Answer>> {
        let pattern = rewritten(self.pattern.clone(), &[Variable::new_unchecked(ROW)], &|inner| {
            joined(&self.values(rows), inner)
        });
        let query = Query::Select { dataset: self.dataset.clone(), pattern, base_iri: None };
        let reply = online.select(address, &query.to_string())?;
        let SliceQueryResultsParserOutput::Solutions(solutions) =
            QueryResultsParser::from_format(QueryResultsFormat::Json).for_slice(&reply)?
        else {
            bail!("{address} gave no table")
        };
        sorted_out(solutions.map(|solution| Ok(solution?)), rows.len())
    }

    fn values(&self, rows: &[Row]) -> GraphPattern {
        let numbered =
            |(number, row): (i64, &Row)| row.iter().cloned().chain([Literal::from(number).into()]).map(Some).collect();
        let variables = self.bound.iter().cloned().chain([Variable::new_unchecked(ROW)]).collect();
        GraphPattern::Values { variables, bindings: (0..).zip(rows).map(numbered).collect() }
    }

    fn select(&self, inner: GraphPattern) -> Query {
        let variables = self.selected.iter().cloned().chain([Variable::new_unchecked(ROW)]).collect();
        Query::Select {
            dataset: None,
            pattern: GraphPattern::Project { inner: Box::new(inner), variables },
            base_iri: None,
        }
    }
}

/// The query with more variables in its projection, which lets them in and out, and with its body changed.
fn rewritten(pattern: GraphPattern, more: &[Variable], body: &dyn Fn(GraphPattern) -> GraphPattern) -> GraphPattern {
    let within = |inner: Box<GraphPattern>| Box::new(rewritten(*inner, more, body));
    match pattern {
        GraphPattern::Slice { inner, start, length } => GraphPattern::Slice { inner: within(inner), start, length },
        GraphPattern::Distinct { inner } => GraphPattern::Distinct { inner: within(inner) },
        GraphPattern::Reduced { inner } => GraphPattern::Reduced { inner: within(inner) },
        GraphPattern::Project { inner, mut variables } => {
            variables.extend(more.iter().filter(|variable| !variables.contains(variable)).cloned().collect::<Vec<_>>());
            GraphPattern::Project { inner: Box::new(body(*inner)), variables }
        }
        other => other,
    }
}

/// Joins the values in at the start of the group, where its filters and bindings can see them.
fn joined(values: &GraphPattern, pattern: GraphPattern) -> GraphPattern {
    let within = |inner: Box<GraphPattern>| Box::new(joined(values, *inner));
    match pattern {
        GraphPattern::Filter { expr, inner } => GraphPattern::Filter { expr, inner: within(inner) },
        GraphPattern::OrderBy { inner, expression } => GraphPattern::OrderBy { inner: within(inner), expression },
        GraphPattern::Extend { inner, variable, expression } => {
            GraphPattern::Extend { inner: within(inner), variable, expression }
        }
        GraphPattern::LeftJoin { left, right, expression } => {
            GraphPattern::LeftJoin { left: within(left), right, expression }
        }
        GraphPattern::Join { left, right } => GraphPattern::Join { left: within(left), right },
        GraphPattern::Minus { left, right } => GraphPattern::Minus { left: within(left), right },
        GraphPattern::Union { left, right } => GraphPattern::Union { left: within(left), right: within(right) },
        GraphPattern::Graph { name, inner } => GraphPattern::Graph { name, inner: within(inner) },
        GraphPattern::Group { inner, mut variables, aggregates } => {
            variables.push(Variable::new_unchecked(ROW));
            GraphPattern::Group { inner: within(inner), variables, aggregates }
        }
        other => GraphPattern::Join { left: Box::new(values.clone()), right: Box::new(other) },
    }
}

fn sorted_out(solutions: impl Iterator<Item = Result<QuerySolution>>, rows: usize) -> Result<Vec<Answer>> {
    let mut answers: Vec<_> = (0..rows).map(|_| (Answer::default(), 0)).collect();
    for solution in solutions {
        let solution = solution?;
        let row = solution.get(ROW).and_then(|number| terms::text(number).parse::<usize>().ok());
        let Some((answer, count)) = row.and_then(|row| answers.get_mut(row)) else {
            bail!("a solution belongs to no input")
        };
        if *count == MOST_SOLUTIONS {
            bail!("the query gives more than {MOST_SOLUTIONS} solutions for one input");
        }
        *count += 1;
        let values = solution.iter().filter(|(variable, _)| variable.as_str() != ROW);
        answer.0.extend(values.map(|(variable, term)| (variable.clone(), term.clone())));
    }
    Ok(answers.into_iter().map(|(answer, _)| answer).collect())
}
