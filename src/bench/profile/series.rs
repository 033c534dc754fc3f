//! From a tree of addresses to the figures of named functions.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::call_tree::CallTree;
use crate::bench::functions::Functions;
use crate::bench::hash_code::is_hash;
use crate::bench::link_map::LinkMap;
use crate::bench::source_lines::SourceFrame;

/// What the profile calls the adapter through which pqstat makes each call.
pub(crate) const ADAPTER: &str = "(arguments)";

const MOST_LINES: usize = 20;

/// One operation. Cycles and calls are means over its timed calls.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct SeriesProfile {
    pub name: String,
    pub n: u64,
    pub cycles: f64,
    pub hashing_pct: f64,
    pub stack_bytes: u32,
    /// Those with the most cycles of their own come first.
    pub functions: Vec<FunctionProfile>,
    /// The chain of calls that took the most stack, from the outermost.
    pub deepest: Vec<FrameBytes>,
    pub lines: Vec<HotLine>,
    /// Each stack, from the outermost function, with the cycles spent at its top in all calls.
    #[serde(skip)]
    pub stacks: BTreeMap<Vec<StackName>, u64>,
    /// The prefix that the scheme puts before its names.
    #[serde(skip)]
    pub namespace: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StackName {
    pub name: String,
    /// It is a hash, or was called by one.
    pub is_hashing: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct FunctionProfile {
    pub name: String,
    #[serde(rename = "self")]
    pub own: f64,
    /// With all that it calls. A recursive call counts once.
    pub total: f64,
    /// Its real calls. An inlined one leaves nothing to count.
    pub calls: f64,
    /// `total` over `calls`, where it is never inlined.
    pub per_call: Option<f64>,
    /// Its code, with what was inlined into it. 0 if it is only ever inlined.
    pub bytes: u32,
    pub inlined: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct FrameBytes {
    pub name: String,
    pub bytes: u32,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct HotLine {
    pub file: String,
    pub line: u32,
    pub function: String,
    pub cycles: f64,
}

impl SeriesProfile {
    /// A function's name without the scheme's prefix, unless another function has that name.
    pub fn short<'a>(&self, name: &'a str) -> &'a str {
        let is_free = |short: &&str| !self.functions.iter().any(|other| other.name == *short);
        name.strip_prefix(&self.namespace).filter(is_free).unwrap_or(name)
    }
}

/// Turns addresses into the names of functions.
pub(super) struct Symbolizer<'a> {
    pub functions: &'a Functions,
    pub map: &'a LinkMap,
    pub frames: HashMap<u32, Vec<SourceFrame>>,
}

impl Symbolizer<'_> {
    /// gcc marks its copies of a function with suffixes such as `.constprop.0`.
    fn name(&self, entry: u32) -> String {
        let symbol = self.functions.symbol(entry);
        if ["pqstat_keygen", "pqstat_send", "pqstat_receive"].contains(&symbol) {
            return ADAPTER.into();
        }
        let name = symbol.split('.').next().filter(|name| !name.is_empty()).unwrap_or(symbol);
        let is_generator = name.starts_with("pqstat_") && name.contains("randombytes");
        if is_generator { "randombytes" } else { name }.into()
    }

    /// `stack`, then the function at `entry`, then those inlined into it at `address`.
    fn extend(&self, stack: &[StackName], entry: u32, address: u32) -> Vec<StackName> {
        let mut stack = stack.to_vec();
        let unknown = [SourceFrame { function: None, line: None }];
        let frames = self.frames.get(&address).map_or(&unknown[..], Vec::as_slice);
        for (depth, SourceFrame { function, line }) in frames.iter().rev().enumerate() {
            // In assembly, the debug information names only the nearest label.
            let name = function.clone().filter(|_| depth > 0).unwrap_or_else(|| self.name(entry));
            let is_hashing = is_hash(&name, line.as_ref().map(|(file, _)| &**file))
                || stack.last().is_some_and(|caller| caller.is_hashing);
            // gcc may split a function, and inline one part into the other.
            if stack.last().is_none_or(|caller| caller.name != name) {
                stack.push(StackName { name, is_hashing });
            }
        }
        stack
    }

    pub fn profile(&self, name: String, tree: &CallTree, n: u64) -> SeriesProfile {
        let mean = |sum: u64| sum as f64 / n as f64;
        let mut functions = BTreeMap::<String, FunctionProfile>::new();
        let mut stacks = BTreeMap::<_, u64>::new();
        let mut lines = BTreeMap::<_, u64>::new();
        let (mut callers, mut sized) = (Vec::<Vec<StackName>>::new(), BTreeSet::new());
        for node in &tree.nodes {
            let above = node.caller.map_or(Vec::new(), |(caller, site)| {
                self.extend(&callers[caller], tree.nodes[caller].entry, site)
            });
            let own_name = self.name(node.entry);
            let is_continued = above.last().is_some_and(|caller| caller.name == own_name);
            let function = functions.entry(own_name.clone()).or_default();
            function.calls += if is_continued { 0.0 } else { node.calls as f64 };
            if sized.insert(node.entry) {
                let in_section = self.map.bytes_left_at(node.entry).unwrap_or(u32::MAX);
                function.bytes += self.functions.bytes(node.entry).min(in_section);
            }
            let real_depth = above.len() + usize::from(!is_continued);
            for (address, cycles) in node.cycles() {
                let stack = self.extend(&above, node.entry, address);
                for StackName { name, .. } in &stack[real_depth..] {
                    functions.entry(name.clone()).or_default().inlined = true;
                }
                let line = self.frames.get(&address).and_then(|frames| frames[0].line.clone());
                if let Some((line, top)) = line.zip(stack.last()) {
                    *lines.entry((line, top.name.clone())).or_default() += cycles;
                }
                *stacks.entry(stack).or_default() += cycles;
            }
            callers.push(above);
        }
        let (mut all, mut hashing) = (0, 0);
        for (stack, &cycles) in &stacks {
            let Some(top) = stack.last() else { continue };
            all += cycles;
            hashing += if top.is_hashing { cycles } else { 0 };
            functions.entry(top.name.clone()).or_default().own += cycles as f64;
            for name in BTreeSet::from_iter(stack.iter().map(|it| &it.name)) {
                functions.entry(name.clone()).or_default().total += cycles as f64;
            }
        }
        let mut functions = Vec::from_iter(functions.into_iter().map(|(name, sums)| {
            let [own, total, calls] = [sums.own, sums.total, sums.calls].map(|it| it / n as f64);
            let per_call = (!sums.inlined && calls > 0.0).then(|| sums.total / sums.calls);
            FunctionProfile { name, own, total, calls, per_call, ..sums }
        }));
        functions.sort_by(|a, b| b.own.total_cmp(&a.own));
        let mut lines = Vec::from_iter(lines.into_iter().map(|(((file, line), function), sum)| {
            HotLine { file, line, function, cycles: mean(sum) }
        }));
        lines.sort_by(|a, b| b.cycles.total_cmp(&a.cycles));
        lines.truncate(MOST_LINES);
        let frames = tree.deepest_chain();
        let deepest =
            Vec::from_iter(frames.map(|(at, bytes)| FrameBytes { name: self.name(at), bytes }));
        SeriesProfile {
            name,
            n,
            cycles: mean(all),
            hashing_pct: 100.0 * hashing as f64 / all.max(1) as f64,
            stack_bytes: deepest.iter().map(|frame| frame.bytes).sum(),
            namespace: deepest.get(1).map_or("", |api| namespace(&api.name)).into(),
            functions,
            deepest,
            lines,
            stacks,
        }
    }
}

/// What stands before the name of one of the API's functions.
fn namespace(api_function: &str) -> &str {
    let names = ["crypto_", "keypair", "sign", "verify", "open", "enc", "dec"];
    let start = names.iter().find_map(|name| api_function.rfind(name));
    Some(&api_function[..start.unwrap_or(0)]).filter(|it| it.ends_with('_')).unwrap_or_default()
}
