//! Keeps imports true when files move.
//!
//! A path here starts at some folder above every source root, and has `/` between its names. So an import goes on
//! naming its file when either leaves the root: that is an error, but never another file of the same name.

use algal_analysis::Questions;
use algal_compiler::{Edit, TextRange, import_path, is_importable};
use algal_contract::{Text, Value};

use crate::Analysis;

impl Analysis {
    /// The edits that the file `key`, which is at `path`, needs before some moves. Each pair is the old path and the
    /// new one of a file or a folder.
    pub fn moved_imports(&self, key: &str, path: &str, moves: &[(Text, Text)]) -> Vec<Edit> {
        let moved = |path: &str| {
            let new_path = moves.iter().find_map(|(old, new)| {
                let rest = path.strip_prefix(old.as_str())?;
                (rest.is_empty() || rest.starts_with('/')).then(|| format!("{new}{rest}"))
            });
            new_path.unwrap_or_else(|| path.into())
        };
        let edit = |(range, target): (TextRange, Text)| {
            let new = import_path(&moved(path), &moved(&target));
            // A file that loses its extension is being put aside, and no import could name it.
            (new != import_path(path, &target) && is_importable(&new))
                .then(|| Edit { range, text: Value::from(new).canonical() })
        };
        self.imported_paths(key, path).into_iter().filter_map(edit).collect()
    }

    /// Each relative import of the file `key`, which is at `path`: its string, and the path to which it leads.
    pub fn imported_paths(&self, key: &str, path: &str) -> Vec<(TextRange, Text)> {
        let imports = self.compiler.syntax(key).into_iter().flat_map(|parse| parse.root().imports());
        let literals = imports.filter_map(|import| import.path());
        literals.filter_map(|literal| Some((literal.range(), follow(path, &literal.string()?)?))).collect()
    }
}

fn follow(importer: &str, import: &str) -> Option<Text> {
    if !import.starts_with("./") && !import.starts_with("../") {
        return None;
    }
    let mut names: Vec<&str> = importer.split('/').collect();
    names.pop();
    for name in import.split('/') {
        match name {
            "." => {}
            ".." => drop(names.pop()?),
            name => names.push(name),
        }
    }
    Some(names.join("/").into())
}
