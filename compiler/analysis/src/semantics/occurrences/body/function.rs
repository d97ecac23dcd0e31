//! The words and shapes of declared functions, their calls, and parameters with their defaults.

use algal_compiler::hir::{self, FunctionId, ImportedName, Meaning, Name, Parameter, Tool};

use super::Body;
use crate::semantics::occurrences::NameKind;
use crate::semantics::occurrences::file::Signature;
use crate::semantics::occurrences::shape::Shape;

impl Body<'_, '_> {
    /// Reads one of the module's functions, unless that is done. Its callers need the whole of it.
    pub(super) fn declared_function(&mut self, index: usize) {
        let (module, id) = (self.module, FunctionId { file: self.file, index });
        let function = &module.functions[index];
        if self.walker.functions.contains_key(&id) {
            return;
        }
        let result = self.walker.declared(&function.result.ty);
        let parameters = self.parameters(&function.parameters).into_iter().map(|(_, shape)| shape).collect();
        self.walker.functions.insert(id, Signature { parameters, result });
        self.read_whole(function.body);
        self.walker.graph.unify(result, self.of(function.body));
        self.walker.graph.settle(self.first_shape);
    }

    fn read_whole(&mut self, root: hir::ExprId) {
        // Listed first, or a chain of calls would stack one walk on another.
        let mut parts = Vec::new();
        self.module.walk(root, &mut |part| parts.push(part));
        parts.into_iter().for_each(|part| self.read_once(part));
    }

    /// The word and the shape of each, which holds its type and its default.
    pub(in crate::semantics::occurrences) fn parameters(
        &mut self,
        parameters: &[Parameter],
    ) -> Vec<(usize, Shape)> {
        let read = |Parameter { binding, annotation, default }: &Parameter| {
            let declared = self.walker.declared(&annotation.ty);
            self.bind(*binding, declared);
            if let Some(default) = *default {
                self.read_whole(default);
                self.bind(*binding, self.of(default));
            }
            self.bindings[binding.0]
        };
        parameters.iter().map(read).collect()
    }

    pub(in crate::semantics::occurrences) fn tool_defaults(&mut self, tool: &Tool) {
        for (name, default) in &tool.defaults {
            let arguments = self.walker.tool(self.file, tool).arguments;
            if let Some(&(_, parameter)) = self.walker.graph.parts(arguments).fields.get(name) {
                self.walker.graph.unify(parameter, self.of(*default));
            }
        }
    }

    pub(super) fn apply(&mut self, function: FunctionId, name: &Name, arguments: &[hir::ExprId]) -> Shape {
        if let Some(local) = self.local_name(function, &name.text) {
            let word = self.walker.named(self.file, &local, NameKind::Function);
            self.walker.refer(self.at(name.loc), word);
        }
        if function.file == self.file && !self.is_test {
            self.declared_function(function.index);
        }
        let Some(Signature { mut parameters, mut result }) = self.walker.functions.get(&function).cloned()
        else {
            return self.blank();
        };
        self.walker.graph.copy(parameters.iter_mut().chain([&mut result]));
        for (parameter, argument) in parameters.into_iter().zip(arguments) {
            self.walker.graph.unify(parameter, self.of(*argument));
        }
        result
    }

    /// The declaration or the import that gives `function` the name `text` in this file.
    fn local_name(&self, function: FunctionId, text: &str) -> Option<Name> {
        let module = hir::module(self.walker.db, self.file);
        if function.file == self.file {
            return Some(module.functions.get(function.index)?.name.clone());
        }
        let is_meant = |imported: &&ImportedName| {
            imported.meaning.is_some_and(|(meaning, _)| meaning == Meaning::Function(function))
        };
        module
            .imported_names()
            .filter(is_meant)
            .map(ImportedName::local)
            .find(|local| local.text == text)
            .cloned()
    }
}
