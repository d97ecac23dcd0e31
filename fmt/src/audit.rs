//! The check, before anything is written, that formatting changed only the layout.

use algal_syntax::ast::{AstNode, InterpolatedExpr, Literal, StringPart};
use algal_syntax::{SyntaxKind as K, SyntaxNode};

pub(crate) fn same(before: &SyntaxNode, after: &SyntaxNode) -> bool {
    meaning(before) == meaning(after) && comments(before) == comments(after)
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Meaning {
    Token(String),
    Node(K, Vec<Meaning>),
}

fn meaning(node: &SyntaxNode) -> Meaning {
    let mut parts: Vec<Meaning> = match node.kind() {
        // The lines of a string may move, so its value counts and not its spelling.
        K::Literal if let Some(text) = Literal::cast(node.clone()).and_then(|literal| literal.string()) => {
            vec![Meaning::Token(text)]
        }
        K::InterpolatedExpr => {
            let parts =
                InterpolatedExpr::cast(node.clone()).and_then(|string| string.parts()).unwrap_or_default();
            let part = |part| match part {
                StringPart::Text(text) => Meaning::Token(text),
                StringPart::Expr(expr) => meaning(expr.syntax()),
            };
            parts.into_iter().map(part).collect()
        }
        _ => {
            let kept = node
                .children_with_tokens()
                .filter(|part| !part.kind().is_trivia() && !matches!(part.kind(), K::Comma | K::Semicolon));
            kept.map(|part| part.as_node().map_or_else(|| Meaning::Token(part.to_string()), meaning))
                .collect()
        }
    };
    if node.kind() == K::List && node.ancestors().nth(2).is_some_and(|owner| owner.kind() == K::BuiltinType) {
        parts.sort();
    }
    Meaning::Node(node.kind(), parts)
}

/// Each comment's lines, less the blanks around them.
fn comments(root: &SyntaxNode) -> Vec<Vec<String>> {
    let tokens = root.descendants_with_tokens().filter_map(|part| part.into_token());
    let comments = tokens.filter(|token| matches!(token.kind(), K::LineComment | K::BlockComment));
    comments.map(|comment| comment.text().split('\n').map(|line| line.trim().to_owned()).collect()).collect()
}

#[cfg(test)]
mod tests {
    fn same(before: &str, after: &str) -> bool {
        let parse =
            |body| algal_syntax::parse(&format!("program p() -> json {{ budget {{}} {body} }}")).syntax();
        super::same(&parse(before), &parse(after))
    }

    #[test]
    fn only_layout_passes() {
        assert!(same("return [1,2,]; /* a\n b */", "return [1, 2] /* a\n      b */"));
        for changed in [
            "return [1, 2]",
            "return [2, 1] // a\n",
            "return [1, 2] // b\n",
            "return ([1, 2]) // a\n",
            "return [1.0, 2] // a\n",
        ] {
            assert!(!same("return [1, 2] // a\n", changed), "{changed}");
        }
        assert!(!same("return \"\"\"\n  a\n  \"\"\"", "return \"\"\"\n  a\n \"\"\""));
    }
}
