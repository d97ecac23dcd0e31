//! Several files and a cursor in one string.

use algal_compiler::{Compiler, Dialect, Location, TextRange, TextSize};
use algal_ide::{Analysis, FileEdit};

/// The text is `main.algal` up to the first line of the form `//- KEY`. `$0` is the cursor, and a second `$0` ends
/// a selection.
pub(crate) struct Fixture {
    pub(crate) files: Vec<(String, String)>,
    /// The file that has the cursor, or else `main.algal`.
    pub(crate) key: String,
    pub(crate) offset: TextSize,
    pub(crate) range: TextRange,
}

impl Fixture {
    pub(crate) fn new(text: &str) -> Fixture {
        let (mut files, mut key, mut range) = (Vec::new(), "main.algal".to_owned(), TextRange::default());
        for part in format!("main.algal\n{text}").split("\n//- ") {
            let (name, text) = part.split_once('\n').unwrap_or((part, ""));
            if let Some((before, after)) = text.split_once("$0") {
                let selected = after.split_once("$0").map_or("", |(selected, _)| selected);
                (key, range) = (name.to_owned(), TextRange::at(TextSize::of(before), TextSize::of(selected)));
            }
            files.push((name.to_owned(), text.replace("$0", "")));
        }
        Fixture { files, key, offset: range.start(), range }
    }

    pub(crate) fn analysis(&self) -> Analysis {
        Analysis {
            compiler: Compiler::new(self.files.clone()),
            files: self.files.iter().map(|(key, _)| key.into()).collect(),
            dialect: Dialect::Extended,
            rates: Default::default(),
        }
    }

    /// The line that holds a location, with the location in `«»` and its file first.
    pub(crate) fn marked(&self, location: &Location) -> String {
        let text = self.analysis().compiler.text(&location.source).unwrap();
        let before = text[..location.range.start().into()].rsplit('\n').next().unwrap().trim_start();
        let after = text[location.range.end().into()..].split('\n').next().unwrap().trim_end();
        format!("{}: {before}«{}»{after}", location.source, &text[location.range])
    }

    /// All the files after some edits, in the notation of the fixture.
    pub(crate) fn applied(&self, changes: &[FileEdit]) -> String {
        let file = |(key, text): &(String, String)| {
            let mut edits: Vec<_> = changes
                .iter()
                .filter(|change| change.source == *key)
                .flat_map(|change| &change.edits)
                .collect();
            edits.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
            let mut text = text.clone();
            for edit in edits.into_iter().rev() {
                text.replace_range(std::ops::Range::<usize>::from(edit.range), &edit.text);
            }
            if key == "main.algal" { text } else { format!("\n//- {key}\n{text}") }
        };
        self.files.iter().map(file).collect()
    }
}
