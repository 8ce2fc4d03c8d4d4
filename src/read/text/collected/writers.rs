//! Learns which fields name a line's writer, and what order the lines are in.
//!
//! Both are judged by the [breaks](crate::read::text::continuity) that they leave in the GC lines.
//! Dividing by pod removes most breaks, dividing by log level or by shard adds some, and dividing
//! by batch changes nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::record::WRITER;
use super::schema::Line;
use super::timestamp::Timestamp;
use crate::model::Nanos;
use crate::read::format::{LogFormat, Mark};
use crate::read::text::continuity::Continuity;
use crate::read::text::format_of;

/// What writers are called, best name first. A key that ends in one of these, or in one and `name`
/// or `id`, needs no proof: it only must not add breaks.
const WRITER_WORDS: [&str; 6] = ["pod", "instance", "logstream", "container", "host", "pid"];

const MAX_COLUMNS: usize = 256;
/// Of the columns that may name the writer, how many are tried.
const MAX_CANDIDATES: usize = 32;
/// Stands between the values in a writer's label.
pub const SEPARATOR: char = '\u{1f}';

pub struct GcLine<'a> {
    pub line: Line<'a>,
    format: usize,
    pub mark: Mark,
    pub time: Option<Nanos>,
}

impl<'a> GcLine<'a> {
    pub fn new(line: Line<'a>, formats: &[LogFormat]) -> Option<Self> {
        let text = line.text.trim_ascii_end();
        let format = format_of(text, formats)?;
        let mark = (formats[format].mark)(text).unwrap_or_default();
        Some(Self { line, format, mark, time: None })
    }
}

/// What puts records in the order written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Order {
    /// Whether the file's end is older than its start.
    pub newest_first: bool,
    reverse: bool,
    /// By timestamp. Records with the same one stay as `reverse` left them.
    sort: bool,
}

impl Order {
    pub fn apply<T>(self, records: &mut [T], time: impl Fn(&T) -> Option<Nanos>) {
        if self.reverse {
            records.reverse();
        }
        if self.sort {
            records.sort_by_key(time);
        }
    }
}

/// One field of all the GC lines.
struct Column<'a> {
    key: &'a str,
    /// Each line's value, numbered from 1 in order of appearance. 0 is for none.
    values: Vec<u32>,
    distinct: FxHashMap<&'a str, u32>,
}

impl Column<'_> {
    /// Whether it is taken for a name without proof, and how good a name it is: least is best.
    fn rank(&self, has_cycles: bool) -> Option<usize> {
        let key = self.key.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
        let by_key = ["", "name", "id"].iter().enumerate().find_map(|(place, suffix)| {
            let stem = key.strip_suffix(suffix)?;
            Some(3 * WRITER_WORDS.iter().position(|word| stem.ends_with(word))? + place / 2 + 1)
        });
        // Values such as `web-1` pass too, if they cannot be a batch's, which never comes back.
        // Nor may they be a shard's: that has no place in a prefix, and makes cycle numbers skip.
        let is_named = self.distinct.keys().all(|value| is_name(value));
        let take_turns = !self.values.is_sorted() && (has_cycles || self.key.contains('#'));
        let by_value = is_named && (self.distinct.len() == 1 || take_turns && self.repeats());
        (self.key == WRITER).then_some(0).or(by_key).or(by_value.then_some(usize::MAX))
    }

    /// Whether it is more than an id of the line itself.
    fn repeats(&self) -> bool {
        self.distinct.len() * 2 <= self.values.len()
    }
}

fn is_name(value: &str) -> bool {
    value.contains(char::is_alphabetic)
        && value.contains(|it: char| it.is_ascii_digit() || it == '-')
        && !value.trim_end_matches(':').contains([' ', ':'])
}

/// The keys that name the writer, best name first, and the order.
pub fn learn(lines: &[GcLine]) -> (Vec<String>, Order) {
    let has_cycles = lines.iter().any(|it| it.mark.cycle.is_some());
    let mut columns: Vec<_> =
        columns(lines).into_iter().map(|it| (it.rank(has_cycles), it)).collect();
    columns
        .retain(|(rank, it)| rank.is_some() || it.repeats() && it.values.iter().any(|&v| v != 1));
    columns.sort_by_key(|(rank, it)| (rank.is_none(), *rank, it.distinct.len()));
    columns.truncate(MAX_CANDIDATES);

    let times: Vec<Nanos> = lines.iter().filter_map(|it| it.time).collect();
    let falls = times.array_windows().map(|[a, b]| a.cmp(b) as isize).sum::<isize>() > 0;
    let try_order = |order: Order| {
        let mut indexes: Vec<usize> = (0..lines.len()).collect();
        order.apply(&mut indexes, |&index| lines[index].time);
        let (keys, breaks) = Grouping { lines, indexes }.best_keys(&columns);
        (breaks, keys, order)
    };
    let unsorted = |reverse| Order { newest_first: reverse, reverse, sort: false };
    let mut best = try_order(unsorted(falls));
    let sorted = [falls, !falls].map(|reverse| Order { newest_first: falls, reverse, sort: true });
    for order in sorted.into_iter().filter(|_| !times.is_empty()).chain([unsorted(!falls)]) {
        if best.0 > 0 {
            let other = try_order(order);
            // Read backwards, a few restarts can pass for one run.
            let is_better = if order.sort { other.0 < best.0 } else { 2 * other.0 + 2 <= best.0 };
            best = if is_better { other } else { best };
        }
    }
    (best.1, best.2)
}

fn columns<'a>(lines: &[GcLine<'a>]) -> Vec<Column<'a>> {
    let (mut columns, mut indexes) = (Vec::<Column>::new(), FxHashMap::default());
    for (row, line) in lines.iter().enumerate() {
        for (key, value) in line.line.fields() {
            if columns.len() < MAX_COLUMNS && !indexes.contains_key(key) {
                let is_time = Timestamp::parse(value).is_some();
                indexes.insert(key, (!is_time).then_some(columns.len()));
                let (values, distinct) = (vec![0; lines.len()], FxHashMap::default());
                columns.extend((!is_time).then_some(Column { key, values, distinct }));
            }
            let column = indexes.get(key).copied().flatten().map(|index| &mut columns[index]);
            if let Some(column) = column.filter(|column| column.values[row] == 0) {
                let next = column.distinct.len() as u32 + 1;
                column.values[row] = *column.distinct.entry(value).or_insert(next);
            }
        }
    }
    columns
}

/// The GC lines in some order, to be divided among writers.
struct Grouping<'a> {
    lines: &'a [GcLine<'a>],
    indexes: Vec<usize>,
}

/// Each line's writer, how many there are, and the breaks that this leaves.
struct Groups {
    of_line: Vec<u32>,
    count: usize,
    breaks: usize,
}

impl Grouping<'_> {
    fn best_keys(&self, columns: &[(Option<usize>, Column)]) -> (Vec<String>, usize) {
        let mut groups = self.groups(vec![0; self.lines.len()], 1);
        let mut keys = Vec::new();
        for (_, column) in columns.iter().filter(|(rank, _)| rank.is_some()) {
            match self.divide(&groups, column) {
                Some(divided) if divided.breaks > groups.breaks => continue,
                Some(divided) => groups = divided,
                // It may tell later writers apart.
                None => {}
            }
            keys.push(column.key.to_owned());
        }
        // Any other must remove half of the breaks, and one for every two writers that it adds.
        while groups.breaks > 0 {
            let divisions =
                columns.iter().filter_map(|(_, it)| Some((self.divide(&groups, it)?, it.key)));
            let cost = |groups: &Groups| 2 * groups.breaks + groups.count;
            let helps = |it: &Groups| 2 * it.breaks <= groups.breaks && cost(it) < cost(&groups);
            let best = divisions.filter(|(it, _)| helps(it)).min_by_key(|(it, _)| cost(it));
            let Some((divided, key)) = best else { break };
            keys.push(key.to_owned());
            groups = divided;
        }
        (keys, groups.breaks)
    }

    /// `None` if the column divides no group.
    fn divide(&self, groups: &Groups, column: &Column) -> Option<Groups> {
        let mut numbers = FxHashMap::default();
        let mut number = |pair| {
            let next = numbers.len() as u32;
            *numbers.entry(pair).or_insert(next)
        };
        let of_line = groups.of_line.iter().zip(&column.values).map(&mut number).collect();
        (numbers.len() > groups.count).then(|| self.groups(of_line, numbers.len()))
    }

    fn groups(&self, of_line: Vec<u32>, count: usize) -> Groups {
        let mut processes = FxHashMap::<_, Continuity>::default();
        let is_break = |&&index: &&usize| {
            let GcLine { format, mark, time, .. } = self.lines[index];
            processes.entry((of_line[index], format, mark.process)).or_default().add(mark, time)
        };
        let breaks = self.indexes.iter().filter(is_break).count();
        Groups { of_line, count, breaks }
    }
}

/// A name for each writer, of only those values in its label that help to tell it from the others.
pub fn writer_names(labels: &[&str]) -> Vec<String> {
    let values: Vec<Vec<&str>> = labels.iter().map(|it| it.split(SEPARATOR).collect()).collect();
    let (mut names, mut distinct) = (vec![String::new(); labels.len()], 1);
    for column in 0..values.iter().map(Vec::len).max().unwrap_or(0) {
        let extended = |(name, values): (&String, &Vec<&str>)| {
            let value = values.get(column).copied().unwrap_or_default();
            let value = value.trim_end_matches([':', '|', ',', ';']);
            let value =
                value.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(value);
            format!("{name} {value}").trim().to_owned()
        };
        let longer: Vec<String> = names.iter().zip(&values).map(extended).collect();
        let count = longer.iter().collect::<FxHashSet<_>>().len();
        if count > distinct {
            (names, distinct) = (longer, count);
        }
    }
    names
}
