//! Builds grids from crossing rules, and finds which positions of a grid are merged into one cell.

use crate::pdf::{
    geometry::Rect,
    rules::{Rule, Rules, TOLERANCE, between},
};

/// A grid with more positions than this is graph paper and not a table.
const MAX_POSITIONS: usize = 40_000;
/// Edges closer than this have no room for text between them.
const MIN_CELL_SIZE: f32 = 4.0;

pub struct Lattice {
    /// `xs` holds the edges of the columns, and `ys` the edges of the rows.
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    /// For each position, row by row, the index of the first position of its cell.
    origins: Vec<usize>,
}

/// Returns the grids of a page, smallest first, so that a table inside a frame claims its words
/// before the frame does.
pub fn find(rules: &Rules) -> Vec<Lattice> {
    let count = rules.horizontal.len();
    let mut groups = UnionFind::new(count + rules.vertical.len());
    for (index, horizontal) in rules.horizontal.iter().enumerate() {
        let first = rules
            .vertical
            .partition_point(|vertical| vertical.at < horizontal.from - TOLERANCE);
        let near = rules
            .vertical
            .iter()
            .enumerate()
            .skip(first)
            .take_while(|(_, vertical)| vertical.at <= horizontal.to + TOLERANCE);
        for (other, _) in near.filter(|(_, vertical)| {
            (vertical.from - TOLERANCE..=vertical.to + TOLERANCE).contains(&horizontal.at)
        }) {
            groups.join(index, count + other);
        }
    }
    let mut members: Vec<_> = (0..count + rules.vertical.len())
        .map(|index| (groups.first_of(index), index))
        .collect();
    members.sort_unstable();
    let lattice_of = |group: &[(usize, usize)]| {
        let (horizontal, vertical) =
            group.split_at(group.partition_point(|(_, index)| *index < count));
        let horizontal: Vec<_> = horizontal
            .iter()
            .map(|(_, index)| rules.horizontal[*index])
            .collect();
        let vertical: Vec<_> = vertical
            .iter()
            .map(|(_, index)| rules.vertical[index - count])
            .collect();
        Lattice::new(&horizontal, &vertical, rules)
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
    fn new(horizontal: &[Rule], vertical: &[Rule], rules: &Rules) -> Option<Self> {
        let xs = edges(vertical, horizontal);
        let ys = edges(horizontal, vertical);
        if xs.len() < 3 || ys.len() < 3 || xs.len() * ys.len() > MAX_POSITIONS {
            return None;
        }
        let width = xs.len() - 1;
        let height = ys.len() - 1;
        let is_drawn = |rules: &[Rule], at: f32, from: f32, to: f32| {
            between(rules, at - MIN_CELL_SIZE, at + MIN_CELL_SIZE)
                .iter()
                .any(|rule| rule.share_of(from, to) > 0.6)
        };
        let mut cells = UnionFind::new(width * height);
        for row in 0..height {
            for column in 0..width {
                let position = row * width + column;
                if column > 0 && !is_drawn(&rules.vertical, xs[column], ys[row], ys[row + 1]) {
                    cells.join(position, position - 1);
                }
                if row > 0 && !is_drawn(&rules.horizontal, ys[row], xs[column], xs[column + 1]) {
                    cells.join(position, position - width);
                }
            }
        }
        Some(Self {
            origins: (0..width * height)
                .map(|position| cells.first_of(position))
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

    /// Returns the row and the column that contain the centre of a rectangle.
    pub fn position_of(&self, rect: Rect) -> (usize, usize) {
        let index =
            |edges: &[f32], at: f32| edges[1..edges.len() - 1].partition_point(|edge| *edge < at);
        (
            index(&self.ys, rect.middle_y()),
            index(&self.xs, rect.middle_x()),
        )
    }

    /// Returns the first position of the cell that contains the given position.
    pub fn origin_of(&self, (row, column): (usize, usize)) -> (usize, usize) {
        let origin = self.origins[row * self.width() + column];
        (origin / self.width(), origin % self.width())
    }
}

/// Returns the edges of a grid in one direction. They are the positions of the rules `along` it,
/// and the outer ends of the rules `across` it, since a table may have no frame.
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
    edges.dedup_by(|later, kept| *later - *kept < MIN_CELL_SIZE);
    edges
}

/// Disjoint sets of indexes. The smallest member of a set represents it.
struct UnionFind(Vec<usize>);

impl UnionFind {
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
