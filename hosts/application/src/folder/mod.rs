//! From the files of an application to a revision that is ready to run.

mod cases;
mod check;
mod definition;
mod edition;
mod facts;
mod rules;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use algal::{Diagnostic, Findings, Host, LoadError, ReadError, Sources};

pub(crate) use self::cases::Cases;
pub(crate) use self::definition::{Definition, Entry, Scope};
pub use self::definition::{FILE_NAME, Policy, is_definition};
pub(crate) use self::edition::{Compiled, Edition};
pub(crate) use self::facts::{Facts, Schema};
pub(crate) use self::rules::{Row, Rules};

/// The errors of an application whose files are these, all but those in its cases. Keys are paths below its folder.
pub fn check(files: impl Sources + 'static) -> Vec<Diagnostic> {
    Edition::compile(WithLibrary(files)).err().unwrap_or_default()
}

/// The errors of the application in `folder`, those in its cases too.
pub fn check_folder(folder: &Path) -> Vec<Diagnostic> {
    let bare = Host::builder(Default::default()).build().expect("the default options are sound");
    diagnose(folder, &bare).err().unwrap_or_default()
}

/// Whether `folder` has a definition that is meant for ALGAL, even one that is too long or in another encoding.
pub fn is_application(folder: &Path) -> bool {
    let (path, mut start) = (folder.join(FILE_NAME), Vec::new());
    path.is_file()
        && File::open(path).and_then(|file| file.take(algal::files::SMALL).read_to_end(&mut start)).is_ok()
        && is_definition(&String::from_utf8_lossy(&start).replace('\0', ""))
}

/// The folder as it is now. `host` keeps the images that its cases name.
pub(crate) fn read(folder: &Path, host: &Host) -> Result<(Edition, Cases), LoadError> {
    diagnose(folder, host).map_err(|diagnostics| Findings::in_folder(folder, FILE_NAME, diagnostics).into())
}

/// The text that a revision would have for this file of the folder.
pub(crate) fn text_in(folder: &Path, key: &str) -> Option<Arc<str>> {
    let text = WithLibrary(algal::files_in(folder)).read(key).ok()?;
    Some(text.trim_start_matches('\u{feff}').into())
}

fn diagnose(folder: &Path, host: &Host) -> Result<(Edition, Cases), Vec<Diagnostic>> {
    let edition = Edition::compile(WithLibrary(algal::files_in(folder)))?;
    cases::read(folder, &edition, host).map(|cases| (edition, cases))
}

/// A revision holds its own copy of each default, so that it is whole.
struct WithLibrary<S>(S);

impl<S: Sources> Sources for WithLibrary<S> {
    fn read(&self, key: &str) -> Result<Arc<str>, ReadError> {
        algal::library_source(key).map_or_else(|| self.0.read(key), |text| Ok(text.into()))
    }
}
