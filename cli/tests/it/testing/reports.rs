//! Selecting tests, exit statuses and formats.

use super::*;

fn suite() -> Sandbox {
    let test = |title: &str, expected: &str| {
        format!(
            "test \"{title}\" using {{ article: \"\" }} {{ answer draft with \"a\" expect result == \"{expected}\" }}\n"
        )
    };
    with_files(&[("main.algal", &[TITLE, &test("one", "a"), &test("one <more> & \\u001b[2J", "b")].concat())])
}

#[test]
fn a_filter_is_a_part_of_a_title_or_all_of_it() {
    let sandbox = suite();
    assert!(sandbox.run("algalc test --filter one", 1).stdout.ends_with("2 tests: 1 passed, 1 failed\n"));
    assert!(
        sandbox.run("algalc test --filter one --exact", 0).stdout.ends_with("1 passed; 1 filtered out\n")
    );
    sandbox.refuses("algalc test --filter two --format json", "INPUT_MISSING", &["2 tests", "`two`"]);
}

#[test]
fn having_nothing_to_run_is_no_success() {
    with_files(&[("main.algal", TITLE)]).refuses(
        "algalc test --format json",
        "INPUT_MISSING",
        &["no tests in 1 file"],
    );
    Sandbox::new().run("algalc test", 2);
    Sandbox::new().run("algalc test absent.algal", 2);
}

#[test]
fn a_file_with_errors_fails_and_the_others_still_run() {
    let sandbox = suite();
    sandbox.write("broken.algal", TITLE.replace("trim(draft)", "darft"));
    let ran = sandbox.run("algalc test --filter one --exact", 1);
    assert!(ran.stderr.contains("error[unknown-name]"));
    assert!(ran.stdout.ends_with("1 passed; 1 filtered out; 1 file did not compile\n"));
    let report = sandbox.run("algalc test --filter one --exact --format json", 1).json();
    assert_eq!(
        (at(&report, "ok"), text_at(&report, "diagnostics.0.code")),
        (false.into(), "unknown-name".into())
    );
}

#[test]
fn junit_is_well_formed_and_titles_stay_text() {
    let sandbox = suite();
    sandbox.write("broken.algal", "program");
    assert!(!sandbox.run("algalc test", 1).stdout.contains('\x1b'));
    let xml = sandbox.run("algalc test --format junit", 1).stdout;
    assert!(xml.contains(r#"<testsuites name="algalc test" tests="3" failures="1" errors="1">"#), "{xml}");
    assert!(xml.contains("name=\"one &lt;more&gt; &amp; ␛[2J\""), "{xml}");
    let mut reader = quick_xml::Reader::from_str(&xml);
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
    sandbox.run("algalc check --format junit", 2);
    sandbox.run("algalc test --format sarif", 2);
}

#[test]
fn many_files_are_reported_in_order() {
    let sandbox = Sandbox::new();
    let names: Vec<String> = (100..200).map(|number| format!("p{number}.algal")).collect();
    names.iter().for_each(|name| sandbox.write(name, titled("answer draft with \"a\"")));
    let report = sandbox.run("algalc test --format json", 0).json();
    assert_eq!(
        list_at(&report, "tests").iter().map(|test| text_at(test, "source")).collect::<Vec<_>>(),
        names
    );
}
