//! `add` and `breed`: new organisms.

use std::path::Path;

use platonik::address::Address;
use platonik::fault::{Code, Result};
use platonik::genome::{Genome, MAX_SOURCE_BYTES};
use platonik::organism::{Organism, Origin, label};
use platonik::save::{Change, Happening, Save};
use platonik::trial::MAX_ORGANISMS;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::changing::change;
use crate::files;
use crate::flags::{Add, Breed, Changing, Mode};
use crate::reply::{Answer, Report};
use crate::text::joined;

/// An organism, with its digest.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Specimen {
    pub(super) digest: Address,
    pub(super) organism: Organism,
}

pub(super) fn add(folder: &Path, flags: &Changing<Add>) -> Result<Answer> {
    let Add { file, name, parents } = &flags.input;
    // With CRLF and a byte order mark, a file is longer than its source.
    let text = String::from_utf8(files::read(file, 4 * MAX_SOURCE_BYTES, Code::InvalidSource)?).map_err(
        |error| files::about(file, Code::InvalidSource.fault(format!("it is not UTF-8: {error}"))),
    )?;
    if parents.len() >= MAX_ORGANISMS || (1..parents.len()).any(|it| parents[..it].contains(&parents[it])) {
        return Err(Code::Usage.fault(format!("name at most {} parents, each once", MAX_ORGANISMS - 1)));
    }
    change(folder, "add", flags, &text, |save, change| {
        let genome = Genome::admit(name, &file.display().to_string(), &text)?;
        let organism = Organism::uniform(genome, Origin::Written {}, &load(save, parents)?)?;
        keep(save, change, Happening::Preserved, organism)
    })
}

pub(super) fn breed(folder: &Path, flags: &Changing<Breed>) -> Result<Answer> {
    let Breed { parents, mode, seed, name } = &flags.input;
    change(folder, "breed", flags, "", |save, change| {
        let child = match (mode, &load(save, parents)?[..]) {
            (None | Some(Mode::Mutation), [parent]) => parent.mutant(name, *seed)?,
            (None | Some(Mode::Chimera), [first, second]) if first != second => {
                Organism::chimera(name, &[first.clone(), second.clone()], *seed)?
            }
            _ => {
                return Err(
                    Code::Usage.fault("a chimera takes two different parents, and a mutation takes one")
                );
            }
        };
        keep(save, change, Happening::Bred, child)
    })
}

pub(super) fn load(save: &Save, names: &[String]) -> Result<Vec<Organism>> {
    names.iter().map(|name| save.organism(name)).collect()
}

fn keep(save: &Save, change: &mut Change, kind: Happening, organism: Organism) -> Result<Specimen> {
    save.check_free(&organism.name)?;
    Ok(Specimen { digest: change.record(kind, &organism.name, &organism, 0)?, organism })
}

impl Report for Specimen {
    fn text(&self) -> String {
        let Organism { name, origin, parents, genomes, body } = &self.organism;
        let parents = joined(parents.iter().map(|parent| &parent.name), " and ");
        let origin = match origin {
            Origin::Starter {} => "a starter".into(),
            Origin::Written {} if parents.is_empty() => "written".into(),
            Origin::Written {} => format!("written from {parents}"),
            Origin::Chimera { seed } => format!("a chimera of {parents}, seed {seed}"),
            Origin::Mutation { seed, change } => format!("a mutation of {parents}, seed {seed}: {change}"),
        };
        let mut text = format!("{name}: {origin}\n{}\n", self.digest);
        if genomes.len() > 1 {
            text += &format!("Policies by identity: {body}\n");
        }
        for (genome, policy) in genomes.iter().zip(0..) {
            text += &format!(
                "\n// Policy {}, from {}\n{}\n",
                label(policy),
                genome.name,
                genome.source.trim_end()
            );
        }
        text + "\n"
    }
}
