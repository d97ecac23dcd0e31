//! The programs that are one change away from a policy, found in its syntax tree.

use std::ops::Range;

use algal::syntax::{self, Kind, Node};

use super::contract::SWAPS;
use crate::world::{Random, Senses};

/// An operator may become another of its family.
const FAMILIES: [&[&str]; 3] = [&["<", "<=", ">", ">=", "==", "!="], &["&&", "||"], &["+", "-", "*", "%"]];

/// New text for one node, and the sensors that it reads.
struct Change {
    text: String,
    sensors: Vec<&'static str>,
}

/// Each mutant as formatted source, with its change in words, in a seeded order. Some may not compile.
///
/// Sites are drawn before their changes, so that one with many is no likelier than one with few.
pub(super) fn candidates(
    source: &str,
    random: &mut Random,
) -> impl Iterator<Item = (String, String)> + use<> {
    let source = without_remarks(source);
    let tree = syntax::parse(&source);
    let mut sites = Vec::new();
    for item in tree.children.iter().filter(|item| matches!(item.kind, Kind::Program | Kind::Function)) {
        find_sites(item, &source, &mut sites);
    }
    random.shuffle(&mut sites);
    sites.iter_mut().for_each(|(_, changes)| random.shuffle(changes));
    let all =
        sites.into_iter().flat_map(|(range, changes)| changes.into_iter().map(move |it| (range.clone(), it)));
    all.filter_map(move |(range, Change { text, sensors })| {
        let mut mutant = source.clone();
        mutant.replace_range(range.clone(), &text);
        sensors.iter().for_each(|sensor| declare(&mut mutant, sensor));
        let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let line = source[..range.start].rsplit('\n').next().unwrap_or_default();
        let change =
            format!("`{}` became `{}`, after `{}`", one_line(&source[range]), one_line(&text), line.trim());
        Some((syntax::format(&mutant).ok()?, change))
    })
}

/// A parent's comments and tests would not be true of its mutant.
fn without_remarks(source: &str) -> String {
    fn collect(node: &Node, ranges: &mut Vec<Range<usize>>) {
        match node.kind {
            Kind::Comment | Kind::Test => ranges.push(node.range.into()),
            _ => node.children.iter().for_each(|child| collect(child, ranges)),
        }
    }
    let (mut ranges, mut bare) = (Vec::new(), source.to_owned());
    collect(&syntax::parse(source), &mut ranges);
    ranges.into_iter().rev().for_each(|range| bare.replace_range(range, " "));
    bare
}

fn find_sites(node: &Node, source: &str, sites: &mut Vec<(Range<usize>, Vec<Change>)>) {
    if matches!(node.kind, Kind::Parameter | Kind::Type | Kind::Budget) {
        return;
    }
    let changes = changes(node, source);
    if !changes.is_empty() {
        sites.push((node.range.into(), changes));
    }
    node.children.iter().for_each(|child| find_sites(child, source, sites));
}

fn changes(node: &Node, source: &str) -> Vec<Change> {
    let old = &source[node.range];
    let plain = |text: String| Change { text, sensors: Vec::new() };
    let mut changes: Vec<Change> = match node.kind {
        Kind::Operator => {
            let family = FAMILIES.into_iter().filter(|family| family.contains(&old)).flatten();
            family.map(|operator| plain((*operator).into())).collect()
        }
        Kind::Variable if Senses::NAMES.contains(&old) => {
            Senses::NAMES.map(|sensor| Change { text: sensor.into(), sensors: vec![sensor] }).into()
        }
        Kind::Literal if let Ok(number) = old.parse::<u32>() => {
            let near = [-2, -1, 1, 2].into_iter().filter_map(|step| number.checked_add_signed(step));
            near.map(|number| plain(number.to_string())).collect()
        }
        Kind::Literal if SWAPS.contains(&old.trim_matches('"')) => {
            SWAPS.into_iter().map(|swap| plain(format!("\"{swap}\""))).chain(grafts(old)).collect()
        }
        Kind::Literal if let Ok(truth) = old.parse::<bool>() => vec![plain((!truth).to_string())],
        // The `if` gives way to its `else` part, which is another `if` or a block around one expression.
        Kind::If => {
            let part = node.children.last().and_then(|clause| clause.children.last());
            let kept =
                part.and_then(|part| if part.kind == Kind::If { Some(part) } else { part.children.first() });
            kept.map(|kept| plain(source[kept.range].into())).into_iter().collect()
        }
        _ => Vec::new(),
    };
    changes.retain(|change| change.text != old);
    changes
}

/// A new look at a neighbour, in front of the swap `old`.
fn grafts(old: &str) -> impl Iterator<Item = Change> {
    [("left", "<"), ("left", ">"), ("right", "<"), ("right", ">")].into_iter().map(move |(side, test)| {
        Change {
            text: format!("if {side} {test} value {{ \"{side}\" }} else {{ {old} }}"),
            sensors: vec![side, "value"],
        }
    })
}

/// Makes a sensor a parameter of the program, unless it is one.
fn declare(source: &mut String, sensor: &str) {
    let tree = syntax::parse(source);
    let program = tree.children.iter().find(|item| item.kind == Kind::Program);
    let Some(list) = program.and_then(|program| program.children.get(1)) else { return };
    if !list.descendants().any(|node| node.kind == Kind::Name && &source[node.range] == sensor) {
        source.insert_str(usize::from(list.range.start()) + "(".len(), &format!("{sensor}: integer, "));
    }
}
