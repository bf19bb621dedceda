//! A client that requires its groups, or prefers them.

use rustls::client::{KeyShareSelection, KeyShareSelector};
use rustls::crypto::{CryptoProvider, SupportedKxGroup};
use rustls::version::TLS13;
use rustls::{ClientConfig, ConfigBuilder, NamedGroup, WantsVerifier};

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

/// Makes a configuration that lists `groups` first, and then `provider`'s own groups and versions.
/// `finish` completes it, with the roots and any client certificate.
///
/// It connects wherever `provider` alone would, and gets a post-quantum group wherever that would,
/// whichever servers it has met before. For that, its first hello has key shares only for
/// `provider`'s ML-KEM groups, if there are any. A server asks for any other group, one of `groups`
/// too, which costs a round trip and rules out early data.
///
/// A server that has ML-KEM too, and would rather take a share than ask for one, gives ML-KEM.
/// Botan's is such a server, and those of [`server`](crate::server) are not.
pub fn prefer(
    mut provider: CryptoProvider,
    groups: &[&'static Group],
    finish: impl FnOnce(
        ConfigBuilder<ClientConfig, WantsVerifier>,
    ) -> Result<ClientConfig, rustls::Error>,
) -> Result<ClientConfig, Error> {
    let ours = restrict(provider.clone(), groups)?.kx_groups.clone();
    let is_ours = |name| ours.iter().any(|own| own.name() == name);
    provider.kx_groups.retain(|group| !is_ours(group.name()));
    provider.kx_groups.splice(..0, ours);

    let builder = ClientConfig::builder_with_provider(provider.into());
    let mut config = finish(builder.with_safe_default_protocol_versions()?)?;
    config.kx_selector = &MlKemOnly;
    Ok(config)
}

/// The ML-KEM shares that rustls would send with or without its hint, and no others.
///
/// The hint is kept by host name, so it may come from another server. Whatever it is:
///
/// - No share of ours, as BoringSSL refuses a hello of over 16 KiB, and a ticket or the list of
///   protocols can fill what even a small share leaves.
/// - No curve's, as OpenSSL takes a share that it was sent before a group that it prefers.
/// - Always ML-KEM's, as OpenSSL would otherwise ask for a curve that it ranks higher.
#[derive(Debug)]
struct MlKemOnly;

impl KeyShareSelector for MlKemOnly {
    fn select_key_shares(
        &self,
        hint: Option<usize>,
        groups: &[&'static dyn SupportedKxGroup],
    ) -> KeyShareSelection {
        let names = || groups.iter().map(|group| group.name());
        let first = names().position(|name| name.post_quantum_secure());
        // rustls counts this one as classical, and so may send its share in place of a curve's.
        let largest = names().position(|name| name == NamedGroup::secp384r1MLKEM1024);
        let hint = hint.filter(|&place| groups[place].name().post_quantum_secure());
        let places = [first, largest, hint].into_iter().flatten();
        places.fold(KeyShareSelection::new(), KeyShareSelection::with)
    }
}
