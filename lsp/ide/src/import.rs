//! Writing imports: the fix for a name that another file declares, and where a new line goes.

use algal_analysis::Questions;
use algal_compiler::{Code, Diagnostic, Dialect, Edit, Location, TextRange, TextSize, import_path};
use algal_contract::{Text, Value};
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxToken};

use crate::Analysis;
use crate::declarations;
use crate::extract::line_break_before;

impl Analysis {
    /// A title and an edit for each file that declares the name which `diagnostic` calls unknown.
    pub(crate) fn missing_imports(&self, diagnostic: &Diagnostic) -> Vec<(String, Edit)> {
        let kinds: &[K] = match diagnostic.code {
            _ if self.dialect == Dialect::Strict => return Vec::new(),
            Code::UnknownType => &[K::RecordDecl, K::UnionDecl],
            Code::UnknownFunction => &[K::FunctionDecl],
            Code::UnknownProgram => &[K::ToolDecl],
            _ => return Vec::new(),
        };
        let Location { source: key, range } = &diagnostic.location;
        let Some((text, parse)) = self.compiler.text(key).zip(self.compiler.syntax(key)) else {
            return Vec::new();
        };
        let name = text.get(std::ops::Range::<usize>::from(*range)).unwrap_or_default();
        let declares = |other: &&Text| {
            // Most files need not be parsed.
            self.compiler.text(other).is_some_and(|text| text.contains(name))
                && self.declarations(other).iter().any(|it| it.name == name && kinds.contains(&it.kind))
                && self.can_import(key, other)
        };
        let root = parse.root();
        let fix = |other: &Text| {
            let path = Value::from(import_path(key, other)).canonical();
            let same_file = root.imports().filter(|it| declarations::target(key, it).as_ref() == Some(other));
            let extended =
                same_file.filter_map(|import| import.list()).find_map(|it| extend(&text, &it, name));
            let line = || ImportPlace::new(&text, &root).edit(&format!("import {{ {name} }} from {path}"));
            (format!("Import `{name}` from {path}"), extended.unwrap_or_else(line))
        };
        self.files.iter().filter(declares).map(fix).collect()
    }
}

/// Adds `name` at the end of an import's braces, on a line of its own if the last name has one.
fn extend(text: &str, list: &ast::List, name: &str) -> Option<Edit> {
    let insert = |offset, text| Some(Edit { range: TextRange::empty(offset), text });
    let before_close = std::iter::successors(list.close()?.prev_token(), SyntaxToken::prev_token);
    let end = before_close.clone().find(|token| token.kind() != K::Whitespace)?.text_range().end();
    let Some(last) = list.items::<ast::ImportedName>().last() else {
        let start = list.range().start() + TextSize::of('{');
        let is_tight = start == list.close()?.text_range().start();
        return insert(start, format!(" {name}{}", if is_tight { " " } else { "" }));
    };
    let gap = line_break_before(text, last.range().start());
    let has_comma = before_close.clone().find(|token| !token.kind().is_trivia())?.kind() == K::Comma;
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
            let after = std::iter::successors(last.next_token(), SyntaxToken::next_token);
            let remark = after.take_while(|it| it.kind().is_trivia() && line_ends(it) == 0).last();
            let offset = remark.unwrap_or(last).text_range().end();
            return ImportPlace { offset, before: newline.into(), after: String::new() };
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
