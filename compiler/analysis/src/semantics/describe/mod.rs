//! What the word at an offset is.

mod sight;

use algal_compiler::origin::Loc;
use algal_compiler::origin::Origin;
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxNode, SyntaxToken};
pub use sight::Sight;
use text_size::{TextRange, TextSize};

use super::cost;
use algal_compiler::Compiler;
use algal_compiler::bounds::{self, Bounds};
use algal_compiler::check::{self, Checked};
use algal_compiler::db::{Db, File};
use algal_compiler::diagnostic::words::grouped;
use algal_compiler::hir::{
    self, BindingId, BindingKind, BudgetKey, ExprId, ExprKind, Function, Module, Spans,
};
use algal_compiler::imports;
use algal_compiler::types::Type;

/// A declaration or an effect, in words.
#[derive(Clone, Debug, Default)]
pub struct Description {
    /// The word that was asked about.
    pub range: TextRange,
    /// It, with its type, as source.
    pub code: String,
    /// Its doc comment.
    pub doc: Option<String>,
    /// Its worst case.
    pub cost: Option<Bounds>,
    /// What it shows to a model or an approver.
    pub sight: Option<Sight>,
}

pub(crate) fn describe(compiler: &Compiler, key: &str, offset: TextSize) -> Option<Description> {
    let reader = Reader::new(compiler.db(), compiler.file(key)?);
    let root = hir::parse(compiler.db(), reader.file).syntax();
    let mut beside = root.token_at_offset(offset.min(root.text_range().end()));
    let word = beside.find(|token| token.kind() == K::Ident || token.kind().is_keyword())?;
    Some(Description { range: word.text_range(), ..reader.word(&word)? })
}

struct Reader<'db> {
    db: &'db dyn Db,
    file: File,
    module: &'db Module,
    spans: &'db Spans,
    checked: &'db Checked,
}

impl<'db> Reader<'db> {
    fn new(db: &'db dyn Db, file: File) -> Reader<'db> {
        Reader {
            db,
            file,
            module: hir::module(db, file),
            spans: hir::spans(db, file),
            checked: check::check(db, file),
        }
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "any other construct is described by its type")]
    fn word(&self, word: &SyntaxToken) -> Option<Description> {
        let (range, text) = (word.text_range(), word.text());
        let owner = word.parent_ancestors().find(|node| !matches!(node.kind(), K::Name | K::Clause))?;
        if word.kind() != K::Ident {
            return match owner.kind() {
                K::Program => self.program(),
                _ => self.expr_at(owner.text_range()).map(|expr| self.construct(expr, &owner)),
            };
        }
        let is_here = |loc: Loc| self.spans[loc] == range;
        let declared =
            self.module.bindings.iter().position(|binding| is_here(binding.name.loc)).map(BindingId);
        let read = || {
            let ExprKind::Name(binding) = self.module[self.expr_at(range)?].kind else { return None };
            Some(binding)
        };
        if let Some(binding) = declared.or_else(read) {
            return Some(self.binding(binding));
        }
        match owner.kind() {
            K::Program => self.program(),
            K::RecordDecl | K::Field | K::ToolDecl | K::Param => Some(written(&owner)),
            K::NamedType => self.declaration(Origin {
                file: self.file,
                loc: self.module.types.iter().find(|record| record.name.text == text)?.name.loc,
            }),
            K::FieldExpr => self.field(self.expr_at(owner.text_range())?),
            K::FunctionExpr => Function::named(text).map(|function| Description {
                code: function.usage(),
                doc: Some(function.doc.into()),
                ..Description::default()
            }),
            K::Import | K::CallExpr | K::EachExpr if word.parent()?.parent() == Some(owner.clone()) => {
                self.callee(text)
            }
            K::Entry if owner.ancestors().nth(2)?.kind() == K::Budget => budget(text),
            _ => None,
        }
    }

    /// The outermost expression that is exactly this text.
    fn expr_at(&self, range: TextRange) -> Option<ExprId> {
        self.module.exprs.iter().rposition(|expr| self.spans[expr.loc] == range).map(ExprId)
    }

    fn binding(&self, id: BindingId) -> Description {
        let (binding, ty) = (&self.module[id], &self.checked[id]);
        let written = self.declaration(Origin { file: self.file, loc: binding.name.loc }).unwrap_or_default();
        let Some(statement) = self.module.lets().find(|statement| statement.binding == id) else {
            let inferred =
                || Description { code: format!("{}: {ty}", binding.name.text), ..Description::default() };
            return if binding.kind == BindingKind::Parameter { written } else { inferred() };
        };
        let ty =
            statement.annotation.as_ref().map_or_else(|| ty.to_string(), |declared| declared.ty.to_string());
        Description {
            code: format!("let {}: {ty}", binding.name.text),
            doc: written.doc,
            ..self.priced(statement.value)
        }
    }

    fn construct(&self, expr: ExprId, node: &SyntaxNode) -> Description {
        let keyword = node.first_token().map(|token| token.text().to_owned()).unwrap_or_default();
        Description { code: format!("{keyword} … -> {}", self.checked[expr]), ..self.priced(expr) }
    }

    fn priced(&self, expr: ExprId) -> Description {
        let cost = cost::within(self.db, self.file, self.spans[self.module[expr].loc]);
        Description {
            cost: Some(cost).filter(|cost| cost.steps > 0),
            sight: self.sight(expr),
            ..Description::default()
        }
    }

    fn field(&self, selection: ExprId) -> Option<Description> {
        let ExprKind::Field { receiver, name: Some(name), .. } = &self.module[selection].kind else {
            return None;
        };
        let declared = if let Type::Record(record) = &self.checked[*receiver]
            && record.name.is_some()
        {
            self.declaration(record.field(&name.text)?.0.origin)
        } else {
            None
        };
        let ty = Some(&self.checked[selection]).filter(|ty| !ty.is_error());
        declared.or_else(|| {
            Some(Description { code: format!("{}: {}", name.text, ty?), ..Description::default() })
        })
    }

    fn callee(&self, name: &str) -> Option<Description> {
        if let Some(tool) = self.module.tools.iter().find(|tool| tool.name.text == name) {
            return self.declaration(Origin { file: self.file, loc: tool.name.loc });
        }
        let import = self
            .module
            .imports
            .iter()
            .position(|import| import.alias.as_ref().is_some_and(|alias| alias.text == name))?;
        Reader::new(self.db, imports::links(self.db, self.file)[import].target()?).program()
    }

    fn program(&self) -> Option<Description> {
        let program = self.module.program.as_ref()?;
        let parameters = program
            .parameters
            .iter()
            .map(|each| format!("{}: {}", self.module[each.binding].name.text, each.annotation.ty));
        Some(Description {
            code: format!(
                "program {}({}) -> {}",
                program.name.text,
                parameters.collect::<Vec<_>>().join(", "),
                program.result.ty
            ),
            doc: hir::parse(self.db, self.file).root().program()?.doc(),
            cost: Some(bounds::summary(self.db, self.file).most),
            ..Description::default()
        })
    }

    /// The declaration whose name is at `origin`, as it is written.
    fn declaration(&self, origin: Origin) -> Option<Description> {
        let name = hir::parse(self.db, origin.file).syntax().covering_element(origin.location(self.db).range);
        name.ancestors().find(|node| node.kind() != K::Name).map(|node| written(&node))
    }
}

#[expect(clippy::wildcard_enum_match_arm, reason = "it is given only declarations")]
fn written(node: &SyntaxNode) -> Description {
    let doc = match node.kind() {
        K::RecordDecl => ast::RecordDecl::cast(node.clone()).and_then(|record| record.doc()),
        K::ToolDecl => ast::ToolDecl::cast(node.clone()).and_then(|tool| tool.doc()),
        K::Field => ast::Field::cast(node.clone()).and_then(|field| field.doc()),
        K::Param => ast::Param::cast(node.clone()).and_then(|parameter| parameter.doc()),
        _ => ast::LetStmt::cast(node.clone()).and_then(|statement| statement.doc()),
    };
    Description { code: node.text().to_string(), doc, ..Description::default() }
}

fn budget(name: &str) -> Option<Description> {
    let key = BudgetKey::ALL.into_iter().find(|key| key.name() == name)?;
    let (least, most) = key.range().into_inner();
    let default = if key == BudgetKey::AgentCalls {
        "required".into()
    } else {
        format!("{} by default", grouped(hir::Budget::default().get(key)))
    };
    let doc = format!("{} From {least} to {}; {default}.", key.meaning(), grouped(most));
    Some(Description { code: name.into(), doc: Some(doc), ..Description::default() })
}
