// The types of the scripts in lib/client/, and of the parts of DSH's Web UI that they use.

declare namespace Card {
  type React = typeof import('react')
  type Values = Record<string, string | number | undefined>

  /** The texts of one language, from its file in `locale/`. */
  interface Catalogue {
    language: string
    card: Record<string, string>
    findings: Record<string, string>
    sources: Record<string, string>
    labels: Record<string, string>
    signIn: Record<string, string>
    sites: Record<string, string>
    rows: Record<string, string>
    cli: Record<string, string>
    jiuwenCommand: Record<string, string>
    /** The words of each note, by its code. */
    notes: Record<string, string>
    /** The description of each setting, by its path. English uses the schema's descriptions. */
    hints?: Record<string, string>
  }

  interface Finding {
    level: 'ok' | 'note' | 'warning' | 'error'
    key: string
    values: Values
  }

  interface Schema {
    type: string
    description: string
    role?: string

    default?: unknown
    enum?: string[]
    items?: Schema
    minimum?: number
    maximum?: number
    properties: Record<string, Schema>
  }

  interface CardProps {
    schema: Schema
    words: Catalogue
    style: string
    stock: StockProviders
  }

  type Kind = 'search' | 'fetch'
  /** The providers that DSH would use without this plugin. */
  type StockProviders = Partial<Record<`${Kind}Provider`, string>>

  interface Providers {
    snapshot: Snapshot
    isOurs: boolean
    failure?: string
    toggle(): Promise<void>
  }

  /** The host's answer to a check or a preview. */
  interface Answer {
    findings?: Finding[]
    markdown?: string
    offset?: number
    nextOffset?: number
    totalChars?: number
    sites?: KeptSite[]
  }

  /** An index on disk. It has no `url` if it cannot be read. */
  interface KeptSite {
    url?: string
    /** Its pages, its size and its age, in words. */
    description: string
  }

  type SiteList = import('react').FC<{ words: Catalogue; version: unknown }>

  interface Requests {
    /**
     * Holds the answer to the latest request. A request is cancelled by the next one, and when the
     * card closes.
     */
    useRequest(route: string): Answer & {
      ask(input: object, meanwhile?: Answer): Promise<void>
      forget(): void
      askToSaveFirst(): void
    }
    UrlPreview(props: {
      url: string
      setUrl(url: string): void
      form: Form
      isServing: boolean
      words: Catalogue
    }): import('react').ReactNode
  }

  interface Link {
    url: string
    title?: string
    snippet?: string
  }

  interface Summary {
    links?: Link[]
    /** The id of the source or the engine. Several ids are separated by spaces. */
    source?: string
    status?: number
    totalChars?: number
    extent?: import('../lib/native/binding.js').Extent
    notes?: Finding[]
    /** Why the call failed. */
    failures?: Finding[]
  }

  /** A tool's arguments, as the model wrote them. */
  type Arguments = Record<string, any>

  interface Facts {
    argumentsOf(block: Block): Arguments
    /** The URL, the path, the query or the question. */
    subject(asked: Arguments): string
    /** The part of a page that was asked for: a member, a fragment, or the words to find. */
    selection(asked: Arguments, words: Catalogue): string
    /** The source, and how much came. */
    outcome(summary: Summary, asked: Arguments, words: Catalogue): string
    /** The cause and the remedy of a failure, or of an error page. */
    problems(summary: Summary, block: Block, words: Catalogue): string[]
    /** The text from outside within what the model got. */
    content(output: string, toolName: string): string
  }

  interface KeptDraft {
    edits: Form['draft']
    /** The paths of the edits that a reload has dropped. */
    lost: string[]
    /** Whether a reload would drop an edit. */
    isAtRisk: boolean
  }

  interface Drafts {
    restore(): KeptDraft
    /** Until the paths of the secrets are known, any text may be one. */
    keep(edits: Form['draft'], secretPaths: string[] | undefined): void
  }

  /** One call of a tool, as DSH gives it to the row. */
  interface Block {
    callId: string
    argsRaw?: string
    call?: { argsRaw?: string }
    content?: { type?: string; text?: string; attachment?: object }[]
    error?: { code?: string }
    isError?: boolean
    /** Our tools store a summary here, and DSH's own tools store the other fields. */
    meta?: Summary & { url?: string; statusCode?: number; sources?: Link[] }
  }

  interface RowProps {
    toolName: string
    phase: string
    block: Block
    loadImage(attachment: object): Promise<string>
    t(key: string): string
  }

  interface Snapshot {
    status: string
    value?: any
    base?: any
    revision: number
    writable: boolean
  }

  interface Store {
    subscribe(listener: () => void): () => void
    getSnapshot(): Snapshot
  }

  /**
   * The settings as they are being edited. Each is named by a path such as `search.exa.baseURL`.
   */
  interface Form {
    snapshot: Snapshot
    /** Null restores the default, or removes a secret. */
    draft: Record<string, string | boolean | null>
    errors: Record<string, string>
    /** Whether each secret is in DSH's credentials. */
    stored: Record<string, boolean>
    /** The settings that hold a key in place of its name, and so are not shown. */
    misplacedSecrets: string[]
    warnings: Finding[]
    status?: { key: string; reason?: string; paths?: string[]; isDisconnected?: boolean }
    /** The search engines that are switched on, in the order in which they are tried. */
    engines: string[]
    valueAt(path: string): any
    isEdited(group: string): boolean
    /** This changes whenever a setting, a credential or the language does. */
    version: string
    edit(path: string, value: string | boolean | null): void
    save(): Promise<void>
    discard(): void
  }

  interface Forms {
    useForm(language: string): Form
    useProviders(stock: StockProviders): Providers
  }

  interface Controls {
    Field(props: {
      path: string
      field: Schema
      form: Form
      words: Catalogue
    }): import('react').ReactNode
    Engines: Controls['Field']
    formatFinding(finding: Finding, words: Catalogue): string
    Switch(props: {
      id: string
      isOn: boolean
      disabled: boolean
      onChange(): void
    }): import('react').ReactNode
    Findings(props: { findings?: Finding[]; words: Catalogue }): import('react').ReactNode
    fill(text: string, values: Values): string
  }

  /** The services that the entry script passes to each chunk. */
  interface Services {
    React: React
    ctx: Context
    post(route: string, input: object, signal?: AbortSignal): Promise<any>
  }

  type Reply<T> = Promise<{ ok: true; value: T } | { ok: false; error: { message: string } }>

  interface SessionEvent {
    type: string
    seq: number
    data: { name?: string; args?: string; commandId?: unknown }
  }

  /** The state that DSH's chat keeps for one of our rows. */
  interface NodeContext {
    key: string
    id: string
    state?: { seq: number; text: string }
    start?: { location?: object }
  }

  interface Context {
    inject?(names: string[], mount: (scope: Context) => unknown): void
    uiConversation: { events: { register(definition: object): unknown } }
    effect(start: () => () => unknown): void
    on(event: string, listener: () => void): () => void
    locale: { register(name: string, texts: object): () => void; getLocale(): { active: string } }
    configForms: {
      get(row: string): Store
      describe(): { acceptView(written: { revision: number }): void }
    }
    slots: {
      inject(name: string, mount: () => unknown): void
      register(place: object, component: unknown): () => void
    }
    remote: {
      settings: {
        mutate(
          row: string,
          edits: object[],
          revision: number | undefined,
        ): Reply<{ revision: number }>
      }
      credentials: {
        describe(names: string[]): Reply<Record<string, { configured: boolean }>>
        set(name: string, value: string): Reply<unknown>
        unset(name: string): Reply<unknown>
      }
    }
  }

  interface Require {
    (name: 'react'): React
    async(chunk: string): Promise<any>
  }
}

interface Window {
  dshUplinkDraft?: Card.KeptDraft
  __ModuleLoader__: {
    load(module: { id: string; chunk?: string; factory(require: Card.Require): unknown }): void
  }
}
