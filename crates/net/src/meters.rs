//! What goes to the application's `metrics` recorder. No label holds anything that a peer chose.

use std::io;
use std::io::ErrorKind::{ConnectionRefused, HostUnreachable, NetworkUnreachable, TimedOut};
use std::time::Duration;

use latkex_ake::Error as Handshake;
use latkex_ake::channel::Error;
use metrics::{Counter, Gauge, Unit, counter, gauge, histogram};

use crate::Peer;

const HANDSHAKES: &str = "latkex_handshakes_total";
const DURATION: &str = "latkex_handshake_duration_seconds";
const OPENED: &str = "latkex_connections_total";
const OPEN: &str = "latkex_connections_open";
const BYTES: &str = "latkex_bytes_total";
const RESETS: &str = "latkex_resets_total";
const TUNNEL_FAILURES: &str = "latkex_tunnel_failures_total";
const RELOADS: &str = "latkex_reloads_total";

const CAUSES: &str = "unknown_peer wrong_suite authentication malformed hung_up unreachable timeout dropped store_failure other";

/// Which end we are, as a label.
#[derive(Clone, Copy, Debug)]
pub struct Side(&'static str);

impl Side {
    pub const SERVER: Self = Self("server");
    pub const CLIENT: Self = Self("client");
    pub const TLS: Self = Self("tls");

    /// Describes the metrics, and starts at zero those that an alert would watch.
    pub fn announce(self, own: &[crate::PeerKey]) {
        use metrics::{describe_counter, describe_gauge, describe_histogram};
        describe_counter!(HANDSHAKES, "Handshakes that have ended.");
        describe_histogram!(
            DURATION,
            Unit::Seconds,
            "The time that a good handshake took."
        );
        describe_counter!(
            OPENED,
            "Channels opened, by the identity of ours that they reached."
        );
        describe_gauge!(
            OPEN,
            "Channels that are open, by the identity of ours that they reached."
        );
        describe_counter!(
            BYTES,
            Unit::Bytes,
            "Bytes on open channels, with their records' overhead."
        );
        describe_counter!(RESETS, "Channels that this end has reset.");
        describe_counter!(
            TUNNEL_FAILURES,
            "Tunnelled connections that did not end well."
        );
        describe_counter!(RELOADS, "Times that key files were read again.");
        self.handshakes("ok", "none").increment(0);
        for cause in CAUSES.split(' ') {
            self.handshakes("failed", cause).increment(0);
        }
        for stage in ["connect", "relay"] {
            counter!(TUNNEL_FAILURES, "side" => self.0, "stage" => stage).increment(0);
        }
        self.bytes().iter().for_each(|it| it.increment(0));
        for result in ["ok", "failed"] {
            counter!(RELOADS, "keys" => "peers", "result" => result).increment(0);
        }
        for key in own {
            let (opened, open) = self.connections(key.fingerprint(), key.suite());
            opened.increment(0);
            open.increment(0);
        }
    }

    pub fn handshake(self, outcome: Result<Duration, &'static str>) {
        match outcome {
            Ok(time) => {
                histogram!(DURATION, "side" => self.0).record(time);
                self.handshakes("ok", "none")
            }
            Err(cause) => self.handshakes("failed", cause),
        }
        .increment(1);
    }

    /// Counts a channel, which stays open until the result is dropped.
    pub fn open(self, peer: &Peer) -> Open {
        let (opened, open) = self.connections(&peer.own_identity, peer.suite);
        opened.increment(1);
        open.increment(1);
        Open(open)
    }

    /// Those received, and those sent.
    pub fn bytes(self) -> [Counter; 2] {
        ["received", "sent"].map(|it| counter!(BYTES, "side" => self.0, "direction" => it))
    }

    pub fn reset(self, cause: &'static str) {
        counter!(RESETS, "side" => self.0, "cause" => cause).increment(1);
    }

    pub fn tunnel_failure(self, stage: &'static str) {
        counter!(TUNNEL_FAILURES, "side" => self.0, "stage" => stage).increment(1);
    }

    fn handshakes(self, result: &'static str, cause: &'static str) -> Counter {
        counter!(HANDSHAKES, "side" => self.0, "result" => result, "cause" => cause)
    }

    fn connections(self, own: &crate::Fingerprint, suite: &str) -> (Counter, Gauge) {
        let labels = [
            ("side", self.0.into()),
            ("identity", own.to_string()),
            ("suite", suite.into()),
        ];
        (counter!(OPENED, &labels), gauge!(OPEN, &labels))
    }
}

#[derive(Debug)]
pub struct Open(Gauge);

impl Drop for Open {
    fn drop(&mut self) {
        self.0.decrement(1);
    }
}

pub fn reload(is_whole: bool) {
    let result = if is_whole { "ok" } else { "failed" };
    counter!(RELOADS, "keys" => "peers", "result" => result).increment(1);
}

/// Why a handshake failed, as a label.
pub fn cause(error: &io::Error) -> &'static str {
    match Error::of(error) {
        Some(Error::Handshake(cause)) => match cause {
            Handshake::UnknownPeer(_) => "unknown_peer",
            Handshake::WrongSuite { .. } => "wrong_suite",
            Handshake::AuthenticationFailed | Handshake::OwnIdentity => "authentication",
            _ => "malformed",
        },
        Some(Error::Refused | Error::Abandoned) => "hung_up",
        _ => match error.kind() {
            TimedOut => "timeout",
            ConnectionRefused | HostUnreachable | NetworkUnreachable => "unreachable",
            _ => "other",
        },
    }
}
