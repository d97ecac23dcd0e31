//! What an editor is told of the keys of a `budget`.

use algal_analysis::Questions;
use algal_compiler::TextSize;

use crate::fixture::project;

#[test]
fn the_default_of_max_work_is_the_one_that_the_program_gets() {
    let cases = [
        (r#"generate "Help." using question"#, 1_000_000, "1,000,000 by default"),
        (r#"agent "Help." using question tools [search] max_turns 2"#, 20_000_000, "20,000,000 by default"),
    ];
    for (request, default, words) in cases {
        let text = format!(
            "record Found {{ hits: [text] }}
read tool search(query: text) -> Found from \"web.search.v1\"
program main(question: text) -> text {{ budget {{ max_agent_calls: 2, max_work: 5 }} return {request} }}"
        );
        let compiler = project(&text);
        let limits = compiler.typing("main.algal").unwrap().limits();
        assert_eq!(limits.iter().find(|limit| limit.name == "max_work").unwrap().default, default);
        let key = TextSize::of(&text[..text.find("max_work").unwrap()]);
        let doc = compiler.describe("main.algal", key).unwrap().doc.unwrap();
        assert!(doc.contains(words), "{doc}");
    }
}
