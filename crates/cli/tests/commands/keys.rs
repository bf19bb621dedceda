//! `keygen`, `encaps`, `decaps`, `sign` and `verify`.

use std::fs;
use std::path::PathBuf;

use latkex_ake::keyfile::KeyFile;
use latkex_testkit::{unhex, vector_file};
use tempfile::TempDir;

use super::*;

/// A new folder, in which commands run.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = command(arguments);
        command.current_dir(&self.0);
        command
    }

    /// A script that finds the program as `latkex`.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Command {
        let program = PathBuf::from(env!("CARGO_BIN_EXE_latkex"));
        let search = format!("{}:{}", program.parent().unwrap().display(), env!("PATH"));
        let mut shell = piped("sh");
        shell
            .args(["-c", script])
            .env("PATH", search)
            .current_dir(&self.0);
        shell
    }

    pub fn spawn(&self, arguments: &str) -> Child {
        self.command(arguments).spawn().unwrap()
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> Ended {
        let ended = end(self.spawn(arguments), "");
        assert_eq!(ended.status, 0, "{arguments}: {}", ended.err);
        ended
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, cause: &str) {
        assert_ended(end(self.spawn(arguments), ""), 1, cause);
    }

    /// Makes `party`.key and `party`.pub.
    pub fn keygen(&self, name: &str, party: &str) -> Ended {
        self.run(&format!(
            "keygen {name} --secret {party}.key --public {party}.pub"
        ))
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn der(&self, name: &str) -> Vec<u8> {
        KeyFile::parse(&self.read(name)).unwrap().to_der().to_vec()
    }

    pub fn count(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }
}

/// The entries of `list` of this kind, with their names.
pub fn all(kind: &str) -> Vec<(String, Value)> {
    let entries = listed().into_iter().filter(|entry| entry["kind"] == kind);
    let named = entries.map(|entry| (entry["name"].as_str().unwrap().into(), entry));
    let named: Vec<_> = named.collect();
    assert!(named.len() >= 8, "{kind}");
    named
}

fn bliss_sets() -> impl Iterator<Item = String> {
    let names = all("signature").into_iter().map(|(name, _)| name);
    names.filter(|name| name.starts_with("BLISS"))
}

#[test]
fn ml_dsa_signs_in_a_context_and_takes_openssls_files() {
    let folder = Folder::new();
    folder.write(
        "key",
        include_bytes!("../../../ake/tests/keys/foreign/ml-dsa.key"),
    );
    folder.write(
        "theirs",
        include_bytes!("../../../ake/tests/keys/foreign/ml-dsa.sig"),
    );
    folder.write("message", "text");
    folder.write("public", folder.run("pubkey key").out);
    assert!(folder.read("public") == include_bytes!("../../../ake/tests/keys/foreign/ml-dsa.pub"));
    folder.run("sign --secret key --signature ours --context invoices message");
    for signature in ["ours", "theirs"] {
        let verify = format!("verify --public public --signature {signature} message");
        assert_eq!(folder.run(&format!("{verify} --context invoices")).err, "");
        folder.refuses(&verify, "does not fit");
    }
    let sign = "sign --signature new message --context";
    folder.refuses(
        &format!("{sign} {} --secret key", "x".repeat(256)),
        "at most 255 bytes",
    );
    folder.keygen("BLISS-B-I", "bliss");
    folder.refuses(
        &format!("{sign} x --secret bliss.key"),
        "BLISS has no contexts",
    );
}

#[test]
fn every_reusable_kem_carries_a_secret_and_no_other_has_files() {
    for (name, entry) in all("kem") {
        let folder = Folder::new();
        if entry["key_use"] == "once" {
            folder.refuses(
                &format!("keygen {name} --secret a --public b"),
                "would leak",
            );
            assert_eq!(folder.count(), 0);
            continue;
        }
        let made = folder.keygen(&name, "a");
        assert_eq!(unhex(made.out.trim()).len(), 32);
        assert_eq!(
            made.err.contains("fewer than 256"),
            name.contains("eFrodoKEM")
        );
        let sent = folder.run("encaps --public a.pub --ciphertext c");
        assert_eq!(entry["shared_secret"], unhex(sent.out.trim()).len());
        assert_eq!(entry["ciphertext"], folder.read("c").len());
        assert_eq!(
            folder.run("decaps --secret a.key --ciphertext c").out,
            sent.out
        );
        assert_eq!(sent.err.contains("below 128"), name == "NewHope512-CCA");
        assert_eq!(sent.err.contains("research"), name.ends_with("-FO"));
    }
}

#[test]
fn raw_keys_need_their_scheme_and_another_sets_are_named() {
    let folder = Folder::new();
    let answers = run("kat eFrodoKEM-640-AES --count 1");
    let field = |name| {
        let start = format!("{name} = ");
        unhex(
            answers
                .lines()
                .find_map(|line| line.strip_prefix(&start))
                .unwrap(),
        )
    };
    for name in ["pk", "sk", "ct"] {
        folder.write(name, field(name));
    }
    let decaps = |scheme| format!("decaps --secret sk --ciphertext ct --scheme {scheme}");
    assert_eq!(
        unhex(folder.run(&decaps("efrodokem-640-aes")).out.trim()),
        field("ss")
    );
    folder.refuses(
        &decaps("FrodoKEM-640-AES"),
        "older libraries call eFrodoKEM",
    );
    folder.refuses(
        &decaps("FrodoKEM-976-AES"),
        "must be 31296 bytes, got 19888",
    );
    folder.refuses(
        &decaps("eFrodoKEM-640-SHAKE"),
        "does not fit its own public key",
    );
    folder.refuses("decaps --secret sk --ciphertext ct", "needs --scheme");

    let sent = folder.run("encaps --public pk --ciphertext c --scheme FrodoKEM-640-AES");
    let received = folder.run("decaps --secret sk --ciphertext c --scheme FrodoKEM-640-AES");
    assert_eq!(sent.out, received.out);
}

#[test]
fn a_wrong_file_is_named_and_an_identity_never_decapsulates() {
    let folder = Folder::new();
    folder.keygen("X25519-NewHope1024-CCA", "kem");
    folder.keygen("FSXY-X25519-NewHope1024", "identity");
    folder.run("encaps --public kem.pub --ciphertext c");
    folder.write("empty", "");
    folder.write("cut", &folder.read("kem.key")[..500]);
    folder.write("large", vec![0; (1 << 20) + 1]);
    for (secret, cause) in [
        (
            "kem.pub",
            "kem.pub: expected a secret KEM key, got a public KEM key",
        ),
        ("identity.key", "got a secret identity"),
        (
            "identity.key --scheme X25519-NewHope1024-CCA",
            "got a secret identity",
        ),
        (
            "kem.key --scheme NewHope1024-CCA",
            "got a secret KEM key of X25519-NewHope1024-CCA",
        ),
        ("empty", "empty: the file is empty"),
        ("cut", "cut: the file is cut short"),
        ("large", "larger than 1 MiB"),
        ("missing", "cannot read missing"),
    ] {
        folder.refuses(&format!("decaps --ciphertext c --secret {secret}"), cause);
    }
    folder.refuses(
        "encaps --public identity.pub --ciphertext d",
        "got a public identity",
    );
}

#[test]
fn nothing_is_overwritten_or_left_half_made() {
    let folder = Folder::new();
    folder.keygen("NewHope1024-CCA", "a");
    folder.keygen("BLISS-B-I", "b");
    let contents = || ["a.key", "a.pub"].map(|name| folder.read(name));
    let before = contents();
    for (arguments, cause) in [
        (
            "keygen BLISS-B-I --secret a.key --public new",
            "a.key exists",
        ),
        (
            "keygen BLISS-B-I --secret new --public a.pub",
            "a.pub exists",
        ),
        (
            "keygen BLISS-B-I --secret new --public new",
            "the same file",
        ),
        (
            "keygen BLISS-B-I --secret new --public no/new",
            "cannot create no/new",
        ),
        ("encaps --public a.pub --ciphertext a.key", "a.key exists"),
        (
            "sign --secret b.key --signature a.key a.pub",
            "a.key exists",
        ),
    ] {
        folder.refuses(arguments, cause);
        assert!(contents() == before && folder.count() == 4, "{arguments}");
    }
}

#[test]
fn every_bliss_set_signs_with_keys_in_any_form() {
    for name in bliss_sets() {
        let folder = Folder::new();
        assert!(folder.keygen(&name, "a").err.contains("below 128"));
        let public = folder.der("a.pub");
        folder.write("public.raw", &public[37..]);
        folder.write("public.der", public);
        folder.write("secret.der", folder.der("a.key"));
        let mut message = vec![7; 200_000];
        folder.write("message", &message);
        message[199_999] = 8;
        folder.write("other", message);

        folder.run("sign --secret a.key --signature one message");
        folder.run("sign --secret secret.der --signature two message");
        assert_ne!(folder.read("one"), folder.read("two"));
        for arguments in [
            "a.pub --signature two",
            "public.der --signature one",
            &format!("public.raw --signature one --scheme {name}"),
        ] {
            let ended = folder.run(&format!("verify --public {arguments} message"));
            assert!(ended.out.contains("is valid") && ended.err.contains("below 128"));
        }
        folder.refuses(
            "verify --public a.pub --signature one other",
            "does not fit",
        );
        folder.refuses(
            "sign --secret a.pub --signature new message",
            "got a public",
        );
    }
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn strongswans_keys_and_signatures_work() {
    for name in bliss_sets() {
        let vectors = vector_file(&format!("bliss/{}.json", name.to_lowercase()));
        let vectors: Value = serde_json::from_str(&vectors).unwrap();
        let folder = Folder::new();
        for (file, value) in [
            ("secret", &vectors["private_key_der"]),
            ("public", &vectors["public_key_der"]),
            ("message", &vectors["signatures"][0]["message"]),
            ("theirs", &vectors["signatures"][0]["signature"]),
        ] {
            folder.write(file, unhex(value.as_str().unwrap()));
        }
        folder.run("verify --public public --signature theirs message");
        folder.run("sign --secret secret --signature ours message");
        folder.run("verify --public public --signature ours message");
    }
}
