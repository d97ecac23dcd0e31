//! Making a process of a program that is built in. No `algal.toml` is ever looked for.

use std::path::Path;

use algal::process::{Mailboxes, ProcessOptions};
use algal::{Dialect, Host, Program};
use algal_compiler::Compiler;
use algal_contract::{Map, Text, Value};
use algal_project::Root;

use super::folder::Folder;
use crate::exit::Result;

const GENERATIONS: u64 = 4;
const MAX_MESSAGES: u64 = 4;
const MAX_MESSAGE_BYTES: u64 = 250_000;

pub(super) struct Workflow<'a> {
    /// Of the process and of its source file.
    pub(super) name: &'a str,
    pub(super) source: &'a str,
    /// The parameters that each take the send handle of a mailbox of their name.
    pub(super) mailboxes: [&'a str; 2],
}

impl Workflow<'_> {
    /// Creates the process with these other `args`, and leaves its source in the folder for people to read.
    pub(super) fn create(&self, folder: &Folder, host: &Host, mut args: Map) -> Result<()> {
        let entry = format!("{}.algal", self.name);
        folder.write(&entry, self.source)?;
        let compiler = Compiler::new(vec![(Text::from(&entry), Text::from(self.source))]);
        let program =
            Program::compile(Root::new(Path::new(&folder.path)), entry, compiler, Dialect::Extended, None)?;
        for name in self.mailboxes {
            let mailbox =
                folder.mailboxes().create(name, MAX_MESSAGES, MAX_MESSAGE_BYTES, Mailboxes::random()?)?;
            args = args.with(name, mailbox.send);
        }
        let options = ProcessOptions { max_generations: GENERATIONS, ..ProcessOptions::default() };
        host.processes().with(options).create(self.name, &program, Value::from(args))?;
        Ok(())
    }
}
