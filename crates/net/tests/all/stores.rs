//! Who may connect, and who no longer may.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use latkex_ake::keyfile;
use tokio::sync::Semaphore;

use super::*;

struct Database {
    peers: MemoryStore,
    is_down: AtomicBool,
    /// Each answer takes one, after it has been decided.
    deliveries: Semaphore,
    has_been_asked: AtomicBool,
}

impl Database {
    fn new(deliveries: usize) -> Arc<Self> {
        Arc::new(Self {
            peers: MemoryStore::new([client().public()]),
            is_down: false.into(),
            deliveries: Semaphore::new(deliveries),
            has_been_asked: false.into(),
        })
    }
}

impl PeerStore for Database {
    async fn look_up(&self, claimed: &Fingerprint) -> Result<Option<PeerKey>, StoreError> {
        let answer = self.peers.look_up(claimed).await;
        self.has_been_asked.store(true, SeqCst);
        self.deliveries.acquire().await?.forget();
        if self.is_down.load(SeqCst) {
            Err("the database is down".into())
        } else {
            answer
        }
    }
}

#[tokio::test]
async fn an_outage_is_no_unknown_peer_and_closes_nothing() {
    let (database, known) = (Database::new(100), connector(&client(), &server()));
    let mut listener = listen(server(), database.clone()).await;
    let (control, address) = (listener.control(), listener.local_addr());
    let (mut near, mut far) = open(&mut listener, &known).await;
    assert_eq!(
        cause(connector(&party(3), &server()).connect(address).await),
        Error::Refused
    );

    database.is_down.store(true, SeqCst);
    for _ in 0..2 {
        assert_eq!(cause(known.connect(address).await), Error::Refused);
    }
    let counters = control.counters();
    assert_eq!((counters.unknown_peers, counters.store_failures), (1, 2));
    assert_eq!(
        control.close_removed_peers().await.unwrap_err().to_string(),
        "the database is down"
    );
    pass(&mut near, &mut far).await;
}

#[tokio::test]
async fn a_store_that_answers_with_another_key_lets_nobody_in() {
    struct Careless;
    impl PeerStore for Careless {
        async fn look_up(&self, _: &Fingerprint) -> Result<Option<PeerKey>, StoreError> {
            Ok(Some(client().public().into()))
        }
    }
    let listener = listen(server(), Careless).await;
    let outcome = connector(&party(3), &server())
        .connect(listener.local_addr())
        .await;
    assert_eq!(cause(outcome), Error::Refused);
}

#[tokio::test]
async fn a_removed_peers_streams_are_closed_and_no_others() {
    let (stays, goes) = (client(), party(3));
    let peers = MemoryStore::new([stays.public(), goes.public()]);
    let mut listener = listen(server(), peers.clone()).await;
    let (mut near, mut far) = open(&mut listener, &connector(&stays, &server())).await;
    let (mut removed_near, mut removed_far) =
        open(&mut listener, &connector(&goes, &server())).await;
    pass(&mut removed_far, &mut removed_near).await;
    // One reads, and nobody looks at the other.
    let reading = tokio::spawn(async move { removed_far.read_u8().await });
    let (mut idle_near, mut idle_far) = open(&mut listener, &connector(&goes, &server())).await;
    pass(&mut idle_far, &mut idle_near).await;

    assert!(peers.remove(&name(&goes)) && !peers.remove(&name(&goes)));
    assert_eq!(listener.control().counters().revoked, 2);
    assert_eq!(
        soon(reading).await.unwrap().unwrap_err().kind(),
        ErrorKind::ConnectionAborted
    );
    rest(&mut removed_near).await.unwrap_err();
    rest(&mut idle_near).await.unwrap_err();
    idle_far.write_u8(1).await.unwrap_err();
    pass(&mut near, &mut far).await;
    assert_eq!(listener.control().counters().open, 1);
}

#[tokio::test]
async fn a_store_of_ones_own_has_its_removed_peers_closed_on_request() {
    let database = Database::new(100);
    let mut listener = listen(server(), database.clone()).await;
    let (mut near, mut far) = open(&mut listener, &connector(&client(), &server())).await;
    database.peers.remove(&name(&client()));
    pass(&mut near, &mut far).await;
    assert_eq!(listener.control().close_removed_peers().await.unwrap(), 1);
    rest(&mut near).await.unwrap_err();
}

#[tokio::test]
async fn a_peer_that_is_replaced_loses_its_streams_at_every_listener_even_those_not_yet_taken() {
    let (peers, stays) = (Arc::new(MemoryStore::new([client().public()])), party(3));
    let mut listeners = [
        listen(server(), peers.clone()).await,
        listen(server(), peers.clone()).await,
    ];
    let mut streams = Vec::new();
    for listener in &listeners {
        let connecting = connector(&client(), &server()).connect(listener.local_addr());
        streams.push(connecting.await.unwrap());
        streams.last_mut().unwrap().accepted().await.unwrap();
    }
    peers.replace([stays.public()]);
    for (listener, mut stream) in listeners.iter_mut().zip(streams) {
        rest(&mut stream).await.unwrap_err();
        let (_, far) = open(listener, &connector(&stays, &server())).await;
        assert_eq!(far.peer().fingerprint, name(&stays));
    }
}

#[tokio::test]
async fn a_peer_that_is_removed_during_its_handshake_does_not_get_in() {
    let database = Database::new(0);
    let listener = listen(server(), database.clone()).await;
    let control = listener.control();
    let connecting = tokio::spawn(connector(&client(), &server()).connect(listener.local_addr()));
    until(|| database.has_been_asked.load(SeqCst)).await;
    database.peers.remove(&name(&client()));
    database.deliveries.add_permits(100);

    let mut stream = connecting.await.unwrap().unwrap();
    assert_eq!(cause(soon(stream.accepted()).await), Error::Refused);
    until(|| control.counters().unknown_peers == 1).await;
    assert_eq!(control.counters().accepted, 0);
}

#[tokio::test]
async fn a_folder_keeps_just_the_peers_that_can_be_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let [first, second] = [1, 2].map(party::<NewHope>);
    keyfile::save(path("first.pub"), first.public()).unwrap();
    for other in ["._first.pub", "notes.txt", "first.pub~"] {
        fs::write(path(other), "no key").unwrap();
    }
    let store = FolderStore::open([folder.path()]).unwrap();
    let members = async || {
        let has = async |who| store.look_up(&name(who)).await.unwrap().is_some();
        [has(&first).await, has(&second).await]
    };
    assert_eq!(members().await, [true, false]);

    keyfile::save(path("second.pub"), second.public()).unwrap();
    fs::write(path("first.pub"), "half a file").unwrap();
    fs::write(path("two\nlines.pub"), "").unwrap();
    let report = store.reload().unwrap_err().to_string();
    assert!(
        report.contains("first.pub") && report.contains(r"two\nlines.pub"),
        "{report}"
    );
    assert_eq!(members().await, [false, true]);

    fs::remove_file(path("two\nlines.pub")).unwrap();
    fs::remove_file(path("first.pub")).unwrap();
    assert_eq!(store.reload().unwrap(), 1);
    assert_eq!(members().await, [false, true]);
    assert!(
        FolderStore::open([path("absent")])
            .unwrap_err()
            .to_string()
            .contains("absent")
    );
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_pipe_or_a_named_file_that_has_gone_holds_no_revocation_up() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    keyfile::save(path("named"), client().public()).unwrap();
    keyfile::save(path("other.pub"), party::<NewHope>(3).public()).unwrap();
    let store = FolderStore::open([path("named"), folder.path().into()]).unwrap();
    let mut listener = listen(server(), store.clone()).await;
    let (mut near, _far) = open(&mut listener, &connector(&client(), &server())).await;

    fs::remove_file(path("named")).unwrap();
    rustix::fs::mkfifoat(rustix::fs::CWD, path("pipe.pub"), rustix::fs::Mode::RWXU).unwrap();
    let report = store.reload().unwrap_err().to_string();
    assert!(
        report.contains("named") && report.contains("no regular file"),
        "{report}"
    );
    rest(&mut near).await.unwrap_err();
    open(&mut listener, &connector(&party(3), &server())).await;
}

#[test]
fn a_key_in_place_of_its_files_name_is_not_quoted() {
    let pem = keyfile::KeyFile::from_key(&server()).to_pem();
    let body = String::from_iter(pem.lines().filter(|it| !it.starts_with('-')));
    for key in [&*pem, &body] {
        for error in [
            KeyRing::load(key).unwrap_err(),
            PeerKey::load(key).unwrap_err(),
            FolderStore::open([key]).unwrap_err(),
            keyfile::save(key, &server()).unwrap_err(),
        ] {
            let said = format!("{error} {error:?}");
            assert!(said.contains("not its contents") && !said.contains(&body[64..128]));
        }
    }
    // A real path can look like Base64, so the cause is still given.
    let error = keyfile::save("/dev/null/a".repeat(8), &server()).unwrap_err();
    assert!(error.to_string().contains("not a directory"), "{error}");
}
