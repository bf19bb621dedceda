//! The end of a connection. Each function may be abandoned at any error, and run again.
//!
//! The records have no receipt, so the transport's own end serves as one. A party ends its side of
//! the transport only when it has sent its close and read the peer's. Neither waits for the other's
//! end first, and a peer that just drops its stream at that point looks the same.

use std::io::{self, ErrorKind, Read, Write};

use super::reader::TransportEnd;
use super::{Reader, Writer, is_hang_up};
use crate::channel::Error;
use crate::channel::records::OVERHEAD;

/// A transport, as the end of a connection needs it.
pub trait Link: Read + Write {
    /// Ends the sending direction alone. If [`unacknowledged`](Self::unacknowledged) tells, this may
    /// be called again, and must then fail once the connection is over.
    fn end_sending(&mut self) -> io::Result<()>;

    /// How many of the bytes sent have yet to reach the peer's host, if that is known, as it is for
    /// TCP on Linux. The end of the sending direction counts as one.
    fn unacknowledged(&self) -> Option<usize> {
        None
    }
}

pub fn deliver(reader: &mut Reader, writer: &mut Writer, link: &mut dyn Link) -> io::Result<()> {
    while reader.wants_to_receive() {
        match reader.receive(link) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => break,
            outcome => outcome?,
        }
    }
    let is_accepted = reader.is_accepted()?;
    send_close(writer, link)?;
    let missing = writer.sealer.pending()?.len() + link.unacknowledged().unwrap_or(0);
    let has_failed = writer.has_failed || reader.end == Some(TransportEnd::Failed);
    let is_quiet = !reader.wants_to_receive();
    if is_accepted && is_quiet && (has_failed || reader.end.is_some()) {
        // A peer need not wait for our close before it leaves. If it resets without its own, it has failed.
        let is_cut = has_failed && writer.has_data && reader.opener.is_at_close().is_err();
        return match is_cut || missing > OVERHEAD {
            true => Err(Error::Undelivered.into()),
            false => Ok(()),
        };
    }
    let is_safe = missing == 0 || is_quiet || reader.opener.is_at_close()? == Some(true);
    match is_accepted && is_safe && !has_failed {
        true => Ok(()),
        false => Err(ErrorKind::WouldBlock.into()),
    }
}

pub fn finish(reader: &mut Reader, writer: &mut Writer, link: &mut dyn Link) -> io::Result<()> {
    send_close(writer, link)?;
    if !reader.receive_until(link, |reader| reader.opener.is_at_close())? {
        return Err(Error::Unread.into());
    }
    if !writer.has_ended_transport {
        match link.end_sending() {
            // The connection is over already, and a read tells how it ended.
            Err(error) if error.kind() == ErrorKind::NotConnected => {}
            Err(error) if is_hang_up(&error) => writer.has_failed = true,
            outcome => outcome?,
        }
        writer.has_ended_transport = true;
    }
    if !writer.has_data {
        return Ok(());
    }
    while reader.end.is_none() && !writer.has_failed {
        reader.receive(link)?;
    }
    if writer.has_failed || reader.end == Some(TransportEnd::Failed) {
        return Err(Error::Undelivered.into());
    }
    // The peer's end may have crossed our data, which its host then answers with a reset. Only our
    // close and our own end may be missing, as a peer need not wait for those.
    let is_missing_data = |link: &dyn Link| link.unacknowledged() > Some(OVERHEAD + 1);
    let is_over = is_missing_data(link) && link.end_sending().is_err();
    match (is_missing_data(link), is_over) {
        (false, _) => Ok(()),
        (true, false) => Err(ErrorKind::WouldBlock.into()),
        (true, true) => Err(Error::Undelivered.into()),
    }
}

/// `writer` remembers a hang-up, which matters only if there was data to lose.
fn send_close(writer: &mut Writer, link: &mut dyn Link) -> io::Result<()> {
    match writer.close(link) {
        Err(error) if is_hang_up(&error) => Ok(writer.sealer.pending().map(drop)?),
        outcome => outcome,
    }
}
