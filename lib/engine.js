/**
 * Wraps the addon in promises, abort signals and iterators. The public API, the command and the
 * plugin all reach Rust through an `Engine`.
 */
import { homedir } from 'node:os'
import { join } from 'node:path'
import { addon } from './addon.js'

/** @import * as Native from './native/binding.js' */

/**
 * The environment in which an engine runs, and in which it looks up variables and keys.
 * @typedef {object} Host
 * @property {string} [home] DSH's home.
 * @property {boolean} [logsToFile] Whether the log goes to a file instead of standard error.
 * @property {Native.FrontEnd} [frontEnd] The audience of notes and errors. The default is `tools`.
 * @property {() => Locale} [locale] How to word what a person reads. The default is English.
 * @property {(name: string) => string | undefined} variable Reads an environment variable.
 * @property {(name: string) => string | undefined} key Reads a key from the environment.
 * @property {(name: string) => Promise<string | undefined>} [credential] Reads a stored key.
 */

/**
 * The services that DSH gives to one Jiuwen turn.
 * @typedef {object} TurnHost
 * @property {(arrived: (message: object) => void) => () => void} watchInbox Reports new messages
 *   until the returned function is called.
 * @property {(changed: (now: { permission?: string, sandbox?: string }) => void) => () => void}
 *   [watchPermissions] Reports changes of the session's preset in the same way.
 * @property {(id: number, request: Native.HostRequest) => Promise<unknown>} serve Carries out a
 *   request of the turn. It never rejects.
 */

/** @typedef {Pick<Native.Environment, 'language' | 'hasCard'>} Locale */
/** @typedef {Exclude<Native.Chunk, { type: 'host' }>} Chunk */

const PROGRESS_MS = 100

export const defaultHome = () => process.env.DSH_HOME?.trim() || join(homedir(), '.dsh')

/** @param {string} [home] DSH's home. */
export const dataFolderIn = (home) => join(home ?? defaultHome(), 'uplink')

/** @type {Host} */
export const processHost = {
  variable: (name) => process.env[name],
  key: (name) => process.env[name],
}

export class Engine {
  #variableNames = addon().variableNames()
  #core
  #host
  /**
   * The stored keys from the last lookup, for the synchronous calls that cannot wait for a new one.
   * @type {Record<string, string>}
   */
  #credentials = {}
  /** The listeners that are called when the settings change. @type {Set<() => void>} */
  onConfigured = new Set()

  constructor(host = processHost) {
    this.#host = host

    const environment = {
      variables: this.#variables(),
      keys: {},
      credentials: {},
      ...this.#locale(),
    }
    this.#core = new (addon().Core)(
      dataFolderIn(host.home),
      environment,
      host.logsToFile ? 'file' : 'standardError',
      host.frontEnd ?? 'tools',
    )
  }

  /**
   * @param {unknown} settings
   * @param {Locale} [locale] That of the warnings.
   * @returns {string[]} The warnings.
   */
  configure(settings, locale) {
    const warnings = this.#core.configure(settings, { ...this.#environment(), ...locale })
    for (const listener of this.onConfigured) listener()
    return warnings
  }

  models() {
    return this.#core.models()
  }

  /** @param {Record<string, string>} [credentials] */
  tools(credentials) {
    return this.#core.tools(this.#environment(credentials))
  }

  /** Looks up the stored keys. Each call does this, so that it uses a key that was just saved. */
  async credentials() {
    const names = this.#core.keyNames()
    const values = await Promise.all(names.map(async (name) => this.#host.credential?.(name)))
    this.#credentials = lookUp(names, (name) => values[names.indexOf(name)])
    return this.#credentials
  }

  /**
   * @template T
   * @param {(call: Native.CallHandle) => Promise<T>} start
   * @param {AbortSignal} [signal]
   * @param {Locale} [locale] It replaces the host's.
   */
  async run(start, signal, locale) {
    return this.#runIn({ ...this.#environment(await this.credentials()), ...locale }, start, signal)
  }

  /**
   * The body is copied before this returns.
   * @param {string | Uint8Array} body
   * @param {unknown} options
   * @param {AbortSignal} [signal]
   */
  convert(body, options, signal) {
    return this.#runIn(this.#environment(), (call) => call.convert(body, options), signal)
  }

  /**
   * @param {unknown} request
   * @param {(progress: Native.ResearchProgress) => void} [onProgress]
   * @param {AbortSignal} [signal]
   */
  research(request, onProgress, signal) {
    return this.run((call) => {
      const timer = onProgress && setInterval(() => onProgress(call.progress()), PROGRESS_MS)
      const work = async () => call.research(request)
      return work().finally(() => clearInterval(timer))
    }, signal)
  }

  /**
   * @param {unknown} request The arguments of the public API.
   * @param {AbortSignal} [signal]
   */
  async *chat(request, signal) {
    const environment = this.#environment(await this.credentials())
    yield* chunksOf(this.#core.chat(request, environment), signal)
  }

  /**
   * @param {Native.DshRequest} request
   * @param {TurnHost} host
   * @param {AbortSignal} [signal]
   */
  async *chatForDsh(request, host, signal) {
    const environment = this.#environment(await this.credentials())
    yield* chunksOf(this.#core.chatForDsh(request, environment), signal, host)
  }

  /** Opens a connection to the MCP server, with the keys that the environment has now. */
  mcp() {
    return this.#core.mcp(this.#environment())
  }

  /** @param {Native.Notice} notice */
  notice(notice) {
    this.#core.notice(notice, this.#environment())
  }

  /**
   * @param {string} session
   * @param {string} entry That of a question about a private host.
   */
  approveHost(session, entry) {
    this.#core.approveHost(session, entry)
  }

  /** @param {string} session */
  forgetApprovals(session) {
    this.#core.forgetApprovals(session)
  }

  close() {
    return this.#core.close()
  }

  /**
   * @template T
   * @param {Native.Environment} environment
   * @param {(call: Native.CallHandle) => Promise<T>} start
   * @param {AbortSignal} [signal]
   */
  async #runIn(environment, start, signal) {
    const call = this.#core.begin(environment)
    const stopListening = onAbort(signal, () => call.cancel())
    try {
      return await start(call)
    } finally {
      stopListening()
    }
  }

  /** @returns {Locale} */
  #locale() {
    return this.#host.locale?.() ?? { language: 'en', hasCard: false }
  }

  #variables() {
    return lookUp(this.#variableNames, (name) => this.#host.variable(name))
  }

  /** @returns {Native.Environment} */
  #environment(credentials = this.#credentials) {
    const keys = lookUp(this.#core.keyNames(), (name) => this.#host.key(name))
    return { variables: this.#variables(), keys, credentials, ...this.#locale() }
  }
}

/**
 * @param {Native.Stream} stream
 * @param {AbortSignal} [signal]
 * @param {TurnHost} [host]
 * @returns {AsyncGenerator<Chunk, void>}
 */
async function* chunksOf(stream, signal, host) {
  const stopListening = onAbort(signal, () => stream.stop())
  const stopWatching = host?.watchInbox((message) => stream.arrived(message))
  const stopWatchingPermissions = host?.watchPermissions?.(({ permission, sandbox }) =>
    stream.permissionsChanged(permission, sandbox),
  )
  try {
    for (let batch = await stream.pull(); batch.length > 0; batch = await stream.pull()) {
      for (const chunk of batch) {
        if (chunk.type === 'host') {
          // This is not awaited, because a dialog must not hold up the chunks behind it.
          void host?.serve(chunk.id, chunk.request).then((value) => stream.answer(chunk.id, value))
          continue
        }
        yield chunk
        // The gateway's turn may still be running, and DSH's next stream then continues it.
        if (chunk.type === 'finish') return
      }
    }
  } finally {
    stopListening()
    stopWatching?.()
    stopWatchingPermissions?.()
    stream.stop()
  }
}

/**
 * Returns the values of the names, and leaves out each name that has none.
 * @param {string[]} names
 * @param {(name: string) => string | undefined} valueOf
 */
function lookUp(names, valueOf) {
  /** @type {Record<string, string>} */
  const found = {}
  for (const name of names) {
    const value = valueOf(name)
    if (typeof value === 'string') found[name] = value
  }
  return found
}

/**
 * @param {AbortSignal | undefined} signal
 * @param {() => void} listener It is called at once if the signal has fired already.
 */
function onAbort(signal, listener) {
  if (signal?.aborted) listener()
  signal?.addEventListener('abort', listener)
  return () => signal?.removeEventListener('abort', listener)
}
