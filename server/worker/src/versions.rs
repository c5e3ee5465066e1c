//! Says which versions of LLVM passlens supports.

use std::ops::RangeInclusive;

/// passlens is tested with these major versions. A newer LLVM is tried like any other.
pub const SUPPORTED: RangeInclusive<u32> = 19..=23;
pub(crate) const OLDEST: u32 = *SUPPORTED.start();
/// Messages suggest installing this version, the newest that Debian packages.
pub(crate) const PACKAGED: u32 = 22;
