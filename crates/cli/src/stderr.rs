//! Standard error.

use std::fmt::{Debug, Display};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{mem, thread};

use tracing_appender::non_blocking::{NonBlocking, NonBlockingBuilder};
use tracing_subscriber::fmt::format::debug_fn;

use crate::process;
use crate::stdio::{self, Stdio};

/// The most lines that wait. Notes about strangers get half, so they cannot crowd out the others.
const QUEUE_LIMIT: usize = 2048;
/// How long the program's end waits for somebody to read its last notes.
const PATIENCE: Duration = Duration::from_secs(1);

static STREAM: LazyLock<Option<Mutex<Stdio>>> =
    LazyLock::new(|| stdio::error().ok().map(Mutex::new));
/// There is none until [`never_wait`].
static QUEUE: OnceLock<NonBlocking> = OnceLock::new();
static WAITING: AtomicUsize = AtomicUsize::new(0);
static LEFT_OUT: AtomicUsize = AtomicUsize::new(0);
static HAS_NOTES: AtomicBool = AtomicBool::new(false);

/// Writes one line. A note that cannot be shown is no reason to stop, as it is for `eprintln!`.
pub fn note(text: impl Display) {
    add(text, QUEUE_LIMIT);
}

/// As [`note`], for one that others can cause as often as they like.
pub fn note_if_room(text: impl Display) {
    add(text, QUEUE_LIMIT / 2);
}

pub fn has_notes() -> bool {
    HAS_NOTES.load(SeqCst)
}

/// From now on a thread writes the notes, so that a reader who has stopped holds up nothing else,
/// and the libraries' events become notes too. Call it once.
pub fn never_wait() -> io::Result<()> {
    LazyLock::force(&STREAM);
    let builder = NonBlockingBuilder::default().buffered_lines_limit(QUEUE_LIMIT);
    let (queue, guard) = process::with_thread(|| builder.finish(EachWrite(write_queued)))?;
    // Dropped while the queue is full, it complains on standard output, which may carry data.
    mem::forget(guard);
    QUEUE.get_or_init(|| queue);

    let messages_alone = debug_fn(|line, field, value: &dyn Debug| match field.name() {
        "message" => write!(line, "{value:?}"),
        _ => Ok(()),
    });
    tracing_subscriber::fmt()
        .fmt_fields(messages_alone)
        .with_writer(|| EachWrite(|event| note_if_room(String::from_utf8_lossy(event).trim())))
        .without_time()
        .with_level(false)
        .with_target(false)
        .try_init()
        .map_err(io::Error::other)
}

/// Gives the last notes a moment to go out.
pub fn flush() {
    let start = Instant::now();
    while WAITING.load(SeqCst) > 0 && start.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(1));
    }
}

/// Users' text is in most notes, and must not start a line of its own or steer a terminal.
pub fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '\\' | '\'' | '"' => character.into(),
        _ => character.escape_debug().to_string(),
    };
    text.chars().map(escape).collect()
}

fn add(text: impl Display, limit: usize) {
    HAS_NOTES.store(true, SeqCst);
    let line = escaped(&text.to_string()) + "\n";
    let Some(queue) = QUEUE.get() else {
        return write(line.as_bytes());
    };
    match WAITING.fetch_update(SeqCst, SeqCst, |lines| (lines < limit).then_some(lines + 1)) {
        Ok(_) => _ = queue.clone().write(line.as_bytes()),
        Err(_) => _ = LEFT_OUT.fetch_add(1, SeqCst),
    }
}

fn write_queued(line: &[u8]) {
    write(line);
    if let count @ 1.. = LEFT_OUT.swap(0, SeqCst) {
        write(format!("{count} more notes about clients were left out\n").as_bytes());
    }
    WAITING.fetch_sub(1, SeqCst);
}

fn write(text: &[u8]) {
    if let Some(Ok(mut stream)) = STREAM.as_ref().map(Mutex::lock) {
        let _ = stream.write_all(text);
    }
}

/// Hands each write, which is one whole line, to a function.
struct EachWrite(fn(&[u8]));

impl Write for EachWrite {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0(line);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
