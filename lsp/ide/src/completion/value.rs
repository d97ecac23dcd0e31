//! The first word of an expression.

use algal_analysis::typing::{self, Shape};
use algal_contract::Text;
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxNode};

use super::expected::allows_effect;
use super::{CompletionKind, Offers, snippet, string};
use crate::signature::{Arguments, Signature};

impl Offers<'_> {
    /// Completes the first word of the expression `node`.
    pub(super) fn values(&mut self, node: &SyntaxNode) -> Option<()> {
        if node.kind() == K::FunctionExpr {
            self.functions(node);
            return Some(());
        }
        let (parent, expected) = (node.parent()?, self.expected(node));
        for label in self.labels(node, expected.as_ref()) {
            self.offer(CompletionKind::Label, string::quoted(&label));
        }
        if parent.kind() == K::Answer {
            self.offer(CompletionKind::Keyword, "fail").doc(Some("The attempt fails with `EFFECT_FAILED`."));
            self.offer(CompletionKind::Keyword, "wait").doc(Some("The run is suspended, and then resumed."));
        }
        self.choices(node);
        let record = parent.ancestors().nth(2).filter(|_| parent.kind() == K::Entry);
        let is_argument = record.is_some_and(|record| Arguments::written_as(&self.typing, &record).is_some());
        let mut names = self.scope().to_vec();
        names.retain(|name| is_argument || !name.is_capability());
        names.sort_by_key(|name| !name.suits(expected.as_ref()));
        if self.whole_record(node) {
            return Some(());
        }
        // A default is written out.
        if node.ancestors().any(|owner| owner.kind() == K::Param) {
            return self.keywords(&["true", "false", "null"]);
        }
        names.into_iter().for_each(|name| self.offer_name(name));
        if parent.kind() == K::Block {
            self.extensions(&[snippet::LET, snippet::ASSERT]);
        }
        if allows_effect(node) {
            self.snippets(snippet::EFFECTS);
            self.snippets(if self.allows_extensions() {
                snippet::EXTENDED_EFFECTS
            } else {
                &[snippet::EACH_OVER]
            });
        }
        self.snippets(snippet::PURE_FORMS);
        self.extensions(snippet::EXTENDED_PURE_FORMS);
        self.keywords(&["true", "false", "null"]);
        self.functions(node);
        Some(())
    }

    /// The strings that `node` is likely to be.
    pub(super) fn labels(&self, node: &SyntaxNode, expected: Option<&Shape>) -> Vec<Text> {
        self.tool_names(node).into_iter().chain(expected.into_iter().flat_map(Shape::labels)).collect()
    }

    /// The declared functions but the one that holds `node`, and then the built-in ones that none of them hides.
    fn functions(&mut self, node: &SyntaxNode) {
        if !self.allows_extensions() {
            return;
        }
        let has_arguments = self.is_followed_by(K::LParen);
        let own = node.ancestors().find_map(ast::FunctionDecl::cast).and_then(|function| function.name());
        let declared = self.typing.functions();
        for function in declared.iter().filter(|it| own.as_ref().is_none_or(|own| own.text() != it.name)) {
            let needed = function.parameters.iter().rposition(|it| !it.optional).map_or(0, |last| last + 1);
            let call = call(&function.name, function.parameters[..needed].iter().map(|it| it.name.as_str()));
            self.offer(CompletionKind::Function, function.name.as_str())
                .detail(Signature::of_callable(function).label)
                .doc(function.doc.as_ref())
                .snippet((!has_arguments).then_some(call));
        }
        for function in typing::builtins().filter(|it| declared.iter().all(|other| other.name != it.name)) {
            let call = call(function.name, function.parameters.iter().map(|(name, _)| *name));
            self.offer(CompletionKind::Function, function.name)
                .detail(Signature::of_function(&function).label)
                .doc(Some(function.doc))
                .snippet((!has_arguments).then_some(call));
        }
    }
}

fn call<'p>(function: &str, parameters: impl Iterator<Item = &'p str>) -> String {
    let stops = parameters.enumerate().map(|(index, name)| snippet::stop(index, name));
    format!("{function}({})", stops.collect::<Vec<_>>().join(", "))
}
