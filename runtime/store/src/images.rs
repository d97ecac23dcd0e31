//! The bytes of images and other files, by digest. They are objects like any other, pinned or held by processes.

use algal_contract::image::Image;
use algal_contract::{Digest, Error, ErrorCode, Result, Value};
use rusqlite::params;

use crate::{Address, Database, Tx};

const ONE: &str = "shelf = 'images' AND digest = ?";

impl Tx<'_> {
    /// Keeps an image for as long as this process is kept.
    pub fn hold_image(&self, process: &str, bytes: &[u8]) -> Result<Image> {
        let image = Image::of_bytes(bytes)?;
        self.file_bytes(image.digest, bytes).and_then(|()| self.hold_bytes(process, image.digest))?;
        Ok(image)
    }

    /// The same for those in a value, as far as they are stored.
    pub fn hold_images_in(&self, process: &str, value: &Value) -> Result<()> {
        Image::all_in(value).iter().try_for_each(|it| self.hold_bytes(process, it.digest))
    }

    /// Keeps those in a value whatever becomes of any process.
    pub fn pin_images_in(&self, value: &Value) -> Result<()> {
        let sql = format!("UPDATE objects SET is_pinned = TRUE WHERE {ONE} AND NOT is_pinned");
        Image::all_in(value).iter().try_for_each(|it| self.run(&sql, [Address(it.digest)]).map(drop))
    }

    fn hold_bytes(&self, process: &str, digest: Digest) -> Result<()> {
        let sql = format!("INSERT OR IGNORE INTO holds SELECT id, ? FROM objects WHERE {ONE}");
        self.run(&sql, params![process, Address(digest)]).map(drop)
    }

    fn file_bytes(&self, digest: Digest, bytes: &[u8]) -> Result<()> {
        let sql = "INSERT INTO objects (shelf, digest, is_pinned, body) VALUES ('images', ?, FALSE, ?)
            ON CONFLICT DO UPDATE SET body = excluded.body WHERE body != excluded.body";
        self.run(sql, params![Address(digest), bytes])?;
        // Or a collection that was cut short could take it before its new user has it.
        let released = format!(
            "DELETE FROM holds WHERE object = (SELECT id FROM objects WHERE {ONE})
            AND (SELECT is_pruned FROM names WHERE name = process)"
        );
        self.run(&released, [Address(digest)]).map(drop)
    }
}

impl Database {
    /// Keeps a PNG, JPEG, WebP or PDF file. It goes with the processes that use it, unless it is
    /// [pinned](Self::pin_images_in).
    pub fn put_image(&self, bytes: &[u8]) -> Result<Image> {
        let image = Image::of_bytes(bytes)?;
        self.write(|tx| tx.file_bytes(image.digest, bytes)).map(|()| image)
    }

    /// Keeps any bytes for as long as this process is kept, and gives their SHA-256, by which [`image`](Self::image)
    /// finds them.
    pub fn hold_file(&self, process: &str, bytes: &[u8]) -> Result<Digest> {
        let digest = Digest::of_bytes(bytes);
        self.write(|tx| tx.file_bytes(digest, bytes).and_then(|()| tx.hold_bytes(process, digest)))?;
        Ok(digest)
    }

    /// Has the images in a value outlast every process that uses them. It writes only if that changes something.
    pub fn pin_images_in(&self, value: &Value) -> Result<()> {
        let sql = format!("SELECT NOT is_pinned FROM objects WHERE {ONE}");
        for image in Image::all_in(value) {
            if self.read(|tx| tx.cell(&sql, [Address(image.digest)]))? == Some(true) {
                return self.write(|tx| tx.pin_images_in(value));
            }
        }
        Ok(())
    }

    /// The bytes of an image or another file, checked against its digest.
    pub fn image(&self, digest: Digest) -> Result<Option<Vec<u8>>> {
        self.read(|tx| {
            let sql = format!("SELECT CAST(body AS BLOB) FROM objects WHERE {ONE}");
            let bytes = tx.cell::<Vec<u8>>(&sql, [Address(digest)])?;
            let Some(actual) = bytes.as_deref().map(Digest::of_bytes).filter(|it| *it != digest) else {
                return Ok(bytes);
            };
            let damage = tx.damaged(format_args!("{digest}, among its images: it hashes to {actual}"));
            Err(Error { code: ErrorCode::DigestMismatch, ..damage })
        })
    }

    /// Removes every image that no process holds, pinned or not, and gives how many. A
    /// [collection](Self::collect) then gives the space back.
    pub fn remove_unheld_images(&self) -> Result<usize> {
        let sql = "DELETE FROM objects WHERE shelf = 'images' AND digest = ? AND NOT EXISTS
            (SELECT 1 FROM holds LEFT JOIN names ON name = process WHERE object = id AND is_pruned IS NOT TRUE)
            RETURNING id";
        // Ids are used again, so no hold may outlast its object.
        let remove = |tx: &Tx, digest| match tx.cells::<i64>(sql, [Address(digest)])?[..] {
            [id] => tx.run("DELETE FROM holds WHERE object = ?", [id]).map(|_| 1),
            _ => Ok(0),
        };
        self.images()?.into_iter().map(|digest| self.write(|tx| remove(tx, digest))).sum()
    }

    pub(crate) fn images(&self) -> Result<Vec<Digest>> {
        let found = self.read(|tx| tx.cells("SELECT digest FROM objects WHERE shelf = 'images'", []))?;
        Ok(found.into_iter().map(|Address(digest)| digest).collect())
    }
}
