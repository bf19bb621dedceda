//! Two sessions under any order of calls, with bytes that come late, changed or never. Each reads only
//! the start of what the other wrote, and no ending succeeds before what it promises is true.

use std::io::{self, ErrorKind, Read};

use latkex_ake::channel::opening::{Client, Server, Step};
use latkex_ake::channel::records::OVERHEAD;
use latkex_ake::channel::session::Session;
use latkex_ake::keys::PeerKey;
use latkex_fuzz_plain::tiny::TinyFsxy;

use super::link::Link;
use super::{fixture, identities};
use crate::Input;

struct Party {
    session: Box<Session>,
    link: Link,
    written: usize,
    read: usize,
    has_read_all: bool,
}

fn text() -> &'static [u8] {
    fixture::<Vec<u8>, _>(|| (0..1 << 18).map(|i| (i % 251) as u8).collect())
}

/// The server has yet to accept the client. The context gives each input keys of its own.
fn connect(context: &[u8]) -> [Party; 2] {
    let [alice, bob] = identities::<TinyFsxy>();
    let client = Client::new(&alice.clone().into(), &bob.public().into(), context).unwrap();
    let (server, known) = (
        Server::new(bob.clone(), context).unwrap(),
        PeerKey::from(alice.public()),
    );
    let [mut near, mut far] = [(); 2].map(|()| Link::default());
    let turn = |step, own: &mut Link, other: &mut Link| {
        own.arrived.extend(other.sent.drain(..));
        own.advance(step, Some(&known)).unwrap()
    };
    let party = |step, link| {
        let Step::Open(session) = step else {
            panic!("it is not open")
        };
        Party {
            session,
            link,
            written: 0,
            read: 0,
            has_read_all: false,
        }
    };
    let asking = turn(client.start(), &mut near, &mut far);
    let answering = turn(server.start(), &mut far, &mut near);
    let mut client = party(turn(asking, &mut near, &mut far), near);
    client.session.writer.send(&mut client.link).unwrap();
    let server = party(turn(answering, &mut far, &mut client.link), far);
    [client, server]
}

impl Party {
    fn write(&mut self, length: usize, in_place: bool) -> io::Result<()> {
        let (writer, mut data) = (
            &mut self.session.writer,
            &text()[self.written % 251..][..length],
        );
        self.written += match in_place {
            true => writer
                .write_in_place(&mut self.link, |places| data.read_vectored(places).unwrap())?,
            false => writer.write(&mut self.link, data)?,
        };
        Ok(())
    }

    fn read(&mut self, length: usize, in_place: bool, peer: &Self) -> io::Result<()> {
        let mut data = vec![0; if in_place { 0 } else { length }];
        let count =
            self.session
                .reader
                .receive_until(&mut self.link, |reader| match in_place {
                    true => reader
                        .read_in_place(|parts| parts.iter().for_each(|part| data.extend(&**part))),
                    false => reader.read(&mut data),
                })?;
        assert!(text()[self.read % 251..].starts_with(&data[..count]));
        (self.read, self.has_read_all) = (self.read + count, count == 0);
        assert!(self.read <= peer.written && self.session.reader.is_accepted() == Ok(true));
        assert!(count > 0 || self.has_all_of(peer));
        Ok(())
    }

    fn has_all_of(&self, peer: &Self) -> bool {
        peer.session.writer.has_closed() && self.read == peer.written
    }

    fn deliver(&mut self, peer: &Self) -> io::Result<()> {
        self.session.deliver(&mut self.link)?;
        assert!(
            self.session.reader.is_accepted() == Ok(true) && !self.session.writer.wants_to_send()
        );
        assert!(match self.link.has_shown_end {
            true => self.link.sent.len() <= OVERHEAD,
            false =>
                self.link.sent.is_empty()
                    || self.has_all_of(peer)
                    || peer.written - self.read > 60_000,
        });
        Ok(())
    }

    fn finish(&mut self, peer: &Self) -> io::Result<()> {
        let outcome = self.session.finish(&mut self.link);
        assert!(!self.link.has_ended_sending || self.has_all_of(peer));
        let is_confirmed = self.link.has_shown_end && self.link.sent.len() <= OVERHEAD + 1;
        assert!(
            outcome.is_err()
                || (self.link.has_ended_sending && (self.written == 0 || is_confirmed))
        );
        outcome
    }

    fn carry_to(&mut self, other: &mut Self, count: usize) {
        other.link.arrived.extend(self.link.sent.drain(..count));
        other.link.has_ended |= self.link.has_ended_sending && self.link.sent.is_empty();
    }
}

pub fn run(input: &[u8]) {
    let (mut parties, input, mut is_spoiled) = (connect(input), &mut Input::new(input), false);
    while !input.is_empty() {
        let side = input.below(2);
        let [own, other] = parties.get_disjoint_mut([side, 1 - side]).unwrap();
        let bits = input.below(18);
        let size = 1 + input.below(1 << bits);
        match input.below(12) {
            0 | 1 => _ = own.write(size, input.take()),
            2 | 3 => _ = own.read(size, input.take(), other),
            4 => _ = own.session.writer.close(&mut own.link),
            5 => _ = own.deliver(other),
            6 => _ = own.finish(other),
            7 => own.link.allowances.extend(input.take::<[u8; 2]>()),
            8 => {
                let place = size % own.link.sent.len().max(1);
                match own.link.sent.get_mut(place).filter(|_| input.take()) {
                    Some(byte) => *byte ^= 1,
                    None => other.link.has_ended = true,
                }
                is_spoiled = true;
            }
            _ if other.link.has_ended => {}
            _ => own.carry_to(other, size.min(own.link.sent.len())),
        }
    }
    if is_spoiled {
        return;
    }
    // Whatever came before, both can still end well.
    let mut outcomes = [Err(ErrorKind::WouldBlock); 2];
    for turn in 0..10 {
        let [own, other] = parties.get_disjoint_mut([turn % 2, 1 - turn % 2]).unwrap();
        own.link.allowances.clear();
        while own.read(1 << 16, true, other).is_ok() && !own.has_read_all {}
        outcomes[turn % 2] = own.finish(other).map_err(|error| error.kind());
        assert!(matches!(
            outcomes[turn % 2],
            Ok(()) | Err(ErrorKind::WouldBlock)
        ));
        own.carry_to(other, own.link.sent.len());
    }
    assert_eq!(outcomes, [Ok(()); 2]);
}
