//! Says in the author's own words what a cell is for.

use algal_compiler::check::{self, Checked};
use algal_compiler::db::{Db, File};
use algal_compiler::hir::{
    self, BindingId, Callee, DecideForm, Dispatch, Effect, ExprId, ExprKind, Module, Over, Parameter, Spans,
    kebab,
};
use algal_compiler::line_index::LineIndex;
use algal_compiler::lower::{Cell, Place, PortUse, Role};
use algal_compiler::operation;
use algal_compiler::origin::Loc;
use algal_compiler::source_map::clip;
use algal_compiler::types::{Kind, texts};
use algal_contract::Text;

use super::{Construct, Step};
use crate::semantics::cost;

const DETAIL_UNITS: usize = 160;

pub(super) struct Captioner<'db> {
    pub(super) db: &'db dyn Db,
    pub(super) file: File,
    lines: LineIndex<'db>,
    pub(super) module: &'db Module,
    spans: &'db Spans,
    checked: &'db Checked,
}

/// The port of the input cell for which this cell supplies a default.
pub(super) fn defaulted_port(cell: &Cell) -> Option<&Text> {
    let given = cell.wires.iter().find(|wire| PortUse::of(&wire.port) == PortUse::Numbered);
    given.filter(|_| cell.mark.role == Role::Default).map(|wire| &wire.from.port)
}

impl<'db> Captioner<'db> {
    pub(super) fn new(db: &'db dyn Db, file: File) -> Captioner<'db> {
        let (module, spans) = (hir::module(db, file), hir::spans(db, file));
        Captioner {
            db,
            file,
            lines: LineIndex::new(file.text(db)),
            module,
            spans,
            checked: check::check(db, file),
        }
    }

    /// The step for a port of an input cell, unless the port only passes on an outer name.
    pub(super) fn parameter(&self, input: &Cell, port: &Text) -> Option<Step> {
        let (binding, written): (BindingId, Option<Loc>) =
            match (input.mark.place, self.kind(input), port.as_str()) {
                (Place::Other(_), ..) => {
                    let parameter = self.declared(port)?;
                    (parameter.binding, self.module.query.is_none().then_some(parameter.annotation.loc))
                }
                (_, Some(ExprKind::Effect(Effect::Loop { item, .. })), "item") => (*item, None),
                (_, Some(ExprKind::Effect(Effect::Repeat(repeat))), "state") => {
                    (repeat.state, Some(repeat.annotation.loc))
                }
                _ => return None,
            };
        let name = &self.module[binding].name;
        Some(Step {
            id: format!("{}.{port}", input.id).into(),
            construct: Construct::Parameter,
            name: Some(name.text.clone()),
            // The checker's type says less: it has `number` for `integer min 1`.
            head: written.map_or_else(
                || clip(&self.checked[binding].to_string(), DETAIL_UNITS),
                |loc| self.words(loc),
            ),
            details: input
                .mark
                .place
                .expr()
                .is_none()
                .then(|| self.default(port))
                .flatten()
                .into_iter()
                .collect(),
            cells: vec![input.id.clone()],
            inner_cell: None,
            last_turn: None,
            span: self.lines.span(self.spans[name.loc]),
            calls: 0,
            parts: Vec::new(),
        })
    }

    /// The program's parameter on this port.
    fn declared(&self, port: &str) -> Option<&'db Parameter> {
        let parameters = &self.module.program.as_ref()?.parameters;
        parameters.iter().find(|parameter| kebab(&self.module[parameter.binding].name.text) == port)
    }

    /// What that parameter is when it is left out.
    fn default(&self, port: &str) -> Option<String> {
        let parameter = self.declared(port)?;
        let interface = self.module.program.as_ref()?.interface.as_ref()?;
        let value = interface.default(&self.module[parameter.binding].name.text)?;
        Some(format!("default {}", parameter.default.map_or_else(|| value.canonical(), |it| self.code(it))))
    }

    /// The step that this cell does the work of, less its cells and parts.
    pub(super) fn step(&self, cell: &Cell) -> Step {
        let range = self.spans[cell.mark.place.loc(self.module)];
        let (construct, head) = self.head(cell);
        let step = Step {
            id: cell.id.clone(),
            construct,
            name: self.name(cell),
            head,
            details: match self.details(cell) {
                none if none.is_empty() && construct == Construct::Expression => {
                    vec![self.words(cell.mark.place.loc(self.module))]
                }
                _ if cell.mark.role == Role::Turns => self.request(cell),
                details => details,
            },
            cells: Vec::new(),
            inner_cell: None,
            last_turn: None,
            span: self.lines.span(range),
            calls: match construct {
                Construct::Expression | Construct::Assert | Construct::Tool => 0,
                Construct::Parameter
                | Construct::Generate
                | Construct::Agent
                | Construct::Decide
                | Construct::Approve
                | Construct::Call
                | Construct::Each
                | Construct::Branch
                | Construct::Try
                | Construct::Repeat => cost::within(self.db, self.file, range).agent_calls,
            },
            parts: Vec::new(),
        };
        match self.chosen(cell).zip(cell.callee(self.module)) {
            Some(((construct, head, details), callee)) => {
                let span = self.lines.span(self.spans[callee.name.loc]);
                Step { construct, name: None, head, details, span, calls: self.chosen_calls(cell), ..step }
            }
            None => step,
        }
    }

    /// All that a `generate` or an `agent` asks.
    fn request(&self, cell: &Cell) -> Vec<String> {
        let Some(Effect::Generate { instruction, context, dialogue, dispatch, .. }) =
            cell.effect(self.module)
        else {
            return Vec::new();
        };
        let asked = self.code(*instruction).replace("\"\"\" ", "\"").replace(" \"\"\"", "\"");
        let mut details = self.asking(asked, *context, dispatch);
        details.extend(self.clauses(dialogue, dispatch.attempts));
        details
    }

    fn asking(&self, asked: String, context: ExprId, Dispatch { route, .. }: &Dispatch) -> Vec<String> {
        let route = route.as_ref().map(|route| format!("route \"{route}\""));
        [asked, format!("using {}", self.code(context))].into_iter().chain(route).collect()
    }

    /// What an effect asks and is given, what an `assert` requires, a default, or the variants of a `match`.
    pub(super) fn details(&self, cell: &Cell) -> Vec<String> {
        match (cell.mark.role, self.kind(cell)) {
            (Role::Query, _) => {
                let rules = self.module.query.iter().flat_map(|query| &query.rules);
                rules.map(|rule| self.words(*rule)).collect()
            }
            (Role::Default, _) => {
                defaulted_port(cell).and_then(|port| self.default(port)).into_iter().collect()
            }
            (_, Some(ExprKind::Assert { condition, message })) => {
                vec![self.code(*condition), format!("else {}", self.code(*message))]
            }
            (Role::BranchSelector, Some(ExprKind::Match { subject, .. })) => {
                self.variants(*subject).into_iter().collect()
            }
            (Role::Expression, Some(_)) => {
                cell.mark.place.expr().map(|expr| self.pure_details(expr)).unwrap_or_default()
            }
            (_, Some(ExprKind::Effect(effect))) => self.effect_details(cell, effect),
            _ => Vec::new(),
        }
    }

    /// An expression's text and what a picture may cut from that, if it has variants or assertions.
    fn pure_details(&self, whole: ExprId) -> Vec<String> {
        let mut details = Vec::new();
        if let ExprKind::Match { subject, .. } = self.module[whole].kind {
            details.extend(self.variants(subject));
        }
        self.module.walk(whole, &mut |part| {
            if let ExprKind::Assert { condition, .. } = self.module[part].kind {
                details.push(format!("requires {}", self.code(condition)));
            }
        });
        if !details.is_empty() {
            details.insert(0, self.code(whole));
        }
        details
    }

    /// Those that the subject of a `match` can be, if it is a union.
    fn variants(&self, subject: ExprId) -> Option<String> {
        let ty = self.checked[subject].without_null();
        let labels = ty.labels().filter(|_| ty.is(Kind::Record))?;
        let labels: Vec<&str> = texts(&labels).map(Text::as_str).collect();
        Some(clip(&format!("variants: {}", labels.join(", ")), DETAIL_UNITS))
    }

    fn effect_details(&self, cell: &Cell, effect: &Effect) -> Vec<String> {
        let using = |context: &ExprId| format!("using {}", self.code(*context));
        let quoted = |question: &Text| clip(&format!("\"{question}\""), DETAIL_UNITS);
        match (cell.mark.role, effect) {
            (Role::Generate, Effect::Generate { .. }) => self.request(cell),
            (_, Effect::Generate { .. }) => self.helper_details(cell, effect),
            (Role::Decide, Effect::Decide { question, context, dispatch, form, .. }) => {
                let mut details = self.asking(quoted(question), *context, dispatch);
                let labels: Vec<&str> = match form {
                    DecideForm::Choice(choices) => choices.iter().map(|(it, _)| it.text.as_str()).collect(),
                    DecideForm::Score(levels) => levels.iter().map(|it| it.text.as_str()).collect(),
                    DecideForm::Missing | DecideForm::Noul => vec!["yes", "no"],
                };
                details.push(clip(&format!("choices: {}", labels.join(", ")), DETAIL_UNITS));
                details
            }
            (Role::Approve, Effect::Approve { question, context, within, dispatch }) => {
                let mut details = self.asking(quoted(question), *context, dispatch);
                details.extend(within.map(|time| format!("within {}", self.code(time))));
                details
            }
            (Role::Call | Role::Each | Role::ToolCall | Role::Tool, Effect::Call { arguments, over, .. }) => {
                let over = over.iter().flat_map(|over| self.over(over));
                let has_arguments =
                    matches!(&self.module[*arguments].kind, ExprKind::Record(entries) if !entries.is_empty());
                over.chain(has_arguments.then(|| using(arguments))).collect()
            }
            (Role::Each, Effect::Loop { over, .. }) => self.over(over).into(),
            (Role::Repeat, Effect::Repeat(repeat)) => {
                vec![format!("from {}", self.code(repeat.start)), format!("max_rounds {}", repeat.max_rounds)]
            }
            (
                _,
                Effect::Decide { .. }
                | Effect::Approve { .. }
                | Effect::Call { .. }
                | Effect::Loop { .. }
                | Effect::Repeat(_)
                | Effect::Try { .. },
            ) => Vec::new(),
        }
    }

    /// What is written before an arm of the branch that `selector` chooses for.
    pub(super) fn arm(&self, selector: &Cell, index: usize) -> Option<&str> {
        match self.kind(selector)? {
            ExprKind::If { .. } => ["then", "else"].get(index).copied(),
            ExprKind::Match { arms, .. } => Some(&arms.get(index)?.name.text),
            operation!() | ExprKind::Block(_) | ExprKind::Effect(_) => None,
        }
    }

    /// The name that a `catch` has for the failure which this cell passes on.
    pub(super) fn caught(&self, failure: &Cell) -> Option<Text> {
        let ExprKind::Effect(Effect::Try { error, .. }) = self.kind(failure)? else { return None };
        Some(self.module[(*error)?].name.text.clone())
    }

    fn over(&self, over: &Over) -> [String; 2] {
        [format!("in {}", self.code(over.list)), format!("max_items {}", over.max_items)]
    }

    fn head(&self, cell: &Cell) -> (Construct, String) {
        let effect = match (cell.mark.role, self.kind(cell)) {
            (Role::Query, _) => return (Construct::Expression, self.words(cell.mark.place.loc(self.module))),
            (Role::BranchSelector, Some(ExprKind::If { condition, .. })) => {
                return (Construct::Branch, format!("if {}", self.code(*condition)));
            }
            (Role::BranchSelector, Some(ExprKind::Match { subject, .. })) => {
                return (Construct::Branch, format!("match {}", self.code(*subject)));
            }
            (_, Some(ExprKind::Assert { .. })) => return (Construct::Assert, "assert".into()),
            (_, Some(ExprKind::Effect(effect))) => effect,
            _ => return (Construct::Expression, String::new()),
        };
        let keyword = effect.keyword().to_owned();
        match effect {
            Effect::Generate { output, dialogue, .. } => {
                let answer = match (dialogue.labels, output) {
                    (Some(labels), _) => format!(" as text in {}", self.code(labels)),
                    (None, Some(output)) => format!(" as {}", self.words(output.loc)),
                    (None, None) => String::new(),
                };
                (
                    if dialogue.agent.is_some() { Construct::Agent } else { Construct::Generate },
                    keyword + &answer,
                )
            }
            Effect::Decide { .. } => (Construct::Decide, keyword),
            Effect::Approve { .. } => (Construct::Approve, keyword),
            Effect::Call { callee, .. } => self.called(callee, &keyword),
            Effect::Loop { .. } => (Construct::Each, keyword),
            Effect::Try { .. } => (Construct::Try, keyword),
            Effect::Repeat(_) => (Construct::Repeat, keyword),
        }
    }

    /// `keyword` is `call` or `each`.
    pub(super) fn called(&self, callee: &Callee, keyword: &str) -> (Construct, String) {
        let name = &callee.name.text;
        match callee.tool.map(|tool| self.module.tools[tool].write) {
            Some(true) => (Construct::Tool, format!("write tool {name}")),
            Some(false) => (Construct::Tool, format!("read tool {name}")),
            None if keyword == "each" => (Construct::Each, format!("{keyword} {name}")),
            None => (Construct::Call, format!("{keyword} {name}")),
        }
    }

    fn name(&self, cell: &Cell) -> Option<Text> {
        let Place::Expr(expr) = cell.mark.place else {
            return (cell.mark.role == Role::Query).then(|| "return".into());
        };
        if cell.mark.role == Role::RepeatUntil {
            return Some("until".into());
        }
        let gives = |value: ExprId| {
            let yielded = |value: &ExprId| Some(self.module[*value].kind.as_block()?.result);
            std::iter::successors(Some(value), yielded).any(|value| value == expr)
        };
        match self.module.lets().find(|statement| gives(statement.value)) {
            Some(statement) => Some(self.module[statement.binding].name.text.clone()),
            None => gives(self.module.program.as_ref()?.body.result).then(|| "return".into()),
        }
    }

    fn kind(&self, cell: &Cell) -> Option<&'db ExprKind> {
        Some(&self.module[cell.mark.place.expr()?].kind)
    }

    pub(super) fn code(&self, expr: ExprId) -> String {
        self.words(self.module[expr].loc)
    }

    pub(super) fn words(&self, loc: Loc) -> String {
        let words = self.file.text(self.db)[self.spans[loc]].split_ascii_whitespace().take(DETAIL_UNITS);
        clip(&words.collect::<Vec<_>>().join(" "), DETAIL_UNITS)
    }
}
