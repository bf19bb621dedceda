//! `finish` and `into_inner`, on real sockets.

use std::io::{Read, Write};
use std::net::Shutdown;
use std::time::Duration;

use latkex_ake::channel::blocking::Stream;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::blocking::{open, read_all};
use super::*;

const LONG: Duration = Duration::from_secs(60);
const BRIEF: Duration = Duration::from_millis(50);

/// A sender that has written `length` bytes, and a receiver that has closed its own direction.
fn one_way(length: usize) -> (Stream, Stream) {
    let (mut sender, receiver) = open(sockets());
    receiver.close().unwrap();
    sender.write_all(&text(length)).unwrap();
    (sender, receiver)
}

#[test]
fn two_parties_that_both_sent_data_finish_together() {
    let converse = |mut stream: Stream| {
        stream.write_all(b"mine")?;
        stream.close()?;
        assert_eq!(read_all(&stream)?, b"mine");
        stream.finish(LONG)
    };
    let (client, server) = open(sockets());
    let (first, second) = both(|| converse(client), || converse(server));
    first.and(second).unwrap();
}

#[test]
fn it_waits_for_the_reader_and_may_be_called_again() {
    let (mut sender, receiver) = one_way(20_000);
    let own_limit = Some(Duration::from_secs(7));
    sender.get_ref().set_read_timeout(own_limit).unwrap();
    assert_eq!(cause(sender.finish(BRIEF)), Error::Unconfirmed(BRIEF));
    assert_eq!(sender.get_ref().read_timeout().unwrap(), own_limit);
    assert!(read_all(&receiver).unwrap() == text(20_000));
    // A peer that keeps its finished stream confirms nothing.
    assert_eq!(cause(sender.finish(BRIEF)), Error::Unconfirmed(BRIEF));
    drop(receiver);
    sender.finish(LONG).unwrap();
}

#[test]
fn a_receiver_that_leaves_data_unread_fails_the_sender_for_good() {
    let (mut sender, mut receiver) = one_way(100_000);
    receiver.read_exact(&mut [0; 10]).unwrap();
    drop(receiver);
    for _ in 0..2 {
        assert_eq!(cause(sender.finish(LONG)), Error::Undelivered);
    }
}

#[test]
fn a_receiver_that_fails_before_its_close_fails_the_sender() {
    let (mut sender, mut receiver) = open(sockets());
    sender.write_all(b"all of it").unwrap();
    sender.close().unwrap();
    receiver.read_to_end(&mut Vec::new()).unwrap();
    drop(receiver);
    assert_eq!(cause(sender.finish(LONG)), Error::Cut);
}

#[test]
fn a_receiver_that_left_before_the_data_came_fails_the_sender() {
    let (mut sender, receiver) = open(sockets());
    receiver.close().unwrap();
    drop(receiver);
    assert_eq!(read_all(&sender).unwrap(), b"");
    sender.write_all(b"late").unwrap();
    assert_eq!(cause(sender.finish(LONG)), Error::Undelivered);
}

#[test]
#[cfg(target_os = "linux")]
fn an_end_that_crosses_our_data_is_no_receipt() {
    let (mut sender, receiver) = open(sockets());
    receiver.close().unwrap();
    receiver.get_ref().shutdown(Shutdown::Write).unwrap();
    // More than the receiver's socket takes unread, and less than the sender's holds.
    sender.write_all(&text(500_000)).unwrap();
    assert_eq!(cause(sender.finish(BRIEF)), Error::Unconfirmed(BRIEF));
    drop(receiver);
    assert_eq!(cause(sender.finish(LONG)), Error::Undelivered);
}

#[test]
fn unread_data_is_reported_and_kept() {
    let (sender, mut receiver) = one_way(100);
    sender.close().unwrap();
    assert_eq!(cause(receiver.finish(LONG)), Error::Unread);
    assert_eq!(read_all(&receiver).unwrap(), text(100));
    // It has sent nothing, so it does not wait for the sender to go.
    receiver.finish(LONG).unwrap();
}

#[test]
fn the_transport_comes_back_open() {
    let (client, server) = open(sockets());
    client.close().unwrap();
    assert_eq!(read_all(&server).unwrap(), b"");
    let (mut client, server) = (client.into_inner(), server.into_inner());
    client.write_all(b"plain").unwrap();
    client.shutdown(Shutdown::Write).unwrap();
    assert_eq!(read_all(server).unwrap(), b"plain");
}

type AsyncStream = latkex_ake::channel::tokio::Stream<tokio::net::TcpStream>;

async fn one_way_in_tasks(length: usize) -> (AsyncStream, AsyncStream) {
    let [sender, receiver] = <[_; 2]>::from(sockets()).map(|socket| {
        socket.set_nonblocking(true).unwrap();
        tokio::net::TcpStream::from_std(socket).unwrap()
    });
    let (mut sender, mut receiver) = super::tasks::open((sender, receiver)).await;
    receiver.shutdown().await.unwrap();
    sender.write_all(&text(length)).await.unwrap();
    (sender, receiver)
}

#[tokio::test]
async fn a_task_waits_for_the_reader() {
    let (mut sender, mut receiver) = one_way_in_tasks(20_000).await;
    assert_eq!(cause(sender.finish(BRIEF).await), Error::Unconfirmed(BRIEF));
    assert_eq!(cause(receiver.finish(LONG).await), Error::Unread);
    let mut data = Vec::new();
    receiver.read_to_end(&mut data).await.unwrap();
    assert!(data == text(20_000));
    receiver.finish(LONG).await.unwrap();
    sender.finish(LONG).await.unwrap();
    let mut socket = receiver.into_inner();
    assert_eq!(socket.read(&mut [0]).await.unwrap(), 0);
}

#[tokio::test]
async fn a_task_learns_of_a_receiver_that_failed() {
    for shuts_down_first in [false, true] {
        let (mut sender, receiver) = one_way_in_tasks(20_000).await;
        drop(receiver);
        if shuts_down_first {
            let _ = sender.shutdown().await;
        }
        assert_eq!(cause(sender.finish(LONG).await), Error::Undelivered);
    }
}

/// The receiver's close comes when most of the data has yet to leave the sender's socket.
#[test]
#[cfg(target_os = "linux")]
fn a_stream_that_is_dropped_after_its_close_outlives_the_peers_close() {
    let (mut sender, receiver) = open(sockets());
    let (closed, has_closed) = std::sync::mpsc::channel();
    let send = move || {
        sender.write_all(&text(500_000))?;
        sender.close().map(|()| closed.send(()))
    };
    let receive = || {
        has_closed.recv().unwrap();
        std::thread::sleep(BRIEF);
        receiver.close().and_then(|()| read_all(&receiver))
    };
    assert!(both(receive, send).0.unwrap() == text(500_000));
}
