//! The grids that crossing rules make, and which of their places form one cell.

use crate::pdf::{
    geometry::Rect,
    rules::{Rule, Rules, TOLERANCE, between},
};

/// A finer grid is graph paper.
const MAX_PLACES: usize = 40_000;
/// Edges closer than this have no room for text between them.
const LEAST_CELL: f32 = 4.0;

pub struct Lattice {
    /// The edges of its columns and of its rows.
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    /// For each place, row by row, the first place of its cell.
    origins: Vec<usize>,
}

/// The smallest come first, so that a table inside a frame has its words before the frame.
pub fn find(rules: &Rules) -> Vec<Lattice> {
    let count = rules.level.len();
    let mut groups = Groups::new(count + rules.upright.len());
    for (index, level) in rules.level.iter().enumerate() {
        let first = rules
            .upright
            .partition_point(|upright| upright.at < level.from - TOLERANCE);
        let near = rules
            .upright
            .iter()
            .enumerate()
            .skip(first)
            .take_while(|(_, upright)| upright.at <= level.to + TOLERANCE);
        for (other, _) in near.filter(|(_, upright)| {
            (upright.from - TOLERANCE..=upright.to + TOLERANCE).contains(&level.at)
        }) {
            groups.join(index, count + other);
        }
    }
    let mut members: Vec<_> = (0..count + rules.upright.len())
        .map(|index| (groups.first_of(index), index))
        .collect();
    members.sort_unstable();
    let lattice_of = |group: &[(usize, usize)]| {
        let (level, upright) = group.split_at(group.partition_point(|(_, index)| *index < count));
        let level: Vec<_> = level.iter().map(|(_, index)| rules.level[*index]).collect();
        let upright: Vec<_> = upright
            .iter()
            .map(|(_, index)| rules.upright[index - count])
            .collect();
        Lattice::new(&level, &upright, rules)
    };
    let mut lattices: Vec<_> = members
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|group| group.len() >= 3)
        .filter_map(lattice_of)
        .collect();
    lattices.sort_by(|a, b| a.rect().area().total_cmp(&b.rect().area()));
    lattices
}

impl Lattice {
    fn new(level: &[Rule], upright: &[Rule], rules: &Rules) -> Option<Self> {
        let xs = edges(upright, level);
        let ys = edges(level, upright);
        if xs.len() < 3 || ys.len() < 3 || xs.len() * ys.len() > MAX_PLACES {
            return None;
        }
        let width = xs.len() - 1;
        let height = ys.len() - 1;
        let is_drawn = |rules: &[Rule], at: f32, from: f32, to: f32| {
            between(rules, at - LEAST_CELL, at + LEAST_CELL)
                .iter()
                .any(|rule| rule.share_of(from, to) > 0.6)
        };
        let mut cells = Groups::new(width * height);
        for row in 0..height {
            for column in 0..width {
                let place = row * width + column;
                if column > 0 && !is_drawn(&rules.upright, xs[column], ys[row], ys[row + 1]) {
                    cells.join(place, place - 1);
                }
                if row > 0 && !is_drawn(&rules.level, ys[row], xs[column], xs[column + 1]) {
                    cells.join(place, place - width);
                }
            }
        }
        Some(Self {
            origins: (0..width * height)
                .map(|place| cells.first_of(place))
                .collect(),
            xs,
            ys,
        })
    }

    pub fn rect(&self) -> Rect {
        Rect {
            left: self.xs[0],
            top: self.ys[0],
            right: self.xs[self.width()],
            bottom: self.ys[self.height()],
        }
    }

    pub fn width(&self) -> usize {
        self.xs.len() - 1
    }

    pub fn height(&self) -> usize {
        self.ys.len() - 1
    }

    /// The row and the column in which the middle of a box is.
    pub fn place_of(&self, rect: Rect) -> (usize, usize) {
        let index =
            |edges: &[f32], at: f32| edges[1..edges.len() - 1].partition_point(|edge| *edge < at);
        (
            index(&self.ys, rect.middle_y()),
            index(&self.xs, rect.middle_x()),
        )
    }

    /// The first place of the cell that a place is in.
    pub fn origin_of(&self, (row, column): (usize, usize)) -> (usize, usize) {
        let origin = self.origins[row * self.width() + column];
        (origin / self.width(), origin % self.width())
    }
}

/// Where the rules stand, and where those across them end, since a table may have no outer frame.
fn edges(along: &[Rule], across: &[Rule]) -> Vec<f32> {
    let ends = [
        across.iter().map(|rule| rule.from).reduce(f32::min),
        across.iter().map(|rule| rule.to).reduce(f32::max),
    ];
    let mut edges: Vec<_> = along
        .iter()
        .map(|rule| rule.at)
        .chain(ends.into_iter().flatten())
        .collect();
    edges.sort_by(f32::total_cmp);
    edges.dedup_by(|later, kept| *later - *kept < LEAST_CELL);
    edges
}

/// Union-find.
struct Groups(Vec<usize>);

impl Groups {
    fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    fn first_of(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, one: usize, other: usize) {
        let one = self.first_of(one);
        let other = self.first_of(other);
        self.0[one.max(other)] = one.min(other);
    }
}
