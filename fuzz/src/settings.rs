//! The targets that take the files in which people set things up. Nothing that such a file names is started or reached.

use algal::{Host, Options, Program};
use algal_foundry::reference::{Config, Kind};

use crate::scratch::Scratch;

/// A mistake names the file, and what has none makes a host.
pub(crate) fn options(data: &[u8]) {
    let scratch = Scratch::new();
    scratch.write("algal.toml", data);
    match Options::read(scratch.0.path()).and_then(|options| Host::builder(options).build()) {
        Ok(host) => host.options().check().unwrap(),
        Err(error) => assert!(error.to_string().contains("algal.toml"), "{error}"),
    }
}

/// Files with a NUL between each two, and each one's name on its first line.
pub(crate) fn application(data: &[u8]) {
    let text = String::from_utf8_lossy(data).replace('\u{feff}', "");
    let files = text.split('\0').filter_map(|file| file.split_once('\n'));
    let files: Vec<(String, String)> = files.map(|(name, text)| (name.into(), text.into())).collect();
    for found in algal_application::check(files.clone()) {
        let named = files.iter().find(|(name, _)| **name == *found.location.source);
        let range = std::ops::Range::<usize>::from(found.location.range);
        assert!(named.is_none_or(|(_, text)| text.get(range).is_some()), "{found:?}");
    }
}

pub(crate) fn foundry(data: &[u8]) {
    let scratch = Scratch::new();
    let (path, host) = (scratch.write("foundry.json", data), crate::scratch::host("").build().unwrap());
    let source = "program p(ticket: text) -> text { budget { max_agent_calls: 0 } return ticket }";
    let candidate: Program = crate::scratch::program(&host, source);
    for kind in [Kind::Foundry, Kind::Search] {
        if let Err(error) = Config::read(&path, kind, |_| Ok(candidate.clone())) {
            assert!(error.to_string().contains("foundry.json"), "{error}");
        }
    }
}
