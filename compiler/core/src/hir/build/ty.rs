//! Records, and the types that name or hold other types.

use std::sync::Arc;

use algal_contract::names::is_id;
use algal_syntax::ast;
use text_size::TextRange;

use super::{Builder, Limit};
use crate::diagnostic::words::{Suggestion, grouped, listed, nearest};
use crate::diagnostic::{Code, Finding};
use crate::hir::{Annotation, Name, RecordItem};
use crate::origin::Loc;
use crate::types::{Declared, DeclaredField, DeclaredRecord};

const RECORDS: Limit =
    Limit { most: 16, of: "records in one file", help: "use `json` for a part that needs no check" };
const FIELDS: Limit =
    Limit { most: 32, of: "fields in one record", help: "group some fields in a nested record" };
const MAX_SCHEMA_LEVELS: u32 = 8;
const MAX_SCHEMA_BYTES: usize = 65_536;

const BUILTIN_NAMES: [&str; 9] =
    ["text", "json", "number", "integer", "boolean", "digest", "name", "slug", "uri"];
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

fn is_record_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase()) && !name.contains('_')
}

fn unknown_type_help(name: &str) -> String {
    if FOREIGN_LISTS.contains(&name.to_lowercase().as_str()) {
        "a list type is its item type in brackets, as in `[text]`".into()
    } else if is_record_name(name) {
        "declare a record of that name above: each file has its own, and none is imported".into()
    } else {
        format!(
            "a type is a record's name, a list such as `[text]`, or one of {}",
            listed(&BUILTIN_NAMES[..5])
        )
    }
}

impl Builder<'_> {
    pub(super) fn records(&mut self, root: &ast::SourceFile) {
        for (index, declaration) in root.records().enumerate() {
            let Some(name) = declaration.name() else { continue };
            self.count(&RECORDS, index, name.range());
            let name = self.name(&name);
            if !is_record_name(&name.text) {
                let message = "a record's name must start with a capital and hold only letters and digits";
                self.refuse(
                    Finding::new(Code::InvalidName, name.loc, message).help("write it like `SupportTicket`"),
                );
            }
            if let Some(first) = self.module.records.iter().find(|other| other.name.text == name.text) {
                self.refuse(self.repeated("record", &name, first.name.loc));
            }
            let record = self.record(&name, &declaration);
            let loc = self.loc(declaration.range());
            self.module.records.push(RecordItem { name, record, loc, uses: Vec::new() });
        }
    }

    fn record(&mut self, name: &Name, declaration: &ast::RecordDecl) -> Option<Arc<DeclaredRecord>> {
        let mut fields: Vec<DeclaredField> = Vec::new();
        for (index, field) in declaration.fields().enumerate() {
            self.count(&FIELDS, index, field.range());
            let Some(name) = field.name().map(|name| self.name(&name)) else { continue };
            let ty = self.declared(field.ty());
            match fields.iter().find(|other| other.name.text == name.text) {
                Some(first) => self.refuse(self.repeated("field", &name, first.name.origin.loc)),
                None => {
                    fields.push(DeclaredField { name: self.symbol(name), ty, optional: field.is_optional() })
                }
            }
        }
        let is_open = declaration.list().is_none_or(|list| list.close().is_none());
        if is_open || self.is_broken(declaration.range()) || fields.len() > FIELDS.most {
            return None;
        }
        if fields.is_empty() {
            let finding = Finding::new(
                Code::InvalidType,
                name.loc,
                format!("the record `{}` has no fields", name.text),
            );
            self.refuse(finding.help("declare at least one field, or use `json` for a value of any shape"));
            return None;
        }
        let record =
            Arc::new(DeclaredRecord::new(self.symbol(name.clone()), declaration.is_closed(), fields));
        self.has_room(&Declared::Record(record.clone()), name.loc).then_some(record)
    }

    /// A type that becomes a schema of its own. `around` stands in for its place when it is missing.
    pub(super) fn annotation(&mut self, ty: Option<ast::Type>, around: TextRange) -> Annotation {
        let loc = self.loc(ty.as_ref().map_or(around, ast::Type::range));
        let ty = self.declared(ty);
        let fits = !matches!(ty, Declared::List { .. }) || self.has_room(&ty, loc);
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

    fn has_room(&mut self, ty: &Declared, loc: Loc) -> bool {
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

    fn declared(&mut self, ty: Option<ast::Type>) -> Declared {
        let declared = match ty {
            Some(ast::Type::Builtin(ty)) => self.builtin(&ty),
            Some(ast::Type::Named(ty)) => ty.name().and_then(|name| self.named(&name)),
            Some(ast::Type::List(ty)) => {
                Some(Declared::List { item: Arc::new(self.declared(ty.item())), unique: ty.is_unique() })
            }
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

    fn named(&mut self, name: &ast::Name) -> Option<Declared> {
        let name = self.name(name);
        if let Some(item) = self.module.records.iter_mut().find(|item| item.name.text == name.text) {
            item.uses.push(name.loc);
            return item.record.clone().map(Declared::Record);
        }
        let finding = Finding::new(Code::UnknownType, name.loc, format!("unknown type `{}`", name.text));
        let declared: Vec<Option<ast::Name>> = self.root.records().map(|record| record.name()).collect();
        if let Some(later) = declared.iter().flatten().find(|later| later.text() == name.text) {
            let loc = self.loc(later.range());
            let help = "a record must be declared before it is used, so it cannot hold itself";
            self.refuse(finding.label(self.origin(loc), "declared here").help(help));
        } else if declared.iter().all(Option::is_some) && !self.skipped_words.contains(name.text.as_str()) {
            let suggestion = self.nearest_type(&name.text);
            // Then the mistake is in the declaration, and is reported there.
            let is_misnamed = |near: &Suggestion| {
                !is_record_name(&near.text) && declared.iter().flatten().any(|name| name.text() == near.text)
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
        let known = self.module.records.iter().map(|item| item.name.text.as_str()).chain(BUILTIN_NAMES);
        // `Object` may be a record that is yet to be declared.
        let is_same = name == lower && !NARROWER_NAMES.contains(&name);
        let suggest = if is_same { Suggestion::same } else { Suggestion::guess };
        ours.map(|(ours, _)| suggest(ours)).or_else(|| nearest(name, known))
    }
}
