// The settings card, and the parts of DSH's Web UI that it touches.

declare namespace Card {
  type React = typeof import('react')
  type Values = Record<string, string | number | undefined>

  /** A file of `locale/`. */
  interface Words {
    card: Record<string, string>
    findings: Record<string, string>
    sources: Record<string, string>
    labels: Record<string, string>
    signIn: Record<string, string>
    /** English has none of these, and uses the schema's and the notes' own words. */
    notes?: Record<string, string>
    hints?: Record<string, string>
    expected?: Record<string, string>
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

  interface Described {
    schema: Schema
    words: Words
    style: string
    stock: Stock
  }

  type Kind = 'search' | 'fetch'
  /** The providers that DSH has without us. */
  type Stock = Partial<Record<`${Kind}Provider`, string>>

  interface Providers {
    snapshot: Snapshot
    isOurs: boolean
    failure?: string
    toggle(): Promise<void>
  }

  /** Of a check or a preview. */
  interface Answer {
    findings?: Finding[]
    markdown?: string
    offset?: number
    nextOffset?: number
    totalChars?: number
  }

  interface Trials {
    /** The answer to the latest request. An earlier one is cancelled, also when the card closes. */
    useRequest(
      route: string,
    ): Answer & { ask(input: object): Promise<void>; forget(): void; sayToSave(): void }
    Trial(props: {
      url: string
      setUrl(url: string): void
      form: Form
      isServing: boolean
      words: Words
    }): import('react').ReactNode
  }

  interface Link {
    url: string
    title?: string
  }

  interface Summary {
    links?: Link[]
    /** Several are set apart by spaces. */
    source?: string
    status?: number
    totalChars?: number
    notes?: Finding[]
  }

  /** One call of a tool, as the chat has it. */
  interface Block {
    callId: string
    argsRaw?: string
    call?: { argsRaw?: string }
    content?: { text?: string }[]
    isError?: boolean
    /** Ours, or that of one of DSH's tools. */
    meta?: Summary & { url?: string; statusCode?: number; sources?: Link[] }
  }

  interface RowProps {
    toolName: string
    phase: string
    block: Block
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

  /** The settings as they are being edited. A path is such as `search.exa.baseURL`. */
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
    status?: { key: string; reason?: string; isDisconnected?: boolean }
    /** Those that are chosen, in their order. */
    engines: string[]
    valueAt(path: string): any
    isEdited(group: string): boolean
    /** Changes whenever a setting or a credential does. */
    version: string
    edit(path: string, value: string | boolean | null): void
    save(): Promise<void>
    discard(): void
  }

  interface Forms {
    useForm(): Form
    useProviders(stock: Stock): Providers
  }

  interface Controls {
    Field(props: {
      path: string
      field: Schema
      form: Form
      words: Words
    }): import('react').ReactNode
    Engines: Controls['Field']
    say(finding: Finding, words: Words): string
    Switch(props: {
      id: string
      isOn: boolean
      disabled: boolean
      onChange(): void
    }): import('react').ReactNode
    Findings(props: { findings?: Finding[]; words: Words }): import('react').ReactNode
    fill(text: string, values: Values): string
  }

  /** What each part of the card is given. */
  interface Kit {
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

  /** What the chat knows of one of our rows. */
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
    locale: { register(name: string, texts: object): () => void }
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
  __ModuleLoader__: {
    load(module: { id: string; chunk?: string; factory(require: Card.Require): unknown }): void
  }
}
