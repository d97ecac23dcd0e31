//! The expression language.

use algal_contract::expr::{self, Evaluation, ExprErrorCode, Language, RUNTIME_FUEL};
use algal_contract::{Map, Value, value};
use fastrand::Rng;

use crate::random;
use crate::vectors::{self, field};

#[test]
fn recorded_evaluations() {
    compare_evaluations("expr.jsonl", Language::Shared);
}

#[test]
fn extended_evaluations() {
    compare_evaluations("expr-ext.jsonl", Language::Extended);
}

#[test]
fn digest_hashes_the_canonical_form_and_pays_for_its_size_and_nodes() {
    let evaluate = |value: Value| {
        Language::Extended.evaluate(&value!(["digest", ["quote", value]]), &Map::new(), RUNTIME_FUEL)
    };
    let small = evaluate(value!({ "b": [1.0], "a": "é" }));
    assert_eq!(small.result, Ok(algal_contract::Digest::of_bytes(r#"{"a":"é","b":[1]}"#.as_bytes()).into()));
    assert_eq!(evaluate(value!({ "b": [1, 2], "a": "x".repeat(640) })).fuel, small.fuel + 10 + 1);
}

fn compare_evaluations(file: &str, language: Language) {
    vectors::compare(file, |case| {
        let env = field(case, "env").as_map().expect("an environment");
        let limit = field(case, "fuel").as_u64().expect("a fuel limit");
        let Evaluation { result, fuel } = language.evaluate(field(case, "program"), env, limit);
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
    Language::ALL.into_iter().for_each(check_the_fuel_of_random_programs);
}

fn check_the_fuel_of_random_programs(language: Language) {
    let mut successes = 0;
    for seed in 0..6000 {
        let rng = &mut Rng::with_seed(seed);
        let env = Map::new().with("x", random::value(rng, 3));
        let program = program(rng, language, '*', 3);
        let full = language.evaluate(&program, &env, RUNTIME_FUEL);
        if let Err(error) = language.check(&program, &["x"]) {
            assert_eq!(full, Evaluation { result: Err(error), fuel: 0 }, "{program}");
            continue;
        }
        successes += usize::from(full.result.is_ok());
        assert_eq!(language.evaluate(&program, &env, full.fuel), full, "{program}");
        let limit = rng.u64(..full.fuel);
        let starved = language.evaluate(&program, &env, limit);
        let error = starved.result.expect_err("less fuel is not enough");
        assert_eq!(error.code(), ExprErrorCode::Fuel, "{program}");
        assert_eq!(error.details().get("left"), Some(&value!(limit - starved.fuel)), "{program}");
    }
    assert!(successes > 2000, "only {successes} programs ran to the end");
}

#[test]
fn what_the_shared_language_computes_the_extended_one_does_too() {
    let recorded = vectors::read("expr.jsonl").into_iter().map(|case| {
        (field(&case, "program").clone(), field(&case, "env").as_map().expect("an environment").clone())
    });
    let random = (0..3000).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        (program(rng, Language::Shared, '*', 3), Map::new().with("x", random::value(rng, 3)))
    });
    for (program, env) in recorded.chain(random) {
        if let Ok(value) = expr::evaluate(&program, &env, RUNTIME_FUEL).result {
            assert_eq!(Language::needed_by(&program), Language::Shared, "{program}");
            assert_eq!(
                Language::Extended.evaluate(&program, &env, expr::MAX_FUEL).result,
                Ok(value),
                "{program}"
            );
        }
    }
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

/// Those of the extended language, with `d` a date, and the constants `p`attern, `s`chema and s`h`ape.
const ADDED_SIGNATURES: &[(char, &str, &str)] = &[
    ('t', "unicodeUpper unicodeLower unicodeTrim", "t"),
    ('t', "digest", "*"),
    ('t', "replace", "ttt"),
    ('t', "slice", "tnn"),
    ('t', "addDays", "dn"),
    ('n', "daysBetween", "dd"),
    ('b', "matches", "tp"),
    ('l', "findAll", "tp"),
    ('l', "lines", "t"),
    ('l', "chunks", "tn"),
    ('l', "range", "n"),
    ('l', "zip", "ll"),
    ('l', "sortBy", "lx*"),
    ('*', "toNumber parseJson fail", "t"),
    ('*', "conform", "*s"),
    ('*', "omitNull", "*h"),
];

/// A program that usually gives the wanted kind, and now and then is ill-typed or malformed.
fn program(rng: &mut Rng, language: Language, wanted: char, depth: usize) -> Value {
    if rng.u8(..50) == 0 {
        return random::value(rng, 2);
    }
    if depth == 0 || "xdpsh".contains(wanted) {
        return leaf(rng, wanted);
    }
    let added = if language == Language::Extended { ADDED_SIGNATURES } else { &[] };
    let fitting: Vec<_> =
        SIGNATURES.iter().chain(added).filter(|(gives, ..)| wanted == '*' || wanted == *gives).collect();
    let (_, operators, arguments) = random::pick(rng, &fitting);
    let operator = random::pick(rng, &operators.split(' ').collect::<Vec<_>>());
    let mut argument = |kind| {
        let depth = rng.usize(..depth);
        program(rng, language, kind, depth)
    };
    [operator.into()].into_iter().chain(arguments.chars().map(&mut argument)).collect()
}

fn leaf(rng: &mut Rng, wanted: char) -> Value {
    match wanted {
        'x' => "x".into(),
        'd' => random::pick(rng, &["0001-01-01", "2024-02-29", "9999-12-31", "2023-02-29"]).into(),
        'p' => random::pick(rng, &["", "a*", ".", r"\s|Z$", "("]).into(),
        's' => value!(["quote", { "schema": { "type": ["array", "string", "object"] } }]),
        'h' => value!(["quote", { "drop": ["a", "0"], "items": { "fields": { "b": { "drop": [""] } } } }]),
        'n' => random::number(rng),
        't' => random::text(rng),
        'b' => rng.bool().into(),
        'l' => value!(["quote", (0..rng.usize(..6)).map(|_| random::value(rng, 1)).collect::<Value>()]),
        'm' => random::map(rng, |rng| leaf(rng, '*')),
        _ if rng.bool() => value!(["get", "x"]),
        _ => value!(["quote", random::value(rng, 2)]),
    }
}
