/** Looks a file up for `read_document`, through DSH's file service and under its rules for `read`. */
import { randomUUID } from 'node:crypto'

/** @import * as Native from '../native/binding.js' */

/** `read` fails with these only after every policy has let it through. */
const PERMITTED_CODES = ['FS_NOT_TEXT', 'FS_TOO_LARGE']

/**
 * It never rejects. What went wrong is in the result, which Rust puts into words.
 * @param {Dsh.Context} ctx
 * @param {Native.FileRequest} request
 * @param {Dsh.Execution} execution
 * @returns {Promise<Native.FileLookup>}
 */
export async function lookUpFile(ctx, { paths, maxBytes }, execution) {
  const { agent, signal } = execution
  const service = (/** @type {string} */ name) =>
    (agent && ctx.get('agentPresets')?.serviceFor(agent, name)) ?? ctx.get(name)
  /** @type {Native.FileLookup} */
  let found = { index: 0, path: paths[0] }
  try {
    const fs = service('fs')
    if (!fs) return { ...found, denial: 'it has no file service.' }
    const cwd = agent && (await service('workingDirectory').ensure(agent, signal))
    for (const [index, path] of paths.entries()) {
      const isLast = index === paths.length - 1
      // An earlier reading of what was typed may be no valid path at all.
      const target = await fs.resolve(path, { cwd, signal }).catch((/** @type {any} */ error) => {
        if (isLast && error.code !== 'FS_NOT_FOUND') throw error
      })
      found = { index, path: target?.displayPath ?? path }
      const info = target && (await fs.stat(target, signal))
      if (!info) continue
      found = { ...found, type: info.type, size: info.size }
      if (info.type !== 'file' || info.size > maxBytes) break
      const denial = await denialOfRead(ctx, path, execution)
      return denial === undefined
        ? { ...found, bytes: await fs.readBytes(target, signal, maxBytes) }
        : { ...found, denial }
    }
    return found
  } catch (error) {
    return { ...found, failure: /** @type {Error} */ (error).message }
  }
}

/**
 * The file service allows every read. The rules are in the hooks, guards and restrictions on the tool
 * `read`, so that tool is asked for the first line, as a nested call that the chat does not show.
 * @param {Dsh.Context} ctx
 * @param {string} path
 * @param {Dsh.Execution} execution
 * @returns {Promise<string | undefined>} The reason, if `read` may not have the file.
 */
async function denialOfRead(ctx, path, { agent, signal, token: parent, rootCallId }) {
  const tools = ctx.get('tools')
  const context = { agent, signal, parent, rootCallId }
  const input = { file_path: path, limit: 1 }
  const id = randomUUID()
  let result
  // From 0.2.2 on, DSH runs tools in batches.
  if (tools.definitions || tools.getAll) {
    const toolSet = await tools.resolve?.({ agent, signal })
    const calls = [{ id, name: 'read', arguments: JSON.stringify(input) }]
    const batch = tools.execute({ ...context, calls, toolSet })
    result = (await batch.finally(() => toolSet?.dispose?.())).results[0].result
  } else {
    result = await tools.execute({ ...context, callId: id, name: 'read', arguments: input })
  }
  const isPermitted = result.isError === false || PERMITTED_CODES.includes(result.error.info?.code)
  return isPermitted ? undefined : result.error.message
}
