//! Reading and editing the hello at the start of a flight (RFC 8446, sections 4.1 and 5.1).

use rustls::Side;

const HANDSHAKE: u8 = 22;
const KEY_SHARE: [u8; 2] = [0, 51];
const LARGEST_RECORD: usize = 1 << 14;

/// Takes a string from after its length, which has `width` bytes.
fn take_string<'a>(bytes: &mut &'a [u8], width: usize) -> &'a [u8] {
    let length = bytes.split_off(..width).unwrap().iter();
    let length = length.fold(0, |length, &byte| length << 8 | usize::from(byte));
    bytes.split_off(..length).unwrap()
}

fn string(contents: &[u8], width: usize) -> Vec<u8> {
    [
        &(contents.len() as u32).to_be_bytes()[4 - width..],
        contents,
    ]
    .concat()
}

/// The contents of the unencrypted handshake records in `flight`.
pub fn handshake_records(mut flight: &[u8]) -> Vec<&[u8]> {
    let mut records = Vec::new();
    while let Some(header) = flight.split_off(..3) {
        let contents = take_string(&mut flight, 2);
        if header[0] == HANDSHAKE {
            records.push(contents);
        }
    }
    records
}

/// A hello's body up to its extensions, and those.
fn split_body(sender: Side, body: &[u8]) -> (&[u8], &[u8]) {
    // The version and the random bytes, the session, the suites and the compression methods.
    let mut rest = &body[34..];
    take_string(&mut rest, 1);
    if sender == Side::Client {
        take_string(&mut rest, 2);
        take_string(&mut rest, 1);
    } else {
        rest = &rest[3..];
    }
    (&body[..body.len() - rest.len()], take_string(&mut rest, 2))
}

/// The groups for which the client's hello in `flight` has a share.
pub fn shared_groups(flight: &[u8]) -> Vec<u16> {
    let message = handshake_records(flight).concat();
    let (_, mut extensions) = split_body(Side::Client, &message[4..]);
    while extensions.split_off(..2).unwrap() != KEY_SHARE {
        take_string(&mut extensions, 2);
    }
    let (mut shares, mut groups) = (&take_string(&mut extensions, 2)[2..], Vec::new());
    while let Some(group) = shares.split_off(..2) {
        groups.push(u16::from_be_bytes([group[0], group[1]]));
        take_string(&mut shares, 2);
    }
    groups
}

/// Replaces `flight` by its hello alone, with the only key share edited and every length mended.
pub fn edit_share(sender: Side, flight: &mut Vec<u8>, edit: &dyn Fn(&mut Vec<u8>)) {
    let message = handshake_records(flight).concat();
    let (start, mut old) = split_body(sender, &message[4..]);

    let mut new = Vec::new();
    while let Some(kind) = old.split_off(..2) {
        let mut contents = take_string(&mut old, 2).to_vec();
        if kind == KEY_SHARE {
            let entry = &contents[if sender == Side::Client { 2 } else { 0 }..];
            let mut share = take_string(&mut &entry[2..], 2).to_vec();
            edit(&mut share);
            contents = [&entry[..2], &string(&share, 2)].concat();
            if sender == Side::Client {
                contents = string(&contents, 2);
            }
        }
        new.extend([kind, &string(&contents, 2)].concat());
    }

    let body = [start, &string(&new, 2)].concat();
    *flight = [&message[..1], &string(&body, 3)]
        .concat()
        .chunks(LARGEST_RECORD)
        .flat_map(|record| [&[HANDSHAKE, 3, 3][..], &string(record, 2)].concat())
        .collect();
}
