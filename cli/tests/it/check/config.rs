//! `algal.toml`.

use super::*;

#[test]
fn every_command_takes_the_root_from_the_nearest_file() {
    let sandbox =
        with_files(&[("src/lib/a.algal", &importer("../util.algal")), ("src/util.algal", &clean())]);
    let commands =
        ["algalc check", "algalc compile", "algal check", "algal run", "algal pack", "algal digest"];
    for config in ["", "\u{feff}# Windows\r\nsource_root = \"src\"\r\n"] {
        sandbox.write("algal.toml", config);
        for command in commands {
            sandbox.run(&format!("{command} src/lib/a.algal"), 0);
        }
    }
    sandbox.run("algalc check src/lib", 0);
    sandbox.run("algalc check src/lib/a.algal --source-root src/lib", 1);
    sandbox.write("stray.algal", clean());
    cannot_run(&sandbox, "stray.algal", "outside the source root `src`");
    sandbox.write("src/lib/algal.toml", "");
    assert_eq!(found(&sandbox, "src", 1), ["src/lib/a.algal error import-path"]);
}

#[test]
fn strict_mode_is_for_algalc() {
    let reads_a_slug = costing(1).replace("using t0", "using t0 as slug").replace("return", "return \"/\" +");
    let sandbox = with_files(&[("a.algal", &reads_a_slug)]);
    sandbox.run("algalc compile a.algal", 0);
    sandbox.run("algalc compile a.algal --strict", 1);
    sandbox.run("algalc check --strict", 1);
    sandbox.write("algal.toml", "strict = true");
    sandbox.run("algalc compile a.algal", 1);
    sandbox.run("algalc check", 1);
    sandbox.run("algal compile a.algal", 0);
}

#[test]
fn lints_have_levels() {
    let sandbox = with_files(&[("a.algal", &untidy()), ("algal.toml", "lints.unused-parameter = 'deny'")]);
    assert_eq!(found(&sandbox, "", 1), ["a.algal error unused-parameter"]);
    sandbox.write("algal.toml", "lints.unused-parameter = 'allow'");
    assert_eq!(found(&sandbox, "--deny-warnings", 0), [""; 0]);
}

#[test]
fn an_excluded_file_counts_only_where_it_breaks_an_importer() {
    let with_unused = format!("record Spare {{ a: text }}\n{}", clean());
    let sandbox = with_files(&[
        ("algal.toml", r#"exclude = ["./vendor", "*.draft.algal", "!keep.draft.algal"]"#),
        ("main.algal", &importer("./vendor/a.algal")),
        ("vendor/a.algal", &with_unused),
        ("vendor/b.algal", &broken()),
        ("sub/x.draft.algal", &broken()),
        ("keep.draft.algal", &untidy()),
    ]);
    assert_eq!(found(&sandbox, "", 0), ["keep.draft.algal warning unused-parameter"]);
    assert_eq!(found(&sandbox, "vendor/a.algal", 0), ["vendor/a.algal warning unused-record"]);
    let misspelt = pure("() -> json", "1 === 1");
    sandbox.write("vendor/a.algal", &misspelt);
    assert_eq!(found(&sandbox, "main.algal --fix", 1), ["vendor/a.algal error unknown-character"]);
    sandbox.run("algalc check vendor/a.algal --fix", 0);
}

#[test]
fn a_mistake_is_located() {
    let sandbox = with_files(&[("app/a.algal", &clean())]);
    for (config, error) in [
        ("source-root = '.'", "1:1: unknown key `source-root`; did you mean `source_root`?"),
        ("\ncolour = 1", "2:1: unknown key `colour`; the keys are `source_root`, "),
        ("strict = 'yes'", "1:10: `strict` must be `true` or `false`"),
        ("strict = true\nstrict = true", "2:1: duplicate key"),
        ("source_root = 'a.algal'", "1:15: the source root `a.algal` is not a folder"),
        ("exclude = ['é', 2]", "1:17: `exclude` must be a list of strings"),
        ("exclude = ['a[']", "1:12: error parsing glob"),
        ("max_steps = 1", "1:1: `max_steps` belongs under `[ceilings]`"),
        ("[ceilings]\nsteps = 1", "2:1: unknown ceiling `steps`; did you mean `max_steps`?"),
        ("[ceilings.'a/*']\nmax_work = -1", "2:12: `max_work` must be a whole number"),
        ("[lints]\nstrict = true", "2:1: `strict` belongs above"),
        (
            "[lints]\nunused_import = 'deny'",
            "2:1: unknown lint `unused_import`; did you mean `unused-import`?",
        ),
        ("[lints]\nunused-import = 'error'", "2:17: `unused-import` must be \"allow\""),
        ("[lints]\nunknown-name = 'allow'", "2:1: `unknown-name` is always an error"),
        (&"#".repeat(70_000), "1:1: this file is larger"),
    ] {
        sandbox.write("app/algal.toml", config);
        let error = format!("app/algal.toml:{error}");
        cannot_run(&sandbox, "", &error);
        sandbox.refuses("algal run app/a.algal", "PARSE_FAILED", &[&error]);
    }
}

#[test]
fn the_example_in_the_manual_does_what_it_says() {
    let manual = include_str!("../../../../docs/ci.md");
    let config = manual.split_once("```toml\n").unwrap().1.split_once("```").unwrap().0;
    let sandbox = with_files(&[
        ("algal.toml", config),
        ("a.algal", &costing(9)),
        ("b.algal", &untidy()),
        ("batch/deep/c.algal", &costing(9)),
        ("vendor/d.algal", &broken()),
    ]);
    assert_eq!(found(&sandbox, "", 1), ["a.algal error over-ceiling"]);
}
