//! User tasks, and the assists that are their own.

use super::*;

/// Each task as `name start..end`, with its time running and waiting in assists.
fn tasks(track: &Track) -> Vec<(String, u64, u64)> {
    let tasks = track.tasks.iter().map(|task| {
        let (name, start, end) = (&track.names[task.name], ticks(task.start), ticks(task.end));
        (format!("{name} {start}..{end}"), ticks(task.assist), ticks(task.assist_wait))
    });
    tasks.collect()
}

#[test]
fn a_task_loses_its_goroutines_assists_outside_pauses() {
    let track = track_after_opening(
        r#"1 GCMarkAssistBegin [main.before]
           9 GCMarkAssistEnd
           10 UserTaskBegin 1 0 "request" 0
           11 UserRegionBegin 1 "own" 0
           12 GCMarkAssistBegin [main.short]
           13 GCMarkAssistEnd
           14 UserRegionEnd 1 "own" 0
           20 GCMarkAssistBegin [main.long]
           22 GoBlock "GC mark assist wait for work" 0
           30 STWBegin "GC mark termination" 0
           35 STWEnd
           40 GoStart 1 1
           43 GCMarkAssistEnd
           44 GCMarkAssistBegin [main.short]
           45 GCMarkAssistEnd
           50 UserTaskEnd 1 0"#,
    );
    assert_eq!(tasks(&track), [("request 10..50".to_owned(), 1 + 2 + 3 + 1, 18 - 5)]);
    assert_eq!(functions(&track, track.tasks[0].assist_stack), ["main.long"]);
}

#[test]
fn another_goroutine_counts_only_inside_the_tasks_regions() {
    let track = track_after_opening(
        r#"10 UserTaskBegin 1 0 "request" 0
           60 UserTaskEnd 1 0
           thread 2
           11 ProcStart 1 1
           12 GoStart 2 1
           13 GCMarkAssistBegin 0
           19 GCMarkAssistEnd
           20 UserRegionBegin 1 "outer" 0
           21 UserRegionBegin 1 "inner" 0
           22 GCMarkAssistBegin 0
           24 GCMarkAssistEnd
           25 UserRegionEnd 1 "inner" 0
           26 GCMarkAssistBegin 0
           27 GCMarkAssistEnd
           30 UserRegionEnd 1 "outer" 0
           31 GCMarkAssistBegin 0
           39 GCMarkAssistEnd
           50 UserRegionBegin 1 "outlives the task" 0
           56 GCMarkAssistBegin 0
           70 GCMarkAssistEnd"#,
    );
    assert_eq!(tasks(&track), [("request 10..60".to_owned(), 2 + 1 + 4, 0)]);
}

#[test]
fn tasks_open_at_either_end_are_not_whole() {
    let track = track_after_opening(
        r#"2 UserRegionEnd 4 "older" 0
           5 UserTaskBegin 8 0 "twice ended" 0
           6 UserTaskEnd 8 0
           7 UserTaskEnd 8 0
           10 UserTaskEnd 4 0
           20 UserTaskBegin 9 0 "unfinished" 0
           25 GCMarkAssistBegin 0
           30 HeapAlloc 1"#,
    );
    let expected =
        [("(began before the trace) 0..10", 0), ("twice ended 5..6", 0), ("unfinished 20..30", 5)];
    assert_eq!(tasks(&track), expected.map(|(task, assist)| (task.to_owned(), assist, 0)));
    assert_eq!(track.tasks.iter().map(|task| task.whole).collect::<Vec<_>>(), [false, true, false]);
}
