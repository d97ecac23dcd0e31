//! The `budget` block.

use algal_syntax::ast;

use super::Builder;
use crate::diagnostic::words::{Likeness, Suggestion, listed, nearest};
use crate::diagnostic::{Code, Finding};
use crate::hir::budget::BudgetEntry;
use crate::hir::{Budget, BudgetKey, Name};

/// Compares without the `max_` that all budgets share, which would make any two of them look alike.
fn nearest_budget(word: &str) -> Option<Suggestion> {
    let bare = |name: &str| name.to_lowercase().replace('_', "").trim_start_matches("max").to_owned();
    let (names, own) = (BudgetKey::ALL.map(BudgetKey::name), bare(word));
    let named = |short: &str| names.into_iter().find(|name| bare(name) == short);
    let misspelt = || {
        let near = nearest(&own, names.map(bare))?;
        Some(Suggestion { text: named(&near.text)?.to_owned(), ..near })
    };
    let in_part = || names.into_iter().find(|name| own.len() > 3 && bare(name).contains(&own));
    named(&own)
        .map(Suggestion::same)
        .or_else(misspelt)
        .or_else(|| {
            nearest(word, names).filter(|near| near.likeness == Likeness::Close && !word.starts_with("max_"))
        })
        .or_else(|| in_part().map(Suggestion::guess))
}

impl Builder<'_> {
    pub(super) fn budget(&mut self, block: Option<ast::Budget>) -> Budget {
        let Some(block) = block else { return Budget { faulty: true, ..Budget::default() } };
        let loc = self.loc(block.range());
        let mut budget = Budget {
            is_for_agent: false,
            loc: Some(loc),
            entries: Vec::new(),
            faulty: self.is_broken(block.range()),
        };
        let mut names: Vec<Name> = Vec::new();
        for entry in block.entries() {
            let name = entry.key().and_then(|key| self.key(&key));
            let name = name.filter(|name| self.is_new("budget", name, names.iter()));
            let accepted = name.as_ref().and_then(|name| self.budget_entry(name, &entry, &block));
            budget.faulty |= accepted.is_none();
            budget.entries.extend(accepted);
            names.extend(name);
        }
        if !budget.faulty && budget.entry(BudgetKey::AgentCalls).is_none() {
            let change = budget.setting(loc, BudgetKey::AgentCalls, 0);
            let finding = Finding::new(Code::InvalidBudget, loc, "this budget lacks `max_agent_calls`")
                .help("every program states how many model calls it may make, even when that is 0")
                .offer("Add `max_agent_calls`", change);
            self.refuse(finding);
            budget.faulty = true;
        }
        budget
    }

    fn budget_entry(&mut self, name: &Name, entry: &ast::Entry, block: &ast::Budget) -> Option<BudgetEntry> {
        let Some(key) = BudgetKey::ALL.into_iter().find(|key| key.name() == name.text) else {
            let names = BudgetKey::ALL.map(BudgetKey::name);
            let is_given = |key: &str| {
                block
                    .entries()
                    .any(|other| matches!(other.key(), Some(ast::Key::Name(it)) if it.text() == key))
            };
            let near = nearest_budget(&name.text).filter(|near| !is_given(&near.text));
            let finding =
                Finding::new(Code::InvalidBudget, name.loc, format!("unknown budget `{}`", name.text))
                    .suggest(near, || format!("the budgets are {}", listed(names)));
            self.refuse(finding);
            return None;
        };
        let literal = entry.literal()?;
        let value = self.whole(&literal, &format!("`{}`", key.name()), key.range(), Code::InvalidBudget)?;
        Some(BudgetEntry { key, value, value_loc: self.loc(literal.range()), loc: self.loc(entry.range()) })
    }
}
