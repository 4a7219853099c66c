//! A dense layer with 8-bit arithmetic. Each row is quantised alone, so no score depends on its batch.

use multiversion::multiversion;

use crate::math::{ROUNDER, larger, reduce, smaller};
use crate::matmul::{TILE_COLUMNS, TILE_ROWS, tile};
use crate::weights::Weights;

pub struct Linear {
    inputs: usize,
    /// In the panel layout that [`tile`] reads.
    panels: &'static [u8],
    scales: Vec<f32>,
    /// The sum of each output's weights, which accounts for the offset of the quantised inputs.
    sums: Vec<f32>,
    biases: Vec<f32>,
}

impl Linear {
    pub fn load(weights: &Weights, name: &str) -> Self {
        let [scales, sums, biases] =
            ["scales", "sums", "biases"].map(|part| weights.floats(&format!("{name}.{part}")));
        let panels = weights.bytes(&format!("{name}.panels"));
        Self { inputs: panels.len() / biases.len(), panels, scales, sums, biases }
    }

    /// Maps each row of `input` to a row of the result.
    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        apply(self, input)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn apply(layer: &Linear, input: &[f32]) -> Vec<f32> {
    let (inputs, outputs) = (layer.inputs, layer.biases.len());
    let rows = input.len() / inputs;
    let mut levels = vec![0u8; rows.next_multiple_of(TILE_ROWS) * inputs];
    let mut grids = Vec::with_capacity(rows);
    for (row, levels) in input.chunks_exact(inputs).zip(levels.chunks_exact_mut(inputs)) {
        let lowest = reduce(row, f32::MAX, smaller);
        let step = larger(reduce(row, f32::MIN, larger) - lowest, 1e-6) / 255.0;
        let per_step = 1.0 / step;
        for (level, value) in levels.iter_mut().zip(row) {
            *level = ((value - lowest) * per_step + ROUNDER).to_bits() as u8;
        }
        grids.push((lowest, step));
    }

    let mut output = vec![0.0; rows * outputs];
    for (index, panel) in layer.panels.chunks_exact(inputs * TILE_COLUMNS).enumerate() {
        let [scales, sums, biases] = [&layer.scales, &layer.sums, &layer.biases]
            .map(|all| &all.as_chunks::<TILE_COLUMNS>().0[index]);
        for first in (0..rows).step_by(TILE_ROWS) {
            let products =
                tile(std::array::from_fn(|row| &levels[(first + row) * inputs..][..inputs]), panel);
            for (row, products) in (first..rows).zip(&products) {
                let (lowest, step) = grids[row];
                let output = &mut output[row * outputs + index * TILE_COLUMNS..][..TILE_COLUMNS];
                for at in 0..TILE_COLUMNS {
                    output[at] =
                        products[at] as f32 * step * scales[at] + lowest * sums[at] + biases[at];
                }
            }
        }
    }
    output
}
