// The parts of DSH 0.2 that lib/host/ uses. The host supplies these packages at run time.

declare namespace Dsh {
  type Config = Record<string, any> | undefined

  interface Context {
    /** Returns a service, or undefined if the host does not have it. */
    get(name: string): any
    inject(names: string[], mount: (scope: Context) => unknown): void
    on(
      event: string,
      listener: (...parameters: any[]) => unknown,
      options?: { prepend: boolean },
    ): () => void
    emit(event: string, data: unknown): void
    effect(start: () => () => unknown): void
    connection: { fetch: { register(route: object): () => void } }
    tools: { register(definition: object): () => void }
    commands: { register(definition: object): () => void }
    llm: {
      registerAdapter(providers: string[], adapter: object): { replace?(providers: string[]): void }
    }
    web: Record<string, any> & {
      registerFetchProvider(provider: object): () => void
      registerSearchProvider(provider: object): () => void
    }
  }

  interface Route {
    provider?: string
    model?: string
  }

  /** One call of a tool. */
  interface Execution {
    name: string
    arguments: unknown
    callId: string
    rootCallId: string
    /** A call that is made with this as its `parent` is nested in this one. */
    token: unknown
    signal: AbortSignal
    agent?: { options?: Route; session: { requestHeader(): { config?: Route } | undefined } }
  }

  interface LlmRequest {
    model: string
    messages: object[]
    tools?: { name: string }[]
    toolHistory?: object
    sessionId?: string
    purpose?: string
    system?: string
    providerOptions?: { jiuwen?: object }
    signal?: AbortSignal
  }

  interface Schema {
    description(text?: string): Schema
    role(role: string): Schema
    volatile(): Schema
    loose(): Schema
  }
}

declare module '@deepseek-ai/schemastery' {
  const z: {
    any(): Dsh.Schema
    object(fields: Record<string, Dsh.Schema>): Dsh.Schema
    union(choices: Dsh.Schema[]): Dsh.Schema
  }
  export default z
}

declare module '@deepseek-ai/dsh-app-boot' {
  export const loadProfileDirectory:
    | ((
        bin: string,
        dir: string,
        anchor: string,
        options: object,
      ) => { layers: { packageName: string; patches: object[] }[] })
    | undefined
  export function composeEntries(
    layers: object[][],
  ): { id?: string; config?: Record<string, string> }[]
}

declare module '@deepseek-ai/dsh-web' {
  export const WebError: new (message: string, code: string, options?: ErrorOptions) => Error
}

declare module '@deepseek-ai/dsh-llm' {
  export function createUserMessage(input: { content: object[]; source: object }): object
  export const LlmError: {
    new (message: string, code: string, options?: ErrorOptions): Error
    fromFailure?(failure: { message: string; code: string }): Error
  }
  export const LlmAdapter: new () => object
  export const isAgentLoopRequest: ((request: Dsh.LlmRequest) => boolean) | undefined
}

declare module '@deepseek-ai/dsh-web-fetch-http' {
  export function Config(overrides: object): object
  export class HttpFetchProvider {
    constructor(limits: object)
    fetch(request: object, signal?: AbortSignal): Promise<unknown>
  }
}
