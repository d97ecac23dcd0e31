//! The simulator, the interpreter and the checker on every small state.

use std::collections::BTreeSet;

use platonik::checker::{Check, check};
use platonik::genome::{Genome, Policy, STARTERS};
use platonik::world::{Case, Decision, Mind, Random, Senses, Swap, Target, Thought, Wound, simulate};

use crate::plain::{self, sorted};
use crate::twins::{TWINS, Twin};

/// Every sequence of `length` values from 1 to `length`.
fn sequences(length: u8) -> Vec<Vec<u8>> {
    let longer = |all: Vec<Vec<u8>>, _| {
        all.iter().flat_map(|it| (1..=length).map(move |last| [&it[..], &[last]].concat())).collect()
    };
    (0..length).fold(vec![Vec::new()], longer)
}

/// Every way in which one to six cells can be ordered, ties included: the sequences that skip no value.
fn lines() -> Vec<Vec<u8>> {
    let has_no_gap = |line: &Vec<u8>| line.iter().all(|value| *value == 1 || line.contains(&(value - 1)));
    let lines: Vec<_> = (1..=6).flat_map(sequences).filter(has_no_gap).collect();
    assert_eq!(lines.len(), 1 + 3 + 13 + 75 + 541 + 4_683);
    lines
}

/// No wound, and one on each cell and on each place.
fn cases(values: &[u8], random: &mut Random) -> Vec<Case> {
    let mut ids = Vec::from_iter(0..values.len() as u8);
    random.shuffle(&mut ids);
    let targets = ids.iter().flat_map(|&index| [Some((Target::Cell, index)), Some((Target::Place, index))]);
    let case = |target: Option<(Target, u8)>| Case {
        name: String::new(),
        values: values.into(),
        ids: ids.clone(),
        wound: target.map(|(target, index)| Wound { target, index, from_sweep: 1 + random.below(2) as u16 }),
        schedule_seed: random.bits() as u32,
        sweep_limit: 11,
        fuel_limit: if random.below(4) == 0 { random.below(9_000) as u64 } else { 100_000 },
    };
    targets.chain([None]).map(case).collect()
}

fn agreed_ending(case: &Case, body: &[u8], minds: &mut [impl Mind]) -> &'static str {
    let mut turns = Vec::new();
    let ended = simulate(case, body, minds, u64::MAX, |turn| turns.push([turn.cell, turn.place]));
    let cells = ended.line.iter().map(|it| [it.id, it.registers[0], it.registers[1]]).collect();
    let ending = ended.ending.as_str();
    assert_eq!((ending, cells, ended.fuel, turns), plain::play(case, body, minds), "{case:?} {body:?}");
    assert!(ended.fuel <= case.fuel_limit);
    let end: Vec<u8> = ended.line.iter().map(|cell| cell.value).collect();
    assert_eq!(check(&case.values, &end), Check { permutation: true, ordered: end == sorted(&case.values) });
    ending
}

fn starters() -> [Policy; 2] {
    STARTERS.map(|(name, source)| Genome::admit(name, name, source).unwrap().policy().unwrap())
}

/// A starter's twin, or a policy that runs into walls, faults and overruns.
enum Subject {
    Starter(Twin),
    Unruly,
}

impl Mind for Subject {
    fn think(&mut self, senses: Senses) -> Thought {
        let Senses { value, left, right, a, b } = senses;
        let Subject::Starter(twin) = self else {
            let mixed = usize::from(value + left + right) + usize::from(a);
            let decision =
                Decision { swap: [Swap::Left, Swap::Right, Swap::None][mixed % 3], a: b, b: a + 1 };
            let work = if a > 1 { 1_999 + mixed as u64 % 3 } else { 250 };
            return Thought { decision: (mixed % 5 != 0).then_some(decision), work };
        };
        twin.think(senses)
    }
}

#[test]
fn the_simulator_agrees_on_every_line_with_every_wound() {
    let mut minds = [Subject::Starter(TWINS[0]), Subject::Starter(TWINS[1]), Subject::Unruly];
    let (mut random, mut endings) = (Random::new(24), BTreeSet::new());
    for line in lines() {
        for case in cases(&line, &mut random) {
            let policies = 1 + random.below(minds.len());
            let body: Vec<u8> = line.iter().map(|_| random.below(policies) as u8).collect();
            endings.insert(agreed_ending(&case, &body, &mut minds));
        }
    }
    assert_eq!(endings, ["out-of-fuel", "out-of-sweeps", "overran", "sorted", "stalled"].into());
}

#[test]
fn it_agrees_on_every_line_with_the_policies_in_algal() {
    let (mut random, mut minds) = (Random::new(25), starters());
    for line in lines() {
        let cases = cases(&line, &mut random);
        let body: Vec<u8> = line.iter().map(|_| random.below(2) as u8).collect();
        agreed_ending(&cases[random.below(cases.len())], &body, &mut minds);
    }
}

#[test]
fn the_interpreter_decides_as_rust_does_on_every_small_state() {
    for (mut policy, mut twin) in starters().into_iter().zip(TWINS) {
        for (value, left) in (1..=6).flat_map(|value| (0..=6).map(move |left| (value, left))) {
            for (right, a) in
                (1..=6).chain([100]).flat_map(|right| (0..=11).chain([255]).map(move |a| (right, a)))
            {
                let senses = Senses { value, left, right, a, b: left };
                assert_eq!(policy.think(senses).decision, twin.think(senses).decision, "{senses:?}");
            }
        }
    }
}

#[test]
fn the_checker_agrees_on_every_end_of_up_to_six_cells() {
    for length in 0..=6 {
        let ends = sequences(length);
        for (index, end) in ends.iter().enumerate() {
            let (reversed, longer) = (end.iter().rev().copied().collect(), [&end[..], &[1]].concat());
            // For up to four cells, every start too.
            let others = if length <= 4 { &ends[..] } else { &ends[index..ends.len().min(index + 2)] };
            for start in others.iter().chain([&reversed, &longer]) {
                let expected =
                    Check { permutation: sorted(start) == sorted(end), ordered: *end == sorted(end) };
                assert_eq!(check(start, end), expected, "{start:?} {end:?}");
            }
        }
    }
}

#[test]
fn the_generator_is_splitmix64() {
    let mut random = Random::new(0);
    assert_eq!([(); 3].map(|()| random.bits()), [0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f]);
}
