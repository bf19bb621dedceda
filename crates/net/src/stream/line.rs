//! A channel that its stream and its listener share.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};

use latkex_ake::Session;
use tokio::net::TcpStream;

use crate::lock;
use crate::socket::{Socket, reset_on_drop};

type Channel = latkex_ake::channel::tokio::Stream<Socket>;

pub struct Line(Mutex<State>);

struct State {
    /// Gone once the line has been cut.
    channel: Option<Channel>,
    /// A socket that is dropped wakes nobody, so the tasks that wait on it are kept here too.
    waiting: [Option<Waker>; 3],
}

#[derive(Clone, Copy)]
pub enum Half {
    Reading,
    Writing,
    /// For the cut alone.
    Watching,
}

impl Line {
    pub fn new(socket: Socket, session: Session) -> Self {
        Self(Mutex::new(State {
            channel: Some(Channel::new(socket, session)),
            waiting: Default::default(),
        }))
    }

    pub fn poll<T>(
        &self,
        half: Half,
        cx: &mut Context<'_>,
        step: impl FnOnce(Pin<&mut Channel>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        let mut state = lock(&self.0);
        let outcome = step(Pin::new(state.channel.as_mut().ok_or_else(was_cut)?), cx);
        if outcome.is_pending() {
            state.waiting[half as usize] = Some(cx.waker().clone());
        }
        outcome
    }

    /// Polls `step` until it is ready.
    pub fn run<T>(
        &self,
        half: Half,
        mut step: impl FnMut(Pin<&mut Channel>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> impl Future<Output = io::Result<T>> {
        poll_fn(move |cx| self.poll(half, cx, &mut step))
    }

    pub fn has_closed(&self) -> bool {
        lock(&self.0)
            .channel
            .as_ref()
            .is_some_and(Channel::has_closed)
    }

    /// Gives the default if the line has been cut.
    pub fn with_tcp<T: Default>(&self, look: impl FnOnce(&TcpStream) -> T) -> T {
        let state = lock(&self.0);
        (state.channel.as_ref()).map_or_else(T::default, |channel| look(&channel.get_ref().tcp))
    }

    pub fn take(&self) -> io::Result<Channel> {
        lock(&self.0).channel.take().ok_or_else(was_cut)
    }

    /// Resets the connection and wipes its keys at once, whatever its owner is doing.
    pub fn cut(&self) {
        if let Ok(channel) = self.take() {
            reset_on_drop(&channel.get_ref().tcp, true);
        }
        let waiting = std::mem::take(&mut lock(&self.0).waiting);
        waiting.into_iter().flatten().for_each(Waker::wake);
    }
}

fn was_cut() -> io::Error {
    let cause = "the listener closed the connection, as its peer was removed or it shut down";
    io::Error::new(io::ErrorKind::ConnectionAborted, cause)
}
