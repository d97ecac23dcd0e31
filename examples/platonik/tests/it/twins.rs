//! The shipped policies written in Rust, to hold the ALGAL ones against. The benchmark uses them too.

use platonik::world::{Decision, Mind, Senses, Swap, Thought};

/// A policy in Rust, which is charged a flat rate.
#[derive(Clone, Copy)]
pub(crate) struct Twin(pub(crate) fn(Senses) -> Decision);

impl Mind for Twin {
    fn think(&mut self, senses: Senses) -> Thought {
        Thought { decision: Some(self.0(senses)), work: 200 }
    }
}

/// In the order of `STARTERS`.
pub(crate) const TWINS: [Twin; 2] = [Twin(starter_a), Twin(starter_b)];

fn starter_a(Senses { value, right, a, b, .. }: Senses) -> Decision {
    Decision { swap: if right < value { Swap::Right } else { Swap::None }, a, b }
}

fn starter_b(Senses { value, left, right, a, b }: Senses) -> Decision {
    let swap = if left > value {
        Swap::Left
    } else if a == 9 && right < value {
        Swap::Right
    } else {
        Swap::None
    };
    Decision { swap, a: ((u16::from(a) + 1) % 10) as u8, b }
}
