//! The paths and the names in imports.

use algal_compiler::import_path;
use algal_syntax::SyntaxKind as K;
use algal_syntax::ast;

use super::{CompletionKind, Offers, string};
use crate::declarations::Declaration;
use crate::signature::Signature;

impl Offers<'_> {
    /// Offers the files with a program, or after braces those with declarations.
    pub(super) fn quoted_import_paths(&mut self, import: &ast::Import) -> Option<()> {
        if import.list().is_some() {
            return self.lenders();
        }
        for (path, program) in self.importable(|_| true) {
            let offer = self.offer(CompletionKind::File, string::quoted(&path));
            offer.detail(Signature::of_callable(&program).label).doc(program.doc);
        }
        Some(())
    }

    fn lenders(&mut self) -> Option<()> {
        let (analysis, key) = (self.allows_extensions().then_some(self.analysis)?, self.key);
        for other in analysis.files.iter().filter(|other| analysis.can_import(key, other)) {
            let names: Vec<String> = analysis.declarations(other).into_iter().map(|it| it.name).collect();
            if !names.is_empty() {
                self.offer(CompletionKind::File, string::quoted(&import_path(key, other)))
                    .detail(names.join(", "));
            }
        }
        Some(())
    }

    /// Offers what the file declares, less what the braces name already.
    pub(super) fn names_to_import(&mut self, import: &ast::Import) -> Option<()> {
        let given: Vec<ast::Name> = import.names().filter_map(|imported| imported.name()).collect();
        let mut lent = self.allows_extensions().then(|| self.analysis.lent(self.key, import))?;
        lent.retain(|it| given.iter().all(|name| name.text() != it.name));
        lent.into_iter().for_each(|declaration| self.offer_declaration(declaration));
        Some(())
    }

    pub(super) fn offer_declaration(&mut self, Declaration { name, kind, detail, doc }: Declaration) {
        let kind = match kind {
            K::FunctionDecl => CompletionKind::Function,
            K::ToolDecl => CompletionKind::Tool,
            _ => CompletionKind::Type,
        };
        self.offer(kind, name).detail(detail).doc(doc);
    }
}
