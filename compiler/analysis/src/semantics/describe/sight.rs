//! What a model, or the person who approves, will see.

use algal_compiler::diagnostic::words::key;
use algal_compiler::hir::{DecideForm, Effect, ExprId, ExprKind};
use algal_compiler::lower;
use algal_compiler::source_map::clip;
use algal_compiler::types::{Declared, Extent, Type};
use algal_contract::guide::{GENERATE_PROMPT, Guide};
use algal_contract::{Map, Value, value};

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
            Effect::Generate { instruction, context, output, .. } => (
                ("instruction", self.quoted(*instruction)),
                context,
                output.as_ref().map(|output| output.ty.to_string()),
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
                .collect(),
            request: self.request(effect, *context).zip(guide(self.db, self.file, expr, &[])),
            by_person: matches!(effect, Effect::Approve { .. }),
            may_hold_more: holds_open_record(&self.checked[*context], 3),
        })
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "`sight` decides which effects ask anyone")]
    fn request(&self, effect: &Effect, context: ExprId) -> Option<Value> {
        let stand_in = |expr| self.stand_in(expr);
        let context = match &self.module[context].kind {
            ExprKind::Record(entries) => {
                entries.iter().map(|it| (it.name.text.clone(), stand_in(it.value))).collect::<Map>().into()
            }
            _ => stand_in(context),
        };
        match effect {
            Effect::Generate { instruction, output, .. } => Some(value!({
                "prompt": GENERATE_PROMPT,
                "context": { "inputs": { "instruction": stand_in(*instruction), "context": context } },
                "output": lower::declared_output(output.as_ref().map_or(&Declared::TEXT, |output| &output.ty)),
            })),
            Effect::Decide { question, form, .. } => Some(
                value!({ "questions": lower::questions(question, form), "context": { "inputs": { "context": context } } }),
            ),
            _ => None,
        }
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "only literals are known before a run")]
    fn stand_in(&self, expr: ExprId) -> Value {
        match &self.module[expr].kind {
            ExprKind::Literal(value) => value.clone(),
            ExprKind::Interpolation(parts) => {
                let parts = parts.iter().map(|part| self.stand_in(*part));
                parts
                    .map(|part| part.as_str().map_or_else(|| part.canonical(), String::from))
                    .collect::<String>()
                    .into()
            }
            _ if let Some(known) = self.checked[expr].known_text() => known.into(),
            _ => format!("{{{}}}", self.quoted(expr)).into(),
        }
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
