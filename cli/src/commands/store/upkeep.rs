//! `store check`, `gc` and `backup`. Each works while others use the store.

use std::path::Path;

use algal::process::Checked;
use algal::store::{Database, Freed};
use algal_contract::{Value, value};

use crate::exit::{Exit, Result};
use crate::host::HostFlags;
use crate::terminal::{Format, count, mask_line};

pub(super) fn check(store: &Database, format: Format) -> Result {
    let Checked { processes, problems, .. } = HostFlags::default().offline(store)?.processes().check()?;
    let listed: Value = problems.iter().map(|problem| problem.to_value()).collect();
    let lines: String = problems.iter().map(|problem| mask_line(&problem.message) + "\n").collect();
    let verdict = match problems.len() {
        0 => {
            format!("the store is sound, with {processes} process{}", if processes == 1 { "" } else { "es" })
        }
        found => format!("the store is damaged: {}", count(found, "problem")),
    };
    format.print(
        &value!({ "ok": problems.is_empty(), "processes": processes, "problems": listed }),
        &(lines + &verdict),
    )?;
    Ok(Exit::answer(problems.is_empty()))
}

pub(super) fn collect(store: &Database, cache: bool, images: bool, format: Format) -> Result {
    let images = if images { store.remove_unheld_images()? } else { 0 };
    let Freed { objects, answers, bytes, .. } = store.collect(cache)?;
    let objects = objects + images;
    let (removed, cached) = (count(objects, "object"), count(answers, "cached answer"));
    let text = format!("removed {removed} and {cached}, and freed {}", count(bytes, "byte"));
    format
        .print(&value!({ "objects": objects, "answers": answers, "bytes": bytes }), &text)
        .map(|()| Exit::Success)
}

pub(super) fn backup(store: &Database, to: &Path, format: Format) -> Result {
    let (bytes, folder) = (store.backup(to)?, to.to_string_lossy());
    let text = format!("copied {} to {}", count(bytes, "byte"), mask_line(&folder));
    format.print(&value!({ "dir": &*folder, "bytes": bytes }), &text).map(|()| Exit::Success)
}
