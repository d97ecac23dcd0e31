//! Claims about one moment of one trace, written as ALGAL expressions and checked by the engine.

use std::ops::Range;

use algal::syntax::{self, Kind};
use algal::{Digest, Function, TextRange, Value, value};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::address::Address;
use crate::fault::{Code, Fault, Place, Result};
use crate::genome::refuse_effects;
use crate::source::Source;
use crate::trial::{Frame, Trace, Trial};
use crate::world::Ending;

/// The version of the facts.
pub const VOCABULARY: &str = "platonik.facts.v1";
/// The most text in a claim, and in a remark.
pub const MAX_TEXT_BYTES: usize = 1_024;

/// The names that a claim can use, as the parameters of the program that it becomes the result of.
pub const FACTS: &str = r#"record Cell { id: integer, value: integer, policy: text, wounded: boolean, a: integer, b: integer }

program claim(
  sweep: integer,
  values: [integer],
  cells: [Cell],
  sorted: boolean,
  inversions: integer,
  sortedness: integer,
  clustering: integer,
  swaps: integer,
  failed_actions: integer,
  fuel: integer,
  ending: text in ["sorted", "stalled", "out-of-sweeps", "out-of-fuel", "overran", "cut-off"],
) -> boolean"#;

/// A claim, and what the engine made of it. It never changes, even if its trial is resumed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    /// The id of the request that made it.
    pub name: String,
    /// The expression as it was written.
    pub claim: String,
    /// The version of the facts that it can name.
    pub vocabulary: String,
    /// The digest of the program that it compiles to, unless it is invalid.
    pub program: Option<Address>,
    /// What it is about.
    pub scope: Scope,
    /// What the check found.
    pub truth: Truth,
    /// Why it is unknown or invalid.
    pub reason: Option<String>,
    /// The digest of the writer's own words, which are kept apart and never checked.
    pub remark: Option<Address>,
}

/// One moment of one organism on one case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Scope {
    /// The trial's name.
    pub trial: String,
    /// The digest of its experiment.
    pub experiment: Address,
    /// The organism's name.
    pub organism: String,
    /// The case's name.
    pub case: String,
    /// The sweep after which the line is looked at, or none for the end of the case.
    pub sweep: Option<u16>,
    /// The digest of the trace, if the case had run.
    pub trace: Option<Address>,
}

/// What came of checking a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Truth {
    /// It holds.
    True,
    /// It does not.
    False,
    /// The evidence is missing.
    Unknown,
    /// It is not a pure Boolean expression over the facts.
    Invalid,
}

impl Note {
    /// Checks a claim about the run at `index` in a trial.
    pub fn check(name: &str, claim: &str, trial: &Trial, index: usize, sweep: Option<u16>) -> Result<Note> {
        let (experiment, trace) = (&trial.experiment, trial.trace(index)?);
        let (_, case, organism) =
            experiment.runs().nth(index).ok_or(Code::NotFound.fault("there is no such case"))?;
        let scope = Scope {
            trial: experiment.name.clone(),
            experiment: Address::of(experiment)?,
            organism: experiment.organisms[organism].name.clone(),
            case: case.name.clone(),
            sweep,
            trace: trace.as_ref().and_then(|trace| trace.outcome.trace),
        };
        let (program, truth, reason) = match compile(claim) {
            Err(fault) => (None, Truth::Invalid, Some(fault.to_string())),
            Ok((program, mut function)) => match evaluate(&mut function, trace.as_ref(), sweep) {
                Ok(holds) => (Some(Address(program)), if holds { Truth::True } else { Truth::False }, None),
                Err(reason) => (Some(Address(program)), Truth::Unknown, Some(reason)),
            },
        };
        let (name, claim, vocabulary) = (name.into(), claim.into(), VOCABULARY.into());
        Ok(Note { name, claim, vocabulary, program, scope, truth, reason, remark: None })
    }
}

fn compile(claim: &str) -> Result<(Digest, Function)> {
    let opening = format!("{FACTS} {{ budget {{ max_agent_calls: 0 }} return ");
    let text = format!("{opening}(\n{claim}\n) }}");
    let (source, tree) = (Source { file: "claim", text: &text }, syntax::parse(&text));
    let compiled =
        refuse_effects(&source, &tree).and_then(|()| source.compile()).and_then(|(program, function)| {
            // Text that closes the parenthesis itself could add anything to the program.
            let whole = opening.len()..text.len() - " }".len();
            let is_whole =
                tree.descendants().any(|it| it.kind == Kind::Parentheses && whole == Range::from(it.range));
            let refusal = || source.refuse(TextRange::default(), "a claim is one expression");
            is_whole.then(|| (program.digest(), function)).ok_or_else(refusal)
        });
    compiled.map_err(|fault| {
        let within = |place: Place| {
            let line = place.line.checked_sub(opening.lines().count())?;
            (1..=claim.lines().count()).contains(&line).then_some(Place { line, ..place })
        };
        Fault { place: fault.place.and_then(within), ..fault }
    })
}

/// The error says what evidence is missing.
fn evaluate(
    claim: &mut Function,
    trace: Option<&Trace>,
    sweep: Option<u16>,
) -> std::result::Result<bool, String> {
    let trace = trace.ok_or("the case has not been run")?;
    let (last, ending) = (trace.end().sweep, trace.outcome.ending);
    let frame = match sweep {
        _ if ending == Ending::CutOff && sweep.is_none_or(|sweep| sweep >= last) => {
            return Err(format!("the trial's fuel cut the case off, and its trace stops at sweep {last}"));
        }
        Some(sweep) if sweep == last && trace.ends_within_a_sweep() => {
            return Err(format!("the case ended in the middle of sweep {last}"));
        }
        None => trace.end(),
        Some(sweep) => {
            trace.frames.get(usize::from(sweep)).ok_or(format!("the trace ends at sweep {last}"))?
        }
    };
    let facts = facts(frame, ending).map_err(|error| error.message)?;
    let arguments: Vec<Value> =
        claim.parameters().iter().map(|it| facts.get(&it.name).cloned().unwrap_or_default()).collect();
    let result = claim.call(&arguments).result.map_err(|error| {
        format!("it has no value here: {}", claim.diagnose(&arguments).map_or(error.message, |it| it.message))
    })?;
    Ok(result == value!(true))
}

fn facts(frame: &Frame, ending: Ending) -> algal::Result<Value> {
    let measures = algal::to_value(frame)?.as_map().cloned().unwrap_or_default();
    let all = measures.with("cells", algal::to_value(&frame.cells)?).with("sorted", frame.inversions == 0);
    Ok(all.with("ending", ending.as_str()).into())
}
