//! The effects and tools that a test can name. They are read from the source, so a file need not compile.

use algal_compiler::db::File;
use algal_compiler::hir::{self, Callee, DecideForm, Effect, ExprId, ExprKind, Module, Offer, answer_type};
use algal_compiler::origin::Origin;
use algal_compiler::types::{Symbol, Type};
use algal_compiler::{imports, interface, order};
use algal_contract::Text;
use algal_contract::dialogue::{HISTORY, STEPS, WITHIN};

use super::{Shape, Typing};

/// Imports that fan out can reach far more files than a program may run.
const MOST_FILES: usize = 128;

/// What can follow `answer` or `calls.` in a test.
#[derive(Clone, Debug)]
pub struct Target {
    /// `NAME`, or `alias.NAME` through an import.
    pub name: String,
    /// `generate`, `agent`, `decide`, `approve` or `call`.
    pub keyword: &'static str,
    /// The type of a good answer.
    pub answer: Shape,
    /// The fields of each attempt that `calls` lists.
    pub inputs: Vec<Text>,
    /// For an agent, the name and the arguments of each call that can be its answer.
    pub tools: Vec<(Text, Shape)>,
}

impl Target {
    fn new<'a>(
        name: String,
        keyword: &'static str,
        answer: Shape,
        inputs: impl IntoIterator<Item = &'a str>,
    ) -> Target {
        Target {
            name,
            keyword,
            answer,
            inputs: inputs.into_iter().map(Text::from).collect(),
            tools: Vec::new(),
        }
    }
}

impl Typing<'_> {
    /// Every target of the file's tests. Its own come before those of its imports.
    pub fn targets(&self) -> Vec<Target> {
        let mut targets: Vec<Target> = Vec::new();
        let mut files = vec![(String::new(), self.file)];
        for next in 0..MOST_FILES {
            let Some((prefix, file)) = files.get(next).cloned() else { break };
            let (module, first) = (hir::module(self.db, file), targets.len());
            for (index, expr) in module.exprs.iter().enumerate() {
                let ExprKind::Effect(effect) = &expr.kind else { continue };
                for target in self.own_targets(file, ExprId(index), effect) {
                    let name = format!("{prefix}{}", target.name);
                    if targets[first..].iter().all(|other| other.name != name) {
                        targets.push(Target { name, ..target });
                    }
                }
                for callee in effect.callees().filter(|_| can_call(effect)) {
                    let child = callee.import.and_then(|import| imports::linked(self.db, file, import));
                    let reached = child.map(|child| (format!("{prefix}{}.", callee.name.text), child));
                    let is_new = |reached: &_| files.len() < MOST_FILES && !files.contains(reached);
                    let reached = reached.filter(is_new);
                    files.extend(reached);
                }
            }
        }
        targets
    }

    /// The effect itself, the tools that it calls, and the approvals that those wait for.
    fn own_targets(&self, file: File, id: ExprId, effect: &Effect) -> Vec<Target> {
        let module = hir::module(self.db, file);
        let mut own = target(file, module, id, effect);
        if !can_call(effect) {
            return Vec::from_iter(own);
        }
        if let Some(own) = &mut own {
            let choice = |it: &Callee| {
                (it.name.text.clone(), Shape::declared(&interface::arguments(self.db, file, it)))
            };
            own.tools = effect.callees().map(choice).collect();
        }
        let tools = effect.callees().filter_map(|callee| {
            let interface = module.tools[callee.tool?].interface.as_ref()?;
            let inputs = interface.parameters.iter().map(|(name, _)| name.text.as_str());
            Some(Target::new(
                callee.name.text.to_string(),
                "call",
                Shape::declared(&interface.result),
                inputs,
            ))
        });
        let asked = effect.offers().iter().filter(|offer| order::needs_approval(self.db, file, offer));
        let approvals = asked.map(|offer| {
            let name = format!("{}{}", Offer::APPROVAL_PREFIX, offer.callee.name.text);
            Target::new(name, "approve", Shape::boolean(), ["context"])
        });
        own.into_iter().chain(tools).chain(approvals).collect()
    }
}

/// An agent with one turn must answer in it.
fn can_call(effect: &Effect) -> bool {
    !matches!(effect, Effect::Generate { dialogue, dispatch, .. } if dialogue.rounds(dispatch) == 0)
}

fn target(file: File, module: &Module, id: ExprId, effect: &Effect) -> Option<Target> {
    let keyword = effect.keyword();
    let (answer, inputs): (Type, &[&str]) = match effect {
        Effect::Generate { output, dialogue, dispatch, .. } => {
            let answer = Shape::declared(answer_type(output.as_ref()));
            let more = [
                dialogue.history.as_ref().map(|_| HISTORY),
                (dialogue.rounds(dispatch) > 0).then_some(STEPS),
            ];
            let inputs = ["instruction", "context"].into_iter().chain(more.into_iter().flatten());
            return Some(Target::new(owner(module, id)?, keyword, answer, inputs));
        }
        Effect::Decide { form: DecideForm::Choice(choices), .. } => {
            let label =
                |name: &hir::Name| Symbol { text: name.text.clone(), origin: Origin { file, loc: name.loc } };
            (Type::Choice(choices.iter().map(|(name, _)| label(name)).collect()), &["context"])
        }
        Effect::Decide { form: DecideForm::Noul, .. } => (Type::NUMBER, &["context"]),
        Effect::Decide { .. } => (Type::Json, &["context"]),
        Effect::Approve { within: Some(_), .. } => (Type::Boolean, &["context", WITHIN]),
        Effect::Approve { .. } => (Type::Boolean, &["context"]),
        Effect::Call { .. } | Effect::Try { .. } | Effect::Loop { .. } | Effect::Repeat(_) => return None,
    };
    Some(Target::new(owner(module, id)?, keyword, Shape::inferred(&answer), inputs.iter().copied()))
}

/// The name of the nearest `let` around an effect, or else of the program.
fn owner(module: &Module, effect: ExprId) -> Option<String> {
    let name = module
        .let_around(effect)
        .map_or(&module.program.as_ref()?.name, |statement| &module[statement.binding].name);
    Some(name.text.to_string())
}
