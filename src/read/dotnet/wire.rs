//! The numbers and strings of a `.nettrace` file, all little-endian.

/// Takes values off the front of some bytes. `None` means that they ran out.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self, length: usize) -> Option<Self> {
        self.0.split_off(..length).map(Self)
    }

    pub fn skip(&mut self, length: usize) -> Option<&mut Self> {
        self.take(length)?;
        Some(self)
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (array, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*array)
    }

    pub fn u8(&mut self) -> Option<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// A number as wide as the process's pointers.
    pub fn pointer(&mut self, size: usize) -> Option<u64> {
        if size == 4 { self.u32().map(u64::from) } else { self.u64() }
    }

    /// Unsigned LEB128.
    #[inline]
    pub fn varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.u8()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    /// Bytes behind their length as a `u16`.
    pub fn sized(&mut self) -> Option<Self> {
        let length = self.u16()?;
        self.take(length.into())
    }

    /// Version 6's string: UTF-8 behind its length.
    pub fn utf8(&mut self) -> Option<&'a str> {
        let length = self.varint()?.try_into().ok()?;
        str::from_utf8(self.take(length)?.0).ok()
    }

    /// The earlier versions' string: UTF-16, ended by a zero.
    pub fn utf16(&mut self) -> Option<String> {
        let length = self.0.as_chunks::<2>().0.iter().position(|&unit| unit == [0, 0])?;
        let units = self.take(2 * length + 2)?.0.as_chunks::<2>().0[..length].iter();
        Some(String::from_utf16_lossy(&Vec::from_iter(units.map(|&it| u16::from_le_bytes(it)))))
    }
}
