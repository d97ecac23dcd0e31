//! Expressions that passed a limit on fuel or size.

use algal_compiler::db::File;
use algal_compiler::diagnostic::words::grouped;
use algal_compiler::hir;
use algal_contract::expr::{ExprErrorCode, Language, MAX_TEXT_BYTES};
use algal_contract::{ExprError, Value};

use super::node::Node;
use crate::trace::Explanation;
use crate::trace::evaluation::evaluate;

/// Limits on a cell as a whole, which no one part of it is to blame for.
pub(super) fn of_cell(whole: &Node, error: &ExprError) -> Option<Explanation> {
    let written = whole.quote();
    if error.code() == ExprErrorCode::Fuel {
        let fuel = grouped(whole.language.runtime_fuel());
        let cause = Explanation::new(format!(
            "{written} needs more than the {fuel} work units that one expression may use"
        ));
        return Some(cause.help(match sorts_slowly(&whole.program) {
            true => format!("{}: `sort over` then has room for long lists", raise(whole, whole.scene.file)),
            false => "no budget raises this limit: split it over several `let`s, or give it less data".into(),
        }));
    }
    let verb = match error.details().get("what")?.as_str()? {
        _ if evaluate(whole.language, &Value::Null, &whole.names).result.is_err() => "reads",
        "output-bytes" => "gives",
        _ => return None,
    };
    Some(Explanation::new(format!("{written} {verb} {}", too_much(error)?)))
}

pub(super) fn too_much(error: &ExprError) -> Option<String> {
    let most = grouped(error.details().get("max")?.as_u64()?);
    Some(
        match error.details().get("what")?.as_str()? {
            "list-len" => format!("a list of more than {most} items"),
            "object-keys" => format!("a record of more than {most} fields"),
            "string-bytes" => format!("a text of more than {most} bytes"),
            "value-depth" => format!("a value nested more than {most} deep"),
            _ => format!("more than {most} bytes"),
        } + ", which is past the limit for an expression",
    )
}

/// How to give a cell more room, if that is what it lacked and there is more to give.
pub(super) fn way_to_room(whole: &Node, error: &ExprError) -> Option<String> {
    let run = whole.scene.run;
    (whole.language == Language::Shared && error.is_lack_of_room()).then(|| match run.gives_extended_room() {
        true => {
            "run it again: this version gives expressions the room that `max_context_bytes` asks for".into()
        }
        false => {
            format!("{}: expressions then have room for any value that fits a port", raise(whole, run.entry))
        }
    })
}

fn raise(whole: &Node, file: File) -> String {
    let program = hir::module(whole.scene.run.db, file).program.as_ref();
    let whose =
        program.map(|program| format!(" in the budget of `{}`", program.name.text)).unwrap_or_default();
    format!("raise `max_context_bytes` past {}{whose}", grouped(MAX_TEXT_BYTES as u64))
}

/// Whether it holds a `sort over` in the shared language's form, which copies its list once for each item.
fn sorts_slowly(program: &Value) -> bool {
    match program {
        Value::List(call) => {
            let word = |at: usize| call.get(at).and_then(Value::as_str);
            (word(0), word(2)) == (Some("map"), Some("_source_item")) || call.iter().any(sorts_slowly)
        }
        Value::Map(members) => members.values().any(sorts_slowly),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::Text(_) => false,
    }
}
