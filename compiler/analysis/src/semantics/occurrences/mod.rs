//! Every place where a name is written, with the declaration that it means.

mod agent;
mod body;
mod file;
mod import;
mod shape;
mod test;

use std::collections::{HashMap, HashSet};

use algal_compiler::db::{Db, File};
use algal_compiler::diagnostic::Location;
use algal_compiler::hir::{self, Offer};
use algal_compiler::origin::Origin;
use algal_compiler::{Compiler, imports, sources};
use algal_contract::Text;
use text_size::{TextRange, TextSize};

use self::file::Walker;
use self::shape::{Rank, Word};

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    /// The name that an import gives to a program.
    Alias,
    /// A declared record.
    Record,
    /// A union.
    Union,
    /// A declared function.
    Function,
    /// A field of a record, declared or not.
    Field,
    /// One of the texts that a choice can be, or a variant of a union.
    Label,
    /// A tool.
    Tool,
    /// A file's own program.
    Program,
    /// A parameter of a program, a tool or a function.
    Parameter,
    /// The name of a `let`, an item, an accumulator, a state or a failure.
    Binding,
}

/// How an occurrence is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// A word, where nothing else may stand.
    Word,
    /// A word, where a string may stand too.
    Key,
    /// A string. The range takes in its quotes.
    Quoted,
    /// The `a` of `{ a }` as a key.
    ShorthandKey,
    /// The same `a` as a value.
    ShorthandValue,
    /// The `NAME` of `approve_NAME`. The range leaves out the rest of the word.
    Approval,
}

/// Why a name has to keep its spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The language gives it.
    BuiltIn,
    /// It passes to or from a tool, so the host knows it too.
    Host,
    /// Fields are read by names that only a run knows.
    Dynamic,
    /// A value is searched, measured or ordered as text.
    Spelling,
}

/// One place where a name is written.
#[derive(Clone, Debug)]
pub struct Occurrence {
    /// Where.
    pub location: Location,
    /// The name, without quotes or escapes.
    pub text: Text,
    /// Equal for the occurrences in one [`Names`] that must be spelt alike.
    pub name: usize,
    /// What it stands for.
    pub kind: NameKind,
    /// How it is written.
    pub form: Form,
    /// The declaration that it means. For a field that no record declares, that is a key of a literal.
    pub declaration: Option<Location>,
    /// Whether `declaration` is just such a key.
    pub is_inferred: bool,
    /// The name of the record or union that its value is, or is a list of.
    pub record: Option<Location>,
    /// For an alias, the name of the program or declaration that it stands for.
    pub original: Option<Location>,
}

impl Occurrence {
    /// The whole word or string that it is written in.
    pub fn token(&self) -> TextRange {
        let prefix = if self.form == Form::Approval { Offer::APPROVAL_PREFIX } else { "" };
        TextRange::new(self.location.range.start() - TextSize::of(prefix), self.location.range.end())
    }

    /// Whether the name is declared here. Records that meet give a name several declarations.
    pub fn is_declaration(&self) -> bool {
        self.form != Form::ShorthandValue && self.declaration.as_ref() == Some(&self.location)
    }
}

/// The names in some files and their tests, and in all that those call or take declarations from.
#[derive(Debug, Default)]
pub struct Names {
    /// Sorted by file and place.
    pub occurrences: Vec<Occurrence>,
    obstacles: HashMap<usize, (Obstacle, Location)>,
}

impl Names {
    /// The occurrences in the file `key`.
    pub fn in_file(&self, key: &str) -> &[Occurrence] {
        let start = self.occurrences.partition_point(|found| found.location.source.as_str() < key);
        let rest = &self.occurrences[start..];
        &rest[..rest.partition_point(|found| found.location.source == key)]
    }

    /// The occurrence that `offset` is in or at the end of. In `{ a }` it is the value.
    pub fn at(&self, key: &str, offset: TextSize) -> Option<&Occurrence> {
        self.in_file(key).iter().rfind(|found| found.token().contains_inclusive(offset))
    }

    /// Every occurrence of one name.
    pub fn of(&self, name: usize) -> impl Iterator<Item = &Occurrence> + Clone {
        self.occurrences.iter().filter(move |found| found.name == name)
    }

    /// Why a name has to keep its spelling, and the code that is the cause.
    pub fn obstacle(&self, name: usize) -> Option<&(Obstacle, Location)> {
        self.obstacles.get(&name)
    }
}

/// The path of an import.
#[derive(Clone, Debug)]
pub struct ImportPath {
    /// The path, with its quotes.
    pub range: TextRange,
    /// The key that it leads to, whether or not a file is there.
    pub key: Text,
    /// The name of that file's program, or else its start. Nothing if it cannot be read.
    pub target: Option<Location>,
}

pub(crate) fn names<'db>(compiler: &'db Compiler, key: &str) -> Option<&'db Names> {
    Some(names_in(compiler.db(), compiler.file(key)?))
}

pub(crate) fn names_across(compiler: &Compiler, keys: &[Text]) -> Names {
    gather(compiler.db(), keys.iter().filter_map(|key| compiler.file(key)))
}

pub(crate) fn imported_keys(compiler: &Compiler, key: &str) -> Vec<Text> {
    let visits = compiler.file(key).into_iter().flat_map(|file| &imports::walk(compiler.db(), file).visits);
    visits.map(|visit| visit.file.key(compiler.db()).clone()).collect()
}

pub(crate) fn import_paths(compiler: &Compiler, key: &str) -> Vec<ImportPath> {
    let (db, Some(file)) = (compiler.db(), compiler.file(key)) else { return Vec::new() };
    let start = |file: File| match &hir::module(db, file).program {
        Some(program) => Origin { file, loc: program.name.loc }.location(db),
        None => Location { source: file.key(db).clone(), range: TextRange::default() },
    };
    let imports = hir::module(db, file).imports.iter().zip(imports::links(db, file));
    let paths = imports.filter_map(|(import, link)| {
        let path = import.path.as_ref()?;
        let (range, key) = (hir::spans(db, file)[path.loc], sources::resolve(key, &path.text).ok()?);
        Some(ImportPath { range, key, target: link.target().map(start) })
    });
    paths.collect()
}

#[salsa::tracked(no_eq)]
pub(super) fn names_in(db: &dyn Db, file: File) -> Names {
    gather(db, [file].into_iter())
}

fn gather(db: &dyn Db, files: impl Iterator<Item = File>) -> Names {
    let mut walker = Walker::new(db);
    files.for_each(|file| walker.root(file));
    walker.graph.settle(0);
    let mut ids: Vec<usize> = (0..walker.graph.words.len()).map(|word| walker.graph.name_of(word)).collect();
    walker.merge_approvals(&mut ids);
    let Walker { graph, declarations, .. } = walker;
    let (words, mut names) = (&graph.words, Names::default());

    // The strongest claim to each name: in all files, and in each one.
    let mut best: HashMap<(usize, Option<File>), &Word> = HashMap::new();
    for (word, &name) in words.iter().zip(&ids) {
        for file in [None, Some(word.origin.file)].into_iter().filter(|_| word.rank > Rank::Use) {
            let known = best.entry((name, file)).or_insert(word);
            *known = if word.rank > known.rank { word } else { known };
        }
        if let Some((obstacle, origin)) = word.pin {
            names.obstacles.entry(name).or_insert_with(|| (obstacle, origin.location(db)));
        }
    }
    let mut texts = HashMap::new();
    for (word, &name) in words.iter().zip(&ids).filter(|(word, _)| !word.is_implied) {
        let meant = word.means.and_then(|origin| declarations.get(&origin)).filter(|at| ids[**at] == name);
        let declaration = best.get(&(name, None)).and_then(|strongest| {
            let own = Some(word).filter(|word| word.rank == Rank::Declared);
            let near = best.get(&(name, Some(word.origin.file))).copied();
            let claims = [own, meant.map(|at| &words[*at]), near, Some(*strongest)];
            claims.into_iter().flatten().find(|claim| claim.rank == strongest.rank)
        });
        let text = texts.entry(word.origin.file).or_insert_with(|| FileText::new(db, word.origin.file));
        let (range, form) = text.find(word);
        // Most strings are just text.
        if range.is_empty() || (word.kind == NameKind::Label && form == Form::Quoted && declaration.is_none())
        {
            continue;
        }
        let meant = declaration.unwrap_or(word);
        names.occurrences.push(Occurrence {
            location: Location { source: text.key.clone(), range },
            text: word.text.clone(),
            name,
            kind: meant.kind,
            form,
            declaration: declaration.map(|declaration| declaration.origin.location(db)),
            is_inferred: meant.rank == Rank::Key,
            record: word.record.or(meant.record).map(|origin| origin.location(db)),
            original: meant.original.map(|origin| origin.location(db)),
        });
    }
    names
        .occurrences
        .sort_by_cached_key(|it| (it.location.source.clone(), it.location.range.start(), it.form));
    names
}

struct FileText<'db> {
    key: &'db Text,
    text: &'db str,
    spans: &'db hir::Spans,
    shorthands: HashSet<TextRange>,
}

impl<'db> FileText<'db> {
    fn new(db: &'db dyn Db, file: File) -> FileText<'db> {
        let spans = hir::spans(db, file);
        let shorthands = spans.shorthand_keys.iter().map(|loc| spans[*loc]).collect();
        FileText { key: file.key(db), text: file.text(db), spans, shorthands }
    }

    fn find(&self, word: &Word) -> (TextRange, Form) {
        let range = self.spans[word.origin.loc];
        if word.is_approval {
            return (
                TextRange::new(range.start() + TextSize::of(Offer::APPROVAL_PREFIX), range.end()),
                Form::Approval,
            );
        }
        let form = match (word.is_key, self.shorthands.contains(&range)) {
            _ if self.text[range].starts_with('"') => Form::Quoted,
            (true, true) => Form::ShorthandKey,
            (false, true) => Form::ShorthandValue,
            (true, false) => Form::Key,
            (false, false) => Form::Word,
        };
        (range, form)
    }
}
