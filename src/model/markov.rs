//! The forward-backward pass over a hidden Markov chain.

use itertools::Itertools;

/// The probability of each state at each step, given the whole chain.
///
/// `states` has the number of states at each step. `transitions(step, from)` lists the states of `step` that state
/// `from` of the step before leads to, each with a weight that includes the likelihood of what `step` observes. Before
/// the first step there is only state 0. The time is linear in the transitions from states that can be reached.
pub fn posteriors<T>(states: &[usize], transitions: impl Fn(usize, usize) -> T) -> Vec<Vec<f64>>
where
    T: IntoIterator<Item = (usize, f64)>,
{
    let mut beliefs: Vec<Vec<f64>> = Vec::with_capacity(states.len());
    for (step, &count) in states.iter().enumerate() {
        let mut forward = vec![0.0; count];
        let before = beliefs.last().map_or(&[1.0][..], Vec::as_slice);
        for (from, probability) in before.iter().enumerate().filter(|(_, probability)| **probability > 0.0) {
            transitions(step, from).into_iter().for_each(|(to, weight)| forward[to] += probability * weight);
        }
        beliefs.push(normalised(forward));
    }
    let mut backward = vec![1.0; states.last().copied().unwrap_or_default()];
    for step in (1..states.len()).rev() {
        let onward = |(from, &forward): (usize, &f64)| match forward > 0.0 {
            true => transitions(step, from).into_iter().map(|(to, weight)| weight * backward[to]).sum(),
            false => 0.0,
        };
        let before = &mut beliefs[step - 1];
        backward = normalised(before.iter().enumerate().map(onward).collect_vec());
        *before = normalised(before.iter().zip(&backward).map(|(forward, backward)| forward * backward).collect_vec());
    }
    beliefs
}

/// Scaled to add up to 1, unless all are 0.
fn normalised(mut weights: Vec<f64>) -> Vec<f64> {
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds up the weight of every path through the chain, one path at a time.
    fn by_every_path(states: &[usize], weight: impl Fn(usize, usize, usize) -> f64) -> Vec<Vec<f64>> {
        let mut sums = states.iter().map(|&count| vec![0.0; count]).collect_vec();
        for path in states.iter().map(|&count| 0..count).multi_cartesian_product() {
            let from = |step: usize| if step == 0 { 0 } else { path[step - 1] };
            let product: f64 = (0..path.len()).map(|step| weight(step, from(step), path[step])).product();
            path.iter().zip(&mut sums).for_each(|(&state, sums)| sums[state] += product);
        }
        let total: f64 = sums[0].iter().sum();
        sums.into_iter().map(|step| step.into_iter().map(|sum| sum / total).collect()).collect()
    }

    #[test]
    fn the_pass_agrees_with_a_sum_over_every_path() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let states = (0..random.usize(1..6)).map(|_| random.usize(1..5)).collect_vec();
            // Many transitions are impossible, but one path, through every state 0, is always open.
            let mut weight = |to: usize| if to == 0 || random.bool() { 0.01 + random.f64() } else { 0.0 };
            let table: Vec<[[f64; 4]; 4]> =
                states.iter().map(|_| [(); 4].map(|()| std::array::from_fn(&mut weight))).collect();
            let fast = posteriors(&states, |step, from| table[step][from].into_iter().take(states[step]).enumerate());
            let naive = by_every_path(&states, |step, from, to| table[step][from][to]);
            for (fast, naive) in fast.concat().into_iter().zip_eq(naive.concat()) {
                assert!((fast - naive).abs() < 1e-12, "{fast} and {naive} for {states:?}");
            }
        }
    }

    #[test]
    fn a_long_chain_of_tiny_weights_does_not_underflow() {
        let beliefs = posteriors(&[2; 5_000], |_, _| [(0, 3e-100), (1, 1e-100)]);
        assert!(beliefs.iter().all(|belief| (belief[0] - 0.75).abs() < 1e-9));
        assert!(posteriors(&[], |_, _| []).is_empty());
    }
}
