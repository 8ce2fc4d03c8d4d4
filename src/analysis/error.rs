//! Why a question has no answer.

/// Each message says what was found and what to do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AnswerError {
    /// The question is wrong: a 400.
    #[error("{0}")]
    BadQuery(String),
    /// The question is fine, but this file cannot answer it: a 422.
    #[error("{0}")]
    CannotTell(String),
}

impl AnswerError {
    /// Refuses a list that asks for more work than one request may.
    pub fn at_most(limit: usize, parameter: &str, given: usize) -> Result<(), Self> {
        if given <= limit {
            return Ok(());
        }
        Err(Self::BadQuery(format!("`{parameter}` has {given} values; the limit is {limit}")))
    }
}
