//! `algalc types`. The suites of the Python and Node packages check and call what it writes.

use std::fs;

use crate::sandbox::{Sandbox, files_under, pure, repository};

const LANGUAGES: [&str; 2] = ["python", "typescript"];

fn with_awkward() -> Sandbox {
    let (sandbox, folder) = (Sandbox::new(), repository().join("compiler/clients/awkward"));
    for file in files_under(&folder) {
        sandbox.write(file.strip_prefix(&folder).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    sandbox
}

fn signature_of(source: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", source);
    let client = sandbox.run("algalc types main.algal --lang typescript", 0).stdout;
    client.lines().find(|line| line.contains("sha256:")).unwrap().into()
}

#[test]
fn awkward_programs() {
    let sandbox = with_awkward();
    for program in ["bare.algal", "names.algal", "owners.dl", "shapes.algal", "twins.algal"] {
        for language in LANGUAGES {
            let client = sandbox.run(&format!("algalc types {program} --lang {language}"), 0).stdout;
            insta::assert_snapshot!(format!("{}_{language}", program.split('.').next().unwrap()), client);
        }
    }
}

#[test]
fn every_example_has_a_client() {
    let sandbox = Sandbox::with_examples();
    let mut clients = String::new();
    for file in files_under(&sandbox.path("examples")).iter().filter(|it| it.ends_with("main.algal")) {
        let program = file.strip_prefix(sandbox.path("")).unwrap().to_str().unwrap();
        let status = i32::from(program.contains("misspelt-name"));
        let [python, typescript] =
            LANGUAGES.map(|it| sandbox.run(&format!("algalc types {program} --lang {it}"), status).stdout);
        // The rest is alike in every client, and the awkward programs show it.
        let types = python
            .split("\n\nclass Program")
            .next()
            .into_iter()
            .chain(typescript.split("\nconst client").next());
        clients += &format!("==== {program}\n{}\n", types.collect::<String>());
    }
    insta::assert_snapshot!(clients);
}

#[test]
fn check_fails_for_a_client_that_is_missing_or_stale_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("programs/main.algal", pure("(a: text) -> text", "a"));
    sandbox.write("app/.keep", "");
    let write = "algalc types programs/main.algal --lang python --out app/client.py";
    let check = format!("{write} --check");
    assert!(sandbox.run(&check, 1).stderr.contains("app/client.py is missing"));
    assert!(!sandbox.path("app/client.py").exists());

    sandbox.run(write, 0);
    let client = sandbox.read("app/client.py");
    assert!(client.contains("\"../programs/main.algal\""), "{client}");
    sandbox.write("app/client.py", client.replace('\n', "\r\n"));
    sandbox.run(&check, 0);
    let mut elsewhere =
        sandbox.command("algalc types ../programs/main.algal --lang python --out client.py --check");
    assert!(elsewhere.current_dir(sandbox.path("app")).status().unwrap().success());

    sandbox.write("programs/main.algal", pure("(a: text, b: text) -> text", "a + b"));
    assert!(sandbox.run(&check, 1).stderr.contains("app/client.py is out of date"));
    assert!(!sandbox.read("app/client.py").contains("b: str"));
    sandbox.run(write, 0);
    sandbox.run(&check, 0);
}

#[test]
fn it_replaces_only_what_it_wrote() {
    let sandbox = with_awkward();
    sandbox.write("app.py", "print('mine')\n");
    let refusal = sandbox.run("algalc types bare.algal --lang python --out app.py", 2).stderr;
    assert!(refusal.contains("refusing to replace app.py"), "{refusal}");
    assert_eq!(sandbox.read("app.py"), "print('mine')\n");
    let refusal = sandbox.run("algalc types twins.algal --lang python --out billing/items.algal", 2).stderr;
    assert!(refusal.contains("also an input"), "{refusal}");
}

#[test]
fn it_needs_source_that_holds_a_program() {
    let sandbox = with_awkward();
    sandbox.run("algalc compile bare.algal --out bare.json", 0);
    assert!(sandbox.run("algalc types bare.json --lang python", 2).stderr.contains("is not source"));
    assert_eq!(sandbox.run("algalc types billing/items.algal --lang python", 1).stdout, "");
    assert!(sandbox.run("algalc types bare.algal --lang python --check", 2).stderr.contains("--out"));
}

#[test]
fn the_signature_changes_with_every_type_that_a_client_shows() {
    let results = [
        ("text", "\"a\""),
        ("text?", "\"a\""),
        ("text in [\"a\", \"b\"]", "\"a\""),
        ("text in [\"a\", \"c\"]", "\"a\""),
        ("json", "{ n: 1 }"),
        ("number", "1"),
        ("integer", "1"),
        ("[text]", "[]"),
        ("[number]", "[]"),
        ("R", "{ n: 1 }"),
        ("S", "{ n: 1 }"),
    ];
    let records = "record R { n: number }\nrecord S { n: number, m: text? }\n";
    let mut sources =
        results.map(|(ty, value)| records.to_owned() + &pure(&format!("() -> {ty}"), value)).to_vec();
    for fields in ["a: text", "a: text, b: json?", "a: text, c: json?", "a: text, description: text?"] {
        sources.push(format!("record R {{ {fields} }}\n{}", pure("(r: R) -> text", "r.a")));
        sources.push(format!("record R {{ {fields} }}\n{}", pure("() -> R", "{ a: \"a\" }")));
    }
    let signatures: Vec<String> = sources.iter().map(|source| signature_of(source)).collect();
    for (index, signature) in signatures.iter().enumerate() {
        let first = signatures.iter().position(|it| it == signature).unwrap();
        assert_eq!(first, index, "{}\n{}", sources[first], sources[index]);
    }
}
