//! A transport in memory, whose calls move as many bytes as the input says, or would block.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};

use latkex_ake::channel::opening::Step;
use latkex_ake::keys::PeerKey;

use super::rng;

#[derive(Default)]
pub struct Link {
    pub arrived: VecDeque<u8>,
    pub has_ended: bool,
    pub has_shown_end: bool,
    pub sent: Vec<u8>,
    pub has_ended_sending: bool,
    /// The most bytes for each of the next calls, where 0 would block. Later ones have no limit.
    pub allowances: VecDeque<u8>,
}

impl Link {
    fn allowance(&mut self, wanted: usize) -> io::Result<usize> {
        match self.allowances.pop_front() {
            None => Ok(wanted),
            Some(0) => Err(ErrorKind::WouldBlock.into()),
            Some(most) => Ok(wanted.min(most.into())),
        }
    }

    /// Runs an opening until it is open, or needs bytes that have not come.
    pub fn advance(&mut self, mut step: Step, answer: Option<&PeerKey>) -> io::Result<Step> {
        loop {
            let is_hindered = !self.allowances.is_empty();
            step = match step {
                Step::Transfer(mut step) => match step.run(self) {
                    Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
                    Err(_) if is_hindered => Step::Transfer(step),
                    Err(_) => return Ok(Step::Transfer(step)),
                    Ok(next) => next,
                },
                Step::LookUp(step) => step.answer(answer.cloned())?,
                Step::Compute(step) => step.run_with(&mut rng(9))?,
                open => return Ok(open),
            }
        }
    }
}

impl Read for Link {
    fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
        assert!(!space.is_empty());
        let most = self.allowance(space.len())?;
        self.has_shown_end = self.has_ended && self.arrived.is_empty();
        match self.arrived.read(&mut space[..most])? {
            0 if !self.has_ended => Err(ErrorKind::WouldBlock.into()),
            count => Ok(count),
        }
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        assert!(!self.has_ended_sending);
        let count = self.allowance(bytes.len())?;
        self.sent.write(&bytes[..count])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl latkex_ake::channel::session::Link for Link {
    fn end_sending(&mut self) -> io::Result<()> {
        self.has_ended_sending = true;
        Ok(())
    }

    fn unacknowledged(&self) -> Option<usize> {
        Some(self.sent.len())
    }
}
