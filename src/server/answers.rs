//! A route for every answer in the table, in each of its forms.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::Uri;
use axum::routing::get;

use super::reply::{JSON, SVG};
use super::{App, Problem, Reply};
use crate::answers::{ANSWERS, Entry, Format, Rendered};

/// One of the forms that an answer is served in.
#[derive(Clone, Copy)]
pub struct Form {
    pub format: Format,
    /// What follows the answer's name in the path.
    pub ending: &'static str,
    pub content_type: &'static str,
}

impl Form {
    pub fn reply(self, answer: Rendered) -> Reply {
        Reply::new(self.content_type, answer.body).with_notes(&answer.notes_left_out)
    }
}

pub const FORMS: [Form; 3] = [
    Form { format: Format::Json, ending: "", content_type: JSON },
    Form { format: Format::Svg, ending: ".svg", content_type: SVG },
    Form { format: Format::Csv, ending: ".csv", content_type: "text/csv; charset=utf-8" },
];

/// Each answer in each form, with its path.
pub fn all() -> impl Iterator<Item = (String, &'static Entry, Form)> {
    ANSWERS.iter().flat_map(|entry| {
        FORMS.map(|form| (format!("/api/traces/{{id}}/{}{}", entry.name, form.ending), entry, form))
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
    form: Form,
) -> Result<Reply, Problem> {
    app.answer(&[app.record(&id).await?], &uri.to_string(), move |sources| {
        let query = uri.query().unwrap_or_default();
        Ok(form.reply(entry.answer_url(&sources[0], query, form.format)?))
    })
    .await
}
