//! What the two streams can be told.

use core::time::Duration;

/// How a handshake runs, for `connect_with` and `accept_with`.
///
/// ```
/// # use {latkex_ake::channel::Options, std::time::Duration};
/// const OPTIONS: Options = Options::new()
///     .context(b"example.org billing")
///     .time_limit(Duration::from_secs(3));
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Options<'a> {
    pub(super) context: &'a [u8],
    pub(super) time_limit: Duration,
}

impl<'a> Options<'a> {
    /// An empty context, and a time limit of ten seconds.
    pub const fn new() -> Self {
        Self {
            context: &[],
            time_limit: Duration::from_secs(10),
        }
    }

    /// Up to 65,535 bytes that are not sent and that the peer must give too. Name the service here
    /// if one identity runs several, or a connection could be steered from one to another.
    pub const fn context(self, context: &'a [u8]) -> Self {
        Self { context, ..self }
    }

    /// How long the whole handshake may take. It does not apply to the stream afterwards.
    pub const fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self::new()
    }
}
