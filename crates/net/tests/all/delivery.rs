//! What a stream has taken arrives, whatever its owner does next.

use super::tunnel::plain_end;
use super::*;

/// Writes, shuts down, and ends its runtime, as a program does that returns from `main`.
fn send_and_exit(
    opening: impl Future<Output = Stream> + Send + 'static,
    length: usize,
) -> tokio::task::JoinHandle<io::Result<()>> {
    tokio::task::spawn_blocking(move || {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        runtime.enable_all().build()?.block_on(async {
            let mut stream = opening.await;
            stream.write_all(&noise(length)).await?;
            stream.shutdown().await
        })
    })
}

/// The receiver reads late, and its own close comes before that, or never.
#[tokio::test]
#[cfg(target_os = "linux")]
async fn ending_the_runtime_after_a_shutdown_loses_nothing() {
    for (length, closes_early) in [(5, true), (1_000_000, true), (1_000_000, false)] {
        let mut listener = listen_with(patient()).await;
        let connecting = connector(&client(), &server()).connect(listener.local_addr());
        let sending = send_and_exit(async { connecting.await.unwrap() }, length);
        let mut far = listener.accept().await.unwrap();
        sleep(Duration::from_millis(200)).await;
        if closes_early {
            far.shutdown().await.unwrap();
            sleep(Duration::from_millis(100)).await;
        }
        assert!(rest(&mut far).await.unwrap() == noise(length));
        sending.await.unwrap().unwrap();
    }
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_sender_that_has_gone_is_passed_on_whole_to_a_late_reader() {
    for closes_early in [false, true] {
        let mut listener = listen_with(patient()).await;
        let connecting = connector(&client(), &server()).connect(listener.local_addr());
        let sending = send_and_exit(async { connecting.await.unwrap() }, 1_000_000);
        let (mut reader, joined) = plain_end(listener.accept().await.unwrap()).await;
        // The tunnel's buffers usually hold it all, and the sender then exits.
        let _ = timeout(Duration::from_secs(1), until(|| sending.is_finished())).await;
        if closes_early {
            reader.shutdown().await.unwrap();
        }
        sleep(Duration::from_millis(100)).await;
        assert!(rest(&mut reader).await.unwrap() == noise(1_000_000));
        drop(reader);
        sending.await.unwrap().unwrap();
        soon(joined).await.unwrap().unwrap();
    }
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_shutdown_fails_if_the_peer_leaves_before_it_has_the_data() {
    let (mut near, far) = pair().await;
    near.accepted().await.unwrap();
    while timeout(Duration::from_millis(50), near.write(&[0; 1 << 16]))
        .await
        .is_ok()
    {}
    drop(far);
    assert_eq!(cause(soon(near.shutdown()).await), Error::Undelivered);
}

#[tokio::test]
async fn a_shutdown_does_not_wait_for_a_peer_that_waits_for_us_to_read() {
    let (mut near, far) = pair().await;
    let (mut reader, mut writer) = io::split(far);
    tokio::spawn(async move {
        writer.write_all(&noise(20_000_000)).await?;
        io::copy(&mut reader, &mut writer).await?;
        writer.shutdown().await
    });
    soon(near.write_all(&noise(300_000))).await.unwrap();
    soon(near.shutdown()).await.unwrap();
    assert!(rest(&mut near).await.unwrap()[20_000_000..] == noise(300_000));
}

#[tokio::test]
async fn what_a_write_has_taken_arrives_with_no_further_call() {
    let (mut near, mut far) = pair().await;
    let mut taken = 0;
    while let Ok(count) = timeout(Duration::from_millis(50), near.write(&[7; 50_000])).await {
        taken += count.unwrap();
    }
    soon(far.read_exact(&mut vec![0; taken])).await.unwrap();
}

#[tokio::test]
async fn a_reader_in_another_task_gets_what_a_shutdown_has_taken_in() {
    for _ in 0..20 {
        let (near, mut far) = pair().await;
        let (mut reader, mut writer) = io::split(near);
        let reading = tokio::spawn(async move { reader.read_u8().await });
        far.write_u8(7).await.unwrap();
        writer.shutdown().await.unwrap();
        assert_eq!(soon(reading).await.unwrap().unwrap(), 7);
    }
}

#[tokio::test]
async fn a_shutdown_fails_if_the_peer_has_reset_the_connection() {
    let (mut near, far) = pair().await;
    near.write_all(b"never read").await.unwrap();
    far.abort();
    assert_eq!(cause(soon(near.shutdown()).await), Error::Undelivered);
}

/// An output that takes nothing until it is told to.
struct Stalled(
    std::sync::mpsc::Receiver<()>,
    std::sync::mpsc::Sender<Vec<u8>>,
);

impl std::io::Write for Stalled {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        let _ = self.0.recv();
        let _ = self.1.send(data.into());
        Ok(data.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The sender's socket is reset only because it is dropped with the receiver's close unread.
#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_whole_stream_outlives_a_reset_that_our_close_has_caused() {
    let mut listener = listen_with(patient()).await;
    let socket = TcpStream::connect(listener.local_addr()).await.unwrap();
    let (own, known) = (client(), server());
    let connecting = latkex_ake::channel::tokio::connect(socket, &own, known.public());
    let mut sender = connecting.await.unwrap();
    for piece in noise(30_000).chunks(10_000) {
        sender.write_all(piece).await.unwrap();
    }
    sender.shutdown().await.unwrap();
    let ((resume, stalled), (written, output)) =
        (std::sync::mpsc::channel(), std::sync::mpsc::channel());
    let stream = listener.accept().await.unwrap();
    let piping = tokio::spawn(stream.pipe(std::io::empty(), Stalled(stalled, written)));
    sender.get_ref().peek(&mut [0]).await.unwrap();
    drop(sender);
    sleep(Duration::from_secs(3)).await;
    drop(resume);
    soon(piping).await.unwrap().unwrap();
    assert!(Vec::from_iter(output.iter().flatten()) == noise(30_000));
}

/// Whether a write or the watch meets the reset first is a matter of chance.
#[tokio::test]
async fn a_pipe_whose_output_is_stalled_fails_at_a_reset_while_its_input_flows() {
    let mut cases = tokio::task::JoinSet::new();
    for _ in 0..16 {
        let (near, mut far) = pair().await;
        let ((resume, stalled), (written, _)) =
            (std::sync::mpsc::channel(), std::sync::mpsc::channel());
        cases.spawn(async move {
            (
                near.pipe(std::io::repeat(0), Stalled(stalled, written))
                    .await,
                resume,
            )
        });
        far.write_u8(1).await.unwrap();
        far.read_exact(&mut vec![0; 1 << 20]).await.unwrap();
        far.abort();
    }
    while let Some(case) = soon(cases.join_next()).await {
        case.unwrap().0.unwrap_err();
    }
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_dropped_stream_gives_up_on_a_peer_that_takes_nothing() {
    let mut listener = listen_with(patient()).await;
    let (_near, mut far) = open(&mut listener, &connector(&client(), &server())).await;
    let brief = Duration::from_millis(100);
    while timeout(brief, far.write(&[0; 1 << 16])).await.is_ok() {}
    timeout(brief, far.shutdown()).await.unwrap_err();
    drop(far);
    tokio::time::pause();
    for (minutes, open) in [(4, 1), (12, 0)] {
        sleep(Duration::from_secs(60 * minutes)).await;
        assert_eq!(listener.control().counters().open, open);
    }
}
