//! Cells, apart from those that send requests.

use super::{Field, KIND_UNITS, Object, check_program, effect, envelope, names, port};
use crate::manifest::{
    Cell, CellKind, ChildCell, ChildMode, Each, ExprCell, Output, Repeat, Role, SlotCell, SlotMode, Until,
    limits,
};
use crate::{Result, Text, Value};

const MODE_UNITS: usize = 8;
const DIGEST_UNITS: usize = 72;

pub(super) fn cell(field: Field<'_>) -> Result<Cell> {
    let cell = &field.object()?;
    let id = cell.required("id")?.id()?;
    let bare = |kind| cell.allow(&["id", "kind"]).map(|()| kind);
    let kind = match cell.required("kind")?.text(KIND_UNITS)?.as_str() {
        "input" => input(cell),
        "const" => constant(cell),
        "fn" => function(cell),
        "tool" => tool(cell),
        "expr" => expression(cell),
        "agent" => effect::agent(cell, Role::Agent),
        "classifier" => effect::agent(cell, Role::Classifier),
        "gate" => effect::agent(cell, Role::Gate),
        "decide" => effect::decide(cell),
        "recall" => effect::recall(cell),
        "store" => bare(CellKind::Store),
        "load" => bare(CellKind::Load),
        "spawn" => bare(CellKind::Spawn),
        "slot" => slot(cell),
        "organism" => child(cell, &["id", "kind", "manifest", "via"], |_| Ok(ChildMode::Once)),
        "repeat" => child(cell, &["id", "kind", "manifest", "maxRounds", "carry", "until", "via"], repeat),
        "each" => child(cell, &["id", "kind", "manifest", "over", "maxItems", "via"], each),
        other => cell.fail(format_args!(r#".kind: unknown "{other}""#)),
    }?;
    Ok(Cell { id, kind })
}

fn input(cell: &Object<'_>) -> Result<CellKind> {
    cell.allow(&["id", "kind", "outputs"])?;
    Ok(CellKind::Input { outputs: port::output_ports(cell.required("outputs")?)? })
}

fn constant(cell: &Object<'_>) -> Result<CellKind> {
    cell.allow(&["id", "kind", "outputs"])?;
    let (outputs, values) = port::constants(cell.required("outputs")?)?;
    Ok(CellKind::Const { outputs, values })
}

fn function(cell: &Object<'_>) -> Result<CellKind> {
    cell.allow(&["id", "kind", "fn"])?;
    Ok(CellKind::Fn { name: cell.required("fn")?.label()? })
}

fn tool(cell: &Object<'_>) -> Result<CellKind> {
    cell.allow(&["id", "kind", "tool", "budget"])?;
    Ok(CellKind::Tool {
        name: cell.required("tool")?.label()?,
        budget: cell.read("budget", |field| effect::budget(field, &["maxEffectMs"]))?,
    })
}

fn expression(cell: &Object<'_>) -> Result<CellKind> {
    cell.allow(&["id", "kind", "inputs", "expr", "output"])?;
    let inputs = port::declared_inputs(cell)?;
    let wrapped = cell.required("expr")?;
    let program = envelope(wrapped)?;
    let output = port::output(cell.required("output")?, &inputs)?;
    if matches!(output, Output::Choice { on_miss: Some(_), .. }) {
        return cell.fail(".output.onMiss has no meaning on expr cells — a program returns exact values");
    }
    check_program(wrapped, &program, &names(&inputs))?;
    Ok(CellKind::Expr(ExprCell { inputs, expr: program, output }))
}

fn slot(cell: &Object<'_>) -> Result<CellKind> {
    cell.allow(&["id", "kind", "name", "mode", "default"])?;
    let name = cell.required("name")?.id()?;
    let mode = match cell.required("mode")?.text(MODE_UNITS)?.as_str() {
        "read" => SlotMode::Read,
        "write" => SlotMode::Write,
        _ => return cell.fail(r#".mode must be "read" or "write""#),
    };
    let default = cell.read("default", |field| {
        if mode == SlotMode::Write {
            field.fail(" is only valid on read-mode slot cells")
        } else if field.value.size() > limits::VALUE_BYTES {
            field.fail(format_args!(" exceeds maxValueBytes {}B", limits::VALUE_BYTES))
        } else {
            Ok(field.value.clone())
        }
    })?;
    Ok(CellKind::Slot(SlotCell { name, mode, default }))
}

fn child(cell: &Object<'_>, keys: &[&str], mode: fn(&Object<'_>) -> Result<ChildMode>) -> Result<CellKind> {
    cell.allow(keys)?;
    Ok(CellKind::Child(Box::new(ChildCell {
        manifest: cell.required("manifest")?.text(DIGEST_UNITS)?,
        mode: mode(cell)?,
        via: cell.read("via", Field::id)?,
    })))
}

fn repeat(cell: &Object<'_>) -> Result<ChildMode> {
    Ok(ChildMode::Repeat(Repeat {
        max_rounds: cell.required("maxRounds")?.integer(limits::MAX_ROUNDS)?,
        carry: cell.read("carry", carry)?,
        until: cell.read("until", until)?,
    }))
}

fn carry(field: Field<'_>) -> Result<Vec<(Text, Text)>> {
    let carry = field.object()?;
    if carry.map.len() > limits::PORTS {
        return field.fail(format_args!(" exceeds {} entries", limits::PORTS));
    }
    let pairs = carry.members();
    pairs
        .map(|(output, input)| Ok((carry.describe(&Value::from(output), "key").id()?, input.id()?)))
        .collect()
}

fn until(field: Field<'_>) -> Result<Until> {
    let until = field.closed(&["output", "equals", "field"])?;
    Ok(Until {
        output: until.required("output")?.id()?,
        equals: until.required("equals")?.label()?,
        field: until.read("field", Field::id)?,
    })
}

fn each(cell: &Object<'_>) -> Result<ChildMode> {
    Ok(ChildMode::Each(Each {
        over: cell.required("over")?.id()?,
        max_items: cell.required("maxItems")?.integer(limits::MAX_ITEMS)?,
    }))
}
