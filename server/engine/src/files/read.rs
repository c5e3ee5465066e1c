//! Reads a file as text, or says why that is not possible.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::decode::{Encoding, decode};
use crate::limits;
use crate::settings::Language;

/// Each message is a clause, such as "there is no such file".
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{}", describe(.0))]
    Io(io::Error),
    #[error("{}", limits::too_large(limits::FILE_SIZE))]
    TooLarge,
    /// This holds the file's bytes, which only an LLVM can turn into text.
    #[error("it is LLVM bitcode, not text")]
    Bitcode(Arc<Vec<u8>>),
    #[error("it is {0}, not text")]
    Binary(&'static str),
    #[error("{0}")]
    Undecodable(String),
    #[error("it is a link that leads out of its project: to follow it, give `--allow-read`")]
    LinkOutOfProject,
}

/// Returns a file's text and encoding. In IR, a byte that is not UTF-8 becomes an escape like
/// `\E9`.
pub fn read_text(path: &Path) -> Result<(String, Encoding), ReadError> {
    let file = File::open(path)?;
    let size = file.metadata()?.len() as usize;
    if size > limits::FILE_SIZE {
        return Err(ReadError::TooLarge);
    }
    let mut bytes = Vec::with_capacity(size + 1);
    // A pipe has no size to go by.
    (file.take(limits::FILE_SIZE as u64 + 1)).read_to_end(&mut bytes)?;
    if bytes.len() > limits::FILE_SIZE {
        return Err(ReadError::TooLarge);
    }
    match bytes[..] {
        [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => {
            Err(ReadError::Bitcode(bytes.into()))
        }
        [0x7F, b'E', b'L', b'F', ..] => Err(ReadError::Binary("an object file")),
        [0x1F, 0x8B, ..] | [0xFD, b'7', b'z', b'X', b'Z', ..] | [0x28, 0xB5, 0x2F, 0xFD, ..] => {
            Err(ReadError::Binary("compressed"))
        }
        _ => decode(&bytes, Language::of(path) == Language::Ir).map_err(ReadError::Undecodable),
    }
}

// A derived conversion would also make the I/O error the source, and so have it printed twice.
impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        ReadError::Io(error)
    }
}

fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        io::ErrorKind::IsADirectory => "it is a folder".to_owned(),
        io::ErrorKind::PermissionDenied => "permission is denied".to_owned(),
        _ => error.to_string(),
    }
}
