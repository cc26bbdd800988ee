//! One end of a connection: messages of any size over renet's reliable channel.

use std::time::Duration;

use renet::{Bytes, ChannelConfig, ConnectionConfig, RenetClient, RenetServer, SendType};

const MESSAGES: u8 = 0;
/// Each message on this channel says that [`RECEIPT`] more bytes have been read. A peer that is refused never earns a
/// receipt, so a peer whose release lacks this channel is still told why it is refused.
const RECEIPTS: u8 = 1;
/// A message goes in parts of up to this many bytes, each with one more byte that marks the last part.
const PART: usize = 32 << 10;
const RECEIPT: usize = 64 << 10;
/// The most bytes that are sent and not known to have been read.
///
/// renet's own limit would not do. It frees the sender's memory as any part is acknowledged, while the receiver has to
/// hold all that follows a lost part.
const WINDOW: usize = 512 << 10;

pub(super) fn connection() -> ConnectionConfig {
    // Each tick waits for the tick before, so a loss is made good without waiting for a round trip.
    let send_type = SendType::ReliableOrdered { resend_time: Duration::from_millis(100) };
    // While a part arrives, the receiver rounds it up to whole packets, which may double it.
    let channels = [(RECEIPTS, 1 << 10), (MESSAGES, 2 * WINDOW)].map(|(channel_id, max_memory_usage_bytes)| {
        ChannelConfig { channel_id, max_memory_usage_bytes, send_type: send_type.clone() }
    });
    ConnectionConfig {
        available_bytes_per_tick: 64 << 10,
        server_channels_config: channels.to_vec(),
        client_channels_config: channels.to_vec(),
    }
}

/// renet's side of a connection, at either end.
pub(super) trait Channels {
    fn has_room(&self, channel: u8, bytes: usize) -> bool;
    fn send(&mut self, channel: u8, bytes: Vec<u8>);
    fn receive(&mut self, channel: u8) -> Option<Bytes>;
}

impl Channels for RenetClient {
    fn has_room(&self, channel: u8, bytes: usize) -> bool {
        self.can_send_message(channel, bytes)
    }

    fn send(&mut self, channel: u8, bytes: Vec<u8>) {
        self.send_message(channel, bytes);
    }

    fn receive(&mut self, channel: u8) -> Option<Bytes> {
        self.receive_message(channel)
    }
}

impl Channels for (&mut RenetServer, u64) {
    fn has_room(&self, channel: u8, bytes: usize) -> bool {
        self.0.can_send_message(self.1, channel, bytes)
    }

    fn send(&mut self, channel: u8, bytes: Vec<u8>) {
        self.0.send_message(self.1, channel, bytes);
    }

    fn receive(&mut self, channel: u8) -> Option<Bytes> {
        self.0.receive_message(self.1, channel)
    }
}

#[derive(Debug, Default)]
pub(super) struct Line {
    /// A client's greeting goes bare and in one part, as every release has to be able to read it.
    sends_greeting: bool,
    awaits_greeting: bool,
    /// The message that is being sent, and how much of it has been.
    outgoing: Option<(Vec<u8>, usize)>,
    in_window: usize,
    /// The parts so far of the message that is arriving.
    incoming: Vec<u8>,
    read_since_receipt: usize,
}

impl Line {
    pub fn of_guest() -> Self {
        Self { sends_greeting: true, ..Self::default() }
    }

    pub fn of_host() -> Self {
        Self { awaits_greeting: true, ..Self::default() }
    }

    /// The next whole message. A message that has passed `most_bytes` is returned as far as it has come, to be refused.
    pub fn receive(&mut self, channels: &mut impl Channels, most_bytes: usize) -> Option<Vec<u8>> {
        loop {
            let part = channels.receive(MESSAGES)?;
            self.read_since_receipt += part.len();
            while self.read_since_receipt >= RECEIPT {
                self.read_since_receipt -= RECEIPT;
                channels.send(RECEIPTS, vec![0]);
            }
            if std::mem::take(&mut self.awaits_greeting) {
                return Some(part.into());
            }
            let (is_last, bytes) = part.split_last().unwrap_or((&1, &[]));
            self.incoming.extend(bytes);
            if *is_last == 1 || self.incoming.len() > most_bytes {
                return Some(std::mem::take(&mut self.incoming));
            }
        }
    }

    /// Sends as much as the window has room for.
    pub fn send(&mut self, channels: &mut impl Channels, mut next_message: impl FnMut() -> Option<Vec<u8>>) {
        while channels.receive(RECEIPTS).is_some() {
            self.in_window = self.in_window.saturating_sub(RECEIPT);
        }
        // Receipts may get through while the acknowledgements that free renet's memory are lost.
        while self.in_window + PART < WINDOW
            && channels.has_room(MESSAGES, PART + 1)
            && let Some((message, sent)) = self.outgoing.take().or_else(|| Some((next_message()?, 0)))
        {
            let part = if std::mem::take(&mut self.sends_greeting) {
                message
            } else {
                let end = message.len().min(sent + PART);
                let part = [&message[sent..end], &[u8::from(end == message.len())]].concat();
                self.outgoing = (end < message.len()).then_some((message, end));
                part
            };
            self.in_window += part.len();
            channels.send(MESSAGES, part);
        }
    }
}
