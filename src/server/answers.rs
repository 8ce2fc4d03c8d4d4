//! A route for every answer in the table, in each of its forms.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::Uri;
use axum::response::Response;
use axum::routing::get;

use super::reply::{JSON, SVG};
use super::{App, Output, Problem, Question};
use crate::analysis::Source;
use crate::answers::{ANSWERS, Entry, Format, Rendered, query};

/// One of the forms that an answer is served in.
#[derive(Clone, Copy)]
pub struct Representation {
    pub format: Format,
    /// What follows the answer's name in the path.
    pub ending: &'static str,
    pub content_type: &'static str,
}

impl Representation {
    pub fn output(self, answer: Rendered<'static>) -> Output {
        Output { content_type: self.content_type, body: answer.body, notes: answer.notes_left_out }
    }
}

pub const REPRESENTATIONS: [Representation; 3] = [
    Representation { format: Format::Json, ending: "", content_type: JSON },
    Representation { format: Format::Svg, ending: ".svg", content_type: SVG },
    Representation { format: Format::Csv, ending: ".csv", content_type: "text/csv; charset=utf-8" },
];

/// Each answer in each form, with its path.
pub fn all() -> impl Iterator<Item = (String, &'static Entry, Representation)> {
    ANSWERS.iter().flat_map(|entry| {
        REPRESENTATIONS
            .map(|form| (format!("/api/traces/{{id}}/{}{}", entry.name, form.ending), entry, form))
    })
}

pub fn routes() -> Router<Arc<App>> {
    all().fold(Router::new(), |router, (path, entry, form)| {
        router.route(&path, get(move |app, id, uri| answer(app, id, uri, entry, form)))
    })
}

async fn answer(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    uri: Uri,
    entry: &'static Entry,
    form: Representation,
) -> Result<Response, Problem> {
    let question =
        Question { traces: vec![app.trace(&id).await?], kind: entry.name, text: uri.to_string() };
    app.answer(question, || {
        let matches = query::matches(entry.arguments, uri.query().unwrap_or_default())?;
        Ok(move |sources: &[Source]| {
            Ok(form.output((entry.answer)(&sources[0], &matches, form.format)?))
        })
    })
    .await
}
