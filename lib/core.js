/** The public API, `dsh-uplink/core`. It works in plain Node; core.d.ts documents it. */
import { Engine } from './engine.js'

/** @import * as Api from './core.js' */

const PROGRESS_MS = 100

export class Uplink {
  #engine = new Engine()

  /** @param {Api.Settings} [settings] */
  constructor(settings) {
    this.warnings = this.#engine.configure(settings)
  }

  /** @type {Api.Uplink['fetch']} */
  fetch(request, { signal } = {}) {
    return this.#engine.run((call) => call.fetch(request), signal)
  }

  /** @type {Api.Uplink['convert']} */
  async convert(body, options, { signal } = {}) {
    const input = body instanceof ArrayBuffer ? new Uint8Array(body) : body
    if (typeof input !== 'string' && !(input instanceof Uint8Array)) {
      throw Object.assign(new TypeError('convert() takes a string or bytes.'), {
        code: 'WEB_INVALID_ARGUMENT',
      })
    }
    return this.#engine.convert(input, options, signal)
  }

  /** @type {Api.Uplink['search']} */
  search(request, { signal } = {}) {
    return this.#engine.run((call) => call.search(request), signal)
  }

  /** @type {Api.Uplink['research']} */
  research(request, { signal, onProgress } = {}) {
    return this.#engine.run((call) => {
      const timer = onProgress && setInterval(() => onProgress(call.progress()), PROGRESS_MS)
      const work = async () => call.research(request)
      return work().finally(() => clearInterval(timer))
    }, signal)
  }

  /** @type {Api.Uplink['chat']} */
  chat(request, { signal } = {}) {
    // Only a turn in DSH has tool calls.
    return /** @type {AsyncGenerator<Api.Chunk, void>} */ (this.#engine.chat(request, signal))
  }

  close() {
    return this.#engine.close()
  }
}
