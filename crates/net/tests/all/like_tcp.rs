//! Random scripts of two plain ends, run over plain TCP and through a tunnel side by side.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::LazyLock;
use std::thread;
use std::time::Instant;

use proptest::prelude::*;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use socket2::{Domain, SockRef, Socket, Type};
use tokio::runtime::Runtime;

use super::{Duration, ErrorKind, LOOPBACK, PATIENCE, noise, pair};

/// A reader's socket holds a script's small writes, and a writer's holds one large write as well.
const SMALL: usize = 300;
const LARGE: usize = 150_000;
const STEPS: usize = 12;
/// More than a tunnel moves at once, many times over.
const HUGE: usize = 2_000_000;

static TEXT: LazyLock<Vec<u8>> = LazyLock::new(|| noise(STEPS * HUGE));

#[derive(Clone, Copy, Debug)]
enum Action {
    /// While the other end reads nothing.
    Write(usize),
    /// While the other end reads.
    Transfer(usize),
    /// All that has been written.
    Read,
    Pause,
    HalfClose,
    Close,
    Reset,
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        1 => Just(Action::Write(1)),
        3 => (1..SMALL).prop_map(Action::Write),
        3 => Just(Action::Write(LARGE)),
        1 => (LARGE..HUGE).prop_map(Action::Transfer),
        2 => Just(Action::Read),
        1 => Just(Action::Pause),
        3 => Just(Action::HalfClose),
        1 => Just(Action::Close),
        1 => Just(Action::Reset),
    ]
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Clean,
    Reset,
}

#[derive(Default)]
struct End {
    socket: Option<TcpStream>,
    written: usize,
    has_closed: bool,
    received: usize,
    seen: Option<Ending>,
    /// A socket reports a reset once, and its reads then look like a clean end.
    has_met_reset: bool,
}

impl End {
    fn new(socket: TcpStream) -> Self {
        socket.set_nodelay(true).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.set_write_timeout(Some(PATIENCE)).unwrap();
        let socket = Some(socket);
        Self {
            socket,
            ..Self::default()
        }
    }

    fn write(&mut self, length: usize) {
        let total = self.written + length;
        while let Some(socket) = &mut self.socket
            && !self.has_closed
            && self.written < total
        {
            match socket
                .write(&TEXT[self.written..total])
                .map_err(|it| it.kind())
            {
                Ok(count) => self.written += count,
                Err(ErrorKind::ConnectionReset) => return self.has_met_reset = true,
                Err(other) => return assert_eq!(other, ErrorKind::BrokenPipe),
            }
        }
    }

    fn read_up_to(&mut self, total: usize) {
        let mut buffer = vec![0; 1 << 16];
        while let Some(socket) = &mut self.socket
            && self.seen.is_none()
            && self.received < total
        {
            match socket.read(&mut buffer).map_err(|it| it.kind()) {
                Ok(0) if !self.has_met_reset => self.seen = Some(Ending::Clean),
                Ok(0) | Err(ErrorKind::ConnectionReset) => self.seen = Some(Ending::Reset),
                Ok(count) => {
                    assert!(TEXT[self.received..].starts_with(&buffer[..count]));
                    self.received += count;
                }
                Err(other) => panic!("a read failed with {other}"),
            }
        }
    }

    /// Whether data waits, whether the other end's stream has ended, and whether the connection has.
    fn signs(&self) -> [bool; 3] {
        let Some(socket) = &self.socket else {
            return [false; 3];
        };
        let polled = &mut [PollFd::new(socket, PollFlags::RDHUP)];
        poll(polled, Some(&Timespec::default())).unwrap();
        [
            rustix::io::ioctl_fionread(socket).unwrap() > 0,
            polled[0].revents().contains(PollFlags::RDHUP),
            socket.peer_addr().is_err(),
        ]
    }
}

/// A socket with fixed buffers, and the other end of its connection.
fn sockets(is_other_fixed: bool) -> (TcpStream, TcpStream) {
    let fix = |socket: SockRef| {
        socket.set_recv_buffer_size(16 << 10).unwrap();
        socket.set_send_buffer_size(200 << 10).unwrap();
    };
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    let listener = TcpListener::bind(LOOPBACK).unwrap();
    fix((&socket).into());
    if is_other_fixed {
        fix((&listener).into());
    }
    socket
        .connect(&listener.local_addr().unwrap().into())
        .unwrap();
    (socket.into(), listener.accept().unwrap().0)
}

fn through_tunnel(runtime: &Runtime) -> [End; 2] {
    <[_; 2]>::from(runtime.block_on(pair())).map(|stream| {
        let (outer, inner) = sockets(false);
        inner.set_nonblocking(true).unwrap();
        runtime.spawn(async { stream.join(inner.try_into()?).await });
        End::new(outer)
    })
}

fn act(ends: &mut [End; 2], side: usize, action: Action) {
    let [own, other] = ends.get_disjoint_mut([side, 1 - side]).unwrap();
    match action {
        Action::Write(length) => own.write(length),
        Action::Transfer(length) if own.socket.is_some() && !own.has_closed => {
            let total = own.written + length;
            thread::scope(|scope| {
                scope.spawn(|| other.read_up_to(total));
                own.write(length);
            });
        }
        Action::Read => own.read_up_to(other.written),
        Action::Pause => thread::sleep(Duration::from_millis(30)),
        Action::Transfer(_) => {}
        Action::HalfClose | Action::Close => {
            if let Some(socket) = own.socket.take() {
                own.has_closed = true;
                if let Action::HalfClose = action {
                    let _ = socket.shutdown(Shutdown::Write);
                    own.socket = Some(socket);
                }
            }
        }
        Action::Reset => {
            if let Some(socket) = own.socket.take() {
                SockRef::from(&socket)
                    .set_linger(Some(Duration::ZERO))
                    .unwrap();
            }
        }
    }
}

/// Whether the step can be compared at all.
fn is_comparable(plain: &[End; 2], side: usize, action: Action) -> bool {
    let (own, other) = (&plain[side], &plain[1 - side]);
    match action {
        // It would wait for ever.
        Action::Write(LARGE) => own.written - other.received < LARGE,
        // A tunnel holds more than TCP, so there this socket has finished both ways and tells nobody.
        Action::Close | Action::Reset => !(own.has_closed && own.signs()[1]),
        _ => true,
    }
}

/// Waits until the tunnel's ends show all that the plain ones do.
fn catch_up(plain: &[End; 2], tunnelled: &[End; 2]) {
    let start = Instant::now();
    for (plain, tunnelled) in plain.iter().zip(tunnelled) {
        let is_behind = || {
            let ([data, end, over], [has_data, has_end, is_over]) =
                (plain.signs(), tunnelled.signs());
            (data && !has_data && !over) || (end && !has_end) || (over && !is_over)
        };
        while is_behind() {
            let signs = [plain.signs(), tunnelled.signs()];
            assert!(
                start.elapsed() < PATIENCE,
                "the tunnel stays behind: {signs:?}"
            );
            thread::sleep(Duration::from_millis(1));
        }
    }
}

/// What each end that is left has seen, with the bytes before a clean end.
fn conclude(ends: &mut [End; 2]) -> [Option<(Ending, Option<usize>)>; 2] {
    ends.iter_mut().for_each(|end| end.read_up_to(usize::MAX));
    [0, 1].map(|side| {
        let (own, other) = (&ends[side], &ends[1 - side]);
        let is_clean = own.seen == Some(Ending::Clean);
        assert!(!is_clean || (other.has_closed && own.received == other.written));
        own.socket.as_ref()?;
        Some((own.seen?, is_clean.then_some(own.received)))
    })
}

proptest! {
    #![proptest_config(latkex_testkit::cases(160))]

    /// With `in_step` the tunnel settles after each action, and must then do exactly what TCP does.
    /// Otherwise the actions race, and a clean end must still come after every byte and a close.
    #[test]
    fn the_tunnel_shows_its_ends_what_tcp_would(
        script in prop::collection::vec((0..2usize, action()), 1..=STEPS),
        in_step in prop::bool::weighted(0.7),
    ) {
        static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
        let mut plain = <[_; 2]>::from(sockets(true)).map(End::new);
        let mut tunnelled = through_tunnel(&RUNTIME);
        for (side, action) in script.into_iter().chain([0, 1].map(|side| (side, Action::HalfClose))) {
            if is_comparable(&plain, side, action) {
                act(&mut plain, side, action);
                act(&mut tunnelled, side, action);
                if in_step {
                    catch_up(&plain, &tunnelled);
                }
            }
        }
        let (expected, outcome) = (conclude(&mut plain), conclude(&mut tunnelled));
        let has_failure = plain.iter().any(|end| end.socket.is_none());
        if in_step || !has_failure {
            prop_assert_eq!(outcome, expected);
        }
    }
}
