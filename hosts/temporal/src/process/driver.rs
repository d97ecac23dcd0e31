//! The workflow's loop: do what the relay needs, wait for something to happen, and tell it.
//!
//! The order of the commands here is part of every history. `histories` holds some that must go on replaying.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use algal::process::Time;
use algal::relay::{Errand, Performed, Route};
use algal::{Error, Outcome, Run, Value};
use temporalio_common::error::ApplicationFailure;
use temporalio_sdk::{
    ActivityOptions, CancellableFuture, LocalActivityOptions, TimerOptions, TimerResult, WorkflowContext,
    WorkflowResult, WorkflowTermination,
};

use super::flight::{self, Flight};
use super::{ProcessWorkflow, status};
use crate::limits::{ALL_INLINE_BYTES, INLINE_BYTES, PAYLOAD_BYTES, size_of};
use crate::protocol::{MAILBOXES, NOTHING, PROGRAM, Routing, WAITS_FOR, Way, activity, spelled, unspelled};

/// For a worker to say what it has, which may start an MCP server.
const SET_UP: Duration = Duration::from_secs(120);

type Timer<'a> = Pin<Box<dyn CancellableFuture<Output = TimerResult> + 'a>>;

struct Driver<'a> {
    context: &'a WorkflowContext<ProcessWorkflow>,
    flights: Vec<Flight<'a>>,
    timer: Option<(Time, Timer<'a>)>,
    /// Forgotten at each wait, since the workers may be set up otherwise after it.
    ways: BTreeMap<Route, Way>,
    /// Whether the last worker that was asked lacked something. It would be asked again, so any is asked instead.
    asks_any: bool,
    inline_bytes: usize,
    waits_for: Option<String>,
}

pub fn time(given: Option<SystemTime>) -> Time {
    Time(given.and_then(|it| it.duration_since(UNIX_EPOCH).ok()).map_or(0, |it| it.as_millis() as i64))
}

pub async fn drive(context: &WorkflowContext<ProcessWorkflow>) -> WorkflowResult<Value> {
    context.state(|it| it.fault.clone()).map_or(Ok(()), |fault| Err(failure(fault)))?;
    let (name, mailboxes) = context.state(|it| (it.program.1.name(), it.relay.course().mailboxes()));
    let mailboxes = (!mailboxes.is_empty())
        .then(|| MAILBOXES.value_set(mailboxes.iter().map(|it| it.to_string()).collect()));
    context.upsert_search_attributes([PROGRAM.value_set(name)].into_iter().chain(mailboxes));
    let ways = BTreeMap::new();
    Driver {
        context,
        flights: Vec::new(),
        timer: None,
        ways,
        asks_any: false,
        inline_bytes: 0,
        waits_for: None,
    }
    .run()
    .await
}

fn failure(error: Error) -> WorkflowTermination {
    ApplicationFailure::non_retryable(spelled(error)).into()
}

fn briefly() -> LocalActivityOptions {
    LocalActivityOptions::builder().start_to_close_timeout(SET_UP).build()
}

fn anywhere() -> ActivityOptions {
    ActivityOptions::with_start_to_close_timeout(SET_UP).do_not_eagerly_execute(true).build()
}

impl Driver<'_> {
    async fn run(mut self) -> WorkflowResult<Value> {
        let context = self.context;
        loop {
            let now = self.now();
            let need = context.state_mut(|it| {
                (it.now, it.has_news) = (now, false);
                it.relay.advance(now, it.jobs)
            });
            let need = need.map_err(failure)?;
            if context.state(|it| it.relay.receipt().is_some()) {
                self.show();
                return context.state(ending);
            }
            if context.cancellation_token().is_cancelled() {
                return self.withdraw().await;
            }
            if need.tools {
                let program = context.state(|it| it.program.0);
                let tools = match self.asks_any {
                    true => context.execute_activity(activity::Admit, program, anywhere()).await?,
                    false => context.execute_local_activity(activity::Admit, program, briefly()).await?,
                };
                self.asks_any = tools.is_err();
                let now = self.now();
                context.state_mut(|it| it.relay.admit(tools.map_err(|it| unspelled(&it)), now));
            } else if self.send(need.calls).await? {
                self.show();
                self.set_timer(need.until);
                self.wait().await;
            }
        }
    }

    fn now(&self) -> Time {
        time(self.context.workflow_time())
    }

    /// False if an obstacle has changed what is needed.
    async fn send(&mut self, calls: Vec<Errand>) -> WorkflowResult<bool> {
        for errand in calls {
            if self.flights.iter().any(|it| !it.is_repeatable) {
                break;
            }
            let way = match errand.target() {
                Ok(target) => Way { target, queue: None },
                Err(route) => match self.way(route).await? {
                    Ok(way) => way,
                    Err(lack) => {
                        let now = self.now();
                        self.context
                            .state_mut(|it| it.relay.unrouted(&errand, &unspelled(&lack).message, now));
                        return Ok(false);
                    }
                },
            };
            if !way.target.is_repeatable && !self.flights.is_empty() {
                break;
            }
            let size = size_of(&errand);
            let is_inline = size <= INLINE_BYTES && self.inline_bytes + size <= ALL_INLINE_BYTES;
            self.inline_bytes += if is_inline { size } else { 0 };
            self.context.state_mut(|it| {
                it.relay.sent(&errand);
                it.under_way.insert(errand.turn.clone(), errand.clone());
            });
            self.flights.push(flight::launch(self.context, errand, way, is_inline));
        }
        Ok(true)
    }

    async fn way(&mut self, route: Route) -> WorkflowResult<activity::OrLack<Way>> {
        if let Some(known) = self.ways.get(&route) {
            return Ok(Ok(known.clone()));
        }
        let routing = Routing { program: self.context.state(|it| it.program.0), route: route.clone() };
        let found = match self.asks_any {
            true => self.context.execute_activity(activity::Route, routing, anywhere()).await?,
            false => self.context.execute_local_activity(activity::Route, routing, briefly()).await?,
        };
        self.asks_any = found.is_err();
        Ok(found.inspect(|way| _ = self.ways.insert(route, way.clone())))
    }

    /// Keeps the search attribute true.
    fn show(&mut self) {
        let waits_for =
            self.context.state(|it| status::stage(&it.relay, &it.program.1).waits_for().map(String::from));
        if waits_for.is_some() {
            self.ways.clear();
        }
        if waits_for != self.waits_for {
            let update = WAITS_FOR.value_set(waits_for.as_deref().unwrap_or(NOTHING).into());
            self.context.upsert_search_attributes([update]);
            self.waits_for = waits_for;
        }
    }

    fn set_timer(&mut self, until: Option<Time>) {
        self.timer.take_if(|(set, _)| Some(*set) != until).inspect(|(_, timer)| timer.cancel());
        if let Some(until) = until.filter(|_| self.timer.is_none()) {
            let length = self.now().until(until).max(Duration::from_millis(1));
            let options = TimerOptions::builder(length).maybe_summary(self.waits_for.clone()).build();
            self.timer = Some((until, Box::pin(self.context.timer(options))));
        }
    }

    /// Returns once a call has come back, the timer has fired, a client has brought news, or it has been cancelled.
    async fn wait(&mut self) {
        let mut news = pin!(self.context.wait_condition(|it| it.has_news));
        let landed = poll_fn(|waker| {
            let mut landed = Vec::new();
            self.flights.retain_mut(|flight| match flight.landing.as_mut().poll(waker) {
                Poll::Ready(performed) => {
                    landed.push((flight.errand.clone(), performed));
                    false
                }
                Poll::Pending => true,
            });
            let has_fired = self.timer.take_if(|(_, timer)| timer.as_mut().poll(waker).is_ready()).is_some();
            let has_news = news.as_mut().poll(waker).is_ready();
            if has_fired || has_news || !landed.is_empty() { Poll::Ready(landed) } else { Poll::Pending }
        });
        for (errand, performed) in landed.await {
            self.land(&errand, performed);
        }
    }

    fn land(&self, errand: &Errand, performed: Performed) {
        let now = self.now();
        self.context.state_mut(|it| {
            it.under_way.remove(&errand.turn);
            it.relay.performed(errand, performed, now);
        });
    }

    /// Ends as cancelled, once the history has the fate of any write.
    async fn withdraw(mut self) -> WorkflowResult<Value> {
        for flight in std::mem::take(&mut self.flights).into_iter().filter(|it| !it.is_repeatable) {
            flight.recall.cancel();
            self.land(&flight.errand, flight.landing.await);
        }
        Err(WorkflowTermination::cancelled())
    }
}

/// Its result, for Temporal's own tools. One that no payload could hold is in the evidence alone.
fn ending(workflow: &ProcessWorkflow) -> WorkflowResult<Value> {
    let ProcessWorkflow { relay, program: (_, program), .. } = workflow;
    let run = Run::new(program, relay.receipt().expect("it has ended").clone()).map_err(failure)?;
    if run.outcome() != Outcome::Complete {
        return Err(failure(run.output::<Value>().expect_err("it has no result")));
    }
    Ok(run.result().filter(|it| it.size() <= PAYLOAD_BYTES).unwrap_or_default())
}
