//! Checking one document as `algalc check` would, and wording the result for the protocol.

use std::cell::LazyCell;
use std::fs;

use algal_compiler::{Code, Compiler, Diagnostic, Location, Severity, TextSize, datalog, is_rules};
use algal_project::{EntryError, OptionsError};
use tower_lsp_server::ls_types::{
    self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString, Position,
    Range,
};

use crate::lines::{Encoding, Lines};
use crate::paths::{file_uri, shown};
use crate::place::{Name, Place, real_path};
use crate::project::Reach;
use crate::publish::Report;
use crate::view::Scope;
use crate::workspace::Workspace;

const UNNECESSARY: [Code; 8] = [
    Code::UnusedBinding,
    Code::UnusedEffect,
    Code::UnusedFunction,
    Code::UnusedImport,
    Code::UnusedParameter,
    Code::UnusedRecord,
    Code::UnusedRule,
    Code::UnusedTool,
];

/// Checks the document or suspect `name`, and publishes what has changed.
pub(crate) fn update(workspace: &mut Workspace, name: &Name) {
    let open = workspace.documents.get(name).map(|document| &document.place);
    let is_closed = open.is_none();
    let Some(place) = open.or(workspace.suspects.get(name)).cloned() else { return };
    let mut scope = workspace.scope(&place.home, Reach::Imports);
    let is_cleared =
        is_closed && scope.take_if(|scope| !is_broken(&scope.analysis.compiler, &place)).is_some();
    let report = scope.and_then(|scope| report(&scope, &place));
    if is_cleared {
        workspace.suspects.remove(name);
    }
    workspace.board.replace(name, report.unwrap_or_default(), &workspace.documents);
}

/// The problems of a file and its imports. An excluded file is held to no lint and no ceiling, and another tool's
/// `.dl` file to nothing.
pub(crate) fn check(compiler: &Compiler, place: &Place) -> Vec<Diagnostic> {
    if is_rules(&place.key) && compiler.text(&place.key).is_some_and(|text| datalog::has_directive(&text)) {
        return Vec::new();
    }
    let settings = place.settings();
    let is_excluded = |key: &str| place.entry.as_ref().is_some_and(|entry| entry.excludes(key));
    if is_excluded(&place.key) {
        return compiler.analyse(&place.key, settings.dialect).diagnostics;
    }
    let mut diagnostics = compiler.check(&place.key, &settings).diagnostics;
    // Some codes are errors in one place and lints in another, so the code alone does not tell.
    let refusals = LazyCell::new(|| compiler.analyse(&place.key, settings.dialect).diagnostics);
    diagnostics.retain(|found| {
        !found.code.can_be_allowed() || !is_excluded(&found.location.source) || refusals.contains(found)
    });
    diagnostics
}

pub(crate) fn convert(scope: &Scope, found: &Diagnostic) -> Option<lsp::Diagnostic> {
    let labels = found.labels.iter().filter_map(|label| related(scope, &label.location, &label.message));
    Some(lsp::Diagnostic {
        related_information: Some(labels.collect::<Vec<_>>()).filter(|labels| !labels.is_empty()),
        ..placed(found, scope.location(&found.location)?.range)
    })
}

/// All of it but its labels.
pub(crate) fn placed(found: &Diagnostic, range: Range) -> lsp::Diagnostic {
    let severity = match found.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
    };
    let help = found.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    lsp::Diagnostic {
        code: Some(NumberOrString::String(found.code.as_str().into())),
        tags: UNNECESSARY.contains(&found.code).then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..plain(range, severity, format!("{}{help}", found.message))
    }
}

/// Whether `algalc check` would find the file in its folder, and then refuse it or leave it out with a warning.
fn is_broken(compiler: &Compiler, place: &Place) -> bool {
    compiler.text(&place.key).is_some_and(|text| !is_rules(&place.key) || datalog::is_in_notation(&text))
        && place.entry.as_ref().is_none_or(|entry| {
            !entry.excludes(&place.key) && check(compiler, place).iter().any(Diagnostic::is_error)
        })
}

fn report(scope: &Scope, place: &Place) -> Option<Report> {
    let mut report = Report::new();
    let mut add = |real, uri, diagnostic| report.entry(real).or_insert((uri, Vec::new())).1.push(diagnostic);
    let (own, own_uri) = (place.real_name()?, scope.file(&place.key)?.uri);
    let mut blamed_imports = Vec::new();
    for found in check(&scope.analysis.compiler, place) {
        let key = &found.location.source;
        let real = place.home.real_name(key);
        if let Some(import) = found.imports.first().filter(|_| found.is_error() && *key != place.key)
            && !blamed_imports.contains(&import.location)
        {
            blamed_imports.push(import.location.clone());
            // The library's files show nothing, so there the import has to carry the error.
            let severity =
                if real.is_some() { DiagnosticSeverity::INFORMATION } else { DiagnosticSeverity::ERROR };
            let pointer = lsp::Diagnostic {
                related_information: related(scope, &found.location, &found.message).map(|cause| vec![cause]),
                ..plain(
                    scope.location(&import.location)?.range,
                    severity,
                    format!("`{key}` has an error: {}", found.message),
                )
            };
            add(own.clone(), own_uri.clone(), pointer);
        }
        if let (Some(real), Some(file), Some(diagnostic)) = (real, scope.file(key), convert(scope, &found)) {
            add(real, file.uri, diagnostic);
        }
    }
    match &place.problem {
        Some(EntryError::Config(mistake)) => {
            let (real, location) = locate(mistake, scope.editor.encoding)?;
            let error = |range, message| plain(range, DiagnosticSeverity::ERROR, message);
            add(real, location.uri.clone(), error(location.range, mistake.message.clone()));
            let cause = DiagnosticRelatedInformation { location, message: mistake.message.clone() };
            let message = format!("`algal.toml` has a mistake on line {}: {}", mistake.line, mistake.message);
            add(
                own,
                own_uri,
                lsp::Diagnostic {
                    related_information: Some(vec![cause]),
                    ..error(Range::default(), message)
                },
            );
        }
        Some(problem) => {
            let problem = match problem {
                EntryError::OutsideRoot(root) => EntryError::OutsideRoot(shown(root)),
                other => other.clone(),
            };
            add(own, own_uri, plain(Range::default(), DiagnosticSeverity::WARNING, problem.to_string()));
        }
        None => {}
    }
    Some(report)
}

/// From the mistake to the end of its line.
fn locate(mistake: &OptionsError, encoding: Encoding) -> Option<(Name, lsp::Location)> {
    let path = real_path(&mistake.path);
    // The first place is also that of a file that is too large to read.
    let text = if (mistake.line, mistake.column) == (1, 1) { None } else { fs::read_to_string(&path).ok() };
    let text = text.unwrap_or_default();
    let lines = Lines::new(text.trim_start_matches('\u{feff}').into(), encoding);
    let line = mistake.line - 1;
    let before: String = lines.line(line).chars().take(mistake.column - 1).collect();
    let start = lines.offset(Position::new(line as u32, 0));
    let [from, to] =
        [before.as_str(), lines.line(line)].map(|part| lines.position(start + TextSize::of(part)));
    let location = lsp::Location::new(file_uri(&path)?, Range::new(from, to));
    Some((Name::Path(path), location))
}

fn related(scope: &Scope, location: &Location, message: &str) -> Option<DiagnosticRelatedInformation> {
    Some(DiagnosticRelatedInformation { location: scope.location(location)?, message: message.into() })
}

fn plain(range: Range, severity: DiagnosticSeverity, message: String) -> lsp::Diagnostic {
    lsp::Diagnostic {
        range,
        severity: Some(severity),
        source: Some("algal".into()),
        message,
        ..Default::default()
    }
}
