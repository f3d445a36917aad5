// Written by `npm run generate`.
export interface Settings {
  /** Reading pages. */
  fetch?: {
    /** Private hosts that may be fetched. */
    allowHosts?: Array<string>
    /** Pools from which a fake-IP proxy such as Clash answers DNS. Names may resolve into them; literals stay refused. */
    fakeIpRanges?: Array<string>
    /** Characters in one window of a document. */
    maxChars?: number
    /** Largest download, in bytes after decompression. */
    maxBytes?: number
    /** Time allowed for one HTTP fetch, with its redirects. */
    timeoutMs?: number
    /** How long a page is kept in memory for reading on. 0 turns the cache off. */
    cacheTtlMs?: number
    /** The User-Agent header. */
    userAgent?: string
  }
  /** Searching with Tavily. */
  search?: {
    /** A literal Tavily key. Prefer DSH's credentials, as settings are stored in clear text. */
    apiKey?: string
    /** The name under which the key is looked up in DSH's credentials, then in the environment. */
    apiKeyEnv?: string
    /** Tavily's address. */
    baseURL?: string
    /** Depth of a search that names none. `advanced` costs two credits. */
    searchDepth?: 'ultra-fast' | 'fast' | 'basic' | 'advanced'
    /** Results of a search that names no number. */
    maxResults?: number
    /** With no key, use Tavily's free keyless mode. */
    keyless?: boolean
  }
  /** JiuwenSwarm as a model provider. */
  jiuwen?: {
    /** The gateway's WebSocket. With no path, `/ws` is added. */
    gatewayURL?: string
    /** Who the gateway is told is talking. */
    userId?: string
    /** Handshake token, sent as `Authorization: Bearer`. */
    authToken?: string
    /** Handshake token for the query `access_token`. Falls back to `authToken`. */
    accessToken?: string
    /** The handshake's `Cookie` header. */
    cookie?: string
    /** The handshake's whole `Authorization` header. Beats `authToken`. */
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
  }
}
