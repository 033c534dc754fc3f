//! The entry of a study that names a capture, and says how to read it.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::value::{self, MapAccessDeserializer, StrDeserializer};
use serde::de::{DeserializeSeed, Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::ingest::ReadOptions;

/// The keys of an entry that are not reading flags.
const OWN_KEYS: [&str; 6] = ["id", "label", "paths", "roles", "optional", "labels"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    Main,
    Replication,
    Unit,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CaptureEntry {
    pub id: String,
    pub label: Option<String>,
    pub paths: Vec<String>,
    pub roles: Vec<Role>,
    /// Whether the study goes on without it.
    pub optional: bool,
    /// Given to each of its series.
    pub labels: BTreeMap<String, String>,
    /// All its other keys.
    pub reading: ReadOptions,
}

// `#[serde(flatten)]` would let a misspelt key pass, and lose the line of a wrong value. So the
// entry takes its own keys as they come, and `ReadOptions` is given the others.
impl<'de> Deserialize<'de> for CaptureEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for CaptureEntry {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a [[capture]] with an id and paths")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, map: A) -> Result<Self, A::Error> {
        let flags = MapAccessDeserializer::new(ReadingKeys { map, entry: &mut self });
        self.reading = ReadOptions::deserialize(flags)?;
        self.reading.validate().map_err(A::Error::custom)?;
        Ok(self)
    }
}

/// The keys of `map` that are left once `entry` has taken its own.
struct ReadingKeys<'a, A> {
    map: A,
    entry: &'a mut CaptureEntry,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for ReadingKeys<'_, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        let (Self { map, entry }, mut seed) = (self, seed);
        loop {
            let own;
            (own, seed) = match map.next_key_seed(KeySorter(seed))? {
                Some(SortedKey::Own(name, seed)) => (name, seed),
                Some(SortedKey::Flag(flag)) => return Ok(Some(flag)),
                None => return Ok(None),
            };
            match own.as_str() {
                "id" => entry.id = map.next_value()?,
                "label" => entry.label = map.next_value()?,
                "paths" => entry.paths = map.next_value()?,
                "roles" => entry.roles = map.next_value()?,
                "optional" => entry.optional = map.next_value()?,
                _ => entry.labels = map.next_value()?,
            }
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}

/// Holds what reads the name of a flag.
struct KeySorter<K>(K);

enum SortedKey<K, Flag> {
    /// The reader of flags comes back unused.
    Own(String, K),
    Flag(Flag),
}

impl<'de, K: DeserializeSeed<'de>> DeserializeSeed<'de> for KeySorter<K> {
    type Value = SortedKey<K, K::Value>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        let name = String::deserialize(deserializer)?;
        if OWN_KEYS.contains(&name.as_str()) {
            return Ok(SortedKey::Own(name, self.0));
        }
        let flag = self.0.deserialize(StrDeserializer::<value::Error>::new(&name));
        let unknown = |error| D::Error::custom(format!("{error}, `{}`", OWN_KEYS.join("`, `")));
        flag.map(SortedKey::Flag).map_err(unknown)
    }
}
