//! What `call`, `each` and an agent run, and the imports that bring it.

use std::collections::BTreeSet;

use algal_analysis::typing::{Callable, CallableKind, Slot};
use algal_compiler::import_path;
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxNode};

use super::{Completion, CompletionKind, Offers, snippet, string};
use crate::import::ImportPlace;
use crate::signature::Signature;

impl Offers<'_> {
    /// Completes the word after the `call` or `each` that begins `effect`, or the name of an agent's tool.
    pub(super) fn callees(&mut self, effect: &SyntaxNode) -> Option<()> {
        let is_each = match effect.kind() {
            K::CallExpr | K::Offer => false,
            K::EachExpr => true,
            // Before `in`, the word is a new name.
            K::InlineEachExpr if !self.is_followed_by(K::InKw) => true,
            _ => return None,
        };
        let is_offer = effect.kind() == K::Offer;
        let others = effect.parent()?.children().filter(|other| other != effect);
        let offered: Vec<ast::Name> = others.filter_map(|other| ast::Offer::cast(other)?.name()).collect();
        let can_run = |it: &Callable| {
            if is_offer {
                return it.parameters.iter().all(|it| it.shape.is_writable())
                    && offered.iter().all(|name| name.text() != it.name);
            }
            let takes_items = it.result.is_none() || it.parameters.iter().any(|it| !it.shape.is_capability());
            !is_each || (it.kind == CallableKind::Program && takes_items)
        };
        let declared: Vec<Callable> =
            self.typing.callee_names().filter_map(|name| self.typing.callee(name)).collect();
        declared
            .into_iter()
            .filter(can_run)
            .for_each(|callee| _ = self.offer_callee(&callee, is_each, is_offer));

        let (taken, place) = (self.taken_names(), ImportPlace::new(self.text, &self.typing.parse().root()));
        for (path, program) in self.importable(|key| !self.typing.imports_program(key)) {
            let numbered = (2..).map(|number| format!("{}_{number}", program.name));
            let alias =
                [program.name.to_string()].into_iter().chain(numbered).find(|it| !taken.contains(it))?;
            let (program, path) = (Callable { name: alias.into(), ..program }, string::quoted(&path));
            if can_run(&program) {
                let offer = self.offer_callee(&program, is_each, is_offer);
                offer.detail = offer.detail.take().map(|signature| format!("{signature} from {path}"));
                offer.extra_edits.push(place.edit(&format!("import {} from {path}", program.name)));
            }
        }
        Some(())
    }

    fn offer_callee(&mut self, callee: &Callable, is_each: bool, is_offer: bool) -> &mut Completion {
        let has_clauses = self.is_followed_by(K::UsingKw) || self.is_followed_by(K::OverKw);
        let mut parameters: Vec<&Slot> = callee.parameters.iter().collect();
        let item = parameters.iter().position(|it| is_each && !it.shape.is_capability());
        let item = item.map(|index| parameters.remove(index));
        parameters.retain(|it| !it.optional);
        let (name, arguments) = (&callee.name, self.entries(&parameters).in_braces().snippet);
        let whole = match item {
            Some(item) => {
                let [list, bound] =
                    [(0, "items"), (1, "8")].map(|(at, it)| snippet::stop(parameters.len() + at, it));
                format!("{name} over {} in {list} using {arguments} max_items {bound}", item.name)
            }
            None => format!("{name} using {arguments}"),
        };
        let kind =
            if callee.kind == CallableKind::Tool { CompletionKind::Tool } else { CompletionKind::Program };
        self.offer(kind, name.as_str())
            .detail(Signature::of_callable(callee).label)
            .doc(callee.doc.as_ref())
            .snippet((!is_offer && !has_clauses && callee.result.is_some()).then_some(whole))
    }

    /// The names that a new import cannot have.
    fn taken_names(&self) -> BTreeSet<String> {
        let root = self.typing.parse().root();
        let borrowed = root.imports().flat_map(|import| self.analysis.borrowed(self.key, &import));
        let declared = borrowed.chain(self.analysis.declarations(self.key)).map(|it| it.name);
        let values = self.draft().bound_names().chain(self.typing.callee_names());
        values.map(|name| name.to_string()).chain(declared).collect()
    }

    /// The path and the program of each `wanted` file that this one can import: the project's, then the library's.
    pub(super) fn importable(&self, wanted: impl Fn(&str) -> bool) -> Vec<(String, Callable)> {
        let keys = self.analysis.reachable(self.key).filter(|key| wanted(key));
        keys.filter_map(|key| Some((import_path(self.key, key), self.typing.importable(key)?))).collect()
    }

    /// Completes the parameter after `over`.
    pub(super) fn item_parameters(&mut self, each: &ast::EachExpr) -> Option<()> {
        let callee = self.typing.callee(each.callee()?.text())?;
        let given: Vec<String> = match each.arguments() {
            Some(ast::Expr::Record(record)) => {
                record.entries().filter_map(|entry| entry.key()?.text()).collect()
            }
            _ => Vec::new(),
        };
        let is_open = |it: &&Slot| !it.shape.is_capability() && !given.iter().any(|key| *key == it.name);
        callee.parameters.iter().filter(is_open).for_each(|it| _ = self.offer_slot(&it.name, it));
        Some(())
    }
}
