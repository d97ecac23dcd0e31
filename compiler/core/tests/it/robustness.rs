//! Broken and hostile source gives diagnostics, quickly and without a panic.

use algal_compiler::{Compiler, Dialect};

use crate::fixture::{compile, entries, errors, read, repository};

/// Each example as its files, `main.algal` first.
fn examples() -> Vec<Vec<(String, String)>> {
    let folders =
        entries(&repository("examples")).into_iter().filter(|path| path.join("main.algal").is_file());
    let files = |folder| {
        let sources =
            entries(folder).into_iter().filter(|path| path.extension().is_some_and(|end| end == "algal"));
        let mut files: Vec<_> = sources
            .map(|path| (path.file_name().unwrap().to_str().unwrap().to_owned(), read(&path)))
            .collect();
        files.sort_by_key(|(key, _): &(String, String)| key != "main.algal");
        files
    };
    folders.collect::<Vec<_>>().iter().map(|folder| files(folder)).collect()
}

fn assert_sound(files: Vec<(String, String)>) {
    let compiler = Compiler::new(files.clone());
    let compilation = compiler.compile(&files[0].0, Dialect::Extended);
    assert_ne!(
        compilation.program.is_some(),
        compilation.diagnostics.iter().any(|each| each.is_error()),
        "{files:#?}"
    );
    for diagnostic in &compilation.diagnostics {
        let text = compiler.text(&diagnostic.location.source).unwrap();
        let edits = diagnostic.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.range);
        for range in edits.chain([diagnostic.location.range]) {
            assert!(text.get(std::ops::Range::<usize>::from(range)).is_some(), "{diagnostic:#?} in {text}");
        }
        assert_ne!(diagnostic.code.as_str(), "invalid-manifest", "{diagnostic:#?} in {text}");
    }
}

#[test]
fn every_prefix_of_every_example_is_analysed() {
    for files in examples() {
        for (index, (_, text)) in files.iter().enumerate() {
            for (end, _) in text.char_indices() {
                let mut files = files.clone();
                files[index].1.truncate(end);
                assert_sound(files);
            }
        }
    }
}

#[test]
fn examples_with_words_moved_about_are_analysed() {
    let mut random = fastrand::Rng::with_seed(7);
    for files in examples() {
        for _ in 0..300 {
            let mut files = files.clone();
            let text = &mut random.choice(&mut files).unwrap().1;
            let mut words: Vec<&str> =
                text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
            for _ in 0..random.usize(1..4) {
                let (from, to) = (random.usize(..words.len()), random.usize(..words.len()));
                words[to] = if random.bool() { words[from] } else { "" };
            }
            *text = words.concat();
            assert_sound(files);
        }
    }
}

#[test]
fn five_separate_mistakes_give_five_errors() {
    let found = errors(
        r#"import helper from "./helper.algal"
        record Mail { body: text, size: int }
        program main(mail: Mail) -> json {
          budget { max_agent_calls: 1, max_step: 9 }
          let a = mail.bdy
          let b = call helper using { note: a, size: mail.size }
          let c = [a b]
          return { a: a + 1, c: c }
        }
//- helper.algal
        program helper(note: text, size: json) -> text { budget { max_agent_calls: 0 } return nte }"#,
    );
    assert_eq!(
        found,
        [
            "unknown-type int",
            "invalid-budget max_step",
            "missing-syntax b",
            "unknown-name nte",
            "unknown-field bdy"
        ]
    );
}

#[test]
fn types_that_share_their_parts_do_not_take_exponential_time() {
    let wide = |part: String| vec![part; 60].join(", ");
    let lists: String = (1..7).map(|n| format!("let l{n} = [{}]\n", wide(format!("l{}", n - 1)))).collect();
    let fields =
        |n: usize| (0..16).map(|field| format!("f{field}: r{}", n - 1)).collect::<Vec<_>>().join(", ");
    let records: String = (1..16).map(|n| format!("let r{n} = {{ {} }}\n", fields(n))).collect();
    let text = format!(
        "program main(l0: text, r0: json) -> [[[[[[text]]]]]] {{ budget {{ max_agent_calls: 0 }}
         {lists} {records} let last = fold over a, x in l6 from r15 using r15 return l6 }}"
    );
    assert!(compile(&text).program.is_some());
}

#[test]
fn a_vast_expansion_is_refused_without_being_expanded() {
    let file = |n: usize| {
        let calls: String = (0..24).map(|call| format!("let c{call} = call next using {{}}\n")).collect();
        let (import, calls) = if n < 8 {
            (format!("import next from \"./f{}.algal\"", n + 1), calls)
        } else {
            Default::default()
        };
        format!(
            "{import}\nprogram f() -> json {{ budget {{ max_agent_calls: 0, max_depth: 8 }}\n{calls} return 1 }}"
        )
    };
    let text = (1..9).fold(file(0), |text, n| format!("{text}\n//- f{n}.algal\n{}", file(n)));
    assert_eq!(errors(&text), ["expansion-too-large call next using {}"]);
}

/// `count` copies of `part`, with `#` counting, joined by commas.
fn copies(part: &str, count: usize) -> String {
    (0..count).map(|number| part.replace('#', &number.to_string())).collect::<Vec<_>>().join(", ")
}

fn program(parameters: &str, body: &str) -> String {
    format!("program main({parameters}) -> json {{ budget {{ max_agent_calls: 1 }}\n{body} }}")
}

#[test]
fn a_file_reports_its_first_hundred_errors_with_a_few_labels_each() {
    let record = format!("record R {{ {} }}\n", copies("f#: json", 32));
    let lets: String = (0..3).map(|n| format!("let x{n}: [R] = [{}]\n", copies("{}", 64))).collect();
    let found = compile(&(record + &program("", &format!("{lets} return 1")))).diagnostics;
    assert_eq!((found.len(), found[0].labels.len()), (100, 8));

    let lets: String = (0..3).map(|n| format!("let x{n} = [{}]\n", copies(&format!("u{n}_#"), 64))).collect();
    let found = errors(&program("", &format!("{lets} return 1")));
    assert_eq!((found.len(), found[0].as_str()), (100, "unknown-name u0_0"));
}

#[test]
fn a_type_or_signature_past_its_limit_is_one_error() {
    let uses = "return [match k {}, match k {}]";
    let texts = [
        program(&format!("k: text in [{}]", copies("\"a#\"", 257)), uses),
        program(
            "",
            &format!(
                "let d = decide \"Q?\" using 1 as choice {{ {} }} let k = d.value {uses}",
                copies("a#: \"\"", 257)
            ),
        ),
        format!("record R {{ {} }}\n", copies("f#: json", 33)) + &program("", "let r: R = {} return r"),
        format!("record R {{ a: json }}\nread tool t({}) -> R from \"t\"\n", copies("p#: json", 17))
            + &program("", "return call t using {}"),
        format!(
            "import f from \"./f.algal\"\n{}\n//- f.algal\n{}",
            program("", "return call f using {}"),
            program(&copies("p#: json", 17), "return 1")
        ),
    ];
    for text in texts {
        let found = errors(&text);
        assert!(matches!(&found[..], [only] if only.starts_with("source-limit")), "{found:?}");
    }
}

#[test]
fn a_vast_misspelt_label_gets_its_suggestion() {
    let name = "ab".repeat(15_000);
    let text =
        program(&format!("k: text in [\"x{name}\"]"), &format!("return match k {{ \"y{name}\" => 1 }}"));
    let found = compile(&text).diagnostics;
    assert_eq!(found.last().unwrap().fixes[0].edits[0].text, format!("\"x{name}\""));
}
