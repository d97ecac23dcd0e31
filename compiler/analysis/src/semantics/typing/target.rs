//! The effects and tools that a test can name. They are read from the source, so a file need not compile.

use algal_compiler::db::File;
use algal_compiler::hir::{self, DecideForm, Effect, ExprId, ExprKind, Module};
use algal_compiler::imports;
use algal_compiler::origin::Origin;
use algal_compiler::types::{Declared, Symbol, Type};
use algal_contract::Text;

use super::{Shape, Typing};

/// Imports that fan out can reach far more files than a program may run.
const MOST_FILES: usize = 128;

/// What can follow `answer` or `calls.` in a test.
#[derive(Clone, Debug)]
pub struct Target {
    /// `NAME`, or `alias.NAME` through an import.
    pub name: String,
    /// `generate`, `decide`, `approve` or `call`.
    pub keyword: &'static str,
    /// The type of a good answer.
    pub answer: Shape,
    /// The fields of each attempt that `calls` lists.
    pub inputs: Vec<Text>,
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
                if let Some(target) = target(file, module, ExprId(index), effect) {
                    let name = format!("{prefix}{}", target.name);
                    if targets[first..].iter().all(|other| other.name != name) {
                        targets.push(Target { name, ..target });
                    }
                } else if let Effect::Call { callee, .. } = effect
                    && let Some(child) =
                        callee.import.and_then(|import| imports::linked(self.db, file, import))
                {
                    let reached = (format!("{prefix}{}.", callee.name.text), child);
                    if files.len() < MOST_FILES && !files.contains(&reached) {
                        files.push(reached);
                    }
                }
            }
        }
        targets
    }
}

fn target(file: File, module: &Module, id: ExprId, effect: &Effect) -> Option<Target> {
    let keyword = effect.keyword();
    let (answer, inputs): (Type, &[&str]) = match effect {
        Effect::Call { callee, .. } => {
            let interface = module.tools[callee.tool?].interface.as_ref()?;
            let inputs = interface.parameters.iter().map(|(name, _)| name.text.clone()).collect();
            let answer = Shape::declared(&interface.result);
            return Some(Target { name: callee.name.text.to_string(), keyword, answer, inputs });
        }
        Effect::Generate { output, .. } => {
            let answer = Shape::declared(output.as_ref().map_or(&Declared::TEXT, |output| &output.ty));
            let inputs = vec!["instruction".into(), "context".into()];
            return Some(Target { name: owner(module, id)?, keyword, answer, inputs });
        }
        Effect::Decide { form: DecideForm::Choice(choices), .. } => {
            let label =
                |name: &hir::Name| Symbol { text: name.text.clone(), origin: Origin { file, loc: name.loc } };
            (Type::Choice(choices.iter().map(|(name, _)| label(name)).collect()), &["context"])
        }
        Effect::Decide { form: DecideForm::Noul, .. } => (Type::NUMBER, &["context"]),
        Effect::Decide { .. } => (Type::Json, &["context"]),
        Effect::Approve { .. } => (Type::Boolean, &["context"]),
        Effect::Try { .. } | Effect::Loop { .. } | Effect::Repeat(_) => return None,
    };
    let inputs = inputs.iter().map(|&name| name.into()).collect();
    Some(Target { name: owner(module, id)?, keyword, answer: Shape::inferred(&answer), inputs })
}

/// The name of the nearest `let` around an effect, or else of the program.
fn owner(module: &Module, effect: ExprId) -> Option<String> {
    let name = module
        .let_around(effect)
        .map_or(&module.program.as_ref()?.name, |statement| &module[statement.binding].name);
    Some(name.text.to_string())
}
