//! The fuel that an `algal.expr.v1` program can use, from its text alone.

use algal_contract::Value;
use algal_contract::expr::{self, RUNTIME_FUEL};

use crate::lower::Wire;

const MAX_TEXT_BYTES: u64 = expr::MAX_TEXT_BYTES as u64;
const MAX_LIST_ITEMS: u64 = expr::MAX_LIST_ITEMS as u64;
const MAX_MAP_KEYS: u64 = expr::MAX_MAP_KEYS as u64;

/// The least fuel that an evaluation without an error uses.
pub(super) fn least(program: &Value) -> u64 {
    let Some((operator, operands)) = call(program) else {
        return 1 + program.as_map().map_or(0, |fields| fields.values().map(least).sum());
    };
    let sum = |operands: &[Value]| operands.iter().map(least).sum::<u64>();
    base(operator, operands)
        + match (operator, operands) {
            // Quoted data costs what one literal does.
            ("quote", _) => 1,
            ("if", [condition, then, otherwise]) => least(condition) + least(then).min(least(otherwise)),
            ("let", [_, rest @ ..]) => sum(rest),
            // These can stop early: on a decisive operand, an empty list or a miss.
            ("and" | "or" | "map" | "filter", [first, ..]) => least(first),
            ("fold" | "get", [first, second, ..]) => least(first) + least(second),
            _ => sum(operands),
        }
}

/// The most fuel that any evaluation uses, when the inputs arrive on `wires`.
pub(super) fn most(program: &Value, wires: &[Wire]) -> u64 {
    let input = |wire: &Wire| {
        let port = wire.declared.as_ref()?;
        let is_text = port.get("many").is_none() && port.get("type")?.as_str()? != "json";
        is_text.then_some(Size { bytes: Size::ANY.bytes, ..Size::SCALAR })
    };
    let names = wires.iter().map(|wire| (wire.port.as_str(), input(wire).unwrap_or(Size::ANY))).collect();
    Estimate { names }.of(program).0
}

fn call(program: &Value) -> Option<(&str, &[Value])> {
    let (operator, operands) = program.as_list()?.split_first()?;
    Some((operator.as_str()?, operands))
}

fn base(operator: &str, operands: &[Value]) -> u64 {
    expr::base_fuel(operator, operands.len()).unwrap_or_default()
}

/// How large a value can be.
#[derive(Clone, Copy)]
struct Size {
    /// Of its canonical form.
    bytes: u64,
    nodes: u64,
}

impl Size {
    const ANY: Size = Size { bytes: 262_144, nodes: 131_072 };
    /// A number, a boolean or null.
    const SCALAR: Size = Size { bytes: 25, nodes: 1 };

    fn of(value: &Value) -> Size {
        let measures = value.measures();
        Size { bytes: measures.size as u64, nodes: measures.nodes.into() }
    }

    fn text(self) -> u64 {
        self.bytes.min(MAX_TEXT_BYTES)
    }

    fn items(self) -> u64 {
        (self.nodes - 1).min(MAX_LIST_ITEMS)
    }

    fn or(self, other: Size) -> Size {
        Size { bytes: self.bytes.max(other.bytes), nodes: self.nodes.max(other.nodes) }
    }

    /// A container that holds this and `other`.
    fn with(self, other: Size) -> Size {
        Size {
            bytes: (self.bytes + 1 + other.bytes).min(Size::ANY.bytes),
            nodes: (self.nodes + other.nodes).min(Size::ANY.nodes),
        }
    }
}

struct Estimate<'a> {
    /// The names in scope, innermost last.
    names: Vec<(&'a str, Size)>,
}

impl<'a> Estimate<'a> {
    /// The fuel of a program, and the size of its value.
    fn of(&mut self, program: &'a Value) -> (u64, Size) {
        let (fuel, size) = match (call(program), program) {
            (Some((operator, operands)), _) => {
                let (fuel, size) = self.form(operator, operands);
                (fuel + base(operator, operands), size)
            }
            (None, Value::Map(fields)) => {
                fields.iter().fold((1, Size::SCALAR), |(fuel, size), (key, field)| {
                    let (field_fuel, field_size) = self.of(field);
                    (fuel + field_fuel, size.with(Size::of(&key.into())).with(field_size))
                })
            }
            (None, literal) => (1, Size::of(literal)),
        };
        (fuel.min(RUNTIME_FUEL), size)
    }

    fn within(&mut self, bound: &[(&'a Value, Size)], body: &'a Value) -> (u64, Size) {
        let outer = self.names.len();
        self.names.extend(bound.iter().map(|(name, size)| (name.as_str().unwrap_or_default(), *size)));
        let estimate = self.of(body);
        self.names.truncate(outer);
        estimate
    }

    /// The operators that decide for themselves which operands to evaluate, and how often.
    fn form(&mut self, operator: &str, operands: &'a [Value]) -> (u64, Size) {
        match (operator, operands) {
            ("quote", [data]) => (1, Size::of(data)),
            ("get", [name, ..]) => {
                let known = self.names.iter().rev().find(|(bound, _)| Some(*bound) == name.as_str());
                let size = known.map_or(Size::ANY, |(_, size)| size.or(Size::SCALAR));
                (operands.iter().map(|operand| self.of(operand).0).sum(), size)
            }
            ("if", [condition, then, otherwise]) => {
                let (then, otherwise) = (self.of(then), self.of(otherwise));
                (self.of(condition).0 + then.0.max(otherwise.0), then.1.or(otherwise.1))
            }
            ("let", [name, value, body]) => {
                let (fuel, size) = self.of(value);
                let (body_fuel, body_size) = self.within(&[(name, size)], body);
                (fuel + body_fuel, body_size)
            }
            ("map" | "filter", [list, name, body]) => {
                let (fuel, size) = self.of(list);
                let each = 1 + self.within(&[(name, size)], body).0;
                (fuel + size.items() * each, if operator == "filter" { size } else { Size::ANY })
            }
            ("fold", [list, seed, accumulator, name, body]) => {
                let ((fuel, size), (seed_fuel, seed_size)) = (self.of(list), self.of(seed));
                let (each, next) = self.within(&[(accumulator, Size::ANY), (name, size)], body);
                (fuel + seed_fuel + size.items() * (1 + each), next.or(seed_size))
            }
            _ => {
                let (fuels, sizes): (Vec<u64>, Vec<Size>) =
                    operands.iter().map(|operand| self.of(operand)).unzip();
                let (charge, size) = charge(operator, &sizes);
                (fuels.iter().sum::<u64>() + charge, size)
            }
        }
    }
}

/// What an operator charges beyond its base and its operands, and the size of its value.
fn charge(operator: &str, operands: &[Size]) -> (u64, Size) {
    let first = operands.first().copied().unwrap_or(Size::SCALAR);
    let together = operands.iter().fold(Size::SCALAR, |all, operand| all.with(*operand));
    let total = |part: fn(Size) -> u64| operands.iter().copied().map(part).sum::<u64>();
    let text = Size { nodes: 1, ..Size::ANY };
    match operator {
        "eq" | "neq" => (total(|size| size.nodes), Size::SCALAR),
        "list" => (0, together),
        "nth" | "take" | "drop" | "reverse" | "keys" | "values" => (0, first),
        "concat" => (total(Size::items), together),
        "flat" => (first.nodes, first),
        "contains" => (first.items(), Size::SCALAR),
        "unique" => (first.items().pow(2) / 2, first),
        "sort" => (first.items(), first),
        "merge" => (total(|size| size.nodes.min(MAX_MAP_KEYS)), together),
        "sconcat" => (total(Size::text).min(MAX_TEXT_BYTES), Size { nodes: 1, ..together }),
        "join" => (MAX_TEXT_BYTES, text),
        "upper" | "lower" | "trim" => (first.text(), Size { nodes: 1, ..first }),
        "split" => (first.text() + MAX_LIST_ITEMS, Size::ANY),
        "scontains" | "starts" | "ends" => (first.text(), Size::SCALAR),
        "toText" => (first.bytes, Size { nodes: 1, ..first.with(first).with(Size::SCALAR) }),
        _ => (0, Size::SCALAR),
    }
}

#[cfg(test)]
mod tests {
    use algal_contract::json;

    use super::*;

    #[test]
    fn every_recorded_evaluation_lies_between_the_estimates() {
        let mut exact = 0;
        for line in include_str!("../../../../spec/conformance/expr.jsonl").lines() {
            let case = json::parse(line).unwrap();
            let (program, outcome) = (case.get("program").unwrap(), case.get("expect").unwrap());
            let used = outcome.get("fuel").unwrap().as_u64().unwrap();
            if used == 0 || used > RUNTIME_FUEL {
                continue;
            }
            assert!(used <= most(program, &[]), "{line}");
            assert!(outcome.get("value").is_none() || least(program) <= used, "{line}");
            exact += usize::from(used == most(program, &[]));
        }
        assert!(exact > 100, "only {exact} estimates are exact");
    }
}
