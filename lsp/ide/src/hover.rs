//! What a name or an effect is, what it costs, and what a model sees of it.

use algal_analysis::{Description, Questions, Sight};
use algal_compiler::{Bounds, Measure, MostCost, TextRange, TextSize};
use algal_prompt::{Enforcer, Task};

use crate::{Analysis, markdown};

/// A tooltip.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// What it is about.
    pub range: TextRange,
    /// What it says.
    pub markdown: String,
}

impl Analysis {
    /// The tooltip for the word at `offset`.
    pub fn hover(&self, key: &str, offset: TextSize) -> Option<Hover> {
        if let Some(rules) = self.rules(key) {
            return rules.hover(offset);
        }
        let Description { range, code, doc, remark, source, narrowed_from, cost, costed, sight } =
            self.compiler.describe(key, offset)?;
        let asks = cost.is_some_and(|cost| cost.agent_calls > 0);
        let money = costed
            .filter(|_| asks)
            .and_then(|(key, range)| self.compiler.most_cost_of(&key, range, &self.rates));
        let sections = [
            Some(markdown::fenced(&code)),
            narrowed_from.and_then(|ty| markdown::prose(&format!("Narrowed here from `{ty}`."))),
            doc.as_deref().and_then(markdown::prose),
            remark.as_deref().and_then(markdown::prose),
            source.and_then(|key| markdown::prose(&format!("Declared in `{key}`."))),
            cost.map(worst_case),
            money.filter(|money| *money != MostCost::default()).map(|money| worst_cost(&money)),
            sight.map(seen),
        ];
        Some(Hover { range, markdown: sections.into_iter().flatten().collect::<Vec<_>>().join("\n\n") })
    }
}

fn worst_case(cost: Bounds) -> String {
    let calls = if cost.agent_calls == 0 {
        "no model call".to_owned()
    } else {
        Measure::AgentCalls.words(cost.agent_calls)
    };
    let depth = if cost.depth == 0 { String::new() } else { format!(", depth {}", cost.depth) };
    format!(
        "**At worst:** {calls}, {}{depth}, {}",
        Measure::Steps.words(cost.steps),
        Measure::Work.words(cost.work)
    )
}

fn worst_cost(cost: &MostCost) -> String {
    let amount = format!("**Costs at most** {}, with every request at its limits.", cost.money);
    [vec![amount], cost.caveats()].concat().join(" ")
}

fn seen(sight: Sight) -> String {
    let lines: Vec<String> = sight.parts.iter().map(|(name, part)| format!("{name}: {part}")).collect();
    let viewer = if sight.by_person { "approver" } else { "model" };
    let open = if sight.may_hold_more {
        "\n\nA record that is not `closed` passes on fields that it does not declare."
    } else {
        ""
    };
    let message = sight.request.map(|(document, guide)| {
        let task = Task::new(&document, &guide, Some(Enforcer::OpenAi));
        let turns: Vec<_> = task.messages().iter().map(|(role, text)| format!("[{role}]\n{text}")).collect();
        format!("\n\n**A chat model gets it as:**\n\n{}", markdown::fenced_as("text", &turns.join("\n\n")))
    });
    format!(
        "**The {viewer} sees this and nothing else of the run:**\n\n{}{open}{}",
        markdown::fenced(&lines.join("\n")),
        message.unwrap_or_default()
    )
}
