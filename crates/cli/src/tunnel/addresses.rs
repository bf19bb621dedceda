//! What `--to` may be. A name is looked up for each connection, so only its form can be checked.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use anyhow::{Result, ensure};

pub fn parse(text: &str) -> Result<String, &'static str> {
    let (host, port) = text.rsplit_once(':').ok_or("expected HOST:PORT")?;
    if !matches!(port.parse::<u16>(), Ok(1..)) {
        return Err("expected HOST:PORT, with a port from 1 to 65535");
    }
    match ip_of(text) {
        Some(ip) if ip.is_multicast() || ip == IpAddr::from([255; 4]) => {
            Err("TCP cannot reach a group of hosts")
        }
        None if !is_name(host) => {
            Err("expected HOST:PORT, with a name or an IP address and no scheme")
        }
        _ => Ok(text.into()),
    }
}

/// Each connection would come back to us, and open another.
pub fn refuse_loop(to: &str, own: &[SocketAddr]) -> Result<()> {
    let (host, port) = to.rsplit_once(':').expect("it has been parsed");
    let is_target = |own: IpAddr| match ip_of(to).map(|ip| ip.to_canonical()) {
        // The system takes that for its own loopback address.
        Some(ip) if ip.is_unspecified() => own == ip || own == loopback(ip),
        Some(ip) => {
            ip == own || (own.is_unspecified() && ip.is_loopback() && ip.is_ipv4() == own.is_ipv4())
        }
        None => host == "localhost" && (own.is_unspecified() || own == Ipv4Addr::LOCALHOST),
    };
    let is_loop = own
        .iter()
        .any(|own| port.parse() == Ok(own.port()) && is_target(own.ip()));
    ensure!(
        !is_loop,
        "--to {to} is the address that this program listens on"
    );
    Ok(())
}

fn loopback(family: IpAddr) -> IpAddr {
    match family {
        IpAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
    }
}

fn ip_of(text: &str) -> Option<IpAddr> {
    // An IPv6 address may come without brackets, and with an interface.
    let bare = || text.rsplit_once(':')?.0.split('%').next()?.parse().ok();
    (text.parse().ok().map(|it: SocketAddr| it.ip())).or_else(bare)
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
