//! A genome at work: senses in, and a decision out.

use algal::{Called, Function, Value};

use crate::world::{Decision, Mind, Senses, Swap, Thought};

/// An admitted genome, ready to be called.
#[derive(Clone, Debug)]
pub struct Policy {
    function: Function,
    /// For each parameter, its place among the readings.
    sensors: Vec<usize>,
    arguments: Vec<Value>,
}

impl Policy {
    pub(super) fn new(function: Function) -> Policy {
        let sensor = |name: &str| Senses::NAMES.iter().position(|it| *it == name);
        let sensors: Vec<_> = function.parameters().iter().filter_map(|it| sensor(&it.name)).collect();
        Policy { arguments: vec![Value::Null; sensors.len()], sensors, function }
    }

    /// Why it fails on these senses, if it does.
    pub fn failure(&mut self, senses: Senses) -> Option<String> {
        self.call(senses).result.err()?;
        self.function.diagnose(&self.arguments).map(|problem| problem.to_string())
    }

    #[inline]
    fn call(&mut self, senses: Senses) -> Called {
        let readings = senses.readings();
        for (argument, &sensor) in self.arguments.iter_mut().zip(&self.sensors) {
            *argument = Value::Number(readings[sensor].into());
        }
        self.function.call(&self.arguments)
    }
}

impl Mind for Policy {
    fn think(&mut self, senses: Senses) -> Thought {
        let Called { result, work, .. } = &self.call(senses);
        Thought { decision: result.as_ref().ok().and_then(|answer| decision(answer, senses)), work: *work }
    }
}

/// The program's own type has been checked by now, and admission has checked that type.
fn decision(answer: &Value, senses: Senses) -> Option<Decision> {
    let mut decision = Decision { swap: Swap::None, a: senses.a, b: senses.b };
    for (field, value) in answer.as_map()?.iter() {
        match (field.as_str(), value) {
            ("a", Value::Number(number)) => decision.a = wrapped(*number),
            ("b", Value::Number(number)) => decision.b = wrapped(*number),
            ("swap", Value::Text(side)) if side == "left" => decision.swap = Swap::Left,
            ("swap", Value::Text(side)) if side == "right" => decision.swap = Swap::Right,
            _ => {}
        }
    }
    Some(decision)
}

fn wrapped(number: f64) -> u8 {
    (number as i64).rem_euclid(256) as u8
}
