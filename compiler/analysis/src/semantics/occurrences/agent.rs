//! How tests name an agent's tools: in its choices, in its steps and in `approve_NAME`.

use std::collections::HashMap;

use algal_compiler::hir::{self, ExprId, ExprKind, Module};
use algal_contract::Value;
use algal_contract::dialogue::STEPS;

use super::Obstacle;
use super::file::{Asker, Offered, Walker};
use super::shape::{Parts, Rank, Shape};

impl Walker<'_> {
    /// Reads an answer as `{ tool: "NAME", inputs: … }`, if it is one for this agent.
    pub(super) fn choice(
        &mut self,
        asker: &Asker,
        module: &Module,
        answer: ExprId,
        shape: Shape,
    ) -> Option<()> {
        let ExprKind::Record(entries) = &module[answer].kind else { return None };
        let tool = entries.iter().find(|entry| entry.name.text == "tool")?;
        let ExprKind::Literal(Value::Text(name)) = &module[tool.value].kind else { return None };
        let offer = asker.offers.iter().find(|offer| self.graph.words[offer.word].text == *name)?;
        let named = self.graph.one_of([offer.word]);
        for (key, own) in [("tool", named), ("inputs", offer.arguments)] {
            let Some(&(word, given)) = self.graph.parts(shape).fields.get(key) else { continue };
            self.graph.words[word].pin = Some((Obstacle::BuiltIn, self.graph.words[word].origin));
            self.graph.unify(own, given);
        }
        Some(())
    }

    /// Ties what tests read of an agent's steps to the tools that it could come from.
    pub(super) fn steps(&mut self, asker: &Asker) -> Option<()> {
        let steps = self.graph.parts(asker.input).fields.get(STEPS)?.1;
        let step = self.graph.item(steps);
        let arguments: fn(&Offered) -> Shape = |offer| offer.arguments;
        for (key, part) in [("inputs", arguments), ("output", |offer| offer.result)] {
            let read = self.graph.parts(step).fields.get(key)?.1;
            let seen = self.graph.parts(read).clone();
            for own in asker.offers.iter().map(part) {
                if could_be(&seen, self.graph.parts(own)) {
                    self.graph.unify(own, read);
                }
            }
        }
        Some(())
    }

    /// Gives each `approve_NAME` in a test the number of its `NAME`. Where that is not exact, both keep their spelling.
    pub(super) fn merge_approvals(&mut self, ids: &mut [usize]) {
        let callees: HashMap<usize, usize> =
            self.approvals.iter().map(|&(approval, callee)| (ids[approval], callee)).collect();
        for index in 0..ids.len() {
            let word = &self.graph.words[index];
            let Some(&callee) = callees.get(&ids[index]).filter(|_| !word.is_implied) else { continue };
            let (origin, range) = (word.origin, hir::spans(self.db, word.origin.file)[word.origin.loc]);
            let is_bare = word.text == origin.file.text(self.db)[range];
            // A `let` of that name shares the queue.
            if word.rank == Rank::Declared || !is_bare {
                for word in [index, callee] {
                    self.graph.words[word].pin.get_or_insert((Obstacle::Spelling, origin));
                }
            } else if word.means.is_none() {
                ids[index] = ids[callee];
                self.graph.words[index].text = self.graph.words[callee].text.clone();
                self.graph.words[index].is_approval = true;
            }
        }
    }
}

/// Whether a value that is used as `seen` could be an `own`.
fn could_be(seen: &Parts, own: &Parts) -> bool {
    seen.pin.or(seen.keys_pin).is_some()
        || seen.item.and(own.item).is_some()
        || seen.fields.keys().any(|name| own.fields.contains_key(name))
        || seen.texts.keys().any(|text| own.texts.contains_key(text))
}
