//! `algal.foundry.config.v1`: the candidates, the generator and the cases.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use algal::contract::receipt::MAX_DEPTH;
use algal::contract::{json, names};
use algal::{LoadError, Program, Result, Value, files};
use serde::{Deserialize, Serialize};

use super::closed::{self, Members, at_most, refusal, require};
use super::report::{Kind, MAX_CANDIDATES, MAX_CASES, MAX_GENERATIONS, Split};
use super::scorer::Scorer;

const CONTRACT: &str = "algal.foundry.config.v1";
const LONGEST_PATH: usize = 512;
const LONGEST_ID: usize = 64;

/// A config that has been checked, with the programs that it names.
pub struct Config {
    pub(super) path: PathBuf,
    pub(super) candidates: Vec<Program>,
    pub(super) generator: Option<(Program, GeneratorEntry)>,
    pub(super) cases: Vec<Case>,
    pub(super) scorer: Option<Scorer>,
    pub(super) search: Option<SearchEntry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    contract: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    candidates: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    generator: Option<GeneratorEntry>,
    cases: Vec<Case>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scorer: Option<Scorer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    search: Option<SearchEntry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GeneratorEntry {
    manifest: String,
    pub(super) args: Members,
    pub(super) output: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) field: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Case {
    pub(super) id: String,
    pub(super) split: Split,
    pub(super) args: Members,
    pub(super) expect: Members,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct SearchEntry {
    pub(super) max_generations: usize,
    pub(super) feedback_input: String,
}

impl Config {
    /// Reads the config for a foundry or a search, and has `load` read each program.
    ///
    /// # Errors
    ///
    /// With the file and the place, if it breaks a rule of its format or is for the other kind.
    pub fn read(
        path: &Path,
        kind: Kind,
        load: impl Fn(&Path) -> Result<Program, LoadError>,
    ) -> Result<Config, LoadError> {
        let bytes = files::read_bytes(path, files::SMALL, Ok).map_err(|error| refusal(error.message))?;
        let written = json::parse_exact(bytes).and_then(|document| Written::parse(&document, kind));
        let Written { candidates, generator, cases, scorer, search, .. } =
            written.map_err(files::about(path.display()))?;
        let load = |name: &String| load(&path.parent().unwrap_or(path).join(name));
        Ok(Config {
            path: path.into(),
            candidates: candidates.iter().flatten().map(load).collect::<Result<_, _>>()?,
            generator: generator.map(|entry| load(&entry.manifest).map(|it| (it, entry))).transpose()?,
            cases,
            scorer,
            search,
        })
    }

    /// Its own file and those of its programs, which no output should replace.
    pub fn files(&self) -> Vec<PathBuf> {
        let programs = self.candidates.iter().chain(self.generator.iter().map(|(program, _)| program));
        programs.flat_map(Program::files).chain([self.path.clone()]).collect()
    }
}

impl Written {
    fn parse(document: &Value, kind: Kind) -> Result<Written> {
        let contract = document.get("contract").and_then(Value::as_str);
        require(
            contract == Some(CONTRACT),
            format_args!("expected an object whose `contract` is {CONTRACT}"),
        )?;
        require(
            document.get("budget").is_none(),
            "budget: a habitat budget is not supported; leave it out, and each run keeps to its program's budgets",
        )?;
        // No run takes deeper arguments, and a report that held much deeper values could not be read.
        let is_shallow = document.measures().depth <= MAX_DEPTH;
        require(is_shallow, format_args!("it nests more than {MAX_DEPTH} levels deep"))?;
        let written: Written = closed::read(document)?;
        written.check_programs()?;
        check_cases(&written.cases)?;
        written.scorer.iter().try_for_each(Scorer::check)?;
        written.check_search(kind).map(|()| written)
    }

    fn check_programs(&self) -> Result<()> {
        let candidates = self.candidates.as_deref().unwrap_or_default();
        at_most(MAX_CANDIDATES, candidates.len(), "candidates")?;
        require(
            !candidates.is_empty() || self.generator.is_some(),
            "it needs `candidates` or a `generator`",
        )?;
        let listed = candidates.iter().enumerate().map(|(at, path)| (format!("candidates[{at}]"), path));
        let generator = self.generator.iter().map(|it| ("generator.manifest".into(), &it.manifest));
        listed.chain(generator).try_for_each(|(place, path)| {
            let fits = (1..=LONGEST_PATH).contains(&names::utf16_len(path));
            require(fits, format_args!("{place}: expected a path of 1 to {LONGEST_PATH} characters"))
        })
    }

    fn check_search(&self, kind: Kind) -> Result<()> {
        match (kind, &self.search) {
            (Kind::Foundry, search) => require(search.is_none(), "search: only `foundry search` takes this"),
            (Kind::Search, None) => Err(refusal("a search needs `search`: {maxGenerations, feedbackInput}")),
            (Kind::Search, Some(search)) => {
                require(self.generator.is_some(), "a search needs a `generator`")?;
                let fits = (1..=MAX_GENERATIONS).contains(&search.max_generations);
                require(fits, format_args!("search.maxGenerations: expected 1 to {MAX_GENERATIONS}"))
            }
        }
    }
}

fn check_cases(cases: &[Case]) -> Result<()> {
    at_most(MAX_CASES, cases.len(), "cases")?;
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9'));
    let mut ids = BTreeSet::new();
    for (at, Case { id, .. }) in cases.iter().enumerate() {
        require(
            id.len() <= LONGEST_ID && id.split('-').all(is_word),
            format_args!(
                "cases[{at}].id: expected lower-case letters and digits, with single hyphens between them, \
                 in at most {LONGEST_ID} characters"
            ),
        )?;
        require(ids.insert(id), format_args!("cases[{at}].id: an earlier case is `{id}` too"))?;
    }
    [Split::Train, Split::Validation, Split::Holdout].into_iter().try_for_each(|split| {
        let occurs = cases.iter().any(|case| case.split == split);
        require(occurs, format_args!("cases: none has the split {}", algal::report::document(&split)))
    })
}
