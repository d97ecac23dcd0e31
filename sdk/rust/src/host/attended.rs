//! Hosts at which a person is present, to give approvals and to answer coding agents.

use std::sync::Arc;

use algal_runtime::Executor;

use super::Host;

#[derive(Clone, Default)]
pub(super) struct Attendants {
    pub(super) approver: Option<Arc<dyn Executor>>,
    #[cfg(feature = "acp")]
    pub(super) permit: Option<algal_providers::acp::Permit>,
}

impl Host {
    /// The same host, with the same connections, whose plain runs put an `approve` with no route to `approver` if
    /// nothing else would answer it. That must serve [`Gate`](crate::EffectKind::Gate), and no other kind.
    #[must_use]
    pub fn with_approver(&self, approver: impl Executor + 'static) -> Host {
        let mut host = self.clone();
        host.attendants.approver = Some(Arc::new(approver));
        host
    }

    /// The same host, with the same connections, which asks `permit` whenever the agent of an `acp` executor wants
    /// leave to do something for a request. Any other host refuses.
    #[cfg(feature = "acp")]
    #[must_use]
    pub fn with_permit(
        &self,
        permit: impl Fn(&algal_providers::acp::Permission, &algal_runtime::Request) -> bool
        + Send
        + Sync
        + 'static,
    ) -> Host {
        let mut host = self.clone();
        host.attendants.permit = Some(Arc::new(permit));
        host
    }
}
