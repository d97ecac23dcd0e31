//! The scope table: which names each expression can see. Names are resolved by it, and editors list them from it.
//!
//! Each binding links to the scope that it was declared in, so a scope is just its newest binding.

use text_size::TextRange;

use super::{BindingId, Module, Spans};

/// The bindings that can be seen from one place. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scope(Option<u32>);

impl Scope {
    /// The scope that begins where `binding` is declared.
    pub(super) fn after(binding: BindingId) -> Scope {
        Scope(Some(binding.0 as u32))
    }

    fn newest(self) -> Option<BindingId> {
        self.0.map(|index| BindingId(index as usize))
    }
}

impl Module {
    /// The bindings of a scope, the nearest first. One that a nearer one hides is among them.
    pub fn bindings_in(&self, scope: Scope) -> impl Iterator<Item = BindingId> {
        std::iter::successors(scope.newest(), |binding| self[*binding].outer.newest())
    }

    /// What `name` means in a scope.
    pub fn lookup(&self, scope: Scope, name: &str) -> Option<BindingId> {
        self.bindings_in(scope).find(|binding| self[*binding].name.text == name)
    }

    /// The scope of the smallest expression around `range`. Outside all expressions it is empty.
    pub fn scope_at(&self, spans: &Spans, range: TextRange) -> Scope {
        let around = self.exprs.iter().filter(|expr| spans[expr.loc].contains_range(range));
        around.min_by_key(|expr| spans[expr.loc].len()).map(|expr| expr.scope).unwrap_or_default()
    }
}
