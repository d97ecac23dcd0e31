//! What clauses must keep to beyond the grammar.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use algal_contract::Text;
use text_size::TextRange;

use crate::limits::{MAX_ARITY, MAX_BODY, MAX_RULES};
use crate::problem::shortened;
use crate::tree::{Clause, Literal, TermKind};
use crate::{PROOF_FIELD, Problem, ProblemKind, names};

pub(crate) fn clauses(clauses: &[Clause], problems: &mut Vec<Problem>) {
    let (queries, rules): (Vec<&Clause>, Vec<&Clause>) = clauses.iter().partition(|it| it.head.is_none());
    for clause in clauses {
        problems.extend(clause.literals().filter_map(too_many_terms));
        problems.extend(lookalikes(clause.variables()));
        match &clause.head {
            Some(head) => rule(head, &clause.body, problems),
            None => query(&clause.body, problems),
        }
    }
    problems.extend(arities(clauses));
    if let Some(excess) = rules.iter().filter(|rule| !rule.body.is_empty()).nth(MAX_RULES) {
        let problem = too_many(excess.range, "rules", MAX_RULES);
        problems.push(problem.help("rules that differ only in their atoms can be one rule, over facts"));
    }
    problems.extend(queries.iter().skip(1).map(|second| {
        Problem::new(ProblemKind::QueryCount, second.range, "a file has only one query")
            .related(queries[0].range, "the first is here")
            .help("put each query in a file of its own")
    }));
}

pub(crate) fn literal_alone(literal: &Literal, problems: &mut Vec<Problem>) {
    problems.extend(too_many_terms(literal));
    problems.extend(lookalikes(literal.variables()));
}

fn rule(head: &Literal, body: &[Literal], problems: &mut Vec<Problem>) {
    if body.is_empty() {
        let problem = Problem::new(ProblemKind::Fact, head.range, "a fact cannot stand among the rules");
        problems.push(
            problem.help("put it in the snapshot, where it has a source, or give it a body after `:-`"),
        );
        return;
    }
    if let Some(excess) = body.get(MAX_BODY) {
        let problem = too_many(excess.range, "literals in one body", MAX_BODY);
        problems.push(problem.help("move some of them into a rule of their own"));
    }
    // A variable that differs only in case is reported as that.
    let mut bound: BTreeSet<Text> =
        body.iter().flat_map(Literal::variables).map(|(name, _)| names::id(name)).collect();
    for term in &head.terms {
        let message = match &term.kind {
            TermKind::Fresh => "`_` cannot stand in a rule's head".to_owned(),
            TermKind::Variable(name) if bound.insert(names::id(name)) => {
                format!("the variable `{}` is in this rule's head, but not in its body", shortened(name))
            }
            TermKind::Variable(_) | TermKind::Atom(_) => continue,
        };
        let help =
            "only the body can give a variable its values; an atom is in lower case or in double quotes";
        problems.push(Problem::new(ProblemKind::UnsafeVariable, term.range, message).help(help));
    }
}

fn query(body: &[Literal], problems: &mut Vec<Problem>) {
    if let Some(second) = body.get(1) {
        let problem = Problem::new(ProblemKind::Unexpected, second.range, "a query is one literal");
        problems.push(problem.help("make these the body of a rule, and ask for its head"));
    }
    let mut variables = body.iter().flat_map(Literal::variables);
    if let Some((name, range)) = variables.find(|(name, _)| name.eq_ignore_ascii_case(PROOF_FIELD)) {
        let message = format!("a query's variable cannot be called `{name}`");
        let help = "the variables name the fields of a row, and every row has a `proof` already";
        problems.push(Problem::new(ProblemKind::InvalidName, range, message).help(help));
    }
}

fn too_many_terms(literal: &Literal) -> Option<Problem> {
    let problem = too_many(literal.terms.get(MAX_ARITY)?.range, "terms in one literal", MAX_ARITY);
    Some(problem.help("split the relation in two that share a key"))
}

fn too_many(range: TextRange, of: &str, most: usize) -> Problem {
    Problem::new(ProblemKind::Limit, range, format!("too many {of}: the limit is {most}"))
}

/// Ids are in lower case, so these would become one variable.
fn lookalikes<'c>(variables: impl Iterator<Item = (&'c Text, TextRange)>) -> Vec<Problem> {
    let mut first_of_id = BTreeMap::new();
    let mut seen = BTreeSet::new();
    let clash = |(name, range): (&'c Text, TextRange)| {
        let (first, first_range) = *first_of_id.entry(names::id(name)).or_insert((name, range));
        (first != name).then(|| {
            let [name, shown] = [name, first].map(|it| shortened(it));
            let message = format!("the variables `{shown}` and `{name}` are too alike to tell apart");
            Problem::new(ProblemKind::DuplicateName, range, message)
                .related(first_range, "the other is here")
                .help(format!("both have the id `{}`: spell them the same, or rename one", names::id(&shown)))
                .offer(first.as_str())
        })
    };
    variables.filter(|(name, _)| seen.insert(*name)).filter_map(clash).collect()
}

fn arities(clauses: &[Clause]) -> Vec<Problem> {
    let terms = |literal: &Literal| match literal.terms.len() {
        0 => "no terms".to_owned(),
        1 => "1 term".to_owned(),
        count => format!("{count} terms"),
    };
    let mut first_uses: BTreeMap<&Text, &Literal> = BTreeMap::new();
    let mut problems = Vec::new();
    for literal in clauses.iter().flat_map(Clause::literals) {
        match first_uses.entry(&literal.relation) {
            Entry::Vacant(entry) => _ = entry.insert(literal),
            Entry::Occupied(entry) if entry.get().terms.len() != literal.terms.len() => {
                let (first, relation) = (entry.get(), shortened(&literal.relation));
                let message =
                    format!("`{relation}` has {} here, but {} before", terms(literal), terms(first));
                let problem = Problem::new(ProblemKind::WrongArity, literal.range, message)
                    .related(first.range, format!("it has {} here", terms(first)));
                problems.push(
                    problem
                        .help("a relation has one number of terms; write `_` for one that does not matter"),
                );
            }
            Entry::Occupied(_) => {}
        }
    }
    problems
}
