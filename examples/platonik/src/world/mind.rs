//! The sensor contract: all that a cell may know, and all that it may ask for.

use schemars::JsonSchema;
use serde::Serialize;

/// What the wall on the left reads as, which is below every value.
pub const LEFT_WALL: u8 = 0;
/// What the wall on the right reads as, which is above every value.
pub const RIGHT_WALL: u8 = 100;

/// What a cell senses. A policy takes any of these as parameters of the type `integer`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Senses {
    /// Its own value, from 1 to 99.
    pub value: u8,
    /// The value on its left, or 0 for the wall.
    pub left: u8,
    /// The value on its right, or 100 for the wall.
    pub right: u8,
    /// Its first register.
    pub a: u8,
    /// Its second register.
    pub b: u8,
}

impl Senses {
    /// The names of the sensors.
    pub const NAMES: [&str; 5] = ["value", "left", "right", "a", "b"];

    /// The readings, in the order of the names.
    #[inline]
    pub fn readings(self) -> [u8; 5] {
        [self.value, self.left, self.right, self.a, self.b]
    }
}

/// The neighbour with which a cell asks to change places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Swap {
    /// Neither.
    None = 0,
    /// The one on its left.
    Left = 1,
    /// The one on its right.
    Right = 2,
}

/// What a policy answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Decision {
    /// The swap that it asks for.
    pub swap: Swap,
    /// The first register. A policy may give any integer, which is taken modulo 256, or leave it out to keep it.
    pub a: u8,
    /// The second register, likewise.
    pub b: u8,
}

/// One evaluation of a policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thought {
    /// `None` if the policy failed.
    pub decision: Option<Decision>,
    /// What it cost, whether or not it failed.
    pub work: u64,
}

/// A policy, as the simulator sees it.
pub trait Mind {
    /// The same senses must always give the same thought.
    fn think(&mut self, senses: Senses) -> Thought;
}
