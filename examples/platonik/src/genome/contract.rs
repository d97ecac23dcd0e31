//! What a program must be to be a policy, beyond compiling.

use algal::syntax::{self, Kind, Node};
use algal::{Function, Program, TextRange, Value};

use crate::fault::Result;
use crate::source::Source;
use crate::world::Senses;

/// The most source in a policy.
pub const MAX_SOURCE_BYTES: usize = 4_096;
/// The fields of an answer that set registers.
const REGISTERS: [&str; 2] = ["a", "b"];
pub(super) const SWAPS: [&str; 3] = ["left", "none", "right"];

pub(super) fn admit(source: &Source) -> Result<(Program, Function)> {
    if source.text.len() > MAX_SOURCE_BYTES {
        let message =
            format!("a policy may have {MAX_SOURCE_BYTES} bytes, and this has {}", source.text.len());
        return Err(source.refuse(TextRange::default(), message));
    }
    let tree = syntax::parse(source.text);
    refuse_effects(source, &tree)?;
    let (program, function) = source.compile()?;
    let declaration = tree.children.iter().find(|node| node.kind == Kind::Program).unwrap_or(&tree);
    for node in declaration.descendants() {
        match node.kind {
            Kind::Parameter => check_sensor(source, node)?,
            Kind::Budget => check_budget(source, node)?,
            _ => {}
        }
    }
    if !program.signature().outputs.iter().all(|output| is_answer(&output.schema)) {
        let written = declaration.children.iter().find(|node| node.kind == Kind::Type).unwrap_or(declaration);
        let message = "a policy answers with a record of `swap: text in [\"left\", \"none\", \"right\"]`, \
                       perhaps `a: integer` and `b: integer`, and nothing else";
        return Err(source.refuse(written.range, message));
    }
    Ok((program, function))
}

/// This comes before compiling, which would ask for the budget or the file that such a construct needs.
pub(crate) fn refuse_effects(source: &Source, tree: &Node) -> Result<()> {
    tree.descendants().try_for_each(|node| {
        let keyword =
            source.text[node.range].split(|it: char| !it.is_ascii_alphabetic()).next().unwrap_or_default();
        let message = match node.kind {
            Kind::Effect => format!("`{keyword}` is an effect, and only pure expressions are allowed"),
            Kind::Tool => "a tool is an effect, and only pure expressions are allowed".into(),
            Kind::Import => "a policy is one file, and imports nothing".into(),
            _ => return Ok(()),
        };
        Err(source.refuse(node.range, message))
    })
}

fn check_sensor(source: &Source, parameter: &Node) -> Result<()> {
    let mut parts = parameter.children.iter().filter(|part| part.kind != Kind::Comment);
    let Some((name, declared)) = parts.next().zip(parts.next()) else { return Ok(()) };
    let sensor = &source.text[name.range];
    if !Senses::NAMES.contains(&sensor) {
        let message = format!("a cell cannot sense `{sensor}`; its sensors are {}", Senses::NAMES.join(", "));
        return Err(source.refuse(name.range, message));
    }
    if &source.text[declared.range] != "integer" {
        return Err(source.refuse(declared.range, format!("the sensor `{sensor}` has the type `integer`")));
    }
    Ok(())
}

/// A larger budget would let one activation run for long before it is found to have overrun.
fn check_budget(source: &Source, budget: &Node) -> Result<()> {
    let mut names = budget.descendants().filter(|node| node.kind == Kind::Name);
    names.find(|name| &source.text[name.range] != "max_agent_calls").map_or(Ok(()), |name| {
        Err(source
            .refuse(name.range, "the world sets a policy's limits; write `budget { max_agent_calls: 0 }`"))
    })
}

fn is_answer(schema: &Value) -> bool {
    let list = |holder: &Value, keyword| holder.get(keyword).and_then(Value::as_list).cloned();
    let is_swap = |label: &Value| label.as_str().is_some_and(|label| SWAPS.contains(&label));
    let is_field = |name: &str, field: &Value| match name {
        "swap" => list(field, "enum").is_some_and(|labels| labels.iter().all(is_swap)),
        _ => REGISTERS.contains(&name) && field.get("type") == Some(&"integer".into()),
    };
    let Some((required, fields)) =
        list(schema, "required").zip(schema.get("properties").and_then(Value::as_map))
    else {
        return false;
    };
    required.contains(&"swap".into())
        && required.iter().filter_map(Value::as_str).all(|name| fields.contains_key(name))
        && fields.iter().all(|(name, field)| is_field(name, field))
}
