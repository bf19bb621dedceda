//! The groups and certificates under test, and the two ends' configurations.

use std::sync::Arc;

use anyhow::{Result, ensure};
use latkex_lwe_frodo::FrodoRecommended;
use latkex_ring_lwe::{NewHopeUsenix, research::Bcns};
use latkex_tls::{Curve, Group, groups};
use rsa::pkcs8::EncodePrivateKey;
use rustls::client::Resumption;
use rustls::crypto::{CryptoProvider, SupportedKxGroup, ring};
use rustls::pki_types::{PrivatePkcs8KeyDer, ServerName};
use rustls::server::NoServerSessionStorage;
use rustls::version::TLS13;
use rustls::{ClientConfig, CommonState, Connection, HandshakeKind, RootCertStore, ServerConfig};
use serde::{Deserialize, Serialize};

use crate::comparators::{ntru::Ntru743, rsa::KEY};

const HOST: &str = "localhost";

static GROUPS: [&Group; 11] = [
    &Group::alone::<Bcns, 0xFE80>(),
    &Group::alone::<NewHopeUsenix, 0xFE81>(),
    &Group::alone::<Ntru743, 0xFE82>(),
    &Group::alone::<FrodoRecommended, 0xFE83>(),
    &groups::FRODOKEM_640_AES,
    &Group::hybrid::<Bcns, 0xFE90>(Curve::P256),
    &Group::hybrid::<NewHopeUsenix, 0xFE91>(Curve::P256),
    &Group::hybrid::<Ntru743, 0xFE92>(Curve::P256),
    &Group::hybrid::<FrodoRecommended, 0xFE93>(Curve::P256),
    &groups::P256_FRODOKEM_640_AES,
    &groups::P384_EFRODOKEM_976_AES,
];

/// A TLS group, and its name.
#[derive(Clone, Debug)]
pub struct KeyExchange {
    /// A hybrid's starts with its curve.
    pub name: String,
    /// The only group that either end has.
    pub group: &'static dyn SupportedKxGroup,
}

/// ring's ECDHE, the usual post-quantum hybrid, and then latkex's groups.
pub fn key_exchanges() -> Vec<KeyExchange> {
    let ecdhe = KeyExchange {
        name: "ECDHE-P256".into(),
        group: ring::kx_group::SECP256R1,
    };
    let ours = GROUPS.map(|group| KeyExchange {
        name: group.to_string(),
        group: on_rings_curve(group),
    });
    let usual = KeyExchange {
        name: "X25519MLKEM768".into(),
        group: &super::x25519_ml_kem::X25519MlKem768,
    };
    [ecdhe, usual].into_iter().chain(ours).collect()
}

/// A hybrid takes the baseline's own code for its curve.
fn on_rings_curve(group: &'static Group) -> &'static dyn SupportedKxGroup {
    let builder = latkex_tls::client::require(ring::default_provider(), &[group]);
    builder
        .expect("ring has no such code point")
        .crypto_provider()
        .kx_groups[0]
}

/// The key in the server's self-signed certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Certificate {
    /// On P-256.
    Ecdsa,
    /// Of 3072 bits.
    Rsa,
}

impl Certificate {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Ecdsa, Self::Rsa];

    /// `ECDSA` or `RSA`.
    pub fn name(self) -> String {
        format!("{self:?}").to_uppercase()
    }

    fn key(self) -> Result<rcgen::KeyPair> {
        Ok(match self {
            Self::Ecdsa => rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?,
            Self::Rsa => rcgen::KeyPair::try_from(KEY.to_pkcs8_der()?.as_bytes())?,
        })
    }
}

/// Both ends of one experiment: one group, the paper's AES-256-GCM with SHA-384, no resumption.
#[derive(Clone, Debug)]
pub struct Configs {
    /// The client's.
    pub client: Arc<ClientConfig>,
    /// The server's.
    pub server: Arc<ServerConfig>,
    /// What every connection must have used.
    pub expected: KeyExchange,
}

impl Configs {
    /// Makes a certificate that the client trusts.
    pub fn new(exchange: &KeyExchange, certificate: Certificate) -> Result<Self> {
        let provider = Arc::new(CryptoProvider {
            kx_groups: vec![exchange.group],
            cipher_suites: vec![ring::cipher_suite::TLS13_AES_256_GCM_SHA384],
            ..ring::default_provider()
        });
        let key = certificate.key()?;
        let signed = rcgen::CertificateParams::new([HOST.into()])?.self_signed(&key)?;
        let key = PrivatePkcs8KeyDer::from(key.serialize_der());

        let mut server = ServerConfig::builder_with_provider(provider.clone())
            .with_protocol_versions(&[&TLS13])?
            .with_no_client_auth()
            .with_single_cert(vec![signed.der().clone()], key.into())?;
        server.session_storage = Arc::new(NoServerSessionStorage {});
        server.send_tls13_tickets = 0;

        let mut roots = RootCertStore::empty();
        roots.add(signed.der().clone())?;
        let mut client = ClientConfig::builder_with_provider(provider)
            .with_protocol_versions(&[&TLS13])?
            .with_root_certificates(roots)
            .with_no_client_auth();
        client.resumption = Resumption::disabled();
        Ok(Self {
            client: client.into(),
            server: server.into(),
            expected: exchange.clone(),
        })
    }

    pub(super) fn host() -> ServerName<'static> {
        HOST.try_into().expect("a valid name")
    }

    /// Refuses a connection that took another group, was resumed, or needed a second hello.
    pub(super) fn check(&self, connection: &CommonState) -> Result<()> {
        let (KeyExchange { name, group }, kind) = (&self.expected, connection.handshake_kind());
        let negotiated = connection
            .negotiated_key_exchange_group()
            .map(|group| group.name());
        ensure!(
            negotiated == Some(group.name()),
            "negotiated {negotiated:?} in place of {name}"
        );
        ensure!(
            kind == Some(HandshakeKind::Full),
            "the handshake was {kind:?}, not a full one"
        );
        Ok(())
    }

    /// The bytes of all TLS records in a handshake, both ways.
    pub fn handshake_bytes(&self) -> Result<usize> {
        let mut sender = Connection::from(rustls::ClientConnection::new(
            self.client.clone(),
            Self::host(),
        )?);
        let mut receiver = Connection::from(rustls::ServerConnection::new(self.server.clone())?);
        let mut total = 0;
        while sender.wants_write() {
            let mut flight = Vec::new();
            while sender.wants_write() {
                total += sender.write_tls(&mut flight)?;
            }
            let mut unread = &flight[..];
            while !unread.is_empty() {
                receiver.read_tls(&mut unread)?;
                receiver.process_new_packets()?;
            }
            std::mem::swap(&mut sender, &mut receiver);
        }
        self.check(&sender)?;
        Ok(total)
    }
}
