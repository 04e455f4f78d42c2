//! Content digests, in this tool's algorithm and in the engine's.

use std::fmt;
use std::io::{self, BufRead};

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum HashAlgorithm {
    #[default]
    Xxh3,
    /// FNV-1a 64, which the engine writes.
    Fnv,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest {
    pub algorithm: HashAlgorithm,
    value: [u64; 2],
}

impl Digest {
    /// A digest that matches no file.
    pub const UNKNOWN: Self = Self { algorithm: HashAlgorithm::Xxh3, value: [0; 2] };

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::new(HashAlgorithm::Xxh3, xxh3_128(bytes))
    }

    /// Hashes all of `source`, and counts its bytes.
    pub fn from_reader(algorithm: HashAlgorithm, source: &mut dyn BufRead) -> io::Result<(Self, u64)> {
        let (mut xxh3, mut fnv, mut size) = (Xxh3Default::new(), 0xcbf2_9ce4_8422_2325_u64, 0);
        loop {
            let block = source.fill_buf()?;
            let length = block.len();
            match algorithm {
                HashAlgorithm::Xxh3 if length == 0 => return Ok((Self::new(algorithm, xxh3.digest128()), size)),
                HashAlgorithm::Fnv if length == 0 => return Ok((Self::new(algorithm, fnv.into()), size)),
                HashAlgorithm::Xxh3 => xxh3.update(block),
                HashAlgorithm::Fnv => {
                    fnv = block.iter().fold(fnv, |state, &byte| (state ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
                }
            }
            source.consume(length);
            size += length as u64;
        }
    }

    fn new(algorithm: HashAlgorithm, value: u128) -> Self {
        Self { algorithm, value: [(value >> 64) as u64, value as u64] }
    }

    pub fn parse(hex: &str) -> Option<Self> {
        let parse_half = |range| u64::from_str_radix(hex.get(range)?, 16).ok();
        match hex.len() {
            16 => Some(Self { algorithm: HashAlgorithm::Fnv, value: [0, parse_half(0..16)?] }),
            32 => Some(Self { algorithm: HashAlgorithm::Xxh3, value: [parse_half(0..16)?, parse_half(16..32)?] }),
            _ => None,
        }
    }

    pub fn to_words(self) -> [u64; 2] {
        self.value
    }
}

impl serde::Serialize for Digest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Digest {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).ok_or_else(|| serde::de::Error::custom("invalid digest"))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.algorithm {
            HashAlgorithm::Xxh3 => write!(f, "{:016x}{:016x}", self.value[0], self.value[1]),
            HashAlgorithm::Fnv => write!(f, "{:016x}", self.value[1]),
        }
    }
}
