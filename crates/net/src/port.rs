//! Listening at every address of a name.

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::task::Poll;

use socket2::SockRef;
use tokio::net::{TcpListener, TcpStream, ToSocketAddrs, lookup_host};

use crate::{invalid, tcp};

/// The system lowers it to its own limit. Tokio's own is too short for a burst.
pub const BACKLOG: u32 = 4096;

/// A listening socket for each address of a name.
#[derive(Debug)]
pub struct Port {
    sockets: Vec<TcpListener>,
    addresses: Vec<SocketAddr>,
}

impl Port {
    /// As [`bind`](Self::bind), for connections that are reset when they are dropped or the process dies.
    pub async fn bind_plain(address: impl ToSocketAddrs) -> io::Result<Self> {
        let port = Self::bind(address).await?;
        // Each connection inherits this.
        (port.sockets.iter()).for_each(|socket| tcp::reset_on_drop(socket, true));
        Ok(port)
    }

    /// Listens at each of the addresses that this host has, on one port even if that is given as 0. It
    /// fails if one is taken.
    pub async fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let wanted = Vec::from_iter(lookup_host(address).await?);
        let has_ipv4 = wanted.iter().any(SocketAddr::is_ipv4);
        let (mut sockets, mut addresses) = (Vec::new(), Vec::<SocketAddr>::new());
        let mut absence = invalid("the name has no address".into());
        for mut address in wanted {
            if let (0, Some(first)) = (address.port(), addresses.first()) {
                address.set_port(first.port());
            }
            if addresses.contains(&address) {
                continue;
            }
            match listen(address, has_ipv4) {
                Ok(socket) => {
                    addresses.push(socket.local_addr()?);
                    sockets.push(socket);
                }
                // As `::1` is on a host without IPv6.
                Err(error) if error.kind() == ErrorKind::AddrNotAvailable => absence = error,
                Err(error) => return Err(error),
            }
        }
        (!sockets.is_empty())
            .then_some(Self { sockets, addresses })
            .ok_or(absence)
    }

    pub fn of(socket: TcpListener) -> io::Result<Self> {
        let (addresses, sockets) = (vec![socket.local_addr()?], vec![socket]);
        Ok(Self { sockets, addresses })
    }

    /// The addresses that it listens on, of which there is at least one.
    pub fn local_addrs(&self) -> &[SocketAddr] {
        &self.addresses
    }

    /// The next connection, and where it comes from. Cancelling it loses nothing.
    pub async fn accept(&mut self) -> io::Result<(TcpStream, SocketAddr)> {
        // So that a flood at one address does not hide the others.
        self.sockets.rotate_left(1);
        poll_fn(|cx| {
            let mut outcomes = self.sockets.iter().map(|socket| socket.poll_accept(cx));
            outcomes.find(Poll::is_ready).unwrap_or(Poll::Pending)
        })
        .await
    }

    /// Whether a connection would now take one of the descriptors that are left to the program. The
    /// system gives out the lowest that is free.
    pub fn is_short_of_descriptors(&self) -> bool {
        #[cfg(unix)]
        return (SockRef::from(&self.sockets[0]).try_clone()).map_or(true, |next| {
            std::os::fd::AsRawFd::as_raw_fd(&next) as usize >= descriptors_for_connections()
        });
        #[cfg(not(unix))]
        false
    }
}

/// The process's limit on descriptors, less the eighth that connections leave alone, which is at least 16.
pub fn descriptors_for_connections() -> usize {
    #[cfg(unix)]
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::Nofile).current {
        return usize::try_from(limit.saturating_sub((limit / 8).max(16))).unwrap_or(usize::MAX);
    }
    usize::MAX
}

fn listen(address: SocketAddr, leaves_ipv4_alone: bool) -> io::Result<TcpListener> {
    let socket = tcp::socket_for(address).map_err(|error| match address {
        SocketAddr::V6(_) => io::Error::new(ErrorKind::AddrNotAvailable, error),
        SocketAddr::V4(_) => error,
    })?;
    // On Windows this would let another program take the port.
    socket.set_reuseaddr(!cfg!(windows))?;
    if address.is_ipv6() && leaves_ipv4_alone {
        SockRef::from(&socket).set_only_v6(true)?;
    }
    socket.bind(address)?;
    socket.listen(BACKLOG)
}
