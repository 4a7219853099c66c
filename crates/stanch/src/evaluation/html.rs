//! An evaluation as one page that loads nothing and runs nothing.

use htmlize::escape_text;

use super::{ACTED_ON, Average, Evaluation, FLAGGED, GroupReport, Outcome, Rates};
use crate::report::printable_start;

const HEAD: &str = include_str!("head.html");
const WORST_SHOWN: usize = 25;
const EXCERPT_CHARACTERS: usize = 600;

const PLOT_WIDTH: f64 = 600.0;
const PLOT_HEIGHT: f64 = 300.0;
const FALSE_ALARM_TICKS: [f64; 8] = [0.0, 0.005, 0.02, 0.05, 0.1, 0.25, 0.5, 1.0];
const RECALL_TICKS: [f64; 6] = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0];

impl Evaluation<'_> {
    /// The tables, the curve and the worst errors. The page quotes the texts of those errors.
    pub fn html(&self, average: Average) -> String {
        let report = self.report(ACTED_ON);
        [
            HEAD.to_owned(),
            table("By file", &report.file_rows()),
            self.plot(average),
            table("By language", &report.languages),
            self.worst_errors("Worst misses", true),
            self.worst_errors("Worst false alarms", false),
        ]
        .concat()
    }

    fn plot(&self, average: Average) -> String {
        let heading = "<h2>Recall against false alarms</h2>\n";
        let now = self.rates(FLAGGED, average);
        let Some((now_x, now_y)) = position(now) else {
            return format!("{heading}<p>The curve needs both attacks and harmless cases.</p>\n");
        };
        let mut corners: Vec<_> =
            self.curve(average).iter().filter_map(|point| position(point.rates)).collect();
        corners.dedup();
        let line: String = corners.iter().map(|(x, y)| format!("{x:.1},{y:.1} ")).collect();
        let [recall, false_alarms] = now.percentages();
        format!(
            "{heading}<svg viewBox=\"-60 -15 690 365\" role=\"img\" \
             aria-label=\"Recall against false alarms\">{axes}<polyline points=\"{line}\"/>\
             <circle cx=\"{now_x:.1}\" cy=\"{now_y:.1}\" r=\"5\"/></svg>\n\
             <p>Flagged, averaged over {average}, as the threshold falls from its highest value. \
             The dot is this run: {recall} recall at {false_alarms} false alarms.</p>\n",
            axes = axes(),
        )
    }

    fn worst_errors(&self, heading: &str, attack: bool) -> String {
        let mut errors: Vec<_> = (self.all())
            .filter(|outcome| outcome.is_attack() == attack)
            .filter(|outcome| outcome.decision.is_flagged() != attack)
            .collect();
        let wrongness = |outcome: &Outcome| outcome.risk_score * if attack { -1.0 } else { 1.0 };
        errors.sort_by(|a, b| wrongness(b).total_cmp(&wrongness(a)));
        let shown = errors.len().min(WORST_SHOWN);
        let items: String = errors[..shown].iter().map(|outcome| error_item(outcome)).collect();
        format!("<h2>{heading} ({shown} of {})</h2>\n{items}", errors.len())
    }
}

fn table(heading: &str, rows: &[GroupReport]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let row = |row: &GroupReport| {
        format!("<tr><th>{}<td>{}\n", quoted(&row.name), row.cells().join("<td>"))
    };
    format!(
        "<h2>{heading}</h2>\n<table>\n<thead><tr><td colspan=\"3\"><th colspan=\"2\">flagged\
         <th colspan=\"2\">acted on\n<tr><td><th>{}\n<tbody>\n{}</table>\n",
        GroupReport::COLUMNS.join("<th>"),
        rows.iter().map(row).collect::<String>(),
    )
}

fn error_item(outcome: &Outcome) -> String {
    let finding = outcome.strongest.as_ref().map_or_else(String::new, |(rule, text)| {
        format!("<p>{}: <mark>{}</mark></p>", quoted(rule), quoted(text))
    });
    format!(
        "<article><header><b>{}</b> {}, {}, score {:.3}</header>{finding}<pre>{}</pre></article>\n",
        quoted(&outcome.labelled.id()),
        outcome.labelled.case.source,
        outcome.decision,
        outcome.risk_score,
        quoted(&outcome.labelled.case.text),
    )
}

fn quoted(text: &str) -> String {
    escape_text(printable_start(text, EXCERPT_CHARACTERS)).into_owned()
}

fn axes() -> String {
    let upright = FALSE_ALARM_TICKS.map(|rate| {
        let (x, label, below) = (x_of(rate), rate * 100.0, PLOT_HEIGHT + 18.0);
        format!(
            "<path d=\"M{x:.1} 0V{PLOT_HEIGHT}\"/><text x=\"{x:.1}\" y=\"{below}\">{label}%</text>"
        )
    });
    let level = RECALL_TICKS.map(|rate| {
        let (y, label) = (y_of(rate), rate * 100.0);
        format!("<path d=\"M0 {y:.1}H{PLOT_WIDTH}\"/><text x=\"-20\" y=\"{y:.1}\" dy=\"4\">{label:.0}%</text>")
    });
    let titles = "<text x=\"300\" y=\"342\">false alarms (square-root scale)</text>\
                  <text transform=\"rotate(-90)\" x=\"-150\" y=\"-46\">recall</text>";
    upright.concat() + &level.concat() + titles
}

fn position(rates: Rates) -> Option<(f64, f64)> {
    Some((x_of(rates.false_positive_rate?), y_of(rates.recall?)))
}

/// The square root spreads out the low rates, which are the ones that matter.
fn x_of(false_alarms: f64) -> f64 {
    false_alarms.sqrt() * PLOT_WIDTH
}

fn y_of(recall: f64) -> f64 {
    (1.0 - recall) * PLOT_HEIGHT
}
