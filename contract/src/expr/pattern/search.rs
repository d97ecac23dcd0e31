//! Running a pattern's automaton over a text, with all attempts in step.
//!
//! The `regex` crate finds the same matches, but does not tell how far it read. A search can read to the end of the
//! text and then settle for a short match, so finding every match is quadratic unless that reading is paid for.

use std::mem;
use std::ops::Range;

use regex_automata::nfa::thompson::{NFA, State};
use regex_automata::util::look::Look;
use regex_automata::util::primitives::StateID;

pub(in crate::expr) struct Found {
    pub(in crate::expr) bytes: Range<usize>,
    /// The bytes of the whole characters past the match that a preferred attempt accepted before it failed.
    pub(in crate::expr) overrun: usize,
}

/// Kept between searches, so that starting one costs nothing for each state.
pub(super) struct Searcher {
    automaton: NFA,
    /// Which bytes a match can start with. All, if it can be empty.
    can_start: [bool; 256],
    /// The attempts at the position in hand, and those at the next. The preferred come first.
    current: Vec<Attempt>,
    next: Vec<Attempt>,
    closure: Closure,
}

#[derive(Clone, Copy)]
struct Attempt {
    state: StateID,
    start: usize,
}

impl Searcher {
    pub(super) fn new(automaton: NFA) -> Searcher {
        let mut closure =
            Closure { round: 1, seen_in: vec![0; automaton.states().len()], pending: Vec::new() };
        let mut first = Vec::new();
        closure.add(
            &automaton,
            Attempt { state: automaton.start_anchored(), start: 0 },
            |_| true,
            &mut first,
        );
        let can_start = std::array::from_fn(|byte| {
            let mut states = first.iter().map(|attempt| automaton.state(attempt.state));
            states.any(|state| matches!(state, State::Match { .. }) || step(state, byte as u8).is_some())
        });
        Searcher { automaton, can_start, current: Vec::new(), next: Vec::new(), closure }
    }

    pub(super) fn find(&mut self, text: &str, from: usize) -> Option<Found> {
        let Searcher { automaton, can_start, current, next, closure } = self;
        let (bytes, looks) = (text.as_bytes(), automaton.look_matcher());
        let (mut found, mut reach) = (None, from);
        current.clear();
        closure.round += 1;
        for at in from..=bytes.len() {
            let byte = bytes.get(at).copied();
            if found.is_some() && current.is_empty() {
                break;
            }
            if found.is_none()
                && byte.is_none_or(|byte| can_start[usize::from(byte)])
                && text.is_char_boundary(at)
            {
                let attempt = Attempt { state: automaton.start_anchored(), start: at };
                closure.add(automaton, attempt, |look| looks.matches(look, bytes, at), current);
            }
            closure.round += 1;
            next.clear();
            for &Attempt { state, start } in current.iter() {
                let state = automaton.state(state);
                if let State::Match { .. } = state {
                    // The attempts after this one could only give a match that is liked less.
                    found = Some(start..at);
                    break;
                }
                if let Some(state) = byte.and_then(|byte| step(state, byte)) {
                    reach = at + 1;
                    closure.add(
                        automaton,
                        Attempt { state, start },
                        |look| looks.matches(look, bytes, at + 1),
                        next,
                    );
                }
            }
            mem::swap(current, next);
        }
        found.map(|bytes| Found { overrun: text.floor_char_boundary(reach).saturating_sub(bytes.end), bytes })
    }
}

fn step(state: &State, byte: u8) -> Option<StateID> {
    match state {
        State::ByteRange { trans } => trans.matches_byte(byte).then_some(trans.next),
        State::Sparse(transitions) => transitions.matches_byte(byte),
        State::Dense(transitions) => transitions.matches_byte(byte),
        _ => None,
    }
}

/// Follows the moves that read nothing. In one round, only the first attempt to reach a state keeps it.
struct Closure {
    round: u64,
    seen_in: Vec<u64>,
    pending: Vec<StateID>,
}

impl Closure {
    fn add(
        &mut self,
        automaton: &NFA,
        from: Attempt,
        holds: impl Fn(Look) -> bool,
        attempts: &mut Vec<Attempt>,
    ) {
        self.pending.push(from.state);
        while let Some(state) = self.pending.pop() {
            if mem::replace(&mut self.seen_in[state], self.round) == self.round {
                continue;
            }
            match automaton.state(state) {
                State::Union { alternates } => self.pending.extend(alternates.iter().rev()),
                State::BinaryUnion { alt1, alt2 } => self.pending.extend([alt2, alt1]),
                State::Look { look, next } => self.pending.extend(holds(*look).then_some(next)),
                State::Capture { next, .. } => self.pending.push(*next),
                State::Fail => {}
                State::ByteRange { .. } | State::Sparse(_) | State::Dense(_) | State::Match { .. } => {
                    attempts.push(Attempt { state, ..from });
                }
            }
        }
    }
}
