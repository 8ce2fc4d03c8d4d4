//! Small forms, each of which changes a few parameters of the page and keeps the rest.

use askama::Template;
use clap::{Args, Command};

use super::address::Address;
use crate::answers::query;

/// Text fields with a button.
#[derive(Template)]
#[template(path = "fields.html")]
pub struct Fields {
    fields: Vec<Field>,
    kept: Address,
}

struct Field {
    name: &'static str,
    label: &'static str,
    value: String,
    /// The parameter's own default and help.
    default: String,
    help: String,
}

impl Fields {
    /// Fields for some parameters of `T`, each given as its name and a label.
    pub fn of<T: Args>(address: &Address, labels: &[(&'static str, &'static str)]) -> Self {
        let command = query::command(T::augment_args);
        let fields = labels
            .iter()
            .map(|&(name, label)| Field::new(&command, name, label, address))
            .collect();
        Self {
            fields,
            kept: address.without(&labels.iter().map(|label| label.0).collect::<Vec<_>>()),
        }
    }

    /// With these defaults shown, where they depend on one another.
    pub fn assuming(mut self, defaults: &[impl ToString]) -> Self {
        self.fields
            .iter_mut()
            .zip(defaults)
            .for_each(|(field, default)| field.default = default.to_string());
        self
    }
}

impl Field {
    fn new(command: &Command, name: &'static str, label: &'static str, address: &Address) -> Self {
        let argument = command.get_arguments().find(|argument| argument.get_long() == Some(name));
        let default = argument.and_then(|argument| argument.get_default_values().first());
        Self {
            name,
            label,
            value: address.get(name).unwrap_or_default().to_owned(),
            default: default
                .map(|default| default.to_string_lossy().into_owned())
                .unwrap_or_default(),
            help: argument
                .and_then(|argument| argument.get_help())
                .map(ToString::to_string)
                .unwrap_or_default(),
        }
    }
}
