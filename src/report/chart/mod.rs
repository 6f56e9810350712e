//! Which charts an experiment gets, and what is in them: a file a kind.

mod choose;
mod distribution;
mod heat_map;
mod ladder;
mod lines;
mod palette;
mod roofline;
mod timers;
mod view;

use rayon::prelude::*;

pub use palette::Palette;

use super::Error;
use super::draw::Figure;
use super::files::{CHARTS, Folder};
use super::format::Block;
use super::results::Study;
use crate::spec::{Chart, ChartKind};
use view::View;

/// Draws the experiment's own charts and then the automatic ones, and returns the blocks that show them.
pub fn write(study: &Study, palette: &Palette, folder: &Folder) -> Result<Vec<Block>, Error> {
    let own = study.experiment.charts.iter().zip(1..).map(|(chart, number)| (format!("chart-{number}"), chart.clone()));
    let charts: Vec<_> = own.chain(choose::charts(study)).collect();
    let publish = |(index, (name, chart)): (usize, &(String, Chart))| {
        let is_own = index < study.experiment.charts.len();
        match figure(study, chart, palette) {
            Some(figure) => Some(figure.publish(folder, &format!("{CHARTS}/{}-{name}", study.stem))),
            None if is_own => {
                let title = chart.title.as_ref().map(|title| format!(" ({title})")).unwrap_or_default();
                Some(Ok(Block::Notice(format!("Chart {}{title} has nothing to show in this run.", index + 1))))
            }
            None => None,
        }
    };
    charts.par_iter().enumerate().filter_map(publish).collect()
}

/// `None` if no point has what the chart shows.
fn figure(study: &Study, chart: &Chart, palette: &Palette) -> Option<Figure> {
    let view = View::filtered(study, chart, palette);
    match chart.kind.unwrap_or(ChartKind::Lines) {
        ChartKind::Lines => lines::figure(view),
        ChartKind::Ladder => ladder::figure(view),
        ChartKind::HeatMap => heat_map::figure(view),
        ChartKind::Roofline => roofline::figure(view),
        ChartKind::Distribution => distribution::figure(view),
        ChartKind::Timers => timers::figure(view),
    }
}
