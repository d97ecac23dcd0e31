//! What a run is doing, on standard error.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use algal::process::NOBODY;
use algal::{Activity, Event, HostBuilder, Spending};
use algal_contract::receipt::Effect;
use indicatif::{ProgressBar, ProgressStyle};

use crate::report::request;
use crate::terminal::{self, count, mask_line};

/// The end of an answer that is still coming. It is wiped afterwards, so it must fit on the screen.
const SHOWN_BYTES: usize = 600;
const SHOWN_LINES: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct Progress {
    state: Arc<Mutex<State>>,
    shows_requests: bool,
}

#[derive(Default)]
struct State {
    /// It appears with the first live call, and only at a terminal.
    spinner: Option<ProgressBar>,
    began: Option<Instant>,
    running: Vec<String>,
    attempts: u64,
    budget: u64,
    tokens: [u64; 2],
    /// Those of them that were cached, and that were reasoning.
    unseen: [u64; 2],
    paid: Spending,
    /// The cell whose answer is shown as it comes, and its text so far.
    coming: Option<(String, String)>,
    reused: u64,
    /// What the live calls of the latest run took.
    spent: Option<String>,
}

impl Progress {
    pub(crate) fn showing_requests(shows_requests: bool) -> Progress {
        Progress { shows_requests, ..Progress::default() }
    }

    /// Shows all that the host will tell.
    pub(crate) fn follow(&self, host: HostBuilder) -> HostBuilder {
        let progress = self.clone();
        host.on_event(move |event| progress.hear(event))
    }

    /// The tokens and the time that the live calls of the latest run took, if any were made.
    pub(crate) fn spent(&self) -> Option<String> {
        self.state().spent.clone()
    }

    fn hear(&self, event: Event) {
        match event {
            Event::Began { attempts, budget } => {
                *self.state() = State { attempts, budget, ..State::default() }
            }
            Event::Call(activity) => self.observe(activity),
            Event::Ended => self.finish(),
            Event::Notice(text) => self.aside(|| terminal::note(text)),
            Event::Warning(text) => self.aside(|| terminal::warn(text)),
            _ => {}
        }
    }

    /// Does something at the terminal with the spinner out of its way.
    pub(crate) fn aside<T>(&self, act: impl FnOnce() -> T) -> T {
        let spinner = self.state().spinner.clone();
        match spinner {
            Some(spinner) => spinner.suspend(act),
            None => act(),
        }
    }

    fn observe(&self, activity: Activity) {
        match activity {
            // These take no time of their own, but count against the budget.
            Activity::Started { executor: "scripted" | "approval" | "terminal" | NOBODY, .. } => {
                self.state().attempts += 1
            }
            Activity::Started { path, executor } => {
                super::interrupt::listen();
                let mut state = self.state();
                state.attempts += u64::from(!executor.starts_with("tool:"));
                state.running.push(path.into());
                state.began.get_or_insert_with(Instant::now);
                state.draw();
            }
            Activity::Sent { path, target, headers, body } if self.shows_requests => {
                self.aside(|| terminal::note(request::sent(path, target, headers, body)));
            }
            Activity::Text { path, text } => self.state().show(path, text),
            Activity::Counted { cached, reasoning, .. } => add(&mut self.state().unseen, [cached, reasoning]),
            Activity::Paid { spending, .. } => self.state().paid += spending,
            Activity::Finished { path, effect } => self.state().finished(path, effect),
            Activity::Reused { .. } => {
                let mut state = self.state();
                (state.attempts, state.reused) = (state.attempts + 1, state.reused + 1);
            }
            Activity::Unused { path, effect } if effect.result.is_ok() => self.aside(|| {
                terminal::warn(format_args!(
                    "the answer for {path} was fetched early and not used, because an earlier step failed"
                ));
            }),
            Activity::NotCached { path, error } => self.aside(|| {
                terminal::warn(format_args!("the answer for {path} was not cached: {}", error.message));
            }),
            _ => {}
        }
    }

    fn finish(&self) {
        let state = std::mem::take(&mut *self.state());
        state.spinner.iter().for_each(ProgressBar::finish_and_clear);
        if state.reused > 0 {
            terminal::note(format_args!("{} reused, and recorded as cached", count(state.reused, "answer")));
        }
        self.state().spent = state.began.map(|began| {
            let seconds = format!("{:.1} s", began.elapsed().as_secs_f64());
            state.tokens().into_iter().chain([seconds]).collect::<Vec<_>>().join(", ")
        });
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn finished(&mut self, path: &str, effect: &Effect) {
        let Some(at) = self.running.iter().position(|running| running == path) else { return };
        self.running.remove(at);
        let usage = effect.usage.clone().unwrap_or_default();
        add(&mut self.tokens, [usage.tokens_in, usage.tokens_out].map(Option::unwrap_or_default));
        self.coming.take_if(|(shown, _)| shown == path);
        self.draw();
    }

    /// Of several answers at once, the first to start is shown.
    fn show(&mut self, path: &str, more: &str) {
        let (shown, text) = self.coming.get_or_insert_with(|| (path.into(), String::new()));
        if shown == path {
            *text += more;
            text.drain(..text.floor_char_boundary(text.len().saturating_sub(SHOWN_BYTES)));
            self.draw();
        }
    }

    fn tokens(&self) -> Option<String> {
        let part = |count, what| if count == 0 { String::new() } else { format!(" ({count} {what})") };
        let ([read, written], [cached, reasoning]) = (self.tokens, self.unseen);
        (self.tokens != [0, 0]).then(|| {
            format!(
                "{read} tokens in{}, {written} out{}",
                part(cached, "cached"),
                part(reasoning, "reasoning")
            )
        })
    }

    fn draw(&mut self) {
        if !io::stderr().is_terminal() {
            return;
        }
        let calls = format!("{} of {}", self.attempts, count(self.budget, "model call"));
        let running = (!self.running.is_empty()).then(|| mask_line(&self.running.join(", ")));
        let parts = [Some(calls), self.tokens(), self.paid.cost(), running];
        let text = self.coming.as_ref().map(|(_, text)| terminal::quoted(text)).unwrap_or_default();
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let spinner = self.spinner.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{prefix}{spinner} {elapsed} · {wide_msg}")
                .expect("the template is sound");
            let spinner = ProgressBar::new_spinner().with_style(style);
            spinner.enable_steady_tick(Duration::from_millis(100));
            spinner
        });
        spinner.set_prefix(lines[lines.len().saturating_sub(SHOWN_LINES)..].concat());
        spinner.set_message(parts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    }
}

fn add(totals: &mut [u64; 2], more: [u64; 2]) {
    totals.iter_mut().zip(more).for_each(|(total, more)| *total = total.saturating_add(more));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_approval_counts_against_the_budget_and_is_no_live_call() {
        let progress = Progress::default();
        progress.hear(Event::Began { attempts: 1, budget: 4 });
        progress.observe(Activity::Started { path: "ok", executor: "terminal" });
        assert_eq!(progress.state().attempts, 2);
        progress.hear(Event::Ended);
        assert_eq!(progress.spent(), None);
    }
}
