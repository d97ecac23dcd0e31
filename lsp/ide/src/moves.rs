//! Keeps imports true when files move.

use algal_compiler::{Edit, import_path, stdlib};
use algal_contract::{Text, Value};

use crate::{Analysis, FileEdit};

impl Analysis {
    /// The edits to import paths that moving files needs. Each pair is an old key and a new one, of a file or of a
    /// folder. The edits address files by their old keys.
    pub fn move_files(&self, moves: &[(Text, Text)]) -> Vec<FileEdit> {
        let moved = |key: &Text| {
            let new_key = moves.iter().find_map(|(old, new)| {
                let rest = key.strip_prefix(old.as_str())?;
                (rest.is_empty() || rest.starts_with('/')).then(|| format!("{new}{rest}").into())
            });
            new_key.unwrap_or_else(|| key.clone())
        };
        let edit_file = |source: &Text| {
            let paths = self.compiler.import_paths(source).into_iter();
            let edits = paths.filter(|path| !stdlib::is_key(&path.key)).filter_map(|path| {
                let new = import_path(&moved(source), &moved(&path.key));
                (new != import_path(source, &path.key))
                    .then(|| Edit { range: path.range, text: Value::from(new).canonical() })
            });
            FileEdit { source: source.clone(), edits: edits.collect() }
        };
        self.files.iter().map(edit_file).filter(|file| !file.edits.is_empty()).collect()
    }
}
