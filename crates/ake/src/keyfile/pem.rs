//! PEM, by `pem-rfc7468`, whose Base64 runs in constant time.

use alloc::string::String;
use alloc::vec::Vec;

use pem_rfc7468::{Decoder, LineEnding};
use zeroize::Zeroizing;

use super::Error;

pub(super) const SPKI: &str = "PUBLIC KEY";
pub(super) const PKCS8: &str = "PRIVATE KEY";
pub(super) const BLISS_SECRET: &str = "BLISS PRIVATE KEY";
pub(super) const OWN_PUBLIC: &str = "LATKEX PUBLIC KEY";
pub(super) const OWN_SECRET: &str = "LATKEX PRIVATE KEY";

const BEGIN: &[u8] = b"-----BEGIN";
const END: &[u8] = b"-----END";

pub(super) fn encode(label: &str, der: &[u8]) -> Zeroizing<String> {
    let text = pem_rfc7468::encode_string(label, LineEnding::LF, der);
    Zeroizing::new(text.expect("the labels are valid"))
}

pub(super) fn decode(text: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
    let block = only_block(text)?;
    let mut decoder = Decoder::new_detect_wrap(&block).map_err(explain)?;
    match decoder.type_label() {
        SPKI | PKCS8 | BLISS_SECRET | OWN_PUBLIC | OWN_SECRET => {}
        "ENCRYPTED PRIVATE KEY" => return Err(Error::Encrypted),
        other => return Err(Error::Unsupported(other.chars().take(80).collect())),
    }
    let mut der = Zeroizing::new(Vec::with_capacity(block.len()));
    decoder.decode_to_end(&mut der).map_err(explain)?;
    Ok(der)
}

/// The block without the blank lines, spaces and text around it that the strict decoder refuses.
/// The tests here give one answer for every Base64 digit, so they tell nothing about a secret.
fn only_block(text: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
    if let [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] = text {
        return Err(Error::Malformed("the file is in UTF-16: save it as UTF-8"));
    }
    let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text);
    if text.trim_ascii().is_empty() {
        return Err(Error::Empty);
    }
    let mut lines = (text.split(|byte| matches!(byte, b'\n' | b'\r')))
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty())
        .skip_while(|line| !line.starts_with(BEGIN))
        .peekable();
    let first = lines.peek().ok_or(Error::NotAKeyFile)?;
    if first.windows(END.len()).any(|part| part == END) {
        return Err(Error::Malformed("the PEM block has lost its line breaks"));
    }

    let mut block = Zeroizing::new(Vec::with_capacity(text.len() + 1));
    loop {
        let line = lines.next().ok_or(Error::Cut)?;
        if line.starts_with(b"Proc-Type:") {
            return Err(Error::Encrypted);
        }
        block.extend_from_slice(line);
        block.push(b'\n');
        if line.starts_with(END) && line.ends_with(b"-----") {
            break;
        }
    }
    if lines.any(|line| line.starts_with(BEGIN)) {
        return Err(Error::Malformed(
            "the file has several PEM blocks: give each key a file of its own",
        ));
    }
    Ok(block)
}

fn explain(error: pem_rfc7468::Error) -> Error {
    use pem_rfc7468::Error::{Label, PostEncapsulationBoundary, PreEncapsulationBoundary};
    Error::Malformed(match error {
        Label | PreEncapsulationBoundary | PostEncapsulationBoundary => {
            "the PEM block's BEGIN and END lines are damaged, or do not match"
        }
        _ => "the PEM block's Base64 is damaged: a character is wrong, missing or extra",
    })
}
