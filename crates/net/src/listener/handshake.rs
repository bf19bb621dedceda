//! One connection, from its first byte to the queue.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;

use latkex_ake::channel::Error;
use latkex_ake::channel::opening::Step;
use latkex_ake::channel::tokio::transfer;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::{Duration, sleep_until};

use super::Shared;
use crate::admission::{Kind, Refusal, Slot, Stage};
use crate::meters::Side;
use crate::open_streams::LaterOrders;
use crate::{Fingerprint, Peer, PeerKey, PeerStore, StoreError, Stream, lock};

/// A peer at its limit that has got no stream for this long is not about to have room.
const TURNOVER: Duration = Duration::from_secs(1);

type LookUp<'a> = Pin<Box<dyn Future<Output = Result<Option<PeerKey>, StoreError>> + Send + 'a>>;

/// A [`PeerStore`] without its type.
pub trait AnyStore: Send + Sync {
    fn find<'a>(&'a self, claimed: &'a Fingerprint) -> LookUp<'a>;
}

impl<P: PeerStore> AnyStore for P {
    fn find<'a>(&'a self, claimed: &'a Fingerprint) -> LookUp<'a> {
        Box::pin(self.look_up(claimed))
    }
}

pub(super) async fn respond(
    shared: Arc<Shared>,
    queue: mpsc::Sender<Stream>,
    mut tcp: TcpStream,
    address: SocketAddr,
    slot: Slot,
) -> Result<(), Refusal> {
    let find = async |claimed| {
        let found = slot.await_own(shared.store.find(&claimed)).await;
        found.map_err(Refusal::Store)
    };
    let (orders, mut key) = (shared.open_streams.later_orders(), None);
    let mut step = lock(&shared.server).start();
    // A look-up or work is for message 1, and then for message 3.
    let mut stage = Stage::Offered;
    let session = loop {
        step = match step {
            Step::Transfer(step) => transfer(&mut tcp, step).await?,
            Step::LookUp(step) => {
                slot.reach(stage);
                key = find(*step.claimed()).await?;
                let fastest = |key| lock(&shared.frequent_peers).fastest(key).clone();
                step.answer(key.as_ref().map(fastest))?
            }
            Step::Compute(step) => {
                slot.reach(std::mem::replace(&mut stage, Stage::Proving));
                match step.is_quick() && slot.is_alone() {
                    true => {
                        slot.reach(Stage::Answered);
                        step.run()?
                    }
                    false => slot.compute(|| step.run()).await??,
                }
            }
            Step::Open(session) => break session,
        }
    };
    slot.reach(Stage::Proving);

    let peer = Peer::of(&session, key.as_ref().and_then(PeerKey::name), address);
    let mut stream = Stream::new(tcp, session, peer.clone(), Side::SERVER, &shared.options);
    (slot.await_own(await_room(&shared, &mut stream, &slot, &orders))).await;
    let place = slot.await_own(queue.reserve()).await;
    let place = place.map_err(|_| io::Error::other("the listener has gone"))?;
    // The peer may have been removed or renamed since its look-up. From now on that finds this stream.
    let is_same =
        |it: PeerKey| *it.fingerprint() == peer.fingerprint && it.name() == peer.name.as_deref();
    if !find(peer.fingerprint).await?.is_some_and(is_same) {
        return Err(Error::from(latkex_ake::Error::UnknownPeer(peer.fingerprint)).into());
    }
    if let Some(key) = key {
        lock(&shared.frequent_peers).visit(key);
    }
    // This accepts the client.
    stream.flush().await?;
    place.send(stream);
    Ok(())
}

/// Lists the stream once its peer has room for it. If the peer has got no stream for a while, the wait
/// may be long, and must keep no other peer out.
async fn await_room(shared: &Shared, stream: &mut Stream, slot: &Slot, orders: &LaterOrders) {
    let (streams, limit) = (&shared.open_streams, shared.max_per_peer);
    while let (change, Err(newest)) = (streams.change(), streams.add(stream, limit, orders)) {
        if shared.log.count(Kind::PeerIsFull) {
            let peer = stream.peer();
            tracing::warn!(peer = %peer.fingerprint, name = peer.name.as_deref(),
                "{peer} has its limit of {limit} connections, so its new ones wait");
        }
        let is_stuck = newest.elapsed() >= TURNOVER;
        slot.set_dispensable(is_stuck);
        tokio::select! {
            () = change => {}
            () = sleep_until(newest + TURNOVER), if !is_stuck => {}
        }
    }
    slot.set_dispensable(false);
}
