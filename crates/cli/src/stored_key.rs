//! A key file whose type is not known yet.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use latkex_ake::keyfile::{Error, Key, KeyFile, Kind};
use zeroize::Zeroizing;

use crate::files;

pub struct StoredKey {
    /// What messages call the file.
    source: String,
    kind: Kind,
    has_text_below: bool,
    is_certified: bool,
    form: Form,
}

enum Form {
    Named(KeyFile),
    /// The user has named the scheme.
    Raw(&'static str, Zeroizing<Vec<u8>>),
}

impl StoredKey {
    /// Opens a key of this `kind`, which may be raw if its `scheme` is given.
    pub fn open(path: &Path, kind: Kind, scheme: Option<&'static str>) -> Result<Self> {
        let advice = match kind {
            Kind::Identity | Kind::PublicIdentity => "",
            _ => "; a raw key needs --scheme NAME",
        };
        let key = Self::load(path, scheme.map(|scheme| (scheme, kind)), advice)?;
        ensure!(
            !key.is_certified,
            "{}: the file is a certificate: `latkex pubkey` takes its key out",
            key.source
        );
        ensure!(key.kind == kind, key.mismatch(kind));
        Ok(key)
    }

    /// Opens a key of whatever kind the file says, or the one in a certificate.
    pub fn open_any(path: &Path) -> Result<Self> {
        Self::load(path, None, "")
    }

    fn load(path: &Path, raw: Option<(&'static str, Kind)>, advice: &str) -> Result<Self> {
        let (contents, file) = files::read(path)?;
        let source = files::name(path).to_string();
        let (mut has_text_below, mut is_certified) = (false, false);
        let (kind, form) = match raw {
            Some((scheme, kind)) => (kind, Form::Raw(scheme, contents)),
            None => match KeyFile::parse(&contents) {
                Ok(file) => {
                    let is_pem = contents.len() != file.to_der().len();
                    has_text_below = is_pem && !contents.trim_ascii_end().ends_with(b"-----");
                    (file.kind(), Form::Named(file))
                }
                Err(cause @ Error::NotAKeyFile) => bail!("{source}: {cause}{advice}"),
                Err(cause) => match KeyFile::from_certificate(&contents) {
                    Ok(file) => {
                        is_certified = true;
                        (file.kind(), Form::Named(file))
                    }
                    Err(Error::NotACertificate)
                        if cause != Error::Unsupported("CERTIFICATE".into()) =>
                    {
                        bail!("{source}: {cause}")
                    }
                    Err(cause) => bail!("{source}: {cause}"),
                },
            },
        };
        if kind.is_secret() {
            files::warn_if_exposed(file.file(), &source);
        }
        Ok(Self {
            source,
            kind,
            has_text_below,
            is_certified,
            form,
        })
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether it has been taken out of a certificate.
    pub fn is_certified(&self) -> bool {
        self.is_certified
    }

    /// Whether the PEM block is followed by anything, which has been skipped.
    pub fn has_text_below(&self) -> bool {
        self.has_text_below
    }

    fn scheme(&self) -> &str {
        match &self.form {
            Form::Named(file) => file.scheme(),
            Form::Raw(scheme, _) => scheme,
        }
    }

    /// Says that this key is not what was `expected`.
    pub fn mismatch(&self, expected: impl std::fmt::Display) -> String {
        let (source, kind, scheme) = (&self.source, self.kind, self.scheme().escape_debug());
        format!("{source}: expected a {expected}, got a {kind} of {scheme}")
    }

    /// The entry for this key's scheme.
    pub fn find<T>(&self, look_up: fn(&str) -> Result<T, String>) -> Result<T> {
        let (source, scheme) = (&self.source, self.scheme());
        (look_up(scheme).ok())
            .with_context(|| format!("{source}: this program has no scheme named {scheme:?}"))
    }

    /// The key, which `from_raw` reads if the user has named the scheme.
    pub fn to_key<K: Key>(&self, from_raw: fn(&[u8]) -> Result<K, Error>) -> Result<K> {
        let key = match &self.form {
            Form::Named(file) => file.to_key(),
            Form::Raw(_, bytes) => from_raw(bytes)
                .or_else(|cause| KeyFile::parse(bytes).map_or(Err(cause), |file| file.to_key())),
        };
        key.with_context(|| self.source.clone())
    }

    /// What `read` makes of a file that names its scheme.
    pub fn read_with<T>(&self, read: fn(&KeyFile) -> std::io::Result<T>) -> Result<T> {
        let Form::Named(file) = &self.form else {
            bail!("{}: {}", self.source, Error::NotAKeyFile);
        };
        read(file).with_context(|| self.source.clone())
    }

    /// A key that is never raw. An identity's bytes, for one, would also be a KEM's key.
    pub fn to_named<K: Key>(&self) -> Result<K> {
        self.to_key(|_| Err(Error::NotAKeyFile))
    }
}
