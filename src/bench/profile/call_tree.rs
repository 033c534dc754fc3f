//! Follows a real call stack, and gathers cycles by instruction within each calling context.
//!
//! The result is a calling context tree (Ammons, Ball and Larus, 1997). A recursive call goes back
//! to its ancestor's node, so the tree's size does not depend on the number of calls.

use std::collections::HashMap;
use std::mem;

use crate::bench::functions::Functions;
use crate::cortex::{Branch, BranchKind, CallObserver};

/// A function, as reached by one chain of call sites.
pub(super) struct CallNode {
    /// The caller's node, and the address of the call there.
    pub caller: Option<(usize, u32)>,
    pub entry: u32,
    pub calls: u64,
    cycles: InstructionCycles,
}

/// Cycles for each halfword, from the address `start` on.
#[derive(Default)]
struct InstructionCycles {
    start: u32,
    counts: Vec<u64>,
}

#[derive(Clone, Copy)]
struct StackFrame {
    node: usize,
    entry_sp: u32,
    return_address: u32,
    /// It was entered by a jump, so its return ends the frame below it too.
    is_tail_call: bool,
}

pub(super) struct CallTree<'a> {
    functions: &'a Functions,
    /// A node comes after its caller. The first is the root.
    pub nodes: Vec<CallNode>,
    /// From a node, a call site and a target to the node called.
    edges: foldhash::HashMap<(usize, u32, u32), usize>,
    frames: Vec<StackFrame>,
    /// The cycles of the running node. They are moved here while it runs, for speed.
    running: InstructionCycles,
    lowest_sp: u32,
    /// The frames when the stack pointer was at its lowest.
    deepest: Vec<StackFrame>,
}

impl CallNode {
    fn new(caller: Option<(usize, u32)>, entry: u32) -> Self {
        let cycles = InstructionCycles { start: entry, counts: Vec::new() };
        Self { caller, entry, calls: 0, cycles }
    }

    /// Each instruction that took cycles, with their sum.
    pub fn cycles(&self) -> impl Iterator<Item = (u32, u64)> {
        let addresses = (self.cycles.start..).step_by(2);
        addresses.zip(self.cycles.counts.iter().copied()).filter(|&(_, cycles)| cycles > 0)
    }
}

impl InstructionCycles {
    #[cold]
    fn widen_and_add(&mut self, pc: u32, cycles: u32) {
        if pc < self.start {
            self.counts.splice(..0, vec![0; (self.start - pc) as usize / 2]);
            self.start = pc;
        }
        let index = (pc - self.start) as usize / 2;
        self.counts.resize(self.counts.len().max(index + 1), 0);
        self.counts[index] += u64::from(cycles);
    }
}

impl<'a> CallTree<'a> {
    pub fn new(functions: &'a Functions, entry: u32) -> Self {
        Self {
            functions,
            nodes: vec![CallNode::new(None, entry & !1)],
            edges: HashMap::default(),
            frames: Vec::new(),
            running: InstructionCycles::default(),
            lowest_sp: u32::MAX,
            deepest: Vec::new(),
        }
    }

    /// Runs `call`, which calls the root with this stack pointer while the tree observes.
    pub fn record<T>(&mut self, sp: u32, call: impl FnOnce(&mut Self) -> T) -> T {
        self.push(StackFrame { node: 0, entry_sp: sp, return_address: 0, is_tail_call: false });
        let result = call(self);
        self.unwind_to(0);
        result
    }

    /// Subtracts the overhead of making the calls from the root's last instructions.
    pub fn discount(&mut self, mut cycles: u64) {
        for count in self.nodes[0].cycles.counts.iter_mut().rev() {
            let taken = cycles.min(*count);
            (*count, cycles) = (*count - taken, cycles - taken);
        }
    }

    /// The entry of each function in the deepest chain of calls, with the bytes of its frame.
    pub fn deepest_chain(&self) -> impl Iterator<Item = (u32, u32)> {
        let floors =
            self.deepest.iter().skip(1).map(|frame| frame.entry_sp).chain([self.lowest_sp]);
        self.deepest.iter().zip(floors).map(|(frame, floor)| {
            (self.nodes[frame.node].entry, frame.entry_sp.saturating_sub(floor))
        })
    }

    /// Moves the cycles of the top frame's node between that node and `running`.
    fn swap_running(&mut self) {
        if let Some(top) = self.frames.last() {
            mem::swap(&mut self.running, &mut self.nodes[top.node].cycles);
        }
    }

    fn push(&mut self, frame: StackFrame) {
        self.swap_running();
        self.nodes[frame.node].calls += 1;
        self.frames.push(frame);
        self.swap_running();
    }

    fn unwind_to(&mut self, depth: usize) {
        self.swap_running();
        self.frames.truncate(depth);
        self.swap_running();
    }

    fn callee(&mut self, caller: usize, Branch { from, to, .. }: Branch) -> usize {
        let nodes = &mut self.nodes;
        *self.edges.entry((caller, from, to)).or_insert_with(|| {
            let mut ancestors =
                std::iter::successors(Some(caller), |&at| Some(nodes[at].caller?.0));
            ancestors.find(|&at| nodes[at].entry == to).unwrap_or_else(|| {
                nodes.push(CallNode::new(Some((caller, from)), to));
                nodes.len() - 1
            })
        })
    }

    /// The depth of the frame that was entered by a real call, below any tail calls.
    fn latest_call(&self) -> usize {
        self.frames.iter().rposition(|frame| !frame.is_tail_call).unwrap_or(0)
    }

    #[inline(never)]
    fn follow(&mut self, branch: Branch) {
        let Some(&top) = self.frames.last() else { return };
        let Branch { kind, next, to, sp, .. } = branch;
        let entry = self.nodes[top.node].entry;
        if kind == BranchKind::Indirect && to == top.return_address && sp >= top.entry_sp {
            return self.unwind_to(self.latest_call());
        }
        // A `switch`, or the `bl` that gcc uses for a long jump on the Cortex-M0+.
        if self.functions.is_inside(entry, to) {
            return;
        }
        if kind == BranchKind::Call {
            let node = self.callee(top.node, branch);
            self.push(StackFrame { node, entry_sp: sp, return_address: next, is_tail_call: false });
        } else if self.functions.is_entry(to) {
            if to != entry && sp == top.entry_sp {
                let node = self.callee(top.node, branch);
                // Functions that jump to each other in a circle take no stack.
                let chain = self.latest_call()..self.frames.len();
                let again = chain.into_iter().find(|&depth| self.frames[depth].node == node);
                let frame = again.map_or(StackFrame { node, is_tail_call: true, ..top }, |depth| {
                    self.frames[depth]
                });
                self.unwind_to(again.unwrap_or(self.frames.len()));
                self.push(frame);
            }
        } else if sp >= top.entry_sp {
            // A return to another place in a caller: `longjmp`, or gcc's helpers for a `switch`.
            let holds =
                |frame: &StackFrame| self.functions.is_inside(self.nodes[frame.node].entry, to);
            if let Some(depth) = self.frames.iter().rposition(holds) {
                self.unwind_to(depth + 1);
            }
        }
    }

    #[cold]
    fn note_deepest(&mut self, sp: u32) {
        self.lowest_sp = sp;
        self.deepest.clone_from(&self.frames);
    }
}

impl CallObserver for CallTree<'_> {
    #[inline(always)]
    fn retired(&mut self, pc: u32, cycles: u32, sp: u32) {
        match self.running.counts.get_mut(pc.wrapping_sub(self.running.start) as usize / 2) {
            Some(count) => *count += u64::from(cycles),
            None => self.running.widen_and_add(pc, cycles),
        }
        if sp < self.lowest_sp {
            self.note_deepest(sp);
        }
    }

    #[inline(always)]
    fn branched(&mut self, branch: Branch) {
        if branch.kind != BranchKind::Jump || self.functions.is_entry(branch.to) {
            self.follow(branch);
        }
    }
}
