//! What a move starts from: a fitted model, and its calls with their speed taken out.

use crate::recovery::exits::model::Model;
use crate::recovery::exits::model::likelihood::ScoredModel;
use crate::recovery::exits::model::sample::{FitSample, at_share};

pub(crate) struct Neighbourhood<'a> {
    pub fit: &'a ScoredModel,
    pub model: &'a Model,
    pub sample: &'a FitSample,
    /// Each call's point in the sample, and its time. Ascending.
    pub points: Vec<usize>,
    pub times: Vec<f64>,
}

impl<'a> Neighbourhood<'a> {
    /// The calls are a systematic sample of the points, by the calls expected at each.
    pub fn new(fit: &'a ScoredModel, sample: &'a FitSample) -> Self {
        let (mut points, mut so_far) = (Vec::new(), 0.5);
        for (point, calls) in fit.calls().enumerate() {
            so_far += calls;
            points.resize(so_far as usize, point);
        }
        let times = points.iter().map(|&point| sample.times()[point]).collect();
        Self { fit, model: &fit.model, sample, points, times }
    }

    /// The fastest call, if it lies well below the base. It may be the only one that was accepted
    /// at once.
    pub fn earlier_base(&self) -> Option<f64> {
        Some(self.times[0]).filter(|&time| time < self.model.base - 2.0 * self.clustered().reach)
    }

    /// The calls, with those on one site of few rejections taken as near each other.
    pub fn clustered(&self) -> Clustered<'_> {
        Clustered { sorted: &self.times, reach: 2.0 * self.model.noise.variance(0).sqrt() }
    }
}

/// Sorted values, of which those within `reach` of a place are near it.
#[derive(Clone, Copy)]
pub(crate) struct Clustered<'a> {
    pub sorted: &'a [f64],
    pub reach: f64,
}

impl Clustered<'_> {
    fn around(&self, place: f64) -> &[f64] {
        let from = self.sorted.partition_point(|&value| value < place - self.reach);
        &self.sorted[from..self.sorted.partition_point(|&value| value <= place + self.reach)]
    }

    pub fn near(&self, place: f64) -> f64 {
        self.around(place).len() as f64
    }

    /// The medians of the largest clusters, largest first. `among` are some of the values.
    pub fn most_crowded(&self, among: &[f64], most: usize) -> Vec<f64> {
        let mut around = Vec::from_iter(among.iter().map(|&place| self.around(place)));
        around.sort_by_key(|values| std::cmp::Reverse(values.len()));
        let mut centres: Vec<f64> = Vec::new();
        for centre in around.into_iter().map(|values| at_share(values, 0.5)) {
            let is_new = centres.iter().all(|other| (other - centre).abs() > 2.0 * self.reach);
            centres.extend((is_new && centres.len() < most).then_some(centre));
        }
        centres
    }
}
