import type { Settings } from './native/settings.js'

export type { Settings }

export interface CallOptions {
  /** Cancels the native work. The call then fails with `WEB_ABORTED` or `JIUWEN_ABORTED`. */
  signal?: AbortSignal
}

/**
 * What a call returns.
 *
 * - `main`: the page's content.
 * - `full`: the whole visible page.
 * - `raw`: the decoded source.
 * - `outline`: the sections and entries.
 * - `links`: every link.
 * - `site`: the pages under the URL.
 * - `image`: a picture.
 */
export type Mode = 'main' | 'full' | 'raw' | 'outline' | 'links' | 'site' | 'image'

/** `short` makes links to the same site relative to the page, and drops tracking parameters. */
export type LinkStyle = 'absolute' | 'short' | 'none'

export interface Passage {
  offset: number
  headings: string[]
  markdown: string
  /** The fragment, without its `#`, of the nearest entry that contains the passage and has one. */
  anchor?: string
  /** The number of the passage's page, if the document is a PDF. */
  page?: number
  /** The line on which the passage starts, in a text file. A repeated header is not counted. */
  line?: number
  /** The JSON Pointer of the value that the passage is, in JSON or YAML. */
  pointer?: string
}

/** A picture as it is, the page of a PDF that `#page=N` names, or a screenshot. */
export interface Image {
  /** The bytes of the image, in base64. */
  data: string
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp'
}

/** `click` and `fill` take a control's visible name or a CSS selector, and `press` takes a key. */
export type Action = { click: string } | { fill: string; value: string } | { press: string }

export interface FetchRequest {
  /**
   * With a `#fragment` and no `offset`, the result is the part that it names: an entry, a section,
   * lines such as `#L10-L20`, or in JSON and YAML a value such as `#/items/0`.
   */
  url: string
  source?: 'auto' | 'http' | 'cdp' | 'tavily'
  mode?: Mode
  /**
   * Where to start. Offsets count UTF-16 units, like the indexes of a string, and a negative one
   * counts from the end.
   */
  offset?: number
  maxChars?: number
  /**
   * A name, keywords or a question, or several wordings of one. The result then holds only the best
   * passages, from `offset` on.
   * A note counts the other matches, and gives the `offset` from which the same `find` gets them.
   * If the mode gives a list, such as an outline, the result holds the lines that match.
   */
  find?: string | string[]
  /** The default is `absolute`. An offset is valid only for the style in which it was returned. */
  linkStyle?: LinkStyle
  /** A CSS selector that the browser waits for. If `source` is `auto`, this selects the browser. */
  waitFor?: string
  /**
   * Up to 20 steps that the browser takes before the page is read. If `source` is `auto`, this
   * selects the browser. On a signed-in host the steps act as the user.
   */
  actions?: Action[]
  /** Skips the cache, which holds only whole pages with a good status. */
  fresh?: boolean
  /** The path of a file in an archive, or the name of a PDF's attachment. A folder gives its list. */
  member?: string
  /** The charset of a text that declares none or a wrong one, such as `gbk`. */
  charset?: string
}

export interface ReadRequest extends Omit<
  FetchRequest,
  'url' | 'source' | 'mode' | 'waitFor' | 'actions'
> {
  /** Absolute, or relative to the current folder. It may end in a `#fragment`, as a URL may. */
  path: string
  mode?: Exclude<Mode, 'site'>
}

export interface ReadResult extends Omit<FetchResult, 'source'> {
  /** The absolute path. `url` is its `file:` URL, and `status` is 200. */
  path: string
  source: 'file'
}

export interface FetchResult {
  /** The final URL, after any redirects. */
  url: string
  status: number
  title?: string
  /**
   * One window of the document. Start at offset 0, follow `nextOffset` and join the windows to get
   * the whole document.
   */
  markdown: string
  /** The header of the table in which the window starts. It is no part of `markdown`. */
  header?: string
  /** The lines that the window holds, in a text file. They count from 1. */
  lines?: { first: number; last: number; total: number }
  source: 'http' | 'cdp' | 'tavily' | 'github'
  offset: number
  nextOffset?: number
  totalChars: number
  notes: string[]
  /**
   * The passages that `find` chose, best first. `markdown` shows each under its headings and
   * offset.
   */
  passages?: Passage[]
  /** The number of pages in a PDF, or the number of screenshots that a web page takes. */
  pages?: number
  /** The picture, if `mode` is `image`. `markdown` is then empty. */
  image?: Image
}

export interface ConvertOptions {
  /** The base for relative links. */
  url?: string
  /** The default is `text/html`. */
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
  /** The number of results, from 1 to 20. */
  maxResults?: number
  depth?: 'ultra-fast' | 'fast' | 'basic' | 'advanced'
  topic?: 'general' | 'news' | 'finance'
  timeRange?: 'day' | 'week' | 'month' | 'year'
  includeDomains?: string[]
  excludeDomains?: string[]
}

export interface SearchResult {
  answer?: string
  /** `publishedAt` is in ISO 8601 format. */
  sources: { url: string; title?: string; snippet?: string; publishedAt?: string }[]
  engine: 'tavily' | 'searxng' | 'deepseek' | 'bocha' | 'brave' | 'exa'
  /**
   * The notes say why the first engine did not answer, and what became of a long query or of a
   * filter.
   */
  notes?: string[]
}

/** With neither `urls` nor `site`, the question is searched for. */
export interface ResearchRequest {
  question: string
  /**
   * Other wordings and likely terms, in the pages' language. They are ranked together with the
   * question, and they widen a search.
   */
  keywords?: string | string[]
  urls?: string[]
  /** The text of all pages under this URL is searched. Up to 10 sites share `maxChars` equally. */
  site?: string | string[]
  /**
   * The number of pages to read, from 1 to 20. The default is 5. With `site`, it bounds the pages
   * that this call downloads, and is at most 5,000, which is then the default.
   */
  maxPages?: number
  /** Loads the pages again, and asks a site whether each indexed page has changed. */
  fresh?: boolean
  /** These three filter the search. */
  timeRange?: SearchRequest['timeRange']
  includeDomains?: string[]
  excludeDomains?: string[]
  /** The greatest length of the result's `markdown`. The default is 4,000. */
  maxChars?: number
  linkStyle?: LinkStyle
}

export interface ResearchOptions extends CallOptions {
  /**
   * This is called several times a second. `pages` is 0 until the pages have been chosen, and it
   * grows as a crawl finds more.
   */
  onProgress?(progress: { pages: number; done: number }): void
}

export interface ResearchResult {
  markdown: string
  /** The passages in the pages' own words, best first. Those of one site follow each other. */
  passages: (Passage & { url: string; title?: string })[]
  /**
   * The pages that were tried. Of a site, these are the quoted pages and the first few that failed.
   * `error` says why a page was not read.
   */
  pages: { url: string; title?: string; error?: string }[]
  /**
   * Each site that was searched, by its folder. `indexed` of the `known` pages were searched. With
   * `complete`, that is all of them, and no list of pages is left to read.
   */
  sites: { url: string; indexed: number; known: number; complete: boolean }[]
  notes: string[]
}

export interface ChatRequest {
  /**
   * Calls with the same id share one conversation, also across restarts. Without an id, the turn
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

/**
 * The plugin's core, for use without DSH. In a result, absent fields are left out, never `null`.
 * Errors carry a stable `code`. An unknown argument is refused.
 */
export class Uplink {
  /** Bad settings never throw: they fall back to their defaults and are listed in `warnings`. */
  constructor(settings?: Settings)
  readonly warnings: string[]
  fetch(request: FetchRequest, options?: CallOptions): Promise<FetchResult>
  /** Reads a file on this machine, in any format that `fetch` knows. It makes no request. */
  read(request: ReadRequest, options?: CallOptions): Promise<ReadResult>
  /** Converts a whole document, with no network. */
  convert(
    body: string | Uint8Array | ArrayBuffer,
    options?: ConvertOptions,
    callOptions?: CallOptions,
  ): Promise<ConvertResult>
  search(request: SearchRequest, options?: CallOptions): Promise<SearchResult>
  /** Finds the best passages of several pages. It returns what it has within 28 s. */
  research(request: ResearchRequest, options?: ResearchOptions): Promise<ResearchResult>
  /** Runs one Jiuwen turn. Leaving the loop early cancels it. */
  chat(request: ChatRequest, options?: CallOptions): AsyncGenerator<Chunk, void>
  /** Cancels all calls, and resolves once they have stopped. */
  close(): Promise<void>
}
