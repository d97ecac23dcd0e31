//! Extract to `let`. The binding goes where the expression is evaluated exactly when it was before.

use algal_analysis::Questions;
use algal_compiler::{Dialect, Edit, TextRange, TextSize};
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxNode};

use crate::layout::line_break_before;
use crate::{Analysis, FileEdit};

impl Analysis {
    /// Like [`extract`](Self::extract), unless that brings an error: a value can lose its narrowing to its name.
    pub(crate) fn extract_soundly(&self, key: &str, range: TextRange) -> Option<Vec<Edit>> {
        let (keys, change) =
            ([key.into()], [FileEdit { source: key.into(), edits: self.extract(key, range)? }]);
        let is_sound = self.new_error(&self.edited(&keys, &change), &keys).is_none();
        let [FileEdit { edits, .. }] = change;
        is_sound.then_some(edits)
    }

    /// The edits that name the expression which `range` selects, if that can be done.
    pub(crate) fn extract(&self, key: &str, range: TextRange) -> Option<Vec<Edit>> {
        let (text, root) = (self.compiler.text(key)?, self.compiler.syntax(key)?.syntax());
        let selected = text.get(std::ops::Range::<usize>::from(range))?;
        let start = range.end() - TextSize::of(selected.trim_start());
        let range =
            Some(TextRange::at(start, TextSize::of(selected.trim()))).filter(|range| !range.is_empty())?;
        let covering = root.covering_element(range).ancestors();
        let expr = covering.take_while(|node| node.text_range() == range).find_map(ast::Expr::cast)?;
        if !is_movable(&expr) {
            return None;
        }
        let (home, name) = (home(expr.syntax())?, fresh_name(&root, &expr));
        // Anywhere but in the program's own body, a `let` needs a block with `yield`.
        if self.dialect == Dialect::Strict && home.ancestors().nth(2)?.kind() != K::Program {
            return None;
        }
        let value = match &expr {
            ast::Expr::Paren(paren) => paren.inner()?.range(),
            _ => range,
        };
        let (binding, place) = (format!("let {name} = {}", &text[value]), home.text_range());
        let rest = format!(
            "{}{name}{}",
            &text[TextRange::new(place.start(), range.start())],
            &text[TextRange::new(range.end(), place.end())]
        );
        let separator = line_break_before(&text, place.start());
        let replacement = match home.parent()?.kind() {
            K::Arm => format!("{{ {binding} yield {rest} }}"),
            _ if ast::Expr::can_cast(home.kind()) => format!("{binding}{separator}yield {rest}"),
            _ => format!("{binding}{separator}{rest}"),
        };
        Some(vec![Edit { range: place, text: replacement }])
    }
}

fn is_movable(expr: &ast::Expr) -> bool {
    let owners = expr.syntax().ancestors().skip(1).filter(|owner| !has_computed_labels(owner));
    let owners: Vec<K> = owners.map(|owner| owner.kind()).collect();
    let is_key =
        expr.syntax().parent().is_some_and(|owner| owner.text_range().start() == expr.range().start())
            && matches!(owners[0], K::Entry | K::Arm);
    match (expr, &owners[..]) {
        _ if is_key
            || owners.iter().any(|owner| {
                matches!(owner, K::TestDecl | K::Budget | K::BuiltinType | K::ListType | K::Param)
            }) =>
        {
            false
        }
        (ast::Expr::Name(_), _) | (_, [K::LetStmt, ..]) => false,
        // Arguments must be written out, and `else if` has no place for a name.
        (ast::Expr::Record(_), [K::Clause, K::CallExpr | K::EachExpr, ..])
        | (ast::Expr::If(_), [K::Clause, K::IfExpr, ..]) => false,
        // Questions, labels, routes and bounds must be literals.
        (
            ast::Expr::Literal(_),
            [K::DecideExpr | K::ApproveExpr, ..]
            | [K::List, K::Clause, ..]
            | [K::Entry, K::List, K::Clause, ..],
        ) => false,
        (ast::Expr::Literal(_), [K::Clause, ..]) => {
            matches!(keyword(expr.syntax().parent()), Some(K::UsingKw | K::FromKw | K::WithinKw))
        }
        _ => true,
    }
}

/// Whether it is the type in `as text in labels`, the one type that holds an expression.
fn has_computed_labels(ty: &SyntaxNode) -> bool {
    let request = ty.ancestors().nth(2).and_then(ast::GenerateExpr::cast);
    ty.kind() == K::BuiltinType && request.is_some_and(|request| request.labels().is_some())
}

fn keyword(clause: Option<SyntaxNode>) -> Option<K> {
    Some(clause?.first_token()?.kind())
}

/// The statement, block value or arm before which `expr` can be evaluated.
fn home(expr: &SyntaxNode) -> Option<SyntaxNode> {
    for part in expr.ancestors() {
        let owner = part.parent()?;
        let runs_only_sometimes =
            match (owner.kind(), keyword(Some(part.clone())).filter(|_| part.kind() == K::Clause)) {
                (K::Block | K::Arm, _) => return Some(part),
                (K::TransformExpr, Some(K::UsingKw)) | (_, Some(K::UntilKw | K::ElseKw | K::EnsureKw)) => {
                    true
                }
                (K::BinaryExpr, _) => {
                    let op = ast::BinaryExpr::cast(owner.clone())?.op();
                    matches!(op, Some(ast::BinaryOp::And | ast::BinaryOp::Or | ast::BinaryOp::OrElse))
                        && owner.children().next() != Some(part)
                }
                _ => false,
            };
        if runs_only_sometimes {
            return None;
        }
    }
    None
}

/// The name of the field that it reads or fills, or else `value`; numbered if the file has that name already.
fn fresh_name(root: &SyntaxNode, expr: &ast::Expr) -> String {
    let read = ast::FieldExpr::cast(expr.syntax().clone()).and_then(|field| field.field());
    let filled = || {
        expr.syntax()
            .parent()
            .filter(|owner| owner.kind() == K::Entry)?
            .children()
            .next()
            .and_then(ast::Name::cast)
    };
    let word = read.or_else(filled).filter(|name| !name.is_reserved() && name.text().len() < 36);
    let stem = word.as_ref().map_or("value", ast::Name::text);
    let is_field = |name: &ast::Name| {
        name.syntax()
            .parent()
            .is_some_and(|owner| matches!(owner.kind(), K::FieldExpr | K::Field | K::Entry | K::Arm))
    };
    let taken: Vec<ast::Name> =
        root.descendants().filter_map(ast::Name::cast).filter(|name| !is_field(name)).collect();
    let mut candidates =
        std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}{number}")));
    candidates.find(|candidate| taken.iter().all(|name| name.text() != candidate)).unwrap_or_default()
}
