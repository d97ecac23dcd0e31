//! Analysing the imports of one large program on several cores.

use rayon::prelude::*;

use crate::db::{Db, File};
use crate::imports::{self, Link};
use crate::pool::thread_pool;
use crate::sources::MAX_FILES;
use crate::{Compiler, Diagnostic, Dialect, Settings, lint, report, seal};

/// With less text to share, a thread costs more than it saves.
const BYTES_PER_THREAD: usize = 64 << 10;
/// Each thread has a heap of its own, and past this many they add more memory than speed.
const MAX_THREADS: usize = 4;

impl Compiler {
    /// Analyses the files that `key` imports on several threads, if they are large enough to gain from it. This
    /// changes no result; it only makes the next [`compile`](Compiler::compile) or [`check`](Compiler::check) quicker.
    pub fn work_ahead(&self, key: &str) {
        let Some(entry) = self.file(key) else { return };
        let links = imports::links(&self.db, entry).iter().take(MAX_FILES);
        let files: Vec<File> = links.filter_map(Link::target).collect();
        let wanted = files.iter().map(|file| file.text(&self.db).len()).sum::<usize>() / BYTES_PER_THREAD;
        let Some(pool) = thread_pool(wanted.min(MAX_THREADS)) else { return };
        // Files differ much in size, so each is a task of its own.
        let (files, snapshot) = (files.into_par_iter().with_max_len(1), self.clone());
        // Nothing here may ask about the entry: that needs every import, so one thread would do them all.
        pool.install(|| files.for_each_with(snapshot, |compiler, file| analyse(&compiler.db, file)));
    }
}

/// Runs the queries that compiling an importer will ask about `file`.
fn analyse(db: &dyn Db, file: File) {
    if report::project(db, file, Dialect::Extended).iter().any(Diagnostic::is_error)
        || report::is_declarations(db, file)
    {
        return;
    }
    lint::stopping_a_run(db, file, &Settings::default());
    if let Ok(sealed) = seal::seal(db, file) {
        // A manifest keeps its digest.
        _ = sealed.manifest.digest();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn project(mistake: &str) -> Compiler {
        let padding = "// A comment that makes this file large.\n".repeat(1200);
        let helper = |n: usize| {
            let result = if n == 2 { mistake } else { "x" };
            format!(
                "{padding}program h{n}(x: text) -> text {{ budget {{ max_agent_calls: 0 }} return {result} }}"
            )
        };
        let imports: String = (0..4).map(|n| format!("import h{n} from \"./h{n}.algal\"\n")).collect();
        let calls: String = (0..4).map(|n| format!("let v{n} = call h{n} using {{ x }}\n")).collect();
        let main = format!(
            "{imports}program main(x: text) -> json {{ budget {{ max_agent_calls: 0 }} {calls} return [v0, v1, v2, v3] }}"
        );
        let files = (0..4).map(|n| (format!("h{n}.algal"), helper(n))).chain([("main.algal".into(), main)]);
        Compiler::new(files.collect::<Vec<_>>())
    }

    #[test]
    fn working_ahead_changes_no_result() {
        for (mistake, compiles) in [("x", true), ("y", false), ("x +", false)] {
            let (plain, ahead) = (project(mistake), project(mistake));
            ahead.work_ahead("main.algal");
            let [plain, ahead] = [plain, ahead].map(|compiler| {
                let compilation = compiler.compile("main.algal", Dialect::Extended);
                (compilation.diagnostics, compilation.program.map(|it| (it.manifest.digest(), it.bounds)))
            });
            assert_eq!(plain.1.is_some(), compiles, "{:?}", plain.0);
            assert_eq!(plain, ahead);
        }
    }
}
