//! Types and costs shown in the text, and the lenses above a program and its tests.

use algal_analysis::{Note, Questions};
use algal_compiler::{TextRange, TextSize};

use crate::Analysis;

/// A longer type would push the code out of sight. Hover has all of it.
const TYPE_CHARACTERS: usize = 36;

/// A few words shown between two tokens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlayHint {
    /// Where.
    pub offset: TextSize,
    /// What.
    pub label: String,
    /// Whether it is a type, and not a cost.
    pub is_type: bool,
}

/// A line above a declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lens {
    /// The declaration's name or first word.
    pub range: TextRange,
    /// What the line says.
    pub title: String,
    /// The title of the test that it runs. The other lens shows the program's bounds.
    pub test: Option<String>,
}

impl Analysis {
    /// The inferred type of each `let`, and the model calls of each call, loop, `try`, agent and `ensure`.
    pub fn inlay_hints(&self, key: &str) -> Vec<InlayHint> {
        let hint = |(offset, note)| match note {
            Note::Type(ty) => {
                let label = match ty.char_indices().nth(TYPE_CHARACTERS) {
                    Some((end, _)) => format!(": {}…", ty[..end].trim_end()),
                    None => format!(": {ty}"),
                };
                InlayHint { offset, label, is_type: true }
            }
            Note::Calls(calls) => InlayHint {
                offset,
                label: format!("≤ {calls} call{}", if calls == 1 { "" } else { "s" }),
                is_type: false,
            },
        };
        self.compiler.notes(key).into_iter().map(hint).collect()
    }

    /// The program's inferred bounds against its budget, and a way to run each test.
    pub fn lenses(&self, key: &str) -> Vec<Lens> {
        let bounds = self.compiler.budget_use(key).filter(|_| !algal_compiler::is_rules(key)).map(
            |(range, most, declared)| {
                let title = format!(
                    "at most {} of {} model calls · {} of {} steps · depth {} of {}",
                    most.agent_calls,
                    declared.agent_calls,
                    most.steps,
                    declared.steps,
                    most.depth,
                    declared.depth
                );
                let cost = self.compiler.most_cost(key, &self.rates).filter(|_| most.agent_calls > 0);
                let title = match cost {
                    Some(cost) if cost.whole().is_some() => format!("{title} · {}", cost.money),
                    Some(cost) => format!("{title} · {} and calls with no price", cost.money),
                    None => title,
                };
                Lens { range, title, test: None }
            },
        );
        // The library is not on disk, so there is no file to run.
        let tests =
            self.compiler.tests(key).into_iter().filter(|_| !algal_compiler::stdlib::is_key(key)).map(
                |test| {
                    let range = TextRange::at(test.location.range.start(), TextSize::of("test"));
                    Lens { range, title: "Run test".into(), test: Some(test.title.into()) }
                },
            );
        bounds.into_iter().chain(tests).collect()
    }
}
