//! Running, comparing, capping, pausing and resuming.

use serde_json::{Value, json};

use crate::lab::Lab;

#[test]
fn both_baselines_sort_when_healthy_and_differ_when_wounded() {
    let lab = Lab::new();
    let standings = lab.ok("run starter-a starter-b")["standings"].take();
    assert!(standings[0]["healthy"]["solved"] == 4 && standings[1]["healthy"]["solved"] == 4);
    assert!(standings[0]["wounded_place"]["solved"] == 0 && standings[1]["wounded_place"]["solved"] == 4);

    let stall = lab.ok("observe trial-1 --view stall");
    let (pair, ending) = (&stall["stuck_pairs"][0], &stall["outcome"]["ending"]);
    assert!(ending == "stalled" && pair["values"][0].as_u64() > pair["values"][1].as_u64());
    assert!(pair["last_turns"][0]["event"] == "wounded" && pair["last_turns"][1]["event"] == "rested");

    assert_eq!(pair["last_turns"][1]["policy"], "A");

    let case = stall["case"]["name"].as_str().unwrap();
    let recovery =
        lab.ok(&format!("observe trial-1 --view recovery --organism starter-b --case {case}"))["recovery"]
            .take();
    assert!(recovery["recovered"] == true && recovery["inversions_at_end"] == 0 && recovery["carried"] != 0);
    assert_eq!(recovery["healthy_control"], lab.outcomes("trial-1")[1]);
    assert_eq!(lab.revision(), 3, "observing changes nothing");
}

#[test]
fn a_child_meets_its_parents_on_training_and_then_on_the_reserved_set() {
    let lab = Lab::new();
    let summary = lab.ok("compare moth");
    let names = |key: &str| {
        summary["standings"].as_array().unwrap().iter().map(|it| it[key].clone()).collect::<Value>()
    };
    assert_eq!(
        names("organism"),
        json!(["moth", "starter-a", "starter-b", "moth", "starter-a", "starter-b"])
    );
    assert_eq!(
        (&names("suite")[2], &names("suite")[3]),
        (&json!("wound-training"), &json!("wound-reserved"))
    );
    assert!(summary["notice"].as_str().unwrap().contains("locally inspectable"));
    assert_eq!(summary["notice"], lab.ok("inspect wound-reserved")["notice"]);

    let (outcomes, comparison) = (lab.outcomes("trial-1"), &summary["comparisons"][1]);
    let lost = outcomes[..36].chunks(3).filter(|it| it[0]["solved"] == false && it[2]["solved"] == true);
    assert_eq!(comparison["training"]["lost"], lost.map(|it| it[0]["case"].clone()).collect::<Value>());
    assert_eq!(comparison["finding"], "refuted");
    assert_eq!(lab.ok("compare starter-b --against moth")["comparisons"][0]["finding"], "confirmed");
    lab.refuses("compare starter-a", "usage", "has no parents");
    lab.refuses("compare moth --against moth", "usage", "twice");
}

#[test]
fn a_cap_marks_the_rest_as_not_run_and_ranks_nothing() {
    let lab = Lab::new();
    let summary = lab.ok("compare moth --fuel-limit 300000");
    assert!(summary["status"] == "capped" && summary["comparisons"] == json!([]));
    assert!(
        summary["standings"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["rank"].is_null() && it["score_fuel"].is_null())
    );
    let outcomes = lab.outcomes("trial-1");
    let cut = outcomes.iter().position(|it| it["ending"] == "cut-off").unwrap();
    assert!(
        outcomes.len() == 108
            && outcomes[cut + 1..].iter().all(|it| it["ending"] == "not-run" && it["fuel"] == 0)
    );
    lab.ok("compare moth --chunk 20");
    assert_eq!(outcomes[..cut], lab.outcomes("trial-2")[..cut]);
    lab.refuses("resume trial-1", "usage", "is capped");
    lab.refuses("observe trial-1 --case reserved-1-cell", "not-found", "was not run");
}

#[test]
fn resuming_changes_no_outcome_and_no_charge() {
    for cap in [2_000_000, 500_000] {
        let (whole, pieces) = (Lab::new(), Lab::new());
        let run = format!("run moth starter-a --fuel-limit {cap}");
        let mut summary = pieces.ok(&format!("{run} --chunk 1"));
        assert!(summary["pending"] == 23 && summary["standings"][0]["rank"].is_null());
        assert!(pieces.text("inspect trial-1").contains("11 pending"));
        while summary["status"] == "paused" {
            summary = pieces.ok("resume trial-1 --chunk 5");
        }
        assert_eq!(summary, whole.ok(&run));
        assert_eq!(pieces.ok("status")["fuel_spent"], summary["fuel"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_pauses_a_long_trial_and_it_resumes_to_the_same_outcomes() {
    use std::process::{Command, Stdio};
    use std::{fs, thread, time::Duration};

    let lab = Lab::new();
    // Whatever started the tests may have had Ctrl-C ignored, which children inherit.
    let (platonik, mut command) = (lab.command("run moth --suite wound-long --json"), Command::new("env"));
    command
        .arg("--default-signal=INT")
        .arg(platonik.get_program())
        .args(platonik.get_args())
        .current_dir(lab.path(""));
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let catches_interrupt = |id: u32| {
        let status = fs::read_to_string(format!("/proc/{id}/status")).unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap() & 2 != 0
    };
    while !catches_interrupt(child.id()) {
        assert!(child.try_wait().unwrap().is_none(), "it ended without ever catching Ctrl-C");
        thread::sleep(Duration::from_millis(20));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &reply["result"]["status"]), (Some(130), &json!("paused")));

    lab.ok("resume trial-1 --chunk 1");
    let outcomes = lab.outcomes("trial-1");
    lab.ok(&format!("run moth --suite wound-long --chunk {}", outcomes.len()));
    assert_eq!(outcomes, lab.outcomes("trial-2"));
}
