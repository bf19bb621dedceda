//! The record layer beside the bare `aes-gcm` crate, on one thread. Both seal from one buffer into
//! another and open into a third. The transport's copy between them is not timed.
//!
//! Usage: `cargo bench --bench records`. Under `cargo test` it takes one batch to a sample.

use std::hint::black_box;
use std::io::Read;
use std::time::{Duration, Instant};

use aes_gcm::aead::inout::InOutBuf;
use aes_gcm::{AeadInOut, Aes256Gcm, KeyInit, Tag};
use latkex_ake::channel::records::{self, Opener, Sealer};
use latkex_ake::{Identity, Initiator, Responder, suites::FsxyX25519NewHope1024};

/// The data in one batch of records, which the record layer's buffers hold at any of the sizes.
const BATCH: usize = 48 << 10;
/// Batches are summed in groups long enough to include a change of key.
const BATCHES_PER_SAMPLE: usize = 1 << 13;
const SAMPLES: usize = 5;

/// The times to seal and to open.
type Times = [Duration; 2];

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn bare(cipher: &Aes256Gcm, size: usize, data: &[u8], wire: &mut [u8], output: &mut [u8]) -> Times {
    let (nonce, header) = (black_box([0; 12].into()), black_box([0; 3]));
    let mut tags = Vec::<Tag>::with_capacity(BATCH / size);
    let seal = timed(|| {
        for (data, wire) in data.chunks(size).zip(wire.chunks_mut(size)) {
            let buffer = InOutBuf::new(data, wire).unwrap();
            tags.push(
                cipher
                    .encrypt_inout_detached(&nonce, &header, buffer)
                    .unwrap(),
            );
        }
    });
    let open = timed(|| {
        for ((wire, output), tag) in wire.chunks(size).zip(output.chunks_mut(size)).zip(&tags) {
            let buffer = InOutBuf::new(wire, output).unwrap();
            cipher
                .decrypt_inout_detached(&nonce, &header, buffer, tag)
                .unwrap();
        }
    });
    [seal, open]
}

fn layered(
    (sealer, opener): &mut (Sealer, Opener),
    size: usize,
    data: &[u8],
    output: &mut [u8],
) -> Times {
    let seal = timed(|| {
        for data in data.chunks(size) {
            assert_eq!(sealer.write(data), Ok(size));
        }
    });
    while let mut pending @ [_, ..] = sealer.pending().unwrap() {
        let count = pending.read(opener.space()).unwrap();
        opener.received(count);
        sealer.sent(count);
    }
    let open = timed(|| {
        for output in output.chunks_mut(size) {
            assert_eq!(opener.read(output), Ok(Some(size)));
        }
    });
    [seal, open]
}

fn one_direction() -> (Sealer, Opener) {
    let rng = &mut rand::rng();
    let [a, b] = [(); 2].map(|()| Identity::<FsxyX25519NewHope1024>::generate(rng));
    let (initiator, first) = Initiator::start(&a, b.public(), b"", rng).unwrap();
    let (responder, second) = Responder::respond(&b, a.public(), b"", &first, rng).unwrap();
    let (sending, third) = initiator.finish(&second).unwrap();
    let receiving = responder.finish(&third).unwrap();
    (records::split(sending).0, records::split(receiving).1)
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let mut filters = arguments.iter().filter(|text| !text.starts_with('-'));
    if filters.any(|filter| !"records".contains(filter)) {
        return;
    }
    let is_timed = arguments.iter().any(|text| text == "--bench");
    let batches = if is_timed { BATCHES_PER_SAMPLE } else { 1 };

    let (cipher, mut direction) = (Aes256Gcm::new(&[1; 32].into()), one_direction());
    let data = latkex_testkit::shake256(&[], BATCH);
    let (mut wire, mut output) = (vec![0; BATCH], vec![0; BATCH]);
    println!("record bytes  step  bare MB/s  records MB/s  share");
    for size in [16384, 1024, 128] {
        let mut samples = [[[Duration::ZERO; 2]; 2]; SAMPLES];
        for sample in &mut samples {
            // The two take turns, so that a busy machine slows both alike.
            for _ in 0..batches {
                let bare = bare(&cipher, size, &data, &mut wire, &mut output);
                output.fill(0);
                let layered = layered(&mut direction, size, &data, &mut output);
                assert!(output == data);
                for (step, sums) in sample.iter_mut().enumerate() {
                    *sums = [sums[0] + bare[step], sums[1] + layered[step]];
                }
            }
        }
        for (step, name) in ["seal", "open"].into_iter().enumerate() {
            let [bare, layered] = [0, 1].map(|side| {
                let mut times = samples.map(|sample| sample[step][side]);
                times.sort();
                (BATCH * batches) as f64 / times[SAMPLES / 2].as_secs_f64() / 1e6
            });
            let share = 100.0 * layered / bare;
            println!("{size:12}  {name}  {bare:9.0}  {layered:12.0}  {share:4.0}%");
        }
    }
}
