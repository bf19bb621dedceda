//! `listen` and `connect`.

use std::io::Read;
use std::net::TcpStream;
use std::process::ChildStderr;

use super::keys::{Folder, all};
use super::*;

/// A running `listen`, `serve` or `forward`, which ends with the test.
pub struct Listener {
    child: Child,
    notes: BufReader<ChildStderr>,
    pub address: String,
    /// The notes before the first address.
    pub greeting: Vec<String>,
}

impl Listener {
    fn start(folder: &Folder, peers: &str) -> Self {
        let listen = format!("listen 127.0.0.1:0 --secret server.key --peer {peers}");
        Self::of(&mut folder.command(&listen))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let (mut notes, mut greeting) = (BufReader::new(child.stderr.take().unwrap()), Vec::new());
        let address = (&mut notes).lines().map(Result::unwrap).find_map(|line| {
            let address = line.strip_prefix("listening on ").map(String::from);
            address.or_else(|| {
                greeting.push(line);
                None
            })
        });
        let address = address.unwrap_or_else(|| panic!("it did not listen: {greeting:?}"));
        Self {
            child,
            notes,
            address,
            greeting,
        }
    }

    /// The rest of the next line that has `text`.
    pub fn note_after(&mut self, text: &str) -> String {
        let mut lines = (&mut self.notes).lines().map(Result::unwrap);
        let rest = lines.find_map(|line| Some(line.split_once(text)?.1.into()));
        rest.unwrap_or_else(|| panic!("no note has {text:?}"))
    }

    pub fn connect_arguments(&self, party: &str) -> String {
        let address = &self.address;
        format!("connect {address} --secret {party}.key --peer server.pub")
    }

    pub fn connect(&self, folder: &Folder, party: &str) -> Child {
        folder.spawn(&self.connect_arguments(party))
    }

    /// Sends `text`, and closes that direction.
    pub fn say(&mut self, text: &str) {
        let mut input = self.child.stdin.take().unwrap();
        input.write_all(text.as_bytes()).unwrap();
    }

    pub fn heard(&mut self) -> String {
        std::io::read_to_string(self.child.stdout.take().unwrap()).unwrap()
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal)
            .unwrap();
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn status(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn parties(suite: &str) -> Folder {
    let folder = Folder::new();
    folder.keygen(suite, "server");
    folder.keygen(suite, "client");
    folder
}

#[test]
fn every_confirming_suite_carries_both_directions() {
    for (suite, entry) in all("suite") {
        let folder = parties(&suite);
        if entry["messages"].as_array().unwrap().len() == 1 {
            let arguments = "listen 127.0.0.1:0 --secret server.key --peer client.pub";
            folder.refuses(arguments, "has no channel");
            continue;
        }
        let mut listener = Listener::start(&folder, "client.pub");
        listener.say("pong");
        let client = end(listener.connect(&folder, "client"), "ping");
        assert_eq!(
            (client.status, &client.out[..]),
            (0, "pong"),
            "{}",
            client.err
        );
        assert_eq!(
            client.err.contains("warning"),
            !(suite.contains("X25519") || suite.contains("P384"))
        );
        assert_eq!(
            (listener.heard(), listener.status()),
            ("ping".into(), Some(0))
        );
    }
}

#[test]
#[cfg(unix)]
fn a_reply_can_wait_for_the_end_of_a_long_request() {
    let folder = parties("FSXY-X25519-NewHope1024");
    let mut listener = Listener::start(&folder, "client.pub");
    let request: String = (0..300_000).map(|number| format!("{number} ")).collect();
    let client = listener.connect(&folder, "client");
    std::thread::scope(|scope| {
        let client = scope.spawn(|| end(client, &request));
        assert!(listener.heard() == request);
        listener.say("done");
        let client = client.join().unwrap();
        assert_eq!((client.status, &client.out[..]), (0, "done"));
    });
    assert_eq!(listener.status(), Some(0));
}

#[test]
fn strangers_garbage_and_stalls_do_not_keep_a_peer_out() {
    let suite = "FSXY-X25519-NewHope1024";
    let folder = parties(suite);
    folder.keygen(suite, "friend");
    let stranger = folder.keygen(suite, "stranger").out;
    let mut listener = Listener::start(&folder, "friend.pub client.pub");

    assert_ended(
        end(listener.connect(&folder, "stranger"), "hi"),
        1,
        "hung up",
    );
    assert_eq!(listener.note_after("unknown peer "), stranger.trim());
    let dial = || TcpStream::connect(&listener.address).unwrap();
    let mut stalled: Vec<_> = (0..210).map(|_| dial()).collect();
    stalled[209].write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();

    listener.say("");
    assert_eq!(end(listener.connect(&folder, "client"), "hello").status, 0);
    assert_eq!(
        (listener.heard(), listener.status()),
        ("hello".into(), Some(0))
    );
}

#[test]
fn a_peer_that_dies_is_a_failure() {
    let folder = parties("FSXY-X25519-NewHope1024");
    let mut listener = Listener::start(&folder, "client.pub");
    let mut client = listener.connect(&folder, "client");
    client.stdin.as_mut().unwrap().write_all(b"half").unwrap();
    let output = listener.child.stdout.as_mut().unwrap();
    output.read_exact(&mut [0; 4]).unwrap();
    client.kill().unwrap();
    client.wait().unwrap();
    assert!(
        listener
            .note_after("error: ")
            .contains("data may be missing")
    );
    assert_eq!(listener.status(), Some(1));
}

#[test]
fn wrong_identities_are_refused_before_listening() {
    let folder = parties("FSXY-X25519-NewHope1024");
    folder.keygen("FSXY-229", "other");
    for (files, cause) in [
        (
            "server.pub --peer client.pub",
            "expected a secret identity, got a public",
        ),
        (
            "server.key --peer client.key",
            "expected a public identity, got a secret",
        ),
        (
            "server.key --peer client.pub --peer other.pub",
            "got a public identity of FSXY-229",
        ),
    ] {
        folder.refuses(&format!("listen 127.0.0.1:0 --secret {files}"), cause);
    }
}
