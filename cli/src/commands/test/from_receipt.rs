//! `--from-receipt`.

use std::path::Path;

use algal::store::Database;
use algal::testing::Irreproducible;
use algal_contract::value;

use super::Args;
use crate::exit::{Exit, Result, usage};
use crate::recorded::{Recorded, RunArgs};
use crate::report::Style;
use crate::{files, terminal};

pub(super) fn run(args: &Args, receipt_path: &Path, style: Style) -> Result {
    let needs_a_file = || usage("after the receipt, name the one .algal file that was run");
    let path = match &args.paths[..] {
        _ if style == Style::Junit => return Err(usage("--from-receipt writes text or json").into()),
        [path] if !path.is_dir() => path,
        _ => return Err(needs_a_file().into()),
    };
    let Recorded { receipt, program, .. } =
        RunArgs::new(receipt_path, path, &args.root).load(&Database::at(&args.dir))?;
    let written = program.reproduce(&receipt).ok_or_else(needs_a_file)?;
    match (&written, style) {
        (Err(Irreproducible::Foreign(error)), _) => {
            return Err(files::about(receipt_path.display())(error.clone()).into());
        }
        (Ok(test), Style::Json) => terminal::print_json(&value!({ "ok": true, "test": test }))?,
        (Ok(test), _) => terminal::print_source(test)?,
        (Err(reason), Style::Json) => {
            terminal::print_json(&value!({ "ok": false, "reason": reason.to_string() }))?
        }
        (Err(reason), _) => {
            terminal::note(terminal::mask_line(&format!("{}: {reason}", receipt_path.display())))
        }
    }
    Ok(Exit::answer(written.is_ok()))
}
