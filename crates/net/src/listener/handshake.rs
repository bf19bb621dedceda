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

use super::Shared;
use crate::admission::{Refusal, Slot, Stage};
use crate::{Fingerprint, PeerKey, PeerStore, StoreError, Stream, lock};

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
    let mut step = lock(&shared.server).start();
    // A look-up or work is for message 1, and then for message 3.
    let mut stage = Stage::Offered;
    let session = loop {
        step = match step {
            Step::Transfer(step) => transfer(&mut tcp, step).await?,
            Step::LookUp(step) => {
                slot.reach(stage);
                let peer = find(*step.claimed()).await?;
                step.answer(peer)?
            }
            Step::Compute(step) => {
                slot.reach(std::mem::replace(&mut stage, Stage::Proving));
                slot.compute(|| step.run()).await??
            }
            Step::Open(session) => break session,
        }
    };
    slot.reach(Stage::Proving);

    let (peer, mut stream) = (session.peer, Stream::new(tcp, address, session));
    (slot.await_own(shared.open_streams.add(&mut stream, &slot))).await;
    let place = slot.await_own(queue.reserve()).await;
    let place = place.map_err(|_| io::Error::other("the listener has gone"))?;
    // The peer may have been removed since its look-up. From now on a removal finds this stream.
    if find(peer)
        .await?
        .is_none_or(|found| *found.fingerprint() != peer)
    {
        return Err(Error::from(latkex_ake::Error::UnknownPeer(peer)).into());
    }
    // This accepts the client.
    stream.flush().await?;
    place.send(stream);
    Ok(())
}
