//! The MMU curve in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::mmu::Mmu;
use crate::analysis::parameters::quantile_name;

/// A longer list of windows is thinned to about this many for reading.
const READABLE_ROWS: usize = 32;

impl Tabulate for Mmu {
    fn sheet(&self) -> Sheet {
        let (mut table, mut notes) = (self.records(), self.notes());
        let all = table.rows.len();
        if all > READABLE_ROWS {
            table.rows =
                table.rows.into_iter().rev().step_by(all.div_ceil(READABLE_ROWS)).rev().collect();
            notes.push(format!(
                "{} of {all} windows are shown; CSV and JSON have them all.",
                table.rows.len()
            ));
        }
        let figures = vec![("Mean utilization".to_owned(), Cell::Share(self.mean))];
        Sheet { lead: None, figures, tables: vec![table], notes }
    }

    fn records(&self) -> Table {
        let quantiles = self.quantiles.iter().map(|curve| quantile_name(curve.quantile));
        let row = |index: usize| {
            let quantiles =
                self.quantiles.iter().map(|curve| Cell::Share(curve.utilization[index]));
            [Cell::Time(self.window_ns[index]), Cell::Share(self.mmu[index])]
                .into_iter()
                .chain(quantiles)
                .collect()
        };
        let columns = ["window_ns", "mmu"].map(String::from).into_iter().chain(quantiles);
        Table::new("", columns, (0..self.window_ns.len()).map(row))
    }
}
