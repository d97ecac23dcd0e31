//! What the word at an offset is.

mod dialogue;
mod narrowed;
mod request;
mod sight;

use algal_compiler::bounds::{self, Bounds};
use algal_compiler::check::{self, Checked};
use algal_compiler::db::{Db, File};
use algal_compiler::diagnostic::words::grouped;
use algal_compiler::hir::{self, BindingId, BindingKind, Budget, BudgetKey, ExprId, ExprKind, Module, Spans};
use algal_compiler::origin::{Loc, Origin};
use algal_compiler::{Compiler, imports};
use algal_contract::Text;
use algal_syntax::{SyntaxKind as K, SyntaxNode, SyntaxToken};
use text_size::{TextRange, TextSize};

pub use sight::Sight;

use super::{cost, occurrences, typing, written};

/// A declaration or an effect, in words.
#[derive(Clone, Debug, Default)]
pub struct Description {
    /// The word that was asked about.
    pub range: TextRange,
    /// It, with its type, as source.
    pub code: String,
    /// Its doc comment.
    pub doc: Option<String>,
    /// What the language says of this use of it.
    pub remark: Option<String>,
    /// The key of the file that declares it, if that is another.
    pub source: Option<Text>,
    /// Its declared type, if a condition has narrowed it here.
    pub narrowed_from: Option<String>,
    /// Its worst case.
    pub cost: Option<Bounds>,
    /// The key of the file that this is the worst case of, and the range in it unless it is the whole program.
    pub costed: Option<(Text, Option<TextRange>)>,
    /// What it shows to a model or an approver.
    pub sight: Option<Sight>,
}

pub(crate) fn describe(compiler: &Compiler, key: &str, offset: TextSize) -> Option<Description> {
    let reader = Reader::new(compiler.db(), compiler.file(key)?);
    let root = hir::parse(compiler.db(), reader.file).syntax();
    let mut beside = root.token_at_offset(offset.min(root.text_range().end()));
    let word =
        beside.find(|token| matches!(token.kind(), K::Ident | K::String) || token.kind().is_keyword())?;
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
        if word.kind() == K::String {
            return self.meant(range, &[K::Variant, K::ToolDecl]);
        }
        if word.kind() != K::Ident {
            return match owner.kind() {
                K::Program => self.program(),
                K::AssertStmt => Some(assertion()),
                K::Offer => self.offer(&owner),
                K::BuiltinType => self.builtin_type(word, &owner),
                _ => {
                    let remark = dialogue::clause(word.kind()).map(String::from);
                    Some(Description { remark, ..self.construct(self.expr_at(owner.text_range())?, &owner) })
                }
            };
        }
        let is_here = |loc: Loc| self.spans[loc] == range;
        let declared =
            self.module.bindings.iter().position(|binding| is_here(binding.name.loc)).map(BindingId);
        if let Some(binding) = declared {
            return Some(self.binding(binding));
        }
        if let Some(read) = self.expr_at(range)
            && let ExprKind::Name(binding) = self.module[read].kind
        {
            return Some(self.binding(binding).narrowed(text, &self.checked[binding], &self.checked[read]));
        }
        let item = || self.meant(range, &[K::RecordDecl, K::UnionDecl, K::FunctionDecl, K::ToolDecl]);
        match owner.kind() {
            K::Program => self.program(),
            K::RecordDecl
            | K::UnionDecl
            | K::Variant
            | K::Field
            | K::FunctionDecl
            | K::ToolDecl
            | K::Param => Some(self.written(self.file.key(self.db), &owner)),
            K::NamedType | K::ImportedName => item(),
            K::Offer => self.offer(&owner),
            K::Arm => self.meant(range, &[K::Variant]),
            K::FieldExpr => self.field(self.expr_at(owner.text_range())?),
            K::FunctionExpr => item().or_else(|| builtin(text)),
            K::Import | K::CallExpr | K::EachExpr if word.parent()?.parent() == Some(owner.clone()) => {
                item().or_else(|| self.imported_program(text))
            }
            K::Entry if owner.ancestors().nth(2)?.kind() == K::Budget => {
                limit(&self.module.program.as_ref()?.budget, text)
            }
            _ => None,
        }
    }

    /// The declaration that the name at `range` leads to, through any alias, if it is of one of these kinds.
    fn meant(&self, range: TextRange, kinds: &[K]) -> Option<Description> {
        let names = occurrences::names_in(self.db, self.file).in_file(self.file.key(self.db));
        let found = names.iter().find(|found| found.location.range == range)?;
        let name = found.original.as_ref().or(found.declaration.as_ref())?;
        let node = written::declaration_in(hir::parse(self.db, self.db.file(&name.source)), name.range)?;
        kinds.contains(&node.kind()).then(|| self.written(&name.source, &node))
    }

    /// The outermost expression that is exactly this text.
    fn expr_at(&self, range: TextRange) -> Option<ExprId> {
        self.module.exprs.iter().rposition(|expr| self.spans[expr.loc] == range).map(ExprId)
    }

    fn binding(&self, id: BindingId) -> Description {
        let (binding, ty) = (&self.module[id], &self.checked[id]);
        let written = self.declaration(Origin { file: self.file, loc: binding.name.loc }).unwrap_or_default();
        let Some(statement) = self.module.lets().find(|statement| statement.binding == id) else {
            let doc = typing::answered_by(self.module, id).map(|_| typing::IT.to_owned());
            let inferred = || Description {
                code: format!("{}: {ty}", binding.name.text),
                doc,
                ..Description::default()
            };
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
        let range = self.spans[self.module[expr].loc];
        let cost = cost::within(self.db, self.file, range);
        Description {
            cost: Some(cost).filter(|cost| cost.steps > 0),
            costed: Some((self.file.key(self.db).clone(), Some(range))),
            sight: self.sight(expr),
            ..Description::default()
        }
    }

    fn field(&self, selection: ExprId) -> Option<Description> {
        let ExprKind::Field { receiver, name: Some(name), .. } = &self.module[selection].kind else {
            return None;
        };
        let (whole, here) = (&self.checked[*receiver], &self.checked[selection]);
        let declared = self
            .declared_field(whole, &name.text)
            .and_then(|(origin, ty)| Some(self.declaration(origin)?.narrowed(&name.text, &ty, here)));
        let inferred = || Description { code: format!("{}: {here}", name.text), ..Description::default() };
        declared.or_else(|| (!here.is_error()).then(inferred))
    }

    fn imported_program(&self, name: &str) -> Option<Description> {
        let import = self
            .module
            .imports
            .iter()
            .position(|import| import.alias.as_ref().is_some_and(|alias| alias.text == name))?;
        Reader::new(self.db, imports::links(self.db, self.file)[import].target()?).program()
    }

    fn program(&self) -> Option<Description> {
        let program = self.module.program.as_ref()?;
        let parameters = program.parameters.iter().map(|each| {
            let default = each.default.map(|value| format!(" = {}", self.quoted(value))).unwrap_or_default();
            format!("{}: {}{default}", self.module[each.binding].name.text, each.annotation.ty)
        });
        Some(Description {
            code: format!(
                "program {}({}) -> {}",
                program.name.text,
                parameters.collect::<Vec<_>>().join(", "),
                program.result.ty
            ),
            doc: written::program_doc(self.db, self.file),
            cost: Some(bounds::summary(self.db, self.file).most),
            costed: Some((self.file.key(self.db).clone(), None)),
            ..Description::default()
        })
    }

    /// The declaration whose name is at `origin`, as it is written.
    fn declaration(&self, origin: Origin) -> Option<Description> {
        Some(self.written(origin.file.key(self.db), &written::declaration(self.db, origin)?))
    }

    /// A declaration in the file `key`.
    fn written(&self, key: &Text, node: &SyntaxNode) -> Description {
        Description {
            code: written::code(node),
            doc: written::doc(node),
            source: (key != self.file.key(self.db)).then(|| key.clone()),
            ..Description::default()
        }
    }
}

fn builtin(name: &str) -> Option<Description> {
    let result = typing::builtins().find(|function| function.name == name)?.result;
    let function = hir::Function::named(name)?;
    let code = format!("{} -> {result}", function.usage());
    Some(Description { code, doc: Some(function.doc.into()), ..Description::default() })
}

fn assertion() -> Description {
    let doc =
        "Unless the condition holds, the run fails with the message, before any later effect of the block.";
    Description {
        code: "assert condition else message".into(),
        doc: Some(doc.into()),
        ..Description::default()
    }
}

fn limit(budget: &Budget, name: &str) -> Option<Description> {
    let key = BudgetKey::ALL.into_iter().find(|key| key.name() == name)?;
    let (least, most) = key.range().into_inner();
    let default = if key == BudgetKey::AgentCalls {
        "required".into()
    } else {
        format!("{} by default", grouped(budget.default_of(key)))
    };
    let doc = format!("{} From {least} to {}; {default}.", key.meaning(), grouped(most));
    Some(Description { code: name.into(), doc: Some(doc), ..Description::default() })
}
