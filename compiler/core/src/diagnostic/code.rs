//! The stable names of diagnostics.

use std::fmt;

use algal_datalog::ProblemKind;
use algal_syntax::ErrorKind;

/// What starts a comment that allows lints.
pub const ALLOW_MARKER: &str = "algal:";

/// What becomes of a lint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// It is not reported.
    Allow,
    /// It is a warning.
    Warn,
    /// It is an error.
    Deny,
}

macro_rules! codes {
    ($($variant:ident = $name:literal: $summary:literal,)*) => {
        /// A kind of problem. Its name never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $summary] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            /// The name that people see.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }

            /// What it means, in one line.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Code::$variant => $summary,)*
                }
            }
        }
    };
}

codes! {
    UnreadableFile = "unreadable-file": "A file is missing, too large, not UTF-8 or behind a symbolic link.",
    ImportPath = "import-path": "An import path is malformed or leaves the source root.",
    ImportCycle = "import-cycle": "Files import each other in a ring.",
    ProjectLimit = "project-limit": "A project has too many files, or too long a chain of imports.",
    UnknownCharacter = "unknown-character": "A character is not part of the language.",
    Unclosed = "unclosed": "A string, comment or bracket is never closed.",
    InvalidString = "invalid-string": "A string has a bad escape or a raw control character.",
    InvalidNumber = "invalid-number": "A number is too large or has leading zeros.",
    MissingSyntax = "missing-syntax": "Something that the grammar requires is absent.",
    UnexpectedSyntax = "unexpected-syntax": "Text has no place in the grammar.",
    Misplaced = "misplaced": "A declaration or statement is out of order.",
    SourceLimit = "source-limit": "A file holds more of something than the language allows.",
    InvalidName = "invalid-name": "A name is reserved, too long or of the wrong form.",
    DuplicateName = "duplicate-name": "One name is given to two things.",
    UnknownName = "unknown-name": "No parameter or earlier binding has this name.",
    UnknownType = "unknown-type": "No type, record or union has this name.",
    UnknownField = "unknown-field": "A value or record has no such field.",
    UnknownLabel = "unknown-label": "A choice has no such label.",
    UnknownProgram = "unknown-program": "A call names something that is not imported.",
    UnknownParameter = "unknown-parameter": "An argument names no parameter of the program it is passed to.",
    MissingArgument = "missing-argument": "A call leaves a parameter without a value.",
    MissingField = "missing-field": "A record lacks a field that its type requires.",
    MissingArm = "missing-arm": "A `match` has no arm for one of its labels.",
    TypeMismatch = "type-mismatch": "A value cannot be of the type that its place needs.",
    InvalidType = "invalid-type": "A type is empty, contradictory or too large.",
    InvalidDecision = "invalid-decision": "A decision's question or labels are empty or too long.",
    InvalidBudget = "invalid-budget": "A budget or bound is unknown, absent or out of range.",
    MisplacedEffect = "misplaced-effect": "An effect stands inside an expression.",
    TooManyCalls = "too-many-calls": "A program can make more model calls than `max_agent_calls` allows.",
    TooDeep = "too-deep": "Calls nest deeper than `max_depth` allows.",
    ExpressionTooLarge = "expression-too-large": "An expression does not fit in one cell.",
    TooManyCells = "too-many-cells": "A program needs more cells or edges than a manifest can hold.",
    ExpansionTooLarge = "expansion-too-large": "A program is too large once every call counts as a copy.",
    InvalidManifest = "invalid-manifest": "The compiled manifest breaks a rule of the manifest format.",
    ConstrainedText = "constrained-text": "Strict mode: the reference compiler cannot read text that has bounds or a format.",
    Extension = "extension": "Strict mode: the reference compiler does not have this form.",
    UnknownFunction = "unknown-function": "No function has this name.",
    ArgumentCount = "argument-count": "A function is given too few or too many arguments.",
    InvalidTool = "invalid-tool": "A tool is declared wrongly, or in two ways.",
    MisusedCapability = "misused-capability": "A capability is used as anything but a parameter or a bare argument.",
    UnknownTarget = "unknown-target": "A test names something that is no effect or tool of the program.",
    InvalidConstant = "invalid-constant": "A default, a pattern or a test's data is not a usable constant.",
    UnknownImport = "unknown-import": "An import names something that its file does not declare.",
    Recursion = "recursion": "A function calls itself, or a type holds itself.",
    NoProgram = "no-program": "A file of declarations is run or imported as a program.",
    UnsafeVariable = "unsafe-variable": "A variable in a rule's head is not in its body.",
    WrongArity = "wrong-arity": "A relation is used with two different numbers of terms.",
    UnsupportedLogic = "unsupported-logic": "A rule has negation, a comparison, arithmetic or alternatives.",
    FactInRules = "fact-in-rules": "A file of rules states a fact.",
    QueryCount = "query-count": "A file of rules has no query, or more than one.",
    InvalidApplication = "invalid-application": "An `application.toml` does not fit the files that it names.",
    OverCeiling = "over-ceiling": "A program's worst case is above a ceiling that the project sets.",
    BoundRose = "bound-rose": "A program's worst case is above the one in the baseline.",
    BudgetAlwaysSpent = "budget-always-spent": "Every run needs more steps or work than the budget allows.",
    StepsMayRunOut = "steps-may-run-out": "Some runs need more steps than `max_steps` allows.",
    WorkMayRunOut = "work-may-run-out": "With the largest values, a run needs more work than `max_work` allows.",
    LooseBudget = "loose-budget": "`max_agent_calls` is higher than any run needs.",
    UnusedBinding = "unused-binding": "A binding is never used.",
    UnusedEffect = "unused-effect": "A binding pays for a model call and is never used.",
    UnusedImport = "unused-import": "An import is never used.",
    UnusedParameter = "unused-parameter": "A parameter is never used.",
    UnusedRecord = "unused-record": "A record or a union is never used.",
    UnusedTool = "unused-tool": "A tool is never called.",
    ListTooLong = "list-too-long": "A literal list has more items than `max_items` allows.",
    DivisionByZero = "division-by-zero": "A divisor is zero.",
    ConstantCondition = "constant-condition": "A condition comes out the same in every run.",
    UnknownLint = "unknown-lint": "An `allow` comment names no lint.",
    RoundedNumber = "rounded-number": "A whole number has more digits than a number can hold.",
    UnusedFunction = "unused-function": "A function is never called.",
    PossibleNull = "possible-null": "A value that may be null stands where a value is needed.",
    WiderRecord = "wider-record": "A record with more fields is given as a `closed` one.",
    ImpossibleComparison = "impossible-comparison": "Two values are compared that can never be equal.",
    IgnoredApproval = "ignored-approval": "A write follows an `approve`, and happens whatever the answer is.",
    MayNotFit = "may-not-fit": "A value is of the right kind, and may still be outside its type's bounds.",
    AbsentAsNull = "absent-as-null": "A copy of an absent `json?` field is null, as it is for the reference.",
    LoneVariable = "lone-variable": "A variable is used only once in its rule.",
    UnusedRule = "unused-rule": "The query does not depend on a rule.",
}

impl Code {
    /// The code with this name.
    pub fn parse(name: &str) -> Option<Code> {
        Code::ALL.iter().copied().find(|code| code.as_str() == name)
    }

    /// Whether it is a lint: a remark on a program that compiles, whose level a project can set.
    pub fn is_lint(self) -> bool {
        // The lints are declared last.
        self >= Code::BudgetAlwaysSpent
    }

    /// Whether it is a lint, or an error that is only a lint where the reference compiler does not see it.
    pub fn can_be_allowed(self) -> bool {
        self.is_lint() || matches!(self, Code::TypeMismatch | Code::UnknownField | Code::MissingField)
    }

    /// Whether, as a lint, it is about a program that would fail or give a wrong result.
    pub fn stops_a_run(self) -> bool {
        use Code::{IgnoredApproval, ImpossibleComparison, PossibleNull, RoundedNumber, WiderRecord};
        matches!(self, RoundedNumber | PossibleNull | WiderRecord | ImpossibleComparison | IgnoredApproval)
            || (self.can_be_allowed() && !self.is_lint())
    }

    /// Its level when nothing sets one.
    pub fn default_level(self) -> Level {
        if self == Code::WorkMayRunOut {
            // Eight plain `generate`s would trip it.
            Level::Allow
        } else if self.is_lint() && !self.stops_a_run() {
            Level::Warn
        } else {
            Level::Deny
        }
    }

    pub(crate) fn of_syntax(kind: ErrorKind) -> Code {
        match kind {
            ErrorKind::UnknownCharacter => Code::UnknownCharacter,
            ErrorKind::Unclosed => Code::Unclosed,
            ErrorKind::InvalidString => Code::InvalidString,
            ErrorKind::InvalidNumber => Code::InvalidNumber,
            ErrorKind::InvalidName => Code::InvalidName,
            ErrorKind::Expected => Code::MissingSyntax,
            ErrorKind::Unexpected => Code::UnexpectedSyntax,
            ErrorKind::Misplaced => Code::Misplaced,
            ErrorKind::Limit => Code::SourceLimit,
        }
    }

    pub(crate) fn of_rules(kind: ProblemKind) -> Code {
        match kind {
            ProblemKind::UnknownCharacter => Code::UnknownCharacter,
            ProblemKind::Unclosed => Code::Unclosed,
            ProblemKind::InvalidString => Code::InvalidString,
            ProblemKind::InvalidNumber => Code::InvalidNumber,
            ProblemKind::InvalidName => Code::InvalidName,
            ProblemKind::DuplicateName => Code::DuplicateName,
            ProblemKind::Expected => Code::MissingSyntax,
            ProblemKind::Unexpected => Code::UnexpectedSyntax,
            ProblemKind::Limit => Code::SourceLimit,
            ProblemKind::UnsafeVariable => Code::UnsafeVariable,
            ProblemKind::WrongArity => Code::WrongArity,
            ProblemKind::Unsupported => Code::UnsupportedLogic,
            ProblemKind::Fact => Code::FactInRules,
            ProblemKind::QueryCount => Code::QueryCount,
            ProblemKind::LoneVariable => Code::LoneVariable,
            ProblemKind::UnusedRule => Code::UnusedRule,
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}
