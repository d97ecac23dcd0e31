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
#![warn(clippy::disallowed_methods)]

pub mod ast;
mod certainty;
mod error;
mod grammar;
mod kind;
mod lexer;
pub mod limits;
mod literal;
mod tree;

use std::sync::Arc;

pub use error::{ErrorKind, Fix, Stage, SyntaxError};
pub use kind::{Contextual, NodeKind, SyntaxKind, is_reserved};
pub use text_size::{TextRange, TextSize};
use tree::Tree;
pub use tree::{SyntaxElement, SyntaxNode, SyntaxToken};

/// Parses one file. The text of the tree always equals `text`.
///
/// # Panics
///
/// If `text` has 4 GiB or more, which a [`TextRange`] cannot address.
pub fn parse(text: &str) -> Parse {
    parse_shared(&text.into())
}

/// Like [`parse`], but the tree holds no copy of the text.
pub fn parse_shared(text: &Arc<str>) -> Parse {
    let mut parse = read(text);
    certainty::confirm(text, &mut parse.errors);
    parse
}

fn read(text: &Arc<str>) -> Parse {
    if text.len() > limits::MAX_BYTES {
        return oversized(text);
    }
    let mut lexed = lexer::lex(text);
    let (events, mut grammar_errors) = grammar::run(text, &lexed.tokens, &mut lexed.leaves);
    let mut errors = lexed.errors;
    // The lexer's errors come first in `Stage::Load`, and are merged by position in the later stages.
    errors.sort_by_key(|error| (error.stage, error.range.start()));
    if lexed.truncated {
        grammar_errors.clear();
    }
    let tree = Arc::new(Tree::build(text.clone(), &lexed.leaves, &events));
    if !errors.is_empty() {
        lexer::reconsider_operators(&mut errors, &mut grammar_errors, &SyntaxNode::root(tree.clone()));
    }
    errors.extend(grammar_errors);
    errors.sort_by_key(|error| (error.stage, (error.stage != Stage::Load).then(|| error.range.end())));
    errors.truncate(limits::MAX_ERRORS);
    Parse { tree, errors }
}

fn oversized(text: &str) -> Parse {
    let message = format!("this file has {} bytes; the limit is {}", text.len(), limits::MAX_BYTES);
    let error = SyntaxError::new(ErrorKind::Limit, TextRange::default(), message)
        .help("move part of the program to another file and import it")
        .stage(Stage::Load);
    Parse { errors: vec![error], ..unparsed(text) }
}

/// A tree that holds all of `text` as one token, for a file in another notation.
pub fn unparsed(text: &str) -> Parse {
    let leaf = lexer::Leaf { kind: SyntaxKind::Unknown, range: TextRange::up_to(TextSize::of(text)) };
    Parse { tree: Arc::new(Tree::build(text.into(), &[leaf], &[])), errors: Vec::new() }
}

/// A parsed file: its tree and its errors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parse {
    tree: Arc<Tree>,
    errors: Vec<SyntaxError>,
}

impl Parse {
    /// The typed root.
    pub fn root(&self) -> ast::SourceFile {
        ast::SourceFile(self.syntax())
    }

    /// The untyped root.
    pub fn syntax(&self) -> SyntaxNode {
        SyntaxNode::root(self.tree.clone())
    }

    /// The errors in the order they are met: by [`Stage`], with bad tokens before bad imports.
    pub fn errors(&self) -> &[SyntaxError] {
        &self.errors
    }
}
