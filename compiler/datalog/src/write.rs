//! The parts of a JSON program, in the notation.

use algal_contract::Value;

use crate::names::UNNAMED;

/// A rule `{head, body}` on one line, with its full stop. `None` if it has another shape.
pub fn write_rule(rule: &Value) -> Option<String> {
    let (head, body) = (rule.get("head")?, rule.get("body")?.as_list()?);
    let whole: Vec<&Value> = std::iter::once(head).chain(body.iter()).collect();
    let body: Vec<String> = body.iter().map(|it| literal_among(it, &whole)).collect::<Option<_>>()?;
    Some(format!("{} :- {}.", literal_among(head, &whole)?, body.join(", ")))
}

/// A literal `{relation, terms}`. `None` if it has another shape.
pub fn write_literal(literal: &Value) -> Option<String> {
    literal_among(literal, &[literal])
}

/// A relation's id with atoms, such as `depends_on("web", "billing")`. A text always has its quotes, so that it cannot
/// be taken for a variable or a number.
pub fn write_tuple<'v>(relation: &str, tuple: impl IntoIterator<Item = &'v Value>) -> String {
    applied(relation, &tuple.into_iter().map(Value::canonical).collect::<Vec<_>>())
}

/// A relation's id.
pub fn write_relation(id: &str) -> String {
    id.replace('-', "_")
}

fn write_variable(id: &str) -> String {
    let mut name = id.replace('-', "_");
    if let Some(first) = name.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    name
}

fn literal_among(literal: &Value, clause: &[&Value]) -> Option<String> {
    let uses = |term: &Value| {
        let lists = clause.iter().filter_map(|literal| literal.get("terms")?.as_list());
        lists.flat_map(|terms| terms.iter()).filter(|other| *other == term).count()
    };
    let term = |term: &Value| match term.get("var").and_then(Value::as_str) {
        Some(id) if is_fresh(id) && uses(term) == 1 => "_".to_owned(),
        Some(id) => write_variable(id),
        None => term.canonical(),
    };
    let terms: Vec<String> = literal.get("terms")?.as_list()?.iter().map(term).collect();
    Some(applied(literal.get("relation")?.as_str()?, &terms))
}

fn is_fresh(id: &str) -> bool {
    id.split_once('-').is_some_and(|(start, number)| start == UNNAMED && number.parse::<usize>().is_ok())
}

fn applied(relation: &str, terms: &[String]) -> String {
    let relation = write_relation(relation);
    if terms.is_empty() { relation } else { format!("{relation}({})", terms.join(", ")) }
}
