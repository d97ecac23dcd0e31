//! A head that moves only from where its writer expects it, once for each operation key.

use std::time::Duration;

use algal_contract::{Digest, Error, ErrorCode, Result, Value};
use algal_runtime::Shelf;
use rusqlite::params;

use crate::transaction::fault;
use crate::{Address, Database, Lease, Tx};

/// The head of some history of immutable objects. Any number of programs may race to move it.
#[derive(Clone, Debug)]
pub struct Chain {
    store: Database,
    name: String,
}

/// Who asks for a move, and from where.
#[derive(Clone, Copy, Debug)]
pub struct Ticket<'a> {
    /// No two moves of a chain have the same.
    pub key: &'a str,
    /// The digest of what was asked for under that key.
    pub input: Digest,
    /// `None` for the first move.
    pub expected: Option<Digest>,
}

/// All that one move makes durable.
#[derive(Clone, Copy, Debug)]
pub struct Link<'a> {
    /// The new head.
    pub head: Digest,
    /// The objects that it needs and the store may lack. They are kept for good.
    pub objects: &'a [(Shelf, Value)],
    /// The processes that must not be pruned until the next move.
    pub awaited: &'a [&'a str],
}

/// What came of asking for a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advance {
    /// The head has moved.
    Made,
    /// The same was asked for before, and led to this head.
    Repeated(Digest),
    /// The key has been used for another input.
    KeyTaken,
    /// The head is this one, and not the one that was expected.
    Stale(Option<Digest>),
}

impl Database {
    /// The chain of this name, which must be fit to name a file. It has no head at first.
    pub fn chain(&self, name: &str) -> Chain {
        Chain { store: self.clone(), name: name.into() }
    }

    /// The processes that some chain waits for.
    #[doc(hidden)]
    pub fn awaited(&self) -> Result<Vec<String>> {
        self.read_chains(|tx| tx.cells("SELECT process FROM chain_waits", []))
    }

    fn read_chains<T: Default>(&self, look: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.read(|tx| match tx.row::<()>("SELECT 1 FROM sqlite_schema WHERE name = 'chains'", [])? {
            Some(()) => look(tx),
            None => Ok(T::default()),
        })
    }
}

impl Chain {
    /// The most that the objects of one chain's moves may take together.
    pub const MAX_BYTES: u64 = 1 << 30;

    /// Its head, if it has ever moved.
    pub fn head(&self) -> Result<Option<Digest>> {
        self.store.read_chains(|tx| Ok(self.standing(tx)?.0))
    }

    /// What a move would meet now, unless it could be made. It saves the work of preparing one that cannot.
    pub fn obstacle(&self, ticket: Ticket) -> Result<Option<Advance>> {
        let found = self.store.read_chains(|tx| self.find_obstacle(tx, ticket).map(Some))?;
        Ok(found.unwrap_or_else(|| ticket.expected.map(|_| Advance::Stale(None))))
    }

    /// Keeps the link's objects and moves the head in one transaction, or does neither.
    ///
    /// # Errors
    ///
    /// `BUDGET_EXHAUSTED` past [`Chain::MAX_BYTES`].
    pub fn advance(&self, ticket: Ticket, link: Link) -> Result<Advance> {
        let name = &self.name;
        self.store.write(|tx| {
            let tables = tx.connection.execute_batch(include_str!("chain.sql"));
            tables.map_err(|error| fault("write to", tx.file, &error))?;
            if let Some(obstacle) = self.find_obstacle(tx, ticket)? {
                return Ok(obstacle);
            }
            let bytes = link
                .objects
                .iter()
                .fold(self.standing(tx)?.1, |sum, (_, it)| sum.saturating_add(it.size() as i64));
            if bytes.unsigned_abs() > Chain::MAX_BYTES {
                let message = format!("the {name} has reached its limit of {} GiB", Chain::MAX_BYTES >> 30);
                return Err(Error::new(ErrorCode::BudgetExhausted, message));
            }
            link.objects.iter().try_for_each(|(shelf, object)| tx.pin(*shelf, object).map(drop))?;
            let (head, input) = (Address(link.head), Address(ticket.input));
            tx.run("INSERT OR REPLACE INTO chains VALUES (?, ?, ?)", params![name, head, bytes])?;
            tx.run("INSERT INTO chain_links VALUES (?, ?, ?, ?)", params![name, ticket.key, input, head])?;
            tx.run("DELETE FROM chain_waits WHERE chain = ?", [name])?;
            for process in link.awaited {
                tx.run("INSERT INTO chain_waits VALUES (?, ?)", [name, *process])?;
            }
            Ok(Advance::Made)
        })
    }

    /// The sole right to some work on its behalf. `None` if another still has it after `patience`.
    pub fn turn(&self, patience: Duration) -> Result<Option<Lease>> {
        self.store.lease(&format!("chain-{}", self.name), patience)
    }

    fn standing(&self, tx: &Tx) -> Result<(Option<Digest>, i64)> {
        let found = tx.row("SELECT head, bytes FROM chains WHERE name = ?", [&self.name])?;
        Ok(found.map_or((None, 0), |(Address(head), bytes)| (Some(head), bytes)))
    }

    fn find_obstacle(&self, tx: &Tx, ticket: Ticket) -> Result<Option<Advance>> {
        let sql = "SELECT input, head FROM chain_links WHERE chain = ? AND key = ?";
        Ok(match tx.row(sql, [&self.name, ticket.key])? {
            Some((Address(input), Address(head))) if input == ticket.input => Some(Advance::Repeated(head)),
            Some(_) => Some(Advance::KeyTaken),
            None => Some(self.standing(tx)?.0).filter(|head| *head != ticket.expected).map(Advance::Stale),
        })
    }
}

#[cfg(test)]
mod tests {
    use algal_runtime::Store;

    use super::*;

    #[test]
    fn a_refused_move_leaves_nothing_behind() {
        let store = Database::in_memory();
        let (chain, [one, two]) = (store.chain("test"), [1, 2].map(Value::from));
        let advance = |key, input: &Value, expected, object: &Value| {
            let ticket = Ticket { key, input: input.digest(), expected };
            let foreseen = chain.obstacle(ticket).unwrap().unwrap_or(Advance::Made);
            let objects = &[(Shelf::Values, object.clone())];
            let made = chain.advance(ticket, Link { head: object.digest(), objects, awaited: &[key] });
            assert_eq!(made, Ok(foreseen));
            foreseen
        };
        assert_eq!(advance("a", &one, Some(two.digest()), &two), Advance::Stale(None));
        assert_eq!(advance("a", &one, None, &one), Advance::Made);
        assert_eq!(advance("a", &one, None, &two), Advance::Repeated(one.digest()));
        assert_eq!(advance("a", &two, Some(one.digest()), &two), Advance::KeyTaken);
        assert_eq!(advance("b", &two, None, &two), Advance::Stale(Some(one.digest())));
        assert_eq!(store.list(Shelf::Values), Ok(vec![one.digest()]));
        assert_eq!((chain.head(), store.awaited()), (Ok(Some(one.digest())), Ok(vec!["a".into()])));

        store.write(|tx| tx.run("UPDATE chains SET bytes = ?", [i64::MAX])).unwrap();
        let ticket = Ticket { key: "b", input: two.digest(), expected: Some(one.digest()) };
        let link = Link { head: two.digest(), objects: &[(Shelf::Values, two.clone())], awaited: &[] };
        assert_eq!(chain.advance(ticket, link).unwrap_err().code, ErrorCode::BudgetExhausted);
    }
}
