//! The options that `serve` and `forward` share, and how the environment gives them.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use clap::{Arg, Args};
use latkex_ake::keyfile::check_name;
use latkex_net::Options;
use latkex_net::tunnel::{self, Backend};

use crate::endpoint::Service;
use crate::files;
use crate::stderr::Logging;

pub const ENVIRONMENT_HELP: &str = "Each option can also come from the environment, as LATKEX_TO, \
    LATKEX_RELOAD_EVERY and so on, and ADDR as LATKEX_ADDRESS. Paths are separated as in PATH.";

#[derive(Args)]
pub struct Tunnel {
    /// The HOST:PORT to listen on, or for `forward` also unix:PATH
    #[arg(value_name = "ADDR")]
    pub address: String,
    /// The HOST:PORT that each connection goes on to, or for `serve` also unix:PATH
    #[arg(long, value_name = "ADDR", value_parser = |text: &str| Backend::new(text).map(|_| text.to_owned()))]
    pub to: String,
    /// An identity of our own, from `latkex keygen`; may be repeated
    #[arg(long, value_name = "FILE", required = true)]
    secret: Vec<PathBuf>,
    /// A peer's public identity, named by its file, or a folder of *.pub; may be repeated
    #[arg(long, value_name = "PATH", required = true)]
    peer: Vec<PathBuf>,
    #[command(flatten)]
    service: Service,
    /// Check everything, print the identities and peers, and exit without listening
    #[arg(long)]
    pub check: bool,
    /// Look at the key files this often, and reload when they have changed
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub reload_every: Option<Duration>,
    /// Answer /healthz and /metrics in plain HTTP at this HOST:PORT
    #[arg(long, value_name = "ADDR")]
    pub status: Option<String>,
    #[command(flatten)]
    pub logging: Logging,
    /// How long open connections may go on after SIGTERM
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    pub drain: u32,
    /// Reset a connection on which nothing has moved for this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    idle: Option<Duration>,
    /// Reset a connection this long after it opened
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    max_age: Option<Duration>,
    /// How long a channel may take to open [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// The most connections at once, or fewer if the descriptors allow no more
    #[arg(long, value_name = "N", default_value_t = 1 << 16, value_parser = count())]
    max_connections: usize,
    /// How many threads may do lattice work at once [default: one for each processor]
    #[arg(long, value_name = "N", value_parser = count())]
    workers: Option<usize>,
}

impl Tunnel {
    /// Call it once the limit on descriptors has been raised.
    pub fn options(&self) -> Options {
        let room = tunnel::capacity().min(self.max_connections);
        let options = self.service.options().max_connections(room);
        let options = set(options, self.idle, Options::idle_limit);
        let options = set(options, self.max_age, Options::max_age);
        let options = set(options, self.time_limit, Options::time_limit);
        set(options, self.workers, Options::workers)
    }

    /// Those of our own identities, and those of the peers.
    pub fn paths(&self) -> Result<[Vec<PathBuf>; 2]> {
        let lists = [("secret", &self.secret), ("peer", &self.peer)];
        for (id, path) in
            (lists.iter()).flat_map(|(id, paths)| paths.iter().map(move |it| (id, it)))
        {
            ensure!(
                !files::is_standard(path),
                "keys are read again at SIGHUP, so they cannot come from standard input"
            );
            check_name(path).with_context(|| format!("--{id} or {}", variable(id)))?;
        }
        // clap could split them only on the command line too, where a path may have any character.
        Ok(lists.map(|(id, paths)| match env::var_os(variable(id)) {
            Some(list) if *paths == [PathBuf::from(&list)] => env::split_paths(&list)
                .filter(|it| !it.as_os_str().is_empty())
                .collect(),
            _ => paths.clone(),
        }))
    }
}

pub fn set<T>(options: Options, value: Option<T>, setter: fn(Options, T) -> Options) -> Options {
    value.into_iter().fold(options, setter)
}

pub fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1 << 20)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.parse().ok().filter(|it| (0.001..=1e9).contains(it));
    (number.map(Duration::from_secs_f64))
        .ok_or("expected a number of seconds, from 0.001 to 1000000000")
}

/// An empty variable counts as unset, as templates leave many of those.
pub fn from_environment(argument: Arg) -> Arg {
    let name = variable(argument.get_id().as_str());
    let is_set = env::var_os(&name).is_some_and(|it| !it.is_empty());
    match (is_set, argument.get_action().takes_values()) {
        (false, _) => argument,
        (true, true) => argument.env(name).hide_env_values(true),
        (true, false) => argument.env(name).value_parser(BoolishValueParser::new()),
    }
}

fn variable(id: &str) -> String {
    format!("LATKEX_{}", id.to_uppercase())
}
