//! Three parties of any suite, behind one type so that the tests are compiled once.

use std::ops::RangeInclusive;

use latkex_ake::*;
use latkex_testkit::rng;

pub const CONTEXT: &[u8] = b"context";
pub const ALICE: usize = 0;
pub const BOB: usize = 1;
pub const CAROL: usize = 2;

/// A party's last step.
pub type Finish<'a, T> = Box<dyn FnOnce(&[u8]) -> Result<T, Error> + 'a>;
/// What is left for a party to do, and the message that it sends.
pub type Step<'a, T> = Result<(Finish<'a, T>, Vec<u8>), Error>;
/// Whom a responder's look-up returns when asked for each party.
pub type Directory = [Option<usize>; 3];
pub const EVERYONE: Directory = [Some(ALICE), Some(BOB), Some(CAROL)];

pub trait Parties {
    fn name(&self) -> &'static str;
    fn message_sizes(&self) -> [RangeInclusive<usize>; 3];
    fn fingerprint(&self, who: usize) -> Fingerprint;
    /// The same parties, read back from their bytes and prepared.
    fn reloaded(&self) -> Box<dyn Parties>;
    fn start(
        &self,
        who: usize,
        peer: usize,
        context: &[u8],
        seed: u64,
    ) -> Step<'_, (Session, Vec<u8>)>;
    fn respond(
        &self,
        who: usize,
        known: Directory,
        context: &[u8],
        first: &[u8],
        seed: u64,
    ) -> Step<'_, Session>;
}

pub fn of<S: ConfirmingSuite>() -> Box<dyn Parties> {
    let identities = [1, 2, 3].map(|seed| Identity::<S>::generate(&mut rng(seed)));
    Box::new(identities.map(|identity| (identity.public().clone(), identity)))
}

impl<S: ConfirmingSuite> Parties for [(PublicIdentity<S>, Identity<S>); 3] {
    fn name(&self) -> &'static str {
        S::NAME
    }

    fn message_sizes(&self) -> [RangeInclusive<usize>; 3] {
        S::MESSAGE_SIZES
    }

    fn fingerprint(&self, who: usize) -> Fingerprint {
        *self[who].0.fingerprint()
    }

    fn reloaded(&self) -> Box<dyn Parties> {
        Box::new(self.each_ref().map(|(public, identity)| {
            assert_eq!(public.as_bytes().len(), PublicIdentity::<S>::SIZE);
            (
                PublicIdentity::<S>::from_bytes(public.as_bytes())
                    .unwrap()
                    .into_prepared(),
                Identity::<S>::from_bytes(identity.as_bytes())
                    .unwrap()
                    .into_prepared(),
            )
        }))
    }

    fn start(
        &self,
        who: usize,
        peer: usize,
        context: &[u8],
        seed: u64,
    ) -> Step<'_, (Session, Vec<u8>)> {
        let (state, first) =
            Initiator::start(&self[who].1, &self[peer].0, context, &mut rng(seed))?;
        Ok((Box::new(|second| state.finish(second)), first))
    }

    fn respond(
        &self,
        who: usize,
        known: Directory,
        context: &[u8],
        first: &[u8],
        seed: u64,
    ) -> Step<'_, Session> {
        let look_up = move |claimed: &Fingerprint| {
            let asked = (0..3).find(|&party| self.fingerprint(party) == *claimed)?;
            Some(self[known[asked]?].0.clone())
        };
        let (state, second) =
            Responder::respond(&self[who].1, look_up, context, first, &mut rng(!seed))?;
        Ok((Box::new(|third| state.finish(third)), second))
    }
}

/// Alice calls Bob, unless something else is said.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub seed: u64,
    pub answered_by: usize,
    pub known: Directory,
    /// The initiator's and the responder's.
    pub contexts: [&'a [u8]; 2],
    /// Gets each message and its number on the way.
    pub tamper: &'a dyn Fn(usize, &mut Vec<u8>),
}

pub const HONEST: Call = Call {
    seed: 1,
    answered_by: BOB,
    known: EVERYONE,
    contexts: [CONTEXT; 2],
    tamper: &|_, _| (),
};

/// How a handshake went: who got a session, and the error that stopped it.
#[derive(Debug, Default)]
pub struct Run {
    pub messages: Vec<Vec<u8>>,
    pub initiator: Option<Session>,
    pub responder: Option<Session>,
    pub error: Option<Error>,
}

impl dyn Parties + '_ {
    pub fn run(&self, call: Call) -> Run {
        let mut run = Run::default();
        let mut carry = |mut message: Vec<u8>| {
            (call.tamper)(run.messages.len() + 1, &mut message);
            run.messages.push(message.clone());
            message
        };
        let outcome = (|| {
            let (initiator, first) = self.start(ALICE, BOB, call.contexts[0], call.seed)?;
            let (responder, second) = self.respond(
                call.answered_by,
                call.known,
                call.contexts[1],
                &carry(first),
                call.seed,
            )?;
            let (session, third) = initiator(&carry(second))?;
            run.initiator = Some(session);
            run.responder = Some(responder(&carry(third))?);
            Ok(())
        })();
        Run {
            error: outcome.err(),
            ..run
        }
    }

    /// The error when `change` is made to one message. Nobody who receives it gets a key.
    pub fn spoil(&self, number: usize, change: &dyn Fn(&mut Vec<u8>)) -> Error {
        let tamper = &|at, message: &mut Vec<u8>| {
            if at == number {
                change(message);
            }
        };
        let run = self.run(Call { tamper, ..HONEST });
        assert!(run.responder.is_none());
        assert_eq!(run.initiator.is_some(), number == 3);
        run.error.unwrap()
    }
}
