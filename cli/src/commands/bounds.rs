//! `algalc bounds`: what each program can cost, against what it declares.

use std::fmt::Write;
use std::path::PathBuf;

use algal::report::{Cause, Costs, WorstCost, document};
use algal::{Measure, parallel};
use algal_contract::value;
use algal_project::Sought;

use crate::exit::{Exit, Result};
use crate::program::{self, RootFlag};
use crate::report;
use crate::terminal::{self, Format, mask_line};

const WORK_NOTE: &str =
    "Worst-case work assumes every value at its enforced limit. No figure is capped by a budget.";
const COST_NOTE: &str = "\nWorst-case cost assumes a token for each byte of `max_context_bytes`, and every reply at `max_tokens`.";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files, and folders to search for .algal and .dl files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// The worst cases to trace to their causes
    #[arg(long, value_name = "MEASURE", value_delimiter = ',', default_value = "calls,steps,cost")]
    tree: Vec<Traced>,
    #[command(flatten)]
    root: RootFlag,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Traced {
    Calls,
    Depth,
    Steps,
    Work,
    Cost,
}

impl Args {
    pub(crate) fn run(self, format: Format) -> Result {
        let (mut programs, mut all_compile) = (Vec::new(), true);
        for entry in self.root.discover(&self.paths, Sought::WithRules)?.entries {
            match program::compile(&entry, &parallel::fresh(&entry.root), entry.settings().dialect) {
                Ok(found) => programs.extend(found.program().and_then(|program| Costs::of(&program))),
                Err(refused) => {
                    all_compile = false;
                    report::failure(&refused.into(), format);
                }
            }
        }
        match format {
            Format::Text if programs.is_empty() => {}
            Format::Text => {
                let sections: Vec<_> = programs.iter().map(|costs| text(costs, &self.tree)).collect();
                let has_cost = programs.iter().any(|costs| costs.cost.is_some());
                let cost_note = if has_cost { COST_NOTE } else { "" };
                terminal::print_text(&format!("{}\n{WORK_NOTE}{cost_note}", sections.join("\n")))?;
            }
            Format::Json => terminal::print_json(&value!({ "programs": document(&programs) }))?,
        }
        Ok(Exit::answer(all_compile))
    }
}

fn text(Costs { source, least, bounds, declared, causes, cost, .. }: &Costs, traced: &[Traced]) -> String {
    let mut out = format!("{}\n", mask_line(source));
    _ = writeln!(out, "  {:<12}{:>10}{:>14}{:>14}", "", "least", "worst", "declared");
    for (measure, name) in Measure::ALL.into_iter().zip(["model calls", "depth", "steps", "work"]) {
        let [least, worst, declared] = [least, bounds, declared].map(|bounds| *bounds.get(measure));
        let verdict = match (least > declared, worst > declared) {
            (true, _) => "  always runs out",
            (_, true) if measure == Measure::Work => "  can run out, with the largest values",
            (_, true) => "  can run out",
            _ => "",
        };
        let [least, worst, declared] = [least, worst, declared].map(grouped);
        _ = writeln!(out, "  {name:<12}{least:>10}{worst:>14}{declared:>14}{verdict}");
    }
    out.extend(cost.as_ref().map(cost_rows));
    for traced in traced {
        out += &match (Measure::ALL.get(*traced as usize), cost) {
            (Some(measure), _) => tree(&measure.words(*bounds.get(*measure)), causes.get(*measure), grouped),
            (None, Some(cost)) => tree(&cost.max_cost.to_string(), &cost.causes, |amount| amount.to_string()),
            (None, None) => String::new(),
        };
    }
    out
}

fn cost_rows(WorstCost { max_cost, ceiling, caveats, .. }: &WorstCost) -> String {
    let verdict = if ceiling.is_some_and(|ceiling| *max_cost > ceiling) { "  above the ceiling" } else { "" };
    let ceiling = ceiling.map(|ceiling| format!("{ceiling:>#14}")).unwrap_or_default();
    let row = format!("  {:<22}{max_cost:>14}{ceiling}{verdict}\n", "cost");
    caveats.iter().fold(row, |rows, caveat| rows + &mask_line(&format!("    {caveat}")) + "\n")
}

fn tree<A: Copy>(total: &str, causes: &[Cause<A>], shown: fn(A) -> String) -> String {
    // A tree of one leaf would only repeat the table.
    if causes.len() < 2 && causes.iter().all(|cause| cause.parts.is_empty()) {
        return String::new();
    }
    let mut rows = Vec::new();
    flatten(causes, "", &mut rows);
    let what_width = rows.iter().map(|(what, _)| what.chars().count()).max().unwrap_or(0);
    let amount_width = rows.iter().map(|(_, cause)| shown(cause.amount).len()).max().unwrap_or(0);
    let row = |(what, cause): &(String, &Cause<A>)| {
        let place = format!("{}:{}", cause.source, cause.span.start.line);
        mask_line(&format!("  {what:<what_width$}  {:>amount_width$}  {place}", shown(cause.amount))) + "\n"
    };
    format!("\n  {total} at worst\n{}", rows.iter().map(row).collect::<String>())
}

/// Each cause, depth first, with its words behind the lines of the tree.
fn flatten<'a, A>(causes: &'a [Cause<A>], indent: &str, rows: &mut Vec<(String, &'a Cause<A>)>) {
    for (index, cause) in causes.iter().enumerate() {
        let (branch, below) =
            if index + 1 == causes.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        rows.push((format!("{indent}{branch}{}", cause.what), cause));
        flatten(&cause.parts, &format!("{indent}{below}"), rows);
    }
}

fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}
