//! `std/` imports, from files in memory.

use algal_compiler::{Code, Compiler, Dialect, Level, Settings, import_path};

const COUNT: &str = "std/data/count.algal";

fn caller(path: &str) -> String {
    format!(
        "import count from \"{path}\"\n\
         program main(values: [json]) -> json {{ budget {{ max_agent_calls: 0 }} return call count using {{ values: values }} }}"
    )
}

fn project(path: &str) -> Compiler {
    Compiler::new(vec![("app/main.algal", caller(path))])
}

#[test]
fn a_library_program_is_an_ordinary_child_under_its_own_key() {
    let compiler = project(COUNT);
    let program = compiler.compile("app/main.algal", Dialect::Extended).program.unwrap();
    assert_eq!(program.files, ["app/main.algal", "std:data/count.algal"]);
    assert_eq!(program.bounds.depth, 1);
    assert_eq!(
        compiler.source_map("std:data/count.algal").unwrap().manifest_digest,
        program.modules[0].digest()
    );
    assert_eq!(compiler.keys(), ["app/main.algal"], "there is nothing to watch in the library");
}

#[test]
fn project_files_and_the_library_never_stand_in_for_each_other() {
    let own = "program count(values: [json]) -> json { budget { max_agent_calls: 0 } return values }";
    let vote =
        "import vote from \"std/judge/majority_vote.algal\"\n".to_owned() + &caller("./std/data/count.algal");
    let files =
        [("main.algal", &*vote), (COUNT, own), ("data/count.algal", own), ("std:data/count.algal", "!")];
    let program = Compiler::new(files.map(|(key, text)| (key, text.to_owned())).to_vec())
        .compile("main.algal", Dialect::Extended)
        .program
        .unwrap();
    assert_eq!(program.files, ["main.algal", "std:judge/majority_vote.algal", "std:data/count.algal", COUNT]);
}

#[test]
fn an_unknown_path_is_an_error_at_the_import_with_a_way_out() {
    const MEANT: &str = "did you mean \"std/data/count.algal\"?";
    for (path, help, certain) in [
        ("std/data/cuont.algal", MEANT, Some(false)),
        ("std/data/count", MEANT, Some(true)),
        ("std:data/count.algal", MEANT, Some(true)),
        ("std/count.algal", MEANT, Some(false)),
        ("std/list/counts.algal", MEANT, Some(false)),
        ("std/data/../data/count.algal", MEANT, Some(false)),
        ("std/text/shout.algal", "`std/text` has `chunk_lines` and `first_words`", None),
        ("std/../main.algal", "its areas are `application`, `data`, `judge`, ", None),
        ("std/", "its areas are ", None),
    ] {
        let diagnostics = project(path).compile("app/main.algal", Dialect::Extended).diagnostics;
        let [error] = &diagnostics[..] else { panic!("{path}: {diagnostics:#?}") };
        assert_eq!(
            (error.code, &caller(path)[error.location.range]),
            (Code::ImportPath, &*format!("\"{path}\""))
        );
        assert!(error.help.as_ref().unwrap().starts_with(help), "{path}: {:?}", error.help);
        assert_eq!(error.fixes.first().map(|fix| fix.certain), certain, "{path}");
    }
}

#[test]
fn a_name_that_the_library_has_is_said_to_be_there() {
    for value in ["call group_by using {}", "group_by([])"] {
        let text = format!("program main() -> json {{ budget {{ max_agent_calls: 0 }} return {value} }}");
        let found = Compiler::new(vec![("main.algal", text)]).compile("main.algal", Dialect::Extended);
        let help = found.diagnostics[0].help.as_deref().unwrap();
        assert!(help.contains("`import group_by from \"std/data/group_by.algal\"`"), "{help}");
    }
}

#[test]
fn strict_mode_refuses_the_import_alone() {
    let diagnostics = project(COUNT).compile("app/main.algal", Dialect::Strict).diagnostics;
    let found: Vec<_> =
        diagnostics.iter().map(|found| (found.code, found.location.source.as_str())).collect();
    assert_eq!(found, [(Code::Extension, "app/main.algal")]);
}

#[test]
fn the_library_gets_no_lints_even_where_a_copy_would() {
    let program = algal_stdlib::find("std:write/summarise_parts.algal").unwrap();
    let settings = Settings { levels: [(Code::WorkMayRunOut, Level::Deny)].into(), ..Settings::default() };
    let compiler = Compiler::new(vec![("copy.algal", program.text())]);
    assert_eq!(compiler.check("copy.algal", &settings).diagnostics.len(), 1);
    assert!(compiler.check(program.key(), &settings).diagnostics.is_empty());
}

#[test]
fn library_programs_count_toward_the_limit_on_files() {
    let imports = algal_stdlib::PROGRAMS.iter().take(16).enumerate();
    let imports: String =
        imports.map(|(n, each)| format!("import p{n} from \"{}\"\n", each.import_path())).collect();
    let text = imports + "program main() -> json { budget { max_agent_calls: 0 } return 1 }";
    let diagnostics =
        Compiler::new(vec![("main.algal", text)]).compile("main.algal", Dialect::Extended).diagnostics;
    assert_eq!(diagnostics.iter().map(|found| found.code).collect::<Vec<_>>(), [Code::ProjectLimit]);
}

#[test]
fn paths_to_the_library_are_spelled_as_imports() {
    assert_eq!(import_path("app/main.algal", "std:data/count.algal"), COUNT);
    assert_eq!(import_path("std:judge/score.algal", "std:data/count.algal"), "../data/count.algal");
}

#[test]
fn a_field_that_no_record_has_is_refused_and_the_program_keeps_its_digest() {
    let refusals = |name: &str, arguments: &str| {
        let source = format!(
            "import it from \"std/data/{name}.algal\"\n\
             record Page {{ url: text, title: text? }}\n\
             program main(pages: [Page], loose: json, key: text) -> json {{\n\
               budget {{ max_agent_calls: 0 }}\n\
               return call it using {{ {arguments} }}\n\
             }}"
        );
        let compiler = Compiler::new(vec![("main.algal", source)]);
        let compiled = compiler.check("main.algal", &Settings::default());
        assert!(compiled.program.is_some(), "old receipts verify against it: {:#?}", compiled.diagnostics);
        let found = compiled.diagnostics.iter().filter(|it| it.code == Code::UnknownField);
        found.map(|it| it.message.clone()).collect::<Vec<_>>()
    };
    for (name, others) in [
        ("unique_by", ""),
        ("group_by", ""),
        ("top_k", "k: 1"),
        ("lookup", "value: 1"),
        ("merge_updates", "updates: loose"),
    ] {
        let found = refusals(name, &format!("items: pages, field: \"ulr\", {others}"));
        assert_eq!(found, ["no record in `items` has a field `ulr`"], "{name}");
    }
    let found = refusals("merge_updates", "items: pages, updates: [{ link: \"a\" }], field: \"url\"");
    assert_eq!(found, ["no record in `updates` has a field `url`"]);
    for may_have_it in [
        "items: pages, field: \"title\"",
        "items: pages, field: key",
        "items: loose, field: \"other\"",
        "items: [], field: \"other\"",
        "items: concat(pages, [loose]), field: \"other\"",
        "items: [{ a: 1 }, { b: 2 }], field: \"b\"",
    ] {
        assert_eq!(refusals("unique_by", may_have_it), [""; 0], "{may_have_it}");
    }
}
