//! `listen` and `connect` among slow readers, failing outputs, odd descriptors and strangers.

use std::fs::File;
use std::io::Read;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::thread::{self, sleep};
use std::time::Duration;

use latkex_ake::channel::{Options, blocking};
use latkex_ake::suites::FsxyX25519NewHope1024 as Quick;
use latkex_ake::{Identity, Initiator, PublicIdentity, keyfile};

use super::keys::Folder;
use super::pipe::{Listener, parties};
use super::*;

const SUITE: &str = "FSXY-X25519-NewHope1024";
const LISTEN: &str = "listen 127.0.0.1:0 --secret server.key --peer client.pub";

fn numbers(length: usize) -> String {
    let mut text: String = (0..length / 2).map(|number| format!("{number} ")).collect();
    text.truncate(length);
    text
}

fn identities(folder: &Folder, own: &str, peer: &str) -> (Identity<Quick>, PublicIdentity<Quick>) {
    (
        keyfile::load(folder.path(&format!("{own}.key"))).unwrap(),
        keyfile::load(folder.path(&format!("{peer}.pub"))).unwrap(),
    )
}

/// The program's `connect`, and the library's end of that channel.
fn connect_to_library(
    folder: &Folder,
    context: &str,
) -> (Child, std::io::Result<blocking::Stream>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let connect =
        format!("connect {address} --secret client.key --peer server.pub --context billing");
    let client = folder.spawn(&connect);
    let (own, peer) = identities(folder, "server", "client");
    let options = Options::new().context(context.as_bytes());
    let socket = listener.accept().unwrap().0;
    (client, blocking::accept_with(socket, &own, &peer, options))
}

#[test]
fn a_sender_waits_for_a_reader_that_pauses() {
    let folder = parties(SUITE);
    let mut listener = Listener::of(folder.command(LISTEN).stdin(Stdio::null()));
    // More than the pipe holds, and less than the sockets do.
    let text = numbers(200_000);
    folder.write("text", &text);
    let mut connect = folder.command(&listener.connect_arguments("client"));
    let input = File::open(folder.path("text")).unwrap();
    let mut client = connect.stdin(input).spawn().unwrap();
    sleep(Duration::from_secs(1));
    assert!(client.try_wait().unwrap().is_none());
    assert!(listener.heard() == text);
    assert_eq!(
        (client.wait().unwrap().code(), listener.status()),
        (Some(0), Some(0))
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_receiver_that_cannot_write_fails_the_sender_in_either_role() {
    let folder = parties(SUITE);
    let full = || File::options().write(true).open("/dev/full").unwrap();
    for length in [5, 3_000_000] {
        let text = numbers(length);
        let mut listener = Listener::of(folder.command(LISTEN).stdin(Stdio::null()).stdout(full()));
        assert_ended(
            end(listener.connect(&folder, "client"), &text),
            1,
            "error: ",
        );
        assert!(
            listener
                .note_after("error: ")
                .contains("cannot write standard output")
        );
        assert_eq!(listener.status(), Some(1));

        folder.write("text", text);
        let input = File::open(folder.path("text")).unwrap();
        let mut listener = Listener::of(folder.command(LISTEN).stdin(input));
        let mut connect = folder.command(&listener.connect_arguments("client"));
        let client = connect.stdout(full()).spawn().unwrap();
        assert_ended(end(client, ""), 1, "cannot write standard output");
        assert_eq!(listener.status(), Some(1));
    }
}

#[test]
#[ignore = "takes seconds"]
fn a_sender_ends_only_when_its_peer_has_confirmed_or_failed() {
    let folder = parties(SUITE);
    let pairs = [true, false].map(|reads| {
        let (mut client, stream) = connect_to_library(&folder, "billing");
        let stream = stream.unwrap();
        stream.close().unwrap();
        client.stdin.take().unwrap().write_all(b"kept").unwrap();
        (reads, client, stream)
    });
    // The peer's host has everything, and the peer is far behind.
    sleep(Duration::from_secs(11));
    for (reads, mut client, stream) in pairs {
        assert!(client.try_wait().unwrap().is_none());
        if reads {
            assert_eq!(std::io::read_to_string(&stream).unwrap(), "kept");
        }
        drop(stream);
        assert_eq!(client.wait().unwrap().success(), reads);
    }
}

#[test]
fn a_receiver_whose_output_is_stalled_notices_the_senders_death() {
    let folder = parties(SUITE);
    let mut listener = Listener::of(folder.command(LISTEN).stdin(Stdio::null()));
    let mut client = listener.connect(&folder, "client");
    let text = numbers(200_000);
    (client.stdin.as_ref().unwrap().write_all(text.as_bytes())).unwrap();
    sleep(Duration::from_millis(300));
    client.kill().and_then(|()| client.wait()).unwrap();
    assert_eq!(listener.status(), Some(1));
}

#[test]
fn the_input_that_nohup_leaves_is_empty_and_a_hangup_stays_ignored() {
    let folder = parties(SUITE);
    let script = format!("trap '' HUP; exec latkex {LISTEN} 0>/dev/null");
    let mut listener = Listener::of(&mut folder.shell(&script));
    let mut client = listener.connect(&folder, "client");
    client
        .stdout
        .as_mut()
        .unwrap()
        .read_to_end(&mut Vec::new())
        .unwrap();
    listener.signal(rustix::process::Signal::HUP);
    sleep(Duration::from_millis(100));
    assert_ended(end(client, "hello"), 0, "");
    assert_eq!(
        (listener.heard(), listener.status()),
        ("hello".into(), Some(0))
    );

    for (input, cause) in [("0>typo", "only for writing"), ("<.", "directory")] {
        let mut listen = folder.shell(&format!("exec latkex {LISTEN} {input}"));
        assert_ended(end(listen.spawn().unwrap(), ""), 1, cause);
    }
}

/// A process that another test is starting holds copies of our ends for a moment, so this waits for those too.
#[cfg(target_os = "linux")]
fn close_pipes(child: &mut std::process::Child) {
    use rustix::event::{PollFd, PollFlags, poll};
    let its_ends = [0, 1].map(|number| {
        let mut options = std::fs::File::options();
        options.read(number == 0).write(number == 1);
        options.open(format!("/proc/{}/fd/{number}", child.id()))
    });
    drop((child.stdin.take(), child.stdout.take()));
    for end in its_ends.map(Result::unwrap) {
        poll(&mut [PollFd::new(&end, PollFlags::empty())], None).unwrap();
    }
}

/// The program is stopped meanwhile, so that it meets the signal before the end of its input.
#[cfg(target_os = "linux")]
#[test]
fn a_hangup_is_a_clean_end_only_after_both_pipes_have_closed_as_at_sshs_logout() {
    use rustix::process::{Pid, Signal, kill_process};
    if latkex_simd::system::ignores_hangups() {
        let said =
            "SKIPPED: the test of a hangup, as this process ignores SIGHUP, such as under nohup";
        return latkex_testkit::notify(&std::sync::Once::new(), said);
    }
    let folder = parties(SUITE);
    for is_logout in [true, false] {
        let (mut client, stream) = connect_to_library(&folder, "billing");
        let mut stream = stream.unwrap();
        stream.write_all(b"!").unwrap();
        client
            .stdout
            .as_mut()
            .unwrap()
            .read_exact(&mut [0])
            .unwrap();
        let pid = Pid::from_child(&client);
        kill_process(pid, Signal::STOP).unwrap();
        client
            .stdin
            .as_ref()
            .unwrap()
            .write_all(b"goodbye")
            .unwrap();
        if is_logout {
            close_pipes(&mut client);
        }
        for signal in [Signal::HUP, Signal::CONT] {
            kill_process(pid, signal).unwrap();
        }
        let heard = std::io::read_to_string(&stream).ok();
        assert_eq!(heard, is_logout.then(|| "goodbye".into()));
        assert_eq!(stream.finish(Duration::from_secs(60)).is_ok(), is_logout);
        assert_eq!(client.wait().unwrap().success(), is_logout);
    }
}

#[test]
fn the_context_must_be_the_peers() {
    let folder = parties(SUITE);
    let (client, stream) = connect_to_library(&folder, "");
    assert!(stream.is_err());
    assert_ended(end(client, ""), 1, "cannot connect");

    let mut listener = Listener::of(folder.command(LISTEN).args(["--context", "billing"]));
    assert_ended(
        end(listener.connect(&folder, "client"), ""),
        1,
        "cannot connect",
    );
    listener.say("");
    let connect = listener.connect_arguments("client") + " --context billing";
    assert_eq!(end(folder.spawn(&connect), "paid").status, 0);
    assert_eq!(listener.heard(), "paid");

    let too_long = format!("{LISTEN} --context {}", "x".repeat(65536));
    assert_ended(end(folder.spawn(&too_long), ""), 2, "may have 65535");
}

#[test]
fn one_socket_is_both_input_and_output_whether_it_blocks_or_not() {
    let folder = parties(SUITE);
    for non_blocking in [false, true] {
        let (mut ours, theirs) = UnixStream::pair().unwrap();
        theirs.set_nonblocking(non_blocking).unwrap();
        let [input, output] = [theirs.try_clone().unwrap(), theirs].map(OwnedFd::from);
        let mut listener = Listener::of(folder.command(LISTEN).stdin(input).stdout(output));
        let client = listener.connect(&folder, "client");
        let text = numbers(2_000_000);
        let client = thread::scope(|scope| {
            let client = scope.spawn(|| end(client, &text));
            // The output fills up, and the reply waits for the request's end.
            sleep(Duration::from_millis(300));
            assert!(std::io::read_to_string(&ours).unwrap() == text);
            ours.write_all(b"done").unwrap();
            ours.shutdown(Shutdown::Write).unwrap();
            client.join().unwrap()
        });
        assert_eq!((client.status, &client.out[..]), (0, "done"));
        assert_eq!(listener.status(), Some(0));
    }
}

#[test]
fn other_commands_wait_on_non_blocking_streams_too() {
    let (ours, theirs) = UnixStream::pair().unwrap();
    theirs.set_nonblocking(true).unwrap();
    let arguments = "kat FrodoKEM-640-AES --count 10";
    let child = command(arguments).stdout(OwnedFd::from(theirs)).spawn();
    sleep(Duration::from_millis(300));
    assert!(std::io::read_to_string(ours).unwrap() == run(arguments));
    assert_ended(end(child.unwrap(), ""), 0, "");

    let (mut ours, theirs) = UnixStream::pair().unwrap();
    theirs.set_nonblocking(true).unwrap();
    let mut responder = command("exchange NewHope-USENIX --role responder");
    let child = responder.stdin(OwnedFd::from(theirs)).spawn().unwrap();
    sleep(Duration::from_millis(300));
    writeln!(ours, "{}", "00".repeat(1824)).unwrap();
    assert!(child.wait_with_output().unwrap().status.success());
}

#[test]
fn the_secret_keys_file_is_never_sent_as_input() {
    let folder = parties(SUITE);
    for name in ["/dev/stdin", "client.key"] {
        let mut connect = folder.command(&format!(
            "connect 127.0.0.1:0 --secret {name} --peer server.pub"
        ));
        let key = File::open(folder.path("client.key")).unwrap();
        let output = connect.stdin(key).output().unwrap();
        let notes = String::from_utf8(output.stderr).unwrap();
        let is_reopened = name == "client.key" || cfg!(target_os = "linux");
        assert_eq!(
            notes.contains("would be sent to the peer"),
            is_reopened,
            "{notes}"
        );
    }
}

fn dial(listener: &Listener) -> TcpStream {
    TcpStream::connect(&listener.address).unwrap()
}

fn send_message(mut socket: &TcpStream, message: &[u8]) {
    let length = (message.len() as u32).to_be_bytes();
    socket.write_all(&[&length, message].concat()).unwrap();
}

fn receive_message(mut socket: &TcpStream) -> Vec<u8> {
    let mut length = [0; 4];
    socket.read_exact(&mut length).unwrap();
    let mut message = vec![0; u32::from_be_bytes(length) as usize];
    socket.read_exact(&mut message).unwrap();
    message
}

#[test]
fn empty_connections_do_not_evict_a_handshake_that_is_almost_done() {
    let folder = parties(SUITE);
    let mut listener = Listener::of(&mut folder.command(LISTEN));
    let (own, peer) = identities(&folder, "client", "server");
    let (initiator, first) = Initiator::start(&own, &peer, b"", &mut rand::rng()).unwrap();
    let honest = dial(&listener);
    send_message(&honest, &first);
    let (_, third) = initiator.finish(&receive_message(&honest)).unwrap();

    let _crowd: Vec<_> = (0..220).map(|_| dial(&listener)).collect();
    for _ in 0..20 {
        listener.note_after("to make room");
    }
    send_message(&honest, &third);
    assert_eq!(receive_message(&honest).len(), 32);
}

fn assert_serves(mut listener: Listener, folder: &Folder) {
    listener.say("");
    assert_ended(end(listener.connect(folder, "client"), "hello"), 0, "");
    assert_eq!(
        (listener.heard(), listener.status()),
        ("hello".into(), Some(0))
    );
}

#[test]
fn a_peer_is_served_when_strangers_have_used_up_the_descriptors() {
    let folder = parties(SUITE);
    let mut listener =
        Listener::of(&mut folder.shell(&format!("ulimit -n 64; exec latkex {LISTEN}")));
    let _crowd: Vec<_> = (0..100).map(|_| dial(&listener)).collect();
    listener.note_after("to make room");
    assert_serves(listener, &folder);
}

#[test]
fn a_peer_is_served_though_nobody_reads_the_notes() {
    let folder = parties(SUITE);
    let listener = Listener::of(&mut folder.command(LISTEN));
    // Enough to fill both the pipe and the program's own backlog.
    for _ in 0..2500 {
        let mut stranger = dial(&listener);
        stranger.write_all(b"GET ").unwrap();
        let _ = stranger.read(&mut [0]);
    }
    assert_serves(listener, &folder);
}
