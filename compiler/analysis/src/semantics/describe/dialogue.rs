//! An agent's tools, the clauses of a dialogue, and `image`.

use algal_compiler::hir::{Effect, Offer};
use algal_compiler::order;
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxNode, SyntaxToken};

use super::{Description, Reader};
use crate::semantics::typing;

impl Reader<'_> {
    /// A tool or a program in `tools [...]`, and whether a call of it waits for a person.
    pub(super) fn offer(&self, node: &SyntaxNode) -> Option<Description> {
        let name = ast::Offer::cast(node.clone())?.name()?;
        let mut offers = self.module.effects().flat_map(Effect::offers);
        let offer = offers.find(|offer| self.spans[offer.callee.name.loc] == name.range())?;
        let callee =
            self.meant(name.range(), &[K::ToolDecl]).or_else(|| self.imported_program(name.text()))?;
        let remark = if order::needs_approval(self.db, self.file, offer) {
            let approval = format!("{}{}", Offer::APPROVAL_PREFIX, name.text());
            format!(
                "It can write, so each call waits for a person, who sees the arguments. A test answers `{approval}`."
            )
        } else if order::writes(self.db, self.file, &offer.callee) {
            "It can write, and is `unattended`: the model calls it without asking a person.".into()
        } else {
            "The model calls it without asking a person.".into()
        };
        Some(Description { remark: Some(remark), ..callee })
    }

    /// `image`, or the request whose labels are computed.
    pub(super) fn builtin_type(&self, word: &SyntaxToken, ty: &SyntaxNode) -> Option<Description> {
        if word.kind() == K::ImageKw {
            return Some(Description {
                code: "image".into(),
                doc: Some(typing::IMAGE.into()),
                ..Description::default()
            });
        }
        let request = ast::GenerateExpr::cast(ty.parent()?.parent()?).filter(|it| it.labels().is_some())?;
        let remark = Some("The answer is one of the texts in the list.".into());
        Some(Description { remark, ..self.construct(self.expr_at(request.range())?, request.syntax()) })
    }
}

/// What a clause with this keyword does.
#[expect(clippy::wildcard_enum_match_arm, reason = "the other clauses speak for themselves")]
pub(super) fn clause(keyword: K) -> Option<&'static str> {
    Some(match keyword {
        K::EnsureKw => {
            "An answer that breaks the condition goes back to the model with the message, and uses an attempt or a \
             turn. After the last, the run fails with the message."
        }
        K::HistoryKw => {
            "The messages are sent as turns of a conversation. The oldest are left out if there is no room."
        }
        K::ToolsKw => "The model may call one of these in each turn but the last.",
        K::MaxTurnsKw => "The most turns that the model gets. The last must answer.",
        K::WithinKw => "The approval is `false` once this time has passed.",
        _ => return None,
    })
}
