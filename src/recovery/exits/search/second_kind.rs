//! A scan for a second kind of call, such as a longer message: a pause that many calls take.
//!
//! With x the time above the base, a pause d in a share w of the calls gives the density
//! (1 − w)·f(x) + w·f(x − d). The pause leaves less of the mean time to rejections, and a change in
//! their probability from q to q′ is an exponential tilt of the loop's density:
//! f′(x) = f(x) · (1 − q′)/(1 − q) · (q′/q)^(x / cost). So one table of f scores every d and w.

use super::moves::{by_share, with_initial_delays};
use super::neighbourhood::Neighbourhood;
use crate::recovery::exits::model::likelihood::ScoredModel;
use crate::recovery::exits::model::sample::{FitSample, Timer, at_share, thin};
use crate::recovery::exits::model::{Increment, Model, Noise};

/// The most calls that are scanned, and the most nodes of the table above the base.
const SCANNED: usize = 200;
const NODES: f64 = 4096.0;
/// The shares that are tried.
const SHARES: [f64; 4] = [0.2, 0.4, 0.6, 0.8];
/// The pauses that are proposed for the model's own loop. Other loops get fewer.
const PROPOSALS: usize = 3;

impl Neighbourhood<'_> {
    /// Models with the same costs and a second kind of call. A fit that lacks the pause may have
    /// explained the paused calls by extra exits, so the loop is also tried without those.
    pub fn with_a_pause(&self) -> Vec<Model> {
        let (model, exits, times) = (self.model, &self.model.exits, thin(&self.times, SCANNED));
        let loops = [
            (Some(model.clone()), PROPOSALS),
            ((exits.len() > 2).then(|| self.with_two_commonest_exits()), PROPOSALS - 1),
            (self.without_rarest_exit().filter(|_| exits.len() != 3), 1),
        ];
        let loops = loops.into_iter().filter_map(|(one, most)| Some((one?, most)));
        loops.flat_map(|(one, most)| with_best_pauses(&one, &times, most)).collect()
    }

    /// Those, and models that undo each other way in which a fit makes up for a missing pause.
    pub fn second_kinds(&self) -> Vec<Model> {
        let (model, exits) = (self.model, &self.model.exits);
        let scaled = |which: usize, factor: f64| {
            let mut exits = exits.clone();
            exits[which].cost *= factor;
            exits
        };
        let common = self.with_two_commonest_exits();
        let shifted = |by: f64| {
            let by = by * common.cheapest();
            common.exits.iter().map(|&exit| Increment { cost: exit.cost + by, ..exit }).collect()
        };
        let mut others = Vec::new();
        if exits.len() > 1 {
            // The cheapest exit is half or twice the true one, and the others may be off by as much.
            others.extend([scaled(0, 2.0), shifted(1.0), shifted(-0.5)]);
        }
        // The dearest exit is two rejections.
        if let [a, .., b] = exits[..]
            && b.cost > 1.45 * a.cost
        {
            others.push(vec![a, Increment { cost: b.cost - a.cost, ..a }]);
        }
        // An exit passes for a pause and its own double.
        let halved = model.pauses.first().map(|_| scaled(exits.len() - 1, 0.5));
        others.extend(halved.clone());

        let times = thin(&self.times, SCANNED);
        let scan = |exits| with_best_pauses(&model.with_exits(exits), &times, 1);
        let mut models = self.with_a_pause();
        models.extend(others.into_iter().flat_map(scan));
        models.extend(self.with_earlier_base());
        models.extend(halved.map(|exits| self.with_no_pause(exits)));
        models
    }

    /// A loop of these `exits` that takes as long on average, with no pause.
    fn with_no_pause(&self, exits: Vec<Increment>) -> Model {
        let paused: f64 = self.model.pauses.iter().map(|pause| pause.cost * pause.share).sum();
        let plain = self.model.with_exits(exits).with_pauses(Vec::new());
        let rejections = (self.model.mean_time() + paused - plain.base) / plain.mean_cost();
        Model { acceptance: (1.0 / (1.0 + rejections)).clamp(0.02, 0.98), ..plain }
    }

    fn with_two_commonest_exits(&self) -> Model {
        let exits = &self.model.exits;
        self.model
            .with_exits(by_share(exits).into_iter().rev().take(2).map(|at| exits[at]).collect())
    }

    /// The faster kind may be rare, or never accepted at once. So the base moves down to the
    /// fastest call, or by a rejection, and the slower kind keeps its times.
    fn with_earlier_base(&self) -> Option<Model> {
        let model = self.model;
        let slower = by_share(&model.pauses).last().map(|&at| model.pauses[at]);
        let base = self.earlier_base().or(slower.map(|_| model.base - model.cheapest()))?;
        let Increment { cost, share } = slower.unwrap_or(Increment { cost: 0.0, share: 0.8 });
        let pauses = vec![Increment { cost: cost + model.base - base, share }];
        Some(with_initial_delays(Model { base, pauses, ..model.clone() }))
    }
}

/// The loop of `model` with each of the pauses that raise its likelihood on `sorted` most.
pub(super) fn with_best_pauses(model: &Model, sorted: &[f64], most: usize) -> Vec<Model> {
    // The times are winsorised against long delays.
    let longest = at_share(sorted, 0.98) - model.base;
    let step = (0.7 * model.noise.variance(0).sqrt()).max(longest / NODES);
    let node = |time: &f64| ((time - model.base).min(longest) / step).round().max(0.0) as usize;
    let nodes = Vec::from_iter(sorted.iter().map(node));
    let (n, step_in_costs) = (nodes.len() as f64, step / model.mean_cost());
    let rejections = nodes.iter().sum::<usize>() as f64 * step_in_costs / n;
    let Noise([flat, linear, square]) = model.noise;
    let plain = with_initial_delays(Model {
        acceptance: (1.0 / (1.0 + rejections)).clamp(0.02, 0.98),
        // Without its pause, a fit has too many delays, and noise that grows too fast.
        delays: model.delays.cleared(),
        noise: Noise([flat.max(step * step), linear / 4.0, square / 4.0]),
        ..model.with_pauses(Vec::new())
    });
    let grid = (0..=nodes[nodes.len() - 1]).map(|node| model.base + node as f64 * step);
    let grid = FitSample::steady(grid.collect(), Timer { tick: 0.0, cutoff: None });
    let table = ScoredModel::new(plain.clone(), &grid).density;

    // The gain in log-likelihood, the pause, and the mean number of rejections that it leaves.
    let mut scored = Vec::new();
    let apart = 2.0 * plain.noise.variance(2).sqrt();
    for shift in (apart / step) as usize..table.len() {
        let later = &nodes[nodes.partition_point(|&node| node < shift)..];
        let ratios = Vec::from_iter(later.iter().map(|&node| table[node - shift] / table[node]));
        let pause = shift as f64 * step_in_costs;
        for share in SHARES.into_iter().filter(|share| share * pause < rejections) {
            let left = rejections - share * pause;
            let more_accepted = (1.0 + rejections) / (1.0 + left);
            let tilt = (more_accepted * left / rejections).ln();
            let odds = share / (1.0 - share) * (-tilt * pause).exp();
            let log_product =
                |few: &[f64]| few.iter().map(|r| 1.0 + odds * r).product::<f64>().ln();
            let gain = ratios.chunks(8).map(log_product).sum::<f64>()
                + n * (((1.0 - share) * more_accepted).ln() + tilt * rejections);
            if gain > 0.0 {
                scored.push((gain, Increment { cost: shift as f64 * step, share }, left));
            }
        }
    }
    let mut models = Vec::new();
    while let Some(&(_, pause, left)) =
        scored.iter().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| models.len() < most)
    {
        scored.retain(|other| (other.1.cost - pause.cost).abs() > apart);
        let acceptance = (1.0 / (1.0 + left)).clamp(0.02, 0.98);
        models.push(Model { acceptance, ..plain.with_pauses(vec![pause]) });
    }
    models
}
