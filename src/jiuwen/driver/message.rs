//! Puts together what is sent: the host's briefing, skills, any note, the text and its uploads.

use serde_json::{Value, json};

use super::Driver;
use crate::{
    config::Injection,
    error::{Error, Result},
    jiuwen::{
        briefing, passthrough,
        prompt::{self, Known},
        sessions::Delivery,
        skills, uploads,
    },
};

const CUT_SHORT: &str = "[Your last turn was cut short by the user's new message below. Whatever it had already done \
    still stands, so check before you repeat anything.]";

impl Driver<'_> {
    pub(super) async fn compose(&mut self) -> Result<Value> {
        let (settings, had) = (self.settings, &self.mapping.delivery);
        let known = if self.is_new { Known::Nothing } else { Known::Through(had.delivered.as_deref()) };
        let prompt = prompt::compose(&self.host.request.messages, known);
        let prompt = prompt.ok_or_else(|| Error::InvalidArgument("There is no text to send.".into()))?;
        let mut fields = uploads::send(
            &mut self.gateway,
            self.host,
            &self.mapping.jiuwen_session,
            &prompt.fresh,
            &mut self.turn.reply,
        )
        .await?;
        let mut delivery = Delivery { delivered: prompt.last_id, mode: Some(self.choice.mode()), ..had.clone() };
        let mut parts = Vec::new();
        if self.host.request.session_id.is_some() && self.host.request.host.is_some() {
            let named = if settings.inject_system == Injection::Off {
                Value::Null
            } else {
                self.host.ask("sections", json!({})).await
            };
            // Plan mode offers no MCP tools.
            let served = self.equipment.registration.as_ref().filter(|_| !self.choice.is_planning());
            let can_load = served.is_some_and(|served| served.desk.has(&settings.tools.skill_loader_tool));
            let (briefing, skills);
            (briefing, delivery.system) = briefing::compose(settings, &self.host.request.messages, &named, &had.system);
            (skills, delivery.skills) =
                skills::compose(settings, self.host, &mut self.gateway, &had.skills, can_load).await?;
            delivery.server = served.map(|served| served.name.clone());
            let tools = served
                .filter(|_| delivery.server != had.server)
                .map(|served| passthrough::introduction(settings, &served.name, &served.desk.tools));
            parts.extend(briefing.into_iter().chain(tools).chain(skills));
        }
        parts.extend(self.mapping.cut_short.then(|| CUT_SHORT.into()));
        parts.push(prompt.content);
        fields["content"] = parts.join("\n\n").into();
        // With a list of attachments, even a useless one, the gateway leaves `@path` in the text alone.
        fields["attachments"] = json!([{}]);
        // Unless it is told that this is deliberate, the gateway does not enter plan mode again after a plan.
        if delivery.mode != had.mode && self.choice.is_planning() {
            fields["plan_entry_source"] = "plan_toggle".into();
        }
        self.undelivered = Some(delivery);
        Ok(fields)
    }

    /// Records a message as delivered only once the agent has started on it, so that a lost one is sent again.
    pub(super) async fn note_delivery(&mut self) {
        if let Some(delivery) = self.undelivered.take_if(|_| self.turn.has_started()) {
            (self.mapping.delivery, self.mapping.cancelled_at, self.mapping.cut_short, self.is_new) =
                (delivery, None, false, false);
            self.save_or_warn().await;
        }
    }
}
