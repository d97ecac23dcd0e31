//! Which text is shown as the reply and which as thought, and what is left to show when the result is known.

use std::collections::{BTreeMap, BTreeSet};

use algal::contract::manifest::{Cell, CellKind};
use algal::{Manifest, Text, Value};

use crate::editor::Editor;

pub(crate) struct Stream {
    editor: Editor,
    /// The cells whose answers are anything but the result as it stands.
    drafts: BTreeSet<Text>,
    /// The path whose text is being shown. Under `--jobs` others come at the same time, and wait.
    current: Option<String>,
    waiting: BTreeMap<String, String>,
    /// The latest answer that was shown as a reply.
    last_reply: String,
    has_thought: bool,
}

impl Stream {
    pub(crate) fn new(editor: Editor, manifest: &Manifest) -> Stream {
        let (drafts, waiting, last_reply) = (drafts(manifest), BTreeMap::new(), String::new());
        Stream { editor, drafts, current: None, waiting, last_reply, has_thought: false }
    }

    pub(crate) fn add(&mut self, path: &str, more: &str) {
        self.waiting.entry(path.into()).or_default().push_str(more);
        let is_new = self.current.is_none();
        if self.current.get_or_insert_with(|| path.into()) != path {
            return;
        }
        let text = self.waiting.remove(path).unwrap_or_default();
        let gap = |follows: bool| if is_new && follows { "\n\n" } else { "" };
        // Within a loop or a call, an answer may be one of many, or be sent back.
        if path.contains('/') || self.drafts.contains(path) {
            self.editor.think(&format!("{}{text}", gap(self.has_thought)));
            self.has_thought = true;
        } else {
            self.editor.say(&format!("{}{text}", gap(!self.last_reply.is_empty())));
            self.last_reply = if is_new { text } else { std::mem::take(&mut self.last_reply) + &text };
        }
    }

    pub(crate) fn end(&mut self, path: &str) {
        self.waiting.remove(path);
        self.current.take_if(|current| current == path);
    }

    /// What must follow the text that has been shown, so that it ends with `whole`.
    pub(crate) fn rest(&self, whole: &str) -> String {
        match whole.trim_start().strip_prefix(self.last_reply.trim()) {
            _ if self.last_reply.is_empty() => whole.into(),
            Some(rest) => rest.into(),
            None => format!("\n\n{whole}"),
        }
    }
}

/// A program may check an answer, or quote a part of it. All that is upstream of such a step is a draft.
fn drafts(manifest: &Manifest) -> BTreeSet<Text> {
    let acts = manifest.cells().iter().filter(|cell| !only_passes_on(cell));
    // These edges say only when a cell runs.
    let orderings = manifest.edges().iter().filter(|edge| edge.to.port.starts_with("source-"));
    let mut drafts = BTreeSet::from_iter(orderings.map(|edge| edge.from.cell.clone()));
    let mut feeders = BTreeMap::<_, Vec<_>>::new();
    for edge in manifest.edges() {
        feeders.entry(&edge.to.cell).or_default().push(&edge.from.cell);
    }
    let mut open = Vec::from_iter(acts.map(|cell| &cell.id));
    while let Some(cell) = open.pop() {
        open.extend(feeders.remove(cell).into_iter().flatten().filter(|it| drafts.insert((*it).clone())));
    }
    drafts
}

/// A name, its `trim`, or whichever arm of a branch has run.
fn only_passes_on(cell: &Cell) -> bool {
    let CellKind::Expr(expression) = &cell.kind else { return false };
    let is_name = |term: &Value| matches!(term.as_list().map(|it| &it[..]), Some([get, _]) if get.as_str() == Some("get"));
    let program = expression.expr.program();
    let is_trimmed = matches!(program.as_list().map(|it| &it[..]), Some([trim, name])
        if matches!(trim.as_str(), Some("trim" | "unicodeTrim")) && is_name(name));
    is_name(program) || is_trimmed || expression.inputs.get("selected").is_some()
}
