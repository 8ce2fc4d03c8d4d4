//! The API's description, made from the handlers, their query types and the table of answers.

use std::any::TypeId;
use std::sync::Arc;

use axum::extract::State;
use clap::{Arg, ArgAction, Args, Command};
use utoipa::openapi::path::{
    HttpMethod, Operation, OperationBuilder, Parameter, ParameterBuilder, ParameterIn,
};
use utoipa::openapi::request_body::RequestBodyBuilder;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{
    ArrayBuilder, Content, ObjectBuilder, OpenApi, Ref, RefOr, Required, Response, ResponseBuilder,
    Schema, Server, Type,
};
use utoipa::{PartialSchema, Path, ToSchema};

use super::answers::{REPRESENTATIONS, Representation};
use super::compare::SidesQuery;
use super::download::RAW;
use super::problem::{Document, PROBLEM_JSON};
use super::trend::LabelledQuery;
use super::{App, Problem, Reply, answers, go_tool, labels, monitor, request_log, site, traces};
use crate::analysis::Scope;
use crate::analysis::compare::Comparison;
use crate::analysis::trend::Trend;
use crate::answers::{Format, Schemas, query};
use crate::pages;

const CONVENTIONS: &str = "Times are whole nanoseconds, and unknown values are null. In a query, \
                           a duration is 250us, 1.5ms, 2s, or plain nanoseconds.";

#[derive(utoipa::OpenApi)]
#[openapi(
    info(title = "mmuscope"),
    paths(
        traces::upload,
        traces::list,
        traces::summary,
        labels::patch,
        traces::delete,
        traces::raw,
        request_log::put,
        request_log::get,
        request_log::delete,
        site::report,
        go_tool::mmu,
        monitor::healthz,
        monitor::readyz,
        monitor::metrics,
        describe
    ),
    components(schemas(Document)),
    security(("token" = []))
)]
struct Handlers;

/// Gives each handler that reads a query the parameters of its query type.
fn add_queries(api: &mut OpenApi) {
    add_query::<traces::__path_upload>(api, traces::UploadQuery::augment_args);
    add_query::<traces::__path_list>(api, traces::ListQuery::augment_args);
    add_query::<traces::__path_summary>(api, Scope::augment_args);
    add_query::<request_log::__path_put>(api, request_log::LogQuery::augment_args);
    add_query::<go_tool::__path_mmu>(api, go_tool::GoQuery::augment_args);
    add_query::<site::__path_report>(api, pages::report_arguments);
}

/// This description
#[utoipa::path(get, path = "/api/openapi.json", responses((status = 200, description = "OpenAPI 3.1", body = Object)))]
pub async fn describe(State(app): State<Arc<App>>) -> Result<Reply, Problem> {
    let mut api = document();
    api.servers = Some(app.prefix()).filter(|p| !p.is_empty()).map(|p| vec![Server::new(p)]);
    Reply::json(&api)
}

fn document() -> OpenApi {
    let mut api = <Handlers as utoipa::OpenApi>::openapi();
    api.info.description = Some(CONVENTIONS.to_owned());
    add_queries(&mut api);
    add_upload_body::<traces::__path_upload>(&mut api);
    add_upload_body::<request_log::__path_put>(&mut api);
    let schemas = add_answers(&mut api);
    let components = api.components.get_or_insert_default();
    components.schemas.extend(schemas);
    components
        .add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    for (path, item) in &mut api.paths.paths {
        for operation in
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete]
                .into_iter()
                .flatten()
        {
            let parameters = operation.parameters.get_or_insert_default();
            parameters.splice(..0, path.contains("{id}").then(|| trace_id().into()));
            let refusal = response("Refused, or failed", PROBLEM_JSON, Some(&Document::name()));
            operation.responses.responses.insert("default".to_owned(), refusal.into());
        }
    }
    api
}

fn add_answers(api: &mut OpenApi) -> Schemas {
    let mut schemas = vec![
        (Comparison::name().into_owned(), Comparison::schema()),
        (Trend::name().into_owned(), Trend::schema()),
    ];
    Trend::schemas(&mut schemas);
    Comparison::schemas(&mut schemas);
    let mut add = |path: String, about: &str, arguments, form: Representation, schema: &str| {
        let schema = Some(schema).filter(|_| form.format == Format::Json);
        let operation = OperationBuilder::new()
            .tag("answers")
            .operation_id(path.rsplit('/').next().map(|name| name.replace('.', "_")))
            .summary(Some(about))
            .parameters(Some(parameters(arguments)))
            .response("200", response("The answer", form.content_type, schema));
        api.paths.add_path_operation(path, vec![HttpMethod::Get], operation);
    };
    for (path, entry, form) in answers::all() {
        add(path, entry.about, entry.arguments, form, &(entry.schemas)(&mut schemas));
    }
    for form in REPRESENTATIONS {
        let path = format!("/api/compare{}", form.ending);
        let about = "Curves and key figures side by side, with differences from the first side";
        add(path, about, SidesQuery::augment_args, form, &Comparison::name());
        let about = "Key figures over the traces of a label, and where one changed for good";
        add(
            format!("/api/trend{}", form.ending),
            about,
            LabelledQuery::augment_args,
            form,
            &Trend::name(),
        );
    }
    schemas
}

fn add_query<Handler: Path>(api: &mut OpenApi, arguments: fn(Command) -> Command) {
    if let Some(operation) = operation::<Handler>(api) {
        let parameters = parameters(arguments).into_iter().map(Into::into);
        operation.parameters = Some(parameters.collect());
    }
}

fn add_upload_body<Handler: Path>(api: &mut OpenApi) {
    let file = || ObjectBuilder::new().schema_type(Type::String).content_media_type(RAW);
    let form = ObjectBuilder::new().property("file", ArrayBuilder::new().items(file()));
    let body = RequestBodyBuilder::new()
        .required(Some(Required::True))
        .content(RAW, Content::new(Some(file())))
        .content("multipart/form-data", Content::new(Some(form)));
    if let Some(operation) = operation::<Handler>(api) {
        operation.request_body = Some(body.build().into());
    }
}

fn operation<Handler: Path>(api: &mut OpenApi) -> Option<&mut Operation> {
    let item = api.paths.paths.get_mut(&Handler::path())?;
    match Handler::methods().first()? {
        HttpMethod::Post => item.post.as_mut(),
        HttpMethod::Put => item.put.as_mut(),
        _ => item.get.as_mut(),
    }
}

fn response(description: &str, content_type: &str, schema: Option<&str>) -> Response {
    let content = Content::new(schema.map(Ref::from_schema_name));
    ResponseBuilder::new().description(description).content(content_type, content).build()
}

fn trace_id() -> Parameter {
    ParameterBuilder::new()
        .name("id")
        .parameter_in(ParameterIn::Path)
        .required(Required::True)
        .schema(Some(
            ObjectBuilder::new().schema_type(Type::String).pattern(Some("^[0-9a-f]{32}$")),
        ))
        .build()
}

fn parameters(arguments: fn(Command) -> Command) -> Vec<Parameter> {
    let parameter = |flag: &Arg| {
        let parameter = ParameterBuilder::new()
            .name(flag.get_long()?)
            .parameter_in(ParameterIn::Query)
            .required(if flag.is_required_set() { Required::True } else { Required::False })
            .description(flag.get_help().map(ToString::to_string))
            .schema(Some(schema(flag)));
        Some(parameter.build())
    };
    query::command(arguments).get_arguments().filter_map(parameter).collect()
}

fn schema(flag: &Arg) -> RefOr<Schema> {
    let is_any = |types: &[TypeId]| types.iter().any(|&id| flag.get_value_parser().type_id() == id);
    let kind = if is_any(&[
        TypeId::of::<u16>(),
        TypeId::of::<u32>(),
        TypeId::of::<u64>(),
        TypeId::of::<usize>(),
    ]) {
        Type::Integer
    } else if is_any(&[TypeId::of::<f64>()]) {
        Type::Number
    } else {
        Type::String
    };
    let typed = |text: &str| match text.parse() {
        Ok(number) if kind != Type::String => serde_json::Value::Number(number),
        _ => text.into(),
    };
    let defaults = flag.get_default_values().iter().filter_map(|text| text.to_str());
    let is_delimiter = |letter| flag.get_value_delimiter() == Some(letter);
    let mut defaults = defaults.flat_map(|list| list.split(is_delimiter)).map(typed);
    let names: Vec<_> =
        flag.get_possible_values().iter().map(|v| v.get_name().to_owned()).collect();
    let value = ObjectBuilder::new().schema_type(kind.clone());
    let value = value.enum_values(Some(names).filter(|names| !names.is_empty()));
    match flag.get_action() {
        ArgAction::Append => {
            let defaults = Some(defaults.collect::<Vec<_>>()).filter(|all| !all.is_empty());
            ArrayBuilder::new().items(value).default(defaults.map(Into::into)).into()
        }
        _ => value.default(defaults.next()).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Schemas go by the bare names of their types, so a namesake would silently take another's place.
    #[test]
    fn no_two_schemas_share_a_name() {
        let mut api = <Handlers as utoipa::OpenApi>::openapi();
        let mut schemas = add_answers(&mut api);
        schemas.extend(api.components.unwrap().schemas);
        for (name, schema) in &schemas {
            let differs = schemas.iter().any(|(other, its)| other == name && its != schema);
            assert!(!differs, "two types are called {name}: rename one, or use #[schema(as = …)]");
        }
    }

    #[test]
    fn every_reference_leads_to_a_schema() {
        let api = document();
        let json = api.to_json().unwrap();
        let schemas = api.components.unwrap().schemas;
        let names: Vec<_> = json.split("#/components/schemas/").skip(1).collect();
        assert!(names.len() > 20);
        for name in names.iter().map(|rest| rest.split('"').next().unwrap()) {
            assert!(schemas.contains_key(name), "{name}");
        }
    }
}
