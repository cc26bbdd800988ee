//! Writing to the standard output.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use landslip_scene::{Error, Result};

/// Like `println!`, but a reader that has gone, as `head` does, is no failure.
pub(super) fn print(text: impl Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::new(format!("cannot print: {error}"))),
        _ => Ok(()),
    }
}
