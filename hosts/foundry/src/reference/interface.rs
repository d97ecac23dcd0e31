//! How a case meets a program's interface.

use algal::contract::manifest::Interface;
use algal::{Arguments, Program, Result, Run, Text};

use super::closed::{Members, refusal, require};

pub(super) fn of(program: &Program) -> Result<&Interface> {
    program.manifest().interface().ok_or_else(|| refusal("the manifest declares no interface"))
}

/// The interface's name for an input, which source may also call by its own.
pub(super) fn input_name(program: &Program, name: &str) -> Result<String> {
    let inputs = &of(program)?.inputs;
    let in_source = || {
        let parameter = program.parameter(name).ok().filter(|_| program.has_source())?;
        inputs.iter().find(|(_, target)| *target == parameter.target)
    };
    let found = inputs.iter().find(|(declared, _)| declared == name).or_else(in_source);
    let unknown = || refusal(format_args!("`{name}` is no interface input; it has {}", listed(inputs)));
    Ok(found.ok_or_else(unknown)?.0.to_string())
}

pub(super) fn by_input_names(program: &Program, args: &Members) -> Result<Members> {
    let mut renamed = Members::new();
    for (name, value) in args {
        let input = input_name(program, name)?;
        let is_new = renamed.insert(input.clone(), value.clone()).is_none();
        require(is_new, format_args!("the input `{input}` is given under two names"))?;
    }
    Ok(renamed)
}

/// Of two names that lead to one port, the later wins.
pub(super) fn arguments(program: &Program, args: &Members) -> Result<Arguments> {
    let (inputs, mut arguments) = (&of(program)?.inputs, Arguments::default());
    for (name, value) in &by_input_names(program, args)? {
        let targets = inputs.iter().filter(|(declared, _)| declared == name.as_str());
        targets.for_each(|(_, target)| arguments.set(target, value.clone()));
    }
    // As in any run, only a manifest can do without an input.
    match arguments.missing(program).first().filter(|_| program.has_source()) {
        Some(lack) => Err(refusal(format_args!("there is no value for the parameter `{}`", lack.name))),
        None => Ok(arguments),
    }
}

pub(super) fn check_output(program: &Program, name: &str) -> Result<()> {
    let outputs = &of(program)?.outputs;
    let is_declared = outputs.iter().any(|(declared, _)| declared == name);
    require(is_declared, format_args!("`{name}` is no interface output; it has {}", listed(outputs)))
}

pub(super) fn check_expected(program: &Program, expect: &Members) -> Result<()> {
    expect.keys().try_for_each(|name| check_output(program, name))?;
    of(program)?.outputs.iter().try_for_each(|(name, _)| {
        require(expect.contains_key(name.as_str()), format_args!("`expect` lacks the output `{name}`"))
    })
}

/// Those that the run produced, however it ended.
pub(super) fn outputs(run: &Run) -> Members {
    run.interface_outputs().into_iter().map(|(name, value)| (name, value.clone())).collect()
}

fn listed<T>(ports: &[(Text, T)]) -> String {
    let names: Vec<_> = ports.iter().map(|(name, _)| format!("`{name}`")).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
