//! Rectangles and angles on a page, and a few statistics. Coordinates are in points from the page's
//! top left corner.

use hayro::kurbo;

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Rect {
    pub fn point(x: f32, y: f32) -> Self {
        Self {
            left: x,
            top: y,
            right: x,
            bottom: y,
        }
    }

    pub fn around(rects: impl IntoIterator<Item = Self>) -> Self {
        rects.into_iter().reduce(Self::union).unwrap_or_default()
    }

    pub fn width(self) -> f32 {
        self.right - self.left
    }

    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    pub fn area(self) -> f32 {
        self.width() * self.height()
    }

    pub fn middle_x(self) -> f32 {
        self.left.midpoint(self.right)
    }

    pub fn middle_y(self) -> f32 {
        self.top.midpoint(self.bottom)
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let shared = Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        };
        (shared.width() >= 0.0 && shared.height() >= 0.0).then_some(shared)
    }

    pub fn grown(self, by: f32) -> Self {
        Self {
            left: self.left - by,
            top: self.top - by,
            right: self.right + by,
            bottom: self.bottom + by,
        }
    }

    pub fn contains(self, x: f32, y: f32) -> bool {
        (self.left..=self.right).contains(&x) && (self.top..=self.bottom).contains(&y)
    }

    pub fn contains_centre_of(self, other: Self) -> bool {
        self.contains(other.middle_x(), other.middle_y())
    }

    /// Returns the width of the horizontal overlap. A negative value is the gap between the two
    /// rectangles.
    pub fn overlap_x(self, other: Self) -> f32 {
        self.right.min(other.right) - self.left.max(other.left)
    }

    /// Returns the bounding box of this rectangle after the page is rotated so that text at `angle`
    /// is horizontal.
    pub fn unrotated(self, angle: Angle) -> Self {
        let corners = [
            (self.left, self.top),
            (self.right, self.top),
            (self.left, self.bottom),
            (self.right, self.bottom),
        ];
        Self::around(
            corners
                .map(|(x, y)| angle.unrotate(x, y))
                .map(|(x, y)| Self::point(x, y)),
        )
    }
}

impl From<kurbo::Rect> for Rect {
    fn from(rect: kurbo::Rect) -> Self {
        let rect = rect.abs();
        Self {
            left: to_f32(rect.x0),
            top: to_f32(rect.y0),
            right: to_f32(rect.x1),
            bottom: to_f32(rect.y1),
        }
    }
}

/// The direction of text, in degrees clockwise from the horizontal.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Angle(i16);

impl Angle {
    /// Snaps a direction to a right angle that is close to it, since the text layer of a scan is
    /// often a few degrees off.
    #[expect(clippy::cast_possible_truncation, reason = "at most 180")]
    pub fn of(direction: kurbo::Vec2) -> Self {
        let degrees = direction.atan2().to_degrees();
        let right_angle = (degrees / 90.0).round() * 90.0;
        Self(
            ((if (degrees - right_angle).abs() < 5.0 {
                right_angle
            } else {
                degrees.round()
            }) as i16)
                .rem_euclid(360),
        )
    }

    pub fn is_axis_aligned(self) -> bool {
        self.0 % 90 == 0
    }

    /// Returns this angle after the page is rotated so that text at `other` is horizontal.
    pub fn relative_to(self, other: Self) -> Self {
        Self((self.0 - other.0).rem_euclid(360))
    }

    pub fn unrotate(self, x: f32, y: f32) -> (f32, f32) {
        if self.0 == 0 {
            return (x, y);
        }
        let (sin, cos) = f32::from(self.0).to_radians().sin_cos();
        (x * cos + y * sin, y * cos - x * sin)
    }
}

#[expect(
    clippy::cast_possible_truncation,
    reason = "a page needs no more precision"
)]
pub fn to_f32(length: f64) -> f32 {
    length as f32
}

/// Returns the value below which the given share of the values lies, or 0 if there are no values.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "an index"
)]
pub fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> f32 {
    let mut values: Vec<_> = values.into_iter().collect();
    let Some(last) = values.len().checked_sub(1) else {
        return 0.0;
    };
    *values
        .select_nth_unstable_by((last as f32 * share) as usize, f32::total_cmp)
        .1
}

pub fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    quantile(values, 0.5)
}

/// Returns the share of the items that pass the test, or 0 if there are no items.
pub fn share<T>(items: impl IntoIterator<Item = T>, mut test: impl FnMut(T) -> bool) -> f32 {
    let mut passed = 0_usize;
    let mut all = 0_usize;
    for item in items {
        passed += usize::from(test(item));
        all += 1;
    }
    passed as f32 / all.max(1) as f32
}
