//! Searching for a better program: a proposer rewrites its source, the compiler admits that, and cases judge it.

mod admission;
mod approvals;
mod lineage;
mod reach;
mod search;
mod splits;
mod verify;

use algal::{Allowance, Error, ErrorCode, Host, Money, Program, Result, RunOptions, Spending};

use self::admission::Admission;
pub use self::lineage::{CONTRACT, Lineage, Member, PROPOSER_INPUTS, Round, Stop, Verdict};
pub use self::reach::{Reach, has_same_parameters, has_same_signature};
use self::search::Search;
use self::splits::Splits;
pub use self::verify::verify;
use crate::crew::{Crew, Halt};
use crate::eval::{Bench, Case, Entrant, Report};

/// The source of the proposer that is used unless another is given.
pub fn default_proposer() -> &'static str {
    algal::library_source("std/application/amend.algal").expect("it is in the library")
}

/// What to improve.
pub struct Improvement<'a> {
    /// Its store keeps the receipts. No write of its is ever made.
    pub host: &'a Host,
    /// It must be source. Only its entry file is rewritten.
    pub program: &'a Program,
    /// If none has a split, half are for training, and a quarter each for validation and the holdout.
    pub cases: &'a [Case],
    /// Without one, a result must equal what is expected.
    pub scorer: Option<&'a Program>,
    /// In place of [`default_proposer`].
    pub proposer: Option<&'a Program>,
    /// The executor that takes all the proposer's model requests.
    pub proposer_executor: Option<&'a str>,
    /// For all of it: proposing, running and scoring.
    pub budget: Budget,
    /// The most proposals.
    pub rounds: u64,
    /// The most model calls that one run of a candidate may be able to make. By default, the project's ceiling or else
    /// the program's own budget.
    pub max_agent_calls: Option<u64>,
    /// Hears of the original, and then of each round, as it ends.
    pub on_round: &'a dyn Fn(&Lineage),
}

/// What may be spent. At least one must be set.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    /// In money.
    pub cost: Option<Money>,
    /// In model calls.
    pub calls: Option<u64>,
}

impl Improvement<'_> {
    /// Searches until the budget or the rounds end, and then tries the winner and the original on the holdout. It
    /// changes no file. It also gives what was paid.
    ///
    /// # Errors
    ///
    /// Before any call, if the program has errors or a failing test, or a split has no case. Later, if the budget does
    /// not even cover the original, or a service is dead.
    pub fn run(&self, crew: &Crew) -> Result<(Lineage, Spending)> {
        let Improvement { host, program, budget, .. } = *self;
        if budget.cost.is_none() && budget.calls.is_none() {
            return Err(Error::new(ErrorCode::ParseFailed, "a search needs a budget of calls or of money"));
        }
        let splits = Splits::assign(self.cases)?;
        let admission = Admission::new(host, program, self.max_agent_calls)?;
        let bench = Bench::new(host, self.scorer, &splits.cases)?;
        let original = Entrant::new(host, program, None, &splits.cases)?;
        let built_in = program.sibling("propose.algal", default_proposer())?;
        let proposer = Entrant::new(host, self.proposer.unwrap_or(&built_in), self.proposer_executor, &[])?;
        lineage::check_proposer(proposer.prepared.program())?;

        let first = budget.crew(crew);
        first.fit_for([&proposer.prepared])?;
        let runs = bench.measure(&[&original], &splits.open(), &first)??.remove(0);
        let lineage = Lineage::new(&splits, bench.scorer_subject(), &proposer, &original, runs);
        let (mut spent, left) = (first.spent(), budget.after(&first));

        let searching = left.less(lineage.holdout_estimate(&splits)).crew(crew);
        let search = Search {
            of: self,
            splits: &splits,
            admission,
            bench: &bench,
            proposer,
            crew: &searching,
            lineage,
        };
        let (mut lineage, winner) = search.run()?;
        spent += searching.spent();

        if let Some(winner) = winner {
            let last = left.after(&searching).crew(crew);
            let holdout = splits.holdout();
            match bench.measure(&[&original, &winner], &holdout, &last)? {
                Ok(trials) => {
                    let tried = [original.subject, winner.subject].into_iter().zip(trials).collect();
                    lineage.holdout = Some(Report::of(
                        holdout.into_iter().cloned().collect(),
                        bench.scorer_subject(),
                        tried,
                    ));
                }
                Err(Halt::Budget) => {}
                Err(halt) => return Err(halt.into()),
            }
            spent += last.spent();
        }
        lineage.conclude();
        Ok((lineage, spent))
    }
}

impl Budget {
    fn crew(self, crew: &Crew) -> Crew {
        let allowance = Some(Allowance::new(self.cost, self.calls));
        Crew { options: RunOptions { allowance, ..crew.options.clone() }, ..crew.clone() }
    }

    /// What is left once a crew has done its work.
    fn after(self, crew: &Crew) -> Budget {
        self.less(Spending { money: crew.options.allowance.as_ref().map(Allowance::charged), ..crew.spent() })
    }

    fn less(self, used: Spending) -> Budget {
        Budget {
            cost: self.cost.map(|cost| cost.saturating_sub(used.money.unwrap_or_default())),
            calls: self.calls.map(|calls| calls.saturating_sub(used.calls)),
        }
    }
}
