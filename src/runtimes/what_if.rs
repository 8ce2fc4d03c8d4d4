//! One recording predicts another, under settings as the runtime spells them.
