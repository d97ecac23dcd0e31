//! Fixes for a bound that is left out: a program's `budget`, or the limit of a loop or an agent.

use algal_analysis::Questions;
use algal_compiler::{Code, Diagnostic, Edit, TextRange, TextSize};
use algal_syntax::SyntaxToken;
use algal_syntax::ast::{self, AstNode};

use crate::Analysis;
use crate::layout::{end_of_remark, line_break_before, next, previous};

/// How the compiler reports that each is missing, and what to write.
const CLAUSES: [(&str, &str); 2] =
    [("expected `max_items`", "max_items 8"), ("expected `max_rounds`", "max_rounds 3")];
const TURNS: (&str, &str) = ("this agent has no `max_turns`", "max_turns 6");

impl Analysis {
    /// A title and the edits that supply the bound which `diagnostic` misses.
    pub(crate) fn missing_bound(&self, diagnostic: &Diagnostic) -> Option<(String, Vec<Edit>)> {
        // With a fix of its own, the word is only misspelt.
        if !matches!(diagnostic.code, Code::MissingSyntax | Code::Misplaced) || !diagnostic.fixes.is_empty() {
            return None;
        }
        let (key, range) = (&diagnostic.location.source, diagnostic.location.range);
        let root = self.compiler.syntax(key)?.root();
        let add = |offset, clause: &str| {
            Some((
                format!("Add `{clause}`"),
                vec![Edit { range: TextRange::empty(offset), text: format!(" {clause}") }],
            ))
        };
        if diagnostic.message == TURNS.0 {
            return add(range.end(), TURNS.1);
        }
        let before = previous(&root.syntax().token_at_offset(range.start()).next_back()?)?;
        if let Some((_, clause)) = CLAUSES.iter().find(|(report, _)| diagnostic.message.starts_with(report)) {
            return add(before.text_range().end(), clause);
        }
        let body = root.program()?.body()?;
        let starts_body = body.syntax().first_token().as_ref() == Some(&before);
        self.budget_first(key, &body, &before)
            .filter(|_| starts_body && diagnostic.message.contains("`budget`"))
    }

    /// Puts after the brace `open` the budget that stands further down, or else the least that the program needs.
    fn budget_first(&self, key: &str, body: &ast::Block, open: &SyntaxToken) -> Option<(String, Vec<Edit>)> {
        let text = self.compiler.text(key)?;
        let (offset, gap) = (end_of_remark(open), line_break_before(&text, next(open)?.text_range().start()));
        let is_empty = body.syntax().children().next().is_none();
        let indent = if is_empty && gap != " " { "  " } else { "" };
        let insert =
            |budget: &str| Edit { range: TextRange::empty(offset), text: format!("{gap}{indent}{budget}") };
        if let Some(late) = body.budget() {
            let start = late.range().start();
            let blank = TextSize::of(line_break_before(&text, start).trim_start_matches(' '));
            let removal =
                Edit { range: TextRange::new(start - blank, late.range().end()), text: String::new() };
            return Some(("Move the `budget` up".into(), vec![insert(&text[late.range()]), removal]));
        }
        let (_, most, _) = self.compiler.budget_use(key)?;
        let budget = format!("budget {{ max_agent_calls: {} }}", most.agent_calls);
        Some((format!("Add `{budget}`"), vec![insert(&budget)]))
    }
}
