//! Just enough OpenPGP (RFC 9580, version 4 packets) for Terraform to trust a registry's checksums.

use base64::Engine;
use num_bigint::BigUint;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const CREATED: [u8; 4] = 1_500_000_000_u32.to_be_bytes();
const RSA: u8 = 1;
const SHA256: u8 = 8;
const EXPONENT: u32 = 65_537;
/// What PKCS #1 puts before a SHA-256 digest.
const DIGEST_INFO: &[u8] =
    b"\x30\x31\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x01\x05\x00\x04\x20";

const SIGNATURE_PACKET: u8 = 2;
const KEY_PACKET: u8 = 6;
const USER_PACKET: u8 = 13;

const OF_A_DOCUMENT: u8 = 0x00;
const OF_A_USER: u8 = 0x13;

/// Two Mersenne primes. The key is no secret: it signs only what a test serves to itself.
fn primes() -> [BigUint; 2] {
    [521_u32, 607].map(|bits| (BigUint::from(1_u8) << bits) - 1_u8)
}

fn modulus() -> BigUint {
    primes().iter().product()
}

fn sign(digest: &[u8]) -> BigUint {
    let totient: BigUint = primes().map(|prime| prime - 1_u8).iter().product();
    let secret = BigUint::from(EXPONENT).modinv(&totient).unwrap();
    let tail = [&[0], DIGEST_INFO, digest].concat();
    let padding = vec![0xFF; modulus().to_bytes_be().len() - tail.len() - 2];
    let padded = [vec![0, 1], padding, tail].concat();
    BigUint::from_bytes_be(&padded).modpow(&secret, &modulus())
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The bytes, after their length in `width` bytes.
fn sized(bytes: &[u8], width: usize) -> Vec<u8> {
    let length = (bytes.len() as u64).to_be_bytes();
    [&length[8 - width..], bytes].concat()
}

/// A big-endian number, after its length in bits.
fn number(value: &BigUint) -> Vec<u8> {
    let bits = value.bits() as u16;
    [bits.to_be_bytes().to_vec(), value.to_bytes_be()].concat()
}

fn packet(tag: u8, body: &[u8]) -> Vec<u8> {
    [vec![0xC0 | tag, 0xFF], sized(body, 4)].concat()
}

fn key_body() -> Vec<u8> {
    let numbers = [number(&modulus()), number(&EXPONENT.into())].concat();
    [&[4], &CREATED[..], &[RSA], &numbers].concat()
}

fn key_as_hashed() -> Vec<u8> {
    [vec![0x99], sized(&key_body(), 2)].concat()
}

fn key_id() -> Vec<u8> {
    let fingerprint = sha1_smol::Sha1::from(key_as_hashed()).digest().bytes();
    fingerprint[12..].to_vec()
}

fn signature(kind: u8, data: &[u8]) -> Vec<u8> {
    let created = sized(&[&[2], &CREATED[..]].concat(), 1);
    let issuer = sized(&[vec![16], key_id()].concat(), 1);
    let may_certify_and_sign = sized(&[27, 3], 1);
    let subpackets = sized(&[created, issuer, may_certify_and_sign].concat(), 2);
    let hashed = [vec![4, kind, RSA, SHA256], subpackets].concat();

    let trailer = [[4, 0xFF].as_slice(), &(hashed.len() as u32).to_be_bytes()].concat();
    let digest = Sha256::digest([data, &hashed, &trailer].concat());
    let signed = sign(&digest);
    let unhashed = sized(&[], 2);
    let body = [hashed, unhashed, digest[..2].to_vec(), number(&signed)];
    packet(SIGNATURE_PACKET, &body.concat())
}

pub fn detached_signature(document: &[u8]) -> Vec<u8> {
    signature(OF_A_DOCUMENT, document)
}

/// An entry of a registry's `gpg_public_keys`.
pub fn public_key() -> Value {
    let user = b"tests";
    let certified = [key_as_hashed(), vec![0xB4], sized(user, 4)].concat();
    let packets = [
        packet(KEY_PACKET, &key_body()),
        packet(USER_PACKET, user),
        signature(OF_A_USER, &certified),
    ];
    let mut armor = "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n".to_owned();
    for line in packets.concat().chunks(48) {
        armor += &base64::engine::general_purpose::STANDARD.encode(line);
        armor += "\n";
    }
    armor += "-----END PGP PUBLIC KEY BLOCK-----\n";
    json!({ "key_id": hex(&key_id()).to_uppercase(), "ascii_armor": armor })
}
