//! All that decides a trial's outcomes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fault::{Code, Fault, Result};
use crate::organism::Organism;
use crate::world::{Case, RESERVED, Rules, Suite, TRAINING};

/// The most organisms in one trial.
pub const MAX_ORGANISMS: usize = 8;

/// A challenge with its entrants. It needs nothing else to be run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Experiment {
    /// The trial's name, which is the id of the request that started it.
    pub name: String,
    /// Why it is run.
    pub purpose: Purpose,
    /// The versions that it runs under.
    pub rules: Rules,
    /// The seed from which the suites follow.
    pub world_seed: u32,
    /// The cap on all cases of all organisms together.
    pub fuel_limit: u64,
    /// The entrants. In a comparison, the child is the first.
    pub organisms: Vec<Organism>,
    /// The cases.
    pub suites: Vec<Suite>,
}

/// Why an experiment is run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Purpose {
    /// To see how organisms do on one suite.
    Run {
        /// Its name.
        suite: String,
    },
    /// To hold a child against others on the training suite, and then on the reserved one.
    Compare {},
}

impl Experiment {
    /// Without a `fuel_limit`, the cap is what the cases' own limits add up to.
    pub fn new(
        name: &str,
        purpose: Purpose,
        world_seed: u32,
        organisms: Vec<Organism>,
        fuel_limit: Option<u64>,
    ) -> Result<Experiment> {
        if !(1..=MAX_ORGANISMS).contains(&organisms.len()) {
            let message = format!("a trial takes 1 to {MAX_ORGANISMS} organisms, not {}", organisms.len());
            return Err(Code::Usage.fault(message));
        }
        let count = |name: &str| organisms.iter().filter(|it| it.name == name).count();
        if let Some(twice) = organisms.iter().find(|it| count(&it.name) > 1) {
            return Err(Code::Usage.fault(format!("`{}` is in the trial twice", twice.name)));
        }
        let names = match &purpose {
            Purpose::Run { suite } => vec![suite.as_str()],
            Purpose::Compare {} => vec![TRAINING, RESERVED],
        };
        let suites: Vec<_> = names.into_iter().map(|it| Suite::new(it, world_seed)).collect::<Result<_>>()?;
        let for_each: u64 = suites.iter().flat_map(|suite| &suite.cases).map(|case| case.fuel_limit).sum();
        let fuel_limit = fuel_limit.unwrap_or(for_each * organisms.len() as u64);
        Ok(Experiment {
            name: name.into(),
            purpose,
            rules: Rules::current(),
            world_seed,
            fuel_limit,
            organisms,
            suites,
        })
    }

    /// Each case with the index of each organism. All take a case before any takes the next, so that a trial which is
    /// stopped early still has matched cases.
    pub fn runs(&self) -> impl Iterator<Item = (&Suite, &Case, usize)> {
        let cases = self.suites.iter().flat_map(|suite| suite.cases.iter().map(move |case| (suite, case)));
        cases.flat_map(|(suite, case)| (0..self.organisms.len()).map(move |organism| (suite, case, organism)))
    }

    /// The indices among [`Experiment::runs`] of this organism, or else the first, on this case, or else on all.
    pub fn select(&self, organism: Option<&str>, case: Option<&str>) -> Result<Vec<usize>> {
        let names = || self.organisms.iter().map(|it| it.name.as_str());
        let unknown = |name| Fault::unknown(&format!("organism in `{}`", self.name), name, names());
        let chosen =
            organism.map_or(Ok(0), |name| names().position(|it| it == name).ok_or_else(|| unknown(name)))?;
        let own = || self.runs().enumerate().filter(move |(_, run)| run.2 == chosen);
        let found: Vec<_> =
            own().filter(|(_, run)| case.is_none_or(|it| it == run.1.name)).map(|it| it.0).collect();
        if found.is_empty() {
            let known = own().map(|(_, run)| run.1.name.as_str());
            return Err(Fault::unknown(&format!("case in `{}`", self.name), case.unwrap_or_default(), known));
        }
        Ok(found)
    }
}
