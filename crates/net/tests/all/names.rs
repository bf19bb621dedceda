//! Peers' names, and servers that are tied to a host.

use std::fs;

use axum::serve::ListenerExt;
use axum::{Router, extract::ConnectInfo, routing::get};
use http_body_util::BodyExt;
use hyper_util::{client::legacy::Client, rt::TokioExecutor};

use super::*;

fn named(identity: &Identity<NewHope>, name: &str) -> PeerKey {
    PeerKey::from(identity.public()).with_name(name)
}

#[tokio::test]
async fn a_file_names_its_peer_and_two_folders_can_share_a_name() {
    let root = tempfile::tempdir().unwrap();
    let folders = ["now", "next"].map(|it| root.path().join(it));
    let parties = [2, 3, 4].map(party::<NewHope>);
    folders.iter().for_each(|it| fs::create_dir(it).unwrap());
    // The last is a second file of the first key.
    let files = [
        "now/billing.pub",
        "next/billing.pub",
        "now/db.example.org.pub",
        "next/admin.pub",
    ];
    for (file, party) in files.iter().zip(parties.iter().cycle()) {
        keyfile::save(root.path().join(file), party.public()).unwrap();
    }
    let mut listener = listen(server(), FolderStore::open(folders).unwrap()).await;
    for (party, expected) in parties.iter().zip(["billing", "billing", "db.example.org"]) {
        let connector =
            Connector::with_options(party.clone(), [named(&server(), "ledger")], patient());
        let (near, far) = open(&mut listener, &connector.unwrap()).await;
        assert!(near.peer().is_named("ledger") && !near.peer().is_named(expected));
        assert_eq!(
            far.peer().to_string(),
            format!("\"{expected}\" {}", name(party))
        );
    }
}

#[tokio::test]
async fn a_connection_does_not_outlive_its_peers_name() {
    let root = tempfile::tempdir().unwrap();
    let [old, new] = ["admin.pub", "guest.pub"].map(|it| root.path().join(it));
    keyfile::save(&old, client().public()).unwrap();
    let (folder, memory) = (
        FolderStore::open([root.path()]).unwrap(),
        MemoryStore::new([named(&client(), "admin")]),
    );
    let connector = connector(&client(), &server());
    let mut listeners = [
        listen(server(), folder.clone()).await,
        listen(server(), memory.clone()).await,
    ];
    let mut pairs = Vec::new();
    for listener in &mut listeners {
        pairs.push(open(listener, &connector).await);
    }
    folder.reload().unwrap();
    memory.insert(named(&client(), "admin"));
    assert_eq!(connector.connections().len(), 2);
    assert!(listeners.iter().all(|it| it.control().counters().open == 1));

    fs::rename(old, new).unwrap();
    folder.reload().unwrap();
    memory.insert(named(&client(), "guest"));
    for (listener, (_, mut far)) in listeners.iter_mut().zip(pairs) {
        assert_eq!(
            rest(&mut far).await.unwrap_err().kind(),
            ErrorKind::ConnectionAborted
        );
        assert!(open(listener, &connector).await.1.peer().is_named("guest"));
    }
}

#[tokio::test]
async fn no_server_can_pose_at_anothers_host() {
    let [ledger, search, any] = [1, 3, 4].map(party::<NewHope>);
    let mut ports = Vec::new();
    for identity in [&ledger, &search, &any] {
        let listener = listen(identity.clone(), MemoryStore::new([client().public()])).await;
        ports.push(listener.local_addr().port());
        let app = Router::new().route("/", get(async || ""));
        tokio::spawn(axum::serve(listener, app).into_future());
    }
    let reach = async |servers: Vec<TrustedServer>, host: &str| {
        let connector = Connector::with_options(client(), servers, patient()).unwrap();
        let pool = Client::builder(TokioExecutor::new()).build::<_, String>(connector);
        let mut reached = Vec::new();
        for port in &ports {
            let response = pool
                .get(format!("http://{host}:{port}/").parse().unwrap())
                .await;
            reached.push(response.is_ok());
        }
        reached
    };
    let tied = [
        TrustedServer::at("LocalHost", ledger.public()),
        TrustedServer::at("127.0.0.1", search.public()),
    ];
    let all = [&tied[..], &[any.public().into()]].concat();
    assert_eq!(reach(all.clone(), "localhost").await, [true, false, false]);
    assert_eq!(reach(all, "127.0.0.1").await, [false, true, false]);
    assert_eq!(
        reach(vec![tied[0].clone(), any.public().into()], "127.0.0.1").await,
        [false, false, true]
    );
    assert_eq!(reach(vec![tied[0].clone()], "127.0.0.1").await, [false; 3]);
    // The port's own key takes the place of its host's.
    let at = |place: usize, key: &Identity<_>| {
        TrustedServer::at(&format!("127.0.0.1:{}", ports[place]), key.public())
    };
    assert_eq!(
        reach(
            vec![tied[1].clone(), at(1, &any), at(0, &ledger)],
            "127.0.0.1"
        )
        .await,
        [true, false, false]
    );

    for place in [
        "",
        "http://ledger",
        "ledger:0",
        "ledger:99999",
        "*.internal",
    ] {
        let refusal = Connector::new(client(), [TrustedServer::at(place, ledger.public())]);
        assert!(
            refusal
                .unwrap_err()
                .to_string()
                .contains("must be tied to HOST"),
            "{place}"
        );
    }
}

#[tokio::test]
async fn axum_has_the_clients_address_through_tap_io() {
    let listener = listen_with(patient()).await;
    let url = format!("http://{}/", listener.local_addr());
    let ip = async |ConnectInfo(from): ConnectInfo<SocketAddr>| from.ip().to_string();
    let app = Router::new()
        .route("/", get(ip))
        .into_make_service_with_connect_info::<SocketAddr>();
    tokio::spawn(axum::serve(listener.tap_io(|_| ()), app).into_future());
    let pool =
        Client::builder(TokioExecutor::new()).build::<_, String>(connector(&client(), &server()));
    let response = pool.get(url.parse().unwrap()).await.unwrap();
    assert_eq!(response.collect().await.unwrap().to_bytes(), "127.0.0.1");
}
