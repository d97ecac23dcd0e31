//! The most that a program can cost at a project's prices, by the arithmetic with which a run reserves money.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use algal_contract::money::{Money, MostTokens, Price, REPLY_TOKENS};
use algal_contract::{Map, Value};

use super::Path;
use crate::db::{Db, File};
use crate::hir::{self, BudgetKey};
use crate::imports;
use crate::lower::{self, Body, Cell, Plan, Target};
use crate::types::Declared;

/// What each executor with a price charges, by route. Requests with no route are under `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rates(pub BTreeMap<Option<String>, Rate>);

/// What bears on the cost of one executor's requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    /// For a million tokens.
    pub price: Price,
    /// The limit on a reply that it sends with every request.
    pub reply_tokens: Option<u64>,
    /// The most that its model can read.
    pub context_tokens: Option<u64>,
}

/// The most that something can cost, with every request at its limits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MostCost {
    /// For the requests that have a price.
    pub money: Money,
    /// The routes that it uses and that have none. `default` stands for the requests with no route.
    pub unpriced: BTreeSet<String>,
    /// Whether an executor sends no limit on its replies, so that `max_output_bytes` had to stand for one.
    pub assumes_short_replies: bool,
    /// Whether an image or a PDF may fill a context of unknown size, so that a million tokens had to stand for that.
    pub assumes_full_context: bool,
}

/// Prices cells for one root program, whose byte limits hold for all of its children. Amounts are in billionths.
pub struct Pricer<'a> {
    db: &'a dyn Db,
    rates: &'a Rates,
    context_bytes: u64,
    output_bytes: u64,
    has_images: bool,
    files: RefCell<HashMap<File, u64>>,
    /// What the cells so far have shown, apart from an amount.
    remarks: RefCell<MostCost>,
}

impl<'a> Pricer<'a> {
    pub fn new(db: &'a dyn Db, root: File, rates: &'a Rates) -> Pricer<'a> {
        let program = hir::module(db, root).program.as_ref();
        let limit = |key| program.map_or(0, |program| program.budget.get(key));
        let mut files = imports::walk(db, root).visits.iter().map(|visit| hir::module(db, visit.file));
        let gives_image =
            |tool: &hir::Tool| tool.interface.as_ref().is_some_and(|it| it.result.holds_image());
        let given = program
            .iter()
            .flat_map(|it| &it.parameters)
            .map(|it| &it.annotation.ty)
            .any(Declared::holds_image);
        Pricer {
            db,
            rates,
            context_bytes: limit(BudgetKey::ContextBytes),
            output_bytes: limit(BudgetKey::OutputBytes),
            has_images: given || files.any(|module| module.tools.iter().any(gives_image)),
            files: RefCell::default(),
            remarks: RefCell::default(),
        }
    }

    /// The dearest path through those cells of the plan that `count`.
    pub fn most(self, plan: &Plan, counts: impl Fn(&Cell) -> bool) -> MostCost {
        let amounts: Vec<_> =
            plan.cells.iter().map(|cell| if counts(cell) { self.cell(cell) } else { 0 }).collect();
        MostCost {
            money: Money::from_nanos(Path::dearest_sum(plan, &amounts).total),
            ..self.remarks.into_inner()
        }
    }

    /// What each cell adds to its program.
    pub(crate) fn cells(&self, plan: &Plan) -> Vec<u64> {
        plan.cells.iter().map(|cell| self.cell(cell)).collect()
    }

    fn plan(&self, plan: &Plan) -> u64 {
        Path::dearest_sum(plan, &self.cells(plan)).total
    }

    fn file(&self, file: File) -> u64 {
        let known = self.files.borrow().get(&file).copied();
        let amount = known.unwrap_or_else(|| self.plan(&lower::lower(self.db, file).plan));
        self.files.borrow_mut().insert(file, amount);
        amount
    }

    fn cell(&self, cell: &Cell) -> u64 {
        match &cell.body {
            Body::Model { members, attempts } => self.request(members, *attempts).nanos(),
            Body::Child { target: Target::File(file), times } => {
                self.file(*file).saturating_mul(times.most())
            }
            Body::Child { target: Target::Generated(plan), times } => {
                self.plan(plan).saturating_mul(times.most())
            }
            Body::Child { target: Target::Unknown, .. }
            | Body::Input(_)
            | Body::Expr { .. }
            | Body::Tool { .. }
            | Body::Constant(_)
            | Body::Query => 0,
        }
    }

    fn request(&self, members: &Map, attempts: u64) -> Money {
        if members.get("kind").and_then(Value::as_str) == Some("gate") {
            return Money::ZERO;
        }
        let route = members.get("route").and_then(|route| route.get("preset")?.as_str()).map(String::from);
        let mut remarks = self.remarks.borrow_mut();
        let Some(Rate { price, reply_tokens, context_tokens }) = self.rates.0.get(&route) else {
            remarks.unpriced.insert(route.unwrap_or_else(|| "default".into()));
            return Money::ZERO;
        };
        remarks.assumes_short_replies |= reply_tokens.is_none() && price.output > Money::ZERO;
        remarks.assumes_full_context |= self.has_images && context_tokens.is_none() && !price.is_free();
        let written = reply_tokens.unwrap_or(self.output_bytes.max(REPLY_TOKENS));
        // The form of the answer is sent as a schema, and in words too.
        let bytes = self.context_bytes + 2 * Value::from(members).size() as u64;
        let first = MostTokens::read(bytes, 0, self.has_images);
        // A further attempt shows the model its last answer, and a fault that may quote that.
        let read = |attempt| if attempt == 0 { first } else { first + 2 * written };
        (0..attempts)
            .map(|attempt| price.most(read(attempt).min(context_tokens.unwrap_or(u64::MAX)), written))
            .sum()
    }
}

/// That of a run of `file`. `None` if no executor has a price.
pub fn most_cost(db: &dyn Db, file: File, rates: &Rates) -> Option<MostCost> {
    (!rates.0.is_empty()).then(|| Pricer::new(db, file, rates).most(&lower::lower(db, file).plan, |_| true))
}

impl MostCost {
    /// The amount, if it leaves nothing out.
    pub fn whole(&self) -> Option<Money> {
        self.unpriced.is_empty().then_some(self.money)
    }

    /// "the route `small`", or "the routes `default`, `small`".
    pub(crate) fn unpriced_in_words(&self) -> String {
        let names: Vec<_> = self.unpriced.iter().map(|name| format!("`{name}`")).collect();
        format!("the route{} {}", if names.len() == 1 { "" } else { "s" }, names.join(", "))
    }

    /// What the amount leaves out or assumes, in a sentence each.
    pub fn caveats(&self) -> Vec<String> {
        let caveats = [
            (!self.unpriced.is_empty(), &*format!("This leaves out {}, with no `price`.", self.unpriced_in_words())),
            (
                self.assumes_short_replies,
                "With no `max_tokens`, a reply is taken to have a token for each byte of `max_output_bytes`.",
            ),
            (
                self.assumes_full_context,
                "With no `context_tokens`, images and PDFs are taken to fill a million tokens in each request.",
            ),
        ]
        .map(|(applies, caveat)| applies.then(|| caveat.to_owned()));
        caveats.into_iter().flatten().collect()
    }
}
