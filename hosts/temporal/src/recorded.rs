//! The histories that earlier releases have recorded still replay, so an upgrade breaks no running workflow.

use std::fs;

use prost_reflect::{DescriptorPool, DynamicMessage};
use temporalio_client::WorkflowHistory;
use temporalio_protos::temporal::api::history::v1::History;
use temporalio_sdk::workflow_replayer::{WorkflowReplayer, WorkflowReplayerOptions};

use crate::batch::parent::BatchWorkflow;
use crate::process::ProcessWorkflow;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/histories");

/// They are in the JSON of Temporal's own tools. The SDK's own form changes with its fields.
fn parse(json: &str) -> History {
    let descriptors = DescriptorPool::decode(&include_bytes!(env!("TEMPORAL_DESCRIPTORS"))[..]).unwrap();
    let history = descriptors.get_message_by_name("temporal.api.history.v1.History").unwrap();
    let message = DynamicMessage::deserialize(history, &mut serde_json::Deserializer::from_str(json));
    message.unwrap().transcode_to().unwrap()
}

async fn replay(json: &str) -> Result<(), String> {
    let options = WorkflowReplayerOptions::new().register_workflow::<ProcessWorkflow>().unwrap();
    let replayer =
        WorkflowReplayer::new(options.register_workflow::<BatchWorkflow>().unwrap().build()).unwrap();
    let history = WorkflowHistory::from(parse(json));
    replayer.replay_workflow(history).await.map(drop).map_err(|error| format!("{error:?}"))
}

#[tokio::test]
async fn every_history_replays() {
    let files = Vec::from_iter(fs::read_dir(FOLDER).unwrap().map(|it| it.unwrap().path()));
    assert!(files.len() >= 8);
    for file in files {
        assert_eq!(replay(&fs::read_to_string(&file).unwrap()).await, Ok(()), "{}", file.display());
    }
}

#[tokio::test]
async fn a_history_with_another_call_does_not() {
    let recorded = fs::read_to_string(format!("{FOLDER}/approved.json")).unwrap();
    assert!(replay(&recorded.replace("algal.write", "algal.read")).await.is_err());
}
