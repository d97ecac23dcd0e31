//! Gathers the diagnostics of a whole project, the reference compiler's one error first.

use algal_syntax::limits::MAX_ERRORS;
use algal_syntax::{Stage, SyntaxError};
use text_size::TextRange;

use crate::db::{Db, File};
use crate::diagnostic::words::nearest;
use crate::diagnostic::{
    Change, Code, Diagnostic, Edit, Finding, Fix, ImportSite, Label, Location, Phase, Severity,
};
use crate::imports::{self, Event, Walk};
use crate::origin::Origin;
use crate::settings::Dialect;
use crate::sources::{self, ReadError};
use crate::{check, hir, limits, lower, rules, strict};

pub(crate) fn project(db: &dyn Db, entry: File, dialect: Dialect) -> Vec<Diagnostic> {
    let walk = imports::walk(db, entry);
    let called = called_files(db, entry);
    // The reference loads every file, then parses each on its way down and checks it on its way back up.
    let mut ordered: Vec<((u8, usize), Diagnostic)> = Vec::new();
    for (time, event) in walk.events.iter().enumerate() {
        match event {
            Event::Refuse(visit, finding) => {
                let file = walk.visits[*visit].file;
                ordered.push((
                    (0, time),
                    with_route(db, walk, *visit, with_nearest_file(db, file, finding).place(db, file)),
                ));
            }
            Event::Enter(visit) => {
                let file = walk.visits[*visit].file;
                let left =
                    || walk.events.iter().position(|event| *event == Event::Leave(*visit)).unwrap_or(time);
                // Strict mode refuses the import, and need not list what a library program or a file of rules holds.
                let is_refused =
                    algal_stdlib::is_key(file.key(db)) || (file.holds_rules(db) && file != entry);
                let dialect = if is_refused { Dialect::Extended } else { dialect };
                for (phase, diagnostic) in of_file(db, file, dialect) {
                    let order = match phase {
                        Phase::Load => (0, time),
                        Phase::Parse => (1, time),
                        Phase::Check => (1, left()),
                        Phase::Admit if called.contains(&file) => (2, left()),
                        Phase::Admit => continue,
                    };
                    ordered.push((order, with_route(db, walk, *visit, diagnostic)));
                }
            }
            Event::Leave(_) => {}
        }
    }
    ordered.sort_by_key(|(order, diagnostic)| (*order, diagnostic.location.range.start()));
    ordered.into_iter().map(|(_, diagnostic)| diagnostic).collect()
}

/// `entry` and the files that it runs, directly or not. An import that is never called leaves no trace.
pub fn called_files(db: &dyn Db, entry: File) -> Vec<File> {
    let mut files = vec![entry];
    let mut next = 0;
    while let Some(file) = files.get(next) {
        for callee in lower::lower(db, *file).plan.callees() {
            if !files.contains(&callee) {
                files.push(callee);
            }
        }
        next += 1;
    }
    files
}

/// What is wrong in one file, apart from where its imports lead.
fn of_file(db: &dyn Db, file: File, dialect: Dialect) -> Vec<(Phase, Diagnostic)> {
    if let Err(error) = file.content(db) {
        return vec![(Phase::Load, unreadable(file.key(db), error))];
    }
    if file.holds_rules(db) {
        let errors = rules::diagnostics(db, file, Severity::Error);
        let refusal = (dialect == Dialect::Strict).then(|| strict::file_of_rules(file.key(db)));
        return refusal.into_iter().chain(errors).map(|error| (Phase::Parse, error)).collect();
    }
    let errors = hir::syntax_errors(db, file);
    let spans = hir::spans(db, file);
    let by_reference = if dialect == Dialect::Strict { check::strict_findings(db, file) } else { Vec::new() };
    let stages = [
        &hir::module(db, file).findings[..],
        &check::check(db, file).findings,
        &by_reference,
        &imported_without_program(db, file),
        &lower::lower(db, file).findings,
        limits::limits(db, file),
        // Strict mode refuses a test as a whole.
        if dialect == Dialect::Extended { crate::testing::findings(db, file) } else { &[] },
    ];
    // What is said of text with a syntax error in it is mostly a consequence of that error.
    let findings = stages.into_iter().flatten().filter(|finding| {
        (!finding.strict_only || dialect == Dialect::Strict)
            && errors.iter().all(|error| !finding.follows_from(error, spans))
    });
    let mut diagnostics: Vec<_> = errors.iter().map(|error| syntax(file.key(db), error)).collect();
    diagnostics.extend(findings.map(|finding| (finding.phase, finding.place(db, file))));
    if dialect == Dialect::Strict {
        let is_new = |(_, extension): &(Phase, Diagnostic)| {
            errors.iter().all(|error| error.range.start() != extension.location.range.start())
        };
        diagnostics.extend(strict::extensions(db, file).into_iter().filter(is_new));
    }
    diagnostics.sort_by_key(|(phase, diagnostic)| (*phase, diagnostic.location.range.start()));
    diagnostics.truncate(MAX_ERRORS);
    diagnostics
}

/// Whether a file is whole, and holds only declarations.
pub(crate) fn is_declarations(db: &dyn Db, file: File) -> bool {
    hir::module(db, file).program.is_none()
        && file.content(db).is_ok()
        && hir::syntax_errors(db, file).is_empty()
}

fn imported_without_program(db: &dyn Db, file: File) -> Vec<Finding> {
    let imports = hir::module(db, file).imports.iter().zip(imports::links(db, file));
    let faulty = imports.filter_map(|(import, link)| {
        Some((import.alias.as_ref()?, link.target().filter(|it| is_declarations(db, *it))?))
    });
    let finding = |(alias, target): (&hir::Name, File)| {
        let exports: Vec<_> = hir::module(db, target).exports().map(|name| &name.text).collect();
        let example = exports
            .iter()
            .find(|name| ***name == alias.text)
            .or(exports.first())
            .map_or("Name", |name| name.as_str());
        Finding::new(Code::NoProgram, alias.loc, format!("`{}` has no program to import", target.key(db)))
            .help(format!(
                "its declarations are imported by name, in braces: `import {{ {example} }} from …`"
            ))
    };
    faulty.map(finding).collect()
}

fn unreadable(key: &str, error: &ReadError) -> Diagnostic {
    let location = Location { source: key.into(), range: TextRange::default() };
    let help = match error {
        ReadError::TooLarge => Some("split the program over several files"),
        ReadError::NotUtf8 => Some("save it with the encoding UTF-8"),
        ReadError::Missing | ReadError::NotAFile | ReadError::Symlink | ReadError::Io(_) => None,
    };
    Diagnostic {
        help: help.map(Into::into),
        ..Diagnostic::error(Code::UnreadableFile, location, format!("`{key}` {error}"))
    }
}

pub(crate) fn syntax(key: &str, error: &SyntaxError) -> (Phase, Diagnostic) {
    let at = |range| Location { source: key.into(), range };
    let fix = |fix: &algal_syntax::Fix| Fix {
        title: fix.title.clone(),
        edits: vec![Edit { range: fix.range, text: fix.replacement.clone() }],
        certain: fix.certain,
    };
    let diagnostic = Diagnostic {
        help: error.help.clone(),
        labels: error
            .related
            .iter()
            .map(|(range, message)| Label { location: at(*range), message: message.clone() })
            .collect(),
        fixes: error.fix.iter().map(fix).collect(),
        ..Diagnostic::error(Code::of_syntax(error.kind), at(error.range), &error.message)
    };
    let phase = match error.stage {
        Stage::Load => Phase::Load,
        Stage::Parse => Phase::Parse,
        Stage::Check => Phase::Check,
    };
    (phase, diagnostic)
}

/// Suggests a file for an import that names none. Folder listings are no input, so no query may do this.
fn with_nearest_file(db: &dyn Db, file: File, finding: &Finding) -> Finding {
    let suggestion = || {
        let mut paths = hir::module(db, file).imports.iter().filter_map(|import| import.path.as_ref());
        let path = paths.find(|path| path.loc == finding.loc && finding.code == Code::UnreadableFile)?;
        let key = sources::resolve(file.key(db), &path.text).ok()?;
        if *db.file(&key).content(db) != Err(ReadError::Missing) {
            return None;
        }
        let mut neighbours = db.sources().neighbours(&key);
        neighbours.retain(|neighbour| neighbour != file.key(db));
        let stem = |key: &str| key.rsplit_once('.').map_or(key, |(stem, _)| stem).to_owned();
        let name = |key: &str| key.rsplit('/').next().map(str::to_owned);
        let misplaced = || neighbours.iter().find(|neighbour| name(neighbour) == name(&key)).cloned();
        let with_stem = |wanted: &str| neighbours.iter().find(|neighbour| stem(neighbour) == wanted).cloned();
        let misspelt = || nearest(&stem(&key), neighbours.iter().map(|neighbour| stem(neighbour)));
        with_stem(&stem(&key)).or_else(|| with_stem(&misspelt()?.text)).or_else(misplaced)
    };
    let Some(key) = suggestion() else { return finding.clone() };
    let literal = algal_contract::Value::from(sources::import_path(file.key(db), &key)).canonical();
    let (title, finding) =
        (format!("Change to {literal}"), finding.clone().help(format!("did you mean {literal}?")));
    let change = Change::Replace(finding.loc, literal);
    finding.offer(title, change)
}

pub(crate) fn with_route(db: &dyn Db, walk: &Walk, visit: usize, diagnostic: Diagnostic) -> Diagnostic {
    let site = |(file, index): (File, usize)| {
        let import = &hir::module(db, file).imports[index];
        let path = import.path.as_ref().map(|path| path.text.clone()).unwrap_or_default();
        ImportSite { location: Origin { file, loc: import.loc }.location(db), path }
    };
    Diagnostic { imports: walk.route(visit).into_iter().map(site).collect(), ..diagnostic }
}
