//! The channel and a TLS group beside mutual TLS 1.3, over loopback. Both ends share one core, so a
//! time is the work of both.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use latkex_ake::suites::*;
use latkex_ake::{ConfirmingSuite, Identity, PublicIdentity, channel};
use latkex_net::{Connector, Listener, MemoryStore};
use latkex_tls::groups::P384_EFRODOKEM_976_AES;
use rustls::client::Resumption;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::PrivateKeyDer;
use rustls::server::WebPkiClientVerifier;
use rustls::{
    CipherSuite, ClientConfig, ConfigBuilder, NamedGroup, RootCertStore, ServerConfig,
    WantsVerifier,
};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Mutex;
use tokio::try_join;
use tokio_rustls::{TlsAcceptor, TlsConnector};

use super::{Row, microseconds};

const CONNECTIONS: usize = 20;
const MEBIBYTES: usize = 32;
const ECHOES: usize = 1000;

trait Duplex: AsyncRead + AsyncWrite {}
impl<T: AsyncRead + AsyncWrite> Duplex for T {}

/// A client's stream and its server's.
type Ends = [Pin<Box<dyn Duplex>>; 2];
type Connecting<'a> = Pin<Box<dyn Future<Output = Result<Ends>> + 'a>>;

const LOOPBACK: &str = "127.0.0.1:0";

/// A way to open a secure connection.
trait Contender {
    fn connect(&self) -> Connecting<'_>;
}

/// `latkex-net`, as a service runs it.
struct Channel(Connector, Mutex<Listener>);

impl Channel {
    async fn new<S: ConfirmingSuite>() -> Result<Self> {
        let [client, server] = [(); 2].map(|()| Identity::<S>::generate(&mut rand::rng()));
        let clients = MemoryStore::new([client.public()]);
        let connector = Connector::new(client, [server.public()])?;
        let listener = Listener::bind(LOOPBACK, server, clients).await?;
        Ok(Self(connector, listener.into()))
    }
}

impl Contender for Channel {
    fn connect(&self) -> Connecting<'_> {
        Box::pin(async {
            let mut listener = self.1.lock().await;
            let client = self.0.connect(listener.local_addr()).await?;
            let server = listener
                .accept()
                .await
                .context("the listener has stopped")?;
            Ok([Box::pin(client) as _, Box::pin(server) as _])
        })
    }
}

/// The tokio stream between prepared keys, with no listener or connector.
struct Bare<S: ConfirmingSuite>([(Identity<S>, PublicIdentity<S>); 2], TcpListener);

impl<S: ConfirmingSuite> Bare<S> {
    async fn new() -> Result<Self> {
        let parties = [(); 2].map(|()| {
            let own = Identity::<S>::generate(&mut rand::rng());
            // Each end has its own copy of the other's matrix.
            (
                own.clone().into_prepared(),
                own.public().clone().into_prepared(),
            )
        });
        Ok(Self(parties, TcpListener::bind(LOOPBACK).await?))
    }
}

impl<S: ConfirmingSuite> Contender for Bare<S> {
    fn connect(&self) -> Connecting<'_> {
        Box::pin(async {
            let ([near, far], [client, server]) = (socket_pair(&self.1).await?, &self.0);
            let (client, server) = try_join!(
                channel::tokio::connect(near, &client.0, &server.1),
                channel::tokio::accept(far, &server.0, &client.1)
            )?;
            Ok([Box::pin(client) as _, Box::pin(server) as _])
        })
    }
}

async fn socket_pair(listener: &TcpListener) -> Result<[TcpStream; 2]> {
    let (client, (server, _)) = try_join!(
        TcpStream::connect(listener.local_addr()?),
        listener.accept()
    )?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    Ok([client, server])
}

/// Both ends show a P-256 certificate, and nothing is resumed.
struct Tls(TlsConnector, TlsAcceptor, TcpListener);

impl Tls {
    async fn new(
        client: ConfigBuilder<ClientConfig, WantsVerifier>,
        server: ConfigBuilder<ServerConfig, WantsVerifier>,
    ) -> Result<Self> {
        let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
        let certificate = rcgen::CertificateParams::new(["localhost".into()])?.self_signed(&key)?;
        let (chain, key) = (vec![certificate.der().clone()], PrivateKeyDer::from(key));
        let mut roots = RootCertStore::empty();
        roots.add(chain[0].clone())?;
        let provider = server.crypto_provider().clone();
        let verifier =
            WebPkiClientVerifier::builder_with_provider(roots.clone().into(), provider).build()?;

        let mut client = client
            .with_root_certificates(roots)
            .with_client_auth_cert(chain.clone(), key.clone_key())?;
        client.resumption = Resumption::disabled();
        let mut server = server
            .with_client_cert_verifier(verifier)
            .with_single_cert(chain, key)?;
        server.send_tls13_tickets = 0;
        let listener = TcpListener::bind(LOOPBACK).await?;
        Ok(Self(
            Arc::new(client).into(),
            Arc::new(server).into(),
            listener,
        ))
    }
}

impl Contender for Tls {
    fn connect(&self) -> Connecting<'_> {
        Box::pin(async {
            let [client, server] = socket_pair(&self.2).await?;
            let (client, server) = try_join!(
                self.0.connect("localhost".try_into()?, client),
                self.1.accept(server)
            )?;
            Ok([Box::pin(client) as _, Box::pin(server) as _])
        })
    }
}

/// Times latkex beside rustls on `provider`, with AES-256-GCM and its `group`.
pub fn compare(mut provider: CryptoProvider, group: NamedGroup, turns: usize) -> Result<Vec<Row>> {
    super::stay_on_this_core()?;
    provider
        .cipher_suites
        .retain(|suite| suite.suite() == CipherSuite::TLS13_AES_256_GCM_SHA384);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let ours = [&P384_EFRODOKEM_976_AES];
    let frodo_tls = runtime.block_on(Tls::new(
        latkex_tls::client::require(provider.clone(), &ours)?,
        latkex_tls::server::require(provider.clone(), &ours)?,
    ))?;
    provider.kx_groups.retain(|listed| listed.name() == group);
    let (provider, versions) = (Arc::new(provider), [&rustls::version::TLS13]);
    let peer = runtime.block_on(Tls::new(
        ClientConfig::builder_with_provider(provider.clone()).with_protocol_versions(&versions)?,
        ServerConfig::builder_with_provider(provider).with_protocol_versions(&versions)?,
    ))?;
    let default = runtime.block_on(Channel::new::<FsxyX25519FrodoKem976Aes>())?;
    let mixed = runtime.block_on(Channel::new::<FsxyX25519MlKem1024FrodoKem976Aes>())?;
    let ml_kem = runtime.block_on(Channel::new::<FsxyX25519MlKem1024>())?;
    let level_5 = runtime.block_on(Channel::new::<FsxyP384FrodoKem1344Aes>())?;
    let newhope = runtime.block_on(Channel::new::<FsxyX25519NewHope1024>())?;

    let bare_default = runtime.block_on(Bare::<FsxyX25519FrodoKem976Aes>::new())?;
    let bare_mixed = runtime.block_on(Bare::<FsxyX25519MlKem1024FrodoKem976Aes>::new())?;

    use Job::{Connection, Echo, Mebibyte};
    #[rustfmt::skip]
    let cases: [(&str, [&dyn Contender; 2], Job); 10] = [
        ("channel, default suite: a connection", [&default, &peer], Connection),
        ("channel, mixed suite: a connection", [&mixed, &peer], Connection),
        ("channel, ML-KEM suite: a connection", [&ml_kem, &peer], Connection),
        ("channel, level 5 suite: a connection", [&level_5, &peer], Connection),
        ("channel, NewHope suite: a connection", [&newhope, &peer], Connection),
        ("TLS, P384-eFrodoKEM-976-AES: a connection", [&frodo_tls, &peer], Connection),
        ("channel: 1 MiB", [&default, &peer], Mebibyte),
        ("channel: an echo of 128 bytes", [&default, &peer], Echo),
        ("default suite, beside our own bare stream", [&default, &bare_default], Connection),
        ("mixed suite, beside our own bare stream", [&mixed, &bare_mixed], Connection),
    ];
    let row = |(what, [ours, theirs], job): (&str, [&dyn Contender; 2], Job)| {
        let time = |contender| runtime.block_on(job.time(contender));
        let turns: Result<Vec<_>> = (0..turns)
            .map(|_| Ok([time(ours)?, time(theirs)?]))
            .collect();
        Ok(Row::new(what, turns?))
    };
    cases.into_iter().map(row).collect()
}

#[derive(Clone, Copy)]
enum Job {
    /// From TCP's handshake to the first echo.
    Connection,
    /// One way, in writes of 64 KiB.
    Mebibyte,
    Echo,
}

impl Job {
    async fn time(self, contender: &dyn Contender) -> Result<f64> {
        let mut ends = open(contender).await?;
        let (count, start) = (self.count(), Instant::now());
        match self {
            Self::Connection => {
                for _ in 0..count {
                    open(contender).await?;
                }
            }
            Self::Mebibyte => carry(&mut ends, &vec![1; 64 << 10], 16 * count).await?,
            Self::Echo => {
                for _ in 0..count {
                    echo(&mut ends, &[1; 128]).await?;
                }
            }
        }
        Ok(microseconds(start) / count as f64)
    }

    fn count(self) -> usize {
        match self {
            Self::Connection => CONNECTIONS,
            Self::Mebibyte => MEBIBYTES,
            Self::Echo => ECHOES,
        }
    }
}

async fn open(contender: &dyn Contender) -> Result<Ends> {
    let mut ends = contender.connect().await?;
    echo(&mut ends, &[1]).await?;
    Ok(ends)
}

async fn echo(ends: &mut Ends, data: &[u8]) -> Result<()> {
    for _ in 0..2 {
        carry(ends, data, 1).await?;
        ends.swap(0, 1);
    }
    Ok(())
}

/// Sends `data` from the first end to the second, `count` times.
async fn carry([from, to]: &mut Ends, data: &[u8], count: usize) -> Result<()> {
    let mut received = vec![0; data.len()];
    let sending = async {
        for _ in 0..count {
            from.write_all(data).await?;
        }
        from.flush().await
    };
    let receiving = async {
        for _ in 0..count {
            to.read_exact(&mut received).await?;
        }
        Ok(())
    };
    try_join!(sending, receiving)?;
    ensure!(received == data, "other data arrived");
    Ok(())
}
