//! `latkex serve` and `latkex forward`, and the life that they share: start, signals and end.

mod addresses;
pub mod forward;
mod keys;
pub mod options;
mod reload;
pub mod serve;
mod status;

use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use tokio::runtime::{Builder, Runtime};

use crate::signals::{Order, Signals};
use crate::stderr::{self, note, warning};
use crate::{endpoint, process, stdio};
use keys::Keys;
use options::Tunnel;
use reload::End;
use status::Status;

/// What sets the two commands apart.
trait Role: Sized {
    type Arguments;

    /// Does all that can fail, short of listening.
    fn check(arguments: &Self::Arguments, keys: &Keys) -> Result<()>;
    /// Also gives the addresses that it listens on.
    async fn start(arguments: &Self::Arguments, keys: &Keys) -> Result<(Self, End, Vec<String>)>;
    /// Waits up to `limit` for the connections, and counts those that it then resets.
    async fn drain(&self, limit: Duration) -> usize;
}

fn run<R: Role>(tunnel: &Tunnel, arguments: &R::Arguments) -> Result<()> {
    let paths = tunnel.paths()?;
    addresses::check_status(tunnel)?;
    let load = || {
        let keys = Keys::load(paths)?;
        R::check(arguments, &keys).map(|()| keys)
    };
    // If this fails, fewer connections fit.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    if tunnel.check {
        return load()?.print(&mut stdio::output()?);
    }

    // These two threads start first. The runtime and the workers make do with as many as they get.
    stderr::never_wait()?;
    let ((reloads, orders), (handover, started)) = (mpsc::channel(), mpsc::channel());
    let every = tunnel.reload_every;
    let reloader =
        move || (started.recv()).map(|(keys, end)| reload::run(keys, end, every, orders));
    process::with_thread(|| thread::spawn(reloader))?;
    let runtime = process::with_thread(Runtime::new).flatten().or_else(|_| {
        warning("a thread for each processor cannot start, so one serves all connections");
        Builder::new_current_thread().enable_all().build()
    })?;

    let outcome = runtime.block_on(async {
        let mut signals = Signals::new()?;
        let status = match &tunnel.status {
            Some(address) => Some(Status::bind(address).await?),
            None => None,
        };
        let keys = load()?;
        let (role, end, addresses) = R::start(arguments, &keys).await?;
        signals.take_over();
        status.map(|it| it.start(end.clone())).transpose()?;
        endpoint::announce(&keys.ring, &keys.peers.peers(), &addresses);
        let _ = handover.send((keys, end));

        let mut stop = async || {
            while let order @ (Order::Reload | Order::ReloadAndClose) = signals.next().await {
                let _ = reloads.send(order);
            }
        };
        stop().await;
        status::IS_DRAINING.store(true, SeqCst);
        note("draining");
        let cut = tokio::select! {
            cut = role.drain(Duration::from_secs(tunnel.drain.into())) => cut,
            () = stop() => role.drain(Duration::ZERO).await,
        };
        if cut > 0 {
            warning(format!(
                "connections that were still open and have been reset: {cut}"
            ));
        }
        Ok(())
    });
    runtime.shutdown_background();
    outcome
}
