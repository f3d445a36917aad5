import type { Settings } from './native/settings.js'

export type { Settings }

export interface CallOptions {
  /** Cancels the native work. The call then fails with `WEB_ABORTED` or `JIUWEN_ABORTED`. */
  signal?: AbortSignal
}

/**
 * The content, the whole visible page, the decoded source, the sections and entries, every link, the
 * pages under the URL, or a picture.
 */
export type Mode = 'main' | 'full' | 'raw' | 'outline' | 'links' | 'site' | 'image'

/** `short` makes links to the same site relative to the page, and drops tracking parameters. */
export type LinkStyle = 'absolute' | 'short' | 'none'

export interface Passage {
  offset: number
  headings: string[]
  markdown: string
  /** The fragment, without its `#`, of the nearest entry around it that has one. */
  anchor?: string
  /** In a PDF. */
  page?: number
}

/** A picture as it is, the page of a PDF that `#page=N` names, or a screenshot. */
export interface Image {
  /** In base64. */
  data: string
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp'
}

export interface FetchRequest {
  /** With a `#fragment` and no `offset`, the result is the entry or section that it names. */
  url: string
  source?: 'auto' | 'http' | 'cdp' | 'tavily'
  mode?: Mode
  /** In UTF-16 units, like the indexes of a string. */
  offset?: number
  maxChars?: number
  /**
   * A name, keywords or a question. The result then holds only the best passages, from `offset` on.
   * A note counts the other matches, and gives the `offset` from which the same `find` gets them.
   * Of a list, such as an outline, it holds the lines that match.
   */
  find?: string
  /** `absolute` by default. Offsets hold for one style. */
  linkStyle?: LinkStyle
  /** A CSS selector that the browser waits for. With `auto`, it chooses the browser. */
  waitFor?: string
  /** Skips the cache, which holds only whole pages with a good status. */
  fresh?: boolean
}

export interface FetchResult {
  /** After redirects. */
  url: string
  status: number
  title?: string
  /** One window. The windows from offset 0 along `nextOffset`, joined, are the whole document. */
  markdown: string
  source: 'http' | 'cdp' | 'tavily' | 'github'
  offset: number
  nextOffset?: number
  totalChars: number
  notes: string[]
  /** With `find`, best first. `markdown` shows them, each under its headings and offset. */
  passages?: Passage[]
  /** How many a PDF has, or how many screenshots a web page takes. */
  pages?: number
  /** With `mode: 'image'`. `markdown` is then empty. */
  image?: Image
}

export interface ConvertOptions {
  /** The base for relative links. */
  url?: string
  /** `text/html` by default. */
  contentType?: string
  mode?: Mode
  linkStyle?: LinkStyle
}

export interface ConvertResult {
  title?: string
  markdown: string
  notes?: string[]
  pages?: number
  image?: Image
}

export interface SearchRequest {
  query: string
  /** 1 to 20. */
  maxResults?: number
  depth?: 'ultra-fast' | 'fast' | 'basic' | 'advanced'
  topic?: 'general' | 'news' | 'finance'
  timeRange?: 'day' | 'week' | 'month' | 'year'
  includeDomains?: string[]
  excludeDomains?: string[]
}

export interface SearchResult {
  answer?: string
  /** `publishedAt` is ISO 8601. */
  sources: { url: string; title?: string; snippet?: string; publishedAt?: string }[]
  engine: 'tavily' | 'searxng' | 'deepseek' | 'bocha' | 'brave' | 'exa'
  /** Why it was not the first engine, and what became of a long query or of a filter. */
  notes?: string[]
}

/** With neither `urls` nor `site`, the question is searched for. */
export interface ResearchRequest {
  question: string
  urls?: string[]
  /** Pages are picked from those under this URL, by their titles and addresses. */
  site?: string
  /** 1 to 20, and 5 by default. */
  maxPages?: number
  /** Of `markdown`. 4,000 by default. */
  maxChars?: number
  linkStyle?: LinkStyle
}

export interface ResearchOptions extends CallOptions {
  /** Called several times a second. `pages` is 0 until they are chosen. */
  onProgress?(progress: { pages: number; done: number }): void
}

export interface ResearchResult {
  markdown: string
  /** Best first, in the pages' own words. */
  passages: (Passage & { url: string; title?: string })[]
  /** `error` says why one was not read. */
  pages: { url: string; title?: string; error?: string }[]
  notes: string[]
}

export interface ChatRequest {
  /**
   * Calls with the same id share one conversation, also across restarts. Without it, the turn
   * stands alone.
   */
  sessionId?: string
  text: string
  /** An id from `jiuwen.models`. */
  model?: string
}

export type Chunk =
  | { type: 'block-start'; index: number; blockType: 'text' | 'reasoning' }
  | { type: 'text-delta' | 'reasoning-delta'; index: number; text: string }
  | { type: 'block-end'; index: number; block: { type: 'text' | 'reasoning'; text: string } }
  | {
      type: 'usage'
      usage: {
        inputTokens: number
        outputTokens: number
        cacheReadTokens?: number
        reasoningTokens?: number
      }
    }
  | { type: 'finish'; reason: { kind: 'stop' } }

/** Absent fields are left out, never `null`. Errors carry a stable `code`. An unknown argument is refused. */
export class Uplink {
  /** Bad settings never throw: they fall back to their defaults and are listed in `warnings`. */
  constructor(settings?: Settings)
  readonly warnings: string[]
  fetch(request: FetchRequest, options?: CallOptions): Promise<FetchResult>
  /** Converts a whole document, with no network. */
  convert(
    body: string | Uint8Array | ArrayBuffer,
    options?: ConvertOptions,
    callOptions?: CallOptions,
  ): Promise<ConvertResult>
  search(request: SearchRequest, options?: CallOptions): Promise<SearchResult>
  /** The best passages of several pages. It returns what it has within 28 s. */
  research(request: ResearchRequest, options?: ResearchOptions): Promise<ResearchResult>
  /** One Jiuwen turn. Leaving the loop early cancels it. */
  chat(request: ChatRequest, options?: CallOptions): AsyncGenerator<Chunk, void>
  /** Cancels all calls, and resolves once they have stopped. */
  close(): Promise<void>
}
