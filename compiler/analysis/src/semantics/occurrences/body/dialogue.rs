//! The words and shapes of `history`, `ensure`, computed labels and an agent's tools.

use algal_compiler::hir::{Dialogue, ExprId, Offer};
use algal_compiler::order;
use algal_contract::dialogue::{HISTORY, STEPS};

use super::Body;
use crate::semantics::occurrences::NameKind;
use crate::semantics::occurrences::file::{Asker, Offered};
use crate::semantics::occurrences::shape::Shape;

impl Body<'_, '_> {
    pub(super) fn dialogue(
        &mut self,
        id: ExprId,
        dialogue: &Dialogue,
        mut input: Vec<(&str, Shape)>,
        answer: Shape,
    ) -> Shape {
        if let Some(labels) = dialogue.labels {
            let label = self.item(labels);
            self.walker.graph.unify(answer, label);
        }
        if let Some(it) = dialogue.it {
            self.bind(it, answer);
        }
        if let Some((turns, ty)) = &dialogue.history {
            let (declared, omitted) = (self.walker.declared(ty), self.blank());
            self.walker.graph.unify(declared, self.of(*turns));
            input.push((HISTORY, self.built_in(id, &[("turns", declared), ("omitted", omitted)])));
        }
        let offers = dialogue.agent.iter().flat_map(|agent| &agent.offers);
        let offers: Vec<Offered> = offers.map(|offer| self.offer(id, offer)).collect();
        if dialogue.agent.is_some() || dialogue.it.is_some() {
            let tool = self.walker.graph.one_of(offers.iter().map(|offer| offer.word));
            let others = ["inputs", "output", "error", "invalid", "elided"].map(|name| (name, self.blank()));
            let step = self.built_in(id, &[&[("tool", tool), ("answer", answer)], &others[..]].concat());
            input.push((STEPS, self.walker.graph.list(step)));
        }
        self.ask(id, &input, answer, offers)
    }

    fn offer(&mut self, id: ExprId, offer: &Offer) -> Offered {
        let offered = self.callee(&offer.callee);
        if order::needs_approval(self.walker.db, self.file, offer) {
            let name = format!("{}{}", Offer::APPROVAL_PREFIX, offer.callee.name.text);
            let word = self.walker.mention(&name.into(), self.place(id), NameKind::Field);
            self.walker.graph.words[word].is_implied = true;
            self.walker.approvals.push((word, offered.word));
            let (input, answer) = (self.built_in(id, &[("context", offered.arguments)]), self.blank());
            self.askers.push(Asker::new(word, input, answer));
        }
        offered
    }
}
