//! What source can cost, against what it declares.

use algal_compiler::{Bounds, Measure, Span};
use algal_contract::Digest;
use algal_contract::money::Money;
use serde::{Serialize, Serializer};

use crate::findings::Findings;
use crate::program::Program;

/// What `algalc bounds` prints for one program.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Costs {
    /// The entry file, from the working directory.
    pub source: String,
    /// The digest of its manifest.
    pub digest: Digest,
    /// The worst case.
    pub bounds: ByMeasure<u64>,
    /// The least that a complete run uses.
    pub least: ByMeasure<u64>,
    /// Its budget.
    pub declared: ByMeasure<u64>,
    /// Where each worst case comes from.
    pub causes: ByMeasure<Vec<Cause>>,
    /// The worst case in money, if its project has any price.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<WorstCost>,
}

/// The most that a run can cost, with every request at its limits.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WorstCost {
    /// For the requests that have a price.
    pub max_cost: Money,
    /// The project's ceiling for this program.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ceiling: Option<Money>,
    /// The routes that it uses and that have no price.
    pub unpriced: Vec<String>,
    /// What the amount leaves out or assumes, in a sentence each.
    pub caveats: Vec<String>,
    /// Where it comes from.
    pub causes: Vec<Cause<Money>>,
}

/// One part of a worst case.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Cause<Amount = u64> {
    /// For example `rest: each draft × 3`.
    pub what: String,
    /// What it uses in all.
    pub amount: Amount,
    /// The file, from the working directory.
    pub source: String,
    /// The place in it.
    pub span: Span,
    /// What it is made of. For a loop, these are the parts of one item or round.
    pub parts: Vec<Cause<Amount>>,
}

/// Something for each of [`Measure::ALL`], in that order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ByMeasure<T>(pub [T; 4]);

impl Costs {
    /// `None` without source.
    pub fn of(program: &Program) -> Option<Costs> {
        let ((files, compiler), compiled) = program.compiled().zip(program.compilation())?;
        let causes = |measure| {
            Cause::all(&compiler.worst_case(&files.entry, measure).unwrap_or_default(), files, |it| it)
        };
        let settings = program.settings();
        let cost = compiler.most_cost(&files.entry, &settings.rates).map(|most| WorstCost {
            max_cost: most.money,
            ceiling: settings.ceilings.cost,
            caveats: most.caveats(),
            unpriced: most.unpriced.into_iter().collect(),
            causes: Cause::all(
                &compiler.cost_causes(&files.entry, &settings.rates),
                files,
                Money::from_nanos,
            ),
        });
        Some(Costs {
            source: files.path(&files.entry),
            digest: program.digest(),
            bounds: compiled.bounds.into(),
            least: compiled.least.into(),
            declared: compiled.declared.into(),
            causes: ByMeasure(Measure::ALL.map(causes)),
            cost,
        })
    }
}

impl<Amount> Cause<Amount> {
    fn all(causes: &[algal_compiler::Cause], files: &Findings, read: fn(u64) -> Amount) -> Vec<Self> {
        let describe = |cause: &algal_compiler::Cause| Cause {
            what: cause.what.clone(),
            amount: read(cause.amount),
            source: files.path(&cause.location.source),
            span: files.span(&cause.location),
            parts: Cause::all(&cause.parts, files, read),
        };
        causes.iter().map(describe).collect()
    }
}

impl<T> ByMeasure<T> {
    /// What JSON calls them.
    pub(crate) const NAMES: [&str; 4] = ["maxAgentCalls", "requiredDepth", "maxSteps", "maxWork"];

    /// That of one measure.
    pub fn get(&self, measure: Measure) -> &T {
        &self.0[measure as usize]
    }
}

impl From<Bounds> for ByMeasure<u64> {
    fn from(bounds: Bounds) -> ByMeasure<u64> {
        ByMeasure(Measure::ALL.map(|measure| bounds.get(measure)))
    }
}

impl<T: Serialize> Serialize for ByMeasure<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Self::NAMES.into_iter().zip(&self.0))
    }
}
