//! Writing imports: the fix for a name that another file has, and where a new line goes.

use std::path::Path;

use algal_analysis::Questions;
use algal_compiler::{
    Code, Diagnostic, Dialect, Edit, Location, TextRange, TextSize, import_path, is_rules, stdlib,
};
use algal_contract::Value;
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxToken};

use crate::Analysis;
use crate::declarations;
use crate::layout::{end_of_remark, line_break_before, previous};

impl Analysis {
    /// A title and an edit for each file that has the name which `diagnostic` calls unknown. The library is asked
    /// only if the project has none.
    pub(crate) fn missing_imports(&self, diagnostic: &Diagnostic) -> Vec<(String, Edit)> {
        let Location { source: key, range } = &diagnostic.location;
        let Some((text, typing)) = self.compiler.text(key).zip(self.compiler.typing(key)) else {
            return Vec::new();
        };
        let root = typing.parse().root();
        let name = text.get(std::ops::Range::<usize>::from(*range)).unwrap_or_default();
        let is_each = || {
            let token = root.syntax().token_at_offset(range.start()).next_back();
            token.as_ref().and_then(previous).is_some_and(|before| before.kind() == K::EachKw)
        };
        let kinds: &[K] = match diagnostic.code {
            Code::UnknownType => &[K::RecordDecl, K::UnionDecl],
            Code::UnknownFunction => &[K::FunctionDecl],
            Code::UnknownProgram if is_each() => &[K::Program],
            Code::UnknownProgram => &[K::Program, K::ToolDecl],
            _ => return Vec::new(),
        };
        // The name is there, and is being used for what it is not.
        if typing.callee(name).is_some() || typing.functions().iter().any(|it| it.name == name) {
            return Vec::new();
        }
        let place = ImportPlace::new(&text, &root);
        let fix = |other: &str| {
            let is_named = Path::new(other).file_stem().is_some_and(|stem| stem == name);
            // Most files need not be parsed.
            self.compiler.text(other).filter(|text| is_named || text.contains(name))?;
            let path = Value::from(import_path(key, other)).canonical();
            let title = format!("Import `{name}` from {path}");
            let program = kinds.contains(&K::Program).then(|| typing.importable(other)).flatten();
            if program.is_some_and(|program| is_named || program.name == name) {
                return Some((title, place.edit(&format!("import {name} from {path}"))));
            }
            let declares =
                self.declarations(other).iter().any(|it| it.name == name && kinds.contains(&it.kind));
            if !declares || self.dialect == Dialect::Strict || !self.can_import(key, other) {
                return None;
            }
            let same_file =
                root.imports().filter(|it| declarations::target(key, it).as_deref() == Some(other));
            let extended =
                same_file.filter_map(|import| import.list()).find_map(|it| extend(&text, &it, name));
            Some((title, extended.unwrap_or_else(|| place.edit(&format!("import {{ {name} }} from {path}")))))
        };
        let (library, project): (Vec<&str>, Vec<&str>) =
            self.reachable(key).partition(|it| stdlib::is_key(it));
        let found: Vec<_> = project.into_iter().filter_map(fix).collect();
        if found.is_empty() { library.into_iter().filter_map(fix).collect() } else { found }
    }

    /// The files that an import in the file `key` may name: the project's, then the library's.
    pub(crate) fn reachable(&self, key: &str) -> impl Iterator<Item = &str> {
        let (is_extended, is_own) = (self.dialect == Dialect::Extended, !stdlib::is_key(key));
        let project = self.files.iter().map(|other| other.as_str());
        let library = stdlib::PROGRAMS.iter().map(|program| program.key()).filter(move |_| is_extended);
        project.filter(move |other| is_own && (is_extended || !is_rules(other))).chain(library)
    }
}

/// Adds `name` at the end of an import's braces, on a line of its own if the last name has one.
fn extend(text: &str, list: &ast::List, name: &str) -> Option<Edit> {
    let insert = |offset, text| Some(Edit { range: TextRange::empty(offset), text });
    let mut before_close = std::iter::successors(list.close()?.prev_token(), SyntaxToken::prev_token);
    let end = before_close.find(|token| token.kind() != K::Whitespace)?.text_range().end();
    let Some(last) = list.items::<ast::ImportedName>().last() else {
        let start = list.range().start() + TextSize::of('{');
        let is_tight = start == list.close()?.text_range().start();
        return insert(start, format!(" {name}{}", if is_tight { " " } else { "" }));
    };
    let gap = line_break_before(text, last.range().start());
    let has_comma = previous(&list.close()?)?.kind() == K::Comma;
    if has_comma && gap != " " {
        // After any comment on the last name.
        return insert(end, format!("{gap}{name},"));
    }
    insert(last.range().end(), format!(",{gap}{name}"))
}

/// Where a new import goes, and the line ends around it.
pub(crate) struct ImportPlace {
    offset: TextSize,
    before: String,
    after: String,
}

impl ImportPlace {
    pub(crate) fn new(text: &str, root: &ast::SourceFile) -> ImportPlace {
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let line_ends = |token: &SyntaxToken| token.text().matches('\n').count();
        if let Some(last) = root.imports().last().and_then(|import| import.syntax().last_token()) {
            return ImportPlace {
                offset: end_of_remark(&last),
                before: newline.into(),
                after: String::new(),
            };
        }
        // The comments directly above the first declaration are its own.
        let first = root.items().next().and_then(|item| item.syntax().first_token());
        let above = std::iter::successors(first, SyntaxToken::prev_token);
        let attached = above.take_while(|it| it.kind() != K::Whitespace || line_ends(it) < 2);
        let top = attached.filter(|it| it.kind() != K::Whitespace).last();
        let offset = top.map_or(TextSize::default(), |token| token.text_range().start());
        ImportPlace { offset, before: String::new(), after: newline.repeat(2) }
    }

    pub(crate) fn edit(&self, import: &str) -> Edit {
        Edit { range: TextRange::empty(self.offset), text: format!("{}{import}{}", self.before, self.after) }
    }
}
