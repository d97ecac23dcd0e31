//! Which files a program is made of.
//!
//! The walk finds cycles and limits before any query recurses along an import.

use crate::db::{Db, File};
use crate::diagnostic::words::quoted;
use crate::diagnostic::{Change, Code, Finding, Phase};
use crate::hir::{self, Name};
use crate::library;
use crate::origin::Origin;
use crate::sources::{self, MAX_FILES, PathError, ReadError};

const MAX_CHAIN: usize = 8;

/// For each import of `file`, the file it names or what is wrong with it. One without a path has neither.
#[salsa::tracked(returns(deref))]
pub fn links(db: &dyn Db, file: File) -> Vec<Link> {
    let link = |import: &hir::Import| {
        let target = import.path.as_ref().map(|path| follow(db, file, path));
        Link { site: Origin { file, loc: import.loc }, target }
    };
    hir::module(db, file).imports.iter().map(link).collect()
}

#[derive(Debug, PartialEq, Eq)]
pub struct Link {
    site: Origin,
    target: Option<Result<File, Finding>>,
}

impl Link {
    pub fn target(&self) -> Option<File> {
        self.target.as_ref()?.as_ref().ok().copied()
    }
}

/// The target of an import, if it is safe to recurse into.
pub fn linked(db: &dyn Db, file: File, import: usize) -> Option<File> {
    links(db, file)[import].target().filter(|target| walk(db, *target).bounded)
}

fn follow(db: &dyn Db, file: File, path: &Name) -> Result<File, Finding> {
    if library::is_meant(&path.text) && library::named(&path.text).is_none() {
        return Err(library::unknown(path));
    }
    let key = sources::resolve(file.key(db), &path.text).map_err(|error| bad_path(path, error))?;
    let target = db.file(&key);
    let help = match target.content(db) {
        // These two are the fault of the file itself, and are reported there.
        Ok(_) | Err(ReadError::TooLarge | ReadError::NotUtf8) => return Ok(target),
        Err(ReadError::Missing) => "an import's path starts from the folder of the file that holds it",
        Err(ReadError::Symlink) => {
            "links could lead out of the source root, so import the file itself or a copy"
        }
        Err(_) => "an import must name a readable `.algal` or `.dl` file",
    };
    let reason = target.content(db).as_ref().err().map(ToString::to_string).unwrap_or_default();
    Err(Finding::new(Code::UnreadableFile, path.loc, format!("`{key}` {reason}"))
        .help(help)
        .during(Phase::Load))
}

fn bad_path(path: &Name, error: PathError) -> Finding {
    let message = format!("the import path {} {}", quoted(&path.text), error.reason());
    let finding = Finding::new(Code::ImportPath, path.loc, message).during(Phase::Load);
    let mut mended = path.text.replace('\\', "/").replace("//", "/");
    if !mended.starts_with(['.', '/']) {
        mended.insert_str(0, "./");
    }
    if let Some((stem, "js" | "ts" | "py" | "rs")) = mended.rsplit_once('.') {
        mended = stem.to_owned();
    }
    if !mended.rsplit('/').next().is_some_and(|name| name.contains('.')) {
        mended.push_str(".algal");
    }
    if error == PathError::LeavesRoot {
        finding
            .help("choose a folder that holds both files as the root, with `--source-root` or `algal.toml`")
    } else if mended.starts_with('.') && sources::check_spelling(&mended).is_ok() && mended != path.text {
        // Without `./` the folder is a guess, and with another extension so is the file.
        let written = path.text.replace('\\', "/");
        let is_same_file = written.starts_with('.') && mended.starts_with(&written);
        let literal = algal_contract::Value::from(mended).canonical();
        let (title, finding) =
            (format!("Change to {literal}"), finding.help(format!("write it as {literal}")));
        let change = Change::Replace(path.loc, literal);
        if is_same_file { finding.fix(title, change) } else { finding.offer(title, change) }
    } else {
        finding.help("an import path looks like \"./lib/helper.algal\"")
    }
}

/// A project as it is loaded from one entry file: depth first, in import order.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Walk {
    /// Each file once, as first reached. The entry is first.
    pub visits: Vec<Visit>,
    /// What happened, in order. Numbers are places in `visits`.
    pub(crate) events: Vec<Event>,
    /// It has no cycle and passes no limit.
    pub bounded: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Visit {
    pub file: File,
    /// The importing visit, and which of its imports led here.
    pub via: Option<(usize, usize)>,
    /// The longest chain of imports below it, once they are all loaded.
    height: Option<usize>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Enter(usize),
    Refuse(usize, Finding),
    Leave(usize),
}

#[salsa::tracked]
pub fn walk(db: &dyn Db, entry: File) -> Walk {
    let mut walk = Walk { bounded: true, ..Walk::default() };
    walk.visit(db, entry, None, 0);
    walk
}

impl Walk {
    /// The imports that lead to a visit, as importing file and import number, outermost first.
    pub fn route(&self, visit: usize) -> Vec<(File, usize)> {
        let steps = std::iter::successors(self.visits[visit].via, |(importer, _)| self.visits[*importer].via);
        let mut route: Vec<_> =
            steps.map(|(importer, import)| (self.visits[importer].file, import)).collect();
        route.reverse();
        route
    }

    /// Loads a file that lies `depth` imports below the entry, and gives its height.
    fn visit(&mut self, db: &dyn Db, file: File, via: Option<(usize, usize)>, depth: usize) -> usize {
        let here = self.visits.len();
        self.visits.push(Visit { file, via, height: None });
        self.events.push(Event::Enter(here));
        let mut height = 0;
        for (index, link) in links(db, file).iter().enumerate() {
            match &link.target {
                None => {}
                Some(Err(finding)) => self.events.push(Event::Refuse(here, finding.clone())),
                Some(Ok(target)) => match self.enter(db, link.site, *target, (here, index), depth + 1) {
                    Ok(below) => height = height.max(below + 1),
                    Err(finding) => {
                        self.bounded = false;
                        self.events.push(Event::Refuse(here, finding.during(Phase::Load)));
                    }
                },
            }
        }
        self.visits[here].height = Some(height);
        self.events.push(Event::Leave(here));
        height
    }

    fn enter(
        &mut self,
        db: &dyn Db,
        site: Origin,
        target: File,
        via: (usize, usize),
        depth: usize,
    ) -> Result<usize, Finding> {
        let limit =
            |message: String, help| Err(Finding::new(Code::ProjectLimit, site.loc, message).help(help));
        let loaded = self.visits.iter().find(|visit| visit.file == target).map(|visit| visit.height);
        match loaded {
            Some(None) => Err(self.cycle(db, site, target, via.0)),
            _ if depth + loaded.flatten().unwrap_or(0) > MAX_CHAIN => limit(
                format!("this import makes a chain of more than {MAX_CHAIN} imports"),
                "call the inner programs from a file nearer to the entry",
            ),
            Some(Some(height)) => Ok(height),
            None if self.visits.len() == MAX_FILES => limit(
                format!("this import would add one file more than the {MAX_FILES} that a program may have"),
                "merge small helpers into their callers, and remove unused imports",
            ),
            None => Ok(self.visit(db, target, Some(via), depth)),
        }
    }

    fn cycle(&self, db: &dyn Db, site: Origin, target: File, importer: usize) -> Finding {
        let ring: Vec<(File, usize)> =
            self.route(importer).into_iter().skip_while(|(file, _)| *file != target).collect();
        let files = ring.iter().map(|(file, _)| *file).chain([site.file, target]);
        let names: Vec<&str> = files.map(|file| file.key(db).as_str()).collect();
        let finding = Finding::new(
            Code::ImportCycle,
            site.loc,
            format!("these imports form a cycle: {}", names.join(" → ")),
        )
        .help("no file can import itself, even through others: move the shared part into a file of its own");
        ring.iter().fold(finding, |finding, (file, import)| {
            finding.label(links(db, *file)[*import].site, "part of the cycle")
        })
    }
}
