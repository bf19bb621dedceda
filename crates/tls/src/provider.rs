//! A provider cut down to the groups that a configuration insists on.

use std::ptr;
use std::sync::Arc;

use rustls::crypto::CryptoProvider;

use crate::{Error, Group};

/// `provider` with no group but `groups`, and no suite but TLS 1.3's.
pub(crate) fn restrict(
    mut provider: CryptoProvider,
    groups: &[&'static Group],
) -> Result<Arc<CryptoProvider>, Error> {
    if groups.is_empty() {
        return Err(Error::NoGroups);
    }
    provider
        .cipher_suites
        .retain(|suite| suite.tls13().is_some());
    if provider.cipher_suites.is_empty() {
        return Err(Error::NoTls13);
    }

    let own = std::mem::take(&mut provider.kx_groups);
    for group in groups {
        let ours = group.as_kx_group();
        let known = own.iter().chain(&provider.kx_groups).copied();
        let mut others = known.filter(|other| !ptr::addr_eq(*other, ours));
        if let Some(other) = others.find(|other| other.name() == ours.name()) {
            return Err(Error::CodePointTaken {
                code_point: group.code_point(),
                groups: [format!("{other:?}"), group.to_string()],
            });
        }
        if !provider
            .kx_groups
            .iter()
            .any(|listed| listed.name() == ours.name())
        {
            provider.kx_groups.push(ours);
        }
    }
    Ok(Arc::new(provider))
}
