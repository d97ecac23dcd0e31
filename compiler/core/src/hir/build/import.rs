//! Imports, and the declarations that they bring in.

use algal_syntax::ast;
use text_size::TextRange;

use super::record::Progress;
use super::{Builder, Limit};
use crate::db::{Db, File};
use crate::diagnostic::words::{listed, nearest, quoted};
use crate::diagnostic::{Code, Finding, Phase};
use crate::hir::{self, FunctionId, Import, ImportedName, Meaning, Module, Name, Tool, TypeItem};
use crate::origin::{Loc, Origin};
use crate::sources::{self, MAX_FILES};

const IMPORTS: Limit =
    Limit { most: 16, of: "imports in one file", help: "move some calls into a helper program" };

/// The file that `path` names, if it can be read. Why it cannot is reported when the project is walked.
fn target(db: &dyn Db, file: File, path: &str) -> Option<File> {
    Some(db.file(&sources::resolve(file.key(db), path).ok()?)).filter(|target| target.content(db).is_ok())
}

/// The files that `file` takes declarations from. This reads no module, so building one may ask it.
#[salsa::tracked(returns(deref))]
fn lenders(db: &dyn Db, file: File) -> Vec<File> {
    let imports = hir::parse(db, file).root().imports().take(IMPORTS.most).filter(|it| it.list().is_some());
    imports.filter_map(|import| target(db, file, &import.path()?.string()?)).collect()
}

/// Whether the module of `file` can be built without coming round to itself, or reading more files than a project has.
fn is_well_founded(db: &dyn Db, file: File, open: &mut Vec<File>, done: &mut Vec<File>) -> bool {
    if done.contains(&file) {
        return true;
    }
    if open.contains(&file) || open.len() + done.len() >= MAX_FILES {
        return false;
    }
    open.push(file);
    let is_founded = lenders(db, file).iter().all(|lender| is_well_founded(db, *lender, open, done));
    done.extend(open.pop());
    is_founded
}

impl Builder<'_> {
    pub(super) fn imports(&mut self, db: &dyn Db, root: &ast::SourceFile) {
        for (index, import) in root.imports().enumerate() {
            let end = import.path().map_or(import.range(), |path| path.range()).end();
            let range = TextRange::new(import.range().start(), end);
            let alias = import.name().map(|name| self.name(&name));
            let repeated = alias.as_ref().and_then(|alias| self.imported_twice(alias, &[]));
            for finding in [self.excess(&IMPORTS, index, range), repeated].into_iter().flatten() {
                self.report(finding.during(Phase::Load));
            }
            // Files past the limit are not read.
            let path = import.path().filter(|_| index < IMPORTS.most).and_then(|path| self.string(&path));
            let names = import.list().map(|_| self.imported_names(db, &import, path.as_ref()));
            let loc = self.loc(range);
            self.module.imports.push(Import { alias, names, path, loc });
        }
    }

    fn imported_twice(&self, name: &Name, beside: &[ImportedName]) -> Option<Finding> {
        let imports = &self.module.imports;
        let names = self.module.imported_names().chain(beside);
        let mut earlier =
            imports.iter().flat_map(|import| &import.alias).chain(names.map(ImportedName::local));
        Some(self.repeated("import name", name, earlier.find(|other| other.text == name.text)?.loc))
    }

    fn imported_names(
        &mut self,
        db: &dyn Db,
        import: &ast::Import,
        path: Option<&Name>,
    ) -> Vec<ImportedName> {
        let lender = path.and_then(|path| Some((target(db, self.file, &path.text)?, path)));
        let lender = lender.filter(|(file, _)| is_well_founded(db, *file, &mut Vec::new(), &mut Vec::new()));
        let mut names = Vec::new();
        for entry in import.names() {
            let Some(name) = entry.name().map(|name| self.name(&name)) else { continue };
            let (alias, loc) = (entry.alias().map(|alias| self.name(&alias)), self.loc(entry.range()));
            let mut imported = ImportedName { name, alias, meaning: None, loc };
            if let Some(finding) = self.imported_twice(imported.local(), &names) {
                self.report(finding);
            } else if let Some((file, path)) = lender {
                let meaning = self.bring_in(hir::module(db, file), file, &imported);
                imported.meaning = meaning.map(|(meaning, loc)| (meaning, Origin { file, loc }));
                if meaning.is_none() && hir::syntax_errors(db, file).is_empty() {
                    self.report(not_declared(hir::module(db, file), &imported.name, path));
                }
            }
            if imported.meaning.is_none() {
                self.skipped_words.insert(imported.local().text.to_string());
            }
            names.push(imported);
        }
        names
    }

    fn bring_in(&mut self, lender: &Module, file: File, imported: &ImportedName) -> Option<(Meaning, Loc)> {
        let (wanted, name, loc) = (&imported.name.text, imported.local().clone(), imported.loc);
        if let Some(item) = lender.types.iter().find(|it| !it.is_imported && it.name.text == *wanted) {
            if imported.alias.is_some() {
                self.check_type_name(&name, "type");
            }
            self.module.types.push(TypeItem {
                name,
                ty: item.ty.clone(),
                loc,
                uses: Vec::new(),
                is_imported: true,
            });
            self.unbuilt_types.push(Progress::Built);
            return Some((Meaning::Type(self.module.types.len() - 1), item.name.loc));
        }
        if let Some(tool) = lender.tools.iter().find(|it| !it.is_imported && it.name.text == *wanted) {
            self.module.tools.push(Tool {
                name,
                defaults: Vec::new(),
                loc,
                is_imported: true,
                ..tool.clone()
            });
            return Some((Meaning::Tool(self.module.tools.len() - 1), tool.name.loc));
        }
        let index = lender.functions.iter().position(|function| function.name.text == *wanted)?;
        self.functions.push((name, FunctionId { file, index }));
        Some((Meaning::Function(FunctionId { file, index }), lender.functions[index].name.loc))
    }
}

fn not_declared(lender: &Module, name: &Name, path: &Name) -> Finding {
    let holds_rules = sources::is_rules(&path.text);
    let (text, path) = (&name.text, quoted(&path.text));
    let message = format!("{path} declares no record, union, tool or function `{text}`");
    let finding = Finding::new(Code::UnknownImport, name.loc, message);
    if holds_rules {
        return finding.help(format!(
            "a file of rules gives one program, which takes no braces: `import {text} from {path}`"
        ));
    }
    if lender.program.as_ref().is_some_and(|program| program.name.text == *text) {
        return finding
            .help(format!("that is its program, which takes no braces: `import {text} from {path}`"));
    }
    if lender.imported_names().any(|imported| imported.local().text == *text) {
        return finding.help("that file only imports it: import it from the file that declares it");
    }
    let declared: Vec<_> = lender.exports().map(|name| &name.text).collect();
    finding.suggest(nearest(text, &declared), || format!("it declares {}", listed(&declared)))
}
