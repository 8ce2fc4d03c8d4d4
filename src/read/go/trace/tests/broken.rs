//! Traces that are cut, damaged or not ours to read.

use super::encode::batch;
use super::*;

const FIRST_PAUSE: &str = "10 STWBegin \"GC sweep termination\" 0\n15 STWEnd\n";
const SECOND_PAUSE: &str =
    "generation 2\nthread 1\n20 STWBegin \"GC mark termination\" 0\n25 STWEnd";

/// One generation with a pause, and the same followed by another.
fn one_and_two(version: u32) -> (Vec<u8>, Vec<u8>) {
    let first = format!("{OPENING}{FIRST_PAUSE}");
    (encode(version, &first), encode(version, &format!("{first}{SECOND_PAUSE}")))
}

fn refusal(bytes: &[u8]) -> String {
    match read(bytes) {
        Err(ReadError::Unusable(message)) => message,
        other => panic!("{other:?}"),
    }
}

/// The message of the one warning, once it is checked that only the first pause is left.
fn warning_after_first_pause(bytes: &[u8], code: &str) -> String {
    let trace = read(bytes).unwrap();
    assert_eq!(spans(&trace.tracks[0]), ["10..15 stw all"]);
    assert_eq!(ticks(trace.tracks[0].duration), 15);
    let [warning] = &trace.warnings[..] else { panic!("{:?}", trace.warnings) };
    assert_eq!(warning.code, code);
    warning.message.clone()
}

#[test]
fn a_cut_anywhere_keeps_exactly_the_whole_generations() {
    for version in [22, 25, 26] {
        let (one, two) = one_and_two(version);
        for length in 17..one.len() {
            assert!(refusal(&two[..length]).contains("before its first generation"));
        }
        for length in one.len() + 1..two.len() {
            warning_after_first_pause(&two[..length], "cut-off");
        }
        assert_eq!(read(&two).unwrap().tracks[0].spans.len(), 2);
    }
}

#[test]
fn a_cut_says_how_much_was_dropped() {
    for version in [22, 26] {
        let (one, two) = one_and_two(version);
        let message = warning_after_first_pause(&two[..one.len() + 40], "cut-off");
        assert!(message.contains("Its last 40 B") && message.contains("trace.Stop"), "{message}");
    }
}

#[test]
fn strings_that_filled_a_batch_early_do_not_make_a_generation_whole() {
    let (one, _) = one_and_two(25);
    let strings = (1..=100).flat_map(|id| [vec![5, id, 0xf4, 3], vec![b'x'; 500]].concat());
    let strings: Vec<u8> = [4].into_iter().chain(strings).collect();
    let cut = [one, batch(2, 1, &[8, 1]), batch(2, 1, &[11, 99]), batch(2, 1, &strings)].concat();
    warning_after_first_pause(&cut, "cut-off");
}

#[test]
fn damage_is_named_with_its_place() {
    let (one, _) = one_and_two(26);
    for (tail, error) in [
        (b"panic: oops".to_vec(), "unknown type 112"),
        (batch(2, 1, &[77, 0]), "unknown type 77"),
        (batch(2, 1, &[16, 0, 1]), "past its stated length"),
        (batch(2, 1, &[9, 0, 0, 0]), "number of processors"),
        (batch(2, 1, &[8, 0]), "does not tick"),
        (batch(3, 1, &[]), "out of sequence"),
        (vec![1, 2, 1, 0, 0xff, 0xff, 0xff, 0x7f], "impossible length"),
        ([vec![1], vec![0xff; 11]].concat(), "more than 10 bytes"),
    ] {
        let message = warning_after_first_pause(&[&one[..], &tail].concat(), "damaged");
        assert!(message.contains(&format!("at byte {}", one.len())), "{message}");
        assert!(message.contains(error), "{message}");
    }
}

#[test]
fn experimental_batches_samples_and_a_great_many_batches_change_nothing() {
    let (one, two) = one_and_two(26);
    let experimental = [49, 1, 2, 1, 0, 2, 0xff, 0xff].to_vec();
    let extra = [experimental, batch(2, 1, &[6, 7, 0xff]), batch(2, 9, &[]).repeat(10_000)];
    let padded = [&one, &extra.concat(), &two[one.len()..]].concat();
    assert_eq!(read(&padded).unwrap(), read(&two).unwrap());
}

#[test]
fn a_runtime_that_numbers_its_reasons_otherwise_is_not_trusted_on_assists() {
    let mut bytes = encode(26, &format!("{OPENING}1 GCMarkAssistBegin 0\n2 GCMarkAssistEnd"));
    let at = memchr::memmem::find(&bytes, b"select").unwrap();
    bytes[at..at + 6].copy_from_slice(b"assist");
    assert_eq!(read(&bytes).unwrap().warnings[0].code, "unusual-runtime");
}

#[test]
fn an_old_trace_needs_its_frequency_but_not_its_stacks() {
    let whole = encode(21, "processor 0\n0 Gomaxprocs 1 [main.main]\n10 STWStart 2\n15 STWDone");
    warning_after_first_pause(&whole[..whole.len() - 1], "cut-off");
    assert!(refusal(&whole[..whole.len() / 2]).contains("write the clock's frequency last"));
}

#[test]
fn refusals_say_what_was_found() {
    assert!(
        refusal(b"go 1.27 trace\0\0\0\x01")
            .contains("Go 1.27, which this release cannot read; upgrade")
    );
    assert!(refusal(b"go 1.5 trace\0\0\0\0").contains("record with Go 1.11 to 1.26"));
    assert!(refusal(b"go 1.26 trace\0\0\0").contains("a header but no events"));
    assert!(refusal(&encode(26, "generation 1\n")).contains("how many processors"));
}
