//! Tables, alone or inside a serial log.
//!
//! `search` finds the `header`, and `layout` decides from a `sample` of rows what each column is.
//! `parsing` then runs `rows` on blocks of lines on all cores, and `gather` takes them in order.

mod cells;
mod decimal;
mod durations;
mod explain;
mod gather;
mod header;
mod headerless;
mod layout;
mod misfit;
mod numbers;
mod parsing;
mod rows;
mod sample;
mod search;

use std::thread;

use self::gather::gather;
use self::header::Header;
use self::layout::Layout;
use self::parsing::Parsing;
use self::sample::Sample;
pub(super) use self::search::may_be_row;
use super::collector::Collector;
use super::log_line::classify;
use super::text::{Text, lines};
use super::{ReadError, clean, limits, strays};

pub(super) fn read(head: &str, mut text: Text, collector: &mut Collector) -> Result<(), ReadError> {
    let header = search::find(head, collector).or_else(|error| {
        // A run that died before its first row still has a banner to check.
        for (line, number) in lines(head).zip(1..) {
            collector.log(number, classify(&clean::cleaned(line)));
        }
        if !super::text::is_binary(head) {
            text.next_block()?;
        }
        Err(error)
    })?;
    let mut below = lines(head);
    below.by_ref().take(header.line as usize).for_each(drop);
    let mut refusal = None;
    let layout = lay_out(header, below.rest, &mut refusal, collector)?;
    thread::scope(|scope| read_blocks(Parsing::new(scope, text, layout), &mut refusal, collector))?;
    strays::drop_strays(collector)?;
    match (refusal, &collector.first_bad_row) {
        _ if !collector.drafts.is_empty() => Ok(()),
        (Some(error), _) => Err(error),
        (None, Some(first)) => Err(collector
            .malformed(format!("no row fits the columns (--columns names them anew); {first}"))),
        (None, None) => Ok(()),
    }
}

fn read_blocks(
    mut parsing: Parsing,
    refusal: &mut Option<ReadError>,
    collector: &mut Collector,
) -> Result<(), ReadError> {
    let (mut line, mut tables) = (0, 1);
    while let Some(mut block) = parsing.next_block(collector.file(), line)? {
        let next_table = block.next_table.take();
        line = gather(block, line, parsing.layout(), collector)?;
        if let Some((header, bytes)) = next_table {
            tables += 1;
            limits::TABLES.check(tables, collector.file())?;
            parsing.restart(bytes, |below| {
                lay_out(Header { line, ..header }, below, refusal, collector)
            })?;
        }
    }
    let Layout { durations, header, .. } = parsing.layout();
    if parsing.ends_mid_line()
        && durations.iter().any(|column| column.index + 1 == header.names.len())
    {
        strays::drop_cut_number(line, collector)?;
    }
    Ok(())
}

/// The layout of the table whose rows begin `below`. One without durations is passed over, and
/// the first such `refusal` is kept in case the file has no other.
fn lay_out(
    header: Header,
    below: &str,
    refusal: &mut Option<ReadError>,
    collector: &mut Collector,
) -> Result<Layout, ReadError> {
    limits::COLUMNS.check(header.names.len(), collector.file())?;
    let sample = Sample::take(below, &header, |line| misfit::other_header(line, &header).is_some());
    match Layout::new(header.clone(), &sample, collector) {
        Err(error @ ReadError::NoSamples { .. }) => {
            refusal.get_or_insert(error);
            Ok(Layout::passed_over(header))
        }
        outcome => outcome,
    }
}
