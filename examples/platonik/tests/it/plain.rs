//! The rules once more, from `RULES.md`, as simply as they can be written and with none of the engine's logic.

use platonik::world::{Case, Mind, Senses, Swap, Target};

#[derive(Clone, PartialEq)]
struct Cell {
    id: u8,
    value: u8,
    a: u8,
    b: u8,
}

/// The ending, the identities and registers by place, the fuel, and who had each turn at what place.
pub(crate) type Played = (&'static str, Vec<[u8; 3]>, u64, Vec<[u8; 2]>);

fn below(state: &mut u64, bound: usize) -> usize {
    *state = state.wrapping_add(0x9E3779B97F4A7C15);
    let mut z = *state;
    z = (z ^ (z >> 30)).wrapping_mul(0xBF58476D1CE4E5B9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94D049BB133111EB);
    ((z ^ (z >> 31)) as u128 * bound as u128 / (1 << 64)) as usize
}

pub(crate) fn sorted(values: &[u8]) -> Vec<u8> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    sorted
}

pub(crate) fn play(case: &Case, body: &[u8], minds: &mut [impl Mind]) -> Played {
    let count = case.values.len();
    let mut line: Vec<_> =
        (0..count).map(|at| Cell { id: case.ids[at], value: case.values[at], a: 0, b: 0 }).collect();
    let (mut state, mut fuel, mut turns) = (u64::from(case.schedule_seed), 0, Vec::new());
    let (goal, mut changed) = (sorted(&case.values), true);
    for sweep in 1.. {
        let end = |ending, line: &[Cell], fuel, turns| {
            (ending, line.iter().map(|it| [it.id, it.a, it.b]).collect(), fuel, turns)
        };
        if line.iter().map(|cell| cell.value).eq(goal.iter().copied()) {
            return end("sorted", &line, fuel, turns);
        } else if !changed {
            return end("stalled", &line, fuel, turns);
        } else if sweep > case.sweep_limit {
            return end("out-of-sweeps", &line, fuel, turns);
        }
        changed = false;
        let mut order: Vec<u8> = (0..count as u8).collect();
        for last in (1..count).rev() {
            order.swap(last, below(&mut state, last + 1));
        }
        for id in order {
            if fuel + 2_020 > case.fuel_limit {
                return end("out-of-fuel", &line, fuel, turns);
            }
            let at = line.iter().position(|cell| cell.id == id).unwrap();
            turns.push([id, at as u8]);
            let struck = case.wound.filter(|wound| sweep >= wound.from_sweep).map(|it| (it.target, it.index));
            if struck == Some((Target::Cell, id)) || struck == Some((Target::Place, at as u8)) {
                continue;
            }
            let Cell { value, a, b, .. } = line[at];
            let left = if at == 0 { 0 } else { line[at - 1].value };
            let right = if at == count - 1 { 100 } else { line[at + 1].value };
            let thought = minds[body[id as usize] as usize].think(Senses { value, left, right, a, b });
            if thought.work > 2_000 {
                return end("overran", &line, fuel + 2_000, turns);
            }
            fuel += thought.work;
            let Some(decision) = thought.decision else { continue };
            let before = line.clone();
            line[at] = Cell { id, value, a: decision.a, b: decision.b };
            if decision.swap != Swap::None {
                fuel += 20;
            }
            if decision.swap == Swap::Left && at != 0 {
                line.swap(at, at - 1);
            } else if decision.swap == Swap::Right && at != count - 1 {
                line.swap(at, at + 1);
            }
            changed |= line != before;
        }
    }
    unreachable!("a case has a limit on sweeps")
}
