//! Images in results and in arguments.

use algal_contract::value;

use super::canned::{PLAIN, RUN, SAID, calling, heard, project};
use crate::commands::{effect, error};
use crate::images::{PDF, PNG, image};
use crate::sandbox::{at, pure, text_at};

const PNG_DATA: &str = "iVBORw0KGgogYSBzY2Fu";
const BLOCKS: &str = r#"{"content":[{"type":"text","text":"hi"},
    {"type":"image","data":"iVBORw0KGgogYSBzY2Fu","mimeType":"image/jpeg"},
    {"type":"resource","resource":{"uri":"file:///a.pdf","blob":"JVBERi0xLjcgYSBsZXR0ZXI="}}]}"#;

#[test]
fn blocks_fill_the_fields_that_hold_images() {
    let (png, pdf) = (image(PNG), image(PDF));
    for (result, fields, output) in [
        (BLOCKS, "said: text, all: [image]", value!({ "said": "hi", "all": [&png, &pdf] })),
        (BLOCKS, "said: text, a: [image], b: image", value!({ "said": "hi", "a": [&pdf], "b": &png })),
        (SAID, "said: text, one: image?, all: [image]", value!({ "said": "hi", "all": [] })),
    ] {
        let ran = project(PLAIN, result, &calling("read", fields)).run(RUN, 0);
        assert_eq!((at(&effect(&ran), "output"), &*ran.stderr), (output, ""));
    }
    let ran = project(PLAIN, SAID, &calling("read", "one: image")).run(RUN, 1);
    assert!(error(&ran).ends_with("lacks the declared outputs"));
}

#[test]
fn what_a_process_was_given_goes_with_it() {
    let sandbox = project(PLAIN, BLOCKS, &calling("read", "one: image"));
    let get = format!("algal store get {}", text_at(&image(PNG), "image"));
    assert!(
        sandbox
            .run("algal process start p main.algal", 0)
            .stderr
            .contains("no output takes a binary resource")
    );
    sandbox.run("algal store gc --images", 0);
    assert_eq!(sandbox.command(&get).output().unwrap().stdout, PNG);
    sandbox.run("algal process prune --status complete", 0);
    sandbox.run(&get, 2);
}

#[test]
fn an_argument_takes_the_form_that_the_server_asks_for() {
    let tool = "record R { said: text }\nread tool t(x: image) -> R from \"s.t\"\n";
    let source = format!("{tool}{}", pure("(x: image) -> R", "call t using { x }"));
    for (schema, sent) in [
        (r#"{"type":"string"}"#, value!(PNG_DATA)),
        (r#"{"type":"string","format":"uri"}"#, format!("data:image/png;base64,{PNG_DATA}").into()),
        (r#"{"type":"object"}"#, value!({ "type": "image", "data": PNG_DATA, "mimeType": "image/png" })),
    ] {
        let listing =
            format!(r#"{{"name":"t","inputSchema":{{"type":"object","properties":{{"x":{schema}}}}}}}"#);
        let sandbox = project(&listing, SAID, &source);
        sandbox.write("scan.png", PNG);
        sandbox.run(&format!("{RUN} --arg x=@scan.png"), 0);
        assert_eq!(at(&heard(&sandbox, "tools/call")[0], "arguments.x"), sent);
    }
}
