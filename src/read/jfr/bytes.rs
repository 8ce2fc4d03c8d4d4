//! The primitive values of a chunk.

use std::borrow::Cow;

/// Bytes that do not say what the format requires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("a value is malformed")]
    Malformed,
    #[error("values nest more than {MAX_NESTING} deep")]
    TooDeep,
}

/// Of values in an event, and of the metadata's tree. The JDK's own reach five.
pub const MAX_NESTING: usize = 32;

/// A string, or the key of one in the chunk's pool of strings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Text<'a> {
    Inline(Cow<'a, str>),
    Pooled(u64),
}

/// What is left to read.
#[derive(Clone, Copy, Debug)]
pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    #[inline]
    pub fn byte(&mut self) -> Result<u8, DecodeError> {
        self.0.split_off_first().copied().ok_or(DecodeError::Malformed)
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8], DecodeError> {
        self.0.split_off(..length).ok_or(DecodeError::Malformed)
    }

    /// Base 128, least significant first; a ninth byte gives all its eight bits.
    #[inline]
    pub fn integer(&mut self) -> Result<u64, DecodeError> {
        let mut value = 0;
        for shift in (0..56).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Ok(value | u64::from(self.byte()?) << 56)
    }

    /// The number of things that follow. Each takes a byte at least, which bounds it.
    pub fn count(&mut self) -> Result<usize, DecodeError> {
        let count = usize::try_from(self.integer()?).ok();
        count.filter(|&count| count <= self.0.len()).ok_or(DecodeError::Malformed)
    }

    pub fn text(&mut self) -> Result<Text<'a>, DecodeError> {
        let text = match self.byte()? {
            0 | 1 => Cow::Borrowed(""), // null and empty
            2 => return self.integer().map(Text::Pooled),
            3 => String::from_utf8_lossy(self.counted()?),
            4 => {
                let units = (0..self.count()?).map(|_| self.integer().map(|unit| unit as u16));
                String::from_utf16_lossy(&units.collect::<Result<Vec<_>, _>>()?).into()
            }
            5 => self.counted()?.iter().copied().map(char::from).collect(), // Latin-1
            _ => return Err(DecodeError::Malformed),
        };
        Ok(Text::Inline(text))
    }

    pub fn skip_text(&mut self) -> Result<(), DecodeError> {
        match self.byte()? {
            0 | 1 => Ok(()),
            2 => self.integer().map(drop),
            3 | 5 => self.counted().map(drop),
            4 => (0..self.count()?).try_for_each(|_| self.integer().map(drop)),
            _ => Err(DecodeError::Malformed),
        }
    }

    /// The next event's type and fields. An event starts with its size, which counts itself.
    #[inline(always)] // the inner loop: most events are only stepped over
    pub fn event(&mut self) -> Result<(u64, Self), DecodeError> {
        if let [size @ 2..0x80, class @ 0..0x80, ..] = *self.0 {
            return Ok((class.into(), Self(&self.take(size.into())?[2..])));
        }
        let mut ahead = *self;
        let size = usize::try_from(ahead.integer()?).map_err(|_| DecodeError::Malformed)?;
        let (event, rest) = self.0.split_at_checked(size).ok_or(DecodeError::Malformed)?;
        let mut fields =
            Self(event.get(self.0.len() - ahead.0.len()..).ok_or(DecodeError::Malformed)?);
        let class = fields.integer()?;
        self.0 = rest;
        Ok((class, fields))
    }

    fn counted(&mut self) -> Result<&'a [u8], DecodeError> {
        let length = self.count()?;
        self.take(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_integers_plain_padded_and_of_nine_bytes() {
        assert_eq!(Bytes(&[0xac, 0x02]).integer(), Ok(300));
        assert_eq!(Bytes(&[0x85, 0x80, 0x80, 0x00]).integer(), Ok(5));
        assert_eq!(Bytes(&[0xff; 9]).integer(), Ok(u64::MAX));
        assert_eq!(Bytes(&[0x80]).integer(), Err(DecodeError::Malformed));
    }

    #[test]
    fn reads_and_skips_every_encoding_of_text() {
        for encoded in [&[3, 3, 0xc3, 0xa9, b'!'][..], &[4, 2, 0xe9, 1, b'!'], &[5, 2, 0xe9, b'!']]
        {
            assert_eq!(Bytes(encoded).text(), Ok(Text::Inline("é!".into())));
            let mut bytes = Bytes(encoded);
            assert_eq!((bytes.skip_text(), bytes.0.len()), (Ok(()), 0));
        }
        assert_eq!(Bytes(&[2, 7]).text(), Ok(Text::Pooled(7)));
        assert_eq!(Bytes(&[4, 0xff, 0xff, 0xff, 0x7f]).text(), Err(DecodeError::Malformed));
    }
}
