//! Decides where our MCP server listens, and at which URL the gateway reaches it.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use crate::{
    config::JiuwenSettings,
    error::{GatewayProblem, Result, ToolServerFault},
    net::proxy,
};

#[derive(Debug, Clone, PartialEq)]
pub struct McpRoute {
    pub listen: SocketAddr,
    /// The URL that the user configured for the gateway to call.
    url: Option<String>,
}

impl McpRoute {
    /// Reads the route from the settings. It fails if the gateway could not reach the server that
    /// way.
    pub fn of(settings: &JiuwenSettings) -> Result<Self> {
        let listen = settings.tools.mcp_listen.0;
        let url = settings.tools.mcp_url.as_ref();
        let route = Self {
            listen,
            url: url.map(|endpoint| endpoint.url().to_string()),
        };
        let problem = if route.url.is_some() {
            (listen.port() == 0).then_some(ToolServerFault::UrlWithoutPort)
        } else if proxy::is_this_machine(settings.gateway_url.url()) {
            None
        } else if listen.ip().is_loopback() {
            Some(ToolServerFault::ListensOnLoopback)
        } else {
            listen
                .ip()
                .is_unspecified()
                .then_some(ToolServerFault::ListensOnEveryAddress)
        };
        problem.map_or(Ok(route), |fault| {
            Err(GatewayProblem::ToolServer(fault).into())
        })
    }

    /// Returns the URL for the gateway. `port` is the port that the server is bound to.
    pub fn url(&self, port: u16) -> String {
        let ip: IpAddr = match self.listen.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            ip => ip,
        };
        let direct = || format!("http://{}/mcp", SocketAddr::new(ip, port));
        self.url.clone().unwrap_or_else(direct)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{config, environment::Environment};

    fn route(jiuwen: &Value) -> Result<McpRoute> {
        let settings = config::read(&json!({ "jiuwen": jiuwen }), &Environment::default());
        assert_eq!(settings.warnings, []);
        McpRoute::of(&settings.jiuwen)
    }

    #[test]
    fn it_listens_on_loopback_unless_the_user_says_otherwise() {
        let far = "192.0.2.1:19000";
        for (given, listen, url) in [
            (json!({}), "127.0.0.1:0", "http://127.0.0.1:7/mcp"),
            (
                json!({ "mcpListen": " LocalHost:7/ " }),
                "127.0.0.1:7",
                "http://127.0.0.1:7/mcp",
            ),
            (
                json!({ "mcpListen": "[::]" }),
                "[::]:0",
                "http://[::1]:7/mcp",
            ),
            (
                json!({ "gatewayURL": far, "mcpListen": "192.0.2.2" }),
                "192.0.2.2:0",
                "http://192.0.2.2:7/mcp",
            ),
            (
                json!({ "gatewayURL": far, "mcpListen": "127.0.0.1:7", "mcpURL": "https://a.test/x" }),
                "127.0.0.1:7",
                "https://a.test/x",
            ),
        ] {
            let route = route(&given).unwrap();
            assert_eq!(route.listen.to_string(), listen);
            assert_eq!(route.url(7), url);
        }
    }

    #[test]
    fn a_route_that_cannot_work_names_the_setting_to_change() {
        let far = "192.0.2.1:19000";
        for (given, advice) in [
            (json!({ "gatewayURL": far }), "Set jiuwen.mcpListen"),
            (
                json!({ "gatewayURL": far, "mcpListen": "0.0.0.0:7" }),
                "Set jiuwen.mcpURL",
            ),
            (json!({ "mcpURL": "a.test" }), "must name that port"),
        ] {
            let error = route(&given).unwrap_err().to_string();
            assert!(error.contains(advice), "{error}");
        }
    }
}
