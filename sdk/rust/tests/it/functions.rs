//! A pure program called as a function does all that a run of it does.

use algal::{ErrorCode, Host, Map, Options, Program, RunOptions, Value, value};
use fastrand::Rng;

const HELPER: &str = "program half(n: number) -> number { budget { max_agent_calls: 0 } return 8 / n }";

fn host() -> Host {
    Host::builder(Options::default()).build().unwrap()
}

fn compile(source: &str) -> Program {
    let files = vec![("main.algal", source.to_owned()), ("half.algal", HELPER.to_owned())];
    host().compile("main.algal", files).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

fn number(random: &mut Rng, depth: u32) -> String {
    let mut part = || number(random, depth.saturating_sub(1));
    let (a, b) = if depth == 0 { Default::default() } else { (part(), part()) };
    match random.u32(if depth == 0 { 0..5 } else { 5..14 }) {
        0 => random.u32(0..4).to_string(),
        1 => "x".into(),
        2 => "(y ?? 2)".into(),
        3 => "point.across".into(),
        4 => "len(words)".into(),
        5..=7 => format!("({a} {} {b})", random.choice(["+", "-", "*", "/", "%"]).unwrap()),
        8 => format!("(if {a} {} {b} {{ x }} else {{ 1 }})", random.choice(["<", ">=", "=="]).unwrap()),
        9 => format!("min({a}, {b})"),
        10 => format!("(fold over total, x in [{a}, 1] from 0 using total + {b})"),
        11 => format!("[1, {a}][{b}]"),
        12 => format!("(len(find_all(words, \"a+\")) + {a})"),
        _ => format!("(len(words + words) + {a})"),
    }
}

fn source(random: &mut Rng) -> String {
    let (first, second) = (number(random, 2), number(random, 2));
    let middle = match random.u32(0..8) {
        0 => format!("let other = call half using {{ n: {second} }}"),
        1 => format!("let other = try {{ {second} }} catch {{ 7 }}"),
        2 => format!("assert first != 1 else \"One.\"\nlet other = {second}"),
        _ => format!("let other = {second}"),
    };
    let budget =
        if random.u32(0..4) == 0 { format!("max_work: {}", random.u32(700..1500)) } else { String::new() };
    format!(
        "import half from \"./half.algal\"
        record Point {{ across: number }}
        record Both {{ first: integer, other: number }}
        program main(x: number, point: Point, words: text, y: integer?) -> Both {{
          budget {{ max_agent_calls: 0, {budget} }}
          let first = {first}
          {middle}
          return {{ first, other }}
        }}"
    )
}

fn arguments(random: &mut Rng) -> Vec<Value> {
    let words = "banana ".repeat(random.choice([0, 1, 3, 9]).unwrap());
    // Too long to be doubled in the shared language, or even to be named in it.
    let words = words + &"-".repeat(if random.u32(0..16) == 0 { random.usize(33_000..80_000) } else { 0 });
    let y = random.choice([Value::Null, value!(0), value!(3)]).unwrap();
    let mut all = vec![random.i32(-2..4).into(), value!({ "across": random.i32(0..3) }), words.into(), y];
    match random.u32(0..10) {
        0 => all[random.usize(0..4)] = value!([1.5]),
        1 => all.truncate(3),
        _ => {}
    }
    all
}

#[test]
fn a_call_has_the_value_the_failure_and_the_work_of_a_run() {
    let (host, mut random, mut codes) = (host(), Rng::with_seed(24), Vec::new());
    for _ in 0..80 {
        let source = source(&mut random);
        let files = vec![("main.algal", source.clone()), ("half.algal", HELPER.to_owned())];
        // The compiler refuses some, such as those that cannot keep to their budget.
        let Ok(program) = host.compile("main.algal", files) else { continue };
        let (mut function, prepared) = (program.function().unwrap(), host.prepare(&program).unwrap());
        for _ in 0..10 {
            let arguments = arguments(&mut random);
            let named: Map = ["x", "point", "words", "y"].into_iter().zip(arguments.clone()).collect();
            let run = prepared.run(Value::from(named), &RunOptions::default()).unwrap();
            let expected = match run.receipt().failure.clone() {
                Some(failure) => (Err(failure.error), failure.path),
                None => (Ok(run.outputs()[0].1.clone()), None),
            };
            let called = function.call(&arguments);
            codes.push(called.result.as_ref().err().map(|error| error.code));
            assert_eq!(
                ((called.result, called.cell), called.work),
                (expected, run.receipt().work.units),
                "{source}"
            );
        }
    }
    let failures = [ErrorCode::ExprFailed, ErrorCode::TypeMismatch, ErrorCode::BudgetExhausted];
    for code in failures.map(Some).into_iter().chain([None]) {
        assert!(codes.iter().filter(|it| **it == code).count() >= 5, "too few calls ended with {code:?}");
    }
}

#[test]
fn an_effect_is_refused_at_its_place() {
    let source = "program ask(q: text) -> text {\n  budget { max_agent_calls: 1 }\n  return generate \"Say.\" using q\n}";
    let error = compile(source).function().unwrap_err();
    assert_eq!(error.message, "main.algal:3:10: this has an effect, so the program is not pure");

    let caller = "import ask from \"./ask.algal\"
program main(q: text) -> text { budget { max_agent_calls: 1 }\nreturn call ask using { q } }";
    let program = host().compile("main.algal", vec![("main.algal", caller), ("ask.algal", source)]).unwrap();
    assert!(program.function().unwrap_err().message.starts_with("main.algal:3:8: "));
}

#[test]
fn a_wrong_number_of_arguments_is_an_error_and_clones_work_on_other_threads() {
    let mut half = compile(HELPER).function().unwrap();
    assert_eq!(half.call(&[]).result.unwrap_err().message, "there is no value for the parameter `n`");
    assert_eq!(half.call(&[1.into(), 2.into()]).result.unwrap_err().code, ErrorCode::ParseFailed);
    let mut other = half.clone();
    let result = std::thread::spawn(move || other.call(&[2.into()]).result).join().unwrap();
    assert_eq!((result, half.call(&[4.into()]).result), (Ok(value!(4)), Ok(value!(2))));
}

#[test]
fn the_longest_chain_of_operators_has_a_tree() {
    let source = format!("program p() -> number {{ return 1{} }}", " + 1".repeat(4_000));
    let tree = algal::syntax::parse(&source);
    assert!(tree.descendants().any(|node| node.kind == algal::syntax::Kind::Operator));
}
