//! The report for CI servers: JUnit XML, with a suite for each file.

use anstream::adapter::strip_str;

use super::{Case, File, Tally};
use crate::terminal::mask;

pub(super) fn report(files: &[File]) -> String {
    let suites = files.iter().filter(|file| !file.cases.is_empty() || !file.errors.is_empty()).map(suite);
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"algalc test\" {}>\n{}</testsuites>\n",
        counts(files),
        suites.collect::<String>()
    )
}

fn counts(files: &[File]) -> String {
    let Tally { passed, failed, broken, .. } = Tally::of(files);
    format!(r#"tests="{}" failures="{failed}" errors="{broken}""#, passed + failed + broken)
}

fn suite(file: &File) -> String {
    let path = escape(&file.path);
    let mut cases: String = file.cases.iter().map(|case| test(&path, case)).collect();
    if !file.errors.is_empty() {
        let error = problem("error", "source", "the file does not compile", &(file.errors.join("\n") + "\n"));
        cases += &format!(
            "    <testcase name=\"compiles\" classname=\"{path}\" file=\"{path}\">\n{error}    </testcase>\n"
        );
    }
    format!("  <testsuite name=\"{path}\" {}>\n{cases}  </testsuite>\n", counts(std::slice::from_ref(file)))
}

fn test(path: &str, case: &Case) -> String {
    let (title, line) = (escape(&case.tested.title), case.tested.span.start.line);
    let open = format!(r#"    <testcase name="{title}" classname="{path}" file="{path}" line="{line}""#);
    let Some(first) = case.tested.failures.first() else { return open + "/>\n" };
    let text = strip_str(&case.text).to_string();
    format!("{open}>\n{}    </testcase>\n", problem("failure", first.kind, &first.message, &text))
}

fn problem(element: &str, kind: &str, message: &str, text: &str) -> String {
    format!("      <{element} type=\"{kind}\" message=\"{}\">{}</{element}>\n", escape(message), escape(text))
}

/// XML has no spelling for most control characters, nor for the last two of the basic plane.
fn escape(text: &str) -> String {
    quick_xml::escape::escape(mask(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}
