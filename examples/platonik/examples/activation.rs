//! Times an activation of each shipped policy against the same policy in Rust, and fails if it misses the target.

#[path = "../tests/it/twins.rs"]
mod twins;

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use platonik::fault::Result;
use platonik::genome::{Genome, STARTERS};
use platonik::world::{Case, Event, MAX_CELLS, Mind, Senses, Suite, simulate};

const TARGET: f64 = 50.0;
const ROUNDS: usize = 200;
const CASES: usize = 3;

fn main() -> Result<ExitCode> {
    let suite = Suite::new("wound-long", 7)?;
    // With no limit on fuel, only its decisions say how long a policy runs.
    let cases: Vec<_> =
        suite.cases[..CASES].iter().map(|case| Case { fuel_limit: u64::MAX, ..case.clone() }).collect();
    let mut is_met = true;
    println!(
        "| Policy | Work | ALGAL, ns | Rust, ns | Ratio | Target |\n| --- | --- | ---: | ---: | ---: | ---: |"
    );
    for ((name, source), twin) in STARTERS.into_iter().zip(twins::TWINS) {
        let (mut algal, mut rust) = ([Genome::admit(name, name, source)?.policy()?], [twin]);
        let senses = sensed(&cases, &mut algal);
        assert!(senses == sensed(&cases, &mut rust), "{name} and its twin took different turns");

        let whole = race(senses.len(), || activate(&cases, &mut algal), || activate(&cases, &mut rust));
        let bare = race(senses.len(), || call(&senses, &mut algal[0]), || call(&senses, &mut rust[0]));
        for (work, [algal, rust, ratio], target) in
            [("an activation", whole, "50"), ("the call alone", bare, "")]
        {
            println!("| `{name}` | {work} | {algal:.0} | {rust:.1} | {ratio:.0} | {target} |");
        }
        is_met &= whole[2] <= TARGET;
    }
    if !is_met {
        eprintln!("missed: an activation costs more than {TARGET} times the same policy in Rust");
    }
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// What each turn in which a policy runs is given.
fn sensed(cases: &[Case], mind: &mut [impl Mind]) -> Vec<Senses> {
    let mut all = Vec::new();
    for case in cases {
        simulate(case, &[0; MAX_CELLS], mind, u64::MAX, |turn| {
            all.extend((turn.event != Event::Wounded).then_some(turn.senses))
        });
    }
    all
}

/// Scheduling, sensing, deciding, swapping and charging. Nothing is traced or hashed, which would flatter the ratio.
fn activate(cases: &[Case], mind: &mut [impl Mind]) {
    for case in cases {
        black_box(simulate(black_box(case), &[0; MAX_CELLS], mind, u64::MAX, |_| ()));
    }
}

fn call(senses: &[Senses], mind: &mut impl Mind) {
    for &senses in senses {
        black_box(mind.think(senses));
    }
}

/// Each side's least nanoseconds for one turn, and their ratio. A median would count against the slower side, whose
/// longer rounds are interrupted more often.
fn race(turns: usize, mut algal: impl FnMut(), mut rust: impl FnMut()) -> [f64; 3] {
    let time = |work: &mut dyn FnMut()| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64() * 1e9 / turns as f64
    };
    let round = |(a, b): (f64, f64), _| (a.min(time(&mut algal)), b.min(time(&mut rust)));
    let (algal, rust) = (0..ROUNDS).fold((f64::INFINITY, f64::INFINITY), round);
    [algal, rust, algal / rust]
}
