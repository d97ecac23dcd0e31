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
