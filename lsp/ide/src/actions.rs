//! Code actions: the compiler's fixes, adding an import or a bound, and extracting a `let`.

use algal_compiler::{Code, Diagnostic, Edit, TextRange};

use crate::Analysis;

/// Edits to the current file that the user can choose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action {
    /// What it does, as a command.
    pub title: String,
    /// Which menu it belongs in.
    pub kind: ActionKind,
    /// The edits. They do not overlap.
    pub edits: Vec<Edit>,
    /// Whether it is safe to apply unseen.
    pub preferred: bool,
    /// The diagnostic that it mends.
    pub fixes: Option<Diagnostic>,
}

/// The sorts of [`Action`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    /// It mends one diagnostic.
    QuickFix,
    /// It names part of an expression.
    Extract,
    /// It applies every certain fix in the file.
    FixAll,
}

impl Analysis {
    /// What can be done at `range`, given the file's diagnostics.
    pub fn actions(&self, key: &str, range: TextRange, diagnostics: &[Diagnostic]) -> Vec<Action> {
        let own = || diagnostics.iter().filter(|diagnostic| diagnostic.location.source == key);
        let mut actions = Vec::new();
        for diagnostic in own().filter(|diagnostic| diagnostic.location.range.intersect(range).is_some()) {
            let mend = |title: &str, edits, preferred| Action {
                title: title.into(),
                kind: ActionKind::QuickFix,
                edits,
                preferred,
                fixes: Some(diagnostic.clone()),
            };
            let imports = self.missing_imports(diagnostic);
            let is_only = imports.len() == 1;
            actions.extend(imports.into_iter().map(|(title, edit)| mend(&title, vec![edit], is_only)));
            actions
                .extend(diagnostic.fixes.iter().map(|fix| mend(&fix.title, fix.edits.clone(), fix.certain)));
            actions.extend(self.missing_bound(diagnostic).map(|(title, edits)| mend(&title, edits, true)));
            if diagnostic.code == Code::MisplacedEffect {
                actions.extend(
                    self.extract(key, diagnostic.location.range)
                        .map(|edits| mend("Give it a `let` of its own", edits, false)),
                );
            }
        }
        let other = |title: &str, kind, edits| Action {
            title: title.into(),
            kind,
            edits,
            preferred: false,
            fixes: None,
        };
        actions.extend(
            self.extract_soundly(key, range)
                .map(|edits| other("Extract to `let`", ActionKind::Extract, edits)),
        );
        let certain = certain_edits(own());
        if !certain.is_empty() {
            actions.push(other("Apply every certain fix", ActionKind::FixAll, certain));
        }
        actions
    }
}

/// Of two fixes that touch, only the first.
fn certain_edits<'d>(diagnostics: impl Iterator<Item = &'d Diagnostic>) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    for fix in diagnostics.filter_map(|diagnostic| diagnostic.fixes.iter().find(|fix| fix.certain)) {
        let clash = |a: TextRange, b: TextRange| {
            a.intersect(b).is_some_and(|shared| !shared.is_empty() || a.is_empty() || b.is_empty())
        };
        if fix.edits.iter().all(|new| edits.iter().all(|edit| !clash(edit.range, new.range))) {
            edits.extend(fix.edits.iter().cloned());
        }
    }
    edits.sort_by_key(|edit| edit.range.start());
    edits
}
