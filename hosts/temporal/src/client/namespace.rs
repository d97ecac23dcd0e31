//! What a namespace must have, and how long it remembers.

use std::time::Duration;

use algal::Result;
use temporalio_client::errors::ClientError;
use temporalio_client::tonic::{Code, IntoRequest};
use temporalio_common::protos::temporal::api::operatorservice::v1::AddSearchAttributesRequest;
use temporalio_common::protos::temporal::api::workflowservice::v1::DescribeNamespaceRequest;
use tokio::time::sleep;

use super::{Temporal, failed};
use crate::protocol::{MAILBOXES, PROGRAM, WAITS_FOR};

impl Temporal {
    /// Anyone who may list workflows can find this out, where only an operator may list the attributes.
    pub(super) async fn has_attributes(&self) -> Result<bool> {
        let query =
            [PROGRAM.name(), WAITS_FOR.name(), MAILBOXES.name()].map(|it| format!("{it} = ''")).join(" AND ");
        match self.client.count_workflows(query, Default::default()).await {
            Err(ClientError::Rpc(status)) if status.code() == Code::InvalidArgument => Ok(false),
            counted => counted.map(|_| true).map_err(failed),
        }
    }

    /// A workflow that set one which the namespace lacks would never get past that task.
    pub async fn add_attributes(&self) -> Result<()> {
        if self.has_attributes().await? {
            return Ok(());
        }
        let types =
            [PROGRAM.indexed_value_type(), WAITS_FOR.indexed_value_type(), MAILBOXES.indexed_value_type()];
        let names = [PROGRAM.name(), WAITS_FOR.name(), MAILBOXES.name()];
        let search_attributes = names.into_iter().map(String::from).zip(types.map(i32::from)).collect();
        let request = AddSearchAttributesRequest { search_attributes, namespace: self.namespace() };
        let added =
            self.client.connection().operator_service().add_search_attributes(request.into_request()).await;
        let refusal =
            added.err().filter(|it| [Code::PermissionDenied, Code::Unimplemented].contains(&it.code()));
        // The server's caches take a while, and another worker may have been adding them too.
        for _ in (0..240).filter(|_| refusal.is_none()) {
            if self.has_attributes().await? {
                return Ok(());
            }
            sleep(Duration::from_millis(250)).await;
        }
        let [program, waits_for, mailboxes] = names;
        Err(failed(format_args!(
            "have an operator add these search attributes to the namespace `{}`: {program} and {waits_for} as Keyword, \
             and {mailboxes} as KeywordList",
            self.namespace()
        )))
    }

    /// The namespace's id, which no other has had, and for how long it keeps a workflow that has closed.
    pub async fn memory(&self) -> Result<(String, Duration)> {
        let request = DescribeNamespaceRequest { namespace: self.namespace(), ..Default::default() };
        let described =
            self.client.connection().workflow_service().describe_namespace(request.into_request()).await;
        let described = described.map_err(|status| failed(status.message()))?.into_inner();
        let retention = described.config.and_then(|it| it.workflow_execution_retention_ttl?.try_into().ok());
        Ok((described.namespace_info.unwrap_or_default().id, retention.unwrap_or_default()))
    }
}
