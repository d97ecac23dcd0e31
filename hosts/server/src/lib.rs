//! Serves the programs of an ALGAL project over HTTP and MCP.
