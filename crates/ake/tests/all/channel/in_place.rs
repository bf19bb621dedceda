//! A session's reads and writes in place, against the ordinary ones.

use std::io::{Read, Write};

use latkex_ake::channel::session::Session;

use super::opening::accepted;
use super::*;

const RECORD: usize = 1 << 14;

fn write_in_place(
    session: &mut Session,
    wire: &mut dyn Write,
    mut data: &[u8],
) -> io::Result<usize> {
    (session.writer).write_in_place(wire, |places| data.read_vectored(places).unwrap())
}

/// Takes nothing.
struct Full;

impl Write for Full {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Err(io::ErrorKind::WouldBlock.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The data up to the close or the first error.
fn read_in_place(session: &mut Session, mut wire: &[u8], room: u64) -> (Vec<u8>, Option<Error>) {
    let mut data = Vec::new();
    loop {
        let before = data.len();
        match session
            .reader
            .read_in_place(|parts| parts.iter().for_each(|part| data.extend(&**part)))
        {
            Ok(Some(count @ 1..)) => assert_eq!(count, data.len() - before),
            Ok(None) => session
                .reader
                .receive(&mut wire.by_ref().take(room))
                .unwrap(),
            end => return (data, end.err()),
        }
    }
}

/// What ordinary writes of these pieces, and a close, put on the wire.
fn wire_of<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let ([mut client, _], mut wire) = (accepted(), Vec::new());
    for piece in pieces {
        assert_eq!(client.writer.write(&mut wire, piece).unwrap(), piece.len());
    }
    client.writer.close(&mut wire).unwrap();
    wire
}

#[test]
fn writes_give_the_ordinary_records_and_fit_one_packet() {
    let text = &text(100_000);
    for length in [0, 1, RECORD - 1, RECORD, RECORD + 1, 3 * RECORD, text.len()] {
        let ([mut client, _], mut wire) = (accepted(), Vec::new());
        let taken = write_in_place(&mut client, &mut Full, &text[..length]).unwrap();
        assert_eq!(taken, length.min((63 << 10) - 4 * 19));
        if taken > 0 {
            (client.writer.write_in_place(&mut Full, |_| unreachable!())).unwrap_err();
        }
        assert_eq!(write_in_place(&mut client, &mut wire, b"more").unwrap(), 4);
        client.writer.close(&mut wire).unwrap();
        assert_eq!(
            cause(write_in_place(&mut client, &mut wire, b"late")),
            Error::Closed
        );
        assert!(wire == wire_of([&text[..taken], b"more"].into_iter()));
    }
}

#[test]
fn reads_give_all_the_data_even_after_an_ordinary_read_of_part_of_a_record() {
    let text = text(200_000);
    for (piece, room) in [(1 << 16, 1 << 20), (1 << 16, 777), (30, 1 << 20)] {
        let ([_, mut server], wire) = (accepted(), wire_of(text.chunks(piece)));
        let (mut wire, mut first) = (&wire[..], [0]);
        while server.reader.read(&mut first).unwrap().is_none() {
            server
                .reader
                .receive(&mut wire.by_ref().take(room))
                .unwrap();
        }
        let (data, error) = read_in_place(&mut server, wire, room);
        assert!(first[0] == text[0] && data == text[1..] && error.is_none());
    }
}

#[test]
fn reads_stop_before_a_changed_or_cut_record() {
    let text = text(300);
    let wire = wire_of(text.chunks(100));
    for place in 0..wire.len() {
        let mut changed = wire.clone();
        changed[place] ^= 1;
        for arriving in [&changed[..], &wire[..place]] {
            let (data, error) = read_in_place(&mut accepted()[1], arriving, 1000);
            assert_eq!(data, text[..place / 119 * 100]);
            assert!(matches!(error, Some(Error::BadRecord | Error::Cut)));
        }
    }
}
