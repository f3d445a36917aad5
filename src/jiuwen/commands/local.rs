//! The subcommands that are more than one request to the gateway.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::{sync::OwnedMutexGuard, time::timeout};

use super::{Command, table, view};
use crate::{
    error::{Error, Result},
    input,
    jiuwen::{choice, gateway::Gateway, history::History, sessions::Mapping},
};

const WAIT_FOR_TURN: Duration = Duration::from_secs(5);

impl Command<'_> {
    pub(super) async fn run_local(&self, name: &str) -> Result<String> {
        match name {
            "help" => table::help(self.parsed.text("TOPIC")),
            "status" => Ok(self.status().await),
            "history" => self.history().await,
            "switch" => self.switch().await,
            "unmap" => {
                self.edit_mapping(|mapping| *mapping = mapping.renewed(mapping.team)).await?;
                Ok("The next turn starts a new Jiuwen session.".into())
            }
            "supplement" => self.supplement().await,
            "model" | "mode" => self.choose(name).await,
            "modelInfo" => Ok(view::render(&self.model_entry().await?, "")),
            "validate" => {
                let mut entry = self.model_entry().await?;
                entry["model"] = entry["model_name"].clone();
                self.request("models.validate", &entry).await.map(|_| "The model answers.".into())
            }
            "toggleSkill" => {
                // The gateway would report success for a name that it does not know.
                let (name, enabled) = (self.parsed.text("NAME"), &self.parsed.arguments["ON"]);
                self.request("skills.get", &json!({ "name": name })).await?;
                self.request("skills.toggle", &json!({ "name": name, "enabled": enabled }))
                    .await
                    .map(|_| "Done, for new sessions.".into())
            }
            "setAll" => {
                let (levels, level) =
                    (self.request("permissions.tools.get", &json!({})).await?, self.parsed.text("LEVEL"));
                for (tool, _) in levels["tools"].as_object().into_iter().flatten().filter(|(_, now)| *now != level) {
                    self.request("permissions.tools.update", &json!({ "tool": tool, "level": level })).await?;
                }
                Ok("Set, for all of the gateway's clients.".into())
            }
            "release" => {
                let _lock = self.between_turns().await?;
                self.shared.release(&self.invocation.session_id).await?;
                Ok("Released. The next turn registers DSH's tools afresh, and syncs the permissions again.".into())
            }
            _ => Err(Error::Internal(format!("the command table names no action {name}"))),
        }
    }

    async fn between_turns(&self) -> Result<OwnedMutexGuard<()>> {
        let lock = timeout(WAIT_FOR_TURN, self.shared.sessions.lock(&self.invocation.session_id)).await;
        lock.map_err(|_| Error::InvalidArgument("A turn is running. Try again when it has ended.".into()))
    }

    async fn edit_mapping(&self, edit: impl FnOnce(&mut Mapping)) -> Result<()> {
        let (_lock, session) = (self.between_turns().await?, &self.invocation.session_id);
        let mut mapping = self.shared.sessions.load(session).await?.found().unwrap_or_else(|| Mapping::new(session));
        edit(&mut mapping);
        self.shared.sessions.save(&mapping).await
    }

    async fn choose(&self, what: &str) -> Result<String> {
        let typed = self.parsed.text(&what.to_uppercase());
        let name = match typed.to_lowercase().as_str() {
            "default" => None,
            mode if what == "mode" => Some(known_mode(mode)?),
            _ => {
                let mut gateway = Gateway::connect(self.call).await?;
                let known = choice::known_model(&mut gateway, &self.call.settings.jiuwen, typed).await;
                gateway.close().await;
                Some(known?)
            }
        };
        let reply =
            format!("From the next turn, this session's {what} is {}.", name.as_deref().unwrap_or("the default"));
        self.edit_mapping(|Mapping { chosen, .. }| {
            *(if what == "mode" { &mut chosen.chat_mode } else { &mut chosen.model_name }) = name;
        })
        .await?;
        Ok(reply)
    }

    async fn model_entry(&self) -> Result<Value> {
        let listed = self.request("models.list", &json!({})).await?;
        let name = self.parsed.arguments["MODEL"].as_str().or(listed["active_model"].as_str()).unwrap_or("");
        let is_it = |entry: &&Value| {
            ["model_name", "alias"].iter().any(|key| entry[key].as_str().is_some_and(|own| input::same_word(own, name)))
        };
        let found = listed["models"].as_array().into_iter().flatten().find(is_it);
        found
            .cloned()
            .ok_or_else(|| Error::InvalidArgument("The gateway has no such model. See /jiuwen models.".into()))
    }

    async fn switch(&self) -> Result<String> {
        let id = self.parsed.text("SESSION");
        let metadata = self.request("session.get_metadata", &json!({ "session_id": id })).await?;
        let mode = metadata["mode"].as_str().unwrap_or("agent");
        let adopt = |mapping: &mut Mapping| {
            *mapping = mapping.renewed(mode.starts_with("team"));
            mapping.jiuwen_session = id.into();
            mapping.project = metadata["project_dir"].as_str().filter(|folder| !folder.is_empty()).map(str::to_owned);
            // It may have a prompt open.
            mapping.unfinished = true;
        };
        self.edit_mapping(adopt).await.map(|()| format!("From the next turn, this session goes on in {id}."))
    }

    async fn history(&self) -> Result<String> {
        let (session, mut gateway) = (self.own_session().await?, Gateway::connect(self.call).await?);
        let History(records) = History::read(&mut gateway, &session, None).await?;
        gateway.close().await;
        let said = records.iter().filter(|record| !record.text("content").is_empty());
        let said = said.map(
            |record| json!({ "role": record.text("role"), "content": record.text("content").lines().next_back() }),
        );
        Ok(view::render(&said.collect(), ": role content"))
    }

    /// The gateway's own `supplement` restarts the turn under an id that its stream would not follow.
    async fn supplement(&self) -> Result<String> {
        let session = self.own_session().await?;
        let metadata = self.request("session.get_metadata", &json!({ "session_id": session })).await?;
        if metadata["is_processing"] != true {
            return Err(Error::InvalidArgument("No turn is running. Send it as a message.".into()));
        }
        let mut message = crate::jiuwen::prompt::steering(self.parsed.text("TEXT"));
        (message["session_id"], message["mode"]) = (session.into(), metadata["mode"].clone());
        self.request("chat.send", &message).await.map(|_| "Added to the running turn.".into())
    }
}

/// The gateway would run an unknown mode as its default.
fn known_mode(mode: &str) -> Result<String> {
    match mode.split('.').collect::<Vec<_>>()[..] {
        ["agent" | "team"] | ["agent", "plan"] | ["agent" | "team", "work" | "code", "normal" | "plan"] => {
            Ok(mode.into())
        }
        _ => Err(Error::InvalidArgument(
            "A mode is agent or team, then work or code, then normal or plan: agent.code.plan, say.".into(),
        )),
    }
}
