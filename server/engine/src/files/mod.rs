//! Reading files as text, deciding which may be read, and replacing them safely.

mod decode;
mod project;
mod used;
mod write;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use decode::Encoding;
pub use project::Project;
pub(crate) use used::UsedFiles;
pub use write::write_atomically;

use crate::limits;

/// Reads as a clause: "there is no such file".
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{}", describe(.0))]
    Io(io::Error),
    #[error("{}", limits::too_large(limits::FILE_SIZE))]
    TooLarge,
    #[error("it is LLVM bitcode, and passlens reads text: convert it with `llvm-dis`")]
    Bitcode,
    #[error("it is {0}, and not text")]
    Binary(&'static str),
    #[error("it is a link that leads out of its project: to follow it, give `--allow-read`")]
    LinkOutOfProject,
}

/// A file's text as an editor would show it, and how it was encoded.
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
        [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => Err(ReadError::Bitcode),
        [0x7F, b'E', b'L', b'F', ..] => Err(ReadError::Binary("an object file")),
        [0x1F, 0x8B, ..] | [0xFD, b'7', b'z', b'X', b'Z', ..] | [0x28, 0xB5, 0x2F, 0xFD, ..] => {
            Err(ReadError::Binary("compressed"))
        }
        _ => Ok(decode::decode(bytes, crate::Language::of(path))),
    }
}

// Not derived, since that would make it the source too, and have it printed twice.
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
