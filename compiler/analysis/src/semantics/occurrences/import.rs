//! The words of imports.

use algal_compiler::db::File;
use algal_compiler::hir::{self, ImportedName, Name};
use algal_compiler::origin::Origin;
use algal_compiler::{imports, interface};

use super::NameKind;
use super::file::{Walker, record_of};
use super::shape::Word;

impl Walker<'_> {
    pub(super) fn imports(&mut self, file: File) {
        for (import, link) in hir::module(self.db, file).imports.iter().zip(imports::links(self.db, file)) {
            if let Some(alias) = &import.alias {
                self.program_alias(file, alias, link.target());
            }
            import.names.iter().flatten().for_each(|imported| _ = self.imported_name(file, imported));
        }
    }

    fn program_alias(&mut self, file: File, alias: &Name, target: Option<File>) {
        let (db, word) = (self.db, self.named(file, alias, NameKind::Alias));
        let Some(target) = target else { return };
        let program = hir::module(db, target).program.as_ref();
        let word = &mut self.graph.words[word];
        word.original = program.map(|program| Origin { file: target, loc: program.name.loc });
        word.record = interface::interface(db, target).and_then(|it| record_of(&it.result.static_type()));
    }

    /// What stands before an `as` is a use of the declaration, and what follows it is a name of its own.
    fn imported_name(&mut self, file: File, imported: &ImportedName) -> Option<()> {
        let (_, original) = imported.meaning?;
        self.load(original.file);
        let (declaration, here) =
            (*self.declarations.get(&original)?, Origin { file, loc: imported.name.loc });
        self.refer(here, declaration);
        let Word { kind, record, .. } = self.graph.words[declaration];
        match &imported.alias {
            Some(alias) => {
                let word = self.named(file, alias, kind);
                let word = &mut self.graph.words[word];
                (word.original, word.record) = (Some(original), record);
            }
            None => _ = self.declarations.insert(here, declaration),
        }
        Some(())
    }
}
