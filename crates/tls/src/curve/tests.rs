use super::*;

pub const CURVES: [Curve; 5] = [
    Curve::P256,
    Curve::P384,
    Curve::P521,
    Curve::X25519,
    Curve::X448,
];

/// `openssl.txt` has throwaway keys from OpenSSL 3.0's `genpkey`, and what `pkeyutl -derive` makes
/// of them.
#[test]
fn every_curve_agrees_with_openssl() {
    let entries: Vec<_> = include_str!("openssl.txt").split("\n\n").collect();
    assert_eq!(entries.len(), CURVES.len());
    for (ecdh, entry) in CURVES.map(Ecdh::of).iter().zip(entries) {
        let mut lines = entry.lines();
        assert_eq!(lines.next(), Some(ecdh.name));
        let [mut scalar, public, peer, shared] = ["scalar ", "public ", "peer ", "shared "]
            .map(|field| hex::decode(lines.next().unwrap().strip_prefix(field).unwrap()).unwrap());
        // OpenSSL stores these scalars clamped. Undo that, so that ours must do it.
        match ecdh.name {
            "X25519" => (scalar[0], scalar[31]) = (scalar[0] | 7, scalar[31] ^ 0xC0),
            "X448" => (scalar[0], scalar[55]) = (scalar[0] | 3, scalar[55] & 0x7F),
            _ => {}
        }
        assert_eq!((ecdh.public)(&scalar), Some(public), "{}", ecdh.name);
        let ours = ecdh.agree(SecretBuffer::copy_of(&scalar), &peer).unwrap();
        assert_eq!(*ours, *shared, "{}", ecdh.name);
    }
}
