// Written by `npm run generate`.
export interface Settings {
  /** Reading pages. */
  fetch?: {
    /** Private hosts that may be fetched without asking, such as `localhost:3000, wiki.corp, 10.0.0.0/8`. Separate them with commas or spaces. */
    allowHosts?: Array<string>
    /** Hosts whose pages are read with the sign-in that `dsh-uplink login` saved, such as `wiki.corp, *.zhihu.com`. */
    signedInHosts?: Array<string>
    /** Pools from which a fake-IP proxy such as Clash answers DNS. Names may resolve into them; literals stay refused. */
    fakeIpRanges?: Array<string>
    /** Characters in one window of a document. The tools give at most 45,000, because DSH cuts a longer result. */
    maxChars?: number
    /** How the tools write a link's address. `short` makes those of the same site relative, and drops tracking parameters. */
    linkStyle?: 'absolute' | 'short' | 'none'
    /** Largest download, in bytes after decompression. Unless this is lowered, a PDF, an Office file or an e-book may have 256 MiB. */
    maxBytes?: number
    /** Time allowed for one HTTP fetch, with its redirects. */
    timeoutMs?: number
    /** How long a page stays in the memory cache, from which its later windows are read. 0 turns the cache off. */
    cacheTtlMs?: number
    /** The User-Agent header. */
    userAgent?: string
    /** Use a browser for pages that need one. */
    cdpEnabled?: boolean
    /** A running browser: `http(s)://` for discovery, or its `ws(s)://` socket. Empty launches a local one. */
    cdpEndpoint?: string
    /** The browser to launch. Empty looks for Chrome, Chromium or Edge. */
    cdpExecutable?: string
    /** Time allowed for one fetch through the browser. */
    cdpTimeoutMs?: number
    /** An extra wait once a page has settled. */
    cdpWaitMs?: number
    /** How long an unused browser is kept. */
    cdpIdleMs?: number
    /** Let Tavily fetch public pages. It then learns their addresses, and charges credits. */
    tavilyEnabled?: boolean
    /** Tavily's Extract address. Empty means `search.baseURL` with `/extract`. */
    tavilyEndpoint?: string
    /** A key for fetching alone. Empty means the search key. */
    tavilyApiKey?: string
    /** Time allowed for one fetch through Tavily. */
    tavilyTimeoutMs?: number
    /** The provider of `web_fetch` that comes back when "Use Uplink" is switched off. The card sets it. Empty means DSH's own choice. */
    previousProvider?: string
    /** GitHub. */
    github?: {
      /** Read issues, pull requests, files, folders and releases through GitHub's API. */
      enabled?: boolean
      /** The site whose pages are read through the API. */
      webURL?: string
      /** The address of GitHub's API. The token is sent nowhere else. */
      apiURL?: string
      /** The name of a token in DSH's credentials or the environment. Empty means `UPLINK_GITHUB_TOKEN`. A token opens your private repositories to the model, so `GITHUB_TOKEN` is used only if it is named here. */
      tokenEnv?: string
    }
  }
  /** Searching. */
  search?: {
    /** The engines to try, in order. A query goes to no other. */
    engines?: Array<'tavily' | 'searxng' | 'deepseek' | 'bocha' | 'brave' | 'exa'>
    /** A literal Tavily key. Prefer DSH's credentials, as settings are stored in clear text. */
    apiKey?: string
    /** The name under which the key is looked up in DSH's credentials, then in the environment. */
    apiKeyEnv?: string
    /** Tavily's address. A login in it is sent only when there is no key. */
    baseURL?: string
    /** Depth of a search that names none. `advanced` costs two credits. */
    searchDepth?: 'ultra-fast' | 'fast' | 'basic' | 'advanced'
    /** Results of a search that names no number. DSH's own `web_search` takes this many for each query, but never shows more than 8 in all. `web_search_tavily` and the command go up to 20. */
    maxResults?: number
    /** With no key, use Tavily's free keyless mode. */
    keyless?: boolean
    /** The provider of `web_search` that comes back when "Use Uplink" is switched off. The card sets it. Empty means DSH's own choice. */
    previousProvider?: string
    /** SearXNG. */
    searxng?: {
      /** The address of your own instance, with `json` in its `search.formats`. */
      baseURL?: string
    }
    /** DeepSeek. */
    deepseek?: {
      /** The address of the engine's API. */
      baseURL?: string
      /** The name of the engine's key in DSH's credentials, or else in the environment. */
      apiKeyEnv?: string
    }
    /** Bocha. */
    bocha?: {
      /** The address of the engine's API. */
      baseURL?: string
      /** The name of the engine's key in DSH's credentials, or else in the environment. */
      apiKeyEnv?: string
    }
    /** Brave. */
    brave?: {
      /** The address of the engine's API. */
      baseURL?: string
      /** The name of the engine's key in DSH's credentials, or else in the environment. */
      apiKeyEnv?: string
    }
    /** Exa. */
    exa?: {
      /** The address of the engine's API. */
      baseURL?: string
      /** The name of the engine's key in DSH's credentials, or else in the environment. */
      apiKeyEnv?: string
    }
  }
  /** Answering a question from a whole site. */
  research?: {
    /** Disk space for the indexes of all sites, in bytes. 0 keeps nothing on disk. */
    indexMaxBytes?: number
    /** How long an indexed page is used before the site is asked whether it has changed. */
    indexTtlMs?: number
  }
  /** JiuwenSwarm as a model provider. */
  jiuwen?: {
    /** The gateway's WebSocket. With no path, `/ws` is added. */
    gatewayURL?: string
    /** The user id that is sent to the gateway. */
    userId?: string
    /** Handshake token, sent as `Authorization: Bearer`. */
    authToken?: string
    /** Handshake token for the query `access_token`. Falls back to `authToken`. */
    accessToken?: string
    /** The handshake's `Cookie` header. */
    cookie?: string
    /** The handshake's whole `Authorization` header. It overrides `authToken`. */
    authorization?: string
    /** The handshake's `X-Token` header. */
    xToken?: string
    /** The models that DSH lists. */
    models?: Array<string | {
      id: string
      name?: string
      /** The gateway's own name for the model. */
      modelName?: string
      chatMode?: string
      agentTemplateName?: string
      agentGroupName?: string
      contextWindow?: number
      maxTokens?: number
    }>
    /** The model listed first, and used when a call names none. */
    defaultModel?: string
    /** The gateway mode, where `chatMode` is empty. */
    workMode?: string
    /** The gateway mode of a model that sets none, such as `agent.code.normal`. */
    chatMode?: string
    /** Where Jiuwen's tools work. Empty means the DSH session's directory. */
    projectDir?: string
    /** How long the gateway may be silent in a turn while none of its tools runs. */
    requestTimeoutMs?: number
    /** Send a model id that is not in `models` to the gateway, as the name of one of its own. */
    forwardModelName?: boolean
    /** Also list the gateway's own models. */
    modelDiscovery?: boolean
    /** The prefix of the ids of the gateway's models. */
    discoveryPrefix?: string
    /** The gateway's expert template. */
    agentTemplateName?: string
    /** The gateway's expert group. */
    agentGroupName?: string
    /** Gateway skills to suggest in every turn. */
    skills?: Array<string>
    /** `modelName`, `chatMode` or `agentTemplateName` for some sessions. The first that matches applies. */
    sessionOverrides?: Array<{
      /** A glob on DSH's agent preset. */
      preset?: string
      /** A glob on the preset or on the session's id. */
      match?: string
      /** The gateway's own name for the model. */
      modelName?: string
      chatMode?: string
      agentTemplateName?: string
      agentGroupName?: string
    }>
    /** A person's message ends the running turn (`interrupt`), waits (`queue`), or joins it (`steer`). */
    onBusyMessage?: 'interrupt' | 'queue' | 'steer'
    /** Reconnect to a running turn when the connection is lost. */
    recoverOnDrop?: boolean
    /** How long to keep trying to reconnect. */
    recoverWindowMs?: number
    /** Show each step with its arguments and result, or on one line. */
    trajectoryDetail?: 'full' | 'summary'
    /** Also emit `jiuwen/tool`, `jiuwen/plan`, `jiuwen/approval` and `jiuwen/swarm`. */
    typedEvents?: boolean
    /** Whether Jiuwen gets its `ask_user` tool. `auto` means where someone can answer. */
    supportsUserInteraction?: 'auto' | 'on' | 'off'
    /** How long a permission prompt waits for an answer before it is refused. 0 means no limit. */
    approvalTimeoutMs?: number
    /** How long a question or a plan review waits for an answer before it is refused. 0 means no limit. */
    questionTimeoutMs?: number
    /** What Jiuwen is told when nobody can answer. */
    noUiAnswer?: string
    /** How much of DSH's system prompt Jiuwen gets. */
    injectSystem?: 'full' | 'persona' | 'off'
    /** Send a change as only the sections that differ, or as the full text. */
    injectSystemUpdate?: 'diff' | 'full'
    /** The most bytes of DSH's system prompt that Jiuwen is sent. */
    injectSystemMaxBytes?: number
    /** Send only these sections, by heading or by DSH's name, besides the opening. */
    hostSystemSectionsAllow?: Array<string>
    /** Never send these sections. */
    hostSystemSectionsDeny?: Array<string>
    /** Which sections make up the persona. */
    hostProfile?: {
      personaSections?: Array<string>
      personaStop?: Array<string>
      personaAlways?: Array<string>
    }
    /** How Jiuwen gets DSH's skills that it lacks. */
    hostSkillInject?: 'index' | 'body' | 'off'
    /** The most skills of DSH that Jiuwen is offered. The reply names any that are left out. */
    skillSyncMax?: number
    /** The most characters of a skill's text that Jiuwen is sent. */
    skillBodyMaxChars?: number
    /** Mask keys and passwords in skills. */
    redactSkillOutput?: boolean
    /** Offer DSH's tools to Jiuwen. Unset follows `hostSync`. */
    toolPassthrough?: 'mcp' | 'on' | 'off'
    /** The tools to offer: `*`, `core` (shell, files, skills and session queries), or globs. */
    toolAllowlist?: string | Array<string>
    /** Globs to add to `toolAllowlist`. */
    toolAllowlistExtra?: Array<string>
    /** Also offer tools that declare `passthrough: true`. */
    toolHostDeclared?: boolean
    /** `host` leaves asking to DSH's policy, `dsh` asks on every call, and `none` means `host`. */
    toolApproval?: 'host' | 'dsh' | 'none'
    /** Globs of tools for which `dsh` does not ask. */
    toolApprovalExempt?: Array<string>
    /** How long Jiuwen waits for one of DSH's tools. 0 means `mcpCallTimeoutMs`. */
    toolCallTimeoutMs?: number
    /** The longest that a call may take, with its approval. */
    mcpCallTimeoutMs?: number
    /** The prefix of the names of the MCP servers that offer DSH's tools. */
    mcpServerName?: string
    /** The IP address, and perhaps the port, of the MCP server for DSH's tools. For a gateway on another machine, give an address that it can reach. Calls need a session's token, and are not encrypted. */
    mcpListen?: string
    /** The URL at which the gateway reaches that MCP server, if a tunnel or a TLS proxy stands before `mcpListen`. */
    mcpURL?: string
    /** How long a chat may be idle before its MCP server is removed and its changes to the gateway are undone. */
    mcpSessionIdleMs?: number
    /** When DSH starts, undo the changes that a crashed DSH left on the gateway. Otherwise the first turn does that. */
    mcpGcOnStart?: boolean
    /** DSH's tool that loads a skill. */
    skillLoaderTool?: string
    /** Jiuwen's own shell, write, web and subagent tools, where DSH's stand in: denied, advised against, or left alone. */
    hideJiuwenBuiltins?: 'deny' | 'prompt' | 'off'
    /** Keep Jiuwen in sync with DSH. This is the default for each switch below. */
    hostSync?: boolean
    /** The default for `syncTitle`, `syncFork` and `syncDelete`. */
    sessionSync?: boolean
    /** Turn off a gateway skill if DSH hides a skill of the same name from the model. */
    syncSkills?: boolean
    /** Give Jiuwen the skills that only DSH has. */
    syncSkillInstall?: boolean
    /** Pass on the tools of DSH's MCP servers. */
    syncMcp?: boolean
    /** Let DSH's model picker choose among the gateway's models. */
    syncModel?: boolean
    /** Jiuwen works in the DSH session's directory. */
    syncWorkDir?: boolean
    /** DSH's plan mode puts Jiuwen in plan mode. */
    syncPlanMode?: boolean
    /** DSH follows when Jiuwen enters or leaves plan mode. */
    planBridge?: boolean
    /** The Jiuwen session takes the DSH session's title. */
    syncTitle?: boolean
    /** A fork in DSH forks the Jiuwen session. */
    syncFork?: boolean
    /** Archiving or restoring a session in DSH does the same in Jiuwen. */
    syncDelete?: boolean
    /** Pass on DSH's goal tools, and clear the gateway's goal while DSH has one. */
    syncGoal?: boolean
    /** Stop cancels the gateway's turn. This one does not follow `hostSync`. */
    syncPause?: boolean
    /** Hold Jiuwen's own tools to the session's permission preset. Without it they run unasked. */
    syncPermissions?: boolean
    /** Pass on DSH's schedule tools. */
    syncSchedule?: boolean
  }
}
