//! `latkex demo`.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use latkex_ake::{ConfirmingSuite, Identity, Initiator, PublicIdentity, Responder, Session};
use latkex_core::Backend;
use rand::rand_core::UnwrapErr;
use rand::rngs::SysRng;

use crate::speed::add_time;

const CONTEXT: &[u8] = b"latkex demo";
const PATIENCE: Duration = Duration::from_secs(30);

pub fn run<S: ConfirmingSuite>(out: &mut dyn Write) -> Result<()> {
    let alice = Identity::<S>::generate(&mut UnwrapErr(SysRng));
    let bob = Identity::<S>::generate(&mut UnwrapErr(SysRng));
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot listen on loopback")?;
    let address = listener.local_addr()?;
    writeln!(out, "suite      {}", S::NAME)?;
    writeln!(out, "backend    {}", Backend::active())?;
    writeln!(out, "Alice      {}", alice.public().fingerprint())?;
    writeln!(
        out,
        "Bob        {}, listening on {address}\n",
        bob.public().fingerprint()
    )?;

    let start = Instant::now();
    let alices_end =
        Link::new(TcpStream::connect(address).context("cannot connect over loopback")?)?;
    let bobs_end = Link::new(listener.accept()?.0)?;
    let (alices, bobs) = thread::scope(|scope| {
        let bobs = scope.spawn(|| respond(bobs_end, &bob, alice.public()));
        (initiate(alices_end, &alice, bob.public()), bobs.join())
    });
    let elapsed = start.elapsed();
    let bobs = bobs
        .map_err(|_| anyhow!("Bob's thread panicked"))?
        .context("Bob failed")?;
    let alices = alices.context("Alice failed")?;

    writeln!(out, "message 1  Alice -> Bob  {:6} bytes", alices.sent[0])?;
    writeln!(out, "message 2  Bob -> Alice  {:6} bytes", bobs.sent[0])?;
    writeln!(out, "message 3  Alice -> Bob  {:6} bytes\n", alices.sent[1])?;
    for (name, peer, outcome) in [("Alice", "Bob", &alices), ("Bob", "Alice", &bobs)] {
        writeln!(
            out,
            "{name} authenticated {peer} after {} of computing",
            milliseconds(outcome.computing)
        )?;
        writeln!(out, "  peer             {}", outcome.session.peer())?;
        writeln!(
            out,
            "  channel binding  {}",
            hex::encode(outcome.session.channel_binding())
        )?;
    }
    ensure!(
        alices.session.key() == bobs.session.key(),
        "the keys differ"
    );
    writeln!(
        out,
        "\nBoth hold the same 256-bit key, {} after connecting.",
        milliseconds(elapsed)
    )?;
    Ok(())
}

struct Outcome {
    session: Session,
    sent: Vec<usize>,
    computing: Duration,
}

fn initiate<S: ConfirmingSuite>(
    mut link: Link,
    own: &Identity<S>,
    peer: &PublicIdentity<S>,
) -> Result<Outcome> {
    let mut computing = Duration::ZERO;
    let (initiator, first) = add_time(&mut computing, || {
        Initiator::start(own, peer, CONTEXT, &mut UnwrapErr(SysRng))
    })?;
    link.send(&first)?;
    let second = link.receive(*S::MESSAGE_SIZES[1].end())?;
    let (session, third) = add_time(&mut computing, || initiator.finish(&second))?;
    link.send(&third)?;
    Ok(Outcome {
        session,
        sent: link.sent,
        computing,
    })
}

fn respond<S: ConfirmingSuite>(
    mut link: Link,
    own: &Identity<S>,
    known: &PublicIdentity<S>,
) -> Result<Outcome> {
    let mut computing = Duration::ZERO;
    let first = link.receive(*S::MESSAGE_SIZES[0].end())?;
    let (responder, second) = add_time(&mut computing, || {
        Responder::respond(own, known, CONTEXT, &first, &mut UnwrapErr(SysRng))
    })?;
    link.send(&second)?;
    let third = link.receive(*S::MESSAGE_SIZES[2].end())?;
    let session = add_time(&mut computing, || responder.finish(&third))?;
    Ok(Outcome {
        session,
        sent: link.sent,
        computing,
    })
}

/// One end of the connection. A suite's messages have fixed sizes, so they need no framing.
struct Link {
    stream: TcpStream,
    sent: Vec<usize>,
}

impl Link {
    fn new(stream: TcpStream) -> Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        Ok(Self {
            stream,
            sent: Vec::new(),
        })
    }

    fn send(&mut self, message: &[u8]) -> Result<()> {
        self.sent.push(message.len());
        self.stream
            .write_all(message)
            .context("cannot send a message")
    }

    fn receive(&mut self, size: usize) -> Result<Vec<u8>> {
        let mut message = vec![0; size];
        self.stream
            .read_exact(&mut message)
            .context("cannot receive a message")?;
        Ok(message)
    }
}

fn milliseconds(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1e3)
}
