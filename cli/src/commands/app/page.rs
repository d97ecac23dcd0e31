//! `algal app report`: one captured state as a page.

use std::path::{Path, PathBuf};

use algal::Digest;
use algal_application::Application;
use algal_application::account::{Account, Explanation, Held, Moment, View};
use algal_application::stored::Cost;

use super::{look, text, why};
use crate::commands::diagram::deliver;
use crate::exit::Result;
use crate::report::columns::{listed, short};
use crate::report::explanation;
use crate::report::page::{escape, frame, table};
use crate::terminal::count;

const MOST_CHANGES: usize = 200;
/// Of one record. `status --json` has them all.
const MOST_FACTS: usize = 100;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder that has application.toml
    folder: PathBuf,
    /// Write the page here instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// What to write: the page, or all that it shows
    #[arg(long, default_value = "html")]
    format: Form,
    #[command(flatten)]
    moment: look::Moment,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    Html,
    Json,
}

#[derive(serde::Serialize)]
struct Report {
    #[serde(flatten)]
    account: Account,
    explanations: Vec<Explanation>,
    /// The newest first.
    changes: Vec<Moment>,
}

impl Args {
    pub(super) fn run(self, dir: Option<&Path>) -> Result {
        let (application, state) = self.moment.find(&self.folder, dir)?;
        let report = Report::of(&application, state)?;
        let written = match self.format {
            Form::Html => render(&report),
            Form::Json => crate::terminal::json_line(&algal::report::document(&report)),
        };
        deliver(written, self.out.as_deref(), &application.files(state)?)
    }
}

/// The page of an application's newest state.
pub(crate) fn newest(folder: &Path) -> algal::Result<String> {
    let application = super::offline(folder, None)?;
    Ok(render(&Report::of(&application, application.find(None)?)?))
}

impl Report {
    fn of(application: &Application, state: Digest) -> algal::Result<Report> {
        let (explanations, changes) =
            (application.explanations(state)?, application.history(state, MOST_CHANGES)?);
        Ok(Report { account: application.account(state)?, explanations, changes })
    }
}

fn render(Report { account, explanations, changes }: &Report) -> String {
    let Account { application, sequence, head, at, revision, .. } = account;
    let entries =
        |is_goal| explanations.iter().filter(|it| it.standing.is_goal == is_goal).map(entry).collect();
    let sections: [(&str, String); 9] = [
        ("Goals", entries(true)),
        ("Procedures", entries(false)),
        ("Work", work(account)),
        ("Views", account.views.iter().map(view).collect()),
        ("Memory", account.records.iter().map(record).collect()),
        ("Latest evaluation", account.evaluation.iter().map(|it| lines(&text::evaluation(it))).collect()),
        ("Cost", costs(account)),
        ("Capabilities", capabilities(account)),
        ("Timeline", timeline(changes)),
    ];
    let sections = sections.iter().filter(|(_, body)| !body.is_empty());
    let body = format!(
        "<h1>{}</h1>\n<p class=\"aside\">State {sequence} of revision <code>{}</code>, made at {}.<br><code>{head}</code></p>\n{}",
        escape(application),
        short(*revision),
        escape(at),
        sections.map(|(title, body)| format!("<h2>{title}</h2>\n{body}")).collect::<String>()
    );
    frame(&escape(application), include_str!("page.css"), &body)
}

fn entry(explained: &Explanation) -> String {
    let (standing, status) = (&explained.standing, explained.standing.status.as_str());
    let tree = |(caption, tree): (String, _)| {
        let drawn = explanation::text(tree, &|digest| why::source_name(explained, digest));
        format!(
            "<p class=\"aside\">{}</p>\n<pre class=\"tree\">{}</pre>\n",
            escape(&caption),
            escape(drawn.trim_end())
        )
    };
    let source = |held: &Held| {
        format!(
            "<a href=\"#{}\">{}</a>",
            held.digest.hex(),
            escape(&text::subject(held.record.name(), held.record.row()))
        )
    };
    let sources = Vec::from_iter(explained.sources.values().map(source));
    let remarks = standing.reason.iter().cloned().chain(why::remarks(explained));
    format!(
        "<section>\n<h3>{} <span class=\"status {status}\">{status}</span></h3>\n{}{}{}</section>\n",
        escape(&standing.name),
        remarks.map(|remark| format!("<p>{}</p>\n", escape(&remark))).collect::<String>(),
        why::trees(explained).into_iter().map(tree).collect::<String>(),
        if sources.is_empty() {
            String::new()
        } else {
            format!("<p class=\"aside\">Sources: {}</p>\n", sources.join(", "))
        },
    )
}

fn work(account: &Account) -> String {
    let rows =
        account.work.iter().map(|it| [text::task(&it.intent), it.intent.process.clone(), text::progress(it)]);
    let troubles = account
        .troubles
        .iter()
        .map(|(policy, why)| format!("<p>{}</p>\n", escape(&text::trouble(*policy, why))));
    match account.work.is_empty() {
        true => troubles.collect::<String>() + "<p>None is under way.</p>\n",
        false => troubles.collect::<String>() + &table(["work", "process", "progress"], rows),
    }
}

fn view((name, view): (&String, &View)) -> String {
    let shown = match view {
        View::Result(result) => crate::report::receipt::readable(result),
        View::Failure(why) => format!("It failed: {why}"),
    };
    format!("<h3>{}</h3>\n<pre>{}</pre>\n", escape(name), escape(shown.trim_end()))
}

fn record(held: &Held) -> String {
    let record = &held.record;
    let facts = record
        .facts
        .iter()
        .flat_map(|(relation, facts)| facts.iter().map(|it| text::subject(relation, Some(it))));
    let more = facts.clone().count().saturating_sub(MOST_FACTS);
    let shown = facts
        .take(MOST_FACTS)
        .chain((more > 0).then(|| format!("and {more} more")))
        .chain(record.reason.clone());
    let details = why::provenance(held)
        .into_iter()
        .map(|(name, value)| format!("{name} <code>{}</code>", escape(&value)));
    format!(
        "<section id=\"{}\">\n<h3>{} <span class=\"aside\">{} <code>{}</code></span></h3>\n{}<p class=\"aside\">{}</p>\n</section>\n",
        held.digest.hex(),
        escape(&text::subject(record.name(), record.row())),
        text::kind(held),
        short(held.digest),
        lines(&Vec::from_iter(shown)),
        Vec::from_iter(details).join(" · ")
    )
}

fn costs(account: &Account) -> String {
    let row = |(name, Cost { runs, tool_calls, work, models }): (&str, Cost)| {
        let [runs, tools, work, calls, tokens] =
            [runs, tool_calls, work, models.calls, models.tokens_in + models.tokens_out]
                .map(|it| it.to_string());
        [name.into(), runs, tools, work, calls, tokens, models.cost().unwrap_or("-".into())]
    };
    table(
        ["for", "runs", "tool calls", "work", "model calls", "tokens", "cost"],
        text::costs(&account.costs).map(row),
    )
}

fn capabilities(account: &Account) -> String {
    let rows = account.capabilities.iter().map(|(name, it)| {
        [
            name.clone(),
            it.agent_calls.to_string(),
            listed(&it.tools),
            if it.writes { "yes" } else { "no" }.into(),
        ]
    });
    table(["program", "model calls and approvals a run", "tools", "writes"], rows)
}

fn timeline(changes: &[Moment]) -> String {
    let item = |moment: &Moment| {
        let details = text::details(moment).map(|line| format!("<br>{}", escape(line.trim_start())));
        format!(
            "<li value=\"{}\">{} <span class=\"aside\">{}{}</span></li>\n",
            moment.sequence,
            escape(&text::event(&moment.event)),
            escape(&moment.at),
            details.collect::<String>()
        )
    };
    let earlier = changes.last().map(|oldest| oldest.sequence).filter(|it| *it > 0);
    let earlier =
        earlier.map(|it| format!("<p class=\"aside\">{} left out.</p>\n", count(it, "earlier change")));
    format!("<ol>\n{}</ol>\n{}", changes.iter().map(item).collect::<String>(), earlier.unwrap_or_default())
}

fn lines(lines: &[String]) -> String {
    if lines.is_empty() { String::new() } else { format!("<pre>{}</pre>\n", escape(&lines.join("\n"))) }
}
