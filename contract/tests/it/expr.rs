//! The expression language.

use algal_contract::expr::{self, Evaluation, ExprErrorCode, RUNTIME_FUEL};
use algal_contract::{Map, Value, value};
use fastrand::Rng;

use crate::random;
use crate::vectors::{self, field};

#[test]
fn recorded_evaluations() {
    vectors::compare("expr.jsonl", |case| {
        let env = field(case, "env").as_map().expect("an environment");
        let limit = field(case, "fuel").as_u64().expect("a fuel limit");
        let Evaluation { result, fuel } = expr::evaluate(field(case, "program"), env, limit);
        let got = match result {
            Ok(value) => value!({ "ok": true, "value": value, "fuel": fuel }),
            Err(error) => value!({ "ok": false, "err": error.to_value(), "fuel": fuel }),
        };
        (got, field(case, "expect").clone())
    });
}

#[test]
fn recorded_static_checks() {
    vectors::compare("expr-check.jsonl", |case| {
        let names = field(case, "names").as_list().expect("a list of names");
        let names: Vec<&str> = names.iter().map(|name| name.as_str().expect("a name")).collect();
        let got = match expr::check(field(case, "program"), &names) {
            Ok(()) => value!({ "ok": true }),
            Err(error) => value!({ "ok": false, "err": error.to_value() }),
        };
        (got, field(case, "expect").clone())
    });
}

#[test]
fn an_error_displays_as_a_manifest_quotes_it() {
    let error = expr::check(&value!(["sub", 1]), &[]).expect_err("one argument is too few");
    assert_eq!(error.to_string(), r#"EXPR_ARITY {"got":1,"op":"sub","want":"2..2"}"#);
}

#[test]
fn a_large_value_passes_through_without_being_copied() {
    let large: Value = (0..1000).collect();
    let program = value!(["let", "a", { "k": ["get", "large"] }, ["nth", ["values", ["get", "a"]], 0]]);
    let result = expr::evaluate(&program, &Map::new().with("large", &large), RUNTIME_FUEL).result;
    let items = |value: &Value| value.as_list().expect("a list").as_ptr();
    assert_eq!(items(&result.expect("a value")), items(&large));
}

#[test]
fn sharing_does_not_let_a_value_outgrow_the_size_limit() {
    let doubling =
        value!(["fold", ["get", "steps"], 0, "a", "step", { "l": ["get", "a"], "r": ["get", "a"] }]);
    let env = Map::new().with("steps", (0..30).collect::<Value>());
    let error = expr::evaluate(&doubling, &env, RUNTIME_FUEL).result.expect_err("too large");
    assert_eq!(error.details(), &value!({ "what": "value-bytes", "max": 262_144 }));
}

#[test]
fn random_programs_need_exactly_the_fuel_they_report() {
    let mut successes = 0;
    for seed in 0..6000 {
        let rng = &mut Rng::with_seed(seed);
        let env = Map::new().with("x", random::value(rng, 3));
        let program = program(rng, '*', 3);
        let full = expr::evaluate(&program, &env, RUNTIME_FUEL);
        if let Err(error) = expr::check(&program, &["x"]) {
            assert_eq!(full, Evaluation { result: Err(error), fuel: 0 }, "{program}");
            continue;
        }
        successes += usize::from(full.result.is_ok());
        assert_eq!(expr::evaluate(&program, &env, full.fuel), full, "{program}");
        let limit = rng.u64(..full.fuel);
        let starved = expr::evaluate(&program, &env, limit);
        let error = starved.result.expect_err("less fuel is not enough");
        assert_eq!(error.code(), ExprErrorCode::Fuel, "{program}");
        assert_eq!(error.details().get("left"), Some(&value!(limit - starved.fuel)), "{program}");
    }
    assert!(successes > 2000, "only {successes} programs ran to the end");
}

/// Operators by result and arguments: `n`umber, `t`ext, `b`ool, `l`ist, `m`ap, `*` any, `x` a binder.
const SIGNATURES: &[(char, &str, &str)] = &[
    ('n', "add mul sub div mod min max", "nn"),
    ('n', "neg abs floor ceil round", "n"),
    ('n', "clamp", "nnn"),
    ('n', "len", "l"),
    ('n', "slen", "t"),
    ('b', "lt lte gt gte", "nn"),
    ('b', "lt gte scontains starts ends", "tt"),
    ('b', "eq neq", "**"),
    ('b', "and or", "bb"),
    ('b', "not", "b"),
    ('b', "isText isNum isBool isList isMap isNull", "*"),
    ('b', "contains", "l*"),
    ('b', "has", "mt"),
    ('t', "sconcat", "tt"),
    ('t', "join", "lt"),
    ('t', "upper lower trim", "t"),
    ('t', "toText", "*"),
    ('l', "list", "***"),
    ('l', "take drop", "ln"),
    ('l', "reverse flat unique sort", "l"),
    ('l', "concat", "ll"),
    ('l', "map", "lx*"),
    ('l', "filter", "lxb"),
    ('l', "split", "tt"),
    ('l', "keys values", "m"),
    ('m', "merge", "mm"),
    ('*', "if", "b**"),
    ('*', "let", "x**"),
    ('*', "get", "x"),
    ('*', "get", "xn"),
    ('*', "nth", "ln"),
    ('*', "fold", "l*xx*"),
];

/// A program that usually gives the wanted kind, and now and then is ill-typed or malformed.
fn program(rng: &mut Rng, wanted: char, depth: usize) -> Value {
    if rng.u8(..50) == 0 {
        return random::value(rng, 2);
    }
    if depth == 0 || wanted == 'x' {
        return leaf(rng, wanted);
    }
    let fitting: Vec<_> = SIGNATURES.iter().filter(|(gives, ..)| wanted == '*' || wanted == *gives).collect();
    let (_, operators, arguments) = random::pick(rng, &fitting);
    let operator = random::pick(rng, &operators.split(' ').collect::<Vec<_>>());
    let mut argument = |kind| {
        let depth = rng.usize(..depth);
        program(rng, kind, depth)
    };
    [operator.into()].into_iter().chain(arguments.chars().map(&mut argument)).collect()
}

fn leaf(rng: &mut Rng, wanted: char) -> Value {
    match wanted {
        'x' => "x".into(),
        'n' => random::number(rng),
        't' => random::text(rng),
        'b' => rng.bool().into(),
        'l' => value!(["quote", (0..rng.usize(..6)).map(|_| random::value(rng, 1)).collect::<Value>()]),
        'm' => random::map(rng, |rng| leaf(rng, '*')),
        _ if rng.bool() => value!(["get", "x"]),
        _ => value!(["quote", random::value(rng, 2)]),
    }
}
