//! Semantic tokens and symbols.

use algal_compiler::Location as Span;
use algal_contract::Text;
use algal_ide::{Symbol, SymbolKind as Kind, TokenKind};
use tower_lsp_server::ls_types::*;

use crate::lines::Lines;
use crate::project::Reach;
use crate::view::Scope;
use crate::workspace::Workspace;

/// Nobody scrolls further, and the editor asks again at the next letter.
const MAX_WORKSPACE_SYMBOLS: usize = 1000;

pub(crate) fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TokenKind::ALL.iter().map(|kind| SemanticTokenType::new(kind.as_str())).collect(),
        token_modifiers: vec![SemanticTokenModifier::DECLARATION],
    }
}

pub(crate) fn tokens(
    workspace: &mut Workspace,
    params: SemanticTokensParams,
) -> Option<SemanticTokensResult> {
    let view = workspace.view(&params.text_document.uri, Reach::Imports)?;
    let (analysis, key) = view.parts();
    let (mut data, mut last) = (Vec::new(), Position::default());
    for token in analysis.tokens(key) {
        let token_type = TokenKind::ALL.iter().position(|kind| *kind == token.kind)? as u32;
        for Range { start, end } in view.lines.by_line(token.range) {
            data.push(SemanticToken {
                delta_line: start.line - last.line,
                delta_start: start.character - if start.line == last.line { last.character } else { 0 },
                length: end.character - start.character,
                token_type,
                token_modifiers_bitset: token.is_declaration.into(),
            });
            last = start;
        }
    }
    Some(SemanticTokens { result_id: None, data }.into())
}

pub(crate) fn symbols(
    workspace: &mut Workspace,
    params: DocumentSymbolParams,
) -> Option<DocumentSymbolResponse> {
    let view = workspace.view(&params.text_document.uri, Reach::Imports)?;
    let (analysis, key) = view.parts();
    let symbols = analysis.symbols(key);
    if view.scope.editor.nested_symbols {
        return Some(DocumentSymbolResponse::Nested(nested(&view.lines, symbols)));
    }
    let mut list = Vec::new();
    flatten(&view.scope, &view.place.key, &symbols, None, &mut list);
    Some(DocumentSymbolResponse::Flat(list))
}

pub(crate) fn workspace_symbols(
    workspace: &mut Workspace,
    params: WorkspaceSymbolParams,
) -> Option<WorkspaceSymbolResponse> {
    let mut list: Vec<SymbolInformation> = Vec::new();
    for home in workspace.homes() {
        let scope = workspace.scope(&home, Reach::Everything)?;
        for (key, symbol) in scope.analysis.workspace_symbols(&params.query) {
            // A file is listed again if its root lies inside another.
            let found = information(&scope, &key, &symbol, None);
            list.extend(found.filter(|found| list.iter().all(|known| known.location != found.location)));
            if list.len() == MAX_WORKSPACE_SYMBOLS {
                return Some(list.into());
            }
        }
    }
    Some(list.into())
}

#[expect(deprecated, reason = "the field must be given")]
fn nested(lines: &Lines, symbols: Vec<Symbol>) -> Vec<DocumentSymbol> {
    let convert = |symbol: Symbol| DocumentSymbol {
        kind: kind(&symbol),
        name: symbol.name.to_string(),
        detail: symbol.detail,
        range: lines.range(symbol.range.cover(symbol.name_range)),
        selection_range: lines.range(symbol.name_range),
        children: Some(nested(lines, symbol.children)),
        tags: None,
        deprecated: None,
    };
    // VS Code drops the whole outline for one blank name.
    symbols.into_iter().filter(|symbol| !symbol.name.trim().is_empty()).map(convert).collect()
}

fn flatten(
    scope: &Scope,
    key: &Text,
    symbols: &[Symbol],
    parent: Option<&str>,
    list: &mut Vec<SymbolInformation>,
) {
    for symbol in symbols {
        list.extend(information(scope, key, symbol, parent));
        flatten(scope, key, &symbol.children, Some(&symbol.name), list);
    }
}

#[expect(deprecated, reason = "the field must be given")]
fn information(
    scope: &Scope,
    key: &Text,
    symbol: &Symbol,
    parent: Option<&str>,
) -> Option<SymbolInformation> {
    Some(SymbolInformation {
        name: symbol.name.to_string(),
        kind: kind(symbol),
        location: scope.location(&Span { source: key.clone(), range: symbol.name_range })?,
        container_name: parent.map(Into::into),
        tags: None,
        deprecated: None,
    })
}

fn kind(symbol: &Symbol) -> SymbolKind {
    match symbol.kind {
        Kind::Import => SymbolKind::MODULE,
        Kind::Record => SymbolKind::STRUCT,
        Kind::Union => SymbolKind::ENUM,
        Kind::Variant => SymbolKind::ENUM_MEMBER,
        Kind::Field => SymbolKind::FIELD,
        Kind::Tool => SymbolKind::INTERFACE,
        Kind::Program | Kind::Function => SymbolKind::FUNCTION,
        Kind::Parameter | Kind::Binding => SymbolKind::VARIABLE,
        Kind::Test => SymbolKind::METHOD,
    }
}
