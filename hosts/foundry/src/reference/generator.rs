//! Running the generator, and reading the manifests that it proposes.

use algal::{Manifest, Outcome, Program, Result, Run, Value, files};

use super::arena::Arena;
use super::closed::{Members, at_most, refusal, require};
use super::config::GeneratorEntry;
use super::interface;
use super::report::{Lineage, MAX_CANDIDATES};
use crate::eval::Entrant;

pub(super) struct Generator<'a> {
    entry: &'a GeneratorEntry,
    entrant: Entrant,
    /// These two go by the names of its interface.
    args: Members,
    feedback_input: Option<String>,
}

impl<'a> Generator<'a> {
    pub(super) fn new(
        arena: &mut Arena,
        (program, entry): &'a (Program, GeneratorEntry),
        feedback_input: Option<&str>,
    ) -> Result<Generator<'a>> {
        let about = |place| files::about(format!("{place}: {}", program.path().display()));
        interface::of(program).map_err(about("generator"))?;
        interface::check_output(program, &entry.output).map_err(about("generator.output"))?;
        let feedback_input = feedback_input.map(|name| interface::input_name(program, name)).transpose();
        let feedback_input = feedback_input.map_err(about("search.feedbackInput"))?;
        let mut args = interface::by_input_names(program, &entry.args).map_err(about("generator.args"))?;
        args.extend(feedback_input.clone().map(|name| (name, Value::Null)));
        interface::arguments(program, &args).map_err(about("generator.args"))?;
        Ok(Generator { entry, entrant: arena.enter(program)?, args, feedback_input })
    }

    /// Outside a search it is not given the `feedback`.
    pub(super) fn propose(&self, arena: &Arena, feedback: Value) -> Result<(Vec<Program>, Lineage)> {
        let (program, mut args) = (self.entrant.prepared.program(), self.args.clone());
        args.extend(self.feedback_input.clone().map(|name| (name, feedback)));
        let runs = [(&self.entrant, interface::arguments(program, &args)?)];
        let run = arena.run(&runs, |_, run| Ok(run.clone()))?.remove(0);
        let lineage = Lineage { generator_digest: program.digest(), receipt_digest: run.receipt().address() };
        let place = format!("generator {}, in the run {}", program.path().display(), lineage.receipt_digest);
        let manifests = self.read(&run).map_err(files::about(place))?;
        // With a path beside the generator's, a proposal runs under the same project.
        let proposal = |(at, manifest): (usize, Manifest)| {
            let mut path = program.path().as_os_str().to_owned();
            path.push(format!(", proposal {at}"));
            Program::from(manifest).at(path.as_ref())
        };
        Ok((manifests.into_iter().enumerate().map(proposal).collect(), lineage))
    }

    fn read(&self, run: &Run) -> Result<Vec<Manifest>> {
        if run.outcome() != Outcome::Complete {
            let why = run.diagnosis().and_then(|it| it.ending).map(|it| format!(": {it}"));
            return Err(refusal(format_args!("it did not complete{}", why.unwrap_or_default())));
        }
        let (GeneratorEntry { output, field, .. }, outputs) = (self.entry, interface::outputs(run));
        match (outputs.get(output), field) {
            (Some(Value::Map(members)), Some(field)) => {
                manifests(&format!("{output}.{field}"), members.get(field))
            }
            (value, _) => manifests(output, value),
        }
    }
}

/// Every list of manifests that a run could have been taken to propose. A report does not say which output that was.
pub(super) fn possible_proposals(run: &Run) -> Vec<Vec<Manifest>> {
    let outputs = run.interface_outputs().into_iter().map(|(_, value)| value);
    let values =
        outputs.flat_map(|value| value.as_map().into_iter().flat_map(|it| it.values()).chain([value]));
    values.filter_map(|value| manifests("", Some(value)).ok()).collect()
}

fn manifests(place: &str, value: Option<&Value>) -> Result<Vec<Manifest>> {
    let items = Vec::from_iter(value.and_then(Value::as_list).into_iter().flatten());
    require(!items.is_empty(), format_args!("{place}: expected a list of 1 to {MAX_CANDIDATES} manifests"))?;
    at_most(MAX_CANDIDATES, items.len(), "proposals")?;
    let parse = |(at, item)| Manifest::parse(item).map_err(files::about(format_args!("{place}[{at}]")));
    items.into_iter().enumerate().map(parse).collect()
}
