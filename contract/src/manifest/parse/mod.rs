//! From a document to typed parts.
//!
//! The first fault is the one reported, so the order of reads here is part of the format. That includes
//! the order of the fields in a struct expression.

mod cell;
mod edge;
mod effect;
mod port;
mod question;

pub(crate) use port::{input_ports, output_ports};

use super::{Budgets, CONTRACT, Expression, Parts, Ports, limits};
use crate::expr::Language;
use crate::field::{Field, Object};
use crate::names::is_id;
use crate::{Error, ErrorCode, Result, Text, Value, expr};

/// The longest `kind` or `type` that is quoted back as unknown.
const KIND_UNITS: usize = 16;

/// Whether the normal form of a document is sure to be within the limits too. It only spells out short forms and
/// defaults, which adds one level and does not treble the size.
pub(super) fn is_far_from_limits(document: &Value) -> bool {
    document.is_surely_within(limits::MANIFEST_BYTES / 3, limits::JSON_DEPTH - 1)
}

pub(super) fn manifest(document: &Value, is_far_from_limits: bool) -> Result<Parts> {
    let top = Field::root(document, &"manifest").object()?;
    check_counts(&top)?;
    if !is_far_from_limits {
        check_size(document)?;
    }
    top.allow(&["contract", "key", "name", "budgets", "cells", "edges", "note", "interface"])?;
    check_contract(top.required("contract")?)?;
    // Messages about budgets and the interface leave out `manifest.`.
    Ok(Parts {
        key: key(top.required("key")?)?,
        name: top.required("name")?.text(limits::NAME_UNITS)?,
        budgets: top
            .read("budgets", |field| budgets(Field::root(field.value, &"budgets")))?
            .unwrap_or_default(),
        cells: top.required("cells")?.items(cell::cell)?,
        edges: top.read("edges", |field| field.items(edge::edge))?.unwrap_or_default(),
        note: top.read("note", |field| field.text(limits::NOTE_UNITS))?,
        interface: top.read("interface", |field| edge::interface(Field::root(field.value, &"interface")))?,
    })
}

pub(super) fn check_size(document: &Value) -> Result<()> {
    let measures = document.measures();
    if measures.depth > limits::JSON_DEPTH {
        Err(Error::new(ErrorCode::BudgetExhausted, format!("JSON depth exceeds {}", limits::JSON_DEPTH)))
    } else if measures.size > limits::MANIFEST_BYTES {
        Err(Error::new(ErrorCode::BudgetExhausted, "manifest bytes"))
    } else {
        Ok(())
    }
}

fn check_counts(top: &Object<'_>) -> Result<()> {
    let cells = top.required("cells")?.list()?.len();
    let edges = top.read("edges", Field::list)?.map_or(0, |edges| edges.len());
    if cells > limits::CELLS {
        top.fail(format_args!(".cells exceeds {}", limits::CELLS))
    } else if edges > limits::EDGES {
        top.fail(format_args!(".edges exceeds {}", limits::EDGES))
    } else {
        Ok(())
    }
}

fn check_contract(field: Field<'_>) -> Result<()> {
    match field.label()?.as_str() {
        CONTRACT => Ok(()),
        other => field.fail(format_args!(r#" must be "{CONTRACT}" (got "{other}")"#)),
    }
}

fn key(field: Field<'_>) -> Result<Text> {
    let key = field.label()?;
    if key.strip_prefix("organism:").is_some_and(is_id) {
        Ok(key)
    } else {
        field.fail(r#" must match "organism:<kebab-key>""#)
    }
}

fn budgets(field: Field<'_>) -> Result<Budgets> {
    let given = field.closed(&[
        "maxSteps",
        "maxAgentCalls",
        "maxWork",
        "maxContextBytes",
        "maxOutputBytes",
        "maxDepth",
    ])?;
    let count = |key, range| given.read(key, |field| field.integer::<u64>(range));
    let size = |key, range| given.read(key, |field| field.integer::<usize>(range));
    let default = Budgets::default();
    Ok(Budgets {
        max_steps: count("maxSteps", limits::MAX_STEPS)?.unwrap_or(default.max_steps),
        max_agent_calls: count("maxAgentCalls", limits::MAX_AGENT_CALLS)?.unwrap_or(default.max_agent_calls),
        max_work: count("maxWork", limits::MAX_WORK)?.unwrap_or(default.max_work),
        max_context_bytes: size("maxContextBytes", limits::MAX_BYTES)?.unwrap_or(default.max_context_bytes),
        max_output_bytes: size("maxOutputBytes", limits::MAX_BYTES)?.unwrap_or(default.max_output_bytes),
        max_depth: size("maxDepth", limits::MAX_DEPTH)?.unwrap_or(default.max_depth),
    })
}

/// The program in an envelope, not yet checked.
fn envelope(field: Field<'_>) -> Result<Expression> {
    let envelope = field.closed(&["contract", "program"])?;
    let Some(language) =
        envelope.map.get("contract").and_then(Value::as_str).and_then(Language::from_contract)
    else {
        // A `spawn` cell records this wording, so it cannot name both languages.
        return field.fail(format_args!(r#".contract must be "{}""#, expr::CONTRACT));
    };
    Ok(Expression::new(language, envelope.required("program")?.value.clone()))
}

/// The static check of the program in the envelope `field`.
fn check_program(field: Field<'_>, expression: &Expression, names: &[&str]) -> Result<()> {
    expression
        .language()
        .check(expression.program(), names)
        .or_else(|error| field.fail(format_args!(".program: {error}")))
}

/// The checked program in an envelope.
fn program(field: Field<'_>, names: &[&str]) -> Result<Expression> {
    let program = envelope(field)?;
    check_program(field, &program, names)?;
    Ok(program)
}

fn names(ports: &Ports) -> Vec<&str> {
    ports.names().map(Text::as_str).collect()
}
