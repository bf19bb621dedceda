//! Which of a connector's servers may answer at an address.

use crate::PeerKey;

/// A server's public identity, and where a [`Connector`](crate::Connector) accepts it. A [`PeerKey`]
/// converts to one that is accepted at any host that has no identity of its own.
#[derive(Clone, Debug)]
pub struct TrustedServer {
    pub(crate) key: PeerKey,
    pub(crate) place: Option<String>,
}

impl TrustedServer {
    /// Accepts `key` only at `place`, which is `HOST` or `HOST:PORT`, and there accepts no key that is
    /// not tied to it. The host is compared with the text that `connect` or a URL gives, in any case,
    /// and not with what it resolves to. The keys of a `HOST:PORT` take the place of its `HOST`'s.
    pub fn at(place: &str, key: impl Into<PeerKey>) -> Self {
        let (key, place) = (key.into(), Some(place.into()));
        Self { key, place }
    }

    /// How closely it is tied to `address`, if it is accepted there at all.
    pub(crate) fn fit(&self, address: &str) -> Option<u8> {
        let Some((own_host, own_port)) = self.place.as_deref().map(split) else {
            return Some(0);
        };
        let (host, port) = split(address);
        let fits = host == own_host && own_port.is_none_or(|it| Some(it) == port);
        fits.then_some(1 + u8::from(own_port.is_some()))
    }

    pub(crate) fn check(&self) -> std::io::Result<()> {
        let Some(place) = &self.place else {
            return Ok(());
        };
        let (host, port) = split(place);
        let refusal =
            |_| format!("a server must be tied to HOST or HOST:PORT, and not to {place:?}");
        let address = format!("{host}:{}", port.unwrap_or(80));
        crate::destination::check(&address).map_err(|it| crate::invalid(refusal(it)))
    }
}

impl<K: Into<PeerKey>> From<K> for TrustedServer {
    fn from(key: K) -> Self {
        let (key, place) = (key.into(), None);
        Self { key, place }
    }
}

/// The host in one spelling, and the port if there is one.
fn split(place: &str) -> (String, Option<u16>) {
    let is_bare_ip = place.parse::<std::net::IpAddr>().is_ok();
    let parts = place.rsplit_once(':').filter(|_| !is_bare_ip);
    let parts = parts.and_then(|(host, port)| Some((host, Some(port.parse().ok()?))));
    let (host, port) = parts.unwrap_or((place, None));
    let host = host.trim_matches(['[', ']']).trim_end_matches('.');
    let ip = host
        .parse()
        .map(|it: std::net::IpAddr| it.to_canonical().to_string());
    (ip.unwrap_or_else(|_| host.to_ascii_lowercase()), port)
}

#[test]
fn a_host_has_one_spelling() {
    for (place, host, port) in [
        ("Billing.Example.:80", "billing.example", Some(80)),
        ("billing", "billing", None),
        ("[0:0::1]:7", "::1", Some(7)),
        ("[::1]", "::1", None),
        ("::1", "::1", None),
        ("[::ffff:192.0.2.1]:7", "192.0.2.1", Some(7)),
    ] {
        assert_eq!(split(place), (host.into(), port));
    }
}
