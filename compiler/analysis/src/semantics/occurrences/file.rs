//! The words of declarations and tests, and what a file shows to its importers.

use std::collections::{HashMap, HashSet};

use algal_compiler::db::{Db, File};
use algal_compiler::hir::test::{Answer, Tests};
use algal_compiler::hir::{self, ExprKind, Module, Name};
use algal_compiler::origin::Origin;
use algal_compiler::types::{Declared, Symbol, Type};
use algal_compiler::{check, imports, interface};
use algal_contract::Text;

use super::body::Body;
use super::shape::{Graph, Rank, Shape, Word};
use super::{NameKind, Obstacle};

/// Admission allows far fewer effects, but imports can fan out before it.
const MAX_ASKERS: usize = 4_096;

/// The values that enter and leave a program or a tool.
#[derive(Clone)]
pub(super) struct Ports {
    /// A record with a field for each parameter.
    pub(super) arguments: Shape,
    pub(super) result: Shape,
    pub(super) askers: Vec<Asker>,
}

/// An effect or a tool, as a test sees it.
#[derive(Clone)]
pub(super) struct Asker {
    /// The words that its dotted name is made of.
    pub(super) path: Vec<usize>,
    pub(super) input: Shape,
    pub(super) answer: Shape,
}

pub(super) struct Walker<'db> {
    pub(super) db: &'db dyn Db,
    pub(super) graph: Graph,
    /// The word of each declaration.
    pub(super) declarations: HashMap<Origin, usize>,
    programs: HashMap<File, Option<Ports>>,
}

impl<'db> Walker<'db> {
    pub(super) fn new(db: &'db dyn Db) -> Walker<'db> {
        Walker { db, graph: Graph::default(), declarations: HashMap::new(), programs: HashMap::new() }
    }

    /// Reads a file with its tests, and the programs that it imports.
    pub(super) fn root(&mut self, file: File) {
        let ports = self.instance(file);
        if let Some(tests) = &hir::module(self.db, file).tests {
            let ports = ports.unwrap_or_else(|| self.no_ports());
            self.tests(file, tests, &ports);
        }
    }

    /// The ports of the program in `file`, for one caller.
    pub(super) fn instance(&mut self, file: File) -> Option<Ports> {
        if !self.programs.contains_key(&file) {
            let first = self.graph.size();
            self.items(file);
            let ports = self.program(file);
            // A copy leaves out the shapes that stay inside, so their pins must reach the rest first.
            self.graph.settle(first);
            self.programs.insert(file, ports);
        }
        let mut ports = self.programs[&file].clone()?;
        let asked = ports.askers.iter_mut().flat_map(|asker| [&mut asker.input, &mut asker.answer]);
        self.graph.copy([&mut ports.arguments, &mut ports.result].into_iter().chain(asked));
        Some(ports)
    }

    pub(super) fn no_ports(&mut self) -> Ports {
        Ports { arguments: self.graph.blank(), result: self.graph.blank(), askers: Vec::new() }
    }

    pub(super) fn mention(&mut self, text: &Text, origin: Origin, kind: NameKind) -> usize {
        self.graph.word(Word {
            text: text.clone(),
            origin,
            kind,
            rank: Rank::Use,
            is_implied: false,
            is_key: false,
            means: None,
            record: None,
            program: None,
            pin: None,
        })
    }

    /// A name of the language's own, such as the `value` of a decision.
    pub(super) fn implied(&mut self, text: &str, origin: Origin, kind: NameKind) -> usize {
        let word = self.mention(&text.into(), origin, kind);
        self.graph.words[word].is_implied = true;
        self.graph.words[word].pin = Some((Obstacle::BuiltIn, origin));
        word
    }

    pub(super) fn declare(&mut self, text: &Text, origin: Origin, kind: NameKind) -> usize {
        if let Some(word) = self.declarations.get(&origin) {
            return *word;
        }
        let word = self.mention(text, origin, kind);
        self.graph.words[word].rank = Rank::Declared;
        self.declarations.insert(origin, word);
        word
    }

    pub(super) fn named(&mut self, file: File, name: &Name, kind: NameKind) -> usize {
        self.declare(&name.text, Origin { file, loc: name.loc }, kind)
    }

    pub(super) fn refer(&mut self, origin: Origin, declaration: usize) {
        let Word { ref text, kind, record, .. } = self.graph.words[declaration];
        let word = self.mention(&text.clone(), origin, kind);
        self.graph.words[word].record = record;
        self.graph.join(declaration, word);
    }

    fn typed(&mut self, symbol: &Symbol, kind: NameKind, ty: &Declared) -> usize {
        let word = self.declare(&symbol.text, symbol.origin, kind);
        self.graph.words[word].record = record_of(&ty.static_type());
        word
    }

    /// A new shape for a value of a declared type.
    pub(super) fn declared(&mut self, ty: &Declared) -> Shape {
        self.declared_sharing(ty, &mut HashMap::new())
    }

    fn declared_sharing(&mut self, ty: &Declared, records: &mut HashMap<Origin, Shape>) -> Shape {
        match ty {
            Declared::OneOf(labels) => {
                let label = |label: &Symbol| self.declare(&label.text, label.origin, NameKind::Label);
                let words: Vec<usize> = labels.iter().map(label).collect();
                let shape = self.graph.one_of(words);
                self.graph.parts(shape).compared = labels.first().map(|label| label.origin);
                shape
            }
            Declared::List { item, .. } => {
                let item = self.declared_sharing(item, records);
                self.graph.list(item)
            }
            Declared::Record(record) => records.get(&record.name.origin).copied().unwrap_or_else(|| {
                let fields = record.fields.iter().map(|field| {
                    let word = self.typed(&field.name, NameKind::Field, &field.ty);
                    (word, self.declared_sharing(&field.ty, records))
                });
                let fields: Vec<_> = fields.collect();
                let shape = self.graph.record(fields);
                records.insert(record.name.origin, shape);
                shape
            }),
            Declared::Optional(inner) => self.declared_sharing(inner, records),
            Declared::Error
            | Declared::Union(_)
            | Declared::Text(_)
            | Declared::Format(_)
            | Declared::Number { .. }
            | Declared::Boolean
            | Declared::Json
            | Declared::Cap(_) => self.graph.blank(),
        }
    }

    fn items(&mut self, file: File) {
        let (db, module) = (self.db, hir::module(self.db, file));
        for (import, link) in module.imports.iter().zip(imports::links(db, file)) {
            let Some(alias) = &import.alias else { continue };
            let word = self.named(file, alias, NameKind::Alias);
            let Some(target) = link.target() else { continue };
            let program = hir::module(db, target).program.as_ref();
            let word = &mut self.graph.words[word];
            word.program = program.map(|program| Origin { file: target, loc: program.name.loc });
            word.record = interface::interface(db, target).and_then(|it| record_of(&it.result.static_type()));
        }
        let mut records = HashMap::new();
        for item in &module.types {
            let word = self.named(file, &item.name, NameKind::Record);
            self.graph.words[word].record = Some(Origin { file, loc: item.name.loc });
            item.uses.iter().for_each(|loc| self.refer(Origin { file, loc: *loc }, word));
            if let Some(ty) = &item.ty {
                self.declared_sharing(ty, &mut records);
            }
        }
        module.tools.iter().for_each(|tool| drop(self.tool(file, tool)));
    }

    /// The ports of a tool, for one call.
    pub(super) fn tool(&mut self, file: File, tool: &hir::Tool) -> Ports {
        let word = self.named(file, &tool.name, NameKind::Tool);
        let Some(interface) = &tool.interface else { return self.no_ports() };
        self.graph.words[word].record = record_of(&interface.result.static_type());
        let parameter =
            |(name, ty): &(Symbol, Declared)| (self.typed(name, NameKind::Parameter, ty), self.declared(ty));
        let parameters: Vec<_> = interface.parameters.iter().map(parameter).collect();
        let (arguments, result) = (self.graph.record(parameters), self.declared(&interface.result));
        for shape in [arguments, result] {
            self.graph.pin(shape, (Obstacle::Host, Origin { file, loc: tool.name.loc }));
        }
        Ports {
            arguments,
            result,
            askers: vec![Asker { path: vec![word], input: arguments, answer: result }],
        }
    }

    fn program(&mut self, file: File) -> Option<Ports> {
        let module = hir::module(self.db, file);
        let program = module.program.as_ref()?;
        let word = self.named(file, &program.name, NameKind::Program);
        self.graph.words[word].record = record_of(&program.result.ty.static_type());
        let mut body = Body::read(self, file, module, check::check(self.db, file), None);
        let value = body.block(&program.body);
        let Body { bindings, mut askers, .. } = body;
        askers.truncate(MAX_ASKERS);
        for parameter in &program.parameters {
            let declared = self.declared(&parameter.annotation.ty);
            self.graph.unify(declared, bindings[parameter.binding.0].1);
        }
        let arguments = self.graph.record(program.parameters.iter().map(|each| bindings[each.binding.0]));
        let declared = self.declared(&program.result.ty);
        Some(Ports { arguments, result: self.graph.unify(declared, value), askers })
    }

    fn tests(&mut self, file: File, tests: &Tests, ports: &Ports) {
        let Tests { module, observed, items } = tests;
        let checked = check::tests(self.db, file, tests);
        let Body { bindings, exprs, .. } = Body::read(self, file, module, &checked, Some(observed.loc));
        self.graph.unify(ports.result, bindings[observed.result.0].1);
        for binding in [observed.outcome, observed.failure] {
            self.graph.pin(bindings[binding.0].1, (Obstacle::BuiltIn, Origin { file, loc: observed.loc }));
        }
        let answers = self.graph.blank();
        let mut answered = HashSet::new();
        for test in items {
            test.arguments
                .into_iter()
                .for_each(|given| _ = self.graph.unify(ports.arguments, exprs[given.0]));
            for script in &test.scripts {
                answered.extend(script.path.first().map(|name| &name.text));
                let target = script.path.iter().fold(answers, |holder, name| {
                    let word = self.mention(&name.text, Origin { file, loc: name.loc }, NameKind::Field);
                    self.graph.field(holder, word)
                });
                for (answer, _) in &script.answers {
                    if let Answer::Constant(value) = answer {
                        self.graph.unify(target, exprs[value.0]);
                    }
                }
            }
        }
        // Effects of one name share a queue, which ties them together only if a test speaks of it.
        let read = read_calls(module, observed.calls);
        for Asker { path, input, answer } in &ports.askers {
            let first = self.graph.words[path[0]].text.clone();
            let mut follow = |start| path.iter().fold(start, |holder, word| self.graph.field(holder, *word));
            let queue = answered.contains(&first).then(|| follow(answers));
            let is_read = read.as_ref().is_none_or(|read| read.contains(&first));
            let attempts = is_read.then(|| follow(bindings[observed.calls.0].1));
            let attempt = attempts.map(|attempts| self.graph.item(attempts));
            for (seen, own) in queue.zip(Some(*answer)).into_iter().chain(attempt.zip(Some(*input))) {
                self.graph.unify(own, seen);
            }
        }
    }
}

/// The names that follow `calls.`, or nothing if `calls` is also used whole.
fn read_calls(module: &Module, calls: hir::BindingId) -> Option<HashSet<&Text>> {
    let is_calls = |expr: &hir::Expr| expr.kind == ExprKind::Name(calls);
    let selected = module.exprs.iter().filter_map(|expr| {
        let ExprKind::Field { receiver, name: Some(name), .. } = &expr.kind else { return None };
        is_calls(&module[*receiver]).then_some(&name.text)
    });
    let selected: Vec<&Text> = selected.collect();
    (selected.len() == module.exprs.iter().filter(|expr| is_calls(expr)).count())
        .then(|| selected.into_iter().collect())
}

/// The declaration of the record that a value is, or is a list of.
pub(super) fn record_of(ty: &Type) -> Option<Origin> {
    match ty {
        Type::Record(record) => record.name.as_ref().map(|name| name.origin),
        Type::List(list) => record_of(&list.item),
        Type::Error
        | Type::Text(_)
        | Type::Choice(_)
        | Type::Number(_)
        | Type::Boolean
        | Type::Null
        | Type::Json
        | Type::Decision { .. }
        | Type::Either(_)
        | Type::Cap(_) => None,
    }
}
