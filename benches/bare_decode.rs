//! The least that reading a Go trace can cost: one core reads the file and decodes every number.
//!
//! `benches/run.py` times it on the file named by its argument.

use std::fs::File;
use std::io::{self, Read};

fn main() -> io::Result<()> {
    let Some(path) = std::env::args().nth(1).filter(|argument| !argument.starts_with('-')) else {
        return Ok(());
    };
    let (mut file, mut buffer) = (File::open(path)?, vec![0; 1 << 16]);
    let (mut sum, mut number, mut shift) = (0_u64, 0_u64, 0);
    while let length @ 1.. = file.read(&mut buffer)? {
        for &byte in &buffer[..length] {
            number |= u64::from(byte & 0x7f).wrapping_shl(shift);
            shift += 7;
            if byte < 0x80 {
                (sum, number, shift) = (sum.wrapping_add(number), 0, 0);
            }
        }
    }
    println!("{sum}");
    Ok(())
}
