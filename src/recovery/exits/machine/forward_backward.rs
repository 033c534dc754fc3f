//! The forward-backward algorithm on the speed's chain. Most of a host's fit is spent here, so the
//! loops are over fixed arrays of `f32`, which the compiler can do several at a time.

use super::speed::{ChainCounts, JUMP, MARGIN, PerState, SPEEDS, STRIDES, SWITCH, SpeedChain, add};

/// A number for each speed, with zeros on both sides for steps that leave the grid.
type Padded = [f32; SPEEDS + 2 * MARGIN];

/// One call, given those before it.
struct Filtered {
    /// The joint probability of each state and this call's time, and its sum in each regime.
    joint: [Padded; 2],
    masses: [f32; 2],
    /// The probability that it came by a jump.
    jumped: f32,
}

fn unpadded(values: &Padded) -> &[f32] {
    &values[MARGIN..MARGIN + SPEEDS]
}

/// In separate lanes, so that no addition waits for the last.
#[inline(never)]
fn sum(terms: &[f32]) -> f32 {
    let mut lanes = [0.0_f32; 16];
    for some in terms.as_chunks::<16>().0 {
        lanes = std::array::from_fn(|lane| lanes[lane] + some[lane]);
    }
    lanes.iter().sum()
}

/// A regime's chances of each move, as factors: of staying, of each stride in one direction, and
/// of a change of regime.
#[derive(Clone, Copy)]
struct Walk {
    stay: f32,
    strides: [f32; STRIDES.len()],
    switch: f32,
}

// Each loop is a function of its own, or the compiler cannot see that its arrays do not overlap.

/// Sums what reaches each speed from `own`'s neighbours and from the `other` regime. Steps are
/// symmetric, so this serves both directions.
#[inline(never)]
fn walked(walk: Walk, own: &Padded, other: &Padded, to: &mut [f32; SPEEDS]) {
    for (to, at) in to.iter_mut().zip(MARGIN..MARGIN + SPEEDS) {
        let by =
            |kind: usize| walk.strides[kind] * (own[at - STRIDES[kind]] + own[at + STRIDES[kind]]);
        *to = (walk.stay * own[at] + walk.switch * other[at]) + (by(0) + by(1) + by(2));
    }
}

/// Adds `factor` · a · b to each of `sums`.
#[inline(never)]
fn add_products(sums: &mut [f32], factor: f32, a: &[f32], b: &[f32]) {
    let (sums, a, b) = (&mut sums[..SPEEDS], &a[..SPEEDS], &b[..SPEEDS]);
    sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, (a, b))| *sum += factor * a * b);
}

/// Sets each of `to` to (`scale` · a + `shift` · b) · c.
#[inline(never)]
fn mix(to: &mut [f32], scale: f32, a: &[f32], shift: f32, b: &[f32], c: &[f32]) {
    let terms = a[..SPEEDS].iter().zip(&b[..SPEEDS]).zip(&c[..SPEEDS]);
    to[..SPEEDS]
        .iter_mut()
        .zip(terms)
        .for_each(|(to, ((a, b), c))| *to = (scale * a + shift * b) * c);
}

/// Adds each state's part in each move but a jump, over that move's chance.
#[inline(never)]
fn count_moves(
    moved: &mut [[f32; SPEEDS]; SWITCH + 1],
    from: &[f32; SPEEDS],
    own: &Padded,
    other: &Padded,
) {
    let [near, middle, far, switched] = moved;
    for speed in 0..SPEEDS {
        let at = MARGIN + speed;
        let by = |kind: usize| from[speed] * (own[at - STRIDES[kind]] + own[at + STRIDES[kind]]);
        near[speed] += by(0);
        middle[speed] += by(1);
        far[speed] += by(2);
        switched[speed] += from[speed] * other[at];
    }
}

impl SpeedChain {
    /// Within `regime`, with a change from the regime `switching`.
    fn walk(&self, regime: usize, switching: usize) -> Walk {
        let moves = &self.moves[regime];
        Walk {
            stay: (1.0 - moves.iter().sum::<f64>()).max(0.0) as f32,
            strides: std::array::from_fn(|kind| moves[kind] as f32 / 2.0),
            switch: self.moves[switching][SWITCH] as f32,
        }
    }

    fn forward<'a>(
        &self,
        calls: usize,
        density: impl Fn(usize) -> [&'a [f32; SPEEDS]; 2],
    ) -> Vec<Filtered> {
        let none = [[0.0; SPEEDS + 2 * MARGIN]; 2];
        let (mut all, mut jumped, mut per_total) =
            (Vec::<Filtered>::with_capacity(calls), 1.0, 1.0);
        let (walks, mut prior) = ([self.walk(0, 1), self.walk(1, 0)], [0.0; SPEEDS]);
        for call in 0..calls {
            let (before, mut joint) = (all.last().map_or(&none, |last| &last.joint), none);
            for (regime, density) in density(call).into_iter().enumerate() {
                walked(walks[regime], &before[regime], &before[1 - regime], &mut prior);
                let (to, arrivals) = (&mut joint[regime][MARGIN..], &self.arrivals[regime]);
                mix(to, per_total, &prior, jumped, arrivals, density);
            }
            let masses = [sum(unpadded(&joint[0])), sum(unpadded(&joint[1]))];
            all.push(Filtered { joint, masses, jumped });
            per_total = (masses[0] + masses[1]).recip();
            jumped =
                per_total * (0..2).map(|at| masses[at] * self.moves[at][JUMP] as f32).sum::<f32>();
        }
        all
    }

    /// Runs over `calls` calls in a row. `density` gives a call's density in each state, and
    /// `visit` takes its posterior over them, from the last call to the first.
    pub(crate) fn smooth<'a>(
        &self,
        calls: usize,
        density: impl Fn(usize) -> [&'a [f32; SPEEDS]; 2],
        mut visit: impl FnMut(usize, &PerState),
    ) -> ChainCounts {
        let mut counts = ChainCounts::default();
        // For each move but a jump, and each state that it leaves, its count over its chance.
        let mut moved = [[[0.0; SPEEDS]; SWITCH + 1]; 2];
        // The density of the later calls given each state of the next, and given a jump to it.
        let (mut ahead, mut after_jump) = ([[0.0; SPEEDS + 2 * MARGIN]; 2], 1.0);
        let (mut later, mut here, mut posterior) =
            ([[0.0; SPEEDS]; 2], [0.0; SPEEDS], [[0.0; SPEEDS]; 2]);
        let (walks, ones) = ([self.walk(0, 0), self.walk(1, 1)], [1.0; SPEEDS]);
        for (call, now) in self.forward(calls, &density).iter().enumerate().rev() {
            let per_total = (now.masses[0] + now.masses[1]).recip();
            counts.log_likelihood -= f64::from(per_total).ln();
            let mut by_jump = [1.0; 2];
            for regime in (0..2).filter(|_| call + 1 < calls) {
                let (own, other) = (&ahead[regime], &ahead[1 - regime]);
                walked(walks[regime], own, other, &mut later[regime]);
                mix(&mut here, per_total, unpadded(&now.joint[regime]), 0.0, &ones, &ones);
                count_moves(&mut moved[regime], &here, own, other);
                by_jump[regime] = self.moves[regime][JUMP] as f32 * after_jump;
                counts.moves[regime][JUMP] +=
                    f64::from(per_total * now.masses[regime] * by_jump[regime]);
            }
            here.fill(0.0);
            for (regime, density) in density(call).into_iter().enumerate() {
                let (later, by_jump) = (&later[regime], per_total * by_jump[regime]);
                mix(
                    &mut posterior[regime],
                    per_total,
                    later,
                    by_jump,
                    &ones,
                    unpadded(&now.joint[regime]),
                );
                mix(&mut ahead[regime][MARGIN..], per_total, later, by_jump, &ones, density);
                let (ahead, arrivals) = (unpadded(&ahead[regime]), &self.arrivals[regime]);
                add_products(&mut here, 1.0, ahead, arrivals);
                add_products(&mut counts.arrivals[regime], now.jumped, ahead, arrivals);
                add(&mut counts.visits[regime], &posterior[regime]);
            }
            after_jump = sum(&here);
            visit(call, &posterior);
        }
        for (regime, moved) in moved.iter().enumerate() {
            for (kind, each) in moved.iter().enumerate() {
                let directions = if kind == SWITCH { 1.0 } else { 2.0 };
                counts.moves[regime][kind] =
                    f64::from(sum(each)) * self.moves[regime][kind] / directions;
            }
        }
        counts
    }
}

#[test]
fn forward_backward_agrees_with_a_sum_over_every_path() {
    use crate::testing::assert_near;
    let chain = SpeedChain::default();
    let state = |call: usize, regime: usize| -> [f32; SPEEDS] {
        std::array::from_fn(|speed| 1.0 / (1.0 + (speed + regime).abs_diff(40 + 3 * call) as f32))
    };
    let densities = [0, 1].map(|call| [state(call, 0), state(call, 1)]);
    let states = || (0..2).flat_map(|regime| (0..SPEEDS).map(move |speed| (regime, speed)));
    let (mut total, mut from_calm_40, mut jumps) = (0.0, 0.0, 0.0);
    for ((r, from), (s, to)) in states().flat_map(|a| states().map(move |b| (a, b))) {
        let moves = chain.moves[r];
        let walk = match STRIDES.iter().position(|&stride| stride == from.abs_diff(to)) {
            _ if r != s => f64::from(from == to) * moves[SWITCH],
            Some(kind) => moves[kind] / 2.0,
            None => f64::from(from == to) * (1.0 - moves.iter().sum::<f64>()),
        };
        let jump = moves[JUMP] * f64::from(chain.arrivals[s][to]);
        let rest = f64::from(chain.arrivals[r][from] * densities[0][r][from] * densities[1][s][to]);
        total += rest * (walk + jump);
        jumps += rest * jump;
        from_calm_40 += f64::from((r, from) == (0, 40)) * rest * (walk + jump);
    }
    let mut first = 0.0;
    let counts = chain.smooth(2, |call| densities[call].each_ref(), |_, at| first = at[0][40]);
    assert_near(counts.log_likelihood, total.ln(), 1e-5);
    assert_near(f64::from(first), from_calm_40 / total, 1e-5);
    assert_near(counts.moves[0][JUMP] + counts.moves[1][JUMP], jumps / total, 1e-5);
}
