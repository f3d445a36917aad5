//! The tools of gateway 0.2.7, classified by their effects.
//!
//! The gateway's own lists leave out many of the tools that its agents have, and say nothing about
//! their effects. A tool that is missing here is never assumed to be harmless.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ToolKind {
    /// The tool only reads, or keeps the state of its own chat, such as the todo list.
    Harmless,
    /// The tool fetches a page, outside our address guard.
    WebFetch,
    /// The tool sends a query to engines that the user has not listed in our settings.
    WebSearch,
    /// The tool takes a media file by its path or by any URL, which it downloads.
    MediaDownload,
    Shell,
    FileWrite,
    /// The tool starts a subagent. Most kinds of subagent run with no permission checks at all.
    Subagent,
    /// The tool starts work later or in another session. A cron job runs with no permission checks.
    Scheduler,
    /// The tool changes or runs something else, or is unknown.
    Other,
}

const WEB_FETCH: &[&str] = &["mcp_fetch_webpage", "web_fetch"];

const WEB_SEARCH: &[&str] = &["mcp_free_search", "mcp_paid_search", "web_search"];

const MEDIA_DOWNLOAD: &[&str] = &[
    "audio_metadata",
    "audio_question_answering",
    "audio_transcription",
];

/// The gateway applies rules on commands to these tools alone.
pub const SHELL: &[&str] = &[
    "bash",
    "cmd",
    "create_terminal",
    "mcp_exec_command",
    "powershell",
];

const FILE_WRITE: &[&str] = &[
    "apply_patch",
    "edit_file",
    "search_replace",
    "write",
    "write_file",
    "write_text_file",
];

const SUBAGENT: &[&str] = &[
    "Agent",
    "session_new",
    "sessions_spawn",
    "spawn_sub_agent",
    "subagent_resume",
    "subagent_send_input",
    "subagent_spawn",
    "task_tool",
];

const SCHEDULER: &[&str] = &[
    "acp_chat",
    "cron",
    "cron_create_job",
    "cron_run_now",
    "cron_toggle_job",
    "cron_update_job",
    "heartbeat_create_job",
    "heartbeat_run_now",
    "heartbeat_toggle_job",
    "heartbeat_update_job",
    "session_continue_queued",
    "session_message_resolve",
    "session_send_message",
    "swarmflow",
];

const OTHER: &[&str] = &[
    "add_collection",
    "browser_run_task",
    "call_phone",
    "code",
    "coding_memory_edit",
    "coding_memory_write",
    "create_alarm",
    "create_calendar_event",
    "create_note",
    "cron_delete_job",
    "delete_alarm",
    "delete_collection",
    "edit_memory",
    "enter_worktree",
    "evolve_review_task",
    "evolve_skill_experiences",
    "exit_worktree",
    "experience_clear",
    "experience_learn",
    "generate_image",
    "generate_video",
    "generate_visual",
    "heartbeat_cancel_run",
    "heartbeat_delete_job",
    "install_skill",
    "mem0_conclude",
    "modify_alarm",
    "modify_note",
    "prepare_skill_evolution",
    "save_file_to_file_manager",
    "save_media_to_gallery",
    "send_message",
    "session_cancel",
    "sessions_cancel",
    "simplify_skill_experiences",
    "symphony_compose_graph",
    "symphony_refresh_graph",
    "uninstall_skill",
    "upload_file",
    "upload_photo",
    "user_todos",
    "viking_add_resource",
    "viking_remember",
    "wiki_ingest",
    "wiki_lint",
    "wiki_query",
    "write_memory",
    "xiaoyi_gui_agent",
];

const HARMLESS: &[&str] = &[
    "ask_user",
    "coding_memory_read",
    "convert_timestamp_to_utc8_time",
    "cron_get_job",
    "cron_list_jobs",
    "cron_preview_job",
    "enter_plan_mode",
    "exit_plan_mode",
    "experience_retrieve",
    "get_current_goal",
    "glob",
    "glob_file_search",
    "grep",
    "heartbeat_get_job",
    "heartbeat_list_jobs",
    "heartbeat_preview_job",
    "image_ocr",
    "list_dir",
    "list_files",
    "list_mcp_resources",
    "list_skill",
    "list_skill_experiences",
    "ls",
    "lsp",
    "ltm_search",
    "ltm_search_summary",
    "mem0_profile",
    "mem0_search",
    "memory_get",
    "memory_search",
    "read",
    "read_file",
    "read_mcp_resource",
    "read_memory",
    "read_pdf",
    "read_skill_experiences",
    "read_terminal_output",
    "read_text_file",
    "recall_compressed_context",
    "search_long_term_memory",
    "search_skill",
    "send_file_to_user",
    "session_list",
    "session_message_list",
    "session_read",
    "sessions_list",
    "skill_index",
    "skill_tool",
    "subagent_close",
    "subagent_list",
    "subagent_wait",
    "submit_goal_report",
    "switch_mode",
    "symphony_read_graph",
    "todo_complete",
    "todo_create",
    "todo_get",
    "todo_insert",
    "todo_list",
    "todo_modify",
    "todo_remove",
    // The tool that `tool_call` calls is checked under its own name.
    "tool_call",
    "tool_search",
    "video_understanding",
    "viking_browse",
    "viking_read",
    "viking_search",
    "visual_question_answering",
    "wait_for_terminal_exit",
];

const KINDS: [(ToolKind, &[&str]); 9] = [
    (ToolKind::Harmless, HARMLESS),
    (ToolKind::WebFetch, WEB_FETCH),
    (ToolKind::WebSearch, WEB_SEARCH),
    (ToolKind::MediaDownload, MEDIA_DOWNLOAD),
    (ToolKind::Shell, SHELL),
    (ToolKind::FileWrite, FILE_WRITE),
    (ToolKind::Subagent, SUBAGENT),
    (ToolKind::Scheduler, SCHEDULER),
    (ToolKind::Other, OTHER),
];

/// Pairs of an alias and the name under which the gateway looks up its level.
const ALIASES: [(&str, &str); 5] = [
    ("exec_command", "mcp_exec_command"),
    ("fetch_webpage", "mcp_fetch_webpage"),
    ("free_search", "mcp_free_search"),
    ("paid_search", "mcp_paid_search"),
    ("web_fetch_webpage", "mcp_fetch_webpage"),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    KINDS.into_iter().flat_map(|(_, names)| names).copied()
}

/// Returns the name under which the gateway keeps the tool's level.
pub fn canonical_name(tool: &str) -> &str {
    let alias = ALIASES.iter().find(|(alias, _)| *alias == tool);
    alias.map_or(tool, |(_, name)| name)
}

pub fn kind_of(tool: &str) -> ToolKind {
    let name = canonical_name(tool);
    let known = KINDS.iter().find(|(_, names)| names.contains(&name));
    known.map_or(ToolKind::Other, |(kind, _)| *kind)
}

impl ToolKind {
    /// Returns the DSH tools that can do the same job.
    pub fn replacements(self) -> &'static [&'static str] {
        match self {
            Self::Shell => &["bash", "pwsh"],
            Self::FileWrite => &["write"],
            Self::Subagent => &["subagent"],
            Self::WebFetch => &["web_fetch", "web_read"],
            Self::WebSearch => &["web_search"],
            Self::Harmless | Self::MediaDownload | Self::Scheduler | Self::Other => &[],
        }
    }

    /// Checks whether such a tool changes nothing, so that a read-only session may ask for it.
    pub fn only_reads(self) -> bool {
        matches!(
            self,
            Self::Harmless | Self::WebFetch | Self::WebSearch | Self::MediaDownload
        )
    }

    /// Checks whether such a tool starts work that runs without permission prompts.
    pub fn starts_unchecked_work(self) -> bool {
        matches!(self, Self::Subagent | Self::Scheduler)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_tool_has_one_kind_and_an_unknown_one_is_not_harmless() {
        assert_eq!(names().count(), names().collect::<BTreeSet<_>>().len());
        assert_eq!(
            ["fetch_webpage", "exec_command", "read_anything"].map(kind_of),
            [ToolKind::WebFetch, ToolKind::Shell, ToolKind::Other]
        );
    }
}
