//! A lossless, error-tolerant syntax tree for ALGAL source.
//!
//! [`parse`] accepts any text. The tree holds every byte of it, half-typed constructs keep their nodes, and
//! [`ast`] gives typed views of them. This crate checks tokens, grammar and [`limits`]. It knows nothing of
//! files, types, scopes, duplicates or list lengths, nor which forms strict mode refuses.
//!
//! ```
//! let parse = algal_syntax::parse("program hi() -> text { budget { max_agent_calls: 0 } return \"Hi\" }");
//! assert!(parse.errors().is_empty());
//! let name = parse.root().program().and_then(|program| program.name());
//! assert_eq!(name.unwrap().text(), "hi");
//! ```

pub mod ast;
mod error;
mod grammar;
mod kind;
mod lexer;
pub mod limits;
mod literal;
mod tree;

pub use error::{ErrorKind, Fix, Stage, SyntaxError};
pub use kind::{Algal, SyntaxKind, is_reserved};
pub use rowan::{TextRange, TextSize};

/// A node of the untyped tree. Its range runs from its first token to its last, without outer trivia.
pub type SyntaxNode = rowan::SyntaxNode<Algal>;
/// A token of the untyped tree.
pub type SyntaxToken = rowan::SyntaxToken<Algal>;
/// A node or a token.
pub type SyntaxElement = rowan::SyntaxElement<Algal>;

/// Parses one file. The text of the tree always equals `text`.
///
/// # Panics
///
/// If `text` has 4 GiB or more, which a [`TextRange`] cannot address.
pub fn parse(text: &str) -> Parse {
    if text.len() > limits::MAX_BYTES {
        return oversized(text);
    }
    let mut lexed = lexer::lex(text);
    let (events, grammar_errors) = grammar::run(text, &lexed.tokens, &mut lexed.leaves);
    let mut errors = lexed.errors;
    // The lexer's errors come first in `Stage::Load`, and are merged by position in the later stages.
    errors.sort_by_key(|error| (error.stage, error.range.start()));
    if !lexed.truncated {
        errors.extend(grammar_errors);
    }
    let green = tree::build(text, &lexed.leaves, &events);
    if !errors.is_empty() {
        lexer::reconsider_operators(&mut errors, &SyntaxNode::new_root(green.clone()));
    }
    errors.sort_by_key(|error| (error.stage, (error.stage != Stage::Load).then(|| error.range.end())));
    errors.truncate(limits::MAX_ERRORS);
    Parse { green, errors }
}

fn oversized(text: &str) -> Parse {
    let message = format!("this file has {} bytes; the limit is {}", text.len(), limits::MAX_BYTES);
    let error = SyntaxError::new(ErrorKind::Limit, TextRange::default(), message)
        .help("move part of the program to another file and import it")
        .stage(Stage::Load);
    let leaf = lexer::Leaf { kind: SyntaxKind::Unknown, range: TextRange::up_to(TextSize::of(text)) };
    Parse { green: tree::build(text, &[leaf], &[]), errors: vec![error] }
}

/// A parsed file: its tree and its errors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parse {
    green: rowan::GreenNode,
    errors: Vec<SyntaxError>,
}

impl Parse {
    /// The typed root.
    pub fn root(&self) -> ast::SourceFile {
        ast::SourceFile(self.syntax())
    }

    /// The untyped root.
    pub fn syntax(&self) -> SyntaxNode {
        SyntaxNode::new_root(self.green.clone())
    }

    /// The errors in the order they are met: by [`Stage`], with bad tokens before bad imports.
    pub fn errors(&self) -> &[SyntaxError] {
        &self.errors
    }
}
