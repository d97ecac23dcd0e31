//! The top-level modules of a crate stand in one order: none uses, however indirectly, one that uses it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::PathBuf;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use walkdir::WalkDir;

use crate::floors::{crates, in_workspace};

/// The crates in which no module uses another. In any other, that would be a fault of this test.
const UNCONNECTED: [&str; 2] = ["fuzz", "stdlib"];

#[test]
fn no_modules_form_a_cycle() {
    let mut faults = String::new();
    for folder in crates() {
        let uses = uses(&files(&folder));
        let is_seen = !uses.is_empty() || UNCONNECTED.contains(&folder.as_str());
        assert!(is_seen, "no module of {folder} was seen to use another");
        if let Some(cycle) = cycle(&uses) {
            faults += &format!("{folder}: {}\n", cycle.join(" uses "));
        }
    }
    assert!(faults.is_empty(), "\n{faults}");
}

#[test]
fn a_cycle_is_found_however_it_is_written() {
    let cycle_with = |file: &str, text: &str| {
        let files = [
            ("lib.rs", "mod a; mod b; mod c; pub use a::{Thing, inner::Other as Renamed};"),
            ("a.rs", "use crate::b::B; #[macro_export] macro_rules! shout { () => {} }"),
            ("b/mod.rs", "use super::c;"),
            (file, text),
        ];
        let files = files.map(|(file, text)| (PathBuf::from(file), text.to_owned()));
        cycle(&uses(&files)).map(|cycle| cycle.join(" "))
    };
    for (file, text) in [
        ("c.rs", "use crate::a::Thing;"),
        ("c.rs", "use crate::{c::C, a::{self, Thing}};"),
        ("c.rs", "use crate::Thing;"),
        ("c.rs", "use crate::Renamed;"),
        ("c.rs", "use crate::shout;"),
        ("c.rs", "fn f() { vec![super::a::g()]; }"),
        ("c.rs", "mod inner { use super::super::a; }"),
        ("c/inner.rs", "use super::super::a;"),
    ] {
        assert_eq!(cycle_with(file, text).as_deref(), Some("a b c a"), "{file}: {text}");
    }
    for (file, text) in [
        ("c.rs", "/// See [`crate::a`].\nconst C: &str = \"crate::a\";"),
        ("c.rs", "#[cfg(test)] mod tests { use crate::a; }"),
        ("c/inner.rs", "use super::a;"),
    ] {
        assert_eq!(cycle_with(file, text), None, "{file}: {text}");
    }
}

/// For each module, the others that it names.
type Uses = BTreeMap<String, BTreeSet<String>>;

/// The text of each file under a crate's `src`.
fn files(folder: &str) -> Vec<(PathBuf, String)> {
    let src = in_workspace(folder).join("src");
    let paths = WalkDir::new(&src).into_iter().map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .map(|path| (path.strip_prefix(&src).unwrap().to_owned(), fs::read_to_string(&path).unwrap()))
        .collect()
}

fn uses(files: &[(PathBuf, String)]) -> Uses {
    // For each name at the crate's root, the module that it comes from.
    let mut homes = BTreeMap::new();
    let (mut imports, mut mentions) = (Vec::new(), Vec::new());
    for (file, text) in files {
        let tokens = list(text.parse().unwrap());
        let stem = file.with_extension("");
        let place: Vec<&str> =
            stem.iter().filter_map(|part| part.to_str()).filter(|part| *part != "mod").collect();
        match place[..] {
            ["lib" | "main"] => imports.extend(after("use", &tokens).flat_map(paths)),
            [] | ["bin", ..] => {}
            [module, ..] => {
                let exported = after("macro_rules", &tokens).filter(|_| text.contains("#[macro_export]"));
                homes.extend(exported.map(|rest| (rest[1].to_string(), module.to_owned())));
                homes.insert(module.to_owned(), module.to_owned());
                mentions.extend(
                    root_names(&tokens, place.len()).into_iter().map(|name| (module.to_owned(), name)),
                );
            }
        }
    }
    for path in imports {
        let first = path.iter().find(|part| !matches!(part.as_str(), "crate" | "self")).unwrap();
        if let Some(home) = homes.get(first).cloned() {
            let name = path.last().unwrap();
            assert_ne!(name, "*", "a glob hides which names come from `{home}`");
            homes.entry(name.clone()).or_insert(home);
        }
    }
    let mut uses = Uses::new();
    for (user, name) in mentions {
        assert_ne!(name, "*", "a glob hides which modules `{user}` uses");
        if let Some(home) = homes.get(&name).filter(|home| **home != user) {
            uses.entry(user).or_default().insert(home.clone());
        }
    }
    uses
}

/// The names at the crate's root that code mentions from `depth` modules down, less its `mod tests`.
fn root_names(tokens: &[TokenTree], depth: usize) -> Vec<String> {
    let mut names = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let before = |steps| index.checked_sub(steps).map(|at| tokens[at].to_string()).unwrap_or_default();
        match token {
            TokenTree::Group(group) => {
                let is_module = index >= 2 && is_word(&tokens[index - 2], "mod");
                if !(is_module && before(1) == "tests") {
                    names.extend(root_names(&list(group.stream()), depth + usize::from(is_module)));
                }
            }
            TokenTree::Ident(word) if word == "crate" || word == "super" => {
                let (word, steps) = if word == "crate" { ("crate", 1) } else { ("super", depth) };
                let from_root = |path: Vec<String>| {
                    path.get(steps).filter(|_| path[..steps].iter().all(|part| part == word)).cloned()
                };
                names.extend(paths(&tokens[index..]).into_iter().filter_map(from_root));
            }
            _ => {}
        }
    }
    names
}

/// The paths that `tokens` start with, such as the two of `a::{b, c as d}`. A new name counts as one more part.
fn paths(tokens: &[TokenTree]) -> Vec<Vec<String>> {
    match tokens {
        [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::Brace => {
            list(group.stream()).split(|token| is_mark(token, ',')).flat_map(paths).collect()
        }
        [word, first, second, rest @ ..] if is_mark(first, ':') && is_mark(second, ':') => {
            paths(rest).into_iter().map(|rest| [vec![word.to_string()], rest].concat()).collect()
        }
        [word, keyword, name, ..] if is_word(keyword, "as") => vec![vec![word.to_string(), name.to_string()]],
        [word, ..] => vec![vec![word.to_string()]],
        [] => Vec::new(),
    }
}

/// What follows each use of `word`.
fn after<'t>(word: &'t str, tokens: &'t [TokenTree]) -> impl Iterator<Item = &'t [TokenTree]> {
    (0..tokens.len()).filter(move |index| is_word(&tokens[*index], word)).map(|index| &tokens[index + 1..])
}

fn list(tokens: TokenStream) -> Vec<TokenTree> {
    tokens.into_iter().collect()
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

/// A shortest cycle, with its first module again at the end.
fn cycle(uses: &Uses) -> Option<Vec<&str>> {
    let from = |start| {
        let (mut trails, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
        while let Some(trail) = trails.pop_front() {
            for next in uses.get(*trail.last()?).into_iter().flatten().filter(|next| seen.insert(*next)) {
                let trail = [&trail[..], &[next.as_str()]].concat();
                if next == start {
                    return Some(trail);
                }
                trails.push_back(trail);
            }
        }
        None
    };
    uses.keys().map(String::as_str).filter_map(from).min_by_key(Vec::len)
}
