//! Killing a repair while its agent works, and seeing that the agent is never launched again.

use std::fs;
use std::path::Path;
use std::process::Command;

use algal_contract::{Error, ErrorCode, Result, Value, value};

use super::{Proof, at, child};
use crate::commands::demo::coder::{KNOWN, LAUNCHES, MENDED};
use crate::commands::demo::folder::{EVIDENCE, Folder, failed};
use crate::commands::demo::report::executable;
use crate::terminal::shell_line;

const NAME: &str = "repair";
const BROKEN: &str = "wrong";

impl Proof {
    /// Null where there is no git.
    pub(super) fn repair(&mut self) -> Result<Value> {
        if Command::new("git").arg("--version").output().is_err() {
            return Ok(Value::Null);
        }
        let folder = Folder::create(Path::new(&self.folder.file("repair-crash")))?;
        let (repo, store) = (repository(&folder)?, folder.file("store"));
        let agent = shell_line(&[executable()?, "demo".into(), "coder".into(), folder.path.clone()]);
        let (lookup, check) = (format!("{agent} --lookup"), format!("git grep --quiet {}", MENDED.1));
        let start = [
            &["repair", "start", NAME, "--dir", &store, "--repo", &repo, "--task", "Mend the answer."][..],
            &["--agent", &agent, "--lookup", &lookup, "--check", &check],
        ]
        .concat();
        let launches = || fs::read_to_string(folder.file(LAUNCHES)).unwrap_or_default();
        let ask = |verb| child::run(&["repair", verb, NAME, "--dir", &store]);

        let was_killed = child::kill_once(&start, || launches().ends_with('\n'))?;
        let is_uncertain = |packet: Value| at(&packet, "status") == "uncertain".into();
        self.check("a repair is killed while its agent works", was_killed && is_uncertain(ask("inspect")?));
        let is_refused = child::attempt(&start)?.is_err();
        self.check(
            "  started again, it stays uncertain and launches nothing",
            is_refused && is_uncertain(ask("inspect")?) && launches().lines().count() == 1,
        );

        folder.write(KNOWN, &launches())?;
        let packet = ask("resume")?;
        let original = fs::read_to_string(Path::new(&repo).join(MENDED.0)).unwrap_or_default();
        self.check(
            "  once its adapter finds the launch, that one patch is checked",
            at(&packet, "action") == "review".into() && launches().lines().count() == 1 && original == BROKEN,
        );
        folder.write(EVIDENCE, &ask("export")?.canonical())?;
        let verification = child::run(&["demo", "verify", &folder.file(EVIDENCE)])?;
        self.check(
            "  its evidence verifies as complete",
            at(&verification, "digest") == at(&packet, "digest"),
        );
        Ok(value!({
            "ownedChildKilledAndJoined": was_killed, "launches": launches().lines().count(),
            "packet": packet, "verification": verification,
        }))
    }
}

/// One commit, whose check fails.
fn repository(folder: &Folder) -> Result<String> {
    let repo = folder.file("repository");
    fs::create_dir(&repo)
        .and_then(|()| fs::write(Path::new(&repo).join(MENDED.0), BROKEN))
        .map_err(failed(Path::new(&repo), "cannot be written"))?;
    let commit = ["-c", "user.name=demo", "-c", "user.email=demo@example.org", "commit", "--message=Begin"];
    for words in [&["init"][..], &["add", "."], &commit] {
        // Neither the user's settings nor a repository around it may bear on this.
        let mut git = Command::new("git");
        git.env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("GIT_CONFIG_NOSYSTEM", "1");
        if !git.current_dir(&repo).args(words).output().is_ok_and(|ran| ran.status.success()) {
            return Err(Error::new(
                ErrorCode::IoFailed,
                format!("git could not make a repository in {repo}"),
            ));
        }
    }
    Ok(repo)
}
