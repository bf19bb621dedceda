//! `latkex demo`.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use latkex_ake::catalogue::{Listing, list};
use latkex_ake::channel::opening::{Client, Server, Step};
use latkex_ake::keys::PeerKey;
use latkex_ake::research::one_pass::{self, OnePassSuite, UnconfirmedKey};
use latkex_ake::{ConfirmingSuite, Fingerprint, Identity, Suite};
use latkex_core::Backend;
use rand::rand_core::UnwrapErr;
use rand::rngs::SysRng;

use crate::speed::add_time;
use crate::{schemes, security};

const CONTEXT: &[u8] = b"latkex demo";
const PATIENCE: Duration = Duration::from_secs(30);

pub fn run(scheme: &Listing, out: &mut dyn Write) -> Result<()> {
    security::warn(scheme);
    let table = list!(fn(&mut dyn Write) -> Result<()>; confirming<S> => confirming::<S>, one_pass<S> => one_pass::<S>);
    schemes::pick(table, scheme).expect("the name was checked")(out)
}

fn confirming<S: ConfirmingSuite>(out: &mut dyn Write) -> Result<()> {
    let [alice, bob] = introduce::<S>(out)?;
    let known = PeerKey::from(alice.public());
    let client = Client::new(&alice.into(), &bob.public().into(), CONTEXT)?;
    let server = Server::new(bob, CONTEXT)?;
    let connect = |end: &mut End| open(client.start(), end, &known);
    show(&connect, &|end| open(server.start(), end, &known), out)
}

fn open(mut step: Step, end: &mut End, known: &PeerKey) -> Result<Outcome> {
    loop {
        step = match step {
            Step::Transfer(mut step) => step.run(end)?,
            Step::LookUp(step) => step.answer(Some(known.clone()))?,
            Step::Compute(step) => end.compute(|| step.run())?,
            Step::Open(mut session) => {
                session.conclude(end)?;
                return Ok((session.peer, Ok(session.channel_binding)));
            }
        }
    }
}

fn one_pass<S: OnePassSuite>(out: &mut dyn Write) -> Result<()> {
    let [alice, bob] = &introduce::<S>(out)?;
    let send = |end: &mut End| {
        let (key, message) =
            end.compute(|| one_pass::send(alice, bob.public(), CONTEXT, &mut UnwrapErr(SysRng)))?;
        end.sizes.push(message.len());
        end.socket.write_all(&message)?;
        end.socket.shutdown(Shutdown::Write)?;
        Ok((*key.peer(), Err(key)))
    };
    let receive = |end: &mut End| {
        let (mut message, rng) = (Vec::new(), &mut UnwrapErr(SysRng));
        end.socket.read_to_end(&mut message)?;
        let key = end.compute(|| one_pass::receive(bob, alice.public(), CONTEXT, &message, rng))?;
        Ok((*key.peer(), Err(key)))
    };
    show(&send, &receive, out)
}

fn introduce<S: Suite>(out: &mut dyn Write) -> Result<[Identity<S>; 2]> {
    let [alice, bob] = [(); 2].map(|()| Identity::generate(&mut UnwrapErr(SysRng)));
    writeln!(out, "suite      {}", S::NAME)?;
    writeln!(out, "backend    {}", Backend::active())?;
    writeln!(out, "Alice      {}", alice.public().fingerprint())?;
    writeln!(out, "Bob        {}", bob.public().fingerprint())?;
    Ok([alice, bob])
}

type Party<'a> = &'a (dyn Fn(&mut End) -> Result<Outcome> + Sync);

fn show(alice: Party, bob: Party, out: &mut dyn Write) -> Result<()> {
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot listen on loopback")?;
    let address = listener.local_addr()?;
    writeln!(out, "address    {address}\n")?;

    let start = Instant::now();
    let alices_end = TcpStream::connect(address).context("cannot connect over loopback")?;
    let bobs_end = listener.accept()?.0;
    let (alices, bobs) = thread::scope(|scope| {
        let bobs = scope.spawn(|| play(bob, bobs_end));
        (play(alice, alices_end), bobs.join())
    });
    let elapsed = milliseconds(start.elapsed());
    let bobs = bobs.expect("Bob does not panic").context("Bob failed")?;
    let alices = alices.context("Alice failed")?;

    let turns = [("Alice -> Bob", &alices.1), ("Bob -> Alice", &bobs.1)];
    for place in 0..alices.1.sizes.len() + bobs.1.sizes.len() {
        let (direction, sender) = turns[place % 2];
        let (number, size) = (place + 1, sender.sizes[place / 2]);
        writeln!(out, "message {number}  {direction}  {size:6} bytes")?;
    }
    writeln!(out)?;
    for (name, other, ((peer, binding), end)) in
        [("Alice", "Bob", &alices), ("Bob", "Alice", &bobs)]
    {
        let verb = match binding {
            Ok(_) => "authenticated",
            Err(_) => "has an unconfirmed key for",
        };
        let time = milliseconds(end.computing);
        writeln!(out, "{name} {verb} {other} after {time} of computing")?;
        writeln!(out, "  peer             {peer}")?;
        if let Ok(binding) = binding {
            writeln!(out, "  channel binding  {}", hex::encode(binding))?;
        }
    }
    let [one, other] = [&alices, &bobs].map(|it| it.0.1.as_ref().map_err(UnconfirmedKey::key));
    ensure!(one == other, "the keys differ");
    writeln!(
        out,
        "\nBoth hold the same 256-bit key, {elapsed} after connecting."
    )?;
    Ok(())
}

fn play(party: Party, socket: TcpStream) -> Result<(Outcome, End)> {
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(PATIENCE))?;
    socket.set_write_timeout(Some(PATIENCE))?;
    let mut end = End {
        socket,
        sizes: Vec::new(),
        computing: Duration::ZERO,
    };
    Ok((party(&mut end)?, end))
}

/// The peer, and the channel binding if the key is confirmed.
type Outcome = (Fingerprint, Result<[u8; 32], UnconfirmedKey>);

/// One party's end of the connection.
struct End {
    socket: TcpStream,
    /// Of the messages that it has sent.
    sizes: Vec<usize>,
    computing: Duration,
}

impl End {
    fn compute<T>(&mut self, step: impl FnOnce() -> T) -> T {
        add_time(&mut self.computing, step)
    }
}

impl Read for End {
    fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
        self.socket.read(space)
    }
}

/// Takes one whole message, after its length, in each write.
impl Write for End {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sizes.push(bytes.len() - size_of::<u32>());
        self.socket.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn milliseconds(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1e3)
}
