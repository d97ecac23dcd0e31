//! What did not go as hoped, and yet is no failure that a `try` handled.

use std::collections::BTreeMap;

use algal_compiler::hir::Effect;
use algal_contract::dialogue::{EXPIRED, WITHIN};
use algal_contract::{Text, Value};

use super::faults::failure_origins;
use super::phrase::phrase;
use super::run::{Run, Scene};
use super::turns::{Turn, TurnEnding};
use super::{Explanation, Issue, IssueKind, Phrase};

impl<'a> Run<'a> {
    pub(super) fn setbacks(self) -> Vec<Issue> {
        let (turns, origins) = (self.turns(), failure_origins(self.receipt));
        let sent_back =
            turns.iter().filter(|turn| turn.is_noted).filter_map(|turn| self.sent_back(turn, &origins));
        let mut all: Vec<Issue> = sent_back.chain(self.expiries()).collect();
        if all.len() > 1 {
            let events = self.receipt.events.iter().enumerate();
            let order: BTreeMap<&Text, usize> =
                events.filter_map(|(at, event)| Some((event.path.as_ref()?, at))).collect();
            all.sort_by_key(|issue| {
                issue.path.as_ref().and_then(|path| order.get(path).copied()).unwrap_or(usize::MAX)
            });
        }
        all
    }

    fn sent_back(self, turn: &Turn<'a>, origins: &BTreeMap<&Text, &'a Text>) -> Option<Issue> {
        let plain = |words: Phrase| self.issue(IssueKind::SentBack, Some(turn.path), words, |_| None);
        let mut lead = format!("{}: ", turn.title);
        let mut issue = match turn.ending {
            TurnEnding::Accepted | TurnEnding::Gave(_) | TurnEnding::Waiting | TurnEnding::Unfinished => {
                return None;
            }
            TurnEnding::Refused(error) | TurnEnding::BadArguments(error) => {
                self.failure(IssueKind::SentBack, Some(turn.path), error)
            }
            // What ended the run is said once.
            TurnEnding::Unanswered(error)
                if self.receipt.failure.as_ref().is_some_and(|it| it.error == *error) =>
            {
                return None;
            }
            TurnEnding::Unanswered(error) => self.failure(IssueKind::Retried, Some(turn.path), error),
            TurnEnding::Failed(error) => {
                lead.extend(
                    turn.call.iter().filter(|it| it.is_program).map(|it| format!("`{}` failed: ", it.name)),
                );
                self.failure(IssueKind::FailedCall, origins.get(turn.path).copied(), error)
            }
            TurnEnding::NoSuchTool => plain(phrase![
                "the model called ",
                turn.response?.get("tool")?,
                ", which is none of its tools"
            ]),
            TurnEnding::Denied => {
                let call = turn.call.as_ref()?;
                plain(phrase![format!("a person denied the call of `{}` with ", call.name), call.arguments?])
            }
        };
        issue.cause.headline = phrase![lead, issue.cause.headline];
        Some(issue)
    }

    fn expiries(self) -> impl Iterator<Item = Issue> {
        let expired = self.receipt.cells.iter().filter(|(path, record)| {
            path.ends_with("-approve") && record.output("out").and_then(Value::as_str) == Some(EXPIRED)
        });
        expired.filter_map(move |(path, _)| {
            let mut is_approval = false;
            let issue = self.issue(IssueKind::Expired, Some(path), "an approval expired".into(), |scene| {
                expiry(scene).inspect(|_| is_approval = true)
            });
            is_approval.then_some(issue)
        })
    }
}

fn expiry(scene: Scene) -> Option<Explanation> {
    let Effect::Approve { question, .. } = scene.effect()? else { return None };
    let asked = format!("nobody answered {} within ", Value::from(question));
    Some(Explanation::new(phrase![asked, scene.input(WITHIN)?, ", so this `approve` is false"]))
}
