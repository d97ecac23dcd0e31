//! Broken source keeps its text and most of its tree, and one mistake gives one error.

use algal_syntax::SyntaxKind as K;
use algal_syntax::ast::{self, AstNode};

use crate::{SAMPLES, find, parse, program, shape};

fn tokens(text: &str) -> Vec<std::ops::Range<usize>> {
    let tokens = parse(text).syntax().descendants_with_tokens().filter_map(|element| element.into_token());
    tokens.filter(|token| !token.kind().is_trivia()).map(|token| token.text_range().into()).collect()
}

#[test]
fn every_prefix_has_few_errors() {
    for sample in SAMPLES {
        for (end, _) in sample.char_indices() {
            let parse = parse(&sample[..end]);
            assert!(parse.errors().len() <= 2, "{}\n{:#?}", &sample[..end], parse.errors());
        }
    }
}

#[test]
fn deleting_a_token_gives_about_one_error() {
    let (mut broken, mut noisy) = (0, Vec::new());
    for sample in SAMPLES {
        for token in tokens(sample) {
            let parse = parse(&format!("{} {}", &sample[..token.start], &sample[token.end..]));
            broken += usize::from(!parse.errors().is_empty());
            if parse.errors().len() > 1 {
                let messages: Vec<_> = parse.errors().iter().map(|error| &error.message).collect();
                let before = &sample[token.start.saturating_sub(20)..token.start];
                noisy.push(format!("{before:?} «{}»: {messages:?}", &sample[token]));
            }
        }
    }
    assert!(noisy.len() * 100 <= broken, "{} of {broken}:\n{}", noisy.len(), noisy.join("\n"));
}

#[test]
fn shuffled_tokens_never_panic() {
    let mut random = fastrand::Rng::with_seed(7);
    let odd =
        ["\"", "\\(", "\"\"\"\n", "'", "é", "😀", "/*", "#", "\\", "\r", "\n", "\0", "\"\\ud800", "“", ";"];
    for sample in SAMPLES {
        let words: Vec<_> = tokens(sample).into_iter().map(|token| &sample[token]).chain(odd).collect();
        for _ in 0..1_000 {
            let start = random.usize(..words.len() - 60);
            let mut picked = words[start..start + 60].to_vec();
            for _ in 0..random.usize(1..30) {
                picked[random.usize(..60)] = if random.u8(..8) == 0 {
                    odd[random.usize(..odd.len())]
                } else {
                    words[random.usize(..words.len())]
                };
            }
            let text = picked.join([" ", "\n", ""][random.usize(..3)]);
            parse(&text);
            parse(&program(&format!("let a = {text}")));
        }
    }
}

#[test]
fn half_typed_statements_keep_their_nodes_and_their_neighbours() {
    let cases = [
        "let ",
        "let x = ",
        "let x: ",
        "let x = a.",
        "let x = 1 +",
        "let x = len(",
        "let x = [a, b.",
        "let x = \"Hi \\(a.",
        "let x = call ",
        "let x = call helper using {",
        "let x = call helper using { a: 1, na",
        "let x = match x {",
        "let x = match x { a => ",
        "let x = if a {",
        "let x = if a { 1 } else",
        "let x = generate \"a\" using b as ",
        "let x = decide \"a\" using b as choice {",
        "let x = each h over ",
        "let x = try {",
    ];
    let shapes = cases.map(|case| {
        let parse = parse(&program(&format!("{case}\n  let next = 1\n  return next")));
        assert_eq!(parse.errors().len(), 1, "{case}: {:?}", parse.errors());
        let body: ast::Block = find(&parse);
        let kinds: Vec<_> = body.syntax().children().map(|statement| statement.kind()).collect();
        assert_eq!(kinds, [K::Budget, K::LetStmt, K::LetStmt, K::ReturnStmt], "{case}");
        shape(body.lets().next().unwrap().syntax())
    });
    insta::assert_snapshot!(shapes.join("\n"));
}

#[test]
fn a_header_without_its_body_keeps_its_parameters() {
    let parse = parse("program p(a: text, b: ");
    assert_eq!(parse.errors().len(), 1);
    assert_eq!(find::<ast::Program>(&parse).params().count(), 2);
}
