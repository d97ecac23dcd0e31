//! An organism: which policy each cell follows, and where it came from.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::address::Address;
use crate::fault::{Code, Result};
use crate::genome::{Genome, Policy};
use crate::world::{MAX_CELLS, Random};

/// The most policies in one organism.
pub const MAX_GENOMES: usize = 8;

/// A body of cells with their policies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Organism {
    /// What commands call it.
    pub name: String,
    /// How it was made.
    pub origin: Origin,
    /// What it was made from.
    pub parents: Vec<Parent>,
    /// Its policies, which are labelled A, B and so on.
    pub genomes: Vec<Genome>,
    /// The label of the policy of each of 64 identities. A shorter line uses the first of them.
    pub body: String,
}

/// How an organism was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Origin {
    /// It came with the world.
    Starter {},
    /// Someone wrote its policy, and named any parents.
    Written {},
    /// Half of its cells are from each parent.
    Chimera {
        /// The seed that dealt them.
        seed: u32,
    },
    /// One of its parent's policies has one change.
    Mutation {
        /// The seed that chose it.
        seed: u32,
        /// The change in words.
        change: String,
    },
}

/// An organism that another was made from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parent {
    /// Its name.
    pub name: String,
    /// The digest of all of it, its own parents included.
    pub organism: Address,
}

/// An organism whose policies are ready to be called.
pub struct Living {
    /// For each identity, an index into `policies`.
    pub body: Vec<u8>,
    /// One for each genome.
    pub policies: Vec<Policy>,
}

/// The letter of a policy.
pub fn label(policy: u8) -> char {
    char::from(b'A' + policy)
}

impl Organism {
    /// One whose cells all follow `genome`, and which has its name.
    pub fn uniform(genome: Genome, origin: Origin, parents: &[Organism]) -> Result<Organism> {
        let (name, parents) = (genome.name.clone(), ancestry(parents)?);
        Ok(Organism { name, origin, parents, genomes: vec![genome], body: "A".repeat(MAX_CELLS) })
    }

    /// Of the identities 0 and 1, 2 and 3 and so on, one is from each parent, so that any line has both equally.
    pub fn chimera(name: &str, parents: &[Organism; 2], seed: u32) -> Result<Organism> {
        let (mut random, bodies) = (Random::new(seed.into()), [parents[0].indices()?, parents[1].indices()?]);
        let donors: Vec<usize> =
            (0..MAX_CELLS / 2).map(|_| random.below(2)).flat_map(|it| [it, 1 - it]).collect();
        let inherited: Vec<&Genome> = donors
            .iter()
            .enumerate()
            .map(|(id, &it)| &parents[it].genomes[usize::from(bodies[it][id])])
            .collect();
        let mut genomes: Vec<Genome> = Vec::new();
        for genome in parents.iter().flat_map(|parent| &parent.genomes) {
            if inherited.contains(&genome) && genomes.iter().all(|it| it.program != genome.program) {
                genomes.push(genome.clone());
            }
        }
        if genomes.len() > MAX_GENOMES {
            let message =
                format!("that would have {} policies, and the limit is {MAX_GENOMES}", genomes.len());
            return Err(Code::Usage.fault(message));
        }
        let index = |genome: &&Genome| genomes.iter().position(|it| it.program == genome.program);
        let body = inherited.iter().filter_map(index).map(|index| label(index as u8)).collect();
        Ok(Organism {
            name: name.into(),
            origin: Origin::Chimera { seed },
            parents: ancestry(parents)?,
            genomes,
            body,
        })
    }

    /// The same body, with one change in one of its policies.
    pub fn mutant(&self, name: &str, seed: u32) -> Result<Organism> {
        let (mut random, mut genomes) = (Random::new(seed.into()), self.genomes.clone());
        let chosen = random.below(genomes.len());
        let (mutant, change) = genomes[chosen].mutant(name, &mut random)?;
        genomes[chosen] = mutant;
        let origin =
            Origin::Mutation { seed, change: format!("in policy {}, {change}", label(chosen as u8)) };
        let parents = ancestry(std::slice::from_ref(self))?;
        Ok(Organism { name: name.into(), origin, parents, genomes, body: self.body.clone() })
    }

    /// Checks it and compiles its policies.
    pub fn live(&self) -> Result<Living> {
        let body = self.indices()?;
        Ok(Living { body, policies: self.genomes.iter().map(Genome::policy).collect::<Result<_>>()? })
    }

    pub(crate) fn indices(&self) -> Result<Vec<u8>> {
        let indices: Vec<u8> = self.body.bytes().map(|label| label.wrapping_sub(b'A')).collect();
        let is_whole = indices.len() == MAX_CELLS
            && self.genomes.len() <= MAX_GENOMES
            && indices.iter().all(|&index| usize::from(index) < self.genomes.len());
        let message = || format!("the body of `{}` does not fit its policies", self.name);
        is_whole.then_some(indices).ok_or_else(|| Code::Mismatch.fault(message()))
    }
}

fn ancestry(parents: &[Organism]) -> Result<Vec<Parent>> {
    parents.iter().map(|it| Ok(Parent { name: it.name.clone(), organism: Address::of(it)? })).collect()
}
