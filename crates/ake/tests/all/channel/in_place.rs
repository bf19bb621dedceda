//! The tunnel's reads and writes, against the ordinary ones.

use std::future::poll_fn;
use std::io::Read;

use latkex_ake::channel::tokio::Stream;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};

use super::*;

const RECORD: usize = 1 << 14;

/// One side of the fixed sessions, and the far end of its transport.
fn raw(session: Session, room: usize) -> (Stream<DuplexStream>, DuplexStream) {
    let (near, far) = duplex(room);
    (Stream::new(near, session), far)
}

async fn write_in_place(stream: &mut Stream<DuplexStream>, mut data: &[u8]) -> io::Result<usize> {
    poll_fn(|cx| stream.poll_write_in_place(cx, |places| data.read_vectored(places).unwrap())).await
}

/// The data up to the close or the first error.
async fn read_in_place(stream: &mut Stream<DuplexStream>) -> (Vec<u8>, io::Result<usize>) {
    let mut data = Vec::new();
    loop {
        let before = data.len();
        let reading = poll_fn(|cx| {
            stream.poll_read_in_place(cx, |parts| {
                parts.iter().for_each(|part| data.extend(&**part))
            })
        });
        match reading.await {
            Ok(count @ 1..) => assert_eq!(count, data.len() - before),
            end => return (data, end),
        }
    }
}

/// What ordinary writes of these pieces, and a close, put on the wire.
async fn wire_of(pieces: impl Iterator<Item = &[u8]>) -> Vec<u8> {
    let ((mut client, mut far), mut wire) = (raw(sessions().0, 1 << 20), Vec::new());
    for piece in pieces {
        client.write_all(piece).await.unwrap();
    }
    client.shutdown().await.unwrap();
    drop(client);
    far.read_to_end(&mut wire).await.unwrap();
    wire
}

#[tokio::test]
async fn writes_give_the_ordinary_records_and_fit_one_packet() {
    let text = &text(100_000);
    for length in [0, 1, RECORD - 1, RECORD, RECORD + 1, 3 * RECORD, text.len()] {
        // The transport takes little at once, so the second write has to wait for the first.
        let ((mut client, mut far), mut wire) = (raw(sessions().0, 1000), Vec::new());
        let writing = async move {
            let taken = write_in_place(&mut client, &text[..length]).await.unwrap();
            assert_eq!(write_in_place(&mut client, b"more").await.unwrap(), 4);
            client.shutdown().await.unwrap();
            assert_eq!(
                cause(write_in_place(&mut client, b"late").await),
                Error::Closed
            );
            taken
        };
        let (taken, _) = tokio::join!(writing, far.read_to_end(&mut wire));
        assert_eq!(taken, length.min((63 << 10) - 4 * 19));
        assert!(wire == wire_of([&text[..taken], b"more"].into_iter()).await);
    }
}

#[tokio::test]
async fn reads_give_all_the_data_even_after_an_ordinary_read_of_part_of_a_record() {
    let text = text(200_000);
    for (piece, room) in [(1 << 16, 1 << 20), (1 << 16, 777), (30, 1 << 20)] {
        let wire = wire_of(text.chunks(piece)).await;
        let (mut server, mut far) = raw(sessions().1, room);
        let reading = async {
            assert_eq!(server.read_u8().await.unwrap(), text[0]);
            read_in_place(&mut server).await
        };
        let ((data, end), _) = tokio::join!(reading, far.write_all(&wire));
        assert!(data == text[1..] && end.unwrap() == 0);
    }
}

#[tokio::test]
async fn reads_stop_before_a_changed_or_cut_record() {
    let text = text(300);
    let wire = wire_of(text.chunks(100)).await;
    for place in 0..wire.len() {
        let mut changed = wire.clone();
        changed[place] ^= 1;
        for arriving in [&changed[..], &wire[..place]] {
            let (mut server, mut far) = raw(sessions().1, 1000);
            far.write_all(arriving).await.unwrap();
            drop(far);
            let (data, end) = read_in_place(&mut server).await;
            assert_eq!(data, text[..place / 119 * 100]);
            assert!(matches!(cause(end), Error::BadRecord | Error::Cut));
        }
    }
}
