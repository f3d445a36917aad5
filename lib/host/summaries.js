/**
 * DSH stores nothing of ours with a call of its own `web_fetch` or `web_search`. So what their rows
 * show beyond the text is kept here, for as long as DSH runs.
 */
import { AsyncLocalStorage } from 'node:async_hooks'

/** @typedef {{ source: string, notes: object[] }} Summary */

const MAX_CALLS = 2000

export class Summaries {
  /** @type {Map<string, Summary[]>} */
  #byCall = new Map()
  /** @type {AsyncLocalStorage<Summary[]>} */
  #current = new AsyncLocalStorage()

  /**
   * A provider is not told which call it serves.
   * @param {Dsh.Context} ctx
   */
  follow(ctx) {
    ctx.on('tools/execute', (/** @type {Dsh.Execution} */ { name, callId }, next) => {
      if (name !== 'web_fetch' && name !== 'web_search') return next()
      /** @type {Summary[]} */
      const summaries = []
      this.#byCall.set(callId, summaries)
      const [oldest] = this.#byCall.keys()
      if (this.#byCall.size > MAX_CALLS) this.#byCall.delete(oldest)
      return this.#current.run(summaries, next)
    })
    ctx.effect(() => () => this.#current.disable())
  }

  /**
   * @template {{ summary: Summary }} Result
   * @param {Result} result
   */
  keep({ summary, ...rest }) {
    this.#current.getStore()?.push({ source: summary.source, notes: summary.notes })
    return rest
  }

  /** One for each query. @param {string} callId */
  of(callId) {
    return this.#byCall.get(callId) ?? []
  }
}
