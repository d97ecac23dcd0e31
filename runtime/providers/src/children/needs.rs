//! The files that a Unix shell command plainly starts with. Where it is not plain, nothing is claimed.

/// The next word after one of these is a file of code.
const INTERPRETERS: [&str; 8] = [".", "bash", "dash", "node", "perl", "ruby", "sh", "zsh"];

pub(super) struct Needed {
    /// A script that changes nothing, and fails if the file is not there.
    pub(super) search: String,
    pub(super) complaint: String,
}

pub(super) fn of(script: &str) -> Vec<Needed> {
    // It may provide for a program that is missing, define its own, or look elsewhere.
    if ["||", "()", "( )", "PATH="].iter().any(|mark| script.contains(mark)) {
        return Vec::new();
    }
    let first_command = script.split([';', '&', '|', '\n']).next().unwrap_or_default();
    let is_prefix = |word: &&str| {
        ["exec", "env"].contains(word) || (word.contains('=') && is_plain(&word.replace('=', "")))
    };
    let mut words = first_command.split_whitespace().skip_while(is_prefix).take_while(|word| is_plain(word));
    let Some(program) = words.next() else { return Vec::new() };
    let mut needs = vec![Needed {
        search: format!(r#"set -- {program}; case $1 in */*) test -x "$1";; *) command -v -- "$1";; esac"#),
        complaint: format!("the shell finds no program `{program}` that it can run"),
    }];
    let name = program.rsplit('/').next().unwrap_or(program);
    let is_interpreter = INTERPRETERS.contains(&name) || name.starts_with("python");
    let is_file = |word: &&str| word.rsplit('/').next().is_some_and(|name| name.contains('.'));
    needs.extend(words.next().filter(|_| is_interpreter).filter(is_file).map(|file| Needed {
        search: format!("test -e {file} || command -v -- {file}"),
        complaint: format!("there is no file `{file}` for `{program}` to run"),
    }));
    needs
}

/// Whether a shell can expand it with no effect, and it is a whole word that is no option.
fn is_plain(word: &str) -> bool {
    let bare = ['"', '\''].into_iter().find_map(|quote| word.strip_prefix(quote)?.strip_suffix(quote));
    let bare = bare.unwrap_or(word);
    !bare.is_empty()
        && !bare.starts_with('-')
        && bare.chars().all(|it| it.is_alphanumeric() || "./_-~$".contains(it))
}
