//! The way from an edit to every answer, with no thread or protocol in between, and nothing to catch a panic.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::diagnostics;
use crate::features::{annotate, complete, diagram, edit, navigate, outline, rename, revision};
use crate::lines::Encoding;
use crate::publish::Board;
use crate::workspace::Workspace;

const URI: &str = "untitled:main";

/// Opens `text`, and makes each edit: a line, a column, another line and column, and what to put between them.
pub fn visit(text: &str, edits: impl Iterator<Item = ([u8; 4], String)>) {
    let mut workspace = Workspace::new(Board::new(tokio::sync::mpsc::unbounded_channel().0));
    workspace.editor.encoding = if text.len().is_multiple_of(2) { Encoding::Utf8 } else { Encoding::Utf16 };
    workspace.open(read(&json!({ "uri": URI, "languageId": "algal", "version": 0, "text": text })));
    for (version, ([line, column, end_line, end_column], text)) in (1..).zip(edits) {
        let range = json!({ "start": { "line": line, "character": column }, "end": { "line": end_line, "character": end_column } });
        let replaced = if version % 2 == 0 {
            range.clone()
        } else {
            json!({ "start": range["start"], "end": range["start"] })
        };
        let change = json!({ "range": replaced, "text": text });
        workspace.change(read(
            &json!({ "textDocument": { "uri": URI, "version": version }, "contentChanges": [change] }),
        ));
        while let Some(name) = workspace.unchecked.pop_front() {
            diagnostics::update(&mut workspace, &name);
        }
        ask_everything(&mut workspace, &range);
    }
}

fn ask_everything(workspace: &mut Workspace, range: &Value) {
    let params = json!({
        "uri": URI, "textDocument": { "uri": URI }, "range": range, "position": range["start"], "positions": [range["end"]],
        "context": { "diagnostics": [], "includeDeclaration": true, "triggerKind": 1, "isRetrigger": false },
        "options": { "tabSize": 2, "insertSpaces": true }, "newName": "renamed", "source": URI,
    });
    macro_rules! ask {
        ($($handler:path),*) => {$(_ = $handler(workspace, read(&params));)*};
    }
    ask!(annotate::hover, annotate::inlay_hints, annotate::lenses, annotate::folds, annotate::selections);
    ask!(complete::completions, complete::signature, edit::actions, edit::format, diagram::draw);
    ask!(navigate::definition, navigate::type_definition, navigate::references, navigate::highlights);
    ask!(outline::tokens, outline::symbols, rename::prepare, rename::rename, revision::now);
}

fn read<T: DeserializeOwned>(params: &Value) -> T {
    T::deserialize(params).expect("the parameters suit every request")
}
