//! The marks on whole trends, of made-up noise and of real repeated runs.

use fastrand::Rng;

use super::*;

/// The GC's share, the longest pause in microseconds, and the share lost in the worst 100 ms.
type Costs = [f64; 3];

/// Runs of `workloads/sizing` in Go: twelve with `GOGC=100`, and six with `GOGC=300`.
const REAL: [Costs; 18] = [
    [0.2074, 160.0, 0.2776],
    [0.2007, 220.0, 0.3098],
    [0.2148, 130.0, 0.2783],
    [0.1970, 850.0, 0.2923],
    [0.1909, 100.0, 0.2722],
    [0.2128, 120.0, 0.2800],
    [0.1957, 110.0, 0.2570],
    [0.1916, 84.0, 0.2721],
    [0.1867, 170.0, 0.2624],
    [0.2021, 100.0, 0.3095],
    [0.2019, 130.0, 0.2856],
    [0.1840, 77.0, 0.2323],
    [0.0708, 110.0, 0.1232],
    [0.0600, 350.0, 0.1183],
    [0.0829, 100.0, 0.1412],
    [0.0426, 78.0, 0.0880],
    [0.0688, 200.0, 0.1048],
    [0.0602, 110.0, 0.1293],
];

/// Even, skewed, mostly tied, and with a spike in one run of ten.
const NOISES: [fn(&mut Rng) -> f64; 4] = [
    |random| 1.0 + 0.3 * random.f64(),
    |random| (1.0 - random.f64()).powf(-0.4).min(90.0),
    |random| f64::from(random.u8(4..6)),
    |random| (1.0 + 0.3 * random.f64()) * if random.u8(..10) == 0 { 20.0 } else { 1.0 },
];

fn marks(runs: &[Costs]) -> Vec<(usize, &'static str)> {
    let point = |&[share, pause, lost]: &Costs| {
        let key = KeyFigures {
            gc_share: Some(share),
            longest_pause_ns: Some(Nanos::from_f64(pause * 1e3)),
            mmu_100ms: Some(1.0 - lost),
        };
        let (id, name, labels) = Default::default();
        TrendPoint { id, name, labels, figures: PointFigures { key, ..PointFigures::default() } }
    };
    let trend = Trend::of(runs.iter().map(point).collect(), 0, &TrendQuery::default());
    trend.changes.iter().map(|change| (change.index, change.code)).collect()
}

/// The figures vary independently, which gives chance the most tries.
fn noisy(count: usize, noise: fn(&mut Rng) -> f64, random: &mut Rng) -> Vec<Costs> {
    (0..count).map(|_| [0.01, 100.0, 0.01].map(|level| level * noise(random))).collect()
}

#[test]
fn noise_alone_marks_at_most_one_trend_in_twenty() {
    let mut random = Rng::with_seed(1);
    let is_marked = |&trial: &usize| {
        let count = [8, 12, 20, 50][trial / NOISES.len() % 4];
        !marks(&noisy(count, NOISES[trial % NOISES.len()], &mut random)).is_empty()
    };
    let marked = (0..480).filter(is_marked).count();
    assert!(marked <= 24, "{marked} of 480");
}

#[test]
fn real_runs_are_marked_where_their_setting_changed() {
    let (mut runs, mut random, mut unchanged_marked) = (REAL, Rng::with_seed(1), 0);
    for trial in 0..200 {
        random.shuffle(&mut runs[..12]);
        random.shuffle(&mut runs[12..]);
        unchanged_marked += usize::from(!marks(&runs[..12]).is_empty());
        if trial < 12 {
            let found = marks(&runs[..15 + trial % 4]);
            assert!(found.contains(&(12, "gc-share")) && found.contains(&(12, "mmu")), "{found:?}");
        }
    }
    assert!(unchanged_marked <= 10, "{unchanged_marked} of 200");
}

#[test]
fn spikes_do_not_hide_a_change() {
    for (spikes, change) in [(&[39][..], 36), (&[3, 20], 36), (&[1, 5, 9, 22], 20)] {
        let mut runs = noisy(40, NOISES[0], &mut Rng::with_seed(2));
        runs[change..].iter_mut().for_each(|run| run[1] *= 2.0);
        spikes.iter().for_each(|&run| runs[run][1] *= 50.0);
        assert_eq!(marks(&runs), [(change, "longest-pause")], "{spikes:?}");
    }
}

#[test]
fn each_lasting_change_is_marked_and_no_spike_is() {
    let found = |levels: &[&[f64]]| {
        let costs = levels.concat().into_iter().zip([1.0, 1.1, 0.9, 1.05].into_iter().cycle());
        changes::of(&[costs.map(|(level, noise)| (level > 0.0).then_some(level * noise)).collect()])
            .concat()
    };
    assert_eq!(found(&[&[1.0; 8], &[2.0; 4]]), [8]);
    assert_eq!(found(&[&[1.0; 8], &[0.0; 2], &[2.0; 7], &[9.0; 7]]), [10, 17]);
    assert_eq!(found(&[&[1.0; 10], &[9.0], &[1.0; 10]]), [0; 0]);
    assert_eq!(found(&[&[1.0; 30], &[9.0; 2]]), [0; 0]);
    assert_eq!(changes::of(&[vec![Some(0.3); 9]]), [[0; 0]]);
    assert_eq!(changes::of(&[Vec::new()]), [[0; 0]]);
}

#[test]
fn too_many_figures_are_refused_by_their_count() {
    let (windows, quantiles) = (vec![KEY_WINDOW; 20_000], vec![0.5; 19_999]);
    let mmu = MmuQuery { windows, quantiles, ..MmuQuery::default() };
    let refusal = TrendQuery { mmu, ..TrendQuery::default() }.admit().unwrap_err();
    assert!(refusal.to_string().contains("has 400000000 values; the limit is 8"));
}
