//! Reaching a name at whichever of its addresses answers.

use std::collections::VecDeque;
use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::net::TcpStream;
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::{invalid, tcp, workers};

/// RFC 8305, section 5.
const ATTEMPT_DELAY: Duration = Duration::from_millis(250);

/// When a look-up ended, and what it found.
type LookUp = (Instant, io::Result<Vec<SocketAddr>>);

/// A `HOST:PORT` to connect to. Its sockets are reset when they are dropped or the process dies.
/// Clones share its look-ups.
#[derive(Clone, Debug)]
pub struct Destination {
    name: Arc<str>,
    /// Locked during a look-up. Those who wait share its result, so slow DNS takes only one thread.
    last: Arc<Mutex<Option<LookUp>>>,
}

impl Destination {
    /// The name is looked up anew for each connection.
    pub fn new(name: &str) -> Self {
        let (name, last) = (name.into(), Arc::default());
        Self { name, last }
    }

    /// Tries the addresses as RFC 8305 does: the families take turns, and the next attempt begins after
    /// a failure or a quarter of a second.
    pub async fn connect(&self) -> io::Result<TcpStream> {
        if let Ok(address) = self.name.parse() {
            return attempt(address).await;
        }
        let mut addresses = in_turns(self.addresses().await?);
        let (mut attempts, mut failure) =
            (JoinSet::new(), invalid("the name has no address".into()));
        loop {
            addresses
                .pop_front()
                .map(|next| attempts.spawn(attempt(next)));
            tokio::select! {
                biased;
                ended = attempts.join_next() => match ended.transpose()? {
                    Some(Ok(socket)) => return Ok(socket),
                    Some(Err(error)) => failure = error,
                    None => return Err(failure),
                },
                () = sleep(ATTEMPT_DELAY), if !addresses.is_empty() => {}
            }
        }
    }

    pub async fn addresses(&self) -> io::Result<Vec<SocketAddr>> {
        if let Ok(address) = self.name.parse() {
            return Ok(vec![address]);
        }
        let (asked, name) = (Instant::now(), self.name.clone());
        let mut last = self.last.clone().lock_owned().await;
        if last.as_ref().is_none_or(|(ended, _)| *ended < asked) {
            let look_up = move || {
                let found = name.to_socket_addrs().map(Vec::from_iter);
                *last = Some((Instant::now(), found));
                last
            };
            last = workers::on_thread(look_up).await?;
        }
        match &last.as_ref().expect("it has been looked up").1 {
            Ok(addresses) => Ok(addresses.clone()),
            Err(error) => Err(io::Error::new(error.kind(), error.to_string())),
        }
    }
}

/// Refuses a `HOST:PORT` that can never be reached. A name is not looked up.
pub fn check(address: &str) -> io::Result<()> {
    let refuse = |cause: &str| Err(invalid(cause.into()));
    let Some((host, port)) = address.rsplit_once(':') else {
        return refuse("expected HOST:PORT");
    };
    // An IPv6 address may come without brackets, and with an interface.
    let bare = || host.split('%').next()?.parse().ok();
    match (address.parse().ok().map(|it: SocketAddr| it.ip())).or_else(bare) {
        _ if !matches!(port.parse::<u16>(), Ok(1..)) => {
            refuse("expected HOST:PORT, with a port from 1 to 65535")
        }
        Some(ip) if ip.is_multicast() || ip == IpAddr::from([255; 4]) => {
            refuse("TCP cannot reach a group of hosts")
        }
        None if !is_name(host) => {
            refuse("expected HOST:PORT, with a name or an IP address and no scheme")
        }
        _ => Ok(()),
    }
}

fn is_name(host: &str) -> bool {
    let labels = Vec::from_iter(host.strip_suffix('.').unwrap_or(host).split('.'));
    let is_allowed = |it: char| it.is_alphanumeric() || "-_".contains(it);
    let is_label = |label: &&str| (1..64).contains(&label.len()) && label.chars().all(is_allowed);
    let is_number = |label: &&str| label.bytes().all(|it| it.is_ascii_digit());
    let is_octet = |label: &&str| label.parse::<u8>().is_ok();
    let is_bad_address =
        labels.iter().all(is_number) && (labels.len() > 4 || !labels.iter().all(is_octet));
    labels.iter().all(is_label) && !is_bad_address
}

async fn attempt(address: SocketAddr) -> io::Result<TcpStream> {
    let socket = tcp::socket_for(address)?;
    // The other host must not take an attempt that lost the race for an empty stream either.
    tcp::reset_on_drop(&socket, true);
    socket.connect(address).await
}

/// The system's order within each family, starting with its first choice.
fn in_turns(addresses: Vec<SocketAddr>) -> VecDeque<SocketAddr> {
    let (mut counts, first) = ([0; 2], addresses.first().map(SocketAddr::is_ipv6));
    let ranked = addresses.into_iter().map(|address| {
        let family = usize::from(Some(address.is_ipv6()) != first);
        counts[family] += 1;
        ((counts[family], family), address)
    });
    std::collections::BTreeMap::from_iter(ranked)
        .into_values()
        .collect()
}

#[cfg(test)]
mod tests {
    use tokio::net::TcpListener;

    use super::*;

    #[test]
    fn the_families_take_turns() {
        let parse = |text: &str| Vec::from_iter(text.split(' ').map(|it| it.parse().unwrap()));
        let ordered = in_turns(parse("[::2]:1 [::1]:1 [::3]:1 127.0.0.2:1 127.0.0.1:1"));
        assert_eq!(
            ordered,
            parse("[::2]:1 127.0.0.2:1 [::1]:1 127.0.0.1:1 [::3]:1")
        );
    }

    #[tokio::test]
    #[cfg(target_os = "linux")]
    async fn an_address_that_refuses_or_is_silent_is_passed_over() {
        let loopback = SocketAddr::from(([127, 0, 0, 1], 0));
        let [refusing, silent] = [(); 2].map(|()| tcp::socket_for(loopback).unwrap());
        refusing.bind(loopback).and(silent.bind(loopback)).unwrap();
        // Its queue is full after one connection, and it then ignores the others.
        let silent = silent.listen(0).unwrap();
        let _filler = TcpStream::connect(silent.local_addr().unwrap()).await;
        let good = TcpListener::bind(loopback).await.unwrap();
        let found = [
            refusing.local_addr(),
            silent.local_addr(),
            good.local_addr(),
        ]
        .map(Result::unwrap);

        let destination = Destination::new("several.test:1");
        let fresh = Instant::now() + Duration::from_secs(600);
        *destination.last.lock().await = Some((fresh, Ok(found.into())));
        let connected = tokio::time::timeout(Duration::from_secs(60), destination.connect()).await;
        assert_eq!(connected.unwrap().unwrap().peer_addr().unwrap(), found[2]);
    }
}
