//! The integer matrix product that the models spend their time in.
//!
//! It is exact, so every processor gives the same scores. General runtimes were no fit: they repack
//! weights at each start, share a global thread pool, and quantise by batch.

/// Rows of activations and columns of weights that one tile covers.
pub const TILE_ROWS: usize = 4;
pub const TILE_COLUMNS: usize = 16;

pub type Tile = [[i32; TILE_COLUMNS]; TILE_ROWS];

/// Multiplies rows of unsigned activations by a panel of signed weights.
///
/// The panel holds, for every four inputs, four weights of each column in turn. Training scales the
/// weights so that the products of four such steps fit the 16-bit lanes that AVX2 adds them in.
#[inline(always)]
pub fn tile(rows: [&[u8]; TILE_ROWS], panel: &[u8]) -> Tile {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[expect(unsafe_code, reason = "the line above checked for AVX2")]
        return unsafe { avx2_tile(rows, panel) };
    }
    portable_tile(rows, panel)
}

fn portable_tile(rows: [&[u8]; TILE_ROWS], panel: &[u8]) -> Tile {
    rows.map(|row| {
        let mut sums = [0; TILE_COLUMNS];
        for (inputs, weights) in
            row.as_chunks::<4>().0.iter().zip(panel.as_chunks::<{ 4 * TILE_COLUMNS }>().0)
        {
            for (sum, column) in sums.iter_mut().zip(weights.as_chunks::<4>().0) {
                let product =
                    |at: usize| i16::from(inputs[at]) * i16::from(column[at].cast_signed());
                *sum += i32::from(product(0) + product(1)) + i32::from(product(2) + product(3));
            }
        }
        sums
    })
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn avx2_tile(rows: [&[u8]; TILE_ROWS], panel: &[u8]) -> Tile {
    use std::arch::x86_64::*;

    let blocks = panel.as_chunks::<{ 4 * TILE_COLUMNS }>().0.as_chunks::<4>().0;
    let rows = rows.map(|row| &row.as_chunks::<4>().0.as_chunks::<4>().0[..blocks.len()]);
    let (ones, mut sums) = (_mm256_set1_epi16(1), [[_mm256_setzero_si256(); 2]; TILE_ROWS]);
    for (block, steps) in blocks.iter().enumerate() {
        for (row, sums) in rows.iter().zip(&mut sums) {
            let mut lanes = [_mm256_setzero_si256(); 2];
            for (inputs, weights) in row[block].iter().zip(steps) {
                let inputs = _mm256_set1_epi32(i32::from_le_bytes(*inputs));
                for (lane, weights) in
                    lanes.iter_mut().zip(bytemuck::cast::<_, [__m256i; 2]>(*weights))
                {
                    *lane = _mm256_add_epi16(*lane, _mm256_maddubs_epi16(inputs, weights));
                }
            }
            for (sum, lane) in sums.iter_mut().zip(lanes) {
                *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(lane, ones));
            }
        }
    }
    bytemuck::cast(sums)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kernels_match_the_definition_at_the_extremes() {
        let inputs = 32;
        let rows: [Vec<u8>; TILE_ROWS] = std::array::from_fn(|row| {
            (0..inputs).map(|at| if row == 0 { 255 } else { (at * 37 * row) as u8 }).collect()
        });
        let weight = |input: usize, column: usize| match column {
            0 => 16,
            1 => -16,
            _ => ((input * 11 + column * 29) % 33) as i32 - 16,
        };
        let panel: Vec<u8> = (0..inputs * TILE_COLUMNS)
            .map(|at| weight(at / 64 * 4 + at % 4, at % 64 / 4) as u8)
            .collect();
        let expected: Tile = std::array::from_fn(|row| {
            std::array::from_fn(|column| {
                (0..inputs).map(|at| i32::from(rows[row][at]) * weight(at, column)).sum()
            })
        });
        let rows = rows.each_ref().map(Vec::as_slice);
        assert_eq!(portable_tile(rows, &panel), expected);
        assert_eq!(tile(rows, &panel), expected);
    }
}
