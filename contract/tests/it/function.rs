//! The built-in functions.

use algal_contract::admit::{Function, FunctionBody};
use algal_contract::{ErrorCode, Value, value};

fn call(name: &str, inputs: Value) -> Result<Value, String> {
    let function = Function::named(name).unwrap();
    let FunctionBody::Simple(body) = function.body else { panic!("{name} is computed elsewhere") };
    let outputs = body.call(inputs.as_map().unwrap()).map_err(|error| {
        assert_eq!(error.code, ErrorCode::FnFailed);
        error.message
    })?;
    let value = outputs.get("value").unwrap();
    assert_eq!(function.outputs.get("value").unwrap().check(value, &name), Ok(()));
    Ok(value.clone())
}

#[test]
fn results() {
    for (name, inputs, expected) in [
        ("echo.v1", value!({ "value": [1] }), value!([1])),
        ("coalesce.v1", value!({ "a": null, "b": false, "c": 1 }), value!(false)),
        (
            "format.v1",
            value!({ "prefix": "n=", "value": { "b": 1, "a": "x" } }),
            value!(r#"n={"a":"x","b":1}"#),
        ),
        ("tag.v1", value!({ "tag": "café", "value": "open" }), value!("CAFé: open")),
        ("pick.v1", value!({ "record": { "a": 1 }, "field": "a" }), value!(1)),
        ("pick.v1", value!({ "record": {}, "field": "constructor" }), value!(null)),
        ("join.v1", value!({ "items": ["a", "b"] }), value!("a\nb")),
        ("join.v1", value!({ "items": ["a", "b"], "sep": "" }), value!("ab")),
        ("assert.v1", value!({ "value": 1, "expect": 1.0 }), value!(1)),
        ("inc.v1", value!({ "value": 0.5 }), value!(1.5)),
        ("label.v1", value!({ "value": "a" }), value!("a")),
        ("label.v1", value!({ "value": "A" }), value!("b")),
        ("push.v1", value!({ "list": [1], "item": [2] }), value!([1, [2]])),
    ] {
        assert_eq!(call(name, inputs), Ok(expected), "{name}");
    }
}

#[test]
fn failures() {
    for (name, inputs, cause) in [
        ("coalesce.v1", value!({ "b": null }), "all inputs empty"),
        ("pick.v1", value!({ "record": [], "field": "0" }), "record must be an object"),
        ("assert.v1", value!({ "value": "1", "expect": 1 }), r#"value "1" != expect 1"#),
        ("inc.v1", value!({ "value": "1" }), "value must be a finite number"),
        ("push.v1", value!({ "list": {}, "item": 1 }), "list must be an array"),
    ] {
        assert_eq!(call(name, inputs), Err(format!("{name}: {cause}")));
    }
}

#[test]
fn a_failed_assertion_quotes_200_units_and_no_half_character() {
    let message = call("assert.v1", value!({ "value": "é".repeat(300), "expect": "🔥".repeat(300) }));
    let expected = format!("assert.v1: value \"{} != expect \"{}", "é".repeat(199), "🔥".repeat(99));
    assert_eq!(message, Err(expected));
}
