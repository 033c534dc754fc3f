//! The places where a secret decided something, and whether that differed from call to call.

use std::collections::BTreeMap;

use super::calls::CallStack;

/// What a secret decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SiteKind {
    /// Whether a branch is taken, or where it goes. A conditional instruction counts if it reaches
    /// memory, or takes longer when it is executed than when it is skipped.
    Branch,
    /// The address of a load or a store.
    Address,
    /// An operand of a division instruction.
    Division,
}

/// An instruction at which a secret decided something.
#[derive(Clone, Debug)]
pub struct TaintSite {
    /// What was decided.
    pub kind: SiteKind,
    /// The instruction's address or, if it is in a library, that of the call.
    pub pc: u32,
    /// Where that call entered the library.
    pub routine: Option<u32>,
    /// The addresses of the calls that first led there, the latest first.
    pub callers: Vec<u32>,
    /// Whether two calls had different outcomes there: the branch's direction, the address, or the
    /// division's cycles. The n-th outcome of one call is compared with the n-th of another, so a
    /// loop that merely runs more often does not count.
    pub varies: bool,
    /// The longest sequence of outcomes so far, until one differs from it.
    outcomes: Vec<u32>,
    /// How many outcomes the present call has had.
    count: usize,
}

/// The sites of one function, over all its calls.
#[derive(Clone, Debug, Default)]
pub struct Sites(BTreeMap<(u32, u32, SiteKind), TaintSite>);

impl Sites {
    /// In the order of their addresses.
    pub fn iter(&self) -> impl Iterator<Item = &TaintSite> {
        self.0.values()
    }

    pub(super) fn begin_call(&mut self) {
        self.0.values_mut().for_each(|site| site.count = 0);
    }

    pub(super) fn record(&mut self, kind: SiteKind, pc: u32, outcome: u32, calls: &CallStack) {
        let call = calls.library_call(pc);
        let charged = call.map_or(pc, |call| call.from);
        let site = self.0.entry((charged, pc, kind)).or_insert_with(|| TaintSite {
            kind,
            pc: charged,
            routine: call.map(|call| call.to),
            callers: calls.callers(charged),
            varies: false,
            outcomes: Vec::new(),
            count: 0,
        });
        match site.outcomes.get(site.count) {
            _ if site.varies => return,
            Some(&earlier) if earlier != outcome => {
                (site.varies, site.outcomes) = (true, Vec::new())
            }
            Some(_) => {}
            None => site.outcomes.push(outcome),
        }
        site.count += 1;
    }
}
