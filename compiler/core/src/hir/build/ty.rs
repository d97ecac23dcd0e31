//! The types that name or hold other types.

use std::sync::Arc;

use algal_contract::names::is_id;
use algal_syntax::ast;
use text_size::TextRange;

use super::Builder;
use super::record::is_type_name;
use crate::diagnostic::words::{Suggestion, grouped, listed, nearest};
use crate::diagnostic::{Code, Finding};
use crate::hir::Annotation;
use crate::origin::Loc;
use crate::types::Declared;

const MAX_SCHEMA_LEVELS: u32 = 8;
const MAX_SCHEMA_BYTES: usize = 65_536;

const BUILTIN_NAMES: [&str; 11] =
    ["text", "json", "number", "integer", "boolean", "digest", "name", "slug", "uri", "date", "image"];
/// What other languages call our types.
const FOREIGN_NAMES: [(&str, &[&str]); 5] = [
    ("json", &["any", "object", "dict", "unknown"]),
    ("text", &["string", "str"]),
    ("integer", &["int", "i32", "i64", "u32", "u64"]),
    ("number", &["float", "double", "f32", "f64"]),
    ("boolean", &["bool"]),
];
/// Those of them that allow fewer values than our type does.
const NARROWER_NAMES: [&str; 7] = ["object", "dict", "i32", "i64", "u32", "u64", "f32"];
const FOREIGN_LISTS: [&str; 3] = ["list", "array", "vec"];

fn unknown_type_help(name: &str) -> String {
    if FOREIGN_LISTS.contains(&name.to_lowercase().as_str()) {
        "a list type is its item type in brackets, as in `[text]`".into()
    } else if is_type_name(name) {
        format!("declare a record or union of that name, or add `import {{ {name} }} from \"./types.algal\"`")
    } else {
        format!(
            "a type is a record's name, a list such as `[text]`, or one of {}",
            listed(&BUILTIN_NAMES[..5])
        )
    }
}

impl Builder<'_> {
    /// A type that becomes a schema of its own. `around` stands in for its place when it is missing.
    pub(super) fn annotation(&mut self, ty: Option<ast::Type>, around: TextRange) -> Annotation {
        let loc = self.loc(ty.as_ref().map_or(around, ast::Type::range));
        let ty = self.declared(ty);
        let fits = !matches!(ty, Declared::List { .. } | Declared::Optional(_)) || self.has_room(&ty, loc);
        Annotation { ty: if fits { ty } else { Declared::Error }, loc }
    }

    /// Like [`annotation`](Self::annotation), where a capability is allowed too.
    pub(super) fn parameter_type(&mut self, ty: Option<ast::Type>, around: TextRange) -> Annotation {
        let Some(ast::Type::Cap(cap)) = &ty else { return self.annotation(ty, around) };
        let class = cap.class().and_then(|class| self.string(&class));
        if let Some(class) = class.as_ref().filter(|class| !is_id(&class.text)) {
            let finding =
                Finding::new(Code::InvalidType, class.loc, "this cannot be the class of a capability");
            self.refuse(
                finding
                    .help("a class is up to 64 lower-case letters, digits and `-`, such as \"mailbox-send\""),
            );
        }
        Annotation {
            ty: class.map_or(Declared::Error, |class| Declared::Cap(class.text)),
            loc: self.loc(cap.range()),
        }
    }

    pub(super) fn has_room(&mut self, ty: &Declared, loc: Loc) -> bool {
        // Many records never reach a port, and need no schema.
        if matches!(ty, Declared::Record(record) if record.fields.iter().all(|field| field.ty.is_simple())) {
            return true;
        }
        let schema = ty.schema();
        let size = schema.document.size();
        let message = if schema.levels > MAX_SCHEMA_LEVELS {
            format!("this type nests {} levels deep, and the limit is {MAX_SCHEMA_LEVELS}", schema.levels)
        } else if size > MAX_SCHEMA_BYTES {
            let (size, limit) = (grouped(size as u64), grouped(MAX_SCHEMA_BYTES as u64));
            format!("this type's schema has {size} bytes, and the limit is {limit}")
        } else {
            return true;
        };
        let help = "every nested record and list is written out in full: use `json` for an inner part";
        self.refuse(Finding::new(Code::InvalidType, loc, message).help(help));
        false
    }

    pub(super) fn declared(&mut self, ty: Option<ast::Type>) -> Declared {
        let declared = match ty {
            Some(ast::Type::Builtin(ty)) => self.builtin(&ty),
            Some(ast::Type::Named(ty)) => ty.name().and_then(|name| self.named(&name)),
            Some(ast::Type::List(ty)) => {
                let (item, length) =
                    (self.declared(ty.item()), self.range([ty.min(), ty.max()], ty.range(), Builder::length));
                Some(Declared::List { item: Arc::new(item), unique: ty.is_unique(), length })
            }
            Some(ast::Type::Optional(ty)) => Some(self.declared(ty.inner()))
                .filter(|it| *it != Declared::Error)
                .map(|it| Declared::Optional(it.into())),
            Some(ast::Type::Cap(ty)) => {
                let finding = Finding::new(
                    Code::MisusedCapability,
                    self.loc(ty.range()),
                    "only a parameter can be a `cap`",
                );
                self.refuse(
                    finding.help("a capability is handed on as an argument, and is never part of a value"),
                );
                None
            }
            None => None,
        };
        declared.unwrap_or(Declared::Error)
    }

    fn named(&mut self, written: &ast::Name) -> Option<Declared> {
        let name = self.name(written);
        if let Some(index) = self.module.types.iter().position(|item| item.name.text == name.text) {
            let declared = self.module.types[index].name.loc;
            self.module.types[index].uses.push(name.loc);
            if !self.build_type(index) {
                let finding = Finding::new(Code::Recursion, name.loc, format!("`{}` cannot hold itself", name.text))
                    .label(self.origin(declared), "declared here")
                    .help("a type has a fixed depth: hold the parts in one list and refer to them by id, or use `json`");
                self.refuse(finding);
            } else if self.spans[declared].start() > written.range().start() {
                self.refuse(Finding::extension(name.loc, "a type that is declared further down"));
            }
            return self.module.types[index].ty.clone();
        }
        let finding = Finding::new(Code::UnknownType, name.loc, format!("unknown type `{}`", name.text));
        let unions = self.root.unions().map(|union| union.name());
        let declared: Vec<Option<ast::Name>> =
            self.root.records().map(|record| record.name()).chain(unions).collect();
        if declared.iter().all(Option::is_some) && !self.skipped_words.contains(name.text.as_str()) {
            let suggestion = self.nearest_type(&name.text);
            // Then the mistake is in the declaration, and is reported there.
            let is_misnamed = |near: &Suggestion| {
                !is_type_name(&near.text) && declared.iter().flatten().any(|name| name.text() == near.text)
            };
            if !suggestion.as_ref().is_some_and(is_misnamed) {
                self.refuse(finding.suggest(suggestion, || unknown_type_help(&name.text)));
            }
        }
        None
    }

    fn nearest_type(&self, name: &str) -> Option<Suggestion> {
        let lower = name.to_lowercase();
        let ours = FOREIGN_NAMES.iter().find(|(_, theirs)| theirs.contains(&lower.as_str()));
        let known = self.module.types.iter().map(|item| item.name.text.as_str()).chain(BUILTIN_NAMES);
        // `Object` may be a record that is yet to be declared.
        let is_same = name == lower && !NARROWER_NAMES.contains(&name);
        let suggest = if is_same { Suggestion::same } else { Suggestion::guess };
        ours.map(|(ours, _)| suggest(ours)).or_else(|| nearest(name, known))
    }
}
