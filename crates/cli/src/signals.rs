//! How an operator ends any command, and steers `serve` and `forward`.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

/// Whether SIGTERM and SIGINT end the program there and then.
static ENDS_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));

/// A parent may have left these signals ignored or blocked, and a container's first process gets only
/// those that it handles.
#[cfg(unix)]
pub fn end_at_once() -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::flag::{register_conditional_default, register_conditional_shutdown};
    for signal in [SIGTERM, SIGINT] {
        match std::process::id() {
            1 => register_conditional_shutdown(signal, 128 + signal, ENDS_AT_ONCE.clone()),
            _ => register_conditional_default(signal, ENDS_AT_ONCE.clone()),
        }?;
    }
    latkex_simd::system::unblock_signals();
    Ok(())
}

#[derive(PartialEq)]
#[cfg_attr(not(unix), expect(dead_code))]
pub enum Order {
    Reload,
    /// Also closes the connections that rest on a key which has been replaced.
    ReloadAndClose,
    Stop,
}

#[cfg(unix)]
pub struct Signals([tokio::signal::unix::Signal; 4]);

#[cfg(unix)]
impl Signals {
    /// From now on SIGHUP and SIGUSR1 no longer end the program.
    pub fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([
            signal(SignalKind::hangup())?,
            signal(SignalKind::user_defined1())?,
            signal(SignalKind::terminate())?,
            signal(SignalKind::interrupt())?,
        ]))
    }

    pub async fn next(&mut self) -> Order {
        let [hangup, user, terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = hangup.recv() => Order::Reload,
            _ = user.recv() => Order::ReloadAndClose,
            _ = terminate.recv() => Order::Stop,
            _ = interrupt.recv() => Order::Stop,
        }
    }
}

#[cfg(not(unix))]
pub struct Signals(tokio::signal::windows::CtrlC);

#[cfg(not(unix))]
impl Signals {
    pub fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    pub async fn next(&mut self) -> Order {
        self.0.recv().await;
        Order::Stop
    }
}

impl Signals {
    /// From now on the signals that stop the program are only orders.
    pub fn take_over(&self) {
        ENDS_AT_ONCE.store(false, SeqCst);
    }
}
