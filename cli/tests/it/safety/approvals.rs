//! Who may answer `approve`.

use super::*;
use crate::sandbox::Ran;

/// Its model would say "approve" to anything.
fn reviewing(route: &str) -> Sandbox {
    let body = format!(
        "let draft = generate \"Draft.\" using x\nlet ok = approve \"Pay?\" using draft {route}\nreturn if ok {{ {PAY} }} else {{ null }}"
    );
    let sandbox = project(&body, PAID);
    sandbox.write("yes.sh", "echo '\"approve\"'");
    sandbox.write("executors.json", r#"{"model": "sh yes.sh"}"#);
    sandbox
}

#[test]
fn never_the_model_however_it_is_given() {
    for route in ["", r#"route "desk""#] {
        for (settings, flags) in [
            (WRITER, &[][..]),
            ("", &["--executor-cmd", "sh yes.sh"]),
            ("", &["--executors", "executors.json"]),
        ] {
            let sandbox = reviewing(route);
            configure(&sandbox, settings);
            let said = Ran::of(sandbox.command(RUN).args(flags), 2).stderr;
            assert!(
                said.contains(if route.is_empty() { "needs an approval" } else { "the route `desk`" }),
                "{said}"
            );
            Ran::of(sandbox.command("algal process start a main.algal --arg x=1").args(flags), 0);
            assert_eq!((status(&sandbox, "a"), payments(&sandbox).len()), ("suspended".into(), 0));
        }
    }
}

#[test]
fn a_script_or_an_executor_that_is_routed_to_it() {
    let sandbox = reviewing("");
    sandbox.write("answers.json", r#"{"b1-draft": "Hello", "b2-ok-approve": "approve"}"#);
    sandbox.run(&format!("{RUN} --responses answers.json"), 0);
    assert_eq!(payments(&sandbox).len(), 1);

    let sandbox = reviewing(r#"route "desk""#);
    configure(&sandbox, &format!("{WRITER}[executors.desk]\ncommand = 'sh yes.sh'"));
    assert_eq!(text_at(&sandbox.run(RUN, 0).json(), "effects.1.executor"), "desk");
    assert_eq!(payments(&sandbox).len(), 1);
}
