//! What files declare for one another. It is read from their syntax, so they need not compile.

use algal_analysis::Questions;
use algal_compiler::sources;
use algal_syntax::SyntaxKind as K;
use algal_syntax::ast::{self, AstNode, Item};

use crate::Analysis;

/// A record, a union, a function or a tool.
#[derive(Clone)]
pub(crate) struct Declaration {
    pub(crate) name: String,
    /// The kind of its node.
    pub(crate) kind: K,
    /// Its fields, its variants or its signature.
    pub(crate) detail: String,
    pub(crate) doc: Option<String>,
}

impl Declaration {
    pub(crate) fn of(item: &Item) -> Option<Declaration> {
        let (name, detail, doc) = match item {
            Item::Record(it) => (it.name(), braced(it.fields().map(|field| field.name())), it.doc()),
            Item::Union(it) => (it.name(), braced(it.variants().map(|variant| variant.name())), it.doc()),
            Item::Function(it) => (it.name(), signature(it.params(), it.result()), it.doc()),
            Item::Tool(it) => (it.name(), signature(it.params(), it.result()), it.doc()),
            Item::Import(_) | Item::Program(_) | Item::Test(_) => return None,
        };
        Some(Declaration { name: name?.text().to_owned(), kind: item.syntax().kind(), detail, doc })
    }

    pub(crate) fn is_type(&self) -> bool {
        matches!(self.kind, K::RecordDecl | K::UnionDecl)
    }
}

impl Analysis {
    /// What the file `key` declares.
    pub(crate) fn declarations(&self, key: &str) -> Vec<Declaration> {
        let items = self.compiler.syntax(key).into_iter().flat_map(|parse| parse.root().items());
        items.filter_map(|item| Declaration::of(&item)).collect()
    }

    /// What can stand in the braces of `import`, which is in the file `key`.
    pub(crate) fn lent(&self, key: &str, import: &ast::Import) -> Vec<Declaration> {
        target(key, import).map(|target| self.declarations(&target)).unwrap_or_default()
    }

    /// What does stand there, under the names that it has in the file `key`.
    pub(crate) fn borrowed(&self, key: &str, import: &ast::Import) -> Vec<Declaration> {
        let lent = if import.list().is_some() { self.lent(key, import) } else { Vec::new() };
        let borrowed = |imported: ast::ImportedName| {
            let name = imported.name()?;
            let declaration = lent.iter().find(|it| it.name == name.text())?.clone();
            Some(Declaration { name: imported.alias().unwrap_or(name).text().to_owned(), ..declaration })
        };
        import.names().filter_map(borrowed).collect()
    }

    /// Whether the file `key` can import the file `other` and close no cycle.
    pub(crate) fn can_import(&self, key: &str, other: &str) -> bool {
        !algal_compiler::stdlib::is_key(key) && self.compiler.imported_keys(other).iter().all(|it| it != key)
    }
}

/// The key that an import in the file `key` names.
pub(crate) fn target(key: &str, import: &ast::Import) -> Option<algal_contract::Text> {
    sources::resolve(key, &import.path()?.string()?).ok()
}

fn braced(names: impl Iterator<Item = Option<ast::Name>>) -> String {
    let names: Vec<String> = names.flatten().map(|name| name.text().to_owned()).collect();
    format!("{{ {} }}", names.join(", "))
}

fn signature(parameters: ast::Children<ast::Param>, result: Option<ast::Type>) -> String {
    let parameters: Vec<String> = parameters.map(|parameter| parameter.syntax().to_string()).collect();
    let result = result.map(|ty| format!(" -> {}", ty.syntax())).unwrap_or_default();
    format!("({}){result}", parameters.join(", ")).split_whitespace().collect::<Vec<_>>().join(" ")
}
