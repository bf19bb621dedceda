//! Revocation, shortages, signals, addresses and logs.

use std::fs;
use std::net::TcpListener;
use std::os::unix::process::ExitStatusExt;
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::pipe::{Listener, parties};
use super::tunnel::{SUITE, Tunnel, assert_reset, dial, forward, pass};
use super::*;

/// `serve` from a shell, after `prelude` and with these keys. The peers are `client` and `other`.
fn tunnel_with(prelude: &str, keys: &str) -> (Tunnel, Listener) {
    let mut tunnel = Tunnel::new();
    tunnel.folder.keygen(SUITE, "other");
    let to = tunnel.backend.local_addr().unwrap();
    let script = format!(
        "cp other.pub peers; {prelude}\nexec latkex serve 127.0.0.1:0 --to {to} --context db {keys}"
    );
    tunnel.serve = Listener::of(&mut tunnel.folder.shell(&script));
    let [own, other] = ["client", "other"].map(|name| {
        forward(
            &tunnel.folder,
            &tunnel.serve,
            &format!("--secret {name}.key --peer server.pub"),
        )
    });
    tunnel.forward = own;
    (tunnel, other)
}

const FOLDER: &str = "--secret server.key --peer peers";

#[test]
fn a_hangup_revokes_a_peer_whose_file_has_gone_whatever_else_is_wrong() {
    for (prelude, keys, fault) in [
        ("", FOLDER, ":"),
        ("", FOLDER, ": >peers/empty.pub; mkfifo peers/pipe.pub"),
        ("", FOLDER, "rm server.key"),
        (
            "",
            "--secret server.key --peer peers/client.pub --peer peers/other.pub",
            ":",
        ),
        (
            "mkfifo -m 600 pipe; cat server.key >pipe &",
            "--secret pipe --peer peers",
            ":",
        ),
    ] {
        let (mut tunnel, other) = tunnel_with(prelude, keys);
        let (near, far) = tunnel.open();
        let change = format!("rm peers/client.pub; {fault}");
        assert!(tunnel.folder.shell(&change).status().unwrap().success());
        tunnel.serve.signal(Signal::HUP);
        assert_eq!(
            tunnel
                .serve
                .note_after("peers: 1; connections of removed peers closed: "),
            "1"
        );
        assert_reset(near);
        assert_reset(far);
        assert_reset(dial(&tunnel.forward));
        tunnel.serve.note_after("unknown peer");
        tunnel.forward = other;
        tunnel.open();
    }
}

#[test]
fn a_hangup_revokes_during_a_drain_too() {
    let (mut tunnel, _) = tunnel_with("", &format!("{FOLDER} --drain 3600"));
    let (near, _far) = tunnel.open();
    tunnel.serve.signal(Signal::TERM);
    tunnel.serve.note_after("draining");
    fs::remove_file(tunnel.folder.path("peers/client.pub")).unwrap();
    tunnel.serve.signal(Signal::HUP);
    assert_reset(near);
    assert_eq!(tunnel.serve.status(), Some(0));
}

#[test]
fn a_peer_that_takes_all_it_can_leaves_room_for_another_and_for_its_revocation() {
    // 24 connections fit, of which one peer gets 18.
    let (mut tunnel, other) = tunnel_with("ulimit -n 80", FOLDER);
    let held = Vec::from_iter((0..18).map(|_| tunnel.open()));
    let _waiting = Vec::from_iter((0..30).map(|_| dial(&tunnel.forward)));
    tunnel.serve.note_after("has its limit of 18 connections");
    let _hog = std::mem::replace(&mut tunnel.forward, other);
    let (mut near, mut far) = tunnel.open();
    fs::remove_file(tunnel.folder.path("peers/client.pub")).unwrap();
    tunnel.serve.signal(Signal::HUP);
    tunnel.serve.note_after("reloaded; peers: 1;");
    held.into_iter().for_each(|(near, _)| assert_reset(near));
    pass(&mut near, &mut far);
}

#[test]
#[cfg(target_os = "linux")]
fn a_reload_with_no_descriptor_removes_only_the_peer_whose_file_has_gone() {
    use rustix::process::{Resource, Rlimit, prlimit};
    let (mut tunnel, other) = tunnel_with("", FOLDER);
    let (gone, _far) = tunnel.open();
    let _client = std::mem::replace(&mut tunnel.forward, other);
    let (mut near, mut far) = tunnel.open();
    let none = Rlimit {
        current: Some(3),
        maximum: Some(3),
    };
    prlimit(
        Pid::from_raw(tunnel.serve.id() as i32),
        Resource::Nofile,
        none,
    )
    .unwrap();
    fs::remove_file(tunnel.folder.path("peers/client.pub")).unwrap();
    tunnel.serve.signal(Signal::HUP);
    tunnel.serve.note_after("Too many open files");
    tunnel.serve.note_after("reloaded; peers: 1;");
    assert_reset(gone);
    pass(&mut near, &mut far);
}

#[test]
fn forward_keeps_connections_past_its_cap_waiting() {
    let mut tunnel = Tunnel::new();
    let keys = "--secret client.key --peer server.pub --max-connections 1";
    tunnel.forward = forward(&tunnel.folder, &tunnel.serve, keys);
    let (first, mut second) = (tunnel.open(), dial(&tunnel.forward));
    tunnel.forward.note_after("new ones wait");
    tunnel.backend.set_nonblocking(true).unwrap();
    sleep(Duration::from_millis(200));
    tunnel.backend.accept().unwrap_err();
    tunnel.backend.set_nonblocking(false).unwrap();
    drop(first);
    pass(&mut second, &mut tunnel.backend.accept().unwrap().0);
}

#[test]
fn a_command_that_waits_ends_at_a_signal_that_its_parent_ignores() {
    let folder = parties(SUITE);
    let keys = "--secret pipe --peer client.pub";
    for command in [
        "listen 127.0.0.1:0",
        "serve 127.0.0.1:0 --to 127.0.0.1:1",
        "forward 127.0.0.1:0 --to 127.0.0.1:1",
    ] {
        for signal in [Signal::TERM, Signal::INT] {
            assert!(
                folder
                    .shell("rm -f pipe; mkfifo pipe")
                    .status()
                    .unwrap()
                    .success()
            );
            let script = format!("trap '' TERM INT; exec latkex {command} {keys}");
            let mut child = folder.shell(&script).spawn().unwrap();
            // It now waits for its key.
            let _pipe = fs::File::create(folder.path("pipe")).unwrap();
            kill_process(Pid::from_child(&child), signal).unwrap();
            assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_program_dumps_no_core() {
    let (tunnel, _) = tunnel_with("ulimit -S -c $(ulimit -H -c)", FOLDER);
    let limits = fs::read_to_string(format!("/proc/{}/limits", tunnel.serve.id())).unwrap();
    let line = limits
        .lines()
        .find_map(|line| line.strip_prefix("Max core file size"));
    assert!(line.unwrap().split_whitespace().eq(["0", "0", "bytes"]));
}

#[test]
fn a_target_that_can_never_work_is_refused() {
    let targets = "tcp://127.0.0.1:1 http://host:80/ host:0 host:65536 :80 a..b:80 256.0.0.1:80 [host]:80 224.0.0.1:80";
    for target in targets.split(' ') {
        assert_fails(
            &format!("serve 127.0.0.1:0 --to {target} --secret a --peer b"),
            "",
            2,
            "--to",
        );
    }
    for target in "db_1.internal.:5432 [::1]:80 ::1:80 [fe80::1%2]:80 127.1:80".split(' ') {
        assert_fails(
            &format!("serve 127.0.0.1:0 --to {target} --secret a --peer b"),
            "",
            1,
            "cannot read a",
        );
    }
    let free = TcpListener::bind("127.0.0.9:0").or_else(|_| TcpListener::bind("127.0.0.1:0"));
    let address = free.unwrap().local_addr().unwrap();
    let command = format!("forward {address} --to {address} --secret client.key --peer server.pub");
    parties(SUITE).refuses(&command, "the address that this program listens on");
}

#[test]
fn forward_lends_its_identity_beyond_loopback_only_if_told_to() {
    // This host does not have the address, so nothing is ever exposed.
    let command = "forward 192.0.2.1:0 --to 127.0.0.1:1 --secret client.key --peer server.pub";
    let folder = parties(SUITE);
    folder.refuses(command, "give --allow-remote");
    folder.refuses(
        &command.replace("192.0.2.1", "0.0.0.0"),
        "give --allow-remote",
    );
    folder.refuses(
        &format!("{command} --allow-remote"),
        "cannot listen on 192.0.2.1",
    );
}

#[test]
fn the_start_names_the_identities_and_counts_the_peers() {
    let folder = parties(SUITE);
    let own = folder.keygen(SUITE, "own").out;
    folder.keygen("Peikert-X25519-NewHope1024-ML-DSA-65", "signer");
    fs::create_dir(folder.path("empty")).unwrap();
    for (peers, count, warning) in [
        ("client.pub", 1, None),
        ("empty", 0, Some("there is no peer")),
        (
            "signer.pub",
            1,
            Some("no peer is of our identities' suites"),
        ),
        (
            "signer.pub --peer client.pub",
            2,
            Some("in which we have no identity: 1"),
        ),
    ] {
        let serve = format!("serve 127.0.0.1:0 --to 127.0.0.1:1 --secret own.key --peer {peers}");
        let notes = Listener::of(&mut folder.command(&serve)).greeting.clone();
        assert_eq!(
            notes[..2],
            [
                format!("identity {} of {SUITE}", own.trim()),
                format!("peers: {count}")
            ]
        );
        assert_eq!(notes.len(), 2 + warning.iter().count());
        assert!(warning.is_none_or(|text| notes[2].contains(text)));
    }
}

#[test]
fn users_text_cannot_forge_a_line_or_steer_a_terminal() {
    const TEXT: &str = "a\x1b[2J\nreloaded\u{2028}\u{202e}";
    let keys = ["--secret", "absent", "--peer", "absent"];
    for arguments in [
        &["inspect", TEXT][..],
        &["kat", TEXT],
        &[TEXT],
        &["inspect", &format!("--{TEXT}")],
        &["estimate", "--set", TEXT],
        &[&["serve", "127.0.0.1:0", "--to", TEXT][..], &keys].concat(),
    ] {
        let said = end(command("").args(arguments).spawn().unwrap(), "").err;
        assert!(
            said.contains(r"a\u{1b}[2J\nreloaded\u{2028}\u{202e}"),
            "{said}"
        );
        assert!(
            !said.contains("\nreloaded") && !said.contains('\x1b'),
            "{said}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs root, prlimit and unshare"]
fn the_program_copes_with_few_threads_a_stuck_look_up_and_being_a_containers_first_process() {
    use std::os::unix::process::CommandExt;
    const NOBODY_ELSE: u32 = 54_321;

    if !rustix::process::geteuid().is_root() {
        return latkex_testkit::notify(&std::sync::Once::new(), "skipping a test that needs root");
    }
    let mut tunnel = Tunnel::new();
    let to = tunnel.backend.local_addr().unwrap();
    let serve = format!("serve 127.0.0.1:0 --to {to} --context db {FOLDER}");
    let handover = format!("cp $(command -v latkex) . && chown -R {NOBODY_ELSE} .");
    assert!(tunnel.folder.shell(&handover).status().unwrap().success());
    for tasks in 1..=6 {
        let mut command = tunnel
            .folder
            .shell(&format!("exec prlimit --nproc={tasks} ./latkex {serve}"));
        command.uid(NOBODY_ELSE);
        // The main thread, the log's and the reloads'.
        if tasks < 3 {
            assert_ended(
                end(command.spawn().unwrap(), ""),
                1,
                "error: cannot start a thread",
            );
            continue;
        }
        tunnel.serve = Listener::of(&mut command);
        tunnel.forward = forward(
            &tunnel.folder,
            &tunnel.serve,
            "--secret client.key --peer server.pub",
        );
        drop(tunnel.open());
        tunnel.serve.signal(Signal::TERM);
        assert_eq!(tunnel.serve.status(), Some(0));
    }

    // In its own view of the files, looking any name up waits for ever.
    let keys = "--secret client.key --peer server.pub --drain 0";
    let stuck = format!(
        "mount --bind hosts /etc/hosts && exec latkex forward 127.0.0.1:0 --to localhost:1 {keys}"
    );
    let script = format!("mkfifo hosts; exec unshare --mount sh -c '{stuck}'");
    let mut forward = Listener::of(&mut tunnel.folder.shell(&script));
    let _clients = Vec::from_iter((0..20).map(|_| dial(&forward)));
    let _hosts = fs::File::create(tunnel.folder.path("hosts")).unwrap();
    forward.signal(Signal::TERM);
    assert_eq!(forward.status(), Some(0));

    let listen = "latkex listen 127.0.0.1:0 --secret server.key --peer client.pub";
    let mut first = Listener::of(
        &mut tunnel
            .folder
            .shell(&format!("exec unshare --pid --kill-child {listen}")),
    );
    let child = fs::read_to_string(format!("/proc/{0}/task/{0}/children", first.id())).unwrap();
    kill_process(
        Pid::from_raw(child.trim().parse().unwrap()).unwrap(),
        Signal::TERM,
    )
    .unwrap();
    assert_eq!(first.status(), Some(128 + 15));
}
