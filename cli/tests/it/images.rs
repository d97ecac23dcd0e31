//! Arguments that are read from files, and the life of an image's bytes.

use std::fs;

use algal::Image;
use algal_contract::{Value, value};

use crate::sandbox::{Sandbox, at, pure, text_at};

pub(crate) const PNG: &[u8] = b"\x89PNG\r\n\x1a\n a scan";
pub(crate) const PDF: &[u8] = b"%PDF-1.7 a letter";

const LOOK: &str = r#"program look(photo: image) -> text {
  budget { max_agent_calls: 2 }
  let approved = approve "Read it?" using photo
  return if approved { generate "Read it." using photo } else { "no" }
}"#;
/// Copies the file of the request's one image to `seen`.
const COPY: &str =
    r#"path=$(sed 's/.*"images":{"[^"]*":"\([^"]*\)".*/\1/'); echo "$path" > path; cp "$path" seen"#;

pub(crate) fn image(bytes: &[u8]) -> Value {
    Image::of_bytes(bytes).unwrap().into()
}

fn project(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", source);
    sandbox.write("scan.png", PNG);
    sandbox.write("letter.jpg", PDF);
    sandbox.write("algal.toml", "[executors.eye]\ncommand = 'sh eye.sh'\n");
    sandbox.write("eye.sh", format!("{COPY}; echo '\"read\"'"));
    sandbox
}

fn echo(ty: &str) -> Sandbox {
    project(&format!(
        "record Page {{ note: text, scan: image? }}\n{}",
        pure(&format!("(x: {ty}) -> json"), "{ x }")
    ))
}

#[track_caller]
fn given(sandbox: &Sandbox, flags: &str) -> Value {
    at(&sandbox.run(&format!("algal run main.algal {flags}"), 0).json(), "args.input.x")
}

fn is_stored(sandbox: &Sandbox, bytes: &[u8]) -> bool {
    at(&sandbox.run(&format!("algal store has {}", text_at(&image(bytes), "image")), 0).json(), "ok")
        == true.into()
}

#[test]
fn an_image_is_known_by_its_content_wherever_its_type_stands() {
    assert_eq!(text_at(&given(&echo("image"), "--arg x=@letter.jpg"), "media_type"), "application/pdf");
    assert_eq!(given(&echo("image?"), "--arg x=@scan.png"), image(PNG));
    assert_eq!(given(&echo("image?"), "--arg x=null"), Value::Null);
    assert_eq!(
        given(&echo("[image]"), "--arg x=@scan.png --arg x=@letter.jpg"),
        value!([image(PNG), image(PDF)])
    );
    let (sandbox, pages) = (echo("[Page]"), r#"[{"note":"@scan.png","scan":"@scan.png"}]"#);
    assert_eq!(
        given(&sandbox, &format!("--arg-json x={pages}")),
        value!([{ "note": "@scan.png", "scan": image(PNG) }])
    );
    sandbox.write("case/scan.png", PDF);
    sandbox.write("case/pages.json", pages);
    sandbox.write("case/args.json", format!(r#"{{"x":{pages}}}"#));
    for flags in ["--args case/args.json", "--arg x=@case/pages.json", "--arg-json x=@case/pages.json"] {
        assert_eq!(at(&given(&sandbox, flags), "0.scan"), image(PDF));
    }
}

#[test]
fn a_file_of_arguments_reaches_only_its_own_folder() {
    let sandbox = echo("image");
    sandbox.write("case/args.json", r#"{"x":"@../scan.png"}"#);
    sandbox.refuses(
        "algal run main.algal --args case/args.json",
        "PARSE_FAILED",
        &["in or below its folder"],
    );
    assert!(!is_stored(&sandbox, PNG));
}

#[test]
fn other_types_read_the_text_of_a_file() {
    for (ty, content, wanted) in [
        ("text", "\u{feff}two\r\nlines\n", value!("two\r\nlines\n")),
        ("text", "Why %PDF?", value!("Why %PDF?")),
        ("integer", "42\n", value!(42)),
        (r#"text in ["a", "b"]"#, "b\n", value!("b")),
        ("json", "[1]\n", value!([1])),
        ("json", "prose", value!("prose")),
    ] {
        let sandbox = echo(ty);
        sandbox.write("file", content);
        assert_eq!(given(&sandbox, "--arg x=@file"), wanted);
        assert!(!sandbox.path(".algal").exists());
    }
    assert_eq!(given(&echo("text"), "--arg x=@@ada"), value!("@ada"));
}

#[test]
fn a_file_that_does_not_suit_is_named() {
    let long = vec![b'a'; 256 << 10];
    for (ty, content, code, words) in [
        ("text", PNG, "PARSE_FAILED", "not text, but image/png"),
        ("text", PDF, "PARSE_FAILED", "not text, but application/pdf"),
        ("text", b"\xff\xfea\0", "PARSE_FAILED", "UTF-16"),
        ("text", b"caf\xe9", "PARSE_FAILED", "from byte 3"),
        ("text", &long, "BUDGET_EXHAUSTED", "at most 262144"),
        ("image", b"GIF89a", "TYPE_MISMATCH", "but image/gif"),
        ("image", b"", "TYPE_MISMATCH", "not a PNG"),
    ] {
        let sandbox = echo(ty);
        sandbox.write("odd", content);
        sandbox.refuses("algal run main.algal --arg x=@odd", code, &["--arg x: odd: ", words]);
    }
    echo("text").refuses("algal run main.algal --arg x=@ada", "PARSE_FAILED", &["no file `ada`", "@@"]);
    let sandbox = echo("image");
    sandbox.refuses("algal run main.algal --arg x=scan.png", "PARSE_FAILED", &["x=@scan.png"]);
    fs::File::create(sandbox.path("huge")).unwrap().set_len((64 << 20) + 1).unwrap();
    sandbox.refuses("algal run main.algal --arg x=@huge", "BUDGET_EXHAUSTED", &["huge", "64 MiB"]);
}

#[test]
fn a_process_keeps_its_image_until_it_is_pruned() {
    let sandbox = project(LOOK);
    let started = sandbox.run("algal process start p main.algal --arg photo=@scan.png", 0).json();
    fs::remove_file(sandbox.path("scan.png")).unwrap();
    sandbox.run("algal store gc --images", 0);
    sandbox.run("algal store backup copy", 0);
    let approve = format!("algal process approve p --proposal {}", text_at(&started, "pending.proposal"));
    for store in [" --dir copy", ""] {
        sandbox.run(&format!("{approve}{store}"), 0);
        assert_eq!(fs::read(sandbox.path("seen")).unwrap(), PNG);
        fs::remove_file(sandbox.path("seen")).unwrap();
    }
    assert!(!fs::exists(sandbox.read("path").trim()).unwrap());
    sandbox.run("algal process export p --out evidence.json", 0);
    sandbox.run("algal process prune --status complete", 0);
    assert!(!is_stored(&sandbox, PNG));
    sandbox.run("algal process verify-evidence evidence.json", 0);
}

#[test]
fn a_suspended_run_finds_its_image_and_verifies_without_it() {
    let sandbox =
        project(&pure("(photo: image) -> text", r#"generate "Read." using photo"#).replace(": 0", ": 1"));
    sandbox.write("eye.sh", format!("[ -e paused.json ] || exit 75; {}", sandbox.read("eye.sh")));
    let paused = sandbox.run("algal run main.algal --arg photo=@scan.png", 1);
    sandbox.write("paused.json", paused.stdout);
    sandbox.run("algal process start p main.algal --arg photo=@scan.png", 0);
    sandbox.run("algal process prune --status complete", 0);
    sandbox.write("run.json", sandbox.run("algal resume paused.json main.algal", 0).stdout);
    assert_eq!(at(&sandbox.run("algal store gc --images", 0).json(), "objects"), 1.into());
    sandbox.run("algal verify run.json main.algal", 0);
    let failed = sandbox.run("algal resume paused.json main.algal", 1).json();
    assert!(text_at(&failed, "failure.message").ends_with("is not in the store"));
}

#[test]
fn damage_is_found_and_storing_again_mends_it() {
    let sandbox = project("");
    let put = sandbox.run("algal store put scan.png", 0).json();
    assert_eq!(at(&put, "value"), image(PNG));
    sandbox.alter("UPDATE objects SET body = x'00' WHERE shelf = 'images'");
    assert!(sandbox.run("algal store check", 1).stdout.contains("among its images"));
    sandbox.run("algal store put scan.png", 0);
    sandbox.run("algal store check", 0);
    assert_eq!(
        sandbox.command(&format!("algal store get {}", text_at(&put, "ref"))).output().unwrap().stdout,
        PNG
    );
}

#[test]
fn a_command_tool_gets_a_file() {
    let tool = "record R { ok: boolean }\nwrite tool file(photo: image) -> R from \"file.v1\"\n";
    let sandbox = project(&format!("{tool}{}", pure("(photo: image) -> R", "call file using { photo }")));
    sandbox.write("algal.toml", "[tools.\"file.v1\"]\ncommand = 'sh eye.sh'\neffect = 'write'\n");
    sandbox.write("eye.sh", format!("{COPY}; echo '{{\"ok\":true}}'"));
    sandbox.run("algal run main.algal --arg photo=@letter.jpg", 0);
    assert_eq!(fs::read(sandbox.path("seen")).unwrap(), PDF);
    assert!(sandbox.read("path").ends_with(".pdf\n"));
}
