//! The mistakes that a folder can have as a whole.

use algal_application::{FILE_NAME, check_folder};

use crate::depot::Depot;

#[test]
fn each_mistake_is_reported_at_its_place() {
    let asking = r#"program look(file: text) -> [text] { budget { max_agent_calls: 1 } return generate "?" using file as [text] }"#;
    let pure = "program look(file: text) -> [text] { budget { max_agent_calls: 0 } return [file] }";
    for (file, old, new, marked, message) in [
        (FILE_NAME, "[goals.stocked]\nwhen", "[goals.stocked]\nwehn", "wehn", "did you mean `when`?"),
        (FILE_NAME, "name = \"depot\"", "", "", "it needs `name`"),
        (FILE_NAME, "[goals.stocked]", "[goals.north]", "north", "already the name of a probe"),
        (FILE_NAME, "[goals.stocked]", "[goals.Stocked]", "Stocked", "lower-case letters"),
        (FILE_NAME, "scopes = [\"north\"]", "scopes = [\"nroth\"]", "\"nroth\"", "did you mean `north`?"),
        (
            FILE_NAME,
            "[\"north\", \"south\"]",
            "[\"north\"]",
            "\"seen.dl\"",
            "the probe `south` gives, so add that",
        ),
        (FILE_NAME, "{ files = [\"bans.txt\"] }", "{}", "bans", "needs either `files`"),
        (FILE_NAME, "program = \"ship.algal\"", "", "ship", "needs `program`"),
        (
            FILE_NAME,
            "\"ship.algal\"",
            "\"../ship.algal\"",
            "\"../ship.algal\"",
            "in the application's folder",
        ),
        (FILE_NAME, "\"ship.algal\"", "\"skip.algal\"", "\"skip.algal\"", "does not exist"),
        (FILE_NAME, "\"banned.dl\"", "\"ship.algal\"", "\"ship.algal\"", "must be a `.dl` file"),
        (FILE_NAME, "file = \"bans.txt\"", "file = 7", "7", "`file`"),
        (FILE_NAME, "file = \"bans.txt\"", "file = \"bans.txt\", deep = true", "deep", "no parameter `deep`"),
        (FILE_NAME, "\"banned.algal\"", "\"look.algal\"", "\"look.algal\"", "a decoder may only compute"),
        (
            FILE_NAME,
            "banned = [\"item\"]",
            "banned = [\"name\"]",
            "\"banned.algal\"",
            "its columns are `name`",
        ),
        (FILE_NAME, "north = \"cases", "nobody = \"cases", "nobody", "unknown program `nobody`"),
        ("banned.algal", "-> Facts", "-> json", "\"banned.algal\"", "must declare its result as a record"),
        ("banned.dl", "banned(Item)", "baned(Item)", "\"banned.dl\"", "did you mean `banned`?"),
        (
            "banned.dl",
            "banned(Item)",
            "banned(Item, _)",
            "\"banned.dl\"",
            "with 2 terms, and it has 1 column",
        ),
        ("banned.dl", "banned(Item)", "shipped(Item)", "\"banned.dl\"", "which no probe or procedure gives"),
        ("seen.dl", "Item", "Thing", "\"ship.algal\"", "takes `item`, and is given only `thing`"),
        ("look.algal", crate::depot::LOOK, asking, "\"seen.dl\"", "that is a hypothesis"),
        ("look.algal", crate::depot::LOOK, pure, "\"look.algal\"", "observes nothing"),
        ("cases.jsonl", "\"holdout\"", "\"train\"", "\"cases.jsonl\"", "no case has the split `holdout`"),
        ("cases.jsonl", "=Jam oil", "=TEA", "\"cases.jsonl\"", "case `mixed` is held out"),
    ] {
        let depot = Depot::new();
        let found = check_folder(&depot.edit(file, old, new).path(""));
        let text = std::fs::read_to_string(depot.path(FILE_NAME)).unwrap();
        let is_it =
            |it: &algal::Diagnostic| it.message.contains(message) && text[it.location.range] == *marked;
        assert!(found.iter().any(is_it), "{message}: {found:#?}");
    }
}

#[test]
fn a_mistake_in_a_program_is_reported_there_and_once() {
    let depot = Depot::new();
    let found = check_folder(&depot.edit("look.algal", "page.words", "page.wrods").path(""));
    assert_eq!(Vec::from_iter(found.iter().map(|it| &*it.location.source)), ["look.algal"]);
}

#[test]
fn files_as_other_editors_save_them_give_the_same_application() {
    let depot = Depot::new();
    for name in [FILE_NAME, "look.algal", "seen.dl", "cases.jsonl"] {
        let text = std::fs::read_to_string(depot.path(name)).unwrap();
        depot.write(name, &format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")));
    }
    depot.edit(FILE_NAME, "\"ship.algal\"", "'.\\ship.algal'").start().run();
    assert_eq!(depot.calls("send"), ["tea"]);
    assert_eq!(depot.application().differences(depot.account().revision).unwrap(), []);
}
