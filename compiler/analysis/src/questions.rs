//! The entry point: every question, as a method of the compiler.

use algal_compiler::{Bounds, Compiler, MostCost, Rates};
use algal_contract::guide::Guide;
use algal_contract::{Receipt, Result, Text};
use text_size::{TextRange, TextSize};

use crate::semantics::typing::Typing;
use crate::semantics::{self, Description, ImportPath, Names, Note, Outline};
use crate::trace::{self, Asker, Diagnosis, Located, Spot};

/// What a [`Compiler`] can be asked about its files, and about runs of them.
pub trait Questions {
    /// The notes of the file `key` and where each belongs, in source order.
    fn notes(&self, key: &str) -> Vec<(TextSize, Note)>;

    /// The name of the program in the file `key`, its worst case and its budget.
    fn budget_use(&self, key: &str) -> Option<(TextRange, Bounds, Bounds)>;

    /// The most that the effects in `range` of the file `key` can cost, or with none its program.
    fn most_cost_of(&self, key: &str, range: Option<TextRange>, rates: &Rates) -> Option<MostCost>;

    /// Describes the name or keyword at `offset` of the file `key`.
    fn describe(&self, key: &str, offset: TextSize) -> Option<Description>;

    /// The syntax tree of the file `key`.
    fn syntax(&self, key: &str) -> Option<&algal_syntax::Parse>;

    /// The names in the file `key`.
    fn names(&self, key: &str) -> Option<&Names>;

    /// The names in several files together.
    fn names_across(&self, keys: &[Text]) -> Names;

    /// `key`, and the keys of all that it imports, directly or not.
    fn imported_keys(&self, key: &str) -> Vec<Text>;

    /// The well-formed import paths of the file `key`, in order.
    fn import_paths(&self, key: &str) -> Vec<ImportPath>;

    /// The child run at `invocation` in a run of the file `entry`, which must compile. The root's path is empty.
    fn outline(&self, entry: &str, invocation: &str) -> Option<Outline>;

    /// The types of the file `key`. Nothing is worked out until it is asked for.
    fn typing(&self, key: &str) -> Option<Typing<'_>>;

    /// What asks at `path` in a run of the file `entry`, which must compile.
    fn asker(&self, entry: &str, path: &str) -> Option<Asker>;

    /// How to put the request of the cell at `path` to a model, if that is a `generate` or a `decide`.
    fn guide(&self, entry: &str, path: &str) -> Option<Guide>;

    /// The arms and effects of the file `entry`, which must compile, and of all that it calls, each with whether
    /// one of these runs of `entry` reached it. Those of one file are in the order of its text.
    fn coverage(&self, entry: &str, receipts: &[Receipt]) -> Vec<Spot>;

    /// Explains a run of the file `entry` from its receipt. Pure expressions are evaluated again on the
    /// recorded values; the run is not replayed, so this does not show that the receipt is faithful.
    ///
    /// # Errors
    ///
    /// `DIGEST_MISMATCH` if the receipt has been changed or is of another program, and `PARSE_FAILED` if the
    /// file does not compile.
    fn diagnose(&self, entry: &str, receipt: &Receipt) -> Result<Diagnosis>;

    /// Finds the cell that `path` names in a run of the file `entry`, which must compile.
    /// A path that names no cell of this program gives `None`, never a place nearby.
    fn locate(&self, entry: &str, path: &str) -> Option<Located>;
}

impl Questions for Compiler {
    fn notes(&self, key: &str) -> Vec<(TextSize, Note)> {
        semantics::notes(self, key)
    }

    fn budget_use(&self, key: &str) -> Option<(TextRange, Bounds, Bounds)> {
        semantics::budget_use(self, key)
    }

    fn most_cost_of(&self, key: &str, range: Option<TextRange>, rates: &Rates) -> Option<MostCost> {
        semantics::most_cost(self, key, range, rates)
    }

    fn describe(&self, key: &str, offset: TextSize) -> Option<Description> {
        semantics::describe(self, key, offset)
    }

    fn syntax(&self, key: &str) -> Option<&algal_syntax::Parse> {
        semantics::syntax(self, key)
    }

    fn names(&self, key: &str) -> Option<&Names> {
        semantics::names(self, key)
    }

    fn names_across(&self, keys: &[Text]) -> Names {
        semantics::names_across(self, keys)
    }

    fn imported_keys(&self, key: &str) -> Vec<Text> {
        semantics::imported_keys(self, key)
    }

    fn import_paths(&self, key: &str) -> Vec<ImportPath> {
        semantics::import_paths(self, key)
    }

    fn outline(&self, entry: &str, invocation: &str) -> Option<Outline> {
        semantics::outline(self, entry, invocation)
    }

    fn typing(&self, key: &str) -> Option<Typing<'_>> {
        semantics::typing(self, key)
    }

    fn asker(&self, entry: &str, path: &str) -> Option<Asker> {
        trace::asker(self, entry, path)
    }

    fn guide(&self, entry: &str, path: &str) -> Option<Guide> {
        trace::guide(self, entry, path)
    }

    fn coverage(&self, entry: &str, receipts: &[Receipt]) -> Vec<Spot> {
        trace::coverage(self, entry, receipts)
    }

    fn diagnose(&self, entry: &str, receipt: &Receipt) -> Result<Diagnosis> {
        trace::diagnose(self, entry, receipt)
    }

    fn locate(&self, entry: &str, path: &str) -> Option<Located> {
        trace::locate(self, entry, path)
    }
}
