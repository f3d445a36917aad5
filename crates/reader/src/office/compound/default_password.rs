//! Decrypts a workbook that is only protected against changes.
//!
//! Excel encrypts such a file with one fixed password, which the format's specification gives, and
//! opens it without asking. A file with any other password stays refused.

use aes::{
    Aes128, Aes192, Aes256,
    cipher::{BlockCipherDecrypt, KeyInit, consts::U16},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use md5::Md5;
use rc4::{Rc4, StreamCipher};
use reader_protocol::is_zip;
use sha1::{Digest, Sha1};
use sha2::{Sha256, Sha384, Sha512};

use crate::{
    bytes::Bytes,
    xml::{Element, XmlStream},
};

const PASSWORD: &str = "VelvetSweatshop";
const RC4_BLOCK_BYTES: usize = 1024;
const SEGMENT_BYTES: usize = 4096;
const STANDARD_ROUNDS: u32 = 50_000;
/// Office hashes a password 100,000 times.
const MAX_ROUNDS: u32 = 500_000;
const KEY_BLOCK: [u8; 8] = [0x14, 0x6e, 0x0b, 0xe7, 0xab, 0xac, 0xd0, 0xd6];

type Hash = fn(&[&[u8]]) -> Vec<u8>;

fn hash<D: Digest>(pieces: &[&[u8]]) -> Vec<u8> {
    D::digest(pieces.concat()).to_vec()
}

fn password() -> Vec<u8> {
    PASSWORD.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Returns the length of the key in bytes, and the verifier, from the header of the CryptoAPI.
fn key_size_and_verifier(settings: &[u8]) -> (usize, &[u8]) {
    (
        settings.size32_at(28) / 8,
        settings.tail(12 + settings.size32_at(8)),
    )
}

/// Decrypts all bytes of an XLS stream, including those that were never encrypted.
pub fn decrypt_stream(settings: &[u8], stream: &[u8]) -> Option<Vec<u8>> {
    let (key_size, verifier) = key_size_and_verifier(settings);
    let (hash, secret, key_size, check): (Hash, _, _, _) = if settings.u16_at(0) == 1 {
        let start = [&hash::<Md5>(&[&password()])[..5], settings.slice(4, 16)].concat();
        let secret = hash::<Md5>(&[&start.repeat(16)])[..5].to_vec();
        (hash::<Md5>, secret, 16, settings.slice(20, 32).to_vec())
    } else {
        let secret = hash::<Sha1>(&[verifier.slice(4, 16), &password()]);
        let check = [verifier.slice(20, 16), verifier.slice(40, 20)].concat();
        (hash::<Sha1>, secret, key_size.clamp(5, 16), check)
    };
    let decrypt = |mut bytes: Vec<u8>| {
        for (block, number) in bytes.chunks_mut(RC4_BLOCK_BYTES).zip(0_u32..) {
            let mut key = hash(&[&secret, &number.to_le_bytes()]);
            key.truncate(key_size);
            key.resize(if key_size == 5 { 16 } else { key_size }, 0);
            Rc4::new_from_slice(&key).ok()?.apply_keystream(block);
        }
        Some(bytes)
    };
    let check = decrypt(check)?;
    (hash(&[check.slice(0, 16)]) == check.tail(16)).then(|| decrypt(stream.to_vec()))?
}

/// Decrypts the package of an XLSX file.
pub fn decrypt_package(settings: &[u8], encrypted: &[u8]) -> Option<Vec<u8>> {
    let mut package = encrypted.tail(8).to_vec();
    if settings.u16_at(2) == 4 {
        decrypt_agile(&XmlStream::new(settings.tail(8)).root(), &mut package)?;
    } else {
        let (key_size, verifier) = key_size_and_verifier(settings);
        let secret = stretched(
            hash::<Sha1>,
            verifier.slice(4, 16),
            STANDARD_ROUNDS,
            &[0; 4],
        );
        let half = |pad: u8| {
            let padded: Vec<_> = (0..64).map(|at| secret.u8_at(at) ^ pad).collect();
            hash::<Sha1>(&[&padded])
        };
        decrypt_aes(
            [half(0x36), half(0x5c)].concat().slice(0, key_size),
            None,
            &mut package,
        )?;
    }
    package.truncate(encrypted.size32_at(0));
    is_zip(&package).then_some(package)
}

fn stretched(hash: Hash, salt: &[u8], rounds: u32, block: &[u8]) -> Vec<u8> {
    let first = hash(&[salt, &password()]);
    let last = (0..rounds).fold(first, |own, round| hash(&[&round.to_le_bytes(), &own]));
    hash(&[&last, block])
}

fn decrypt_agile(settings: &Element, package: &mut [u8]) -> Option<()> {
    let bytes = |owner: &Element, name| BASE64_STANDARD.decode(owner.attribute(name)?).ok();
    let key_size = |owner: &Element| {
        owner
            .number::<usize>("keyBits")
            .map(|bits| bits.min(256) / 8)
    };
    let hash_of = |owner: &Element| -> Option<Hash> {
        Some(match owner.attribute("hashAlgorithm")? {
            "SHA1" => hash::<Sha1>,
            "SHA256" => hash::<Sha256>,
            "SHA384" => hash::<Sha384>,
            _ => hash::<Sha512>,
        })
    };
    let (outer, inner) = (settings.find("encryptedKey"), settings.get("keyData"));
    let salt = bytes(outer, "saltValue")?;
    let rounds = outer
        .number("spinCount")
        .filter(|rounds| *rounds <= MAX_ROUNDS)?;
    let mut outer_key = stretched(hash_of(outer)?, &salt, rounds, &KEY_BLOCK);
    outer_key.resize(key_size(outer)?, 0x36);
    let mut key = bytes(outer, "encryptedKeyValue")?;
    decrypt_aes(&outer_key, Some(&salt), &mut key)?;
    key.truncate(key_size(inner)?);
    let (hash, salt) = (hash_of(inner)?, bytes(inner, "saltValue")?);
    for (segment, number) in package.chunks_mut(SEGMENT_BYTES).zip(0_u32..) {
        decrypt_aes(&key, Some(&hash(&[&salt, &number.to_le_bytes()])), segment)?;
    }
    Some(())
}

/// Decrypts in CBC mode if there is an initialization vector, and else in ECB mode.
fn decrypt_aes(key: &[u8], vector: Option<&[u8]>, bytes: &mut [u8]) -> Option<()> {
    fn run<C: KeyInit + BlockCipherDecrypt<BlockSize = U16>>(
        key: &[u8],
        vector: Option<&[u8]>,
        bytes: &mut [u8],
    ) -> Option<()> {
        let cipher = C::new_from_slice(key).ok()?;
        let mut before: Option<[u8; 16]> = vector.map(|vector| vector.array_at(0));
        for block in bytes.as_chunks_mut::<16>().0 {
            let encrypted = *block;
            cipher.decrypt_block(block.into());
            if let Some(before) = &mut before {
                block
                    .iter_mut()
                    .zip(*before)
                    .for_each(|(byte, mask)| *byte ^= mask);
                *before = encrypted;
            }
        }
        Some(())
    }
    match key.len() {
        16 => run::<Aes128>(key, vector, bytes),
        24 => run::<Aes192>(key, vector, bytes),
        _ => run::<Aes256>(key, vector, bytes),
    }
}
