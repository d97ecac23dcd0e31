//! The names that can be seen from a place in a text that is being typed.

use algal_compiler::hir::test::Observed;
use algal_compiler::hir::{self, BindingId, BindingKind, Module, Spans};
use algal_compiler::types::Declared;
use algal_contract::Text;
use algal_syntax::Parse;
use text_size::TextRange;

use super::{IT, Shape, Typing, answered_by};
use crate::semantics::written;

/// A name in scope.
#[derive(Clone, Debug)]
pub struct Visible {
    /// How it is spelt.
    pub name: Text,
    /// Its type, if the file as it is declares it too.
    pub shape: Option<Shape>,
    /// The comment above it, or what the language says of it.
    pub doc: Option<String>,
}

impl Visible {
    /// Whether it is a `cap`, which only an argument can name.
    pub fn is_capability(&self) -> bool {
        self.shape.as_ref().is_some_and(Shape::is_capability)
    }

    /// Whether it is a likely value where this type is expected.
    pub fn suits(&self, expected: Option<&Shape>) -> bool {
        expected.zip(self.shape.as_ref()).is_some_and(|(expected, shape)| expected.resembles(shape))
    }
}

/// The file as it would be with another word at the cursor, with its names resolved.
pub struct Draft {
    parse: Parse,
    module: Module,
    spans: Spans,
}

impl Draft {
    /// The names that the program gives to its values, none of which an import may have.
    pub fn bound_names(&self) -> impl Iterator<Item = &Text> {
        let unique = self.module.bindings.iter().filter(|binding| binding.kind != BindingKind::Binder);
        unique.map(|binding| &binding.name.text)
    }

    fn doc(&self, name: TextRange) -> Option<String> {
        written::doc(&written::declaration_in(&self.parse, name)?)
    }
}

impl Typing<'_> {
    /// Resolves the names of `parse`, whose text is the file's up to the cursor.
    pub fn draft(&self, parse: &Parse) -> Draft {
        let (module, spans) = hir::draft(self.db, self.file, parse);
        Draft { parse: parse.clone(), module, spans }
    }

    /// The names that can be seen from the token at `range` of `draft`, the nearest first.
    pub fn visible(&self, draft: &Draft, range: TextRange) -> Vec<Visible> {
        let tests = draft.module.tests_at(&draft.spans, range);
        let module = tests.map_or(&draft.module, |tests| &tests.module);
        let scope = module.scope_at(&draft.spans, range);
        let is_seen = |binding: BindingId| module.lookup(scope, &module[binding].name.text) == Some(binding);
        let declared = module.bindings_in(scope).filter(|binding| is_seen(*binding)).filter_map(|binding| {
            let name = &module[binding].name;
            if let Some(answer) = answered_by(module, binding) {
                let shape = Some(Shape::declared(answer));
                return Some(Visible { name: name.text.clone(), shape, doc: Some(IT.into()) });
            }
            let at = Some(draft.spans[name.loc]).filter(|at| !at.is_empty() && at.end() <= range.start())?;
            Some(Visible { name: name.text.clone(), shape: self.binding(at), doc: draft.doc(at) })
        });
        let of_a_run = tests.filter(|_| draft.module.program.is_some());
        let observed = of_a_run.into_iter().flat_map(|tests| self.observed(&tests.observed));
        let given = observed.filter(|(binding, ..)| is_seen(*binding)).map(|(binding, ty, doc)| Visible {
            name: module[binding].name.text.clone(),
            shape: Some(Shape::declared(ty)),
            doc: Some(doc.to_owned()),
        });
        declared.chain(given).collect()
    }

    /// The type and the meaning of each name that an `expect` can read.
    fn observed(&self, observed: &Observed) -> [(BindingId, &Declared, &'static str); 4] {
        let &Observed { result, outcome, failure, calls, loc: _ } = observed;
        let program = hir::module(self.db, self.file).program.as_ref();
        let returned = program.map_or(&Declared::Error, |program| &program.result.ty);
        [
            (result, returned, "What the program returned, or `null` after a failure."),
            (outcome, &Declared::TEXT, "How the run ended."),
            (failure, &Declared::Json, "Why the run failed."),
            (calls, &Declared::Json, "For each effect and tool, the inputs that its attempts saw."),
        ]
    }
}
