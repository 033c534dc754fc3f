//! How target code calls the host.

use super::{FaultKind, Memory};

/// The host's answer to `svc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// Go on after the `svc`.
    Resume {
        /// The new r0.
        result: u32,
        /// What the service costs. The `svc` itself costs nothing.
        cycles: u32,
    },
    /// End the call with [`FaultKind::Stopped`].
    Stop,
}

/// Serves target code's `svc` instructions.
pub trait Host {
    /// Serves `svc #service`. `arguments` are r0 to r3. An error becomes the call's fault.
    fn serve(
        &mut self,
        service: u8,
        arguments: [u32; 4],
        memory: &mut Memory,
    ) -> Result<Reply, FaultKind>;
}

/// A host with no services.
pub struct NoHost;

impl Host for NoHost {
    fn serve(&mut self, _: u8, _: [u32; 4], _: &mut Memory) -> Result<Reply, FaultKind> {
        Ok(Reply::Stop)
    }
}
