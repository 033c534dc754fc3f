//! Durations whose name has a factor beside the unit, such as `time (x100 ns)`.

use super::builder::Builder;
use super::error::{ReadError, excerpt};
use super::meaning::has_factor;
use super::units::InputUnit;

/// The unit that the numbers called `name` are in. `x100` may mean that each counts a hundred, or
/// that it was multiplied by a hundred, so only the user can say.
pub(super) fn unit_of(
    name: &str,
    named: Option<InputUnit>,
    builder: &mut Builder,
) -> Result<Option<InputUnit>, ReadError> {
    let options = builder.options;
    let is_settled =
        options.scale.is_some() || options.time_column.is_some() && options.unit.is_some();
    let Some(unit) = named.filter(|_| !is_settled && has_factor(name)) else { return Ok(named) };
    let message = format!(
        "{} has a factor beside its unit; say with --scale how many {unit} a 1 stands for, as in \
         --scale 100 or --scale 0.01",
        excerpt(name)
    );
    if unit == InputUnit::Cycles && options.unit.is_none() {
        // Such counts are still good for ratios.
        builder.note(format!("{message}. Until then its numbers have no unit"));
        return Ok(None);
    }
    Err(builder.ambiguous(message))
}
