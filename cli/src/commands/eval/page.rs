//! An evaluation as a page: the figures, the plot, and each run under its case.

use algal::store::{Database, Store};
use algal::{Receipt, Result, Value};
use algal_contract::receipt::EventKind;
use algal_foundry::eval::{Candidate, Confusion, Report, Trial};

use super::{plot, text};
use crate::report::page::{cells, escape, frame};
use crate::terminal::count;

/// Of one value. The receipt has all of it.
const MOST_CHARACTERS: usize = 2_000;

pub(crate) fn render(report: &Report, store: &Database) -> Result<String> {
    let Report { candidates, cases, .. } = report;
    let scorer = report.scorer.as_ref().map_or("A result must equal what is expected.".into(), |it| {
        format!("Scored by {}.", escape(&it.program))
    });
    let headings = cells("th", ["candidate"].into_iter().chain(text::HEADINGS));
    let row = |(candidate, number): (&Candidate, usize)| {
        let name = format!("{number}. {}", candidate.subject.name());
        format!(
            "<tr id=\"candidate-{number}\">{}</tr>\n",
            cells("td", [name].into_iter().chain(text::figures(candidate)))
        )
    };
    let comparisons = report.comparisons.iter().map(|comparison| {
        let link = |id: &String| {
            cases
                .iter()
                .position(|case| case.id == *id)
                .map(|at| format!("<a href=\"#case-{at}\">{}</a>", escape(id)))
        };
        let flipped = [("Gained", &comparison.gained), ("Lost", &comparison.lost)]
            .into_iter()
            .filter(|(_, ids)| !ids.is_empty());
        let flipped = flipped.map(|(word, ids)| {
            format!("<br>{word}: {}", ids.iter().filter_map(link).collect::<Vec<_>>().join(", "))
        });
        let sentence = text::comparison(report, comparison).next().unwrap_or_default();
        format!("<p>{}<span class=\"aside\">{}</span></p>\n", escape(&sentence), flipped.collect::<String>())
    });
    let matrices: String = candidates
        .iter()
        .flat_map(|candidate| candidate.confusion.iter().map(|it| matrix(candidate, it)))
        .collect();
    let body = format!(
        "<h1>Evaluation</h1>\n<p class=\"aside\">{} on {}. {scorer} A failed run scores 0.</p>\n\
         <div class=\"scroll\"><table class=\"figures\">\n<tr>{headings}</tr>\n{}</table></div>\n{}\
         <h2>Score against cost</h2>\n<p class=\"aside\">Each bar is a 95% interval. Higher and further left is better.</p>\n{}\
         {}<div class=\"matrices\">\n{matrices}</div>\n<h2>Cases</h2>\n<p class=\"aside\">Those that some candidate fails come first. Open a run to see its calls.</p>\n{}",
        count(candidates.len(), "candidate"),
        count(cases.len(), "case"),
        candidates.iter().zip(1..).map(row).collect::<String>(),
        comparisons.collect::<String>(),
        plot::render(candidates),
        if matrices.is_empty() { "" } else { "<h2>Labels</h2>\n" },
        all_cases(report, store)?,
    );
    Ok(frame("ALGAL evaluation", include_str!("page.css"), &body))
}

fn matrix(candidate: &Candidate, confusion: &Confusion) -> String {
    let headings: Vec<&str> = text::matrix_headings(confusion).collect();
    let row = |(expected, (label, counts)): (usize, (&String, &Vec<u64>))| {
        let cell = |(given, count): (usize, &u64)| {
            let class = if *count == 0 {
                "aside"
            } else if given == expected {
                "right"
            } else {
                "wrong"
            };
            format!("<td class=\"{class}\">{count}</td>")
        };
        format!(
            "<tr>{}{}</tr>\n",
            cells("th", [label]),
            counts.iter().take(headings.len()).enumerate().map(cell).collect::<String>()
        )
    };
    format!(
        "<section><h3>{}</h3>\n<p class=\"aside\">{}</p>\n<div class=\"scroll\"><table class=\"figures matrix\">\n<tr><th></th>{}</tr>\n{}</table></div></section>\n",
        escape(&candidate.subject.name()),
        escape(&text::matrix_title(confusion)),
        cells("th", &headings),
        confusion.labels.iter().zip(&confusion.counts).enumerate().map(row).collect::<String>()
    )
}

fn all_cases(Report { candidates, cases, .. }: &Report, store: &Database) -> Result<String> {
    let mut order: Vec<usize> = (0..cases.len()).collect();
    order.sort_by_key(|at| candidates.iter().all(|candidate| candidate.runs[*at].has_passed()));
    let case = |at: usize| {
        let runs = candidates
            .iter()
            .zip(1..)
            .map(|(candidate, number)| run(number, candidate, &candidate.runs[at], store));
        let (case, runs) = (&cases[at], runs.collect::<Result<String>>()?);
        Ok(format!(
            "<div class=\"case\" id=\"case-{at}\"><p><b>{}</b> <span class=\"aside\">{}</span><br><code>{}</code><br>\
             <span class=\"aside\">expects</span> <code>{}</code></p>\n{runs}</div>\n",
            escape(&case.id),
            escape(case.split.as_deref().unwrap_or_default()),
            shown(&case.args),
            shown(&case.expect),
        ))
    };
    order.into_iter().map(case).collect()
}

fn run(
    number: usize,
    Candidate { subject, .. }: &Candidate,
    trial: &Trial,
    store: &Database,
) -> Result<String> {
    let (class, mark) = if trial.has_passed() { ("pass", "✓") } else { ("fail", "✗") };
    let score = if trial.score.fract() == 0.0 { String::new() } else { format!(" {:.2}", trial.score) };
    let ending = trial
        .failure
        .as_ref()
        .map_or_else(|| shown(&trial.result.clone().unwrap_or_default()), |it| escape(&it.message));
    let feedback = trial.feedback.iter().chain(trial.scorer_failure.as_ref().map(|it| &it.message));
    let feedback: String = feedback.map(|text| format!("<p>Scorer: {}</p>", escape(text))).collect();
    let calls = store.receipt(trial.receipt)?.as_ref().map(calls).unwrap_or_default();
    let address = trial.receipt.to_string();
    let source = ["--source", &subject.program].into_iter().filter(|_| !subject.sources.is_empty());
    let folder =
        store.root().filter(|root| *root != algal::options::DEFAULT_STORE).and_then(|root| root.to_str());
    let words = ["algal", "report", &address]
        .into_iter()
        .chain(source)
        .chain(folder.into_iter().flat_map(|it| ["--dir", it]));
    let command = shlex::try_join(words.chain(["--out", "run.html"])).unwrap_or_default();
    Ok(format!(
        "<details><summary><span class=\"{class}\">{mark}{score}</span> {number}. <code>{ending}</code></summary><div>\
         <pre>{ending}</pre>{feedback}{calls}<p class=\"aside\">{}. To step through it:</p><pre class=\"command\">{}</pre></div></details>\n",
        escape(&trial.spent.to_string()),
        escape(&command)
    ))
}

fn calls(receipt: &Receipt) -> String {
    let asked = receipt.events.iter().filter(|event| event.kind == EventKind::Effect);
    let call = |(event, effect): (&algal_contract::receipt::Event, &algal_contract::receipt::Effect)| {
        let answer = effect.result.as_ref().map_or_else(|error| escape(&error.message), shown);
        let (path, executor) = (escape(event.path.as_deref().unwrap_or_default()), escape(&effect.executor));
        format!("<p class=\"aside\">{path}, answered by {executor}</p><pre>{answer}</pre>")
    };
    asked.zip(&receipt.effects).map(call).collect()
}

fn shown(value: &Value) -> String {
    let json = value.canonical();
    let more = if json.chars().count() > MOST_CHARACTERS { "…" } else { "" };
    escape(&format!("{json:.MOST_CHARACTERS$}{more}"))
}
