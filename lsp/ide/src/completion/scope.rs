//! The names that can be seen from the cursor.

use algal_analysis::typing::Shape;
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxNode};

use super::{CompletionKind, Offers};

#[derive(Clone)]
pub(super) struct Visible {
    pub(super) name: String,
    pub(super) shape: Option<Shape>,
    doc: Option<String>,
}

impl Offers<'_> {
    /// The names in scope, the nearest first.
    pub(super) fn scope(&self) -> &[Visible] {
        self.scope.get_or_init(|| self.find_scope())
    }

    fn find_scope(&self) -> Vec<Visible> {
        let mut visible: Vec<Visible> = Vec::new();
        for node in self.token.parent_ancestors() {
            let declared = self.declared_for(&node).into_iter().rev().filter_map(|(name, doc)| {
                let name = name.filter(|name| self.is_past(name.range()))?;
                Some(Visible { name: name.text().to_owned(), shape: self.typing.binding(name.range()), doc })
            });
            visible.extend(declared);
            if node.kind() == K::ExpectStmt {
                visible.extend(self.typing.observed().map(|(name, shape)| Visible {
                    doc: observed_doc(&name).map(str::to_owned),
                    name: name.into(),
                    shape: Some(shape),
                }));
            }
        }
        // A binder hides an outer name.
        let mut seen = std::collections::BTreeSet::new();
        visible.retain(|each| seen.insert(each.name.clone()));
        visible
    }

    /// The names, with their comments, that come into sight on entering `node`.
    fn declared_for(&self, node: &SyntaxNode) -> Vec<(Option<ast::Name>, Option<String>)> {
        let Some(parent) = node.parent() else { return Vec::new() };
        let is_clause =
            |keyword| node.kind() == K::Clause && node.first_token().is_some_and(|it| it.kind() == keyword);
        let has_binders = match parent.kind() {
            K::TransformExpr => is_clause(K::UsingKw),
            K::RepeatExpr => node.kind() == K::Block || is_clause(K::UntilKw),
            // The clause is a `catch`.
            K::InlineEachExpr | K::Clause => node.kind() == K::Block,
            _ => false,
        };
        let binders = parent.children().filter(|_| has_binders).filter_map(ast::Name::cast);
        let mut declared: Vec<_> = binders.map(|name| (Some(name), None)).collect();
        if let Some(block) = ast::Block::cast(node.clone()) {
            let parameters = ast::Program::cast(parent).into_iter().flat_map(|program| program.params());
            declared.extend(parameters.map(|parameter| (parameter.name(), parameter.doc())));
            let lets = block.lets().filter(|statement| self.is_past(statement.range()));
            declared.extend(lets.map(|statement| (statement.name(), statement.doc())));
        }
        declared
    }

    pub(super) fn offer_name(&mut self, visible: Visible) {
        let detail = visible.shape.filter(Shape::is_known).map(|shape| shape.to_string());
        self.offer(CompletionKind::Variable, visible.name).detail(detail).doc(visible.doc);
    }
}

impl Visible {
    pub(super) fn is_capability(&self) -> bool {
        self.shape.as_ref().is_some_and(Shape::is_capability)
    }

    pub(super) fn suits(&self, expected: Option<&Shape>) -> bool {
        expected.zip(self.shape.as_ref()).is_some_and(|(expected, shape)| expected.resembles(shape))
    }
}

fn observed_doc(name: &str) -> Option<&'static str> {
    Some(match name {
        "result" => "What the program returned, or `null` after a failure.",
        "outcome" => "How the run ended.",
        "failure" => "Why the run failed.",
        "calls" => "For each effect and tool, the inputs that its attempts saw.",
        _ => return None,
    })
}
