//! Lines from a pipe or a socket, within a limit on their length.

use std::io::{self, BufRead, BufReader, Read};

use crate::engine::{Refusal, RefusalCode};
use crate::player::{Envelope, MAX_REQUEST_BYTES, too_long};

const MAX_LINE_BYTES: u64 = MAX_REQUEST_BYTES as u64;
/// A refused line that goes on for this much more is taken to have no end.
const MAX_SKIPPED_BYTES: u64 = 256 << 20;

pub struct Lines<R> {
    reader: R,
    /// The last line was refused before its end.
    is_mid_line: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, is_mid_line: false }
    }

    /// The next line without its end, or `None` when there are no more. A line is refused as soon
    /// as it is too long, and the next one can still be read.
    pub fn read(&mut self) -> io::Result<Option<Result<String, Refusal>>> {
        if std::mem::take(&mut self.is_mid_line) {
            self.skip_rest()?;
        }
        let mut bytes = Vec::new();
        let length = self.reader.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut bytes)?;
        self.is_mid_line = length as u64 > MAX_LINE_BYTES && !bytes.ends_with(b"\n");
        Ok((length > 0).then(|| match str::from_utf8(&bytes) {
            _ if self.is_mid_line => Err(too_long()),
            Ok(line) => {
                Ok(line.trim_start_matches('\u{feff}').trim_end_matches(['\n', '\r']).into())
            }
            Err(cause) => {
                RefusalCode::BadRequest.refuse(format!("This line is not UTF-8 text: {cause}."))
            }
        }))
    }

    fn skip_rest(&mut self) -> io::Result<()> {
        match self.reader.by_ref().take(MAX_SKIPPED_BYTES).skip_until(b'\n')? as u64 {
            MAX_SKIPPED_BYTES => Err(io::Error::other("a line of input has no end")),
            _ => Ok(()),
        }
    }
}

impl<R: Read> Lines<BufReader<R>> {
    /// Whether the next line can be read without waiting. Until it cannot, replies may be buffered.
    pub fn is_ready(&self) -> bool {
        !self.is_mid_line && self.reader.buffer().contains(&b'\n')
    }
}

/// The request on a line that [`Lines::read`] gave.
pub fn envelope(line: Result<String, Refusal>) -> Envelope {
    line.map_or_else(Envelope::from, |line| Envelope::parse(&line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_line_does_not_spoil_the_next() {
        let long = vec![b'x'; MAX_LINE_BYTES as usize + 9];
        let bytes = [b"\xef\xbb\xbfa\r\n\xff\n", &*long, b"\nb"].concat();
        let mut lines = Lines::new(&bytes[..]);
        let lines = std::iter::from_fn(|| lines.read().unwrap());
        let lines: Vec<_> = lines.map(|line| line.map_err(|refusal| refusal.code)).collect();
        assert_eq!(
            lines,
            [
                Ok("a".into()),
                Err(RefusalCode::BadRequest),
                Err(RefusalCode::TooLarge),
                Ok("b".into())
            ]
        );
    }

    #[test]
    fn an_endless_line_is_refused_and_then_given_up() {
        let mut lines = Lines::new(io::BufReader::new(io::repeat(b'x')));
        assert_eq!(lines.read().unwrap().unwrap().unwrap_err().code, RefusalCode::TooLarge);
        assert_eq!(lines.read().unwrap_err().to_string(), "a line of input has no end");
    }
}
