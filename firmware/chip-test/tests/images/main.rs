//! The flashable images, on both chips.

mod boot;
mod checks;
mod measurement;
mod same_as_the_model;
mod support;
mod usb;
