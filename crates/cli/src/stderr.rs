//! Standard error. The program's notes and the libraries' events both go through `tracing`.

use std::cell::Cell;
use std::fmt::{self, Debug, Display};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{mem, thread};

use clap::{Args, ValueEnum};
use tracing::field::Field;
use tracing::{Event, Level, Metadata};
use tracing_appender::non_blocking::{NonBlocking, NonBlockingBuilder};
use tracing_subscriber::Registry;
use tracing_subscriber::fmt::format::{DefaultFields, Writer};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, MakeWriter};

use crate::process;
use crate::stdio::{self, Stdio};

/// The most lines that wait. The libraries' events, which others can cause, get half.
const QUEUE_LIMIT: usize = 2048;
/// How long the program's end waits for somebody to read its last notes.
const PATIENCE: Duration = Duration::from_secs(1);
/// The targets of the program's own notes, and of the one about the queue.
const OWN: &str = module_path!();
const QUEUE_TARGET: &str = "queue";

static STREAM: LazyLock<Option<Mutex<Stdio>>> =
    LazyLock::new(|| stdio::error().ok().map(Mutex::new));
/// There is none until [`never_wait`].
static QUEUE: OnceLock<NonBlocking> = OnceLock::new();
static WAITING: AtomicUsize = AtomicUsize::new(0);
static LEFT_OUT: AtomicUsize = AtomicUsize::new(0);
static HAS_NOTES: AtomicBool = AtomicBool::new(false);

thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });

#[derive(Args, Clone, Copy, Default)]
pub struct Logging {
    /// The form of the lines on standard error
    #[arg(long, value_name = "FORM", default_value = "text", ignore_case = true)]
    log: Form,
    /// The least severe lines to write
    #[arg(long, value_name = "LEVEL", default_value = "info", ignore_case = true)]
    log_level: Severity,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Form {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Severity {
    Error,
    #[value(alias = "warning")]
    Warn,
    #[default]
    Info,
    Debug,
}

/// Call it once, before any note.
pub fn start(Logging { log, log_level }: Logging) {
    let level = [Level::ERROR, Level::WARN, Level::INFO, Level::DEBUG][log_level as usize];
    let builder = tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(Lines);
    match log {
        Form::Text => builder.event_format(Text).init(),
        Form::Json => builder.json().flatten_event(true).with_target(false).init(),
    }
}

/// Writes one line. A note that cannot be shown is no reason to stop, as it is for `eprintln!`.
pub fn note(text: impl Display) {
    tracing::info!("{text}");
}

pub fn warning(cause: impl Display) {
    tracing::warn!(%cause, "{cause}");
}

pub fn error(cause: impl Display) {
    tracing::error!(%cause, "{cause}");
}

/// Runs `work`, and drops its notes if they would only repeat earlier ones.
pub fn quiet_if<T>(is_quiet: bool, work: impl FnOnce() -> T) -> T {
    IS_QUIET.set(is_quiet);
    let outcome = work();
    IS_QUIET.set(false);
    outcome
}

pub fn has_notes() -> bool {
    HAS_NOTES.load(SeqCst)
}

/// From now on a thread writes the notes, so that a reader who has stopped holds up nothing else.
pub fn never_wait() -> io::Result<()> {
    LazyLock::force(&STREAM);
    let builder = NonBlockingBuilder::default().buffered_lines_limit(QUEUE_LIMIT);
    let (queue, guard) = process::with_thread(|| builder.finish(EachWrite(write_queued)))?;
    // Dropped while the queue is full, it complains on standard output, which may carry data.
    mem::forget(guard);
    QUEUE.get_or_init(|| queue);
    Ok(())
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

/// The message alone, which repeats the fields.
struct Text;

impl FormatEvent<Registry, DefaultFields> for Text {
    fn format_event(
        &self,
        _: &FmtContext<Registry, DefaultFields>,
        mut line: Writer,
        event: &Event,
    ) -> fmt::Result {
        let mut text = String::from(
            match (event.metadata().target(), *event.metadata().level()) {
                (OWN, Level::WARN) => "warning: ",
                (OWN, Level::ERROR) => "error: ",
                _ => "",
            },
        );
        event.record(&mut |field: &Field, value: &dyn Debug| {
            text.extend((field.name() == "message").then(|| format!("{value:?}")));
        });
        writeln!(line, "{}", escaped(&text))
    }
}

struct Lines;

impl MakeWriter<'_> for Lines {
    type Writer = EachWrite;

    fn make_writer(&self) -> EachWrite {
        EachWrite(|line| add(line, QUEUE_LIMIT / 2))
    }

    fn make_writer_for(&self, event: &Metadata<'_>) -> EachWrite {
        match event.target() {
            _ if IS_QUIET.get() => EachWrite(|_| ()),
            OWN => EachWrite(|line| add(line, QUEUE_LIMIT)),
            QUEUE_TARGET => EachWrite(write),
            _ => self.make_writer(),
        }
    }
}

fn add(line: &[u8], limit: usize) {
    HAS_NOTES.store(true, SeqCst);
    let Some(queue) = QUEUE.get() else {
        return write(line);
    };
    match WAITING.fetch_update(SeqCst, SeqCst, |lines| (lines < limit).then_some(lines + 1)) {
        Ok(_) => _ = queue.clone().write(line),
        Err(_) => _ = LEFT_OUT.fetch_add(1, SeqCst),
    }
}

fn write_queued(line: &[u8]) {
    write(line);
    if let left_out @ 1.. = LEFT_OUT.swap(0, SeqCst) {
        tracing::warn!(target: QUEUE_TARGET, left_out, "{left_out} more notes about clients were left out");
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
