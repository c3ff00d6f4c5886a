//! The OpenAPI document of `/api/v1`: what each handler says of itself, and what they all have in common.

use utoipa::openapi::path::{ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{ApiKey, ApiKeyValue, HttpAuthScheme, HttpBuilder, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa::{OpenApi, PartialSchema};

use super::{Handler, ROUTES, V1, claims, events, live, log, reading, rooms, service, shapes, tokens};
use crate::frontends::server::access::Right;

#[derive(OpenApi)]
#[openapi(
    paths(
        log::write, log::read, events::write, events::read, reading::check, reading::activity, reading::team,
        reading::collisions, claims::claim, claims::list, claims::release, claims::resolve, live::socket,
        live::event_stream, rooms::describe, tokens::me, tokens::mint_api, tokens::list_api, tokens::revoke_api,
        service::openapi,
    ),
    components(schemas(shapes::Error)),
    security(("bearer" = []), ("room" = []), ("bearer" = [], "room" = []))
)]
struct Api;

pub fn document() -> utoipa::openapi::OpenApi {
    let mut document = Api::openapi();
    let bearer = HttpBuilder::new()
        .scheme(HttpAuthScheme::Bearer)
        .description(Some("The room key (mash_…) or an API token (amp_…)."))
        .build();
    let room = ApiKeyValue::with_description(
        "x-agentmash-room",
        "The room key, or beside an API token the room's ref (rm_…).",
    );
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("bearer", SecurityScheme::Http(bearer));
    components.add_security_scheme("room", SecurityScheme::ApiKey(ApiKey::Header(room)));

    let error = Content::new(Some(Ref::from_schema_name("Error")));
    let refused = ResponseBuilder::new().description("Refused").content("application/json", error).build();
    let token = ParameterBuilder::new()
        .name("x-agentmash-token")
        .parameter_in(ParameterIn::Header)
        .schema(Some(String::schema()))
        .description(Some("A member's credential or a developer token. The write is stored under its name."))
        .build();
    for route in ROUTES.iter().filter(|route| route.prefixes.contains(&V1)) {
        let item = document.paths.paths.get_mut(&format!("{V1}{}", route.path));
        let Some(operation) = item.and_then(|item| match route.method {
            "GET" => item.get.as_mut(),
            "POST" => item.post.as_mut(),
            _ => item.delete.as_mut(),
        }) else {
            continue;
        };
        // utoipa takes these from the names of handlers and modules, which repeat and are not part of the API.
        (operation.operation_id, operation.tags) = (None, None);
        operation.responses.responses.insert("default".to_owned(), refused.clone().into());
        if matches!(route.handler, Handler::Room(Right::Write | Right::SyncWrite, _)) {
            operation.parameters.get_or_insert_default().push(token.clone().into());
        }
    }
    document
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_document_has_exactly_the_routes_and_every_reference_resolves() {
        let (document, mut described) = (serde_json::json!(document()), BTreeSet::new());
        for (path, item) in document["paths"].as_object().unwrap() {
            described.extend(
                item.as_object().unwrap().keys().map(|method| format!("{} {path}", method.to_uppercase())),
            );
        }
        let routes = ROUTES.iter().filter(|route| route.prefixes.contains(&V1));
        assert_eq!(described, routes.map(|route| format!("{} {V1}{}", route.method, route.path)).collect());
        for reference in document.to_string().split("\"$ref\":\"#").skip(1) {
            let pointer = reference.split('"').next().unwrap();
            assert!(document.pointer(pointer).is_some(), "{pointer}");
        }
    }
}
