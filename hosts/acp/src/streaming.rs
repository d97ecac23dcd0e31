//! Which text is shown as the reply and which as thought, and what is left to show when the result is known.

use std::collections::{BTreeMap, BTreeSet};

use algal::contract::manifest::CellKind;
use algal::{Manifest, Text};

use crate::editor::Editor;

pub(crate) struct Stream {
    editor: Editor,
    /// The cells whose answers go on to a model, a tool or a person.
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

fn drafts(manifest: &Manifest) -> BTreeSet<Text> {
    let acts =
        manifest.cells().iter().filter(|cell| !matches!(cell.kind, CellKind::Expr(_) | CellKind::Fn { .. }));
    let mut feeders = BTreeMap::<_, Vec<_>>::new();
    for edge in manifest.edges() {
        feeders.entry(&edge.to.cell).or_default().push(&edge.from.cell);
    }
    let (mut drafts, mut open) = (BTreeSet::new(), Vec::from_iter(acts.map(|cell| &cell.id)));
    while let Some(cell) = open.pop() {
        open.extend(feeders.remove(cell).into_iter().flatten().filter(|it| drafts.insert((*it).clone())));
    }
    drafts
}
