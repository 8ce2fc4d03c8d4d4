//! The one way to make a track: a reader fills a builder, and `finish` applies the model's rules.

mod pauses;
mod safepoints;
#[cfg(test)]
mod tests;

use super::{
    Application, Collector, DetailsTable, Interner, Nanos, PerCategory, Phases, Placement,
    ProcessorCount, Settings, Span, Track, clean_name,
};

/// A track that is being filled, in any order and on the file's own clock.
pub type TrackBuilder = Track<Unfinished>;

/// What has to wait until all pauses are known.
#[derive(Clone, Debug, Default)]
pub struct Unfinished {
    /// Each with the processor time that it must hold, if the file gives one.
    outside_pauses: Vec<(Span, Option<Nanos>)>,
}

impl Track {
    /// An empty track in which every category is absent.
    pub fn builder(
        name: impl Into<String>,
        collector: Collector,
        application: Application,
    ) -> TrackBuilder {
        Track {
            name: name.into(),
            collector,
            application,
            settings: Settings::default(),
            placement: Placement::Exact,
            duration: Nanos::ZERO,
            origin: Nanos::ZERO,
            wall_clock_start: None,
            processors: Vec::new(),
            coverage: PerCategory::default(),
            background_is_wall_time: false,
            spans: Vec::new(),
            safepoints: Vec::new(),
            waits: Vec::new(),
            collections: Vec::new(),
            details: DetailsTable::default(),
            phases: Phases::default(),
            heap: Vec::new(),
            own_speeds: Vec::new(),
            tasks: Vec::new(),
            names: Interner::default(),
            lanes: Interner::default(),
            stacks: Interner::default(),
            state: Unfinished::default(),
        }
    }
}

impl TrackBuilder {
    /// Adds work that stops during pauses, as a concurrent phase does. They are cut out of it.
    pub fn add_outside_pauses(&mut self, span: Span) {
        self.state.outside_pauses.push((span, None));
    }

    /// Spreads `total` of processor time evenly over the parts of `span` that no pause covers.
    pub fn spread_outside_pauses(&mut self, span: Span, total: Nanos) {
        self.state.outside_pauses.push((span, Some(total)));
    }

    /// From the first start to the last end of the spans and safepoints so far.
    pub fn extent(&self) -> Option<(Nanos, Nanos)> {
        let spans = self.spans.iter().chain(self.state.outside_pauses.iter().map(|(span, _)| span));
        let stops = self.safepoints.iter().map(|stop| (stop.start, stop.end));
        let all = spans.map(|span| (span.start, span.end)).chain(stops);
        all.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// The track from `start` to `end` of the file's clock.
    pub fn finish(mut self, start: Nanos, end: Nanos) -> Track {
        let end = end.max(self.separate_pauses());
        self.cut_out_pauses();
        self.origin = start;
        self.duration = (end - start).min(Nanos::LONGEST);
        self.shift_and_clip();
        self.sort();
        self.complete_safepoints();
        sort_by_time(&mut self.spans, |span| span.start);
        self.spans.shrink_to_fit();
        self.name = clean_name(&self.name);
        self.names.clean();
        self.lanes.clean();
        self.stacks.drop_index();
        self.into_track()
    }

    fn shift_and_clip(&mut self) {
        let (origin, duration) = (self.origin, self.duration);
        let place = |time: &mut Nanos| *time = (*time - origin).min(duration);
        let place_both = |start: &mut Nanos, end: &mut Nanos| {
            place(start);
            place(end);
            *end = (*end).max(*start);
        };
        self.spans.retain(|span| span.end >= origin && span.start <= origin + duration);
        self.spans.iter_mut().for_each(|span| place_both(&mut span.start, &mut span.end));
        self.safepoints.iter_mut().for_each(|stop| place_both(&mut stop.start, &mut stop.end));
        self.waits.iter_mut().for_each(|wait| place_both(&mut wait.start, &mut wait.end));
        self.collections.iter_mut().for_each(|cycle| place_both(&mut cycle.start, &mut cycle.end));
        self.tasks.iter_mut().for_each(|task| place_both(&mut task.start, &mut task.end));
        self.processors.iter_mut().for_each(|count| place(&mut count.at));
        self.phases.timings.iter_mut().for_each(|timing| place(&mut timing.at));
        self.heap.iter_mut().for_each(|sample| place(&mut sample.at));
        self.own_speeds.iter_mut().for_each(|speed| place(&mut speed.at));
    }

    fn sort(&mut self) {
        sort_by_time(&mut self.safepoints, |stop| stop.start);
        sort_by_time(&mut self.waits, |wait| wait.start);
        sort_by_time(&mut self.tasks, |task| task.start);
        sort_by_time(&mut self.heap, |sample| sample.at);
        sort_by_time(&mut self.own_speeds, |speed| speed.at);
        sort_by_time(&mut self.processors, |count| count.at);
        self.processors.retain(|change| (1..=ProcessorCount::MAX).contains(&change.count));
        self.processors.dedup_by_key(|change| change.count);
        if !self.collections.is_sorted_by_key(|collection| collection.start) {
            self.sort_collections();
        }
    }

    /// Sorts the collections and updates the ids that point at them.
    fn sort_collections(&mut self) {
        let mut order: Vec<u32> = (0..self.collections.len() as u32).collect();
        order.sort_by_key(|&old| self.collections[old as usize].start);
        let mut new_index = vec![0; order.len()];
        for (new, old) in order.into_iter().enumerate() {
            new_index[old as usize] = new as u32;
        }
        let in_spans = self.spans.iter_mut().map(|span| &mut span.collection);
        let in_waits = self.waits.iter_mut().map(|wait| &mut wait.collection);
        let in_phases = self.phases.timings.iter_mut().map(|timing| &mut timing.collection);
        for id in in_spans.chain(in_waits).chain(in_phases).flatten() {
            *id = (new_index[id.index()] as usize).into();
        }
        // In place: a copy of a million collections would be the peak of the whole upload.
        for index in 0..new_index.len() {
            while new_index[index] as usize != index {
                let target = new_index[index] as usize;
                self.collections.swap(index, target);
                new_index.swap(index, target);
            }
        }
    }

    fn into_track(self) -> Track {
        Track {
            name: self.name,
            collector: self.collector,
            application: self.application,
            settings: self.settings,
            placement: self.placement,
            duration: self.duration,
            origin: self.origin,
            wall_clock_start: self.wall_clock_start,
            processors: self.processors,
            coverage: self.coverage,
            background_is_wall_time: self.background_is_wall_time,
            spans: self.spans,
            safepoints: self.safepoints,
            waits: self.waits,
            collections: self.collections,
            details: self.details,
            phases: self.phases,
            heap: self.heap,
            own_speeds: self.own_speeds,
            tasks: self.tasks,
            names: self.names,
            lanes: self.lanes,
            stacks: self.stacks,
            state: (),
        }
    }
}

/// A stable sort, which skips the copy that sorting needs when the reader kept the order.
fn sort_by_time<T>(items: &mut [T], time: impl Fn(&T) -> Nanos) {
    if !items.is_sorted_by_key(&time) {
        items.sort_by_key(time);
    }
}
