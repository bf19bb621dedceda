//! Points and lines on two axes, as SVG.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Result, ensure};
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const SIZE: (u32, u32) = (1100, 600);
const LEGEND_WIDTH: u32 = 240;
const FONT: &str = "sans-serif";
/// Okabe and Ito's, which colour-blind readers can tell apart, with a purple for the yellow.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(60, 60, 60),
    RGBColor(110, 40, 160),
];

pub struct Series {
    pub name: String,
    pub colour: usize,
    /// Whether its marks are rings and not dots.
    pub hollow: bool,
    pub points: Vec<Point>,
}

#[derive(Default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// It may be empty.
    pub label: String,
    /// The quartiles of y.
    pub spread: Option<[f64; 2]>,
    pub is_square: bool,
}

impl Series {
    /// Unlabelled lines, from each one's name, family and points. A family shares a colour.
    pub fn by_family<'a>(
        lines: impl Iterator<Item = (&'a str, &'a str, Vec<(f64, f64)>)>,
        is_hollow: impl Fn(&str) -> bool,
    ) -> Vec<Self> {
        let mut colours = HashMap::new();
        let series = |(name, family, points): (&str, _, Vec<_>)| {
            let unused = colours.len();
            Self {
                name: name.into(),
                colour: *colours.entry(family).or_insert(unused),
                hollow: is_hollow(name),
                points: Vec::from_iter(points.iter().map(|&(x, y)| Point {
                    x,
                    y,
                    ..Point::default()
                })),
            }
        };
        lines.map(series).collect()
    }
}

/// An axis's title, and its scale.
#[derive(Clone, Copy)]
pub enum Scale {
    Linear(&'static str),
    Log(&'static str),
}

pub struct Plot {
    pub title: &'static str,
    pub x: Scale,
    pub y: Scale,
    /// Whether lines join the points of a series.
    pub joined: bool,
    pub series: Vec<Series>,
    /// What a circle and a square stand for, if there are both.
    pub shapes: Option<[&'static str; 2]>,
}

/// Either scale as one type, so that the plotting code is compiled once.
struct Axis {
    warp: fn(f64) -> f64,
    range: Range<f64>,
    ticks: Vec<f64>,
}

impl Axis {
    fn new(scale: Scale, values: Vec<f64>) -> Result<(Self, &'static str)> {
        let least = values.iter().copied().fold(f64::INFINITY, f64::min);
        let most = values.iter().copied().fold(0.0, f64::max);
        ensure!(
            0.0 < least && least <= most,
            "a chart has no values, or one that is not positive"
        );
        let round = |factors: &'static [f64]| {
            (-3..16)
                .flat_map(move |power| factors.iter().map(move |factor| factor * 10f64.powi(power)))
        };
        let (warp, range, ticks, title): (fn(f64) -> f64, _, Vec<_>, _) = match scale {
            Scale::Log(title) => {
                let margin = (most / least).powf(0.06).max(1.2);
                let factors: &[f64] = if most / least > 3000.0 {
                    &[1.0]
                } else {
                    &[1.0, 2.0, 5.0]
                };
                (
                    f64::ln,
                    least / margin..most * margin,
                    round(factors).collect(),
                    title,
                )
            }
            Scale::Linear(title) => {
                let step = round(&[1.0, 2.0, 5.0])
                    .find(|step| most / step < 8.0)
                    .unwrap_or(most);
                let ticks = (0..10).map(|i| f64::from(i) * step).collect();
                (|value| value, 0.0..most * 1.08, ticks, title)
            }
        };
        let ticks = ticks
            .into_iter()
            .filter(|tick| range.contains(tick))
            .collect();
        Ok((Self { warp, range, ticks }, title))
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, &value: &f64, (first, last): (i32, i32)) -> i32 {
        let [start, end, value] = [self.range.start, self.range.end, value].map(self.warp);
        first + (f64::from(last - first) * (value - start) / (end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.clone()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format(value: &f64) -> String {
        (*value as f32).to_string()
    }
}

/// A rectangle of pixels: left, top, right and bottom.
type Room = [i32; 4];

/// A free place beside `(x, y)` for a label, if there is one within the `bounds`.
fn place((x, y): (i32, i32), label: &str, bounds: Room, taken: &[Room]) -> Option<Room> {
    let (width, height) = (label.chars().count() as i32 * 7, 11);
    let (right, left, middle) = (x + 7, x - 7 - width, x - width / 2);
    #[rustfmt::skip]
    let corners = [
        (right, y - 5), (left, y - 5), (middle, y - 18), (middle, y + 7),
        (x + 3, y - 17), (x + 3, y + 6), (left + 4, y - 17), (left + 4, y + 6),
        (right, y - 11), (right, y + 1), (left, y - 11), (left, y + 1),
    ];
    let meets = |a: &Room, b: &Room| a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
    let rooms = corners.map(|(left, top)| [left, top, left + width, top + height]);
    let mut inside = rooms
        .into_iter()
        .filter(|room| bounds[0] <= room[0] && room[2] <= bounds[2]);
    inside.find(|room| !taken.iter().any(|other| meets(room, other)))
}

impl Series {
    fn style(&self) -> ShapeStyle {
        let colour = COLOURS[self.colour % COLOURS.len()];
        ShapeStyle {
            color: colour.into(),
            filled: !self.hollow,
            stroke_width: 2,
        }
    }
}

impl Plot {
    pub fn svg(&self) -> Result<String> {
        let mut svg = String::new();
        self.draw(&SVGBackend::with_string(&mut svg, SIZE).into_drawing_area())?;
        Ok(svg)
    }

    fn draw(&self, page: &DrawingArea<SVGBackend, plotters::coord::Shift>) -> Result<()> {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let (x, x_title) = Axis::new(self.x, points().map(|point| point.x).collect())?;
        let heights = points().flat_map(|point| point.spread.unwrap_or([point.y; 2]));
        let (y, y_title) = Axis::new(self.y, heights.collect())?;
        page.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(page)
            .caption(self.title, (FONT, 22))
            .margin(12)
            .margin_right(LEGEND_WIDTH)
            .x_label_area_size(48)
            .y_label_area_size(84)
            .build_cartesian_2d(x, y)?;
        chart
            .configure_mesh()
            .x_desc(x_title)
            .y_desc(y_title)
            .label_style((FONT, 16))
            .bold_line_style(BLACK.mix(0.1))
            .light_line_style(TRANSPARENT)
            .draw()?;

        let pixel = |point: &Point| chart.backend_coord(&(point.x, point.y));
        let mark = |(x, y): (i32, i32), is_square, style: ShapeStyle| match is_square {
            true => page.draw(&Rectangle::new([(x - 4, y - 4), (x + 4, y + 4)], style)),
            false => page.draw(&Circle::new((x, y), 4, style)),
        };
        let (across, down) = chart.plotting_area().get_pixel_range();
        let bounds = [across.start, down.start, across.end, down.end];
        let mut taken: Vec<Room> = points()
            .map(pixel)
            .map(|(x, y)| [x - 4, y - 4, x + 4, y + 4])
            .collect();
        let legend = |row: i32, name: &str, is_square, style| {
            let (left, top) = (across.end + 20, down.start + 10 + 22 * row);
            mark((left, top), is_square, style)?;
            page.draw(&Text::new(name, (left + 12, top - 5), (FONT, 15)))
        };
        let shown = self
            .series
            .iter()
            .filter(|series| !series.points.is_empty());
        for (row, series) in (0..).zip(shown) {
            let (style, pixels) = (series.style(), series.points.iter().map(pixel));
            if self.joined {
                let width = if series.hollow { 1 } else { 2 };
                page.draw(&PathElement::new(
                    pixels.clone().collect::<Vec<_>>(),
                    style.stroke_width(width),
                ))?;
            }
            for (at, point @ Point { label, .. }) in pixels.zip(&series.points) {
                mark(at, point.is_square, style)?;
                if let Some(quartiles) = point.spread {
                    let ends = quartiles.map(|y| chart.backend_coord(&(point.x, y)));
                    page.draw(&PathElement::new(ends, BLACK))?;
                }
                if let Some(room) = place(at, label, bounds, &taken).filter(|_| !label.is_empty()) {
                    // Widths are guessed, so the end that faces the point is the fixed one.
                    let (x, side) = match (room[2] <= at.0, room[0] >= at.0) {
                        (true, _) => (room[2], HPos::Right),
                        (_, true) => (room[0], HPos::Left),
                        _ => (at.0, HPos::Center),
                    };
                    let font = (FONT, 14)
                        .into_font()
                        .color(&style.color)
                        .pos(Pos::new(side, VPos::Top));
                    page.draw(&Text::new(label.as_str(), (x, room[1]), font))?;
                    taken.push(room);
                }
            }
            legend(row, &series.name, false, style)?;
        }
        let first = self
            .series
            .iter()
            .filter(|it| !it.points.is_empty())
            .count() as i32
            + 1;
        for (row, meaning) in (first..).zip(self.shapes.into_iter().flatten()) {
            legend(row, meaning, row > first, BLACK.mix(0.5).filled())?;
        }
        Ok(page.present()?)
    }
}
