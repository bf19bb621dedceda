//! `latkex list`.

use std::io::Write;
use std::ops::RangeInclusive;

use anyhow::Result;
use latkex_ake::PublicIdentity;
use latkex_ake::catalogue::{Family, KeyUse, Listing, Standing, list};
use serde_json::{Value, json};

use crate::security::{self, security};

/// An entry's public key, and then its own figures in both forms.
struct Row {
    public_key_size: usize,
    text: String,
    json: Value,
}

type Table = Vec<(Listing, Row)>;

/// Each kind of entry, the headings of its own figures, and its rows.
fn tables() -> [(&'static str, &'static str, Table); 3] {
    let kems = list!([usize; 3]; kem<K> => [K::PUBLIC_KEY_SIZE, K::CIPHERTEXT_SIZE, K::SHARED_SECRET_SIZE]);
    let kems = kems
        .into_iter()
        .map(|(listing, sizes)| (listing, kem(listing.family, sizes)));
    let signatures = list!(Row; signature<G> => Row {
        public_key_size: G::PUBLIC_KEY_SIZE,
        text: size(&G::SIGNATURE_SIZES),
        json: json!({"signature": G::SIGNATURE_SIZES.end()}),
    });
    let suites = list!(Row;
        confirming<S> => suite(PublicIdentity::<S>::SIZE, &S::MESSAGE_SIZES),
        one_pass<S> => suite(PublicIdentity::<S>::SIZE, &[S::MESSAGE_SIZE..=S::MESSAGE_SIZE]),
    );
    [
        ("KEM", "ciphertext  secret  key use", kems.collect()),
        ("signature", "signature", signatures),
        ("suite", "messages", suites),
    ]
}

fn kem(family: Family, [public_key_size, ciphertext, secret]: [usize; 3]) -> Row {
    let key_use = match family {
        Family::Kem(KeyUse::Unlimited) => "unlimited",
        Family::Kem(KeyUse::Under256Times) => "under 256 times",
        _ => "once",
    };
    Row {
        public_key_size,
        text: format!("{ciphertext:10}{secret:8}  {key_use}"),
        json: json!({"ciphertext": ciphertext, "shared_secret": secret, "key_use": key_use}),
    }
}

fn suite(public_key_size: usize, sizes: &[RangeInclusive<usize>]) -> Row {
    Row {
        public_key_size,
        text: Vec::from_iter(sizes.iter().map(size)).join(" + "),
        json: json!({"messages": Vec::from_iter(sizes.iter().map(RangeInclusive::end))}),
    }
}

fn size(range: &RangeInclusive<usize>) -> String {
    let varies = range.start() < range.end();
    format!("{}{}", if varies { "up to " } else { "" }, range.end())
}

fn security_column(name: &str, standing: Standing) -> String {
    let remark = match standing {
        Standing::Ordinary => "",
        Standing::Research => "research",
        Standing::Broken(_) => "BROKEN",
    };
    let bits = security(name);
    format!("{:>3}/{:<3} {remark:8}", bits.classical, bits.quantum)
}

pub fn run(json: bool, out: &mut dyn Write) -> Result<()> {
    if json {
        let entries = tables()
            .into_iter()
            .flat_map(|(kind, _, rows)| rows.into_iter().map(move |row| as_json(kind, row)));
        return Ok(writeln!(out, "{:#}", Value::from_iter(entries))?);
    }
    for (kind, headings, rows) in tables() {
        writeln!(out, "{kind:42}{:16}  public key  {headings}", "security")?;
        for (Listing { name, standing, .. }, row) in rows {
            let (size, text) = (row.public_key_size, row.text);
            let security = security_column(name, standing);
            writeln!(out, "{name:42}{security}{size:12}  {text}")?;
        }
        writeln!(out)?;
    }
    writeln!(
        out,
        "Sizes are in bytes. Security is the lattice's core-SVP estimate in bits, classical/quantum.\n\
         A KEM whose keys may be reused is also paired with X25519, by X25519- before its name."
    )?;
    Ok(())
}

fn as_json(kind: &str, (Listing { name, standing, .. }, row): (Listing, Row)) -> Value {
    let attack = match standing {
        Standing::Broken(attack) => Some(attack),
        _ => None,
    };
    let shared = json!({
        "name": name,
        "kind": kind.to_lowercase(),
        "security": security::as_json(name),
        "research": standing != Standing::Ordinary,
        "attack": attack,
        "public_key": row.public_key_size,
    });
    let objects = [&shared, &row.json]
        .into_iter()
        .filter_map(Value::as_object);
    objects.flat_map(Clone::clone).collect()
}
