/**
 * Stores what a row shows beyond DSH's result. For DSH's own `web_fetch` and `web_search` that is the
 * page's title and size, the source or engine, and the notes. For any tool that failed it is the
 * cause and the remedy, as a person needs them.
 *
 * Our own tools keep the summary of a success in the result's `meta`. That is not possible here,
 * because DSH derives `meta` from the tool's value alone, and an error has none. So each call's
 * summaries go into a file in `$DSH_HOME/uplink/summaries/`, and the row asks for them by a route.
 */
import { AsyncLocalStorage } from 'node:async_hooks'
import { createHash, randomUUID } from 'node:crypto'
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { warn } from './errors.js'

/** @typedef {Card.Summary} Summary */

/**
 * One call of a tool, as both the host and the row know it.
 * @typedef {object} ToolCall
 * @property {string} callId
 * @property {{ url?: string, sources?: { url: string }[] }} [meta]
 * @property {string} [errorText] What the model was told, if the call failed.
 */

const FORMAT_VERSION = 1

export class SummaryStore {
  #folder
  #maxFiles
  #saveCount = 0
  /** The summaries of the tool call that is running. @type {AsyncLocalStorage<Summary[]>} */
  #current = new AsyncLocalStorage()

  /**
   * @param {string} dataFolder
   * @param {number} [maxFiles] The number of calls that are kept when the oldest are removed.
   */
  constructor(dataFolder, maxFiles = 5000) {
    this.#folder = join(dataFolder, 'summaries')
    this.#maxFiles = maxFiles
  }

  /**
   * Wraps each call of a web tool, because DSH does not tell a provider which call it serves.
   * @param {Dsh.Context} ctx
   */
  watchCalls(ctx) {
    ctx.on('tools/execute', async (/** @type {Dsh.Execution} */ { name, callId }, next) => {
      if (!name.startsWith('web_') && name !== 'read_document') return next()
      /** @type {Summary[]} */
      const summaries = []
      const result = await this.#current.run(summaries, next)
      // The row asks as soon as it has the result, so the file must be written first.
      if (summaries.length > 0) {
        const call = result.isError
          ? { callId, errorText: result.content[0]?.text }
          : { callId, meta: result.meta }
        await this.#save(call, summaries).catch((error) =>
          warn(`The summary for a row of ${name} was not saved: ${error.message}`),
        )
      }
      return result
    })
    ctx.effect(() => () => this.#current.disable())
  }

  /**
   * Takes the summary out of a provider's result, and returns the rest for DSH.
   * @template {{ summary: Summary }} Result
   * @param {Result} result
   */
  takeSummary({ summary, ...rest }) {
    this.#current.getStore()?.push(summary)
    return rest
  }

  /**
   * Keeps the findings of an error for the row, and returns the error.
   * @param {Error & { findings?: Card.Finding[] }} error
   */
  takeFailure(error) {
    if (error.findings) this.#current.getStore()?.push({ failures: error.findings })
    return error
  }

  /**
   * Returns the summary of a fetch, or one for each query of a search. The list is empty if another
   * provider served the call, or if its file is gone or cannot be read.
   * @param {ToolCall} call
   * @returns {Promise<Summary[]>}
   */
  async load(call) {
    const stored = await readFile(this.#pathOf(call), 'utf8')
      .then(JSON.parse)
      .catch(() => undefined)
    return stored?.version === FORMAT_VERSION ? stored.summaries : []
  }

  /**
   * Some models use the same call ids in every session, so the result's URLs or its error are part
   * of the name.
   * The session's id is not, because a forked session shows the rows of its parent.
   * @param {ToolCall} call
   */
  #pathOf({ callId, meta, errorText }) {
    const key = JSON.stringify([
      callId,
      errorText ?? meta?.url,
      meta?.sources?.map(({ url }) => url),
    ])
    return join(this.#folder, `${createHash('sha256').update(key).digest('hex')}.json`)
  }

  /**
   * @param {ToolCall} call
   * @param {Summary[]} summaries
   */
  async #save(call, summaries) {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 })
    const temporary = join(this.#folder, `${randomUUID()}.tmp`)
    const text = JSON.stringify({ version: FORMAT_VERSION, summaries })
    await writeFile(temporary, text, { mode: 0o600 })
    await rename(temporary, this.#pathOf(call))
    // The folder may grow by a tenth before it is listed again, since listing it is slow.
    if (this.#saveCount++ % Math.ceil(this.#maxFiles / 10) === 0) await this.#removeOldest()
  }

  async #removeOldest() {
    const paths = (await readdir(this.#folder)).map((name) => join(this.#folder, name))
    if (paths.length <= this.#maxFiles) return
    // Another DSH process may remove a file at the same time.
    const files = await Promise.all(
      paths.map(async (path) => ({
        path,
        time: (await stat(path).catch(() => undefined))?.mtimeMs ?? 0,
      })),
    )
    const oldest = files.toSorted((a, b) => b.time - a.time).slice(this.#maxFiles)
    await Promise.all(oldest.map(({ path }) => rm(path, { force: true })))
  }
}
