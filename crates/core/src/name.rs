//! The names of KEMs that are made from others.

/// Two strings joined at compile time.
#[derive(Debug)]
pub struct Name {
    bytes: [u8; 255],
    length: usize,
}

impl Name {
    /// Does not compile for more than 255 bytes.
    pub const fn join(first: &str, second: &str) -> Self {
        let mut bytes = [0; 255];
        let (start, rest) = bytes.split_at_mut(first.len());
        start.copy_from_slice(first.as_bytes());
        rest.split_at_mut(second.len())
            .0
            .copy_from_slice(second.as_bytes());
        Self {
            bytes,
            length: first.len() + second.len(),
        }
    }

    /// The joined text.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(name) => name,
            Err(_) => unreachable!(),
        }
    }
}
