//! Bundles.

use algal_contract::admit::admit;
use algal_contract::{Bundle, ErrorCode, Map, Value, value};

use crate::fixtures::{caller, constant, document, manifest, with};

fn sample() -> Bundle {
    let child = constant(value!(1));
    Bundle::new(caller([&child]), [child.clone(), child], [value!("payload")]).unwrap()
}

#[test]
fn a_bundle_survives_being_written_and_admits_its_root() {
    let bundle = sample();
    assert_eq!((bundle.manifests().len(), bundle.values().len()), (2, 1));
    assert_eq!(Bundle::parse(&bundle.to_value()).unwrap(), bundle);
    assert_eq!(serde_json::from_str::<Bundle>(&serde_json::to_string(&bundle).unwrap()).unwrap(), bundle);
    assert_eq!(admit(bundle.root(), &mut &bundle).unwrap().expansion().manifests, 2);
}

#[test]
fn manifests_need_not_be_normal_and_values_may_be_absent() {
    let root = manifest(value!([]), value!([]));
    let filed = |manifest: Value| Map::from_iter([(root.digest().to_string(), manifest)]);
    let written = value!({
        "contract": "algal.bundle.v1", "root": root.digest(), "manifests": filed(document(value!([]), value!([]))),
    });
    let expected = with(&with(&written, "manifests", filed(root.to_value())), "values", value!({}));
    assert_eq!(Bundle::parse(&written).unwrap().to_value(), expected);
}

#[test]
fn a_missing_child_is_only_noticed_at_admission() {
    let bundle = Bundle::new(caller([&constant(value!(1))]), [], []).unwrap();
    let bundle = Bundle::parse(&bundle.to_value()).unwrap();
    assert_eq!(admit(bundle.root(), &mut &bundle).unwrap_err().error.code, ErrorCode::StoreMiss);
}

#[test]
fn faults_are_named() {
    let (bundle, stranger) = (sample(), constant(value!(2)));
    let (root, other, one) = (bundle.root().digest(), stranger.digest(), value!(1).digest());
    let filed = |entry: Value| Value::from(Map::from_iter([(root.to_string(), entry)]));
    let crowd = Value::from((0..513).map(|index| (index.to_string(), 0)).collect::<Map>());
    let malformed = "must be a sha256:<64 lowercase hex> digest";
    for (key, member, expected) in [
        ("extra", value!(1), r#"PARSE_FAILED: bundle has unknown key "extra""#.to_owned()),
        (
            "contract",
            value!("algal.run.v1"),
            r#"PARSE_FAILED: bundle.contract must be "algal.bundle.v1""#.into(),
        ),
        ("root", value!("main"), format!("PARSE_FAILED: bundle.root {malformed}")),
        ("root", value!(other), format!("PARSE_FAILED: bundle root {other} is not among its manifests")),
        ("values", value!(null), "PARSE_FAILED: bundle.values must be an object".into()),
        ("values", value!({ "a": 1 }), format!("PARSE_FAILED: bundle.values key {malformed}")),
        ("values", filed(value!(1)), format!("DIGEST_MISMATCH: bundle value claims {root}, hashes to {one}")),
        ("values", crowd.clone(), "BUDGET_EXHAUSTED: bundle.values exceeds 512 entries".into()),
        ("manifests", crowd, "BUDGET_EXHAUSTED: bundle.manifests exceeds 512 entries".into()),
        ("manifests", filed(value!(1)), "PARSE_FAILED: manifest must be an object".into()),
        (
            "manifests",
            filed(stranger.to_value()),
            format!("DIGEST_MISMATCH: bundle manifest claims {root}, hashes to {other}"),
        ),
    ] {
        assert_eq!(Bundle::parse(&with(&bundle.to_value(), key, member)).unwrap_err().to_string(), expected);
    }
}

#[test]
fn a_bundle_that_could_not_be_read_back_is_not_made() {
    let gather = |count: u32| Bundle::new(constant(value!(0)), (0..count).map(|n| constant(n.into())), []);
    assert_eq!(Bundle::parse(&gather(512).unwrap().to_value()).unwrap().manifests().len(), 512);
    assert_eq!(gather(513).unwrap_err().to_string(), "BUDGET_EXHAUSTED: bundle exceeds 512 manifests");
}
