//! A file as UTF-8 text with line feeds, which can be read more than once.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use algal::{Error, ErrorCode, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Eight times what the arguments of a run can take.
pub(super) const MAX_ROW_BYTES: u64 = 8 << 20;

/// As many as a spreadsheet has.
pub(super) const MAX_COLUMNS: usize = 16_384;

pub(super) type Text = Box<dyn BufRead + Send>;

pub(super) struct Source(File);

/// Makes CRLF and CR into LF.
struct LineFeeds<R> {
    inner: R,
    follows_return: bool,
}

impl Source {
    /// `-` is standard input. A pipe is copied, as far as `most_bytes`.
    pub(super) fn open(path: &Path, most_bytes: u64) -> Result<Source> {
        let open = || {
            let pipe: Box<dyn Read> = match path {
                _ if path == "-" => Box::new(io::stdin()),
                _ if path.is_file() => return File::open(path),
                _ => Box::new(File::open(path)?),
            };
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut pipe.take(most_bytes), &mut copy).map(|_| copy)
        };
        open().map(Source).map_err(unreadable)
    }

    /// All of it, as it was saved.
    pub(super) fn bytes(&self, limit: u64) -> Result<Vec<u8>> {
        (&self.0).rewind().map_err(unreadable)?;
        algal::files::take(&self.0, 0, limit)
    }

    /// From the start, with no byte order mark. Only the latest can be read.
    pub(super) fn text(&self) -> Result<Text> {
        let file = (&self.0).rewind().and_then(|()| self.0.try_clone()).map_err(unreadable)?;
        let inner = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        Ok(Box::new(BufReader::new(LineFeeds { inner, follows_return: false })))
    }
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (read, mut kept) = (self.inner.read(buffer)?, 0);
            for at in 0..read {
                let byte = buffer[at];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(byte != b'\n' || !self.follows_return);
                self.follows_return = byte == b'\r';
            }
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}

pub(super) fn utf8(bytes: &[u8], line: u64) -> Result<&str> {
    let fault = match std::str::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => return Ok(text),
        Ok(_) => "holds a zero byte, as UTF-16 does",
        Err(_) => "is not UTF-8 text",
    };
    Err(refuse(format!("line {line} {fault}; in a spreadsheet, save the file as \"CSV UTF-8\"")))
}

pub(super) fn refuse(message: String) -> Error {
    Error::new(ErrorCode::ParseFailed, message)
}

pub(super) fn unreadable(error: impl std::fmt::Display) -> Error {
    refuse(format!("cannot be read: {error}"))
}
