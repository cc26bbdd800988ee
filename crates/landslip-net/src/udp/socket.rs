//! Going on after a socket's errors.

use std::time::Duration;

use renet_netcode::NetcodeTransportError;

/// Each error may stand for one datagram, so this many are read past in one update.
const MOST_ERRORS: usize = 1024;
/// As long as netcode waits for a silent peer.
const PATIENCE: Duration = Duration::from_secs(15);
/// Windows's `WSAEMSGSIZE`: a datagram was too long. Anyone can send such a datagram, so this is never the socket's
/// fault.
const OVERSIZED: i32 = 10040;

/// How long a socket has given nothing but errors.
///
/// A UDP socket's error is nearly always about one datagram, or a network that is away for a moment. To the session
/// that is a lost packet.
#[derive(Debug, Default)]
pub(super) struct Trouble(Duration);

impl Trouble {
    /// Calls `receive` until it has emptied the socket. A socket's error is passed on only if it has never stopped.
    pub fn outlast(
        &mut self,
        elapsed: Duration,
        mut receive: impl FnMut() -> Result<(), NetcodeTransportError>,
    ) -> Result<(), NetcodeTransportError> {
        let mut last = None;
        for _ in 0..MOST_ERRORS {
            match receive() {
                Err(NetcodeTransportError::IO(error)) => last = Some(error),
                other => {
                    self.0 = Duration::ZERO;
                    return other;
                }
            }
        }
        self.0 = self.0.saturating_add(elapsed);
        match last.filter(|error| self.0 > PATIENCE && error.raw_os_error() != Some(OVERSIZED)) {
            Some(error) => Err(error.into()),
            None => Ok(()),
        }
    }
}

/// What is left of an outcome if a socket's error counts as a lost packet.
pub(super) fn ignore_io(outcome: Result<(), NetcodeTransportError>) -> Result<(), NetcodeTransportError> {
    match outcome {
        Err(NetcodeTransportError::IO(_)) => Ok(()),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_error_that_lasts_is_passed_on_and_never_an_oversized_datagram() {
        for (code, fails_after) in [(OVERSIZED, None), (9, Some(15))] {
            let mut trouble = Trouble::default();
            let receive = || Err(std::io::Error::from_raw_os_error(code).into());
            let failure = (0..60).position(|_| trouble.outlast(Duration::from_secs(1), receive).is_err());
            assert_eq!(failure, fails_after);
        }
    }
}
