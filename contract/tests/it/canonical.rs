//! Canonical text and digests.

use algal_contract::{Map, json, value};
use fastrand::Rng;

use crate::random;
use crate::vectors::{self, field, text};

#[test]
fn recorded_texts_and_digests() {
    vectors::compare("canonical.jsonl", |case| {
        let read = json::parse(text(case, "text")).expect("the text is JSON");
        let expected = value!([field(case, "canonical"), field(case, "digest")]);
        (value!([read.canonical(), read.digest()]), expected)
    });
}

#[test]
fn canonical_text_reads_back_as_the_same_value() {
    for seed in 0..3000 {
        let original = random::value(&mut Rng::with_seed(seed), 4);
        let written = original.canonical();
        let read = json::parse(&written).expect("canonical text is JSON");
        assert_eq!(read, original, "seed {seed}");
        assert_eq!(read.canonical(), written, "seed {seed}");
        assert_eq!(original.size(), written.len(), "seed {seed}");
    }
}

#[test]
fn member_order_does_not_reach_the_digest() {
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let original = random::map(rng, |rng| random::value(rng, 1));
        let mut members: Vec<_> = original.as_map().expect("a map").iter().collect();
        rng.shuffle(&mut members);
        let shuffled: Map = members.into_iter().map(|(key, member)| (key.clone(), member)).collect();
        assert_eq!(value!(shuffled).digest(), original.digest(), "seed {seed}");
    }
}

#[test]
fn a_repeated_key_keeps_its_first_place_and_its_last_value() {
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let given: Vec<_> =
            (0..rng.u32(0..30)).map(|value| (rng.char('a'..='h').to_string(), value)).collect();
        let mut expected: Vec<(String, u32)> = Vec::new();
        for (key, value) in &given {
            match expected.iter_mut().find(|(earlier, _)| earlier == key) {
                Some(earlier) => earlier.1 = *value,
                None => expected.push((key.clone(), *value)),
            }
        }
        let map: Map = given.into_iter().collect();
        let written: Vec<_> =
            map.iter_written().map(|(key, value)| (key.to_string(), value.clone())).collect();
        let expected: Vec<_> = expected.into_iter().map(|(key, value)| (key, value!(value))).collect();
        assert_eq!(written, expected, "seed {seed}");
        assert!(map.keys().is_sorted(), "seed {seed}");
    }
}
