//! What valid source means.

use algal_syntax::SyntaxKind as K;
use algal_syntax::ast::{self, AstNode, Expr, StringPart};

use crate::{SAMPLES, expr, find, parse_valid, program, shape};

#[test]
fn samples_parse_however_they_are_saved() {
    for sample in SAMPLES {
        parse_valid(sample);
        parse_valid(&format!("\u{feff}{}", sample.replace('\n', "\r\n").replace("  ", "\t").trim_end()));
    }
}

#[test]
fn trees_of_the_samples() {
    let mut lines = Vec::new();
    for item in SAMPLES.iter().flat_map(|sample| parse_valid(sample).root().items()) {
        match item.syntax().children().find_map(ast::Block::cast) {
            Some(body) => lines.extend(body.syntax().children().map(|statement| shape(&statement))),
            None => lines.push(shape(item.syntax())),
        }
    }
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn operators_bind_by_precedence_and_to_the_left() {
    let check = |text, expected: &str| {
        assert_eq!(shape(expr(text).syntax()).replace("BinaryExpr", "").replace("Expr", ""), expected);
    };
    check("a || b && c == d < e + f * g", "‹a || ‹b && ‹c == ‹d < ‹e + ‹f * g››››››");
    check("a * b + c < d == e && f || g", "‹‹‹‹‹‹a * b› + c› < d› == e› && f› || g›");
    check("a < b < c", "‹‹a < b› < c›");
    check("a--1\n- 2", "‹‹a - Prefix‹- 1›› - 2›");
    check("!a.b[0] * 2", "‹Prefix‹! Index‹Field‹a . b› [ 0 ]›› * 2›");
    check("call f using a.b + 1", "Call‹call f Clause‹using ‹Field‹a . b› + 1›››");
    check("if a { 1 } else { 2 } * 3", "‹If‹if a Block‹{ 1 }› Clause‹else Block‹{ 2 }››› * 3›");
}

#[test]
fn every_contextual_word_is_a_name_too() {
    let words = "record closed number integer boolean digest name slug uri cap min max unique probability map \
        filter fold any all sort noul score route max_attempts yield try catch approve repeat until max_rounds \
        read write tool test answer with fail wait expect not and or";
    let template = "import W from \"./w.algal\" record R { W : text , b : [ text ] , W : number }
        program W ( W : text ) -> json { budget { W : 1 } let W = W let b = W . W - W
        let c = if W { W - 1 } else { W } let d = match a && W { W => W , b => { W : W } }
        let e = each W over W in W using W max_items 1 let f = fold over W , W in W from W using W
        let g = decide \"q\" using W as choice { W : \"\" } let h = generate W using W let i = call W using W
        return [ W , ! W ] }";
    for word in words.split_whitespace() {
        for gap in [" ", "\n"] {
            let parse = parse_valid(&template.replace(' ', gap).replace('W', word));
            let tokens = parse.syntax().descendants_with_tokens().filter_map(|element| element.into_token());
            let names = tokens.filter(|token| token.text() == word && token.kind() == K::Ident);
            assert_eq!(names.count(), template.matches('W').count(), "{word}");
        }
    }
}

#[test]
fn try_is_a_name_where_a_brace_follows_the_subject() {
    let has_try = |text| expr(text).syntax().descendants().any(|node| node.kind() == K::TryExpr);
    assert!(!has_try("if generate a using try { 1 } else { 2 }"));
    assert!(has_try("if (try { a } catch { b }) { 1 } else { 2 }"));
    assert!(has_try("match if a { try { a } catch { b } } else { c } { x => 1 }"));
}

#[test]
fn tokens_need_nothing_between_them() {
    let parse = parse_valid("program p()->json{budget{a:1}let a=1e5let b=1.x/*/ */return\"\"}");
    let values = find::<ast::Block>(&parse).lets().map(|binding| shape(binding.value().unwrap().syntax()));
    assert_eq!(values.collect::<Vec<_>>(), ["1e5", "FieldExpr‹1 . x›"]);
    parse_valid(&program("return 1 // a lone \r does not end a comment"));
}

#[test]
fn literals_decode() {
    let literal = |text| ast::Literal::cast(expr(text).syntax().clone()).unwrap();
    let string = |text| literal(text).string().unwrap();
    assert_eq!(string(r#""\"\\\/\b\f\n\r\t\u00e9\ud83d\ude80 ${x}""#), "\"\\/\u{8}\u{c}\n\r\té🚀 ${x}");
    assert_eq!(string("\"\"\"\r\n  a \"b\"\r\n\r\n   \tc\\n\r\n  \"\"\""), "a \"b\"\n\n \tc\n");
    assert_eq!(string("\"\"\"\n  \"\"\""), "");
    assert_eq!(literal("0.2e1").number(), Some(2.0));
    assert_eq!(literal("1e-999").number(), Some(0.0));

    let parse = parse_valid(&format!("record R {{ a: number min -0 max - 2 }} {}", program("return 1")));
    let bounded: ast::BuiltinType = find(&parse);
    assert!(bounded.min().and_then(|min| min.number()).unwrap().is_sign_positive());
    assert_eq!(bounded.max().and_then(|max| max.number()), Some(-2.0));
}

#[test]
fn interpolations_decode() {
    let parts = |text| {
        let Expr::Interpolated(string) = expr(text) else { panic!("{text}") };
        let show = |part| match part {
            StringPart::Text(text) => text,
            StringPart::Expr(expr) => format!("<{}>", expr.syntax()),
        };
        string.parts().unwrap().into_iter().map(show).collect::<Vec<_>>()
    };
    assert_eq!(parts(r#""\(a)\(f((b), ")\(c)"))\\(\n""#), ["<a>", r#"<f((b), ")\(c)")>"#, "\\(\n"]);
    assert_eq!(parts("\"\"\"\n  \\(a)  b\n   \\(c\n)\n  \"\"\""), ["<a>", "  b\n ", "<c>"]);
}

#[test]
fn views_reach_the_parts() {
    let parse = parse_valid(SAMPLES[1]);
    let text = |expr: Option<Expr>| expr.unwrap().syntax().to_string();
    let record: ast::RecordDecl = find(&parse);
    assert_eq!(record.doc().as_deref(), Some("A message from a guest."));
    assert!(record.fields().next().and_then(|field| field.name()).unwrap().is_reserved());
    assert_eq!(parse.root().records().nth(1).unwrap().doc(), None);
    assert_eq!(parse.root().tools().map(|tool| tool.is_write()).collect::<Vec<_>>(), [false, true]);
    assert_eq!(find::<ast::TryExpr>(&parse).catch_name().unwrap().text(), "error");
    assert_eq!(find::<ast::GenerateExpr>(&parse).max_attempts().and_then(|count| count.number()), Some(2.0));
    assert_eq!(text(find::<ast::RepeatExpr>(&parse).until()), "last.good");
    assert_eq!(text(find::<ast::IndexExpr>(&parse).index()), "\"room\"");
    let each: ast::InlineEachExpr = find(&parse);
    let Some(Expr::Record(yielded)) = each.body().unwrap().value() else { panic!() };
    assert!(yielded.entries().all(|entry| entry.is_shorthand()));
    let labels: Vec<_> = find::<ast::MatchExpr>(&parse).arms().map(|arm| arm.label()?.text()).collect();
    assert_eq!(labels, [Some("new-guest".to_owned()), None]);
    let test: ast::TestDecl = find(&parse);
    assert_eq!(test.answers().map(|answer| answer.path().count()).collect::<Vec<_>>(), [1, 2, 1]);

    let fold: ast::TransformExpr = find(&parse_valid(SAMPLES[0]));
    assert_eq!([fold.accumulator().unwrap().text(), fold.binder().unwrap().text()], ["sum", "line"]);
    assert_eq!([text(fold.list()), text(fold.seed())], ["order.lines", "0"]);
}
