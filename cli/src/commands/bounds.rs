//! `algalc bounds`: what each program can cost, against what it declares.

use std::fmt::Write;
use std::path::PathBuf;

use algal_compiler::{Bounds, Cause, Compiler, Measure, Program};
use algal_contract::{Map, Value, value};

use crate::exit::{Exit, Failure, Result};
use crate::program::RootFlag;
use crate::report::{self, Findings};
use crate::terminal::{self, Format, mask_line};

const WORK_NOTE: &str =
    "Worst-case work assumes every value at its enforced limit. No figure is capped by a budget.";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files, and folders to search for .algal files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// The worst cases to trace to their causes
    #[arg(long, value_name = "MEASURE", value_delimiter = ',', default_value = "calls,steps")]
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
}

impl Args {
    pub(crate) fn run(self, format: Format) -> Result {
        let traced: Vec<Measure> = self.tree.iter().map(|traced| Measure::ALL[*traced as usize]).collect();
        let (mut sections, mut documents, mut all_compile) = (Vec::new(), Vec::new(), true);
        for entry in self.root.discover(&self.paths)?.entries {
            let compiler = Compiler::new(entry.root.clone());
            let compilation = compiler.compile(&entry.key, entry.settings().dialect);
            let files = Findings {
                root: entry.root,
                entry: entry.key,
                compiler: Some(compiler),
                diagnostics: compilation.diagnostics,
            };
            match (&compilation.program, format) {
                (Some(program), Format::Text) => {
                    sections.push(Report { program, files: &files }.text(&traced))
                }
                (Some(program), Format::Json) => documents.push(Report { program, files: &files }.json()),
                (None, _) => {
                    all_compile = false;
                    report::failure(&Failure::Source(Box::new(files)), format);
                }
            }
        }
        match format {
            Format::Text if sections.is_empty() => {}
            Format::Text => terminal::print_text(&format!("{}\n{WORK_NOTE}", sections.join("\n")))?,
            Format::Json => terminal::print_json(&value!({ "programs": documents }))?,
        }
        Ok(Exit::answer(all_compile))
    }
}

struct Report<'a> {
    program: &'a Program,
    files: &'a Findings,
}

impl Report<'_> {
    fn text(&self, traced: &[Measure]) -> String {
        let Program { least, bounds, declared, .. } = self.program;
        let mut out = format!("{}\n", mask_line(&self.files.path(&self.files.entry)));
        _ = writeln!(out, "  {:<12}{:>10}{:>14}{:>14}", "", "least", "worst", "declared");
        for (measure, name) in Measure::ALL.into_iter().zip(["model calls", "depth", "steps", "work"]) {
            let [least, worst, declared] = [least, bounds, declared].map(|bounds| bounds.get(measure));
            let verdict = match (least > declared, worst > declared) {
                (true, _) => "  always runs out",
                (_, true) if measure == Measure::Work => "  can run out, with the largest values",
                (_, true) => "  can run out",
                _ => "",
            };
            let [least, worst, declared] = [least, worst, declared].map(grouped);
            _ = writeln!(out, "  {name:<12}{least:>10}{worst:>14}{declared:>14}{verdict}");
        }
        for measure in traced {
            let causes = self.causes(*measure);
            // A tree of one leaf would only repeat the table.
            if causes.len() > 1 || causes.iter().any(|cause| !cause.parts.is_empty()) {
                _ = writeln!(out, "\n  {} at worst", measure.words(bounds.get(*measure)));
                out += &self.tree(&causes);
            }
        }
        out
    }

    fn tree(&self, causes: &[Cause]) -> String {
        let mut rows = Vec::new();
        flatten(causes, "", &mut rows);
        let what_width = rows.iter().map(|(what, _)| what.chars().count()).max().unwrap_or(0);
        let amount_width = rows.iter().map(|(_, cause)| grouped(cause.amount).len()).max().unwrap_or(0);
        let row = |(what, cause): &(String, &Cause)| {
            let place = format!(
                "{}:{}",
                self.files.path(&cause.location.source),
                self.files.span(&cause.location).start.line
            );
            mask_line(&format!("  {what:<what_width$}  {:>amount_width$}  {place}", grouped(cause.amount)))
                + "\n"
        };
        rows.iter().map(row).collect()
    }

    fn json(&self) -> Value {
        let each = |member: &dyn Fn(Measure) -> Value| -> Map {
            ["maxAgentCalls", "requiredDepth", "maxSteps", "maxWork"]
                .into_iter()
                .zip(Measure::ALL.map(member))
                .collect()
        };
        let figures = |bounds: Bounds| each(&|measure| bounds.get(measure).into());
        value!({
            "source": self.files.path(&self.files.entry),
            "digest": self.program.manifest.digest(),
            "bounds": figures(self.program.bounds),
            "least": figures(self.program.least),
            "declared": figures(self.program.declared),
            "causes": each(&|measure| self.causes_json(&self.causes(measure))),
        })
    }

    fn causes_json(&self, causes: &[Cause]) -> Value {
        let describe = |cause: &Cause| {
            value!({
                "what": &cause.what,
                "amount": cause.amount,
                "source": self.files.path(&cause.location.source),
                "span": self.files.span(&cause.location).to_value(),
                "parts": self.causes_json(&cause.parts),
            })
        };
        causes.iter().map(describe).collect()
    }

    fn causes(&self, measure: Measure) -> Vec<Cause> {
        let compiler = self.files.compiler.as_ref();
        compiler.and_then(|compiler| compiler.worst_case(&self.files.entry, measure)).unwrap_or_default()
    }
}

/// Each cause, depth first, with its words behind the lines of the tree.
fn flatten<'a>(causes: &'a [Cause], indent: &str, rows: &mut Vec<(String, &'a Cause)>) {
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
