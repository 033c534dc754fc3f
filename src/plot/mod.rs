//! Results as figures. A [`Figure`] says what to show; it is drawn once as SVG, and PNG and PDF
//! are made from that.

mod across;
mod axis;
mod canvas;
mod comparison;
mod export;
mod figure;
mod flame;
mod frame;
mod history;
mod layout;
mod leak;
mod panel;
mod recovery;
mod samples;
mod survival;

pub(crate) use across::speed_ups;
pub(crate) use comparison::intervals;
pub(crate) use export::{Image, ImageFormat};
pub(crate) use figure::{Axis, Figure, Mark, Panel, Pen};
pub(crate) use flame::flames;
pub(crate) use history::history;
pub(crate) use layout::svg;
pub(crate) use leak::leaks;
pub(crate) use recovery::{RecoveryView, recovery};
pub(crate) use samples::{distributions, run_order, run_order_pages};
pub(crate) use survival::survival;

#[derive(Debug, thiserror::Error)]
#[error("the figure could not be drawn: {0}")]
pub(crate) struct PlotError(String);

impl PlotError {
    fn new(cause: impl std::fmt::Display) -> Self {
        Self(cause.to_string())
    }
}
