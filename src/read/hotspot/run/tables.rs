//! Shenandoah's phase tables.
//!
//! They say all that its other lines do and more, so where a log has them they alone are the phase
//! tree. The table at exit repeats the per-cycle ones, and is used only in their absence.

use super::context::Context;
use super::parts::Indents;
use crate::model::{
    CollectionId, Collector, Interner, LimitExceeded, NameId, Nanos, PhaseId, PhaseRole,
    PhaseTiming, PhaseTotal, Phases,
};
use crate::read::hotspot::event::{Row, Table};

#[derive(Clone, Default)]
pub struct Tables {
    phases: Phases,
    /// The table being read.
    open: Option<Open>,
    indents: Indents<(PhaseId, PhaseRole)>,
    /// For each phase, its latest timing.
    latest: Vec<Option<usize>>,
}

#[derive(Clone, Copy)]
struct Open {
    collection: Option<CollectionId>,
    at: Nanos,
    first_timing: usize,
}

impl Tables {
    pub fn add(&mut self, context: &mut Context, line: Table) -> Result<(), LimitExceeded> {
        let Context { track, seen, .. } = context;
        match line {
            Table::Began => {
                let collection = context.last_collection;
                let at = collection.map_or(context.clock.latest(), |id| track.collection(id).start);
                self.open = Some(Open { collection, at, first_timing: self.phases.timings.len() });
                self.indents.clear();
                seen.cycle_tables = true;
                context.infer_collector(Collector::Shenandoah);
            }
            Table::Row(row) => {
                self.row(&row, &mut track.names)?;
                seen.pacing_row |= row.name == "Pacing";
                seen.table_rows = !self.phases.timings.is_empty();
            }
            Table::Total { indent, name, count, total, levels } if !seen.table_rows => {
                if let Some(phase) = self.phase(indent, name, &mut track.names)? {
                    let levels = levels.map(|all| all.map(|it| Nanos::from_micros(it.into())));
                    self.total(PhaseTotal { phase, count, total, levels });
                }
            }
            Table::Total { .. } => {}
            Table::PacingBegan | Table::Paced { .. } => seen.pacing_by_thread = true,
        }
        Ok(())
    }

    fn row(&mut self, row: &Row, names: &mut Interner<NameId>) -> Result<(), LimitExceeded> {
        let Some(Open { collection, at, first_timing }) = self.open else { return Ok(()) };
        let Some(phase) = self.phase(row.indent, row.name, names)? else { return Ok(()) };
        self.latest.resize(self.phases.nodes().len(), None);
        match self.latest[phase.index()].filter(|&timing| timing >= first_timing) {
            // A cycle has two `Concurrent Cleanup` rows; a phase counts once a cycle.
            Some(timing) => self.phases.timings[timing].duration += row.duration,
            None => {
                self.latest[phase.index()] = Some(self.phases.timings.len());
                let timing = PhaseTiming { phase, collection, at, duration: row.duration };
                self.phases.record(timing, row.workers);
            }
        }
        Ok(())
    }

    /// Adds a row of the table at exit.
    fn total(&mut self, total: PhaseTotal) {
        let totals = &mut self.phases.totals;
        match totals.get_mut(total.phase.index()).filter(|known| known.phase == total.phase) {
            Some(known) => (known.total, known.levels) = (known.total + total.total, None),
            None => totals.push(total),
        }
    }

    /// The node for a row, unless the row only repeats others.
    fn phase(
        &mut self,
        indent: usize,
        name: &str,
        names: &mut Interner<NameId>,
    ) -> Result<Option<PhaseId>, LimitExceeded> {
        if name.ends_with("<total>") || name.starts_with("Total Pauses") {
            return Ok(None);
        }
        let parent = self.indents.parent_of(indent);
        let role = match parent {
            // CTR: Thread Roots
            Some(_) if name.contains(':') => PhaseRole::WorkerSum,
            Some((_, PhaseRole::GrossPause)) => PhaseRole::Pause,
            Some((_, role)) => role,
            None if name.ends_with("(G)") => PhaseRole::GrossPause,
            None if name.ends_with("(N)") || name.starts_with("Pause") => PhaseRole::Pause,
            None if name == "Pacing" => PhaseRole::Application,
            None => PhaseRole::Concurrent,
        };
        let phase = self.phases.node(parent.map(|(parent, _)| parent), names.intern(name), role)?;
        self.indents.push(indent, (phase, role));
        Ok(Some(phase))
    }

    pub fn into_phases(self) -> Option<Phases> {
        (!self.phases.nodes().is_empty()).then_some(self.phases)
    }
}
