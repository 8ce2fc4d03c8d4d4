//! Costly results, kept between questions.
