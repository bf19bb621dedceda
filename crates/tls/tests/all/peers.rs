//! Clients and servers, and a handshake between them in memory.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, LazyLock};

use latkex_ring_lwe::{NewHope1024Cpa, NewHopeUsenix};
use latkex_tls::server::Configs;
use latkex_tls::{Curve, Group, client, server};
use rustls::crypto::ring::default_provider;
use rustls::crypto::{CryptoProvider, SupportedKxGroup};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::*;

pub static NEWHOPE: Group = Group::alone::<NewHopeUsenix, 0xFE80>();
pub static X25519_NEWHOPE: Group = Group::hybrid::<NewHope1024Cpa, 0xFE81>(Curve::X25519);

pub static IDENTITY: LazyLock<(CertificateDer, PrivateKeyDer)> = LazyLock::new(|| {
    let made = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    (made.cert.into(), made.signing_key.into())
});

pub fn roots() -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add(IDENTITY.0.clone()).unwrap();
    roots
}

/// ring's provider with these groups, and the suites of these versions.
pub fn provider(
    groups: &[&'static dyn SupportedKxGroup],
    versions: &[&SupportedProtocolVersion],
) -> CryptoProvider {
    let mut provider = default_provider();
    provider.kx_groups = groups.to_vec();
    (provider.cipher_suites).retain(|suite| versions.contains(&suite.version()));
    provider
}

fn trusting(builder: ConfigBuilder<ClientConfig, WantsVerifier>) -> Arc<ClientConfig> {
    Arc::new(
        builder
            .with_root_certificates(roots())
            .with_no_client_auth(),
    )
}

pub fn insisting(groups: &[&'static Group]) -> Arc<ClientConfig> {
    trusting(client::require(default_provider(), groups).unwrap())
}

pub fn preferring(
    groups: &[&'static Group],
    others: &[&'static dyn SupportedKxGroup],
) -> Arc<ClientConfig> {
    let config = client::prefer(provider(others, ALL_VERSIONS), groups, |builder| {
        Ok(Arc::unwrap_or_clone(trusting(builder)))
    });
    config.unwrap().into()
}

/// A client that uses rustls directly.
pub fn listing(
    groups: &[&'static dyn SupportedKxGroup],
    versions: &[&'static SupportedProtocolVersion],
) -> Arc<ClientConfig> {
    let builder = ClientConfig::builder_with_provider(provider(groups, versions).into());
    trusting(builder.with_protocol_versions(versions).unwrap())
}

pub fn certified(
    builder: ConfigBuilder<ServerConfig, WantsVerifier>,
) -> Result<ServerConfig, Error> {
    let builder = builder.with_no_client_auth();
    builder.with_single_cert(vec![IDENTITY.0.clone()], IDENTITY.1.clone_key())
}

pub enum Server {
    Single(Arc<ServerConfig>),
    Preferring(Configs),
}

impl Server {
    pub fn requiring(groups: &[&'static Group]) -> Self {
        let builder = server::require(default_provider(), groups).unwrap();
        Self::Single(certified(builder).unwrap().into())
    }

    pub fn preferring(groups: &[&'static Group]) -> Self {
        Self::Preferring(server::prefer(default_provider(), groups, certified).unwrap())
    }

    /// A server that uses rustls directly.
    pub fn listing(
        groups: &[&'static dyn SupportedKxGroup],
        versions: &[&'static SupportedProtocolVersion],
    ) -> Self {
        let builder = ServerConfig::builder_with_provider(provider(groups, versions).into());
        let builder = builder.with_protocol_versions(versions).unwrap();
        Self::Single(certified(builder).unwrap().into())
    }
}

/// One side's end of a connection.
pub struct Socket {
    pub incoming: VecDeque<u8>,
    pub outgoing: Vec<u8>,
    pub read_size: usize,
}

impl Socket {
    pub fn new(read_size: usize) -> Self {
        Self {
            incoming: VecDeque::new(),
            outgoing: Vec::new(),
            read_size,
        }
    }

    /// Gives `connection` all that has arrived, and takes all that it has to send.
    fn drive<T>(&mut self, connection: &mut ConnectionCommon<T>) -> Result<(), Error> {
        let mut result = connection.process_new_packets().map(drop);
        while result.is_ok() && !self.incoming.is_empty() {
            connection.read_tls(self).unwrap();
            result = connection.process_new_packets().map(drop);
        }
        while connection.wants_write() {
            connection.write_tls(self).unwrap();
        }
        result
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.incoming)
            .take(self.read_size as u64)
            .read(buffer)
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.outgoing.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Debug)]
pub struct Connected {
    pub client: ClientConnection,
    pub server: ServerConnection,
}

impl Connected {
    /// The name of the group, on which both sides must agree.
    pub fn group(&self) -> String {
        let [client, server] = [&**self.client, &**self.server].map(|side: &CommonState| {
            format!("{:?}", side.negotiated_key_exchange_group().unwrap())
        });
        assert_eq!(client, server);
        client
    }

    pub fn kind(&self) -> HandshakeKind {
        self.client.handshake_kind().unwrap()
    }
}

/// The error of the side that gave up, and the alert that the other side read.
#[derive(Debug, PartialEq)]
pub enum Refused {
    ByClient(Error, AlertDescription),
    ByServer(Error, AlertDescription),
}

fn alert(result: Result<(), Error>) -> AlertDescription {
    match result {
        Err(Error::AlertReceived(alert)) => alert,
        other => panic!("expected an alert, got {other:?}"),
    }
}

pub fn connect(client: &Arc<ClientConfig>, server: &Server) -> Result<Connected, Refused> {
    connect_through(client, server, usize::MAX, &mut |_, _| {})
}

/// Shakes hands and sends data both ways. `wire` sees each flight with its sender, and may edit it.
pub fn connect_through(
    client: &Arc<ClientConfig>,
    server: &Server,
    read_size: usize,
    wire: &mut dyn FnMut(Side, &mut Vec<u8>),
) -> Result<Connected, Refused> {
    let mut carry = |sender, from: &mut Socket, to: &mut Socket| {
        wire(sender, &mut from.outgoing);
        to.incoming.extend(from.outgoing.drain(..));
    };
    let (near, far) = (&mut Socket::new(read_size), &mut Socket::new(read_size));

    let mut client =
        ClientConnection::new(client.clone(), "localhost".try_into().unwrap()).unwrap();
    client.writer().write_all(b"ping").unwrap();
    near.drive(&mut client).unwrap();
    carry(Side::Client, near, far);

    let accepted = match server {
        Server::Single(config) => ServerConnection::new(config.clone()),
        Server::Preferring(configs) => configs
            .accept(far)
            .map_err(|error| error.downcast().unwrap()),
    };
    let mut server = match accepted {
        Ok(server) => server,
        Err(error) => {
            carry(Side::Server, far, near);
            return Err(Refused::ByServer(error, alert(near.drive(&mut client))));
        }
    };
    server.writer().write_all(b"pong").unwrap();

    // A retry, the handshake, and the tickets.
    for _ in 0..3 {
        let result = far.drive(&mut server);
        carry(Side::Server, far, near);
        if let Err(error) = result {
            return Err(Refused::ByServer(error, alert(near.drive(&mut client))));
        }
        let result = near.drive(&mut client);
        carry(Side::Client, near, far);
        if let Err(error) = result {
            return Err(Refused::ByClient(error, alert(far.drive(&mut server))));
        }
    }

    for (mut reader, expected) in [(server.reader(), b"ping"), (client.reader(), b"pong")] {
        let mut received = [0; 4];
        reader.read_exact(&mut received).unwrap();
        assert_eq!(&received, expected);
    }
    Ok(Connected { client, server })
}
