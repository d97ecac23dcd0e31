//! What came of each turn of an agent, and of each attempt to meet an `ensure`.

use algal_compiler::Compiler;
use algal_compiler::hir::ExprId;
use algal_compiler::lower::{Body, Cell, Role, Target};
use algal_contract::receipt::{CellRecord, Status};
use algal_contract::{Error, Receipt, Text, Value};

use super::locate::{Scope, resolve};
use super::run::{Run, Scene};

/// One model call of an agent, or of a `generate` with an `ensure`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Turn<'a> {
    /// The path of the cell that stands for the whole `agent` or `generate`.
    pub request: &'a Text,
    /// Such as "turn 2" or "attempt 1".
    pub title: String,
    /// The path of the cell that asked the model.
    pub asker: &'a Text,
    /// What the model said, if it said anything.
    pub response: Option<&'a Value>,
    /// The call that it chose.
    pub call: Option<ChosenCall<'a>>,
    /// What came of it.
    pub ending: TurnEnding<'a>,
    /// The path of the cell that settled that.
    pub path: &'a Text,
    /// Whether the loop got to the end of it, so that the model could be asked again.
    pub is_noted: bool,
}

/// A call of one of an agent's tools.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ChosenCall<'a> {
    /// The tool's name in the source.
    pub name: &'a Text,
    /// Whether it is an imported program.
    pub is_program: bool,
    /// With their defaults, or as the model wrote them if they do not fit.
    pub arguments: Option<&'a Value>,
    /// Whether a person agreed to it.
    pub is_approved: bool,
    /// The paths of its cells, skipped or not.
    pub paths: Vec<&'a Text>,
}

/// How a [`Turn`] ended.
#[derive(Clone, Copy, Debug)]
pub enum TurnEnding<'a> {
    /// The answer was taken.
    Accepted,
    /// The answer broke its type or an `ensure`.
    Refused(&'a Error),
    /// The request failed.
    Unanswered(&'a Error),
    /// The model called a tool that it does not have.
    NoSuchTool,
    /// The arguments did not fit.
    BadArguments(&'a Error),
    /// A person denied the call.
    Denied,
    /// The call gave this.
    Gave(&'a Value),
    /// The call, or its approval, failed.
    Failed(&'a Error),
    /// The run waits here.
    Waiting,
    /// The run ended first.
    Unfinished,
}

/// The turns of every such request in a run of `entry`. Those of one request are in order.
pub fn turns<'a>(compiler: &'a Compiler, entry: &str, receipt: &'a Receipt) -> Vec<Turn<'a>> {
    compiler.file(entry).map(|entry| Run { db: compiler.db(), entry, receipt }.turns()).unwrap_or_default()
}

/// The records of one request's cells in one run of a plan.
struct Records<'a>(Vec<(&'a Cell, &'a Text, &'a CellRecord)>);

impl<'a> Records<'a> {
    fn of(run: Run<'a>, scope: Scope<'_>, cells: &'a [Cell], request: Option<ExprId>) -> Records<'a> {
        let own = cells.iter().filter(|cell| cell.mark.place.expr() == request);
        let recorded = own.filter_map(|cell| {
            let (path, record) = run.receipt.cells.get_key_value(scope.path(&cell.id).as_str())?;
            Some((cell, path, record))
        });
        Records(recorded.collect())
    }

    fn ran(&self) -> impl DoubleEndedIterator<Item = &(&'a Cell, &'a Text, &'a CellRecord)> {
        self.0.iter().filter(|(.., record)| record.status != Status::Skipped)
    }

    fn get(&self, role: Role) -> Option<&'a CellRecord> {
        self.ran().find(|(cell, ..)| cell.mark.role == role).map(|(.., record)| *record)
    }
}

impl<'a> Run<'a> {
    pub(super) fn turns(self) -> Vec<Turn<'a>> {
        // The names only spare resolving every path.
        let candidates =
            self.receipt.cells.keys().filter(|path| path.ends_with("-turns") || path.ends_with("-ask"));
        let scenes =
            candidates.filter_map(|path| Some((path, self.scene(resolve(self.db, self.entry, path)?.end))));
        scenes.flat_map(|(path, scene)| scene.turns(path)).collect()
    }
}

impl<'a> Scene<'a> {
    /// The turns of the request, if this is the cell that stands for it.
    fn turns(self, request: &'a Text) -> Vec<Turn<'a>> {
        let (scope, cell) = (self.stop.scope, self.stop.cell);
        let mut all = Vec::new();
        if let (Role::Turns, Body::Child { target: Target::Generated(plan), times }) =
            (cell.mark.role, &cell.body)
        {
            for round in 0..times.most() {
                let prefix = format!("{request}/r{round}");
                all.push(Records::of(self.run, Scope { prefix: &prefix, ..scope }, &plan.cells, self.expr()));
            }
        } else if cell.mark.role != Role::Generate || self.most_turns() > 1 {
            return Vec::new();
        }
        all.push(Records::of(self.run, scope, &scope.plan.cells, self.expr()));
        let last = all.len();
        all.iter()
            .zip(1..)
            .filter_map(|(records, number)| self.turn(request, records, number, number < last))
            .collect()
    }

    fn turn(
        self,
        request: &'a Text,
        records: &Records<'a>,
        number: usize,
        is_in_loop: bool,
    ) -> Option<Turn<'a>> {
        let &(_, asker, asked) = records.ran().find(|(cell, ..)| cell.mark.role == Role::Generate)?;
        let response = asked.output("out").or_else(|| {
            let (_, attempt) = self.run.attempts().filter(|(path, _)| *path == asker.as_str()).last()?;
            attempt.result.as_ref().ok()
        });
        // The check of a program's result belongs to the same expression, and to no turn.
        let settles = |cell: &Cell| {
            let roles = [Role::Generate, Role::TurnChoice, Role::TurnCheck, Role::AnswerCheck];
            roles.contains(&cell.mark.role) || cell.mark.offer.is_some()
        };
        let &(cell, path, record) = records.ran().rfind(|(cell, ..)| settles(cell))?;
        let is_noted =
            is_in_loop && records.get(Role::TurnRecord).is_some_and(|it| it.status == Status::Committed);
        let is = |role| cell.mark.role == role;
        let is_check = is(Role::TurnCheck) || is(Role::AnswerCheck);
        let ending = match (&record.failure, record.output("result")) {
            _ if record.status == Status::Suspended => TurnEnding::Waiting,
            (Some(error), _) if response.is_none() => TurnEnding::Unanswered(error),
            (Some(error), _) if is_check || is(Role::Generate) => TurnEnding::Refused(error),
            (Some(error), _) if is(Role::ToolArguments) => TurnEnding::BadArguments(error),
            (Some(error), _) => TurnEnding::Failed(error),
            (None, Some(result)) => TurnEnding::Gave(result),
            _ if is_check => TurnEnding::Accepted,
            _ if is_noted && is(Role::Approve) => TurnEnding::Denied,
            _ if is_noted && is(Role::TurnChoice) => TurnEnding::NoSuchTool,
            _ => TurnEnding::Unfinished,
        };
        let decision = records.get(Role::Approve).and_then(|it| it.output("out")?.as_str());
        let call = cell.callee(self.module).map(|callee| ChosenCall {
            name: &callee.name.text,
            is_program: callee.tool.is_none(),
            arguments: records
                .get(Role::ToolArguments)
                .and_then(|it| it.output("out"))
                .or_else(|| response?.get("inputs")),
            is_approved: decision == Some("approve"),
            paths: records
                .0
                .iter()
                .filter(|(other, ..)| other.mark.offer == cell.mark.offer)
                .map(|it| it.1)
                .collect(),
        });
        let title = format!("{} {number}", self.turn_word());
        Some(Turn { request, title, asker, response, call, ending, path, is_noted })
    }
}
