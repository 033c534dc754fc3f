//! JSON objects as rows: one a line, or all in an array.

use serde_json::{Map, Value};

use super::fields::{Content, Fields, NESTED, names};
use super::{Records, arrays};
use crate::ingest::prelude::*;

type Object = Map<String, Value>;

/// Whether `head` has an object a line, and is not one document laid out so.
pub fn are_lines(head: &str) -> bool {
    let trimmed = || lines(head).map(str::trim);
    let objects = trimmed().filter(|line| line.starts_with('{') && line.ends_with('}')).count();
    objects > trimmed().filter(|line| line.ends_with([',', '['])).count().max(1)
}

/// The object on a line of a log, after any marker.
pub fn parse(line: &str) -> Content {
    let opens = |&at: &usize| line[at + 1..].trim_start().starts_with('"');
    let opening = line.match_indices('{').map(|(at, _)| at).find(opens);
    let is_part = line.contains("\":") || line.starts_with('{') || line.ends_with('}');
    let (marker, object) = line.split_at(opening.unwrap_or(0));
    match serde_json::from_str(object) {
        _ if opening.is_none() && !is_part => Content::Text,
        // A quote before it is what is left of a row that was cut short.
        Ok(object) if !marker.contains('"') => Content::Record(fields(&object)).tagged(marker),
        _ => Content::Damage(format!("{} is not one whole JSON object", excerpt(line))),
    }
}

/// Reads the records among the values of a file: an array, one object's only array of objects, an
/// object with arrays of numbers, or several objects. `false` if there are none.
pub fn read(values: &[Value], out: &mut Sink) -> Result<bool> {
    let holds_objects = |array: &[Value]| array.iter().any(Value::is_object);
    let (array, mut common) = match values {
        [Value::Array(array)] => (&array[..], Fields::new()),
        [Value::Object(outer)] => {
            let (arrays, common) = (outer.values().filter_map(Value::as_array), fields(outer));
            match Vec::from_iter(arrays.filter(|it| holds_objects(it)))[..] {
                [array] => (&array[..], common),
                [] if common.iter().any(|it| arrays::has_numbers(&it.1)) => (values, Fields::new()),
                _ => return Ok(false),
            }
        }
        several => (several, Fields::new()),
    };
    common.retain(|(name, _)| meaning(name).describes_rows());
    let (mut records, has_records) = (Records::default(), holds_objects(array));
    for (value, number) in array.iter().zip(1..).filter(|_| has_records) {
        let content = match value.as_object().map(fields) {
            Some(own) => {
                let unsaid = common.iter().filter(|field| names(&own).all(|it| *it != field.0));
                Content::Record(own.iter().chain(unsaid).cloned().collect())
            }
            None => Content::Damage(format!("{} is not an object", excerpt(&value.to_string()))),
        };
        records.push(number, "", content, out)?;
    }
    records.flush(records.pending.len(), out).map(|()| has_records)
}

fn fields(object: &Object) -> Fields {
    let mut fields = Fields::new();
    flatten(object, "", &mut fields);
    // `params.scheme` is the scheme, where nothing else is called so.
    let leaves =
        Vec::from_iter(names(&fields).map(|it| it.rsplit('.').next().unwrap_or(it).to_owned()));
    for ((path, _), leaf) in fields.iter_mut().zip(&leaves).take(1 << 12) {
        let is_unique = || leaves.iter().filter(|other| *other == leaf).count() == 1;
        if path != leaf && meaning(leaf).describes_rows() && is_unique() {
            path.clone_from(leaf);
        }
    }
    fields
}

fn flatten(object: &Object, path: &str, fields: &mut Fields) {
    for (name, value) in object {
        let name = format!("{path}{}", name.trim());
        match value {
            Value::Object(inner) => flatten(inner, &format!("{name}."), fields),
            Value::Array(items) => {
                // A comma would part an item in two.
                let items = Vec::from_iter(items.iter().map(|item| cell(item).replace(',', ";")));
                fields.push((name, format!("[{}]", items.join(","))));
            }
            _ => fields.push((name, cell(value))),
        }
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Object(_) | Value::Array(_) => NESTED.into(),
        Value::Null => String::new(),
        Value::String(text) => text.trim().into(),
        Value::Bool(_) | Value::Number(_) => number::with_one_reading(value.to_string()),
    }
}
