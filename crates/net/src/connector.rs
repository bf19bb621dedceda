//! The client's end.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use latkex_ake::channel::Error;
use latkex_ake::channel::opening::{Client, Computing, Step};
use latkex_ake::channel::tokio::transfer;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout};

use crate::{Fingerprint, KeyRing, Options, PeerKey, Stream, invalid, lock, tcp, workers};

/// Well within a listener's limit for one source.
const HANDSHAKES_PER_ADDRESS: usize = 64;
/// How long an identity that worked at an address is tried first there. Afterwards the given order
/// holds again, so that clients move to a server's new key by themselves.
const MEMORY: Duration = Duration::from_secs(60);

/// Opens channels to the servers that it trusts. Clones share everything.
///
/// `connect` returns once the server has proved its identity, without waiting to be accepted, so
/// the first data goes with the handshake's last message and saves a round trip. A refusal after that,
/// as in Peikert's suites, is the error of [`Stream::accepted`], of every read, and of `shutdown`.
#[derive(Clone)]
pub struct Connector(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    options: Options,
    workers: Arc<Semaphore>,
}

struct State {
    /// One for each of the servers' identities.
    clients: Vec<Client>,
    destinations: HashMap<String, Arc<Destination>>,
}

struct Destination {
    turns: Semaphore,
    /// A server's identity that worked after an earlier one had failed, and until when it comes first.
    preferred: Mutex<Option<(Fingerprint, Instant)>>,
}

impl Connector {
    /// Connects as one of `keys` to any of `servers`, whatever its address. They are tried in order,
    /// with a new connection for each. It fails if one is of a suite that `keys` lacks.
    pub fn new(
        keys: impl Into<KeyRing>,
        servers: impl IntoIterator<Item: Into<PeerKey>>,
    ) -> io::Result<Self> {
        Self::with_options(keys, servers, Options::new())
    }

    /// [`new`](Self::new) with a context or another time limit.
    pub fn with_options(
        keys: impl Into<KeyRing>,
        servers: impl IntoIterator<Item: Into<PeerKey>>,
        options: Options,
    ) -> io::Result<Self> {
        options.check()?;
        let clients = clients(&keys.into(), servers, &options)?;
        Ok(Self(Arc::new(Shared {
            state: Mutex::new(State {
                clients,
                destinations: HashMap::new(),
            }),
            workers: Semaphore::new(options.workers).into(),
            options,
        })))
    }

    /// Changes the identities for new connections. After an error the old ones stay.
    pub fn replace(
        &self,
        keys: impl Into<KeyRing>,
        servers: impl IntoIterator<Item: Into<PeerKey>>,
    ) -> io::Result<()> {
        lock(&self.0.state).clients = clients(&keys.into(), servers, &self.0.options)?;
        Ok(())
    }

    /// Opens a channel to `address`, a `SocketAddr` or a text such as `"example.org:7000"`. At most
    /// 64 handshakes with one address run at once, and the rest wait within their time limit.
    pub fn connect<A: Display>(
        &self,
        address: A,
    ) -> impl Future<Output = io::Result<Stream>> + Send + use<A> {
        let (shared, address) = (self.0.clone(), address.to_string());
        async move {
            let limit = shared.options.time_limit;
            let attempts = Box::pin(timeout(limit, shared.connect(&address)));
            attempts.await.map_err(|_| Error::TimedOut(limit))?
        }
    }
}

impl Shared {
    async fn connect(&self, address: &str) -> io::Result<Stream> {
        let destination = self.destination(address);
        let _turn = destination.turns.acquire().await;
        let (mut clients, preferred) = (lock(&self.state).clients.clone(), destination.preferred());
        clients.sort_by_key(|client| Some(*client.server()) != preferred);
        let mut refusal = None;
        for client in clients {
            match self.initiate(&client, address).await {
                Ok(stream) => {
                    if refusal.is_some() {
                        *lock(&destination.preferred) =
                            Some((*client.server(), Instant::now() + MEMORY));
                    }
                    return Ok(stream);
                }
                // The server has another key, or hangs up on a suite that it lacks.
                Err(error)
                    if matches!(
                        Error::of(&error),
                        Some(Error::Refused | Error::Handshake(_))
                    ) =>
                {
                    refusal.get_or_insert(error);
                }
                Err(error) => return Err(error),
            }
        }
        Err(refusal.expect("there is a server"))
    }

    fn destination(&self, address: &str) -> Arc<Destination> {
        let destinations = &mut lock(&self.state).destinations;
        if !destinations.contains_key(address) {
            destinations
                .retain(|_, other| Arc::strong_count(other) > 1 || other.preferred().is_some());
        }
        let new = || Destination {
            turns: Semaphore::new(HANDSHAKES_PER_ADDRESS),
            preferred: Mutex::new(None),
        };
        destinations
            .entry(address.into())
            .or_insert_with(|| new().into())
            .clone()
    }

    async fn initiate(&self, client: &Client, address: &str) -> io::Result<Stream> {
        let compute = async |work: Computing| workers::run(&self.workers, || work.run()).await?;
        // Message 1 is made while TCP connects.
        let start = async {
            match client.start() {
                Step::Compute(work) => compute(work).await,
                other => Ok(other),
            }
        };
        let (mut socket, mut step) = tokio::try_join!(TcpStream::connect(address), start)?;
        tcp::tune(&socket);
        let address = socket.peer_addr().or(Err(Error::Refused))?;
        loop {
            step = match step {
                Step::Transfer(step) => transfer(&mut socket, step).await?,
                Step::LookUp(step) => step.answer(None)?,
                Step::Compute(work) => compute(work).await?,
                Step::Open(session) => {
                    let mut stream = Stream::new(socket, address, session);
                    return stream.flush().await.map(|()| stream);
                }
            }
        }
    }
}

impl Destination {
    fn preferred(&self) -> Option<Fingerprint> {
        let (server, end) = (*lock(&self.preferred))?;
        (Instant::now() < end).then_some(server)
    }
}

fn clients(
    keys: &KeyRing,
    servers: impl IntoIterator<Item: Into<PeerKey>>,
    options: &Options,
) -> io::Result<Vec<Client>> {
    let client = |server: PeerKey| Client::new(keys, &server, &options.context);
    let clients: io::Result<Vec<_>> = servers.into_iter().map(Into::into).map(client).collect();
    (Some(clients?).filter(|clients| !clients.is_empty()))
        .ok_or_else(|| invalid("a connector needs a server's public identity".into()))
}

impl fmt::Debug for Connector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Connector")
            .field(&lock(&self.0.state).clients)
            .finish()
    }
}
