//! The outline of a file, and the search for a declaration by name.

use algal_analysis::Questions;
use algal_compiler::TextRange;
use algal_contract::Text;
use algal_syntax::SyntaxNode;
use algal_syntax::ast::{self, AstNode, Item};

use crate::Analysis;

/// A declaration in the outline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Its name, or a test's title. It is never blank.
    pub name: String,
    /// Its written type, signature or path.
    pub detail: Option<String>,
    /// What it declares.
    pub kind: SymbolKind,
    /// The whole declaration.
    pub range: TextRange,
    /// Its name.
    pub name_range: TextRange,
    /// The declarations in it.
    pub children: Vec<Symbol>,
}

/// What a [`Symbol`] declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// An imported program or declaration.
    Import,
    /// A record.
    Record,
    /// A union.
    Union,
    /// A variant of a union.
    Variant,
    /// A function.
    Function,
    /// A field of a record or a variant.
    Field,
    /// A tool.
    Tool,
    /// A program.
    Program,
    /// A parameter of a program, a tool or a function.
    Parameter,
    /// A `let`.
    Binding,
    /// A test.
    Test,
}

impl Analysis {
    /// The outline of a file.
    pub fn symbols(&self, key: &str) -> Vec<Symbol> {
        if let Some(rules) = self.rules(key) {
            return rules.symbols();
        }
        self.compiler.syntax(key).iter().flat_map(|parse| parse.root().items()).flat_map(items).collect()
    }

    /// The declarations, variants, fields and tests of all files whose names hold the letters of `query` in
    /// order, in any case. The best matches are first, and none has children.
    pub fn workspace_symbols(&self, query: &str) -> Vec<(Text, Symbol)> {
        let query = query.to_lowercase();
        let mut found = Vec::new();
        for key in self.files.iter() {
            let ranked = |symbol: Symbol| Some((rank(&symbol.name, &query)?, key.clone(), symbol));
            found.extend(searchable(self.symbols(key)).into_iter().filter_map(ranked));
        }
        found.sort_by_key(|(rank, ..)| *rank);
        found.into_iter().map(|(_, key, symbol)| (key, symbol)).collect()
    }
}

/// These symbols and all in them, less those that no other file can see.
fn searchable(symbols: Vec<Symbol>) -> Vec<Symbol> {
    let is_local = |kind| matches!(kind, SymbolKind::Import | SymbolKind::Parameter | SymbolKind::Binding);
    let with_children = |mut symbol: Symbol| {
        let children = searchable(std::mem::take(&mut symbol.children));
        [symbol].into_iter().chain(children)
    };
    symbols.into_iter().filter(|symbol| !is_local(symbol.kind)).flat_map(with_children).collect()
}

fn rank(name: &str, query: &str) -> Option<usize> {
    let name = name.to_lowercase();
    let mut letters = name.chars();
    let is_scattered = query.chars().all(|wanted| letters.any(|letter| letter == wanted));
    [name == query, name.starts_with(query), name.contains(query), is_scattered]
        .iter()
        .position(|holds| *holds)
}

/// One symbol for a declaration, and one for each name in the braces of an import.
fn items(declaration: Item) -> Vec<Symbol> {
    match &declaration {
        Item::Import(import) if import.list().is_some() => {
            let path = import.path().and_then(|path| path.string());
            let named = |it: ast::ImportedName| {
                symbol(it.syntax(), SymbolKind::Import, it.alias().or_else(|| it.name()), path.clone())
            };
            import.names().filter_map(named).collect()
        }
        _ => item(declaration).into_iter().collect(),
    }
}

fn item(item: Item) -> Option<Symbol> {
    let node = item.syntax();
    match &item {
        Item::Import(import) => {
            symbol(node, SymbolKind::Import, import.name(), import.path().and_then(|path| path.string()))
        }
        Item::Record(record) => Some(Symbol {
            children: record.fields().filter_map(field).collect(),
            ..symbol(node, SymbolKind::Record, record.name(), None)?
        }),
        Item::Union(union) => Some(Symbol {
            children: union.variants().filter_map(variant).collect(),
            ..symbol(node, SymbolKind::Union, union.name(), None)?
        }),
        Item::Function(it) => callable(node, SymbolKind::Function, it.name(), it.params(), it.result()),
        Item::Tool(tool) => callable(node, SymbolKind::Tool, tool.name(), tool.params(), tool.result()),
        Item::Program(program) => {
            callable(node, SymbolKind::Program, program.name(), program.params(), program.result())
        }
        Item::Test(test) => {
            let title = test.title()?;
            let name = title.string().filter(|name| !name.trim().is_empty())?;
            let (kind, range, name_range) = (SymbolKind::Test, test.range(), title.range());
            Some(Symbol { name, detail: None, kind, range, name_range, children: Vec::new() })
        }
    }
}

fn symbol(
    node: &SyntaxNode,
    kind: SymbolKind,
    name: Option<ast::Name>,
    detail: Option<String>,
) -> Option<Symbol> {
    let (name, range) = (name?, node.text_range());
    Some(Symbol {
        name: name.text().into(),
        detail,
        kind,
        range,
        name_range: name.range(),
        children: Vec::new(),
    })
}

fn variant(variant: ast::Variant) -> Option<Symbol> {
    let children = variant.fields().filter_map(field).collect();
    Some(Symbol { children, ..symbol(variant.syntax(), SymbolKind::Variant, variant.name(), None)? })
}

fn field(field: ast::Field) -> Option<Symbol> {
    let detail = written(field.ty()).map(|ty| if field.is_optional() { ty + "?" } else { ty });
    symbol(field.syntax(), SymbolKind::Field, field.name(), detail)
}

fn callable(
    node: &SyntaxNode,
    kind: SymbolKind,
    name: Option<ast::Name>,
    parameters: ast::Children<ast::Param>,
    result: Option<ast::Type>,
) -> Option<Symbol> {
    let parameter = |it: ast::Param| symbol(it.syntax(), SymbolKind::Parameter, it.name(), written(it.ty()));
    let mut children: Vec<Symbol> = parameters.filter_map(parameter).collect();
    let names: Vec<&str> = children.iter().map(|child| child.name.as_str()).collect();
    let result = written(result).map(|ty| format!(" -> {ty}")).unwrap_or_default();
    let detail = format!("({}){result}", names.join(", "));
    children.extend(lets(node));
    Some(Symbol { children, ..symbol(node, kind, name, Some(detail))? })
}

/// The outermost `let`s in a node, each with those in its value.
fn lets(node: &SyntaxNode) -> Vec<Symbol> {
    let in_child = |child: SyntaxNode| {
        let children = lets(&child);
        let binding = ast::LetStmt::cast(child.clone()).and_then(|statement| {
            symbol(&child, SymbolKind::Binding, statement.name(), written(statement.ty()))
        });
        match binding {
            Some(binding) => vec![Symbol { children, ..binding }],
            None => children,
        }
    };
    node.children().flat_map(in_child).collect()
}

/// A type on one line.
fn written(ty: Option<ast::Type>) -> Option<String> {
    Some(ty?.syntax().to_string().split_whitespace().collect::<Vec<_>>().join(" "))
}
