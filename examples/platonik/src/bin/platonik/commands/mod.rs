//! One file for each command, or for a few that belong together.

mod changing;
mod expeditions;
mod inspect;
mod note;
mod observe;
mod organisms;
mod schema;
mod status;
mod trials;

use std::path::Path;

use platonik::fault::Result;

use crate::flags::Command;
use crate::reply::Answer;

pub(crate) fn run(command: &Command, folder: &Path) -> Result<Answer> {
    match command {
        Command::Init(flags) => status::init(folder, flags),
        Command::Status { journal } => status::status(folder, *journal),
        Command::Inspect { name } => inspect::inspect(folder, name),
        Command::Add(flags) => organisms::add(folder, flags),
        Command::Breed(flags) => organisms::breed(folder, flags),
        Command::Run(flags) => trials::run(folder, flags),
        Command::Compare(flags) => trials::compare(folder, flags),
        Command::Resume(flags) => trials::resume(folder, flags),
        Command::Observe(flags) => observe::observe(folder, flags),
        Command::Note(flags) => note::note(folder, flags),
        Command::Export { trial, output, force } => expeditions::export(folder, trial, output, *force),
        Command::Replay { file } => expeditions::replay(file),
        Command::Schema { name } => schema::schema(name.as_deref()),
    }
}
