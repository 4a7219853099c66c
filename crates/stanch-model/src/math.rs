//! Float routines, written so that they compile to vector instructions in their callers.

const LANES: usize = 8;

/// Folds `values`, whose length is a multiple of eight, in a fixed order.
#[inline(always)]
pub fn reduce(values: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = [start; LANES];
    for chunk in values.as_chunks::<LANES>().0 {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = join(*lane, value);
        }
    }
    lanes.into_iter().fold(start, join)
}

/// Unlike `f32::max`, this is one instruction, as it does not care about NaN.
#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut lanes = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    lanes.into_iter().sum()
}

#[inline(always)]
pub fn add_scaled(sum: &mut [f32], values: &[f32], factor: f32) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// Adding this leaves a small float's nearest integer in the low bits of the sum.
pub const ROUNDER: f32 = 12_582_912.0;

/// Within 0.01% of `f32::exp`.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let power = smaller(larger(x * std::f32::consts::LOG2_E, -120.0), 120.0);
    let rounded = power + ROUNDER;
    let rest = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let series = 1.0 + rest * (1.0 + rest * (0.5 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0))));
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

#[inline(always)]
pub fn gelu(x: f32) -> f32 {
    x / (1.0 + exp(-x * (1.595_769 + 0.071_354_8 * x * x)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_is_close_to_the_standard_one() {
        for x in (-800..800).map(|step| step as f32 / 10.0) {
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-4, "{x}");
        }
    }
}
