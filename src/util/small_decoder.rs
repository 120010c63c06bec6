//! `text::decode` for a browser. The usual crate brings the tables of every East Asian encoding, which
//! would be an eighth of what each visitor downloads.

use std::io::{self, Cursor, Read};

const UTF_8_MARK: [u8; 3] = [0xef, 0xbb, 0xbf];

pub fn decode<'a>(bytes: impl Read + 'a) -> impl Read + 'a {
    MarkReader { undecoded: Some(Box::new(bytes)), decoded: Box::new(io::empty()) }
}

/// Looks at the byte-order mark when it is first read.
struct MarkReader<'a> {
    undecoded: Option<Box<dyn Read + 'a>>,
    decoded: Box<dyn Read + 'a>,
}

impl Read for MarkReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(bytes) = self.undecoded.take() {
            self.decoded = as_utf_8(bytes)?;
        }
        self.decoded.read(buffer)
    }
}

fn as_utf_8<'a>(mut bytes: Box<dyn Read + 'a>) -> io::Result<Box<dyn Read + 'a>> {
    let mut start = Vec::new();
    bytes.by_ref().take(UTF_8_MARK.len() as u64).read_to_end(&mut start)?;
    let unit_of = match start[..] {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ if start == UTF_8_MARK => return Ok(bytes),
        _ => return Ok(Box::new(Cursor::new(start).chain(bytes))),
    };
    let mut utf_16 = start.split_off(2);
    bytes.read_to_end(&mut utf_16)?;
    let units = Vec::from_iter(utf_16.as_chunks().0.iter().copied().map(unit_of));
    Ok(Box::new(Cursor::new(String::from_utf16_lossy(&units))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_decodes_as_the_usual_crate_does() {
        let text = "\u{feff}#N Glider \u{e9}\u{1f680}\r\nbo$2bo$3o!";
        let files = [
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.into(),
            b"#N caf\xe9\n3o!".to_vec(),
            b"o!".to_vec(),
            Vec::new(),
        ];
        for file in files {
            let [mut ours, mut usual] = [Vec::new(), Vec::new()];
            decode(&file[..]).read_to_end(&mut ours).unwrap();
            crate::util::text::decode(&file[..]).read_to_end(&mut usual).unwrap();
            assert_eq!(ours, usual, "{file:?}");
        }
    }
}
