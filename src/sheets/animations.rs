//! Animations from tags and from numbered names. The engine plays a list of frames forward at one rate.

use indexmap::IndexMap;

use super::sprites::Animation;
use crate::base::PackError;

/// The engine's rate for an animation without `fps`.
pub const DEFAULT_FPS: f64 = 10.0;
const MAX_STEP_COUNT: usize = 1 << 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    #[default]
    Forward,
    Reverse,
    Pingpong,
    PingpongReverse,
}

/// A named range of frames, with both ends included.
pub struct Tag {
    pub name: String,
    pub from: usize,
    pub to: usize,
    pub direction: Direction,
    /// How many times the range is crossed; `None` loops.
    pub pass_count: Option<usize>,
}

/// Converts `tag`. `durations` has each frame's milliseconds; if one in the range has none, all play at `default_fps`.
pub fn unroll_tag(tag: &Tag, durations: &[Option<u32>], default_fps: f64) -> Result<Animation, PackError> {
    let Tag { from, to, .. } = *tag;
    if from > to || to >= durations.len() {
        return Err(PackError::TagOutOfRange { tag: tag.name.clone(), from, to, frame_count: durations.len() });
    }
    let durations: Option<Vec<u32>> =
        durations[from..=to].iter().map(|duration| duration.filter(|&ms| ms > 0)).collect();
    let (durations, step_duration, fps) = match durations {
        Some(durations) => {
            let step_duration = durations.iter().copied().fold(0, compute_gcd);
            (durations, step_duration, 1000.0 / f64::from(step_duration))
        }
        None => (vec![1; to - from + 1], 1, default_fps),
    };
    let mut frames = Vec::new();
    for index in list_played_frames(tag) {
        let step_count = (durations[index - from] / step_duration) as usize;
        if frames.len() + step_count > MAX_STEP_COUNT {
            return Err(PackError::AnimationTooLong { name: tag.name.clone(), limit: MAX_STEP_COUNT });
        }
        frames.extend(std::iter::repeat_n(index, step_count));
    }
    Ok(Animation { frames, fps, is_looping: tag.pass_count.is_none() })
}

fn list_played_frames(tag: &Tag) -> impl Iterator<Item = usize> {
    let last_offset = tag.to - tag.from;
    let is_reversed = matches!(tag.direction, Direction::Reverse | Direction::PingpongReverse);
    // The frame at which a ping-pong turns is shared by two passes.
    let is_pingpong = matches!(tag.direction, Direction::Pingpong | Direction::PingpongReverse) && last_offset > 0;
    let period = if is_pingpong { 2 * last_offset } else { last_offset + 1 };
    let length = match tag.pass_count {
        None => period,
        Some(pass_count) if is_pingpong => pass_count.saturating_mul(last_offset).saturating_add(1),
        Some(pass_count) => pass_count.saturating_mul(period),
    };
    (0..length).map(move |step| {
        let phase = step % period;
        let offset = if phase > last_offset { period - phase } else { phase };
        if is_reversed { tag.to - offset } else { tag.from + offset }
    })
}

fn compute_gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { compute_gcd(b, a % b) }
}

/// Makes one looping animation of all frames whose names differ only in a final number, in numeric order.
pub fn group_numbered_frames<'a>(names: impl Iterator<Item = &'a str>, fps: f64) -> Vec<(String, Animation)> {
    let mut groups: IndexMap<&str, Vec<_>> = IndexMap::new();
    for (index, name) in names.enumerate() {
        let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
        if stem.len() < name.len() {
            let digits = name[stem.len()..].trim_start_matches('0');
            let group = groups.entry(stem.trim_end_matches(['_', '-', ' ', '.', '/', ':'])).or_default();
            group.push((digits.len(), digits, index));
        }
    }
    let mut animations = Vec::new();
    for (name, mut members) in groups {
        members.sort_unstable();
        let frames = members.into_iter().map(|(.., index)| index).collect();
        animations.push((name.to_owned(), Animation { frames, fps, is_looping: true }));
    }
    animations
}
