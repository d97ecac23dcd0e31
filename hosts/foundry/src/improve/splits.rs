//! Which cases a proposer learns from, which choose the winner, and which are held back to judge it.

use std::collections::{BTreeMap, BTreeSet};

use algal::{Error, ErrorCode, Result};

use crate::eval::{Case, HOLDOUT, TRAIN, VALIDATION};

pub(super) struct Splits {
    /// Each has one of the three splits.
    pub(super) cases: Vec<Case>,
}

impl Splits {
    /// A case with no split is for training, unless none has one. Then they are dealt out by the digests of their
    /// arguments, so that equal cases stay together.
    pub(super) fn assign(cases: &[Case]) -> Result<Splits> {
        let digests: BTreeSet<_> = cases.iter().map(|case| case.args.digest()).collect();
        let dealt: BTreeMap<_, _> =
            digests.into_iter().zip([TRAIN, VALIDATION, HOLDOUT, TRAIN].into_iter().cycle()).collect();
        let has_splits = cases.iter().any(|case| case.split.is_some());
        let refuse = |message: String| Error::new(ErrorCode::ParseFailed, message);
        let assign = |case: &Case| {
            let split = match case.split.as_deref() {
                None if !has_splits => dealt[&case.args.digest()],
                None | Some(TRAIN | "training") => TRAIN,
                Some(VALIDATION | "val" | "dev") => VALIDATION,
                Some(HOLDOUT | "test") => HOLDOUT,
                Some(other) => {
                    return Err(refuse(format!(
                        "case `{}`: the split is `{other:.40}`, and must be `{TRAIN}`, `{VALIDATION}` or `{HOLDOUT}`",
                        case.id
                    )));
                }
            };
            Ok(Case { split: Some(split.into()), ..case.clone() })
        };
        let splits = Splits { cases: cases.iter().map(assign).collect::<Result<_>>()? };
        match [TRAIN, VALIDATION, HOLDOUT].into_iter().find(|split| splits.of(split).next().is_none()) {
            Some(split) => Err(refuse(format!(
                "no case has the split `{split}`; a search needs `{TRAIN}`, `{VALIDATION}` and `{HOLDOUT}` cases"
            ))),
            None => Ok(splits),
        }
    }

    pub(super) fn of(&self, split: &str) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(move |case| case.is_in(split))
    }

    /// Those that every candidate may meet.
    pub(super) fn open(&self) -> Vec<&Case> {
        self.of(TRAIN).chain(self.of(VALIDATION)).collect()
    }

    pub(super) fn holdout(&self) -> Vec<&Case> {
        self.of(HOLDOUT).collect()
    }

    /// The training cases that a proposer may see: not those that give away another split's case.
    pub(super) fn showable(&self) -> Vec<&Case> {
        let hidden: BTreeSet<_> =
            self.of(VALIDATION).chain(self.of(HOLDOUT)).map(|case| case.args.digest()).collect();
        self.of(TRAIN).filter(|case| !hidden.contains(&case.args.digest())).collect()
    }
}
