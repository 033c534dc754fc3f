//! The names that every stage of the reader uses. The files that define them do not use this one.

pub(super) use std::collections::{BTreeMap, BTreeSet};
pub(super) use std::sync::LazyLock;

pub(super) use foldhash::{HashMap, HashSet};
pub(super) use regex::Regex;

pub(super) use super::builder::drafts::{Draft, FileDrafts};
pub(super) use super::error::Refusal::{self, Ambiguous, Malformed, NoSamples};
pub(super) use super::error::{Result, excerpt, listed, shell_word};
pub(super) use super::groups::grouped;
pub(super) use super::key::{self, Key, Shown};
pub(super) use super::log_line::LogLine;
pub(super) use super::meaning::{Meaning, is_total, meaning, moment};
pub(super) use super::number::{self, Number, is_absent, is_integer, is_number, whole_number};
pub(super) use super::options::is_any;
pub(super) use super::record::{
    Feature, Meta, NO_LINE, Reading, RowPlace, Sink, SkippedLine, TextRole,
};
pub(super) use super::source::cells::Delimiter;
pub(super) use super::source::text::{Line, Text, has_line, lines};
pub(super) use super::source::{clean, gzip, regex};
pub(super) use super::variation::{self, Variation};
pub(super) use super::{DecimalMark, InputUnit, ReadError, ReadOptions, instant, limits, units};
pub(super) use crate::model::{Warning, WarningKind, plain_text};
pub(super) use crate::schemes::spelling::{is_among, normalised, says, words};
pub(super) use crate::schemes::{operations_in, scheme_in};
