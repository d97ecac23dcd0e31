//! Context compaction.

use algal_contract::{ErrorCode, Value, value};
use algal_memory::context::{compact, policy, recall, verify};

fn item(id: &str, role: &str, bytes: usize) -> Value {
    value!({ "id": id, "role": role, "content": "x".repeat(bytes) })
}

fn source(items: Vec<Value>) -> Value {
    value!({ "contract": "algal.context.v1", "items": items })
}

fn conversation() -> Value {
    let pinned = item("pinned", "tool", 300).as_map().unwrap().with("pinned", true).into();
    let mut items =
        vec![item("rules", "system", 300), item("ask", "user", 300), pinned, item("short", "tool", 1)];
    items.extend([item("old", "tool", 1000), item("later", "assistant", 1000), item("last", "tool", 1000)]);
    source(items)
}

fn elided(view: &Value) -> Vec<&str> {
    view.get("elided")
        .unwrap()
        .as_list()
        .unwrap()
        .iter()
        .map(|it| it.get("id").unwrap().as_str().unwrap())
        .collect()
}

#[test]
fn the_oldest_unprotected_items_go_until_the_list_fits() {
    let whole = conversation().get("items").unwrap().size();
    for (max_bytes, gone) in [(whole, &[][..]), (whole - 1, &["old"]), (whole - 1000, &["old", "later"])] {
        let view = compact(&conversation(), &policy(max_bytes, 1)).unwrap();
        assert_eq!(elided(&view), gone);
        assert_eq!(view.get("beforeBytes"), Some(&whole.into()));
        assert_eq!(view.get("afterBytes"), Some(&view.get("items").unwrap().size().into()));
    }
}

#[test]
fn recent_items_stay_even_if_nothing_then_fits() {
    assert_eq!(elided(&compact(&conversation(), &policy(1500, 0)).unwrap()), ["old", "later", "last"]);
    let error = compact(&conversation(), &policy(1500, 1)).unwrap_err();
    assert_eq!(error.code, ErrorCode::BudgetExhausted);
    assert!(error.message.starts_with("protected context cannot fit"));
}

#[test]
fn an_elided_item_is_recalled_and_a_changed_view_does_not_verify() {
    let (view, old) = (compact(&conversation(), &policy(4000, 1)).unwrap(), item("old", "tool", 1000));
    let stub = &view.get("items").unwrap().as_list().unwrap()[4];
    assert_eq!(stub, &value!({ "id": "old", "role": "tool", "ref": old.digest() }));
    assert_eq!(recall(&conversation(), old.digest()), Ok(old));
    assert_eq!(recall(&conversation(), stub.digest()).unwrap_err().code, ErrorCode::StoreMiss);
    assert_eq!(verify(&conversation(), &view), Ok(true));
    assert_eq!(verify(&conversation(), &view.as_map().unwrap().with("elided", value!([])).into()), Ok(false));
}

#[test]
fn a_fault_names_its_place() {
    let many = (0..65).map(|at| item(&format!("i{at}"), "tool", 0)).collect();
    for (items, max_bytes, expected) in [
        (vec![item("a", "tool", 0); 2], 128, "PARSE_FAILED: source.items[1]: another item has the id a"),
        (vec![item("a", "robot", 0)], 128, "PARSE_FAILED: source.items[0].role: expected system,"),
        (vec![], 127, "PARSE_FAILED: policy.maxBytes: expected a whole number from 128 to 262144"),
        (many, 128, "BUDGET_EXHAUSTED: source.items: array count: it has 65 items"),
        (vec![item("a", "tool", 1 << 20)], 128, "BUDGET_EXHAUSTED: source: context bytes"),
    ] {
        let error = compact(&source(items), &policy(max_bytes, 0)).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}
