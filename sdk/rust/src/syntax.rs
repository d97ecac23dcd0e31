//! The shape of source, for a host that restricts programs or writes them.
//!
//! A tree is only read. To change a program, replace a node's range in its text, [`format()`] that and compile it.

use algal_compiler::TextRange;
use algal_contract::{Error, ErrorCode, Result};
use algal_syntax::{SyntaxElement, SyntaxKind as Raw, SyntaxNode};

/// A construct in source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// What it is.
    pub kind: Kind,
    /// Its bytes in the text that was parsed. [`Span::of`](crate::Span::of) gives their lines and columns.
    pub range: TextRange,
    /// The constructs and operators in it, in order.
    pub children: Vec<Node>,
}

/// What a [`Node`] is. A construct that is `Other` today may get a kind of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// An `import`.
    Import,
    /// The declaration of a tool.
    Tool,
    /// The declaration of a function.
    Function,
    /// The program, from its keyword to its last brace.
    Program,
    /// A `test`.
    Test,
    /// A parameter: its name, its type and any default.
    Parameter,
    /// A type.
    Type,
    /// The `budget`, with an entry for each limit.
    Budget,
    /// A `return`, whose child is the result.
    Return,
    /// A member of a record or a budget: its key, and its value unless the key stands for both.
    Entry,
    /// A name where it is declared or used.
    Name,
    /// An expression that is just a name.
    Variable,
    /// A string, a number, `true`, `false` or `null`.
    Literal,
    /// Two operands, with an operator between them.
    Binary,
    /// The operator of a binary expression.
    Operator,
    /// An `if`: its condition, its first block, and the `else` part.
    If,
    /// An expression in parentheses.
    Parentheses,
    /// `generate`, `agent`, `decide`, `approve`, `call`, `each`, `repeat` or `try`.
    Effect,
    /// A comment.
    Comment,
    /// Anything else, such as a whole file, a block or the brackets around some items.
    Other,
}

/// The tree of a file. Any text has one: what does not parse is `Other`, and compiling says what is wrong with it.
///
/// # Panics
///
/// If `text` has 4 GiB or more.
pub fn parse(text: &str) -> Node {
    Node::of(&algal_syntax::parse(text).syntax())
}

/// The text as `algalc fmt` would write it, with LF line ends.
///
/// # Errors
///
/// `PARSE_FAILED` if it does not parse, or would outgrow the limits of a file.
pub fn format(text: &str) -> Result<String> {
    algal_fmt::format(text).map_err(|error| Error::new(ErrorCode::ParseFailed, error.to_string()))
}

impl Node {
    /// This node and all those in it, each before its children.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(node.children.iter().rev())))
    }

    fn of(node: &SyntaxNode) -> Node {
        let mut children = Vec::new();
        for part in node.children_with_tokens() {
            let kind = match &part {
                SyntaxElement::Node(child) => {
                    children.push(Node::of(child));
                    continue;
                }
                _ if matches!(part.kind(), Raw::LineComment | Raw::BlockComment) => Kind::Comment,
                _ if node.kind() == Raw::BinaryExpr && part.kind().precedence().is_some() => Kind::Operator,
                _ => continue,
            };
            children.push(Node { kind, range: part.text_range(), children: Vec::new() });
        }
        Node { kind: kind_of(node.kind()), range: node.text_range(), children }
    }
}

fn kind_of(raw: Raw) -> Kind {
    match raw {
        Raw::Import => Kind::Import,
        Raw::ToolDecl => Kind::Tool,
        Raw::FunctionDecl => Kind::Function,
        Raw::Program => Kind::Program,
        Raw::TestDecl => Kind::Test,
        Raw::Param => Kind::Parameter,
        Raw::BuiltinType | Raw::NamedType | Raw::ListType | Raw::OptionalType | Raw::CapType => Kind::Type,
        Raw::Budget => Kind::Budget,
        Raw::ReturnStmt => Kind::Return,
        Raw::Entry => Kind::Entry,
        Raw::Name => Kind::Name,
        Raw::NameExpr => Kind::Variable,
        Raw::Literal => Kind::Literal,
        Raw::BinaryExpr => Kind::Binary,
        Raw::IfExpr => Kind::If,
        Raw::ParenExpr => Kind::Parentheses,
        Raw::GenerateExpr
        | Raw::DecideExpr
        | Raw::ApproveExpr
        | Raw::CallExpr
        | Raw::EachExpr
        | Raw::InlineEachExpr
        | Raw::RepeatExpr
        | Raw::TryExpr => Kind::Effect,
        _ => Kind::Other,
    }
}
