//! The fuel that an expression can use, from its text alone.

use algal_contract::Value;
use algal_contract::expr::cost::{BLOCK_BYTES, DECODED_BLOCK_BYTES, SCHEMA_BLOCK_BYTES};
use algal_contract::expr::{self, Language, PatternCost};
use algal_contract::manifest::limits::VALUE_BYTES;

use crate::hir::MOST_ROWS;
use crate::lower::Wire;

const MAX_TEXT_BYTES: u64 = expr::MAX_TEXT_BYTES as u64;
const MAX_LIST_ITEMS: u64 = expr::MAX_LIST_ITEMS as u64;
const MAX_MAP_KEYS: u64 = expr::MAX_MAP_KEYS as u64;

/// The least fuel that an evaluation without an error uses.
pub(super) fn least(program: &Value, language: Language) -> u64 {
    let least = |program| least(program, language);
    let Some((operator, operands)) = call(program) else {
        return 1 + program.as_map().map_or(0, |fields| fields.values().map(least).sum());
    };
    language.base_fuel(operator, operands.len()).unwrap_or_default()
        + match (operator, operands) {
            // Quoted data costs what one literal does.
            ("quote", _) => 1,
            ("if", [condition, then, otherwise]) => least(condition) + least(then).min(least(otherwise)),
            ("let", [_, rest @ ..]) => rest.iter().map(least).sum(),
            // These can stop early: on a decisive operand, an empty list or a miss.
            ("and" | "or" | "map" | "filter" | "sortBy", [first, ..]) => least(first),
            ("fold" | "get", [first, second, ..]) => least(first) + least(second),
            // Their second operand is not evaluated.
            ("matches" | "findAll" | "conform" | "omitNull", [first, _]) => least(first),
            _ => operands.iter().map(least).sum(),
        }
}

/// The most fuel that any evaluation uses, when the inputs arrive on `wires`.
pub(super) fn most(program: &Value, wires: &[Wire], language: Language) -> u64 {
    let input = |wire: &Wire| {
        let port = wire.declared.as_ref()?;
        let is_text = port.get("many").is_none() && port.get("type")?.as_str()? != "json";
        is_text.then_some(Size { nodes: 1, ..Size::PORT })
    };
    let names = wires.iter().map(|wire| (wire.port.as_str(), input(wire).unwrap_or(Size::PORT))).collect();
    let mut estimate = Estimate { language, names, compiling: 0 };
    (estimate.of(program).0 + estimate.compiling).min(language.runtime_fuel())
}

/// The most fuel of the cell that makes records of a query's rows. [`most`] would allow for a row at every other byte.
pub(super) fn most_for_rows(program: &Value, wires: &[Wire]) -> u64 {
    let result = Size { nodes: 1 + MOST_ROWS, ..Size::SCALAR };
    let names = wires.iter().map(|wire| (wire.port.as_str(), result)).collect();
    // Holding the atoms costs at most the blocks of the result that they come from, and one more a row for rounding.
    Estimate { language: Language::Extended, names, compiling: 0 }.of(program).0
        + Size::PORT.blocks()
        + MOST_ROWS
}

fn call(program: &Value) -> Option<(&str, &[Value])> {
    let (operator, operands) = program.as_list()?.split_first()?;
    Some((operator.as_str()?, operands))
}

/// How large a value can be.
#[derive(Clone, Copy)]
struct Size {
    /// Of its canonical form.
    bytes: u64,
    nodes: u64,
}

impl Size {
    /// Any input, and any value of the shared language.
    const PORT: Size = Size { bytes: VALUE_BYTES as u64, nodes: VALUE_BYTES as u64 / 2 };
    /// Any value of the extended language, where each byte of a text may need an escape.
    const EXTENDED: Size =
        Size { bytes: 6 * expr::MAX_EXTENDED_BYTES as u64 + 2, nodes: expr::MAX_EXTENDED_BYTES as u64 / 2 };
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
        Size { bytes: self.bytes + 1 + other.bytes, nodes: self.nodes + other.nodes }
    }

    fn at_most(self, limit: Size) -> Size {
        Size { bytes: self.bytes.min(limit.bytes), nodes: self.nodes.min(limit.nodes) }
    }

    fn blocks(self) -> u64 {
        self.bytes / BLOCK_BYTES as u64
    }

    /// What the extended language charges for walking it.
    fn weight(self) -> u64 {
        self.nodes + self.blocks()
    }

    /// What it charges for sorting by keys that are this large together.
    fn sorting(self, count: u64) -> u64 {
        self.weight() + u64::from(count.next_power_of_two().ilog2()) * (count + self.blocks())
    }

    /// A list of `count` values of this size.
    fn times(self, count: u64) -> Size {
        Size { bytes: 2 + count * (self.bytes + 1), nodes: 1 + count * self.nodes }
    }
}

struct Estimate<'a> {
    /// The names in scope, innermost last.
    names: Vec<(&'a str, Size)>,
    language: Language,
    /// For the patterns met so far, which are paid for once, whether or not they are used.
    compiling: u64,
}

impl<'a> Estimate<'a> {
    /// The fuel of a program, and the size of its value.
    fn of(&mut self, program: &'a Value) -> (u64, Size) {
        let (fuel, size) = match (call(program), program) {
            (Some((operator, operands)), _) => {
                let (fuel, size) = self.form(operator, operands);
                (fuel + self.language.base_fuel(operator, operands.len()).unwrap_or_default(), size)
            }
            (None, Value::Map(fields)) => {
                let (fuel, size) = fields.iter().fold((1, Size::SCALAR), |(fuel, size), (key, field)| {
                    let (field_fuel, field_size) = self.of(field);
                    (fuel + field_fuel, size.with(Size::of(&key.into())).with(field_size))
                });
                (fuel + self.surcharge(size.blocks()), size)
            }
            (None, literal) => (1, Size::of(literal)),
        };
        (fuel.min(self.language.runtime_fuel()), size.at_most(self.any()))
    }

    fn any(&self) -> Size {
        match self.language {
            Language::Shared => Size::PORT,
            Language::Extended => Size::EXTENDED,
        }
    }

    fn items(&self, list: Size) -> u64 {
        match self.language {
            Language::Shared => list.items(),
            Language::Extended => list.nodes - 1,
        }
    }

    fn surcharge(&self, fuel: u64) -> u64 {
        if self.language == Language::Extended { fuel } else { 0 }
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
                let size = known.map_or(self.any(), |(_, size)| size.or(Size::SCALAR));
                let step = |operand| {
                    let (fuel, key) = self.of(operand);
                    fuel + self.surcharge(key.blocks())
                };
                (operands.iter().map(step).sum(), size)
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
            ("map" | "filter" | "sortBy", [list, name, body]) => {
                let (fuel, size) = self.of(list);
                let (items, (each, result)) = (self.items(size), self.within(&[(name, size)], body));
                let results = result.times(items);
                let (charge, size) = match (operator, self.language) {
                    ("filter", _) => (self.surcharge(size.blocks()), size),
                    ("sortBy", _) => (results.sorting(items) + size.blocks(), size),
                    (_, Language::Shared) => (0, Size::PORT),
                    (_, Language::Extended) => (results.blocks(), results),
                };
                (fuel + items * (1 + each) + charge, size)
            }
            ("matches" | "findAll", [text, pattern]) => {
                let (fuel, text) = self.of(text);
                let Some(cost) = pattern.as_str().and_then(PatternCost::of) else {
                    return (fuel, Size::SCALAR);
                };
                self.compiling += cost.compiling as u64;
                let search = cost.searching(text.bytes as usize) as u64;
                if operator == "matches" {
                    return (fuel + search, Size::SCALAR);
                }
                // The search from each place may read all the rest.
                (fuel + search + text.bytes * (1 + search) + text.blocks(), pieces(text))
            }
            ("conform", [value, schema]) => {
                let (fuel, size) = self.of(value);
                (fuel + size.weight() * (1 + schema.size() / SCHEMA_BLOCK_BYTES) as u64, size)
            }
            ("omitNull", [value, shape]) => {
                let (fuel, size) = self.of(value);
                // No part of the shape meets a part of the value twice.
                (fuel + size.weight() * Size::of(shape).nodes, size)
            }
            ("fold", [list, seed, accumulator, name, body]) => {
                let ((fuel, size), (seed_fuel, seed_size)) = (self.of(list), self.of(seed));
                let (each, next) = self.within(&[(accumulator, self.any()), (name, size)], body);
                (fuel + seed_fuel + self.items(size) * (1 + each), next.or(seed_size))
            }
            _ => {
                let (fuels, sizes): (Vec<u64>, Vec<Size>) =
                    operands.iter().map(|operand| self.of(operand)).unzip();
                let (charge, size) = match self.language {
                    Language::Shared => charge(operator, &sizes),
                    Language::Extended => extended_charge(operator, &sizes),
                };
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
    let text = Size { nodes: 1, ..Size::PORT };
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
        "split" => (first.text() + MAX_LIST_ITEMS, Size::PORT),
        "scontains" | "starts" | "ends" => (first.text(), Size::SCALAR),
        "toText" => (first.bytes, Size { nodes: 1, ..first.with(first).with(Size::SCALAR) }),
        _ => (0, Size::SCALAR),
    }
}

/// The same in the extended language.
fn extended_charge(operator: &str, operands: &[Size]) -> (u64, Size) {
    let [first, second, third] = [0, 1, 2].map(|at| operands.get(at).copied().unwrap_or(Size::SCALAR));
    let together = operands.iter().fold(Size::SCALAR, |all, operand| all.with(*operand));
    let text = |bytes| Size { bytes, nodes: 1 };
    let (items, decoding) = (first.nodes - 1, first.bytes / DECODED_BLOCK_BYTES as u64);
    match operator {
        "eq" | "neq" => (first.weight().min(second.weight()), Size::SCALAR),
        "lt" | "lte" | "gt" | "gte" => (first.blocks().min(second.blocks()), Size::SCALAR),
        "list" => (together.blocks(), together),
        "nth" => (0, first),
        "take" | "drop" | "reverse" | "keys" | "values" => (first.weight(), first),
        "concat" => (together.weight(), together),
        "flat" => (first.weight(), first),
        "contains" => (first.weight(), Size::SCALAR),
        "unique" | "sort" => (first.sorting(items) + first.blocks(), first),
        "merge" => (together.weight() + together.blocks(), together),
        "has" | "starts" | "ends" => (second.blocks(), Size::SCALAR),
        "slen" | "scontains" | "size" => (first.blocks(), Size::SCALAR),
        "sconcat" => (together.blocks(), text(together.bytes)),
        "join" => {
            let joined = text(first.bytes + items * second.bytes + 2);
            (items + joined.blocks(), joined)
        }
        "upper" | "lower" | "trim" | "unicodeTrim" | "slice" => (first.blocks(), text(first.bytes)),
        // One character can become three.
        "unicodeUpper" | "unicodeLower" => (decoding, text(3 * first.bytes)),
        "split" | "lines" => (first.bytes + 2 * first.blocks() + second.blocks(), pieces(first)),
        "chunks" => (first.bytes + decoding + first.blocks(), pieces(first)),
        "replace" => {
            let replaced = text(first.bytes * third.bytes);
            (together.blocks() + first.bytes + replaced.blocks(), replaced)
        }
        "toText" => (first.weight(), text(2 * first.bytes + 2)),
        "digest" => (first.weight(), text(r#""sha256:""#.len() as u64 + 64)),
        "toNumber" => (decoding, Size::SCALAR),
        // `1e20` is written back as 21 digits.
        "parseJson" => (decoding + first.bytes, Size { bytes: 6 * first.bytes, nodes: first.bytes }),
        "range" => (Size::EXTENDED.nodes, Size::EXTENDED),
        "zip" => {
            let pairs = items.min(second.nodes - 1);
            (2 * pairs + together.blocks(), together.with(Size { bytes: 3 * pairs, nodes: pairs }))
        }
        _ => (0, Size::SCALAR),
    }
}

/// A list of parts of a text that do not overlap. There may be one at each byte.
fn pieces(text: Size) -> Size {
    Size { bytes: 4 * text.bytes, nodes: 1 + text.bytes }
}

#[cfg(test)]
mod tests {
    use algal_contract::expr::Evaluation;
    use algal_contract::{Map, json, value};

    use super::*;

    const SHARED: &str = include_str!("../../../../spec/conformance/expr.jsonl");
    const EXTENDED: &str = include_str!("../../../../spec/conformance/expr-ext.jsonl");

    #[test]
    fn every_recorded_evaluation_lies_between_the_estimates() {
        let mut exact = 0;
        for line in SHARED.lines() {
            let case = json::parse(line).unwrap();
            let (program, outcome) = (case.get("program").unwrap(), case.get("expect").unwrap());
            let used = outcome.get("fuel").unwrap().as_u64().unwrap();
            if used == 0 || used > expr::RUNTIME_FUEL {
                continue;
            }
            assert!(used <= most(program, &[], Language::Shared), "{line}");
            assert!(outcome.get("value").is_none() || least(program, Language::Shared) <= used, "{line}");
            exact += usize::from(used == most(program, &[], Language::Shared));
        }
        assert!(exact > 100, "only {exact} estimates are exact");
    }

    #[test]
    fn so_does_every_extended_evaluation() {
        let language = Language::Extended;
        let mut close = 0;
        for line in SHARED.lines().chain(EXTENDED.lines()) {
            let case = json::parse(line).unwrap();
            // Bound to literals, the names have known sizes, which keeps the estimate from its ceiling.
            let names = case.get("env").and_then(Value::as_map).unwrap().iter();
            let program = names.fold(case.get("program").unwrap().clone(), |body, (name, value)| {
                value!(["let", name, ["quote", value], body])
            });
            // Writing the result out also tests the estimate of its size.
            for program in [value!(["toText", &program]), program] {
                let Evaluation { result, fuel } =
                    language.evaluate(&program, &Map::new(), language.runtime_fuel());
                if fuel == 0 {
                    continue;
                }
                assert!(fuel <= most(&program, &[], language), "{line}");
                assert!(result.is_err() || least(&program, language) <= fuel, "{line}");
                close += usize::from(most(&program, &[], language) <= 2 * fuel);
            }
        }
        assert!(close > 800, "only {close} estimates are close");
    }
}
