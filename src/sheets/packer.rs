//! Rectangle packing: MaxRects, tallest first, each in the topmost and then leftmost position that fits.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::sprites::MAX_SIDE;
use crate::formats::atlas::Rect;

/// Each frame has a border of one pixel, except along the sheet's edges.
const PADDING: u32 = 2;
/// Divided by the frame count, it gives the number of sheet widths to try.
const PLACEMENT_BUDGET: usize = 6000;
const MAX_TRIAL_COUNT: usize = 48;

pub struct Layout {
    pub size: [u32; 2],
    /// In the order of the given sizes.
    pub rects: Vec<Rect>,
}

/// Returns the smallest layout found for `sizes`, or `None` if none fits the largest sheet.
pub fn pack_rectangles(sizes: &[[u32; 2]]) -> Option<Layout> {
    let padded_sizes: Vec<_> = sizes.iter().map(|size| size.map(|side| side + PADDING)).collect();
    let area: u64 = padded_sizes.iter().map(|&[width, height]| u64::from(width) * u64::from(height)).sum();
    let (min_width, max_width) = (padded_sizes.iter().map(|size| size[0]).max()?, MAX_SIDE + PADDING);
    if area > u64::from(max_width).pow(2) {
        return None;
    }
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| Reverse((sizes[index][1], sizes[index][0])));

    // The widths spread over 0.6 to 1.7 times the side of a square, so that the sheet is never a thin strip.
    let trial_count = (PLACEMENT_BUDGET / sizes.len()).clamp(2, MAX_TRIAL_COUNT) as u64;
    let (min_percent, max_percent) = if trial_count < 8 { (100, 110) } else { (60, 170) };
    let get_width =
        |trial| area.isqrt() * (min_percent + (max_percent - min_percent) * trial / (trial_count - 1)) / 100;
    let mut widths: Vec<_> =
        (0..trial_count).map(|trial| (get_width(trial) as u32).clamp(min_width, max_width)).collect();
    widths.dedup();
    let layouts = widths.par_iter().filter_map(|&width| place_rectangles(&padded_sizes, &order, width));
    let best_layout =
        layouts.min_by_key(|Layout { size: [width, height], .. }| (width * height, width + height, *width));
    best_layout.or_else(|| place_rectangles(&padded_sizes, &order, max_width))
}

fn place_rectangles(padded_sizes: &[[u32; 2]], order: &[usize], sheet_width: u32) -> Option<Layout> {
    let min_size = [0, 1].map(|axis| padded_sizes.iter().map(|size| size[axis]).min().unwrap_or(0));
    let mut free_rects = vec![Rect { x: 0, y: 0, w: sheet_width, h: MAX_SIDE + PADDING }];
    let mut layout = Layout { size: [0, 0], rects: vec![Rect::default(); order.len()] };
    let mut remainders = Vec::new();
    for &index in order {
        let [w, h] = padded_sizes[index];
        let (y, x) = free_rects.iter().filter(|free| free.w >= w && free.h >= h).map(|free| (free.y, free.x)).min()?;
        let used = Rect { x, y, w, h };
        for free in free_rects.extract_if(.., |free| intersects(*free, used)) {
            let parts = subtract_rect(free, used);
            remainders.extend(parts.into_iter().filter(|part| part.w >= min_size[0] && part.h >= min_size[1]));
        }
        // Larger ones go first, so that none is added and later found to lie inside another.
        remainders.sort_unstable_by_key(|part: &Rect| Reverse(part.w * part.h));
        for part in remainders.drain(..) {
            if !free_rects.iter().rev().any(|&free| contains(free, part)) {
                free_rects.push(part);
            }
        }
        let rect = Rect { x, y, w: w - PADDING, h: h - PADDING };
        layout.size = [layout.size[0].max(x + rect.w), layout.size[1].max(y + rect.h)];
        layout.rects[index] = rect;
    }
    Some(layout)
}

fn intersects(a: Rect, b: Rect) -> bool {
    a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h
}

fn contains(outer: Rect, inner: Rect) -> bool {
    outer.x <= inner.x
        && outer.y <= inner.y
        && inner.x + inner.w <= outer.x + outer.w
        && inner.y + inner.h <= outer.y + outer.h
}

/// Returns the parts of `free` to the left of, to the right of, above and below `used`. They overlap, and may be empty.
fn subtract_rect(free: Rect, used: Rect) -> [Rect; 4] {
    let (right, bottom) = (used.x + used.w, used.y + used.h);
    [
        Rect { w: used.x.saturating_sub(free.x), ..free },
        Rect { x: right, w: (free.x + free.w).saturating_sub(right), ..free },
        Rect { h: used.y.saturating_sub(free.y), ..free },
        Rect { y: bottom, h: (free.y + free.h).saturating_sub(bottom), ..free },
    ]
}
