//! What a client has to say, in any language: the signature, the tools, and each type that those name.

use std::collections::HashMap;

use algal_analysis::Questions;
use algal_analysis::typing::Typing;
use algal_compiler::hir::{self, Meaning};
use algal_compiler::origin::Origin;
use algal_compiler::types::{Declared, DeclaredRecord, IMAGE, Interface, Symbol};
use algal_compiler::{Compiler, Dialect, interface};
use algal_contract::{Text, Value};

use crate::names::{Names, pascal_case};

pub(crate) struct Model {
    pub(crate) program: Callable,
    pub(crate) tools: Vec<Callable>,
    /// Each comes after those that it names.
    pub(crate) definitions: Vec<Definition>,
    /// What the program's own file calls the types that it declares or imports.
    own_names: HashMap<Key, Text>,
}

/// The program, or a tool under the host's name for it.
pub(crate) struct Callable {
    pub(crate) name: Text,
    pub(crate) doc: Option<String>,
    pub(crate) parameters: Vec<Field>,
    pub(crate) result: Declared,
}

/// A record, a variant or a union.
pub(crate) struct Definition {
    pub(crate) symbol: Symbol,
    /// What goes before its name if another type has that too: the path of its file.
    qualifier: String,
    pub(crate) doc: Option<String>,
    pub(crate) body: Body,
}

pub(crate) enum Body {
    Record {
        closed: bool,
        fields: Vec<Field>,
    },
    /// Its first field is the tag.
    Variant {
        union: Symbol,
        fields: Vec<Field>,
    },
    Union {
        variants: Vec<Symbol>,
    },
}

/// A field or a parameter.
pub(crate) struct Field {
    pub(crate) name: Text,
    pub(crate) doc: Option<String>,
    pub(crate) ty: Declared,
    /// Whether it may be left out.
    pub(crate) optional: bool,
    pub(crate) default: Option<Value>,
}

/// The types that the language declares for a file of rules share one place, so the name counts too.
type Key = (Origin, Text);

fn key(symbol: &Symbol) -> Key {
    (symbol.origin, symbol.text.clone())
}

pub(crate) fn is_image(record: &DeclaredRecord) -> bool {
    record.name.text == IMAGE
}

impl Model {
    pub(crate) fn of(compiler: &Compiler, entry: &str) -> Option<Model> {
        let (db, file) = (compiler.db(), compiler.file(entry)?);
        let compiled = compiler.compile(entry, Dialect::Extended).program?;
        let mut reader = Reader { compiler, typing: compiler.typing(entry)?, definitions: Vec::new() };

        let module = hir::module(db, file);
        let name = &module.program.as_ref()?.name;
        let origin = Origin { file, loc: name.loc };
        let program = reader.callable(&name.text, origin, interface::interface(db, file)?);

        let mut tools = Vec::new();
        for called in &compiled.tools {
            let declared = compiled.files.iter().filter_map(|key| compiler.file(key)).find_map(|file| {
                let is_it = |tool: &&hir::Tool| tool.id == called.name && !tool.is_imported;
                let tool = hir::module(db, file).tools.iter().find(is_it)?;
                Some((Origin { file, loc: tool.name.loc }, tool.interface.as_ref()?))
            });
            tools.extend(declared.map(|(origin, it)| reader.callable(&called.name, origin, it)));
        }
        // A tool is sent the default of an argument that is left out.
        for parameter in tools.iter_mut().flat_map(|tool| &mut tool.parameters) {
            (parameter.optional, parameter.default) = (false, None);
        }

        let declared = reader.definitions.iter().map(|it| &it.symbol).filter(|it| it.origin.file == file);
        let mut own_names: HashMap<Key, Text> = declared.map(|it| (key(it), it.text.clone())).collect();
        for imported in module.imported_names() {
            if let Some((Meaning::Type(_), origin)) = imported.meaning {
                own_names.insert((origin, imported.name.text.clone()), imported.local().text.clone());
            }
        }
        Some(Model { program, tools, definitions: reader.definitions, own_names })
    }

    /// Names every type. Those of the program's own file choose first, and variants last.
    pub(crate) fn name_types(&self, names: &mut Names) -> TypeNames {
        let mut chosen = TypeNames(HashMap::new());
        let rank = |it: &&Definition| match it.body {
            Body::Variant { .. } => 2,
            Body::Record { .. } | Body::Union { .. } => {
                u8::from(!self.own_names.contains_key(&key(&it.symbol)))
            }
        };
        let mut definitions: Vec<&Definition> = self.definitions.iter().collect();
        definitions.sort_by_key(rank);
        let (variants, declared): (Vec<_>, Vec<_>) = definitions.into_iter().partition(|it| rank(it) == 2);

        let mut displaced = Vec::new();
        for definition @ Definition { symbol, .. } in declared {
            let wanted = self.own_names.get(&key(symbol)).unwrap_or(&symbol.text);
            match names.claim(wanted) {
                Some(name) => _ = chosen.0.insert(key(symbol), name),
                None => displaced.push((definition, wanted)),
            }
        }
        for (Definition { symbol, qualifier, .. }, wanted) in displaced {
            let qualifier = if self.own_names.contains_key(&key(symbol)) { "" } else { qualifier };
            chosen.0.insert(key(symbol), names.claim_like(&format!("{qualifier}{wanted}")));
        }
        for Definition { symbol, body, .. } in variants {
            if let Body::Variant { union, .. } = body {
                let name = format!("{}{}", chosen.of(union), pascal_case(&symbol.text));
                chosen.0.insert(key(symbol), names.claim_like(&name));
            }
        }
        chosen
    }
}

/// What each type is called in a client.
pub(crate) struct TypeNames(HashMap<Key, String>);

impl TypeNames {
    pub(crate) fn of(&self, symbol: &Symbol) -> &str {
        &self.0[&key(symbol)]
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(String::as_str)
    }
}

struct Reader<'a> {
    compiler: &'a Compiler,
    typing: Typing<'a>,
    definitions: Vec<Definition>,
}

impl Reader<'_> {
    fn callable(&mut self, name: &Text, origin: Origin, interface: &Interface) -> Callable {
        let parameter = |(name, ty): &(Symbol, Declared)| {
            let default = interface.default(&name.text).cloned();
            Field { optional: default.is_some(), default, ..self.field(name, ty) }
        };
        let parameters = interface.parameters.iter().map(parameter).collect();
        self.define(&interface.result);
        let doc = self.typing.description_at(origin);
        Callable { name: name.clone(), doc, parameters, result: interface.result.clone() }
    }

    fn field(&mut self, name: &Symbol, ty: &Declared) -> Field {
        self.define(ty);
        let doc = self.typing.description_at(name.origin);
        Field { name: name.text.clone(), doc, ty: ty.clone(), optional: false, default: None }
    }

    fn fields(&mut self, record: &DeclaredRecord) -> Vec<Field> {
        record
            .fields
            .iter()
            .map(|it| Field { optional: it.optional, ..self.field(&it.name, &it.ty) })
            .collect()
    }

    /// Adds the types that `ty` names.
    fn define(&mut self, ty: &Declared) {
        match ty {
            Declared::Record(record) if !is_image(record) && self.lacks(&record.name) => {
                let fields = self.fields(record);
                self.add(&record.name, Body::Record { closed: record.closed, fields });
            }
            Declared::Union(union) if self.lacks(&union.name) => {
                for variant in &union.variants {
                    let mut fields = self.fields(variant);
                    // The tag has its variant's place, whose comment is not about the tag.
                    fields[0].doc = None;
                    self.add(&variant.name, Body::Variant { union: union.name.clone(), fields });
                }
                let variants = union.variants.iter().map(|variant| variant.name.clone()).collect();
                self.add(&union.name, Body::Union { variants });
            }
            Declared::List { item: inner, .. } | Declared::Optional(inner) => self.define(inner),
            Declared::Record(_)
            | Declared::Union(_)
            | Declared::Error
            | Declared::Text(_)
            | Declared::OneOf(_)
            | Declared::Format(_)
            | Declared::Number { .. }
            | Declared::Boolean
            | Declared::Json
            | Declared::Cap(_) => {}
        }
    }

    fn lacks(&self, symbol: &Symbol) -> bool {
        self.definitions.iter().all(|it| it.symbol != *symbol)
    }

    fn add(&mut self, symbol: &Symbol, body: Body) {
        let file = symbol.origin.file.key(self.compiler.db());
        let stem = file.rsplit_once('.').map_or(file.as_str(), |(stem, _)| stem);
        let qualifier = pascal_case(stem.trim_start_matches(|letter: char| !letter.is_ascii_alphabetic()));
        let doc = self.typing.description_at(symbol.origin);
        self.definitions.push(Definition { symbol: symbol.clone(), qualifier, doc, body });
    }
}
