//! The settings of the replaced plugins that have no effect here. A user who moves a settings block
//! over gets a warning with the reason for each.

use crate::locale::Phrase;

/// Each row holds a section, its space-separated keys, and the reason why they are ignored.
const RETIRED: &[(&str, &str, &str)] = &[
    (
        "jiuwen",
        "provider displayName serviceName commandName",
        "the provider's and the command's names are fixed",
    ),
    (
        "jiuwen",
        "mode baseURL apiKey apiKeyEnv allowDshAgentLoop backend",
        "only the gateway is supported; add a direct model as a provider of DSH's own",
    ),
    (
        "jiuwen",
        "mappingPath",
        "the session map is always in $DSH_HOME/uplink",
    ),
    (
        "jiuwen",
        "historyMode",
        "Jiuwen keeps the history, and is sent only what it lacks",
    ),
    (
        "jiuwen",
        "ignoreMessagePatterns busyIgnoreSources",
        "DSH's notices are told by their source, not by their wording",
    ),
    (
        "jiuwen",
        "finalGraceMs terminalFinalGraceMs",
        "a turn ends on the gateway's own end event, not after a quiet time",
    ),
    (
        "jiuwen",
        "interruptOnAbort swarmflowStopOnAbort",
        "syncPause covers it",
    ),
    (
        "jiuwen",
        "postCancelSettleMs interruptSettleMs",
        "a message lost after a cancel is noticed and sent again",
    ),
    (
        "jiuwen",
        "titleMode compactionMode auxSession",
        "titles and compaction are always answered locally",
    ),
    (
        "jiuwen",
        "forwardReasoning emitUsage showProcessingStatus",
        "reasoning and usage are always passed on, and status events never",
    ),
    (
        "jiuwen",
        "llmAdapterModule",
        "DSH supplies the adapter's base class",
    ),
    (
        "jiuwen",
        "mcpStateDir",
        "there is no stdio proxy to keep state for",
    ),
    (
        "jiuwen",
        "traceFile",
        "nothing is written outside $DSH_HOME/uplink",
    ),
    (
        "jiuwen",
        "eventDisplay surfaceGatewayToolEvents",
        "activity is always shown as reasoning; see trajectoryDetail",
    ),
    (
        "jiuwen",
        "discoveryNamespace",
        "discovered models are listed under the provider jiuwen",
    ),
    ("jiuwen", "documentPersist", "files are always uploaded"),
    (
        "jiuwen",
        "exposeJiuwenTools swarmflowReply",
        "this version does not have that feature",
    ),
    ("jiuwen", "mapJiuwenFsToDsh", "hideJiuwenBuiltins covers it"),
    (
        "jiuwen",
        "mcpRpcTimeoutMs",
        "the gateway has 30 s for any request",
    ),
    (
        "jiuwen",
        "mcpGcGraceMs",
        "a file lock tells a dead process from a live one",
    ),
    ("jiuwen", "registerCommands", "/jiuwen is always there"),
    ("jiuwen", "syncGroup", "a changed persona is always sent"),
];

/// Returns why a key is ignored. Other languages have the reason under the first key of its row.
pub fn reason(section: &str, key: &str) -> Option<Phrase> {
    let row = RETIRED
        .iter()
        .find(|(home, keys, _)| *home == section && keys.split(' ').any(|known| known == key));
    let (_, keys, reason) = row?;
    Some(Phrase::translating(
        "retired",
        keys.split(' ').next()?,
        reason,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::locale::Language;

    #[test]
    fn each_reason_is_translated() {
        for (section, keys, _) in RETIRED {
            let reason = reason(section, keys.rsplit(' ').next().unwrap()).unwrap();
            assert!(Language::Chinese.words(&reason.key).is_some(), "{keys}");
        }
    }
}
