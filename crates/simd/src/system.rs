//! The few things that latkex asks of the operating system, and that no safe library offers.

use core::time::Duration;

#[cfg(not(target_os = "linux"))]
pub use elsewhere::*;
#[cfg(target_os = "linux")]
pub use linux::*;

/// What TCP knows of the other host.
#[derive(Clone, Copy, Debug)]
pub struct TcpStatus {
    /// The other host has ended its stream, and we have not ended ours.
    pub is_half_closed: bool,
    /// Segments that have been sent and not acknowledged.
    pub in_flight: u32,
    /// How often in a row data had to be sent again.
    pub retransmissions: u8,
    /// How many probes in a row have had no answer yet.
    pub probes: u8,
    /// The time since its last acknowledgement.
    pub silence: Duration,
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::fd::AsRawFd;

    use super::*;

    /// How many bytes written to `socket` the other host has not acknowledged, where the end of the
    /// stream counts as one.
    pub fn unacknowledged(socket: &impl AsRawFd) -> Option<usize> {
        let mut count: libc::c_int = 0;
        // SAFETY: this request writes one `int`.
        let status = unsafe { libc::ioctl(socket.as_raw_fd(), libc::TIOCOUTQ, &raw mut count) };
        usize::try_from(count).ok().filter(|_| status == 0)
    }

    /// Also after the connection has ended.
    pub fn tcp_status(socket: &impl AsRawFd) -> Option<TcpStatus> {
        const CLOSE_WAIT: u8 = 8;
        // SAFETY: the structure has only integers, for which zero is valid.
        let mut info: libc::tcp_info = unsafe { core::mem::zeroed() };
        let (fd, place, mut size) = (socket.as_raw_fd(), &raw mut info, size_of_val(&info) as _);
        // SAFETY: the system writes at most `size` bytes at `place`.
        let status =
            unsafe { libc::getsockopt(fd, libc::SOL_TCP, libc::TCP_INFO, place.cast(), &mut size) };
        (status == 0).then(|| TcpStatus {
            is_half_closed: info.tcpi_state == CLOSE_WAIT,
            in_flight: info.tcpi_unacked,
            retransmissions: info.tcpi_retransmits,
            probes: info.tcpi_probes,
            silence: Duration::from_millis(info.tcpi_last_ack_recv.into()),
        })
    }

    /// Limits the time between retransmissions, and between probes of a full window, to at most two
    /// minutes. Kernels before 6.15 refuse.
    pub fn limit_backoff(socket: &impl AsRawFd, limit: Duration) {
        const TCP_RTO_MAX_MS: libc::c_int = 44;
        let (fd, value) = (socket.as_raw_fd(), limit.as_millis() as libc::c_int);
        let (place, size) = ((&raw const value).cast(), size_of_val(&value) as _);
        // SAFETY: the system reads `size` bytes at `place`.
        unsafe { libc::setsockopt(fd, libc::SOL_TCP, TCP_RTO_MAX_MS, place, size) };
    }
}

#[cfg(not(target_os = "linux"))]
#[expect(missing_docs, reason = "only Linux tells or heeds these")]
mod elsewhere {
    pub fn unacknowledged<T>(_: &T) -> Option<usize> {
        None
    }

    pub fn tcp_status<T>(_: &T) -> Option<super::TcpStatus> {
        None
    }

    pub fn limit_backoff<T>(_: &T, _: super::Duration) {}
}

/// Whether the process ignores SIGHUP, as under `nohup`.
#[cfg(unix)]
pub fn ignores_hangups() -> bool {
    // SAFETY: zero is valid for each field of the structure. With no new action, the call only fills it.
    unsafe {
        let mut action: libc::sigaction = core::mem::zeroed();
        libc::sigaction(libc::SIGHUP, core::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Lets SIGTERM, SIGINT, SIGHUP and SIGUSR1 reach this thread and those that it starts. A program inherits its
/// parent's mask.
#[cfg(unix)]
pub fn unblock_signals() {
    // SAFETY: the set is valid once it has been emptied, and the calls touch nothing else.
    unsafe {
        let mut set: libc::sigset_t = core::mem::zeroed();
        libc::sigemptyset(&mut set);
        for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP, libc::SIGUSR1] {
            libc::sigaddset(&mut set, signal);
        }
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, core::ptr::null_mut());
    }
}
