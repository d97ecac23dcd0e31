//! A command of one binary that was given to the other.

use std::env;

use clap::error::{ContextKind, ContextValue, ErrorKind};

/// Names, so that neither binary has to hold the other's commands. Those that both have are left out.
const OWN_COMMANDS: [(&str, &str); 2] = [
    ("algalc", "test bounds types init vendor rule lsp"),
    (
        "algal",
        "digest explain dependencies envelope lock run chat call batch eval improve resume verify replay diagnose report \
         acp serve mcp \
         diff inspect process worker mailbox memory context demo pack unpack tool-def import-mcp store slot slots runs \
         manifests manifest app repair shepherd foundry doctor version",
    ),
];

/// Points to the right binary, where clap would suggest a command that only looks alike.
pub(crate) fn redirect(mut mistake: clap::Error) -> clap::Error {
    let Some(ContextValue::String(name)) = mistake.get(ContextKind::InvalidSubcommand) else {
        return mistake;
    };
    let is_first = env::args_os().nth(1).is_some_and(|first| first == name.as_str());
    let owner = OWN_COMMANDS.iter().find(|(_, names)| names.split(' ').any(|own| own == name));
    if let Some((binary, _)) = owner.filter(|_| is_first && mistake.kind() == ErrorKind::InvalidSubcommand) {
        let tip = format!("the command is `{binary} {name}`");
        mistake.remove(ContextKind::SuggestedSubcommand);
        mistake.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    mistake
}
