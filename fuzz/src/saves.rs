//! The targets that take a save of Platonik: with objects that were edited, or with a damaged database.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::LazyLock;

use algal::store::{Database, Link, Shelf, Ticket};
use algal::{Digest, Value};
use algal_contract::json;
use platonik::address::Address;
use platonik::expedition::Expedition;
use platonik::fault::Result;
use platonik::notebook::Note;
use platonik::observation::{self, Recovery};
use platonik::organism::{Organism, label};
use platonik::picture;
use platonik::save::{self, Entry, FOLDER, Happening, Named, Request, Save};
use platonik::trial::Trial;

use crate::scratch::Scratch;

/// What `init`, `breed`, `run --chunk 2` and `note` have written, in the form that [`edited`] takes.
const WRITTEN: &[u8] = include_bytes!("../save.jsonl");
const FILES: [&str; 2] = ["format.json", "sqlite/store.db"];

struct Sound {
    digests: Vec<Digest>,
    files: [Vec<u8>; 2],
    journal: Vec<Entry>,
}

static SOUND: LazyLock<Sound> = LazyLock::new(|| {
    let scratch = Scratch::new();
    let digests = write(scratch.0.path(), WRITTEN).unwrap();
    let files = FILES.map(|name| fs::read(scratch.0.path().join(FOLDER).join(name)).unwrap());
    let save = Save::open(scratch.0.path()).unwrap();
    play(&save, &[]).unwrap();
    Sound { digests, files, journal: save.journal }
});

/// An object on each line, with the journal's head last. `@N` is the digest of the object on line N, from 0.
pub(crate) fn edited(data: &[u8]) {
    let scratch = Scratch::new();
    _ = write(scratch.0.path(), data).map(|_| play(&Save::open(scratch.0.path())?, &SOUND.digests));
}

/// Each line is a place in the database, as three bytes, and what to write there. With nothing, the file ends there.
///
/// A save that opens has the journal that it had, and a change that is reported is kept.
pub(crate) fn damaged(data: &[u8]) {
    let (scratch, [format, mut database]) = (Scratch::new(), SOUND.files.clone());
    for ([a, b, c], bytes) in data.split(|byte| *byte == b'\n').filter_map(<[u8]>::split_first_chunk) {
        let at = u32::from_be_bytes([0, *a, *b, *c]) as usize % (database.len() + 1);
        database.iter_mut().skip(at).zip(bytes).for_each(|(old, new)| *old = *new);
        database.truncate(if bytes.is_empty() { at } else { usize::MAX });
    }
    for (name, bytes) in FILES.into_iter().zip([format, database]) {
        scratch.write(&format!("{FOLDER}/{name}"), bytes);
    }
    let folder = scratch.0.path();
    let Ok(save) = Save::open(folder) else { return };
    assert_eq!(save.journal, SOUND.journal);
    _ = play(&save, &SOUND.digests);
    let request =
        Request { id: None, prefix: "note", expected_revision: None, input: Address(SOUND.digests[0]) };
    let changed = save::change(folder, &request, |_, change| change.record(Happening::Noted, "new", &1, 0));
    if let (Ok(changed), Ok(save)) = (changed, Save::open(folder)) {
        assert_eq!(save.revision(), changed.revision);
    }
}

fn write(folder: &Path, lines: &[u8]) -> Option<Vec<Digest>> {
    let (mut objects, mut digests) = (Vec::new(), Vec::<Digest>::new());
    for line in str::from_utf8(lines).ok()?.lines() {
        let linked = digests.iter().enumerate().fold(line.to_owned(), |line, (number, digest)| {
            line.replace(&format!("\"@{number}\""), &Value::from(*digest).canonical())
        });
        let object = json::parse(linked).ok()?;
        digests.push(object.digest());
        objects.push((Shelf::Values, object));
    }
    let (head, chain) = (*digests.last()?, Database::at(folder.join(FOLDER)).chain("journal"));
    let ticket = Ticket { key: "all", input: head, expected: None };
    chain.advance(ticket, Link { head, objects: &objects, awaited: &[] }).unwrap();
    Some(digests)
}

/// Does what the commands do with each thing that has a name. Of those that are `known`, it only reads.
fn play(save: &Save, known: &[Digest]) -> Result<()> {
    let is_new = |address: Address| !known.contains(&address.0);
    let mut spent = 0_u64;
    for (name, named) in &save.names {
        platonik::name::check(name).unwrap();
        match *named {
            Named::World(_) => {}
            Named::Organism(address) => {
                let organism = save.organism(name)?;
                is_new(address).then(|| breed(organism)).transpose()?;
            }
            Named::Trial { experiment, outcomes, fuel, .. } => {
                let trial = save.trial(name)?;
                spent = spent.strict_add(fuel);
                (is_new(experiment) || outcomes.is_none_or(is_new)).then(|| observe(trial)).transpose()?;
            }
            Named::Note(address) => _ = save.object::<Note>(address)?,
        }
    }
    Ok(())
}

fn breed(organism: Organism) -> Result<()> {
    assert!((0..).zip(&organism.genomes).all(|(policy, _)| label(policy).is_ascii_uppercase()));
    Organism::chimera("child", &[organism.clone(), organism.clone()], 1)?;
    organism.mutant("child", 1).map(drop)
}

fn observe(mut trial: Trial) -> Result<()> {
    Expedition::of(trial.clone())?;
    let (last, done) = (trial.outcomes.len().saturating_sub(1), trial.outcomes.len());
    if let Some(trace) = trial.trace(last)? {
        _ = (
            Recovery::of(&trace, &trial),
            picture::svg(&trace, "trial"),
            picture::terminal(&trace.sample(4)),
        );
        observation::stuck_pairs(&trace)?;
    }
    trial.advance(|all| if all.len() > done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })?;
    trial.summary().map(drop)
}
