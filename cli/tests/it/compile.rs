//! Compiling to files, and taking a program in each of its forms.

use std::fs;

use algal_contract::{json, value};

use crate::sandbox::{INBOX, INBOX_RUN, Sandbox, at, pure};

#[test]
fn both_binaries_write_the_same_files() {
    let sandbox = Sandbox::with_examples();
    let written = ["algal", "algalc"].map(|binary| {
        let line = format!("{binary} compile {INBOX} --out m.json --source-map s.json --bundle-out b.json");
        assert_eq!(sandbox.run(&line, 0).stdout, "");
        ["m.json", "s.json", "b.json"].map(|name| sandbox.read(name))
    });
    assert_eq!(written[0], written[1]);
    let [manifest, map, bundle] = &written[0];
    assert_eq!(*manifest, sandbox.run(&format!("algalc compile {INBOX}"), 0).stdout);
    assert_eq!(*bundle, sandbox.run(&format!("algal pack {INBOX}"), 0).stdout);
    assert_eq!(
        at(&json::parse(map).unwrap(), "manifestDigest"),
        json::parse(manifest).unwrap().digest().into()
    );
}

#[test]
fn source_manifest_and_bundle_are_one_program() {
    let sandbox = Sandbox::with_examples();
    sandbox.run(&format!("algal compile {INBOX} --out m.json --bundle-out b.json"), 0);
    // Only source has names.
    let responses = "examples/inbox/responses.json";
    sandbox.write(responses, sandbox.read(responses).replace("draft.body", "b1-body"));
    let same_as_source = |form: &str| {
        for command in [&*format!("run {INBOX_RUN}"), &format!("explain {INBOX}"), &format!("digest {INBOX}")]
        {
            let [source, other] =
                [INBOX, form].map(|form| sandbox.run(&format!("algal {}", command.replace(INBOX, form)), 0));
            assert_eq!(source.stdout, other.stdout);
        }
    };
    same_as_source("b.json");
    sandbox.run("algalc check b.json", 0);
    sandbox.refuses("algal check m.json", "STORE_MISS", &["m.json"]);
    sandbox.run("algal unpack b.json", 0);
    same_as_source("m.json");
}

#[test]
fn check_reports_the_inferred_bounds() {
    let report = Sandbox::with_examples().run(&format!("algal check {INBOX} --strict"), 0).json();
    let source = value!({ "entry": "main.algal", "files": 2, "maxAgentCalls": 4, "requiredDepth": 1 });
    assert_eq!(at(&report, "source"), source);
}

#[test]
fn an_output_never_replaces_an_input_or_another_output() {
    let sandbox = Sandbox::with_examples();
    let import = "examples/inbox/draft.algal";
    let before = [INBOX, import].map(|name| sandbox.read(name));
    fs::hard_link(sandbox.path(import), sandbox.path("hard.json")).unwrap();
    let mut inputs = vec![INBOX, import, "examples/../examples/inbox/main.algal", "hard.json"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(INBOX, sandbox.path("soft.json")).unwrap();
        inputs.push("soft.json");
    }
    for input in inputs {
        sandbox.refuses(
            &format!("algal compile {INBOX} --out m.json --bundle-out {input}"),
            "PARSE_FAILED",
            &["an input"],
        );
    }
    sandbox.refuses(
        &format!("algal compile {INBOX} --out m.json --source-map ./m.json"),
        "PARSE_FAILED",
        &["another output"],
    );
    sandbox.refuses(
        &format!("algal compile {INBOX} --out m.json --source-map no/s.json"),
        "IO_FAILED",
        &["no/s.json"],
    );
    assert_eq!([INBOX, import].map(|name| sandbox.read(name)), before);
    assert!(!sandbox.path("m.json").exists());
}

#[test]
fn an_output_is_replaced_whole_or_not_at_all() {
    let sandbox = Sandbox::new();
    sandbox.write("m.json", "old");
    let held_open = fs::File::open(sandbox.path("m.json")).unwrap();
    sandbox.write("main.algal", pure("() -> json", "nothing"));
    sandbox.run("algalc compile main.algal --out m.json", 1);
    assert_eq!(sandbox.read("m.json"), "old");
    sandbox.write("main.algal", pure("() -> json", "1"));
    sandbox.run("algalc compile main.algal --out m.json", 0);
    sandbox.run("algal check m.json", 0);
    assert_eq!(std::io::read_to_string(held_open).unwrap(), "old");
}

#[test]
fn files_as_editors_save_them_work_like_clean_ones() {
    let sandbox = Sandbox::with_examples();
    let clean = sandbox.run(&format!("algal run {INBOX_RUN}"), 0).stdout;
    for name in ["main.algal", "draft.algal", "args.json", "responses.json"]
        .map(|name| format!("examples/inbox/{name}"))
    {
        sandbox.write(&name, format!("\u{feff}{}", sandbox.read(&name).trim_end().replace('\n', "\r\n")));
    }
    assert_eq!(sandbox.run(&format!("algal run {INBOX_RUN}"), 0).stdout, clean);
}
