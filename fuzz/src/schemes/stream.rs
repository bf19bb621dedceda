//! A whole connection, with one side's transport failing in every way at every step. Each side reads
//! only the start of what the other wrote, and ends cleanly only with all of it.

use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use latkex_ake::ConfirmingSuite;
use latkex_ake::channel::tokio::{Stream, accept, connect};
use latkex_fuzz_plain::tiny::{TinyFsxy, TinyPeikert};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream, ReadBuf};
use tokio::runtime::Builder;
use tokio::time::timeout;

use super::{fixture, identities};
use crate::Input;

/// The clock is paused, so this passes as soon as both sides are stuck.
const LIMIT: Duration = Duration::from_secs(60);
const ERRORS: [ErrorKind; 6] = [
    ErrorKind::BrokenPipe,
    ErrorKind::ConnectionReset,
    ErrorKind::UnexpectedEof,
    ErrorKind::NotConnected,
    ErrorKind::TimedOut,
    ErrorKind::Other,
];

#[derive(Clone, Copy)]
enum Fault {
    Error(ErrorKind),
    /// A read or a write of no bytes.
    Nothing,
    /// One of a single byte.
    Short,
    Flip(u8),
    NotReady,
}

/// Has each of `faults` at the call of that number.
struct Faulty {
    pipe: DuplexStream,
    calls: u8,
    faults: Vec<(u8, Fault)>,
}

impl Faulty {
    fn next_fault(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<Option<Fault>>> {
        self.calls = self.calls.saturating_add(1);
        let place = self.faults.iter().position(|(call, _)| *call == self.calls);
        match place.map(|place| self.faults.remove(place).1) {
            Some(Fault::Error(kind)) => Poll::Ready(Err(kind.into())),
            Some(Fault::NotReady) => {
                cx.waker().wake_by_ref();
                Poll::Pending
            }
            other => Poll::Ready(Ok(other)),
        }
    }
}

impl AsyncRead for Faulty {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        space: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let fault = ready!(self.next_fault(cx))?;
        let room = match fault {
            Some(Fault::Nothing) => return Poll::Ready(Ok(())),
            Some(Fault::Short) => space.remaining().min(1),
            _ => space.remaining(),
        };
        let mut part = ReadBuf::new(space.initialize_unfilled_to(room));
        ready!(Pin::new(&mut self.pipe).poll_read(cx, &mut part))?;
        let count = part.filled().len();
        if let (Some(Fault::Flip(place)), 1..) = (fault, count) {
            part.filled_mut()[usize::from(place) % count] ^= 1;
        }
        space.advance(count);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Faulty {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        match ready!(self.next_fault(cx))? {
            Some(Fault::Nothing) => Poll::Ready(Ok(0)),
            Some(Fault::Short) => Pin::new(&mut self.pipe).poll_write(cx, &bytes[..1]),
            _ => Pin::new(&mut self.pipe).poll_write(cx, bytes),
        }
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.next_fault(cx).map_ok(drop)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.next_fault(cx))?;
        Pin::new(&mut self.pipe).poll_shutdown(cx)
    }
}

/// What one side does once it is connected.
struct Plan {
    text: Vec<u8>,
    reads: bool,
    /// Bytes past its close, which the peer must ignore.
    goes_on: bool,
}

#[derive(Default)]
struct Outcome {
    has_written: bool,
    read: Vec<u8>,
    /// A read has reported the end of the data.
    has_read_all: bool,
    ended_well: bool,
}

async fn converse(stream: io::Result<Stream<Faulty>>, plan: &Plan) -> Outcome {
    let mut outcome = Outcome::default();
    let Ok(mut stream) = stream else {
        return outcome;
    };
    let steps = async {
        assert_eq!(stream.write(&[]).await?, 0);
        stream.write_all(&plan.text).await?;
        outcome.has_written = true;
        if plan.reads {
            stream.shutdown().await?;
            stream.read_to_end(&mut outcome.read).await?;
            outcome.has_read_all = true;
        }
        io::Result::Ok(())
    };
    // A careless caller goes on to the end, whatever has failed.
    let went_well = matches!(timeout(LIMIT, steps).await, Ok(Ok(())));
    outcome.ended_well = if plan.goes_on && stream.shutdown().await.is_ok() {
        stream.into_inner().write_all(b"more").await.is_ok() && went_well && plan.reads
    } else {
        stream.finish(LIMIT).await.is_ok() && went_well
    };
    outcome
}

async fn connection<S: ConfirmingSuite>(input: &mut Input<'_>) {
    let [alice, bob] = identities::<S>();
    let plans = [(); 2].map(|()| Plan {
        text: input.bytes().into(),
        reads: !input.take::<bool>(),
        goes_on: input.below(8) == 7,
    });
    let (one, other) = tokio::io::duplex(1 << 10);
    let mut ends = [one, other].map(|pipe| Faulty {
        pipe,
        calls: 0,
        faults: Vec::new(),
    });
    let (side, mut is_plain) = (
        input.below(2),
        plans.iter().all(|it| it.reads && !it.goes_on),
    );
    while let kind @ 1.. = input.below(6) {
        let fault = match kind {
            1 => Fault::Error(*input.choose(&ERRORS)),
            2 => Fault::Nothing,
            3 => Fault::Flip(input.take()),
            4 => Fault::Short,
            _ => Fault::NotReady,
        };
        is_plain &= kind > 3;
        ends[side].faults.push((input.below(40) as u8, fault));
    }
    let [one, other] = ends;
    let (alices, bobs) = tokio::join!(
        async { converse(connect(one, alice, bob.public()).await, &plans[0]).await },
        async { converse(accept(other, bob, alice.public()).await, &plans[1]).await },
    );
    for (own, peer, text) in [
        (&alices, &bobs, &plans[1].text),
        (&bobs, &alices, &plans[0].text),
    ] {
        assert!(text.starts_with(&own.read));
        // A write that failed took none of its data, or all of it.
        let is_whole = own.read == *text || (own.read.is_empty() && !peer.has_written);
        assert!(is_whole || !(own.has_read_all || own.ended_well));
        assert!(own.ended_well || !is_plain);
    }
}

pub fn run(input: &[u8]) {
    let input = &mut Input::new(input);
    let runtime = fixture(|| {
        let mut builder = Builder::new_current_thread();
        builder.enable_time().start_paused(true).build().unwrap()
    });
    match input.take() {
        false => runtime.block_on(connection::<TinyFsxy>(input)),
        true => runtime.block_on(connection::<TinyPeikert>(input)),
    }
}
