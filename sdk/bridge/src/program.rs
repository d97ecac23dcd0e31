//! A program that has been loaded in a project.

use std::path::Path;
use std::sync::Arc;

use algal::report::{Costs, document};
use algal::{Arguments, Error, ErrorCode, LoadError, Receipt, Value, value};

use crate::failure::{self, Failure, Result};
use crate::project::Project;
use crate::threads::locked;

/// It is cheap to clone, and threads can share one.
#[derive(Clone)]
pub struct Program(pub(crate) Arc<Loaded>);

pub(crate) struct Loaded {
    pub(crate) project: Project,
    pub(crate) program: algal::Program,
}

impl Project {
    /// Reads a `.algal` file, a manifest or a bundle. With a `signature`, that must be the digest of the program's.
    pub fn load(&self, path: &Path, signature: Option<&str>) -> Result<Program> {
        // A process notes where its file is, and the working directory may have changed by then.
        let program = self.live()?.host.load(path)?.at(&std::path::absolute(path).unwrap_or(path.into()));
        if let Some((expected, found)) = signature.map(|expected| (expected, program.signature().digest()))
            && expected != found.to_string()
        {
            let message = format!(
                "{}: its parameters or its result have changed since this client was written; run `algalc types` again",
                path.display()
            );
            let failure = Failure::new("signature", Error::new(ErrorCode::InterfaceMismatch, message));
            return Err(failure.with("expected", Some(expected)).with("found", Some(found)));
        }
        if let Some(objections) = program.objections_to_rehearsal() {
            return Err(LoadError::from(objections).into());
        }
        Ok(Program(Arc::new(Loaded { project: self.clone(), program })))
    }
}

impl Program {
    /// Where it runs.
    pub fn project(&self) -> &Project {
        &self.0.project
    }

    /// `{name, digest, description, signature, inputSchema, outputSchema, warnings, bounds?}`. `signature` is a digest,
    /// and `bounds` is what `algalc bounds --json` prints.
    pub fn describe(&self) -> Value {
        let (program, signature) = (&self.0.program, self.0.program.signature());
        Value::of_present([
            ("name", Some((&signature.name).into())),
            ("digest", Some(program.digest().into())),
            ("description", Some((&signature.description).into())),
            ("signature", Some(signature.digest().into())),
            ("inputSchema", Some(signature.input_schema())),
            ("outputSchema", Some(signature.output_schema())),
            ("warnings", Some(program.diagnostics().as_ref().map_or(value!([]), failure::diagnostics))),
            ("bounds", Costs::of(program).map(|costs| document(&costs))),
        ])
    }

    /// Replays a receipt, calling nothing, and gives `{ok, digest, outcome, mismatches}`.
    pub fn verify(&self, receipt: &Value) -> Result<Value> {
        let receipt = read_receipt(receipt)?;
        let found = self.project().offline()?.verify(&self.0.program, &receipt)?;
        let (ok, outcome) = (found.is_ok(), found.outcome.as_str());
        Ok(value!({ "ok": ok, "digest": found.digest, "outcome": outcome, "mismatches": found.mismatches }))
    }

    /// Values by the parameters' names. Those that a run would refuse are refused here, with the place in them.
    pub(crate) fn arguments(&self, named: &Value) -> Result<Arguments> {
        let (program, refuse) = (&self.0.program, |error| Failure::new("argument", error));
        let arguments = Arguments::of_value(named.clone(), program).map_err(refuse)?;
        let misfit = arguments.misfits(&program.parameters()).next();
        misfit.map_or(Ok(arguments), |misfit| Err(refuse(Error::new(ErrorCode::TypeMismatch, misfit))))
    }
}

pub(crate) fn read_receipt(receipt: &Value) -> Result<Receipt> {
    Receipt::parse(receipt)
        .map_err(|error| Failure::new("argument", algal::files::about("the receipt")(error)))
}

impl Loaded {
    pub(crate) fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        if let Some(live) = self.project.current() {
            locked(&live.prepared).remove(&self.address());
        }
    }
}
