//! The words of declarations, and what a file shows to its importers.

use std::collections::HashMap;

use algal_compiler::check;
use algal_compiler::db::{Db, File};
use algal_compiler::hir::{self, FunctionId, Name};
use algal_compiler::origin::Origin;
use algal_compiler::types::{Declared, DeclaredUnion, IMAGE, Symbol, TAG, Type};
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

/// The values that enter and leave a function.
#[derive(Clone)]
pub(super) struct Signature {
    pub(super) parameters: Vec<Shape>,
    pub(super) result: Shape,
}

/// An effect or a tool, as a test sees it.
#[derive(Clone)]
pub(super) struct Asker {
    /// The words that its dotted name is made of.
    pub(super) path: Vec<usize>,
    pub(super) input: Shape,
    pub(super) answer: Shape,
    /// What it may call, if it is an agent.
    pub(super) offers: Vec<Offered>,
}

impl Asker {
    pub(super) fn new(name: usize, input: Shape, answer: Shape) -> Asker {
        Asker { path: vec![name], input, answer, offers: Vec::new() }
    }

    fn shapes(&mut self) -> impl Iterator<Item = &mut Shape> {
        let offered = self.offers.iter_mut().flat_map(|offer| [&mut offer.arguments, &mut offer.result]);
        [&mut self.input, &mut self.answer].into_iter().chain(offered)
    }
}

/// A tool or a program that an agent may call.
#[derive(Clone, Copy)]
pub(super) struct Offered {
    pub(super) word: usize,
    pub(super) arguments: Shape,
    pub(super) result: Shape,
}

pub(super) struct Walker<'db> {
    pub(super) db: &'db dyn Db,
    pub(super) graph: Graph,
    /// The word of each declaration. A name that is imported without `as` has the word of what it imports.
    pub(super) declarations: HashMap<Origin, usize>,
    pub(super) functions: HashMap<FunctionId, Signature>,
    /// The unwritten word of each `approve_NAME`, and the word of that `NAME`.
    pub(super) approvals: Vec<(usize, usize)>,
    /// Each file that has been read.
    programs: HashMap<File, Option<Ports>>,
}

impl<'db> Walker<'db> {
    pub(super) fn new(db: &'db dyn Db) -> Walker<'db> {
        Walker {
            db,
            graph: Graph::default(),
            declarations: HashMap::new(),
            functions: HashMap::new(),
            approvals: Vec::new(),
            programs: HashMap::new(),
        }
    }

    /// Reads a file with its tests, and the programs that it imports.
    pub(super) fn root(&mut self, file: File) {
        let ports = self.instance(file);
        if let Some(tests) = &hir::module(self.db, file).tests {
            let ports = ports.unwrap_or_else(|| self.no_ports());
            self.tests(file, tests, &ports);
        }
    }

    /// Reads all of a file but its tests, unless that is done.
    pub(super) fn load(&mut self, file: File) {
        if self.programs.contains_key(&file) {
            return;
        }
        self.programs.insert(file, None);
        self.imports(file);
        let first = self.graph.size();
        self.items(file);
        let ports = self.bodies(file);
        // A copy leaves out the shapes that stay inside, so their pins must reach the rest first.
        self.graph.settle(first);
        self.programs.insert(file, ports);
    }

    /// The ports of the program in `file`, for one caller.
    pub(super) fn instance(&mut self, file: File) -> Option<Ports> {
        self.load(file);
        let mut ports = self.programs[&file].clone()?;
        let asked = ports.askers.iter_mut().flat_map(Asker::shapes);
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
            is_approval: false,
            means: None,
            record: None,
            original: None,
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
        // The language declares `it`, and the fields of an image or a message.
        if hir::spans(self.db, origin.file)[origin.loc].is_empty() {
            return self.implied(text, origin, kind);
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
            Declared::Union(union) => records.get(&union.name.origin).copied().unwrap_or_else(|| {
                let shape = self.union(union, records);
                records.insert(union.name.origin, shape);
                shape
            }),
            Declared::Optional(inner) => self.declared_sharing(inner, records),
            Declared::Error
            | Declared::Text(_)
            | Declared::Format(_)
            | Declared::Number { .. }
            | Declared::Boolean
            | Declared::Json
            | Declared::Cap(_) => self.graph.blank(),
        }
    }

    /// One record with the fields of all variants. Those of one spelling are one name, as `value.name` reads any.
    fn union(&mut self, union: &DeclaredUnion, records: &mut HashMap<Origin, Shape>) -> Shape {
        let labels = self.declared_sharing(&union.tag().ty, records);
        let shape = self.tagged(labels, union.name.origin);
        for field in union.variants.iter().flat_map(|variant| variant.fields.iter().skip(1)) {
            let word = self.typed(&field.name, NameKind::Field, &field.ty);
            let (place, value) = (self.graph.field(shape, word), self.declared_sharing(&field.ty, records));
            self.graph.unify(place, value);
        }
        shape
    }

    /// A value of a union whose variant is one of `labels`.
    pub(super) fn tagged(&mut self, labels: Shape, at: Origin) -> Shape {
        let tag = self.implied(TAG, at, NameKind::Field);
        self.graph.record([(tag, labels)])
    }

    fn items(&mut self, file: File) {
        let module = hir::module(self.db, file);
        let mut records = HashMap::new();
        for item in &module.types {
            let is_union = matches!(item.ty, Some(Declared::Union(_)));
            let word =
                self.named(file, &item.name, if is_union { NameKind::Union } else { NameKind::Record });
            self.graph.words[word].record.get_or_insert(Origin { file, loc: item.name.loc });
            item.uses.iter().for_each(|loc| self.refer(Origin { file, loc: *loc }, word));
            if let Some(ty) = &item.ty {
                self.declared_sharing(ty, &mut records);
            }
        }
        module.tools.iter().for_each(|tool| drop(self.tool(file, tool)));
        for function in &module.functions {
            let word = self.named(file, &function.name, NameKind::Function);
            self.graph.words[word].record = record_of(&function.result.ty.static_type());
        }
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
        Ports { arguments, result, askers: vec![Asker::new(word, arguments, result)] }
    }

    /// Reads the expressions of a file, and gives the ports of its program.
    fn bodies(&mut self, file: File) -> Option<Ports> {
        let module = hir::module(self.db, file);
        let mut body = Body::read(self, file, module, check::check(self.db, file), None);
        module.tools.iter().for_each(|tool| body.tool_defaults(tool));
        let program = module.program.as_ref()?;
        let value = body.block(&program.body);
        let parameters = body.parameters(&program.parameters);
        let mut askers = body.askers;
        askers.truncate(MAX_ASKERS);
        let word = self.named(file, &program.name, NameKind::Program);
        self.graph.words[word].record = record_of(&program.result.ty.static_type());
        let (arguments, declared) = (self.graph.record(parameters), self.declared(&program.result.ty));
        Some(Ports { arguments, result: self.graph.unify(declared, value), askers })
    }
}

/// The declaration of the record or union that a value is, or is a list of.
pub(super) fn record_of(ty: &Type) -> Option<Origin> {
    match ty {
        Type::Record(record) => {
            record.name.as_ref().filter(|name| name.text != IMAGE).map(|name| name.origin)
        }
        Type::List(list) => record_of(&list.item),
        Type::Either(either) => match &either.name {
            Some(union) => Some(union.origin),
            None => record_of(&Some(ty).filter(|ty| ty.is_optional())?.without_null()),
        },
        Type::Error
        | Type::Text(_)
        | Type::Choice(_)
        | Type::Number(_)
        | Type::Boolean
        | Type::Null
        | Type::Json
        | Type::Decision { .. }
        | Type::Cap(_) => None,
    }
}
