use algal_ide::{FoldKind, Symbol, SymbolKind, TokenKind};

use super::{PROJECT, at};
use crate::fixture::Fixture;

#[test]
fn imported_names_lead_to_their_declarations() {
    let cases = [
        ("$0total(invoice", "fn «total»"),
        (", $0total,", "fn «total»"),
        ("$0word(action", "fn «verb»"),
        ("as $0word", "fn «verb»"),
        ("unpaid: $0Bill", "record «Invoice»"),
        ("action: $0Action,", "union «Action»"),
        ("call $0lookup", "read tool «lookup»"),
        ("$0reply =>", "«reply» {"),
        ("kind: \"$0refund\"", "«refund» {"),
        ("action.$0order", "refund { «order»"),
        ("?.$0city", "record Buyer { «city»"),
    ];
    for (excerpt, wanted) in cases {
        let fixture = at(excerpt);
        let found =
            fixture.marked(&fixture.analysis().definition(&fixture.key, fixture.offset).unwrap().target);
        assert!(found.starts_with(&format!("types.algal: {wanted}")), "{excerpt}: {found}");
    }
    for (excerpt, wanted) in [("match $0action", "union «Action»"), ("invoice.$0buyer", "record «Buyer»")]
    {
        let fixture = at(excerpt);
        let found = fixture.analysis().type_definition(&fixture.key, fixture.offset).unwrap().target;
        assert!(fixture.marked(&found).contains(wanted), "{excerpt}");
    }
}

#[test]
fn references_take_in_aliases_and_highlights_stay_in_the_file() {
    let fixture = at("record $0Invoice");
    let found = fixture.analysis().references(&fixture.key, fixture.offset, false);
    let files: Vec<&str> = found.iter().map(|location| location.source.as_str()).collect();
    assert_eq!(files, [&["lib/late.algal"; 3][..], &["main.algal"; 2], &["types.algal"]].concat());
    let fixture = at("$0word(action");
    let highlights = fixture.analysis().highlights(&fixture.key, fixture.offset);
    assert_eq!(highlights.iter().map(|it| it.is_declaration).collect::<Vec<_>>(), [true, false, false]);
}

#[test]
fn words_are_coloured_as_what_they_import() {
    let cases = [
        (", $0Action,", TokenKind::Enum),
        ("{ $0Invoice,", TokenKind::Struct),
        ("as $0word", TokenKind::Function),
        ("$0escalate =>", TokenKind::EnumMember),
        ("$0assert total", TokenKind::Keyword),
        ("$0date?", TokenKind::Type),
        ("* $0rate", TokenKind::Parameter),
    ];
    for (excerpt, kind) in cases {
        let fixture = at(excerpt);
        let token =
            fixture.analysis().tokens(&fixture.key).into_iter().find(|it| it.range.start() == fixture.offset);
        assert_eq!(token.map(|it| it.kind), Some(kind), "{excerpt}");
    }
}

#[test]
fn symbols_list_variants_functions_and_imported_names() {
    let analysis = Fixture::new(PROJECT).analysis();
    let names = |symbols: &[Symbol]| symbols.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(" ");
    assert_eq!(
        names(&analysis.symbols("main.algal")),
        "Invoice Action total word lookup is_late main refunds"
    );
    let union = analysis.symbols("types.algal").into_iter().find(|it| it.kind == SymbolKind::Union).unwrap();
    assert_eq!(
        [names(&union.children), names(&union.children[0].children)],
        ["refund reply escalate", "order cents"]
    );
    for (query, kind) in
        [("total", SymbolKind::Function), ("escalate", SymbolKind::Variant), ("body", SymbolKind::Field)]
    {
        let found: Vec<_> =
            analysis.workspace_symbols(query).into_iter().map(|(key, it)| (key, it.kind)).collect();
        assert_eq!(found, [("types.algal".into(), kind)]);
    }
}

#[test]
fn imports_with_braces_fold_together() {
    let text = "import {\n  A,\n} from \"./a.algal\"\nimport b from \"./b.algal\"\nunion U {\n  a,\n}\nfn f() -> U {\n  1\n}";
    let folds = Fixture::new(text).analysis().folds("main.algal");
    let shown: Vec<_> = folds.iter().map(|fold| (fold.kind, text[fold.range].lines().count())).collect();
    assert_eq!(shown, [(FoldKind::Imports, 4), (FoldKind::Code, 2), (FoldKind::Code, 2)]);
}
