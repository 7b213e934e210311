//! Lines from a pipe or a socket, within a limit on their length.

use std::io::{self, BufRead, Read};

use crate::engine::{Refusal, RefusalCode};

pub const MAX_LINE_BYTES: usize = 16 << 20;

/// The next line without its end, or `None` when there are no more. A line that is refused is
/// skipped whole, so the next one can still be read.
pub fn read_line(reader: &mut impl BufRead) -> io::Result<Option<Result<String, Refusal>>> {
    let mut bytes = Vec::new();
    if reader.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes)? == 0 {
        return Ok(None);
    }
    if bytes.len() > MAX_LINE_BYTES && !bytes.ends_with(b"\n") {
        reader.skip_until(b'\n')?;
        return Ok(Some(
            RefusalCode::TooLarge
                .refuse(format!("A line may be {} MiB long at most.", MAX_LINE_BYTES >> 20)),
        ));
    }
    Ok(Some(match str::from_utf8(&bytes) {
        Ok(line) => Ok(line.trim_start_matches('\u{feff}').trim_end_matches(['\n', '\r']).into()),
        Err(cause) => {
            RefusalCode::BadRequest.refuse(format!("This line is not UTF-8 text: {cause}."))
        }
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_line_does_not_spoil_the_next() {
        let bytes = [b"\xef\xbb\xbfa\r\n\xff\n", &*vec![b'x'; MAX_LINE_BYTES + 9], b"\nb"].concat();
        let mut reader = &bytes[..];
        let lines = std::iter::from_fn(|| read_line(&mut reader).unwrap());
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
}
