//! From the flags of a change to its request.

use std::path::Path;

use clap::Args;
use platonik::address::Address;
use platonik::fault::Result;
use platonik::save::{self, Change, Request, Save};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::flags::Changing;
use crate::reply::{Answer, Report};

/// Changes the save in `folder`, which must have one. `content` is any input that is not in the flags.
pub(super) fn change<R: Report + DeserializeOwned>(
    folder: &Path,
    command: &str,
    flags: &Changing<impl Args + Serialize>,
    content: &str,
    make: impl FnOnce(&Save, &mut Change) -> Result<R>,
) -> Result<Answer> {
    // Taking a turn to write would make a store where there is none.
    Save::open(folder)?;
    let request = Request {
        id: flags.request_id.as_deref(),
        prefix: if matches!(command, "run" | "compare") { "trial" } else { command },
        expected_revision: flags.expect_revision,
        input: Address::of(&(command, &flags.input, content))?,
    };
    save::change(folder, &request, make).map(Answer::of_change)
}
