//! Small changes to a model's exits and pauses that are worth trying.

use super::neighbourhood::Neighbourhood;
use crate::recovery::exits::decision::thresholds::MIN_SECOND_KIND;
use crate::recovery::exits::model::likelihood::cost_prior_penalty;
use crate::recovery::exits::model::sample::FitSample;
use crate::recovery::exits::model::{Increment, MAX_EXITS, MAX_PAUSES, Model};

/// The share of calls that a new model takes to be delayed.
const DELAYED_AT_FIRST: f64 = 0.06;
/// The fewest uses of an exit and of a pause. One odd time must not make an exit, and a pause needs
/// more, since any few long calls differ by about a sum of costs. The share of a second kind of
/// call is always enough.
const FEWEST_USES: [f64; 2] = [1.5, 7.0];

/// With a share of delayed calls added at every scale, since EM cannot raise a share from zero.
pub(crate) fn with_initial_delays(model: Model) -> Model {
    Model { delays: model.delays.plus(DELAYED_AT_FIRST), ..model }
}

/// Two costs closer than this are merged. Noise of another shape, or a timer's ticks, could have
/// split one cost so.
pub(crate) fn resolution(model: &Model, sample: &FitSample) -> f64 {
    1.5 * model.noise.variance(1).sqrt().max(sample.timer.tick)
}

/// `model` without the steps that its sample cannot tell apart or hardly uses. `None` where it
/// has none.
pub(crate) fn pruned(model: &Model, sample: &FitSample) -> Option<Model> {
    let resolution = resolution(model, sample);
    let tidy = |steps: &[Increment], least_share: f64| {
        let mut kept: Vec<Increment> = Vec::new();
        for step in steps {
            match kept.last_mut() {
                Some(last) if step.cost - last.cost < resolution => *last = joined(last, step),
                _ if step.share < least_share => {}
                _ => kept.push(*step),
            }
        }
        kept
    };
    let exits = tidy(&model.exits, FEWEST_USES[0] / (model.mean_rejections() * sample.size));
    let mut pauses = tidy(&model.pauses, (FEWEST_USES[1] / sample.size).min(MIN_SECOND_KIND));
    // The noise of a call with no rejection tells a pause from the base.
    pauses.retain(|pause| pause.cost >= model.noise.variance(0).sqrt());
    let is_simpler = exits.len() + pauses.len() < model.exits.len() + model.pauses.len();
    (is_simpler && !exits.is_empty()).then(|| model.with_exits(exits).with_pauses(pauses))
}

fn joined(a: &Increment, b: &Increment) -> Increment {
    let share = a.share + b.share;
    Increment { cost: (a.cost * a.share + b.cost * b.share) / share, share }
}

fn with(steps: &[Increment], step: Increment) -> Vec<Increment> {
    [steps, &[step]].concat()
}

fn without(steps: &[Increment], which: usize) -> Vec<Increment> {
    [&steps[..which], &steps[which + 1..]].concat()
}

/// The steps' indices, from the rarest up.
pub(super) fn by_share(steps: &[Increment]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..steps.len());
    order.sort_by(|&a, &b| steps[a].share.total_cmp(&steps[b].share));
    order
}

impl Neighbourhood<'_> {
    /// Models with an exit or a pause fewer.
    pub fn simpler(&self) -> Vec<Model> {
        let (model, pauses) = (self.model, &self.model.pauses);
        let rarest = by_share(pauses).first().map(|&at| model.with_pauses(without(pauses, at)));
        let dropped = self.without_rarest_exit().into_iter().chain(rarest);
        self.with_closest_joined().into_iter().chain(dropped.map(with_initial_delays)).collect()
    }

    fn with_closest_joined(&self) -> Option<Model> {
        let (model, exits) = (self.model, &self.model.exits);
        // The variance that joining two neighbours hands over to the noise.
        let lost = |left: &usize| {
            let (a, b) = (exits[*left], exits[left + 1]);
            a.share * b.share / (a.share + b.share) * (b.cost - a.cost).powi(2)
        };
        let left = (0..exits.len() - 1).min_by(|a, b| lost(a).total_cmp(&lost(b)))?;
        let mut merged = without(exits, left);
        merged[left] = joined(&exits[left], &exits[left + 1]);
        let mut merged = model.with_exits(merged);
        merged.noise.0[1] += lost(&left);
        Some(merged)
    }

    pub fn without_rarest_exit(&self) -> Option<Model> {
        let exits = &self.model.exits;
        (exits.len() > 1).then(|| self.model.with_exits(without(exits, by_share(exits)[0])))
    }

    /// Models with an exit more, where the calls that lie on no site suggest one.
    pub fn with_rare_exits(&self) -> Vec<Model> {
        let (model, exits) = (self.model, &self.model.exits);
        let wanted = self.proposed_exits().filter(|_| exits.len() < MAX_EXITS);
        wanted.map(|exit| model.with_exits(with(exits, exit))).collect()
    }

    /// Models with an exit or a pause more.
    pub fn richer(&self) -> Vec<Model> {
        let (model, Model { exits, pauses, .. }) = (self.model, self.model);
        let mut models = self.with_rare_exits();
        let (calls, unpaused) = (self.clustered(), 1.0 - model.paused_share());
        for cost in self.crowded_clusters().into_iter().filter(|_| pauses.len() < MAX_PAUSES) {
            let [paused, plain] = [cost, 0.0].map(|excess| calls.near(model.base + excess) + 1.0);
            let share = unpaused * paused / (paused + plain);
            models.push(model.with_pauses(with(pauses, Increment { cost, share })));
        }
        let commonest = by_share(exits).into_iter().rev().take(2);
        models.extend(commonest.filter_map(|which| self.with_split_exit(which)));
        models
    }

    /// Noise that grows with each rejection may be two exits taken for one.
    fn with_split_exit(&self, which: usize) -> Option<Model> {
        let (model, exits) = (self.model, &self.model.exits);
        let Increment { cost, share } = exits[which];
        let offset = (0.8 * model.noise.growth(1.0) / share).sqrt().min(cost / 3.0);
        let halves = [-offset, offset].map(|by| Increment { cost: cost + by, share: share / 2.0 });
        let mut split = model.with_exits([&without(exits, which)[..], &halves].concat());
        split.noise.0[1] *= 0.3;
        split.noise.0[2] *= 0.5;
        (exits.len() < MAX_EXITS && 2.0 * offset > resolution(&split, self.sample)).then_some(split)
    }

    /// Models in which a pause becomes an exit.
    pub fn pauses_as_exits(&self) -> Vec<Model> {
        let (model, Model { exits, pauses, .. }) = (self.model, self.model);
        let as_exit = |(which, pause): (usize, &Increment)| {
            let exit = Increment { share: pause.share / model.mean_rejections(), ..*pause };
            let acceptance = 1.0 / (1.0 / model.acceptance + pause.share);
            let model = model.with_exits(with(exits, exit)).with_pauses(without(pauses, which));
            Model { acceptance, ..model }
        };
        pauses.iter().enumerate().map(as_exit).collect()
    }

    /// Those, and models in which the rarest exit becomes a pause, or an exit is replaced by its
    /// sum with another or their difference, if that is likelier.
    pub fn role_changes(&self) -> Vec<Model> {
        let (model, Model { exits, pauses, .. }) = (self.model, self.model);
        let mut models = self.pauses_as_exits();
        for (rank, which) in by_share(exits).into_iter().enumerate().filter(|_| exits.len() > 1) {
            let (own, rest) = (exits[which], model.with_exits(without(exits, which)));
            if rank == 0 && pauses.len() < MAX_PAUSES {
                let share =
                    (1.0 - model.paused_share()) * (own.share * model.mean_rejections()).min(0.5);
                models.push(rest.with_pauses(with(pauses, Increment { share, ..own })));
            }
            let costs =
                rest.exits.iter().flat_map(|other| [own.cost + other.cost, own.cost - other.cost]);
            for cost in costs.filter(|&cost| {
                cost_prior_penalty(cost, &rest) < cost_prior_penalty(own.cost, &rest)
            }) {
                models.push(with_initial_delays(
                    model.with_exits(with(&without(exits, which), Increment { cost, ..own })),
                ));
            }
        }
        models
    }
}
