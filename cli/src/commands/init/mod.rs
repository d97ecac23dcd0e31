//! `algalc init`.

mod templates;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use algal_contract::{Error, ErrorCode, Value, value};

use self::templates::Template;
use crate::exit::{Exit, Result};
use crate::files;
use crate::terminal::{self, Format, mask_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to write it; made if it is missing
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// The example to start from
    #[arg(long, value_name = "NAME", default_value = "hello")]
    template: Template,
}

impl Args {
    pub(crate) fn run(self, format: Format) -> Result {
        write_project(&self.folder, &self.template.files(), &self.template.next(), format)
    }
}

/// Writes all of these files or none, and says what to do `next`.
pub(super) fn write_project(
    folder: &Path,
    project: &[(&str, impl AsRef<[u8]>)],
    next: &str,
    format: Format,
) -> Result {
    let folder = if folder == Path::new(".") { Path::new("") } else { folder };
    let paths = Vec::from_iter(project.iter().map(|(name, _)| folder.join(name)));
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        let message = format!("{} already exists, so nothing was written", taken.display());
        return Err(Error::new(ErrorCode::IoFailed, message).into());
    }
    for parent in paths.iter().filter_map(|path| path.parent()) {
        fs::create_dir_all(parent).map_err(files::unwritable(parent))?;
    }
    let mut made = Vec::new();
    let written = paths.iter().zip(project).try_for_each(|(path, (_, content))| {
        let file = File::create_new(path).inspect(|_| made.push(path));
        file.and_then(|mut file| file.write_all(content.as_ref())).map_err(files::unwritable(path))
    });
    // Half a project would stand in the way of the next attempt.
    written.inspect_err(|_| made.iter().for_each(|path| _ = fs::remove_file(path)))?;
    let names = paths.iter().map(|path| path.display().to_string());
    match format {
        Format::Json => terminal::print_json(&value!({ "files": names.collect::<Value>() }))?,
        Format::Text => {
            let wrote: String = names.map(|name| format!("wrote {}\n", mask_line(&name))).collect();
            let place = if folder == "" { "" } else { ", in that folder" };
            terminal::print_text(&format!("{wrote}\nNext{place}:\n{next}"))?;
        }
    }
    Ok(Exit::Success)
}
