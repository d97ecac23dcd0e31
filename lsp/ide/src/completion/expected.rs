//! What the surroundings of an expression ask of it.

use algal_analysis::typing::{Shape, Slot};
use algal_compiler::types::TAG;
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxNode};

use super::Offers;
use crate::signature::Arguments;

impl Offers<'_> {
    /// The type that the expression `node` should have.
    pub(super) fn expected(&self, node: &SyntaxNode) -> Option<Shape> {
        if let Some(outer) = giving_way_to(node) {
            return self.expected(&outer);
        }
        let parent = node.parent()?;
        let written = |owner: &SyntaxNode| {
            let clauses = owner.children().filter(|child| child.kind() == K::Clause);
            let ty = owner
                .children()
                .chain(clauses.flat_map(|clause| clause.children()))
                .find_map(ast::Type::cast);
            self.typing.annotation(self.in_file(ty?.range()))
        };
        match parent.kind() {
            K::LetStmt | K::Program | K::FunctionDecl | K::RepeatExpr => written(&parent),
            K::Param => self.parameter_type(&ast::Param::cast(parent)?),
            K::IfExpr | K::ExpectStmt | K::AssertStmt => Some(Shape::boolean()),
            K::PrefixExpr => (parent.first_token()?.kind() == K::Bang).then(Shape::boolean),
            K::BinaryExpr => self.expected_operand(&ast::BinaryExpr::cast(parent)?, node),
            K::ProbabilityExpr => {
                let decision =
                    ast::ProbabilityExpr::cast(parent)?.receiver().filter(|it| it.syntax() != node)?;
                self.typing.expression(&decision)?.verdicts()
            }
            K::Entry => {
                let key =
                    ast::Entry::cast(parent.clone())?.key().filter(|key| key.syntax() != node)?.text()?;
                let record = parent.parent()?.parent()?;
                if let Some(arguments) = self.chosen_arguments(&record).filter(|_| key == "inputs") {
                    return Some(arguments);
                }
                // Whatever variant the literal names now, its tag may become any.
                let union = self.expected(&record).filter(|it| key == TAG && !it.variants().is_empty());
                let slots = union.map_or_else(|| self.slots(&record), |union| union.fields());
                slots.into_iter().find(|slot| slot.name == key).map(|slot| slot.shape)
            }
            K::List if let Some(call) = parent.parent().and_then(ast::FunctionExpr::cast) => {
                let position = call.arguments().position(|argument| argument.syntax() == node)?;
                Some(self.typing.function(call.name()?.text())?.parameters.get(position)?.shape.clone())
            }
            K::List => self.expected(&parent.parent().filter(|list| list.kind() == K::ListExpr)?)?.item(),
            K::Answer => self.answered(&parent).map(|target| target.answer),
            K::Clause => {
                let owner = parent.parent()?;
                match (owner.first_token()?.kind(), parent.first_token()?.kind()) {
                    (K::RepeatKw, K::FromKw) => written(&owner),
                    (_, K::HistoryKw) => self.typing.history(),
                    (_, K::UntilKw | K::EnsureKw) | (K::FilterKw | K::AnyKw | K::AllKw, K::UsingKw) => {
                        Some(Shape::boolean())
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn parameter_type(&self, parameter: &ast::Param) -> Option<Shape> {
        let (name, owner) = (parameter.name()?, parameter.syntax().parent()?.parent()?);
        // A tool's parameters are no bindings.
        let Some(tool) = ast::ToolDecl::cast(owner) else { return self.typing.binding(name.range()) };
        let parameters = self.typing.callee(tool.name()?.text())?.parameters;
        Some(parameters.into_iter().find(|slot| slot.name == name.text())?.shape)
    }

    fn expected_operand(&self, binary: &ast::BinaryExpr, operand: &SyntaxNode) -> Option<Shape> {
        match binary.op()? {
            ast::BinaryOp::And | ast::BinaryOp::Or => Some(Shape::boolean()),
            _ => self.typing.expression(&binary.left().filter(|left| left.syntax() != operand)?),
        }
    }

    /// The entries that the record literal `record` should have.
    pub(super) fn slots(&self, record: &SyntaxNode) -> Vec<Slot> {
        match Arguments::written_as(&self.typing, record) {
            Some(arguments) => arguments.named().cloned().collect(),
            None => self.expected(record).map(|shape| variant_of(shape, record).fields()).unwrap_or_default(),
        }
    }
}

/// The variant that the literal `record` names, if `shape` is a union; or else `shape`.
fn variant_of(shape: Shape, record: &SyntaxNode) -> Shape {
    let label = text_of(record, TAG);
    let named = shape.variants().into_iter().find(|(name, _)| Some(name.as_str()) == label.as_deref());
    named.map_or(shape, |(_, variant)| variant)
}

/// The string that the literal `record` has under `key`.
pub(super) fn text_of(record: &SyntaxNode, key: &str) -> Option<String> {
    ast::RecordExpr::cast(record.clone())?.entries().find_map(|entry| {
        let ast::Expr::Literal(label) = entry.value()? else { return None };
        label.string().filter(|_| entry.key().and_then(|key| key.text()).as_deref() == Some(key))
    })
}

/// The node that takes the value of `node` as its own, as a block does that of its `yield`.
fn giving_way_to(node: &SyntaxNode) -> Option<SyntaxNode> {
    let parent = node.parent()?;
    match parent.kind() {
        K::ParenExpr | K::ReturnStmt | K::YieldStmt | K::Block | K::BlockExpr | K::TryExpr => Some(parent),
        K::IfExpr if node.kind() == K::Block => Some(parent),
        K::Arm => parent.parent()?.parent(),
        K::Clause if matches!(parent.first_token()?.kind(), K::ElseKw | K::CatchKw) => {
            parent.parent().filter(|owner| !matches!(owner.kind(), K::AssertStmt | K::Clause))
        }
        _ => None,
    }
}

/// Whether an effect may stand in place of `node`: as the whole of a `let`, a result or an arm.
#[warn(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
pub(super) fn allows_effect(node: &SyntaxNode) -> bool {
    use algal_syntax::NodeKind::*;
    if let Some(outer) = giving_way_to(node) {
        return allows_effect(&outer);
    }
    node.parent().is_some_and(|parent| match parent.node_kind() {
        Program => true,
        LetStmt => parent.parent().is_some_and(|block| allows_effect(&block)),
        InlineEachExpr | RepeatExpr => allows_effect(&parent),
        SourceFile | Import | RecordDecl | ToolDecl | TestDecl | Name | List | Clause | Field | Param
        | Entry | Arm | Block | Budget | ReturnStmt | YieldStmt | AnswerStmt | Answer | ExpectStmt
        | BuiltinType | NamedType | ListType | CapType | Literal | InterpolatedExpr | NameExpr
        | ParenExpr | ListExpr | RecordExpr | BlockExpr | PrefixExpr | BinaryExpr | FieldExpr
        | ProbabilityExpr | IndexExpr | FunctionExpr | TransformExpr | IfExpr | MatchExpr | TryExpr
        | DecideExpr | GenerateExpr | ApproveExpr | CallExpr | EachExpr | UnionDecl | FunctionDecl
        | AssertStmt | OptionalType | ImportedName | Variant | Offer | Error => false,
    })
}
