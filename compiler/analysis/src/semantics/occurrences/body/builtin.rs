//! How values pass through the built-in functions.

use algal_compiler::hir::{ExprId, Function, Gives};
use algal_compiler::types::Kind;

use super::Body;
use crate::semantics::occurrences::Obstacle;
use crate::semantics::occurrences::shape::Shape;

/// The functions that search, cut, order or parse the texts that they are given.
const READ_SPELLING: [&str; 13] = [
    "sort",
    "split",
    "starts_with",
    "ends_with",
    "replace",
    "slice",
    "lines",
    "chunks",
    "matches",
    "find_all",
    "to_number",
    "days_between",
    "add_days",
];

impl Body<'_, '_> {
    pub(super) fn builtin(&mut self, id: ExprId, function: &Function, arguments: &[ExprId]) -> Shape {
        let Function { name, gives, .. } = *function;
        let Some(&first) = arguments.first() else { return self.blank() };
        let is_textual = self.is(first, Kind::Text);
        match (name, arguments) {
            ("merge" | "concat", _) => return self.either(arguments.iter().copied()),
            ("flat", _) => return self.item(first),
            ("zip", [_, second]) => {
                let (a, b) = (self.item(first), self.item(*second));
                let either = self.walker.graph.unify(a, b);
                let pair = self.walker.graph.list(either);
                return self.walker.graph.list(pair);
            }
            ("parse_json", _) => {
                self.inspect(arguments, id);
                // Its fields and labels are spelt inside a text, where no rename reaches.
                let value = self.blank();
                self.walker.graph.pin(value, (Obstacle::Spelling, self.place(id)));
                return value;
            }
            ("values", _) => {
                let item = self.any_field(id, first);
                return self.walker.graph.list(item);
            }
            ("keys", _) => {
                let pin = (Obstacle::Dynamic, self.place(id));
                self.walker.graph.parts(self.exprs[first.0]).keys_pin.get_or_insert(pin);
            }
            ("has", [_, key]) => _ = self.by_key(id, first, *key),
            ("len" | "contains", _) if is_textual => self.inspect(arguments, id),
            _ if READ_SPELLING.contains(&name) => self.inspect(arguments, id),
            ("contains", [_, part]) => {
                let item = self.item(first);
                self.compare(item, self.of(*part), id);
            }
            _ => {}
        }
        match gives {
            Gives::SameItems => self.of(first),
            Gives::Text => self.text_from(arguments),
            Gives::Texts => {
                let item = self.text_from(if name == "keys" { &[] } else { arguments });
                self.walker.graph.list(item)
            }
            Gives::Number | Gives::Boolean | Gives::List | Gives::Json => self.blank(),
        }
    }
}
