//! A channel joined to a reader and a writer that block, such as standard input and output.

use std::io::{self, ErrorKind, Read, Write};
use std::pin::pin;
use std::thread;
use std::time::Duration;

use latkex_ake::channel::session::{Reader, Session, Writer};
use latkex_core::secret::SecretBuffer;
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::time::sleep;

use super::{Failure, LAST_WORDS};
use crate::Stream;
use crate::stream::Connection;

/// Whole pages that, once sealed, fit the system's largest packet, which is just under 64 KiB.
const INPUT_SIZE: usize = 60 << 10;
/// Four full records.
const OUTPUT_SIZE: usize = 64 << 10;
/// How long the input's end may take to be noticed, once the peer has left.
const LAST_INPUT: Duration = Duration::from_secs(1);

impl Stream {
    /// Sends all of `input`, and writes all that comes to `output`, each on a thread of its own. At the
    /// peer's close it flushes `output` and drops it.
    ///
    /// It succeeds only once the peer has ended the connection with none of our data unread, and waits
    /// for that as long as the peer's host answers. A failure resets the connection, and so does dropping
    /// this future or the end of the process. A thread that is blocked then ends when its call returns.
    pub async fn pipe(
        mut self,
        input: impl Read + Send + 'static,
        output: impl Write + Send + 'static,
    ) -> io::Result<()> {
        self.reset_on_drop(true);
        let connection = self.connection.clone();
        let [sender, receiver] = [connection.clone(), connection.clone()];
        let sending = on_thread(move |runtime| send(input, &sender, runtime))?;
        let receiving = on_thread(move |runtime| receive(&receiver, output, runtime))?;
        let steps = async {
            wait_for_both(&connection, sending, receiving).await?;
            // All that was received has been passed on, so there is no failure left to tell the peer of.
            self.reset_on_drop(false);
            connection.end(Session::finish).await
        };
        // While the output takes nothing, no read would see the connection fail.
        let failure = async {
            let Err(error) = connection.departure().await else {
                return std::future::pending().await;
            };
            sleep(LAST_WORDS).await;
            Err(error)
        };
        tokio::select! {
            outcome = steps => outcome,
            outcome = failure => outcome,
        }
    }
}

async fn wait_for_both(
    connection: &Connection,
    sending: impl Future<Output = Result<(), Failure>>,
    receiving: impl Future<Output = Result<(), Failure>>,
) -> io::Result<()> {
    let (mut sending, mut receiving) = (pin!(sending), pin!(receiving));
    tokio::select! {
        sent = &mut sending => {
            // If the channel takes no more, what came before that can still be read.
            if !matches!(sent, Err(Failure::Plain(_))) {
                receiving.await?;
            }
            return Ok(sent?);
        }
        received = &mut receiving => received?,
    }
    let departure = async {
        let look = |reader: &mut Reader| Ok((!reader.wants_to_receive()).then_some(()));
        connection.read(look).await?;
        sleep(LAST_INPUT).await;
        let cause = "the peer went away before the end of the input";
        Err(io::Error::new(ErrorKind::ConnectionReset, cause))
    };
    tokio::select! {
        sent = sending => Ok(sent?),
        outcome = departure => outcome,
    }
}

fn send(mut input: impl Read, connection: &Connection, runtime: Handle) -> Result<(), Failure> {
    let mut buffer = SecretBuffer::zeroed(INPUT_SIZE);
    loop {
        let mut data = match input.read(&mut buffer) {
            Ok(0) => break,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            outcome => &buffer[..outcome.map_err(Failure::Plain)?],
        };
        let writing = connection.write(|writer, link| {
            while !data.is_empty() {
                data = &data[writer.write(link, data)?..];
            }
            writer.send(link)
        });
        runtime.block_on(writing).map_err(Failure::Channel)?;
    }
    // The session remembers a failure, and `finish` reports it if there was data to lose.
    let _ = runtime.block_on(connection.write(Writer::close));
    Ok(())
}

fn receive(
    connection: &Connection,
    mut output: impl Write,
    runtime: Handle,
) -> Result<(), Failure> {
    let mut buffer = SecretBuffer::zeroed(OUTPUT_SIZE);
    loop {
        let reading = connection.read(|reader| reader.read(&mut buffer));
        match runtime.block_on(reading).map_err(Failure::Channel)? {
            0 => return output.flush().map_err(Failure::Plain),
            count => output.write_all(&buffer[..count]).map_err(Failure::Plain)?,
        }
    }
}

/// One of tokio's own blocking threads would keep the runtime from ending.
fn on_thread(
    work: impl FnOnce(Handle) -> Result<(), Failure> + Send + 'static,
) -> io::Result<impl Future<Output = Result<(), Failure>>> {
    let ((done, outcome), runtime) = (oneshot::channel(), Handle::current());
    let started = thread::Builder::new().spawn(move || done.send(work(runtime)).is_ok());
    started.map_err(|error| io::Error::other(format!("cannot start a thread: {error}")))?;
    let panicked = |_| Failure::Plain(io::Error::other("the input or the output panicked"));
    Ok(async move { outcome.await.map_err(panicked)? })
}
