//! Rename, which is exact or refused.

use std::collections::{HashMap, HashSet};

use algal_analysis::{Form, NameKind, Names, Obstacle, Occurrence, Questions};
use algal_compiler::hir::Offer;
use algal_compiler::{Compiler, Dialect, Edit, Location, Span, TextRange, TextSize, is_rules, stdlib};
use algal_contract::Value;
use algal_syntax::ast::{self, AstNode};
use algal_syntax::limits::MAX_NAME_LENGTH;
use algal_syntax::{SyntaxKind, SyntaxToken, is_reserved};

use crate::navigation::Search;
use crate::trial::errors;
use crate::{Analysis, FileEdit};

impl Analysis {
    /// The text that a rename at `offset` replaces, without quotes; or why there can be none.
    pub fn prepare_rename(&self, key: &str, offset: TextSize) -> Result<TextRange, String> {
        let Occurrence { location, form, .. } = self.renamable(key, offset)?.found;
        let quote = TextSize::from(u32::from(form == Form::Quoted));
        Ok(TextRange::new(location.range.start() + quote, location.range.end() - quote))
    }

    /// The edits that rename what is at `offset` in every file; or why that cannot be done exactly.
    pub fn rename(&self, key: &str, offset: TextSize, new_name: &str) -> Result<Vec<FileEdit>, String> {
        let search = self.renamable(key, offset)?;
        let Search { names, found, .. } = &search;
        if found.text == new_name {
            return Ok(Vec::new());
        }
        check_spelling(found.kind, new_name)?;
        let mut changes: Vec<FileEdit> = Vec::new();
        for each in names.of(found.name) {
            let Location { source, range } = each.location.clone();
            let Some(text) = respell(each, new_name) else {
                return Err(format!(
                    "`{new_name}` is not a word, and {} needs one",
                    self.place(&each.location)
                ));
            };
            match changes.last_mut().filter(|change| change.source == source) {
                Some(change) => match change.edits.last_mut().filter(|edit| edit.range == range) {
                    Some(shorthand) => shorthand.text = new_name.into(),
                    None => change.edits.push(Edit { range, text }),
                },
                None => changes.push(FileEdit { source, edits: vec![Edit { range, text }] }),
            }
        }
        self.verify(&search, &changes, new_name)?;
        Ok(changes)
    }

    fn renamable(&self, key: &str, offset: TextSize) -> Result<Search, String> {
        if is_rules(key) {
            return Err(
                "the names in a file of rules cannot be renamed: facts and callers use them too".into()
            );
        }
        let search = self.search(key, offset).ok_or("there is no name here to rename")?;
        let Search { names, found, .. } = &search;
        let reason = if let Some(used) = names.of(found.name).find(|it| stdlib::is_key(&it.location.source)) {
            format!("it is in the standard library, at {}", self.place(&used.location))
        } else if let Some(used) = names.of(found.name).find(|it| is_rules(&it.location.source)) {
            format!("it comes from the query at {}", self.place(&used.location))
        } else if let Some((obstacle, cause)) = names.obstacle(found.name) {
            let place = self.place(cause);
            match obstacle {
                Obstacle::BuiltIn => "the language gives that name".to_owned(),
                Obstacle::Host => format!("the host knows it too, through the tool at {place}"),
                Obstacle::Dynamic => format!("{place} reads fields by names that only a run knows"),
                Obstacle::Spelling => format!("what happens at {place} depends on how it is spelt"),
            }
        } else if found.declaration.is_none() {
            "no program declares it".to_owned()
        } else if let Some(stray) = self.stray_word(&search) {
            format!("until the errors are fixed, {} may or may not mean it", self.place(&stray))
        } else {
            return Ok(search);
        };
        Err(format!("`{}` cannot be renamed: {reason}", found.text))
    }

    /// A word with the same spelling, which an error may have cut off from the name.
    fn stray_word(&self, Search { keys, names, found }: &Search) -> Option<Location> {
        let is_scoped = !matches!(found.kind, NameKind::Field | NameKind::Label | NameKind::Parameter);
        let quoted = Value::from(&found.text).canonical();
        let is_callee = matches!(found.kind, NameKind::Tool | NameKind::Alias);
        let approval = format!("{}{}", Offer::APPROVAL_PREFIX, found.text);
        let stray = keys.iter().find_map(|key| {
            let is_settled = |other: &&Occurrence| {
                other.name == found.name || (other.declaration.is_some() && (is_scoped || !other.is_inferred))
            };
            let settled: HashSet<TextRange> =
                names.in_file(key).iter().filter(is_settled).map(Occurrence::token).collect();
            let root = self.compiler.syntax(key)?.syntax();
            let mut tokens = root.descendants_with_tokens().filter_map(|part| part.into_token());
            let stray = tokens.find(|token| {
                let is_alike = match token.kind() {
                    SyntaxKind::Ident => {
                        token.text() == found.text || (is_callee && token.text() == approval)
                    }
                    SyntaxKind::String => {
                        (!is_scoped || (is_callee && is_chosen(token))) && token.text() == quoted
                    }
                    _ => false,
                };
                is_alike && !settled.contains(&token.text_range())
            });
            Some(Location { source: key.clone(), range: stray?.text_range() })
        });
        stray.filter(|_| !errors(&self.compiler, keys, Dialect::Extended).is_empty())
    }

    /// Analyses the edited files: they must have no new error, and every name must mean what it meant.
    fn verify(&self, search: &Search, changes: &[FileEdit], new_name: &str) -> Result<(), String> {
        let Search { keys, names, found } = search;
        let refusal = |reason: &str| format!("`{}` cannot become `{new_name}`: {reason}", found.text);
        let edited = self.edited(keys, changes);
        if let Some(error) = self.new_error(&edited, keys) {
            return Err(refusal(&error.message));
        }
        let after = edited.names_across(keys);
        let (old, new) = (meanings(names), meanings(&after));
        let Some(index) = (0..old.len().max(new.len())).find(|index| old.get(*index) != new.get(*index))
        else {
            return Ok(());
        };
        let changed = match after.occurrences.get(index) {
            Some(changed) => place(&edited, &changed.location),
            None => self.place(&names.occurrences[index].location),
        };
        Err(refusal(&format!("that would change the meaning of {changed}")))
    }

    fn place(&self, location: &Location) -> String {
        place(&self.compiler, location)
    }
}

/// Whether a string is the value of a `tool:`.
fn is_chosen(string: &SyntaxToken) -> bool {
    let entry = string.parent_ancestors().nth(1).and_then(ast::Entry::cast);
    entry.and_then(|entry| entry.key()?.text()).is_some_and(|key| key == "tool")
}

/// `line 3 of main.algal`
fn place(compiler: &Compiler, Location { source, range }: &Location) -> String {
    let text = compiler.text(source).unwrap_or_default();
    format!("line {} of {source}", Span::of(&text, *range).start.line)
}

/// For each occurrence, all that a rename must keep: the first occurrence of its name, its kind, and whether that
/// name is free to change.
fn meanings(names: &Names) -> Vec<(usize, NameKind, bool)> {
    let mut firsts = HashMap::new();
    let meaning = |(index, each): (usize, &Occurrence)| {
        (*firsts.entry(each.name).or_insert(index), each.kind, names.obstacle(each.name).is_none())
    };
    names.occurrences.iter().enumerate().map(meaning).collect()
}

fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && text.len() <= MAX_NAME_LENGTH
}

/// The rules that hold wherever the name stands. The compiler finds the rest, in the edited files.
fn check_spelling(kind: NameKind, name: &str) -> Result<(), String> {
    match kind {
        _ if name.is_empty() => Err("the new name is empty".into()),
        NameKind::Field | NameKind::Label => Ok(()),
        _ if !is_word(name) => Err(format!(
            "`{name}` is not a name: use up to {MAX_NAME_LENGTH} ASCII letters, digits and `_`, and no digit first"
        )),
        _ if is_reserved(name) => Err(format!("`{name}` is a reserved word")),
        _ => Ok(()),
    }
}

/// What replaces an occurrence, if the new name can be written there.
fn respell(occurrence: &Occurrence, new: &str) -> Option<String> {
    let quoted = || Value::from(new).canonical();
    let is_bare = is_word(new) && (occurrence.kind == NameKind::Field || !is_reserved(new));
    let key = || if is_bare { new.to_owned() } else { quoted() };
    Some(match occurrence.form {
        Form::Word | Form::Approval => is_word(new).then(|| new.to_owned())?,
        Form::Key => key(),
        Form::Quoted => quoted(),
        Form::ShorthandKey => format!("{}: {}", key(), occurrence.text),
        Form::ShorthandValue => format!("{}: {new}", occurrence.text),
    })
}
