//! The rows of an event block, compressed or plain.

use super::blocks::Layout;
use super::wire::Cursor;

const COMPRESSED: u16 = 1;

// The fields that a compressed row has. The others repeat the previous row's.
const METADATA: u8 = 1;
const CAPTURING_THREAD: u8 = 2;
const THREAD: u8 = 4;
const STACK: u8 = 8;
const ACTIVITY: u8 = 16;
const RELATED_ACTIVITY: u8 = 32;
const PAYLOAD_SIZE: u8 = 128;

/// An event's header.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    pub metadata: u32,
    /// Counts the capturing thread's events from 1, those that were lost included.
    pub sequence: u32,
    pub capturing_thread: u64,
    pub thread: u64,
    pub ticks: u64,
    payload_size: usize,
}

/// Visits each row with its payload. `None` if the block is damaged, or `visit` says so.
pub fn each<'a>(
    mut block: Cursor<'a>,
    layout: Layout,
    mut visit: impl FnMut(&Row, Cursor<'a>) -> Option<()>,
) -> Option<()> {
    let (header_size, flags) = (block.u16()?, block.u16()?);
    block.skip(usize::from(header_size).checked_sub(4)?)?;
    let mut row = Row::default();
    while !block.is_empty() {
        let payload = match flags & COMPRESSED {
            0 => row.read_plain(&mut block, layout)?,
            _ => row.read_compressed(&mut block, layout)?,
        };
        visit(&row, payload)?;
    }
    Some(())
}

impl Row {
    #[inline]
    fn read_compressed<'a>(
        &mut self,
        block: &mut Cursor<'a>,
        layout: Layout,
    ) -> Option<Cursor<'a>> {
        let flags = block.u8()?;
        let has = |field: u8| flags & field != 0;
        if has(METADATA) {
            self.metadata = block.varint()? as u32;
        }
        if has(CAPTURING_THREAD) {
            self.sequence = self.sequence.wrapping_add(block.varint()? as u32);
            self.capturing_thread = block.varint()?;
            block.varint()?; // the processor
        }
        self.sequence = self.sequence.wrapping_add(u32::from(self.metadata != 0));
        if has(THREAD) {
            self.thread = block.varint()?;
        }
        if has(STACK) {
            block.varint()?;
        }
        // Threads are not in time order, so this often steps back.
        self.ticks = self.ticks.wrapping_add(block.varint()?);
        if layout == Layout::Objects {
            block.skip(16 * (usize::from(has(ACTIVITY)) + usize::from(has(RELATED_ACTIVITY))))?;
        } else if has(ACTIVITY) {
            block.varint()?; // a list of labels
        }
        if has(PAYLOAD_SIZE) {
            self.payload_size = block.varint()?.try_into().ok()?;
        }
        block.take(self.payload_size)
    }

    fn read_plain<'a>(&mut self, block: &mut Cursor<'a>, layout: Layout) -> Option<Cursor<'a>> {
        self.metadata = block.skip(4)?.u32()? & !(1 << 31);
        self.sequence = block.u32()?;
        (self.thread, self.capturing_thread) = (block.u64()?, block.u64()?);
        self.ticks = block.skip(8)?.u64()?;
        let size = block.skip(if layout == Layout::Objects { 32 } else { 4 })?.u32()? as usize;
        let payload = block.take(size)?;
        if layout == Layout::Objects {
            block.skip((size.wrapping_neg() % 4).min(block.0.len()))?;
        }
        Some(payload)
    }
}
