//! Expressions, and what follows a dot.

use algal_analysis::typing::{self, Shape, Target};
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxNode};

use super::expected::allows_effect;
use super::{CompletionKind, Offers, snippet, string};
use crate::signature::{Arguments, Signature};

impl Offers<'_> {
    /// Completes the first word of the expression `node`.
    pub(super) fn values(&mut self, node: &SyntaxNode) -> Option<()> {
        if node.kind() == K::FunctionExpr {
            self.functions();
            return Some(());
        }
        let (parent, expected) = (node.parent()?, self.expected(node));
        for label in expected.iter().flat_map(Shape::labels) {
            self.offer(CompletionKind::Label, string::quoted(&label));
        }
        if parent.kind() == K::Answer {
            self.offer(CompletionKind::Keyword, "fail").doc(Some("The attempt fails with `EFFECT_FAILED`."));
            self.offer(CompletionKind::Keyword, "wait").doc(Some("The run is suspended, and then resumed."));
        }
        let record = parent.ancestors().nth(2).filter(|_| parent.kind() == K::Entry);
        let is_argument = record.is_some_and(|record| Arguments::written_as(&self.typing, &record).is_some());
        let mut names = self.scope().to_vec();
        names.retain(|name| is_argument || !name.is_capability());
        names.sort_by_key(|name| !name.suits(expected.as_ref()));
        if self.whole_record(node) {
            return Some(());
        }
        names.into_iter().for_each(|name| self.offer_name(name));
        if parent.kind() == K::Block {
            self.extensions(&[snippet::LET]);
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
        self.functions();
        Some(())
    }

    fn functions(&mut self) {
        if !self.allows_extensions() {
            return;
        }
        let has_arguments = self.is_followed_by(K::LParen);
        for function in typing::builtins() {
            let stops =
                function.parameters.iter().enumerate().map(|(index, (name, _))| snippet::stop(index, name));
            let call = format!("{}({})", function.name, stops.collect::<Vec<_>>().join(", "));
            self.offer(CompletionKind::Function, function.name)
                .detail(Signature::of_function(&function).label)
                .doc(Some(function.doc))
                .snippet((!has_arguments).then_some(call));
        }
    }

    pub(super) fn members(&mut self, selection: &ast::FieldExpr) -> Option<()> {
        let receiver = selection.receiver()?;
        if let Some(prefix) = path_in_calls(&receiver) {
            return self.targets(&prefix);
        }
        if let Some(target) = self.attempted(&receiver) {
            target.inputs.into_iter().for_each(|input| _ = self.offer(CompletionKind::Field, input));
            return Some(());
        }
        let shape = self.typing.expression(&receiver)?;
        // A field such as `"a b"` cannot follow a dot.
        let is_word = |name: &str| K::keyword(name).is_some() || typing::spelled_key(name) == name;
        for field in shape.fields().iter().filter(|field| is_word(&field.name)) {
            self.offer_slot(field.name.as_str(), field);
        }
        let labels = shape.verdicts()?.labels();
        let call = format!("probability({})", snippet::stop(0, &string::quoted(labels.first()?)));
        let call = Some(call).filter(|_| !self.is_followed_by(K::LParen));
        self.offer(CompletionKind::Function, "probability")
            .detail("probability(label) -> number".to_owned())
            .doc(Some("The probability that the model gave to one label."))
            .snippet(call);
        Some(())
    }

    /// The target, if `attempt` is like `calls.reply[0]`.
    fn attempted(&self, attempt: &ast::Expr) -> Option<Target> {
        let ast::Expr::Index(index) = attempt else { return None };
        let path = path_in_calls(&index.receiver()?)?;
        self.typing.targets().into_iter().find(|target| Some(target.name.as_str()) == path.strip_suffix('.'))
    }

    pub(super) fn answer_targets(&mut self, statement: &SyntaxNode) -> Option<()> {
        let path = statement.children().filter_map(ast::Name::cast).filter(|name| self.is_past(name.range()));
        self.targets(&path.map(|name| format!("{}.", name.text())).collect::<String>())
    }

    /// Offers the rest of each target whose name starts with `prefix`.
    fn targets(&mut self, prefix: &str) -> Option<()> {
        for target in self.typing.targets() {
            let Some(rest) = target.name.strip_prefix(prefix) else { continue };
            let kind = if target.keyword == "call" { CompletionKind::Tool } else { CompletionKind::Variable };
            self.offer(kind, rest).detail(format!("{} -> {}", target.keyword, target.answer));
        }
        Some(())
    }
}

/// For `calls.a.b` in an `expect`, `a.b.`.
fn path_in_calls(expr: &ast::Expr) -> Option<String> {
    match expr {
        ast::Expr::Name(name) => {
            let is_expected = name.syntax().ancestors().any(|node| node.kind() == K::ExpectStmt);
            (is_expected && name.name()?.text() == "calls").then(String::new)
        }
        ast::Expr::Field(field) => {
            Some(format!("{}{}.", path_in_calls(&field.receiver()?)?, field.field()?.text()))
        }
        _ => None,
    }
}
