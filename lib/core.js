/** The public API, `dsh-uplink/core`. It works in plain Node; core.d.ts documents it. */
import { Engine } from './engine.js'

/** @import * as Api from './core.js' */

/** @param {string} message */
const invalid = (message, code = 'WEB_INVALID_ARGUMENT') =>
  Object.assign(new TypeError(message), { code })

/**
 * Refuses an unknown option. The core cannot do that, because the options of a call never reach it.
 * @param {Api.ResearchOptions} [options]
 * @param {string[]} [known]
 * @param {string} [code]
 */
function checkOptions(options = {}, known = ['signal'], code = undefined) {
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined && value !== null && !known.includes(name))
      throw invalid(`There is no option ${name}. The options are ${known.join(', ')}.`, code)
  }
  return options
}

export class Uplink {
  #engine = new Engine()

  /** @param {Api.Settings} [settings] */
  constructor(settings) {
    this.warnings = this.#engine.configure(settings)
  }

  /** @type {Api.Uplink['fetch']} */
  async fetch(request, options) {
    const { signal } = checkOptions(options)
    // The addon has one type for the results of `fetch` and `read`.
    return /** @type {Promise<Api.FetchResult>} */ (
      this.#engine.run((call) => call.fetch(request), signal)
    )
  }

  /** @type {Api.Uplink['read']} */
  async read(request, options) {
    const { signal } = checkOptions(options)
    return /** @type {Promise<Api.ReadResult>} */ (
      this.#engine.run((call) => call.read(request), signal)
    )
  }

  /** @type {Api.Uplink['convert']} */
  async convert(body, options, callOptions) {
    const { signal } = checkOptions(callOptions)
    const input = body instanceof ArrayBuffer ? new Uint8Array(body) : body
    if (typeof input !== 'string' && !(input instanceof Uint8Array))
      throw invalid('convert() takes a string or bytes.')
    return this.#engine.convert(input, options, signal)
  }

  /** @type {Api.Uplink['search']} */
  async search(request, options) {
    const { signal } = checkOptions(options)
    return this.#engine.run((call) => call.search(request), signal)
  }

  /** @type {Api.Uplink['research']} */
  async research(request, options) {
    const { signal, onProgress } = checkOptions(options, ['signal', 'onProgress'])
    return this.#engine.research(request, onProgress, signal)
  }

  /** @type {Api.Uplink['chat']} */
  async *chat(request, options) {
    const { signal } = checkOptions(options, ['signal'], 'JIUWEN_INVALID_ARGUMENT')
    // The public type has no tool calls, because only a turn in DSH makes them.
    yield* /** @type {AsyncGenerator<Api.Chunk, void>} */ (this.#engine.chat(request, signal))
  }

  close() {
    return this.#engine.close()
  }
}
