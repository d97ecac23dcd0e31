//! What source knows of a model request and its manifest does not.

use algal_compiler::db::{Db, File};
use algal_compiler::hir::{self, Callee, DecideForm, Effect, ExprId, ExprKind, Held, Meaning, Module};
use algal_compiler::origin::Origin;
use algal_compiler::types::{Declared, DeclaredRecord, Kind, Symbol, Type};
use algal_compiler::{check, imports, interface};
use algal_contract::Value;
use algal_contract::guide::{Guide, Layout};
use algal_syntax::ast::{self, AstNode};

/// Records share their parts, so a short program can describe millions of fields.
const MAX_FIELDS: usize = 4096;

/// For the `generate` or `decide` at `expr`. `calls` led to its file, the innermost last.
pub(crate) fn guide(db: &dyn Db, file: File, expr: ExprId, calls: &[(File, ExprId)]) -> Option<Guide> {
    let module = hir::module(db, file);
    let effect = module[expr].kind.as_effect()?;
    let mut layouts = Layouts { db, fields_left: MAX_FIELDS };
    let (context, answer, label_suffices) = match effect {
        Effect::Generate { context, output, .. } => {
            (*context, output.as_ref().map(|output| layouts.declared(&output.ty)).unwrap_or_default(), false)
        }
        Effect::Decide { context, form, .. } => {
            let is_choice = matches!(form, DecideForm::Choice(_));
            (*context, Layout::default(), is_choice && gives_only_its_label(db, file, expr, calls))
        }
        Effect::Approve { .. }
        | Effect::Call { .. }
        | Effect::Try { .. }
        | Effect::Loop { .. }
        | Effect::Repeat(_) => return None,
    };
    #[expect(clippy::wildcard_enum_match_arm, reason = "any other expression has no name")]
    let subject = match &module[context].kind {
        ExprKind::Record(_) => None,
        ExprKind::Name(binding) => Some(module[*binding].name.text.clone()),
        ExprKind::Field { name: Some(name), .. } => Some(name.text.clone()),
        _ => Some("data".into()),
    };
    Some(Guide {
        subject,
        context: layouts.inferred(&check::check(db, file)[context]),
        answer,
        label_suffices,
        tools: effect
            .callees()
            .map(|callee| (callee.name.text.clone(), layouts.tool(file, callee)))
            .collect(),
    })
}

/// Whether no number of the decision at `expr` can be read, or leave the program.
fn gives_only_its_label(db: &dyn Db, file: File, expr: ExprId, calls: &[(File, ExprId)]) -> bool {
    let module = hir::module(db, file);
    let (mut carriers, mut seen) = (vec![expr], Vec::new());
    while let Some(carrier) = carriers.pop() {
        if seen.contains(&carrier) {
            continue;
        }
        seen.push(carrier);
        if let Some(statement) = module.lets().find(|statement| statement.value == carrier) {
            carriers.extend(
                expressions(module).filter(|id| module[*id].kind == ExprKind::Name(statement.binding)),
            );
            continue;
        }
        let Some((parent, held)) = parent(module, carrier) else {
            let Some((&(caller, call), outer)) = calls.split_last() else { return false };
            let is_plain_call =
                matches!(hir::module(db, caller)[call].kind, ExprKind::Effect(Effect::Call { .. }));
            if is_plain_call && gives_only_its_label(db, caller, call, outer) {
                continue;
            }
            return false;
        };
        match (&module[parent].kind, held) {
            (ExprKind::Field { name: Some(name), .. }, _) if name.text == "value" => {}
            (ExprKind::If { .. } | ExprKind::Match { .. } | ExprKind::Block(_), Held::AsValue) => {
                carriers.push(parent)
            }
            (ExprKind::Effect(Effect::Try { .. }), Held::AsValue) => carriers.push(parent),
            _ => return false,
        }
    }
    true
}

fn expressions(module: &Module) -> impl Iterator<Item = ExprId> + use<> {
    (0..module.exprs.len()).map(ExprId)
}

/// The program's result has none.
fn parent(module: &Module, child: ExprId) -> Option<(ExprId, Held)> {
    expressions(module).find_map(|id| {
        let mut found = None;
        module[id]
            .kind
            .for_each_child(|other, held| found = found.take().or((other == child).then_some((id, held))));
        found
    })
}

/// Where the name of a tool or a program is declared.
fn declaration(db: &dyn Db, file: File, callee: &Callee) -> Option<Origin> {
    let module = hir::module(db, file);
    let Some(index) = callee.tool else {
        let file = imports::linked(db, file, callee.import?)?;
        return Some(Origin { file, loc: hir::module(db, file).program.as_ref()?.name.loc });
    };
    let mut imported = module.imported_names().filter_map(|name| name.meaning);
    let origin = imported.find(|(meaning, _)| *meaning == Meaning::Tool(index)).map(|(_, origin)| origin);
    Some(origin.unwrap_or(Origin { file, loc: module.tools[index].name.loc }))
}

struct Layouts<'db> {
    db: &'db dyn Db,
    fields_left: usize,
}

impl Layouts<'_> {
    fn declared(&mut self, ty: &Declared) -> Layout {
        match ty {
            Declared::List { item: inner, .. } | Declared::Optional(inner) => self.declared(inner),
            Declared::Record(record) => self.record(record),
            Declared::Union(union) => {
                let variants = union.variants.iter().take(self.allow(union.variants.len()));
                let variants =
                    variants.map(|variant| (variant.name.text.clone(), self.record(variant))).collect();
                Layout { description: self.comment(&union.name), variants, ..Layout::default() }
            }
            Declared::Error
            | Declared::Text(_)
            | Declared::OneOf(_)
            | Declared::Format(_)
            | Declared::Number { .. }
            | Declared::Boolean
            | Declared::Json
            | Declared::Cap(_) => Layout::default(),
        }
    }

    fn record(&mut self, record: &DeclaredRecord) -> Layout {
        let mut fields = Vec::new();
        for field in
            record.fields.iter().take(self.allow(record.fields.len())).skip(usize::from(record.is_variant()))
        {
            let inner = self.declared(&field.ty);
            let comments = self.comment(&field.name).into_iter().chain(inner.description);
            let description = comments.reduce(|own, of_record| own + "\n" + &of_record);
            fields.push((field.name.text.clone(), Layout { description, ..inner }));
        }
        Layout { description: self.comment(&record.name), fields, ..Layout::default() }
    }

    /// The comment on a tool or a program, and those on its parameters.
    fn tool(&mut self, file: File, callee: &Callee) -> Layout {
        let (Some(interface), Some(origin)) =
            (interface::of_callee(self.db, file, callee), declaration(self.db, file, callee))
        else {
            return Layout::default();
        };
        let mut layout =
            self.declared(&interface.arguments(Symbol { text: callee.name.text.clone(), origin }));
        for (name, parameter) in &mut layout.fields {
            let default = interface
                .default(name)
                .filter(|it| **it != Value::Null)
                .map(|it| format!("The default is {it}."));
            parameter.description = parameter
                .description
                .take()
                .into_iter()
                .chain(default)
                .reduce(|own, default| own + "\n" + &default);
        }
        layout
    }

    fn inferred(&mut self, ty: &Type) -> Layout {
        #[expect(clippy::wildcard_enum_match_arm, reason = "only records have fields to put in order")]
        match ty {
            Type::List(list) => self.inferred(&list.item),
            Type::Either(_) => {
                let records = || ty.alternatives().iter().filter(|it| it.is(Kind::Record) || it.is_list());
                let label = |variant: &Type| Some(variant.labels()?.first()?.text.clone());
                let variants = records().take(self.allow(records().count()));
                let variants: Vec<_> =
                    variants.filter_map(|it| Some((label(it)?, self.inferred(it)))).collect();
                match records().next().filter(|_| variants.is_empty()) {
                    Some(first) => self.inferred(first),
                    None => Layout { variants, ..Layout::default() },
                }
            }
            Type::Record(record) => {
                let fields = record.fields.iter().take(self.allow(record.fields.len()));
                Layout {
                    fields: fields.map(|(name, ty)| (name.text.clone(), self.inferred(ty))).collect(),
                    ..Layout::default()
                }
            }
            _ => Layout::default(),
        }
    }

    fn allow(&mut self, wanted: usize) -> usize {
        let allowed = wanted.min(self.fields_left);
        self.fields_left -= allowed;
        allowed
    }

    fn comment(&self, name: &Symbol) -> Option<String> {
        let Origin { file, loc } = name.origin;
        // A name that the language supplies has an empty place, and no comment.
        let range = Some(hir::spans(self.db, file)[loc]).filter(|range| !range.is_empty())?;
        let name = hir::parse(self.db, file).syntax().covering_element(range);
        ast::description(&name.ancestors().find(|node| !ast::Name::can_cast(node.kind()))?)
    }
}
