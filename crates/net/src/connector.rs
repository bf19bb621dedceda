//! The client's end.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use latkex_ake::channel::Error;
use latkex_ake::channel::opening::{Client, Computing, Step};
use latkex_ake::channel::session::Session;
use latkex_ake::channel::tokio::transfer;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::sync::{Notify, Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout};

use crate::destination::Destination;
use crate::meters::{self, Side};
use crate::open_streams::OpenStreams;
use crate::{
    Fingerprint, KeyRing, Options, Peer, Stream, TrustedServer, invalid, lock, tcp, workers,
};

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
#[derive(Clone)]
pub struct Connector(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    options: Options,
    workers: Arc<Semaphore>,
    /// Each handshake holds a reference, whatever its address.
    handshakes: Arc<()>,
    open_streams: Arc<OpenStreams>,
}

struct State {
    servers: Vec<Arc<Server>>,
    endpoints: HashMap<String, Arc<Endpoint>>,
}

/// One of the identities that we trust, and our end of its handshakes.
struct Server {
    trusted: TrustedServer,
    client: Client,
}

/// What the connections to one address share.
struct Endpoint {
    destination: Destination,
    has_turn: Notify,
    turns: Semaphore,
    /// A server's identity that worked after an earlier one had failed, and until when it comes first.
    preferred: Mutex<Option<(Fingerprint, Instant)>>,
}

impl Connector {
    /// Connects as one of `keys` to any of `servers`, at any address unless they are
    /// [tied to a host](TrustedServer::at). They are tried in order,
    /// with a new connection for each. It fails if one is of a suite that `keys` lacks.
    pub fn new(
        keys: impl Into<KeyRing>,
        servers: impl IntoIterator<Item: Into<TrustedServer>>,
    ) -> io::Result<Self> {
        Self::with_options(keys, servers, Options::new())
    }

    /// [`new`](Self::new) with a context or another time limit.
    pub fn with_options(
        keys: impl Into<KeyRing>,
        servers: impl IntoIterator<Item: Into<TrustedServer>>,
        options: Options,
    ) -> io::Result<Self> {
        options.check()?;
        let servers = prepare(&keys.into(), servers, &options)?;
        if servers.is_empty() {
            return Err(invalid(
                "a connector needs a server's public identity".into(),
            ));
        }
        Ok(Self(Arc::new(Shared {
            state: Mutex::new(State {
                servers,
                endpoints: HashMap::new(),
            }),
            workers: Semaphore::new(options.workers).into(),
            handshakes: Arc::default(),
            options,
            open_streams: OpenStreams::new(Side::CLIENT),
        })))
    }

    /// Changes the identities for new connections, and for those that have yet to open. After an error the old ones stay.
    /// With no server, every connection fails.
    pub fn replace(
        &self,
        keys: impl Into<KeyRing>,
        servers: impl IntoIterator<Item: Into<TrustedServer>>,
    ) -> io::Result<()> {
        lock(&self.0.state).servers = prepare(&keys.into(), servers, &self.0.options)?;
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
            let start = Instant::now();
            let outcome = shared.connect(&address).await;
            let verdict = outcome.as_ref().map(|_| start.elapsed());
            Side::CLIENT.handshake(verdict.map_err(meters::cause));
            outcome
        }
    }

    /// Who is at the other end of each open stream, the oldest first.
    pub fn connections(&self) -> Vec<Peer> {
        self.0.open_streams.peers()
    }

    /// As [`Control::close`](crate::Control::close). [`replace`](Self::replace) leaves open streams alone,
    /// so call this after it for a server that you no longer trust. A pool then opens new ones.
    pub fn close(&self, is_chosen: impl Fn(&Peer) -> bool + Send + Sync + 'static) -> usize {
        self.0.open_streams.close(is_chosen)
    }

    pub(crate) fn options(&self) -> &Options {
        &self.0.options
    }
}

impl Shared {
    async fn connect(&self, address: &str) -> io::Result<Stream> {
        let (endpoint, limit) = (self.endpoint(address), self.options.time_limit);
        let _turn = timeout(limit, endpoint.turn()).await.map_err(|_| {
            let cause = format!("overloaded: other handshakes kept this one waiting for {limit:?}");
            io::Error::new(io::ErrorKind::TimedOut, cause)
        })?;
        let _counted = self.handshakes.clone();
        let attempts = Box::pin(timeout(limit, self.try_each(address, &endpoint)));
        attempts.await.map_err(|_| Error::TimedOut(limit))?
    }

    async fn try_each(&self, address: &str, endpoint: &Endpoint) -> io::Result<Stream> {
        let orders = self.open_streams.later_orders();
        let (mut servers, preferred) = (self.servers_at(address), endpoint.preferred());
        servers.sort_by_key(|it| Some(*it.client.server()) != preferred);
        // The server has another key, or hangs up on a suite that it lacks.
        let is_refusal =
            |it: &io::Error| matches!(Error::of(it), Some(Error::Refused | Error::Handshake(_)));
        let mut refusal = None;
        for Server { client, .. } in servers.iter().map(Arc::as_ref) {
            let (socket, session, from) = match self.initiate(client, endpoint).await {
                Err(error) if is_refusal(&error) => {
                    refusal.get_or_insert(error);
                    continue;
                }
                outcome => outcome?,
            };
            let trusted = self.servers_at(address);
            let Some(server) = trusted
                .iter()
                .find(|it| *it.client.server() == session.peer)
            else {
                // It has been replaced meanwhile.
                drop(socket);
                return Box::pin(self.try_each(address, endpoint)).await;
            };
            let peer = Peer::of(&session, server.trusted.key.name(), from);
            let mut stream = Stream::new(socket, session, peer, Side::CLIENT, &self.options);
            let _ = self.open_streams.add(&mut stream, usize::MAX, &orders);
            if refusal.is_some() {
                *lock(&endpoint.preferred) = Some((*client.server(), Instant::now() + MEMORY));
            }
            return stream.flush().await.map(|()| stream);
        }
        let none = || {
            invalid(format!(
                "there is no server's identity to trust at {address:?}"
            ))
        };
        Err(refusal.unwrap_or_else(none))
    }

    /// Those that are tied to it most closely.
    fn servers_at(&self, address: &str) -> Vec<Arc<Server>> {
        let all = &lock(&self.state).servers;
        let fits = || (all.iter()).filter_map(|it| Some((it.trusted.fit(address)?, it)));
        let best = fits().map(|it| it.0).max();
        (fits()
            .filter(|it| Some(it.0) == best)
            .map(|it| it.1.clone()))
        .collect()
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

    /// Many handshakes that computed in place would together hold up the runtime's thread.
    fn has_lone_handshake(&self) -> bool {
        Arc::strong_count(&self.handshakes) == 2
    }

    async fn initiate(
        &self,
        client: &Client,
        endpoint: &Endpoint,
    ) -> io::Result<(TcpStream, Box<Session>, SocketAddr)> {
        let compute = async |work: Computing| match work.is_quick() && self.has_lone_handshake() {
            true => work.run(),
            false => workers::run(&self.workers, || work.run()).await?,
        };
        // Message 1 is made while TCP connects.
        let start = async {
            match client.start() {
                Step::Compute(work) => compute(work).await,
                other => Ok(other),
            }
        };
        let (mut socket, mut step) = tokio::try_join!(endpoint.destination.connect(), start)?;
        tcp::reset_on_drop(&socket, false);
        tcp::tune(&socket);
        let address = socket.peer_addr().or(Err(Error::Refused))?;
        loop {
            step = match step {
                Step::Transfer(step) => transfer(&mut socket, step).await?,
                Step::LookUp(step) => step.answer(None)?,
                Step::Compute(work) => compute(work).await?,
                Step::Open(session) => return Ok((socket, session, address)),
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

fn prepare(
    keys: &KeyRing,
    servers: impl IntoIterator<Item: Into<TrustedServer>>,
    options: &Options,
) -> io::Result<Vec<Arc<Server>>> {
    let prepare = |trusted: TrustedServer| {
        trusted.check()?;
        let client = Client::new(keys, &trusted.key, &options.context)?;
        Ok(Arc::new(Server { trusted, client }))
    };
    Side::CLIENT.announce(&keys.public());
    servers.into_iter().map(Into::into).map(prepare).collect()
}

impl fmt::Debug for Connector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let servers = &lock(&self.0.state).servers;
        write!(
            f,
            "Connector({:?})",
            Vec::from_iter(servers.iter().map(|it| &it.trusted))
        )
    }
}

#[cfg(test)]
mod tests {
    use latkex_ake::{Identity, suites::FsxyX25519NewHope1024 as S};

    use super::*;

    #[tokio::test]
    async fn a_handshake_is_not_alone_beside_one_with_another_address() {
        let own = Identity::<S>::generate(&mut latkex_testkit::rng(1));
        let server = Identity::<S>::generate(&mut latkex_testkit::rng(2));
        let connector = Connector::new(own, [server.public()]).unwrap();
        let silent = [(); 2].map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap());
        let mut begun = Vec::new();
        for (listener, is_alone) in silent.iter().zip([true, false]) {
            let mut connecting = Box::pin(connector.connect(listener.local_addr().unwrap()));
            assert!(timeout(Duration::ZERO, &mut connecting).await.is_err());
            begun.push(connecting);
            assert_eq!(connector.0.has_lone_handshake(), is_alone);
        }
        begun.pop();
        assert!(connector.0.has_lone_handshake());
    }
}
