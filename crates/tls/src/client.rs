//! A client that insists on its groups.

use rustls::crypto::CryptoProvider;
use rustls::version::TLS13;
use rustls::{ClientConfig, ConfigBuilder, WantsVerifier};

use crate::provider::restrict;
use crate::{Error, Group};

/// Starts a configuration that connects with one of `groups` under TLS 1.3, or not at all. All
/// else comes from `provider`.
///
/// The first hello carries a share for the first group, or for the one that this server took last
/// time. Another costs a round trip. A resumed connection makes a fresh exchange in one of `groups`
/// too, but early data, if you enable it, is sent before that.
pub fn require(
    provider: CryptoProvider,
    groups: &[&'static Group],
) -> Result<ConfigBuilder<ClientConfig, WantsVerifier>, Error> {
    let builder = ClientConfig::builder_with_provider(restrict(provider, groups)?);
    Ok(builder.with_protocol_versions(&[&TLS13])?)
}
