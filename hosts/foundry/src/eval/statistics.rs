//! Intervals and a paired test. They use only the arithmetic that every machine rounds alike, so a report verifies
//! anywhere.

/// For 95% confidence.
const Z: f64 = 1.959964;
const TRIALS: u32 = 9_999;
/// Up to so many differences, every way to flip their signs is tried.
const EXHAUSTIVE: usize = 16;

/// Wilson's interval. Scores between 0 and 1 vary less than passes do, so for them it is wider than it need be.
pub(super) fn wilson(mean: f64, count: u64) -> [f64; 2] {
    let count = count.max(1) as f64;
    let spread = Z * (mean * (1.0 - mean) / count + Z * Z / (4.0 * count * count)).sqrt();
    [-spread, spread]
        .map(|it| rounded(((mean + Z * Z / (2.0 * count) + it) / (1.0 + Z * Z / count)).clamp(0.0, 1.0)))
}

/// The normal interval of the mean, after Bonett and Price: a made-up gain and loss keep it open when few differ.
pub(super) fn paired_interval(differences: &[f64]) -> [f64; 2] {
    let count = differences.len() as f64 + 2.0;
    let mean = differences.iter().sum::<f64>() / count;
    let square = (differences.iter().map(|it| it * it).sum::<f64>() + 2.0) / count;
    let spread = Z * ((square - mean * mean) / count).sqrt();
    [-spread, spread].map(|it| rounded((mean + it).clamp(-1.0, 1.0)))
}

/// How often random signs would put the sum as far from 0. For passes and failures this is McNemar's exact test.
pub(super) fn sign_flips(differences: &[f64]) -> f64 {
    let moved: Vec<f64> = differences.iter().copied().filter(|it| *it != 0.0).collect();
    if moved.iter().all(|it| it.abs() == moved[0].abs()) {
        return binomial(moved.len(), moved.iter().filter(|it| **it > 0.0).count());
    }
    let observed = moved.iter().sum::<f64>().abs() - 1e-9;
    let is_as_far = |signs: &mut dyn FnMut() -> u64| {
        let flipped = |chunk: &[f64]| {
            let signs = signs();
            chunk
                .iter()
                .enumerate()
                .map(|(at, it)| if signs >> at & 1 == 0 { *it } else { -*it })
                .sum::<f64>()
        };
        moved.chunks(64).map(flipped).sum::<f64>().abs() >= observed
    };
    if moved.len() <= EXHAUSTIVE {
        let ways = 1_u64 << moved.len();
        return (0..ways).filter(|signs| is_as_far(&mut || *signs)).count() as f64 / ways as f64;
    }
    let mut state = 0;
    let as_far = (0..TRIALS).filter(|_| is_as_far(&mut || split_mix(&mut state))).count();
    (as_far as f64 + 1.0) / f64::from(TRIALS + 1)
}

/// The chance that `tosses` of a coin split as unevenly as this. Weights are relative to the middle, so none overflows.
fn binomial(tosses: usize, heads: usize) -> f64 {
    let (mut weight, mut tail, mut all) = (1.0, 0.0, 0.0);
    for fewer in (0..=tosses / 2).rev() {
        let both_sides = if 2 * fewer == tosses { weight } else { 2.0 * weight };
        all += both_sides;
        tail += if fewer <= heads.min(tosses - heads) { both_sides } else { 0.0 };
        weight *= fewer as f64 / (tosses - fewer + 1) as f64;
    }
    tail / all
}

/// Its numbers are part of the format, so they come from no library that could change them.
fn split_mix(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

fn rounded(figure: f64) -> f64 {
    (figure * 1e6).round() / 1e6 + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// By trying every way to flip the signs.
    fn counted(differences: &[f64]) -> f64 {
        let flipped = |sums: Vec<f64>, it: &f64| sums.iter().flat_map(|sum| [sum + it, sum - it]).collect();
        let (sums, observed) = (differences.iter().fold(vec![0.0], flipped), differences.iter().sum::<f64>());
        sums.iter().filter(|sum| sum.abs() >= observed.abs() - 1e-9).count() as f64 / sums.len() as f64
    }

    #[test]
    fn each_way_to_find_p_agrees_with_counting() {
        let mut random = fastrand::Rng::with_seed(20);
        for round in 0..60 {
            let (count, steps) = (round % 20, if round < 20 { 1 } else { 4 });
            let differences: Vec<f64> =
                (0..count).map(|_| f64::from(random.i32(-steps..=steps)) / f64::from(steps)).collect();
            let is_sampled = steps > 1 && differences.iter().filter(|it| **it != 0.0).count() > EXHAUSTIVE;
            let error = (sign_flips(&differences) - counted(&differences)).abs();
            assert!(error < if is_sampled { 0.02 } else { 1e-12 }, "{differences:?}");
        }
    }

    #[test]
    fn many_cases_neither_overflow_nor_vanish() {
        // Two standard deviations, less the half that the tail includes.
        assert!((binomial(10_000, 5_100) - 0.046_586).abs() < 1e-5);
        assert_eq!((binomial(100_000, 0), binomial(100_000, 50_000)), (0.0, 1.0));
    }

    #[test]
    fn the_intervals_cover_the_truth_about_nineteen_times_in_twenty() {
        let mut random = fastrand::Rng::with_seed(20);
        let mut covered = [0, 0];
        for _ in 0..2_000 {
            let mut scores = |chance: f64| Vec::from_iter((0..40).map(|_| f64::from(random.f64() < chance)));
            let (first, second) = (scores(0.6), scores(0.8));
            let differences: Vec<f64> =
                second.iter().zip(&first).map(|(second, first)| second - first).collect();
            let intervals =
                [(wilson(first.iter().sum::<f64>() / 40.0, 40), 0.6), (paired_interval(&differences), 0.2)];
            for (count, ([low, high], truth)) in covered.iter_mut().zip(intervals) {
                *count += i32::from((low..=high).contains(&truth));
            }
        }
        assert!(covered.iter().all(|count| (1_850..=1_950).contains(count)), "{covered:?}");
    }
}
