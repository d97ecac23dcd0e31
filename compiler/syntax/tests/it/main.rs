//! Tests of the parser through its public API.

mod errors;
mod grammar;
mod limits;
mod recovery;
mod vectors;

use algal_syntax::ast::{self, AstNode};
use algal_syntax::{Parse, SyntaxNode};

const SAMPLES: [&str; 2] =
    [include_str!("fixtures/reference.algal"), include_str!("fixtures/extended.algal")];

/// Parses, and checks what holds for any input.
fn parse(text: &str) -> Parse {
    let parse = algal_syntax::parse(text);
    assert_eq!(parse.syntax().to_string(), text);
    for error in parse.errors() {
        let others =
            error.fix.iter().map(|fix| fix.range).chain(error.related.iter().map(|related| related.0));
        for range in others.chain([error.range]) {
            assert!(text.get(std::ops::Range::<usize>::from(range)).is_some(), "{error:?} in {text}");
        }
    }
    parse
}

#[track_caller]
fn parse_valid(text: &str) -> Parse {
    let parse = parse(text);
    assert_eq!(parse.errors(), [], "in {text}");
    parse
}

fn program(statements: &str) -> String {
    format!("program p() -> json {{\n  budget {{ max_agent_calls: 0 }}\n  {statements}\n}}\n")
}

#[track_caller]
fn expr(text: &str) -> ast::Expr {
    let parse = parse_valid(&program(&format!("return {text}")));
    parse.root().program().and_then(|program| program.body()?.value()).unwrap()
}

fn find<N: AstNode>(parse: &Parse) -> N {
    parse.syntax().descendants().find_map(N::cast).unwrap()
}

/// A tree on one line, without trivia; names and literals are shown as their text.
fn shape(node: &SyntaxNode) -> String {
    use algal_syntax::SyntaxKind::{Literal, Name, NameExpr};
    if matches!(node.kind(), Name | NameExpr | Literal) {
        return node.to_string();
    }
    let parts = node.children_with_tokens().filter(|part| !part.kind().is_trivia());
    let parts: Vec<_> = parts.map(|part| part.as_node().map_or_else(|| part.to_string(), shape)).collect();
    format!("{:?}‹{}›", node.kind(), parts.join(" "))
}
