//! Making a process of a program that is built in. No `algal.toml` is ever looked for.

use std::path::Path;

use algal_contract::{Map, Text};
use algal_process::{Claim, Dispatch, Mailboxes, Processes};
use algal_project::Root;

use super::folder::Folder;
use crate::exit::Result;
use crate::host::Signatures;
use crate::process::Notes;
use crate::program::Program;

pub(super) const JOURNALED: Dispatch = Dispatch { recoveries: Some(2), woken_by: None };
const GENERATIONS: u64 = 4;
const MAX_MESSAGES: u64 = 4;
const MAX_MESSAGE_BYTES: u64 = 250_000;

pub(super) struct Workflow<'a> {
    /// Of the process and of its source file.
    pub(super) name: &'a str,
    pub(super) source: &'a str,
    pub(super) tools: Signatures,
    /// The parameters that each take the send handle of a mailbox of their name.
    pub(super) mailboxes: [&'a str; 2],
}

pub(super) fn mailbox_tools() -> Signatures {
    Mailboxes::signatures().into_iter().map(|(name, signature)| (name.into(), signature)).collect()
}

impl Workflow<'_> {
    /// Creates the process with these other `args`, and leaves its source in the folder for people to read.
    pub(super) fn create(&self, folder: &Folder, mut args: Map) -> Result<Claim> {
        let entry = format!("{}.algal", self.name);
        folder.write(&entry, self.source)?;
        let files = vec![(Text::from(&entry), Text::from(self.source))];
        let root = Root::new(Path::new(&folder.path));
        let program = Program::from_sources(Path::new(&folder.file(&entry)), root, &entry, files)?;
        for name in self.mailboxes {
            let secret = Mailboxes::random()?;
            args = args
                .with(name, folder.mailboxes().create(name, MAX_MESSAGES, MAX_MESSAGE_BYTES, secret)?.send);
        }
        let args = Map::new().with("input", args);
        let origin = Processes::origin(self.name, &program.manifest, &args, GENERATIONS)?;
        program.put(&mut folder.store.clone())?;
        folder.processes().create(&origin, Some(&Notes::write(&program, &self.tools, Vec::new())))?;
        Ok(folder.processes().claim(self.name)?)
    }
}
