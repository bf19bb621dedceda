//! `pubkey`, `inspect`, `completions`, and the names that the program takes.

use super::keys::{Folder, all};
use super::*;

/// Every listed name with stored keys, and the X25519 hybrid of each such KEM that is no hybrid.
fn keyed_names() -> Vec<String> {
    let kems = all("kem").into_iter();
    let kems =
        kems.filter(|(name, entry)| entry["key_use"] != "once" && !name.starts_with("X25519"));
    let kems = kems.flat_map(|(name, _)| {
        let hybrid = (!name.starts_with("P384-")).then(|| format!("X25519-{name}"));
        hybrid.into_iter().chain([name])
    });
    let others = [all("signature"), all("suite")].concat();
    kems.chain(others.into_iter().map(|(name, _)| name))
        .collect()
}

#[test]
fn every_secret_file_gives_its_public_file_and_both_describe_one_key() {
    for name in keyed_names() {
        let folder = Folder::new();
        let fingerprint = folder.keygen(&name, "a").out;
        assert!(
            folder.run("pubkey a.key").out.as_bytes() == folder.read("a.pub"),
            "{name}"
        );
        for (file, half) in [("a.key", "secret"), ("a.pub", "public")] {
            let described: Value =
                serde_json::from_str(&folder.run(&format!("inspect {file} --json")).out).unwrap();
            assert_eq!(described["scheme"], name);
            assert_eq!(described["fingerprint"], fingerprint.trim());
            assert_eq!(described["secret"], half == "secret");
            assert!(described["kind"].as_str().unwrap().starts_with(half));
            assert!(described["security"]["quantum"].is_u64());
        }
    }
}

#[test]
fn a_hybrid_that_the_library_saved_opens() {
    use latkex_ake::{SecretKey, X25519Hybrid, keyfile};
    let folder = Folder::new();
    let key =
        SecretKey::<X25519Hybrid<latkex_lwe_frodo::FrodoKem976Shake>>::generate(&mut rand::rng());
    keyfile::save(folder.path("a.key"), &key).unwrap();
    let (ciphertext, sent) = key.public_key().encapsulate(&mut rand::rng());
    folder.write("c", ciphertext);
    let received = folder.run("decaps --secret a.key --ciphertext c").out;
    assert_eq!(received.trim(), hex::encode(sent.as_bytes()));
}

#[test]
fn keygen_takes_the_default_suite_and_inspect_shows_no_more_than_this() {
    let folder = Folder::new();
    let fingerprint = folder.keygen("", "a").out;
    let expected = format!(
        "scheme       FSXY-X25519-FrodoKEM-976-AES\nkind         secret identity\n\
         security     205 classical bits, 186 quantum bits\nfingerprint  {fingerprint}"
    );
    let ended = folder.run("inspect a.key");
    assert_eq!((ended.out, &ended.err[..]), (expected, ""));
    folder.refuses(
        "pubkey a.pub",
        "expected a secret key, got a public identity",
    );
}

#[test]
fn a_mistyped_name_gets_a_suggestion_if_one_is_near() {
    for (arguments, advice) in [
        (
            "keygen FrodoKem976Aes --secret a --public b",
            "mean FrodoKEM-976-AES?",
        ),
        (
            "keygen FSXY-X25519-Frodo-976 --secret a --public b",
            "mean FSXY-X25519-FrodoKEM-976-AES?",
        ),
        ("kat FrodoKEM-967-SHAKE", "mean FrodoKEM-976-SHAKE?"),
        (
            "demo --suite fsxy-newhope1024",
            "mean FSXY-X25519-NewHope1024?",
        ),
        ("estimate newhope-usnix", "mean NewHope-USENIX?"),
        ("speed blis-b-iv", "mean BLISS-B-IV?"),
        (
            "keygen Kyber --secret a --public b",
            "`latkex list` shows them",
        ),
    ] {
        assert_fails(arguments, "", 2, advice);
    }
}

#[test]
#[cfg(unix)]
fn bash_completes_a_command_from_the_script() {
    let folder = Folder::new();
    folder.write("script", run("completions bash"));
    let typing = "source ./script; COMP_WORDS=(latkex insp); COMP_CWORD=1; _latkex latkex insp latkex; echo ${COMPREPLY[@]}";
    let bash = folder
        .shell(&format!("bash -c '{typing}'"))
        .spawn()
        .unwrap();
    assert_eq!(end(bash, "").out, "inspect\n");
}

/// RFC 5280's layout around `key`, with every other field empty.
fn certificate(key: &[u8], has_version: bool) -> Vec<u8> {
    let sequence =
        |inside: &[u8]| [&[0x30, 0x82], &(inside.len() as u16).to_be_bytes(), inside].concat();
    let version: &[u8] = if has_version {
        b"\xA0\x03\x02\x01\x02"
    } else {
        b""
    };
    let signed = sequence(&[version, b"\x02\x01\x07\x30\0\x30\0\x30\0\x30\0", key].concat());
    sequence(&[&signed[..], b"\x30\0\x03\x01\0"].concat())
}

#[test]
fn pubkey_alone_takes_the_key_out_of_a_certificate() {
    let folder = Folder::new();
    folder.keygen("FrodoKEM-976-AES", "kem");
    let public = folder.read("kem.pub");
    let key = latkex_ake::keyfile::KeyFile::parse(&public)
        .unwrap()
        .to_der();
    let der = certificate(&key, true);
    let pem =
        pem_rfc7468::encode_string("CERTIFICATE", pem_rfc7468::LineEnding::CRLF, &der).unwrap();
    for contents in [
        der.clone(),
        certificate(&key, false),
        format!("subject=CN=kem\r\n\r\n{pem}").into(),
    ] {
        folder.write("certificate", contents);
        let ended = folder.run("pubkey certificate");
        assert!(ended.out.as_bytes() == public && ended.err.contains("checks no chain"));
        folder.refuses(
            "encaps --public certificate --ciphertext c",
            "`latkex pubkey` takes its key out",
        );
    }
    let foreign = include_bytes!("../../../ake/tests/keys/foreign/certificate.pem");
    for (contents, cause) in [
        (&foreign[..], "a key of the algorithm"),
        (&der[..der.len() - 1], "cut short"),
        (pem.repeat(2).as_bytes(), "several PEM blocks"),
        (
            &certificate(&[&[0x31], &key[1..]].concat(), true),
            "damaged",
        ),
    ] {
        folder.write("certificate", contents);
        folder.refuses("pubkey certificate", cause);
    }
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn bouncy_castles_certificate_has_the_key_of_its_secret_file() {
    let folder = Folder::new();
    let [certified, derived] = ["ee", "priv"].map(|name| {
        folder.write(
            name,
            latkex_testkit::vector_bytes(&format!("certificates/frodokem-976-aes-{name}.der")),
        );
        folder.run(&format!("pubkey {name}")).out
    });
    assert!(certified == derived && certified.len() > 20_000);
}
