//! The opening by itself, with a server of several identities and suites, in pieces of any size. Each end
//! gets as far as the messages were the right party's own, and reads nothing past them.

use std::io;
use std::mem::take;

use latkex_ake::channel::opening::{Client, Server, Step};
use latkex_ake::channel::session::Session;
use latkex_ake::keys::{KeyRing, PeerKey};
use latkex_ake::{ConfirmingSuite, Identity};
use latkex_fuzz_plain::tiny::{TinyFsxy, TinyPeikert};

use super::link::Link;
use super::listener::{CLIENT, IMPOSTOR, STRANGER, cast, servers_keys};
use super::{assert_printable, fixture};
use crate::Input;

/// What a peer may send straight after its last message.
const EARLY: &[u8] = b"records";

/// Carries what `from` has sent. Says whether it arrived unchanged, and otherwise ends the transport.
fn carry(from: &mut Link, to: &mut Link, edit: Option<&mut Input>) -> bool {
    let valid = take(&mut from.sent);
    let arriving = edit.map_or(valid.clone(), |input| input.edit(&valid));
    let is_whole = !valid.is_empty() && arriving.starts_with(&valid);
    to.arrived.extend(if is_whole { valid } else { arriving });
    to.has_ended |= !is_whole;
    is_whole
}

fn opened(step: io::Result<Step>) -> Option<Box<Session>> {
    match step.inspect_err(|error| assert_printable(error)).ok()? {
        Step::Open(session) => Some(session),
        _ => panic!("it waits for more than was due"),
    }
}

fn connection<S: ConfirmingSuite>(own_identities: usize, input: &mut Input, context: &[u8]) {
    let cast = cast::<S>();
    let public = |party: &Identity<S>| PeerKey::from(party.public());
    let caller = *input.choose(&[CLIENT, CLIENT, STRANGER, IMPOSTOR, 0]);
    let wanted = input.below(STRANGER + 1);
    // The look-up may answer with somebody else.
    let answer = *input.choose(&[Some(CLIENT), Some(CLIENT), Some(STRANGER), Some(0), None]);
    let (edited, has_context) = (input.below(4), input.below(8) < 7);
    let servers_context = if has_context { context } else { &context[1..] };
    let server = Server::new(fixture(servers_keys).clone(), servers_context).unwrap();
    let keys = KeyRing::from(cast[caller].clone());
    let client = Client::new(&keys, &public(&cast[wanted]), context).unwrap();
    let [near, far] = &mut [(); 2].map(|()| Link {
        allowances: input.bytes().to_vec().into(),
        ..Link::default()
    });
    let answered = answer.map(|place| public(&cast[place]));
    let mut carry = |number, from: &mut Link, to: &mut Link| {
        carry(from, to, (edited == number).then_some(input))
    };

    let Ok(asking) = near.advance(client.start(), None) else {
        return assert_eq!(cast[caller].public(), cast[wanted].public());
    };
    let mut is_whole = carry(0, near, far);
    let answering = far.advance(server.start(), answered.as_ref());
    is_whole &= carry(1, far, near);
    let clients = opened(near.advance(asking, None));
    let may_reach = wanted < own_identities && has_context;
    let is_welcome = may_reach && answer == Some(caller) && caller != 0;
    assert!(clients.is_none() || (may_reach && is_whole));
    assert!(clients.is_some() || !is_welcome || (edited < 2 && !is_whole));
    let (Some(mut clients), Ok(answering)) = (clients, answering) else {
        return;
    };

    while clients.writer.send(near).is_err() {}
    let is_welcome = carry(2, near, far) && is_welcome;
    far.arrived.extend(if far.has_ended { b"" } else { EARLY });
    let servers = opened(far.advance(answering, answered.as_ref()));
    assert_eq!(servers.is_some(), is_welcome);
    let mut is_accepted = false;
    if let Some(mut servers) = servers {
        let names = [caller, wanted].map(|place| *cast[place].public().fingerprint());
        assert_eq!([servers.peer, servers.own_identity], names);
        assert_eq!([clients.own_identity, clients.peer], names);
        assert_eq!(
            (servers.suite, servers.channel_binding),
            (S::NAME, clients.channel_binding)
        );
        assert_eq!(far.arrived, EARLY);
        while servers.conclude(far).is_err() {}
        is_accepted = carry(3, far, near);
    }
    near.arrived.extend(if is_accepted { EARLY } else { b"" });
    (near.has_ended, near.allowances) = (true, Default::default());
    assert_eq!(clients.conclude(near).is_ok(), is_accepted);
    assert!(!is_accepted || near.arrived == EARLY);
}

pub fn run(input: &[u8]) {
    // Each input gets keys of its own, so that the fuzzer cannot bring a valid tag over from another.
    let (context, input) = (&[b"!", input].concat(), &mut Input::new(input));
    match input.take() {
        false => connection::<TinyFsxy>(CLIENT, input, context),
        true => connection::<TinyPeikert>(1, input, context),
    }
}
