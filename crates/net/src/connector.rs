//! The client's end.

use std::collections::HashMap;
use std::fmt::Display;
use std::io;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use latkex_ake::channel::Error;
use latkex_ake::channel::opening::{Client, Computing, Step};
use latkex_ake::channel::tokio::transfer;
use tokio::io::AsyncWriteExt;
use tokio::sync::{Notify, Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout};

use crate::destination::Destination;
use crate::{Fingerprint, KeyRing, Options, PeerKey, Stream, invalid, lock, tcp, workers};

/// A small part of a listener's room for unfinished handshakes.
const HANDSHAKES_PER_ADDRESS: usize = 64;
/// How long an identity that worked at an address is tried first there. Afterwards the given order
/// holds again, so that clients move to a server's new key by themselves.
const MEMORY: Duration = Duration::from_secs(60);

/// Opens channels to the servers that it trusts. Clones share everything.
///
/// `connect` returns once the server has proved its identity, without waiting to be accepted, so
/// the first data goes with the handshake's last message and saves a round trip. A refusal after that,
/// as in Peikert's suites, is the error of [`Stream::accepted`], of every read, and of `shutdown`.
#[derive(Clone, Debug)]
pub struct Connector(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    state: Mutex<State>,
    options: Options,
    workers: Arc<Semaphore>,
}

#[derive(Debug)]
struct State {
    /// One for each of the servers' identities.
    clients: Vec<Client>,
    endpoints: HashMap<String, Arc<Endpoint>>,
}

/// What the connections to one address share.
#[derive(Debug)]
struct Endpoint {
    destination: Destination,
    has_turn: Notify,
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
        if clients.is_empty() {
            return Err(invalid(
                "a connector needs a server's public identity".into(),
            ));
        }
        Ok(Self(Arc::new(Shared {
            state: Mutex::new(State {
                clients,
                endpoints: HashMap::new(),
            }),
            workers: Semaphore::new(options.workers).into(),
            options,
        })))
    }

    /// Changes the identities for new connections, and for those that have yet to open. After an error the old ones stay.
    /// With no server, every connection fails.
    pub fn replace(
        &self,
        keys: impl Into<KeyRing>,
        servers: impl IntoIterator<Item: Into<PeerKey>>,
    ) -> io::Result<()> {
        lock(&self.0.state).clients = clients(&keys.into(), servers, &self.0.options)?;
        Ok(())
    }

    /// Opens a channel to `address`, a `SocketAddr` or a text such as `"example.org:7000"`. At most
    /// 64 handshakes with one address run at once. The rest wait for up to one time limit more, and
    /// the newest goes first, so that an overload fails only the excess.
    pub fn connect<A: Display>(
        &self,
        address: A,
    ) -> impl Future<Output = io::Result<Stream>> + Send + use<A> {
        let (shared, address) = (self.0.clone(), address.to_string());
        async move {
            let (endpoint, limit) = (shared.endpoint(&address), shared.options.time_limit);
            let _turn = timeout(limit, endpoint.turn()).await.map_err(|_| {
                let cause =
                    format!("overloaded: other handshakes kept this one waiting for {limit:?}");
                io::Error::new(io::ErrorKind::TimedOut, cause)
            })?;
            let attempts = Box::pin(timeout(limit, shared.connect(&endpoint)));
            attempts.await.map_err(|_| Error::TimedOut(limit))?
        }
    }
}

impl Shared {
    async fn connect(&self, endpoint: &Endpoint) -> io::Result<Stream> {
        let (mut clients, preferred) = (lock(&self.state).clients.clone(), endpoint.preferred());
        clients.sort_by_key(|client| Some(*client.server()) != preferred);
        let mut refusal = None;
        for client in clients {
            match self.initiate(&client, &endpoint.destination).await {
                // It has been replaced meanwhile.
                Ok(None) => return Box::pin(self.connect(endpoint)).await,
                Ok(Some(stream)) => {
                    if refusal.is_some() {
                        *lock(&endpoint.preferred) =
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
        Err(refusal.unwrap_or_else(|| invalid("there is no server's identity to trust".into())))
    }

    fn endpoint(&self, address: &str) -> Arc<Endpoint> {
        let endpoints = &mut lock(&self.state).endpoints;
        if !endpoints.contains_key(address) {
            endpoints
                .retain(|_, other| Arc::strong_count(other) > 1 || other.preferred().is_some());
        }
        let new = || Endpoint {
            destination: Destination::new(address),
            has_turn: Notify::new(),
            turns: Semaphore::new(HANDSHAKES_PER_ADDRESS),
            preferred: Mutex::new(None),
        };
        endpoints
            .entry(address.into())
            .or_insert_with(|| new().into())
            .clone()
    }

    fn trusts(&self, server: &Fingerprint) -> bool {
        (lock(&self.state).clients.iter()).any(|client| client.server() == server)
    }

    async fn initiate(&self, client: &Client, to: &Destination) -> io::Result<Option<Stream>> {
        let compute = async |work: Computing| workers::run(&self.workers, || work.run()).await?;
        // Message 1 is made while TCP connects.
        let start = async {
            match client.start() {
                Step::Compute(work) => compute(work).await,
                other => Ok(other),
            }
        };
        let (mut socket, mut step) = tokio::try_join!(to.connect(), start)?;
        tcp::reset_on_drop(&socket, false);
        tcp::tune(&socket);
        let address = socket.peer_addr().or(Err(Error::Refused))?;
        loop {
            step = match step {
                Step::Transfer(step) => transfer(&mut socket, step).await?,
                Step::LookUp(step) => step.answer(None)?,
                Step::Compute(work) => compute(work).await?,
                Step::Open(session) if !self.trusts(&session.peer) => return Ok(None),
                Step::Open(session) => {
                    let mut stream = Stream::new(socket, address, session);
                    return stream.flush().await.map(|()| Some(stream));
                }
            }
        }
    }
}

/// Wakes the newest that waits, when it is dropped.
struct Turn<'a>(Option<SemaphorePermit<'a>>, &'a Notify);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0 = None;
        self.1.notify_last();
    }
}

impl Endpoint {
    async fn turn(&self) -> Turn<'_> {
        loop {
            let mut freed = pin!(self.has_turn.notified());
            freed.as_mut().enable();
            match self.turns.try_acquire() {
                Ok(permit) => return Turn(Some(permit), &self.has_turn),
                Err(_) => freed.await,
            }
        }
    }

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
    servers.into_iter().map(Into::into).map(client).collect()
}
