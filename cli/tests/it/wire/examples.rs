//! The examples in `spec/wire` are what the product reads and writes.

use std::fs;

use algal_contract::{Digest, Manifest, Value, json};

use crate::sandbox::{Sandbox, at, files_under, repository, text_at};

struct Page(String);

impl Page {
    fn read(name: &str) -> Page {
        Page(fs::read_to_string(repository().join("spec/wire").join(name)).unwrap())
    }

    fn blocks(&self, language: &str) -> Vec<&str> {
        let fenced = self.0.split("\n```").skip(1).step_by(2);
        fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
    }

    /// The text of each example of one contract. Asking for a count means that a new one cannot go unchecked.
    #[track_caller]
    fn examples<const N: usize>(&self, contract: &str) -> [&str; N] {
        let mut blocks = self.blocks("json");
        blocks.retain(|block| parse(block).get("contract").and_then(Value::as_str) == Some(contract));
        blocks.try_into().unwrap()
    }

    /// The code span that follows these words.
    #[track_caller]
    fn code_after(&self, words: &str) -> &str {
        self.0.split_once(words).unwrap().1.split('`').nth(1).unwrap()
    }

    fn digests(&self) -> Vec<Digest> {
        let starts = self.0.match_indices("sha256:");
        starts.filter_map(|(start, _)| Digest::parse(self.0.get(start..start + 71)?)).collect()
    }
}

#[track_caller]
fn parse(text: &str) -> Value {
    json::parse(text).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

#[test]
fn the_table_of_digests_is_true() {
    let page = Page::read("values.md");
    let digests = page.0.lines().filter_map(|line| match line.split('`').collect::<Vec<_>>()[..] {
        ["| value ", text, ..] => Some(parse(text).digest()),
        ["| text ", text, ..] => Some(Digest::of_bytes(text.as_bytes())),
        _ => None,
    });
    assert_eq!(digests.collect::<Vec<_>>(), page.digests());
    assert!(!page.digests().is_empty());
}

#[test]
fn the_manifest_has_the_normal_form_and_digest_shown() {
    let page = Page::read("manifest.md");
    let [written, normal] = page.examples("algal.organism.v1");
    let manifest = Manifest::parse(&parse(written)).unwrap();
    assert_eq!(manifest.to_value().canonical(), normal);
    assert_eq!(page.digests(), [manifest.digest()]);
}

#[test]
fn the_run_makes_the_request_and_receipt_shown() {
    let page = Page::read("runs.md");
    let [[manifest], [request], [receipt]] =
        ["algal.organism.v1", "algal.effect.v1", "algal.run.v1"].map(|contract| page.examples(contract));
    let sandbox = Sandbox::new();
    sandbox.write("hello.json", manifest);
    sandbox.write("args.json", page.code_after("run with the arguments"));
    sandbox.write("responses.json", page.code_after("with the responses"));
    let ran = sandbox.run("algal run hello.json --args args.json --responses responses.json", 0).json();
    assert_eq!(ran, parse(receipt));
    let requested = text_at(&ran, "effects.0.requestDigest");
    assert_eq!(parse(request).digest().to_string(), requested);
    assert_eq!(page.code_after("**request digest**"), requested);
}

#[test]
fn the_reports_are_those_of_the_program_shown() {
    let page = Page::read("reports.md");
    let [[map], [error], [diagnosis]] =
        ["algal.source-map.v1", "algal.source-error.v1", "algal.source-diagnostics.v1"]
            .map(|contract| page.examples(contract).map(parse));
    let source = format!("{}\n", page.blocks("algal")[0]);
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", &source);
    sandbox.write("bad.algal", source.replace("1 / n", "1 / m"));

    sandbox.run(page.code_after("One map describes one file."), 0);
    assert_eq!(parse(&sandbox.read("map.json")), map);
    assert_eq!(at(&sandbox.refuses("algal check bad.algal", "PARSE_FAILED", &[]), "diagnostic"), error);
    sandbox.write("run.json", sandbox.run(page.code_after("For the receipt of"), 1).stdout);
    assert_eq!(sandbox.run("algal diagnose run.json --source main.algal", 0).json(), diagnosis);
}

#[test]
fn every_json_example_is_json_and_every_manifest_is_admitted() {
    let sandbox = Sandbox::new();
    let mut manifests = 0;
    for file in files_under(&repository().join("spec/wire")) {
        for block in Page(fs::read_to_string(file).unwrap()).blocks("json") {
            if parse(block).get("contract").and_then(Value::as_str) == Some("algal.organism.v1") {
                sandbox.write("example.json", block);
                sandbox.run("algal check example.json", 0);
                manifests += 1;
            }
        }
    }
    assert!(manifests > 0);
}
