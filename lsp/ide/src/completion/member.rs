//! What follows a dot: fields, and the targets of a test.

use algal_analysis::typing::{self, Target};
use algal_compiler::{Edit, TextRange};
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxNode};

use super::{CompletionKind, Offers, snippet, string};

impl Offers<'_> {
    /// A field that may not be there turns its `.` into `?.`.
    pub(super) fn members(&mut self, selection: &ast::FieldExpr) -> Option<()> {
        let receiver = selection.receiver()?;
        if let Some(prefix) = path_in_calls(&receiver) {
            return self.targets(&prefix);
        }
        if let Some(target) = self.attempted(&receiver) {
            target.inputs.into_iter().for_each(|input| _ = self.offer(CompletionKind::Field, input));
            return Some(());
        }
        let shape = self.typing.receiver(&receiver)?;
        // A field such as `"a b"` cannot follow a dot.
        let is_word = |name: &str| K::keyword(name).is_some() || typing::spelled_key(name) == name;
        let dot = self.before().filter(|dot| dot.kind() == K::Dot && self.allows_extensions());
        let guard =
            dot.map(|dot| Edit { range: TextRange::empty(dot.text_range().start()), text: "?".into() });
        let rarer = if self.allows_extensions() { shape.rarer_fields() } else { Vec::new() };
        for (fields, needs_guard) in [(shape.fields(), shape.is_optional()), (rarer, true)] {
            for field in fields.iter().filter(|field| is_word(&field.name)) {
                let offer = self.offer_slot(field.name.as_str(), field);
                offer.extra_edits.extend(guard.clone().filter(|_| needs_guard));
            }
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
