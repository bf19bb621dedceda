//! Times a new connection to its first echo over a link with a round trip of 50 ms. It needs Linux
//! and socat, and runs in a network namespace of its own.
//!
//! ```sh
//! cargo run --release -p latkex-net --example round_trips [CONGESTION_CONTROL]
//! ```
//!
//! The link delays IP packets, so TCP's own handshake and its slow start are in the figures. The
//! default is `reno`, which every kernel has and which starts as CUBIC does.

#[cfg(not(unix))]
fn main() {
    eprintln!("this needs Linux");
}

#[cfg(unix)]
use linux::main;

#[cfg(unix)]
mod linux {
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixDatagram;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};
    use std::sync::mpsc;
    use std::time::{Duration, Instant};
    use std::{env, fs, io, thread};

    use latkex_ake::suites::*;
    use latkex_ake::{ConfirmingSuite, Identity};
    use latkex_net::{Connector, Listener, MemoryStore};
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    const ISOLATED: &str = "LATKEX_IN_OWN_NAMESPACE";
    const ROUND_TRIP: Duration = Duration::from_millis(50);
    const NEAR_END: &str = "10.9.0.1";
    /// The link turns each packet round, so this is the near end again, seen from afar.
    const FAR_END: &str = "10.9.0.2";

    #[tokio::main]
    pub async fn main() -> io::Result<()> {
        if env::var_os(ISOLATED).is_none() {
            let mut unshare = Command::new("unshare");
            unshare
                .args(["--map-root-user", "--net"])
                .env(ISOLATED, "1");
            return Err(unshare
                .arg(env::current_exe()?)
                .args(env::args().skip(1))
                .exec());
        }
        let congestion_control = env::args().nth(1).unwrap_or("reno".into());
        fs::write(
            "/proc/sys/net/ipv4/tcp_congestion_control",
            congestion_control,
        )?;
        let _link = Link::start()?;
        let trips = [
            (measure::<FsxyX25519FrodoKem976Aes>().await?, 5.0),
            (measure::<FsxyX25519MlKem1024FrodoKem976Aes>().await?, 5.0),
            (measure::<FsxyX25519MlKem1024>().await?, 3.0),
            (measure::<FsxyP384FrodoKem1344Aes>().await?, 7.0),
            (measure::<FsxyX25519NewHope1024>().await?, 3.0),
            (measure::<PeikertX25519NewHope1024MlDsa65>().await?, 3.0),
        ];
        // The fraction is computing time.
        assert!(
            trips.iter().all(|(trips, limit)| trips.round() <= *limit),
            "too many round trips"
        );
        Ok(())
    }

    async fn measure<S: ConfirmingSuite>() -> io::Result<f64> {
        let [server, client] = [(); 2].map(|()| Identity::<S>::generate(&mut rand::rng()));
        let (peers, servers) = (
            MemoryStore::new([client.public()]),
            [server.public().clone()],
        );
        let mut listener = Listener::bind((NEAR_END, 0), server, peers).await?;
        let address = format!("{FAR_END}:{}", listener.local_addr().port());
        tokio::spawn(async move {
            while let Some(mut stream) = listener.accept().await {
                let byte = stream.read_u8().await?;
                stream.write_u8(byte).await?;
            }
            io::Result::Ok(())
        });
        let (connector, mut times) = (Connector::new(client, servers)?, Vec::new());
        for byte in 0..11 {
            let start = Instant::now();
            let mut stream = connector.connect(&address).await?;
            stream.write_u8(byte).await?;
            assert_eq!(stream.read_u8().await?, byte);
            times.push(start.elapsed());
        }
        let median = *times.select_nth_unstable(5).1;
        let trips = median.div_duration_f64(ROUND_TRIP);
        println!("{}: {median:.0?}, or {trips:.2} round trips", S::NAME);
        Ok(trips)
    }

    /// socat holds the TUN device, and hands its packets over as datagrams.
    struct Link(Child);

    impl Link {
        fn start() -> io::Result<Self> {
            let (ours, theirs) = UnixDatagram::pair()?;
            let device = format!("TUN:{NEAR_END}/24,up,iff-no-pi");
            let mut socat = Command::new("socat");
            let link = Self(
                socat
                    .args([&device, "FD:0"])
                    .stdin(OwnedFd::from(theirs))
                    .spawn()?,
            );
            let (sender, (queue, delayed)) = (ours.try_clone()?, mpsc::channel());
            thread::spawn(move || {
                let mut packet = [0; 1500];
                while let Ok(length) = ours.recv(&mut packet) {
                    if packet[0] >> 4 == 4 {
                        // Swapping IPv4's two addresses changes no checksum.
                        packet[12..20].rotate_left(4);
                        let _ = queue
                            .send((Instant::now() + ROUND_TRIP / 2, packet[..length].to_vec()));
                    }
                }
            });
            thread::spawn(move || {
                delayed.iter().try_for_each(|(due, packet)| {
                    thread::sleep(due - Instant::now());
                    sender.send(&packet).map(drop)
                })
            });
            // For the device to come up.
            thread::sleep(Duration::from_millis(500));
            Ok(link)
        }
    }

    impl Drop for Link {
        fn drop(&mut self) {
            let _ = self.0.kill();
        }
    }
}
