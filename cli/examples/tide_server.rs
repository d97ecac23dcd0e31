//! A small MCP server on the official SDK, which the tests and `docs/tools.md` start.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, JsonObject, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

struct Tides;

impl ServerHandler for Tides {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let place = object(
            json!({ "portName": { "type": "string" }, "days_ahead": { "type": "integer" } }),
            "portName",
        );
        let tide = object(
            json!({ "heightMetres": { "type": "number" }, "station": { "type": "string" } }),
            "heightMetres",
        );
        let text = object(json!({ "text": { "type": "string" } }), "text");
        Ok(ListToolsResult::with_all_items(vec![
            Tool::new("high_water", "The height of high water", place)
                .with_raw_output_schema(tide)
                .with_annotations(ToolAnnotations::new().read_only(true)),
            Tool::new("echo", "Answers with its text, and publishes no output schema", Arc::clone(&text)),
            Tool::new("log", "Adds to the log", text)
                .with_annotations(ToolAnnotations::new().read_only(false)),
        ]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let result = match (&*request.name, arguments["portName"].as_str()) {
            ("high_water", Some("Oban")) => {
                let height = 4.25 + arguments["days_ahead"].as_u64().unwrap_or(0) as f64;
                CallToolResult::structured(json!({ "heightMetres": height, "station": "0372" }))
            }
            ("high_water", Some("Doldrums")) => std::future::pending().await,
            ("high_water", Some("Maelstrom")) => {
                eprintln!("lost with all hands");
                std::process::exit(1)
            }
            ("high_water", Some("")) => return Err(ErrorData::invalid_params("the name is empty", None)),
            ("high_water", _) => CallToolResult::error(vec![ContentBlock::text("no such port")]),
            _ => CallToolResult::success(vec![ContentBlock::text(arguments["text"].as_str().unwrap_or(""))]),
        };
        Ok(result.into())
    }
}

fn object(properties: Value, required: &str) -> Arc<JsonObject> {
    Arc::new(rmcp::model::object(
        json!({ "type": "object", "properties": properties, "required": [required] }),
    ))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        Tides.serve(rmcp::transport::stdio()).await?.waiting().await?;
        Ok(())
    })
}
