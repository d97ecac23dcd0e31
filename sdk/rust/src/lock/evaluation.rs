//! Running a lock's cases: offline, on scripted answers, in a store that is thrown away.

use std::iter;
use std::sync::Arc;

use algal_contract::receipt::{Outcome, RUNTIME_NAME, RUNTIME_VERSION};
use algal_contract::{Digest, Error, ErrorCode, Map, Result, Value, json, value};
use algal_project::Root;
use algal_runtime::{MemoryStore, Runtime};

use super::drift::{Drifts, Kind};
use super::file::{Case, CasePin, Evaluation, FilePin, RuntimePin};
use super::relative::RelativePath;
use crate::files;
use crate::program::{Arguments, Program};
use crate::report::Summary;
use crate::run::Run;
use crate::script::Script;

pub(super) struct Evaluator<'a> {
    pub(super) program: &'a Program,
    pub(super) root: &'a Root,
}

type Parser = fn(Vec<u8>) -> Result<Value>;

// Long whole numbers fare as in `run`: refused in arguments, and text in answers.
const ARGS: Parser = json::parse_exact;
const ANSWERS: Parser = json::parse_keeping_digits;

impl Evaluator<'_> {
    /// Runs each case and pins what it gives. A case that seems mistaken gets a sentence in `warnings`.
    pub(super) fn pin(&self, cases: &[Case], warnings: &mut Vec<String>) -> Result<Evaluation> {
        let cases = cases.iter().map(|case| self.pin_case(case, warnings).map_err(in_case(&case.name)));
        Ok(Evaluation {
            runtime: RuntimePin::Version(RUNTIME_VERSION.into()),
            cases: cases.collect::<Result<_>>()?,
        })
    }

    /// Runs each case again, and notes whatever differs from its pins.
    pub(super) fn compare(&self, pinned: &Evaluation, drifts: &mut Drifts) -> Result<()> {
        let (locked, now) = match &pinned.runtime {
            RuntimePin::Version(version) => (version.clone(), RUNTIME_VERSION.to_owned()),
            RuntimePin::Named { name, version } => {
                (format!("{name} {version}"), format!("{RUNTIME_NAME} {RUNTIME_VERSION}"))
            }
        };
        drifts.compare(Kind::Evaluation, "runtime", Some(locked), Some(now));
        pinned.cases.iter().try_for_each(|case| self.compare_case(case, drifts).map_err(in_case(&case.name)))
    }

    fn pin_case(&self, case: &Case, warnings: &mut Vec<String>) -> Result<CasePin> {
        let args = self.read(&case.args, ARGS)?;
        let responses = case.responses.as_ref().map(|path| self.read(path, ANSWERS)).transpose()?;
        let run = self.run(&args, responses.as_ref())?;
        if run.outcome() != case.outcome {
            let found = Summary::of(run.receipt());
            let obstacle = found.obstacle.iter().map(|obstacle| format!("; {obstacle}")).collect::<String>();
            let message =
                format!("expected the outcome `{}`, but the run is {found}{obstacle}", case.outcome);
            return Err(Error::new(ErrorCode::ReceiptMismatch, message));
        }
        if run.outcome() == Outcome::Complete && run.interface_outputs().is_empty() {
            warnings
                .push(format!("case `{}` gives no result; {} may lack a parameter", case.name, case.args));
        }
        let file =
            |path: &RelativePath, content: &Value| FilePin { path: path.clone(), digest: content.digest() };
        Ok(CasePin {
            name: case.name.clone(),
            args: file(&case.args, &args),
            responses: case.responses.as_ref().zip(responses).map(|(path, content)| file(path, &content)),
            outcome: run.outcome(),
            outputs: outputs(&run),
        })
    }

    fn compare_case(&self, case: &CasePin, drifts: &mut Drifts) -> Result<()> {
        let subject = |part: &str| format!("{}/{part}", case.name);
        let mut contents = Vec::new();
        for ((part, parse), file) in [("args", ARGS), ("responses", ANSWERS)].into_iter().zip(case.files()) {
            let content =
                file.path.under(self.root)?.exists().then(|| self.read(&file.path, parse)).transpose()?;
            drifts.compare(
                Kind::Evaluation,
                subject(part),
                Some(file.digest),
                content.as_ref().map(Value::digest),
            );
            contents.push(content);
        }
        // A missing file has been noted, and leaves nothing to run.
        let Some(contents) = contents.into_iter().collect::<Option<Vec<_>>>() else { return Ok(()) };
        let run = self.run(&contents[0], contents.get(1))?;
        drifts.compare(
            Kind::Evaluation,
            subject("outcome"),
            Some(case.outcome.as_str()),
            Some(run.outcome().as_str()),
        );
        drifts.compare(Kind::Evaluation, subject("outputs"), Some(case.outputs), Some(outputs(&run)));
        Ok(())
    }

    fn read(&self, path: &RelativePath, parse: Parser) -> Result<Value> {
        let object = |content| files::object(content, "of arguments or of scripted answers").map(Value::from);
        files::read_bytes(&path.under(self.root)?, files::LARGE, |bytes| parse(bytes).and_then(object))
    }

    fn run(&self, args: &Value, responses: Option<&Value>) -> Result<Run> {
        let script = Arc::new(Script::new(responses.unwrap_or(&value!({})), self.program)?);
        if let Some(tool) = self.program.tools().iter().find(|tool| !script.plays(&tool.name)) {
            let message = format!(
                "a lock's cases call no real tool, and the program calls \"{}\"; answer it in the case's `responses`",
                tool.name
            );
            return Err(Error::new(ErrorCode::ToolUnknown, message));
        }
        let declared = self.program.tools().iter().map(|tool| (tool.name.clone(), tool.signature.clone()));
        let runtime = self.program.modules.iter().cloned().fold(Runtime::new(), Runtime::with_module);
        let runtime = script.play_tools(runtime, &declared.collect());
        let named = Arguments::by_name(args.clone(), self.program);
        let args = named.map_or_else(|_| args.clone(), |named| named.as_map().into());
        Run::new(
            self.program,
            runtime.with_executor(script).run(&self.program.manifest, &args, &mut MemoryStore::new())?,
        )
    }
}

/// Only the interface counts, so a change that keeps the results keeps this digest.
fn outputs(run: &Run) -> Digest {
    Value::from(Map::from_iter(run.interface_outputs())).digest()
}

impl CasePin {
    /// The arguments, then the answers if there are any.
    pub(super) fn files(&self) -> impl Iterator<Item = &FilePin> {
        iter::once(&self.args).chain(&self.responses)
    }
}

fn in_case(name: &str) -> impl Fn(Error) -> Error {
    files::about(format!("case `{name}`"))
}
