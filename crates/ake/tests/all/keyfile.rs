//! Key files: their bytes, the forms in which people keep them, and what is refused.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use latkex_ake::keyfile::{self, Error, Key, KeyFile, Kind};
use latkex_ake::suites::*;
use latkex_ake::{Identity, PublicIdentity, PublicKey, SecretKey, X25519Hybrid};
use latkex_bliss::{BlissBI, SigningKey, VerifyingKey};
use latkex_core::CcaKem;
use latkex_lwe_frodo::*;
use latkex_ring_lwe::NewHope1024Cca;
use latkex_testkit::{rng, unhex, vector_file};
use proptest::prelude::*;

type Quick = FsxyX25519NewHope1024;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/keys")
        .join(name)
}

fn text(name: &str) -> String {
    fs::read_to_string(fixture(name)).unwrap()
}

fn der(name: &str) -> Vec<u8> {
    KeyFile::read(fixture(name)).unwrap().to_der().to_vec()
}

#[track_caller]
fn refusal(contents: impl AsRef<[u8]>) -> Error {
    KeyFile::parse(contents.as_ref()).unwrap_err()
}

/// Opens a pair of fixtures, which must be written back unchanged. Gives the fingerprint's start.
fn opened<S: Key, P: Key + PartialEq>(name: &str, public_of: fn(&S) -> &P) -> String {
    let [secret_file, public_file] = ["key", "pub"].map(|ending| format!("{name}.{ending}"));
    let secret: S = keyfile::load(fixture(&secret_file)).unwrap();
    let public: P = keyfile::load(fixture(&public_file)).unwrap();
    assert!(*public_of(&secret) == public);
    for (file, name) in [
        (KeyFile::from_key(&secret), secret_file),
        (KeyFile::from_key(&public), public_file),
    ] {
        assert!(*file.to_pem() == text(&name));
        assert!(*KeyFile::parse(&file.to_der()).unwrap().to_pem() == text(&name));
    }
    keyfile::fingerprint(&public).to_string()[..16].into()
}

/// Never make these files again: they stand for those that users have.
#[test]
fn the_first_releases_files_open() {
    let fingerprints = [
        opened("iso", SecretKey::<FrodoKem976Aes>::public_key),
        opened("kem", SecretKey::<NewHope1024Cca>::public_key),
        opened("default", Identity::<FsxyX25519FrodoKem976Aes>::public),
        opened("fsxy", Identity::<Quick>::public),
        opened(
            "peikert",
            Identity::<PeikertX25519NewHope1024MlDsa65>::public,
        ),
        opened::<SigningKey<BlissBI>, VerifyingKey<_>>("bliss", AsRef::as_ref),
    ];
    assert_eq!(
        fingerprints,
        [
            "df4ac23e4f2bdc58",
            "dc72969c813d61ca",
            "9d3c832365640113",
            "057a2c24a33762b2",
            "1ae80780bf1e28b2",
            "9bdc134cf181c098"
        ]
    );
    let public: PublicIdentity<Quick> = keyfile::load(fixture("fsxy.pub")).unwrap();
    assert_eq!(keyfile::fingerprint(&public), *public.fingerprint());
}

/// The framing is Bouncy Castle 1.87's.
#[test]
fn frodokem_has_the_iso_identifiers() {
    fn check<K: CcaKem>(last_arc: u8) {
        let key = SecretKey::<K>::generate(&mut rng(1));
        let algorithm = format!("300a060828818c71020207{last_arc:02x}");
        let [public, secret] = match K::NAME.contains("976") {
            true => ["30823d21*03823d1100", "30827a57020100*04827a4404827a40"],
            false => ["30825421*0382541100", "3082a867020100*0482a8540482a850"],
        };
        let public_key = key.public_key();
        for (file, start, raw) in [
            (KeyFile::from_key(public_key), public, public_key.as_bytes()),
            (KeyFile::from_key(&key), secret, key.as_bytes()),
        ] {
            let expected = [&unhex(&start.replace('*', &algorithm)), raw].concat();
            assert!(*file.to_der() == expected, "{file:?}");
            let read = KeyFile::parse(&expected).unwrap();
            assert_eq!((read.scheme(), read.kind()), (K::NAME, file.kind()));
        }
    }
    check::<FrodoKem976Shake>(1);
    check::<FrodoKem1344Shake>(2);
    check::<EFrodoKem976Shake>(3);
    check::<EFrodoKem1344Shake>(4);
    check::<FrodoKem976Aes>(5);
    check::<FrodoKem1344Aes>(6);
    check::<EFrodoKem976Aes>(7);
    check::<EFrodoKem1344Aes>(8);
}

#[test]
fn our_own_format_is_as_documented() {
    let public: PublicIdentity<Quick> = keyfile::load(fixture("fsxy.pub")).unwrap();
    let start = b"\x30\x82\x07\x6b\x0c\x06latkex\x02\x01\x01\x02\x01\x02\x0c\x17FSXY-X25519-NewHope1024\x04\x82\x07\x40";
    let mut der = der("fsxy.pub");
    assert!(der == [start, public.as_bytes()].concat());
    // A later version may have any fields.
    (der[14], der[15]) = (2, 4);
    assert_eq!(refusal(der), Error::UnknownVersion(2));
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn strongswans_keys_load_bare_or_in_pem() {
    let vectors = vector_file("bliss/bliss-b-i.json");
    for (field, kind) in [
        ("private_key_der", Kind::SigningKey),
        ("public_key_der", Kind::VerifyingKey),
    ] {
        let rest = vectors.split_once(field).unwrap().1;
        let der = unhex(rest.split('"').nth(2).unwrap());
        let pem = KeyFile::parse(&der).unwrap().to_pem();
        let file = KeyFile::parse(pem.as_bytes()).unwrap();
        assert_eq!((file.scheme(), file.kind()), ("BLISS-B-I", kind));
        assert_eq!(*file.to_der(), der);
        assert_eq!(
            file.to_key::<SigningKey<BlissBI>>().is_ok(),
            kind.is_secret()
        );
    }
}

#[test]
fn untidy_pem_loads_as_clean_pem_does() {
    for name in ["iso.key", "peikert.key", "fsxy.pub", "bliss.key"] {
        let clean = text(name);
        let lines: Vec<_> = clean.lines().collect();
        let [begin, body @ .., end] = &lines[..] else {
            unreachable!()
        };
        for untidy in [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace('\n', "\n\n"),
            clean.replace('\n', " \n\t"),
            clean.trim_end().into(),
            format!("\u{FEFF}{clean}"),
            format!("0 is the key of the café\n\n{clean}\nand this follows it"),
            format!("{begin}\n{}\n{end}", body.concat()),
            format!("{begin}{}{end}", body.concat()),
            clean.replace('\n', " "),
            format!("It starts with -----BEGIN, as all do.\n{clean}"),
            clean.replace('\n', "\x0b\x0c"),
        ] {
            assert!(*KeyFile::parse(untidy.as_bytes()).unwrap().to_pem() == clean);
        }
    }
}

/// OpenSSL wrote these files.
#[test]
fn other_files_are_named_by_their_label_or_identifier() {
    let no_key = "is no public or secret key";
    for (name, causes) in [
        ("certificate", ["labelled \"CERTIFICATE\"", no_key]),
        ("rsa", ["labelled \"RSA PRIVATE KEY\"", no_key]),
        ("encrypted", ["encrypted with a password"; 2]),
        ("x25519", ["X25519 (1.3.101.110)"; 2]),
    ] {
        let pem = text(&format!("foreign/{name}.pem"));
        let (_, der) = pem_rfc7468::decode_vec(pem.as_bytes()).unwrap();
        for (error, cause) in [refusal(pem), refusal(der)].iter().zip(causes) {
            assert!(error.to_string().contains(cause), "{error} lacks {cause:?}");
        }
    }
}

/// OpenSSL wrote these files. By default it stores both the seed and the expanded key.
#[test]
fn ml_dsa_keys_are_openssls() {
    let public = text("foreign/ml-dsa.pub");
    for name in ["foreign/ml-dsa.key", "foreign/ml-dsa-seed.key"] {
        let key: latkex_ml_dsa::SigningKey = keyfile::load(fixture(name)).unwrap();
        assert_eq!(
            *KeyFile::from_key(&key).to_pem(),
            text("foreign/ml-dsa-seed.key")
        );
        assert_eq!(*KeyFile::from_key(key.as_ref()).to_pem(), public);
    }
    assert!(
        refusal(text("foreign/ml-dsa-expanded.key"))
            .to_string()
            .contains("with its seed")
    );
    let mut both = pem_rfc7468::decode_vec(text("foreign/ml-dsa.key").as_bytes())
        .unwrap()
        .1;
    *both.last_mut().unwrap() ^= 1;
    assert!(
        refusal(both)
            .to_string()
            .contains("does not belong to its seed")
    );
}

#[test]
fn ml_kem_keys_are_openssls_and_open_its_ciphertext() {
    let ciphertext = std::fs::read(fixture("foreign/ml-kem.ciphertext")).unwrap();
    for name in ["foreign/ml-kem.key", "foreign/ml-kem-seed.key"] {
        let key: latkex_ake::SecretKey<latkex_ake::MlKem1024> =
            keyfile::load(fixture(name)).unwrap();
        assert_eq!(
            *KeyFile::from_key(&key).to_pem(),
            text("foreign/ml-kem-seed.key")
        );
        assert_eq!(
            *KeyFile::from_key(key.public_key()).to_pem(),
            text("foreign/ml-kem.pub")
        );
        let shared = hex::encode(key.decapsulate(&ciphertext).unwrap().as_bytes());
        assert_eq!(
            shared,
            "436a777badf1a3302cda62f260a34f2f71e9d78e6dd62e4eac1dee64fa21c882"
        );
    }
    assert!(
        refusal(text("foreign/ml-kem-expanded.key"))
            .to_string()
            .contains("with its seed")
    );
    let mut both = pem_rfc7468::decode_vec(text("foreign/ml-kem.key").as_bytes())
        .unwrap()
        .1;
    *both.last_mut().unwrap() ^= 1;
    assert!(
        refusal(both)
            .to_string()
            .contains("does not belong to its seed")
    );
}

#[test]
fn an_ml_dsa_key_without_its_tag_is_read_like_one_with_it() {
    use pkcs8::der::asn1::{BitStringRef, OctetStringRef};
    use pkcs8::der::{Decode, Encode};
    let tagged = der("foreign/ml-dsa-seed.key");
    let holding = |key: &[u8], public: Option<&[u8]>| {
        let mut info = pkcs8::PrivateKeyInfoRef::from_der(&tagged).unwrap();
        info.private_key = OctetStringRef::new(key).unwrap();
        info.public_key = public.map(|bytes| BitStringRef::from_bytes(bytes).unwrap());
        info.to_der().unwrap()
    };
    let seed = &tagged[tagged.len() - 32..];
    let key = latkex_ml_dsa::SigningKey::from_seed(seed).unwrap();
    let public = key.as_ref().as_bytes();

    for public in [None, Some(public)] {
        let file = KeyFile::parse(&holding(seed, public)).unwrap();
        assert_eq!(*file.to_der(), tagged);
    }
    // A seed may look like the start of a tagged form.
    for tag in [0x04, 0x30, 0x80] {
        let seed = [&[tag, 30], &seed[2..]].concat();
        let file = KeyFile::parse(&holding(&seed, None)).unwrap();
        assert!(file.to_der().ends_with(&seed));
    }

    assert_eq!(
        refusal(holding(&key.to_expanded(), None)).to_string(),
        refusal(text("foreign/ml-dsa-expanded.key")).to_string()
    );
    refusal(holding(&[7; 32], Some(public)));
    refusal(holding(&[7; 31], None));
    refusal(holding(&[7; 33], None));
}

#[test]
fn an_unknown_identifier_is_quoted() {
    // Botan's for FrodoKEM-976-AES, and a key of no bytes.
    let der = unhex("3012300d060b2b0601040181c52a010f02030100");
    assert_eq!(
        refusal(der).to_string(),
        "the file holds a key of the algorithm 1.3.6.1.4.1.25258.1.15.2, which latkex does not read"
    );
}

#[test]
fn a_second_public_half_must_be_the_keys_own() {
    use pkcs8::der::{Decode, Encode, asn1::BitStringRef};
    let secret = der("iso.key");
    let with_public = |public: &PublicKey<FrodoKem976Aes>| {
        let mut info = pkcs8::PrivateKeyInfoRef::from_der(&secret).unwrap();
        info.public_key = Some(BitStringRef::from_bytes(public.as_bytes()).unwrap());
        info.to_der().unwrap()
    };
    let own = with_public(&keyfile::load(fixture("iso.pub")).unwrap());
    assert!(*KeyFile::parse(&own).unwrap().to_der() == secret);
    let other = with_public(SecretKey::generate(&mut rng(1)).public_key());
    assert!(refusal(other).to_string().contains("does not belong"));
}

#[test]
fn a_file_cut_anywhere_says_so() {
    for name in ["peikert.key", "bliss.pub"] {
        let (pem, der) = (text(name), der(name));
        for length in "-----BEGIN".len()..pem.len() - 1 {
            assert_eq!(refusal(&pem[..length]), Error::Cut, "{length}");
        }
        for length in 1..der.len() {
            assert_eq!(refusal(&der[..length]), Error::Cut, "{length}");
        }
    }
}

#[test]
fn each_fault_is_named() {
    let pem = text("kem.pub");
    let mut other_algorithm = der("iso.pub");
    other_algorithm[15] = 9;
    let utf16 = [0xFEFF].into_iter().chain(pem.encode_utf16());
    for (contents, cause) in [
        (Vec::new(), "is empty"),
        (" \r\n".into(), "is empty"),
        ("ssh-ed25519 AAAA".into(), "neither PEM"),
        (vec![b'\n'; (1 << 20) + 1], "larger than 1 MiB"),
        (format!("{}\"", pem.trim_end()).into(), "other text after"),
        (pem.repeat(2).into(), "several PEM blocks"),
        (format!("# {}", pem.replace('\n', " ")).into(), "other text"),
        (
            pem.replace('\n', r"\n").into(),
            "in place of its line breaks",
        ),
        (
            pem.replace('\n', " ").repeat(2).into(),
            "several PEM blocks",
        ),
        (pem.replacen("\nM", "\n!", 1).into(), "Base64 is damaged"),
        (pem.replace("END LATKEX", "END").into(), "do not match"),
        (
            pem.replace("LATKEX PUBLIC KEY", "CERTIFICATE").into(),
            "\"CERTIFICATE\"",
        ),
        (
            pem.replace("LATKEX PUBLIC", "ENCRYPTED PRIVATE").into(),
            "password",
        ),
        (
            pem.replacen('\n', "\nProc-Type: 4,ENCRYPTED\n", 1).into(),
            "password",
        ),
        (utf16.flat_map(u16::to_le_bytes).collect(), "UTF-16"),
        ([der("kem.pub"), vec![b'\n']].concat(), "bytes follow"),
        (other_algorithm, "1.0.18033.2.2.7.9"),
    ] {
        let message = refusal(contents).to_string();
        assert!(message.contains(cause), "{message:?} lacks {cause:?}");
    }
}

#[test]
fn a_key_loads_as_nothing_else() {
    fn message<K: Key>(name: &str) -> String {
        let error = keyfile::load::<K>(fixture(name)).err().unwrap();
        assert!(error.to_string().contains(name));
        assert_eq!(error.kind(), ErrorKind::InvalidData);
        Error::of(&error).unwrap().to_string()
    }
    assert_eq!(
        message::<SecretKey<FrodoKem976Aes>>("iso.pub"),
        "expected a secret KEM key of FrodoKEM-976-AES, got a public KEM key of FrodoKEM-976-AES"
    );
    assert_eq!(
        message::<PublicKey<EFrodoKem976Aes>>("iso.pub"),
        "expected a public KEM key of eFrodoKEM-976-AES, got a public KEM key of FrodoKEM-976-AES"
    );
    // This identity's bytes are a valid key of this KEM.
    assert_eq!(
        message::<SecretKey<X25519Hybrid<NewHope1024Cca>>>("fsxy.key"),
        "expected a secret KEM key of X25519-NewHope1024-CCA, \
         got a secret identity of FSXY-X25519-NewHope1024"
    );
}

#[test]
fn a_ciphertext_of_the_other_frodokem_gets_a_hint() {
    let key: SecretKey<FrodoKem976Aes> = keyfile::load(fixture("iso.key")).unwrap();
    assert_eq!(
        Error::from(key.decapsulate(&[0; 15744]).unwrap_err()).to_string(),
        "FrodoKEM-976-AES ciphertext must be 15792 bytes, got 15744 (older libraries call \
         eFrodoKEM \"FrodoKEM\", and the two differ in this length)"
    );
}

#[test]
fn saving_keeps_secrets_private_and_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("key");
    let [first, second] = [1, 2].map(|seed| Identity::<Quick>::generate(&mut rng(seed)));
    keyfile::save(&path, &first).unwrap();
    let error = keyfile::save(&path, &second).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::AlreadyExists);
    let kept: Identity<Quick> = keyfile::load(&path).unwrap();
    assert_eq!(kept.as_bytes(), first.as_bytes());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

    #[cfg(unix)]
    {
        use std::os::unix::fs::{PermissionsExt, symlink};
        assert_eq!(
            fs::metadata(&path).unwrap().permissions().mode() & 0o777,
            0o600
        );
        let [link, target] = ["link", "target"].map(|name| folder.path().join(name));
        symlink(&target, &link).unwrap();
        assert!(keyfile::save(link, &first).is_err() && !target.exists());
        let endless = KeyFile::read("/dev/zero").unwrap_err();
        assert_eq!(Error::of(&endless), Some(&Error::TooLarge));
    }
}

proptest! {
    #![proptest_config(latkex_testkit::cases(300))]

    #[test]
    fn space_anywhere_in_the_base64_changes_nothing(
        gaps in prop::collection::vec((0..100usize, prop::sample::select(&[" ", "\t", "\r\n", "\n"])), 0..30),
    ) {
        let clean = text("peikert.key");
        let (mut untidy, start) = (clean.clone(), clean.find('\n').unwrap());
        for (place, gap) in gaps {
            untidy.insert_str(start + place, gap);
        }
        prop_assert!(*KeyFile::parse(untidy.as_bytes()).unwrap().to_pem() == clean);
    }

    #[test]
    fn altered_der_is_refused_or_read_exactly(
        name in prop::sample::select(&["iso.pub", "iso.key", "peikert.key", "bliss.key"]),
        place in 0..60usize,
        byte: u8,
    ) {
        let mut der = der(name);
        der[place] = byte;
        if let Ok(file) = KeyFile::parse(&der) {
            prop_assert!(*file.to_der() == der);
        }
    }
}
