//! Energy, memory, and cycles against a reference chip.

use super::exhibit::{Context, Exhibit, Made, Outcome, figure, table};
use crate::analysis::scheme_totals::SchemeTotals;
use crate::plot::{Axis, Figure, Mark, Panel, Pen};
use crate::render::{Cell, Table, fixed, significant};
use crate::report::run::Run;
use crate::report::study::{Reference, in_order};

const NO_COMPLETE_USE: &str =
    "no scheme of the main capture has times for all its operations; cycles need a clock";
const NO_STACK: &str = "the main capture has no `# STACK` lines";
const NO_SHARED_CYCLES: &str = "no scheme has cycles on both chips; the main capture needs a clock";
const ESTIMATED: &str = "energy estimated";
const INFERRED: &str = "RAM inferred";
const RAM_NOTE: &str = "RAM is inferred: the peak stack and both keys, with the signature, or \
     with the ciphertext and two shared secrets. No heap is counted.";

pub(super) fn exhibits(context: &Context) -> Vec<Exhibit> {
    let mut exhibits = vec![
        table(
            "energy",
            "Time at a constant power: an estimate, not a measurement.",
            energy(context),
        ),
        figure(
            "energy",
            "Estimated energy of one complete use of each scheme.",
            energy_bars(context),
        ),
        table("stack", "The deepest that the stack grew in each operation.", stack(context)),
        table("ram", "What an application needs to hold at once.", ram(context)),
        figure("memory", "Stack and buffers, against the device's RAM.", memory_bars(context)),
    ];
    exhibits.extend(flash(context));
    exhibits.extend([
        table(
            "reference-chip",
            "Cycles of one complete use, here and on the reference chip.",
            reference(context),
        ),
        figure(
            "reference-chip",
            "Cycles of one complete use, here and on the reference chip.",
            reference_bars(context),
        ),
    ]);
    exhibits
}

fn powered<'a>(context: &'a Context) -> Result<(&'a Run, &'a str), &'static str> {
    Ok((
        context.evidence.main()?,
        context
            .power_note
            .as_deref()
            .ok_or("no power is given; add [power] to the study, or --power-mw")?,
    ))
}

fn with(
    run: &Run,
    value: fn(&SchemeTotals) -> Option<f64>,
) -> impl Iterator<Item = (&SchemeTotals, f64)> {
    run.schemes.iter().filter_map(move |scheme| Some((scheme, value(scheme)?)))
}

fn energy(context: &Context) -> Outcome {
    let (run, note) = powered(context)?;
    let mut table = Table::new(context.title("Estimated energy", run));
    for (scheme, energy) in with(run, SchemeTotals::total_mj) {
        table.row([
            ("scheme", Cell::text(&scheme.name)),
            ("operations", Cell::text(scheme.complete_use().unwrap_or_default().join(" + "))),
            ("estimated energy (mJ)", Cell::significant(energy, 4)),
        ]);
    }
    table.note(note);
    Ok(Made::table(table, run.origins(), NO_COMPLETE_USE)?.also(ESTIMATED))
}

fn energy_bars(context: &Context) -> Outcome {
    let (run, note) = powered(context)?;
    let mut panel = Panel::new("", Axis::from_zero("estimated energy (mJ)"), Axis::default());
    for (scheme, energy) in with(run, SchemeTotals::total_mj) {
        let y = panel.row(&scheme.name, format!("{} mJ", significant(energy, 3)));
        let (label, pen) = if scheme.is_classical {
            ("classical", Pen::RUST)
        } else {
            ("post-quantum", Pen::NAVY)
        };
        panel.add(label, pen, Mark::bar(y, 0.0, energy));
    }
    let figure = Figure::new(context.title("Estimated energy of one use", run), 1, [panel]);
    let figure = figure.noted(&format!(
        "{note} One use is all of a scheme's operations; for encryption, without key generation."
    ));
    Ok(Made::figure(figure, run.origins(), NO_COMPLETE_USE)?.also(ESTIMATED))
}

fn stack(context: &Context) -> Outcome {
    let run = context.evidence.main()?;
    let mut table = Table::new(context.title("Peak stack", run));
    for operation in run
        .schemes
        .iter()
        .flat_map(|scheme| &scheme.operations)
        .filter(|operation| operation.stack_kib.is_some())
    {
        table.row([
            ("series", Cell::text(&operation.summary.name)),
            ("stack (KiB)", Cell::at_least_three_digits(operation.stack_kib, 1)),
        ]);
    }
    table.note(
        "The heap is not counted, and that is where big-number libraries keep most of their data.",
    );
    Made::table(table, run.origins(), NO_STACK)
}

fn device_ram(context: &Context) -> Option<f64> {
    context.study.device.as_ref()?.ram_kib.map(|ram| ram.0)
}

fn ram(context: &Context) -> Outcome {
    let run = context.evidence.main()?;
    let mut table = Table::new(context.title("Total RAM", run));
    for (scheme, ram) in with(run, SchemeTotals::ram_kib) {
        table.row([
            ("scheme", Cell::text(&scheme.name)),
            ("peak stack (KiB)", Cell::at_least_three_digits(scheme.peak_stack_kib(), 1)),
            ("buffers (KiB)", Cell::at_least_three_digits(scheme.buffers_kib, 1)),
            ("inferred RAM (KiB)", Cell::at_least_three_digits(ram, 1)),
            ("% of device", Cell::fixed(device_ram(context).map(|all| 100.0 * ram / all), 1)),
        ]);
    }
    table.note(RAM_NOTE);
    Ok(Made::table(
        table,
        run.origins(),
        "the main capture does not have both `# STACK` and `# PK=` lines",
    )?
    .also(INFERRED))
}

fn memory_bars(context: &Context) -> Outcome {
    let run = context.evidence.main()?;
    let mut panel = Panel::new("", Axis::from_zero("memory (KiB)"), Axis::default());
    for (scheme, ram) in with(run, SchemeTotals::ram_kib) {
        let (y, stack) = (
            panel.row(&scheme.name, format!("{} KiB", fixed(ram, 1))),
            scheme.peak_stack_kib().unwrap_or_default(),
        );
        panel.add("peak stack", Pen::NAVY, Mark::bar(y, 0.0, stack)).add(
            "keys and outputs",
            Pen::SKY,
            Mark::bar(y, stack, ram),
        );
    }
    if let Some(all) = device_ram(context).filter(|_| !panel.rows.is_empty()) {
        panel.add(format!("the device's RAM, {all} KiB"), Pen::RUST, Mark::Verticals(vec![all]));
    }
    let figure = Figure::new(context.title("Stack and RAM", run), 1, [panel]).noted(RAM_NOTE);
    Ok(Made::figure(figure, run.origins(), NO_STACK)?.also(INFERRED))
}

/// The sizes in the logs, and any that the study quotes. Whichever comes first is named `flash`.
fn flash(context: &Context) -> Vec<Exhibit> {
    let logged = table("flash", "The size of each scheme's code.", logged_flash(context));
    let Some(quoted) = context.study.flash.as_ref().filter(|flash| !flash.kib.is_empty()) else {
        return vec![logged];
    };
    let mut body = Table::new("Flash");
    for (scheme, size) in in_order(&quoted.kib) {
        body.row([
            ("scheme", Cell::text(scheme)),
            ("flash (KiB)", Cell::at_least_three_digits(size.0, 1)),
        ]);
    }
    let (caption, made) =
        ("Code size, as the study quotes it.", Made::quoted(body, &quoted.source));
    match logged.outcome {
        Ok(_) => vec![logged, table("flash-quoted", caption, Ok(made))],
        Err(_) => vec![table("flash", caption, Ok(made))],
    }
}

fn logged_flash(context: &Context) -> Outcome {
    let run = context.evidence.main()?;
    let mut table = Table::new(context.title("Flash", run));
    for scheme in &run.schemes {
        let Some(size) = run.code_size(scheme) else { continue };
        table.row([
            ("scheme", Cell::text(&scheme.name)),
            ("own code (bytes)", Cell::exact(size.own as f64)),
            ("with shared code (bytes)", Cell::exact(size.with_hashes.map(|bytes| bytes as f64))),
        ]);
    }
    table.note(
        "Code and constants. Shared code is the hashes, and any other library that schemes share. \
         The C library is not counted.",
    );
    Made::table(table, run.origins(), "the main capture has no `# FLASH` lines")
}

/// The run, the reference chip, this device's name, and the note on the quotation.
fn chips<'a>(
    context: &'a Context,
) -> Result<(&'a Run, &'a Reference, &'a str, String), &'static str> {
    let reference =
        context.study.reference.as_ref().ok_or("the study quotes no [reference] chip")?;
    let device = context.study.device.as_ref().map_or("this device", |device| &device.name);
    Ok((
        context.evidence.main()?,
        reference,
        device,
        format!(
            "{} cycles are quoted from {}. A signature scheme's ratio also includes \
             rejection noise.",
            reference.name, reference.source
        ),
    ))
}

fn reference(context: &Context) -> Outcome {
    let (run, reference, device, note) = chips(context)?;
    let mut table = Table::new(context.title(&format!("{device} against {}", reference.name), run));
    for (scheme, slowdown) in with(run, SchemeTotals::slowdown) {
        table.row([
            ("scheme", Cell::text(&scheme.name)),
            (
                &format!("{device} (kcycles)"),
                Cell::at_least_three_digits(scheme.total_kcycles(), 0),
            ),
            (
                &format!("{}, quoted (kcycles)", reference.name),
                Cell::at_least_three_digits(scheme.reference_kcycles(), 0),
            ),
            ("ratio", Cell::fixed(slowdown, 2)),
        ]);
    }
    table.note(note);
    Ok(Made::table(table, run.origins(), NO_SHARED_CYCLES)?.also("reference quoted"))
}

fn reference_bars(context: &Context) -> Outcome {
    let (run, reference, device, note) = chips(context)?;
    let mut panel =
        Panel::new("", Axis::from_zero("one complete use (millions of cycles)"), Axis::default());
    for (scheme, slowdown) in with(run, SchemeTotals::slowdown) {
        let y = panel.row(&scheme.name, format!("{}×", fixed(slowdown, 2)));
        let half_bar = |kcycles: Option<f64>, side: f64| {
            Mark::Boxes(vec![[(0.0, y), (kcycles.unwrap_or_default() / 1000.0, y + side * 0.36)]])
        };
        panel.add(device, Pen::NAVY, half_bar(scheme.total_kcycles(), -1.0));
        panel.add(
            format!("{} (quoted)", reference.name),
            Pen::SKY,
            half_bar(scheme.reference_kcycles(), 1.0),
        );
    }
    let figure = Figure::new(
        context.title(&format!("{device} against {}", reference.name), run),
        1,
        [panel],
    )
    .noted(&note);
    Ok(Made::figure(figure, run.origins(), NO_SHARED_CYCLES)?.also("reference quoted"))
}
