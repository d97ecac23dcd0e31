//! A host for many runs at once, and one progress bar for them all.

use std::sync::Arc;
use std::time::Duration;

use algal::store::Database;
use algal::{Activity, Allowance, Event, Host, RunOptions};
use algal_contract::Result;
use algal_foundry::{Crew, Progress};
use indicatif::{ProgressBar, ProgressStyle};

use super::{ExecutorFlags, HostFlags, Live};
use crate::notices::Notices;
use crate::report::{request, spending};
use crate::terminal;

/// Enough to hide a model's slowness, and few enough for most rate limits.
const DEFAULT_JOBS: u8 = 4;

/// It is drawn only at a terminal, and wiped when it is dropped.
pub(crate) struct Gauge(ProgressBar);

impl HostFlags {
    /// `noun` is what one run is of.
    pub(crate) fn crewed(
        &self,
        executors: &ExecutorFlags,
        store: &Database,
        noun: &'static str,
    ) -> Result<(Host, Crew, Gauge)> {
        let style = ProgressStyle::with_template("{bar:20} {wide_msg}").expect("the template is sound");
        let bar = ProgressBar::new(0).with_style(style);
        let (told, shows_requests, own) = (Notices::default(), executors.show_requests, bar.clone());

        let hear = move |event: Event| match event {
            Event::Notice(text) if told.is_news(text) => own.suspend(|| terminal::note(text)),
            Event::Warning(text) if told.is_news(text) => own.suspend(|| terminal::warn(text)),
            Event::Call(Activity::Sent { path, target, headers, body }) if shows_requests => {
                own.suspend(|| terminal::note(request::sent(path, target, headers, body)))
            }
            _ => {}
        };
        let Live { host, options, .. } = Live::new(self.overrides(), executors, store, |builder, _| {
            builder.follow_projects().on_event(hear)
        })?;
        super::interrupt::listen();
        let own = bar.clone();
        let crew = Crew {
            jobs: executors.jobs.unwrap_or(DEFAULT_JOBS).into(),
            options: RunOptions {
                jobs: 1,
                allowance: options.allowance.clone().or(Some(Allowance::new(None, None))),
                ..options
            },
            on_progress: (!bar.is_hidden())
                .then(|| Arc::new(move |progress: &Progress| draw(&own, progress, noun)) as _),
            ..Crew::default()
        };
        Ok((host, crew, Gauge(bar)))
    }
}

impl Gauge {
    /// Says something with the bar out of the way.
    pub(crate) fn note(&self, text: &str) {
        self.0.suspend(|| terminal::note(text));
    }
}

impl Drop for Gauge {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

/// Says why `--max-cost` has stopped the work, if it has.
pub(crate) fn tell_shortfall(crew: &Crew) {
    let unless = if crew.options.renews_cache { " without --fresh" } else { "" };
    spending::tell_shortfall(&crew.options, &format!("the same command{unless} goes on from here"));
}

fn draw(bar: &ProgressBar, &Progress { done, reused, failed, total, spent }: &Progress, noun: &str) {
    // Rows that ended earlier, and an earlier set of runs, say nothing of the pace.
    if done <= reused || done < bar.position() {
        bar.reset_elapsed();
    }
    let pace = bar.elapsed().as_secs_f64() / done.saturating_sub(reused).max(1) as f64;
    let left = Duration::from_secs_f64(pace * total.saturating_sub(done) as f64);
    let parts = [
        Some(format!("{done} of {}", terminal::count(total, noun))),
        Some(format!("{failed} failed")),
        spent.money.map(|money| money.to_string()),
        (done > reused).then(|| format!("{:#} left", indicatif::HumanDuration(left))),
    ];
    bar.set_length(total);
    bar.set_position(done);
    bar.set_message(parts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
}
