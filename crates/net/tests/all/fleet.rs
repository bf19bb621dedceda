//! The rotations of `docs/operating.md`, step by step, while requests run.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use tokio::task::JoinSet;

use super::*;

const SERVERS: usize = 2;
const CLIENTS: usize = 3;

/// Each request opens a connection of its own, so each meets the keys of its moment.
struct Fleet {
    servers: Vec<(Control, MemoryStore)>,
    clients: Vec<Connector>,
    /// The client and the server's identity, for each request since the last look.
    served: Arc<Mutex<Vec<(Fingerprint, Fingerprint)>>>,
    /// For each client and server, how many requests have been answered.
    answered: Vec<Arc<AtomicU64>>,
    traffic: JoinSet<io::Result<()>>,
}

impl Fleet {
    async fn start<S: ConfirmingSuite>(server: &Identity<S>, client: &Identity<S>) -> Self {
        let clients = Vec::from_iter((0..CLIENTS).map(|_| connector(client, server)));
        let (mut servers, mut answered, mut traffic) = (Vec::new(), Vec::new(), JoinSet::new());
        let served = Arc::<Mutex<Vec<_>>>::default();
        for _ in 0..SERVERS {
            let peers = MemoryStore::new([client.public()]);
            let mut listener = listen(server.clone(), peers.clone()).await;
            servers.push((listener.control(), peers));
            for connector in &clients {
                let count = Arc::<AtomicU64>::default();
                answered.push(count.clone());
                traffic.spawn(ask_for_ever(
                    connector.clone(),
                    listener.local_addr(),
                    count,
                ));
            }
            let served = served.clone();
            traffic.spawn(async move {
                while let Some(mut stream) = listener.accept().await {
                    let peer = stream.peer();
                    served
                        .lock()
                        .unwrap()
                        .push((peer.fingerprint, peer.own_identity));
                    let number = stream.read_u64().await?;
                    stream.write_u64(!number).await?;
                }
                Ok(())
            });
        }
        Self {
            servers,
            clients,
            served,
            answered,
            traffic,
        }
    }

    /// Lets two requests through from each client to each server, and says who made them. None may have
    /// failed. The first may have begun with the keys of the step before, so the next step must wait for it.
    async fn watch(&mut self) -> HashSet<(Fingerprint, Fingerprint)> {
        self.served.lock().unwrap().clear();
        let goals = Vec::from_iter(self.answered.iter().map(|it| (it, it.load(SeqCst) + 2)));
        tokio::select! {
            () = until(|| goals.iter().all(|(count, goal)| count.load(SeqCst) >= *goal)) => {}
            ended = self.traffic.join_next() => panic!("a request failed: {ended:?}"),
        }
        self.served.lock().unwrap().drain(..).collect()
    }

    /// Waits until only this client and this server's identity are seen.
    async fn settle(&mut self, client: Fingerprint, server: Fingerprint) {
        soon(async { while self.watch().await != HashSet::from([(client, server)]) {} }).await;
    }

    async fn deploy_servers(&mut self, keys: impl Into<KeyRing>, peers: &[PeerKey]) {
        let keys = keys.into();
        for (control, store) in self.servers.clone() {
            store.replace(peers.iter().cloned());
            control.set_keys(keys.clone());
            control.close_removed_peers().await.unwrap();
            self.watch().await;
        }
    }

    async fn deploy_clients(&mut self, keys: impl Into<KeyRing>, servers: &[PeerKey]) {
        let keys = keys.into();
        for connector in self.clients.clone() {
            connector
                .replace(keys.clone(), servers.iter().cloned())
                .unwrap();
            self.watch().await;
        }
    }
}

async fn ask_for_ever(
    connector: Connector,
    address: SocketAddr,
    answered: Arc<AtomicU64>,
) -> io::Result<()> {
    loop {
        let number = answered.load(SeqCst);
        let mut stream = connector.connect(address).await?;
        stream.write_u64(number).await?;
        assert_eq!(stream.read_u64().await?, !number);
        answered.fetch_add(1, SeqCst);
    }
}

fn key<S: ConfirmingSuite>(identity: &Identity<S>) -> PeerKey {
    identity.public().into()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_fleet_rotates_the_servers_key_a_clients_key_and_the_suite_with_no_failed_request() {
    let [server, next_server, client, next_client] = [1, 2, 3, 4].map(party::<NewHope>);
    let [signer, next_signer, signing_client] = [5, 6, 7].map(party::<Peikert>);
    let mut fleet = Fleet::start(&server, &client).await;
    fleet.settle(name(&client), name(&server)).await;

    let both = KeyRing::from(server).with(next_server.clone()).unwrap();
    fleet.deploy_servers(both, &[key(&client)]).await;
    fleet
        .deploy_clients(client.clone(), &[key(&next_server)])
        .await;
    fleet.settle(name(&client), name(&next_server)).await;

    fleet
        .deploy_servers(next_server.clone(), &[key(&client), key(&next_client)])
        .await;
    fleet
        .deploy_clients(next_client.clone(), &[key(&next_server)])
        .await;
    fleet.settle(name(&next_client), name(&next_server)).await;

    let both = KeyRing::from(next_server).with(signer.clone()).unwrap();
    fleet
        .deploy_servers(both, &[key(&next_client), key(&signing_client)])
        .await;
    fleet
        .deploy_clients(signing_client.clone(), &[key(&signer)])
        .await;
    fleet.settle(name(&signing_client), name(&signer)).await;
    fleet
        .deploy_servers(signer.clone(), &[key(&signing_client)])
        .await;

    // In a Peikert suite the clients go first.
    fleet
        .deploy_clients(signing_client.clone(), &[key(&next_signer), key(&signer)])
        .await;
    fleet
        .deploy_servers(next_signer.clone(), &[key(&signing_client)])
        .await;
    fleet
        .deploy_clients(signing_client.clone(), &[key(&next_signer)])
        .await;
    fleet
        .settle(name(&signing_client), name(&next_signer))
        .await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_fleet_moves_from_the_default_suite_to_the_mixed_one_with_no_failed_request() {
    let [server, client] = [1, 2].map(party::<Frodo>);
    let [new_server, new_client] = [3, 4].map(party::<suites::FsxyX25519MlKem1024FrodoKem976Aes>);
    let mut fleet = Fleet::start(&server, &client).await;
    fleet.settle(name(&client), name(&server)).await;

    let both = KeyRing::from(server).with(new_server.clone()).unwrap();
    fleet
        .deploy_servers(both, &[key(&client), key(&new_client)])
        .await;
    fleet
        .deploy_clients(new_client.clone(), &[key(&new_server)])
        .await;
    fleet.settle(name(&new_client), name(&new_server)).await;
    fleet
        .deploy_servers(new_server.clone(), &[key(&new_client)])
        .await;
    fleet.settle(name(&new_client), name(&new_server)).await;
}
