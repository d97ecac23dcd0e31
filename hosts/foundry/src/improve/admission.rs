//! What a rewrite must keep, checked before it is ever run.

use algal::{Error, ErrorCode, Findings, Host, LoadError, Program, Result, Run, Severity};

use super::reach::{Reach, has_same_signature};
use crate::result;

/// More would only crowd the proposer's context.
const MOST_PROBLEMS: usize = 8;
const ALLOWANCE: &str = "algal: allow";

pub(super) struct Admission<'a> {
    host: Host,
    original: &'a Program,
    reach: Reach,
    max_agent_calls: u64,
}

/// The source that a proposer's run gave, or why there is none.
pub(super) fn proposal(run: &Run) -> Result<String, String> {
    let result = result::of(run).map_err(|failure| format!("the proposer failed: {}", failure.message))?;
    result.as_str().map(String::from).ok_or_else(|| "the proposer must give text".into())
}

/// The original with `text` as its entry file, in the same line ends. A rewrite has no say in the tests: those that it
/// changed or left out are put back.
pub(super) fn revise(original: &Program, text: &str) -> Result<Program, LoadError> {
    let old = original.sources().into_iter().next().unwrap_or_default().1;
    let end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let mut text = (text.trim().replace("\r\n", "\n") + "\n").replace('\n', end);
    let (mut tests, written) = (original.test_ranges(), original.revised(&text)?);
    for (title, range) in written.test_ranges().into_iter().rev() {
        if let Some(at) = tests.iter().position(|(own, _)| *own == title) {
            text.replace_range(range, &old[tests.remove(at).1]);
        }
    }
    tests.into_iter().for_each(|(_, range)| text += &[end, &old[range], end].concat());
    original.revised(&text)
}

impl<'a> Admission<'a> {
    /// # Errors
    ///
    /// If the original would not be admitted itself.
    pub(super) fn new(
        host: &Host,
        original: &'a Program,
        max_agent_calls: Option<u64>,
    ) -> Result<Admission<'a>> {
        let refuse =
            |why: String| Error::new(ErrorCode::ParseFailed, format!("{}: {why}", original.path().display()));
        if !original.has_source() {
            return Err(refuse("only a .algal file can be improved".into()));
        }
        let host = host.without_writes();
        let own = original.manifest().budgets().max_agent_calls;
        let max_agent_calls = max_agent_calls.or(original.call_ceiling()).unwrap_or(own);
        let admission = Admission { reach: Reach::of(original)?, host, original, max_agent_calls };
        match admission.problems(original).first() {
            Some(problem) => Err(refuse(format!("mend this before a search: {problem}"))),
            None => Ok(admission),
        }
    }

    /// The program, or sentences for its proposer.
    pub(super) fn admit(&self, text: &str) -> Result<Program, Vec<String>> {
        let problems = match revise(self.original, text) {
            Ok(program) => match self.problems(&program) {
                none if none.is_empty() => return Ok(program),
                problems => problems,
            },
            Err(LoadError::Source(findings)) => errors(&findings),
            Err(LoadError::Other(error)) => vec![error.message],
        };
        Err(problems.into_iter().take(MOST_PROBLEMS).collect())
    }

    fn problems(&self, program: &Program) -> Vec<String> {
        let (original, mut problems) = (self.original, Vec::new());
        if !has_same_signature(program, original) {
            problems.push("it has another signature: the name, the parameters and the result's type must stay as they are".into());
        }
        let reach = match Reach::of(program) {
            Ok(reach) => reach,
            Err(error) => return vec![error.message],
        };
        problems.extend(reach.gained_since(&self.reach));
        let allowances = |program: &Program| program.sources()[0].1.matches(ALLOWANCE).count();
        if allowances(program) > allowances(original) {
            problems.push("it has a new `allow` comment".into());
        }
        let calls = reach.agent_calls;
        if calls > self.max_agent_calls {
            problems.push(format!(
                "it can make {calls} model calls, which is past the ceiling of {}",
                self.max_agent_calls
            ));
        }
        problems.extend(program.diagnostics().iter().flat_map(errors));
        if !problems.is_empty() {
            return problems;
        }
        match self.host.prepare(program) {
            Ok(_) => problems.extend(reach.lost_since(&self.reach)),
            Err(error) => problems.push(error.message),
        }
        for test in self.host.test(program).into_iter().filter(|test| !test.passed) {
            let reasons: Vec<_> = test.failures.iter().map(|it| it.message.as_str()).collect();
            problems.push(format!("the test \"{}\" fails: {}", test.title, reasons.join("; ")));
        }
        problems
    }
}

fn errors(findings: &Findings) -> Vec<String> {
    let errors = findings.diagnostics.iter().filter(|found| found.severity == Severity::Error);
    errors
        .map(|found| found.help.iter().fold(findings.line(found), |line, help| format!("{line}; {help}")))
        .collect()
}
