//! Which queries an edit runs again, as salsa's own events tell.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use salsa::plumbing::AsId;
use salsa::{Database as _, EventKind};

use crate::db::{Database, Db};
use crate::{Compilation, Compiler, Dialect, ReadError, Sources};

const MAIN: &str = r#"import helper from "./helper.algal"
program main(mail: text) -> text { budget { max_agent_calls: 2 } return call helper using { mail: mail } }"#;
const HELPER: &str = r#"record Note { body: text }
program helper(mail: text) -> text { budget { max_agent_calls: 1 } return generate "Reply." using mail }"#;

#[derive(Clone, Default)]
struct Files(Arc<Mutex<BTreeMap<&'static str, String>>>);

impl Sources for Files {
    fn read(&self, key: &str) -> Result<Arc<str>, ReadError> {
        self.0.lock().unwrap().get(key).map(|text| text.as_str().into()).ok_or(ReadError::Missing)
    }
}

struct Watched {
    compiler: Compiler,
    files: Files,
    executed: Arc<Mutex<Vec<salsa::DatabaseKeyIndex>>>,
}

impl Watched {
    fn new(files: &[(&'static str, &str)]) -> Watched {
        let watched = Watched::idle(files);
        watched.compiler.compile("main.algal", Dialect::Extended);
        watched
    }

    /// One that has compiled nothing yet.
    fn idle(files: &[(&'static str, &str)]) -> Watched {
        let files =
            Files(Arc::new(Mutex::new(files.iter().map(|(key, text)| (*key, text.to_string())).collect())));
        let executed: Arc<Mutex<Vec<_>>> = Arc::default();
        let log = executed.clone();
        let observer = move |event: salsa::Event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap().push(database_key);
            }
        };
        let compiler = Compiler { db: Database::new(Arc::new(files.clone()), Some(Box::new(observer))) };
        Watched { compiler, files, executed }
    }

    fn edit(&mut self, key: &'static str, text: &str) -> Compilation {
        self.executed.lock().unwrap().clear();
        self.files.0.lock().unwrap().insert(key, text.to_owned());
        self.compiler.refresh(key);
        self.compiler.compile("main.algal", Dialect::Extended)
    }

    /// The queries that the last edit ran for one file, sorted.
    fn ran(&self, key: &str) -> Vec<String> {
        let db = &self.compiler.db;
        let executed = self.executed.lock().unwrap();
        let of_file = executed.iter().filter(|query| query.key_index() == db.file(key).as_id());
        let mut names: Vec<String> =
            of_file.map(|query| db.ingredient_debug_name(query.ingredient_index()).into()).collect();
        names.sort();
        names
    }
}

fn project() -> Watched {
    Watched::new(&[("main.algal", MAIN), ("helper.algal", HELPER)])
}

#[test]
fn a_comment_edit_checks_and_lowers_nothing() {
    let mut watched = project();
    assert!(watched.ran("main.algal").contains(&"check".to_owned()));
    let compilation =
        watched.edit("helper.algal", &format!("// A new comment.\n{}", HELPER.replace("{ b", "{\n  b")));
    assert!(compilation.program.is_some());
    assert_eq!(watched.ran("helper.algal"), ["built", "module"]);
    // `links` only looks whether the imported file is still there.
    assert_eq!(watched.ran("main.algal"), ["links"]);
}

#[test]
fn an_edit_to_a_body_gives_the_importer_a_new_digest_without_checking_it() {
    let mut watched = project();
    let before = watched.compiler.compile("main.algal", Dialect::Extended).program.unwrap();
    let after = watched.edit("helper.algal", &HELPER.replace("Reply.", "Answer.")).program.unwrap();
    assert_ne!(before.manifest.digest(), after.manifest.digest());
    assert_eq!(watched.ran("main.algal"), ["links", "seal"]);
}

#[test]
fn an_edit_to_a_signature_checks_the_importer() {
    let mut watched = project();
    let compilation = watched.edit("helper.algal", &HELPER.replace("mail", "letter"));
    assert!(watched.ran("main.algal").contains(&"check".to_owned()));
    assert_eq!(compilation.diagnostics[0].location.source, "main.algal");
}

#[test]
fn saving_the_same_text_runs_nothing() {
    let mut watched = project();
    watched.edit("helper.algal", HELPER);
    assert!(watched.executed.lock().unwrap().is_empty());
}

#[test]
fn creating_a_missing_import_clears_its_error() {
    let mut watched = Watched::new(&[("main.algal", MAIN)]);
    assert!(watched.compiler.compile("main.algal", Dialect::Extended).program.is_none());
    assert!(watched.edit("helper.algal", HELPER).program.is_some());
}
