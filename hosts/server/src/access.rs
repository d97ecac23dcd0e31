//! Tokens, and what each may do.

use std::ffi::OsString;

use algal::process::{Attributed, Mailboxes};
use algal::{Digest, Error, ErrorCode, Value, value};
use subtle::ConstantTimeEq;

use crate::refusal::{Refusal, Result};

const VARIABLE: &str = "ALGAL_TOKEN";
/// What decisions call the holder of the token that has no name.
const OWNER: &str = "owner";
/// Where others can reach the server, a shorter token could be guessed.
const SHORTEST_SAFE: usize = 16;

/// The tokens that a server takes. Only their digests are kept.
#[derive(Debug, Default)]
pub struct Tokens {
    known: Vec<(Digest, Caller)>,
    /// The variable of one that could be guessed.
    weak: Option<String>,
}

/// The holder of a token. Each may read.
#[derive(Clone, Debug)]
pub(crate) struct Caller {
    pub(crate) name: String,
    pub(crate) may_run: bool,
    pub(crate) may_approve: bool,
}

impl Tokens {
    /// Reads `ALGAL_TOKEN`, `ALGAL_TOKEN_RUN_NAME` and `ALGAL_TOKEN_APPROVE_NAME` from among these variables.
    ///
    /// # Errors
    ///
    /// For another variable that begins so, a value that no header could carry, or one token under two names.
    pub fn from_variables(variables: impl Iterator<Item = (OsString, OsString)>) -> algal::Result<Tokens> {
        let mut tokens = Tokens::default();
        for (variable, token) in variables {
            let variable = variable.to_string_lossy();
            let Some(rest) = variable.strip_prefix(VARIABLE) else { continue };
            let refuse = |cause: &str| Error::new(ErrorCode::ParseFailed, format!("{variable} {cause}"));
            let caller = Caller::named_by(rest).ok_or_else(|| {
                refuse("names no right; use ALGAL_TOKEN, ALGAL_TOKEN_RUN_NAME or ALGAL_TOKEN_APPROVE_NAME")
            })?;
            // A file of settings may leave a line ending on it.
            let token = token.to_str().map(str::trim);
            let token = token.filter(|it| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_graphic()));
            let token =
                token.ok_or_else(|| refuse("must be letters, digits and signs of ASCII, with no space"))?;
            if token.len() < SHORTEST_SAFE {
                tokens.weak = Some(variable.to_string());
            }
            tokens.add(token, caller).map_err(|other| refuse(&format!("has the same token as `{other}`")))?;
        }
        Ok(tokens)
    }

    /// If there is none, makes one that may do everything, and gives it.
    pub fn make_if_none(&mut self) -> algal::Result<Option<String>> {
        if !self.known.is_empty() {
            return Ok(None);
        }
        let token = Mailboxes::random()?.hex().to_string();
        self.known.extend(Caller::named_by("").map(|owner| (Digest::of_bytes(token.as_bytes()), owner)));
        Ok(Some(token))
    }

    pub(crate) fn check_strong(&self) -> algal::Result<()> {
        let refuse = |variable| {
            let message =
                format!("{variable} must have {SHORTEST_SAFE} characters or more, except on loopback");
            Err(Error::new(ErrorCode::ParseFailed, message))
        };
        self.weak.as_ref().map_or(Ok(()), refuse)
    }

    pub(crate) fn holder(&self, token: &str) -> Option<&Caller> {
        let given = Digest::of_bytes(token.as_bytes());
        self.known.iter().find(|(known, _)| is_same_secret(&known.hex(), &given.hex())).map(|(_, it)| it)
    }

    /// One name may have both rights on one token. The error is the other name.
    fn add(&mut self, token: &str, caller: Caller) -> Result<(), String> {
        let digest = Digest::of_bytes(token.as_bytes());
        match self.known.iter_mut().find(|(known, _)| *known == digest) {
            Some((_, other)) if other.name != caller.name => return Err(other.name.clone()),
            Some((_, same)) => {
                same.may_run |= caller.may_run;
                same.may_approve |= caller.may_approve;
            }
            None => self.known.push((digest, caller)),
        }
        Ok(())
    }
}

/// The time that it takes says nothing of where they differ.
pub(crate) fn is_same_secret(known: &str, given: &str) -> bool {
    known.as_bytes().ct_eq(given.as_bytes()).into()
}

impl Caller {
    /// `rest` follows `ALGAL_TOKEN` in the variable's name.
    fn named_by(rest: &str) -> Option<Caller> {
        if rest.is_empty() {
            return Some(Caller { name: OWNER.into(), may_run: true, may_approve: true });
        }
        let rest = rest.to_lowercase();
        let (right, name) = rest.strip_prefix('_')?.split_once('_').filter(|(_, name)| !name.is_empty())?;
        let (may_run, may_approve) = (right == "run", right == "approve");
        (may_run || may_approve).then(|| Caller { name: name.into(), may_run, may_approve })
    }

    pub(crate) fn check_may_run(&self) -> Result<()> {
        self.check(self.may_run, "run programs")
    }

    pub(crate) fn check_may_approve(&self) -> Result<()> {
        self.check(self.may_approve, "decide, settle or change mail")
    }

    fn check(&self, may: bool, act: &str) -> Result<()> {
        may.then_some(())
            .ok_or_else(|| Refusal::forbidden(format!("the token of `{}` may not {act}", self.name)))
    }

    pub(crate) fn sign<T>(&self, what: T, note: Option<String>) -> Attributed<T> {
        Attributed { what, by: Some(self.name.clone()), note: note.filter(|it| !it.trim().is_empty()) }
    }

    pub(crate) fn to_value(&self, project: &str) -> Value {
        let rights = [("run", self.may_run), ("approve", self.may_approve)];
        let may: Value = rights.into_iter().filter(|(_, has)| *has).map(|(right, _)| right).collect();
        value!({ "name": &self.name, "may": may, "project": project })
    }
}
