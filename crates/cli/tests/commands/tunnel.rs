//! `serve` and `forward`.

use std::io::{ErrorKind, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Barrier;
use std::time::Duration;
use std::{fs, io, thread};

use latkex_testkit::shake256;
use rustix::process::Signal;

use super::keys::Folder;
use super::pipe::{Listener, parties};
use super::*;

pub const SUITE: &str = "FSXY-X25519-NewHope1024";

/// A backend that is a bare socket, with `serve` before it and `forward` before that.
pub struct Tunnel {
    pub folder: Folder,
    pub backend: TcpListener,
    pub serve: Listener,
    pub forward: Listener,
}

impl Tunnel {
    pub fn new() -> Self {
        let (folder, backend) = (parties(SUITE), TcpListener::bind("127.0.0.1:0").unwrap());
        // The standard library's backlog is too short for a burst.
        rustix::net::listen(&backend, 4096).unwrap();
        fs::create_dir(folder.path("peers")).unwrap();
        fs::copy(folder.path("client.pub"), folder.path("peers/client.pub")).unwrap();
        let to = backend.local_addr().unwrap();
        let serve =
            format!("serve 127.0.0.1:0 --to {to} --secret server.key --peer peers --context db");
        let serve = Listener::of(&mut folder.command(&serve));
        let forward = forward(&folder, &serve, "--secret client.key --peer server.pub");
        Self {
            folder,
            backend,
            serve,
            forward,
        }
    }

    /// The client's socket and the backend's, with a byte through each way.
    pub fn open(&self) -> (TcpStream, TcpStream) {
        let (mut near, mut far) = (dial(&self.forward), self.backend.accept().unwrap().0);
        far.set_read_timeout(near.read_timeout().unwrap()).unwrap();
        pass(&mut near, &mut far);
        (near, far)
    }

    fn replace(&self, name: &str, by: &str) {
        fs::rename(self.folder.path(by), self.folder.path(name)).unwrap();
    }
}

pub fn forward(folder: &Folder, serve: &Listener, keys: &str) -> Listener {
    let to = &serve.address;
    Listener::of(&mut folder.command(&format!(
        "forward 127.0.0.1:0 --to {to} --context db {keys}"
    )))
}

pub fn dial(listener: &Listener) -> TcpStream {
    let socket = TcpStream::connect(&listener.address).unwrap();
    socket
        .set_read_timeout(Some(Duration::from_secs(120)))
        .unwrap();
    socket
}

pub fn pass(near: &mut TcpStream, far: &mut TcpStream) {
    for (mut from, mut to) in [(&*near, &*far), (far, near)] {
        let mut byte = [0];
        from.write_all(b"!").unwrap();
        to.read_exact(&mut byte).unwrap();
        assert_eq!(&byte, b"!");
    }
}

#[track_caller]
pub fn assert_reset(mut socket: TcpStream) {
    assert_eq!(
        socket.read(&mut [0]).map_err(|error| error.kind()),
        Err(ErrorKind::ConnectionReset)
    );
}

#[test]
fn a_thousand_connections_at_once_carry_every_byte_and_their_half_closes() {
    const COUNT: usize = 1000;
    assert!(
        rlimit::increase_nofile_limit(4096).unwrap() >= 4096,
        "this needs 4,096 descriptors"
    );
    let (tunnel, all_open) = (Tunnel::new(), Barrier::new(COUNT));
    // Each answers only when the question has ended, so a lost half-close would hang it.
    let answer = |mut socket: TcpStream| {
        let mut question = Vec::new();
        socket.write_all(b"?").unwrap();
        socket.read_to_end(&mut question).unwrap();
        question.reverse();
        socket.write_all(&question).unwrap();
    };
    let ask = |number: usize| {
        let mut question = shake256(&[&number.to_be_bytes()], 70 * number);
        let (mut socket, mut reply) = (dial(&tunnel.forward), Vec::new());
        let greeted = socket.read_exact(&mut [0]);
        all_open.wait();
        greeted.unwrap();
        socket.write_all(&question).unwrap();
        socket.shutdown(Shutdown::Write).unwrap();
        socket.read_to_end(&mut reply).unwrap();
        question.reverse();
        assert!(reply == question, "connection {number}");
    };
    let backend = tunnel.backend.try_clone().unwrap();
    thread::spawn(move || {
        for socket in backend.incoming().take(COUNT) {
            thread::spawn(move || answer(socket.unwrap()));
        }
    });
    thread::scope(|scope| (0..COUNT).for_each(|number| drop(scope.spawn(move || ask(number)))));
}

#[test]
fn the_death_of_either_program_is_a_reset_on_both_sides() {
    for kills_server in [false, true] {
        let tunnel = Tunnel::new();
        let (near, far) = tunnel.open();
        [&tunnel.forward, &tunnel.serve][usize::from(kills_server)].signal(Signal::KILL);
        assert_reset(near);
        assert_reset(far);
    }
}

#[test]
fn a_backend_that_is_down_fails_only_its_connection() {
    let mut tunnel = Tunnel::new();
    let (mut near, mut far) = tunnel.open();
    let address = tunnel.backend.local_addr().unwrap();
    tunnel.backend = TcpListener::bind("127.0.0.1:0").unwrap();
    // A process that another test has just forked may hold the old socket for a moment.
    while TcpStream::connect(address).is_ok() {}
    assert_reset(dial(&tunnel.forward));
    tunnel
        .serve
        .note_after(&format!("cannot connect to {address}"));
    pass(&mut near, &mut far);
    tunnel.backend = TcpListener::bind(address).unwrap();
    tunnel.open();
}

#[test]
#[cfg(target_os = "linux")]
fn connect_fails_if_the_backend_has_closed_without_reading() {
    let tunnel = Tunnel::new();
    let connect = tunnel.serve.connect_arguments("client") + " --context db";
    let mut client = tunnel.folder.spawn(&connect);
    drop(tunnel.backend.accept().unwrap());
    io::read_to_string(client.stdout.take().unwrap()).unwrap();
    assert_ended(
        end(client, "important"),
        1,
        "before it had taken all our data",
    );
}

#[test]
fn a_hangup_changes_the_keys_and_keeps_our_own_if_its_file_is_bad() {
    let mut tunnel = Tunnel::new();
    let (mut near, mut far) = tunnel.open();
    let fingerprint = tunnel.folder.keygen(SUITE, "next").out;
    fs::write(tunnel.folder.path("server.key"), "half a file").unwrap();
    fs::write(tunnel.folder.path("peers/bad.pub"), "half a file").unwrap();
    tunnel.serve.signal(Signal::HUP);
    assert!(tunnel.serve.note_after("could be read").contains("bad.pub"));
    assert!(
        tunnel
            .serve
            .note_after("stays in force")
            .contains("server.key")
    );
    tunnel.serve.note_after("partly reloaded; peers: 1");
    tunnel.open();

    fs::write(tunnel.folder.path("server.pub"), "half a file").unwrap();
    tunnel.forward.signal(Signal::HUP);
    tunnel.forward.note_after("reloaded; peers: 0");
    assert_reset(dial(&tunnel.forward));
    tunnel.forward.note_after("no server's identity to trust");

    tunnel.replace("server.key", "next.key");
    fs::remove_file(tunnel.folder.path("peers/bad.pub")).unwrap();
    tunnel.replace("server.pub", "next.pub");
    for program in [&mut tunnel.serve, &mut tunnel.forward] {
        program.signal(Signal::HUP);
        program.note_after("reloaded; peers: 1");
    }
    tunnel.open();
    assert!(
        tunnel
            .serve
            .note_after("connected from")
            .ends_with(fingerprint.trim())
    );
    pass(&mut near, &mut far);
}

#[test]
fn forward_tries_its_peers_in_order() {
    let mut tunnel = Tunnel::new();
    tunnel.folder.keygen(SUITE, "next");
    let keys = "--secret client.key --peer next.pub --peer server.pub";
    tunnel.forward = forward(&tunnel.folder, &tunnel.serve, keys);
    tunnel.open();
    tunnel.serve.note_after("may expect another identity");
}

#[test]
fn a_termination_drains() {
    let mut tunnel = Tunnel::new();
    let (mut near, mut far) = tunnel.open();
    for program in [&mut tunnel.serve, &mut tunnel.forward] {
        program.signal(Signal::TERM);
        program.note_after("draining");
        while TcpStream::connect(&program.address).is_ok() {}
    }
    pass(&mut near, &mut far);
    far.write_all(b"last words").unwrap();
    drop(far);
    assert_eq!(io::read_to_string(near).unwrap(), "last words");
    assert_eq!(
        [tunnel.serve.status(), tunnel.forward.status()],
        [Some(0); 2]
    );
}

#[test]
fn a_drain_ends_at_its_limit_or_at_a_second_signal() {
    let mut tunnel = Tunnel::new();
    let (near, _far) = tunnel.open();
    tunnel.serve.signal(Signal::TERM);
    tunnel.serve.note_after("draining");
    tunnel.serve.signal(Signal::INT);
    assert_eq!(tunnel.serve.note_after("have been reset: "), "1");
    assert_reset(near);

    let mut tunnel = Tunnel::new();
    let keys = "--secret client.key --peer server.pub --drain 0";
    tunnel.forward = forward(&tunnel.folder, &tunnel.serve, keys);
    let (near, _far) = tunnel.open();
    tunnel.forward.signal(Signal::TERM);
    assert_eq!(tunnel.forward.note_after("have been reset: "), "1");
    assert_reset(near);
}

#[test]
fn serve_outlives_a_lack_of_descriptors() {
    let mut tunnel = Tunnel::new();
    let to = tunnel.backend.local_addr().unwrap();
    let script = format!(
        "ulimit -n 40; exec latkex serve 127.0.0.1:0 --to {to} --secret server.key --peer peers --context db"
    );
    tunnel.serve = Listener::of(&mut tunnel.folder.shell(&script));
    tunnel.forward = forward(
        &tunnel.folder,
        &tunnel.serve,
        "--secret client.key --peer server.pub",
    );
    let _silent = Vec::from_iter((0..100).map(|_| dial(&tunnel.serve)));
    tunnel.serve.note_after("to make room");
    tunnel.open();
}

#[test]
fn what_cannot_work_is_refused_at_the_start() {
    let folder = parties(SUITE);
    folder.keygen("Peikert-X25519-NewHope1024-ML-DSA-65", "signer");
    for (command, keys, cause) in [
        (
            "serve",
            "--secret server.pub --peer client.pub",
            "server.pub",
        ),
        ("serve", "--secret server.key --peer absent", "absent"),
        ("serve", "--secret - --peer client.pub", "standard input"),
        (
            "forward",
            "--secret client.key --peer signer.pub",
            "no identity of that suite",
        ),
    ] {
        folder.refuses(
            &format!("{command} 127.0.0.1:0 --to 127.0.0.1:1 {keys}"),
            cause,
        );
    }
    assert_fails(
        "serve 127.0.0.1:0 --to 5432 --secret a --peer b",
        "",
        2,
        "expected HOST:PORT",
    );
}
