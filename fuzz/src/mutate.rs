//! Changes that leave JSON well formed, so that most inputs get past the first check.

use algal_contract::{Map, Value, json, value};
use fastrand::Rng;

/// The document with one part replaced, removed or repeated. Of JSON lines, the same for one line.
pub fn mutate_json(data: &[u8], seed: u64) -> Option<String> {
    let random = &mut Rng::with_seed(seed);
    if let Ok(document) = json::parse(data) {
        return Some(mutated(&document, random));
    }
    let mut lines: Vec<String> = str::from_utf8(data).ok()?.lines().map(String::from).collect();
    let [at, other] = [random.choice(0..lines.len())?, random.choice(0..lines.len())?];
    match random.u8(..12) {
        0 => _ = lines.remove(at),
        1 => lines.swap(at, other),
        2 => lines.insert(at + 1, lines[other].clone()),
        _ => lines[at] = mutated(&json::parse(&lines[at]).ok()?, random),
    }
    Some(lines.join("\n"))
}

fn mutated(document: &Value, random: &mut Rng) -> String {
    let odd = [
        value!(Value::Null),
        value!(-1),
        value!(0),
        value!(0.5),
        value!(255),
        value!(9e15),
        value!(9e18),
        value!(1e300),
        value!(""),
        value!("é/🙂"),
        value!([]),
        value!({}),
    ];
    let new = if random.bool() { any_part(document, random) } else { odd[random.usize(..odd.len())].clone() };
    change(document, &new, random).canonical()
}

fn parts(value: &Value) -> Vec<&Value> {
    value.as_list().into_iter().flatten().chain(value.as_map().into_iter().flat_map(Map::values)).collect()
}

/// The index of a part, or `None` for the value itself. Every node is as likely as any other.
fn choose(value: &Value, random: &mut Rng) -> Option<usize> {
    let mut skipped = random.u32(..value.measures().nodes).checked_sub(1)?;
    parts(value)
        .iter()
        .position(|part| skipped.checked_sub(part.measures().nodes).map(|rest| skipped = rest).is_none())
}

fn any_part(value: &Value, random: &mut Rng) -> Value {
    choose(value, random).map_or_else(|| value.clone(), |index| any_part(parts(value)[index], random))
}

fn change(value: &Value, new: &Value, random: &mut Rng) -> Value {
    let Some(index) = choose(value, random) else { return new.clone() };
    let part = parts(value)[index];
    let replacements = match random.u8(..16) {
        0 => Vec::new(),
        1 => vec![part.clone(); 2],
        _ => vec![change(part, new, random)],
    };
    match value.as_map().and_then(|map| map.keys().nth(index).map(|key| (map, key))) {
        Some((map, key)) => {
            replacements.last().map_or_else(|| map.without(key), |part| map.with(key.clone(), part)).into()
        }
        None => {
            let mut items: Vec<Value> = parts(value).into_iter().cloned().collect();
            items.splice(index..=index, replacements);
            items.into()
        }
    }
}
