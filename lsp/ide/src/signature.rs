//! Signature help: the function, program or tool whose arguments are being written.

use std::ops::Range;

use algal_analysis::Questions;
use algal_analysis::typing::{self, Builtin, Callable, Slot, Typing};
use algal_compiler::TextSize;
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxNode, SyntaxToken};

use crate::Analysis;
use crate::markdown::prose;

/// What is being called, and how far its arguments have come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// Such as `take(list: list, count: number) -> list`.
    pub label: String,
    /// Its description, in Markdown.
    pub documentation: Option<String>,
    /// The bytes of each parameter in `label`.
    pub parameters: Vec<Range<usize>>,
    /// The parameter at the cursor, as an index into `parameters`.
    pub active: Option<usize>,
}

impl Analysis {
    /// The signature of the innermost function, `call`, `each` or test whose arguments hold `offset`.
    pub fn signature(&self, key: &str, offset: TextSize) -> Option<Signature> {
        let (text, typing) = (self.compiler.text(key)?, self.compiler.typing(key)?);
        let head = text.get(..offset.into())?;
        let left = typing.parse().syntax().token_at_offset(offset).next();
        let last = std::iter::successors(left, SyntaxToken::prev_token).find(|it| !it.kind().is_trivia())?;
        let is_new_line = head.get(last.text_range().end().into()..).is_some_and(|gap| gap.contains('\n'));
        last.parent_ancestors().find_map(|node| match node.kind() {
            K::FunctionExpr => in_function(&typing, &node, offset),
            _ => Arguments::of(&typing, &node)?.signature(&node, offset, is_new_line),
        })
    }
}

impl Signature {
    fn new(name: &str, parameters: impl Iterator<Item = String>, result: Option<String>) -> Signature {
        let (mut label, mut ranges) = (format!("{name}("), Vec::new());
        for parameter in parameters {
            label.push_str(if ranges.is_empty() { "" } else { ", " });
            ranges.push(label.len()..label.len() + parameter.len());
            label.push_str(&parameter);
        }
        label.push_str(&result.map_or("…)".to_owned(), |result| format!(") -> {result}")));
        Signature { label, documentation: None, parameters: ranges, active: None }
    }

    pub(crate) fn of_function(function: &Builtin) -> Signature {
        let more = if function.variadic { ", …" } else { "" };
        let parameters = function.parameters.iter().map(|(name, ty)| format!("{name}: {ty}{more}"));
        Signature::new(function.name, parameters, Some(function.result.to_owned()))
    }

    pub(crate) fn of_callable(callee: &Callable) -> Signature {
        let parameters =
            callee.parameters.iter().map(|slot| format!("{}: {}", slot.name, slot.written_type()));
        Signature::new(&callee.name, parameters, callee.result.as_ref().map(ToString::to_string))
    }
}

fn in_function(typing: &Typing, call: &SyntaxNode, offset: TextSize) -> Option<Signature> {
    let name = call.children().find_map(ast::Name::cast)?;
    let list = call.children().find_map(ast::List::cast).filter(|list| is_inside(list, offset))?;
    let index = commas_before(&list, offset).count();
    if let Some(declared) = typing.function(name.text()) {
        return Some(Signature {
            documentation: declared.doc.as_deref().and_then(prose),
            active: Some(index).filter(|index| *index < declared.parameters.len()),
            ..Signature::of_callable(&declared)
        });
    }
    let function = typing::builtins().find(|function| function.name == name.text())?;
    let last = function.parameters.len() - 1;
    Some(Signature {
        documentation: Some(function.doc.to_owned()),
        active: (index <= last || function.variadic).then_some(index.min(last)),
        ..Signature::of_function(&function)
    })
}

fn is_inside(list: &ast::List, offset: TextSize) -> bool {
    list.range().start() < offset && list.close().is_none_or(|close| offset <= close.text_range().start())
}

fn commas_before(list: &ast::List, offset: TextSize) -> impl Iterator<Item = TextSize> {
    let commas = list.syntax().children_with_tokens().filter(|part| part.kind() == K::Comma);
    commas.map(|comma| comma.text_range().end()).filter(move |end| *end <= offset)
}

/// What a `call`, an `each … over` or a test has to supply.
pub(crate) struct Arguments {
    callee: Callable,
    /// The parameter that takes the items of an `each`.
    item: Option<ast::Name>,
}

impl Arguments {
    fn of(typing: &Typing, node: &SyntaxNode) -> Option<Arguments> {
        let callee = match node.kind() {
            K::CallExpr | K::EachExpr => typing.callee(node.children().find_map(ast::Name::cast)?.text())?,
            K::TestDecl => {
                // The test runner supplies the capabilities.
                let mut program = typing.program()?;
                program.parameters.retain(|parameter| !parameter.shape.is_capability());
                program
            }
            _ => return None,
        };
        let item = ast::EachExpr::cast(node.clone()).and_then(|each| each.param());
        callee.result.is_some().then_some(Arguments { callee, item })
    }

    /// The arguments that the expression `node` stands for, if it follows such a `using`.
    pub(crate) fn written_as(typing: &Typing, node: &SyntaxNode) -> Option<Arguments> {
        let clause = ast::Clause::cast(node.parent()?)?;
        let owner = clause.syntax().parent().filter(|_| begins_with(&clause, K::UsingKw))?;
        Arguments::of(typing, &owner)
    }

    /// The parameters that are given by name.
    pub(crate) fn named(&self) -> impl Iterator<Item = &Slot> {
        self.callee
            .parameters
            .iter()
            .filter(|slot| self.item.as_ref().is_none_or(|it| it.text() != slot.name))
    }

    fn signature(&self, node: &SyntaxNode, offset: TextSize, is_new_line: bool) -> Option<Signature> {
        let clause =
            node.children().filter_map(ast::Clause::cast).filter(|it| it.range().start() < offset).last();
        let using = clause.as_ref().filter(|clause| begins_with(clause, K::UsingKw));
        let record = using.and_then(|using| using.syntax().children().find_map(ast::RecordExpr::cast));
        let list = record.and_then(|record| record.syntax().children().find_map(ast::List::cast));
        let active = match list {
            Some(list) if is_inside(&list, offset) => self.active(&list, offset),
            Some(list) if list.range().start() < offset => return None,
            _ if is_new_line => return None,
            _ if using.is_some() => self.named().next(),
            _ if node.kind() == K::EachExpr && !begins_with(&clause?, K::MaxItemsKw) => self
                .callee
                .parameters
                .iter()
                .find(|slot| self.item.as_ref().is_some_and(|it| it.text() == slot.name)),
            _ => return None,
        };
        Some(Signature {
            documentation: self.callee.doc.as_deref().and_then(prose),
            active: active
                .and_then(|active| self.callee.parameters.iter().position(|it| it.name == active.name)),
            ..Signature::of_callable(&self.callee)
        })
    }

    /// The parameter that the entry at `offset` names or begins to, or else the first without a value.
    fn active(&self, list: &ast::List, offset: TextSize) -> Option<&Slot> {
        let from = commas_before(list, offset).last().unwrap_or_default();
        let keys = || {
            list.items::<ast::Entry>().filter_map(|entry| Some((entry.range().start(), entry.key()?.text()?)))
        };
        let typed = keys().filter(|(start, _)| (from..=offset).contains(start)).last().map(|(_, key)| key);
        let typed = typed.unwrap_or_default();
        let mut missing = self.named().filter(|slot| keys().all(|(_, key)| key != slot.name));
        self.named()
            .find(|slot| slot.name == typed)
            .or_else(|| missing.find(|slot| slot.name.starts_with(&typed)))
    }
}

fn begins_with(clause: &ast::Clause, keyword: K) -> bool {
    clause.keyword().is_some_and(|token| token.kind() == keyword)
}
