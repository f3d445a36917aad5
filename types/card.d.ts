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
    /** English has neither of these, and uses the schema's own words. */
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
    minimum?: number
    maximum?: number
    properties: Record<string, Schema>
  }

  interface Described {
    schema: Schema
    words: Words
    style: string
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

  /** The settings as they are being edited. Paths are `section.key`. */
  interface Form {
    snapshot: Snapshot
    /** Null restores the default, or removes a secret. */
    draft: Record<string, string | boolean | null>
    errors: Record<string, string>
    /** Whether each secret is in DSH's credentials. */
    stored: Record<string, boolean>
    warnings: Finding[]
    status?: { key: string; reason?: string }
    /** Changes whenever a setting or a credential does. */
    version: string
    edit(path: string, value: string | boolean | null): void
    save(): Promise<void>
    discard(): void
  }

  interface Forms {
    useForm(): Form
    useProviders(): {
      snapshot: Snapshot
      isOurs: boolean
      failure?: string
      toggle(): Promise<void>
    }
  }

  interface Controls {
    Field(props: {
      path: string
      field: Schema
      form: Form
      words: Words
    }): import('react').ReactNode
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
