//! From the syntax tree to a [`Module`], checking all that needs no other file and no inferred type.

mod block;
mod budget;
mod builtin;
mod dialogue;
mod effect;
mod expr;
mod function;
mod import;
mod item;
mod record;
mod scope;
mod test;
mod tool;
mod ty;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use algal_syntax::{Parse, SyntaxError, SyntaxKind, ast};
use text_size::TextRange;

use super::{FunctionId, Module, Name, Scope, Spans};
use crate::db::{Db, File};
use crate::diagnostic::words::grouped;
use crate::diagnostic::{Change, Code, Finding, Phase};
use crate::origin::{Loc, Origin};
use crate::types::Symbol;

/// How many labels, arms or records the reference compiler allows.
pub(crate) const REFERENCE_COUNT: usize = 16;

/// Who a module is built for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// What lacks a necessary part is left out whole, so that one mistake gives one message.
    Compiling,
    /// Only its scopes are read, so as much is built as can be.
    Editing,
}

pub(super) fn module(db: &dyn Db, file: File, parse: &Parse, purpose: Purpose) -> (Module, Spans) {
    let root = parse.root();
    let mut builder = Builder {
        file,
        purpose,
        root: root.clone(),
        errors: parse.errors(),
        module: Module::default(),
        spans: Spans::default(),
        scope: Scope::default(),
        names_may_be_lost: false,
        skipped_words: skipped_words(parse),
        unbuilt_types: Vec::new(),
        functions: Vec::new(),
        in_function: false,
    };
    builder.imports(db, &root);
    builder.types(&root);
    builder.tools(&root);
    builder.functions(&root);
    builder.module.program = root.program().map(|program| builder.program(&program));
    builder.module.tests = builder.tests(&root);
    (builder.module, builder.spans)
}

fn skipped_words(parse: &Parse) -> BTreeSet<String> {
    if parse.errors().is_empty() {
        return BTreeSet::new();
    }
    let skipped = parse.syntax().descendants().filter(|node| node.kind() == SyntaxKind::Error);
    let tokens = skipped.flat_map(|node| node.children_with_tokens()).filter_map(|part| part.into_token());
    tokens.filter(|token| token.kind() == SyntaxKind::Ident).map(|token| token.text().to_owned()).collect()
}

struct Builder<'a> {
    file: File,
    purpose: Purpose,
    root: ast::SourceFile,
    errors: &'a [SyntaxError],
    module: Module,
    spans: Spans,
    /// The bindings that can be seen from the expression being built.
    scope: Scope,
    /// A declaration was too broken to read, so an unknown name may well be declared.
    names_may_be_lost: bool,
    /// Names that a faulty import, or text that the parser passed over, may have been meant to declare.
    skipped_words: BTreeSet<String>,
    /// For each of the module's types, how far it is built. One is built when it is first named.
    unbuilt_types: Vec<record::Progress>,
    /// The functions that can be called, by their names here.
    functions: Vec<(Name, FunctionId)>,
    in_function: bool,
}

/// How many of something a list may hold. A type or signature past its limit counts as faulty, or each use of it
/// would report its every part.
struct Limit {
    most: usize,
    of: &'static str,
    help: &'static str,
}

impl Builder<'_> {
    fn loc(&mut self, range: TextRange) -> Loc {
        self.spans.add(range)
    }

    fn origin(&self, loc: Loc) -> Origin {
        Origin { file: self.file, loc }
    }

    fn name(&mut self, name: &ast::Name) -> Name {
        Name { text: name.text().into(), loc: self.loc(name.range()) }
    }

    /// A name that its construct cannot do without. For an editor, a blank stands in for one that is absent.
    fn required_name(&mut self, name: Option<ast::Name>) -> Option<Name> {
        name.map(|name| self.name(&name)).or_else(|| self.blank_name())
    }

    fn blank_name(&mut self) -> Option<Name> {
        (self.purpose == Purpose::Editing)
            .then(|| Name { text: "".into(), loc: self.loc(TextRange::default()) })
    }

    fn key(&mut self, key: &ast::Key) -> Option<Name> {
        match key {
            ast::Key::Name(name) => Some(self.name(name)),
            ast::Key::String(literal) => self.string(literal),
        }
    }

    fn string(&mut self, literal: &ast::Literal) -> Option<Name> {
        Some(Name { text: literal.string()?.into(), loc: self.loc(literal.range()) })
    }

    fn symbol(&self, name: Name) -> Symbol {
        Symbol { origin: self.origin(name.loc), text: name.text }
    }

    /// Reports what the reference compiler finds while it parses.
    fn refuse(&mut self, finding: Finding) {
        self.module.findings.push(finding.during(Phase::Parse));
    }

    fn report(&mut self, finding: Finding) {
        self.module.findings.push(finding);
    }

    /// Whether a syntax error starts in `range`.
    fn is_broken(&self, range: TextRange) -> bool {
        self.errors.iter().any(|error| range.contains(error.range.start()))
    }

    /// Whether the parser guessed at some of `range`, or gave up directly after it.
    fn is_garbled(&self, range: TextRange) -> bool {
        self.errors.iter().filter_map(|error| error.garbled).any(|garbled| range.contains(garbled.start()))
    }

    /// The finding for entry number `index` of a list, if it is the first one too many.
    fn excess(&mut self, limit: &Limit, index: usize, range: TextRange) -> Option<Finding> {
        (index == limit.most).then(|| {
            let message = format!("too many {}: the limit is {}", limit.of, limit.most);
            Finding::new(Code::SourceLimit, self.loc(range), message).help(limit.help)
        })
    }

    fn count(&mut self, limit: &Limit, index: usize, range: TextRange) {
        if let Some(finding) = self.excess(limit, index, range) {
            self.refuse(finding);
        }
    }

    /// Like [`count`](Self::count), for a list of which the reference compiler allows only 16.
    fn count_past_reference(&mut self, limit: &Limit, index: usize, range: TextRange) {
        self.count(limit, index, range);
        if index == REFERENCE_COUNT {
            let (loc, what) = (self.loc(range), format!("more than {REFERENCE_COUNT} {}", limit.of));
            self.refuse(Finding::extension(loc, &what));
        }
    }

    fn repeated(&self, what: &str, name: &Name, first: Loc) -> Finding {
        Finding::new(Code::DuplicateName, name.loc, format!("the {what} `{}` appears twice", name.text))
            .label(self.origin(first), "first here")
            .help("rename or remove one of them")
    }

    /// Whether `name` differs from all of `earlier`; if not, that is reported.
    fn is_new<'n>(&mut self, what: &str, name: &Name, mut earlier: impl Iterator<Item = &'n Name>) -> bool {
        let first = earlier.find(|other| other.text == name.text).map(|other| other.loc);
        if let Some(first) = first {
            self.refuse(self.repeated(what, name, first));
        }
        first.is_none()
    }

    /// The value of a number that must be whole and in range.
    fn whole(
        &mut self,
        literal: &ast::Literal,
        what: &str,
        range: RangeInclusive<u64>,
        code: Code,
    ) -> Option<u64> {
        let number = literal.number()?;
        let (least, most) = range.into_inner();
        if number.fract() == 0.0 && (least as f64..=most as f64).contains(&number) {
            return Some(number as u64);
        }
        let loc = self.loc(literal.range());
        let message = format!("{what} must be a whole number from {least} to {}", grouped(most));
        let nearest = (number.ceil() as u64).clamp(least, most).to_string();
        let finding =
            Finding::new(code, loc, message).help(format!("the nearest allowed value is {nearest}"));
        self.refuse(finding.offer(format!("Change to {nearest}"), Change::Replace(loc, nearest)));
        None
    }
}
