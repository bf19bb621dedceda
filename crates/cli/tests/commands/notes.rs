//! A reader of standard error that has stopped.

use std::io::{self, Read};
use std::net::{TcpListener, TcpStream};
use std::process::ChildStderr;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::pipe::parties;
use super::*;

/// Their notes are more than a pipe and the program's queue hold together.
const CLIENTS: usize = 2500;

/// A `forward` that has had a note to write for each client, none of which has been read, and has
/// then been told to stop.
fn flooded() -> (Child, BufReader<ChildStderr>) {
    let folder = parties("FSXY-X25519-NewHope1024");
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let to = server.local_addr().unwrap();
    let mut child = folder.spawn(&format!(
        "forward 127.0.0.1:0 --to {to} --secret client.key --peer server.pub"
    ));
    let mut notes = BufReader::new(child.stderr.take().unwrap());
    let address = (notes.by_ref().lines().map(Result::unwrap))
        .find_map(|line| Some(line.strip_prefix("listening on ")?.to_string()))
        .unwrap();
    for _ in 0..CLIENTS {
        let mut client = TcpStream::connect(&address).unwrap();
        client
            .set_read_timeout(Some(Duration::from_secs(30)))
            .unwrap();
        drop(server.accept().unwrap());
        let end = client.read(&mut [0]).unwrap_err();
        assert_eq!(end.kind(), io::ErrorKind::ConnectionReset);
    }
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    (child, notes)
}

#[test]
fn it_holds_up_neither_clients_nor_the_exit_and_nothing_goes_to_standard_output() {
    let (child, _unread) = flooded();
    let ended = child.wait_with_output().unwrap();
    assert_eq!(
        (ended.status.code(), &ended.stdout[..]),
        (Some(0), &b""[..])
    );
}

#[test]
fn notes_about_clients_are_shown_or_counted_and_crowd_out_no_other() {
    let (mut child, notes) = flooded();
    let notes = io::read_to_string(notes).unwrap();
    assert!(child.wait().unwrap().success());
    let counts = notes
        .lines()
        .filter_map(|line| line.strip_suffix(" more notes about clients were left out"));
    let left_out: usize = counts.map(|count| count.parse::<usize>().unwrap()).sum();
    assert!(left_out > 0);
    assert_eq!(
        notes.matches("cannot connect to").count() + left_out,
        CLIENTS
    );
    assert!(notes.contains("draining"));
}
