//! PEM, written by RFC 7468's strict grammar and read by its lax one.
//!
//! `pem-rfc7468` reads only the strict grammar, so the block is found here and `base64ct` decodes
//! it in constant time. The search looks only for spaces and punctuation, which gives one answer
//! for every Base64 digit, and so tells nothing about a secret.

use alloc::string::String;
use alloc::vec::Vec;

use base64ct::{Base64, Encoding};
use pem_rfc7468::LineEnding;
use zeroize::Zeroizing;

use super::Error;

pub(super) const SPKI: &str = "PUBLIC KEY";
pub(super) const PKCS8: &str = "PRIVATE KEY";
pub(super) const BLISS_SECRET: &str = "BLISS PRIVATE KEY";
pub(super) const OWN_PUBLIC: &str = "LATKEX PUBLIC KEY";
pub(super) const OWN_SECRET: &str = "LATKEX PRIVATE KEY";
pub(super) const KEYS: &[&str] = &[SPKI, PKCS8, BLISS_SECRET, OWN_PUBLIC, OWN_SECRET];
pub(super) const CERTIFICATE: &str = "CERTIFICATE";

const DASHES: &[u8] = b"-----";
const BEGIN: &[u8] = b"-----BEGIN";
const END: &[u8] = b"-----END";

pub(super) fn encode(label: &str, der: &[u8]) -> Zeroizing<String> {
    let text = pem_rfc7468::encode_string(label, LineEnding::LF, der);
    Zeroizing::new(text.expect("the labels are valid"))
}

pub(super) fn decode(text: &[u8], labels: &[&str]) -> Result<Zeroizing<Vec<u8>>, Error> {
    if let [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] = text {
        return Err(Error::Malformed("the file is in UTF-16: save it as UTF-8"));
    }
    let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text);
    if text.iter().all(is_space) {
        return Err(Error::Empty);
    }
    // A boundary that does not start its line may belong to a key that has been commented out.
    let start = begin_line(text).ok_or_else(|| match find(text, BEGIN) {
        Some(_) => {
            Error::Malformed("the -----BEGIN line has other text, such as a quote, before it")
        }
        None => Error::NotAKeyFile,
    })?;
    let (block, rest) = Block::split_off(&text[start..])?;

    let same_line = rest.split(is_line_end).next().unwrap_or(rest);
    if let Some(next) = find(same_line, BEGIN).or_else(|| begin_line(rest))
        && (block.is_among(labels)
            || Block::split_off(&rest[next..]).is_ok_and(|(it, _)| it.is_among(labels)))
    {
        return Err(Error::Malformed(
            "the file has several PEM blocks: give each key a file of its own",
        ));
    }
    let der = block.decode(labels)?;
    match same_line.iter().all(is_space) {
        true => Ok(der),
        false => Err(Error::Malformed(
            "the -----END line has other text after it",
        )),
    }
}

struct Block<'a> {
    label: &'a [u8],
    body: &'a [u8],
}

impl<'a> Block<'a> {
    /// The block whose boundary starts `text`, and what follows it.
    fn split_off(text: &'a [u8]) -> Result<(Self, &'a [u8]), Error> {
        let (inside, rest) = split_at(&text[BEGIN.len()..], END).ok_or(Error::Cut)?;
        let (end_label, rest) = split_at(rest, DASHES).ok_or(Error::Cut)?;
        // Errors quote the label. One that has lost its dashes runs on into the secret.
        let (label, body) = split_at(inside, DASHES)
            .filter(|(label, _)| *label == end_label && label.starts_with(b" "))
            .ok_or(Error::Malformed(
                "the PEM block's BEGIN and END lines are damaged, or do not match",
            ))?;
        let label = &label[1..];
        Ok((Self { label, body }, rest))
    }

    fn is_among(&self, labels: &[&str]) -> bool {
        labels.iter().any(|label| label.as_bytes() == self.label)
    }

    fn decode(&self, labels: &[&str]) -> Result<Zeroizing<Vec<u8>>, Error> {
        if self.label == b"ENCRYPTED PRIVATE KEY" {
            return Err(Error::Encrypted);
        }
        if !self.is_among(labels) {
            let label = String::from_utf8_lossy(self.label);
            return Err(Error::Unsupported(label.chars().take(80).collect()));
        }
        // The header `Proc-Type: 4,ENCRYPTED`, by its punctuation.
        if find(self.body, b"-Type:").is_some() {
            return Err(Error::Encrypted);
        }
        if find(self.body, br"\n").is_some() {
            return Err(Error::Malformed(
                r"the PEM block has the characters \n in place of its line breaks",
            ));
        }
        let mut digits = Zeroizing::new(Vec::with_capacity(self.body.len()));
        digits.extend(self.body.iter().filter(|byte| !is_space(byte)));
        let mut der = Zeroizing::new(alloc::vec![0; digits.len()]);
        let decoded = Base64::decode(&*digits, &mut der).or(Err(Error::Malformed(
            "the PEM block's Base64 is damaged: a character is wrong, missing or extra",
        )))?;
        let length = decoded.len();
        der.truncate(length);
        Ok(der)
    }
}

/// RFC 7468 counts the vertical tab, which `is_ascii_whitespace` does not.
fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The place of the first BEGIN boundary that has only space before it on its line.
fn begin_line(text: &[u8]) -> Option<usize> {
    let mut blank_so_far = true;
    text.iter().enumerate().position(|(place, byte)| {
        let found = blank_so_far && *byte == b'-' && text[place..].starts_with(BEGIN);
        blank_so_far = is_line_end(byte) || (blank_so_far && is_space(byte));
        found
    })
}

/// `mark` must not start with a Base64 digit.
fn find(text: &[u8], mark: &[u8]) -> Option<usize> {
    (text.windows(mark.len())).position(|part| part[0] == mark[0] && part == mark)
}

/// What comes before and after the first `mark`.
fn split_at<'a>(text: &'a [u8], mark: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    find(text, mark).map(|place| (&text[..place], &text[place + mark.len()..]))
}
