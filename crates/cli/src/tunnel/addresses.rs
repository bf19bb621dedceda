//! The checks on a tunnel's two addresses that need no socket.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use latkex_net::tunnel::Backend;

use super::options::Tunnel;
use crate::endpoint;

pub fn unix_path(address: &str) -> Option<&Path> {
    address.strip_prefix("unix:").map(Path::new)
}

/// Refuses a `unix:PATH` at which no socket can be made.
pub fn check_unix(address: &str) -> Result<()> {
    let failure = format!("cannot listen on {address}");
    Backend::new(address).context(failure.clone())?;
    let path = std::path::absolute(unix_path(address).context(failure.clone())?)?;
    ensure!(
        path.parent().is_some_and(Path::is_dir),
        "{failure}: its folder does not exist"
    );
    let is_taken =
        (path.symlink_metadata()).is_ok_and(|it| it.is_file() || it.is_dir() || it.is_symlink());
    ensure!(
        !is_taken,
        "{failure}: a file that is no socket has that name, and is not overwritten"
    );
    Ok(())
}

/// A peer that the tunnel brought to the status port would come from loopback, and see the others.
pub fn check_status(tunnel: &Tunnel) -> Result<()> {
    let Some(status) = &tunnel.status else {
        return Ok(());
    };
    let own = endpoint::addresses(status)?;
    let is_shared = !tunnel.address.ends_with(":0") && is_among(&tunnel.address, &own);
    ensure!(!is_shared, "--status {status} is the tunnel's own address");
    refuse_loop(&tunnel.to, &own)
}

/// Each connection would come back to us, and open another.
pub fn refuse_loop(to: &str, own: &[SocketAddr]) -> Result<()> {
    ensure!(
        !is_among(to, own),
        "--to {to} is the address that this program listens on"
    );
    Ok(())
}

fn is_among(to: &str, own: &[SocketAddr]) -> bool {
    let (host, port) = to.rsplit_once(':').unwrap_or_default();
    let is_target = |own: IpAddr| match ip_of(to).map(|ip| ip.to_canonical()) {
        // The system takes that for its own loopback address.
        Some(ip) if ip.is_unspecified() => own == ip || own == loopback(ip),
        Some(ip) => {
            ip == own || (own.is_unspecified() && ip.is_loopback() && ip.is_ipv4() == own.is_ipv4())
        }
        None => host == "localhost" && (own.is_unspecified() || own == Ipv4Addr::LOCALHOST),
    };
    (own.iter()).any(|own| port.parse() == Ok(own.port()) && is_target(own.ip()))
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
