//! Output of the NewHope authors' software and of Bouncy Castle, on every backend.

use latkex_core::hazmat;
use latkex_ring_lwe::*;
use latkex_testkit::{Replay, assert_on_each_backend, unhex, vector_file};
use serde_json::Value;
use sha2::{Digest, Sha256};

fn records(file: &str, count: usize) -> Vec<Value> {
    let records: Vec<Value> =
        serde_json::from_str(&vector_file(&format!("newhope/{file}"))).unwrap();
    assert_eq!(records.len(), count);
    records
}

fn bytes(field: &Value) -> Vec<u8> {
    unhex(field.as_str().unwrap())
}

/// Both messages and the key, from Alice's draws and Bob's.
fn exchange<K: Kem>(draws: &[Vec<u8>]) -> [Vec<u8>; 3] {
    let mut rng = Replay::new(draws);
    let (secret, public) = EphemeralSecret::<K>::generate(&mut rng);
    let received = PublicKey::<K>::from_bytes(public.as_bytes()).unwrap();
    let (reply, key) = received.encapsulate(&mut rng);
    assert_eq!(secret.decapsulate(&reply).unwrap(), key);
    [public.as_bytes().to_vec(), reply, key.as_bytes().to_vec()]
}

fn finish<K: Kem>(secret: &[u8], reply: &[u8]) -> Vec<u8> {
    let secret = hazmat::import_secret::<K>(secret).unwrap();
    secret.decapsulate(reply).unwrap().as_bytes().to_vec()
}

/// `digest` is SHA-256 of both messages and the key.
fn check_pinned<K: Kem>(draws: [&str; 3], digest: &str) {
    assert_on_each_backend(unhex(digest), || {
        Sha256::digest(exchange::<K>(&draws.map(unhex)).concat()).to_vec()
    });
}

/// In both transcripts, HelpRec's random bits change the reply.
#[test]
fn the_papers_exchanges_match_the_authors_software() {
    check_pinned::<NewHope2015>(
        [
            "369dc85e513416095975be545b988035b0d960dae5f7b034dfbb1451de7c4f34",
            "6db2d77c1b840f6438a34b87068ca4a0653fa5e32547794c4ef7fd52b350dc02",
            "c32b22385f18c631eb712b0171ed53db29b0b352d069b1c94fdc98b43612080f",
        ],
        "27aa53264f1b8179ea5de0e056d8f20312833aa0e6d6d2c4c8be8c325a5f3c7e",
    );
    check_pinned::<NewHopeUsenix>(
        [
            "9417dbbb4f74b3a1b74905f12a8dd21ed5f5bab79cfc18e6382c5956048f68d7",
            "dcc36adb6aff870938a2b14fd2b430e972adfde767ee0f9d9300ef2599d200c1",
            "19c66129951a93d84e13723db3e80f5ba7e2603d5189f7dc0713373297977063",
        ],
        "061a60af58586ad7ac81b151c6bc7c926d03ea0510f622ea98ac697df357f738",
    );
}

#[test]
fn jarjar_matches_a_separate_model() {
    check_pinned::<research::JarJar>(
        [
            "18dd8832401efefd3173ec87716917ee68d4c4a34ef3a67046e82f9750ddd37a",
            "d4dcf5afc79662bfa7f327bc5cb0ac8271ac763fbc017127e19c2dc70adcba90",
            "c1d3d47637ce11c7048a7b4fc330839135f6bcdc940c60a79e19f19c6dd057d4",
        ],
        "8c340e5545b0a7ea5ebd6755b1c8aaf3aefed90da3f78a25307c08c8c1c6a0a2",
    );
}

fn check_transcripts<K: Kem>(file: &str, count: usize) {
    for record in records(file, count) {
        let draws = ["alice_draw_1", "alice_draw_2", "bob_draw"].map(|name| bytes(&record[name]));
        let expected = ["msg_a", "msg_b", "key"].map(|name| bytes(&record[name]));
        assert_on_each_backend(expected, || exchange::<K>(&draws));
    }
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn transcripts_of_december_2015() {
    check_transcripts::<NewHope2015>("2015-december.json", 5);
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn transcripts_of_usenix_2016() {
    check_transcripts::<NewHopeUsenix>("usenix.json", 5);
}

/// JarJar's authors published no software. These come from a separate model of the same choices.
#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn transcripts_of_jarjar() {
    check_transcripts::<research::JarJar>("jarjar-unofficial.json", 3);
}

/// Bouncy Castle samples otherwise, so only Alice's finish can be compared.
#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn bouncy_castles_replies_give_its_keys() {
    for record in records("bouncycastle.json", 3) {
        PublicKey::<NewHopeUsenix>::from_bytes(&bytes(&record["msg_a"])).unwrap();
        assert_on_each_backend(bytes(&record["key"]), || {
            finish::<NewHopeUsenix>(&bytes(&record["s_hat"]), &bytes(&record["msg_b"]))
        });
    }
}

fn check_nist<K: Kem>(record: &Value) {
    assert_eq!(record["name"], format!("{}KEM", K::NAME));
    let entry = &record["entry0"];
    let mut draws: Vec<_> = entry["keygen_draws"]
        .as_array()
        .unwrap()
        .iter()
        .map(bytes)
        .collect();
    assert_on_each_backend(bytes(&entry["sk"]), || {
        hazmat::export_secret(&EphemeralSecret::<K>::generate(&mut Replay::new(&draws[..])).0)
            .to_vec()
    });
    draws.push(bytes(&entry["encaps_draw"]));
    assert_on_each_backend(["pk", "ct", "ss"].map(|name| bytes(&entry[name])), || {
        exchange::<K>(&draws)
    });

    let alterations = record["entry0_altered_ct"].as_array().unwrap();
    assert!(alterations.len() >= 3);
    for altered in alterations {
        let mut ciphertext = bytes(&entry["ct"]);
        for change in altered["xor"].as_array().unwrap() {
            ciphertext[change["offset"].as_u64().unwrap() as usize] ^= bytes(&change["mask"])[0];
        }
        assert_on_each_backend(bytes(&altered["ss"]), || {
            finish::<K>(&bytes(&entry["sk"]), &ciphertext)
        });
    }
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn first_entries_and_altered_ciphertexts_of_nist_version_1_1() {
    let records = records("nist-v1.1.json", 4);
    check_nist::<NewHope512Cpa>(&records[0]);
    check_nist::<NewHope1024Cpa>(&records[1]);
    check_nist::<NewHope512Cca>(&records[2]);
    check_nist::<NewHope1024Cca>(&records[3]);
}
