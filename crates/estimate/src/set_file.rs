//! The text of a set file.

use std::fmt::Display;
use std::io::{self, Read};

use latkex_lwe_frodo::research::{FrodoParameters, Generator, RuntimeFrodo};
use serde::Deserialize;
use serde::de::IgnoredAny;

const NAME_LIMIT: usize = 64;

/// A Frodo set in the JSON that `latkex design frodo` or `design frodokem` prints, which a person may have edited.
#[derive(Debug, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a JSON object such as `latkex design frodo --json` prints"
)]
pub struct SetFile {
    name: Option<String>,
    #[serde(default)]
    construction: Construction,
    generator: Option<GeneratorName>,
    n: usize,
    q: u32,
    variance: f64,
    weights: Vec<u32>,
    bits_per_entry: usize,
    n_bar: usize,
    m_bar: usize,
    // What `design` found. An edit would leave these behind, so they are computed again.
    #[serde(rename = "bytes")]
    _bytes: Option<IgnoredAny>,
    #[serde(rename = "key_bits")]
    _key_bits: Option<IgnoredAny>,
    #[serde(rename = "security")]
    _security: Option<IgnoredAny>,
    #[serde(rename = "log2_failure")]
    _log2_failure: Option<IgnoredAny>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Construction {
    #[default]
    Frodo,
    FrodoKem,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum GeneratorName {
    Aes,
    Shake,
}

impl SetFile {
    /// The most bytes in a set file.
    pub const SIZE_LIMIT: usize = 64 << 10;

    /// The set in `source`, which is never freed. It may change in any release.
    #[doc(hidden)]
    pub fn load(source: impl Read) -> io::Result<RuntimeFrodo> {
        let mut bytes = Vec::new();
        source
            .take(Self::SIZE_LIMIT as u64 + 1)
            .read_to_end(&mut bytes)?;
        Box::leak(Box::new(Self::parse(&bytes)?)).to_set()
    }

    /// Reads a file's contents. An error is of the kind `InvalidData`, and is safe to print.
    pub fn parse(bytes: &[u8]) -> io::Result<Self> {
        if bytes.len() > Self::SIZE_LIMIT {
            return Err(invalid("it is larger than 64 KiB"));
        }
        let text = str::from_utf8(bytes)
            .ok()
            .filter(|text| !text.contains('\0'))
            .ok_or_else(|| invalid("it is not UTF-8 text"))?
            .trim_start_matches('\u{feff}');
        if !text.trim_start().starts_with('{') {
            return Err(invalid("it does not start with a JSON object"));
        }

        let mut json = serde_json::Deserializer::from_str(text);
        let file: Self = serde_path_to_error::deserialize(&mut json).map_err(invalid)?;
        json.end().map_err(invalid)?;

        let is_plain = |name: &String| {
            (1..=NAME_LIMIT).contains(&name.chars().count()) && !name.contains(char::is_control)
        };
        if !file.name.iter().all(is_plain) {
            return Err(invalid(format_args!(
                "name must have from 1 to {NAME_LIMIT} printable characters"
            )));
        }
        Ok(file)
    }

    /// The set, if it is possible, whose tables are never freed. It may change in any release.
    #[doc(hidden)]
    pub fn to_set(&'static self) -> io::Result<RuntimeFrodo> {
        let parameters = FrodoParameters {
            n: self.n,
            q: self.q,
            variance: self.variance,
            weights: &self.weights,
            bits_per_entry: self.bits_per_entry,
            n_bar: self.n_bar,
            m_bar: self.m_bar,
        };
        let name_or = |default| self.name.as_deref().unwrap_or(default);
        let generator = self.generator.map(|name| match name {
            GeneratorName::Aes => Generator::Aes,
            GeneratorName::Shake => Generator::Shake,
        });
        let set = match (self.construction, generator) {
            (Construction::Frodo, None) => RuntimeFrodo::new(name_or("Frodo-Custom"), &parameters),
            (Construction::Frodo, Some(_)) => {
                Err("generator is only for the construction \"frodokem\"")
            }
            (Construction::FrodoKem, None) => {
                Err("FrodoKEM needs a generator, \"AES\" or \"SHAKE\"")
            }
            (Construction::FrodoKem, Some(generator)) => {
                RuntimeFrodo::frodokem(name_or("FrodoKEM-Custom"), &parameters, generator)
            }
        };
        set.map_err(invalid)
    }
}

/// A field's name may hold anything, and goes to a terminal.
fn invalid(cause: impl Display) -> io::Error {
    let message = cause.to_string().replace(char::is_control, "?");
    io::Error::new(io::ErrorKind::InvalidData, message)
}
