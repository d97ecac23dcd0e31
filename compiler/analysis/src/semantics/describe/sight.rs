//! What a model, or the person who approves, will see.

use algal_compiler::diagnostic::words::key;
use algal_compiler::hir::{DecideForm, Effect, ExprId, ExprKind};
use algal_compiler::source_map::clip;
use algal_compiler::types::{Extent, Type};
use algal_contract::Value;
use algal_contract::guide::Guide;

use super::Reader;
use crate::guide::guide;

const QUOTED_UNITS: usize = 400;

/// All that one request holds of a run.
#[derive(Clone, Debug)]
pub struct Sight {
    /// The parts of the request, each as source or a type.
    pub parts: Vec<(&'static str, String)>,
    /// A model's request, with `{SOURCE}` in place of each value that only a run has.
    pub request: Option<(Value, Guide)>,
    /// It is an approval.
    pub by_person: bool,
    /// The context holds an open record.
    pub may_hold_more: bool,
}

impl Reader<'_> {
    pub(super) fn sight(&self, expr: ExprId) -> Option<Sight> {
        let ExprKind::Effect(effect) = &self.module[expr].kind else { return None };
        let literal = |text: &str| clip(&Value::from(text).canonical(), QUOTED_UNITS);
        let (asked, context, answer) = match effect {
            Effect::Approve { question, context, .. } => (("question", literal(question)), context, None),
            Effect::Generate { instruction, context, output, dialogue, .. } => (
                ("instruction", self.quoted(*instruction)),
                context,
                match dialogue.labels {
                    Some(labels) => Some(format!("text in {}", self.typed(labels))),
                    None => output.as_ref().map(|output| output.ty.to_string()),
                },
            ),
            Effect::Decide { question, context, form, .. } => {
                let answer = match form {
                    DecideForm::Choice(choices) => {
                        let labels = choices
                            .iter()
                            .map(|(label, meaning)| format!("\n  {}: {},", label.text, literal(meaning)));
                        format!("choice {{{}\n}}", labels.collect::<String>())
                    }
                    DecideForm::Noul => "noul".into(),
                    DecideForm::Missing | DecideForm::Score(_) => self.checked[expr].to_string(),
                };
                (("question", literal(question)), context, Some(answer))
            }
            Effect::Call { .. } | Effect::Try { .. } | Effect::Loop { .. } | Effect::Repeat(_) => {
                return None;
            }
        };
        let shown = if let ExprKind::Record(entries) = &self.module[*context].kind
            && !entries.is_empty()
        {
            let fields = entries
                .iter()
                .map(|entry| format!("\n  {}: {}", key(&entry.name.text), self.typed(entry.value)));
            format!("{{{}\n}}", fields.collect::<String>())
        } else {
            self.typed(*context)
        };
        Some(Sight {
            parts: [asked, ("context", shown)]
                .into_iter()
                .chain(answer.map(|answer| ("answer", answer)))
                .chain(self.clauses(effect))
                .collect(),
            request: self.request(effect, *context).zip(guide(self.db, self.file, expr, &[])),
            by_person: matches!(effect, Effect::Approve { .. }),
            may_hold_more: holds_open_record(&self.checked[*context], 3),
        })
    }

    /// What is shown beside the question, the context and the form of the answer.
    fn clauses(&self, effect: &Effect) -> Vec<(&'static str, String)> {
        if let Effect::Approve { within: Some(within), .. } = effect {
            return vec![("within", self.typed(*within))];
        }
        let Effect::Generate { dialogue, dispatch, .. } = effect else { return Vec::new() };
        let mut parts =
            Vec::from_iter(dialogue.history.as_ref().map(|(turns, _)| ("history", self.typed(*turns))));
        let has_rounds = dialogue.rounds(dispatch) > 0;
        if dialogue.agent.is_some() {
            let names: Vec<&str> = effect.callees().map(|callee| callee.name.text.as_str()).collect();
            let later = if has_rounds { "  // and what each call gives" } else { "" };
            parts.push(("tools", format!("[{}]{later}", names.join(", "))));
        }
        for condition in dialogue.conditions.iter().filter(|_| has_rounds) {
            if let ExprKind::Assert { message, .. } = self.module[*condition].kind {
                parts.push(("if_refused", self.quoted(message)));
            }
        }
        parts
    }

    /// An expression, and after it what its value holds.
    #[expect(clippy::wildcard_enum_match_arm, reason = "only a record has fields to list")]
    fn typed(&self, expr: ExprId) -> String {
        let fields = |ty: &Type| match ty {
            Type::Record(record) if record.name.is_some() => {
                format!(
                    " {{ {} }}",
                    record.fields.iter().map(|(name, _)| name.text.as_str()).collect::<Vec<_>>().join(", ")
                )
            }
            _ => String::new(),
        };
        match (&self.module[expr].kind, &self.checked[expr]) {
            (ExprKind::Literal(_), _) => self.quoted(expr),
            (_, ty) => format!("{}  // {ty}{}", self.quoted(expr), fields(ty)),
        }
    }

    pub(super) fn quoted(&self, expr: ExprId) -> String {
        let words: Vec<&str> =
            self.file.text(self.db)[self.spans[self.module[expr].loc]].split_whitespace().collect();
        clip(&words.join(" "), QUOTED_UNITS)
    }
}

fn holds_open_record(ty: &Type, levels: usize) -> bool {
    let holds = |part: &Type| levels > 0 && holds_open_record(part, levels - 1);
    ty.alternatives().iter().any(|ty| {
        ty.as_list().is_some_and(|list| holds(&list.item))
            || ty.as_record().is_some_and(|it| {
                it.extent == Extent::Open || it.fields.iter().any(|(_, field)| holds(field))
            })
    })
}
