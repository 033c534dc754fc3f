//! Standard errors of a fitted model, from the Fisher information I and the delta method:
//! se = √(gᵀ I⁻¹ g) for a quantity with gradient g.
//!
//! The parameters are the base, then each exit's cost, then the log of each exit's mean number of
//! uses in a call.

use rand_distr::{Distribution, StudentT};

use crate::recovery::exits::model::linear::Symmetric;
use crate::recovery::exits::model::sites::SiteLayer;
use crate::recovery::exits::model::{DOF, Increment, Model};
use crate::stats::rng::stream;

/// Times drawn from the model to average the information over.
const DRAWS: f64 = 3000.0;

#[derive(Clone, Debug)]
pub(crate) struct FisherInformation {
    matrix: Symmetric,
}

/// The derivatives of a quantity by each parameter.
#[derive(Clone, Debug)]
pub(crate) struct Gradient(Vec<f64>);

impl Gradient {
    /// `by_exit` gives the derivatives by an exit's cost and by the log of its uses.
    pub fn new(
        model: &Model,
        base: f64,
        by_exit: impl Fn(usize, &Increment) -> (f64, f64),
    ) -> Self {
        let exits = model.exits.iter().enumerate().map(|(which, exit)| by_exit(which, exit));
        let (costs, uses): (Vec<f64>, Vec<f64>) = exits.unzip();
        Self([vec![base], costs, uses].concat())
    }

    /// Of the log of one exit's share of the rejections.
    pub fn log_share(model: &Model, of: usize) -> Self {
        Self::new(model, 0.0, |which, exit| (0.0, f64::from(which == of) - exit.share))
    }
}

impl FisherInformation {
    /// The information in `n` calls. It allows for not knowing which site each came from.
    pub(crate) fn new(model: &Model, layers: &[SiteLayer], n: f64, seed: u64) -> Self {
        let exit_count = model.exits.len();
        let (mut rng, noise) = (stream(seed, 2), StudentT::new(DOF).expect("DOF is positive"));
        // A systematic sample of the sites, each with noise of its own.
        let (mut draws, mut so_far) = (Vec::new(), 0.5);
        for layer in layers {
            for site in &layer.sites {
                so_far += DRAWS * layer.weight * site.share;
                let draw = || site.time + layer.variance(site).sqrt() * noise.sample(&mut rng);
                draws.resize_with(so_far as usize, draw);
            }
        }

        let mut information = Symmetric::zeros(2 * exit_count + 1);
        let mut score = vec![0.0; 2 * exit_count + 1];
        for time in draws {
            let mut total = f64::MIN_POSITIVE.sqrt();
            score.fill(0.0);
            for layer in layers {
                let chances = (layer.rejections + 1) as f64 * (1.0 - model.acceptance);
                for (index, site) in layer.near(time) {
                    let (density, weight) = layer.kernel(site).at(time);
                    let pull = density * weight * (time - site.time) / layer.variance(site);
                    total += density;
                    score[0] += pull;
                    for (which, (exit, count)) in
                        model.exits.iter().zip(layer.counts(index)).enumerate()
                    {
                        score[1 + which] += pull * count;
                        score[1 + exit_count + which] += density * (count - chances * exit.share);
                    }
                }
            }
            information.add_outer(n / DRAWS / (total * total), &score);
        }
        // An exit too rare to turn up in the draws was still seen at least once.
        for which in 0..exit_count {
            information.add_diagonal(1 + which, 0.1 / model.noise.variance(4));
            information.add_diagonal(1 + exit_count + which, 0.3);
        }
        Self { matrix: information }
    }

    pub fn standard_error(&self, gradient: &Gradient) -> f64 {
        let direction = self.matrix.solve(&gradient.0);
        direction.iter().zip(&gradient.0).map(|(a, b)| a * b).sum::<f64>().sqrt()
    }

    /// The likeliest model in which the quantity is `errors` standard errors higher.
    pub fn shifted(&self, model: &Model, gradient: &Gradient, errors: f64) -> Model {
        let length = errors / self.standard_error(gradient);
        let change: Vec<f64> = self.matrix.solve(&gradient.0).iter().map(|x| x * length).collect();
        let exit_count = model.exits.len();
        let exits: Vec<Increment> = (model.exits.iter().enumerate())
            .map(|(which, exit)| Increment {
                cost: (exit.cost + change[1 + which]).max(exit.cost / 2.0),
                share: exit.share * model.mean_rejections() * change[1 + exit_count + which].exp(),
            })
            .collect();
        let rejections: f64 = exits.iter().map(|exit| exit.share).sum();
        Model {
            base: model.base + change[0],
            acceptance: 1.0 / (1.0 + rejections),
            ..model.with_exits(exits)
        }
    }
}
