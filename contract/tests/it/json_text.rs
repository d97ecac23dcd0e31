//! Reading JSON as people save it, and as it arrives damaged.

use algal_contract::{ErrorCode, json, value};

#[track_caller]
fn assert_refused(text: impl AsRef<[u8]>, cause: &str) {
    let error = json::parse(text).expect_err("the text is refused");
    assert_eq!(error.code, ErrorCode::ParseFailed);
    assert!(error.message.contains(cause), "{:?} does not mention {cause:?}", error.message);
    assert!(error.message.contains(" at line "), "{:?} names no place", error.message);
}

#[test]
fn one_leading_byte_order_mark_is_dropped() {
    assert_eq!(json::parse("\u{feff}{\r\n\t\"é\": 1\r\n}"), Ok(value!({ "é": 1 })));
    assert_eq!(json::parse("\"\u{feff}\""), Ok(value!("\u{feff}")));
    assert_refused("\u{feff}\u{feff}1", "expected value");
    assert_refused(" \u{feff}1", "expected value");
}

#[test]
fn an_unpaired_surrogate_is_named() {
    assert_eq!(json::parse(r#""\ud83d\udea2""#), Ok(value!("🚢")));
    for text in [r#""\ud800""#, r#""\udc00""#, r#""\ud800x""#, r#""\ud800\n""#, r#""\ud800\u0041""#] {
        assert_refused(text, "unpaired surrogate");
        assert_refused(format!("{{{text}: 1}}"), "unpaired surrogate");
    }
}

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    let nested = |levels| "[".repeat(levels) + &"]".repeat(levels);
    assert_eq!(json::parse(nested(127)).map(|value| value.measures().nesting), Ok(127));
    assert_refused(nested(128), "nested more than 127 levels");
    assert_refused(nested(1_000_000), "nested more than 127 levels");
    assert_refused("{\"a\":".repeat(100_000), "nested more than 127 levels");
}

#[test]
fn every_truncation_says_that_the_text_ends() {
    let whole = r#"{"a": [1.5e-3, -2, true, null], "é🚢": "x\n\u00e9\ud83d\udea2"}"#.as_bytes();
    assert!(json::parse(whole).is_ok());
    for length in 0..whole.len() {
        assert_refused(&whole[..length], "the text ends");
    }
}

#[test]
fn other_faults_name_their_cause_and_place() {
    assert_refused("[1e400]", "number out of range");
    assert_refused(b"\"caf\xe9\"", "not UTF-8");
    assert_refused("{\n  \"a\": 1,\n}", "trailing comma at line 3 column 1");
    assert_refused("1 2", "trailing characters");
}

#[test]
fn a_whole_number_keeps_its_digits_or_is_refused() {
    let mut random = fastrand::Rng::with_seed(53);
    let mut quoted = 0;
    for _ in 0..2_000 {
        let magnitude = random.u128(1..) >> random.u32(..127) | 1;
        let digits = format!("{}{magnitude}", if random.bool() { "-" } else { "" });
        let text =
            format!(r#"{{"a\"{digits}": [0.{magnitude}, "\\", {digits}, "{digits}", 1e{}]}}"#, random.u8(..));
        let [rounded, kept] = [json::parse(&text), json::parse_keeping_digits(&text)]
            .map(|value| value.unwrap().get(&format!("a\"{digits}")).unwrap().as_list().unwrap().to_vec());
        assert_eq!(kept[2].canonical().trim_matches('"'), digits);
        assert_eq!(kept[2].as_text().is_some(), rounded[2].canonical() != digits);
        assert_eq!((&kept[..2], &kept[3..]), (&rounded[..2], &rounded[3..]));
        assert_eq!(json::parse_exact(&text).is_err(), kept != rounded);
        quoted += usize::from(kept != rounded);
    }
    assert!((500..1_500).contains(&quoted));
    assert_eq!(json::parse_keeping_digits("9007199254740993.0").unwrap(), "9007199254740993".into());
    assert!(json::parse_keeping_digits("{9007199254740993: 1}").is_err());
}
