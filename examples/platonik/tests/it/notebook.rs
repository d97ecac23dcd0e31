//! Claims are true, false, unknown or invalid, and stay with their trace.

use crate::lab::Lab;

#[test]
fn a_claim_has_one_of_four_verdicts() {
    let lab = Lab::new();
    lab.ok("run starter-a --chunk 3");
    let trace = lab.outcomes("trial-1")[2]["trace"].take();
    let claims = [
        (r#"'!sorted && ending == "stalled" // as expected'"#, "true", ""),
        ("'any over cell in cells using cell.wounded && cell.policy == \"A\"'", "true", ""),
        ("'any over cell in cells using cell.wounded' --sweep 0", "false", ""),
        ("'fuel == 0 && swaps == 0 && len(values) == 12' --sweep 0", "true", ""),
        ("'sortedness == 100'", "false", ""),
        ("sorted --sweep 300", "unknown", "the trace ends at sweep"),
        ("'values[12] > 0'", "unknown", "has 12 items"),
        ("'sorted && mood > 3'", "invalid", "claim:1:11: "),
        ("'swaps + 1'", "invalid", "boolean"),
        ("'sorted &&'", "invalid", "expected"),
        ("''", "invalid", "expected"),
        (r#"'ending == "sortd"'"#, "invalid", "sortd"),
        ("'true) || (false'", "invalid", "one expression"),
        (r#"'generate "Is it?" using values as boolean'"#, "invalid", "is an effect"),
    ];
    for (claim, truth, words) in claims {
        let note = lab.ok(&format!("note {claim} --trial trial-1 --case train-1-place"))["note"].take();
        assert!(
            note["truth"] == truth && note["reason"].as_str().unwrap_or_default().contains(words),
            "{note}"
        );
        assert_eq!(note["scope"]["trace"], trace);
    }
    lab.refuses("note sorted --trial trial-1 --case train-9", "not-found", "known: train-1-healthy");
}

#[test]
fn missing_evidence_is_unknown_and_a_note_stays_as_it_was() {
    let lab = Lab::new();
    lab.ok("run starter-a --chunk 1");
    let claim = "note sorted --trial trial-1 --case train-2-healthy --remark 'Surely true.'";
    let early = lab.ok(claim);
    assert!(early["note"]["truth"] == "unknown" && early["note"]["scope"]["trace"].is_null());
    assert!(early["unchecked_remark"] == "Surely true." && !early["note"].to_string().contains("Surely"));
    lab.ok("resume trial-1");
    assert_eq!(lab.ok("inspect note-1")["note"], early["note"]);
    assert_eq!(lab.ok(claim)["note"]["truth"], "true");

    lab.ok("run starter-a --fuel-limit 6000");
    for (moment, truth) in [("", "unknown"), ("--sweep 1", "false"), ("--sweep 2", "unknown")] {
        assert_eq!(
            lab.ok(&format!("note sorted --trial trial-2 --case train-1-healthy {moment}"))["note"]["truth"],
            truth
        );
    }
}
