//! Records and unions.

use std::mem;
use std::sync::Arc;

use algal_syntax::ast;

use super::{Builder, Limit};
use crate::diagnostic::{Code, Finding};
use crate::hir::{Name, TypeItem};
use crate::types::{Declared, DeclaredField, DeclaredRecord, DeclaredUnion, TAG};

const TYPES: Limit =
    Limit { most: 64, of: "records and unions in one file", help: "move some to another file" };
const FIELDS: Limit =
    Limit { most: 32, of: "fields in one record", help: "group some fields in a nested record" };
const VARIANTS: Limit = Limit { most: 256, of: "variants", help: "group some in a nested union" };

pub(super) enum Progress {
    Record(ast::RecordDecl),
    Union(ast::UnionDecl),
    Building,
    Built,
}

pub(super) fn is_type_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase()) && !name.contains('_')
}

impl Builder<'_> {
    pub(super) fn types(&mut self, root: &ast::SourceFile) {
        let declarations = root.items().filter_map(|item| match item {
            ast::Item::Record(record) => {
                Some((record.name()?, record.range(), "record", Progress::Record(record)))
            }
            ast::Item::Union(union) => Some((union.name()?, union.range(), "union", Progress::Union(union))),
            ast::Item::Import(_)
            | ast::Item::Function(_)
            | ast::Item::Tool(_)
            | ast::Item::Program(_)
            | ast::Item::Test(_) => None,
        });
        for (index, (name, range, what, progress)) in declarations.enumerate() {
            self.count_past_reference(&TYPES, index, name.range());
            let name = self.name(&name);
            self.check_type_name(&name, what);
            if let Some(first) = self.module.types.iter().find(|other| other.name.text == name.text) {
                self.refuse(self.repeated(what, &name, first.name.loc));
            }
            let loc = self.loc(range);
            self.module.types.push(TypeItem { name, ty: None, loc, uses: Vec::new(), is_imported: false });
            self.unbuilt_types.push(if index < TYPES.most { progress } else { Progress::Built });
        }
        for index in 0..self.module.types.len() {
            self.build_type(index);
        }
    }

    pub(super) fn check_type_name(&mut self, name: &Name, what: &str) {
        if !is_type_name(&name.text) {
            let message =
                format!("a {what}'s name must start with a capital and hold only letters and digits");
            self.refuse(
                Finding::new(Code::InvalidName, name.loc, message).help("write it like `SupportTicket`"),
            );
        }
    }

    /// Builds one of the module's types unless that is done. False if it is under way, and so would hold itself.
    pub(super) fn build_type(&mut self, index: usize) -> bool {
        let name = self.module.types[index].name.clone();
        let built = match mem::replace(&mut self.unbuilt_types[index], Progress::Building) {
            Progress::Record(declaration) => self.record(&name, &declaration),
            Progress::Union(declaration) => self.union(&name, &declaration),
            Progress::Building => return false,
            Progress::Built => None,
        };
        if let Some(ty) = built.filter(|ty| self.has_room(ty, name.loc)) {
            self.module.types[index].ty = Some(ty);
        }
        self.unbuilt_types[index] = Progress::Built;
        true
    }

    fn record(&mut self, name: &Name, declaration: &ast::RecordDecl) -> Option<Declared> {
        let fields = self.fields(declaration.fields())?;
        if declaration.list()?.close().is_none() || self.is_broken(declaration.range()) {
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
        Some(Declared::Record(Arc::new(DeclaredRecord::new(
            self.symbol(name.clone()),
            declaration.is_closed(),
            fields,
        ))))
    }

    fn union(&mut self, name: &Name, declaration: &ast::UnionDecl) -> Option<Declared> {
        let (mut labels, mut variants) = (Vec::new(), Vec::new());
        for (index, variant) in declaration.variants().enumerate() {
            self.count(&VARIANTS, index, variant.range());
            let Some(label) = variant.name().map(|name| self.name(&name)) else { continue };
            let fields = self.fields(variant.fields());
            let tag = fields
                .iter()
                .flatten()
                .find(|field| field.name.text == TAG)
                .map(|field| field.name.origin.loc);
            if let Some(loc) = tag {
                let finding =
                    Finding::new(Code::InvalidName, loc, format!("a variant cannot have a field `{TAG}`"));
                self.refuse(finding.help("that field holds the variant's own name, so choose another"));
            }
            let is_usable = self.is_new("variant", &label, labels.iter()) && tag.is_none();
            let variant = |fields| Arc::new(DeclaredRecord::variant(self.symbol(label.clone()), fields));
            variants.push(fields.filter(|_| is_usable).map(variant));
            labels.push(label);
        }
        if declaration.list()?.close().is_none()
            || self.is_broken(declaration.range())
            || labels.len() > VARIANTS.most
        {
            return None;
        }
        if variants.is_empty() {
            let finding = Finding::new(
                Code::InvalidType,
                name.loc,
                format!("the union `{}` has no variants", name.text),
            );
            self.refuse(finding.help("list them, as in `{ refund { cents: integer }, escalate }`"));
            return None;
        }
        let variants = variants.into_iter().collect::<Option<_>>()?;
        Some(Declared::Union(Arc::new(DeclaredUnion::new(self.symbol(name.clone()), variants))))
    }

    /// Nothing if there are too many.
    fn fields(&mut self, written: ast::Children<ast::Field>) -> Option<Vec<DeclaredField>> {
        let mut fields: Vec<DeclaredField> = Vec::new();
        for (index, field) in written.enumerate() {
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
        (fields.len() <= FIELDS.most).then_some(fields)
    }
}
