//! The clauses that make a request more than one plain question: `history`, `ensure` and those of an `agent`.

use std::sync::Arc;

use algal_contract::manifest::limits::MAX_TURNS;
use algal_syntax::{SyntaxKind as K, ast};
use text_size::TextRange;

use super::{Builder, Limit};
use crate::diagnostic::{Code, Finding};
use crate::hir::{Agent, BindingKind, Dialogue, ExprKind, Name, Offer};
use crate::types::{Declared, DeclaredField, DeclaredRecord, Range, Symbol};

const OFFERS: Limit = Limit {
    most: 16,
    of: "tools for one agent",
    help: "give some of them to another agent, and offer that program",
};
const AGENT_USAGE: &str = "an agent is written `agent \"Help.\" using ticket tools [get_order] max_turns 6`";

impl Builder<'_> {
    pub(super) fn dialogue(&mut self, generate: &ast::GenerateExpr) -> Dialogue {
        let range = generate.range();
        self.refuse_stray_clauses(generate);
        let mut dialogue = Dialogue {
            history: generate.history().map(|turns| {
                let ty = self.conversation(turns.range());
                (self.expr(Some(turns), range), ty)
            }),
            labels: generate.labels().map(|labels| self.expr(Some(labels), range)),
            agent: generate.is_agent().then(|| self.agent(generate)),
            ..Dialogue::default()
        };
        let outer = self.scope;
        for clause in generate.clauses().filter(|clause| keyword(clause) == Some(K::EnsureKw)) {
            let range = clause.range();
            dialogue.it = dialogue.it.or_else(|| {
                let name = Name { text: "it".into(), loc: self.loc(TextRange::empty(range.start())) };
                Some(self.add_binding(name, BindingKind::Binder))
            });
            let (condition, message) =
                (self.expr(clause.value(), range), self.expr(clause.otherwise(), range));
            dialogue.conditions.push(self.add(ExprKind::Assert { condition, message }, range));
        }
        self.scope = outer;
        dialogue
    }

    fn refuse_stray_clauses(&mut self, generate: &ast::GenerateExpr) {
        let mut seen = Vec::new();
        for (clause, kind) in
            generate.clauses().filter_map(|clause| Some((clause.range(), keyword(&clause)?)))
        {
            let word = kind.text().unwrap_or_default();
            let (message, help) = match (kind, generate.is_agent()) {
                (K::ToolsKw | K::MaxTurnsKw, false) => {
                    (format!("only an `agent` takes `{word}`"), AGENT_USAGE)
                }
                (K::MaxAttemptsKw, true) => (
                    "an `agent` takes no `max_attempts`".into(),
                    "an answer that is refused uses one of its turns, so raise `max_turns`",
                ),
                (K::AsKw, true) if generate.labels().is_some() => (
                    "an `agent` cannot take its labels from a list".into(),
                    "write `ensure contains(labels, it) else \"…\"`",
                ),
                _ if kind != K::EnsureKw && seen.contains(&kind) => {
                    (format!("`{word}` is written twice"), "remove one of them")
                }
                _ => {
                    seen.push(kind);
                    continue;
                }
            };
            let finding = Finding::new(Code::UnexpectedSyntax, self.loc(clause), message);
            self.refuse(finding.help(help));
        }
    }

    fn agent(&mut self, generate: &ast::GenerateExpr) -> Agent {
        let range = generate.range();
        let lacking = [K::ToolsKw, K::MaxTurnsKw]
            .into_iter()
            .find(|needed| generate.clauses().all(|it| keyword(&it) != Some(*needed)));
        if let Some(word) = lacking.and_then(K::text).filter(|_| self.errors.is_empty()) {
            let finding =
                Finding::new(Code::MissingSyntax, self.loc(range), format!("this agent has no `{word}`"));
            self.refuse(finding.help(AGENT_USAGE));
        }
        let written: Vec<ast::Offer> = generate.tools().iter().flat_map(ast::List::items).collect();
        if let Some(list) = generate.tools().filter(|_| written.is_empty() && self.errors.is_empty()) {
            let finding = Finding::new(Code::InvalidTool, self.loc(list.range()), "this agent has no tools");
            self.refuse(finding.help("name a tool or an imported program, or use `generate`"));
        }
        let mut offers: Vec<Offer> = Vec::new();
        for (index, offer) in written.iter().enumerate().take(OFFERS.most + 1) {
            self.count(&OFFERS, index, offer.range());
            let earlier = offers.iter().map(|other| &other.callee.name);
            let callee =
                self.callee(offer.name()).filter(|callee| self.is_new("tool", &callee.name, earlier));
            offers.extend(callee.map(|callee| Offer { callee, is_unattended: offer.is_unattended() }));
        }
        offers.truncate(OFFERS.most);
        Agent { offers, max_turns: self.bound(generate.max_turns(), "`max_turns`", MAX_TURNS) }
    }

    /// The type of what follows `history`.
    fn conversation(&mut self, at: TextRange) -> Declared {
        let roles = ["assistant", "user"].map(|role| self.unwritten(role, at));
        let fields = [("role", Declared::OneOf(roles.into())), ("content", Declared::TEXT)];
        let item = Arc::new(self.unwritten_record("Message", false, fields, at));
        Declared::List { item, unique: false, length: Range::default() }
    }

    /// A record that the language itself declares.
    pub(super) fn unwritten_record(
        &mut self,
        name: &str,
        closed: bool,
        fields: [(&str, Declared); 2],
        at: TextRange,
    ) -> Declared {
        let fields =
            fields.map(|(name, ty)| DeclaredField { name: self.unwritten(name, at), ty, optional: false });
        Declared::Record(Arc::new(DeclaredRecord::new(self.unwritten(name, at), closed, fields.into())))
    }

    /// A name that is nowhere in the text, and so has an empty place.
    pub(super) fn unwritten(&mut self, text: &str, at: TextRange) -> Symbol {
        let loc = self.loc(TextRange::empty(at.start()));
        Symbol { text: text.into(), origin: self.origin(loc) }
    }
}

fn keyword(clause: &ast::Clause) -> Option<K> {
    Some(clause.keyword()?.kind())
}
