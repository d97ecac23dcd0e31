//! What runs spend, and the allowance that they share.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use algal::contract::receipt::Usage;
use algal::process::{ProcessOptions, Processes, Settlement};
use algal::store::Database;
use algal::{
    Allowance, Cancel, ErrorCode, Host, Money, Options, Outcome, Prices, Program, Reply, Request, Run,
    RunOptions, Shortfall, Spending, Value, value,
};

const SOURCE: &str = r#"program each_of(items: [text]) -> json {
  budget { max_agent_calls: 8, max_output_bytes: 100 }
  return each one over item in items using {} max_items 8
}"#;
const ONE: &str = r#"program one(item: text) -> text {
  budget { max_agent_calls: 1 }
  return try { generate "Explain this." using item } catch error { "caught" }
}"#;

fn money(text: &str) -> Money {
    text.parse().unwrap()
}

/// It costs 0.5, and its worst case is 1.
fn reply() -> Reply {
    let mut reply = Reply::answer("done");
    reply.usage = Some(Usage { model: None, tokens_in: Some(100), tokens_out: Some(50) });
    reply
}

fn host(model: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> (Host, Program) {
    priced("input=0,output=10000", model)
}

fn priced(price: &str, model: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> (Host, Program) {
    let builder = Host::builder(Options::default()).store(Database::in_memory()).model("m", model);
    let host = price.parse().into_iter().fold(builder, |it, price| it.price("m", price)).build().unwrap();
    let main = format!("import one from \"./one.algal\"\n{SOURCE}");
    let program = host.compile("main.algal", vec![("main.algal", main), ("one.algal", ONE.into())]).unwrap();
    (host, program)
}

fn items(count: usize) -> Value {
    value!({ "items": Value::from_iter((0..count).map(|it| it.to_string())) })
}

fn under(allowance: &Allowance, jobs: usize) -> RunOptions {
    RunOptions { allowance: Some(allowance.clone()), jobs, ..RunOptions::default() }
}

fn up_to(limit: &str) -> Allowance {
    Allowance::new(Some(money(limit)), None)
}

#[test]
fn a_run_pays_for_live_calls_and_its_receipt_is_priced_whole() {
    let (host, program) = priced("input=3,cached_input=0.3,output=15", |_| {
        let mut reply = reply();
        reply.cached_input = 60;
        reply
    });
    let first = host.run(&program, items(2), &RunOptions::default()).unwrap();
    assert_eq!(first.spent().to_string(), "2 calls, 200 tokens in (120 cached), 100 out, $0.001776");

    let options = RunOptions { answers_from: Some(first.into_receipt()), ..RunOptions::default() };
    let second = host.run(&program, items(3), &options).unwrap();
    assert_eq!((second.spent().calls, second.spent().money), (1, Some(money("0.000888"))));
    let prices: Prices =
        algal::from_value(&algal::to_value(&host.prices(&program).unwrap()).unwrap()).unwrap();
    assert_eq!(prices.of(second.receipt()).to_string(), "3 calls, 300 tokens in, 150 out, $0.00315");
}

#[test]
fn a_run_stops_before_its_limit_and_goes_on_with_another() {
    for jobs in [1, 8] {
        let ((host, program), allowance) = (host(|_| reply()), up_to("2.2"));
        let stopped = host.run(&program, items(8), &under(&allowance, jobs)).unwrap();
        assert_eq!((stopped.outcome(), stopped.spent().money), (Outcome::Suspended, Some(money("1.5"))));
        // Nothing was paid for that the receipt lacks.
        assert_eq!(host.prices(&program).unwrap().of(stopped.receipt()), allowance.spent());
        let shortfall = allowance.shortfall().unwrap().to_string();
        assert_eq!(shortfall, "the next request could cost $1.00, and $0.70 is left of $2.20");
        assert!(host.verify(&program, stopped.receipt()).unwrap().is_ok());

        let resumed = host.resume(&program, stopped.receipt(), &under(&up_to("3"), jobs)).unwrap();
        let whole = host.run(&program, items(8), &RunOptions::default()).unwrap();
        assert_eq!((resumed.receipt(), resumed.spent().calls), (whole.receipt(), 5));
    }
}

#[test]
fn requests_in_flight_count_for_all_runs() {
    let (flying, most) = (Arc::new(AtomicU64::new(0)), Arc::new(AtomicU64::new(0)));
    let seen = most.clone();
    let (host, program) = host(move |_| {
        seen.fetch_max(flying.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        (0..50).for_each(|_| thread::yield_now());
        flying.fetch_sub(1, Ordering::SeqCst);
        reply()
    });
    let allowance = up_to("3");
    let run = || host.run(&program, items(4), &under(&allowance, 4)).unwrap();
    let runs: [Run; 8] =
        thread::scope(|scope| [(); 8].map(|()| scope.spawn(run)).map(|it| it.join().unwrap()));
    assert_eq!(runs.iter().map(Run::spent).sum::<Spending>(), allowance.spent());
    assert_eq!(allowance.spent().money, Some(money("2.5")));
    assert!(allowance.is_exhausted() && most.load(Ordering::SeqCst) <= 3);
}

#[test]
fn a_run_that_waits_for_room_can_be_cancelled() {
    let ((asked, is_asked), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let released = Mutex::new(released);
    let (host, program) = host(move |_| {
        asked.send(()).unwrap();
        _ = released.lock().unwrap().recv();
        reply()
    });
    let (allowance, cancel) = (up_to("1.5"), Cancel::new());
    thread::scope(|scope| {
        scope.spawn(|| host.run(&program, items(1), &under(&allowance, 1)));
        is_asked.recv().unwrap();
        let options = RunOptions { cancel: Some(cancel.clone()), ..under(&allowance, 1) };
        let (host, program) = (&host, &program);
        let waiting = scope.spawn(move || host.run(program, items(1), &options).unwrap());
        (0..1000).for_each(|_| thread::yield_now());
        cancel.cancel();
        assert!(waiting.join().unwrap().receipt().is_cancelled());
        drop(release);
    });
    assert!(!allowance.is_exhausted() && allowance.spent().calls == 1);
}

#[test]
fn a_call_that_reports_nothing_keeps_its_worst_case() {
    let ((host, program), allowance) = (host(|_| Reply::answer("done")), up_to("2.2"));
    let run = host.run(&program, items(8), &under(&allowance, 1)).unwrap();
    assert_eq!(run.spent().to_string(), "2 calls, $0.00 and 2 calls of unknown cost");
}

#[test]
fn a_server_that_passes_the_worst_case_is_expected_to_do_so_again() {
    let (host, program) = host(|_| {
        let mut reply = reply();
        reply.usage.as_mut().unwrap().tokens_out = Some(300);
        reply
    });
    let run = host.run(&program, items(8), &under(&up_to("8"), 1)).unwrap();
    assert_eq!(run.spent().money, Some(money("6")));
}

#[test]
fn a_limit_on_cost_needs_a_price_and_one_on_calls_does_not() {
    let (host, program) = priced("", |_| reply());
    let refusal = host.run(&program, items(1), &under(&up_to("5"), 1)).unwrap_err();
    assert!(
        refusal.code == ErrorCode::EffectUnbound && refusal.message.contains("`m` has no `price`"),
        "{refusal}"
    );

    let allowance = Allowance::new(None, Some(3));
    let run = host.run(&program, items(8), &under(&allowance, 8)).unwrap();
    assert_eq!(allowance.shortfall(), Some(Shortfall::Calls { limit: 3 }));
    assert_eq!((run.spent().calls, run.spent().unpriced, run.spent().money), (3, 3, None));
}

#[test]
fn a_process_waits_for_more_money() {
    let (host, program) = host(|_| reply());
    let with =
        |limit| host.processes().with(ProcessOptions { run: under(&up_to(limit), 1), ..Default::default() });
    let waiting = with("1.2").start("p", &program, items(3)).unwrap();
    assert!(!waiting.has_ended() && waiting.spent().money == Some(money("0.5")));
    let ended = with("5").tick("p").unwrap();
    assert!(ended.has_ended() && ended.run().unwrap().unwrap().spent().money == Some(money("1")));
}

fn limited(host: &Host, max_cost: Option<&str>, max_calls: Option<u64>) -> Processes {
    host.processes().with(ProcessOptions { max_cost: max_cost.map(money), max_calls, ..Default::default() })
}

#[test]
fn a_process_is_held_to_its_own_limit_and_to_that_of_its_worker() {
    let (host, program) = host(|_| reply());
    limited(&host, Some("2.2"), None).create("p", &program, items(8)).unwrap();
    let pass = |allowance: &Allowance| {
        let processes =
            host.processes().with(ProcessOptions { run: under(allowance, 4), ..Default::default() });
        (processes.schedule().unwrap().next().unwrap().unwrap().spent().calls, allowance.is_exhausted())
    };
    assert_eq!(["1.2", "100", "100"].map(|limit| pass(&up_to(limit))), [(1, true), (2, false), (0, false)]);

    // A limit on calls leaves the one on cost as it is.
    assert_eq!(limited(&host, None, Some(2)).tick("p").unwrap().spent().calls, 0);
    let waiting = limited(&host, Some("100"), None).tick("p").unwrap();
    assert_eq!((waiting.spent().calls, waiting.is_at_its_limit()), (2, true));
}

#[test]
fn a_call_that_a_kill_cuts_off_counts_against_the_limit_of_its_process() {
    let asked = Arc::new(AtomicU64::new(0));
    let counter = asked.clone();
    // The panic stands for a kill.
    let (host, program) = host(move |_| panic!("killed in call {}", counter.fetch_add(1, Ordering::SeqCst)));
    limited(&host, Some("2.2"), None).create("p", &program, items(1)).unwrap();
    let go_on = || {
        let process = host.processes().open("p").unwrap();
        match process.needs_settling() {
            true => host.processes().settle("p", None, Settlement::NotDone).unwrap(),
            false => host.processes().carry_on(process).unwrap(),
        }
    };
    let waiting = (0..5).find_map(|_| panic::catch_unwind(AssertUnwindSafe(go_on)).ok()).unwrap();
    assert_eq!((asked.load(Ordering::SeqCst), waiting.is_at_its_limit()), (2, true));
}

#[test]
fn no_words_in_an_error_make_its_call_free() {
    for words in
        ["nothing was sent", "I cannot see", "Its provider returned HTTP 500; response body withheld"]
    {
        let (host, program) = host(move |_| Reply::error(ErrorCode::EffectFailed, words));
        let run = host.run(&program, items(8), &under(&up_to("2.2"), 1)).unwrap();
        assert_eq!(run.spent().unpriced, 2, "{words}");
        assert_eq!(host.prices(&program).unwrap().of(run.receipt()), run.spent(), "{words}");
    }
}
