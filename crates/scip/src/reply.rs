use crate::{Error, wire};

/// Twice the longest reply that four-digit step numbers allow.
const MAX_REPLY_BYTES: usize = 64 << 10;

/// Cuts a byte stream into replies, each of which ends with an empty line.
#[derive(Clone, Debug, Default)]
pub struct Framer {
    pending: Vec<u8>,
}

impl Framer {
    /// The replies that `bytes` complete. Endless noise is dropped.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Reply> {
        let mut replies = Vec::new();
        for &byte in bytes {
            match (self.pending.last(), byte) {
                (None, b'\n') => {}
                (Some(b'\n'), b'\n') => {
                    self.pending.pop();
                    replies.push(Reply(std::mem::take(&mut self.pending)));
                }
                _ if self.pending.len() == MAX_REPLY_BYTES => self.pending.clear(),
                _ => self.pending.push(byte),
            }
        }
        replies
    }
}

/// One reply: the echo of a command, a status, and any payload.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply(Vec<u8>);

/// The payload of a reply to `GD`, `GS`, `MD` or `MS`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Measurement {
    /// The scanner's 24-bit timer at step 0, ms.
    pub timestamp: u32,
    /// Millimetres, or error codes.
    pub values: Vec<u32>,
}

impl Reply {
    /// Its lines, without their ends.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.0.split(|&byte| byte == b'\n')
    }

    /// The command that it answers.
    pub fn echo(&self) -> &[u8] {
        self.lines().next().unwrap_or_default()
    }

    /// The two characters of its status.
    pub fn status(&self) -> Result<&str, Error> {
        let status = wire::verify(self.lines().nth(1).unwrap_or_default())?;
        str::from_utf8(status).ok().filter(|status| status.len() == 2).ok_or(Error::Malformed("no status"))
    }

    /// The value on the line `KEY:value;c`, if there is one with the right checksum.
    pub fn field(&self, key: &str) -> Option<&str> {
        self.lines().find_map(|line| {
            // By position, since the checksum may be a semicolon too.
            let [body @ .., b';', sum] = line else { return None };
            let value = str::from_utf8(body).ok()?.strip_prefix(key)?.strip_prefix(':')?;
            (wire::checksum(body) == *sum).then_some(value)
        })
    }

    /// Its time stamp and readings.
    pub fn measurement(&self) -> Result<Measurement, Error> {
        let width = if self.echo().get(1) == Some(&b'S') { 2 } else { 3 };
        let mut lines = self.lines().skip(2).map(wire::verify);
        let timestamp = lines.next().transpose()?.filter(|line| line.len() == 4);
        let timestamp = wire::decode(timestamp.ok_or(Error::Malformed("no time stamp"))?)?;
        // Values straddle lines.
        let data = lines.collect::<Result<Vec<_>, _>>()?.concat();
        if data.len() % width != 0 {
            return Err(Error::Malformed("the last reading is cut short"));
        }
        Ok(Measurement { timestamp, values: data.chunks(width).map(wire::decode).collect::<Result<_, _>>()? })
    }
}
