/** The addon behind promises, abort signals and iterators. The public API and the DSH glue both use it. */
import { homedir } from 'node:os'
import { join } from 'node:path'
import { addon } from './addon.js'

/**
 * Where an engine looks things up.
 * @typedef {object} Host
 * @property {string} [home] DSH's home.
 * @property {(name: string) => string | undefined} variable
 * @property {(name: string) => string | undefined} key A key in the environment.
 * @property {(name: string) => Promise<string | undefined>} [credential] A stored key.
 */

/**
 * DSH's side of one turn.
 * @typedef {object} TurnHost
 * @property {(tell: (told: object) => void) => () => void} attend Tells of new messages, until the returned function is called.
 * @property {(request: { id: number, kind: string, payload: any }) => Promise<unknown>} serve Never rejects.
 */

export const defaultHome = () => process.env.DSH_HOME?.trim() || join(homedir(), '.dsh')

/** @type {Host} */
const processHost = { variable: (name) => process.env[name], key: (name) => process.env[name] }

export class Engine {
  #native = addon()
  #variableNames = this.#native.variableNames()
  #core
  #host
  /** The keys last looked up, for calls that cannot wait. @type {Record<string, string | undefined>} */
  #stored = {}
  /** Listeners for a change of settings. @type {Set<() => void>} */
  onConfigured = new Set()

  constructor(host = processHost) {
    this.#host = host
    this.#core = new this.#native.Core(join(host.home ?? defaultHome(), 'uplink'))
  }

  /**
   * @param {unknown} settings
   * @returns {string[]} The warnings.
   */
  configure(settings) {
    const warnings = this.#core.configure(toJson(settings), this.#environment())
    for (const listener of this.onConfigured) listener()
    return warnings
  }

  /** @returns {{ id: string }[]} */
  models() {
    return JSON.parse(this.#core.models())
  }

  /**
   * @param {Record<string, string | undefined>} [credentials]
   * @returns {{ name: string, description: string, parameters: object }[]}
   */
  tools(credentials) {
    return JSON.parse(this.#core.tools(this.#environment(credentials)))
  }

  /** Looked up for each call, so that a key saved a moment ago is used. */
  async credentials() {
    const lookUp = async (/** @type {string} */ name) => /** @type {const} */ ([name, await this.#host.credential?.(name)])
    return (this.#stored = Object.fromEntries(await Promise.all(this.#core.keyNames().map(lookUp))))
  }

  /**
   * @param {string} operation
   * @param {unknown} input
   * @param {AbortSignal} [signal]
   */
  async run(operation, input, signal) {
    const environment = this.#environment(await this.credentials())
    return this.#cancellable(signal, (cancel) => this.#core.run(operation, toJson(input), environment, cancel))
  }

  /**
   * @param {string | Uint8Array} body
   * @param {unknown} options
   * @param {AbortSignal} [signal]
   */
  convert(body, options, signal) {
    return this.#cancellable(signal, (cancel) => this.#core.convert(body, toJson(options), cancel))
  }

  /**
   * @param {unknown} request
   * @param {{ signal?: AbortSignal, host?: TurnHost }} options
   * @returns {AsyncGenerator<any, void>}
   */
  async *chat(request, { signal, host }) {
    const stream = this.#core.chat(toJson(request), Boolean(host), this.#environment(await this.credentials()))
    const tell = (/** @type {object} */ told) => stream.tell(toJson(told))
    const endings = [onAbort(signal, () => stream.stop()), host?.attend(tell), () => stream.stop()]
    try {
      for (let batch; (batch = JSON.parse(await stream.pull())).length > 0; ) {
        for (const chunk of batch) {
          if (chunk.type === 'host') host?.serve(chunk).then((value) => tell({ type: 'answer', id: chunk.id, value }))
          else yield chunk
          // The gateway's turn may go on, for the next stream.
          if (chunk.type === 'finish') return
        }
      }
    } finally {
      for (const end of endings) end?.()
    }
  }

  /** @param {{ type: string } & Record<string, unknown>} notice Something that happened in DSH. */
  notice(notice) {
    this.#core.notice(toJson(notice), this.#environment())
  }

  close() {
    return this.#core.close()
  }

  /**
   * @param {AbortSignal | undefined} signal
   * @param {(cancel: import('./native/binding.js').Cancel) => Promise<string>} start
   * @returns {Promise<any>}
   */
  async #cancellable(signal, start) {
    const cancel = new this.#native.Cancel()
    const stopListening = onAbort(signal, () => cancel.cancel())
    try {
      return JSON.parse(await start(cancel))
    } finally {
      stopListening()
    }
  }

  /** @param {Record<string, string | undefined>} [credentials] */
  #environment(credentials = this.#stored) {
    const variables = Object.fromEntries(this.#variableNames.map((name) => [name, this.#host.variable(name)]))
    const keys = Object.fromEntries(this.#core.keyNames().map((name) => [name, this.#host.key(name)]))
    return toJson({ variables, keys, credentials })
  }
}

/**
 * @param {AbortSignal | undefined} signal
 * @param {() => void} listener Called at once if the signal has fired already.
 */
function onAbort(signal, listener) {
  if (signal?.aborted) listener()
  signal?.addEventListener('abort', listener)
  return () => signal?.removeEventListener('abort', listener)
}

/**
 * Rust cannot read the half of an emoji that cutting a string leaves.
 * @param {unknown} value
 */
function toJson(value) {
  return JSON.stringify(value ?? {}, (_, part) => (typeof part === 'string' ? part.toWellFormed() : part))
}
