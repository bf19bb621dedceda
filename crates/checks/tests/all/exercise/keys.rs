//! Keys in files.

use latkex_ake::keyfile::{Key, KeyFile};

use super::Recording;

/// Writes and reads a key whose own encoding is `bytes`.
pub fn store<K: Key>(recording: &mut Recording, key: &K, bytes: &[u8]) -> K {
    let file = KeyFile::from_key(key);
    write_and_parse(recording, &file, bytes)
        .to_key()
        .expect("a stored key loads")
}

fn write_and_parse(recording: &mut Recording, file: &KeyFile, bytes: &[u8]) -> KeyFile {
    let (der, pem) = (file.to_der(), file.to_pem());
    recording.show(file);
    let (header, key) = der.split_at(der.len() - bytes.len());
    assert!(key == bytes, "the key ends the file");
    // BLISS's own encoding is the whole file, and begins with its identifier.
    let header = if header.is_empty() {
        &der[..22]
    } else {
        header
    };
    let (label, body) = pem.split_once('\n').unwrap();
    let (kind, size) = (file.kind(), bytes.len());
    let fact = format!("{kind:?}: {size} bytes, {label}, {}", hex::encode(header));
    recording.facts.push(fact);

    recording.publish(header);
    let text = body.rsplit_once("\n-----END").unwrap().0;
    for form in [bytes, text.as_bytes()] {
        match kind.is_secret() {
            true => recording.secret(form),
            false => recording.publish(form),
        }
    }
    recording.parser(&format!("{kind} in DER"), &der, KeyFile::parse);
    recording.parser(
        &format!("{kind} in PEM"),
        pem.trim_end().as_bytes(),
        KeyFile::parse,
    );
    // An error must not quote the damaged part, or what is next to it.
    for (form, at) in [
        (&der[..], 1),
        (pem.as_bytes(), label.len() + text.len() - 8),
    ] {
        let mut damaged = zeroize::Zeroizing::new(form.to_vec());
        damaged[at] = b'!';
        let error = KeyFile::parse(&damaged).unwrap_err();
        recording
            .printed
            .push((format!("damage at {at}"), format!("{error} {error:?}")));
    }
    KeyFile::parse(pem.as_bytes()).unwrap()
}
