//! Work that is under way on another thread.

use napi_derive::napi;

use crate::json::thrown;

/// Work that can be cancelled.
#[napi]
pub struct Job(algal_bridge::Job);

#[napi]
impl Job {
    /// Has it stop at the first call that it cannot finish.
    #[napi]
    pub fn cancel(&self) {
        self.0.cancel();
    }
}

/// JavaScript holds a job until it is done, so this stops only those of a worker thread that has been ended.
impl Drop for Job {
    fn drop(&mut self) {
        self.cancel();
    }
}

pub(crate) fn started(job: algal_bridge::Result<algal_bridge::Job>) -> napi::Result<Job> {
    job.map(Job).map_err(thrown)
}
