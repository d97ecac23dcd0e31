use algal_ide::{ActionKind, TokenKind};

use super::{PROJECT, at};
use crate::completion::check;
use crate::fixture::Fixture;
use crate::rename::{refuses, verdicts};

#[test]
fn a_rename_reaches_every_clause_and_the_tests() {
    let cases = [
        ("tool $0refund", "refund"),
        ("$0refund, jot", "refund"),
        ("answer $0approve_refund", "refund"),
        ("tool: \"$0refund", "refund"),
        ("$0notify, refund", "notify"),
        ("[$0find", "find"),
        ("< $0limit", "limit"),
        ("history $0past", "past"),
        ("within $0delay", "delay"),
        ("take($0topics", "topics"),
        ("len(it.$0body) <", "body"),
        ("tell($0note", "note"),
        ("Told { $0wording", "wording"),
        ("let $0draft", "draft"),
    ];
    for (excerpt, old) in cases {
        let fixture = at(excerpt);
        let changes = fixture.analysis().rename(&fixture.key, fixture.offset, "zz");
        let renamed = changes.map(|changes| fixture.applied(&changes));
        let wanted = PROJECT.replace(old, "zz").replace("shop.zz", &format!("shop.{old}"));
        let wanted = wanted.replace("zz.algal", "notify.algal");
        assert_eq!(renamed.as_ref(), Ok(&wanted), "{excerpt}");
        assert_eq!(verdicts(&Fixture::new(&wanted).analysis().compiler, "main.algal"), Some(vec![true]));
    }
}

#[test]
fn what_the_language_names_is_not_renamed() {
    let excerpts = [
        "ensure len($0it",
        "?.$0media_type",
        "Turn { $0role",
        "$0content: \"Hi",
        "[\"$0user",
        "{ $0tool: \"refund",
        "[0].$0tool",
    ];
    for excerpt in excerpts {
        let fixture = at(excerpt);
        let refusal = fixture.analysis().rename(&fixture.key, fixture.offset, "zz").unwrap_err();
        assert!(refusal.contains("the language gives"), "{excerpt}: {refusal}");
    }
    refuses(&PROJECT.replace("let limit", "let $0limit"), "it", "cannot become");
}

#[test]
fn a_tool_keeps_its_name_where_its_approval_cannot_follow() {
    let marked = PROJECT.replace("tool refund", "tool $0refund");
    refuses(
        &marked.replace("let topic", "let approve_refund = approve \"?\" using 1\n let topic"),
        "zz",
        "spelt",
    );
    refuses(
        &marked.replace("expect calls", "expect calls[\"approve_refund\"] != [] && calls"),
        "zz",
        "spelt",
    );
    refuses(&marked.replace("notify, refund,", "notify,"), "zz", "errors are fixed");
}

#[test]
fn a_name_leads_to_its_declaration_and_never_to_an_empty_place() {
    let definition = |excerpt: &str| {
        let fixture = at(excerpt);
        let link = fixture.analysis().definition(&fixture.key, fixture.offset);
        let marked = link.map(|link| fixture.marked(&link.target)).unwrap_or_default();
        marked.split_inclusive('»').next().unwrap_or_default().to_owned()
    };
    check(
        definition,
        &[
            ("$0refund, jot", "main.algal: write tool «refund»"),
            ("answer $0approve_refund", "main.algal: write tool «refund»"),
            ("tool: \"$0notify", "notify.algal: program «tell»"),
            ("inputs: { $0cents", "main.algal: write tool refund(«cents»"),
            ("len(it.$0body) <", "main.algal: record Reply { «body»"),
            ("ensure len($0it", ""),
            ("?.$0media_type", ""),
        ],
    );
    let (it, photo) = (at("ensure len($0it"), at("$0photo?."));
    assert_eq!(it.analysis().references(&it.key, it.offset, true).len(), 2);
    assert!(it.analysis().type_definition(&it.key, it.offset).is_some());
    assert_eq!(photo.analysis().type_definition(&photo.key, photo.offset), None);
}

#[test]
fn the_new_words_have_their_colours() {
    let cases = [
        ("$0agent \"", TokenKind::Keyword),
        ("$0unattended", TokenKind::Keyword),
        ("photo: $0image", TokenKind::Type),
        ("$0refund, jot", TokenKind::Function),
        ("$0approve_refund", TokenKind::Function),
        ("ensure len($0it", TokenKind::Variable),
        ("?.$0media_type", TokenKind::Property),
    ];
    for (excerpt, kind) in cases {
        let fixture = at(excerpt);
        let mut tokens = fixture.analysis().tokens(&fixture.key).into_iter();
        assert_eq!(
            tokens.find(|it| it.range.start() == fixture.offset).map(|it| it.kind),
            Some(kind),
            "{excerpt}"
        );
    }
}

#[test]
fn nothing_is_extracted_out_of_an_ensure() {
    let is_offered = |text: &str| {
        let fixture = Fixture::new(text);
        let actions = fixture.analysis().actions(&fixture.key, fixture.range, &[]);
        actions.iter().any(|action| action.kind == ActionKind::Extract)
    };
    assert!(!is_offered(&PROJECT.replace("ensure len(it.body)", "ensure $0len(it.body)$0")));
    assert!(!is_offered(&PROJECT.replace("not \\(len(it.body))", "not \\($0len(it.body)$0)")));
    assert!(is_offered(&PROJECT.replace("take(topics, 9)", "$0take(topics, 9)$0")));
    assert!(is_offered(&PROJECT.replace("within delay", "within $0\"48h\"$0")));
    assert!(is_offered(&PROJECT.replace("history past", "history $0take(past, 4)$0")));
}
