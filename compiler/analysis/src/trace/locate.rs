//! From a path in a receipt to the cell's place in the source, and the calls that lead there.

use algal_compiler::db::{Db, File};
use algal_compiler::lower::{self, Body, Cell, Plan, Role, Target, Times};
use algal_compiler::source_map::{MappedCell, Mapper};
use algal_compiler::{Compiler, seal};
use algal_contract::names::utf16_len;
use algal_contract::{Digest, Manifest, Text};

pub(super) const MAX_PATH_UNITS: usize = 1_024;
const MAX_FRAMES: usize = 8;

/// Where a path in a receipt leads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Located {
    /// The cell. One of a generated wrapper has no place in any file.
    pub site: Option<Site>,
    /// The child runs that it lies in, outermost first.
    pub frames: Vec<Frame>,
}

/// A cell in its file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Site {
    /// The file's key.
    pub source: Text,
    /// The cell's entry in that file's source map.
    pub cell: MappedCell,
}

/// One child run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// What the paths of its cells start with, such as `replies-each/i1`.
    pub path: Text,
    /// What started it.
    pub kind: FrameKind,
    /// Which of several runs it is, from 0.
    pub index: Option<u64>,
    /// The manifest that it runs.
    pub manifest_digest: Digest,
    /// The cell that started it, unless that is a wrapper's.
    pub caller: Option<Site>,
}

/// What starts a child run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameKind {
    /// A `call`, or the body of a `try`.
    Call,
    /// An `each`, for one item.
    Each,
    /// A `repeat`, for one round.
    Repeat,
}

impl FrameKind {
    /// The word that reports use.
    pub fn as_str(self) -> &'static str {
        match self {
            FrameKind::Call => "call",
            FrameKind::Each => "each",
            FrameKind::Repeat => "repeat",
        }
    }
}

pub(crate) fn locate(compiler: &Compiler, entry: &str, path: &str) -> Option<Located> {
    resolve(compiler.db(), compiler.file(entry)?, path)?.located(compiler.db())
}

/// One run of one plan.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    /// The file that the plan's marks point into.
    pub(super) file: File,
    pub(super) plan: &'a Plan,
    /// What the paths of its cells start with, less the last `/`. The root's is empty.
    pub(super) prefix: &'a str,
    /// Nothing in the source stands for its cells.
    pub(super) wrapper: bool,
}

/// A cell in one run of its plan.
#[derive(Clone, Copy)]
pub(super) struct Stop<'a> {
    pub(super) scope: Scope<'a>,
    pub(super) cell: &'a Cell,
}

/// A child run, and the cell that started it.
#[derive(Clone, Copy)]
pub(super) struct Descent<'a> {
    pub(super) caller: Stop<'a>,
    pub(super) child: Scope<'a>,
    pub(super) kind: FrameKind,
    pub(super) index: Option<u64>,
    target: &'a Target,
}

/// The way from the root to a cell.
pub(super) struct Route<'a> {
    pub(super) descents: Vec<Descent<'a>>,
    pub(super) end: Stop<'a>,
}

/// The root run or one child run.
pub(crate) struct Invocation<'a> {
    pub(crate) file: File,
    pub(crate) plan: &'a Plan,
    pub(crate) is_wrapper: bool,
    pub(crate) is_generated: bool,
    pub(crate) manifest: Manifest,
    pub(crate) frames: Vec<Frame>,
}

pub(super) fn resolve<'a>(db: &'a dyn Db, entry: File, path: &'a str) -> Option<Route<'a>> {
    let (descents, scope, id) = descend(db, entry, path)?;
    Some(Route { descents, end: scope.stop(id)? })
}

/// The run whose cells' paths start with `prefix`, which is empty or ends in `/`.
pub(crate) fn invocation<'a>(db: &'a dyn Db, entry: File, prefix: &'a str) -> Option<Invocation<'a>> {
    let (descents, scope, _) = descend(db, entry, prefix)?;
    let manifest = match descents.last() {
        Some(last) => last.manifest(db),
        None => Some(seal::seal(db, entry).as_ref().ok()?.manifest.clone()),
    };
    let frames = frames(db, &descents)?;
    Some(Invocation {
        file: scope.file,
        plan: scope.plan,
        is_wrapper: scope.wrapper,
        is_generated: descents.last().is_some_and(|last| matches!(last.target, Target::Generated(_))),
        manifest: manifest?,
        frames,
    })
}

/// Enters every child that `path` names, and gives what is left of it after the last `/`.
fn descend<'a>(db: &'a dyn Db, entry: File, path: &'a str) -> Option<(Vec<Descent<'a>>, Scope<'a>, &'a str)> {
    if utf16_len(path) > MAX_PATH_UNITS {
        return None;
    }
    let mut scope = Scope::of_file(db, entry, "");
    let mut descents = Vec::new();
    let mut rest = path;
    while let Some((id, below)) = rest.split_once('/') {
        let caller = scope.stop(id).filter(|_| descents.len() < MAX_FRAMES)?;
        let Body::Child { target, times } = &caller.cell.body else { return None };
        let (kind, index, below) = match times {
            Times::Once => (FrameKind::Call, None, below),
            Times::Repeat { max_rounds } => numbered(FrameKind::Repeat, 'r', *max_rounds, below)?,
            Times::Each { max_items, .. } => numbered(FrameKind::Each, 'i', *max_items, below)?,
        };
        rest = below;
        scope = caller.enter(db, target, &path[..path.len() - rest.len() - 1])?;
        descents.push(Descent { caller, child: scope, kind, index, target });
    }
    Some((descents, scope, rest))
}

/// Reads a segment such as `i3`, and gives what follows it.
fn numbered(kind: FrameKind, letter: char, limit: u64, path: &str) -> Option<(FrameKind, Option<u64>, &str)> {
    let (digits, rest) = path.strip_prefix(letter)?.split_once('/')?;
    let index: u64 = digits.parse().ok()?;
    (index < limit && index.to_string() == digits).then_some((kind, Some(index), rest))
}

impl<'a> Scope<'a> {
    pub(super) fn of_file(db: &'a dyn Db, file: File, prefix: &'a str) -> Scope<'a> {
        Scope { file, plan: &lower::lower(db, file).plan, prefix, wrapper: false }
    }

    fn stop(self, id: &str) -> Option<Stop<'a>> {
        Some(Stop { scope: self, cell: self.plan.cells.iter().find(|cell| cell.id == id)? })
    }
}

impl<'a> Stop<'a> {
    fn enter(self, db: &'a dyn Db, target: &'a Target, prefix: &'a str) -> Option<Scope<'a>> {
        match target {
            Target::Unknown => None,
            Target::File(file) => Some(Scope::of_file(db, *file, prefix)),
            // What any other construct generates holds its body, which is in the same file.
            Target::Generated(plan) => {
                Some(Scope { plan, prefix, wrapper: self.cell.mark.role == Role::Call, ..self.scope })
            }
        }
    }

    pub(super) fn site(self, db: &dyn Db) -> Option<Site> {
        let file = self.scope.file;
        let site = || Site { source: file.key(db).clone(), cell: Mapper::new(db, file).cell(self.cell) };
        (!self.scope.wrapper).then(site)
    }
}

impl Descent<'_> {
    fn manifest(&self, db: &dyn Db) -> Option<Manifest> {
        seal::child(db, self.caller.scope.file, self.target, &mut Vec::new()).ok()
    }
}

impl Route<'_> {
    pub(super) fn located(&self, db: &dyn Db) -> Option<Located> {
        Some(Located { site: self.end.site(db), frames: frames(db, &self.descents)? })
    }
}

fn frames(db: &dyn Db, descents: &[Descent]) -> Option<Vec<Frame>> {
    let frame = |descent: &Descent| {
        Some(Frame {
            path: descent.child.prefix.into(),
            kind: descent.kind,
            index: descent.index,
            manifest_digest: descent.manifest(db)?.digest(),
            caller: descent.caller.site(db),
        })
    };
    descents.iter().map(frame).collect()
}
