//! `init` and `status`: a world, and what is in it.

use std::path::Path;

use platonik::address::Address;
use platonik::fault::{Code, Result};
use platonik::genome::{Genome, STARTERS};
use platonik::organism::{Organism, Origin};
use platonik::save::{self, Entry, Happening, Named, Request, Save, World};
use platonik::world::{Rules, SUITES};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::flags::{Changing, Init};
use crate::reply::{Answer, Report};
use crate::text::{joined, row, table, word};

const LATEST: usize = 5;

/// A world and what is in it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Overview {
    world: World,
    organisms: Vec<String>,
    suites: Vec<String>,
    trials: Vec<TrialLine>,
    notes: Vec<String>,
    /// What all trials have been charged.
    fuel_spent: u64,
    /// The latest changes, or all of them, with the oldest first.
    journal: Vec<Entry>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct TrialLine {
    name: String,
    /// `paused`, `capped` or `completed`.
    last_event: Happening,
    fuel: u64,
}

pub(super) fn init(folder: &Path, flags: &Changing<Init>) -> Result<Answer> {
    let Changing { input, request_id, expect_revision } = flags;
    // With its seed in its id, starting the same world again is a retry, and starting another is not.
    let own_id = format!("init-{}", input.seed);
    let id = Some(request_id.as_deref().unwrap_or(&own_id));
    let request = Request {
        id,
        prefix: "init",
        expected_revision: *expect_revision,
        input: Address::of(&("init", input))?,
    };
    let changed = save::change(folder, &request, |save, change| {
        if save.revision() > 0 {
            let message =
                format!("`{}` has a save already; choose another folder with --dir", folder.display());
            return Err(Code::Exists.fault(message));
        }
        let world = World { name: input.world.clone(), seed: input.seed, rules: Rules::current() };
        change.record(Happening::Created, &world.name, &world, 0)?;
        let mut overview = Overview::empty(world);
        for (name, source) in STARTERS {
            let organism = Organism::uniform(Genome::admit(name, name, source)?, Origin::Starter {}, &[])?;
            change.record(Happening::Preserved, name, &organism, 0)?;
            overview.organisms.push(organism.name);
        }
        Ok(overview)
    });
    changed.map(Answer::of_change)
}

pub(super) fn status(folder: &Path, whole_journal: bool) -> Result<Answer> {
    let save = Save::open(folder)?;
    let mut overview = Overview::empty(save.world()?);
    for (name, named) in save.names.clone() {
        match named {
            Named::World(_) => {}
            Named::Organism(_) => overview.organisms.push(name),
            Named::Note(_) => overview.notes.push(name),
            Named::Trial { state, fuel, .. } => {
                overview.trials.push(TrialLine { name, last_event: state, fuel })
            }
        }
    }
    overview.fuel_spent = overview.trials.iter().map(|trial| trial.fuel).sum();
    let skipped = if whole_journal { 0 } else { save.journal.len().saturating_sub(LATEST) };
    overview.journal = save.journal[skipped..].into();
    Ok(Answer::of(&overview, Some(save.revision())))
}

impl Overview {
    fn empty(world: World) -> Overview {
        let (organisms, trials, notes, journal) = Default::default();
        Overview {
            world,
            organisms,
            suites: SUITES.map(String::from).into(),
            trials,
            notes,
            fuel_spent: 0,
            journal,
        }
    }
}

impl Report for Overview {
    fn text(&self) -> String {
        let Overview { world, organisms, suites, trials, notes, fuel_spent, journal } = self;
        let mut text = format!("World {}, seed {}. Fuel spent: {fuel_spent}.\n", world.name, world.seed);
        for (heading, names) in [("Organisms", organisms), ("Suites", suites), ("Notes", notes)] {
            if !names.is_empty() {
                text += &format!("{heading}: {}\n", names.join(", "));
            }
        }
        if !trials.is_empty() {
            let rows = trials.iter().map(|it| row![it.name, word(it.last_event), it.fuel]);
            text += &format!("\n{}", table("trial|state|fuel", rows));
        }
        if !journal.is_empty() {
            let events =
                |entry: &Entry| joined(entry.events.iter().map(|it| word(it.kind) + " " + &it.name), ", ");
            let rows = journal.iter().map(|it| row![it.revision, it.request_id, events(it)]);
            text += &format!("\n{}", table("revision|request|events", rows));
        }
        text
    }
}
