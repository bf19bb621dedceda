//! Long streams that share their permutations. Four in vector lanes cost little more than one.
//!
//! A scheme writes its long hashes as `hasher.absorb_in(lanes, data).await`, and its caller
//! [`join`]s whatever is independent. Nothing here waits for anything outside: `async` only lets
//! straight-line code pause at each permutation, until the others have reached theirs.
//!
//! ```
//! use latkex_simd::keccak::{Function::Shake256, Hasher, Lanes, join};
//!
//! let (mut hasher, mut noise) = (Hasher::new(Shake256), [0; 1000]);
//! let mut reader = Shake256.reader(&[b"seed"]);
//! Lanes::run(async |lanes| {
//!     join(hasher.absorb_in(lanes, &[7; 1000]), reader.squeeze_in(lanes, &mut noise)).await
//! });
//! ```
//!
//! The order of events depends only on lengths.

use alloc::vec::Vec;
use core::cell::RefCell;
use core::fmt;
use core::future::poll_fn;
use core::pin::{Pin, pin};
use core::task::{Context, Poll, Waker};

use bytemuck::bytes_of_mut;

use super::permutation::{NARROW, Permutations, SHARED, SharedStates, WORDS};
use super::sponge::Sponge;
use crate::{Backend, WipedBox};

/// Room for four streams, or for a batch's [width](Self::batch_width). One more waits for one to end.
/// Wiped on drop.
pub struct Lanes(RefCell<Round>);

#[repr(C, align(64))]
struct Round {
    states: SharedStates,
    taken: [bool; SHARED],
    width: usize,
    is_batch: bool,
    /// Whether `states` have been permuted. A lone stream is faster by itself.
    was_shared: bool,
    /// Whether a stream has a lane or wants one, in this round and in the last.
    is_busy: bool,
    was_busy: bool,
}

impl Lanes {
    /// Runs `work`, which may await only streams in these lanes, and joins of such work.
    pub fn run<T>(work: impl AsyncFnOnce(&Self) -> T) -> T {
        let lanes = Self::new(NARROW, false);
        let mut work = pin!(work(&lanes));
        loop {
            match work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(result) => return result,
                Poll::Pending => lanes.permute(),
            }
        }
    }

    /// How many operations fill the active backend's lanes: eight with AVX-512, and otherwise four.
    pub fn batch_width() -> usize {
        match Backend::active() {
            Backend::Avx512 => SHARED,
            _ => NARROW,
        }
    }

    /// Runs `work` for all of `inputs` side by side. Paused work lies on the heap, and is wiped there.
    pub fn run_each<I>(inputs: impl IntoIterator<Item = I>, work: impl AsyncFn(&Self, I)) {
        let lanes = Self::new(Self::batch_width(), true);
        let start = |input| WipedBox::new(work(&lanes, input));
        let mut running = Vec::from_iter(inputs.into_iter().map(start));
        while !running.is_empty() {
            let cx = &mut Context::from_waker(Waker::noop());
            running.retain_mut(|work| {
                let mut result = None;
                advance(work.pinned(), &mut result, cx);
                result.is_none()
            });
            lanes.permute();
        }
    }

    /// In a batch, waits until every operation has come to such a point or has ended, so that they
    /// can take turns at data while the cache holds it. Elsewhere it does not wait.
    pub fn fall_into_step(&self) -> impl Future<Output = ()> {
        let mut has_waited = false;
        poll_fn(move |_| {
            let round = self.0.borrow();
            let all_are_here = core::mem::replace(&mut has_waited, true) && !round.was_busy;
            match all_are_here || !round.is_batch {
                true => Poll::Ready(()),
                false => Poll::Pending,
            }
        })
    }

    #[inline(always)]
    fn new(width: usize, is_batch: bool) -> Self {
        Self(RefCell::new(Round {
            states: [[0; SHARED]; WORDS],
            taken: [false; SHARED],
            width,
            is_batch,
            was_shared: false,
            is_busy: false,
            was_busy: false,
        }))
    }

    #[inline(never)]
    fn permute(&self) {
        let round = &mut *self.0.borrow_mut();
        round.was_busy = core::mem::take(&mut round.is_busy);
        round.was_shared = round.taken.iter().filter(|&&taken| taken).count() > 1;
        if round.was_shared {
            crate::__with_backends!(simd, simd.permute_shared(&mut round.states, round.taken));
        }
    }
}

impl Drop for Lanes {
    fn drop(&mut self) {
        zeroize::zeroize_bytes(bytes_of_mut(&mut self.0.get_mut().states));
    }
}

impl fmt::Debug for Lanes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lanes").finish_non_exhaustive()
    }
}

/// Runs two pieces of work side by side. If lanes are short, `first` gets them.
pub fn join<A: Future, B: Future>(
    first: A,
    second: B,
) -> impl Future<Output = (A::Output, B::Output)> {
    Join {
        first,
        second,
        results: (None, None),
    }
}

pin_project_lite::pin_project! {
    /// An `async fn` would hold each piece twice, and so double the stack at each level.
    struct Join<A: Future, B: Future> {
        #[pin]
        first: A,
        #[pin]
        second: B,
        results: (Option<A::Output>, Option<B::Output>),
    }
}

impl<A: Future, B: Future> Future for Join<A, B> {
    type Output = (A::Output, B::Output);

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        let (one, other) = this.results;
        advance(this.first, one, cx);
        advance(this.second, other, cx);
        let both = one
            .take_if(|_| other.is_some())
            .and_then(|one| Some((one, other.take()?)));
        both.map_or(Poll::Pending, Poll::Ready)
    }
}

/// Inlined, the frames of all the pieces would add up.
#[inline(never)]
fn advance<F: Future>(work: Pin<&mut F>, result: &mut Option<F::Output>, cx: &mut Context<'_>) {
    if result.is_none()
        && let Poll::Ready(output) = work.poll(cx)
    {
        *result = Some(output);
    }
}

/// The bytes that a stream has yet to take or give.
pub(super) enum Bytes<'a> {
    In(&'a [u8]),
    Out(&'a mut [u8]),
}

/// One call's stretch of a stream. While it has a lane, it must be polled once for each permutation.
pub(super) struct Stretch<'a> {
    pub lanes: &'a Lanes,
    pub sponge: &'a mut Sponge,
    pub rest: Bytes<'a>,
    pub lane: Option<usize>,
}

impl Stretch<'_> {
    /// Uses up the sponge's current block, and says whether that was enough.
    fn use_block(&mut self) -> bool {
        match &mut self.rest {
            Bytes::In(data) => {
                *data = self.sponge.fill_block(data);
                data.is_empty()
            }
            Bytes::Out(output) => {
                *output = self.sponge.drain_block(core::mem::take(output));
                output.is_empty()
            }
        }
    }

    /// Uses a whole block where it lies, if more will follow it.
    fn use_lane(&mut self, states: &mut SharedStates, lane: usize) -> bool {
        let rate = self.sponge.function.rate();
        match &mut self.rest {
            Bytes::In(data) if data.len() > rate => {
                let block = data.split_off(..rate).unwrap_or_default();
                for (words, bytes) in states.iter_mut().zip(block.as_chunks().0) {
                    words[lane] ^= u64::from_le_bytes(*bytes);
                }
            }
            Bytes::Out(output) if output.len() > rate => {
                let block = output.split_off_mut(..rate).unwrap_or_default();
                for (words, bytes) in states.iter().zip(block.as_chunks_mut().0) {
                    *bytes = words[lane].to_le_bytes();
                }
            }
            _ => return false,
        }
        true
    }

    fn finish_alone(&mut self) {
        while !self.use_block() {
            self.sponge.permute();
        }
    }
}

impl Future for Stretch<'_> {
    type Output = ();

    #[inline(never)]
    fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        let this = self.get_mut();
        let round = &mut *this.lanes.0.borrow_mut();
        let lane = this.lane;
        match lane {
            Some(lane) if round.was_shared && this.use_lane(&mut round.states, lane) => {
                round.is_busy = true;
                return Poll::Pending;
            }
            Some(lane) => {
                for (word, words) in this.sponge.state.iter_mut().zip(&round.states) {
                    *word = words[lane];
                }
                if round.was_shared {
                    this.sponge.position = 0;
                }
                (round.taken[lane], this.lane) = (false, None);
            }
            None if Backend::active() == Backend::Portable || this.use_block() => {}
            None => {
                round.is_busy = true;
                this.lane = round.taken[..round.width].iter().position(|taken| !taken);
                if let Some(lane) = this.lane {
                    for (words, word) in round.states.iter_mut().zip(this.sponge.state) {
                        words[lane] = word;
                    }
                    round.taken[lane] = true;
                }
                return Poll::Pending;
            }
        }
        this.finish_alone();
        Poll::Ready(())
    }
}
