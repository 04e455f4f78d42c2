//! Decoded images.

use super::atlas::Rect;

/// An image in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pixels {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Row by row from the top, with straight alpha.
    pub rgba: Vec<[u8; 4]>,
}

impl Pixels {
    /// Returns a transparent image.
    pub(crate) fn new(width: u32, height: u32) -> Self {
        Self { width, height, rgba: vec![[0; 4]; width as usize * height as usize] }
    }

    /// Returns `None` outside the image.
    pub(crate) fn get_pixel_mut(&mut self, x: i64, y: i64) -> Option<&mut [u8; 4]> {
        let is_inside = (0..self.width.into()).contains(&x) && (0..self.height.into()).contains(&y);
        is_inside.then(|| &mut self.rgba[y as usize * self.width as usize + x as usize])
    }

    pub(crate) fn contains(&self, rect: Rect) -> bool {
        rect.x.saturating_add(rect.w) <= self.width && rect.y.saturating_add(rect.h) <= self.height
    }

    /// Returns the rows of `rect`, which the image must contain.
    pub(crate) fn list_rows(&self, rect: Rect) -> impl Iterator<Item = &[[u8; 4]]> {
        let rows = self.rgba.chunks(self.width as usize).skip(rect.y as usize).take(rect.h as usize);
        rows.map(move |row| &row[rect.x as usize..][..rect.w as usize])
    }

    pub(crate) fn is_transparent(&self, rect: Rect) -> bool {
        self.list_rows(rect).flatten().all(|pixel| pixel[3] == 0)
    }

    pub(crate) fn crop(&self, rect: Rect) -> Self {
        Self { width: rect.w, height: rect.h, rgba: self.list_rows(rect).flatten().copied().collect() }
    }
}
